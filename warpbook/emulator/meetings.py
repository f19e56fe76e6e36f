"""Lanes wait at a shuffle, a vote or a matrix instruction until all that it names have come."""

from collections.abc import Sequence

import numpy as np

from warpbook.emulator import unwritten
from warpbook.emulator.decoding import Meeting
from warpbook.emulator.faults import at
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values

_ALL = np.array([0xFFFFFFFF], np.uint32)


def absent(group: Group, meeting: Meeting, present: Threads) -> Values:
    """For each thread, the lanes that it still waits for. Lanes that have finished do not count."""
    warp = group.threads.warp
    if meeting.mask is None:
        return ~present.masks[warp]
    missing: Values = meeting.mask(group) & (group.batch.live - present).masks[warp]
    return missing


def is_ready(group: Group, meeting: Meeting) -> bool:
    if meeting.mask is None:
        return group.threads.whole_warps
    everyone = group.threads.bits == group.batch.live.bits
    return everyone or not absent(group, meeting, group.threads).any()


def hold(parties: Sequence[tuple[Group, Meeting]], line: int) -> None:
    """Carry out one meeting, for lanes that may have come to it by different instructions."""
    for group, meeting in parties:
        _check_mask(group, meeting, line)
    group, meeting = parties[0]
    if len(parties) == 1:
        results = meeting.compute(group, *(read(group) for read in meeting.inputs))
        for write, values in zip(meeting.outputs, results, strict=False):
            write(group, values)
        return
    everyone = group.threads.sets.of(sum(each.threads.bits for each, _ in parties))
    places = [np.searchsorted(everyone.slot, each.threads.slot) for each, _ in parties]
    order = np.argsort(np.concatenate(places))
    inputs = []
    for i in range(len(meeting.inputs)):
        shares = [each.threads.each(own.inputs[i](each)) for each, own in parties]
        inputs += unwritten.through(lambda *each: [np.concatenate(each)[order]], shares)
        if shares[0].dtype.kind in "bi" and not inputs[i].dtype.names:
            inputs[i] = inputs[i].view(shares[0].dtype)
    results = meeting.compute(group.part(everyone), *inputs)
    for (each, own), place in zip(parties, places, strict=True):
        for write, values in zip(own.outputs, results, strict=False):
            write(each, everyone.each(values)[place])


def _check_mask(group: Group, meeting: Meeting, line: int) -> None:
    mask = meeting.mask(group) if meeting.mask else _ALL
    if len(mask) == 1 and mask[0] == _ALL[0]:
        return
    if not (named := mask >> group.threads.lane & 1).all():
        faults, slot = group.batch.faults, group.batch.slot(group.threads, int(named.argmin()))
        message = f"{faults.who(slot)} joins in {at(line)}, but the mask leaves its own lane out."
        faults.stop("barrier", [line], [slot], message)
