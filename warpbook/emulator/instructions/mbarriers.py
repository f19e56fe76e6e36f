"""mbarrier: arrivals, promised bytes and waits. Also the fences that go with it."""

import numpy as np

from warpbook.emulator.asynchrony.mbarrier import MBarrier, Sent
from warpbook.emulator.asynchrony.mbarriers import SIZE, MBarriers
from warpbook.emulator.faults import at
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.decoding import (
    BOOL,
    U32,
    U64,
    UNTOUCHED,
    Decoding,
    Lack,
    Reader,
    Step,
    Wait,
    handles,
)
from warpbook.emulator.memory.access import Site
from warpbook.emulator.ptx.syntax import Literal
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values

_DUE_SHIFT = 32  # the state that an arrival returns: the phase's number, and the arrivals still due


class _Named:
    """An instruction's barrier, which may be another for each thread."""

    def __init__(self, d: Decoding, position: int) -> None:
        load_store.is_strong(d)
        self._in_cluster = not d.space() or d.in_cluster
        self._line, (self._base, self._offset) = d.line, d.address(position)

    def line(self, group: Group) -> int:
        return self._line or group.frame.line

    def each(self, group: Group) -> list[tuple[MBarrier, Threads]]:
        place = (self._base(group), self._offset, self.line(group), self._in_cluster)
        return list(group.batch.part(MBarriers).find(group.threads, *place))


def _places(group: Group, threads: Threads) -> Values:
    """Those of some of the group's threads, among them all."""
    return np.searchsorted(group.threads.slot, threads.slot)


def _total(group: Group, threads: Threads, read: Reader) -> int:
    return int(group.threads.each(read(group))[_places(group, threads)].sum())


@handles("mbarrier.init")
def initialise(d: Decoding) -> Step:
    d.space()
    site, count = (
        Site(d.line, "shared", "writes", SIZE, counted=False),
        d.reader(d.operands[1], U32),
    )
    base, offset = d.address(0)

    def step(group: Group) -> None:
        counts = group.threads.each(count(group))
        for chosen, access in load_store.locate(group, group.threads, site, base(group), offset):
            group.batch.part(MBarriers).create(access, counts if chosen is None else counts[chosen])

    return step


@handles("mbarrier.inval")
def invalidate(d: Decoding) -> Step:
    named = _Named(d, 0)

    def step(group: Group) -> None:
        for barrier, _ in named.each(group):
            group.batch.part(MBarriers).remove(barrier)

    return step


@handles("mbarrier.arrive", "mbarrier.arrive_drop")
def arrive(d: Decoding) -> Step:
    drops, promises = "_drop" in d.instruction.opcode, d.has("expect_tx")
    d.has("noComplete")
    named, write = _Named(d, 1), d.writer(d.operands[0], U64)
    number = d.reader((*d.operands, Literal(1))[2], U32)

    def step(group: Group) -> None:
        states, line = np.empty(group.threads.count, U64), named.line(group)
        for barrier, threads in named.each(group):
            total = _total(group, threads, number)
            if promises:
                barrier.promise(threads, total, line)
            count = threads.count if promises else total
            phase = barrier.arrive(threads, count, line, drops)
            due = phase.due + count - np.arange(threads.count) * (count // threads.count)
            states[_places(group, threads)] = due << _DUE_SHIFT | phase.number
        write(group, states)

    return step


@handles("mbarrier.pending_count")
def pending_count(d: Decoding) -> Step:
    return d.apply(lambda state: (state >> _DUE_SHIFT).astype(U32), U32, U64)


@handles("mbarrier.expect_tx", "mbarrier.complete_tx")
def count_bytes(d: Decoding) -> Step:
    promises = "expect_tx" in d.instruction.opcode
    named, size = _Named(d, 0), d.reader(d.operands[1], U32)

    def step(group: Group) -> None:
        for barrier, threads in named.each(group):
            total, line = _total(group, threads, size), named.line(group)
            if promises:
                barrier.promise(threads, total, line)
            else:
                barrier.send(Sent(int(threads.slot[0]), line, total))

    return step


@handles("mbarrier.try_wait", "mbarrier.test_wait")
def wait(d: Decoding) -> Wait:
    """Threads sleep here, and hear "not yet" only when no other thread can go on."""
    asked = d.reader(d.operands[2], U32 if d.has("parity") else U64)
    named, write = _Named(d, 1), d.writer(d.operands[0], BOOL)

    def ready(group: Group) -> Values:
        parities, ended = group.threads.each(asked(group)) & 1, np.empty(group.threads.count, bool)
        for barrier, threads in named.each(group):
            places = _places(group, threads)
            ended[places] = barrier.has_ended(parities[places])
        return ended

    def finish(group: Group, passed: bool) -> None:
        for barrier, threads in named.each(group) if passed else ():
            group.batch.part(MBarriers).pass_(barrier, threads, named.line(group))
        write(group, np.array([passed]))

    def lacks(group: Group) -> Lack:
        first = int(group.threads.slot[0])
        return next(_lack(*each) for each in named.each(group) if each[1].bits >> first & 1)

    return Wait(ready, finish, lacks, may_give_up=True)


def _lack(barrier: MBarrier, threads: Threads) -> Lack:
    phase = barrier.phase
    words = f"for phase {phase.number} of {barrier.place} to end (parity {phase.number % 2})"
    if not phase.due:
        line = phase.promises[0].line
        words += f", but only {phase.sent:,} of the {phase.promised:,} bytes promised {at(line)}"
        words, lines = f"{words} were ever sent", [line]
        if barrier.left_out_by:
            line, mask = barrier.left_out_by
            words += f". The multicast {at(line)} leaves this block out: its mask is {mask:#b}"
            lines.append(line)
        return Lack(words, "missing-bytes", tuple(lines))
    share = "all" if phase.due == barrier.count else f"{phase.due:,} of"
    count = f"{share} its {barrier.count:,} arrivals"
    words += f", and that still lacks {count if barrier.count > 1 else 'its one arrival'}"
    if phase.number > (barrier.last_seen_by(threads) or 0):
        missed = f"It never saw phase {phase.number - 1} end, so check its parity"
        return Lack(f"{words}. {missed}", "wrong-parity")
    is_new = (phase.number, phase.due) == (0, barrier.count)
    return Lack(words, UNTOUCHED if is_new else "deadlock")


@handles("fence.proxy")
def fence_proxies(d: Decoding) -> Step:
    """Only shared memory is checked for this fence."""
    is_async, space = d.has("async"), d.space()
    d.choice("alias", "tensormap::generic", "async::generic")
    d.choice("sync_restrict::shared::cluster", "sync_restrict::shared::cta")
    load_store.is_strong(d)
    if (is_async or "async::generic" in d.instruction.opcode) and space != "global":
        return lambda group: group.batch.clocks.fence_proxies(group.threads)
    return lambda group: None


@handles("fence.mbarrier_init")
def fence_initialisation(d: Decoding) -> Step:
    load_store.is_strong(d)
    return lambda group: None
