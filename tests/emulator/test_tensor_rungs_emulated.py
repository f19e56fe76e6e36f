"""Every tensor-core rung against float64, with every check on, and the shapes that it refuses."""

import numpy as np
import pytest

from warpbook.errors import LaunchError
from warpbook.measuring import disassemble
from warpbook.measuring.case import Trial, plan
from warpbook.ops import Gemm, tensor_ladder, tensor_rung

pytestmark = pytest.mark.usefixtures("nvrtc")

# Each rung's least shape.
UNITS = {
    1: (16, 16, 16),
    2: (64, 64, 16),
    3: (128, 128, 64),
    4: (128, 128, 64),
    5: (128, 128, 64),
    6: (256, 128, 64),
}


def mixed(*shape):
    return Gemm(*shape, "float16", out="float32")


def emulate(kernel, shape):
    trial = Trial(mixed(*map(int, shape)), np)
    args = tuple(trial.values.values())
    report = kernel.plan(*args).emulate(args)
    assert report.faults == () and trial.compare().problem == "", trial.case
    return report


def test_every_rung_is_listed():
    assert len(tensor_ladder()) == len(UNITS)


@pytest.mark.parametrize("number", UNITS)
@pytest.mark.parametrize("times", [(1, 1, 1), (3, 1, 2), (1, 3, 5)], ids=str)
def test_whole_tiles(number, times):  # K has fewer steps than the ring has stages, and more
    emulate(tensor_rung(number), np.multiply(UNITS[number], times))


@pytest.mark.parametrize("number", UNITS)
@pytest.mark.parametrize("axis", range(3))
def test_any_other_shape_is_refused_by_name(number, axis):
    shape = list(UNITS[number])
    shape[axis] += 8
    with pytest.raises(LaunchError, match=f"but .*{'MNK'[axis]} is {shape[axis]}.*Pad"):
        plan(tensor_rung(number), mixed(*shape))


@pytest.mark.parametrize("number", [3, 4, 5, 6])
@pytest.mark.parametrize("K", [0, 2**24])
def test_a_k_that_would_leave_the_arrays_is_refused(number, K):
    with pytest.raises(LaunchError, match=f"K is {K:,}"):
        tensor_rung(number).plan(256, 256, K, None, None, None)


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_wmma_needs_32_byte_boundaries(number):
    A, room = np.zeros((128, 128), "float16"), np.zeros(128 * 128 + 4, "float32")
    with pytest.raises(LaunchError, match="aligned32"):
        tensor_rung(number).run(128, 128, 128, A, A, room[4:])


@pytest.mark.parametrize("number", [5, 6])
def test_the_swizzle_is_what_removes_the_conflicts(number):
    for swizzle, wavefronts in ((True, 4), (False, 32)):
        report = emulate(tensor_rung(number).with_constants(SWIZZLE=swizzle), UNITS[number])
        assert report.shared_load_wavefronts == wavefronts * report.shared_load_requests


@pytest.mark.parametrize("number", UNITS)
def test_it_runs_on_tensor_cores_without_spills_and_wmma_compiles_for_turing(number):
    case = mixed(4096, 4096, 4096)
    assert plan(tensor_rung(number), case).compile("sm_90").local_bytes == 0
    oldest = "sm_75" if number <= 4 else "sm_80"
    assert disassemble(tensor_rung(number), case, oldest).only("HMMA")


@pytest.mark.parametrize("arch", ["sm_86", "sm_89"])
def test_the_last_rung_does_not_spill_with_a_geforces_two_stages(arch):
    launch = plan(tensor_rung(6).with_constants(STAGES=2), mixed(4096, 4096, 4096))
    assert launch.compile(arch).local_bytes == 0
