// counts[b] = how many of x's n bytes equal b. Each block counts in shared memory, where each lane
// has a column of its own. A column is one bank, so no bytes can make a warp's atomics collide.
// @grid  min(ceil_div(n, 16 * THREADS * LOADS), MOST_BLOCKS)
// @block THREADS
// @needs aligned16(x)
constexpr int BINS = 256, THREADS = 1024;
constexpr int LOADS = 2;          // of 16 bytes, that a thread has in flight
constexpr int MOST_BLOCKS = 264;  // one wave on Hopper: each must clear and add up 32 KB

extern "C" __global__ void __launch_bounds__(THREADS)
    histogram(int n,
              const unsigned char* __restrict__ x,  // [n]
              unsigned* __restrict__ counts)        // [256]
{
  __shared__ unsigned bins[BINS][32];
  const int lane = threadIdx.x % 32;
  for (int bin = threadIdx.x / 32; bin < BINS; bin += THREADS / 32) {
    bins[bin][lane] = 0;
  }
  __syncthreads();

  // Other warps share the column, so the additions are still atomic.
  auto count = [&](unsigned word) {
    for (int shift = 0; shift < 32; shift += 8) {
      atomicAdd(&bins[word >> shift & 255][lane], 1);
    }
  };
  const int packs = n / 16, stride = gridDim.x * THREADS;
  for (int first = blockIdx.x * THREADS + threadIdx.x; first < packs; first += LOADS * stride) {
    uint4 pack[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
      pack[i] = __ldcs(reinterpret_cast<const uint4*>(x) + min(first + i * stride, packs - 1));
    }
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
      if (first + i * stride >= packs) break;
      count(pack[i].x);
      count(pack[i].y);
      count(pack[i].z);
      count(pack[i].w);
    }
  }
  if (blockIdx.x == 0 && threadIdx.x < n % 16) atomicAdd(&bins[x[16 * packs + lane]][lane], 1);
  __syncthreads();

  // A thread adds up one bin. Each starts at its own column, to stay in its own bank.
  if (threadIdx.x < BINS) {
    unsigned total = 0;
    for (int i = 0; i < 32; ++i) {
      total += bins[threadIdx.x][(lane + i) % 32];
    }
    atomicAdd(&counts[threadIdx.x], total);
  }
}
