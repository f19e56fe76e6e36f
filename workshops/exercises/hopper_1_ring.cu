// y[n] is the sum of column n of A. A block takes 64 columns, and 8 rows in each turn.
// Budget: one __syncthreads(). Write the waits yourself, without Ring.
// @grid  ceil_div(N, 64)
// @block 65
#include "tma.cuh"
constexpr int STAGES = 3;

extern "C" __global__ void column_sums(int M, int N,
                                       const __grid_constant__ TensorMap<8> A,  // [M, N]
                                       float* y)                                // [N]
{
  __shared__ Tile<8, 64> tiles[STAGES];
  __shared__ Barrier full[STAGES], empty[STAGES];
  const int t = threadIdx.x, col = blockIdx.x * 64, turns = (M + 7) / 8;
  // Your code: initialise the six barriers.
  __syncthreads();
  if (t == 64) {  // the producer
    for (int turn = 0; turn < turns; ++turn) {
      const int stage = turn % STAGES;
      // Your code: wait until the stage may be overwritten, and announce its bytes.
      load_tile(tiles[stage], A, {turn * 8, col}, full[stage]);
    }
  } else {  // one of 64 consumers
    float sum = 0;
    for (int turn = 0; turn < turns; ++turn) {
      const int stage = turn % STAGES;
      // Your code: wait until the stage has landed.
      for (int r = 0; r < 8; ++r)
        sum += float(*tiles[stage].at(r, t));
      // Your code: release the stage.
    }
    if (col + t < N) y[col + t] = sum;
  }
}
