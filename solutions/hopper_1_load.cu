// B is A transposed. Each block has TMA load one box of 32 rows and 64 columns, and stores it.
// @grid  ceil_div(N, 64), ceil_div(M, 32)
// @block 256
#include "tma.cuh"

extern "C" __global__ void transpose(int M, int N,
                                     const __grid_constant__ TensorMap<32> A,  // [M, N]
                                     bf16* B)                                  // [N, M]
{
  __shared__ Tile<32, 64> tile;
  __shared__ Barrier full;
  const int row = blockIdx.y * 32, col = blockIdx.x * 64;  // the box's corner

  if (threadIdx.x == 0) {
    full.init(1);
    full.arrive_expecting(sizeof(tile));
    load_tile(tile, A, {row, col}, full);
  }
  __syncthreads();  // nobody waits on the barrier before it is initialised
  full.wait(0);

  const int r = threadIdx.x % 32;
  for (int c = threadIdx.x / 32; c < 64; c += 8) {
    if (row + r < M && col + c < N) B[size_t(col + c) * M + row + r] = *tile.at(r, c);
  }
}
