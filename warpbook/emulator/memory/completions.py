"""Who has seen the end of each piece of asynchronous work.

The accesses of TMA and wgmma go on after their instruction. They are ordered only before a thread
that has waited for their end, or that comes after such a thread.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpbook.emulator.limits import Limits
from warpbook.emulator.threads import Values


class Slip(NamedTuple):
    """What is missing between two accesses."""

    detail: str  # for Fault.detail
    words: str  # that end the race's sentence
    lines: tuple[int, ...] = ()  # to blame, besides those of the accesses


Explanation = Callable[[bool], Slip]  # given whether what came too early is a write


class Completions:
    """A row for each phase or committed group, and a column for each warp of a cluster."""

    def __init__(self, warps: int, limits: Limits) -> None:
        self._limits = limits
        self._explanations: list[Explanation] = []
        self.tags: Values = np.zeros((1, warps), np.int64)  # of its first wait that saw the end
        self.lanes: Values = np.zeros((1, warps), np.uint32)  # those that have waited

    def add(self, explain: Explanation) -> int:
        """A new row's number, from 1."""
        self._explanations.append(explain)
        if len(self._explanations) == len(self.tags):
            self._limits.reserve(self.tags.nbytes + self.lanes.nbytes, "its waits")
            self.tags, self.lanes = (
                np.concatenate([each, np.zeros_like(each)]) for each in (self.tags, self.lanes)
            )
        return len(self._explanations)

    def see(self, numbers: list[int], columns: Values, tags: Values, lanes: Values) -> None:
        cells = np.array(numbers)[:, None], columns
        self.tags[cells] = np.where(self.tags[cells], self.tags[cells], tags)
        self.lanes[cells] |= lanes

    def explain(self, number: int, writes: bool) -> Slip:
        return self._explanations[number - 1](writes)
