"""Sets of threads within a batch of blocks.

Each thread has a slot. A block's slots are padded to whole warps, so slot // 32 is its warp.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from warpbook.models.hardware import WARP, ceil_div

Values = np.ndarray[Any, Any]  # one for each thread of a set, or a single one that all share
_SETS_KEPT = 128


class Thread(NamedTuple):
    """A thread's blockIdx and threadIdx, with as many axes as the launch gave."""

    block: tuple[int, ...]
    thread: tuple[int, ...]

    def __str__(self) -> str:
        block, thread = (str(each[0]) if len(each) == 1 else str(each) for each in self)
        return f"thread {thread} of block {block}"


@dataclass(frozen=True)
class Geometry:
    grid: tuple[int, ...]
    block: tuple[int, ...]
    sample: tuple[int, ...] = ()  # the linear numbers of the blocks to run; empty for all
    cluster: tuple[int, ...] = ()  # blocks along each axis. They run side by side, in order of rank

    def in_clusters(self, cluster: tuple[int, ...]) -> "Geometry":
        """With any sample widened to whole clusters."""
        if math.prod(cluster) == 1:
            return self
        whole = Geometry(self.grid, self.block, (), (*cluster, 1, 1)[:3])
        if not self.sample:
            return whole
        places = np.unravel_index(self.sample, whole._grid[::-1])
        lengths = whole.cluster[::-1]
        chosen = [place // length for place, length in zip(places, lengths, strict=True)]
        clusters = np.unique(np.ravel_multi_index(chosen, whole.clusters[::-1]))
        positions = clusters[:, None] * whole.cluster_size + np.arange(whole.cluster_size)
        return replace(whole, sample=tuple(whole.block_number(positions.ravel()).tolist()))

    @property
    def _grid(self) -> tuple[int, ...]:
        return (*self.grid, 1, 1)[:3]

    @cached_property
    def cluster_size(self) -> int:
        return math.prod(self.cluster)

    @property
    def clusters(self) -> tuple[int, ...]:
        """How many there are along each axis."""
        sides = zip(self._grid, self.cluster or (1, 1, 1), strict=True)
        return tuple(blocks // size for blocks, size in sides)

    @cached_property
    def blocks(self) -> int:
        """How many run."""
        return len(self.sample) or math.prod(self.grid)

    def block_number(self, position: Any) -> Any:
        """The linear number in the grid of each block, given its position among those that run."""
        if self.sample:
            return np.take(self.sample, position)
        if math.prod(self.cluster[1:]) == 1:
            return position
        outer = np.unravel_index(position // self.cluster_size, self.clusters[::-1])
        inner = np.unravel_index(position % self.cluster_size, self.cluster[::-1])
        places = [a * n + b for a, n, b in zip(outer, self.cluster[::-1], inner, strict=True)]
        return np.ravel_multi_index(places, self._grid[::-1])

    @cached_property
    def threads(self) -> int:
        """In a block."""
        return math.prod(self.block)

    @cached_property
    def warps(self) -> int:
        return ceil_div(self.threads, WARP)

    @cached_property
    def slots(self) -> int:
        return self.warps * WARP

    def thread(self, slot: int) -> Thread:
        """The thread in this slot of the whole launch."""

        def axes(number: int, shape: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(number // math.prod(shape[:i]) % size for i, size in enumerate(shape))

        block, thread = divmod(int(slot), self.slots)
        return Thread(axes(int(self.block_number(block)), self.grid), axes(thread, self.block))


class ThreadSets:
    """Interns sets of threads, so that equal sets share their cached properties."""

    def __init__(self, geometry: Geometry, blocks: int) -> None:
        self.geometry = geometry
        self.blocks = blocks  # in a full batch
        self.slots = blocks * geometry.slots
        self._known: dict[int, Threads] = {}

    def of(self, bits: int) -> "Threads":
        found = self._known.get(bits)
        if found is None:
            if len(self._known) > _SETS_KEPT:
                self._known.clear()
            found = self._known[bits] = Threads(self, bits)
        return found

    def first_blocks(self, count: int) -> "Threads":
        block = (1 << self.geometry.threads) - 1
        return self.of(sum(block << i * self.geometry.slots for i in range(count)))


class Threads:
    def __init__(self, sets: ThreadSets, bits: int) -> None:
        self.sets = sets
        self.bits = bits  # one for each slot
        self.count = bits.bit_count()
        self.fills_batch = self.count == sets.slots
        self.uniform: Any = None  # the pattern of an access in which all have one address

    def __or__(self, other: "Threads") -> "Threads":
        return self.sets.of(self.bits | other.bits)

    def __and__(self, other: "Threads") -> "Threads":
        return self.sets.of(self.bits & other.bits)

    def __sub__(self, other: "Threads") -> "Threads":
        return self.sets.of(self.bits & ~other.bits)

    def where(self, chosen: Values) -> "Threads":
        if len(chosen) == 1:
            return self if chosen[0] else self.sets.of(0)
        if not self.fills_batch:
            chosen, mine = np.zeros(self.sets.slots, bool), chosen
            chosen[self.slot] = mine
        return self.sets.of(int.from_bytes(np.packbits(chosen, bitorder="little").data, "little"))

    def by(self, keys: Values) -> "Iterator[tuple[int, Threads]]":
        """Each different key, with the threads that have it."""
        distinct = np.unique(keys).tolist()
        for key in distinct:
            yield key, self if len(distinct) == 1 else self.where(keys == key)

    def each(self, values: Values) -> Values:
        """The values, with a shared one repeated for each thread."""
        return values if len(values) == self.count else values.repeat(self.count)

    @cached_property
    def masks(self) -> Values:
        """For every warp of the batch, a bit for each of its lanes that is in the set."""
        return np.frombuffer(self.bits.to_bytes(self.sets.slots // 8, "little"), "<u4")

    @cached_property
    def slot(self) -> Values:
        return np.flatnonzero(np.unpackbits(self.masks.view(np.uint8), bitorder="little"))

    @cached_property
    def lane(self) -> Values:
        return self.slot % WARP

    @cached_property
    def warp(self) -> Values:
        return self.slot // WARP

    @cached_property
    def block(self) -> Values:
        return self.slot // self.sets.geometry.slots

    @cached_property
    def warps(self) -> Values:
        """The warps that have a thread in the set."""
        return np.flatnonzero(self.masks)

    @cached_property
    def row(self) -> Values:
        """Each thread's row in `by_warp`."""
        return np.searchsorted(self.warps, self.warp)

    @property
    def whole_warps(self) -> bool:
        return self.count == len(self.warps) * WARP

    def by_warp(self, values: Values, absent: Any = 0) -> Values:
        """The values as [warps, 32]."""
        if self.whole_warps:
            return self.each(values).reshape(-1, WARP)
        rows = np.full((len(self.warps), WARP), absent, values.dtype)
        rows[self.row, self.lane] = values
        return rows


class Listed(Threads):
    """Who makes each part of an access, where that is more than a set can say.

    A thread is listed once for each piece of a tile that it moves. `block` is the block whose
    shared memory it reaches, which in a cluster may be a neighbour.
    """

    def __init__(self, sets: ThreadSets, slot: Values, block: Values | None = None) -> None:
        self.sets, self.slot, self.count = sets, slot, len(slot)
        self.fills_batch, self.uniform = False, None
        if block is not None:
            self.block = block

    @cached_property
    def bits(self) -> int:  # type: ignore[override]
        return sum(1 << slot for slot in np.unique(self.slot).tolist())

    def where(self, chosen: Values) -> "Listed":
        chosen = self.each(chosen)
        return Listed(self.sets, self.slot[chosen], self.block[chosen])
