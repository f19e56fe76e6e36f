"""Follows a sample's accesses through a simple L1 and L2, and counts what each level has to do.

A cache here keeps a 128-byte line until so many others have come in that it is full. Each block
has an equal share of it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from warpbook.emulator.memory.access import Access, Site
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.observing import Log, Skip
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.threads import Values
from warpbook.models.memory import BANK_BYTES, BANKS, LINE, SECTOR, wavefronts

_BLOCK_SHIFT = 36  # a key is a block's place in the sample, above the number of a line
_TAGS = 4  # lines that L1 can look up in a cycle
_LINES = (1 << _BLOCK_SHIFT) - 1
# By the mask of a line's four sectors: how many it has, and the mask of the 64-byte halves that
# they are in. HBM delivers nothing smaller.
_SECTORS = np.array([mask.bit_count() for mask in range(16)])
_HALVES = np.array([3 * bool(mask & 3) + 12 * bool(mask & 12) for mask in range(16)], np.uint8)


@dataclass
class Use:
    """What one instruction does to one array. Each count has a number for each sampled block."""

    site: Site
    line: int
    region: Region
    counts: dict[str, Any] = field(default_factory=lambda: defaultdict(float))


@dataclass(frozen=True)
class Traffic:
    uses: list[Use]
    lines: dict[Region, Values]  # the keys of all that the sample touched
    updates: dict[Region, Values]  # for each of those, the atomics on each of its four sectors

    def lines_of(self, region: Region, block: int) -> Values:
        keys = self.lines[region]
        lines: Values = keys[keys >> _BLOCK_SHIFT == block] & _LINES
        return lines

    def updates_of(self, region: Region, shares: Values) -> tuple[Values, Values]:
        """Its lines, and an average block's atomics on each of their sectors."""
        keys = self.lines[region]
        lines, places = np.unique(keys & _LINES, return_inverse=True)
        updates = np.zeros((len(lines), 4))
        np.add.at(updates, places, self.updates[region] * shares[keys >> _BLOCK_SHIFT, None])
        return lines, updates


@dataclass(frozen=True)
class _Shape:
    """All that follows from the pattern of an access, wherever in the array it starts."""

    counts: dict[str, Values]  # by block of the batch
    keys: Any = None  # in global memory: each block's different lines
    masks: Any = None  # the sectors that it wants of each
    updates: Any = None  # for each, the atomics that go one after another


class _Cache:
    def __init__(self, lines: int, blocks: int, room: float) -> None:
        self.clock = np.zeros(blocks)  # the lines that each block has brought in
        self._room = room / LINE
        self._came = np.full(lines, -np.inf)
        self._held = np.zeros(lines, np.uint8)

    def missing(self, lines: Values, blocks: Values, masks: Values) -> Values:
        """Of the sectors that are wanted, those that it lacks. Afterwards it has them."""
        gone = self.clock[blocks] - self._came[lines] >= self._room
        held = np.where(gone, 0, self._held[lines])
        self._held[lines] = held | masks
        # Lines that come together push each other out, too.
        arriving = np.bincount(blocks[gone], minlength=len(self.clock))
        self._came[lines[gone]] = self.clock[blocks[gone]]
        self.clock = self.clock + arriving
        absent: Values = masks & ~held
        return absent


def follow(
    log: Log, widths: Mapping[Instruction, int], grouped: set[Instruction], l1: float, l2: float
) -> Traffic:
    """`l1` and `l2` are a block's bytes of each cache.

    The machine code has other `widths` for some accesses, and makes one atomic a warp of those
    that are `grouped`.
    """
    blocks, weights = log.geometry.blocks, log.weights()
    accesses = {i: each for i, each in enumerate(log.events) if isinstance(each, Access)}
    shapes = {i: _shape(each, widths, grouped) for i, each in accesses.items()}
    lines, numbers = _numbered(accesses, shapes, log.geometry.slots)
    total = sum(map(len, lines.values()))
    near, far = _Cache(total, blocks, l1), _Cache(total, blocks, l2)
    dirty, updates = _Cache(total, blocks, l2), np.zeros((total, 4))
    starts = {event.start for event in log.events if isinstance(event, Skip)}
    clocks: dict[int, list[Values]] = {}
    uses: dict[tuple[Site, int, Region], Use] = {}

    for place, event in enumerate(log.events):
        if place in starts:
            clocks[place] = [cache.clock for cache in (near, far, dirty)]
        if isinstance(event, Skip):
            for cache, then in zip((near, far, dirty), clocks[event.start], strict=True):
                cache.clock = cache.clock + event.times * (cache.clock - then)
        if not isinstance(event, Access):
            continue
        shape, first = shapes[place], event.clocks.first_slot // log.geometry.slots
        found = {name: _placed(each, first, blocks) for name, each in shape.counts.items()}
        if event.region.space == "global":
            own, owners, masks = numbers[place], (shape.keys >> _BLOCK_SHIFT) + first, shape.masks

            def count(level: str, absent: Values, owners: Values = owners) -> dict[str, Values]:
                missed = np.bincount(owners, absent > 0, blocks)
                sectors = np.bincount(owners, _SECTORS[absent], blocks)
                waits = missed > 0
                return {
                    f"{level}_lines": missed,
                    f"{level}_sectors": sectors,
                    f"{level}_waits": waits,
                }

            if event.site.verb == "reads":
                found |= count("l2", near.missing(own, owners, masks))
            if event.site.verb != "writes":
                found |= count("hbm", far.missing(own, owners, _HALVES[masks]))
            if event.site.verb != "reads":
                found |= count("dirty", dirty.missing(own, owners, masks))
            if event.site.verb == "updates":
                updates[own] += weights[place] * shape.updates
        key = (event.site, event.line, event.region)
        use = uses.get(key) or uses.setdefault(key, Use(*key))
        for name, each in found.items():
            use.counts[name] = use.counts[name] + weights[place] * each

    parts = np.split(updates, np.cumsum([len(each) for each in lines.values()]))
    return Traffic(list(uses.values()), lines, dict(zip(lines, parts, strict=False)))


def _placed(counts: Values, first: int, blocks: int) -> Values:
    """A batch's counts, among those of the whole sample."""
    if len(counts) == blocks and not first:
        return counts
    return np.pad(counts, (first, blocks))[:blocks]


def _numbered(
    accesses: Mapping[int, Access], shapes: Mapping[int, _Shape], slots: int
) -> tuple[dict[Region, Values], dict[int, Values]]:
    """Each array's different keys. Then, for each access, its keys' places among all of those."""
    keys: dict[Region, dict[int, Values]] = defaultdict(dict)
    for place, access in accesses.items():
        if (region := access.region).space == "global":
            line = (region.address % LINE + access.start) // LINE
            block = access.clocks.first_slot // slots
            keys[region][place] = shapes[place].keys + line + (block << _BLOCK_SHIFT)
    lines, numbers, start = dict[Region, Values](), dict[int, Values](), 0
    for region, listed in keys.items():
        lines[region], places = np.unique(np.concatenate([*listed.values()]), return_inverse=True)
        ends = np.cumsum([len(each) for each in listed.values()])
        numbers |= dict(zip(listed, np.split(places + start, ends), strict=False))
        start += len(lines[region])
    return lines, numbers


def _shape(access: Access, widths: Mapping[Instruction, int], grouped: set[Instruction]) -> _Shape:
    site, pattern, threads = access.site, access.pattern, access.threads
    is_global = access.region.space == "global"
    width = max(site.width, widths.get(site.instruction, 0) if site.instruction else 0)
    shift = (access.region.address + access.start) % (LINE if is_global else max(width, BANK_BYTES))
    as_one = site.instruction in grouped

    def work() -> _Shape:
        lanes = threads.by_warp(pattern.offsets + shift, absent=-1)
        owners, blocks = threads.warps // threads.sets.geometry.warps, threads.sets.blocks

        def by_block(each: Any) -> Values:
            return np.bincount(owners, np.broadcast_to(each, len(owners)), blocks)

        ordered = np.sort(lanes, axis=1)
        present = ordered >= 0
        if access.region.space == "local":  # lanes are side by side only if their indices agree
            rows = (present & (_ranks(ordered) == 0)).sum(axis=1)
            return _Shape({"requests": by_block(1), "lines": by_block(rows)})
        steps = wavefronts(lanes, width, site.may_pair and site.verb == "reads" and not is_global)
        if is_global:
            tags = (present & (_ranks(ordered // LINE) == 0)).sum(axis=1)
            steps = np.maximum(steps, -(-tags // _TAGS))
        counts = {
            "turns": by_block(1).clip(max=1),
            "requests": by_block(1),
            "bytes": by_block((present & (_ranks(ordered) == 0)).sum(axis=1) * site.width),
            "wavefronts": by_block(steps),
        }
        rank = _ranks(ordered) * (not as_one) if site.verb == "updates" else np.zeros_like(ordered)
        if site.verb == "updates":
            counts["repeats"] = by_block((rank * present).max(axis=1) + 1)
            turns = present & (_ranks(ordered) == 0) if as_one else present
            banks = np.arange(len(lanes))[:, None] * BANKS + ordered // BANK_BYTES % BANKS
            queues = np.bincount(banks[turns], minlength=lanes.size).reshape(-1, BANKS)
            counts["queue"] = by_block(queues.max(axis=1))
            places, many = np.unique(
                ((owners[:, None] << _BLOCK_SHIFT) + ordered)[turns], return_counts=True
            )
            crowd = np.zeros(blocks)
            np.maximum.at(crowd, places >> _BLOCK_SHIFT, many)
            counts["rivals"] = crowd * (
                crowd * counts["requests"] / counts["queue"].clip(1) - 1
            ).clip(0)
        if not is_global:
            return _Shape(counts)

        # A request goes to L2 a line at a time. Atomics on one address need a request each.
        warp = np.broadcast_to(np.arange(len(lanes))[:, None], lanes.shape)[present]
        requests = (warp * 32 + rank[present] << _BLOCK_SHIFT) + ordered[present] // LINE
        requests, wanted = _merged(requests, 1 << ordered[present] // SECTOR % 4)
        senders = owners[(requests >> _BLOCK_SHIFT) // 32]
        counts["lines"] = np.bincount(senders, minlength=blocks)
        counts["sectors"] = np.bincount(senders, _SECTORS[wanted], blocks)
        each = (senders << _BLOCK_SHIFT) + (requests & _LINES)
        keys, masks = _merged(each, wanted)
        updates = np.zeros((len(keys), 4))
        if site.verb == "updates":
            np.add.at(updates, np.searchsorted(keys, each), wanted[:, None] >> np.arange(4) & 1)
        return _Shape(counts, keys, masks, updates)

    return pattern.once(
        ("estimate", site.verb, site.width, width, shift, access.region.space, as_one), work
    )


def _ranks(ordered: Values) -> Values:
    """For each lane of sorted rows, how many lanes before it have the same address."""
    places = np.arange(ordered.shape[1])
    firsts = np.where(np.diff(ordered, axis=1, prepend=-2) != 0, places, 0)
    ranks: Values = places - np.maximum.accumulate(firsts, axis=1)
    return ranks


def _merged(keys: Values, masks: Values) -> tuple[Values, Values]:
    """The different keys, each with the union of its masks."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order][starts], np.bitwise_or.reduceat(masks[order], starts).astype(np.uint8)
