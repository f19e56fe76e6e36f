"""`Kernel.estimate` as its user meets it: cards, refusals, and how it shows itself."""

import numpy as np
import pytest
from estimating import N, arrays, guess, kernel

from warpbook import Kernel, Operator, WarpbookError
from warpbook.errors import FaultError, LaunchError, NoEstimateError
from warpbook.estimator import cards
from warpbook.measuring import calibrating
from warpbook.measuring.estimates import estimate
from warpbook.models.cards import COMMON_CARDS
from warpbook.ops import CuBLAS, Gemm, hopper_ladder, tensor_rung

pytestmark = pytest.mark.usefixtures("nvrtc")
COPY4 = "((float4*)y)[i] = ((const float4*)x)[i];"


def test_it_changes_no_array_and_no_variable():
    x, y = np.arange(4096, dtype="f4"), np.ones(4096, "f4")
    x.flags.writeable = False
    counting = kernel("y[i] += x[i]; atomicAdd(&calls, 1);", before="__device__ int calls;\n")
    assert counting.estimate(16, 256, (4096, x, y)).seconds > 0
    assert (y == 1).all() and counting.variables["calls"] == 0


def test_it_needs_no_course_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert kernel(COPY4).estimate(N // 1024, 256, arrays()).gpu.listed_as == "H100"


def test_it_is_always_called_an_estimate_with_its_error():
    found = guess("y[i] = x[i] < 1 ? 0 : 1;  // <b>", N // 256, 256, gpu="h100")
    for text in (str(found), found.html()):
        assert "Estimate: about" in text and "not measured" in text and "within a factor" in text
    assert "<b>" not in found.html() and "x[i] &lt; 1" in found.html()
    assert len(f"{float(found.time.split()[1]):g}".replace(".", "").strip("0")) <= 2


@pytest.mark.parametrize("name", [*cards.CALIBRATED, *COMMON_CARDS])
def test_a_copy_runs_near_each_cards_bandwidth(name):
    found = guess(COPY4, 2**18, args=arrays(2**28), gpu=name)
    assert 0.7 < 2**31 / found.seconds / float(found.gpu.datasheet.bandwidth) < 1
    assert found.calibrated == (name in cards.CALIBRATED) != ("uncalibrated" in str(found))


def test_a_geforce_is_slow_at_doubles():
    body = "double a = x[i]; for (int k = 0; k < 999; ++k) a = a * a + a;\ny[i] = a;"
    assert guess(body, gpu="RTX 4090").seconds > 15 * guess(body, gpu="H200").seconds


def test_a_grid_follows_the_card_that_is_estimated():
    source = "// @grid sm_count()\n// @block 32\n__global__ void f(int n, float* x, float* y) {}"
    case = Operator("n, x[n] -> y[n]", abs)(n=8)
    assert " 40 blocks" in estimate(Kernel(source, "f"), case, "T4").about


def test_an_unknown_card_is_refused_with_the_known_ones():
    with pytest.raises(WarpbookError, match=r"'H300'.*H100, H200, T4"):
        guess(COPY4, gpu="H300")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('printf("%d", i);', "`printf`"),
        ("y[i] = clock();", "`%clock64`"),
        ("while (!*(volatile float*)y);", "waits for other blocks"),
        ("if (!t) { while (atomicCAS((int*)y, 0, 1)); y[1]++; atomicExch((int*)y, 0); }", "lock"),
        ("float v = x[i];\nwhile (v < 2) v *= 0.5f;\ny[i] = v;", "loop at line 3.*that it ends"),
    ],
)
def test_what_it_cannot_estimate_is_refused_by_name(body, words):
    with pytest.raises(NoEstimateError, match=words):
        guess(body, block=32)


def test_hoppers_instructions_and_libraries_are_refused():
    (first,) = hopper_ladder(1).values()
    with pytest.raises(NoEstimateError, match="the time of `wgmma` is not modelled"):
        estimate(first, Gemm(1024, dtype="bfloat16"))
    with pytest.raises(NoEstimateError, match="library"):
        estimate(CuBLAS(), Gemm(1024))


@pytest.mark.parametrize(("number", "gpu"), [(1, "GTX 1080"), (5, "T4")])
def test_a_card_that_cannot_run_it_gets_no_estimate(number, gpu):
    with pytest.raises(NoEstimateError, match=gpu):
        estimate(tensor_rung(number), Gemm(1024, dtype="float16", out="float32"), gpu)


def test_too_much_shared_memory_for_the_card_is_refused():
    with pytest.raises(NoEstimateError, match="120,000 bytes of shared memory"):
        kernel(COPY4).estimate(1, 32, arrays(), shared_mem=120_000, gpu="RTX 3060")


def test_a_fault_and_a_wrong_argument_are_told_as_a_launch_tells_them():
    with pytest.raises(FaultError, match=r"out-of-bounds.*line 2"):
        guess("y[i] = 0;", args=arrays(N - 1))
    with pytest.raises(LaunchError, match="float64"):
        guess(COPY4, args=(8, np.zeros(8), np.zeros(8)))


@pytest.mark.parametrize("name", cards.CALIBRATED)
def test_the_calibration_is_of_todays_microbenchmarks(name):
    (recording,) = (r for r in calibrating.request().replays() if r.gpu.listed_as == name)
    card = cards.find(name)
    assert card == cards.of_recording(recording)
    assert card["fp32"] == pytest.approx(1 / 4, rel=0.1)  # four warps a cycle
    assert card["wavefront"] == pytest.approx(1, rel=0.1)
    assert 20 < card.latency("L1") < card.latency("L2") < card.latency("HBM")
