// Warp primitives and barriers, with whole and partial masks.
// @grid 1
// @block 64

constexpr unsigned ALL = 0xffffffff;

// One row of the output for each value.
template <typename T, typename... Values>
__device__ void store(T* out, Values... values) {
  int row = 0;
  ((out[64 * row++ + threadIdx.x] = T(values)), ...);
}

// A source beyond the segment gives the caller its own value; an index wraps round.
extern "C" __global__ void shuffles_with_widths(const unsigned* in, unsigned* out) {
  const unsigned x = in[threadIdx.x];
  store(out, __shfl_sync(ALL, x, x % 100), __shfl_sync(ALL, x, threadIdx.x + 5, 8),
        __shfl_up_sync(ALL, x, 3), __shfl_up_sync(ALL, x, x % 4, 4), __shfl_down_sync(ALL, x, 17),
        __shfl_down_sync(ALL, x, 5, 16), __shfl_xor_sync(ALL, x, 21),
        __shfl_xor_sync(ALL, x, 9, 8));
}

extern "C" __global__ void wide_and_predicated_shuffles(const long long* in, const double* x,
                                                        long long* out, double* sums) {
  const long long v = in[threadIdx.x];
  unsigned scanned = v;
  for (int d = 1; d < 32; d *= 2) {  // the predicate says whether the source was in range
    asm volatile(
        "{ .reg .u32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, -1; @p add.u32 %0, %0, r; }"
        : "+r"(scanned)
        : "r"(d));
  }
  store(out, __shfl_sync(ALL, v, 31), __shfl_down_sync(ALL, v, 1, 2), scanned);
  double sum = x[threadIdx.x];
  for (int d = 4; d; d /= 2)
    sum += __shfl_xor_sync(ALL, sum, d);
  sums[threadIdx.x] = sum;
}

extern "C" __global__ void partial_masks(const unsigned* in, unsigned* out) {
  const int t = threadIdx.x, lane = t % 32;
  unsigned x = in[t];
  const unsigned chosen = __ballot_sync(ALL, x & 1);
  if (x & 1) {
    out[t] = __shfl_sync(chosen, x, __ffs(chosen) - 1);
    out[64 + t] = __ballot_sync(chosen, x & 2);
  }
  // One instruction, four masks, and a different number of trips for each.
  const unsigned group = 0xffu << (lane & 24);
  for (int i = 0; i <= lane / 8; ++i)
    x = 3 * x + __shfl_xor_sync(group, x, i + 1);
  out[128 + t] = x;
  out[192 + t] = __ballot_sync(group, x & 4) & group;
  if (lane >= 20) return;
  out[256 + t] = __shfl_sync(0xfffff, x, (lane + 7) % 20);
}

// Since Volta, lanes at different instructions meet if they name the same operation and mask.
extern "C" __global__ void shuffle_from_both_sides_of_a_branch(const unsigned* in, unsigned* odd,
                                                               unsigned* even) {
  const int t = threadIdx.x;
  if (t % 2) {
    unsigned x = in[t];
    for (int i = 0; i < t % 5; ++i)
      x += in[x % 4096];
    odd[t / 2] = __shfl_sync(ALL, x, t - 1) + 1;
  } else {
    even[t / 2] = __shfl_sync(ALL, in[t + 64] * 3, t + 1) ^ t;
  }
}

extern "C" __global__ void votes_and_matches(const unsigned* in, unsigned* out) {
  const unsigned x = in[threadIdx.x];
  const unsigned key = threadIdx.x < 32 ? x % 5 : in[0];  // the second warp is unanimous
  int same;
  const unsigned all = __match_all_sync(ALL, key, &same);
  const unsigned peers = __match_any_sync(ALL, x % 7);
  store(out, __all_sync(ALL, key != 3), __any_sync(ALL, key == 3), __uni_sync(ALL, key & 1), all,
        same, peers, __match_any_sync(ALL, (x % 3ull) << 40 | x >> 31),
        __shfl_sync(peers, x, 31 - __clz(peers)));
}

extern "C" __global__ void warp_reductions(const unsigned* in, unsigned* out) {
  const unsigned x = in[threadIdx.x];
  const unsigned quad = 0xfu << (threadIdx.x & 28);
  store(out, __reduce_add_sync(ALL, x), __reduce_min_sync(ALL, x), __reduce_min_sync(ALL, int(x)),
        __reduce_max_sync(quad, x), __reduce_max_sync(quad, int(x)), __reduce_and_sync(quad, x),
        __reduce_or_sync(quad, x), __reduce_xor_sync(ALL, x));
}

extern "C" __global__ void syncwarp_orders_shared_memory(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[64];
  const int t = threadIdx.x;
  unsigned x = in[t];
  for (int d = 16; d; d /= 2) {
    tile[t] = x;
    __syncwarp();
    x = 3 * x + tile[t ^ d];
    __syncwarp();
  }
  // Lane 0 sees lane 3's word through two pairwise barriers, by way of lane 2.
  tile[t] = x;
  __syncwarp(3u << (t & 30));
  if (t % 2 == 0) {
    __syncwarp(5u << (t & 28));
    x += tile[t ^ 3];
  }
  out[t] = x;
}

extern "C" __global__ void counting_barriers(const unsigned* in, int* out) {
  unsigned x = in[threadIdx.x] >> 20;
  const int odd = __syncthreads_count(x & 1);
  const int all = __syncthreads_and(x < 4096), one_fails = __syncthreads_and(threadIdx.x != 40);
  int rounds = 0;
  for (; __syncthreads_or(x); ++rounds)
    x /= 3;
  store(out, odd, all != 0, one_fails != 0, rounds);
}

// Barrier 1 says that the buffer is full, and barrier 2 that it is empty.
extern "C" __global__ void named_barriers(const unsigned* in, unsigned* out) {
  __shared__ unsigned buffer[32];
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < 4; ++round) {
    if (threadIdx.x >= 32) {
      if (round > 0) asm volatile("bar.sync 2, 64;" ::: "memory");
      buffer[lane] = in[32 * round + lane];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[32 * round + lane] = buffer[31 - lane];
      if (round < 3) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}
