"""How much of what the blocks ask of L2 has to come from HBM, or go there, and how long that takes.

The launch is taken to follow one just like it, as in `measure`. So arrays that fit L2 together are
there already.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from warpbook.emulator.memory.regions import Region
from warpbook.emulator.threads import Values
from warpbook.estimator import costs
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.traffic import Use
from warpbook.estimator.work import Work
from warpbook.models.memory import LINE, SECTOR

_FEW_LINES = 32  # too few to show whether they are scattered at random


class Footprint:
    """What the blocks use of one array. Amounts are in bytes, and for one block."""

    def __init__(self, work: Work, region: Region, uses: list[Use]) -> None:
        def mean(count: str) -> float:
            return sum(work.sample.mean(use.counts[count]) for use in uses)

        self.region, self.uses, self._grid = region, uses, (*work.geometry.grid, 1)
        self.read, self.written = SECTOR * mean("hbm_sectors"), SECTOR * mean("dirty_sectors")
        self.lines = LINE * max(mean("hbm_lines"), mean("dirty_lines"))
        self.stored = sum(
            work.sample.mean(use.counts["bytes"]) for use in uses if use.site.verb == "writes"
        )
        lines = [work.traffic.lines_of(region, i) for i in range(len(work.sample.blocks))]
        self._own = [_own_share(lines, pair) for pair in work.sample.pairs]
        self.is_private = min(self._own) > 0.9  # to each block, as far as the sample shows
        most = max(lines, key=len)
        self.is_random = len(most) > _FEW_LINES and len(np.unique(np.diff(most))) > len(most) / 4
        self.loneliness = 2 * len(np.unique(most // 2)) / len(most) - 1  # 0 if lines come in pairs

    def once(self, blocks: int) -> float:
        """The bytes of the lines that a whole grid uses, if none is counted twice."""
        return min(self.region.size, self.lines * blocks)

    def of(self, blocks: int) -> float:
        """The bytes of the different lines that so many blocks in a row use."""
        across = min(blocks, self._grid[0])
        down = min(blocks / across, self._grid[1])
        apart = (1 + (across - 1) * self._own[0]) * (1 + (down - 1) * self._own[1])
        return self.lines * apart * blocks / (across * down)


def _own_share(lines: list[Values], pair: tuple[int, int] | None) -> float:
    """Of a block's lines, the share that its neighbour does not use, or failing that, another."""
    near = [lines[place] for place in pair or ()]
    first, *others = near if near and all(map(len, near)) else filter(len, lines)
    if not others:
        return 1
    return 1 - len(np.intersect1d(first, others[0])) / max(len(first), len(others[0]))


@dataclass(frozen=True)
class Transfers:
    costs: list[Cost]
    shares: dict[Region, float]  # of what a block reads of each array, that comes from HBM


def footprints(work: Work) -> dict[Region, Footprint]:
    uses = defaultdict(list)
    for use in work.traffic.uses:
        if use.region.space == "global":
            uses[use.region].append(use)
    return {region: Footprint(work, region, listed) for region, listed in uses.items()}


@dataclass(frozen=True)
class _Moved:
    """Bytes of one array that go between L2 and HBM, in the whole launch."""

    read: float
    written: float
    lines: float  # the whole of each line that those are in
    repeats: bool  # whether much of it moves more than once


def of(work: Work, card: Card, arrays: list[Footprint], other_bytes: float) -> Transfers:
    """`other_bytes` pass through L2 between one such launch and the next."""
    blocks = work.geometry.blocks
    wave = min(blocks, work.room * card.gpu.sms)
    arrays = [each for each in arrays if each.lines]
    lost = card.misses(sum(each.once(blocks) for each in arrays) + other_bytes)
    crowded = card.misses(sum(min(each.region.size, each.of(wave)) for each in arrays))
    moved = {each: _moved(each, card, blocks, wave, lost, crowded) for each in arrays}

    # HBM loses time when it turns from reading to writing, and most when it does as much of each.
    reads, writes = sum(m.read for m in moved.values()), sum(m.written for m in moved.values())
    mixed = 4 * reads * writes / max(reads + writes, 1) ** 2
    sector = card["HBM read"] + mixed * (card["HBM copy"] - card["HBM read"])
    found, shares = [], {}
    for array, each in moved.items():
        # However little of a line is wanted, finding it takes time.
        line = card["HBM line"] + array.loneliness * (card["HBM lone line"] - card["HBM line"])
        visits = each.lines / LINE * ((each.read > 0) + (each.written > 0))
        cycles = max((each.read + each.written) / SECTOR * sector, visits * line)
        found += _by_line(work, array, each, cycles / blocks)
        shares[array.region] = min(1, each.read / max(array.read * blocks, 1))
    return Transfers(found, shares)


def _moved(
    array: Footprint, card: Card, blocks: int, wave: int, lost: float, crowded: float
) -> _Moved:
    """L2 loses the share `lost` between launches, and `crowded` between waves of blocks."""
    size, once = array.region.size, array.once(blocks)
    if array.is_random:  # a line is found only by chance
        again = max(0, 1 - card.gpu.l2_bytes / 2 / size) * (array.lines * blocks - once)
    elif blocks == wave and array.is_private:  # any excess is a block's own second pass
        again = crowded * (array.lines * blocks - once)
    else:  # blocks that run at the same time fetch a line once, and later ones may fetch it again
        again = crowded * max(0, min(size, array.of(wave)) * blocks / wave - once)
    lines = lost * (once + again)
    read, written = (min(lines, lost * blocks * each) for each in (array.read, array.written))
    if 0 < lost * blocks * array.stored < 0.9 * written:
        read = max(read, min(lines, 2 * written))  # the rest of each sector has to be fetched first
    return _Moved(read, written, lines, repeats=again > once / 2)


def _by_line(work: Work, array: Footprint, moved: _Moved, cycles: float) -> list[Cost]:
    """An array's cost, shared among the lines of source that first touch its sectors."""
    counts = list(map(work.means, array.uses))
    wanted = work.geometry.blocks * sum(count["bytes"] for count in counts)
    cause = "traffic to HBM"
    if moved.read + moved.written > 1.5 * wanted:
        cause = "scattered accesses to HBM"
    elif moved.repeats:
        cause = "reading the same data from HBM again"
    parts = [count["hbm_sectors"] + count["dirty_sectors"] for count in counts]
    return [
        Cost(costs.HBM, cause, use.line, cycles * part / sum(parts))
        for use, part in zip(array.uses, parts, strict=True)
    ]
