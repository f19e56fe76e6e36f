// Copies through tensor maps. probes.py gives each rank's array its shape: a matrix is 21 by 144.
// @grid 1
// @block 64
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "tensor_map.cuh"

#define MAP(...) __grid_constant__ TensorMapOf<__VA_ARGS__>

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

// 4 KB that start on a multiple of 1,024, so that a swizzle sees known address bits.
struct Stage {
  unsigned* words;
  Barrier* bar;
  int phase = 0;

  __device__ Stage() {
    __shared__ __align__(1024) unsigned buffer[1024];
    __shared__ Barrier barrier;
    words = buffer;
    set_up(bar = &barrier, 1);
  }

  // Loads a box to `offset` bytes into the buffer, and appends it to `out` as it lies there.
  template <class Map>
  __device__ void load(unsigned*& out, const Map& map, int offset, int x, int y = 0, int z = 0,
                       int u = 0, int v = 0) {
    constexpr int BYTES = Map::TMA_BOX_ROWS * Map::TMA_BOX_COLUMNS * sizeof(typename Map::Element);
#define LOAD(RANK, CORNER)                                                                \
  if constexpr (Map::TMA_RANK == RANK)                                                    \
  asm volatile("cp.async.bulk.tensor." #RANK                                              \
               "d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, " CORNER \
               "], [%2];" ::"r"(address(words) + offset),                                 \
               "l"(&map), "r"(address(bar)), "r"(x), "r"(y), "r"(z), "r"(u), "r"(v)       \
               : "memory")
    if (threadIdx.x == 0) {
      expect(bar, BYTES);
      LOAD(1, "{%3}");
      LOAD(2, "{%3, %4}");
      LOAD(3, "{%3, %4, %5}");
      LOAD(4, "{%3, %4, %5, %6}");
      LOAD(5, "{%3, %4, %5, %6, %7}");
    }
    wait(bar, phase);
    phase ^= 1;
    for (int i = threadIdx.x; i < BYTES / 4; i += 64)
      out[i] = words[offset / 4 + i];
    out += BYTES / 4;
    __syncthreads();
  }

  __device__ void fill(const unsigned* in, unsigned keep = ~0u, unsigned set = 0) {
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 64)
      words[i] = in[i] & keep | set;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
  }
};

#define SEND(FORM, MAP, CORNER, OFFSET)                                                          \
  if (threadIdx.x == 0)                                                                          \
  asm volatile(FORM                                                                              \
               " [%0, " CORNER                                                                   \
               "], [%1];\ncp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;" ::"l"(&MAP), \
               "r"(address(stage.words) + OFFSET)                                                \
               : "memory")
#define STORE(RANK, ...) \
  SEND("cp.async.bulk.tensor." #RANK "d.global.shared::cta.tile.bulk_group", __VA_ARGS__)
#define REDUCE(HOW, ...) \
  SEND("cp.reduce.async.bulk.tensor.2d.global.shared::cta." HOW ".tile.bulk_group", __VA_ARGS__)

extern "C" __global__ void boxes_of_each_rank(const MAP(int, 1, 48, 0, 1) one,
                                              const MAP(unsigned char, 5, 48) two,
                                              const MAP(short, 3, 24, 0, 3) three,
                                              const MAP(long long, 4, 6, 0, 4) four,
                                              const MAP(float, 3, 8, 0, 5) five, unsigned* out) {
  Stage stage;
  if (threadIdx.x == 0) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&two) : "memory");
    asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global.tile [%0, {%1, %1}];" ::"l"(&two),
                 "r"(16)
                 : "memory");
  }
  stage.load(out, one, 0, 12);
  stage.load(out, one, 128, 1000);
  stage.load(out, one, 0, -8);
  stage.load(out, two, 0, 16, 3);
  stage.load(out, two, 256, 128, 19);
  stage.load(out, two, 0, -32, -2);
  stage.load(out, two, 0, 160, 0);  // wholly outside
  stage.load(out, three, 0, 8, 2, 1);
  stage.load(out, three, 0, 64, 8, 1);
  stage.load(out, three, 0, 0, -1, 2);
  stage.load(out, three, 0, 0, 0, 3);
  stage.load(out, four, 0, 2, 1, 3, 2);
  stage.load(out, four, 0, 44, 4, 1, 1);
  stage.load(out, four, 0, 0, 0, -1, 1);
  stage.load(out, five, 0, 4, 1, 2, 1, 1);
  stage.load(out, five, 0, -4, 2, 1, 2, 0);
  stage.load(out, five, 0, 0, 0, 0, 3, 0);
}

// The pattern follows the address, and not the row of the box.
extern "C" __global__ void swizzled_boxes(const MAP(unsigned char, 12, 32, 32) narrow,
                                          const MAP(half, 12, 32, 64) middle,
                                          const MAP(int, 10, 32, 128) wide,
                                          const MAP(long long, 8, 16, 128, 3) deep, unsigned* out) {
  Stage stage;
  for (int i = 0; i < 3; ++i) {
    const int offset = i * (2 * i - 1) * 128, y = i == 2 ? 15 : -i;  // 0, 128 and 768 bytes
    stage.load(out, narrow, offset, 64 * i, y);
    stage.load(out, middle, offset, 64 * i - 8, y);
    stage.load(out, wide, offset, 60 * i, y);
    stage.load(out, deep, offset, 34 * i, 2 * i, i);
  }
}

extern "C" __global__ void stored_boxes(const unsigned* in, const MAP(int, 1, 48, 0, 1) out1,
                                        const MAP(short, 8, 64, 128) out2,
                                        const MAP(unsigned char, 6, 64, 64, 3) out3,
                                        const MAP(long long, 4, 4, 32, 4) out4,
                                        const MAP(int, 3, 12, 0, 5) out5) {
  Stage stage;
  stage.fill(in);
  STORE(1, out1, "{4}", 0);
  STORE(1, out1, "{992}", 128);
  STORE(2, out2, "{8, 1}", 0);
  STORE(2, out2, "{104, 16}", 384);
  STORE(2, out2, "{0, 21}", 0);  // wholly outside
  STORE(3, out3, "{0, 0, 0}", 0);
  STORE(3, out3, "{32, 7, 1}", 128);
  STORE(4, out4, "{2, 0, 1, 2}", 0);
  STORE(4, out4, "{46, 3, 3, 0}", 128);
  STORE(5, out5, "{40, 2, 1, 2, 1}", 256);
}

// The map's element decides the arithmetic.
extern "C" __global__ void reduced_boxes(const unsigned* in, const MAP(int, 4, 8) out_signed,
                                         const MAP(unsigned, 4, 8, 32) out_unsigned,
                                         const MAP(float, 4, 8) out_float,
                                         const MAP(half, 4, 16) out_half,
                                         const MAP(__nv_bfloat16, 4, 16) out_bf16) {
  Stage stage;
  stage.fill(in);
  REDUCE("add", out_signed, "{0, 0}", 0);
  REDUCE("min", out_signed, "{4, 1}", 128);
  REDUCE("max", out_signed, "{0, 2}", 256);
  REDUCE("add", out_signed, "{140, 19}", 384);
  REDUCE("or", out_unsigned, "{0, 0}", 0);
  REDUCE("xor", out_unsigned, "{4, 0}", 256);
  REDUCE("and", out_unsigned, "{0, 3}", 512);
  REDUCE("max", out_unsigned, "{4, 2}", 768);
  REDUCE("inc", out_unsigned, "{8, 0}", 0);
  REDUCE("dec", out_unsigned, "{8, 3}", 256);
  stage.fill(in, 0x83ff83ff, 0x3c003c00);  // modest numbers in all three formats
  REDUCE("add", out_float, "{0, 0}", 0);
  REDUCE("add", out_float, "{4, 1}", 128);
  REDUCE("add", out_half, "{0, 0}", 0);
  REDUCE("add", out_half, "{8, 1}", 128);
  REDUCE("max", out_half, "{0, 2}", 256);
  REDUCE("add", out_bf16, "{0, 0}", 0);
  REDUCE("add", out_bf16, "{8, 1}", 128);
  REDUCE("min", out_bf16, "{0, 2}", 256);
}
