// Geometry: a 3D grid of 3D blocks, each of one whole warp and one of 10 lanes.
// @grid 2, 3, 2
// @block 7, 3, 2

constexpr int THREADS = 42;

__device__ int thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ int global_rank() {
  return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * THREADS + thread_rank();
}

extern "C" __global__ void indices_and_sizes(unsigned* out) {
  const unsigned fields[] = {threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x,
                             blockIdx.y,  blockIdx.z,  blockDim.z,  gridDim.z};
  unsigned packed = 0;
  for (unsigned field : fields)
    packed = packed << 4 | field;
  out[global_rank()] = packed;
}

extern "C" __global__ void lane_registers(unsigned* out) {
  unsigned r[7];
  asm("mov.u32 %0, %%laneid;" : "=r"(r[0]));
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(r[1]));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r[2]));
  asm("mov.u32 %0, %%lanemask_le;" : "=r"(r[3]));
  asm("mov.u32 %0, %%lanemask_gt;" : "=r"(r[4]));
  asm("mov.u32 %0, %%lanemask_ge;" : "=r"(r[5]));
  r[6] = warpSize;
  out[global_rank()] = r[global_rank() / THREADS % 7];
}

extern "C" __global__ void collectives_in_a_partial_warp(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[2][3][7];
  const int lanes = thread_rank() < 32 ? 32 : THREADS - 32;
  const unsigned mask = ~0u >> (32 - lanes);
  tile[threadIdx.z][threadIdx.y][threadIdx.x] = in[global_rank()];
  const int odd = __syncthreads_count(in[global_rank()] & 1);
  const unsigned x = tile[1 - threadIdx.z][2 - threadIdx.y][6 - threadIdx.x];
  const unsigned next = __shfl_sync(mask, x, (thread_rank() % 32 + 1) % lanes);
  out[global_rank()] = next + odd + __ballot_sync(mask, x & 2);
}
