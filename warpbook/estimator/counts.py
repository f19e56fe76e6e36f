"""How often each machine instruction runs, given how often the emulator ran each piece of PTX.

ptxas unrolls loops further, and moves work out of them. So a piece of PTX is taken to run in the
loop that has most of its instructions, and its count is shared among its copies there.
"""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from warpbook.emulator.observing import Log, Ran
from warpbook.emulator.program import Program
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.threads import Values
from warpbook.estimator.machine_code import Op, Stretch

# What these PTX instructions become. The compiler neither repeats them nor moves them far.
_FIXED = {
    "ld": ("LDG", "LDS", "LDL", "LD"),
    "st": ("STG", "STS", "STL", "ST"),
    "atom": ("ATOMG", "ATOMS", "ATOM", "REDG", "RED"),
    "bar": ("BAR",),
    "shfl": ("SHFL",),
}
# These too become one machine instruction each.
_PLAIN = _FIXED | dict.fromkeys(
    ("fma", "mul", "add", "sub"), ("FFMA", "FMUL", "FADD", "DFMA", "DMUL", "DADD")
)


@dataclass(frozen=True)
class Count:
    """Each has a number for each block of the sample."""

    warps: Values  # runs, by all the block's warps together
    turns: Values  # runs one after another, by the warp that takes longest


def of_ptx(log: Log) -> dict[BasicBlock, Count]:
    geometry, times = log.geometry, defaultdict[Ran, float](float)
    for event, weight in zip(log.events, log.weights().tolist(), strict=True):
        if isinstance(event, Ran):
            times[event] += weight
    runs: dict[BasicBlock, Values] = defaultdict(lambda: np.zeros(geometry.blocks * geometry.warps))
    for (block, threads, first), weight in times.items():
        runs[block][threads.warps + first * geometry.warps] += weight
    by_warp = {block: each.reshape(-1, geometry.warps) for block, each in runs.items()}
    return {block: Count(each.sum(axis=1), each.max(axis=1)) for block, each in by_warp.items()}


def of_sass(
    program: Program, stretches: list[Stretch], ptx: dict[BasicBlock, Count], warps: int
) -> dict[Stretch, Count]:
    """Those that never run are left out. A block has so many `warps`."""
    block_of = {each: block for block in program.code for each in block.instructions}
    places: dict[BasicBlock, dict[Loop | None, list[Op]]] = defaultdict(lambda: defaultdict(list))
    for stretch in stretches:
        for op in stretch.ops:
            if op.origin in block_of:
                places[block_of[op.origin]][stretch.loop].append(op)
    homes = {block: _home(loops) for block, loops in places.items()}
    copies = _copies({block: places[block][home] for block, home in homes.items()}, homes)

    counts = {}
    for stretch in stretches:
        known = [(op, block_of[op.origin]) for op in stretch.ops if op.origin in block_of]
        sure = [(op, block) for op, block in known if not op.predicated]
        # Loads, stores and barriers show best whose stretch it is. Other work may be on loan.
        voters = (
            [block for op, block in sure if is_access(op)]
            or [b for op, b in known if is_access(op) and homes[b] is not stretch.loop]
            or [block for _, block in sure or known if homes[block] is stretch.loop]
        )

        def runs(block: BasicBlock, loop: Loop | None = stretch.loop) -> float:
            at_home = block in ptx and homes[block] is loop
            return float(ptx[block].warps.sum()) / copies[block] if at_home else 0

        if not voters or stretch.is_rare:
            continue
        if runs(block := sorted(voters, key=runs)[len(voters) // 2]):
            count = Count(ptx[block].warps / copies[block], ptx[block].turns / copies[block])
            if stretch.loop is None and stretch.in_kernel:
                count = Count(count.warps.clip(max=warps), count.turns.clip(max=1))
            counts[stretch] = count
    return counts


def is_access(op: Op) -> bool:
    return op.origin is not None and op.root in _FIXED.get(op.origin.root, ())


def _home(loops: dict[Loop | None, list[Op]]) -> Loop | None:
    """A loop counts double, since a trip that was peeled off it is as long as its body."""

    def claim(loop: Loop | None) -> tuple[int, int]:
        times = 1 + (loop is not None)
        return times * sum(map(is_access, loops[loop])), times * len(loops[loop])

    return max(loops, key=claim)


def _copies(
    ops: dict[BasicBlock, list[Op]], homes: dict[BasicBlock, Loop | None]
) -> dict[BasicBlock, int]:
    """How many times each piece of PTX is repeated at its home."""
    made = {block: Counter((op.origin, op.root) for op in own) for block, own in ops.items()}
    plain = {
        block: max(counts)
        for block, own in made.items()
        if (counts := [n for (p, root), n in own.items() if p and root in _PLAIN.get(p.root, ())])
    }

    def guess(block: BasicBlock) -> int:
        """With nothing plain in it: as for its loop's other pieces, or for most of itself."""
        if homes[block] and (near := [n for b, n in plain.items() if homes[b] is homes[block]]):
            return min(near)
        tiles = any(ptx and ptx.root in ("wmma", "mma") for ptx, _ in made[block])
        return 1 if tiles else statistics.median_low(made[block].values())

    return {block: plain.get(block) or guess(block) for block in ops}
