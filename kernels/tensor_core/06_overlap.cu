// Rung 6: the fragments are double-buffered too. A step is cut into slices of 16 along K, and each
// slice is loaded while the one before is multiplied, even across the barrier. That keeps a lone
// block busy, so its tile can be twice as large. Needs sm_80. A stage takes 48 KiB of shared
// memory, so a GeForce gets two, the fewest that work: one is multiplied while the other fills.
// @grid   N / BN, M / BM
// @block  THREADS
// @shared STAGES * sizeof(Stage)
// @set    STAGES = max(2, min(3, shared_limit() / sizeof(Stage)))
// @needs  M % BM == 0 && N % BN == 0 && K % BK == 0
// @needs  K > 0 && max(N, K) <= 8000000 && aligned16(A, B, C)
#include "warp_mma.cuh"

constexpr int BM = 256, BN = 128, BK = 64;  // a block's tile, and its step along K
constexpr int WM = 64, WN = 64;             // a warp's tile
constexpr int STAGES = 3;
constexpr bool SWIZZLE = true;
constexpr int THREADS = 32 * (BM / WM) * (BN / WN);

struct Stage {
  Tile<BM, BK, SWIZZLE> As;
  Tile<BK, BN, SWIZZLE> Bs;
};

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    hgemm(int M, int N, int K,
          const half* __restrict__ A,  // [M, K]
          const half* __restrict__ B,  // [K, N]
          float* __restrict__ C)       // [M, N]
{
  extern __shared__ Stage ring[];
  const int warp = threadIdx.x / 32;
  const int warp_row = warp / (BN / WN) * WM;
  const int warp_col = warp % (BN / WN) * WN;
  A += size_t(blockIdx.y) * BM * K;
  B += blockIdx.x * BN;
  C += size_t(blockIdx.y * BM + warp_row) * N + blockIdx.x * BN + warp_col;

  // Past the end of K this fetches the last tiles again. With a branch in its place, the compiler
  // could not spread the copies among the multiplies.
  const unsigned steps = K / BK;
  auto fetch = [&](unsigned step) {
    const unsigned source = min(step, steps - 1);
    ring[step % STAGES].As.fetch<THREADS>(A + source * BK, K);
    ring[step % STAGES].Bs.fetch<THREADS>(B + size_t(source) * BK * N, N);
    commit_copies();
  };
  Fragments<WM, WN> fragments[2];
  auto load = [&](unsigned step, int slice) {
    Stage& stage = ring[step % STAGES];
    fragments[slice % 2].load(stage.As, stage.Bs, warp_row, warp_col, 16 * slice);
  };

  for (unsigned step = 0; step < STAGES - 1; ++step) {
    fetch(step);
  }
  wait_for_copies<STAGES - 2>();
  __syncthreads();
  load(0, 0);

  Sums<WM, WN> sums;
  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (int slice = 0; slice < BK / 16; ++slice) {
      if (slice < BK / 16 - 1) {
        load(step, slice + 1);
      } else {  // this stage is all in registers, so move on before its last multiplies
        wait_for_copies<STAGES - 2>();
        __syncthreads();
        load(step + 1, 0);
      }
      if (slice == 0) fetch(step + STAGES - 1);
      sums.add(fragments[slice % 2]);
    }
  }
  wait_for_copies<0>();
  sums.store(C, N);
}
