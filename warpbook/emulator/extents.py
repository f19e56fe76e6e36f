"""How much of each array a launch loads and stores."""

from dataclasses import dataclass

import numpy as np

from warpbook.emulator.memory.access import Access
from warpbook.emulator.threads import Geometry, Values

_MERGE_AFTER = 1 << 18  # intervals


@dataclass(frozen=True)
class Extent:
    """The loads, or the stores, of one array. Only a sampled launch measures more than `total`."""

    total: int  # bytes over all the blocks that ran, repeats included
    most: int = 0  # bytes that one block touched: distinct ones for stores, all for loads
    end: int = 0  # one past the highest byte offset
    last_block: int = 0  # the highest linear number of a block that touched the array


class _Tally:
    """Adds up one Extent."""

    def __init__(self, geometry: Geometry, size: int, distinct: bool) -> None:
        self.total = self._end = 0
        self._geometry, self._distinct = geometry, distinct
        self._by_block = np.zeros(len(geometry.sample), np.int64)
        # Intervals of bytes, as [start or stop, interval]. Block b's are shifted by b * stride.
        self._stride = size + 1
        self._intervals: list[Values] = []
        self._room = _MERGE_AFTER

    def place(self, blocks: Values, offsets: Values, width: int) -> None:
        self._end = max(self._end, int(offsets.max()) + width)
        self._by_block += width * np.bincount(blocks, minlength=len(self._by_block))
        if self._distinct:
            starts = blocks * self._stride + offsets
            self._intervals.append(np.stack([starts, starts + width]))
            self._room -= len(starts) + 100
            if self._room < 0:
                self._intervals = [_union(self._intervals)]
                self._room = _MERGE_AFTER + self._intervals[0].size

    def extent(self) -> Extent:
        if not self._geometry.sample:
            return Extent(self.total)
        by_block = self._by_block
        if self._distinct:
            starts, stops = _union(self._intervals)
            by_block = np.bincount(starts // self._stride, stops - starts).astype(np.int64)
        last = max(self._geometry.sample[place] for place in np.flatnonzero(by_block))
        return Extent(self.total, int(by_block.max()), self._end, last)


def _union(intervals: list[Values]) -> Values:
    """The same bytes, as sorted intervals that do not touch."""
    starts, stops = np.sort(np.concatenate(intervals, axis=1))
    gaps = starts[1:] > stops[:-1]
    return np.stack([starts[np.append(True, gaps)], stops[np.append(gaps, True)]])


class Extents:
    def __init__(self, geometry: Geometry) -> None:
        self.cooperates = False
        self._geometry = geometry
        self._loads: dict[int, _Tally] = {}
        self._stores: dict[int, _Tally] = {}

    def add(self, access: Access, first_block: int) -> None:
        """Count an access to global memory. Where arguments overlap, it counts for each."""
        site, arguments, threads = access.site, access.region.arguments, access.threads
        stores = site.verb != "reads"
        self.cooperates |= site.strong or site.volatile or (stores and not arguments)
        tallies, sampled = self._stores if stores else self._loads, self._geometry.sample
        for position, span in arguments:
            count = threads.count
            if sampled or len(arguments) > 1:
                offsets = threads.each(access.pattern.offsets) + (access.start - span.start)
                inside = (offsets >= 0) & (offsets < len(span))
                if not (count := int(inside.sum())):
                    continue
            if position not in tallies:
                tallies[position] = _Tally(self._geometry, len(span) + site.width, stores)
            tallies[position].total += count * site.width
            if sampled:
                blocks = threads.block[inside] + first_block
                tallies[position].place(blocks, offsets[inside], site.width)

    def loaded(self) -> dict[int, Extent]:
        return {position: self._loads[position].extent() for position in sorted(self._loads)}

    def stored(self) -> dict[int, Extent]:
        return {position: self._stores[position].extent() for position in sorted(self._stores)}
