"""Follows uninitialised values, from where they are read to where they matter.

Correct kernels read such values and drop them: they prefetch past their last tile, or work on a
whole tile and store part of it. So it is a fault only when one reaches global memory, an address or
a branch. Until then each of its bytes carries a mark, the number of the read that it came from. A
marked register holds records of bits and marks, a type that no arithmetic can take by accident.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from warpbook.emulator.faults import Faults, at
from warpbook.emulator.memory.access import Access
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.threads import Values

NEVER = 255  # the mark of a byte in memory that has not been written at all


def raw(values: Values) -> Values:
    """The same bits, as unsigned integers."""
    return values.view(f"u{values.itemsize}")


def parts(values: Values) -> tuple[Values, Values]:
    """The bits and the marks, as unsigned integers."""
    if values.dtype.names:
        return np.ascontiguousarray(values["bits"]), np.ascontiguousarray(values["marks"])
    return raw(values), np.zeros_like(raw(values))


def _records(bits: Values, marks: Values) -> Values:
    records = np.empty(max(len(bits), len(marks)), [("bits", marks.dtype), ("marks", marks.dtype)])
    records["bits"], records["marks"] = raw(bits), marks
    return records


def marked(bits: Values, marks: Values) -> Values:
    return _records(bits, marks) if marks.any() else bits


def origins(marks: Values) -> Values:
    """One mark for each element, from those of its bytes."""
    each = np.ascontiguousarray(marks).view(np.uint8).reshape(*marks.shape, -1)
    return reduce(np.maximum, np.moveaxis(each, -1, 0))  # `max` is slow along so short an axis


def filled(origin: Values, size: int) -> Values:
    """Marks for every byte of elements of this size."""
    return origin.astype(f"u{size}") * np.ones(size, np.uint8).view(f"u{size}")


def alike(a: Values, b: Values) -> tuple[Values, Values]:
    """Two registers' values in one type, so that they can be mixed."""
    if a.dtype == b.dtype:
        return a, b
    if a.dtype.names or b.dtype.names:
        return _records(*parts(a)), _records(*parts(b))
    return raw(a), raw(b)


def through(move: Callable[..., list[Values]], values: Sequence[Values]) -> list[Values]:
    """Apply a function that only moves bytes about. The marks move with them."""
    if not any(each.dtype.names for each in values):
        return move(*map(raw, values))
    bits, marks = zip(*map(parts, values), strict=True)
    return list(map(marked, move(*bits), move(*marks)))


class Marks:
    """The marks of a region's bytes, laid out as the bytes are."""

    def __init__(self, copies: int, size: int, stride: int) -> None:
        self.data = np.zeros(copies * stride, np.uint8)
        self.data.reshape(copies, stride)[:, :size] = NEVER
        self.clear = False  # when true, there are none, and loads need not look
        self._looked_at = 0

    def of(self, access: Access, dtype: Any) -> list[Values] | None:
        """For each element of the access, if any is marked."""
        if self._looked_at >= len(self.data):  # so looking at them all has paid for itself
            self.clear, self._looked_at = not self.data.any(), 0
        if self.clear:
            return None
        marks = access.read(np.dtype(f"u{dtype.itemsize}"), self.data)
        self._looked_at += 8 * access.site.width * len(marks[0])
        return marks if any(each.any() for each in marks) else None

    def put(self, access: Access, marks: list[Values] | None) -> None:
        if marks is not None:
            self.clear, self._looked_at = False, 0
            access.write(marks, self.data)
        elif not self.clear:
            width = min(8, access.site.width)
            access.write([np.zeros(1, f"u{width}")] * (access.site.width // width), self.data)


Words = str | Callable[[], str]  # most such reads are harmless, and a member's name is dear to find


def _unwritten(region: Region, offset: int, line: int) -> str:
    return f"reads {region.spot(offset)} {at(line)}, which has not been written"


class UninitialisedReads:
    """The reads that marks stand for."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._numbers: dict[tuple[int, str], int] = {}
        self._reads: list[tuple[int, int, Words]] = []  # the line, the slot, and what was read

    def origin(self, line: int, slot: int, place: str, what: Words) -> int:
        """The mark for reads of this place at this line. `what` describes the first."""
        if (line, place) not in self._numbers and len(self._reads) < NEVER - 1:
            self._reads.append((line, slot, what))
            self._numbers[line, place] = len(self._reads)
        return self._numbers.get((line, place), len(self._reads))

    def name_origins(self, access: Access, marks: list[Values]) -> None:
        """Change each NEVER in what a load found into the load's own mark."""
        region = access.region
        for i, each in enumerate(marks):
            found = each.view(np.uint8)
            if (never := found == NEVER).any():
                thread, byte = divmod(int(never.argmax()), each.itemsize)
                offset = access.offset(thread) + i * each.itemsize + byte
                what = partial(_unwritten, region, offset, access.line)
                found[never] = self.origin(access.line, access.slot(thread), region.name, what)

    def report(self, marks: Values, outcome: str) -> None:
        found = origins(marks)
        for mark in np.unique(found[found != 0]):
            line, slot, what = self._reads[mark - 1]
            what = what if isinstance(what, str) else what()
            message = f"{self._faults.who(slot)} {what}. What it finds is arbitrary, and {outcome}."
            self._faults.add("uninitialised", [line], [slot], message)
