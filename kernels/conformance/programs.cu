// Whole programs, as students write them.
// @grid 3
// @block 128

constexpr int THREADS = 128;

extern "C" __global__ void block_reduction(const float* in, float* means) {
  __shared__ float partial[THREADS];
  const int t = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * THREADS + t; i < 4001; i += gridDim.x * THREADS)
    sum += in[i] * in[i];
  partial[t] = sum;
  __syncthreads();
  for (int d = THREADS / 2; d >= 32; d /= 2) {
    if (t < d) partial[t] += partial[t + d];
    __syncthreads();
  }
  if (t >= 32) return;
  sum = partial[t];
  for (int d = 16; d; d /= 2)
    sum += __shfl_down_sync(~0u, sum, d);
  if (t == 0) means[blockIdx.x] = sum / 1334;
}

extern "C" __global__ void blelloch_scan(const short* in, int* out) {
  __shared__ int tree[THREADS];
  const int t = threadIdx.x;
  tree[t] = in[blockIdx.x * THREADS + t];
  for (int d = 1; d < THREADS; d *= 2) {
    __syncthreads();
    const int i = 2 * d * (t + 1) - 1;
    if (i < THREADS) tree[i] += tree[i - d];
  }
  if (t == 0) tree[THREADS - 1] = 0;  // the same thread wrote it last
  for (int d = THREADS / 2; d; d /= 2) {
    __syncthreads();
    const int i = 2 * d * (t + 1) - 1;
    if (i < THREADS) {
      const int left = tree[i - d];
      tree[i - d] = tree[i];
      tree[i] += left;
    }
  }
  __syncthreads();
  out[blockIdx.x * THREADS + t] = tree[t];
}

extern "C" __global__ void histogram(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned local[256];
  for (int i = threadIdx.x; i < 256; i += THREADS)
    local[i] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < 4090; i += gridDim.x * THREADS)
    atomicAdd(&local[in[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += THREADS) {
    if (local[i]) atomicAdd(&bins[i], local[i]);
  }
}

// A warp for each row, with a running maximum. Results are scaled to be of order 1.
extern "C" __global__ void online_softmax(const float* in, float* out) {
  constexpr int ROWS = 11, COLUMNS = 45;
  const int row = blockIdx.x * (THREADS / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= ROWS) return;
  const float* x = in + row * COLUMNS;
  float top = -__int_as_float(0x7f800000), sum = 0;
  const auto merge = [&](float other_top, float other_sum) {
    const float higher = fmaxf(top, other_top);
    sum = sum * expf(top - higher) + other_sum * expf(other_top - higher);
    top = higher;
  };
  for (int i = lane; i < COLUMNS; i += 32)
    merge(x[i], 1);
  for (int d = 16; d; d /= 2)
    merge(__shfl_xor_sync(~0u, top, d), __shfl_xor_sync(~0u, sum, d));
  for (int i = lane; i < COLUMNS; i += 32)
    out[row * COLUMNS + i] = 8 * expf(x[i] - top) / sum;
}

extern "C" __global__ void bitonic_sort(const int* in, int* out) {
  __shared__ int keys[THREADS];
  const int t = threadIdx.x;
  keys[t] = in[blockIdx.x * THREADS + t];
  __syncthreads();
  for (int run = 2; run <= THREADS; run *= 2) {
    for (int d = run / 2; d; d /= 2) {
      const int partner = t ^ d;
      if (partner > t && (keys[t] > keys[partner]) == !(t & run)) {
        const int key = keys[t];
        keys[t] = keys[partner];
        keys[partner] = key;
      }
      __syncthreads();
    }
  }
  out[blockIdx.x * THREADS + t] = keys[t];
}

__constant__ float WEIGHTS[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

extern "C" __global__ void stencil_with_halo(const float* in, float* out) {
  constexpr int N = 370, RADIUS = 2;
  __shared__ float tile[THREADS + 2 * RADIUS];
  const int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  const auto at = [&](int j) { return j >= 0 && j < N ? in[j] : 0.0f; };
  tile[t + RADIUS] = at(i);
  if (t < RADIUS) {
    tile[t] = at(i - RADIUS);
    tile[t + RADIUS + THREADS] = at(i + THREADS);
  }
  __syncthreads();
  if (i >= N) return;
  float sum = 0;
  for (int k = 0; k <= 2 * RADIUS; ++k)
    sum += WEIGHTS[k] * tile[t + k];
  out[i] = sum;
}

// The edge tiles are partly unwritten, and those parts are never read.
extern "C" __global__ void tiled_transpose(const int* in, int* out) {
  constexpr int ROWS = 13, COLUMNS = 37, TILE = 16;
  __shared__ int tile[TILE][TILE + 1];
  const int x = threadIdx.x % TILE, first = blockIdx.x * TILE;
  for (int y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE) {
    if (y < ROWS && first + x < COLUMNS) tile[y][x] = in[y * COLUMNS + first + x];
  }
  __syncthreads();
  for (int y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE) {
    if (x < ROWS && first + y < COLUMNS) out[(first + y) * ROWS + x] = tile[x][y];
  }
}
