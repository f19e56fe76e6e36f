// Rung 5: each thread keeps a TM x TN patch of C in registers, so that TM + TN values read from
// shared memory feed TM * TN multiply-adds. Any M, N, K.
// @grid  ceil_div(N, BN), ceil_div(M, BM)
// @block THREADS
// @set   ALIGNED = M % BM == 0 && N % BN == 0 && K % BK == 0
#include "edges.cuh"

constexpr int BM = 128;  // a block's tile of C is BM x BN
constexpr int BN = 128;
constexpr int BK = 8;  // and it walks along K in steps of BK
constexpr int TM = 8;  // a thread's part of the tile is TM x TN
constexpr int TN = 8;
constexpr int THREADS = (BM / TM) * (BN / TN);
constexpr int BLOCKS_PER_SM = 2;  // asks the compiler to leave registers for this many
constexpr bool ALIGNED = false;   // set for each launch, by the rule at the top
static_assert(BM % TM == 0 && BN % TN == 0, "threads must cover the tile");
static_assert(BM * BK % THREADS == 0 && BK * BN % THREADS == 0, "threads must share tiles evenly");

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sgemm(int M, int N, int K,
          const float* __restrict__ A,  // [M, K]
          const float* __restrict__ B,  // [K, N]
          float* __restrict__ C)        // [M, N]
{
  __shared__ float As[BM][BK];
  __shared__ float Bs[BK][BN];
  const int block_row = blockIdx.y * BM;
  const int block_col = blockIdx.x * BN;
  const int my_row = threadIdx.x / (BN / TN) * TM;
  const int my_col = threadIdx.x % (BN / TN) * TN;

  float sum[TM][TN] = {};
#pragma unroll 1  // keep this a loop: one trip a tile
  for (int k0 = 0; k0 < K; k0 += BK) {
    // Fill the tiles.
    for (int first = 0; first < BM * BK; first += THREADS) {
      const int m = (first + threadIdx.x) / BK;
      const int k = (first + threadIdx.x) % BK;
      As[m][k] = load<ALIGNED>(A, M, K, block_row + m, k0 + k);
    }
    for (int first = 0; first < BK * BN; first += THREADS) {
      const int k = (first + threadIdx.x) / BN;
      const int n = (first + threadIdx.x) % BN;
      Bs[k][n] = load<ALIGNED>(B, K, N, k0 + k, block_col + n);
    }
    __syncthreads();

    // Multiply them.
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      float a[TM], b[TN];
      for (int i = 0; i < TM; ++i) {
        a[i] = As[my_row + i][k];
      }
      for (int j = 0; j < TN; ++j) {
        b[j] = Bs[k][my_col + j];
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
    for (int j = 0; j < TN; ++j) {
      store<ALIGNED>(C, M, N, block_row + my_row + i, block_col + my_col + j, sum[i][j]);
    }
  }
}
