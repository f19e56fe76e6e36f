"""Describes and collects a launch's races, with what `racing_reads` needs to run it again."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warpbook.emulator.faults import Fault, Faults, at
from warpbook.emulator.memory.access import Access
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.memory.happens_before import COPY_TO
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP

_MOST_KEPT = 64 << 20  # bytes, for the writes that race with earlier reads
_ENTRY_BYTES = 8 << 10  # what each counts for besides its arrays, which bounds their number too
_REFILL = Slip(
    "early-refill",
    "with no barrier between them. Every reader must release a stage before it is filled again",
)


class Side(NamedTuple):
    """One of the two accesses of a race."""

    slot: int
    line: int
    verb: str
    volatile: bool = False

    @classmethod
    def of(cls, access: Access, thread: int) -> "Side":
        return cls(access.slot(thread), access.line, access.site.told, access.site.volatile)


@dataclass(frozen=True)
class Race:
    first: Side
    second: Side
    spot: str
    in_flight: bool = False  # the first is a cp.async that has not landed
    lacks_fence: bool = False  # and nothing else
    slip: Slip | None = None  # where TMA, wgmma or a cluster is involved
    parity: Slip | None = None  # a wait of one of the threads that should not have passed

    @property
    def read_line(self) -> int | None:
        """None when both accesses write."""
        return next((each.line for each in (self.first, self.second) if each.verb == "reads"), None)

    def add_to(self, faults: Faults) -> None:
        first, second = self.first, self.second
        one, other = faults.who(first.slot), faults.who(second.slot)
        verb = "starts another copy to" if first.verb == second.verb == COPY_TO else second.verb
        message = (
            f"{one} {first.verb} {self.spot} {at(first.line)}, and {other} {verb} it "
            f"{at(second.line)}, {self._gap(one.block == other.block)}"
        )
        if second.volatile and not self.in_flight:
            message += ". `volatile` makes each access happen, but makes no thread wait"
        slip = self.parity or self._slip or Slip("", "")
        message += f". {slip.words}" if self.parity else ""
        lines, slots = (first.line, second.line, *slip.lines), (first.slot, second.slot)
        faults.add("race", lines, slots, f"{message}.", slip.detail)

    @property
    def _slip(self) -> Slip | None:
        is_refill = (self.first.verb, self.second.verb) == ("reads", COPY_TO)
        return self.slip or (_REFILL if is_refill else None)

    def _gap(self, same_block: bool) -> str:
        first, second = self.first, self.second
        if self._slip:
            return self._slip.words.partition(". ")[0] if self.parity else self._slip.words
        if self.in_flight:
            return "before that cp.async has been waited for"
        if first.line == second.line and first.verb == second.verb:
            return "with another value. Give each thread its own place, or use an atomic"
        if first.line == second.line and {first.verb, second.verb} == {"reads", "writes"}:
            if not same_block:
                return "and nothing orders two blocks. Use an atomic"
            return (
                "with nothing to order them. Use an atomic, or read, wait at a barrier, then write"
            )
        if self.lacks_fence and not same_block:
            return "with an atomic or a flag between them, but no __threadfence()"
        if not same_block:
            return "and nothing orders two blocks. Use an atomic, or a second launch"
        if first.slot // WARP == second.slot // WARP:
            return "with no __syncthreads() or __syncwarp() between them"
        return "with no __syncthreads() between them"


class Conflict(NamedTuple):
    """Where one instruction's access races, and an example."""

    racing: Values  # [part of the access, thread]
    example: Race


class LateWrite:
    """A write that raced with earlier reads, with what it takes to recognise all of those."""

    def __init__(self, access: Access, cells: Values, grain: int, racing: Values) -> None:
        """`cells` and `racing` are [cell, thread]."""
        self.site, self.line, self.time, self.grain = access.site, access.line, access.time, grain
        self.start, self.stop = access.start, access.start + access.pattern.span + access.site.width
        threads, self._warps = access.threads, access.clocks.siblings
        cells = np.broadcast_to(cells, racing.shape)[racing] + access.start // grain
        order = np.argsort(cells, kind="stable")
        writers = np.nonzero(racing)[1][order]
        self._cells, self._rows = cells[order], threads.row[writers]
        self._slots = threads.slot[writers] + access.clocks.first_slot
        self._seen = access.clocks.seen_by(threads.warps)
        # Other blocks' reads are ordered by no barrier.
        self.since = int(self._seen.min()) if access.region.space == "shared" else 0
        self.size = 3 * cells.nbytes + self._seen.nbytes + _ENTRY_BYTES

    def against(self, read: Access, offsets: Values) -> Values:
        """For each [byte, thread] that is read, the slot of a writer that races with it, or -1."""
        cells, slots = offsets // self.grain, read.threads.slot + read.clocks.first_slot
        first, stop = (np.searchsorted(self._cells, cells, side) for side in ("left", "right"))
        writer, row = self._slots.take(first, mode="clip"), self._rows.take(first, mode="clip")
        warp = slots // WARP
        same_block = writer // WARP // self._warps == warp // self._warps
        ordered = (writer == slots) | same_block & (
            read.time <= self._seen[row, warp % self._warps]
        )
        other = np.where(ordered, self._slots.take(stop - 1, mode="clip"), writer)
        return np.where((stop - first > 1) | (stop > first) & ~ordered, other, -1)


def memory_of(access: Access) -> Hashable:
    """Names the same bytes in every run of a launch."""
    region = access.region
    return region.address, access.clocks.first_slot if region.owner else 0


class RaceLog:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self.reported: dict[Fault, Race] = {}
        self.late_writes: dict[Hashable, list[LateWrite]] = defaultdict(list)
        self.room = _MOST_KEPT  # once it is used up, some late writes are missing
        self.writes_only = False  # in a second run, where a read is judged by its value

    def report(self, race: Race) -> None:
        if not (self.writes_only and race.read_line is not None):
            before = len(self._faults)
            race.add_to(self._faults)
            self.reported.update(dict.fromkeys(self._faults.all()[before:], race))

    def read_lines(self) -> set[int]:
        return {race.read_line for race in self.reported.values() if race.read_line is not None}

    def keep(self, access: Access, cells: Values, grain: int, racing: Values) -> None:
        if self.room > 0 and not self.writes_only:
            write = LateWrite(access, cells, grain, racing)
            self.late_writes[memory_of(access)].append(write)
            self.room -= write.size
