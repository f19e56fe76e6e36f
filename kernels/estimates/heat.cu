// One step of the heat equation on u[rows, cols]: a five-point stencil. The border is copied.

__device__ bool on_border(int rows, int cols, int row, int col) {
  return row == 0 || col == 0 || row == rows - 1 || col == cols - 1;
}

__device__ float stepped(int rows, int cols, float rate, const float* u, int row, int col) {
  const int i = row * cols + col;
  if (on_border(rows, cols, row, col)) return u[i];
  return u[i] + rate * (u[i - cols] + u[i + cols] + u[i - 1] + u[i + 1] - 4 * u[i]);
}

// A thread a cell.
// @grid  ceil_div(cols, 16), ceil_div(rows, 16)
// @block 16, 16
extern "C" __global__ void direct(int rows, int cols, float rate, const float* u, float* next) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) next[row * cols + col] = stepped(rows, cols, rate, u, row, col);
}

// A thread a cell, with each warp down a column.
// @grid  ceil_div(rows, 32), ceil_div(cols, 32)
// @block 32, 32
extern "C" __global__ void swapped(int rows, int cols, float rate, const float* u, float* next) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) next[row * cols + col] = stepped(rows, cols, rate, u, row, col);
}

// Each thread walks down 32 rows of a column.
// @grid  ceil_div(cols, 128), ceil_div(rows, 32)
// @block 128
extern "C" __global__ void strips(int rows, int cols, float rate, const float* u, float* next) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  const int top = blockIdx.y * 32;
  for (int row = top; row < min(top + 32, rows); ++row) {
    next[row * cols + col] = stepped(rows, cols, rate, u, row, col);
  }
}

// A tile in shared memory, whose halo the threads at its edges load.
// @grid  ceil_div(cols, 16), ceil_div(rows, 16)
// @block 16, 16
extern "C" __global__ void tiled(int rows, int cols, float rate, const float* u, float* next) {
  __shared__ float tile[18][18];
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int r = threadIdx.y + 1;
  const int c = threadIdx.x + 1;
  const int i = row * cols + col;
  const bool inside = row < rows && col < cols;
  if (inside) {
    tile[r][c] = u[i];
    if (r == 1 && row > 0) tile[0][c] = u[i - cols];
    if (r == 16 && row < rows - 1) tile[17][c] = u[i + cols];
    if (c == 1 && col > 0) tile[r][0] = u[i - 1];
    if (c == 16 && col < cols - 1) tile[r][17] = u[i + 1];
  }
  __syncthreads();
  if (!inside) return;
  float value = tile[r][c];
  if (!on_border(rows, cols, row, col)) {
    value += rate * (tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1] - 4 * value);
  }
  next[i] = value;
}
