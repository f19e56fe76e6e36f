"""Replaying the course's real recordings, and never replaying the wrong one."""

import dataclasses
import json
import math

import pytest

from warpbook import measure, plots, recordings
from warpbook.errors import CompileError, RecordingError, UnavailableError, WarpbookError
from warpbook.measuring import cell_magic, emulated, on_demand
from warpbook.measuring.origin import Request, obtain
from warpbook.ops import CuBLAS, Gemm, ladder
from warpbook.system import device, settings
from warpbook.system.display import Notice

pytestmark = pytest.mark.usefixtures("no_gpu", "course")


@pytest.fixture(autouse=True)
def no_time_to_emulate(monkeypatch):
    monkeypatch.setattr(emulated, "_check", lambda *_: emulated.Finding("not checked"))
    monkeypatch.setattr(on_demand.Subject, "estimates", lambda *_: "there is no time")


def steps(size=4096, **replacements):
    """L5.1's measurement."""
    candidates = ladder(4, 5, 6) | {"cuBLAS": CuBLAS()}
    return measure(candidates | replacements, Gemm(size))


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def file():
    return next(p for p in recordings.in_course() if "4 tiling 1D ... cuBLAS" in p.read_text())


def test_a_replay_is_labelled_and_needs_no_compiler(monkeypatch):
    monkeypatch.setattr("warpbook.compiler.toolkit.nvrtc", None)
    timings = steps()
    assert timings["cuBLAS"].seconds > 0
    assert "recorded on NVIDIA" in str(timings)


@pytest.mark.usefixtures("nvrtc")
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("gemm/05_tiling_2d.cu", "a[i] * b[j]", "b[j] * a[i]"),
        ("gemm/05_tiling_2d.cu", "@block THREADS", "@block THREADS / 2"),
        ("gemm/06_vectorised.cu", "K % BK == 0", "K % BK == 1"),
        ("include/edges.cuh", " + 0.0f", ""),
    ],
)
def test_an_edited_kernel_never_shows_the_old_number(course, name, old, new):
    kernels = ladder(4, 5, 6)  # made before the edit, as in an earlier cell
    edit(course / "kernels" / name, old, new)
    timings = steps(**kernels)
    assert all(math.isnan(timing.seconds) for timing in timings)
    assert "needs a GPU" in str(timings) and " registers" in str(timings)
    assert isinstance(plots.staircase(timings), Notice)


@pytest.mark.usefixtures("nvrtc")
def test_other_sizes_constants_and_options_have_no_number():
    label, kernel = ladder(5).popitem()
    with_option = type(kernel)(kernel.source, "sgemm", ["--use_fast_math"])
    assert steps(2304).origin.gpu is None
    assert steps(**{label: kernel.with_constants(BK=16)}).origin.gpu is None
    assert steps(**{label: with_option}).origin.gpu is None


def test_comments_and_layout_keep_the_number(course):
    before = steps()["5 tiling 2D"].seconds
    edit(course / "kernels/gemm/05_tiling_2d.cu", "  float sum[", "  // mine\r\n float   sum [")
    assert steps()["5 tiling 2D"].seconds == before


@pytest.mark.usefixtures("nvrtc")
@pytest.mark.parametrize("new", ["a[i] * c[j]", "a[i]\N{NO-BREAK SPACE}* b[j]"])
def test_an_edit_that_breaks_the_kernel_shows_the_compile_error(course, new):
    edit(course / "kernels/gemm/05_tiling_2d.cu", "a[i] * b[j]", new)
    with pytest.raises(CompileError, match=r"05_tiling_2d\.cu\(\d+\): error"):
        steps()


def test_under_test_a_missing_recording_is_an_error(monkeypatch):
    monkeypatch.setenv(settings.STRICT, "1")
    with pytest.raises(RecordingError, match="no recording"):
        steps(2304)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[]", "no format version"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2.*update"),
        (lambda text: text.replace('"gpu"', '"cpu"'), "field is missing"),
        (lambda text: text.replace('"seconds": 0.', '"seconds": 0.0'), "checksum"),
        (lambda text: text.replace('"timing-', '"timing-0'), "was saved as"),
    ],
)
def test_a_damaged_or_newer_recording_is_a_clear_error(file, damage, cause):
    file.write_text(damage(file.read_text()))
    with pytest.raises(RecordingError, match=f"{file.name}.*{cause}"):
        steps()


def test_a_recording_survives_windows_line_ends_and_a_bom(file):
    before = steps()["cuBLAS"].seconds
    file.write_text(json.dumps(json.loads(file.read_text()), indent=2), "utf-8-sig", newline="\r\n")
    assert steps()["cuBLAS"].seconds == before


def test_the_users_own_come_first_and_a_figure_never_mixes_cards(file):
    shipped, origin = recordings.load(file), steps().origin
    theirs = dataclasses.replace(shipped, gpu=dataclasses.replace(shipped.gpu, name="Z <b>"))
    recordings.save(theirs, recordings.own_folder())
    assert steps().origin.gpu.name == "Z <b>"
    assert "Z &lt;b&gt;" in steps().html()
    assert "mix GPUs" in str(plots.curves({"a": [(1, 1)]}, [origin, steps().origin], "x", "y"))


def test_require_gpu_forbids_a_replay_unless_the_feature_is_named(monkeypatch):
    monkeypatch.setenv(settings.REQUIRE_GPU, "1")
    monkeypatch.setenv(settings.ALLOW_REPLAY, "ncu")
    with pytest.raises(UnavailableError, match="GPU is required"):
        steps()
    monkeypatch.setenv(settings.ALLOW_REPLAY, "ncu, timing")
    assert steps().origin.date
    monkeypatch.setenv(settings.ALLOW_REPLAY, "nsight")
    with pytest.raises(WarpbookError, match="does not know nsight"):
        steps()


class TestWithAStandInGpu:
    """The choice between live and recorded, with plain functions in place of measurements."""

    request = Request("test", 1, None, "a test", feature="ncu")

    @pytest.fixture(autouse=True)
    def gpu(self, no_gpu, monkeypatch, file):
        monkeypatch.setattr(device, "why_no_gpu", lambda: None)
        monkeypatch.setattr(device, "local_gpu", lambda: recordings.load(file).gpu)
        monkeypatch.setattr(device, "software", dict)

    def record(self, run, after=""):
        variables = {settings.RECORD_INTO: recordings.own_folder(), settings.RECORD_AFTER: after}
        with settings.changed(variables):
            return obtain(self.request, run)[0]

    def test_an_ordinary_run_is_live_and_writes_nothing(self):
        data, origin = obtain(self.request, lambda: 1)
        assert data == 1 and str(origin).startswith("measured now on")
        assert recordings.find(self.request.name) == []

    def test_recording_does_only_what_is_missing_unless_forced(self):
        assert self.record(lambda: 1) == 1
        assert self.record(lambda: 2) == 1
        assert self.record(lambda: 3, after="9999") == 3

    def test_replay_can_be_forced(self, monkeypatch):
        self.record(lambda: 1)
        monkeypatch.setenv(settings.REPLAY, "1")
        assert obtain(self.request, lambda: 2)[0] == 1

    def test_one_feature_falls_back_and_says_why(self, monkeypatch):
        def denied():
            raise UnavailableError("counters are denied")

        self.record(lambda: 1)
        data, origin = obtain(self.request, denied)
        assert data == 1 and "not live: counters are denied" in str(origin)
        monkeypatch.setenv(settings.REQUIRE_GPU, "1")
        with pytest.raises(UnavailableError, match="--allow-replay=ncu"):
            obtain(self.request, denied)


def test_an_edited_gpu_cell_is_neither_run_nor_replayed(course, capsys):
    notebook = json.loads((course / "lectures/f1_bottleneck.ipynb").read_text())
    cell = next("".join(c["source"][1:]) for c in notebook["cells"] if c["source"][0] == "%%gpu\n")
    assert cell_magic.run_cell("# my note\n" + cell) is None
    assert "[recorded on" in capsys.readouterr().out
    assert "needs a GPU" in str(cell_magic.run_cell(cell.replace("1.0f", "2.0f")))
    assert capsys.readouterr().out == ""


def test_recorded_text_loses_paths_and_process_ids(course):
    assert cell_magic.normalise(f"{course}/a.cu in process 4242") == "./a.cu in process <id>"
