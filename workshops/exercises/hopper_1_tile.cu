// C is A times B transposed, for K up to 64. One warpgroup computes a 64 x 128 tile of C.
// Budget: no thread loads from shared memory. Call `wgmma` itself, and not `multiply`.
// @grid  ceil_div(N, 128), ceil_div(M, 64)
// @block WARPGROUP
#include "wgmma.cuh"

extern "C" __global__ void linear(int M, int N, int K,
                                  const __grid_constant__ TensorMap<64> A,   // [M, K]
                                  const __grid_constant__ TensorMap<128> B,  // [N, K]
                                  float* C)                                  // [M, N]
{
  __shared__ Tile<64, 64> As;
  __shared__ Tile<128, 64> Bs;
  __shared__ Barrier full;
  const int row = blockIdx.y * 64, col = blockIdx.x * 128;
  if (threadIdx.x == 0) {
    full.init(1);
    full.arrive_expecting(sizeof(As) + sizeof(Bs));
    load_tile(As, A, {row, 0}, full);
    load_tile(Bs, B, {col, 0}, full);
  }
  __syncthreads();
  full.wait(0);

  Sums<128> sums = {};
  // Your code: about 6 lines, which multiply As by Bs transposed, into `sums`.

  for (int i = 0; i < 64; ++i) {
    const int r = row + sums.row(i), c = col + sums.col(i);
    if (r < M && c < N) C[size_t(r) * N + c] = sums.c[i];
  }
}
