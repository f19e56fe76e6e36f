// Microbenchmarks of global memory, for the estimator. Every array holds zeros, which the compiler
// cannot know. So it has to keep each load, although `if (sum) ...` never stores.
constexpr int UNROLL = 8;

__device__ float first(float value) {
  return value;
}
__device__ float first(float4 value) {
  return value.x + value.y + value.z + value.w;
}

// Each thread moves UNROLL elements, past L1. Neighbouring threads are `stride` elements apart.
// Block number `wrap` starts at the beginning again, so `wrap` decides whether the data fits L2.
template <class T, bool READS, bool WRITES>
__global__ void sweep(int wrap, int stride, const T* x, T* y) {
  const size_t start = size_t(blockIdx.x % wrap) * UNROLL * blockDim.x + threadIdx.x;
  T values[UNROLL] = {};
  float sum = 0;
#pragma unroll
  for (int i = 0; i < UNROLL; ++i) {
    if (READS) values[i] = __ldcg(&x[(start + i * blockDim.x) * stride]);
  }
#pragma unroll
  for (int i = 0; i < UNROLL; ++i) {
    if (WRITES) y[(start + i * blockDim.x) * stride] = values[i];
    sum += first(values[i]);
  }
  if (!WRITES && sum) y[0] = values[0];
}

// Each warp waits for one load after another, each from a 128-byte line of its own. The address
// depends on the last value, so the time of a trip is the latency of wherever the lines are.
template <bool PAST_L1>
__global__ void chase(int trips, unsigned mask, const unsigned* x, unsigned* y) {
  const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  unsigned index = warp * trips * 32;
#pragma unroll 8
  for (int trip = 0; trip < trips; ++trip) {
    const unsigned* place = &x[(index & mask) + threadIdx.x % 32];
    index += 32 + (PAST_L1 ? __ldcg(place) : __ldca(place));
  }
  if (index == 1) y[0] = index;
}
