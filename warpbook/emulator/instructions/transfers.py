"""What all of TMA's copies have in common: they read now, and land when they are waited for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from warpbook.emulator.asynchrony.bulk_groups import BulkGroups
from warpbook.emulator.asynchrony.lifetimes import Lifetimes
from warpbook.emulator.asynchrony.mbarrier import MBarrier, Sent
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.faults import at
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.atomics import OPERATIONS
from warpbook.emulator.instructions.decoding import U64
from warpbook.emulator.memory import regions
from warpbook.emulator.memory.access import Access, Site
from warpbook.emulator.memory.happens_before import COPY_FROM, COPY_TO
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Listed, Threads, Values
from warpbook.models.boxes import CHUNK


@dataclass(frozen=True)
class Transfer:
    """One thread's copy. Its addresses are those of chunks, and its data is two words of each."""

    group: Group
    slot: int
    line: int
    operation: str = ""  # that combines it with what is there
    dtype: Any = None  # in which that is done
    senders: Values | None = None  # each chunk's slot, where it stands for several threads' copies

    def read(self, space: str, addresses: Values, completion: int) -> list[Values]:
        batch = self.group.batch
        if not len(addresses):
            return [np.zeros(0, U64)] * 2
        if space == "global":
            batch.traffic.count_bulk(self.line, "reads", addresses)
        else:
            self._hold(self.slot // batch.geometry.slots, completion)
        site = self._site(space, "reads", COPY_FROM, completion)
        return load_store.load(self.group, self._pieces(addresses), site, addresses, 0, U64)

    def to_shared(self, addresses: Values, words: list[Values], barrier: MBarrier) -> None:
        self.scatter(self._pieces(addresses), addresses, words, barrier)

    def scatter(
        self, threads: Threads, addresses: Values, elements: list[Values], barrier: MBarrier
    ) -> None:
        """To shared memory, from one thread or many. Until it lands, that memory holds garbage."""
        completion = barrier.completion()
        width = sum(uninitialised.parts(each)[0].itemsize for each in elements)
        site = replace(self._target("shared", completion), width=width, in_cluster=True)
        started = load_store.start_store(self.group, threads, site, addresses, elements)
        if any((access.threads.block != barrier.place.block).any() for access, _ in started):
            why = "The barrier must be in the block that receives the bytes"
            self.refuse("barrier", f"to one block, and names {barrier.place} of another. {why}")
        for access, bits in () if self.operation else started:
            access.write(
                [np.full(b.itemsize, regions.POISON, np.uint8).view(b.dtype) for b in bits]
            )
        self._hold(barrier.place.block, completion)
        barrier.send(Sent(self.slot, self.line, width * threads.count), self._landing(started))

    def to_global(self, sources: Values, targets: Values) -> None:
        batch = self.group.batch
        bulk = batch.part(BulkGroups).open(self.slot)
        if len(targets):
            words, site = (
                self.read("shared", sources, bulk.read),
                self._target("global", bulk.written),
            )
            batch.traffic.count_bulk(self.line, site.verb, targets)
            started = load_store.start_store(
                self.group, self._pieces(targets), site, targets, words
            )
            bulk.landings.append(self._landing(started))

    def refuse(self, kind: str, how: str) -> NoReturn:
        batch = self.group.batch
        message = f"{at(self.line)}, {batch.who(self.slot)} starts a copy {how}."
        slots = [batch.clocks.first_slot + self.slot]
        batch.faults.stop(kind, [self.line], slots, message, "bad-copy")

    def _pieces(self, addresses: Values) -> Listed:
        self.group.batch.limits.charge(len(addresses), passes=40)
        slots = np.full(len(addresses), self.slot) if self.senders is None else self.senders
        return Listed(self.group.threads.sets, slots)

    def _site(self, space: str, verb: str, starts: str, completion: int) -> Site:
        site = Site(self.line, space, verb, CHUNK, strong=verb == "updates", counted=False)
        return replace(site, starts=starts, completion=completion)

    def _target(self, space: str, completion: int) -> Site:
        return self._site(space, "updates" if self.operation else "writes", COPY_TO, completion)

    def _hold(self, block: int, completion: int) -> None:
        self.group.batch.part(Lifetimes).copy(block, self.slot, self.line, completion)

    def _landing(self, started: list[tuple[Access, list[Values]]]) -> Callable[[], None]:
        launch, size = self.group.batch.launch, sum(b.nbytes for _, bits in started for b in bits)
        launch.limits.reserve(size, "its copies in flight")

        def land() -> None:
            for access, bits in started:
                if self.operation:
                    self._combine(access, bits)
                else:
                    access.write(bits)
                if launch.follower:
                    launch.follower.accessing(access)
            launch.limits.reserve(-size, "")
            launch.changes += 1

        return land

    def _combine(self, access: Access, bits: list[Values]) -> None:
        threads, operation = access.threads, OPERATIONS[self.operation]
        given = np.stack([threads.each(each) for each in bits], axis=1).view(self.dtype)
        cells = access.region.items(self.dtype, access.start)
        places = threads.each(access.indices(self.dtype.itemsize))[:, None] + np.arange(
            given.shape[1]
        )
        for rows in np.arange(threads.count)[:, None] if access.collides else [slice(None)]:
            cells[places[rows]] = operation(cells[places[rows]], given[rows])
