// Control flow: branches and loops in which the lanes of a warp part ways.
// @grid 2
// @block 64

__device__ int thread_id() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

extern "C" __global__ void collatz_steps(const unsigned* in, int* steps, unsigned* peaks) {
  const int t = thread_id();
  unsigned n = in[t] % 200 + 1, peak = n;
  int count = 0;
  while (n != 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    peak = max(peak, n);
    ++count;
  }
  steps[t] = count;
  peaks[t] = peak;
}

extern "C" __global__ void nested_break_continue(const unsigned* in, unsigned* out) {
  const int t = thread_id();
  unsigned sum = 0;
  for (int i = 0; i < in[t] % 7; ++i) {  // some lanes never enter
    if (in[t + 128 * i] & 16) continue;
    int j = 0;
    do {
      const unsigned v = in[(t * 31 + i * 7 + j) % 4096];
      if (v % 5 == 0) break;
      if (v % 3 == 0) continue;
      sum = sum * 33 + v;
    } while (++j <= t % 9);
    sum ^= j;
  }
  out[t] = sum;
}

// The loop has two entries, so no block of it dominates the others.
extern "C" __global__ void goto_into_and_out_of_loops(const unsigned* in, unsigned* out) {
  const int t = thread_id();
  unsigned x = in[t];
  int fuel = x >> 28;
  if (x & 1) goto second_half;
first_half:
  x += in[x % 4096];
  for (int i = 0; i < 4; ++i) {
    if (in[(x + i) % 4096] % 23 == 0) goto done;
  }
second_half:
  x ^= in[(x >> 7) % 4096];
  if (fuel-- > 0) goto first_half;
  x = ~x;
done:
  out[t] = x;
}

extern "C" __global__ void dense_and_sparse_switch(const unsigned* in, unsigned* dense,
                                                   unsigned* sparse) {
  const int t = thread_id();
  unsigned x = in[t];
  for (int pc = 1; pc < 7; ++pc) {
    const unsigned word = in[pc * 128 + t];
    switch (word % 12) {
      case 0:
        x += word;
        break;
      case 1:
        x *= word | 1;
        [[fallthrough]];
      case 2:
        x ^= x >> 11;
        break;
      case 3:
        x = __brev(x);
        break;
      case 4:
        x += in[x % 4096];
        break;
      case 5:
        continue;
      case 6:
        x /= word % 5 + 1;
        break;
      case 7:
        x -= __popc(word);
        break;
      case 8:
        x = max(x, word);
        break;
      case 9:
        ++pc;
        break;
      default:
        x = ~x;
    }
    ++x;
  }
  dense[t] = x;

  constexpr int KEYS[] = {-70000, -1, 0, 17, 18, 1000, 1 << 30, 5};
  switch (KEYS[in[t] % 8]) {
    case -70000:
      sparse[t] = in[t + 1];
      break;
    case -1:
      return;
    case 17:
    case 1000:
      x += in[t + 2];
      [[fallthrough]];
    case 18:
      sparse[t] = x * 3;
      break;
    case 1 << 30:
      sparse[t] = x % 1000;
      break;
    default:
      sparse[t] = 7;
  }
}

// A barrier does not wait for threads that have exited: here, half a warp or more than a whole one.
extern "C" __global__ void early_return_before_barrier(const int* in, int* out) {
  __shared__ int tile[64];
  const int live = blockIdx.x == 0 ? 48 : 21;
  if (threadIdx.x >= live) return;
  tile[threadIdx.x] = in[thread_id()];
  __syncthreads();
  out[blockIdx.x * 48 + threadIdx.x] = tile[live - 1 - threadIdx.x];
}

// The blocks meet different barriers, and different numbers of them.
extern "C" __global__ void barriers_in_uniform_branches(const unsigned* in, unsigned* out) {
  __shared__ unsigned ring[64];
  const int t = threadIdx.x;
  unsigned x = in[thread_id()];
  for (int round = 0; round < 2 + in[0] % 3 + blockIdx.x; ++round) {
    ring[t] = x;
    if ((round + blockIdx.x) % 2) {
      __syncthreads();
      for (int i = 0; i < t % 5; ++i)
        x += ring[(t + i + 30) % 64];
    } else {
      x *= 5;
      __syncthreads();
      if (x & 4 || ring[63 - t] & 8) x ^= ring[t ^ 32];
    }
    __syncthreads();
  }
  out[thread_id()] = x;
}

// NVRTC turns even a dense switch into comparisons, so this jump table is written in PTX.
extern "C" __global__ void jump_table(const unsigned* in, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[i];
  asm volatile(
      "{ table: .branchtargets first, second, done;\n"
      "  brx.idx %1, table;\n"
      "  first: add.u32 %0, %0, 7;\n"
      "  second: xor.b32 %0, %0, 0xff00;\n"
      "  done: }"
      : "+r"(x)
      : "r"(in[i + 1000] % 3));
  out[i] = x;
}
