// y[M] holds the sums of the rows of x[M, N]. It starts at zero.

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// A thread a row.
// @grid  ceil_div(M, 256)
// @block 256
extern "C" __global__ void thread_a_row(int M, int N, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M) return;
  float sum = 0;
  for (int col = 0; col < N; ++col) {
    sum += x[row * N + col];
  }
  y[row] = sum;
}

// A warp a row, with shuffles.
// @grid  ceil_div(M, 8)
// @block 256
extern "C" __global__ void warp_a_row(int M, int N, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= M) return;
  float sum = 0;
  for (int col = lane; col < N; col += 32) {
    sum += x[row * N + col];
  }
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

// A block a row, with a tree in shared memory.
// @grid  M
// @block 256
extern "C" __global__ void block_a_row(int M, int N, const float* x, float* y) {
  __shared__ float partial[256];
  const int row = blockIdx.x;
  const int t = threadIdx.x;
  float sum = 0;
  for (int col = t; col < N; col += blockDim.x) {
    sum += x[row * N + col];
  }
  partial[t] = sum;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) y[row] = partial[0];
}

// An atomic addition for each element.
// @grid  ceil_div(N, 256), M
// @block 256
extern "C" __global__ void atomics(int M, int N, const float* x, float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y;
  if (col < N) atomicAdd(&y[row], x[row * N + col]);
}
