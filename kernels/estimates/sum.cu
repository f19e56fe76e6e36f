// y[0] is the sum of n floats. It starts at zero.

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// An atomic addition for each element.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void atomics(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(y, x[i]);
}

// A tree in shared memory whose working threads are spread over all the warps.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void interleaved_tree(int n, const float* x, float* y) {
  __shared__ float partial[256];
  const int t = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(y, partial[0]);
}

// A tree in shared memory whose working threads are neighbours.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void sequential_tree(int n, const float* x, float* y) {
  __shared__ float partial[256];
  const int t = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(y, partial[0]);
}

// Shuffles, and then an atomic addition for each warp.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void shuffles(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum = warp_sum(i < n ? x[i] : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(y, sum);
}

// A grid-stride loop, shuffles, and an atomic addition for each block.
// @grid  4 * sm_count()
// @block 256
extern "C" __global__ void grid_stride(int n, const float* x, float* y) {
  __shared__ float partial[32];
  const int t = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += x[i];
  }
  sum = warp_sum(sum);
  if (t % 32 == 0) partial[t / 32] = sum;
  __syncthreads();
  if (t >= 32) return;
  sum = warp_sum(t < blockDim.x / 32 ? partial[t] : 0);
  if (t == 0) atomicAdd(y, sum);
}
