"""Which element of a matrix each lane holds, on the tensor cores of Turing to Hopper.

PTX documents the layouts of mma.sync. Those of WMMA are officially opaque: they are the same
tiles, repeated, and the conformance tests hold them against the hardware's.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.emulator.decoding import TYPES, U16, U32
from warpbook.emulator.floats import F32
from warpbook.emulator.threads import Threads, Values
from warpbook.models.hardware import WARP

Layout = tuple[Values, Values]  # rows and columns, each as [lane, element]


def _tiled(rows: int, columns: int, packed: int, elements: int, halves_first: bool) -> Layout:
    """Registers that each cover 8 rows, with four lanes to a row and `packed` elements a lane.

    They go down the two halves of 16 rows, then across, then on down; or else across, then down.
    A fragment with more registers than that starts again.
    """
    lane, element = np.ogrid[:WARP, :elements]
    across, halves = columns // (4 * packed), 2 if halves_first and rows >= 16 else 1
    register = element // packed % (rows // 8 * across)
    down = register % halves + register // (halves * across) * halves
    column = register // halves % across * 4 * packed + lane % 4 * packed + element % packed
    return 8 * down + lane // 4, column


@functools.cache
def layout(operand: str, shape: tuple[int, int, int], packed: int, elements: int) -> Layout:
    """For "a" (M x K), "b" (K x N) or "c" (M x N), with `packed` elements to a register."""
    m, n, k = shape
    if m == 8 and n == 32:  # the hardware does the transposed product
        return layout({"a": "b", "b": "a", "c": "c"}[operand], (n, m, k), packed, elements)[::-1]
    if operand == "b":
        return _tiled(n, k, packed, elements, halves_first=False)[::-1]
    if operand == "a":
        return _tiled(m, k, packed, elements, halves_first=True)
    return _tiled(m, n, 2, elements, halves_first=True)


@dataclass(frozen=True)
class Fragment:
    """One operand: its registers, and where their elements lie in its matrix."""

    dtype: Any
    register: Any
    packed: int
    rows: Values
    columns: Values

    @classmethod
    def of(cls, operand: str, shape: tuple[int, int, int], word: str, count: int) -> "Fragment":
        dtype = F32 if word == "tf32" else TYPES[word]
        register = np.dtype(f"u{max(4, dtype.itemsize)}")
        packed = register.itemsize // dtype.itemsize
        return cls(dtype, register, packed, *layout(operand, shape, packed, count * packed))

    def matrices(self, threads: Threads, registers: Sequence[Values]) -> Values:
        """[warp, row, column]. Where an element is held twice, the first counts."""
        held = np.stack([threads.each(each) for each in registers], axis=1).view(self.dtype)
        held = held.reshape(-1, *self.rows.shape)
        whole = np.empty((len(held), self.rows.max() + 1, self.columns.max() + 1), self.dtype)
        first = slice(whole[0].size // WARP)
        whole[:, self.rows[:, first], self.columns[:, first]] = held[:, :, first]
        return whole

    def registers(self, matrices: Values) -> list[Values]:
        held = np.ascontiguousarray(matrices[:, self.rows, self.columns]).view(self.register)
        return list(held.reshape(-1, held.shape[-1]).T.copy())


def transposed(words: Values) -> Values:
    """[..., 32] registers that each hold an 8 x 8 matrix of 16-bit elements."""
    square = np.ascontiguousarray(words).view(U16).reshape(-1, 8, 8)
    return square.transpose(0, 2, 1).copy().view(U32).reshape(words.shape)
