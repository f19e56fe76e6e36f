// The softmax of each row of x[rows, n].
constexpr float LOWEST = -3.4e38f;

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

__device__ float warp_max(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
  }
  return value;
}

// A thread a row, in three passes.
// @grid  ceil_div(rows, 128)
// @block 128
extern "C" __global__ void thread_a_row(int rows, int n, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float top = LOWEST;
  for (int j = 0; j < n; ++j) {
    top = fmaxf(top, x[j]);
  }
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    sum += expf(x[j] - top);
  }
  for (int j = 0; j < n; ++j) {
    y[j] = expf(x[j] - top) / sum;
  }
}

// A warp a row, in three passes.
// @grid  ceil_div(rows, 4)
// @block 128
extern "C" __global__ void warp_a_row(int rows, int n, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float top = LOWEST;
  for (int j = lane; j < n; j += 32) {
    top = fmaxf(top, x[j]);
  }
  top = warp_max(top);
  float sum = 0;
  for (int j = lane; j < n; j += 32) {
    sum += expf(x[j] - top);
  }
  sum = warp_sum(sum);
  for (int j = lane; j < n; j += 32) {
    y[j] = expf(x[j] - top) / sum;
  }
}

// A block a row, with trees in shared memory. The exponentials wait in y.
// @grid  rows
// @block 256
extern "C" __global__ void block_a_row(int rows, int n, const float* x, float* y) {
  __shared__ float partial[1024];
  const int row = blockIdx.x;
  const int t = threadIdx.x;
  x += row * n;
  y += row * n;

  // The largest value.
  float top = LOWEST;
  for (int j = t; j < n; j += blockDim.x) {
    top = fmaxf(top, x[j]);
  }
  partial[t] = top;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] = fmaxf(partial[t], partial[t + half]);
    __syncthreads();
  }
  top = partial[0];
  __syncthreads();

  // The exponentials, and their sum.
  float sum = 0;
  for (int j = t; j < n; j += blockDim.x) {
    y[j] = expf(x[j] - top);
    sum += y[j];
  }
  partial[t] = sum;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  sum = partial[0];
  for (int j = t; j < n; j += blockDim.x) {
    y[j] /= sum;
  }
}

// A warp a row, which finds the largest value and the sum in one pass.
// @grid  ceil_div(rows, 8)
// @block 256
extern "C" __global__ void online(int rows, int n, const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float seen = LOWEST;
  float sum = 0;
  for (int j = lane; j < n; j += 32) {
    const float larger = fmaxf(seen, x[j]);
    sum = sum * __expf(seen - larger) + __expf(x[j] - larger);
    seen = larger;
  }
  const float top = warp_max(seen);
  const float scale = 1 / warp_sum(sum * __expf(seen - top));
  for (int j = lane; j < n; j += 32) {
    y[j] = __expf(x[j] - top) * scale;
  }
}
