// Rung 3: a block copies a tile of A and a tile of B into shared memory, so that one global load
// serves TILE threads. Any M, N, K.
// @grid  ceil_div(N, TILE), ceil_div(M, TILE)
// @block TILE, TILE
// @set   ALIGNED = M % TILE == 0 && N % TILE == 0 && K % TILE == 0
#include "edges.cuh"

constexpr int TILE = 32;
constexpr bool ALIGNED = false;  // set for each launch, by the rule at the top

extern "C" __global__ void sgemm(int M, int N, int K,
                                 const float* __restrict__ A,  // [M, K]
                                 const float* __restrict__ B,  // [K, N]
                                 float* __restrict__ C)        // [M, N]
{
  __shared__ float As[TILE][TILE];
  __shared__ float Bs[TILE][TILE];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * TILE + y;
  const int col = blockIdx.x * TILE + x;

  float sum = 0.0f;
  for (int k0 = 0; k0 < K; k0 += TILE) {
    As[y][x] = load<ALIGNED>(A, M, K, row, k0 + x);
    Bs[y][x] = load<ALIGNED>(B, K, N, k0 + y, col);
    __syncthreads();  // nobody reads until the tiles are whole

    for (int k = 0; k < TILE; ++k) {
      sum += As[y][k] * Bs[k][x];
    }
    __syncthreads();  // nobody refills until all have finished reading
  }
  store<ALIGNED>(C, M, N, row, col, sum);
}
