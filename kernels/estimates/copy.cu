// y = x, for n floats.

// A thread an element.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void coalesced(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i];
}

// A thread an element, with neighbouring threads 32 elements apart.
// @grid  ceil_div(n, 256)
// @block 256
// @needs n % 32 == 0
extern "C" __global__ void strided(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int j = i % (n / 32) * 32 + i / (n / 32);
  y[j] = x[j];
}

// A thread a float4.
// @grid  ceil_div(n / 4, 256)
// @block 256
// @needs n % 4 == 0 && aligned16(x, y)
extern "C" __global__ void vectors(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) reinterpret_cast<float4*>(y)[i] = reinterpret_cast<const float4*>(x)[i];
}

// A fixed grid strides over the array.
// @grid  1024
// @block 256
extern "C" __global__ void grid_stride(int n, const float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] = x[i];
  }
}

// Each thread copies 64 elements in a row.
// @grid  ceil_div(n, 64 * 128)
// @block 128
extern "C" __global__ void chunks(int n, const float* x, float* y) {
  const int start = (blockIdx.x * blockDim.x + threadIdx.x) * 64;
  const int end = min(start + 64, n);
  for (int i = start; i < end; ++i) {
    y[i] = x[i];
  }
}
