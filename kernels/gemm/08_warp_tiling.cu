// Rung 8: each warp owns a WM x WN part of the tile and interleaves its threads within it, so that
// a warp's read of shared memory is short, contiguous and free of bank conflicts. Any M, N, K.
// @grid  ceil_div(N, BN), ceil_div(M, BM)
// @block THREADS
// @set   ALIGNED = M % BM == 0 && N % BN == 0 && K % BK == 0 && aligned16(A, B, C)
#include "edges.cuh"
#include "vectors.cuh"

constexpr int BM = 64;  // a block's tile of C is BM x BN
constexpr int BN = 128;
constexpr int BK = 16;  // and it walks along K in steps of BK
constexpr int WM = 32;  // a warp's part of the tile is WM x WN
constexpr int WN = 64;
constexpr int TM = 8;  // a thread's part is TM x TN, in 4 x 4 pieces spread over the warp's
constexpr int TN = 8;
constexpr int LANES_M = WM / TM;  // a warp's threads form a LANES_M x LANES_N grid
constexpr int LANES_N = WN / TN;
constexpr int THREADS = 32 * (BM / WM) * (BN / WN);
constexpr int BLOCKS_PER_SM = 4;  // asks the compiler to leave registers for this many
constexpr bool ALIGNED = false;   // set for each launch, by the rule at the top
static_assert(TM % 4 == 0 && TN % 4 == 0 && BK % 4 == 0, "floats move in fours");
static_assert(BM % WM == 0 && BN % WN == 0 && WM % (2 * TM) == 0 && WN % TN == 0,
              "warps must cover the tile");
static_assert(LANES_M * LANES_N == 32, "a warp has 32 threads");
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
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  // Every four lanes form a 2 x 2 square, so that they share their reads of both tiles.
  const int lane_row = lane / (2 * LANES_N) * 2 + lane % 2;
  const int lane_col = lane / 2 % LANES_N;
  const int my_row = warp / (BN / WN) * WM + lane_row * 4;
  const int my_col = warp % (BN / WN) * WN + lane_col * 4;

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
        read4(&a[i], &As[k][my_row + i * LANES_M]);
      }
      for (int j = 0; j < TN; j += 4) {
        read4(&b[j], &Bs[k][my_col + j * LANES_N]);
      }
      for (int i = 0; i < TM; ++i) {
        for (int j = 0; j < TN; ++j) {
          sum[i][j] += a[i] * b[j];
        }
      }
    }
    __syncthreads();
  }

  // Store the patch, whose pieces are 4 * LANES_M rows apart.
#pragma unroll
  for (int i = 0; i < TM; ++i) {
    const int row = block_row + my_row + i / 4 * 4 * LANES_M + i % 4;
    for (int j = 0; j < TN; j += 4) {
      store4<ALIGNED>(C, M, N, row, block_col + my_col + j * LANES_N, &sum[i][j]);
    }
  }
}
