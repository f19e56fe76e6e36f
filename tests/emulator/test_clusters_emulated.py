"""Blocks that work together: clusters, and grid-wide syncs."""

import re

import numpy as np
import pytest
from emulating import floats, kernel

from warpbook import Kernel
from warpbook.errors import LaunchError, NoEstimateError

pytestmark = pytest.mark.usefixtures("nvrtc")

SWAP = """__device__ float* in_block(float* own, int rank) {
  return (float*)__cluster_map_shared_rank(own, rank);
}
__device__ void meet() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
extern "C" __global__ void __cluster_dims__(DIMS) k(float* x, float* y) {
  __shared__ float own[32];
  const int t = threadIdx.x, i = 32 * (blockIdx.y * gridDim.x + blockIdx.x) + t;
  own[t] = x[i];
  meet();  // first
  y[i] = in_block(own, __clusterRelativeBlockRank() ^ 1)[t];
  meet();  // second
}"""


def swap(old="", new="", dims="2, 1, 1"):
    return Kernel(SWAP.replace("DIMS", dims).replace(old, new), "k")


@pytest.mark.parametrize(("dims", "axis"), [("2, 1, 1", 3), ("1, 2, 1", 1)])
def test_a_block_reads_its_neighbours_memory(dims, axis):
    x, y = floats(16 * 32)
    assert swap(dims=dims).emulate((4, 4), 32, (x, y)).faults == ()
    assert (y == np.flip(x.reshape(2, 2, 2, 2, 32), axis).ravel()).all()


@pytest.mark.parametrize(("dims", "blocks"), [("2, 1, 1", [6, 7]), ("1, 2, 1", [2, 6])])
def test_a_sample_is_widened_to_whole_clusters(dims, blocks):
    x, y = floats(16 * 32)
    launch = swap(dims=dims).with_geometry((4, 4), 32).plan(x, y)
    assert launch.emulate((x, y), sample=[6]).faults == ()
    assert np.flatnonzero(y.reshape(16, 32).all(axis=1)).tolist() == blocks


@pytest.mark.parametrize(
    ("old", "new", "detail", "words"),
    [
        ("meet();  // first", "__syncthreads();", "cluster-barrier", "has started"),
        (
            "own[t] = x[i];\n  meet();",
            "meet(); own[t] = x[i];\n",
            "cluster-barrier",
            "only one block",
        ),
        ("meet();  // second", "", "early-exit", "can end first"),
        ("^ 1", "+ 1", "", "rank 2 .* its cluster has 2 blocks"),
        ("barrier.cluster.arrive; ", "", "deadlock", "for its cluster, but thread 0 .*not arrived"),
    ],
)
def test_a_slip_in_a_cluster_is_named(old, new, detail, words):
    first = swap(old, new).emulate(2, 32, floats()).faults[0]
    assert first.detail == detail and re.search(words, first.message), first


SHARE = """#include "mbarrier.cuh"
extern "C" __global__ void __cluster_dims__(2, 1, 1) k(float* x, float* y) {
  __shared__ alignas(16) float tile[32]; __shared__ Barrier full;
  const int t = threadIdx.x;
  if (t == 0) { full.init(1); full.arrive_expecting(128); }
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  if (t == 0 && blockIdx.x == 0) asm volatile("{ .reg .b32 to; mapa.shared::cluster.u32 to, %0, 0;"
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
    ".multicast::cluster [to], [%1], 128, [%2], 3; }"
    :: "r"(shared_address(tile)), "l"(x), "r"(shared_address(&full)) : "memory");
  full.wait(0);
  y[32 * blockIdx.x + t] = tile[t];
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}"""
TO_NEIGHBOUR = {"%0, 0;": "%0, 1;", ".multicast::cluster": "", ", 3;": ";"}


@pytest.mark.parametrize(
    ("edits", "detail", "words"),
    [
        ({", 3;": ", 1;"}, "missing-bytes", "multicast at line 10 leaves this block out.* 0b1\\."),
        ({" && blockIdx.x == 0": ""}, "early-refill", "both count towards one phase"),
        (TO_NEIGHBOUR, "bad-copy", "must be in the block that receives"),
    ],
)
def test_a_slip_in_a_copy_to_a_neighbour_is_named(edits, detail, words):
    source = SHARE
    for old, new in edits.items():
        source = source.replace(old, new)
    first = Kernel(source, "k").emulate(2, 32, floats()).faults[0]
    assert first.detail == detail and re.search(words, first.message), first


def test_a_grid_must_be_whole_clusters():
    with pytest.raises(LaunchError, match="its x to be a multiple of 2"):
        swap().emulate(3, 32, floats())


GRID = """const int i = blockIdx.x * blockDim.x + t, n = gridDim.x * blockDim.x;
x[i] += 1;
cooperative_groups::this_grid().sync();
y[i] = x[n - 1 - i];"""
GROUPS = "#include <cooperative_groups.h>"


@pytest.mark.slow
def test_a_grid_wide_sync_orders_its_blocks_if_they_all_fit():
    made, (x, y) = kernel(GRID, before=GROUPS), floats(200 * 256)
    assert made.emulate(200, 256, (x, y)).faults == ()
    assert (y == np.arange(len(x) + 1, 1, -1)).all()
    with pytest.raises(LaunchError, match="room for 1,056"):
        made.emulate(1057, 256, (x, y))
    with pytest.raises(NoEstimateError, match="whole grid"):
        made.estimate(200, 256, (x, y))


@pytest.mark.slow
def test_a_grid_group_that_only_counts_threads_is_an_ordinary_launch():
    made = kernel("y[cooperative_groups::this_grid().thread_rank()] = 1;", before=GROUPS)
    x, y = floats(5000 * 32)
    assert made.emulate(5000, 32, (x, y)).faults == () and y.all()


def test_there_is_no_estimate_of_what_the_model_lacks():
    with pytest.raises(NoEstimateError, match="the time of a cluster is not modelled"):
        swap().estimate(2, 32, floats())
