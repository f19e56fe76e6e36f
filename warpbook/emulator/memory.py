"""Loads and stores: finds the regions that they mean, checks them, counts them, and does them."""

from typing import Any, NoReturn

import numpy as np

from warpbook.emulator import regions
from warpbook.emulator.access import Access, Site
from warpbook.emulator.faults import at
from warpbook.emulator.patterns import Pattern
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values
from warpbook.emulator.unwritten import raw

Part = tuple[Values | None, Access]  # the positions of its threads, or None for all


def locate(group: Group, threads: Threads, site: Site, base: Values, offset: int) -> list[Part]:
    """The accesses that these addresses make: more than one, if they point into several arrays."""
    batch, line = group.batch, site.line or group.frame.line
    pattern, lowest = batch.patterns.find(threads, base)
    lowest += offset
    if access := _within_one_region(group, site, line, pattern, lowest):
        parts: list[Part] = [(None, access)]
    else:
        addresses = threads.each(pattern.offsets + np.int64(lowest))
        if site.space == "shared":  # the hardware keeps only 32 bits of these
            addresses = addresses & 0xFFFFFFFF
            pattern, lowest = batch.patterns.find(threads, addresses)
        numbers = regions.number_at(addresses)
        parts = []
        for number in np.unique(numbers):
            chosen = numbers == number
            some, first = batch.patterns.find(threads.where(chosen), addresses[chosen])
            access = _within_one_region(group, site, line, some, first)
            parts.append((chosen, access or _refuse(group, site, line, some, first)))

    if site.counted:
        for space in ("global", "shared"):
            there = [access for _, access in parts if access.region.space == space]
            if len(there) == len(parts):
                batch.traffic.count(site, line, there[0].region, pattern, lowest)
                break
            for access in there:
                start = access.region.address + access.start
                batch.traffic.count(site, line, access.region, access.pattern, start)
    return parts


def load(
    group: Group, threads: Threads, site: Site, base: Values, offset: int, dtype: Any
) -> tuple[list[Values], Values | None]:
    """The elements, and if any was never written, [element, thread] addresses that say which."""
    count = site.width // dtype.itemsize
    elements: list[Values] = []
    unwritten = None
    for chosen, access in locate(group, threads, site, base, offset):
        shadow = access.region.shadow
        cells = shadow.read(access) if shadow else None
        if cells is not None:
            if unwritten is None:
                unwritten = np.zeros((count, threads.count), np.uint32)
            where = slice(None) if chosen is None else chosen
            unwritten[:, where] = _unwritten_addresses(access, cells, count)
        if chosen is None:
            return access.read(dtype), unwritten
        elements = elements or [np.empty(threads.count, dtype) for _ in range(count)]
        for whole, values in zip(elements, access.read(dtype), strict=True):
            whole[chosen] = values
    return elements, unwritten


def store(
    group: Group, threads: Threads, site: Site, base: Values, offset: int, elements: list[Values]
) -> None:
    for chosen, access in locate(group, threads, site, base, offset):
        mine = [raw(each if chosen is None else threads.each(each)[chosen]) for each in elements]
        _own(group, access)
        shadow = access.region.shadow
        if shadow is None:
            access.write(mine)
            continue
        shadow.write(access, same=None if shadow.writes is None else _holds(access, mine))
        access.write(mine)
        if not site.strong and access.collides and not (kept := _holds(access, mine)).all():
            shadow.collision(access, int(kept.argmin()))
        group.batch.machine.changes += 1
    if site.strong:
        group.batch.clocks.release(threads)


def prepare_to_update(group: Group, access: Access) -> None:
    """Check an atomic, which both reads and writes."""
    _own(group, access)
    if shadow := access.region.shadow:
        shadow.was_read = True
        if access.region.space == "shared" and (cells := shadow.check_read(access)) is not None:
            thread = int(cells.any(axis=0).argmax())
            address = access.region.address + access.offset(thread)
            report_unwritten(group, access.slot(thread), address, access.line)
        shadow.write(access)


def _own(group: Group, access: Access) -> None:
    region, batch = access.region, group.batch
    if region.read_only:
        message = (
            f"{batch.faults.who(access.slot(0))} writes to {region} {at(access.line)}, which is "
            "read-only."
        )
        batch.faults.stop("out-of-bounds", [access.line], [access.slot(0)], message)
    if region.data is region.original:
        batch.budget.reserve(region.size, str(region))
        region.data = region.data.copy()


def report_unwritten(group: Group, slot: int, address: int, line: int) -> None:
    batch = group.batch
    region = batch.region(address)
    assert region is not None
    message = (
        f"{batch.faults.who(slot)} reads {region.spot(address - region.address)} {at(line)}, "
        "which no thread has written. Shared memory starts with whatever was there before."
    )
    batch.faults.add("uninitialised", [line], [slot], message)


def _holds(access: Access, elements: list[Values]) -> Values:
    """For each thread, whether memory holds its values."""
    held = access.read(elements[0].dtype)
    same: Values = held[0] == elements[0]
    for there, mine in zip(held[1:], elements[1:], strict=True):
        same = same & (there == mine)
    return same


def _unwritten_addresses(access: Access, cells: Values, count: int) -> Values:
    """From [cell, thread] flags to [element, thread] addresses, with 0 for what was written."""
    if len(cells) < count:
        cells = cells.repeat(count // len(cells), axis=0)
    flags = cells.reshape(count, -1, cells.shape[1]).any(axis=1)
    within = np.arange(count)[:, None] * (access.site.width // count)
    addresses = access.region.address + access.start + access.pattern.offsets + within
    return np.where(flags, addresses, 0)


def _within_one_region(
    group: Group, site: Site, line: int, pattern: Pattern, lowest: int
) -> Access | None:
    batch = group.batch
    region = batch.region(lowest)
    if region is None or site.space not in ("", region.space):
        return None
    start = lowest - region.address
    inside = start >= 0 and 0 <= pattern.span <= region.size - site.width - start
    if not inside or (lowest | pattern.low_bits) % site.width:
        return None
    time = batch.clocks.history.tick(line, site.verb) if region.shadow else 0
    return Access(site, line, region, pattern, start, batch.clocks, time)


def _refuse(group: Group, site: Site, line: int, pattern: Pattern, lowest: int) -> NoReturn:
    """Stop at the first thread whose address is wrong."""
    batch, threads, width = group.batch, pattern.threads, site.width
    addresses = threads.each(pattern.offsets + np.int64(lowest))
    region = batch.region(lowest)
    kind, wrong = "out-of-bounds", np.ones(threads.count, bool)
    if region is None:
        near_null = abs(lowest) < 1 << 28 and site.space != "shared"
        what = "through a null pointer" if near_null else "an address far from any array"
        why = ""
    elif site.space not in ("", region.space):
        what, why = str(region), f", as if it were in {site.space} memory"
    else:
        offsets = addresses - region.address
        wrong = (offsets < 0) | (offsets > region.size - width)
        why = f", but `{region.name}` has {region.extent()}"
        if region.space == "local":
            why = f", which take {region.extent()}"
        elif region.name == batch.machine.program.dynamic_name:
            why += ", which is what the launch asked for (`shared_mem`, or `// @shared`)"
        if (addresses % width).any():
            kind, wrong = "misaligned", addresses % width != 0
            past = int(addresses[wrong.argmax()]) % width
            why = (
                f". Such an access must start on a multiple of {width}, and this is {past} past one"
            )
        offset = int(offsets[wrong.argmax()])
        single = (
            kind != "misaligned" and region.dtype is not None and width == region.dtype.itemsize
        )
        what = region.spot(offset) if single else f"{width} bytes from {region.spot(offset)}"
        what = what.replace(" from ", " at ") if site.verb != "reads" else what
    slot = batch.slot(threads, int(wrong.argmax()))
    message = f"{batch.faults.who(slot)} {site.verb} {what} {at(line)}{why}."
    batch.faults.stop(kind, [line], [slot], message)
