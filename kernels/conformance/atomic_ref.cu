// libcu++'s atomics, apart from the rest because their header is slow to compile.
// @grid 4
// @block 64
#include <cuda/atomic>

constexpr int MAX_SPINS = 1 << 22;

// Release and acquire, with no fence, order the plain accesses to `messages`.
extern "C" __global__ void atomic_ref_release_acquire(const int* in, int* cells, int* messages,
                                                      int* out) {
  using Ref = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  Ref(cells[0]).fetch_add(in[t] >> 12);
  Ref(cells[1]).fetch_max(in[t], cuda::memory_order_relaxed);
  Ref flag(cells[2 + blockIdx.x]);
  if (threadIdx.x == 32) {
    messages[blockIdx.x] = in[t];
    flag.store(1, cuda::memory_order_release);
  } else if (threadIdx.x == 0) {
    int spin = 0;
    while (spin < MAX_SPINS && !flag.load(cuda::memory_order_acquire))
      ++spin;
    out[blockIdx.x] = messages[blockIdx.x];
  }
}
