// y = 2 * x + 1, for any n. This is right, but its grid grows with n, wave after wave.
// Budget: one wave of 108 blocks, a block for each SM of an A100, however large n is.
// @grid  ceil_div(n, THREADS)
// @block THREADS
constexpr int THREADS = 1024;

extern "C" __global__ void scale(int n,
                                 const float* x,  // [n]
                                 float* y)        // [n]
{
  // Your code: a new @grid, and about 4 lines in place of these 2.
  const int i = blockIdx.x * THREADS + threadIdx.x;
  if (i < n) y[i] = 2.0f * x[i] + 1.0f;
}
