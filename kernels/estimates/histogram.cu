// counts[b] is how many of the n bytes equal b. It starts at zero.

// An atomic addition in global memory for each byte.
// @grid  ceil_div(n, 256)
// @block 256
extern "C" __global__ void global_atomics(int n, const unsigned char* x, unsigned* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[x[i]], 1);
}

// Bins in shared memory, but only one byte a thread.
// @grid  ceil_div(n, 1024)
// @block 1024
extern "C" __global__ void shared_each(int n, const unsigned char* x, unsigned* counts) {
  __shared__ unsigned bins[256];
  const int t = threadIdx.x;
  if (t < 256) bins[t] = 0;
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[x[i]], 1);
  __syncthreads();
  if (t < 256) atomicAdd(&counts[t], bins[t]);
}

// Bins in shared memory, and a grid-stride loop.
// @grid  512
// @block 256
extern "C" __global__ void shared_stride(int n, const unsigned char* x, unsigned* counts) {
  __shared__ unsigned bins[256];
  const int t = threadIdx.x;
  if (t < 256) bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[x[i]], 1);
  }
  __syncthreads();
  if (t < 256) atomicAdd(&counts[t], bins[t]);
}

// The same, with four bytes in each load.
// @grid  512
// @block 256
// @needs n % 4 == 0 && aligned16(x)
extern "C" __global__ void shared_words(int n, const unsigned char* x, unsigned* counts) {
  __shared__ unsigned bins[256];
  const int t = threadIdx.x;
  if (t < 256) bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
    const uchar4 bytes = reinterpret_cast<const uchar4*>(x)[i];
    atomicAdd(&bins[bytes.x], 1);
    atomicAdd(&bins[bytes.y], 1);
    atomicAdd(&bins[bytes.z], 1);
    atomicAdd(&bins[bytes.w], 1);
  }
  __syncthreads();
  if (t < 256) atomicAdd(&counts[t], bins[t]);
}
