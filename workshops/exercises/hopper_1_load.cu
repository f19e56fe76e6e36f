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

  // Your code: about 7 lines, after which every thread may read the box in `tile`.

  const int r = threadIdx.x % 32;
  for (int c = threadIdx.x / 32; c < 64; c += 8) {
    if (row + r < M && col + c < N) B[size_t(col + c) * M + row + r] = *tile.at(r, c);
  }
}
