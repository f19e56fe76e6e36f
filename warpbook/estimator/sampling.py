"""Chooses the few blocks that stand for a whole grid."""

import math
from dataclasses import dataclass

import numpy as np

from warpbook.emulator.threads import Values

_THREADS = 4096  # in all the blocks that are spread over the grid
_FEWEST, _MOST = 5, 12
_GOLDEN = 0.6180339887  # steps of this spread evenly, and never fall in step with a grid's rows


@dataclass(frozen=True)
class Sample:
    blocks: tuple[int, ...]  # linear numbers
    shares: Values  # of the grid, that each stands for
    # The places in `blocks` of one block and of the next along x, and the same along y.
    pairs: tuple[tuple[int, int] | None, ...] = (None, None)

    def mean(self, values: Values | float) -> float:
        return float((self.shares * values).sum())


def spread(grid: tuple[int, ...], threads: int) -> Sample:
    """Blocks from all over the grid. Neighbours of one of them show what blocks have in common."""
    total, width = math.prod(grid), grid[0]
    count = min(max(_THREADS // threads, _FEWEST), _MOST)
    if total <= count + 4:
        return _with_neighbours(grid, dict.fromkeys(range(total), 1 / total))
    shares = dict.fromkeys((0, total - 1), 1 / total)  # these often have work of their own
    for n in range(count):
        block = int((n + (n + 1) * _GOLDEN % 1) / count * total)
        if total // width >= count:
            block += int((n + 0.5) * _GOLDEN % 1 * width) - block % width
        shares[block] = shares.get(block, 0) + (1 - 2 / total) / count
    return _with_neighbours(grid, shares)


def crowded_at_start(grid: tuple[int, ...]) -> Sample:
    """For a grid that is far too large, in which only the early blocks find work."""
    edges = np.unique(np.geomspace(1, math.prod(grid) + 1, 2 * _MOST).round().astype(int) - 1)
    middles = (edges[:-1] + edges[1:] - 1) // 2
    shares = np.diff(edges) / math.prod(grid)
    return Sample(tuple(middles.tolist()), shares)


def _with_neighbours(grid: tuple[int, ...], shares: dict[int, float]) -> Sample:
    width, height = (*grid, 1)[:2]
    middle = list(shares)[len(shares) // 2]
    pairs = []
    for step, place, length in (
        (1, middle % width, width),
        (width, middle // width % height, height),
    ):
        other = middle + (step if place + 1 < length else -step)
        if length > 1:
            shares.setdefault(other, 0.0)
        pairs.append(
            (list(shares).index(middle), list(shares).index(other)) if length > 1 else None
        )
    return Sample(tuple(shares), np.array([*shares.values()]), tuple(pairs))
