"""What TMA copies in one go, and how it lays that out in shared memory."""

import math
from typing import Any, NamedTuple

CHUNK = 16  # bytes, which TMA and wgmma never split
# A tensor map takes any other type for unsigned integers of its size.
NAMED_ELEMENTS = ("float16", "bfloat16", "float32", "float64", "int32", "int64")


class Box(NamedTuple):
    rows: int
    columns: int
    item: int  # bytes an element
    swizzle: int  # the bytes in a row of its pattern, or 0 for none
    rank: int  # how many coordinates a copy gives

    def axes(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """An array's lengths, innermost first. The last counts through all the axes left."""
        lengths = [*shape[::-1], *[1] * self.rank]
        return (*lengths[: self.rank - 1], math.prod(lengths[self.rank - 1 :]))


def swizzled(address: Any, width: int, first_row: int = 0) -> Any:
    """Where the chunk at this address moves to, in a pattern that is `width` bytes wide."""
    return address ^ ((address >> 7) - first_row) % max(1, width // CHUNK) * CHUNK
