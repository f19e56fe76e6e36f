"""What `measure` can tell with neither a GPU nor a recording."""

import math

import pytest

from warpbook import Kernel, Operator, measure
from warpbook.measuring import emulated, measure_groups
from warpbook.ops import (
    Cold,
    CuBLAS,
    Elementwise,
    Gemm,
    Steps,
    Sum,
    Transpose,
    course_kernel,
    hopper_ladder,
    ladder,
    rung,
    tensor_rung,
)

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")
SCALE = Operator("M, N, x[M, N], gain[N] -> y[M, N]", lambda x, gain: x * gain)


def kernel(grid, block, parameters, body):
    head = f'// @grid {grid}\n// @block {block}\nextern "C" __global__ void k({parameters})'
    return Kernel(f"{head} {{\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n{body}\n}}", "k")


def elementwise(body, grid="ceil_div(n, 256)", block=256):
    return kernel(grid, block, "int n, const float* x, float* y", body)


def rows(body, block=256):
    return kernel("M", block, "int M, int N, const float* x, const float* gain, float* y", body)


def add_one(n):
    return Elementwise("x + 1", n)


RIGHT = elementwise("if (i < n) y[i] = x[i] + 1;")
UNGUARDED = elementwise("y[i] = x[i] + 1;")
WRONG = elementwise("if (i < n) y[i] = x[i] + 2;")
SQUARE = "int M, int N, const float* A, float* B"


def test_a_small_case_is_run_whole_and_nothing_is_timed():
    timings = measure({"right": RIGHT, "wrong": WRONG, "unguarded": UNGUARDED}, add_one(1001))
    assert (timings["right"].problem, timings["right"].remark) == ("", "right")
    assert timings["wrong"].problem.startswith("the error is")
    assert "x[1001]" in timings["unguarded"].problem.replace(",", "")
    assert all(math.isnan(each.seconds) and math.isnan(each.error) for each in timings)
    assert "wrong: the error is" in str(timings) and "registers" in str(timings)


def test_each_case_of_a_list_gets_its_own_finding_while_there_is_time(monkeypatch):
    cases = [add_one(512), add_one(513), add_one(768)]
    monkeypatch.setattr(emulated, "SECONDS", 600)
    assert [bool(each.problem) for each in measure({"k": UNGUARDED}, cases)] == [False, True, False]
    monkeypatch.setattr(emulated, "SECONDS", 0)
    remarks = [each.remark for each in measure({"k": UNGUARDED}, cases)]
    assert remarks == ["right", "not checked", "not checked"]


def test_a_kernel_that_was_right_is_run_again_only_after_an_edit(monkeypatch):
    measure({"k": RIGHT}, add_one(77))
    monkeypatch.setattr(emulated, "_check", lambda *_: emulated.Finding("run again"))
    assert [each.remark for each in measure({"k": RIGHT, "edited": WRONG}, add_one(77))] == [
        "right",
        "run again",
    ]
    assert measure({"k": RIGHT}, Elementwise("x + 3", 77))["k"].remark == "run again"


def test_groups_and_wrapped_steps_are_checked_too():
    wrong = {"cold": Cold(Steps((RIGHT, "n x t"), (RIGHT, "n t y")))}
    assert measure_groups({"a": (wrong, add_one(99))})["a"]["cold"].problem


@pytest.mark.parametrize(
    ("wrong", "case", "words"),
    [
        (WRONG, add_one(2**22), "in 4 of its blocks, the error is"),
        (WRONG, add_one(2**30), "on x + 1 on 262,144 float32, the error is"),
        (UNGUARDED, add_one(2**22 + 1), "x[4,194,305]"),
        (elementwise("if (i < n - 1) y[i] = x[i] + 1;"), add_one(2**22), "never written"),
        (elementwise("if (i < n) y[i] += x[i] + 1;"), add_one(2**22), "NaN"),
        (elementwise("if (i < n) y[i] = x[i] + 1;", grid=1024), add_one(2**22), "never written"),
        (elementwise("if (i < n) y[0] += x[i];"), Sum(2**22), "thread"),
        (rows("for (int c = 0; c < N; c += 256) y[i] = x[i];"), SCALE(4096, 1024), "the error is"),
        (Kernel(rung(2).source.replace("+=", "-="), "sgemm"), Gemm(8192), "on 256×256×256"),
    ],
)
def test_a_wrong_kernel_gets_its_problem_on_a_large_case(wrong, case, words):
    assert words.replace(",", "") in measure({"k": wrong}, case)["k"].problem.replace(",", "")


FOUR_EACH = """for (int j = 0; j < {}; ++j) {{
  int c = j * 256 + threadIdx.x, at = blockIdx.x * {} + c;
  y[at] = x[at] * gain[c];
}}"""
SHARES = """int each = n / (gridDim.x * 256);
for (int j = 0; j < each; ++j) y[j * gridDim.x * 256 + i] = x[j * gridDim.x * 256 + i] + 1;"""


@pytest.mark.parametrize(
    ("only_there", "case"),
    [
        (UNGUARDED, add_one(2**30)),
        (elementwise("y[i] = x[i] + 1;", "n / 1000", 1000), add_one(3 * 10**6)),
        (elementwise("y[i] = x[i] + 1;", grid=2**22), add_one(2**30)),
        (elementwise(SHARES, grid=4096), add_one(2**30)),
        (rows(FOUR_EACH.format(4, 1024)), SCALE(4096, 1024)),
        (rows(FOUR_EACH.format("N / 1024 * 4", "N")), SCALE(4096, 1024)),
        (kernel("M * M / 256", 256, SQUARE, "B[i % M * M + i / M] = A[i];"), Transpose(2048, 2048)),
    ],
)
def test_a_kernel_is_not_blamed_for_a_size_that_it_was_not_asked_to_run(only_there, case):
    (timing,) = measure({"k": only_there}, case)
    assert timing.problem == "" and timing.remark


def test_temporaries_that_suit_one_size_are_not_blamed():
    total, case = course_kernel("reductions/sum.cu", "sum"), Sum(2**27)
    blocks = total.plan(*case.arguments.values()).blocks
    two = Steps((total, "n x totals"), (total, f"{blocks} totals y"), totals=blocks)
    (timing,) = measure({"two": two}, case)
    assert timing.problem == "" and "may not be meant for" in timing.remark


def test_a_kernel_that_states_its_needs_gets_a_size_that_meets_them():
    (timing,) = measure({"k": tensor_rung(6)}, Gemm(3072, dtype="float16", out="float32"))
    assert timing.remark == "right on 256×256×256 float16 to float32"


def test_what_the_emulator_cannot_run_is_left_unchecked():
    hopper, library = measure(hopper_ladder(1) | {"cuBLAS": CuBLAS()}, Gemm(384, dtype="bfloat16"))
    assert library.problem == "" and library.remark.startswith("not checked")
    assert hopper.problem == "" and hopper.remark.startswith("right on")


def test_a_replay_emulates_nothing(course, monkeypatch):
    monkeypatch.delattr(emulated, "check")
    timings = measure(ladder() | {"cuBLAS": CuBLAS()}, Gemm(4096))
    assert all(each.seconds > 0 for each in timings)
