"""cp.async. Its data lands only at the wait, so that a missing wait shows."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from warpbook.emulator.asynchrony.mbarriers import MBarriers
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.decoding import BOOL, U32, Decoding, Step, handles
from warpbook.emulator.instructions.load_store import is_strong
from warpbook.emulator.memory import regions
from warpbook.emulator.memory.access import AsyncCopy, Site
from warpbook.emulator.memory.happens_before import NEEDS_NO_FENCE
from warpbook.emulator.ptx.syntax import Register
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values

_BYTE = np.dtype("u1")


@handles("cp")
def copy_async(d: Decoding) -> Step:
    d.need("async")
    match d.choice("commit_group", "wait_group", "wait_all"):
        case "commit_group":
            return _commit
        case "wait_all":
            return lambda group: _wait(group, -1)
        case "wait_group":
            allowed = d.reader(d.operands[0], U32)
            return lambda group: _wait(group, int(allowed(group)[0]))
    d.need("shared", "shared::cta")
    d.need("global")
    is_strong(d)
    size = int(getattr(d.operands[2], "value", 0))
    operands = d.operands[: -1 if ".L2::cache_hint" in d.instruction.opcode else None]
    last = operands[3] if len(operands) > 3 else operands[2]
    ignores = isinstance(last, Register) and last.bits == 1
    read_last = d.reader(last, BOOL if ignores else U32)
    (target, target_offset), (source, source_offset) = d.address(0), d.address(1)
    reading = Site(d.line, "global", "reads", size)
    writing = Site(d.line, "shared", "copies to", size, counted=False, completion=NEEDS_NO_FENCE)

    def step(group: Group) -> None:
        threads, batch = group.threads, group.batch
        wanted = np.where(read_last(group), 0, size) if ignores else read_last(group)
        words = _fetch(group, reading, threads.each(source(group)), source_offset, wanted)
        for chosen, access in load_store.locate(
            group, threads, writing, target(group), target_offset
        ):
            if shadow := batch.shadows.get(access.region):
                shadow.write(access, in_flight=True)
            access.write([np.full(4, regions.POISON, _BYTE).view(U32)] * (size // 4))
            if marks := batch.marks.get(access.region):
                marks.put(access, None)
            mine = words if chosen is None else words[:, chosen]
            commits = batch.commits[access.threads.slot]
            batch.copies.append(AsyncCopy(access, mine, commits, np.ones(len(commits), bool)))
            batch.limits.reserve(mine.nbytes + commits.nbytes, "its cp.async")

    return step


def _fetch(group: Group, site: Site, addresses: Values, offset: int, wanted: Values) -> Values:
    """[word, thread], with zeros after each thread's `wanted` bytes."""
    threads = group.threads
    wanted = threads.each(wanted)
    words = np.zeros((threads.count, site.width // 4), U32)
    if (reads := wanted > 0).any():
        pattern, lowest = group.batch.patterns.find(threads.where(reads), addresses[reads])
        if (region := group.batch.region(lowest + offset)) and region.space == "global":
            group.batch.traffic.count(site, site.line, region, pattern, lowest + offset)
    site = replace(site, counted=False)  # in parts, when some threads want only a few bytes
    if (whole := wanted >= site.width).any():
        some = threads.where(whole)
        elements = _load(group, some, site, addresses[whole], offset, U32)
        words[whole] = np.stack(elements, axis=1)
    for byte in range(int(wanted[~whole].max(initial=0))):
        part, one = ~whole & (wanted > byte), replace(site, width=1)
        (values,) = _load(group, threads.where(part), one, addresses[part], offset + byte, _BYTE)
        words.view(_BYTE)[part, byte] = values
    return words.T


def _load(
    group: Group, threads: Threads, site: Site, base: Values, offset: int, dtype: Any
) -> list[Values]:
    """What a racing read finds here is on its way to memory."""
    elements = load_store.load(group, threads, site, base, offset, dtype)
    if racing := group.batch.launch.racing_reads:
        bits, marks = zip(*map(uninitialised.parts, elements), strict=True)
        racing.report(np.concatenate(marks))
        return list(bits)
    return elements


def _commit(group: Group) -> None:
    group.batch.commits[group.threads.slot] += 1


def _wait(group: Group, allowed: int) -> None:
    """Land these threads' copies, except those of their newest `allowed` groups."""
    batch = group.batch
    due = np.zeros_like(batch.commits)
    due[group.threads.slot] = batch.commits[group.threads.slot] - allowed
    for copy in batch.copies:
        threads: Threads = copy.target.threads
        batch.limits.charge(threads.count, passes=4)
        if (lands := copy.waiting & (copy.commit < due[threads.slot])).any():
            _land(group, copy, lands)
    batch.copies = [copy for copy in batch.copies if copy.waiting.any()]


@handles("cp.async.mbarrier")
def arrive_when_copied(d: Decoding) -> Step:
    """The threads' earlier copies land when the barrier's phase ends."""
    d.need("arrive")
    d.space()
    counts, (base, offset) = d.has("noinc"), d.address(0)

    def step(group: Group) -> None:
        batch, line = group.batch, d.line or group.frame.line
        copies = list(batch.copies)
        for barrier, threads in batch.part(MBarriers).find(
            group.threads, base(group), offset, line
        ):
            barrier.phase.landings.append(partial(_land_early, group, copies, threads))
            barrier.arrive(threads, threads.count * counts, line)

    return step


def _land_early(group: Group, copies: list[AsyncCopy], threads: Threads) -> None:
    """They keep the time of their start, which the barrier orders before its waiters."""
    for copy in copies:
        if (lands := copy.waiting & np.isin(copy.target.threads.slot, threads.slot)).any():
            _land(group, copy, lands, copy.target.time)
    group.batch.copies = [copy for copy in group.batch.copies if copy.waiting.any()]


def _land(group: Group, copy: AsyncCopy, lands: Values, time: int = 0) -> None:
    access, copy.waiting = copy.target, copy.waiting & ~lands
    if not copy.waiting.any():
        group.batch.limits.reserve(-copy.words.nbytes - copy.commit.nbytes, "")
    if not lands.all():
        offsets = access.threads.each(access.pattern.offsets)[lands]
        pattern, lowest = group.batch.patterns.find(access.threads.where(lands), offsets)
        access = replace(access, pattern=pattern, start=access.start + lowest)
    time = time or access.clocks.timeline.tick(access.line, "writes", NEEDS_NO_FENCE)
    access = replace(access, time=time)
    if shadow := group.batch.shadows.get(access.region):
        shadow.note(access)
    access.write(list(copy.words[:, lands]))
    if follower := group.batch.launch.follower:
        follower.accessing(access)
    group.batch.launch.changes += 1
