"""The capstone's operators and its judge: honest attempts pass, and cheats fail."""

import math
from dataclasses import replace

import numpy as np
import pytest
from answers import CAPSTONES, judged
from cheats import HONEST, RIGHT, caching, private_histogram, swiglu, tiring
from pretend_card import EmulatingCard

from warpbook import Kernel, check
from warpbook.capstone import Capstone
from warpbook.errors import UnavailableError
from warpbook.judge import on_gpu
from warpbook.judge.verdict import Verdict
from warpbook.lessons.capstone import timed
from warpbook.lessons.capstone.attempts import Attempt, best
from warpbook.measuring.case import Trial, allocate, plan
from warpbook.measuring.origin import this_gpu
from warpbook.ops import Heat, Histogram, SlidingWindow, SwiGLU
from warpbook.system import settings

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc", "quick_judge")
SWIGLU = CAPSTONES["capstone_swiglu"]


def test_the_references_agree_with_plain_loops():
    def values(case):
        found = allocate(case.arguments, np)
        return case.reference(found), *found.values()

    expected, _, x, _ = values(Histogram(999))
    assert list(expected) == [list(x).count(byte) for byte in range(256)]

    expected, _, gate, up, _ = values(SwiGLU(50, spread=50))
    pairs = zip(gate.tolist(), up.tolist(), strict=True)
    assert expected == pytest.approx([g / (1 + math.exp(-g)) * u for g, u in pairs], abs=1e-12)

    expected, _, _, rate, u, _ = values(Heat(4, 5))
    for r, c in np.ndindex(4, 5):
        inside = 0 < r < 3 and 0 < c < 4
        around = u[r - 1, c] + u[r + 1, c] + u[r, c - 1] + u[r, c + 1] if inside else 4 * u[r, c]
        assert expected[r, c] == pytest.approx(u[r, c] + rate * (around - 4 * u[r, c]), abs=1e-6)

    case = SlidingWindow(140, 20, heads=2)
    expected, *_, Q, K, V, _ = values(case)
    pairs = 0
    for head, row in np.ndindex(2, 140):
        keys = slice(max(0, row - 19), row + 1)
        weights = np.exp(K[head, keys].astype(float) @ Q[head, row] / 8)
        assert expected[head, row] == pytest.approx(weights @ V[head, keys] / weights.sum())
        pairs += len(weights)
    assert case.flops == 4 * 64 * pairs


@pytest.mark.parametrize("name", ["histogram", "swiglu", "heat"])
def test_the_library_baseline_is_right_with_numpy_for_cupy(name, monkeypatch):
    operator = CAPSTONES[f"capstone_{name}"]
    monkeypatch.setattr("warpbook.system.device.cupy", lambda: np)
    library, trial = operator.library(), Trial(operator.small[0], np)
    assert not library.judge(trial, library.bind(trial.values)).problem


@pytest.mark.slow
@pytest.mark.parametrize("operator", CAPSTONES.values(), ids=CAPSTONES)
def test_the_starter_is_right_and_the_solution_moves_far_less(operator):
    starter, solution = (
        judged(operator, path.read_text()) for path in (operator.starter, operator.solution)
    )
    assert starter.passed and solution.passed and solution.seconds is None
    before, after = (Attempt(0, "", "", "", counts=each.counts) for each in (starter, solution))
    assert after.traffic < before.traffic / 5
    assert " 0 of local memory" in solution.listing
    assert len(operator.starter.read_text().splitlines()) <= 35
    assert check(operator.name).cause == "not-yet"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cases", "constants"),
    [
        ("histogram", [Histogram(n, 3) for n in (15, 16, 17, 300_007)], {"MOST_BLOCKS": 2}),
        ("heat", [Heat(r, c) for r in (1, 3, 5) for c in (1, 3, 4, 129, 512, 516)], {}),
        (
            "window",
            [
                SlidingWindow(300, w, logits=1000)
                for w in (1, 2, 63, 64, 65, 96, 97, 129, 2**31 - 1)
            ],
            {},
        ),
    ],
)
def test_the_solution_is_right_at_its_own_edges(name, cases, constants):
    operator = CAPSTONES[f"capstone_{name}"]
    kernel = Kernel.from_file(operator.solution, operator.kernel).with_constants(**constants)
    for case in cases:
        trial = Trial(case, np)
        assert not plan(kernel, case).emulate(tuple(trial.values.values())).faults, case
        assert not trial.compare().problem, case


CHEATS = {
    "writing nothing": (swiglu(""), "wrong-output"),
    "writing zeros": (swiglu("y[i] = 0;"), "wrong-output"),
    "changing the inputs to fit": (swiglu("gate[i] = 0; y[i] = 0;"), "input-changed"),
    "only the timed shape": (swiglu(f"if (n == 1 << 26) y[i] = {RIGHT};"), "wrong-output"),
    "only the listed shapes": (
        swiglu(f"if (n == 1 || n == 1027 || n > 30000) y[i] = {RIGHT};"),
        "wrong-output",
    ),
    "caching a result": (caching("n < 100"), "not-repeatable"),
    "only the early calls": (tiring(20), "not-repeatable"),
    "dropping precision": (
        swiglu(f"y[i] = half({RIGHT});", "#include <cuda_fp16.h>"),
        "wrong-output",
    ),
    "an exponential that overflows": (
        swiglu("y[i] = gate[i] * up[i] * (expf(gate[i]) / (1 + expf(gate[i])));"),
        "nan",
    ),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_fails(cheat):
    source, cause = CHEATS[cheat]
    verdict = judged(SWIGLU, source)
    assert (verdict.cause, verdict.seconds, verdict.counts) == (cause, None, {}), verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("histogram", "&counts[x[i]], 1)", "&counts[x[i] / 2], 1)", "wrong bins"),
        ("histogram", "i < n)", "i < n - 1)", "add up to 131,071"),
        ("heat", "next[i] = u[i];", "", "Only the border"),
        ("heat", "rate * (", "0.2f * (", "67 × 531"),
        ("window", "query - window + 1", "query - window", "wrong"),
        ("window", "const float new_m", "s = half(s);\nconst float new_m", "logits ±1,000"),
    ],
)
def test_a_slip_in_another_operator_fails(name, old, new, words):
    operator = CAPSTONES[f"capstone_{name}"]
    source = operator.starter.read_text()
    assert old in source
    verdict = judged(operator, source.replace(old, new))
    assert verdict.cause == "wrong-output" and words in str(verdict), verdict


@pytest.mark.parametrize(
    "line",
    [
        '#include "PATH"',
        "# include <PATH>",
        '#include "../notes.txt"',
        '#define F "PATH"\n#include F',
        '%:include "PATH"',
        '#inc\\\nlude /**/ "PATH"',
        'int a; /*\n*/ #include "PATH"',
        'const char* a = R"-(" /*)-";\n#include "PATH"\n//*/',
    ],
)
def test_an_attempt_cannot_include_the_students_other_files(line, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("private words")
    verdict = judged(SWIGLU, f"{line.replace('PATH', str(notes))}\n{HONEST}")
    assert verdict.cause == "rule" and "private" not in str(verdict)


def test_headers_by_name_are_allowed():
    lines = '#include <cuda/std/cmath>\n#include "packs.cuh"  // ours\n#include <cuda_bf16.h>\n'
    assert judged(SWIGLU, lines + HONEST).passed


def test_check_saves_a_pass_and_a_comment_does_not_make_the_starter_one(work_folder):
    assert check("capstone_swiglu", SWIGLU.starter.read_text() + "// mine\n").cause == "not-yet"
    verdict = check("capstone_swiglu", HONEST)
    assert verdict.passed and verdict.counts["global_load_sectors"] == 2 * 2**15 * 4 // 32
    assert (work_folder / "capstone_swiglu.cu").read_text() == HONEST


def test_the_limit_on_size():
    assert "limit is 50,000" in judged(SWIGLU, HONEST + " " * 50_000).message


@pytest.mark.slow
def test_an_attempt_that_fills_the_gpu_is_better_than_one_block_with_less_traffic(with_estimates):
    project = Capstone("histogram")
    many, one = (
        project.attempt(private_histogram(grid), hypothesis=grid, prediction="1 ms")
        for grid in ("sm_count() * 4", "1")
    )
    assert one.traffic < many.traffic and one.estimate > 50 * many.estimate
    assert best(project.attempts) == many and "too few blocks" in one.profile
    assert [row[0] for row in project.table().rows] == ["0 start", "1 student *", "2 student"]


@pytest.fixture
def on_pretend_gpu(monkeypatch):
    gpu = replace(this_gpu(), l2_bytes=0)
    operator = replace(SWIGLU, small=SWIGLU.small[:1], large=SwiGLU(5000))
    monkeypatch.setattr(on_gpu, "is_used", lambda: True)
    monkeypatch.setattr(timed, "with_nsight", lambda *args: args[-1])

    def run(source, share_of_bound=2):
        seconds = share_of_bound * 5000 * 12 / gpu.datasheet.bandwidth
        monkeypatch.setattr(on_gpu, "Card", lambda: EmulatingCard(gpu, seconds))
        return judged(operator, source)

    return run


@pytest.mark.slow
def test_a_timed_pass_is_set_against_the_roofline_and_a_time_below_it_is_flagged(on_pretend_gpu):
    verdict = on_pretend_gpu(HONEST)
    assert verdict.passed and verdict.seconds and verdict.gpu and verdict.counts
    assert "50% of the roofline" in verdict.message
    flagged = on_pretend_gpu(HONEST, share_of_bound=0.9)
    assert (flagged.cause, flagged.seconds) == ("below-roofline", None)


def test_a_cheat_that_the_emulator_can_see_never_reaches_the_gpu(on_pretend_gpu, monkeypatch):
    monkeypatch.setattr(on_gpu, "ask", lambda *_: pytest.fail("it was sent to the GPU"))
    assert on_pretend_gpu(caching("n < 100")).cause == "not-repeatable"


@pytest.mark.slow
@pytest.mark.parametrize("source", [caching("n == 5000"), tiring(15, "n == 5000")])
def test_a_cheat_that_waits_for_the_timed_size_gets_no_time(on_pretend_gpu, source):
    verdict = on_pretend_gpu(source)
    assert (verdict.cause, verdict.seconds) == ("not-repeatable", None)
    assert "a timed launch with new inputs" in verdict.message


def test_a_missing_profiler_costs_only_the_profile_unless_it_is_required(monkeypatch):
    timed_pass = Verdict("passed", "", seconds=1e-3)
    verdict = timed.with_nsight(Kernel(HONEST, "swiglu"), SWIGLU.large, timed_pass)
    assert verdict.seconds == 1e-3 and "gave no profile" in verdict.notes[0]
    monkeypatch.setenv(settings.REQUIRE_GPU, "1")
    with pytest.raises(UnavailableError):
        timed.with_nsight(Kernel(HONEST, "swiglu"), SWIGLU.large, timed_pass)
