"""Tells a racing read that matters from one whose value is thrown away.

A read often proves to be racing only when a later write comes, and by then its value has gone its
way unmarked. So a launch with such a race is run again. It takes the same steps at the same logical
times, and now knows which writes are to come. Each racing read's value is marked, as an
uninitialised one would be, and the race stands if a mark reaches memory, an address or a branch.
"""

from bisect import bisect
from collections.abc import Iterator
from typing import Any

import numpy as np

from warpbook.emulator.checks.race_log import Conflict, Race, RaceLog, Side, memory_of
from warpbook.emulator.checks.uninitialised import NEVER, UninitialisedReads, Words
from warpbook.emulator.faults import Faults
from warpbook.emulator.limits import Limits
from warpbook.emulator.memory.access import Access
from warpbook.emulator.threads import Values


class Settled(Exception):
    """Every race that the first run reported is real, so the second need not go on."""


class RacingReads(UninitialisedReads):
    """In a second run, marks stand for racing reads, one for each line, and for nothing else."""

    def __init__(
        self, faults: Faults, limits: Limits, first: RaceLog, real: dict[int, Race]
    ) -> None:
        super().__init__(faults)
        self._limits, self._first = limits, first
        self._real = real  # gathers the races that matter, by the read's line
        self._marks: dict[int, int] = {}
        self._races: dict[int, tuple[int, Race]] = {}  # for each mark, its line and an example

    def origin(self, line: int, slot: int, place: str, what: Words) -> int:
        return 0

    def report(self, marks: Values, outcome: str = "") -> None:
        for mark in self._races.keys() & np.unique(marks.ravel().view(np.uint8)).tolist():
            self._real.setdefault(*self._races[mark])
        if self._real.keys() >= self._first.read_lines():
            raise Settled

    def marks(self, read: Access, earlier: Conflict | None, dtype: Any) -> list[Values] | None:
        """For each element of a read, its marks. `earlier` is its conflict with past writes."""
        if read.line in self._real:
            return None
        conflicts = [*filter(None, [earlier]), *self._later(read)]
        if not conflicts:
            return None
        mark = self._marks.setdefault(read.line, min(len(self._marks) + 1, NEVER - 1))
        self._races.setdefault(mark, (read.line, conflicts[0].example))
        marks = np.zeros((read.threads.count, read.site.width), np.uint8)
        for racing, _ in conflicts:
            marks[racing.repeat(read.site.width // len(racing), axis=0).T] = mark
        return list(marks.view(f"u{dtype.itemsize}").T.copy())

    def _later(self, read: Access) -> Iterator[Conflict]:
        writes, width = self._first.late_writes.get(memory_of(read), []), read.site.width
        writes = writes[bisect(writes, read.time, key=lambda write: write.time) :]
        self._limits.charge(0, passes=len(writes) // 20)
        stop = read.start + read.pattern.span + width
        for write in writes:
            apart = read.time <= write.since or stop <= write.start or write.stop <= read.start
            if apart or (read.site.strong and write.site.strong):
                continue
            parts = np.arange(0, width, min(width, write.grain))[:, None]
            writers = write.against(read, read.start + read.threads.each(read.indices(1)) + parts)
            self._limits.charge(writers.size, passes=40)
            if (racing := writers >= 0).any():
                part, thread = np.argwhere(racing)[0].tolist()
                other = Side(
                    int(writers[part, thread]), write.line, write.site.told, write.site.volatile
                )
                spot = read.region.spot(read.offset(thread))
                yield Conflict(racing, Race(Side.of(read, thread), other, spot))
