"""Distributed shared memory: which block of a cluster an address belongs to."""

import numpy as np

from warpbook.emulator.asynchrony.lifetimes import Lifetimes
from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import at
from warpbook.emulator.memory.access import Site, signed
from warpbook.emulator.memory.layout import IN_BLOCK, RANK_SHIFT
from warpbook.emulator.threads import Listed, Threads, Values
from warpbook.models.hardware import WARP


def reach(
    batch: Batch, threads: Threads, site: Site, line: int, base: Values, offset: int
) -> tuple[Threads, Values]:
    """The threads, each with the block that it reaches, and its address without the rank."""
    addresses, size = signed(base) + offset, batch.geometry.cluster_size
    if site.space == "shared":
        addresses &= 0xFFFFFFFF
    if not (shared := addresses >> 32 == 0).any() or not batch.launch.layout.has_ranks:
        return threads, addresses
    within = np.where(shared, addresses & IN_BLOCK, addresses)
    if site.space == "shared" and not site.in_cluster:
        return threads, within
    own = threads.block % size
    ranks = np.where(
        shared & (within >= batch.launch.layout.reserved), addresses >> RANK_SHIFT, own
    )
    if not (away := ranks != own).any():
        return threads, within
    if (beyond := ranks >= size).any():
        slot = batch.slot(threads, int(beyond.argmax()))
        message = (
            f"{batch.faults.who(slot)} {site.told} the shared memory of the block of rank "
            f"{ranks[beyond][0]} {at(line)}, but its cluster has {size} block{'s' * (size > 1)}."
        )
        batch.faults.stop("out-of-bounds", [line], [slot], message)
    blocks = threads.block - own + ranks
    visits = np.unique((blocks << 32 | threads.warp)[away], return_index=True)
    for visit, slot in zip(visits[0].tolist(), threads.slot[away][visits[1]].tolist(), strict=True):
        batch.limits.charge(WARP, passes=4)
        batch.part(Lifetimes).visit(visit >> 32, slot, line, is_copy=bool(site.starts))
    return Listed(threads.sets, threads.slot, blocks), threads.each(within)
