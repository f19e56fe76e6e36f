"""Reads the DWARF 2 sections that NVRTC writes into PTX under -G, as a tree of entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


class Tag(IntEnum):
    ARRAY = 0x01
    CLASS = 0x02
    PARAMETER = 0x05
    BLOCK = 0x0B
    MEMBER = 0x0D
    POINTER = 0x0F
    STRUCT = 0x13
    TYPEDEF = 0x16
    UNION = 0x17
    INLINED = 0x1D
    SUBRANGE = 0x21
    BASE = 0x24
    CONST = 0x26
    FUNCTION = 0x2E
    VARIABLE = 0x34
    VOLATILE = 0x35
    RESTRICT = 0x37


class Attribute(IntEnum):
    LOCATION = 0x02
    NAME = 0x03
    BYTES = 0x0B
    LOW = 0x11
    HIGH = 0x12
    UPPER_BOUND = 0x2F
    ORIGIN = 0x31
    COUNT = 0x37
    MEMBER_LOCATION = 0x38
    FILE = 0x3A
    LINE = 0x3B
    ENCODING = 0x3E
    TYPE = 0x49
    CALL_FILE = 0x58
    CALL_LINE = 0x59


_FIXED_FORMS = {0x05: 2, 0x06: 4, 0x07: 8, 0x0B: 1, 0x0C: 1, 0x10: 4, 0x13: 4, 0x19: 0}  # bytes
_BLOCK_FORMS = {0x03: 2, 0x04: 4, 0x0A: 1}  # bytes of their lengths
_ADDRESS_FORM, _STRING_FORM, _LEB_FORMS = 0x01, 0x08, (0x0D, 0x0F)
_HEADER_BYTES = 11
_OP_ADDRESS, _OP_PLUS, _OP_REGISTER = 0x03, 0x23, 0x90


@dataclass(frozen=True)
class Location:
    """A register, or so many bytes into a PTX variable. With labels, only between the two."""

    register: str = ""
    symbol: str = ""
    offset: int = 0
    labels: tuple[str, str] | None = None


@dataclass(eq=False)
class Entry:
    tag: int
    attributes: dict[int, Any]
    children: "list[Entry]" = field(default_factory=list)

    def get(self, name: Attribute, default: Any = None) -> Any:
        """Its own attribute, or that of the entry of which it is an inlined copy."""
        origin = self.attributes.get(Attribute.ORIGIN)
        return self.attributes.get(name, origin.get(name, default) if origin else default)


class _Section:
    """Bytes, among which an address is known only by its name."""

    def __init__(self, ptx: str, name: str) -> None:
        self.data, self.at = bytearray(), 0
        self._names: dict[int, str] = {}
        body = re.search(rf"\.section\s+\.debug_{name}\s*\{{(.*?)\}}", ptx, re.DOTALL)
        for bits, listed in re.findall(r"^\s*\.b(\d+)\s+([^/\n]+)", body[1] if body else "", re.M):
            for word in map(str.strip, listed.split(",")):
                if not word.isdigit():
                    self._names[len(self.data)], _, offset = word.partition("+")
                    word = offset or "0"
                self.data += int(word).to_bytes(int(bits) // 8, "little")

    def number(self, size: int) -> int:
        self.at += size
        return int.from_bytes(self.data[self.at - size : self.at], "little")

    def leb(self) -> int:
        value = shift = 0
        while (byte := self.number(1)) > 127:
            value, shift = value | (byte & 127) << shift, shift + 7
        return value | byte << shift

    def string(self) -> str:
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start : self.at - 1].decode(errors="replace")

    def address(self) -> str:
        self.at += 8
        return self._names.get(self.at - 8, "")

    def location(self, size: int, labels: tuple[str, str] | None = None) -> list[Location]:
        """An expression of so many bytes. One that computes a value gives no location."""
        end, operation, found = self.at + size, self.number(1), []
        if operation == _OP_REGISTER:  # its number spells its name
            name = self.leb().to_bytes(16, "big").lstrip(b"\0").decode(errors="replace")
            found = [Location(register=name, labels=labels)]
        elif operation == _OP_ADDRESS:
            symbol = self.address()
            offset = self.leb() if self.at < end and self.number(1) == _OP_PLUS else 0
            found = [Location(symbol=symbol, offset=offset, labels=labels)]
        elif operation == _OP_PLUS:  # a member's place in its struct
            found = [Location(offset=self.leb())]
        whole, self.at = self.at == end, end
        return found if whole else []

    def locations(self, start: int) -> Iterator[Location]:
        self.at = start
        while any(labels := (self.address(), self.address())):
            yield from self.location(self.number(2), labels)


def lengths(array: Entry) -> list[int]:
    """Of an array type's axes. One that is not stated is 0."""
    return [
        each.get(Attribute.COUNT, each.get(Attribute.UPPER_BOUND, -1) + 1)
        for each in array.children
    ]


def read(ptx: str) -> list[Entry]:
    """The top entries. There are none if the PTX has no DWARF, or a form that is not known here."""
    try:
        return _entries(*(_Section(ptx, name) for name in ("abbrev", "info", "loc")))
    except (KeyError, IndexError, ValueError, OverflowError):
        return []


def _entries(abbreviations: _Section, info: _Section, lists: _Section) -> list[Entry]:
    kinds = {}
    while code := abbreviations.leb():
        tag, has_children, forms = abbreviations.leb(), abbreviations.number(1), []
        while any(pair := (abbreviations.leb(), abbreviations.leb())):
            forms.append(pair)
        kinds[code] = tag, has_children, forms

    info.at, path, by_offset = _HEADER_BYTES, [Entry(0, {})], {}
    top = path[0].children
    while info.at < len(info.data):
        offset, code = info.at, info.leb()
        if not code:
            path.pop()
            continue
        tag, has_children, forms = kinds[code]
        entry = by_offset[offset] = Entry(tag, {name: _value(info, form) for name, form in forms})
        path[-1].children.append(entry)
        if has_children:
            path.append(entry)

    for attributes in (entry.attributes for entry in by_offset.values()):
        for name in attributes.keys() & {Attribute.TYPE, Attribute.ORIGIN}:
            attributes[name] = by_offset[attributes[name]]
        if isinstance(start := attributes.get(Attribute.LOCATION), int):
            attributes[Attribute.LOCATION] = list(lists.locations(start))
    return top


def _value(info: _Section, form: int) -> Any:
    if form == _ADDRESS_FORM:
        return info.address()
    if form == _STRING_FORM:
        return info.string()
    if form in _LEB_FORMS:
        return info.leb()
    if form in _BLOCK_FORMS:
        return info.location(info.number(_BLOCK_FORMS[form]))
    return info.number(_FIXED_FORMS[form])
