// y = max(x + bias, 0), for x[M, N] and bias[N], at a size that takes microseconds.

// A thread an element, in a flat grid.
// @grid  ceil_div(M * N, 256)
// @block 256
extern "C" __global__ void flat(int M, int N, const float* x, const float* bias, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = i % N;
  if (i < M * N) y[i] = fmaxf(x[i] + bias[col], 0);
}

// A thread an element, in square blocks.
// @grid  ceil_div(N, 16), ceil_div(M, 16)
// @block 16, 16
extern "C" __global__ void squares(int M, int N, const float* x, const float* bias, float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < M && col < N) y[row * N + col] = fmaxf(x[row * N + col] + bias[col], 0);
}

// A block a row.
// @grid  M
// @block 128
extern "C" __global__ void block_a_row(int M, int N, const float* x, const float* bias, float* y) {
  const int row = blockIdx.x;
  for (int col = threadIdx.x; col < N; col += blockDim.x) {
    y[row * N + col] = fmaxf(x[row * N + col] + bias[col], 0);
  }
}

// A thread a column.
// @grid  ceil_div(N, 64)
// @block 64
extern "C" __global__ void thread_a_column(int M, int N, const float* x, const float* bias,
                                           float* y) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= N) return;
  for (int row = 0; row < M; ++row) {
    y[row * N + col] = fmaxf(x[row * N + col] + bias[col], 0);
  }
}
