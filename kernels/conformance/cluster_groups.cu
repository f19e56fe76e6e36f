// Clusters through cooperative groups, and that library's memcpy_async.
// @grid 4, 2
// @block 64
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

extern "C" __global__ void __cluster_dims__(2, 2)
    cluster_histogram(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned values[128], bins[16], largest;
  const cg::cluster_group cluster = cg::this_cluster();
  const cg::thread_block block = cg::this_thread_block();
  const unsigned t = threadIdx.x, rank = cluster.block_rank(), number = 4 * blockIdx.y + blockIdx.x;
  out += 320 * number;
  if (t < 16) bins[t] = 0;
  if (t == 0) largest = 0;
  cg::memcpy_async(block, values, in + 128 * number, 256);
  cg::memcpy_async(block, values + 64, 64, in + 2049 + number, 64);
  cg::wait_prior<1>(block);
  out[t] = values[63 - t];
  cg::wait(block);
  cluster.sync();
  const unsigned* theirs = cluster.map_shared_rank(values, (rank + 1) % cluster.num_blocks());
  const unsigned value = theirs[127 - t];
  atomicAdd(cluster.map_shared_rank(bins, value / 16 % 4) + value % 16, 1);
  atomicMax(cluster.map_shared_rank(&largest, 3 - rank), value);
  auto token = cluster.barrier_arrive();
  const dim3 index = cluster.block_index(), size = cluster.dim_blocks();
  out[64 + t] = cluster.thread_rank() << 16 | cluster.num_threads();
  out[128 + t] = index.x | index.y << 4 | size.x << 8 | size.y << 12 |
                 cluster.query_shared_rank(theirs) << 16 | cg::this_grid().cluster_rank() << 20 |
                 __isClusterShared(theirs) << 24 | __isClusterShared(in) << 25;
  cluster.barrier_wait(static_cast<decltype(token)&&>(token));
  out[192 + t] = bins[t % 16];
  out[256 + t] = largest;
}
