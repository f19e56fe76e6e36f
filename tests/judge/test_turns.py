"""When each judge holds the GPU's lock. The lock is real, and a stand-in card looks at it."""

import fcntl
import os
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from answers import CAPSTONES, EXERCISES, judged
from cheats import HONEST
from pretend_card import LARGE, PretendCard, StandIn, use_card

from warpbook import Exercise, Kernel
from warpbook.compiler import nvrtc as compiler
from warpbook.exercises.decoder import judge
from warpbook.judge import on_gpu, trial
from warpbook.judge.verdict import Verdict
from warpbook.kernel import Launch
from warpbook.lessons.capstone import timed
from warpbook.lessons.decoder import checkpoints, reference
from warpbook.measuring import case, job, reports
from warpbook.measuring.origin import this_gpu
from warpbook.ops import SwiGLU, decoder_pipeline
from warpbook.system import gpu_lock, settings

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")
FUSE = EXERCISES["f1_fuse"]
FUSE = replace(FUSE, small=FUSE.small[:2], large=FUSE.large.resized(n=LARGE))
SWIGLU = CAPSTONES["capstone_swiglu"]
SWIGLU = replace(SWIGLU, small=SWIGLU.small[:1], large=SwiGLU(500))
# Each way to a verdict, and the turns that it takes.
JUDGES = {
    "exercise": (lambda: judged(FUSE, FUSE.solution.read_text()), 4),
    "capstone": (lambda: judged(SWIGLU, HONEST), 3 + timed.TIMED_RUNS),
    "decoder": (lambda: judge(decoder_pipeline(), [1, 2]), 4),
}
each_judge = pytest.mark.parametrize(
    ("verdict_of", "turns"),
    [
        pytest.param(*each, id=name, marks=[pytest.mark.slow] * (name != "exercise"))
        for name, each in JUDGES.items()
    ],
)
LOOKING = threading.Lock()  # or one compiler's look at the GPU's lock would seem a turn to another
HOST_WORK = {
    "compile": [(compiler, "run")],
    "inputs": [(trial, "allocate"), (checkpoints, "allocate"), (job, "allocate")],
    "reference": [(case, "expected_outputs"), (reference, "block")],
    "compare": [(case.Trial, "compare_one"), (checkpoints.Length, "_compared")],
}


@pytest.fixture(autouse=True)
def locks(own_queue, tmp_path, monkeypatch):
    monkeypatch.setenv(settings.LOCKS, str(tmp_path))


def lock_file():
    return (settings.current().locks / "warpbook-gpu-pretend.card").open("a")


def is_held():
    with LOOKING, lock_file() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


class WatchingCard(StandIn):
    """Notes each phase, and whether the GPU's lock is held in it."""

    def __init__(self):
        self.gpu, self.seen, self.loaded, self.has_arrays = this_gpu(), set(), [], False
        self.interrupted_in = ""

    def note(self, phase):
        self.seen.add((phase, is_held()))
        if phase == self.interrupted_in:
            self.interrupted_in = ""
            time.sleep(0.05)  # a file's times come from a coarse clock
            with settings.changed({settings.HOLDING: "", settings.GPU_WAIT: 0}), gpu_lock.turn():
                pass

    def opened(self):
        self.note("open")
        return self

    def load(self, launch):
        self.note("load")
        self.loaded.append(launch)

    def clear(self):
        self.note("clear")
        self.has_arrays = False

    def _use(self, phase, launches):
        assert all(launch in self.loaded for launch in launches)
        self.note(phase)
        self.has_arrays = True

    def run(self, launch, args):
        self._use("run", [launch])
        launch.emulate(args)

    def time(self, launches):
        self._use("time", [launch for launch, _ in launches])
        return 1e-3

    def time_afresh(self, launch, old, new):
        launch.emulate(new)
        return self.time([(launch, new)])


@pytest.fixture
def card(monkeypatch, quick_judge):
    card = WatchingCard()

    def noting(phase, function):
        return lambda *args, **options: card.note(phase) or function(*args, **options)

    for phase, places in HOST_WORK.items():
        for owner, name in places:
            monkeypatch.setattr(owner, name, noting(phase, getattr(owner, name)))
    monkeypatch.setattr(on_gpu, "is_used", lambda: True)
    monkeypatch.setattr(on_gpu, "Card", card.opened)
    return card


@each_judge
def test_the_lock_is_held_for_the_cards_work_and_no_other(card, monkeypatch, verdict_of, turns):
    usual, left_arrays = gpu_lock.turn, []

    @contextmanager
    def counted():
        with usual() as turn:
            yield turn
        left_arrays.append(card.has_arrays)

    monkeypatch.setattr(gpu_lock, "turn", counted)
    verdict = verdict_of()
    assert verdict.passed and verdict.seconds and not verdict.spoiled, verdict
    assert {phase for phase, held in card.seen if held} == {"open", "run", "time", "clear"}
    outside = {phase for phase, held in card.seen if not held}
    assert outside - {"compile"} == {"load", "inputs", "reference", "compare"}  # it may be cached
    assert left_arrays == [False] * turns


@each_judge
@pytest.mark.parametrize("phase", ["run", "time"])
def test_a_verdict_is_spoiled_only_if_its_timing_was_shared(card, verdict_of, turns, phase):
    card.interrupted_in = phase
    verdict = verdict_of()
    assert verdict.passed and not card.interrupted_in
    assert verdict.spoiled == (gpu_lock.SHARED in verdict.notes) == (phase == "time")


def test_a_launch_that_is_repeated_for_a_hint_has_a_turn_too(card, monkeypatch):
    monkeypatch.setattr(card, "run", lambda *_: card.note(f"run {len(card.seen)}"))
    verdict = judged(replace(FUSE, small=FUSE.small[:1]), FUSE.solution.read_text())
    assert "wrote nothing" in verdict.hint and not is_held()
    assert [held for phase, held in card.seen if phase.startswith("run")] == [True, True]


def test_an_endless_queue_is_waited_for_once(card, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    clock.sleep = lambda _: setattr(clock, "now", clock.now + 1)
    monkeypatch.setattr(gpu_lock, "time", clock)
    monkeypatch.setenv(settings.GPU_WAIT, "5")
    with lock_file() as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        for waited in (5, 10):  # the next verdict waits afresh
            verdict = judged(FUSE, FUSE.solution.read_text())
            assert verdict.passed and verdict.spoiled and clock.now == waited


def test_the_profilers_turn_holds_neither_inputs_nor_a_reference(card, monkeypatch):
    def profile(space):
        card.note("profile")
        (space.folder / "y.out.npy").write_bytes((space.folder / "gate.npy").read_bytes())
        assert not space.problem()
        return {}

    monkeypatch.setattr(Launch, "load_fitting", lambda launch: card.note("load"))
    monkeypatch.setattr(reports, "make", profile)
    passed = Verdict("passed", "", seconds=1e-3)
    verdict = timed.with_nsight(Kernel(HONEST, "swiglu"), SWIGLU.large, passed)
    assert "its report would mislead" in verdict.notes[0]
    assert {phase for phase, held in card.seen if held} == {"profile"}
    assert {("load", False), ("inputs", False), ("reference", False)} < card.seen


@pytest.mark.slow
def test_a_wait_between_turns_is_no_hang_and_uses_no_time(monkeypatch, tmp_path):
    class Impatient(Exercise):
        gpu_seconds = 5

    class Overtaken(PretendCard):
        def load(self, launch):
            """Someone else takes the card for longer than the limit, just before the first run."""
            if not hasattr(self, "other"):
                self.other = (tmp_path / "warpbook-gpu-pretend.card").open()
                fcntl.flock(self.other, fcntl.LOCK_EX | fcntl.LOCK_NB)
                threading.Timer(8, self.other.close).start()

        def run(self, launch, args):
            assert self.other.closed
            super().run(launch, args)

    use_card(monkeypatch, lambda: Overtaken("", tmp_path / "pid"))
    exercise = Impatient("f1_fuse", "fuse", FUSE.small, FUSE.large)
    verdict = judged(exercise, FUSE.solution.read_text())
    assert verdict.seconds == 2e-6 and not (verdict.spoiled or verdict.provisional), verdict


@pytest.mark.slow
def test_a_judge_that_is_killed_in_its_turn_frees_the_lock(monkeypatch, tmp_path):
    class Killed(PretendCard):
        def run(self, launch, args):
            assert os.environ[settings.HOLDING]
            super().run(launch, args)

    use_card(monkeypatch, lambda: Killed("crash", tmp_path / "pid"))
    assert "signal 9" in judged(FUSE, FUSE.solution.read_text()).message and not is_held()
