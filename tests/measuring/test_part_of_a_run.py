"""A call that drops or reorders recorded rows gets those rows' numbers, and no other call does."""

import dataclasses
import json

import pytest
from replaying import replay

from warpbook import measure, recordings
from warpbook.errors import RecordingError
from warpbook.measuring import emulated, measure_groups, profile, same_gpu
from warpbook.measuring.origin import obtain
from warpbook.ops import CuBLAS, Gemm, ladder
from warpbook.system import device, settings

pytestmark = pytest.mark.usefixtures("no_gpu", "course", "nvrtc")
CARD = recordings.load(recordings.in_course()[0]).gpu


@pytest.fixture(autouse=True)
def no_time_to_emulate(monkeypatch):
    monkeypatch.setattr(emulated, "_check", lambda *_: emulated.Finding("not checked"))


def seconds(timings):
    return [(row.label, row.seconds) for row in timings]


def record(monkeypatch, call, rows):
    """Record the call on a card of our own, whose measurements are these rows."""
    with monkeypatch.context() as patch:
        patch.setattr(device, "why_no_gpu", lambda: None)
        patch.setattr(device, "local_gpu", lambda: dataclasses.replace(CARD, name="Mine"))
        patch.setattr(device, "software", dict)
        patch.setattr("warpbook.measuring.origin._in_turn", lambda *_: (rows, ""))
        patch.setenv(settings.RECORD_INTO, str(recordings.own_folder()))
        return call()


def timed(*numbers):
    return [{"seconds": number} for number in numbers]


@pytest.fixture
def abc():
    return dict(zip("abc", ladder(1, 2, 3).values(), strict=True))


def pick(candidates, labels):
    return {label: candidates[label] for label in labels}


def test_the_courses_ladder_replays_backward_and_in_part():
    candidates = ladder(4, 5, 6) | {"cuBLAS": CuBLAS()}
    whole = measure(candidates, Gemm(4096))
    backward = measure(dict(reversed(candidates.items())), Gemm(4096))
    assert seconds(backward) == seconds(whole)[::-1]
    fewer = measure(ladder(6, 4), Gemm(4096))
    assert seconds(fewer) == [(label, whole[label].seconds) for label in fewer.labels]
    assert "part of a run recorded on NVIDIA" in str(fewer) and "part of" not in str(whole)


def test_sizes_are_dropped_and_reordered_too(monkeypatch, abc):
    record(monkeypatch, lambda: measure(abc, [Gemm(8), Gemm(9), Gemm(10)]), timed(*range(1, 10)))
    found = measure(pick(abc, "ca"), [Gemm(10), Gemm(8)])
    assert seconds(found) == [("c", 9), ("a", 7), ("c", 3), ("a", 1)]
    assert measure(pick(abc, "ca"), [Gemm(10), Gemm(11)]).origin.gpu is None
    assert measure({"a": abc["c"].with_constants(TILE=16)}, Gemm(8)).origin.gpu is None


def test_two_runs_are_never_joined_and_the_shortest_serves(monkeypatch, abc):
    record(monkeypatch, lambda: measure(pick(abc, "ab"), Gemm(8)), timed(1, 2))
    record(monkeypatch, lambda: measure(pick(abc, "bc"), Gemm(8)), timed(3, 4))
    assert measure(pick(abc, "ac"), Gemm(8)).origin.gpu is None
    record(monkeypatch, lambda: measure(abc, Gemm(8)), timed(5, 6, 7))
    assert seconds(measure(pick(abc, "ac"), Gemm(8))) == [("a", 5), ("c", 7)]
    assert seconds(measure(pick(abc, "c"), Gemm(8))) == [("c", 4)]


def test_a_groups_rows_come_from_one_group(monkeypatch, abc):
    def groups(*names):
        return measure_groups({name: (pick(abc, name), Gemm(8)) for name in names})

    record(monkeypatch, lambda: groups("ab", "bc"), [timed(1, 2), timed(3, 4)])
    found = groups("cb", "a")
    assert seconds(found["cb"]) == [("c", 4), ("b", 3)] and seconds(found["a"]) == [("a", 1)]
    assert groups("ac")["ac"].origin.gpu is None


def test_a_profile_replays_in_part_for_the_same_metrics(monkeypatch, abc):
    record(monkeypatch, lambda: profile(abc, Gemm(8), {"x": "m"}), [{"m": n} for n in (0, 1, 2)])
    found = profile(pick(abc, "ca"), Gemm(8), {"y": "m"})
    assert found.counters == {"c": {"y": 2}, "a": {"y": 0}}
    assert profile(pick(abc, "ca"), Gemm(8), {"x": "other"}).origin.gpu is None


def test_cycles_replay_in_part():
    whole = replay("f2_inside_the_chip").chased
    request = dataclasses.replace(whole.origin.request, decided_by="another call")
    data, _ = obtain(dataclasses.replace(request, row_keys=request.row_keys[:0:-1]), list)
    assert data == list(whole.cycles[:0:-1])


def test_part_of_a_run_serves_to_put_two_results_on_one_card(monkeypatch, abc):
    record(monkeypatch, lambda: measure(abc, Gemm(4096)), timed(1, 2, 3))
    mine, course = measure(pick(abc, "b"), Gemm(4096)), measure(ladder(10), Gemm(4096))
    assert mine.gpu.name == "Mine"
    assert [each.gpu for each in same_gpu(mine, course)] == [course.gpu] * 2


def test_a_new_method_gives_up_the_old_rows(monkeypatch, abc):
    record(monkeypatch, lambda: measure(abc, Gemm(8)), timed(1, 2, 3))
    monkeypatch.setitem(measure.__globals__, "METHOD", 99)
    assert measure(pick(abc, "b"), Gemm(8)).origin.gpu is None


@pytest.mark.parametrize("row_keys", [None, ["too few"]], ids=["released", "damaged"])
def test_a_file_without_good_row_keys_serves_no_other_call(monkeypatch, abc, row_keys):
    record(monkeypatch, lambda: measure(abc, Gemm(8)), timed(1, 2, 3))
    (path,) = recordings.own_folder().glob("*/*.json")
    fields = json.loads(path.read_text()) | {"row_keys": row_keys}
    path.write_text(
        json.dumps({name: value for name, value in fields.items() if value is not None})
    )
    assert measure(pick(abc, "b"), Gemm(8)).origin.gpu is None
    if row_keys:
        with pytest.raises(RecordingError, match="row_keys do not match"):
            measure(abc, Gemm(8))
    else:
        assert seconds(measure(abc, Gemm(8))) == [("a", 1), ("b", 2), ("c", 3)]
