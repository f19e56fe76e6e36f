// y[M] = A[M, N] @ x[N].

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// A thread a row.
// @grid  ceil_div(M, 64)
// @block 64
extern "C" __global__ void thread_a_row(int M, int N, const float* A, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M) return;
  float sum = 0;
  for (int col = 0; col < N; ++col) {
    sum += A[row * N + col] * x[col];
  }
  y[row] = sum;
}

// A thread a row, whose running sum is kept in y.
// @grid  ceil_div(M, 256)
// @block 256
extern "C" __global__ void sum_in_memory(int M, int N, const float* A, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M) return;
  y[row] = 0;
  for (int col = 0; col < N; ++col) {
    y[row] += A[row * N + col] * x[col];
  }
}

// A warp a row.
// @grid  ceil_div(M, 4)
// @block 128
extern "C" __global__ void warp_a_row(int M, int N, const float* A, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= M) return;
  float sum = 0;
  for (int col = lane; col < N; col += 32) {
    sum += A[row * N + col] * x[col];
  }
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

// A warp a row, with float4 loads.
// @grid  ceil_div(M, 8)
// @block 256
// @needs N % 4 == 0 && aligned16(A, x)
extern "C" __global__ void vectors(int M, int N, const float* A, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= M) return;
  float sum = 0;
  for (int i = lane; i < N / 4; i += 32) {
    const float4 a = reinterpret_cast<const float4*>(A + row * N)[i];
    const float4 b = reinterpret_cast<const float4*>(x)[i];
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

// A block a row, whose first thread adds up all the threads' sums.
// @grid  M
// @block 256
extern "C" __global__ void block_a_row(int M, int N, const float* A, const float* x, float* y) {
  __shared__ float partial[256];
  const int row = blockIdx.x;
  float sum = 0;
  for (int col = threadIdx.x; col < N; col += blockDim.x) {
    sum += A[row * N + col] * x[col];
  }
  partial[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int t = 1; t < blockDim.x; ++t) {
    sum += partial[t];
  }
  y[row] = sum;
}
