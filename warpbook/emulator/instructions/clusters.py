"""A cluster's barrier, and the addresses of its blocks' shared memory."""

from warpbook.emulator.asynchrony.cluster_barriers import ClusterBarriers
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.decoding import (
    HELD_UP,
    U32,
    Decoding,
    Lack,
    Step,
    Wait,
    handles,
)
from warpbook.emulator.memory.layout import IN_BLOCK, RANK_SHIFT
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values


@handles("barrier.cluster")
def cluster_barrier(d: Decoding) -> Step | Wait:
    load_store.is_strong(d)
    d.has("aligned")
    if d.need("arrive", "wait") == "arrive":
        return lambda group: group.batch.part(ClusterBarriers).arrive(group.threads)

    def lacks(group: Group) -> Lack:
        late = group.batch.part(ClusterBarriers).latecomer(int(group.threads.slot[0]))
        return Lack(f"for its cluster, but {group.batch.who(late)} has not arrived", HELD_UP)

    return Wait(
        lambda group: group.batch.part(ClusterBarriers).ready(group.threads),
        lambda group, _: group.batch.part(ClusterBarriers).leave(group.threads),
        lacks,
    )


@handles("mapa")
def map_to_rank(d: Decoding) -> Step:
    d.space()

    def moved(address: Values, rank: Values) -> Values:
        return address & IN_BLOCK | rank.astype(address.dtype) << RANK_SHIFT

    return d.apply(moved, d.dtype, d.dtype, U32)


@handles("getctarank")
def rank_of(d: Decoding) -> Step:
    d.space()
    return d.apply(lambda address: (address >> RANK_SHIFT).astype(U32), U32, d.dtype)
