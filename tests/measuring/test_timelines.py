"""Timelines and pacing, on a pretend GPU whose clock the test controls."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from warpbook import WarpbookError, plots
from warpbook.errors import UnavailableError
from warpbook.measuring import timeline, timelines, timer, tracing
from warpbook.measuring.case import Library, allocate
from warpbook.measuring.origin import Origin, this_gpu
from warpbook.measuring.timelines import PASSES, WARM_UPS, Bar, Timeline, median_pass
from warpbook.ops import Cold, DecoderBlock, FromPython, decoder_pipeline
from warpbook.system import device


class Cupti:
    """As much of cupti-python as `tracing` uses."""

    cuptiError = type("cuptiError", (Exception,), {})
    ActivityKind = SimpleNamespace(CONCURRENT_KERNEL="kernel")

    def __init__(self):
        self.calls, self.records = [], []

    def activity_register_callbacks(self, requested, completed):
        self.activity_flush_all = lambda flag: completed(self.records)

    def __getattr__(self, name):
        return lambda *args: self.calls.append(name)


@pytest.fixture
def cupti(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupti.cupti", pretend := Cupti())
    monkeypatch.setattr(
        device, "cupy", lambda: SimpleNamespace(cuda=SimpleNamespace(runtime=pretend))
    )
    return pretend


def test_kernels_are_sorted_and_other_records_ignored(cupti):
    listed = [("kernel", 30, 40), ("copy", 1, 2), ("kernel", 10, 20)]
    records = [SimpleNamespace(kind=kind, start=a, end=b) for kind, a, b in listed]
    assert tracing.kernel_times(lambda: cupti.records.extend(records)) == [(10, 20), (30, 40)]


def test_tracing_ends_even_when_the_work_fails(cupti):
    with pytest.raises(ZeroDivisionError):
        tracing.kernel_times(lambda: 1 / 0)
    assert cupti.calls == ["activity_enable", "deviceSynchronize", "activity_disable", "finalize"]


def test_a_missing_or_refusing_cupti_is_explained(cupti, monkeypatch):
    def refuse(kind):
        raise cupti.cuptiError("CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED")

    cupti.activity_enable = refuse
    with pytest.raises(UnavailableError, match=r"another profiler .*MULTIPLE_SUBSCRIBERS"):
        tracing.kernel_times(list)
    monkeypatch.setitem(sys.modules, "cupti.cupti", None)
    with pytest.raises(UnavailableError, match="cupti-python"):
        tracing.kernel_times(list)


def test_the_median_pass_is_one_real_pass_and_no_warm_up():
    gaps = [500] * WARM_UPS + list(range(PASSES, 0, -1))
    times = [
        (1000 * n + a, 1000 * n + b)
        for n, gap in enumerate(gaps, 1)
        for a, b in ((0, 5), (5 + gap, 12 + gap))
    ]
    assert median_pass(times, 2) == [[0, 5], [16, 23]]
    for broken in (times[1:], [(0, 0), *times[1:]]):
        with pytest.raises(UnavailableError, match="did not time 82 kernels"):
            median_pass(broken, 2)


def made_up(*bars):
    listed = (Bar(name, "y", start * 1e-6, end * 1e-6) for name, start, end in bars)
    return Timeline(tuple(listed), DecoderBlock(4), False, Origin(this_gpu(), "2026-01-01"))


def test_shares_and_gaps_add_up_to_the_whole(no_gpu):
    run = made_up(("norm", 0, 1), ("<b>", 3, 8), ("norm", 8, 10))
    assert run.by_operator() == pytest.approx({"<b>": 5e-6, "norm": 3e-6, "gaps": 2e-6})
    assert "<b>" not in run.html()
    assert "<b> 50.0%, norm 30.0%, gaps 20.0%" in plots.timeline(run).alt
    both = {"a": run, "b": made_up(("x", 0, 2))}
    assert plots.timelines(both).alt.endswith(". a: 10.0 µs; b: 2.00 µs")
    assert plots.timelines(both, last=1).alt.endswith(". b: 2.00 µs")


def test_a_recording_gets_the_pipelines_names(no_gpu, monkeypatch):
    data = [[2000 * i, 2000 * i + 1500] for i in range(14)]
    monkeypatch.setattr(timelines, "obtain", lambda *_: (data, Origin(this_gpu(), "2026-01-01")))
    run = timeline(decoder_pipeline(), DecoderBlock(1))
    assert run.bars[4] == Bar("rope", "Q K", 8e-6, 9.5e-6) and run.seconds == 27.5e-6


@pytest.mark.slow
def test_with_no_recording_there_are_no_bars(no_gpu, nvrtc):
    run = timeline(decoder_pipeline(), DecoderBlock(3))
    assert not run.bars and "needs a GPU" in str(run) and "estimated time" in str(run)
    assert len(run.estimated_bars) == 14 and "An estimated timeline" in plots.timeline(run).alt
    with pytest.raises(WarpbookError, match="needs a pipeline"):
        timeline("kernels.cu", DecoderBlock(3))


class Noting(Library):
    """Notes which x each run was given."""

    def __init__(self):
        self.seen = []

    def key(self):
        return "noting"

    def bind(self, values):
        return lambda: self.seen.append(values["x"])


@pytest.fixture
def sampler(monkeypatch):
    """Every run seems to take 0.7 ms, so that three fill a sample. Graphs and waits are noted."""
    noted = []
    stream = SimpleNamespace(synchronize=lambda: noted.append("wait"))
    cuda = SimpleNamespace(get_current_stream=lambda: stream)
    monkeypatch.setattr(device, "cupy", lambda: SimpleNamespace(cuda=cuda))
    monkeypatch.setattr(
        device, "local_gpu", lambda: SimpleNamespace(name="GPU", l2_bytes=25 * 10**6)
    )
    monkeypatch.setattr(timer, "seconds_of", lambda works: [7e-4] * len(works))
    monkeypatch.setattr(timer._Sampler, "_capture", lambda _, work: noted.append("graph") or work)
    return lambda work: (timer._Sampler(work), noted)


def test_from_python_starts_on_an_idle_gpu_and_is_never_captured(sampler):
    inner = Noting()
    made, noted = sampler(FromPython(inner).bind({"x": 1}))
    made.queue()
    assert noted == ["wait"] and len(inner.seen) == made.repeats == 3


def test_a_cold_sample_visits_every_copy_once(sampler):
    inner, values = Noting(), allocate(DecoderBlock(1).arguments, np)
    made, noted = sampler(Cold(inner, copies=5).bind(values))
    made.queue()
    assert noted == ["graph"] and made.repeats == 5 == len({id(x) for x in inner.seen})
    assert inner.seen[0] is values["x"] and all((x == values["x"]).all() for x in inner.seen)
    assert len({str(each.key()) for each in (inner, Cold(inner), FromPython(inner))}) == 3
    with pytest.raises(WarpbookError, match="pass copies=5 or more"):
        Cold(inner, copies=4).bind(values)
