// The ring of the Hopper exercises' matmul, whose blocks each compute 64 x 128 of C. Needs sm_90a.
#pragma once
#include "ring.cuh"
#include "wgmma.cuh"

struct Stage {
  Tile<64, 64> As;
  Tile<64, 128> Bs;
};

using Stages = Ring<Stage, 3>;

// Each thread stores its own sums, unrounded, to a matrix of rows x cols.
__device__ inline void store_floats(const Sums<128>& sums, float* matrix, int rows, int cols,
                                    Corner to) {
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = to.row + sums.row(i), col = to.col + sums.col(i);
    if (row < rows && col < cols) matrix[size_t(row) * cols + col] = sums.c[i];
  }
}
