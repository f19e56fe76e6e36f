"""Loads, stores and fences. Every access is located, checked and counted here."""

from typing import Any, NoReturn

import numpy as np

from warpbook.emulator import floats
from warpbook.emulator.asynchrony import neighbours
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.faults import at
from warpbook.emulator.instructions.decoding import U32, Decoding, Step, handles
from warpbook.emulator.memory.access import Access, Pattern, Site
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values

_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "sc", "cv")
_SCOPES = ("cta", "cluster", "gpu", "gl", "sys")
_CACHING = ("weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt")

Part = tuple[Values | None, Access]  # the positions of its threads, or None for all


def locate(group: Group, threads: Threads, site: Site, base: Values, offset: int) -> list[Part]:
    """The accesses that these addresses make: more than one, if they point into several arrays."""
    batch, line = group.batch, site.line or group.frame.line
    observer = batch.launch.observer
    if batch.launch.layout.has_ranks and site.space in ("", "shared"):
        threads, base, offset = *neighbours.reach(batch, threads, site, line, base, offset), 0
    pattern, lowest = batch.patterns.find(threads, base)
    lowest += offset
    if access := _within_one_region(group, site, line, pattern, lowest):
        parts: list[Part] = [(None, access)]
    else:
        addresses = threads.each(pattern.offsets + np.int64(lowest))
        if site.space == "shared":  # the hardware keeps only 32 bits of these
            addresses = addresses & 0xFFFFFFFF
            pattern, lowest = batch.patterns.find(threads, addresses)
        numbers = batch.launch.layout.number_at(addresses)
        parts = []
        for number in np.unique(numbers):
            chosen = numbers == number
            some, first = batch.patterns.find(threads.where(chosen), addresses[chosen])
            access = _within_one_region(group, site, line, some, first)
            parts.append((chosen, access or _refuse(group, site, line, some, first)))

    for _, access in parts:
        if trace := batch.launch.trace:
            trace.add(access)
        if follower := batch.launch.follower:
            follower.accessing(access)
        if observer:
            observer.accessing(access)
        elif access.region.space == "global":
            batch.launch.extents.add(access, batch.first_block)
    if site.counted and not observer:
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
) -> list[Values]:
    """An array for each element of the access."""
    elements: list[Values] = []
    for chosen, access in locate(group, threads, site, base, offset):
        region, found = access.region, access.read(dtype)
        shadow, racing = group.batch.shadows.get(region), group.batch.launch.racing_reads
        conflict = shadow.read(access) if shadow else None
        if racing and shadow and not site.starts:
            marks = racing.marks(access, conflict, dtype)
        else:
            marks = _marks_read(group, access, dtype)
        if marks:
            found = list(map(uninitialised.marked, found, marks))
        if chosen is None:
            return found
        elements = elements or [np.zeros(threads.count, dtype) for _ in found]
        for i, values in enumerate(found):
            elements[i], values = uninitialised.alike(elements[i], values)
            elements[i][chosen] = values
    return elements


def store(
    group: Group, threads: Threads, site: Site, base: Values, offset: int, elements: list[Values]
) -> None:
    for chosen, access in locate(group, threads, site, base, offset):
        mine = elements if chosen is None else [threads.each(each)[chosen] for each in elements]
        _own(group, access)
        mine = _leave_marks(group, access, mine)
        if follower := group.batch.launch.follower:
            follower.storing(access, mine)
        shadow = group.batch.shadows.get(access.region)
        if shadow is None:
            access.write(mine)
            continue
        shadow.write(access, same=None if shadow.writes is None else _holds(access, mine))
        access.write(mine)
        if not site.strong and access.collides and not (kept := _holds(access, mine)).all():
            shadow.collision(access, int(kept.argmin()))
        group.batch.launch.changes += 1
    if site.strong:
        group.batch.clocks.release(threads)


def start_store(
    group: Group, threads: Threads, site: Site, base: Values, elements: list[Values]
) -> list[tuple[Access, list[Values]]]:
    """Check an asynchronous store, and return the bits that are to land."""
    started = []
    for chosen, access in locate(group, threads, site, base, 0):
        mine = elements if chosen is None else [threads.each(each)[chosen] for each in elements]
        if site.verb == "updates":
            prepare_to_update(group, access, np.dtype(f"u{min(8, site.width)}"))
        else:
            _own(group, access)
            if shadow := group.batch.shadows.get(access.region):
                shadow.write(access)
        started.append((access, _leave_marks(group, access, mine)))
    return started


def _marks_read(group: Group, access: Access, dtype: Any) -> list[Values] | None:
    """For each element of the access, its marks, if any of them is uninitialised."""
    kept = group.batch.marks.get(access.region)
    if marks := kept.of(access, dtype) if kept else None:
        group.batch.uninitialised.name_origins(access, marks)
    return marks


def _leave_marks(group: Group, access: Access, elements: list[Values]) -> list[Values]:
    """The elements' bits. Their marks stay with the region, or are a fault if it is global."""
    region, kept = access.region, group.batch.marks.get(access.region)
    if not any(each.dtype.names for each in elements):
        if kept:
            kept.put(access, None)
        return list(map(uninitialised.raw, elements))
    bits, marks = map(list, zip(*map(uninitialised.parts, elements), strict=True))
    if (racing := group.batch.launch.racing_reads) and region.space != "local":
        racing.report(np.concatenate(marks))
    elif kept:
        kept.put(access, marks)
    elif region.space == "global":
        for i, each in enumerate(marks):
            spot = region.spot(access.offset(int((each != 0).argmax())) + i * each.itemsize)
            group.batch.uninitialised.report(each, f"reaches {spot} {at(access.line)}")
    return bits


def prepare_to_update(group: Group, access: Access, dtype: Any) -> None:
    """Check an atomic, which both reads and writes."""
    _own(group, access)
    if marks := _marks_read(group, access, dtype):
        group.batch.uninitialised.report(np.concatenate(marks), "an atomic builds on it")
        group.batch.marks[access.region].put(access, None)
    if shadow := group.batch.shadows.get(access.region):
        shadow.was_read = True
        shadow.write(access)


def _own(group: Group, access: Access) -> None:
    region, batch = access.region, group.batch
    if region.read_only:
        message = (
            f"{batch.faults.who(access.slot(0))} writes to {region} {at(access.line)}, which is "
            "read-only."
        )
        batch.faults.stop("out-of-bounds", [access.line], [access.slot(0)], message)
    if region.space == "global":
        batch.stored[access.pattern.once("blocks", lambda: np.unique(access.threads.block))] = True
    in_place = batch.geometry.sample and region.arguments
    if region.data is region.original and not in_place:
        batch.limits.reserve(region.size, str(region))
        region.data = region.data.copy()


def _holds(access: Access, elements: list[Values]) -> Values:
    """For each thread, whether memory holds its values."""
    held = access.read(elements[0].dtype)
    same: Values = held[0] == elements[0]
    for there, mine in zip(held[1:], elements[1:], strict=True):
        same = same & (there == mine)
    return same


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
    is_timed = region in batch.shadows
    time = batch.clocks.timeline.tick(line, site.told, site.completion) if is_timed else 0
    return Access(site, line, region, pattern, start, batch.clocks, time)


def _refuse(group: Group, site: Site, line: int, pattern: Pattern, lowest: int) -> NoReturn:
    """Stop at the first thread whose address is wrong."""
    batch, threads, width = group.batch, pattern.threads, site.width
    addresses = threads.each(pattern.offsets + np.int64(lowest))
    group.report_taint(line, "goes into an address")
    region = batch.region(lowest)
    kind, wrong = "out-of-bounds", np.ones(threads.count, bool)
    if region is None:
        near_null = abs(lowest) < 1 << 28 and site.space != "shared"
        what = "through a null pointer" if near_null else "an address far from any array"
        why = "" if near_null else ". (The emulator knows only the arrays passed as arguments)"
    elif site.space not in ("", region.space):
        what, why = str(region), f", as if it were in {site.space} memory"
    else:
        offsets = addresses - region.address
        wrong = (offsets < 0) | (offsets > region.size - width)
        why = f", but `{region.name}` has {region.extent()}"
        if region.owner == "slot":
            why = f", which take {region.extent()}"
        elif region.name == batch.launch.layout.dynamic_name:
            why += ", which is what the launch asked for (`shared_mem`, or `// @shared`)"
        if (addresses % width).any():
            kind, wrong = "misaligned", addresses % width != 0
            past = int(addresses[wrong.argmax()]) % width
            why = (
                f". Such an access must start on a multiple of {width}, and this is {past} past one"
            )
        elif follower := batch.launch.follower:
            follower.overran(region, site, threads.where(wrong), offsets[wrong])
        offset = int(offsets[wrong.argmax()])
        single = (
            kind != "misaligned" and region.dtype is not None and width == region.dtype.itemsize
        )
        what = region.spot(offset) if single else f"{width} bytes from {region.spot(offset)}"
        what = what.replace(" from ", " at ") if site.told != "reads" else what
    slot = batch.slot(threads, int(wrong.argmax()))
    message = f"{batch.faults.who(slot)} {site.told} {what} {at(line)}{why}."
    batch.faults.stop(kind, [line], [slot], message)


def is_strong(d: Decoding) -> bool:
    """Whether the access has a memory order. This consumes its scope and its cache hints too."""
    d.choice(*_SCOPES)
    d.modifiers = [
        m for m in d.modifiers if m not in _CACHING and not m.startswith(("L1::", "L2::"))
    ]
    return d.choice(*_ORDERS) is not None


def _site(d: Decoding, verb: str, elements: int) -> Site:
    volatile, space = d.has("volatile"), d.space()
    strong = is_strong(d) or d.strong
    return Site(
        d.line,
        space,
        verb,
        elements * d.dtype.itemsize,
        strong,
        volatile,
        instruction=d.instruction,
        in_cluster=d.in_cluster,
    )


@handles("ld", "ldu")
def ld(d: Decoding) -> Step:
    d.choice("v2", "v4")
    targets, dtype = d.parts(0), d.dtype
    site = _site(d, "reads", len(targets))
    (base, offset), writes = d.address(1), [d.writer(target, dtype) for target in targets]

    def step(group: Group) -> None:
        elements = load(group, group.threads, site, base(group), offset, dtype)
        for write, values in zip(writes, elements, strict=True):
            subnormal = values.dtype is floats.F32 and floats.has_subnormal(values)
            write(group, values.view(U32) if subnormal else values)
        if site.strong:
            group.batch.clocks.acquire(group.threads)

    return step


@handles("st")
def st(d: Decoding) -> Step:
    d.choice("v2", "v4")
    reads = [d.copier(source, d.dtype) for source in d.parts(1)]
    site = _site(d, "writes", len(reads))
    base, offset = d.address(0)

    def step(group: Group) -> None:
        elements = [read(group) for read in reads]
        store(group, group.threads, site, base(group), offset, elements)

    return step


@handles("membar", "fence", "nanosleep", "prefetch", "prefetchu")
def no_effect(d: Decoding) -> Step:
    """Memory here is always in order, and there is no time to pass."""
    is_strong(d)
    d.space()
    d.choice(
        "L1", "L2", "tensormap", "sync_restrict::shared::cluster", "sync_restrict::shared::cta"
    )
    return lambda group: None
