// y = sin(x) * x + x in one kernel, for any n: a thread for each element.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void fuse(int n,
                                const float* x,  // [n]
                                float* y)        // [n]
{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = sinf(x[i]) * x[i] + x[i];
}
