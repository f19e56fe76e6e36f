// A barrier for the whole grid, in one piece and in two.
// @grid 3, 2
// @block 48
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Each round reads what another block wrote in the round before.
extern "C" __global__ void rounds_across_the_grid(const unsigned* in, unsigned* out) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank(), n = grid.num_threads();
  out[i] = in[i] + grid.is_valid();
  for (int round = 1; round < 5; ++round, out += n) {
    if (round % 2) {
      grid.sync();
    } else {
      grid.barrier_wait(grid.barrier_arrive());
    }
    out[n + i] = 31 * out[(i + 67 * round) % n] + grid.block_rank();
  }
}
