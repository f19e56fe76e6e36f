"""The queue for a GPU, between real processes. Only the card's bus is pretended."""

import multiprocessing
import os
import pwd
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from pretend_card import StandIn

from warpbook import WarpbookError, recordings
from warpbook.judge import on_gpu
from warpbook.judge.verdict import Verdict
from warpbook.measuring import this_gpu
from warpbook.measuring.origin import Request, obtain
from warpbook.system import device, gpu_lock, isolation, settings
from warpbook.system.display import TRANSIENT

REQUEST = Request("test", 1, None, "a test")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(autouse=True)
def locks(own_queue, tmp_path, monkeypatch):
    monkeypatch.setenv(settings.LOCKS, str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)


@pytest.fixture
def gpu(no_gpu, monkeypatch):
    card = this_gpu()
    monkeypatch.setattr(device, "why_no_gpu", lambda: None)
    monkeypatch.setattr(device, "local_gpu", lambda: card)
    monkeypatch.setattr(device, "software", dict)


def forked(work):
    """Another student's process. Its status is 0 if `work` returns something true."""
    if pid := os.fork():
        return pid
    try:
        os.environ.pop(settings.HOLDING, None)
        os._exit(0 if work() else 1)
    finally:
        os._exit(2)


def succeeds(pid):
    return os.waitpid(pid, 0)[1] == 0


@contextmanager
def someone_measuring(seconds, prepare=bool):
    reader, writer = os.pipe()

    def hold():
        prepare()
        with gpu_lock.turn() as turn:
            os.write(writer, b"x")
            time.sleep(seconds)
        return not turn.warning

    pid = forked(hold)
    os.close(writer)
    try:
        assert os.read(reader, 1)
        yield pid
    finally:
        os.close(reader)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def one_turn():
    start = time.monotonic()
    with gpu_lock.turn() as turn:
        waited = time.monotonic() - start
    return waited, turn.warning


def test_four_processes_never_overlap_and_none_takes_all_its_turns_in_a_row(tmp_path):
    log, all_ready = tmp_path / "log", multiprocessing.get_context("fork").Barrier(4)

    def student(name):
        all_ready.wait(60)
        for _ in range(4):
            with gpu_lock.turn(), log.open("a", buffering=1) as file:
                print(name, file=file)
                time.sleep(0.1)
                print(name, file=file)
        return True

    assert all(map(succeeds, [forked(partial(student, name)) for name in "abcd"]))
    names = log.read_text().split()
    assert len(names) == 32 and names[::2] == names[1::2]
    assert len(set(names[:8])) > 1


def test_a_killed_holder_frees_the_gpu():
    with someone_measuring(60) as pid:
        os.kill(pid, signal.SIGKILL)
        waited, warning = one_turn()
    assert waited < 5 and not warning


def test_another_gpu_has_its_own_queue(monkeypatch):
    with someone_measuring(60):
        monkeypatch.setattr(gpu_lock, "bus_id", lambda: "0000:3B:00.0")
        monkeypatch.setenv(settings.GPU_WAIT, "0")
        assert not one_turn()[1]


def test_a_turn_covers_inner_turns_and_child_processes(monkeypatch):
    monkeypatch.setenv(settings.GPU_WAIT, "0")
    code = (
        "from warpbook.system import gpu_lock; gpu_lock.bus_id = lambda: 'pretend'\n"
        "with gpu_lock.turn() as turn: pass\nprint(turn.warning or 'alone')"
    )
    with gpu_lock.turn() as outer:
        assert not one_turn()[1]
        assert subprocess.check_output([sys.executable, "-c", code]) == b"alone\n"
    assert not outer.warning and settings.HOLDING not in os.environ


def test_after_too_long_a_wait_both_are_warned(monkeypatch):
    monkeypatch.setenv(settings.GPU_WAIT, "0.2")

    def impatient():
        waited, warning = one_turn()
        return waited >= 0.2 and warning == gpu_lock.SHARED

    with gpu_lock.turn() as mine:
        assert succeeds(forked(impatient))
    assert mine.warning == gpu_lock.SHARED
    assert not one_turn()[1]


def test_a_queue_that_cannot_be_used_is_a_warning(monkeypatch, tmp_path):
    monkeypatch.setenv(settings.LOCKS, str(tmp_path / "absent"))
    assert "absent cannot be used" in one_turn()[1]


def test_a_link_in_the_queues_place_is_not_followed(tmp_path):
    (tmp_path / "warpbook-gpu-pretend.card").symlink_to(tmp_path / "target")
    assert "cannot be used" in one_turn()[1] and not (tmp_path / "target").exists()


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_the_wait_must_be_seconds(monkeypatch, value):
    monkeypatch.setenv(settings.GPU_WAIT, value)
    with pytest.raises(WarpbookError, match="number of seconds"):
        one_turn()


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become other users")
def test_two_unix_users_queue_whatever_their_umask(monkeypatch):
    first, second = (pwd.getpwnam(name).pw_uid for name in ("daemon", "nobody"))

    def become(user):
        os.umask(0o077)
        os.setuid(user)

    def queues():
        become(second)
        return not one_turn()[1] and time.monotonic() > start + 1

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o1777)
        monkeypatch.setenv(settings.LOCKS, folder)
        start = time.monotonic()
        with someone_measuring(1, partial(become, first)):
            assert succeeds(forked(queues))
        assert {file.stat().st_uid for file in Path(folder).iterdir()} == {first}


def test_a_measurement_waits_with_a_message_that_is_not_stored(gpu):
    InteractiveShell.instance()
    try:
        with someone_measuring(4), capture_output() as shown:
            _, origin = obtain(REQUEST, dict)
    finally:
        InteractiveShell.clear_instance()
    assert str(origin) == f"measured now on {origin.gpu.name}" and not shown.stderr
    assert "waiting for the GPU" in shown.outputs[0].data["text/plain"]
    assert all(each.metadata[TRANSIENT] for each in shown.outputs) and not shown.outputs[-1].data


def test_a_shared_measurement_says_so_and_is_never_recorded(gpu, course, monkeypatch, capsys):
    monkeypatch.setenv(settings.GPU_WAIT, "0")
    with someone_measuring(60):
        this_gpu()
        assert not capsys.readouterr().err
        assert "perhaps spoiled" in str(obtain(REQUEST, dict)[1])
        assert gpu_lock.SHARED in capsys.readouterr().err
        monkeypatch.setenv(settings.RECORD_INTO, str(recordings.own_folder()))
        with pytest.raises(WarpbookError, match="is not recorded"):
            obtain(REQUEST, dict)
    assert not recordings.find(REQUEST.name)


def test_the_judge_uses_the_gpu_only_in_its_turn(monkeypatch):
    def work(card):
        with on_gpu.turn(card, []) as turn:
            now = time.monotonic()
        return on_gpu.timed_in([turn], Verdict("passed", str(now)))

    monkeypatch.setattr(on_gpu, "Card", StandIn)
    start = time.monotonic()
    with someone_measuring(0.5):
        verdict = on_gpu.ask(work, None, 1)
    assert float(verdict.message) > start + 0.5 and not verdict.spoiled
    monkeypatch.setenv(settings.GPU_WAIT, "0")
    with someone_measuring(60):
        verdict = on_gpu.ask(work, None, 1)
    assert verdict.spoiled and gpu_lock.SHARED in str(verdict)


@pytest.mark.slow
def test_waiting_in_a_child_uses_none_of_its_time():
    def task():
        gpu_lock.bus_id = lambda: "pretend"
        with isolation.stage(seconds=2), gpu_lock.turn() as turn:
            return turn.warning or "alone"

    with someone_measuring(10):
        assert isolation.run(task, repr, 60) == "alone"
