"""Warp collectives: lanes wait at a shuffle, a vote or a matrix instruction for each other."""

from collections.abc import Sequence

import numpy as np

from warpbook.emulator.checks import uninitialised
from warpbook.emulator.faults import at
from warpbook.emulator.instructions.decoding import Collective
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values

_ALL = np.array([0xFFFFFFFF], np.uint32)


def absent(group: Group, collective: Collective, present: Threads) -> Values:
    """For each thread, the lanes that it still waits for. Lanes that have finished do not count."""
    warp = group.threads.warp
    if collective.warps > 1:
        others = fellows(group.threads, collective.warps)
        lacking = np.where(others < 0, _ALL, ~present.masks[others])
        return np.bitwise_or.reduce(lacking, axis=1)[group.threads.row]
    if collective.mask is None:
        return ~present.masks[warp]
    missing: Values = collective.mask(group) & (group.batch.live - present).masks[warp]
    return missing


def fellows(threads: Threads, count: int) -> Values:
    """For each warp, the `count` that it works with, itself included. -1 is beyond its block."""
    warps = threads.sets.geometry.warps
    block, place = np.divmod(threads.warps[:, None], warps)
    places = place - place % count + np.arange(count)
    return np.where(places < warps, block * warps + places, -1)


def is_ready(group: Group, collective: Collective) -> bool:
    if collective.warps > 1:
        return not absent(group, collective, group.threads).any()
    if collective.mask is None:
        return group.threads.whole_warps
    everyone = group.threads.bits == group.batch.live.bits
    return everyone or not absent(group, collective, group.threads).any()


def execute(arrivals: Sequence[tuple[Group, Collective]], line: int) -> None:
    """Carry out one collective, for lanes that may have come to it by different instructions."""
    for group, collective in arrivals:
        _check_mask(group, collective, line)
    group, collective = arrivals[0]
    if len(arrivals) == 1:
        results = collective.compute(group, *(read(group) for read in collective.inputs))
        for write, values in zip(collective.outputs, results, strict=False):
            write(group, values)
        return
    everyone = group.threads.sets.of(sum(each.threads.bits for each, _ in arrivals))
    places = [np.searchsorted(everyone.slot, each.threads.slot) for each, _ in arrivals]
    order = np.argsort(np.concatenate(places))
    inputs = []
    for i in range(len(collective.inputs)):
        shares = [each.threads.each(own.inputs[i](each)) for each, own in arrivals]
        inputs += uninitialised.through(lambda *each: [np.concatenate(each)[order]], shares)
        if shares[0].dtype.kind in "bi" and not inputs[i].dtype.names:
            inputs[i] = inputs[i].view(shares[0].dtype)
    results = collective.compute(group.part(everyone), *inputs)
    for (each, own), place in zip(arrivals, places, strict=True):
        for write, values in zip(own.outputs, results, strict=False):
            write(each, everyone.each(values)[place])


def _check_mask(group: Group, collective: Collective, line: int) -> None:
    mask = collective.mask(group) if collective.mask else _ALL
    if len(mask) == 1 and mask[0] == _ALL[0]:
        return
    if not (named := mask >> group.threads.lane & 1).all():
        faults, slot = group.batch.faults, group.batch.slot(group.threads, int(named.argmin()))
        message = f"{faults.who(slot)} joins in {at(line)}, but the mask leaves its own lane out."
        faults.stop("barrier", [line], [slot], message)
