"""Counts requests, sectors and wavefronts by source line, as the PTX is written."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from warpbook.emulator.memory.access import Pattern, Site
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP, ceil_div
from warpbook.models.memory import BANK_BYTES, LINE, SECTOR, wavefronts

_KINDS = {"reads": "load", "writes": "store", "updates": "atomic"}


@dataclass(frozen=True)
class WarpAccess:
    """One warp's request: the costliest that a line made to one array."""

    line: int
    array: str
    space: str  # global or shared
    kind: str  # load, store or atomic
    size: int  # bytes a lane
    addresses: tuple[int | None, ...]  # by lane, from a 128-byte boundary; None for a lane at rest
    cost: int  # sectors or wavefronts
    may_pair: bool


class Traffic:
    def __init__(self) -> None:
        self.counts: dict[str, Counter[int]] = defaultdict(Counter)
        self.costliest: dict[tuple[int, str, str], WarpAccess] = {}

    def count(self, site: Site, line: int, region: Region, pattern: Pattern, lowest: int) -> None:
        space, kind, threads = region.space, _KINDS[site.verb], pattern.threads
        shared = space == "shared"
        if shared and kind == "atomic":
            return
        may_pair = site.may_pair and kind == "load"
        shift = lowest % (BANK_BYTES if shared else SECTOR)  # more would only rename the banks

        def work() -> tuple[int, int, int]:
            lanes = threads.by_warp(pattern.offsets + shift, absent=-1)
            costs = wavefronts(lanes, site.width, may_pair) if shared else _sectors(lanes)
            return int(costs.sum()), int(costs.max()), int(costs.argmax())

        total, most, row = pattern.once((space, shift, site.width, may_pair), work)
        self.counts[f"{space}_{kind}_requests"][line] += len(threads.warps)
        self.counts[f"{space}_{kind}_{'wavefronts' if shared else 'sectors'}"][line] += total
        if kind == "atomic":
            self.counts["global_atomics"][line] += threads.count
        key = (line, kind, region.name)
        if key not in self.costliest or most > self.costliest[key].cost:
            start = lowest - region.address // LINE * LINE
            lanes = threads.by_warp(pattern.offsets, absent=-1)[row].tolist()
            addresses = tuple(None if offset < 0 else start + offset for offset in lanes)
            self.costliest[key] = WarpAccess(
                line, region.name, space, kind, site.width, addresses, most, may_pair
            )

    def count_bulk(self, line: int, verb: str, chunks: Values) -> None:
        """A bulk copy's global side, as if warps moved these addresses a chunk to a lane."""
        kind = _KINDS[verb]
        self.counts[f"global_{kind}_requests"][line] += ceil_div(len(chunks), WARP)
        self.counts[f"global_{kind}_sectors"][line] += len(np.unique(chunks // SECTOR))
        if kind == "atomic":
            self.counts["global_atomics"][line] += len(chunks)


def _sectors(lanes: Values) -> Values:
    """For each warp. An aligned access never straddles two sectors."""
    sectors = lanes // SECTOR
    if (sectors[:, 1:] < sectors[:, :-1]).any():
        sectors.sort(axis=1)
    counts: Values = np.count_nonzero(sectors[:, 1:] != sectors[:, :-1], axis=1)
    return counts + (sectors[:, 0] >= 0)
