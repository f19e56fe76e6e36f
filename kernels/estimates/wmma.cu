// C[M, N] = A[M, K] @ B[K, N], from fp16 to fp32.
#include <mma.h>
using namespace nvcuda::wmma;

using FragmentA = fragment<matrix_a, 16, 16, 16, half, row_major>;
using FragmentB = fragment<matrix_b, 16, 16, 16, half, row_major>;
using Sums = fragment<accumulator, 16, 16, 16, float>;

// A thread an output, in fp32 arithmetic.
// @grid  ceil_div(N, 16), ceil_div(M, 16)
// @block 16, 16
extern "C" __global__ void no_tensor_cores(int M, int N, int K, const half* A, const half* B,
                                           float* C) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) {
    sum += __half2float(A[row * K + k]) * __half2float(B[k * N + col]);
  }
  C[row * N + col] = sum;
}

// A block is one warp, which has one fragment of C.
// @grid  N / 16, M / 16
// @block 32
// @needs M % 16 == 0 && N % 16 == 0 && K % 16 == 0 && aligned32(A, B, C)
extern "C" __global__ void warp_a_block(int M, int N, int K, const half* A, const half* B,
                                        float* C) {
  const int row = blockIdx.y * 16;
  const int col = blockIdx.x * 16;
  FragmentA a;
  FragmentB b;
  Sums sums;
  fill_fragment(sums, 0.0f);
  for (int k = 0; k < K; k += 16) {
    load_matrix_sync(a, A + row * K + k, K);
    load_matrix_sync(b, B + k * N + col, N);
    mma_sync(sums, a, b, sums);
  }
  store_matrix_sync(C + row * N + col, sums, N, mem_row_major);
}

// Each of four warps has 2 x 2 fragments of C, and reads global memory.
// @grid  N / 64, M / 64
// @block 128
// @needs M % 64 == 0 && N % 64 == 0 && K % 16 == 0 && aligned32(A, B, C)
extern "C" __global__ void four_fragments(int M, int N, int K, const half* A, const half* B,
                                          float* C) {
  const int warp = threadIdx.x / 32;
  const int row = blockIdx.y * 64 + warp / 2 * 32;
  const int col = blockIdx.x * 64 + warp % 2 * 32;
  FragmentA a[2];
  FragmentB b[2];
  Sums sums[2][2];
  for (int r = 0; r < 2; ++r) {
    for (int c = 0; c < 2; ++c) {
      fill_fragment(sums[r][c], 0.0f);
    }
  }
  for (int k = 0; k < K; k += 16) {
    for (int i = 0; i < 2; ++i) {
      load_matrix_sync(a[i], A + (row + 16 * i) * K + k, K);
      load_matrix_sync(b[i], B + k * N + col + 16 * i, N);
    }
    for (int r = 0; r < 2; ++r) {
      for (int c = 0; c < 2; ++c) {
        mma_sync(sums[r][c], a[r], b[c], sums[r][c]);
      }
    }
  }
  for (int r = 0; r < 2; ++r) {
    for (int c = 0; c < 2; ++c) {
      store_matrix_sync(C + (row + 16 * r) * N + col + 16 * c, sums[r][c], N, mem_row_major);
    }
  }
}

// The same, through tiles in shared memory that are filled a half at a time.
// @grid  N / 64, M / 64
// @block 128
// @needs M % 64 == 0 && N % 64 == 0 && K % 32 == 0 && aligned32(A, B, C)
extern "C" __global__ void shared_tiles(int M, int N, int K, const half* A, const half* B,
                                        float* C) {
  __shared__ __align__(32) half As[64][32];
  __shared__ __align__(32) half Bs[32][64];
  const int top = blockIdx.y * 64;
  const int left = blockIdx.x * 64;
  const int warp = threadIdx.x / 32;
  const int row = warp / 2 * 32;
  const int col = warp % 2 * 32;
  FragmentA a[2];
  FragmentB b[2];
  Sums sums[2][2];
  for (int r = 0; r < 2; ++r) {
    for (int c = 0; c < 2; ++c) {
      fill_fragment(sums[r][c], 0.0f);
    }
  }
  for (int start = 0; start < K; start += 32) {
    for (int i = threadIdx.x; i < 64 * 32; i += 128) {
      As[i / 32][i % 32] = A[(top + i / 32) * K + start + i % 32];
      Bs[i / 64][i % 64] = B[(start + i / 64) * N + left + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(a[i], &As[row + 16 * i][k], 32);
        load_matrix_sync(b[i], &Bs[k][col + 16 * i], 64);
      }
      for (int r = 0; r < 2; ++r) {
        for (int c = 0; c < 2; ++c) {
          mma_sync(sums[r][c], a[r], b[c], sums[r][c]);
        }
      }
    }
    __syncthreads();
  }
  C += (top + row) * N + left + col;
  for (int r = 0; r < 2; ++r) {
    for (int c = 0; c < 2; ++c) {
      store_matrix_sync(C + 16 * r * N + 16 * c, sums[r][c], N, mem_row_major);
    }
  }
}
