"""How long a block would take if it had its SM to itself, and never had to queue.

A warp issues its instructions in order, and stops at the first whose input has not arrived. So
loads that are issued before the first of them is needed wait only once.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from warpbook.emulator.memory.regions import Region
from warpbook.emulator.ptx.flow import Loop
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.threads import Values
from warpbook.estimator import atomics, costs
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.machine_code import Op, Stretch
from warpbook.estimator.work import Work

_LOADS = "waiting for global memory"
_EACH_OTHER = "instructions that wait for each other"
_FROM_MEMORY = ("LDG", "LD", "ATOMG", "ATOM")
_FROM_SPECIAL = ("MUFU", "F2I", "I2F", "F2F", "FRND", "POPC", "FLO", "BREV")


@dataclass(frozen=True)
class Path:
    costs: list[Cost]  # of an average block
    slowest: list[Cost]  # of the sample's slowest


def of(work: Work, card: Card, from_hbm: Mapping[Region, float]) -> Path:
    spent: dict[tuple[str, int], Values] = defaultdict(lambda: np.zeros(len(work.sample.blocks)))
    barrier = card.by_warps("barrier", work.geometry.warps)
    for stretch, count in work.counts.items():
        cycles = defaultdict[tuple[str, int], float](float)
        for op in stretch.ops:
            if op.root == "BAR":
                cycles["barriers", op.line] += barrier
            else:
                cycles[_EACH_OTHER, op.line] += op.stall + card.branch * (op.root == "BRA")
        for key, stalled in cycles.items():
            spent[key] += stalled * count.turns
    for op, waits in _waits(work, card, _latencies(work, card, from_hbm)):
        spent[_LOADS if op.root in _FROM_MEMORY else _EACH_OTHER, op.line] += waits
    for use in work.traffic.uses:
        if use.region.space == "shared" and use.site.verb == "updates" and atomics.is_float(use):
            # The walk above has had the first try's two waits.
            tries = use.counts["queue"] / use.counts["requests"].clip(1)
            each = tries * card["shared try latency"] - 2 * card["shared latency"]
            spent["atomics in shared memory", use.line] += each * use.counts["turns"]
    found = [Cost(costs.LATENCY, *key, work.sample.mean(each)) for key, each in spent.items()]
    block = np.argmax(sum(spent.values()))
    return Path(found, [Cost(costs.LATENCY, *key, each[block]) for key, each in spent.items()])


def _latencies(
    work: Work, card: Card, from_hbm: Mapping[Region, float]
) -> dict[Instruction | None, float]:
    """Each global load's, on average. A block waits as long as its slowest warp does."""
    l1, l2, hbm = map(card.latency, ("L1", "L2", "HBM"))
    found = {}
    for use in work.traffic.uses:
        count = work.means(use)
        if use.region.space == "global" and use.site.verb != "writes" and count["turns"]:
            past_l1 = count["l2_waits"] / count["turns"] if use.site.verb == "reads" else 1
            past_l2 = count["hbm_waits"] / count["turns"] * from_hbm.get(use.region, 0)
            own = (count["wavefronts"] / count["requests"] - 1) * card["wavefront"]
            found[use.site.instruction] = l1 + past_l1 * (l2 - l1) + past_l2 * (hbm - l2) + own
    return found


def _waits(
    work: Work, card: Card, latencies: Mapping[Instruction | None, float]
) -> Iterator[tuple[Op, Values]]:
    """Each instruction whose result is waited for, and the cycles that each block waits for it."""

    def latency(op: Op) -> float:
        if op.root in _FROM_MEMORY:
            return latencies.get(op.origin, card.latency("L1"))
        return card["special latency" if op.root in _FROM_SPECIAL else "shared latency"]

    now, waits = 0.0, dict[tuple[Op, Op], tuple[float, Stretch, Stretch]]()
    pending: dict[int, tuple[float, Op, Stretch]] = {}  # by scoreboard: when it will be signalled
    for stretch in _twice_round(work.stretches):
        for op in stretch.ops if stretch in work.counts else ():
            for due, source, there in (pending.pop(n) for n in op.awaits if n in pending):
                waits[source, op] = (max(0, due - now), there, stretch)
                now = max(now, due)
            if op.signals is not None:
                due = now + latency(op)
                if op.signals not in pending or due > pending[op.signals][0]:
                    pending[op.signals] = (due, op, stretch)
            now += op.stall
    for (source, _), (cycles, there, here) in waits.items():
        yield source, cycles * np.minimum(work.counts[there].turns, work.counts[here].turns)


def _twice_round(stretches: list[Stretch]) -> Iterator[Stretch]:
    """In order, with two trips of each loop, since a trip may wait for a load of the one before."""
    starts = {each.opens: place for place, each in enumerate(stretches)}
    repeating: set[Loop] = set()
    place = 0
    while place < len(stretches):
        yield (stretch := stretches[place])
        place += 1
        if stretch.closes:
            repeating ^= {stretch.closes}
            place = starts[stretch.closes] if stretch.closes in repeating else place
