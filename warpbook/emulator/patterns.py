"""The shape of one instruction's addresses, apart from where they start.

A loop makes the same shape on every trip. So whatever is worked out for a shape (its bounds, its
indices, its sectors and bank conflicts) is worked out once.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from warpbook.emulator.budget import Budget
from warpbook.emulator.threads import Threads, Values

T = TypeVar("T")
_KEPT = 96
_SAMPLES = 16  # addresses that make a shape's fingerprint


class Pattern:
    def __init__(self, threads: Threads, from_first: Values, budget: Budget) -> None:
        self.threads = threads
        self.shape = from_first.tobytes()
        self.first = -int(from_first.min())
        self.offsets = from_first + self.first if self.first else from_first  # from the lowest
        self.span = int(self.offsets.max())
        self.low_bits = int(np.bitwise_or.reduce(self.offsets))
        budget.charge(len(from_first), passes=10)
        self._budget = budget
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            self._budget.charge(self.threads.count, passes=12)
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
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._by_shape: dict[tuple[Threads, bytes], Pattern] = {}
        self._by_array: dict[tuple[Threads, int], tuple[Values, Pattern, int]] = {}

    def find(self, threads: Threads, addresses: Values) -> tuple[Pattern, int]:
        """The addresses' pattern, and the lowest of them."""
        if len(addresses) == 1:
            if threads.uniform is None:
                threads.uniform = Pattern(threads, np.zeros(1, np.int64), self._budget)
            return threads.uniform, int(_signed(addresses)[0])
        if seen := self._by_array.get((threads, id(addresses))):  # one base, another offset
            return seen[1:]
        wide = _signed(addresses)
        first = int(wide[0])
        from_first = wide - first
        key = (threads, from_first[:: len(wide) // _SAMPLES | 1].tobytes())
        pattern = self._by_shape.get(key)
        if pattern is None or pattern.shape != from_first.tobytes():
            if len(self._by_shape) > _KEPT:
                self._by_shape.clear()
            pattern = self._by_shape[key] = Pattern(threads, from_first, self._budget)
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


def _signed(addresses: Values) -> Values:
    if addresses.itemsize == 8:
        return addresses.view(np.int64)
    return addresses.view(np.uint32).astype(np.int64)
