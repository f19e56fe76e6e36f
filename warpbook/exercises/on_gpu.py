"""Judges an answer on the GPU, in a child process, so that a fault or a hang costs only that."""

import pickle
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from warpbook import device, processes
from warpbook.errors import GpuFaultError, UnavailableError
from warpbook.exercises.exercise import Exercise
from warpbook.exercises.verdict import Verdict
from warpbook.kernel import Launch
from warpbook.kernel.arguments import address
from warpbook.measuring.case import Case
from warpbook.measuring.timing import time_interleaved

LIMIT_SECONDS = 60
JOB, RUNNING, VERDICT = "job.pickle", "running.txt", "verdict.pickle"  # in the child's folder


class Card:
    """Everything that the child asks of a GPU. The parent makes it, and the child opens it."""

    def __init__(self) -> None:
        self.index = device.cupy().cuda.runtime.getDevice()
        self.name = device.local_gpu().name

    def open(self) -> None:
        cp = device.cupy()
        cp.cuda.Device(self.index).use()
        self._stream = cp.cuda.Stream()  # timing cannot capture a graph on the default one
        self._stream.use()

    def run(self, launch: Launch, args: Sequence[Any]) -> None:
        with self._bound(launch, args) as work:
            work()

    def time(self, launch: Launch, args: Sequence[Any]) -> float:
        with self._bound(launch, args) as work:
            return statistics.median(time_interleaved([work])[0])

    @contextmanager
    def _bound(self, launch: Launch, args: Sequence[Any]) -> Iterator[Callable[[], None]]:
        """The launch, on copies of NumPy arrays and of the guard zones that they are views into.

        The GPU only copies, since CuPy would spend half a minute compiling for anything more.
        """
        cp, there, copies = device.cupy(), list(args), []
        for i, array in enumerate(args):
            if isinstance(array, np.ndarray):
                whole = cp.asarray(array.base)
                there[i] = cp.ndarray(array.shape, array.dtype, whole.data + address(array))
                copies.append((whole, array.base))
        work = launch.bind(there)
        with _blaming_the_kernel():
            yield work
            self._stream.synchronize()
        for whole, host in copies:
            whole.get(out=host)


@contextmanager
def _blaming_the_kernel() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not hasattr(error, "status"):  # only CUDA's own errors have one
            raise
        raise GpuFaultError(str(error)) from None


@dataclass(frozen=True)
class Job:
    exercise: Exercise
    launches: Sequence[tuple[Case, Launch]]  # the last is timed
    card: Card
    seconds: float


def run(exercise: Exercise, launches: Sequence[tuple[Case, Launch]]) -> Verdict:
    """The GPU's verdict. A failure that is not the answer's is raised as UnavailableError."""
    job = Job(exercise, launches, Card(), LIMIT_SECONDS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / JOB).write_bytes(pickle.dumps(job))
        command = [sys.executable, "-P", "-m", "warpbook.exercises.child", name]
        ended = processes.run(command, job.seconds, "judging on the GPU")
        if ended.status == 0 and (folder / VERDICT).exists():
            verdict: Verdict = pickle.loads((folder / VERDICT).read_bytes())
            return verdict
        case = (folder / RUNNING).read_text("utf-8") if (folder / RUNNING).exists() else ""

    if case and ended.status is None:
        return Verdict(
            "hang",
            f"On {case}, the {job.card.name} had not finished after {job.seconds:g} s, so the "
            "launch was stopped.",
            hint="Look for a loop that never ends at this size, or a few threads doing it all.",
        )
    if case and ended.status and ended.status < 0:
        message = f"On {case}, the process that ran the kernel died of signal {-ended.status}."
        return Verdict("gpu-fault", message)
    if ended.status is None:
        raise UnavailableError(f"its process did not finish in {job.seconds:g} s")
    said = ended.output.strip().rpartition("\n")[2][:300] or f"status {ended.status}"
    raise UnavailableError(f"its process failed ({said})")
