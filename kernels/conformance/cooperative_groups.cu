// Cooperative groups: blocks, tiles, partitions and their collectives.
// @grid 1
// @block 128
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

// The type-erased group picks its barrier at run time.
__device__ unsigned tree_sum(cg::thread_group group, unsigned* scratch, unsigned x) {
  const int rank = group.thread_rank();
  for (int d = group.size() / 2; d > 0; d /= 2) {
    scratch[rank] = x;
    group.sync();
    if (rank < d) x += scratch[rank + d];
    group.sync();
  }
  return x;
}

extern "C" __global__ void generic_group_sums(const unsigned* in, unsigned* out) {
  __shared__ unsigned scratch[128];
  const cg::thread_block block = cg::this_thread_block();
  const int t = block.thread_rank();
  out[t] = tree_sum(block, scratch, in[t]);
  out[128 + t] = tree_sum(cg::tiled_partition(block, 16), scratch + t / 16 * 16, in[t]);
}

template <int SIZE>
__device__ unsigned mix_in_tile(unsigned x) {
  const auto tile = cg::tiled_partition<SIZE>(cg::this_thread_block());
  x += tile.shfl(x, SIZE - 1) * 3 + tile.shfl_down(x, 1) * 5 + tile.shfl_up(x, 2) * 7;
  x ^= tile.shfl_xor(x, SIZE / 2) >> 3;
  return x + tile.ballot(x & 1) + tile.any(x % 8 == 0) + tile.match_any(x % 3) +
         tile.meta_group_rank();
}

extern "C" __global__ void tile_shuffles_and_votes(const unsigned* in, unsigned* out) {
  const int t = threadIdx.x;
  out[t] = mix_in_tile<4>(in[t]);
  out[128 + t] = mix_in_tile<8>(in[t]);
  out[256 + t] = mix_in_tile<16>(in[t]);
  out[384 + t] = mix_in_tile<32>(in[t]);
}

extern "C" __global__ void tile_reductions_and_scans(const short* in, const float* x, int* out,
                                                     float* y) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto octet = cg::tiled_partition<8>(warp);
  const int t = threadIdx.x, v = in[t];
  out[t] = cg::reduce(warp, v, cg::plus<int>()) ^ cg::reduce(octet, v, cg::less<int>());
  out[128 + t] = cg::inclusive_scan(warp, v);
  out[256 + t] = cg::exclusive_scan(octet, v);
  y[t] = cg::reduce(octet, x[t], cg::greater<float>()) +
         cg::reduce(warp, x[t], cg::plus<float>()) / 32;
}

// A tile of two warps synchronises through shared memory that the library reserves.
extern "C" __global__ void tile_of_two_warps(const short* in, int* out) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int t = threadIdx.x, v = in[t];
  out[t] = cg::reduce(tile, v, cg::plus<int>());
  tile.sync();
  out[128 + t] = tile.shfl(v, 40);
}

// The totals are the same however the hardware happens to group the active lanes.
extern "C" __global__ void coalesced_aggregation(const unsigned* in, unsigned* totals, int* slots) {
  const unsigned x = in[threadIdx.x];
  if (x % 3 == 0) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  const unsigned sum = cg::reduce(active, x, cg::plus<unsigned>());
  unsigned first = 0;
  if (active.thread_rank() == 0) {
    first = atomicAdd(totals, active.size());
    atomicAdd(totals + 1, sum);
  }
  const unsigned slot = active.shfl(first, 0) + active.thread_rank();
  slots[slot] = slot + 1;
}

extern "C" __global__ void labeled_and_binary_partitions(const unsigned* in, unsigned* out) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int t = threadIdx.x;
  const auto peers = cg::labeled_partition(warp, in[t] % 5);
  out[t] = peers.size() * 100 + peers.thread_rank();
  out[128 + t] = cg::reduce(peers, in[t], cg::bit_xor<unsigned>());
  out[256 + t] = cg::inclusive_scan(cg::binary_partition(warp, in[t] & 64), in[t]);
}

extern "C" __global__ void group_memcpy_async(const int* in, int* out) {
  __shared__ __align__(16) int staged[2][200];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged[0], in, sizeof(staged[0]));
  cg::memcpy_async(block, staged[1], in + 301, sizeof(staged[1]));  // aligned to 4 bytes only
  cg::wait(block);
  for (int i = block.thread_rank(); i < 200; i += block.size())
    out[i] = staged[0][199 - i] ^ staged[1][i];
}
