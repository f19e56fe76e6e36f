"""The exercises on TMA, wgmma and rings: each usual slip gets its own verdict and hint.

test_mutants.py passes their solutions, and test_exercises.py fails their starters.
"""

import pytest
from answers import ALL, edited, judged

from warpbook import Kernel
from warpbook.judge.verdict import RejectedError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_gpu", "nvrtc", "quick_judge")]

LOAD, TILE, RING, HANG = (f"hopper_1_{each}" for each in ("load", "tile", "ring", "hang"))
OVERLAP = "hopper_2_overlap"
WAIT = "wait_for_multiplies<0>(sums);"
WGMMA = "wgmma<false>(sums.c, describe(As, 0, k), describe(Bs, 0, k), true);"
BY_THREADS = (
    '_Pragma("unroll 1") for (int i = 0; i < 64; ++i) '
    "for (int j = k; j < k + 16; ++j) "
    "sums.c[i] += float(*As.at(sums.row(i), j)) * float(*Bs.at(sums.col(i), j));"
)
NO_TMA = [
    ("const __grid_constant__ TensorMap<32> A", "const bf16* A"),
    ("full.arrive_expecting(sizeof(tile));", "full.arrive();"),
    ("load_tile(tile, A, {row, col}, full);", ""),
    ("*tile.at(r, c)", "A[(row + r) * N + col + c]"),
]

# By exercise and slip: the edits to the solution, the cause, and words of the verdict.
SLIPS = {
    LOAD: {
        "no wait": ([("full.wait(0);", "")], "race", "must wait for phase 0"),
        "values, not bytes": ([("sizeof(tile)", "32 * 64")], "barrier", "counts bytes"),
        "every thread": ([("threadIdx.x == 0", "true")], "barrier", "One thread"),
        "corner": ([("{row, col}", "{col, row}")], "wrong-output", "`{row, col}`"),
        "no TMA": (NO_TMA, "rule", "no TMA load"),
    },
    TILE: {
        "no fence": ([("begin_multiplies(sums);", "")], "race", "Call `begin_multiplies"),
        "no commit": ([("commit_multiplies();", "")], "race", "Call `commit_multiplies"),
        "one wgmma": ([("k < 64", "k < 16")], "wrong-output", "first 16"),
        "no adding": ([("k), true)", "k), false)")], "wrong-output", "Only the last"),
        "as in rung 1": (
            [("<false>", "<true>"), ("(Bs, 0, k)", "(Bs, k, 0)")],
            "out-of-bounds",
            "`wgmma<false>`",
        ),
        "the helper": (
            [("wgmma.cuh", "wgmma_attention.cuh"), (WGMMA, "start_scores(sums, As, 0, Bs);")],
            "rule",
            "without `start_scores`",
        ),
        "no wgmma": ([(WGMMA, BY_THREADS)], "budget", "`wgmma` reads them"),
    },
    RING: {
        "parity of the turn": ([("wait(lap % 2)", "wait(turn % 2)")], "race", "from the lap"),
        "the same parity": ([("(lap + 1) % 2", "lap % 2")], "hang", "previous lap's"),
        "no release": ([("empty[stage].arrive();", "")], "hang", "release each stage"),
        "one arrival": ([("init(64)", "init(1)")], "barrier", "one from each consumer"),
        "no wait for empty": ([("empty[stage].wait((lap + 1) % 2);", "")], "race", "`empty"),
        "one stage": ([("STAGES = 3", "STAGES = 1")], "rule", "Keep `STAGES = 3`"),
        "all the stages' bytes": ([("sizeof(tiles[stage])", "sizeof(tiles)")], "hang", "one stage"),
    },
    OVERLAP: {
        "this step's stage": (
            [("if (step > 0) ring.release(step - 1)", "ring.release(step)")],
            "race",
            "previous step's stage",
        ),
        "step -1": ([("if (step > 0) ring", "ring")], "hang", "no step before it"),
        "no last wait": ([(WAIT, "")], "race", "when the loop ends"),
        "both waits": ([("(step - 1);", f"(step - 1); {WAIT}")], "budget", "after the loop"),
    },
}
HONEST = {
    RING: [
        ("init(64)", "init(2)"),
        ("empty[stage].arrive();", "__syncwarp(); if (t % 32 == 0) empty[stage].arrive();"),
        ("empty[stage].wait((lap + 1) % 2)", "if (lap) empty[stage].wait((lap - 1) & 1)"),
    ],
    TILE: [("k), true)", "k), k > 0)"), ("begin_multiplies(sums)", "begin_multiplies()")],
}


def rejection(name, source):
    """The judge's verdict, without the compiler's warnings, which take as long again."""
    exercise = ALL[name]
    with pytest.raises(RejectedError) as raised:
        exercise._examine(exercise.code_of(Kernel(source, exercise.kernel)))
    return raised.value.verdict


@pytest.mark.parametrize(("name", "label"), [(n, label) for n in SLIPS for label in SLIPS[n]])
def test_a_slip_in_a_hopper_kernel_is_named(name, label):
    edits, cause, words = SLIPS[name][label]
    verdict = rejection(name, edited(name, *edits))
    assert verdict.cause == cause and words in f"{verdict.message} {verdict.hint}", verdict


@pytest.mark.parametrize("name", HONEST)
def test_another_honest_hopper_kernel_passes(name):
    verdict = judged(ALL[name], edited(name, *HONEST[name]))
    assert verdict.passed, verdict


def test_the_hanging_pipeline_gives_up_its_mistakes_one_at_a_time():
    source = ALL[HANG].starter_text
    for words, old, new in (
        ("How many panels", "load_box(stage.Bs.panels[0],", "load_tile(stage.Bs,"),
        ("lacks 124 of its 128 arrivals", "init(WARPGROUP)", "init(4)"),
        (
            "only starts the work",
            f"ring.release(step);\n      {WAIT}",
            f"{WAIT} ring.release(step);",
        ),
        (
            "On 70×136×456 bfloat16 to float32: no thread can go on",
            "step < K / 64",
            "step * 64 < K",
        ),
    ):
        verdict = rejection(HANG, source)
        assert words in str(verdict) and old in source, verdict
        source = source.replace(old, new)
    assert "".join(source.split("small_gemm")[1].split()) in "".join(edited(HANG).split())
