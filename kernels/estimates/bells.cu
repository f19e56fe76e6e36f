// y is the sum of 16 bell curves of x, each exp(-d * d / 2), whose centres are a quarter apart.
constexpr int BELLS = 16;

// All in fp32, with a division for each curve.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void divisions(int n, float width, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < BELLS; ++k) {
    const float d = (x[i] - (0.25f * k - 2)) / width;
    sum += expf(-0.5f * d * d);
  }
  y[i] = sum;
}

// The constants lack their f, so the arithmetic is in fp64.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void doubles(int n, float width, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < BELLS; ++k) {
    const float d = (x[i] - (0.25 * k - 2)) / width;
    sum += exp(-0.5 * d * d);
  }
  y[i] = sum;
}

// The square is a call of powf.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void powers(int n, float width, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < BELLS; ++k) {
    const float d = (x[i] - (0.25f * k - 2)) / width;
    sum += expf(-0.5f * powf(d, 2.0f));
  }
  y[i] = sum;
}

// One division, and then multiplications.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void reciprocal(int n, float width, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float inverse = 1 / width;
  float sum = 0;
  for (int k = 0; k < BELLS; ++k) {
    const float d = (x[i] - (0.25f * k - 2)) * inverse;
    sum += expf(-0.5f * d * d);
  }
  y[i] = sum;
}

// The same, with the fast exponential.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void intrinsics(int n, float width, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float inverse = 1 / width;
  float sum = 0;
  for (int k = 0; k < BELLS; ++k) {
    const float d = (x[i] - (0.25f * k - 2)) * inverse;
    sum += __expf(-0.5f * d * d);
  }
  y[i] = sum;
}
