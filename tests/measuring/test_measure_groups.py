"""`measure_groups`, and the whole staircase that it feeds."""

import sys

import pytest

from warpbook import WarpbookError, measure, plots
from warpbook.cli import headlines
from warpbook.measuring import measure_groups, this_gpu
from warpbook.measuring.origin import Origin
from warpbook.ops import Cold, CuBLAS, Gemm, hopper_ladder, ladder, tensor_ladder

pytestmark = pytest.mark.usefixtures("course", "no_gpu")

PEER = {"cuBLAS": CuBLAS()}


def test_the_whole_staircase_has_every_rung_from_one_run():
    whole = headlines.whole_staircase()
    rungs = [[*each(), "cuBLAS"] for each in (ladder, tensor_ladder, hopper_ladder)]
    assert [timings.labels for timings in whole.values()] == rungs
    assert len({timings.origin for timings in whole.values()}) == 1
    assert all(timing.seconds > 0 for timings in whole.values() for timing in timings)
    assert all(name in plots.whole_staircase(whole).alt for name in whole)


@pytest.mark.usefixtures("nvrtc")
def test_an_unrecorded_group_shows_what_it_compiles_to():
    whole = measure_groups({"mine": (ladder(1) | PEER, Gemm(96))})
    assert "needs a GPU" in str(whole["mine"]) and "registers" in str(whole["mine"])
    assert plots.whole_staircase(whole).alt.startswith("estimated TFLOP/s")


def test_a_cold_candidate_is_captioned_as_measure_captions_it(monkeypatch):
    rows, origin = [{"seconds": 1e-3, "spread": 0.01, "error": 0}] * 2, Origin(this_gpu())

    def obtain(request, run):
        return [rows] if request.kind == "timings" else rows, origin

    monkeypatch.setattr(sys.modules[measure.__module__], "obtain", obtain)
    group = (PEER | {"cold": Cold(CuBLAS())}, Gemm(64))
    shown = str(measure_groups({"a": group})["a"])
    assert "L2 warm (cold for 'cold')" in shown and shown == str(measure(*group))


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ({"a": PEER}, r"\(candidates, case\)"),
        ({"a": (PEER,)}, r"\(candidates, case\)"),
        ({"a": (PEER, 4096)}, "case"),
        ({"a": ({"mine": "source"}, Gemm(64))}, "a Kernel"),
    ],
)
def test_a_malformed_group_is_refused(groups, words):
    with pytest.raises(WarpbookError, match=words):
        measure_groups(groups)
