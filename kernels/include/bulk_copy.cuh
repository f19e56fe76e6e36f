// TMA's plainest copy: a run of bytes, with no tensor map, no edges and no swizzle. Needs sm_90.
#pragma once
#include "mbarrier.cuh"

// Starts to copy from global to shared memory, and the bytes count towards `full`. Both addresses,
// and `bytes`, must be multiples of 16.
__device__ inline void load_bytes(void* to, const void* from, int bytes, Barrier& full) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&full))
      : "memory");
}
