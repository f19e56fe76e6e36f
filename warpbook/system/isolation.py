"""Runs a function in a child process, under limits on its time and memory.

A crash, a hang or a GPU fault then costs only that process. The function may be a lambda, or come
from a notebook: cloudpickle sends it by value. While it runs, it can use `stage` to set other
limits for a while, and to say what its result is to be if it never comes back.
"""

import gc
import math
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import cloudpickle
import psutil

from warpbook.errors import WarpbookError
from warpbook.system import processes
from warpbook.system.files import write_whole

T = TypeVar("T")
GIB = 1 << 30
_JOB, _STAGE, _RESULT = "job.pickle", "stage.pickle", "result.pickle"
_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Stop:
    """Why the child gave no result."""

    cause: Literal["time", "memory", "signal", "error", "cancelled"]
    detail: str  # such as "60 s", "4 GiB" or "it died of signal 9"
    output: str = ""  # all that it printed


@dataclass(frozen=True)
class _Stage:
    otherwise: Callable[[Stop], Any]
    seconds: float  # as it was stated
    deadline: float  # by time.monotonic(), which all processes share
    memory: float  # bytes
    waiting: str = ""  # what the child waits for, with the clock stopped


def run(
    task: Callable[[], T],
    otherwise: Callable[[Stop], T],
    seconds: float,
    memory: float = math.inf,
    *,
    doing: str = "",
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
    wrapper: Sequence[str] = (),
    cancelled: Callable[[], bool] = bool,
) -> T:
    """What the task returns or, if it is stopped, what `otherwise` makes of that.

    A WarpbookError of the task's is raised here. `folder` is the child's working folder. `wrapper`
    is a command that starts the child, such as a profiler's. If what that prints is the result, the
    task ends with `sys.exit()`, and `otherwise` is given the output.
    """
    now = _Stage(otherwise, seconds, time.monotonic() + seconds, memory)
    with tempfile.TemporaryDirectory() as name:
        post = Path(name)
        try:
            (post / _JOB).write_bytes(cloudpickle.dumps((task, now, os.getpid())))
        except (TypeError, cloudpickle.pickle.PicklingError) as error:
            raise WarpbookError(
                f"this runs in a process of its own, and something that it uses cannot be sent "
                f"there: {error}"
            ) from None
        main = f"import gc; gc.disable(); from {__name__} import serve; serve()"
        command = [*wrapper, sys.executable, "-P", "-c", main, name]
        with processes.running(command, variables, folder) as child:
            now, stop = _watch(child, post, now, doing, cancelled)
        if not (post / _RESULT).exists():
            found: T = now.otherwise(stop)
            return found
        found, raised = cloudpickle.loads((post / _RESULT).read_bytes())
    if raised:
        raise raised
    return found


def _watch(
    child: processes.Running, post: Path, now: _Stage, doing: str, cancelled: Callable[[], bool]
) -> tuple[_Stage, Stop]:
    """Wait until the child ends or passes a limit, and return the stage that it was in."""
    seen, shown = b"", ""

    def limit() -> Stop | None:
        nonlocal now, seen
        used = _memory_of(child.process.pid)  # first, so that it is never held to an earlier stage
        with suppress(FileNotFoundError):
            if (posted := (post / _STAGE).read_bytes()) != seen:
                now, seen = cloudpickle.loads(posted), posted
        if cancelled():
            return Stop("cancelled", "it was cancelled")
        if used > now.memory:
            return Stop("memory", f"{now.memory / GIB:.2g} GiB")
        if time.monotonic() > now.deadline and not now.waiting:
            return Stop("time", f"{now.seconds:g} s")
        return None

    def news() -> bool:
        return bool(limit()) or now.waiting != shown

    while not (stop := limit()) and (status := child.process.poll()) is None:
        shown = now.waiting
        child.wait(math.inf, doing and (shown or doing), news)
    if not (stop := stop or limit()):
        if status and status < 0:
            stop = Stop("signal", f"it died of signal {-status}")
        else:
            last_line = child.output.strip().rpartition("\n")[2][:300]
            stop = Stop("error", last_line or f"status {status}")
    return now, replace(stop, output=child.output)


def _memory_of(process: int) -> int:
    with suppress(psutil.Error):
        return int(psutil.Process(process).memory_info().rss)
    return 0


# The rest runs in the child. In any other process, `stage` and `waiting` do nothing.
_post = Path()
_stages: list[_Stage] = []


@contextmanager
def stage(
    otherwise: Callable[[Stop], Any] | None = None,
    seconds: float = math.inf,
    more_memory: float | None = None,
) -> Iterator[None]:
    """A part of the task with its own `otherwise`, less time, or its own allowance of memory."""
    if not _stages:
        yield
        return
    new = replace(_stages[-1], otherwise=otherwise or _stages[-1].otherwise)
    if (deadline := time.monotonic() + seconds) < new.deadline:
        new = replace(new, seconds=seconds, deadline=deadline)
    if more_memory is not None:
        new = replace(new, memory=_memory_of(os.getpid()) + more_memory)
        # Memory is not always handed back at once, so a larger allowance outlasts its stage.
        _stages[:] = [replace(each, memory=max(each.memory, new.memory)) for each in _stages]
    with _posted(new):
        yield


@contextmanager
def waiting(for_what: str) -> Iterator[None]:
    """Stop the clock. The caller has to bound this wait itself."""
    if not _stages:
        yield
        return
    start = time.monotonic()
    with _posted(replace(_stages[-1], waiting=for_what)):
        try:
            yield
        finally:
            waited = time.monotonic() - start
            _stages[:] = [replace(each, deadline=each.deadline + waited) for each in _stages]


@contextmanager
def _posted(new: _Stage) -> Iterator[None]:
    _stages.append(new)
    _publish()
    try:
        yield
    finally:
        _stages.pop()
        _publish()


def _publish() -> None:
    now = _stages[-1]
    write_whole(_post / _STAGE, cloudpickle.dumps(now))
    # In case the parent is killed. An alarm works even while a library keeps other threads out.
    left = max(0, now.deadline - time.monotonic()) + _GRACE_SECONDS
    signal.alarm(0 if now.waiting or math.isinf(left) else math.ceil(left))


def _end_with(parent: int) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def serve() -> None:
    global _post
    _post = Path(sys.argv[1])
    task, first, parent = cloudpickle.loads((_post / _JOB).read_bytes())
    gc.freeze()  # the collector was off for the imports, and need never look at what they made
    gc.enable()
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _stages.append(first)
    _publish()
    outcome: tuple[object, WarpbookError | None]
    try:
        outcome = task(), None
    except WarpbookError as error:
        outcome = None, error
    write_whole(_post / _RESULT, cloudpickle.dumps(outcome))
    sys.stdout.flush()
    os._exit(0)  # after a GPU fault, CuPy's clean-up would fail too
