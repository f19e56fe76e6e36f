// Rung 7: rung 6 with the tile shape that won a search on Hopper. Only the constants differ.
// Any M, N, K.
// @grid  ceil_div(N, BN), ceil_div(M, BM)
// @block THREADS
// @set   ALIGNED = M % BM == 0 && N % BN == 0 && K % BK == 0 && aligned16(A, B, C)
#include "edges.cuh"
#include "vectors.cuh"

constexpr int BM = 64;  // a block's tile of C is BM x BN
constexpr int BN = 128;
constexpr int BK = 16;  // and it walks along K in steps of BK
constexpr int TM = 16;  // a thread's part of the tile is TM x TN
constexpr int TN = 8;
constexpr int THREADS = (BM / TM) * (BN / TN);
constexpr int BLOCKS_PER_SM = 2;  // asks the compiler to leave registers for this many
constexpr bool ALIGNED = false;   // set for each launch, by the rule at the top
static_assert(BM % TM == 0 && BN % TN == 0, "threads must cover the tile");
static_assert(TM % 4 == 0 && TN % 4 == 0 && BK % 4 == 0, "floats move in fours");
static_assert(BM * BK % (4 * THREADS) == 0 && BK * BN % (4 * THREADS) == 0,
              "threads must share tiles evenly");

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sgemm(int M, int N, int K,
          const float* __restrict__ A,  // [M, K]
          const float* __restrict__ B,  // [K, N]
          float* __restrict__ C)        // [M, N]
{
  __shared__ __align__(16) float As[BK][BM + 4];  // transposed; + 4 spreads a column over banks
  __shared__ __align__(16) float Bs[BK][BN];
  const int block_row = blockIdx.y * BM;
  const int block_col = blockIdx.x * BN;
  const int my_row = threadIdx.x / (BN / TN) * TM;
  const int my_col = threadIdx.x % (BN / TN) * TN;

  float sum[TM][TN] = {};
#pragma unroll 1  // keep this a loop: one trip a tile
  for (int k0 = 0; k0 < K; k0 += BK) {
    // Fill the tiles.
    for (int first = 0; first < BM * BK; first += 4 * THREADS) {
      const int m = (first + 4 * threadIdx.x) / BK;
      const int k = (first + 4 * threadIdx.x) % BK;
      write_column(As, k, m, load4<ALIGNED>(A, M, K, block_row + m, k0 + k));
    }
    for (int first = 0; first < BK * BN; first += 4 * THREADS) {
      const int k = (first + 4 * threadIdx.x) / BN;
      const int n = (first + 4 * threadIdx.x) % BN;
      write4(&Bs[k][n], load4<ALIGNED>(B, K, N, k0 + k, block_col + n));
    }
    __syncthreads();

    // Multiply them.
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      float a[TM], b[TN];
      for (int i = 0; i < TM; i += 4) {
        read4(&a[i], &As[k][my_row + i]);
      }
      for (int j = 0; j < TN; j += 4) {
        read4(&b[j], &Bs[k][my_col + j]);
      }
      for (int i = 0; i < TM; ++i) {
        for (int j = 0; j < TN; ++j) {
          sum[i][j] += a[i] * b[j];
        }
      }
    }
    __syncthreads();
  }

  // Store the patch.
#pragma unroll
  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; j += 4) {
      store4<ALIGNED>(C, M, N, block_row + my_row + i, block_col + my_col + j, &sum[i][j]);
    }
  }
}
