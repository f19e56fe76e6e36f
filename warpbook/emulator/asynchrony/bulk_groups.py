"""Copies from shared to global memory, which a thread commits in groups and later waits for."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.threads import Threads

_UNREAD = Slip(
    "unwaited-store",
    "before that copy is known to have read it. The thread that starts a copy must commit it, wait "
    "for its group, and then meet the other writers at a barrier",
)
_UNWRITTEN = Slip(
    "unwaited-store",
    "before that copy is known to have ended. Only `cp.async.bulk.wait_group` without `.read` says "
    "so, and only to threads that come after it",
)


@dataclass
class BulkGroup:
    number: int  # of its thread's commits before it
    read: int  # the completion of its reads
    written: int
    landings: list[Callable[[], None]] = field(default_factory=list)

    def land(self) -> None:
        while self.landings:
            self.landings.pop(0)()


class BulkGroups:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._commits = np.zeros(batch.launch.sets.slots, np.int64)
        self.unread: dict[int, deque[BulkGroup]] = defaultdict(deque)  # by slot, oldest first
        self._unwritten: dict[int, list[BulkGroup]] = defaultdict(list)
        batch.at_end.append(self._end)

    def open(self, slot: int) -> BulkGroup:
        """The group that the thread's next commit will close."""
        groups, add = self.unread[slot], self._batch.clocks.timeline.completions.add
        if not groups or groups[-1].number < self._commits[slot]:
            ends = add(lambda *_: _UNREAD), add(lambda *_: _UNWRITTEN)
            groups.append(BulkGroup(int(self._commits[slot]), *ends))
        return groups[-1]

    def commit(self, threads: Threads) -> None:
        self._commits[threads.slot] += 1

    def wait(self, threads: Threads, allowed: int, only_reads: bool) -> None:
        for slot in [slot for slot in self.unread if threads.bits >> slot & 1]:
            groups, unwritten, ended = self.unread[slot], self._unwritten[slot], []
            before = self._commits[slot] - allowed
            while groups and groups[0].number < before:
                unwritten.append(groups.popleft())
                unwritten[-1].land()
                ended.append(unwritten[-1].read)
            if not only_reads:
                ended += [each.written for each in unwritten if each.number < before]
                unwritten[:] = [each for each in unwritten if each.number >= before]
            self._batch.limits.charge(0, passes=10)
            self._batch.clocks.see_ended(ended, threads.sets.of(1 << slot))

    def _end(self, block: int) -> None:
        """`Lifetimes` reports those that nobody waited for."""
        for slot in [slot for slot in self.unread if slot // self._batch.geometry.slots == block]:
            for group in self.unread.pop(slot):
                group.land()
