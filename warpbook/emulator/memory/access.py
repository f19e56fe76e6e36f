"""One instruction's access to one region, and the pattern of its threads' addresses.

A pattern is the addresses less the lowest of them. A loop makes the same pattern on every trip, so
what follows from it (bounds, indices, sectors and bank conflicts) is computed once and cached.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from warpbook.emulator.limits import Limits
from warpbook.emulator.memory.happens_before import ASYNC, STRONG, TIME_SHIFT, VectorClocks
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.threads import Threads, Values

T = TypeVar("T")
_KEPT = 96
_SAMPLES = 16  # addresses that make a shape's fingerprint


class Pattern:
    def __init__(self, threads: Threads, from_first: Values, limits: Limits) -> None:
        self.threads = threads
        self.shape = from_first.tobytes()
        self.first = -int(from_first.min())
        self.offsets = from_first + self.first if self.first else from_first  # from the lowest
        self.span = int(self.offsets.max())
        self.low_bits = int(np.bitwise_or.reduce(self.offsets))
        limits.charge(len(from_first), passes=10)
        self._limits = limits
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            self._limits.charge(self.threads.count, passes=12)
            self._known[key] = work()
        found: T = self._known[key]
        return found

    def indices(self, unit: int, owner: str, stride: int) -> Values:
        """Each thread's offset in units, within the copy that its block or its slot owns."""

        def work() -> Values:
            copies = getattr(self.threads, owner) * stride if owner else 0
            return (self.offsets + copies) // unit

        return self.once((unit, owner, stride), work)


class Patterns:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_shape: dict[tuple[Threads, bytes], Pattern] = {}
        self._by_array: dict[tuple[Threads, int], tuple[Values, Pattern, int]] = {}

    def find(self, threads: Threads, addresses: Values) -> tuple[Pattern, int]:
        """The addresses' pattern, and the lowest of them."""
        if len(addresses) == 1:
            if threads.uniform is None:
                threads.uniform = Pattern(threads, np.zeros(1, np.int64), self._limits)
            return threads.uniform, int(signed(addresses)[0])
        if seen := self._by_array.get((threads, id(addresses))):  # one base, another offset
            return seen[1:]
        wide = signed(addresses)
        first = int(wide[0])
        from_first = wide - first
        key = (threads, from_first[:: len(wide) // _SAMPLES | 1].tobytes())
        pattern = self._by_shape.get(key)
        if pattern is None or pattern.shape != from_first.tobytes():
            if len(self._by_shape) > _KEPT:
                self._by_shape.clear()
            pattern = self._by_shape[key] = Pattern(threads, from_first, self._limits)
        self._remember(addresses, pattern, first - pattern.first)
        return pattern, first - pattern.first

    def moved(self, threads: Threads, old: Values, new: Values, distance: Values) -> None:
        """A pointer that every thread moves by the same distance keeps its pattern."""
        if seen := self._by_array.get((threads, id(old))):
            self._remember(new, seen[1], (seen[2] + int(distance[0]) + 2**63) % 2**64 - 2**63)

    def _remember(self, addresses: Values, pattern: Pattern, lowest: int) -> None:
        if len(self._by_array) > _KEPT // 4:
            del self._by_array[next(iter(self._by_array))]
        self._by_array[pattern.threads, id(addresses)] = (addresses, pattern, lowest)


def signed(addresses: Values) -> Values:
    if addresses.itemsize == 8:
        return addresses.view(np.int64)
    return addresses.view(np.uint32).astype(np.int64)


@dataclass(frozen=True, slots=True)
class Site:
    """What an instruction does to memory, whichever threads run it."""

    line: int
    space: str  # empty for a generic address
    verb: str  # one of happens_before.VERBS
    width: int  # bytes a thread
    strong: bool = False  # an atomic, or an access to a flag. Two of these never race
    volatile: bool = False
    counted: bool = True
    may_pair: bool = True  # lanes with one address can share a place in a wavefront
    instruction: Instruction | None = None  # left out for cp.async and printf
    in_cluster: bool = False  # though its space is shared, it can reach other blocks
    # For the work of TMA or wgmma: one of happens_before.STARTS, and its number among Completions.
    starts: str = ""
    completion: int = 0

    @property
    def told(self) -> str:
        return self.starts or self.verb


@dataclass(slots=True)
class Access:
    site: Site
    line: int
    region: Region
    pattern: Pattern
    start: int  # the lowest offset in the region
    clocks: VectorClocks
    time: int = 0

    @property
    def threads(self) -> Threads:
        return self.pattern.threads

    def offset(self, thread: int) -> int:
        """In the region, for the thread at this position among the access's."""
        return self.start + int(self.threads.each(self.pattern.offsets)[thread])

    def slot(self, thread: int) -> int:
        return self.clocks.first_slot + int(self.threads.slot[thread])

    def tags(self) -> Values:
        common = self.time << TIME_SHIFT | STRONG * self.site.strong | self.clocks.first_slot
        return self.threads.slot + (common | ASYNC if self.site.starts else common)

    def indices(self, unit: int) -> Values:
        return self.pattern.indices(unit, self.region.owner, self.region.stride)

    def read(self, dtype: Any, data: Values | None = None) -> list[Values]:
        """An array for each element of the access."""
        items, indices = self.region.items(dtype, self.start, data), self.indices(dtype.itemsize)
        return [items[i:].take(indices) for i in range(self.site.width // dtype.itemsize)]

    def write(self, elements: list[Values], data: Values | None = None) -> None:
        for i, values in enumerate(elements):
            items = self.region.items(values.dtype, self.start, data)
            indices = self.indices(values.itemsize)
            items[i:][indices] = values if len(indices) > 1 else values[-1:]

    @property
    def collides(self) -> bool:
        """Whether two threads have the same address."""

        def work() -> bool:
            indices = self.threads.each(self.indices(self.site.width))
            return not (np.diff(indices) > 0).all() and not np.diff(np.sort(indices)).all()

        return self.pattern.once(("collides", self.region.owner), work)


@dataclass
class AsyncCopy:
    """A cp.async whose data has not all reached shared memory."""

    target: Access
    words: Values  # [word, thread]
    commit: Values  # for each thread, the number of the group that it belongs to
    waiting: Values  # the threads whose part has not landed
