"""Small launches with mbarriers, TMA, wgmma and clusters, for the tests of the stepper."""

import numpy as np

from warpbook import Kernel
from warpbook.models import dtypes

RELAY = """\
#include "bulk_copy.cuh"
__global__ void relay(const float* x, float* y) {
  __shared__ alignas(16) float stages[2][4];
  __shared__ Barrier full[2], empty[2];
  const int t = threadIdx.x;
  if (t < 2) full[t].init(1), empty[t].init(4);
  __syncthreads();
  if (t == 4) {
    for (int turn = 0; turn < 4; ++turn) {
      const int stage = turn % 2, parity = turn / 2 % 2;
      empty[stage].wait(1 - parity);
      full[stage].arrive_expecting(16);
      load_bytes(stages[stage], x + 4 * turn, 16, full[stage]);
    }
  } else {
    for (int turn = 0; turn < 4; ++turn) {
      const int stage = turn % 2, parity = turn / 2 % 2;
      full[stage].wait(parity);
      y[t] += stages[stage][t];
      empty[stage].arrive();
    }
  }
}"""
TILES = """\
#include "cluster.cuh"
struct Shared { Ring<Tile<8, 64>, 2> ring; };
__global__ void tiles(const __grid_constant__ TensorMap<8> x, float* y) {
  extern __shared__ Shared shared[];
  auto& ring = shared->ring;
  if (threadIdx.x == 0) ring.init(1);
  __syncthreads();
  for (int turn = 0; threadIdx.x == 32 && turn < 3; ++turn)
    ring.fill(turn, [&](auto& tile, Barrier& full) { load_tile(tile, x, {4 * turn, 0}, full); });
  for (int turn = 0; threadIdx.x < 32 && turn < 3; ++turn) {
    y[threadIdx.x] += float(*ring.take(turn).at(1, threadIdx.x));
    __syncwarp();
    ring.release(turn);
  }
}"""
SWAP = """\
#include "cluster.cuh"
__global__ void __cluster_dims__(1, 2, 1) swap(float* y) {
  __shared__ alignas(16) float inbox[4];
  __shared__ Barrier full;
  const int t = threadIdx.x, block = blockIdx.y * gridDim.x + blockIdx.x, other = 1 - blockIdx.y;
  if (t == 0) full.init(4);
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
  *(float*)__cluster_map_shared_rank(inbox + t, other) = 10 * block + t;
  show_writes_to_tma();
  arrive_in_block(full, other);
  full.wait(0);
  if (t == 0) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
                 :: "l"(y + 4 * block), "r"(shared_address(inbox)) : "memory");
    asm volatile("cp.async.bulk.commit_group;");
    wait_for_stores<0>();
  }
}"""
MULTIPLY = """\
#include "wgmma.cuh"
__global__ void product(float* y) {
  __shared__ Tile<8, 64> tile;
  for (int i = threadIdx.x; i < 512; i += 128) tile.panels[0][i / 64][i % 64] = 1;
  show_writes_to_tma();
  __syncthreads();
  float c[4] = {};
  const Descriptor d = describe(tile, 0, 0) & ~(0x3fffull << 32);  // the same 8 rows, over and over
  begin_multiplies();
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0, %1, %2, %3}, %4, %4, "
               "1, 1, 1, 0, 0;" : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "l"(d));
  commit_multiplies();
  wait_for_multiplies<0>();
  y[threadIdx.x] = c[0];
}"""
TWICE = """\
// @grid ceil_div(n, 4), ceil_div(m, 2)
// @block 4, 2
#include "mbarrier.cuh"
#include "tensor_map.cuh"
__global__ void twice(int m, int n, const __grid_constant__ TensorMapOf<float, 2, 4> x, float* y) {
  __shared__ alignas(128) float box[2][4];
  __shared__ Barrier full;
  const int row = blockIdx.y * 2 + threadIdx.y, col = blockIdx.x * 4 + threadIdx.x;
  if (threadIdx.x + threadIdx.y == 0) {
    full.init(1);
    full.arrive_expecting(sizeof(box));
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" :: "r"(shared_address(box)), "l"(&x), "r"(col),
                 "r"(row), "r"(shared_address(&full)) : "memory");
  }
  __syncthreads();  // which does not wait for the copy
  if (row < m && col < n) y[row * n + col] = 2 * box[threadIdx.y][threadIdx.x];
}"""
BF16 = dtypes.named("bfloat16")


def _edited(source, old, new):
    assert old in source
    return source.replace(old, new)


def relay(old="", new=""):
    x, y = np.arange(16, dtype="f4").reshape(4, 4), np.zeros(4, "f4")
    return Kernel(_edited(RELAY, old, new), "relay").trace(1, 5, (x, y))


def deadlock():
    return relay("empty[stage].arrive();", "")


def early_read():
    return relay("full[stage].wait(parity);", "")


def tiles():
    x = (np.arange(512).reshape(8, 64) % 9).astype(BF16)
    return Kernel(TILES, "tiles").trace(1, 33, (x, np.zeros(32, "f4")), shared_mem=3072)


def swap(columns=1):
    return Kernel(SWAP, "swap").trace((columns, 2), 4, (np.zeros((2 * columns, 4), "f4"),))


def multiply(old="", new=""):
    kernel = Kernel(_edited(MULTIPLY, old, new), "product", ["-arch=sm_90a"])
    return kernel.trace(1, 128, (np.zeros(128, "f4"),))
