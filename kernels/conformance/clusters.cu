// Clusters in inline PTX: their registers, each other's shared memory, and copies between blocks.
#include "tensor_map.cuh"

#define SPECIAL(NAME)                             \
  [] {                                            \
    unsigned value;                               \
    asm("mov.u32 %0, %%" NAME ";" : "=r"(value)); \
    return value;                                 \
  }()

__device__ void cluster_sync() {
  asm volatile("barrier.cluster.arrive.aligned;\nbarrier.cluster.wait.aligned;" ::: "memory");
}

using Barrier = unsigned long long;

__device__ unsigned address(const void* shared) {
  return __cvta_generic_to_shared(shared);
}

// Every thread calls this, and may then use the barrier in any block of the cluster.
__device__ void set_up(Barrier* bar, int count) {
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address(bar)), "r"(count) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncwarp();
  cluster_sync();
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
        "{.reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;\n"
        "selp.b32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(address(bar)), "r"(parity)
        : "memory");
  }
}

__device__ unsigned in_block(unsigned rank, const void* shared) {
  unsigned mapped;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address(shared)), "r"(rank));
  return mapped;
}

__device__ void write_registers(unsigned* out) {
  unsigned is_explicit;
  asm("{.reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p;}"
      : "=r"(is_explicit));
#define XYZ(NAME) SPECIAL(NAME ".x"), SPECIAL(NAME ".y"), SPECIAL(NAME ".z")
  const unsigned values[] = {XYZ("clusterid"),
                             XYZ("nclusterid"),
                             XYZ("cluster_ctaid"),
                             XYZ("cluster_nctaid"),
                             SPECIAL("cluster_ctarank"),
                             SPECIAL("cluster_nctarank"),
                             is_explicit};
  out += 16 * ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x);
  for (unsigned value : values)
    *out++ = value;
}

// @grid 4, 6, 4
// @block 1
extern "C" __global__ void __cluster_dims__(2, 2, 2) registers_of_a_cube(unsigned* out) {
  write_registers(out);
}

// @grid 3, 2
// @block 1
extern "C" __global__ void registers_with_no_cluster(unsigned* out) {
  write_registers(out);
}

// @grid 2, 6
// @block 64
extern "C" __global__ void __cluster_dims__(2, 3)
    remote_accesses(const unsigned* in, unsigned* out) {
  __shared__ __align__(8) unsigned mine[64], inbox[64], total;
  __shared__ Barrier bar;
  const unsigned t = threadIdx.x, rank = SPECIAL("cluster_ctarank"), next = (rank + 1) % 6;
  const int block = 2 * blockIdx.y + blockIdx.x;
  mine[t] = in[64 * block + t];
  if (t == 0) total = 0;
  set_up(&bar, 64 + 2);
  unsigned a, b, owner;
  asm volatile("ld.shared::cluster.v2.u32 {%0, %1}, [%2];"
               : "=r"(a), "=r"(b)
               : "r"(in_block(next, mine + t / 2 * 2))
               : "memory");
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(in_block(next, inbox + 63 - t)),
               "r"(a - b + t)
               : "memory");
  asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], %1;" ::"r"(in_block(0, &total)),
               "r"(a)
               : "memory");
  asm volatile(
      "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(in_block(next, &bar))
      : "memory");
  asm volatile(
      "{.reg .pred p; .reg .b32 remote; setp.eq.u32 p, %2, 0;\n"
      "@p mapa.shared::cluster.u32 remote, %0, %1;\n"
      "@p mbarrier.arrive.shared::cluster.b64 _, [remote], 2;}" ::"r"(address(&bar)),
      "r"((rank + 2) % 6), "r"(t)
      : "memory");
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(owner) : "r"(in_block(t % 6, mine)));
  wait(&bar, 0);
  out[128 * block + t] = inbox[t];
  asm volatile("barrier.cluster.arrive.release;" ::: "memory");
  asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
  out[128 * block + 64 + t] = total + owner;
}

// @grid 4
// @block 32
extern "C" __global__ void __cluster_dims__(2)
    sent_to_a_neighbour(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned mine[32], inbox[12][32];
  __shared__ Barrier bar;
  const unsigned t = threadIdx.x, other = blockIdx.x % 2 ^ 1, x = in[32 * blockIdx.x + t];
  mine[t] = x;
  for (int i = 0; i < 12; ++i)
    inbox[i][t] = in[1024 + 32 * i + t];
  set_up(&bar, 1);
  const unsigned signal = in_block(other, &bar);
#define TO_NEIGHBOUR(HEAD, TAIL, PLACE, ...)                                                      \
  asm volatile(HEAD ".mbarrier::complete_tx::bytes" TAIL ", [%1];" ::"r"(in_block(other, PLACE)), \
               "r"(signal), __VA_ARGS__                                                           \
               : "memory")
  if (t == 0) {
    asm volatile(
        "mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], 1536;" ::"r"(signal)
        : "memory");
    TO_NEIGHBOUR("cp.async.bulk.shared::cluster.shared::cta", " [%0], [%2], 128", inbox[0],
                 "r"(address(mine)));
    TO_NEIGHBOUR("cp.reduce.async.bulk.shared::cluster.shared::cta", ".max.s32 [%0], [%2], 128",
                 inbox[1], "r"(address(mine)));
  }
  TO_NEIGHBOUR("st.async.weak.shared::cluster", ".b32 [%0], %2", inbox[2] + 31 - t, "r"(x));
  TO_NEIGHBOUR("st.async.shared::cluster", ".b64 [%0], %2", &inbox[0][0] + 96 + 2 * t,
               "l"(x * 0x10001ull));
  TO_NEIGHBOUR("st.async.shared::cluster", ".v4.b32 [%0], {%2, %3, %3, %2}",
               &inbox[0][0] + 160 + 4 * t, "r"(x), "r"(t));
  TO_NEIGHBOUR("red.async.relaxed.cluster.shared::cluster", ".add.u32 [%0], %2", inbox[9] + t / 4,
               "r"(x));
  TO_NEIGHBOUR("red.async.relaxed.cluster.shared::cluster", ".min.s32 [%0], %2", inbox[10] + t,
               "r"(x));
  TO_NEIGHBOUR("red.async.relaxed.cluster.shared::cluster", ".xor.b32 [%0], %2", inbox[11] + t % 5,
               "r"(x));
  wait(&bar, 0);
  for (int i = 0; i < 12; ++i)
    out[384 * blockIdx.x + 32 * i + t] = inbox[i][t];
  cluster_sync();
}

// Each block sends a quarter of a tile to all. Rank 0 also sends a row, to ranks 1 and 3 only.
// @grid 8
// @block 64
extern "C" __global__ void __cluster_dims__(4)
    multicasts(const int* in, const __grid_constant__ TensorMapOf<int, 4, 16, 64> map, int* out) {
  __shared__ __align__(1024) int tile[256];
  __shared__ __align__(16) int row[64];
  __shared__ Barrier bar;
  const int t = threadIdx.x, rank = blockIdx.x % 4, cluster = blockIdx.x / 4;
  row[t] = -1;
  set_up(&bar, 1);
  if (t == 0) {
    expect(&bar, 1024 + rank % 2 * 256);
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster.L2::cache_hint [%0], [%1, {%4, %5}], [%2], %3, %6;" ::"r"(
            address(tile + 64 * rank)),
        "l"(&map), "r"(address(&bar)), "h"((unsigned short)15), "r"(132 * cluster),
        "r"(4 * rank + 7 * cluster), "l"(0x1000000000000000ull)
        : "memory");
    if (rank == 0)
      asm volatile(
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
          ".multicast::cluster [%0], [%1], 256, [%2], %3;" ::"r"(address(row)),
          "l"(in + 64 * cluster), "r"(address(&bar)), "h"((unsigned short)10)
          : "memory");
  }
  wait(&bar, 0);
  for (int i = t; i < 320; i += 64)
    out[320 * blockIdx.x + i] = i < 256 ? tile[i] : row[t];
  cluster_sync();
}
