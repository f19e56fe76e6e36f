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
        self._own = [_own_share(*(lines[i] for i in p)) if p else 1.0 for p in work.sample.pairs]
        self.is_private = min(self._own) > 0.9  # to each block, as far as neighbours show
        most = max(lines, key=len)
        self.is_random = len(most) > _FEW_LINES and len(np.unique(np.diff(most))) > len(most) / 4
        self.loneliness = 2 * len(np.unique(most // 2)) / len(most) - 1  # 0 if lines come in pairs

    def of(self, blocks: int) -> float:
        """The bytes of the different lines that so many blocks in a row use."""
        across = min(blocks, self._grid[0])
        down = min(blocks / across, self._grid[1])
        apart = (1 + (across - 1) * self._own[0]) * (1 + (down - 1) * self._own[1])
        return self.lines * apart * blocks / (across * down)


def _own_share(lines: Values, others: Values) -> float:
    """Of a block's lines, the share that its neighbour does not use."""
    return 1 - len(np.intersect1d(lines, others)) / max(len(lines), len(others), 1)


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


def of(work: Work, card: Card, arrays: list[Footprint], other_bytes: float) -> Transfers:
    """`other_bytes` pass through L2 between one such launch and the next."""
    blocks = work.geometry.blocks
    wave = min(blocks, work.room * card.gpu.sms)
    arrays = [each for each in arrays if each.lines]
    once = {each: min(each.region.size, each.lines * blocks) for each in arrays}
    at_once = {each: min(each.region.size, each.of(wave)) for each in arrays}
    between_launches = card.misses(sum(once.values()) + other_bytes)
    between_waves = card.misses(sum(at_once.values()))

    moved = {}
    for each in arrays:
        # Blocks that run at the same time fetch a line once. Do later ones fetch it again?
        again = between_waves * max(0, at_once[each] * blocks / wave - once[each])
        if blocks == wave and each.is_private:  # then any excess is a block's own second pass
            again = between_waves * (each.lines * blocks - once[each])
        if each.is_random:
            lost = max(0, 1 - card.gpu.l2_bytes / 2 / each.region.size)
            again = lost * (each.lines * blocks - once[each])
        lines = between_launches * (once[each] + again)
        read, written = (
            min(lines, n * blocks * between_launches) for n in (each.read, each.written)
        )
        if 0 < each.stored * blocks * between_launches < 0.9 * written:
            read = max(
                read, min(lines, 2 * written)
            )  # the rest of a sector has to be fetched first
        moved[each] = (read, written, lines)

    # HBM loses time when it turns from reading to writing, and most when it does as much of each.
    reads, writes = (sum(each[i] for each in moved.values()) for i in (0, 1))
    mixed = 4 * reads * writes / max(reads + writes, 1) ** 2
    sector = card["HBM read"] + mixed * (card["HBM copy"] - card["HBM read"])
    found = []
    for each, (read, written, lines) in moved.items():
        line = card["HBM line"] + each.loneliness * (card["HBM lone line"] - card["HBM line"])
        visits = lines / LINE * ((read > 0) + (written > 0))
        cycles = max((read + written) / SECTOR * sector, visits * line)
        found += _by_line(work, each, cycles / blocks, read + written, lines > 1.5 * once[each])
    shares = {
        each.region: min(1, m[0] / (each.read * blocks)) for each, m in moved.items() if each.read
    }
    return Transfers(found, shares)


def _by_line(
    work: Work, array: Footprint, cycles: float, moved: float, repeats: bool
) -> list[Cost]:
    """An array's cost, shared among the lines that first touch its sectors."""
    mean, uses = work.sample.mean, array.uses
    wanted = work.geometry.blocks * sum(mean(use.counts["bytes"]) for use in uses)
    cause = "traffic to HBM"
    if moved > 2 * wanted:
        cause = "scattered accesses to HBM"
    elif repeats:
        cause = "reading the same data from HBM again"
    parts = [mean(use.counts["hbm_sectors"] + use.counts["dirty_sectors"]) for use in uses]
    return [
        Cost(costs.HBM, cause, use.line, cycles * part / sum(parts))
        for use, part in zip(uses, parts, strict=True)
    ]
