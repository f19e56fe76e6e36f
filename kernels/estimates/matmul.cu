// C[M, N] = A[M, K] @ B[K, N], in fp32.

// A thread an output, with each warp down a column.
// @grid  ceil_div(M, 32), ceil_div(N, 32)
// @block 32, 32
extern "C" __global__ void naive(int M, int N, int K, const float* A, const float* B, float* C) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) {
    sum += A[row * K + k] * B[k * N + col];
  }
  C[row * N + col] = sum;
}

// A thread an output, with each warp along a row.
// @grid  ceil_div(N, 32), ceil_div(M, 8)
// @block 32, 8
extern "C" __global__ void coalesced(int M, int N, int K, const float* A, const float* B,
                                     float* C) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) {
    sum += A[row * K + k] * B[k * N + col];
  }
  C[row * N + col] = sum;
}

// Tiles of 16 x 16 in shared memory.
// @grid  ceil_div(N, 16), ceil_div(M, 16)
// @block 16, 16
extern "C" __global__ void tiled(int M, int N, int K, const float* A, const float* B, float* C) {
  __shared__ float As[16][16];
  __shared__ float Bs[16][16];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int row = blockIdx.y * 16 + ty;
  const int col = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int start = 0; start < K; start += 16) {
    As[ty][tx] = row < M && start + tx < K ? A[row * K + start + tx] : 0;
    Bs[ty][tx] = col < N && start + ty < K ? B[(start + ty) * N + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      sum += As[ty][k] * Bs[k][tx];
    }
    __syncthreads();
  }
  if (row < M && col < N) C[row * N + col] = sum;
}

// Each thread keeps a column of eight outputs in registers.
// @grid  N / 64, M / 64
// @block 512
// @needs M % 64 == 0 && N % 64 == 0 && K % 8 == 0
extern "C" __global__ void column_of_8(int M, int N, int K, const float* A, const float* B,
                                       float* C) {
  __shared__ float As[64][8];
  __shared__ float Bs[8][64];
  const int top = blockIdx.y * 64;
  const int left = blockIdx.x * 64;
  const int row = threadIdx.x / 64 * 8;
  const int col = threadIdx.x % 64;
  float sums[8] = {};
  for (int start = 0; start < K; start += 8) {
    for (int i = threadIdx.x; i < 64 * 8; i += 512) {
      As[i / 8][i % 8] = A[(top + i / 8) * K + start + i % 8];
      Bs[i / 64][i % 64] = B[(start + i / 64) * N + left + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      const float b = Bs[k][col];
      for (int r = 0; r < 8; ++r) {
        sums[r] += As[row + r][k] * b;
      }
    }
    __syncthreads();
  }
  for (int r = 0; r < 8; ++r) {
    C[(top + row + r) * N + left + col] = sums[r];
  }
}

// Each thread keeps 4 x 4 outputs in registers.
// @grid  N / 64, M / 64
// @block 256
// @needs M % 64 == 0 && N % 64 == 0 && K % 8 == 0
extern "C" __global__ void patch_of_4(int M, int N, int K, const float* A, const float* B,
                                      float* C) {
  __shared__ float As[64][8];
  __shared__ float Bs[8][64];
  const int top = blockIdx.y * 64;
  const int left = blockIdx.x * 64;
  const int row = threadIdx.x / 16 * 4;
  const int col = threadIdx.x % 16 * 4;
  float sums[4][4] = {};
  for (int start = 0; start < K; start += 8) {
    for (int i = threadIdx.x; i < 64 * 8; i += 256) {
      As[i / 8][i % 8] = A[(top + i / 8) * K + start + i % 8];
      Bs[i / 64][i % 64] = B[(start + i / 64) * N + left + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int r = 0; r < 4; ++r) {
        for (int c = 0; c < 4; ++c) {
          sums[r][c] += As[row + r][k] * Bs[k][col + c];
        }
      }
    }
    __syncthreads();
  }
  for (int r = 0; r < 4; ++r) {
    for (int c = 0; c < 4; ++c) {
      C[(top + row + r) * N + left + col + c] = sums[r][c];
    }
  }
}

// Each thread keeps 8 x 8 outputs in registers.
// @grid  N / 128, M / 128
// @block 256
// @needs M % 128 == 0 && N % 128 == 0 && K % 8 == 0
extern "C" __global__ void patch_of_8(int M, int N, int K, const float* A, const float* B,
                                      float* C) {
  __shared__ float As[128][8];
  __shared__ float Bs[8][128];
  const int top = blockIdx.y * 128;
  const int left = blockIdx.x * 128;
  const int row = threadIdx.x / 16 * 8;
  const int col = threadIdx.x % 16 * 8;
  float sums[8][8] = {};
  for (int start = 0; start < K; start += 8) {
    for (int i = threadIdx.x; i < 128 * 8; i += 256) {
      As[i / 8][i % 8] = A[(top + i / 8) * K + start + i % 8];
      Bs[i / 128][i % 128] = B[(start + i / 128) * N + left + i % 128];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int r = 0; r < 8; ++r) {
        for (int c = 0; c < 8; ++c) {
          sums[r][c] += As[row + r][k] * Bs[k][col + c];
        }
      }
    }
    __syncthreads();
  }
  for (int r = 0; r < 8; ++r) {
    for (int c = 0; c < 8; ++c) {
      C[(top + row + r) * N + left + col + c] = sums[r][c];
    }
  }
}
