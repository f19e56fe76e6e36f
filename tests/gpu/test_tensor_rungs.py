"""Every tensor-core rung on a real GPU, against float64."""

import pytest

from warpbook import measure
from warpbook.errors import UnavailableError
from warpbook.measuring.case import plan
from warpbook.ops import Gemm, Rounded, tensor_ladder, tensor_rung

pytestmark = pytest.mark.gpu

SHAPES = [(256, 128, 64), (256, 384, 128), (768, 128, 320), (2304, 1152, 4160)]
KERNELS = tensor_ladder() | {"6, as on a GeForce": tensor_rung(6).with_constants(STAGES=2)}


@pytest.mark.parametrize("label", KERNELS)
def test_whole_tiles(label):
    kernel = KERNELS[label]
    cases = [Gemm(*shape, "float16", out="float32") for shape in SHAPES]
    try:
        plan(kernel, cases[0]).load()
    except UnavailableError as error:
        pytest.skip(str(error))
    timings = measure({label: kernel}, cases)
    assert not timings.origin.date and [t.problem for t in timings] == [""] * len(cases)


def test_rounded_inputs_on_a_shape_that_is_not_square():
    exact, rounded = measure({n: Rounded(n) for n in ("fp32", "fp16")}, Gemm(96, 160, 224))
    assert exact.error < 1e-5 < rounded.error < 1e-3
