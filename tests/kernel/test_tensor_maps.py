"""An array passed for a tensor map is checked before any launch."""

import ml_dtypes
import numpy as np
import pytest

from warpbook import Kernel, WarpbookError
from warpbook.errors import LaunchError
from warpbook.models.boxes import Box
from warpbook.ops import Attention, Gemm, hopper_ladder

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")

SOURCE = """
// @grid  1
// @block 1
#include "tma.cuh"
constexpr int ROWS = 8;
extern "C" __global__ void peek(const __grid_constant__ TensorMap<ROWS> A) {
  __shared__ Tile<8, 64> tile;
  __shared__ Barrier full;
  full.init(1);
}
"""


def zeros(*shape):
    return np.zeros(shape, ml_dtypes.bfloat16)


def test_the_box_comes_from_the_type():
    (parameter,) = Kernel(SOURCE, "peek").plan(zeros(8, 64)).interface.parameters
    assert (parameter.name, parameter.box) == ("A", Box(8, 64, item=2, swizzle=128, rank=3))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.zeros((8, 64), "float16"), "float16"),
        (zeros(64), r"a matrix's shape, but got the shape \(64,\)"),
        (zeros(0, 64), "a matrix's shape"),
        (None, "but got None"),
        (zeros(8, 60), "multiple of 16 bytes, but these have 120"),
        (zeros(8, 128)[:, ::2], "contiguous"),
        (3, "tensor map"),
    ],
)
def test_what_tma_cannot_read_is_refused(value, words):
    with pytest.raises(LaunchError, match=words):
        Kernel(SOURCE, "peek").run(value)


def test_too_tall_a_box_is_refused():
    with pytest.raises(LaunchError, match="box of 264 rows"):
        Kernel(SOURCE, "peek").with_constants(ROWS=264).run(zeros(8, 64))


@pytest.mark.parametrize(
    ("kind", "array", "words"),
    [
        ("float, 8, 6", np.zeros((8, 8), "f4"), "rows have 24 bytes"),
        ("float, 8, 512", np.zeros((8, 8), "f4"), "512 columns"),
        ("float, 8, 16, 128", np.zeros((8, 8), "f4"), "swizzle of 128 bytes.*rows have 64"),
        ("float, 8, 8, 0, 6", np.zeros((8, 8), "f4"), "rank of 6"),
        ("float, 8, 8, 0, 1", np.zeros(64, "f4"), "give it one row"),
        ("float4, 8, 8", np.zeros((8, 8), "f4"), "elements of 16 bytes"),
        ("Byte, 8, 16", np.zeros((8, 8), "f4"), "1-byte elements, but got an array of float32"),
    ],
)
def test_a_box_that_tma_cannot_take_is_refused(kind, array, words):
    source = f"""#include "tensor_map.cuh"
    struct Byte {{ char bits; }};
    extern "C" __global__ void k(const __grid_constant__ TensorMapOf<{kind}> A) {{}}"""
    with pytest.raises(LaunchError, match=words):
        Kernel(source, "k")(1, 1, (array,))


def test_with_no_hopper_a_launch_is_emulated():
    (kernel,) = hopper_ladder(1).values()
    C = zeros(8, 8)
    kernel.run(8, 8, 8, np.full_like(C, 2), np.full_like(C, 3), C)
    assert (C == 48).all()


def test_a_matmul_refuses_rows_that_tma_cannot_take():
    (kernel,) = hopper_ladder(7).values()
    with pytest.raises(LaunchError, match=r"% 8 == 0|multiple of 16 bytes"):
        kernel.run(8, 8, 12, zeros(8, 12), zeros(12, 8), zeros(8, 8))


def test_a_bf16_case_has_its_own_key_and_a_tolerance_for_its_own_rounding():
    for make in (Gemm, Attention):
        half, brain = (make(256, dtype=dtype) for dtype in ("float16", "bfloat16"))
        assert half.key() != brain.key()
        assert half.tolerance < brain.tolerance < 0.02
    assert Attention(256).key() == Attention(256, dtype="float16").key()
    with pytest.raises(WarpbookError, match="narrower"):
        Gemm(64, dtype="bfloat16", out="float16")
