"""Jumps over most of a long loop's trips, for a launch whose results nobody will read.

A few trips are watched. An integer that grew by the same step on each of them is a counter or a
pointer, and is moved on by that step for each trip that is left out. All else keeps its value.
A loop that the data may end is run in full.
"""

import functools
import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from warpbook.emulator.checks.uninitialised import raw
from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.flow import Loop
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.registers import NEVER_SET, Group
from warpbook.emulator.threads import Values

# So many trips are enough to watch, if they ran so many instructions. Cheap trips are watched for
# longer, since a thread that walks along an array meets a new 128-byte line only every 32 floats.
_ENOUGH = {2: 8000, 4: 4000, 8: 1000, 32: 0}
_INSTRUCTIONS = 16000  # to spend on watching a loop whose trips may differ, at several places
_MOST_PLACES = 8


class MisledError(Exception):
    """A loop did not go on as the watched trips suggested."""


@dataclass(frozen=True)
class Trip:
    """How things stood at the end of a trip."""

    events: int  # in the log
    instructions: int  # run so far
    registers: dict[int, Values]
    gaps: dict[Instruction, Values]  # between the two sides of each test for leaving


@dataclass
class Skipper:
    """Watches one loop, from when threads enter it."""

    loop: Loop
    trips: list[Trip] = field(default_factory=list)
    _threads: int = 0
    _left: float = math.inf  # after the last jump
    _longest: int = 0  # jump

    @cached_property
    def _carried(self) -> list[int]:
        """The registers that one trip hands to the next."""
        written = 0
        for block in self.loop.blocks:
            written |= block.writes
        bits = written & self.loop.header.live_in
        return [number for number in range(bits.bit_length()) if bits >> number & 1]

    def watch(self, group: Group, events: int, instructions: int) -> bool:
        """Note the end of a trip. True when enough of them have been seen."""
        if group.threads.bits != self._threads:  # this trip's tests include threads that have left
            self._threads, self.trips, self._left = group.threads.bits, [], math.inf
            return False
        compared = group.batch.limits.loops[self.loop].compared
        gaps = {test: a.astype(np.float64) - b for test, (a, b) in compared.items()}
        whole = {n: group[n] for n in self._carried if group[n] is not NEVER_SET}
        registers = {n: raw(values) for n, values in whole.items() if values.dtype.kind in "iu"}
        self.trips.append(Trip(events, instructions, registers, gaps))
        ran = instructions - self.trips[0].instructions
        return ran >= _ENOUGH.get(len(self.trips) - 1, math.inf)

    def jump(self, group: Group) -> int:
        """Move the registers on, and return how many trips that leaves out. It may be none."""
        watched, left = len(self.trips) - 1, self._trips_left()
        if self._left < left < math.inf:
            raise MisledError
        if not watched < left < math.inf:
            return 0
        self._longest = self._longest or math.ceil(left / self._places())
        count = min(int(left) - 1, self._longest)
        for number, values in self.trips[-1].registers.items():
            step = _step([trip.registers.get(number) for trip in self.trips])
            if step is not None and step.any():
                group[number] = values + step * np.array(count).astype(step.dtype)
                group.written |= 1 << number
        self._left = left - count
        return count

    def start_again(self, jumped: bool) -> None:
        if jumped or len(self.trips) > max(_ENOUGH):
            self.trips = []

    def _places(self) -> int:
        """Trips can differ if the body has branches, as where an inner loop gets ever longer."""
        branches = sum(len(block.successors) > 1 for block in self.loop.blocks)
        if self.loop.nested or branches <= 1:
            return 1
        ran = self.trips[-1].instructions - self.trips[0].instructions
        return max(1, min(_MOST_PLACES, _INSTRUCTIONS // ran))

    def _trips_left(self) -> float:
        """Until a counter takes the first thread out. Infinite if something else might sooner."""
        left = math.inf
        for test, gap in self.trips[-1].gaps.items():
            step = _step([trip.gaps.get(test) for trip in self.trips])
            if step is None or (step % 1).any():
                return math.inf
            gap, step = np.broadcast_arrays(gap, step)
            if (closing := (step != 0) & (gap * step <= 0)).any():
                left = min(left, float((-gap[closing] // step[closing]).min()))
        return left


@functools.lru_cache(maxsize=256)
def ends_by_data(loop: Loop) -> bool:
    """Whether a way out depends on what a trip finds at an address that changes, as a search's."""
    body = [each for block in loop.blocks for each in block.instructions]
    written = {number for each in body for number in flow.results(each)}
    found: set[int] = set()
    known = -1
    while known < (known := len(found)):
        for each in body:
            sources = flow.sources(each)
            reads = each.root == "atom" or (each.root == "ld" and written.intersection(sources))
            if reads or found.intersection(sources):
                found.update(flow.results(each))
    guards = (block.instructions[-1].guard for block in loop.exits if block.instructions)
    return any(guard and guard.number in found for guard in guards)


def _step(values: list[Values | None]) -> Values | None:
    """What is added from each to the next, if that is always the same."""
    known = [each for each in values if each is not None]
    if len(known) < len(values) or len({len(each) for each in known} - {1}) > 1:
        return None
    steps = np.diff(np.broadcast_arrays(*known), axis=0)
    first: Values = steps[0]
    return first if (steps == first).all() else None
