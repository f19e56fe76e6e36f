"""Takes shared variables apart into their members, from the debug information of a -G build."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warpbook.compiler import shared_probes
from warpbook.emulator.ptx import dwarf
from warpbook.emulator.ptx.debug_info import type_of, unqualified
from warpbook.emulator.ptx.dwarf import Attribute, Entry, Tag
from warpbook.emulator.ptx.syntax import Variable

_BARRIER_BYTES = 8


@dataclass(frozen=True)
class Member:
    """Numbers of one type in a variable. Every array on the way to them gives it an axis."""

    path: str  # with braces for its indices, as in ring.stages[{}].As[{}]
    offset: int = 0
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()  # in bytes
    dtype: Any = None
    barrier: str = ""  # the path to the outermost thing round it that is the size of an mbarrier

    def indices(self, offset: int) -> tuple[int, ...] | None:
        """Those of the element that starts at this byte of the variable, if one does."""
        rest, found = offset - self.offset, []
        for length, stride in zip(self.shape, self.strides, strict=True):
            index, rest = divmod(rest, stride)
            if not 0 <= index < length:
                return None
            found.append(index)
        return None if rest else tuple(found)

    def matrices(self) -> "Iterator[Member]":
        """It, cut along its first axes until no piece has more than two."""
        if len(self.shape) <= 2:
            yield self
            return
        rest = replace(self, shape=self.shape[1:], strides=self.strides[1:])
        for i in range(self.shape[0]):
            path, offset = self.path.replace("{}", str(i), 1), self.offset + i * self.strides[0]
            yield from replace(rest, path=path, offset=offset).matrices()


class SharedTypes:
    def __init__(self, ptx: str) -> None:
        self._by_symbol: dict[str, Entry] = {}
        self._probed: dict[str, list[tuple[str, Entry]]] = defaultdict(list)  # with its function
        for entry in dwarf.read(ptx):
            self._walk(entry, "")

    def _walk(self, entry: Entry, function: str) -> None:
        name, kind = entry.get(Attribute.NAME, ""), entry.get(Attribute.TYPE)
        if entry.tag == Tag.FUNCTION:
            function = name.partition("<")[0]
        elif name.startswith(shared_probes.PREFIX):
            own = name.removeprefix(shared_probes.PREFIX)
            self._probed[own].append((function, kind.get(Attribute.TYPE)))
        elif entry.tag == Tag.VARIABLE and kind:
            for location in entry.get(Attribute.LOCATION, [])[:1]:
                self._by_symbol.setdefault(location.symbol, kind)
        for child in entry.children:
            self._walk(child, function)

    def members(self, variable: Variable, name: str, size: int) -> tuple[Member, ...]:
        """There are none if its type is not known, or it is a buffer of plain bytes."""
        probed = sorted(self._probed[name], key=lambda each: each[0] not in variable.name)
        kinds = [self._by_symbol.get(variable.name), *(kind for _, kind in probed)]
        kind = next((each for each in kinds if each and _bytes(each) == variable.size), None)
        if (kind := unqualified(kind)) is None:
            return ()
        element, root = unqualified(kind.get(Attribute.TYPE)), Member(name)
        if not variable.size and element and _has_members(element) and size < 2 * _bytes(element):
            # `extern __shared__ Shared shared[]` holds one, so its members need no `shared[0].`
            is_barrier = _bytes(element) == _BARRIER_BYTES
            found = tuple(_members(element, root if is_barrier else Member(""), size))
        else:
            found = tuple(_members(kind, root, size))
        is_raw = len(found) == 1 and found[0].strides == (1,) and found[0].path == name + "[{}]"
        return () if is_raw else found


def _has_members(kind: Entry) -> bool:
    known = type_of(kind)
    return kind.tag in (Tag.STRUCT, Tag.CLASS, Tag.UNION) and (known is None or known.struct)


def _bytes(entry: Entry | None) -> int:
    if (kind := unqualified(entry)) is None:
        return 0
    if kind.tag == Tag.ARRAY:
        return int(np.prod(dwarf.lengths(kind))) * _bytes(kind.get(Attribute.TYPE))
    return int(kind.get(Attribute.BYTES, 8 * (kind.tag == Tag.POINTER)))


def _members(entry: Entry | None, outer: Member, room: int) -> Iterator[Member]:
    """`room` is the bytes that an array of no stated length has."""
    if (kind := unqualified(entry)) is None:
        return
    size = _bytes(kind)
    if kind.tag == Tag.ARRAY:
        element, lengths = kind.get(Attribute.TYPE), dwarf.lengths(kind)
        for axis, length in enumerate(lengths):
            stride = max(1, int(np.prod(lengths[axis + 1 :])) * _bytes(element))
            shape, strides = (*outer.shape, length or room // stride), (*outer.strides, stride)
            outer = replace(outer, path=outer.path + "[{}]", shape=shape, strides=strides)
        yield from _members(element, outer, 0)
        return
    if size == _BARRIER_BYTES:
        outer = replace(outer, barrier=outer.barrier or outer.path)
    if _has_members(kind):
        for child in kind.children:
            name, places = child.get(Attribute.NAME, "__"), child.get(Attribute.MEMBER_LOCATION)
            if child.tag == Tag.MEMBER and (places or kind.tag == Tag.UNION):
                # A base class, a nameless union and a library's insides add nothing to the path.
                path = outer.path if name.startswith("__") else f"{outer.path}.{name}".lstrip(".")
                offset = outer.offset + (places[0].offset if places else 0)
                inner = replace(outer, path=path, offset=offset)
                yield from _members(child.get(Attribute.TYPE), inner, 0)
    elif known := type_of(kind):
        yield replace(outer, dtype=known.dtype)
    elif size in (1, 2, 4, 8):  # such as an enum
        yield replace(outer, dtype=np.dtype(f"i{size}"))
