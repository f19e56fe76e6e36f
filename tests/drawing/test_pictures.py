"""Widgets and listings. nbval passes a broken widget callback, so they are driven here."""

import math
from itertools import product

import pytest

from warpbook import Kernel, WarpbookError, plots, widgets
from warpbook.measuring import this_gpu
from warpbook.measuring.origin import Origin
from warpbook.measuring.timings import Timing, Timings
from warpbook.ops import Gemm, rung
from warpbook.system.display import WIDGET_VIEW

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def ends(control):
    if hasattr(control, "options"):
        return control.options[0], control.options[-1]
    if isinstance(control.value, str):  # a box for a layout
        return "(1,1):(0,0)", "(64,64):(64,1)"
    if isinstance(control.value, bool):
        return False, True
    return control.min, control.max


@pytest.mark.parametrize("name", widgets.__all__)
@pytest.mark.slow
def test_every_corner_of_every_widget_draws(name):
    explorer = getattr(widgets, name)()
    controls = list(explorer.controls.values())
    corners = list(product(*map(ends, controls)))
    pictures = set()
    for corner in corners:
        for control, value in zip(controls, corner, strict=True):
            control.value = value
        pictures.add(explorer.picture.png)
    assert len(pictures) == len(corners)
    assert all(png.startswith(b"\x89PNG") for png in pictures)


def test_a_widget_is_one_bundle_of_its_view_and_its_current_picture():
    explorer = widgets.waves()
    assert "120 tiles on 108 SMs: 2 waves" in explorer.picture.alt
    explorer.controls["size"].value = 1792
    data, metadata = explorer._repr_mimebundle_()
    assert {WIDGET_VIEW, "image/png"} <= set(data)
    assert "98 tiles on 108 SMs: 1 wave," in metadata["image/png"]["alt"]


def test_a_wrong_result_shows_its_cause_and_no_time(no_gpu):
    case = Gemm(64)
    rows = (Timing("$mine", case, problem="all NaN"), Timing("cuBLAS", case, 1e-6, 0.0, 0.0))
    timings = Timings(rows, Origin(this_gpu()))
    assert "wrong: all NaN" in str(timings) and "nan" not in str(timings)
    assert "$mine wrong" in plots.staircase(timings).alt


def test_users_text_stays_text():
    kernel = Kernel("// <script>\n__global__ void f() {}", "<script>")
    for shown in (
        plots.source(kernel),
        plots.diff(rung(1), kernel),
        plots.side_by_side({"<script>": "<script>"}),
        plots.Table(["<script>"], [["<script>"]], "<script>"),
    ):
        assert "<script>" not in shown.html() and "&lt;script&gt;" in shown.html()


def test_excerpts_and_diffs():
    assert str(plots.source(rung(2), "float sum", "C[row")).splitlines()[0] == "float sum = 0.0f;"
    changed = [line[0] for line in str(plots.diff(rung(1), rung(2), "size_t row")).splitlines()]
    assert changed.count("-") == changed.count("+") == 2
    with pytest.raises(WarpbookError, match="no line that holds 'absent'"):
        plots.source(rung(1), "absent")


def test_table_cells():
    table = plots.Table(["a", "b", "c", "d"], [(1234567, 0.25, 99.97, math.nan)])
    assert str(table).split()[4:] == ["1,234,567", "0.250", "100", "-"]
