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
  if (t < STAGES) {
    full[t].init(1);
    empty[t].init(64);
  }
  __syncthreads();

  if (t == 64) {  // the producer
    for (int turn = 0; turn < turns; ++turn) {
      const int stage = turn % STAGES, lap = turn / STAGES;
      empty[stage].wait((lap + 1) % 2);
      full[stage].arrive_expecting(sizeof(tiles[stage]));
      load_tile(tiles[stage], A, {turn * 8, col}, full[stage]);
    }
  } else {  // one of 64 consumers
    float sum = 0;
    for (int turn = 0; turn < turns; ++turn) {
      const int stage = turn % STAGES, lap = turn / STAGES;
      full[stage].wait(lap % 2);
      for (int r = 0; r < 8; ++r)
        sum += float(*tiles[stage].at(r, t));
      empty[stage].arrive();
    }
    if (col + t < N) y[col + t] = sum;
  }
}
