"""Times work on the GPU: CUDA graphs between CUDA events, with the candidates taking turns."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from warpbook import device

SAMPLE_SECONDS = 2e-3  # a sample repeats a short kernel for about this long
MOST_REPEATS = 200
ROUNDS = 15
FEWEST_ROUNDS = 3  # when the candidates are so slow that ROUNDS would overrun
BUDGET_SECONDS = 2.5

Work = Callable[[], None]


def time_interleaved(works: Sequence[Work], warm_up_seconds: float) -> list[list[float]]:
    """Samples of each work's seconds a run. Each has already run once on the current stream."""
    samplers = [_Sampler(work) for work in works]
    round_seconds = sum(_seconds([sampler.queue for sampler in samplers]))
    if round_seconds < warm_up_seconds:  # an idle GPU needs a moment to raise its clock
        for _ in range(int(warm_up_seconds / round_seconds)):
            for sampler in samplers:
                sampler.queue()

    rounds = max(FEWEST_ROUNDS, min(ROUNDS, int(BUDGET_SECONDS / round_seconds)))
    # The order rotates, so that no candidate always runs first, or last, in a round.
    turns = [(r + i) % len(works) for r in range(rounds) for i in range(len(works))]
    samples: list[list[float]] = [[] for _ in works]
    for turn, seconds in zip(turns, _seconds([samplers[t].queue for t in turns]), strict=True):
        samples[turn].append(seconds / samplers[turn].repeats)
    return samples


def _seconds(works: Sequence[Work]) -> list[float]:
    """The GPU's time for each work. All are queued before any is awaited, to leave no gaps."""
    cuda = device.cupy().cuda
    events = [cuda.Event() for _ in range(len(works) + 1)]
    events[0].record()
    for work, after in zip(works, events[1:], strict=True):
        work()
        after.record()
    events[-1].synchronize()
    return [cuda.get_elapsed_time(a, b) / 1e3 for a, b in pairwise(events)]


class _Sampler:
    """Queues one sample: enough runs of the work, as one graph, to hide Python's launch cost."""

    def __init__(self, work: Work) -> None:
        (once,) = _seconds([work])
        self.repeats = min(MOST_REPEATS, math.ceil(SAMPLE_SECONDS / max(once, 1e-6)))
        cp = device.cupy()
        stream = cp.cuda.get_current_stream()
        # A graph keeps the addresses of the work's temporary arrays, so nothing else may get them.
        self._pool = cp.cuda.MemoryPool()
        with cp.cuda.using_allocator(self._pool.malloc):
            work()
            stream.begin_capture()
            try:
                for _ in range(self.repeats):
                    work()
            finally:
                self._graph: Any = stream.end_capture()

    def queue(self) -> None:
        self._graph.launch()
