// Atomics, locks and flags, used so that the order of the threads does not show.
// @grid 4
// @block 64
#include <cuda_bf16.h>
#include <cuda_fp16.h>

using u64 = unsigned long long;

constexpr int MAX_SPINS = 1 << 22;

__device__ int thread_id() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// Applies each operation to its own one of 12 cells, which start at zero.
__device__ void every_atomic(unsigned* cells, unsigned x) {
  int* as_signed = reinterpret_cast<int*>(cells);
  atomicAdd(cells, x);
  atomicSub(cells + 1, x);
  atomicMax(cells + 2, x);
  atomicMax(as_signed + 3, int(x));
  atomicMin(as_signed + 4, int(x));
  atomicOr(cells + 5, 1u << x % 32);
  atomicXor(cells + 6, x);
  atomicInc(cells + 7, 10);
  atomicDec(cells + 8, 10);
  atomicAdd(cells + 10, atomicExch(cells + 9, 55) + 1);  // only the first to arrive finds zero
  atomicCAS(cells + 11, 0, 77);
}

extern "C" __global__ void shared_atomics(const unsigned* in, unsigned* out) {
  __shared__ unsigned cells[4][16];
  const int t = threadIdx.x;
  const unsigned x = in[thread_id()];
  cells[t / 16][t % 16] = t % 16 < 12 ? 0 : ~0u;
  __syncthreads();
  unsigned* mine = cells[x >> 8 & 3];
  every_atomic(mine, x);
  atomicMin(mine + 12, x);
  atomicAnd(mine + 13, ~(1u << x % 32));
  __syncthreads();
  out[thread_id()] = cells[t / 16][t % 16];
}

extern "C" __global__ void global_atomics(const unsigned* in, unsigned* out) {
  const unsigned x = in[thread_id()];
  every_atomic(out + 12 * (x >> 8 & 7), x);
}

extern "C" __global__ void wide_atomics(const u64* in, u64* out) {
  __shared__ u64 total;
  const u64 x = in[thread_id()];
  u64* cells = out + 4 + 5 * (x >> 8 & 7);
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd_block(&total, x);
  atomicAdd_system(cells, x);
  atomicMax(cells + 1, x);
  atomicMin(reinterpret_cast<long long*>(cells + 2), (long long)x);
  atomicXor(cells + 3, x);
  atomicOr(cells + 4, 1ull << x % 64);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

// Who gets which ticket varies, but each is handed out once.
extern "C" __global__ void tickets_are_unique(const unsigned* in, int* counter, int* slots) {
  if (in[thread_id()] % 3 == 0) return;
  const int ticket = atomicAdd(counter, 1);
  slots[ticket] += ticket + 1;
}

// The terms are small multiples of 1/16, so every order of addition is exact.
extern "C" __global__ void floating_atomics(const unsigned* in, float* f, double* d, __half* h,
                                            __nv_bfloat16* b) {
  __shared__ float partial[8];
  const int t = thread_id(), bin = t % 8;
  const float x = (int(in[t] % 15) - 7) / 16.0f;
  if (threadIdx.x < 8) partial[bin] = 0;
  __syncthreads();
  atomicAdd(partial + bin, x);
  atomicAdd(reinterpret_cast<float2*>(f + 8) + bin, make_float2(x, -2 * x));
  atomicAdd(d + bin, x);
  atomicAdd(h + bin, __float2half(x));
  atomicAdd(reinterpret_cast<__half2*>(h + 8) + bin, __floats2half2_rn(x, -x));
  atomicAdd(b + bin, __float2bfloat16(x));
  atomicAdd(reinterpret_cast<__nv_bfloat162*>(b + 8) + bin, __floats2bfloat162_rn(x, -x));
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(f + bin, partial[bin]);
}

// A failed attempt means that another thread succeeded, so the loop ends.
template <typename T, typename F>
__device__ void update(T* cell, F f) {
  T expected = 0;
  for (int attempt = 0; attempt < MAX_SPINS; ++attempt) {
    const T found = atomicCAS(cell, expected, f(expected));
    if (found == expected) return;
    expected = found;
  }
}

extern "C" __global__ void compare_and_swap_loops(const float* x, const u64* in, float* maxima,
                                                  u64* products, unsigned short* sums) {
  const int t = thread_id();
  update(reinterpret_cast<int*>(maxima) + t % 8,
         [&](int old) { return __float_as_int(fmaxf(__int_as_float(old), x[t])); });
  update(products + t % 16, [&](u64 old) { return (old + 1) * (in[t] | 1) - 1; });
  update(sums + t % 16, [&](unsigned short old) { return (unsigned short)(old + in[t]); });
}

__device__ bool lock(int* mutex) {
  for (int spin = 0; spin < MAX_SPINS; ++spin) {
    if (atomicCAS(mutex, 0, 1) == 0) {
      __threadfence();
      return true;
    }
  }
  return false;
}

__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

extern "C" __global__ void spin_lock_between_warps(const unsigned* in, unsigned* out) {
  __shared__ int mutex;
  __shared__ unsigned total;
  if (threadIdx.x == 0) mutex = total = 0;
  __syncthreads();
  if (threadIdx.x % 16 == 0 && lock(&mutex)) {  // two lanes of each warp compete as well
    total += in[thread_id()];
    unlock(&mutex);
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

extern "C" __global__ void spin_lock_between_blocks(const unsigned* in, int* mutex, unsigned* out) {
  if (threadIdx.x == 0 && lock(mutex)) {
    for (int i = 0; i < 8; ++i)
      out[i] += in[8 * blockIdx.x + i];
    unlock(mutex);
  }
}

// The first warp waits for the second, so running warps in order never finishes.
extern "C" __global__ void volatile_flag_hand_over(const unsigned* in, unsigned* out) {
  __shared__ unsigned message[32];
  __shared__ volatile int ready;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    for (int spin = 0; spin < MAX_SPINS && !ready; ++spin)
      __nanosleep(20);
    __threadfence_block();
    out[32 * blockIdx.x + lane] = message[31 - lane];
  } else {
    message[lane] = in[thread_id()];
    __threadfence_block();
    __syncwarp();
    if (lane == 0) {
      __threadfence_block();
      ready = 1;
    }
  }
}

extern "C" __global__ void last_block_finishes(const unsigned* in, unsigned* partials,
                                               unsigned* done, unsigned* out) {
  __shared__ bool last;
  partials[thread_id()] = 3 * in[thread_id()];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    last = atomicAdd(done, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  unsigned sum = 0;
  for (int block = 0; block < gridDim.x; ++block)
    sum += partials[64 * block + 63 - threadIdx.x];
  out[threadIdx.x] = sum;
}
