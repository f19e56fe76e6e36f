// cp.async: copies from global to shared memory that bypass the registers, and that the thread
// does not wait for. Needs sm_80; on older GPUs the same functions make ordinary copies.
#pragma once

// Starts a copy of FLOATS (1 or 4) floats. When `inside` is false it reads nothing and writes zeros.
template <int FLOATS>
__device__ void copy_async(float* shared, const float* global, bool inside) {
#if __CUDA_ARCH__ >= 800
  const unsigned to = __cvta_generic_to_shared(shared);
  const int bytes_read = inside ? 4 * FLOATS : 0;
  if (FLOATS == 4) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global),
                 "r"(bytes_read));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(global),
                 "r"(bytes_read));
  }
#else
  for (int i = 0; i < FLOATS; ++i) {
    shared[i] = inside ? global[i] : 0.0f;
  }
#endif
}

// Closes a group: all the copies that this thread has started since the last call.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits until at most PENDING of this thread's groups are still in flight.
template <int PENDING>
__device__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}
