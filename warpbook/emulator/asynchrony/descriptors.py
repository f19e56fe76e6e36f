"""Where the chunks of a wgmma's operand lie in shared memory, according to its descriptor."""

import functools

import numpy as np

from warpbook.emulator.threads import Values
from warpbook.models.boxes import CHUNK, swizzled

_WIDTHS = (CHUNK, 128, 64, 32)  # bytes in a row of each swizzle's pattern, by its code
_ROWS = 8  # of a pattern
_DEPTH = 16  # along K, of an operand that can be transposed
_ADDRESSES = 1 << 18


def _fields(descriptor: int) -> tuple[int, int, int, int]:
    """In bytes: its start, its leading and stride offsets, and the width of its swizzle."""
    start, leading, stride = (CHUNK * (descriptor >> shift & 0x3FFF) for shift in (0, 16, 32))
    return start, leading, stride, _WIDTHS[descriptor >> 62]


def start_of(descriptor: int) -> int:
    return _fields(descriptor)[0]


def in_words(descriptor: int) -> str:
    _, leading, stride, width = _fields(descriptor)
    swizzle = "no swizzle" if width == CHUNK else f"the {width}-byte swizzle"
    return f"a leading offset of {leading:,} bytes, a stride offset of {stride:,} and {swizzle}"


@functools.lru_cache(maxsize=1024)
def chunks(descriptor: int, length: int, transposed: bool) -> Values:
    """Their addresses, for an operand of this length along M or N.

    They are [row, half of K], or if it is transposed, [k, eight rows].
    """
    start, leading, stride, width = _fields(descriptor)
    if transposed:
        row, chunk = np.ogrid[:_DEPTH, : length // _ROWS]
        down, across = (leading, stride) if width == CHUNK else (stride, leading)
    else:
        row, chunk = np.ogrid[:length, :2]
        down, across = stride, leading
    pattern, within = np.divmod(chunk * CHUNK, width)
    plain = start + row // _ROWS * down + row % _ROWS * width + pattern * across + within
    found: Values = swizzled(plain, width, descriptor >> 49 & 7) % _ADDRESSES
    return found
