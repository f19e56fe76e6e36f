"""Times an attempt on the GPU so that only work which was checked can set its time."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from warpbook import device
from warpbook.exercises import on_gpu
from warpbook.exercises.capstone.operators import Operator
from warpbook.exercises.trial import GuardedTrial
from warpbook.exercises.verdict import RejectedError, Verdict
from warpbook.kernel import Launch
from warpbook.kernel.arguments import address
from warpbook.measuring.case import Case
from warpbook.measuring.timing import seconds_of, time_interleaved

LIMIT_SECONDS = 150
TIMED_RUNS = 3  # each needs a float64 reference of its own, on the CPU
LATE_HINT = (
    "Every launch must do the whole job from its arguments. A `__device__` variable keeps its "
    "value from one launch to the next."
)


class Card(on_gpu.Card):
    def __init__(self) -> None:
        super().__init__()
        self.gpu = device.local_gpu()

    def time_afresh(self, launch: Launch, old: Sequence[Any], new: Sequence[Any]) -> float:
        """Warm up on `old`, put `new` at the same addresses, and time one launch on that."""
        cp = device.cupy()
        places = [i for i, value in enumerate(old) if isinstance(value, np.ndarray)]
        buffers = {i: cp.asarray(old[i].base) for i in places}  # with their guard zones
        waiting = {i: cp.asarray(new[i].base) for i in places}
        args = list(old)
        for i, whole in buffers.items():
            args[i] = cp.ndarray(old[i].shape, old[i].dtype, whole.data + address(old[i]))
        work = launch.bind(args)
        with on_gpu.blaming_the_kernel():
            work()
            time_interleaved([work])
            work()  # with the copies, it keeps the GPU busy while Python queues the timed launch
            for i, whole in buffers.items():
                whole.data.copy_from_device_async(waiting[i].data, whole.nbytes, self._stream)
            (seconds,) = seconds_of([work])
        for i, whole in buffers.items():
            whole.get(out=new[i].base)
        return seconds


@dataclass(frozen=True)
class Job:
    operator: Operator
    launches: Sequence[tuple[Case, Launch]]  # the last is timed
    card: Card
    seconds: float

    def examine(self, running: on_gpu.Running) -> Verdict:
        trial = on_gpu.require_right(self.operator, self.launches, self.card, running)
        case, launch = self.launches[-1]
        times = []
        for _ in range(TIMED_RUNS):
            old, trial = trial.args, GuardedTrial(case)
            with running(case):
                times.append(self.card.time_afresh(launch, old, trial.args))
            again = partial(on_gpu.launch_on, self.card, running, launch, trial)
            try:
                trial.require_right(launch, again, ())
            except RejectedError as error:
                raise went_wrong(error.verdict, "a timed launch") from None
        return self._verdict(statistics.median(times))

    def _verdict(self, seconds: float) -> Verdict:
        gpu, case = self.card.gpu, self.operator.large
        bound = self.operator.bound(gpu)
        took = f"On {case} it takes {seconds * 1e6:,.1f} µs"
        # L2 may hold some of the inputs at the start, and some of the outputs at the end.
        if seconds < self.operator.bound(gpu, cached=2 * gpu.l2_bytes):
            message = (
                f"{took}, but the roofline of the {gpu.name} allows no less than "
                f"{bound * 1e6:,.1f} µs. The time is flagged, and does not count."
            )
            hint = "Look for work that is skipped, or done outside the timed launch."
            return Verdict("below-roofline", message, hint=hint, gpu=gpu.name)
        share = bound / seconds
        message = (
            f"{took}, which is {share:.{0 if share >= 0.1 else 1}%} of the roofline's speed (the "
            f"median of {TIMED_RUNS} checked launches on new inputs; measured now on {gpu.name})."
        )
        return Verdict("passed", message, seconds=seconds, gpu=gpu.name)


def run(operator: Operator, launches: Sequence[tuple[Case, Launch]]) -> Verdict:
    return on_gpu.ask(Job(operator, launches, Card(), LIMIT_SECONDS))


def went_wrong(verdict: Verdict, when: str) -> RejectedError:
    message = f"It was right at first, and wrong on {when} with new inputs. {verdict.message}"
    return RejectedError(
        Verdict("not-repeatable", message, listing=verdict.listing, hint=LATE_HINT)
    )
