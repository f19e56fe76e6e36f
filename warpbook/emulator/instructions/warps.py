"""What a warp's lanes, or a block's threads, do together: shuffles, votes and barriers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpbook.emulator.checks import uninitialised
from warpbook.emulator.faults import at
from warpbook.emulator.instructions.decoding import (
    BOOL,
    U32,
    Barrier,
    Collective,
    Decoding,
    Step,
    handles,
)
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values
from warpbook.models.hardware import WARP

_LANES = np.arange(WARP, dtype=U32)


def _collective(
    d: Decoding, compute: Callable[..., list[Values]], results: list[Any], *sources: Any
) -> Collective:
    """The operands are the results, then the sources, and last the mask of lanes."""
    d.need("sync")
    inputs = [d.reader(*pair) for pair in zip(d.operands[1:], (*sources, U32), strict=True)]
    outputs = [d.writer(*pair) for pair in zip(d.parts(0), results, strict=False)]
    return Collective(inputs[-1], inputs, compute, outputs)


def _members(threads: Threads, mask: Values) -> Values:
    members: Values = mask & threads.masks[threads.warp]
    return members


def _ballot(threads: Threads, flags: Values) -> Values:
    """For each thread, a bit for each lane of its warp."""
    packed = np.packbits(threads.by_warp(flags), axis=1, bitorder="little")
    return packed.view("<u4")[threads.row, 0]


@handles("shfl")
def shuffle(d: Decoding) -> Collective:
    mode = d.need("up", "down", "bfly", "idx")

    def compute(group: Group, values: Values, b: Values, c: Values, mask: Values) -> list[Values]:
        threads, lane = group.threads, group.threads.lane
        b, clamp, segment = (each.astype(np.int64) & 31 for each in (b, c, c >> 8))
        start = lane & segment
        limit = start | clamp & ~segment
        if mode == "idx":
            source = start | b & ~segment
        else:
            source = lane - b if mode == "up" else lane + b if mode == "down" else lane ^ b
        inside = source >= limit if mode == "up" else source <= limit
        source = np.where(inside, source, lane)
        if follower := group.batch.launch.follower:
            follower.shuffled(group, source)
        values = values if values.dtype.names else uninitialised.raw(values)
        result = threads.by_warp(values).take(threads.row * WARP + source)
        if not (present := _members(threads, mask) >> source & 1).all():
            first, line = int(present.argmin()), d.line or group.frame.line
            what = f"shuffles from lane {source[first]} {at(line)}, which is not taking part"
            origin = group.batch.uninitialised.origin(
                line, group.batch.slot(threads, first), "", what
            )
            garbage = uninitialised.marked(
                ~np.zeros(1, U32), uninitialised.filled(np.array([origin]), 4)
            )
            result = np.where(present, *uninitialised.alike(result, garbage))
        return [result, inside]

    collective = _collective(d, compute, [U32, BOOL], U32, U32, U32)
    collective.inputs[0] = d.copier(d.operands[1], U32)
    return collective


@handles("vote")
def vote(d: Decoding) -> Collective:
    mode = d.need("all", "any", "uni", "ballot")

    def compute(group: Group, flags: Values, mask: Values) -> list[Values]:
        members = _members(group.threads, mask)
        yes = _ballot(group.threads, flags) & members
        every, some = yes == members, yes != 0
        return [{"all": every, "any": some, "uni": every | ~some, "ballot": yes}[mode]]

    return _collective(d, compute, [d.dtype], BOOL)


@handles("match")
def match(d: Decoding) -> Collective:
    mode = d.need("any", "all")

    def compute(group: Group, values: Values, mask: Values) -> list[Values]:
        threads = group.threads
        rows, members = threads.by_warp(values), _members(threads, mask)
        equal = np.packbits(rows[:, :, None] == rows[:, None, :], axis=2, bitorder="little")
        alike = equal.view("<u4")[threads.row, threads.lane, 0] & members
        group.batch.limits.charge(threads.count, passes=WARP)
        return [alike] if mode == "any" else [members * (alike == members), alike == members]

    return _collective(d, compute, [U32, BOOL], d.dtype)


@handles("redux")
def reduce(d: Decoding) -> Collective:
    limits = np.iinfo(d.dtype)
    operations = {
        "add": (np.add, 0),
        "min": (np.minimum, limits.max),
        "max": (np.maximum, limits.min),
        "and": (np.bitwise_and, limits.max),
        "or": (np.bitwise_or, 0),
        "xor": (np.bitwise_xor, 0),
    }
    operation, neutral = operations[d.need(*operations)]

    def compute(group: Group, values: Values, mask: Values) -> list[Values]:
        threads = group.threads
        counted = _members(threads, mask)[:, None] >> _LANES & 1 == 1
        rows = threads.by_warp(values)[threads.row]
        group.batch.limits.charge(threads.count, passes=4 * WARP)
        return [operation.reduce(rows, 1, values.dtype, initial=neutral, where=counted)]

    return _collective(d, compute, [d.dtype], d.dtype)


@handles("elect")
def elect(d: Decoding) -> Collective:
    def compute(group: Group, mask: Values) -> list[Values]:
        members = _members(group.threads, mask)
        lowest = np.bitwise_count((members & -members) - 1).astype(U32)
        return [lowest, lowest == group.threads.lane]

    return _collective(d, compute, [U32, BOOL])


@handles("activemask")
def active_mask(d: Decoding) -> Step:
    write = d.writer(d.operands[0], U32)
    return lambda group: write(group, group.threads.masks[group.threads.warp])


def _join_lanes(group: Group, mask: Values) -> list[Values]:
    group.batch.clocks.join_lanes(group.threads, mask)
    return []


@handles("bar", "barrier")
def barrier(d: Decoding) -> Collective | Barrier:
    d.has("cta")
    aligned = d.has("aligned") or d.root == "bar"
    kind = d.need("warp", "sync", "arrive", "red")
    if kind == "warp":
        d.need("sync")
        mask = d.reader(d.operands[0], U32)
        return Collective(mask, [mask], _join_lanes, [])
    name, *count = (d.reader(o, U32) for o in (d.operands[1:-1] if kind == "red" else d.operands))
    if kind != "red":
        return Barrier(name, count[0] if count else None, kind == "sync", aligned)
    mode = d.need("popc", "and", "or")
    read, write = d.reader(d.operands[-1], BOOL), d.writer(d.operands[0], d.dtype)

    def tally(group: Group, ayes: Values, voters: Values) -> None:
        write(group, {"popc": ayes.astype(U32), "and": ayes == voters, "or": ayes > 0}[mode])

    return Barrier(name, count[0] if count else None, True, aligned, read, tally)
