"""The judge on kernels with tensor maps and wgmma: their option, their sizes, and the GPU."""

from dataclasses import replace

import pytest
from answers import ALL, defined, edited
from pretend_card import StandIn

from warpbook import Kernel, Operator, WarpbookError, check
from warpbook.errors import CardError
from warpbook.exercises import check_emulated
from warpbook.judge import architecture, on_gpu, operators
from warpbook.ops import Gemm
from warpbook.system import gpu_lock

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc", "quick_judge")

LOAD, TILE = ALL["hopper_1_load"], ALL["hopper_1_tile"]
TINY = replace(LOAD, large=LOAD.small[1])


class Card(StandIn):
    """Runs launches in the emulator, unless it is too old for them."""

    def __init__(self):
        self.is_old, self.launches = False, 0

    def load(self, launch):
        if self.is_old:
            raise CardError("transpose does not compile for the A100, which is sm_80")

    def run(self, launch, args):
        self.launches += 1
        launch.emulate(args)

    def time(self, launches):
        return 2e-6


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setattr(on_gpu, "is_used", lambda: True)
    monkeypatch.setattr(on_gpu, "Card", lambda: card)
    monkeypatch.setattr(gpu_lock, "bus_id", lambda: "pretend")
    return card


@pytest.mark.parametrize(
    ("source", "given", "options"),
    [
        ('#include "epilogue.cuh"', (), ("-arch=sm_90a",)),
        ('asm("wgmma.fence.sync.aligned;");', ("-DA",), ("-DA", "-arch=sm_90a")),
        ('#include "wgmma.cuh"', ("-arch=sm_80",), ("-arch=sm_80",)),
        ('#include "tma.cuh"  // with no wgmma.fence', (), ()),
    ],
)
def test_only_wgmma_gets_the_option(source, given, options):
    assert architecture.with_option(Kernel(source, "k", given)).options == options


def test_an_answer_that_gives_the_option_itself_is_still_all_in_its_source():
    assert TILE.answer_from(Kernel(edited(TILE.name), TILE.kernel, "-arch=sm_90a")).built is None


def test_a_card_times_a_pass_and_an_older_one_leaves_it_to_the_emulator(card):
    assert check(TINY, LOAD.solution).seconds == 2e-6
    card.is_old = True
    verdict = check(TINY, LOAD.solution)
    assert verdict.passed and not verdict.seconds and "sm_80" in str(verdict)


def test_a_kernel_that_would_hang_never_reaches_the_card(card):
    verdict = check(TINY, edited(LOAD.name, ("sizeof(tile)", "2 * sizeof(tile)")))
    assert verdict.cause == "hang" and not card.launches


def test_an_operator_with_needs_keeps_its_awkward_sizes():
    cases = operators._small_cases(defined(LOAD.name).TRANSPOSE)
    assert {"M": 72, "N": 40} in [case.sizes for case in cases]


def test_an_operator_without_them_is_told_to_state_them():
    plain = Operator("M, N, A[M, N]: bfloat16 -> B[N, M]: bfloat16", lambda A: A.T)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operators, "_LARGE_BYTES", 2**16)
        assert "needs=" in check(plain, LOAD.solution).hint


@pytest.mark.usefixtures("with_estimates")
def test_an_operators_wgmma_kernel_passes_with_no_estimate(monkeypatch):
    monkeypatch.setattr(operators, "_LARGE_BYTES", 2**16)
    linear = Operator(
        "M, N, K, A[M, K]: bfloat16, B[N, K]: bfloat16 -> C[M, N]",
        lambda A, B: A @ B.T,
        needs="K % 8 == 0 && K <= 64",
        tolerance=1e-4,
    )
    verdict = check(linear, edited(TILE.name))
    assert verdict.passed and not verdict.estimate and "is not modelled" in str(verdict), verdict


def test_check_emulated_gives_a_verdict_on_each_case_and_never_uses_the_card(card):
    kernel = Kernel.from_file(LOAD.solution, LOAD.kernel)
    assert check_emulated(kernel, *LOAD.small).passed and not card.launches
    assert (
        check_emulated(kernel.with_geometry(grid=1), LOAD.small[2], LOAD.small[0]).cause
        == "wrong-output"
    )
    assert "tensor map" in check_emulated(kernel, Gemm(8)).hint
    with pytest.raises(WarpbookError, match="one or more cases"):
        check_emulated(kernel)
