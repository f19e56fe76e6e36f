// y[i] is the sum of w[k] * x[i + k], over 15 taps. x has n + 14 elements.
constexpr int TAPS = 15;

// A thread an output, straight from global memory.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void direct(int n, const float* x, const float* w, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < TAPS; ++k) {
    sum += w[k] * x[i + k];
  }
  y[i] = sum;
}

// The running sum is kept in y, and not in a register.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void sum_in_memory(int n, const float* x, const float* w, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = 0;
  for (int k = 0; k < TAPS; ++k) {
    y[i] += w[k] * x[i + k];
  }
}

// The block's inputs, their halo and the weights are in shared memory.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void tiled(int n, const float* x, const float* w, float* y) {
  __shared__ float tile[256 + TAPS - 1];
  __shared__ float weights[TAPS];
  const int t = threadIdx.x;
  const int start = blockIdx.x * 256;
  for (int j = t; j < 256 + TAPS - 1; j += 256) {
    if (start + j < n + TAPS - 1) tile[j] = x[start + j];
  }
  if (t < TAPS) weights[t] = w[t];
  __syncthreads();
  if (start + t >= n) return;
  float sum = 0;
  for (int k = 0; k < TAPS; ++k) {
    sum += weights[k] * tile[t + k];
  }
  y[start + t] = sum;
}

// Each thread works out eight outputs in a row.
// @grid  ceil_div(n, 8 * 128)
// @block 128
extern "C" __global__ void chunks(int n, const float* x, const float* w, float* y) {
  const int start = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
  for (int i = start; i < min(start + 8, n); ++i) {
    float sum = 0;
    for (int k = 0; k < TAPS; ++k) {
      sum += w[k] * x[i + k];
    }
    y[i] = sum;
  }
}
