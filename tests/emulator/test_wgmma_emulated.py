"""wgmma and setmaxnreg in the emulator, used rightly and wrongly."""

import re

import ml_dtypes
import numpy as np
import pytest
from emulating import floats

from warpbook import Kernel

pytestmark = pytest.mark.usefixtures("nvrtc")

HOPPER = ("-arch=sm_90a",)
PRODUCT = """#include "wgmma.cuh"
extern "C" __global__ void __launch_bounds__(128) k(const bf16* x, float* y) {
  __shared__ Tile<64, 64> A;
  __shared__ Tile<64, 128> B;
  const int t = threadIdx.x;
  for (int i = t; i < 64 * 64; i += blockDim.x) *(A.at(i / 64, i % 64 / 8 * 8) + i % 8) = x[i];
  for (int i = t; i < 64 * 128; i += blockDim.x) *(B.at(i / 128, i % 128 / 8 * 8) + i % 8) = x[i];
  show_writes_to_tma();
  __syncthreads();
  Sums<128> sums;
  multiply(sums, A, 0, B, false);
  wait_for_multiplies<0>(sums);
  MORE
#pragma unroll
  for (int i = 0; i < 64; ++i) y[sums.row(i) * 128 + sums.col(i)] = sums.c[i];
}"""
DOUBLE = "for (int i = 0; i < 64; ++i) sums.c[i] *= 2;\n"
BARE = "wgmma<true>(sums.c, describe(A, 0, 0), describe(B, 0, 0), true);\n"
REFILL = "__syncthreads(); *A.at(t % 64, t / 64 * 8) = 0;"
WAIT = "wait_for_multiplies<0>(sums);"


def product(old="MORE", new="", threads=128):
    x = np.random.default_rng(0).integers(-2, 3, 64 * 128).astype(ml_dtypes.bfloat16)
    y = np.zeros((64, 128), "f4")
    made = Kernel(PRODUCT.replace(old, new).replace("MORE", ""), "k", HOPPER)
    return made, made.emulate(1, threads, (x, y)), x.astype("f4"), y


def test_a_product_of_tiles_that_threads_wrote():
    _, report, x, y = product()
    assert report.faults == ()
    assert (y == x[: 64 * 64].reshape(64, 64) @ x.reshape(64, 128)).all()


@pytest.mark.parametrize(
    ("old", "new", "detail", "words"),
    [
        (WAIT, "", "unwaited-multiply", "at most 0 in flight"),
        ("<0>(sums)", "<1>(sums)", "unwaited-multiply", "at most 0 in flight"),
        ("MORE", f"begin_multiplies();{BARE}{WAIT}", "unwaited-multiply", "not been committed"),
        ("MORE", f"{DOUBLE}{BARE}commit_multiplies();{WAIT}", "wgmma-fence", "wgmma.fence"),
        ("show_writes_to_tma();", "", "proxy-fence", "fence.proxy.async"),
        (WAIT, REFILL + WAIT, "early-refill", "wgmma"),
        ("__syncthreads();", "", "", "no __syncthreads"),
        ("i < 64 * 128;", "i < 63 * 128;", "", "has not been written"),
        ("A, 0, B", "A, t / 64 * 8, B", "", "another descriptor"),
        ("A, 0, B", "A, 32, B", "", "operand A .*has 8,192 bytes.*offset of 1,024"),
        ("MORE", f"begin_multiplies();{BARE}{WAIT}{REFILL}", "early-refill", "not been committed"),
    ],
)
def test_a_slip_round_a_wgmma_is_named(old, new, detail, words):
    first = product(old, new)[1].faults[0]
    assert first.detail == detail and re.search(words, first.message), first


def test_a_wgmma_takes_four_warps():
    (fault,) = product(threads=96)[1].faults
    assert fault.kind == "barrier" and "128 threads of a warpgroup" in fault.message


@pytest.mark.parametrize(("wanted", "hangs"), [(232, False), (240, True)])
def test_warps_cannot_take_more_registers_than_others_gave_back(wanted, hangs):
    source = f"""#include "wgmma.cuh"
    extern "C" __global__ void __launch_bounds__(384, 1) k(float* x, float* y) {{
      if (warpgroup_index() == 0) shrink_registers<40>();
      else grow_registers<{wanted}>();
      __syncthreads();
      y[threadIdx.x] = x[threadIdx.x];
    }}"""
    faults = Kernel(source, "k", HOPPER).emulate(1, 384, floats(384)).faults
    assert ["240 registers a thread" in fault.message for fault in faults] == [True] * hangs
