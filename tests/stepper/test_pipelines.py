"""What a trace shows of mbarriers, copies, wgmma and clusters."""

import base64
import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
import traced
import traced_pipelines as pipelines
from bs4 import BeautifulSoup

from warpbook import Exercise, Kernel, Operator, check
from warpbook.errors import TooBigError
from warpbook.stepper import page
from warpbook.stepper.pipelines.scene import PipelineScene

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")


def scene_of(trace):
    return PipelineScene(trace.history, trace.source, trace.expected)


def notes(trace):
    return [" ".join(step["notes"]) for step in scene_of(trace).data()["steps"]]


def table(scene, step):
    return {barrier.name: row[:2] for barrier, row in scene.rows[step - 1].items()}


def test_the_producer_runs_ahead_and_a_copy_lands_at_its_wait():
    trace = pipelines.relay()
    scene, told = scene_of(trace), notes(trace)
    assert not trace.faults and {each.name for each in trace.history.arrays} == {"x", "y", "stages"}
    first, second, *_ = scene.flights
    assert first.start < second.start < first.landing < second.landing
    assert [scene.cells[cell].name for cell in second.targets] == [
        f"stages[1][{i}]" for i in range(4)
    ]
    assert second.values == ["4", "5", "6", "7"] and trace.steps[first.landing - 1].line == 18
    assert table(scene, first.landing - 1)["full[0]"] == ((0, 0, 0, 16), "")
    assert table(scene, first.landing - 1)["empty[0]"] == ((0, 0, 4, 0), "thread 4: parity 0")
    assert table(scene, first.landing)["full[0]"] == ((1, 1, 1, 0), "")
    assert "`full[0]`: phase 0 ends, so waits for parity 0 pass." in told[first.landing - 1]
    assert set(table(scene, len(told)).values()) == {((2, 0, 1, 0), ""), ((2, 0, 4, 0), "")}
    assert {"turn", "stage", "parity"} <= {local.name for local in scene.variables}


@pytest.mark.parametrize(
    "wait", ["full[stage].wait(parity);", "for (int n = 0; !full[stage].has_ended(parity); ++n) {}"]
)
def test_a_deadlock_is_the_last_step_and_its_tries_are_not_steps(wait):
    source = pipelines.RELAY.replace("empty[stage].arrive();", "")
    trace = pipelines.relay(pipelines.RELAY, source.replace("full[stage].wait(parity);", wait))
    scene = scene_of(trace)
    (fault,) = scene.faults
    assert fault["step"] == len(trace.steps) < 36 and fault["threads"] == [0, 1, 2, 3, 4]
    assert [list(scene.gauges)[i].name for i in fault["barriers"]] == ["full[0]", "empty[0]"]
    assert sum(" for parity 1. " in each for each in notes(trace)) == 1


def test_a_read_before_the_wait_is_red_where_it_happens():
    trace = pipelines.early_read()
    scene = scene_of(trace)
    fault = scene.faults[0]
    (link,) = fault["links"]
    assert trace.faults[0].detail == "unwaited-copy" and trace.steps[fault["step"] - 1].line == 19
    assert (scene.cells[link.cell].name, link.value) == ("stages[0][0]", "?")
    assert fault["cells"] == [link.cell] and scene.flights[0].landing != fault["step"]


def test_members_of_a_struct_are_arrays_of_their_own_type():
    trace = pipelines.tiles()
    scene = scene_of(trace)
    shared = {each.name: each.shape for each in trace.history.arrays if each.block == 0}
    assert shared == {f"ring.stages[{s}].panels[0]": (8, 64) for s in range(2)}
    assert scene.flights[0].values[:10] == [*"0123456780"] and not trace.faults
    assert scene.layout.width < 640 and len(trace.html()) < 80_000


def test_a_neighbour_is_reached_in_its_own_panel_though_clusters_reorder_the_blocks():
    trace = pipelines.swap(columns=2)
    touches = [touch for step in trace.steps for touch in step.touches]
    assert {(each.thread // 4, each.array.block, each.value // 10) for each in touches} == {
        (block, block ^ 2, block) for block in range(4)
    }
    assert any(
        "`full` of block (1, 0): it gets 4 arrivals from block (1, 1)" in n for n in notes(trace)
    )
    stores = scene_of(trace).flights
    assert len(stores) == 4 and all(each.landing == each.start + 2 for each in stores)


def test_groups_of_wgmma_are_counted_and_a_sum_used_too_soon_is_a_fault():
    trace = pipelines.multiply()
    groups = [step["groups"] for step in scene_of(trace).data()["steps"]]
    assert [each for each in groups if each is not None] == [1, 1, 0] and not trace.faults
    assert "A wgmma starts on `tile.panels[0]`." in notes(trace)
    early = pipelines.multiply("wait_for_multiplies<0>();", "")
    assert [fault.detail for fault in early.faults] == ["unwaited-multiply"]
    assert "uses a sum at line 14" in early.html()


def test_tiles_that_are_too_large_are_refused_with_advice():
    kernel = Kernel(pipelines.TILES.replace("64>, 2>", "64>, 12>"), "tiles")
    x = np.zeros((8, 64), pipelines.BF16)
    with pytest.raises(TooBigError, match="or a smaller tile"):
        kernel.trace(1, 33, (x, np.zeros(32, "f4")), shared_mem=13 * 1024)


@pytest.mark.parametrize("example", [pipelines.relay, pipelines.swap])
def test_nothing_overlaps_and_the_still_picture_has_the_barriers(example):
    trace = example()
    scene, html = scene_of(trace), trace.html()
    boxes = [*scene.boxes, *((*at, *scene.layout.thread_size) for at in scene.threads)]
    boxes += [(*at, 300, 17) for at in scene.gauges.values()]
    for (x0, y0, w0, h0), (x1, y1, w1, h1) in itertools.combinations(boxes, 2):
        assert x0 + w0 <= x1 or x1 + w1 <= x0 or y0 + h0 <= y1 or y1 + h1 <= y0
    assert all(x + w <= scene.layout.width and y + h <= scene.layout.height for x, y, w, h in boxes)
    image = BeautifulSoup(html, "html.parser").img["src"].partition(",")[2]
    texts = set(ElementTree.fromstring(base64.b64decode(image)).itertext())
    assert {"parity", *(each.name for each in scene.gauges)} <= texts and len(html) < 36_000


def test_other_traces_do_not_carry_the_script_for_pipelines(monkeypatch):
    asked = []
    monkeypatch.setattr(page, "_asset", lambda name: asked.append(name) or "")
    traced.tree().html()
    assert asked == ["stepper.js", "stepper.css"]


def test_the_judge_steps_through_a_kernel_with_a_tensor_map():
    double = Operator("m, n, x[m, n] -> y[m, n]", lambda x: 2 * x)
    small = (double(m=4, n=8), double(m=64, n=32))
    exercise = Exercise("boxes", "twice", small, double(m=256, n=256), estimated=False)
    verdict = check(exercise, pipelines.TWICE)
    assert verdict.cause == "race" and verdict.trace.faults[0].detail == "unwaited-copy"
    assert scene_of(verdict.trace).flights and "wb-trace" in verdict.html()
