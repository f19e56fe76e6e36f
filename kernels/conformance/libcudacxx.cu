// libcu++: barriers, pipelines, memcpy_async, waits on atomics, and cuda::ptx. Its headers take
// seconds to compile, so each kernel tries many things.
#include <cooperative_groups.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda/semaphore>

#include "tensor_map.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
constexpr auto BLOCK = cuda::thread_scope_block;

struct AddUp {
  unsigned *values, *total;
  __device__ void operator()() noexcept {
    *total = *total * 31 + values[0] + values[63];
  }
};

// @grid 1
// @block 64
extern "C" __global__ void barriers_and_their_kin(const unsigned* in, unsigned* out) {
  using Summing = cuda::barrier<BLOCK, AddUp>;
  using Wide = cuda::barrier<cuda::thread_scope_device>;
  __shared__ cuda::barrier<BLOCK> bar;
  __shared__ __align__(16) char summing_room[sizeof(Summing)],
      latch_room[sizeof(cuda::latch<BLOCK>)], lock_room[sizeof(cuda::binary_semaphore<BLOCK>)];
  __shared__ unsigned rows[8][64], total, flag, guarded;
  const int t = threadIdx.x;
  auto* summing = reinterpret_cast<Summing*>(summing_room);
  auto* latch = reinterpret_cast<cuda::latch<BLOCK>*>(latch_room);
  auto* lock = reinterpret_cast<cuda::binary_semaphore<BLOCK>*>(lock_room);
  auto* wide = reinterpret_cast<Wide*>(out + 2048);
  if (t == 0) {
    init(&bar, 64);
    init(wide, 64);
    new (summing) Summing(64, AddUp{rows[3], &total});
    new (latch) cuda::latch<BLOCK>(64);
    new (lock) cuda::binary_semaphore<BLOCK>(1);
    total = flag = guarded = 0;
  }
  __syncthreads();
  const auto exchange = [&](int row, auto meet) {
    rows[row][t] = in[64 * row + t];
    meet();
    out[64 * row + t] = rows[row][63 - t];
  };
  exchange(0, [&] { bar.arrive_and_wait(); });
  exchange(1, [&] { bar.wait(bar.arrive()); });
  exchange(2, [&] { (void)bar.arrive(), bar.wait_parity(false); });
  exchange(3, [&] { summing->arrive_and_wait(); });
  out[512 + t] = total;
  exchange(4, [&] { wide->arrive_and_wait(); });
  exchange(5, [&] { latch->arrive_and_wait(); });

  cuda::atomic_ref<unsigned, BLOCK> ready(flag);
  if (t == 63) {
    rows[6][0] = in[1000];
    ready.store(1, cuda::memory_order_release);
    ready.notify_all();
  } else if (t < 32) {
    ready.wait(0, cuda::memory_order_acquire);
    out[576 + t] = rows[6][0];
  }
  if (t % 16 == 0) {
    lock->acquire();
    guarded += in[t];
    lock->release();
  }
  if (t >= 32) {
    bar.arrive_and_drop();
  } else {
    bar.arrive_and_wait();
    rows[7][t] = guarded + t;
    bar.arrive_and_wait();
    out[640 + t] = rows[7][31 - t];
  }
  __syncthreads();
  if (t < sizeof(Wide) / 4) out[2048 + t] = 0;  // its bits are the library's own business
}

// The alignment decides between a bulk copy, cp.async and plain loads.
// @grid 1
// @block 64
extern "C" __global__ void memcpy_async_every_way(const int* in, int* out) {
  __shared__ cuda::barrier<BLOCK> bar;
  __shared__ cuda::pipeline_shared_state<BLOCK, 2> states[2];
  __shared__ __align__(16) int rows[12][64];
  const cg::thread_block block = cg::this_thread_block();
  const int t = threadIdx.x;
  const char* bytes = reinterpret_cast<const char*>(in);
  if (t == 0) {
    init(&bar, 64);
    ptx::fence_proxy_async(ptx::space_shared);
  }
  block.sync();
  cuda::memcpy_async(block, rows[0], in, cuda::aligned_size_t<16>(256), bar);
  cuda::memcpy_async(block, rows[1], in + 65, 256, bar);
  cuda::memcpy_async(block, reinterpret_cast<char*>(rows[2]), bytes + 1001, 256, bar);
  cuda::memcpy_async(rows[3] + t, in + 3 * t, cuda::aligned_size_t<4>(4), bar);
  bar.arrive_and_wait();
  if (t == 0) cuda::device::memcpy_async_tx(rows[4], in + 400, cuda::aligned_size_t<16>(256), bar);
  bar.wait(t == 0 ? cuda::device::barrier_arrive_tx(bar, 1, 256) : bar.arrive());
  for (int row = 0; row < 5; ++row)
    out[64 * row + t] = rows[row][63 - t];

  auto own = cuda::make_pipeline();
  for (int i = 0; i < 2; ++i) {
    own.producer_acquire();
    cuda::memcpy_async(rows[5 + i] + t, in + 500 + 64 * i + t, sizeof(int), own);
    own.producer_commit();
  }
  cuda::pipeline_consumer_wait_prior<1>(own);
  out[320 + t] = rows[5][t];
  own.consumer_wait();
  out[384 + t] = rows[6][t];
  own.consumer_release();

  auto both = cuda::make_pipeline(block, &states[0]);
  for (int used = 0, fetched = 0; used < 5; ++used) {
    for (; fetched < 5 && fetched < used + 2; ++fetched) {
      both.producer_acquire();
      cuda::memcpy_async(block, rows[7 + fetched % 2], in + 1024 + 66 * fetched, 256, both);
      both.producer_commit();
    }
    both.consumer_wait();
    out[448 + 64 * used + t] = rows[7 + used % 2][63 - t];
    both.consumer_release();
  }

  auto split = cuda::make_pipeline(
      block, &states[1], t < 32 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int i = 0; i < 5; ++i) {
    if (t < 32) {
      split.producer_acquire();
      cuda::memcpy_async(rows[9 + i % 2] + t, in + 2048 + 32 * i + t, sizeof(int), split);
      split.producer_commit();
    } else {
      split.consumer_wait();
      out[768 + 32 * i + t] = rows[9 + i % 2][63 - t];
      split.consumer_release();
    }
  }
}

// A tile comes in, each block changes it with its neighbour's help, and it goes out again.
// @grid 2
// @block 64
extern "C" __global__ void __cluster_dims__(2)
    ptx_wrappers(const __grid_constant__ TensorMapOf<int, 4, 16> in,
                 const __grid_constant__ TensorMapOf<int, 4, 16> out_map, int* out) {
  __shared__ __align__(128) int tile[64], inbox[64];
  __shared__ cuda::std::uint64_t bars[2];
  const int t = threadIdx.x, rank = ptx::get_sreg_cluster_ctarank();
  const cg::cluster_group cluster = cg::this_cluster();
  if (t < 2) ptx::mbarrier_init(bars + t, 1);
  ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  ptx::fence_proxy_async();
  ptx::barrier_cluster_arrive(ptx::sem_release);
  ptx::barrier_cluster_wait(ptx::sem_acquire);
  const int corner[2] = {16 * rank, 3};
  if (t == 0) {
    for (int i = 0; i < 2; ++i)
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared,
                                     bars + i, 256);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, corner, bars);
  }
  for (int tries = 0; !ptx::mbarrier_try_wait_parity(bars, 0);)
    if (++tries == 100000) __trap();
  ptx::st_async(cluster.map_shared_rank(inbox + 63 - t, rank ^ 1), tile[t],
                cluster.map_shared_rank(bars + 1, rank ^ 1));
  for (int tries = 0;
       !ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, bars + 1, 0);)
    if (++tries == 100000) __trap();
  tile[t] ^= inbox[t];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (t == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &out_map, corner, tile);
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out, tile, 256);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
  cluster.sync();
}
