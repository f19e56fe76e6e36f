"""Memory, as separate regions: one for each array and each variable.

All address spaces are laid out in one, with wide gaps. So `cvta` changes nothing, an address tells
which region it was meant for, and an overrun never lands in a neighbour.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.emulator.ptx.members import Member
from warpbook.emulator.threads import Values

_SHARED_START, _SHARED_GAP = 1 << 30, 22  # shared addresses must fit in 32 bits
_GAP = 40
_DEPTH_GAP = 24  # between one function's local variables at different depths of recursion
POISON = 0xFF  # as a float of any size, a NaN
RESERVED_BYTES = 1024  # of shared memory, which cooperative groups use for large tiles
DEEPEST = 1000  # calls within calls

Place = tuple[int, int]  # a region's number, negative for shared memory, and its depth of calls


def address_of(number: int, depth: int = 0) -> int:
    if number < 0:
        return _SHARED_START + (-number << _SHARED_GAP)
    return (number << _GAP) + (depth << _DEPTH_GAP)


def number_at(address: Any) -> Any:
    """The number of the region nearest to each address; 0 is near null."""
    shared = (address - _SHARED_START + (1 << _SHARED_GAP - 1)) >> _SHARED_GAP
    is_shared = (shared > 0) & (address < 1 << 32)
    return ((address + (1 << _GAP - 1)) >> _GAP) * (address >= 1 << 32) - shared * is_shared


def depth_at(address: int) -> int:
    return ((address + (1 << _DEPTH_GAP - 1)) % (1 << _GAP)) >> _DEPTH_GAP


@dataclass(eq=False)
class Region:
    name: str
    space: str  # global, const, shared, local or param
    address: int
    size: int  # in bytes; of one block's or one thread's copy, where each has its own
    data: Values  # bytes
    owner: str = ""  # "block" or "slot" where each has its own copy
    stride: int = 0  # between those copies
    dtype: Any = None  # of an argument's elements, and in a traced launch of a shared array's
    arguments: tuple[tuple[int, range], ...] = ()  # each one's position, and its bytes in here
    read_only: bool = False
    original: Any = None  # the caller's bytes, which `data` is until the first write copies them
    shape: tuple[int, ...] | None = None  # of that shared array
    members: Callable[[], tuple[Member, ...]] = tuple  # the first call may compile the source again

    def items(self, dtype: Any, start: int, data: Values | None = None) -> Values:
        """The bytes from `start` on, or those of their marks, as an array of another type."""
        data = self.data if data is None else data
        return np.ndarray((len(data) - start) // dtype.itemsize, dtype, data.data, start)

    def spot(self, offset: int, is_barrier: bool = False) -> str:
        """A place in the region, as a programmer would name it."""
        for member in self.members():
            path = member.barrier if is_barrier else member.path
            if path and (indices := member.indices(offset)) is not None:
                return f"`{path.format(*indices)}`"
        if self.dtype is not None and not is_barrier and offset % self.dtype.itemsize == 0:
            return f"`{element_name(self.name, self.shape, offset // self.dtype.itemsize)}`"
        return f"byte {offset:,} of {self}"

    def extent(self) -> str:
        if self.dtype is None:
            return f"{self.size:,} bytes"
        if self.shape and len(self.shape) > 1:
            return f"{' × '.join(map(str, self.shape))} elements"
        count = self.size // self.dtype.itemsize
        return f"{count:,} element{'s' * (count != 1)}"

    def __str__(self) -> str:
        if self.owner == "slot":
            return "its local variables"
        return f"shared `{self.name}`" if self.space == "shared" else f"`{self.name}`"


def element_name(name: str, shape: tuple[int, ...] | None, element: int) -> str:
    """As C writes it, given its number through the rows. With no shape, the array is one row."""
    if shape == () and not element:
        return name
    indices = ""
    for length in (shape or ())[:0:-1]:
        element, index = divmod(element, length)
        indices = f"[{index}]{indices}"
    return f"{name}[{element}]{indices}"


def readable(symbol: str) -> str:
    """The variable's own name within a mangled one: `As` in `_ZZ5sgemmE2As`."""
    if symbol.startswith("_Z"):
        for found in reversed(list(re.finditer(r"(?=(\d+)([A-Za-z_]\w*))", symbol))):
            length, rest = int(found[1]), found[2]
            if 0 < length <= len(rest) and re.fullmatch(r"E?(_+\d+_?)?", rest[length:]):
                return rest[:length]
    return symbol
