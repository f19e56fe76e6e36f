"""Finds a batch's mbarriers by their addresses, and notices the waits that wait for nothing."""

from collections.abc import Iterator
from typing import NamedTuple, NoReturn

import numpy as np

from warpbook.emulator.asynchrony import neighbours
from warpbook.emulator.asynchrony.mbarrier import MBarrier, Place
from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import at
from warpbook.emulator.memory.access import Access, Site
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.memory.happens_before import COPY_TO, SLOT, TIME_SHIFT
from warpbook.emulator.threads import Threads, Values
from warpbook.models.hardware import WARP

SIZE = 8
_MOST_ARRIVALS = (1 << 20) - 1
_INTACT = b"mbarrier"  # what its bytes hold, to show if something writes over them


class _IdleWait(NamedTuple):
    """A wait that passed, though no phase had ended since its thread's last."""

    slot: int
    line: int
    barrier: MBarrier
    phase: int
    is_repeat: bool


class MBarriers:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self.by_address: dict[int, MBarrier] = {}  # with the block above bit 32
        self._idle: dict[tuple[int, MBarrier, bool], _IdleWait] = {}  # by warp first
        batch.clocks.blame_parity = self.blame_parity

    def create(self, access: Access, counts: Values) -> None:
        batch, threads, region = self._batch, access.threads, access.region
        access.write([np.frombuffer(_INTACT, np.uint64)])
        if marks := batch.marks.get(region):
            marks.put(access, None)
        offsets = threads.each(access.pattern.offsets) + access.start
        keys = threads.block << 32 | region.address + offsets
        for key, makers in threads.by(keys):
            first = int((keys == key).argmax())
            place = Place(key >> 32, region, int(offsets[first]))
            if not 1 <= (count := int(threads.each(counts)[first])) <= _MOST_ARRIVALS:
                slot = access.slot(first)
                message = (
                    f"{batch.faults.who(slot)} gives {place} a count of {count:,} "
                    f"{at(access.line)}. That is the number of arrivals in each phase, from 1 to "
                    f"{_MOST_ARRIVALS:,}. A copy's bytes are promised apart from it."
                )
                batch.faults.stop("barrier", [access.line], [slot], message, "bad-count")
            tag = access.time << TIME_SHIFT | access.slot(first)
            self.by_address[key] = MBarrier(batch, place, count, access.line, tag)
            self.by_address[key].informed = makers.bits
            batch.limits.charge(0, passes=10)

    def find(
        self,
        threads: Threads,
        base: Values,
        offset: int,
        line: int,
        in_cluster: bool = False,
        for_copy: bool = False,
    ) -> Iterator[tuple[MBarrier, Threads]]:
        """Each barrier that these addresses name, with the threads that name it."""
        batch, starts = self._batch, COPY_TO * for_copy
        site = Site(line, "shared", "updates", SIZE, in_cluster=in_cluster, starts=starts)
        reaching, addresses = neighbours.reach(batch, threads, site, line, base, offset)
        for key, own in threads.by(reaching.block << 32 | addresses):
            batch.limits.charge(own.count, passes=30)
            barrier = self.by_address.get(key) or self._refuse_unknown(own, key, line)
            self._check_intact(barrier, own, line)
            if own.bits & ~barrier.informed:
                self._check_informed(barrier, own, line)
            yield barrier, own

    def note_multicast(self, block: int, address: int, mask: int, line: int) -> None:
        """For the blocks of this one's cluster that it leaves out, in case they lack bytes."""
        size = self._batch.geometry.cluster_size
        for rank in (rank for rank in range(size) if not mask >> rank & 1):
            if barrier := self.by_address.get((block - block % size + rank) << 32 | address):
                barrier.left_out_by = (line, mask)

    def remove(self, barrier: MBarrier) -> None:
        place = barrier.place
        del self.by_address[place.block << 32 | place.region.address + place.offset]

    def pass_(self, barrier: MBarrier, threads: Threads, line: int) -> None:
        seen, now = barrier.last_seen_by(threads), barrier.phase.number
        if (seen or 0) == now:
            firsts = threads.slot[np.searchsorted(threads.warp, threads.warps)]
            for slot in firsts.tolist():
                idle = _IdleWait(slot, line, barrier, now, seen is not None)
                self._idle.setdefault((slot // WARP, barrier, idle.is_repeat), idle)
        barrier.pass_(threads)

    def blame_parity(self, slots: list[int] | None = None) -> Slip | None:
        """For a fault of these threads, or of any: a wait that should not have passed, if any.

        A producer's first wait for an empty stage is meant to. Such a barrier has no copies.
        """
        for (warp, barrier, is_repeat), idle in self._idle.items():
            is_theirs = slots is None or warp in {slot // WARP for slot in slots}
            if is_theirs and (is_repeat or barrier.has_had_copies):
                words = (
                    f"Check the parity {at(idle.line)}: {self._batch.who(idle.slot)} waited there "
                    f"for parity {1 - idle.phase % 2} while {barrier.place} was in phase "
                    f"{idle.phase}, so it went straight on"
                )
                return Slip("wrong-parity", words, (idle.line,))
        return None

    def _refuse_unknown(self, threads: Threads, key: int, line: int) -> NoReturn:
        batch, address = self._batch, key & 0xFFFFFFFF
        region, slot = batch.region(address), batch.slot(threads, 0)
        if region is None or not 0 <= address - region.address < region.size:
            message = (
                f"{batch.faults.who(slot)} uses a barrier {at(line)} that is not in shared memory."
            )
            batch.faults.stop("out-of-bounds", [line], [slot], message)
        message = (
            f"{batch.faults.who(slot)} uses {Place(0, region, address - region.address)} "
            f"{at(line)}, which has not been initialised. One thread must do that, and the others "
            "must then meet it at __syncthreads() or at a barrier of the cluster."
        )
        batch.faults.stop("uninitialised", [line], [slot], message, "before-init")

    def _check_intact(self, barrier: MBarrier, threads: Threads, line: int) -> None:
        batch, place = self._batch, barrier.place
        if place.region.data[place.index :][:SIZE].tobytes() != _INTACT:
            tag, slot = (
                batch.shadows[place.region].last_write(place.index, SIZE),
                batch.slot(threads, 0),
            )
            written, verb = batch.clocks.timeline.event(tag)
            message = (
                f"{batch.faults.who(slot)} uses {place} as a barrier {at(line)}, but "
                f"{batch.faults.who(tag & SLOT)} {verb} those bytes {at(written)}."
            )
            slots = [slot, tag & SLOT]
            batch.faults.stop("barrier", [line, written], slots, message, "overwritten")

    def _check_informed(self, barrier: MBarrier, threads: Threads, line: int) -> None:
        batch = self._batch
        fresh = threads.sets.of(threads.bits & ~barrier.informed)
        barrier.informed |= threads.bits
        if not (after := batch.clocks.ordered(np.array([barrier.tag]), fresh.slot)).all():
            slots = barrier.tag & SLOT, batch.slot(fresh, int(after.argmin()))
            one, other = map(batch.faults.who, slots)
            between = "__syncthreads()" if one.block == other.block else "barrier of the cluster"
            message = (
                f"{one} initialises {barrier.place} {at(barrier.line)}, and {other} uses it "
                f"{at(line)}, with no {between} between them."
            )
            batch.faults.add("race", [barrier.line, line], slots, message, "before-init")
