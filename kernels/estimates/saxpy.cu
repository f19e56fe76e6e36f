// z = a * x + y, for n floats.

// A thread an element.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void each(int n, float a, const float* x, const float* y, float* z) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = a * x[i] + y[i];
}

// A grid of only 16 blocks strides over the arrays.
// @grid  16
// @block 256
extern "C" __global__ void grid_stride(int n, float a, const float* x, const float* y, float* z) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    z[i] = a * x[i] + y[i];
  }
}
