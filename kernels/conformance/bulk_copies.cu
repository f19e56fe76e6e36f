// Bulk copies and reductions between global and shared memory, with no tensor map.
// @grid 1
// @block 64

using Barrier = unsigned long long;

__device__ unsigned address(const void* shared) {
  return __cvta_generic_to_shared(shared);
}

// Every thread calls this, and may then use the barrier.
__device__ void set_up(Barrier* bar, int count) {
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address(bar)), "r"(count) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

__device__ void expect(Barrier* bar, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(bar)),
               "r"(bytes)
               : "memory");
}

__device__ void wait(Barrier* bar, int parity) {
  for (int tries = 0, done = 0; !done; ++tries) {
    if (tries == 100000) __trap();
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
        "selp.b32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(address(bar)), "r"(parity)
        : "memory");
  }
}

__device__ void finish_stores() {
  asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;" ::: "memory");
}

extern "C" __global__ void bulk_loads(const int* in, int* out) {
  __shared__ __align__(16) int tile[512];
  __shared__ Barrier bar;
  const int t = threadIdx.x;
  set_up(&bar, 1);
  if (t == 0) {
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], 1024;" ::"l"(in) : "memory");
    asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], 64, %1;" ::"l"(in),
                 "l"(policy)
                 : "memory");
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];" ::
            "r"(address(tile)),
        "l"(in + 100), "r"(address(&bar))
        : "memory");
    asm volatile(
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.L2::cache_hint"
        " [%0+16], [%1+48], 2032, [%2], %3;" ::"r"(address(tile)),
        "l"(in), "r"(address(&bar)), "l"(policy)
        : "memory");
    expect(&bar, 2048);  // the promise may follow the copies
  }
  wait(&bar, 0);
  for (int i = t; i < 512; i += 64)
    out[i] = tile[511 - i];
  __syncthreads();
  if (t == 0) expect(&bar, 2048);
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(address(tile + 8 * t)),
      "l"(in + 20 * t), "r"(32), "r"(address(&bar))
      : "memory");
  wait(&bar, 1);
  for (int i = t; i < 512; i += 64)
    out[512 + i] = tile[511 - i];
}

// Two buffers take turns. One is free once the store from it has been read.
extern "C" __global__ void bulk_stores(const int* in, int* out) {
  __shared__ __align__(16) int tiles[2][64];
  const int t = threadIdx.x;
  for (int i = 0; i < 6; ++i) {
    if (t == 0) asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
    __syncthreads();
    tiles[i % 2][63 - t] = in[64 * i + t];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (t == 0) {
      asm volatile(
          "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;" ::"l"(
              out + 68 * i),
          "r"(address(tiles[i % 2])), "r"(256 - 16 * i), "l"(0x1000000000000000ull)
          : "memory");
      asm volatile("cp.async.bulk.commit_group;");
    }
  }
  if (t == 0) finish_stores();
  __syncthreads();
  out[1024 + t] = out[t];
}

// Each reduction meets 64 words that plain stores wrote. The masks keep floats finite.
extern "C" __global__ void bulk_reductions(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned tile[64];
  const int t = threadIdx.x;
#define REDUCE(FORM, MASK)                                                  \
  out[t] = in[t] & MASK, tile[t] = in[64 + t] & MASK;                       \
  asm volatile("fence.proxy.async;" ::: "memory");                          \
  __syncthreads();                                                          \
  if (t == 0) {                                                             \
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." FORM \
                 " [%0], [%1], 256;" ::"l"(out),                            \
                 "r"(address(tile))                                         \
                 : "memory");                                               \
    finish_stores();                                                        \
  }                                                                         \
  __syncthreads();                                                          \
  in += 128, out += 64
  REDUCE("add.u32", ~0u);
  REDUCE("add.u64", ~0u);
  REDUCE("min.s32", ~0u);
  REDUCE("max.u32", ~0u);
  REDUCE("min.u64", ~0u);
  REDUCE("max.s64", ~0u);
  REDUCE("inc.u32", 7);
  REDUCE("dec.u32", 7);
  REDUCE("and.b32", ~0u);
  REDUCE("or.b64", ~0u);
  REDUCE("xor.b32", ~0u);
  REDUCE("add.f32", 0xb1ffffff);
  REDUCE("add.f32", 0x80ffffff);  // half of these are subnormal
  REDUCE("add.f64", 0xb03fffff);
  REDUCE("add.noftz.f16", 0x8fffbfff);
  REDUCE("min.f16", 0xbfffbfff);
  REDUCE("add.noftz.bf16", 0x81ffb1ff);
  REDUCE("max.bf16", 0xbfffbfff);
}
