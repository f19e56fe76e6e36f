// Rung 1: one thread computes one element of C, straight from global memory. Any M, N, K.
// @grid  ceil_div(M, 32), ceil_div(N, 32)
// @block 32, 32
extern "C" __global__ void sgemm(int M, int N, int K,
                                 const float* __restrict__ A,  // [M, K]
                                 const float* __restrict__ B,  // [K, N]
                                 float* __restrict__ C)        // [M, N]
{
  const size_t row = blockIdx.x * 32 + threadIdx.x;
  const size_t col = blockIdx.y * 32 + threadIdx.y;
  if (row >= M || col >= N) return;

  float sum = 0.0f;
  for (int k = 0; k < K; ++k) {
    sum += A[row * K + k] * B[size_t(k) * N + col];
  }
  C[row * N + col] = sum;
}
