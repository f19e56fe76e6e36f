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
from warpbook.estimator import requests
from warpbook.estimator.requests import LINE_MASK, OWNER_SHIFT, SECTORS_IN, Requests
from warpbook.models.memory import LINE

# By the mask of a line's sectors: that of the 64-byte halves that they are in, as HBM sends them.
_HALVES = np.array([3 * bool(mask & 3) + 12 * bool(mask & 12) for mask in range(16)], np.uint8)


@dataclass
class Use:
    """What one instruction does to one array. Each count has a number for each sampled block.

    turns          times that the block ran it
    requests       times that a warp ran it
    bytes          that those asked for
    wavefronts     steps that L1 or shared memory takes to serve them
    lines, sectors that they are in, added up over the requests
    l2_...         the `lines` and `sectors` that L1 lacks, and the turns that lack any: `waits`
    hbm_...        the same for L2
    dirty_...      those that it is the first to write
    queue          for atomics in shared memory: turns at the busiest bank
    rivals         and, at the busiest address, the lanes times the other warps there
    """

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
        lines: Values = keys[keys >> OWNER_SHIFT == block] & LINE_MASK
        return lines

    def updates_of(self, region: Region, shares: Values) -> tuple[Values, Values]:
        """Its lines, and an average block's atomics on each of their sectors."""
        keys = self.lines[region]
        lines, places = np.unique(keys & LINE_MASK, return_inverse=True)
        updates = np.zeros((len(lines), 4))
        np.add.at(updates, places, self.updates[region] * shares[keys >> OWNER_SHIFT, None])
        return lines, updates


class _Cache:
    def __init__(self, lines: int, blocks: int, room: float) -> None:
        self.clock = np.zeros(blocks)  # the lines that each block has brought in
        self._room = room / LINE
        self._came = np.full(lines, -np.inf)
        self._held = np.zeros(lines, np.uint8)

    def misses(self, name: str, lines: Values, blocks: Values, masks: Values) -> dict[str, Values]:
        """Counts of what it lacks of the sectors that are wanted. Afterwards it has them."""
        gone = self.clock[blocks] - self._came[lines] >= self._room
        held = np.where(gone, 0, self._held[lines])
        self._held[lines] = held | masks
        # Lines that come together push each other out, too.
        arriving = np.bincount(blocks[gone], minlength=len(self.clock))
        self._came[lines[gone]] = self.clock[blocks[gone]]
        self.clock = self.clock + arriving
        absent = masks & ~held
        missed = np.bincount(blocks, absent > 0, len(self.clock))
        sectors = np.bincount(blocks, SECTORS_IN[absent], len(self.clock))
        return {f"{name}_lines": missed, f"{name}_sectors": sectors, f"{name}_waits": missed > 0}


def follow(
    log: Log, widths: Mapping[Any, int], grouped: set[Instruction], l1: float, l2: float
) -> Traffic:
    """`l1` and `l2` are a block's bytes of each cache.

    The machine code has other `widths` for some accesses, and makes one atomic a warp of those
    that are `grouped`.
    """
    blocks, weights = log.geometry.blocks, log.weights()
    accesses = {i: each for i, each in enumerate(log.events) if isinstance(each, Access)}
    shapes = {
        place: requests.of(each, max(each.site.width, widths.get(ptx, 0)), ptx in grouped)
        for place, each in accesses.items()
        for ptx in [each.site.instruction]
    }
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
            own, owners, masks = numbers[place], (shape.keys >> OWNER_SHIFT) + first, shape.masks
            if event.site.verb == "reads":
                found |= near.misses("l2", own, owners, masks)
            if event.site.verb != "writes":
                found |= far.misses("hbm", own, owners, _HALVES[masks])
            if event.site.verb != "reads":
                found |= dirty.misses("dirty", own, owners, masks)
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
    accesses: Mapping[int, Access], shapes: Mapping[int, Requests], slots: int
) -> tuple[dict[Region, Values], dict[int, Values]]:
    """Each array's different keys. Then, for each access, its keys' places among all of those."""
    keys: dict[Region, dict[int, Values]] = defaultdict(dict)
    for place, access in accesses.items():
        if (region := access.region).space == "global":
            line = (region.address % LINE + access.start) // LINE
            block = access.clocks.first_slot // slots
            keys[region][place] = shapes[place].keys + line + (block << OWNER_SHIFT)
    lines, numbers, start = dict[Region, Values](), dict[int, Values](), 0
    for region, listed in keys.items():
        lines[region], places = np.unique(np.concatenate([*listed.values()]), return_inverse=True)
        ends = np.cumsum([len(each) for each in listed.values()])
        numbers |= dict(zip(listed, np.split(places + start, ends), strict=False))
        start += len(lines[region])
    return lines, numbers
