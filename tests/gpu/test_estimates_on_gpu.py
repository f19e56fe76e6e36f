import pytest

from warpbook import measure
from warpbook.measuring.estimates import estimate
from warpbook.ops import Gemm, rung
from warpbook.system import device

pytestmark = pytest.mark.gpu


def test_an_estimate_leaves_the_gpus_arrays_alone():
    cp, n = device.cupy(), 8192  # more than the emulator would copy for a launch
    A, B, C = (cp.ones((n, n), "float32") for _ in range(3))
    launch = rung(3).plan(n, n, n, A, B, C)
    assert (
        rung(3).estimate(launch.grid, launch.block, (n, n, n, A, B, C), gpu="H200").seconds > 0.01
    )
    assert (C.get() == 1).all()


def test_a_calibrated_card_is_near_its_estimate():
    guess = estimate(rung(3), Gemm(1536), device.local_gpu())
    if not guess.calibrated:
        pytest.skip("this card is not calibrated")
    assert 0.5 < guess.seconds / measure({"tiles": rung(3)}, Gemm(1536))["tiles"].seconds < 2
