// Asynchronous copies from global to shared memory.
// @grid 1
// @block 64
#include <cuda_pipeline.h>

__device__ unsigned address(const void* shared) {
  return __cvta_generic_to_shared(shared);
}

template <int BYTES>
__device__ void copy_async(void* shared, const void* global) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address(shared)), "l"(global),
               "n"(BYTES)
               : "memory");
}

__device__ void commit() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int PENDING>
__device__ void wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

extern "C" __global__ void copies_of_each_size(const int* in, int* out) {
  __shared__ __align__(16) int tile[448];
  const int t = threadIdx.x;
  copy_async<4>(tile + t, in + 3 * t);
  copy_async<8>(tile + 64 + 2 * t, in + 200 + 6 * t);
  copy_async<16>(tile + 192 + 4 * (t ^ 5), in + 1000 + 4 * t);
  asm volatile("cp.async.wait_all;" ::: "memory");  // needs no commit
  __syncthreads();
  for (int i = t; i < 448; i += 64)
    out[i] = tile[447 - i];
}

// A thread may read its own copy after the wait, with no barrier.
extern "C" __global__ void short_sources_are_zero_filled(const int* in, int* out) {
  __shared__ int4 tile[64];
  const int t = threadIdx.x;
  tile[t] = make_int4(-1, -1, -1, -1);
  __syncthreads();
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(address(tile + t)),
               "l"(in + 4 * t), "r"(t % 17)
               : "memory");
  commit();
  wait<0>();
  reinterpret_cast<int4*>(out)[t] = tile[t];
}

// Groups are counted for each thread, and an empty one counts too.
extern "C" __global__ void three_stage_ring(const unsigned* in, unsigned* out) {
  constexpr int STAGES = 3, TILES = 7;
  __shared__ unsigned ring[STAGES][64];
  const int t = threadIdx.x;
  const auto fetch = [&](int tile) {
    if (tile < TILES) copy_async<4>(&ring[tile % STAGES][t], in + 64 * tile + t);
    commit();
  };
  for (int tile = 0; tile < STAGES - 1; ++tile)
    fetch(tile);
  unsigned sum = 0;
  for (int tile = 0; tile < TILES; ++tile) {
    wait<STAGES - 2>();
    __syncthreads();
    fetch(tile + STAGES - 1);
    sum = sum * 31 + ring[tile % STAGES][(t + 33) % 64];
    out[64 * tile + t] = sum;
  }
}

extern "C" __global__ void pipeline_primitives(const float* in, float* out) {
  __shared__ float4 whole[64], partial[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(whole + t, in + 4 * t, 16);
  __pipeline_commit();
  if (t % 2) {
    __pipeline_memcpy_async(partial + t, in + 256 + 4 * t, 16, 4);
  } else {
    __pipeline_memcpy_async(partial + t, in + 256 + 4 * t, 16, 12);
  }
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  reinterpret_cast<float4*>(out)[t] = whole[63 - t];
  __pipeline_wait_prior(0);
  __syncthreads();
  reinterpret_cast<float4*>(out)[64 + t] = partial[63 - t];
}
