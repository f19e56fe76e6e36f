"""A traced batch's mbarriers, which tell what has happened to them since they were last asked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from warpbook.emulator.asynchrony.mbarrier import MBarrier, Phase
from warpbook.emulator.asynchrony.mbarriers import MBarriers
from warpbook.emulator.batch import Batch
from warpbook.emulator.history import Barrier, Gauge, Signal
from warpbook.emulator.memory.access import Access
from warpbook.emulator.threads import Threads, Values
from warpbook.emulator.traced_memory import block_numbers, thread_numbers


class _Seen(NamedTuple):
    phase: Phase
    due: int
    promised: int
    sent: int


class TracedBarriers(MBarriers):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.used: dict[MBarrier, tuple[int, ...]] = {}  # by these threads, since `signals`
        self.passed: dict[MBarrier, tuple[int, ...]] = {}
        self._seen: dict[MBarrier, _Seen] = {}

    def create(self, access: Access, counts: Values) -> None:
        super().create(access, counts)
        self.used |= {each: () for each in self.by_address.values() if each not in self._seen}

    def find(self, *where: Any, **how: Any) -> Iterator[tuple[MBarrier, Threads]]:
        for barrier, threads in super().find(*where, **how):
            self.used[barrier] = thread_numbers(self._batch, threads)
            yield barrier, threads

    def pass_(self, barrier: MBarrier, threads: Threads, line: int) -> None:
        super().pass_(barrier, threads, line)
        self.passed[barrier] = thread_numbers(self._batch, threads)

    def signal(self, kind: str, barrier: MBarrier, threads: tuple[int, ...], number: int) -> Signal:
        block, region, offset = barrier.place
        spot, phase = region.spot(offset, is_barrier=True), barrier.phase
        name = spot.strip("`") if spot.startswith("`") else f"{region.name} + {offset}"
        named = Barrier(int(block_numbers(self._batch, block)), region.address + offset, name)
        gauge = Gauge(phase.number, phase.due, phase.promised, phase.sent)
        return Signal(kind, named, threads, number, gauge)

    def signals(self) -> list[Signal]:
        found = [
            self.signal(kind, barrier, threads, number)
            for barrier, threads in self.used.items()
            for kind, number in self._changes(barrier)
        ]
        found += [
            self.signal("passes", barrier, threads, 1 - barrier.phase.number % 2)
            for barrier, threads in self.passed.items()
        ]
        self.used, self.passed = {}, {}
        return found

    def _changes(self, barrier: MBarrier) -> Iterator[tuple[str, int]]:
        now, seen = barrier.phase, self._seen.get(barrier)
        self._seen[barrier] = _Seen(now, now.due, now.promised, now.sent)
        if seen is None:
            yield "starts", barrier.count
            return
        yield from _progress(seen)
        for number in range(seen.phase.number, now.number):
            if number > seen.phase.number:  # it began and ended in one instruction
                yield "arrivals", barrier.count
            yield "ends", number
        if now is not seen.phase:
            yield from _progress(_Seen(now, barrier.count, 0, 0))


def _progress(seen: _Seen) -> Iterator[tuple[str, int]]:
    phase = seen.phase
    changes = {
        "arrivals": seen.due - phase.due,
        "promise": phase.promised - seen.promised,
        "sent": phase.sent - seen.sent,
    }
    return ((kind, number) for kind, number in changes.items() if number)
