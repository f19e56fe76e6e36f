"""The estimates that `measure` and `timeline` show when they have no numbers."""

import math
from dataclasses import replace

import pytest

from warpbook import Kernel, Operator, measure, plots
from warpbook.errors import UnavailableError
from warpbook.estimator import cards
from warpbook.measuring import estimates, measure_groups, on_demand, origin, same_gpu, timeline
from warpbook.measuring import timings as timings_module
from warpbook.ops import (
    CuBLAS,
    CuPy,
    DecoderBlock,
    Elementwise,
    FromPython,
    Gemm,
    Steps,
    decoder_pipeline,
    ladder,
)

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")
SOURCE = """// @grid ceil_div(n, 256)
// @block 256
__global__ void k(int n, const float* x, float* y) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) y[i] = x[i] + 1;
}"""
RIGHT, WRONG = Kernel(SOURCE, "k"), Kernel(SOURCE.replace("+ 1", "+ 2"), "k")
CASE = Elementwise("x + 1", 3000)
LIBRARY = CuPy("cp.add(x, 1, out=y)")


@pytest.fixture(autouse=True)
def on_an_h200(monkeypatch):
    monkeypatch.setattr(origin, "this_gpu", lambda: cards.find("H200").gpu)
    monkeypatch.setattr(on_demand, "_KNOWN", {})


@pytest.fixture
def asked(monkeypatch):
    """The candidates that were estimated. Every launch gets one quick kernel's estimate."""
    one, listed = estimates.estimate(RIGHT, CASE, "H200"), []

    def of_each_launch(candidate, case, gpu):
        listed.append(candidate)
        count = 1 if isinstance(candidate, Kernel) else len(candidate.launches(case.arguments))
        return [replace(one, gpu=gpu)] * count

    monkeypatch.setattr(estimates, "of_each_launch", of_each_launch)
    return listed


def test_each_row_has_an_estimate_or_a_reason_and_no_figure():
    python = FromPython(Steps((RIGHT, "n x y")))
    run = measure({"<b>": RIGHT, "wrong": WRONG, "library": LIBRARY, "python": python}, CASE)
    guess, text = run["<b>"].estimate, str(run)
    assert guess.gpu == run.gpu and all(math.isnan(row.seconds + row.gb_per_s) for row in run)
    assert [row.estimate for row in run][1:] == [None] * 3
    assert all(each in text for each in ("estimated time", guess.time, guess.reason, guess.origin))
    assert "'library': a library call" in text and "'python': `FromPython`" in text
    assert "<b>" not in run.html()


def test_only_an_edited_candidate_is_estimated_again(asked):
    moved = Kernel(SOURCE.replace("  const int", "\n  const int"), "k")  # it has the same key
    str(measure({"k": RIGHT}, CASE))
    str(measure({"k": RIGHT, "moved": moved}, CASE))
    assert asked == [RIGHT, moved]


def test_a_later_edit_of_the_file_is_not_estimated_in_its_place(tmp_path):
    (file := tmp_path / "k.cu").write_text(SOURCE)
    run = measure({"k": Kernel.from_file(file, "k")}, CASE)
    file.write_text(SOURCE.replace("+ 1", "+ 100"))
    assert run["k"].estimate is None and "edited since" in str(run)


def test_a_long_sweep_leaves_its_later_rows_to_be_asked_for(asked, monkeypatch):
    monkeypatch.setattr(timings_module, "SECONDS", 0)
    run = measure({"k": RIGHT}, [CASE, Elementwise("x + 1", 3001)])
    assert "no time for the later cases" in str(run) and len(asked) == 1
    assert run.rows[1].estimate


def test_a_missing_tool_is_a_reason(monkeypatch):
    def lacking(*_):
        raise UnavailableError("nvdisasm was not found")

    monkeypatch.setattr(estimates, "of_each_launch", lacking)
    run = measure({"k": RIGHT}, CASE)
    assert "nvdisasm was not found" in str(run) and "its table" in str(plots.staircase(run))


def test_a_replayed_row_is_estimated_only_when_asked_and_for_its_own_card(asked):
    run = measure(ladder(4) | {"cuBLAS": CuBLAS()}, Gemm(4096))
    assert "estimate" not in str(run) + plots.staircase(run).alt and not asked
    assert run.rows[0].estimate.gpu == run.gpu and run.rows[0].seconds > 0


def test_beside_a_recording_the_estimate_is_for_its_card(asked):
    for recorded in measure(ladder(4), Gemm(4096)).recorded():
        _, mine = same_gpu(recorded, measure({"k": RIGHT}, CASE))
        assert mine["k"].estimate.gpu == recorded.gpu


def test_the_staircases_draw_estimates_but_never_beside_measurements():
    candidates = {"mine": RIGHT, "wrong": WRONG, "cuBLAS": LIBRARY}
    run = measure(candidates, CASE)
    alt = plots.staircase(run).alt
    assert all(each in alt for each in ("Estimated", "wrong result", "cuBLAS no estimate"))
    assert "estimated" in plots.whole_staircase(measure_groups({"a": (candidates, CASE)})).alt
    recorded = measure(ladder(4) | {"cuBLAS": CuBLAS()}, Gemm(4096))
    assert "its table" in str(plots.whole_staircase({"a": run, "b": recorded}))
    assert "its table" in str(plots.bars({"a": {"mine": run["mine"].tflops}}, run.origin, "speed"))


@pytest.mark.parametrize("graph", [False, True])
def test_a_timeline_is_estimated_and_its_lookups_stay_empty(asked, monkeypatch, graph):
    pipeline = decoder_pipeline()
    monkeypatch.setattr(pipeline, "without_gpu", lambda _: "")
    run = timeline(pipeline, DecoderBlock(3), graph)
    assert not run.bars and math.isnan(run.seconds) and "matmul" not in run.by_operator()
    assert run.estimated_bars[-1].end == pytest.approx(run.estimate.seconds)
    assert "matmul" in str(run) and ("Python's gaps" in str(run)) != graph
    picture = plots.timelines({"mine": run}) if graph else plots.timeline(run)
    assert "estimated timeline" in picture.alt.lower()


def test_a_compilers_warning_goes_under_the_table(no_gpu, nvrtc):
    source = "// @grid 1\n// @block 1\n__global__ void f(int n, float* x, float* y) { int unused; }"
    table = measure({"mine": Kernel(source, "f")}, Operator("n, x[n] -> y[n]", abs)(n=9))._table()
    assert "unused" in table.note and "unused" not in str(table.rows)
