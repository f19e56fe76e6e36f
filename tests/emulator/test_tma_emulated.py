"""TMA's stores and boxes in the emulator: fences, waits and edges."""

import re

import numpy as np
import pytest
from emulating import BULK, floats, kernel

from warpbook import Kernel

pytestmark = pytest.mark.usefixtures("nvrtc")

STORE = """__shared__ alignas(16) float tile[64];
tile[t] = x[t];
BEFORE
__syncthreads();
if (t == 0) { AFTER
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;"
               :: "l"(y), "r"(shared_address(tile)) : "memory");
  asm volatile("cp.async.bulk.commit_group;");
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
LAST"""
FENCE = 'asm volatile("fence.proxy.async;" ::: "memory");'


@pytest.mark.parametrize(
    ("edits", "detail"),
    [
        ({"BEFORE": FENCE}, None),
        ({"AFTER": FENCE}, None),  # anywhere on the way from the writes to the copy
        ({}, "proxy-fence"),
        ({"BEFORE": f"if (t == 0) {FENCE}"}, "proxy-fence"),
        ({"tile[t] =": f"{FENCE} tile[t] ="}, "proxy-fence"),
        ({"BEFORE": FENCE, "commit_group": "wait_group 0"}, "early-exit"),
        ({"BEFORE": FENCE, "LAST": "__syncthreads(); ((volatile float*)tile)[t] = 0;"}, None),
        ({"BEFORE": FENCE, "LAST": "((volatile float*)tile)[t] = 0;"}, "unwaited-store"),
        ({"BEFORE": FENCE, "LAST": "__syncthreads(); x[t] = y[t];"}, "unwaited-store"),
        ({"BEFORE": FENCE, ".read 0": " 0", "LAST": "__syncthreads(); x[t] = y[t];"}, None),
    ],
)
def test_a_store_by_tma_needs_its_fence_and_its_wait(edits, detail):
    body = STORE
    for old, new in edits.items():
        body = body.replace(old, new)
    x, y = floats(64)
    made = kernel(re.sub("BEFORE|AFTER|LAST", "", body), before=BULK)
    faults = made.emulate(1, 64, (x, y)).faults
    assert (faults[0].detail if faults else None) == detail
    assert (y == np.arange(1, 65)).all()


def test_two_blocks_that_store_one_tile_race():
    made = kernel(re.sub("AFTER|LAST", "", STORE.replace("BEFORE", FENCE)), before=BULK)
    (fault,) = made.emulate(2, 64, floats(64)).faults
    assert fault.kind == "race" and "of block 1 starts another copy to it" in fault.message


BOX = """#include "mbarrier.cuh"
#include "tensor_map.cuh"
extern "C" __global__ void k(const __grid_constant__ TensorMapOf<float, 4, 8> A,
                             int row, int col, float* y) {
  __shared__ alignas(128) float tile[64];
  __shared__ Barrier full;
  full.init(1);
  full.arrive_expecting(128);
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
    "[%0], [%1, {%2, %3}], [%4];" :: "r"(shared_address(tile)), "l"(&A), "r"(col), "r"(row),
    "r"(shared_address(&full)) : "memory");
  full.wait(0);
  for (int i = 0; i < 32; ++i) y[i] = tile[i];
}"""


def test_a_box_is_the_arrays_part_and_zeros_at_every_corner():
    A, made = np.arange(1, 61, dtype="f4").reshape(5, 12), Kernel(BOX, "k")
    padded, y = np.pad(A, 16), np.zeros((4, 8), "f4")
    for row in range(-5, 7):
        for col in range(-12, 16, 4):
            assert made.emulate(1, 1, (A, row, col, y)).faults == ()
            assert (y == padded[16 + row :][:4, 16 + col :][:, :8]).all()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"r"(col)', '"r"(col + 1)', "starts at column 1.* multiple of 4"),
        ("shared_address(tile)", "shared_address(tile + 4)", "multiple of 128"),
        ("4, 8>", "4, 8, 0, 3>", "2 coordinates, but its tensor map has 3"),
        ("const __grid_constant__", "", "own copy of a tensor map"),
        ('"l"(&A)', '"l"(y)', "not a tensor map"),
    ],
)
def test_a_box_that_tma_would_refuse_is_named(old, new, words):
    args = (np.zeros((5, 12), "f4"), 0, 0, np.zeros(32, "f4"))
    (fault,) = Kernel(BOX.replace(old, new), "k").emulate(1, 1, args).faults
    assert fault.detail == "bad-copy" and re.search(words, fault.message), fault
