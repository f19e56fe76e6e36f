"""Special registers: where a thread is in its launch. The clocks stand still."""

import math
from collections.abc import Callable

import numpy as np

from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP

Read = Callable[[Group], Values]
_CLOCKS = ("%clock", "%clock_hi", "%clock64", "%globaltimer", "%globaltimer_lo", "%globaltimer_hi")


def _size(of: str, axis: int) -> Read:
    return lambda group: np.array([(*getattr(group.batch.geometry, of), 1, 1)[axis]])


def _position(of: str, axis: int) -> Read:
    def read(group: Group) -> Values:
        batch, threads = group.batch, group.threads
        shape = (*getattr(batch.geometry, of), 1, 1)
        if shape[axis] == 1:
            return np.zeros(1, int)
        if of == "block":
            number = threads.slot - threads.block * batch.geometry.slots
        else:
            one_block = threads.block[0] == threads.block[-1]
            blocks = threads.block[:1] if one_block else threads.block
            number = batch.geometry.block_number(blocks + batch.first_block)
        position: Values = number // math.prod(shape[:axis]) % shape[axis]
        return position

    return read


def rank(group: Group) -> Values:
    """Each thread's block's, in its cluster."""
    blocks = group.threads.block
    return (blocks[:1] if blocks[0] == blocks[-1] else blocks) % group.batch.geometry.cluster_size


def _of_cluster(axis: int) -> dict[str, Read]:
    def side(group: Group) -> Values:
        return np.array([(group.batch.geometry.cluster or (1, 1, 1))[axis]])

    block, blocks = _position("grid", axis), _size("grid", axis)
    return {
        "cluster_nctaid": side,
        "cluster_ctaid": lambda group: block(group) % side(group),
        "nclusterid": lambda group: blocks(group) // side(group),
        "clusterid": lambda group: block(group) // side(group),
    }


def _grid_barrier(shift: int) -> Read:
    """Half of the address at which cooperative groups count the blocks that have arrived."""
    return lambda group: np.array([group.batch.launch.layout.grid_barrier >> shift & 0xFFFFFFFF])


def _lanes(mask: Callable[[Values], Values]) -> Read:
    return lambda group: mask(1 << group.threads.lane) & 0xFFFFFFFF


REGISTERS: dict[str, Read] = {
    **{
        f"%{name}.{letter}": make(of, axis)
        for name, make, of in (
            ("tid", _position, "block"),
            ("ntid", _size, "block"),
            ("ctaid", _position, "grid"),
            ("nctaid", _size, "grid"),
        )
        for axis, letter in enumerate("xyz")
    },
    **{
        f"%{name}.{letter}": read
        for axis, letter in enumerate("xyz")
        for name, read in _of_cluster(axis).items()
    },
    "%cluster_ctarank": rank,
    "%cluster_nctarank": lambda group: np.array([group.batch.geometry.cluster_size]),
    "%is_explicit_cluster": lambda group: np.array([bool(group.batch.geometry.cluster)]),
    "%envreg1": _grid_barrier(32),
    "%envreg2": _grid_barrier(0),
    **dict.fromkeys(_CLOCKS, lambda _: np.zeros(1, int)),
    "WARP_SZ": lambda _: np.array([WARP]),
    "%laneid": lambda group: group.threads.lane,
    "%lanemask_eq": _lanes(lambda bit: bit),
    "%lanemask_lt": _lanes(lambda bit: bit - 1),
    "%lanemask_le": _lanes(lambda bit: 2 * bit - 1),
    "%lanemask_gt": _lanes(lambda bit: -2 * bit),
    "%lanemask_ge": _lanes(lambda bit: -bit),
    "%dynamic_smem_size": lambda group: np.array([group.batch.launch.dynamic_bytes]),
    "%reserved_smem_offset_1": lambda group: np.array([group.batch.launch.layout.reserved]),
}
