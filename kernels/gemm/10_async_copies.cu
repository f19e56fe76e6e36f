// Rung 10: tiles travel from global to shared memory by cp.async, through a ring of STAGES
// buffers, without passing through registers. Any M, N, K.
// @grid  ceil_div(N, BN), ceil_div(M, BM)
// @block THREADS
// @set   ALIGNED = M % BM == 0 && N % BN == 0 && K % BK == 0 && aligned16(A, B, C)
#include "async_copy.cuh"
#include "edges.cuh"
#include "vectors.cuh"

constexpr int BM = 128;  // a block's tile of C is BM x BN
constexpr int BN = 256;
constexpr int BK = 8;  // and it walks along K in steps of BK
constexpr int STAGES = 3;
constexpr int WM = 64;  // a warp's part of the tile is WM x WN
constexpr int WN = 64;
constexpr int TM = 8;  // a thread's part is TM x TN, in 4 x 4 pieces spread over the warp's
constexpr int TN = 16;
constexpr int LANES_M = WM / TM;  // a warp's threads form a LANES_M x LANES_N grid
constexpr int LANES_N = WN / TN;
constexpr int THREADS = 32 * (BM / WM) * (BN / WN);
constexpr int BLOCKS_PER_SM = 1;  // asks the compiler to leave registers for this many
constexpr bool ALIGNED = false;   // set for each launch, by the rule at the top
static_assert(TM % 4 == 0 && TN % 4 == 0 && BK % 4 == 0, "floats move in fours");
static_assert(BM % WM == 0 && BN % WN == 0 && WM % (2 * TM) == 0 && WN % TN == 0,
              "warps must cover the tile");
static_assert(LANES_M * LANES_N == 32, "a warp has 32 threads");
static_assert(BK % 8 == 0 && BM % (THREADS / 8) == 0 && BK % (THREADS / 32) == 0 && BN % 128 == 0,
              "threads must share tiles evenly");
static_assert(STAGES >= 2, "one stage is multiplied while another fills");

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sgemm(int M, int N, int K,
          const float* __restrict__ A,  // [M, K]
          const float* __restrict__ B,  // [K, N]
          float* __restrict__ C)        // [M, N]
{
  __shared__ __align__(16) float As[STAGES][BK][BM + 4];  // transposed; + 4 as in rung 6
  __shared__ __align__(16) float Bs[STAGES][BK][BN];
  const int block_row = blockIdx.y * BM;
  const int block_col = blockIdx.x * BN;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  // Every four lanes form a 2 x 2 square, so that they share their reads of both tiles.
  const int lane_row = lane / (2 * LANES_N) * 2 + lane % 2;
  const int lane_col = lane / 2 % LANES_N;
  const int my_row = warp / (BN / WN) * WM + lane_row * 4;
  const int my_col = warp % (BN / WN) * WN + lane_col * 4;

  // Global to shared memory: starts this thread's share of the tiles at k0. Call it in order of k0.
  constexpr int WIDTH = ALIGNED ? 4 : 1;  // floats a copy of B; A goes one by one, to transpose
  const int a_row = threadIdx.x / 8;
  const int a_col = threadIdx.x % 8;
  const int b_row = threadIdx.x / 32;
  const int b_col = threadIdx.x % 32 * WIDTH;
  const float* my_a = A + size_t(block_row + a_row) * K + a_col;
  const float* my_b = B + size_t(b_row) * N + block_col + b_col;
  auto fetch = [&](int stage, int k0) {
    if (!ALIGNED || k0 < K) {  // without ALIGNED, tiles beyond K become zeros
#pragma unroll
      for (int m = 0; m < BM; m += THREADS / 8) {
        for (int k = 0; k < BK; k += 8) {
          const bool inside = ALIGNED || (block_row + a_row + m < M && k0 + a_col + k < K);
          copy_async<1>(&As[stage][a_col + k][a_row + m], my_a + size_t(m) * K + k, inside);
        }
      }
#pragma unroll
      for (int k = 0; k < BK; k += THREADS / 32) {
        for (int n = 0; n < BN; n += 32 * WIDTH) {
          const bool inside = ALIGNED || (k0 + b_row + k < K && block_col + b_col + n < N);
          copy_async<WIDTH>(&Bs[stage][b_row + k][b_col + n], my_b + size_t(k) * N + n, inside);
        }
      }
    }
    my_a += BK;
    my_b += size_t(BK) * N;
    commit_copies();  // even an empty group, so that the count of groups stays in step
  };

  // Shared memory to registers: the values for one k.
  float a[2][TM], b[2][TN];
  auto read = [&](int stage, int k) {
    for (int i = 0; i < TM; i += 4) {
      read4(&a[k % 2][i], &As[stage][k][my_row + i * LANES_M]);
    }
    for (int j = 0; j < TN; j += 4) {
      read4(&b[k % 2][j], &Bs[stage][k][my_col + j * LANES_N]);
    }
  };

  for (int stage = 0; stage < STAGES - 1; ++stage) {
    fetch(stage, stage * BK);
  }
  wait_for_copies<STAGES - 2>();
  __syncthreads();
  int stage = 0;
  int free_stage = STAGES - 1;
  read(stage, 0);

  float sum[TM][TN] = {};
#pragma unroll 1  // keep this a loop: one trip a tile
  for (int k0 = 0; k0 < K; k0 += BK) {
    fetch(free_stage, k0 + (STAGES - 1) * BK);
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      if (k == BK - 1) {  // the last k is already in registers: move on to the next stage
        wait_for_copies<STAGES - 2>();  // the next tile has landed; later ones may not have
        __syncthreads();
        free_stage = stage;
        stage = stage == STAGES - 1 ? 0 : stage + 1;
      }
      read(stage, (k + 1) % BK);
      for (int j = 0; j < TN; ++j) {
        for (int step = 0; step < TM; ++step) {
          const int i = j % 2 ? TM - 1 - step : step;  // zigzag: a[i] is reused at each turn
          sum[i][j] += a[k % 2][i] * b[k % 2][j];
        }
      }
    }
  }
  wait_for_copies<0>();

  // Store the patch, whose pieces are 4 * LANES_M rows apart.
#pragma unroll
  for (int i = 0; i < TM; ++i) {
    const int row = block_row + my_row + i / 4 * 4 * LANES_M + i % 4;
    for (int j = 0; j < TN; j += 4) {
      store4<ALIGNED>(C, M, N, row, block_col + my_col + j * LANES_N, &sum[i][j]);
    }
  }
}
