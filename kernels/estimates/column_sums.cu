// y[N] holds the sums of the columns of x[M, N]. It starts at zero.

// A thread a column.
// @grid  ceil_div(N, 128)
// @block 128
extern "C" __global__ void thread_a_column(int M, int N, const float* x, float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= N) return;
  float sum = 0;
  for (int row = 0; row < M; ++row) {
    sum += x[row * N + col];
  }
  y[col] = sum;
}

// A block a column, with a tree in shared memory.
// @grid  N
// @block 256
extern "C" __global__ void block_a_column(int M, int N, const float* x, float* y) {
  __shared__ float partial[256];
  const int col = blockIdx.x;
  const int t = threadIdx.x;
  float sum = 0;
  for (int row = t; row < M; row += blockDim.x) {
    sum += x[row * N + col];
  }
  partial[t] = sum;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) y[col] = partial[0];
}

// A thread sums 64 rows of a column, and adds that atomically.
// @grid  ceil_div(N, 256), ceil_div(M, 64)
// @block 256
extern "C" __global__ void bands(int M, int N, const float* x, float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= N) return;
  const int top = blockIdx.y * 64;
  float sum = 0;
  for (int row = top; row < min(top + 64, M); ++row) {
    sum += x[row * N + col];
  }
  atomicAdd(&y[col], sum);
}

// An atomic addition for each element.
// @grid  ceil_div(N, 32), ceil_div(M, 8)
// @block 32, 8
extern "C" __global__ void atomics(int M, int N, const float* x, float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < M && col < N) atomicAdd(&y[col], x[row * N + col]);
}
