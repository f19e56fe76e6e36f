"""The time that atomics take when they have to wait for each other."""

from collections.abc import Iterator, Mapping

import numpy as np

from warpbook.emulator.memory.regions import Region
from warpbook.estimator import costs
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.hbm import Footprint
from warpbook.estimator.traffic import Use
from warpbook.estimator.work import Work
from warpbook.models.hardware import ceil_div
from warpbook.models.memory import LINE

_LINES_TOGETHER = 4  # neighbouring lines that the same slice of L2 holds


def is_float(use: Use) -> bool:
    return bool(use.site.instruction and "f" in use.site.instruction.opcode.rpartition(".")[2])


def in_shared_memory(work: Work, card: Card) -> Iterator[Cost]:
    """A bank serves one lane at a time. For a float, each lane tries until nobody has cut in."""
    rival = (card["shared try among 8"] - card["shared try"]) / 7
    for use in work.traffic.uses:
        if use.region.space == "shared" and use.site.verb == "updates":
            count = work.means(use)
            cycles = count["queue"] * card["wavefront"]
            if is_float(use):
                cycles = count["queue"] * card["shared try"] + count["rivals"] * rival
            yield Cost(costs.ATOMICS, "atomics in shared memory", use.line, cycles)


def in_l2(work: Work, card: Card, arrays: Mapping[Region, Footprint]) -> list[Cost]:
    """Those of the array with the busiest sector, or the busiest slice of L2."""
    return max((_queue(work, card, each) for each in arrays.values()), key=costs.total, default=[])


def _queue(work: Work, card: Card, array: Footprint) -> list[Cost]:
    uses = [use for use in array.uses if use.site.verb == "updates"]
    parts = [work.means(use)["sectors"] for use in uses]
    if not sum(parts):
        return []
    lines, updates = work.traffic.updates_of(array.region, work.sample.shares)
    # The sample stands for the whole grid, whose atomics may be spread over many more lines.
    everywhere = min(ceil_div(array.region.size, LINE), array.of(work.geometry.blocks) / LINE)
    updates = updates * min(1, len(lines) / everywhere)
    slices = np.unique(lines // _LINES_TOGETHER, return_inverse=True)[1]
    sector = card["atomic on one float" if any(map(is_float, uses)) else "atomic on one int"]
    cycles = max(
        updates.max() * sector,
        np.bincount(slices, updates.sum(axis=1)).max() * card["atomic on one int"],
    )
    return [
        Cost(costs.ATOMICS, "contended atomics", use.line, float(cycles) * part / sum(parts))
        for use, part in zip(uses, parts, strict=True)
    ]
