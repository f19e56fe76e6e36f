"""Runs a few blocks of a launch, and logs what they do, for an estimate of its time.

It looks for no races, jumps over most trips of long loops, and changes none of the arrays.
"""

import mmap
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from warpbook.emulator import arguments
from warpbook.emulator.batch import LaunchState
from warpbook.emulator.faults import Fault, Stopped, at
from warpbook.emulator.launching import run_batches
from warpbook.emulator.memory.access import Access
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.program import Program
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.registers import Group
from warpbook.emulator.skipping import MisledError, Skipper, ends_by_data
from warpbook.emulator.threads import Geometry, Threads, Values
from warpbook.errors import TooBigError

_WORK = 1.0  # of the emulator's limit
_MOST_INSTRUCTIONS = 600_000  # each for many threads at once. They take a few seconds
_PAGE = 1 << 14  # bytes


class Ran(NamedTuple):
    block: BasicBlock
    threads: Threads
    first_block: int  # of the threads' batch, by its place in the sample


class Skip(NamedTuple):
    """The events from `start` up to here stand for so many times as many more."""

    start: int
    times: float


@dataclass
class Log:
    geometry: Geometry
    events: list[Ran | Access | Skip] = field(default_factory=list)
    stopped_by: Fault | None = None
    has_printed: bool = False

    def weights(self) -> Values:
        """How many times each event happens in the real launch."""
        weights = np.ones(len(self.events))
        for place, event in enumerate(self.events):
            if isinstance(event, Skip):
                weights[event.start : place] *= 1 + event.times
        return weights


class _Copy:
    """Takes the place of an array's bytes, and fetches each page when it is first used."""

    def __init__(self, region: Region, source: Values) -> None:
        """A `source` that is shorter than the array is repeated."""
        self._source, self._has = source, np.zeros(region.size // _PAGE + 1, bool)
        self._data = np.frombuffer(mmap.mmap(-1, len(self._has) * _PAGE), np.uint8)
        region.data = self._data[: region.size]

    def fetch(self, access: Access) -> None:
        first, last = access.start // _PAGE, (access.start + access.pattern.span) // _PAGE
        if self._has[first : last + 1].all():
            return
        pages = (access.pattern.offsets + access.start) // _PAGE
        for page in np.unique(pages[~self._has[pages]]).tolist():
            part = self._source[page * _PAGE % len(self._source) :][:_PAGE]
            self._data[page * _PAGE :][: len(part)] = part
        self._has[pages] = True


class _Observer:
    def __init__(self, geometry: Geometry, skips: bool) -> None:
        self.log, self.copies = Log(geometry), dict[Region, _Copy]()
        self.has_skipped, self._skips = False, skips
        self._skippers: dict[Loop, Skipper] = {}
        self._instructions, self.trips = 0, Counter[Loop]()

    def ran(self, block: BasicBlock, threads: Threads, first_block: int) -> None:
        if block.instructions:
            self.log.events.append(Ran(block, threads, first_block))
            self._instructions += len(block.instructions)
        if self._instructions > _MOST_INSTRUCTIONS:
            raise TooBigError

    def accessing(self, access: Access) -> None:
        if copy := self.copies.get(access.region):
            copy.fetch(access)
        if access.region.space in ("global", "shared", "local"):
            self.log.events.append(access)

    def entered(self, loop: Loop) -> None:
        if self._skips and not ends_by_data(loop):
            self._skippers[loop] = Skipper(loop)

    def ended_trip(self, loop: Loop, group: Group) -> None:
        skipper, events = self._skippers.get(loop), self.log.events
        self.trips[loop] += 1
        if not (skipper and skipper.watch(group, len(events), self._instructions)):
            return
        start, others = skipper.trips[0].events, ~group.threads.bits
        alone = not any(isinstance(e, Ran) and e.threads.bits & others for e in events[start:])
        if skipped := alone and skipper.jump(group):
            events.append(Skip(start, skipped / (len(skipper.trips) - 1)))
            self.has_skipped = True
        skipper.start_again(bool(skipped) or not alone)


def observe(
    program: Program,
    source: str,
    geometry: Geometry,
    shared_mem: int,
    values: Sequence[Any],
    contents: Mapping[int, Values],
) -> Log:
    """`contents` has, by an argument's position, values to repeat in place of that array's own."""

    def attempt(skips: bool) -> Log:
        launch = LaunchState(program, geometry, int(shared_mem), source, _WORK)
        launch.observer = observer = _Observer(geometry, skips)
        arguments.bind(launch, program.kernel.parameters, values)
        for region in launch.regions.values():
            if region.arguments:
                piece = contents.get(region.arguments[0][0], region.data)
                observer.copies[region] = _Copy(region, piece.reshape(-1).view(np.uint8))
        try:
            with np.errstate(all="ignore"):
                deque(run_batches(launch, program, source), maxlen=0)
        except TooBigError:
            raise TooBigError(_too_long(observer.trips)) from None
        except (Stopped, MisledError):
            if observer.has_skipped:  # which may be what led it astray
                return attempt(skips=False)
            observer.log.stopped_by = launch.faults.all()[-1]
        observer.log.has_printed = bool(launch.printed)
        return observer.log

    return attempt(skips=True)


def _too_long(trips: Counter[Loop]) -> str:
    said = "even a few of its blocks are too much work for the emulator."
    for loop, count in trips.most_common(1):
        said += (
            f" The loop {at(loop.line)} had gone round {count:,} times, as compiled. Check that it "
            "ends. A long loop has an estimate only if a counter with a fixed step decides its end."
        )
    return said
