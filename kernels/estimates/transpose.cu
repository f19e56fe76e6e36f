// B[N, M] is the transpose of A[M, N].

// Reads are coalesced, and writes are not.
// @grid  ceil_div(N, 32), ceil_div(M, 8)
// @block 32, 8
extern "C" __global__ void read_rows(int M, int N, const float* A, float* B) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < M && col < N) B[col * M + row] = A[row * N + col];
}

// Writes are coalesced, and reads are not.
// @grid  ceil_div(M, 32), ceil_div(N, 8)
// @block 32, 8
extern "C" __global__ void write_rows(int M, int N, const float* A, float* B) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < M && col < N) B[col * M + row] = A[row * N + col];
}

// Each thread turns a whole row into a column.
// @grid  ceil_div(M, 128)
// @block 128
extern "C" __global__ void thread_a_row(int M, int N, const float* A, float* B) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M) return;
  for (int col = 0; col < N; ++col) {
    B[col * M + row] = A[row * N + col];
  }
}

// Through a tile of shared memory, with bank conflicts.
// @grid  ceil_div(N, 32), ceil_div(M, 32)
// @block 32, 8
extern "C" __global__ void tiled(int M, int N, const float* A, float* B) {
  __shared__ float tile[32][32];
  const int top = blockIdx.y * 32;
  const int left = blockIdx.x * 32;
  const int t = threadIdx.x;
  for (int r = threadIdx.y; r < 32; r += blockDim.y) {
    if (top + r < M && left + t < N) tile[r][t] = A[(top + r) * N + left + t];
  }
  __syncthreads();
  for (int c = threadIdx.y; c < 32; c += blockDim.y) {
    if (left + c < N && top + t < M) B[(left + c) * M + top + t] = tile[t][c];
  }
}

// The tile has a spare column, so that it has no conflicts.
// @grid  ceil_div(N, 32), ceil_div(M, 32)
// @block 32, 8
extern "C" __global__ void padded(int M, int N, const float* A, float* B) {
  __shared__ float tile[32][33];
  const int top = blockIdx.y * 32;
  const int left = blockIdx.x * 32;
  const int t = threadIdx.x;
  for (int r = threadIdx.y; r < 32; r += blockDim.y) {
    if (top + r < M && left + t < N) tile[r][t] = A[(top + r) * N + left + t];
  }
  __syncthreads();
  for (int c = threadIdx.y; c < 32; c += blockDim.y) {
    if (left + c < N && top + t < M) B[(left + c) * M + top + t] = tile[t][c];
  }
}
