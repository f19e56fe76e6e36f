// C = A B. The consumer should start each step's multiplies before the last step's have finished.
// Budget: one wait for multiplies in each step, and one more at the end.
// @grid  ceil_div(N, 128), ceil_div(M, 64)
// @block 2 * WARPGROUP
// @shared sizeof(Stages)
#include "small_gemm.cuh"  // a Stage is Tile<64, 64> As and Tile<64, 128> Bs. Stages is a Ring of 3

extern "C" __global__ void gemm(int M, int N, int K,
                                const __grid_constant__ TensorMap<64> A,  // [M, K]
                                const __grid_constant__ TensorMap<64> B,  // [K, N]
                                float* C)                                 // [M, N]
{
  extern __shared__ Stages shared[];
  Stages& ring = *shared;
  const int row = blockIdx.y * 64, col = blockIdx.x * 128;
  if (threadIdx.x == 0) ring.init(4);
  __syncthreads();
  if (threadIdx.x == 0) {  // the producer
    for (int step = 0; step * 64 < K; ++step) {
      ring.fill(step, [&](Stage& stage, Barrier& full) {
        load_tile(stage.As, A, {row, step * 64}, full);
        load_tile(stage.Bs, B, {step * 64, col}, full);
      });
    }
  } else if (threadIdx.x >= WARPGROUP) {  // the consumer
    Sums<128> sums;
    for (int step = 0; step * 64 < K; ++step) {
      const Stage& stage = ring.take(step);
      multiply(sums, stage.As, 0, stage.Bs, step > 0);
      wait_for_multiplies<0>(sums);  // Your code: change this line and the next, and add a line.
      ring.release(step);
    }
    store_floats(sums, C, M, N, {row, col});
  }
}
