"""The source's own variables in a -G build: their names and types, and where they are kept."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.compiler import shared_probes
from warpbook.emulator.ptx import dwarf, flow
from warpbook.emulator.ptx.dwarf import Attribute, Entry, Location, Tag
from warpbook.emulator.ptx.syntax import Function, Instruction, Module
from warpbook.models import dtypes

_QUALIFIERS = (Tag.TYPEDEF, Tag.CONST, Tag.VOLATILE, Tag.RESTRICT)
_KINDS = {2: "b", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u"}  # by DWARF's encoding
_NARROW_FLOATS = {"__half": "float16", "__nv_bfloat16": "bfloat16"}
_MOST_ELEMENTS = 16  # of a local array, each of which is shown as a variable


@dataclass(frozen=True)
class Type:
    dtype: Any  # of an element
    shape: tuple[int, ...] = ()
    pointer: bool = False
    struct: bool = False  # whose members, all of one type, are the shape's last axis


@dataclass(frozen=True, eq=False)
class Local:
    """A number or a pointer that each thread has for itself."""

    name: str
    type: Type
    line: int  # of its declaration
    parameter: bool


class DebugInfo:
    """Making one also gives the module's inlined header code the lines that call it."""

    def __init__(self, module: Module, ptx: str) -> None:
        self.types: dict[str, Type] = {}  # of shared, constant and global variables, by symbol
        # After each instruction, the variables that take their values from a register.
        self.assigned: dict[Instruction, list[tuple[Local, int]]] = defaultdict(list)
        # For each function's local memory, by symbol, the variables in it and their offsets.
        self.in_memory: dict[str, list[tuple[Local, int]]] = defaultdict(list)
        self.in_scope: dict[Instruction, list[Local]] = defaultdict(list)
        self.registers: dict[Function, set[int]] = defaultdict(set)  # that ever hold a variable
        self._own_file, self._variables = module.own_file, module.variables
        self._owners = {label: each for each in module.functions.values() for label in each.labels}
        for entry in dwarf.read(ptx):
            self._walk(entry, None, range(0))

    def _walk(self, entry: Entry, function: Function | None, scope: range) -> None:
        low, high = entry.get(Attribute.LOW), entry.get(Attribute.HIGH)
        if low in self._owners:
            function = self._owners[low]
            scope = range(function.labels[low], function.labels.get(high, len(function.body)))
            if entry.tag == Tag.INLINED and entry.get(Attribute.CALL_FILE) == self._own_file:
                for instruction in function.body[scope.start : scope.stop]:
                    if instruction.in_header:  # under -G, `.loc` does not say where it was inlined
                        instruction.lines = (entry.get(Attribute.CALL_LINE),)
        if (name := entry.get(Attribute.NAME, "")).startswith(shared_probes.PREFIX):
            self._add_shared(name.removeprefix(shared_probes.PREFIX), entry, function)
        elif entry.tag in (Tag.VARIABLE, Tag.PARAMETER):
            self._add(entry, function, scope)
        for child in entry.children:
            self._walk(child, function, scope)

    def _add_shared(self, name: str, probe: Entry, function: Function | None) -> None:
        if function and (kind := type_of(probe.get(Attribute.TYPE).get(Attribute.TYPE))):
            size = math.prod(kind.shape) * kind.dtype.itemsize
            for each in (*function.variables, *self._variables):
                if (
                    each.space == "shared"
                    and each.size == size
                    and f"{len(name)}{name}" in each.name
                ):
                    self.types.setdefault(each.name, kind)

    def _add(self, entry: Entry, function: Function | None, scope: range) -> None:
        locations: list[Location] = entry.get(Attribute.LOCATION, [])
        if not locations or (kind := type_of(entry.get(Attribute.TYPE))) is None:
            return
        symbol, name = locations[0].symbol, entry.get(Attribute.NAME, "")
        if symbol and not symbol.startswith("__local_depot"):
            self.types.setdefault(symbol, kind)
            return
        own = name and entry.get(Attribute.FILE) == self._own_file
        if not own or function is None or kind.struct or math.prod(kind.shape) > _MOST_ELEMENTS:
            return
        element, line = Type(kind.dtype, pointer=kind.pointer), entry.get(Attribute.LINE, 0)
        for i, index in enumerate(np.ndindex(kind.shape)):
            label = name + "".join(f"[{each}]" for each in index)
            local = Local(label, element, line, entry.tag == Tag.PARAMETER)
            for instruction in function.body[scope.start : scope.stop]:
                self.in_scope[instruction].append(local)
            if symbol:
                self.in_memory[symbol].append(
                    (local, locations[0].offset + i * kind.dtype.itemsize)
                )
            elif not index:
                for location in locations:
                    self._bind(local, function, location)

    def _bind(self, local: Local, function: Function, location: Location) -> None:
        """A variable changes where it moves to a register, and where that register is written."""
        body = function.body
        if (register := function.registers.get(location.register)) is None:
            return
        self.registers[function].add(register.number)
        start, stop = 0, len(body)
        if location.labels:
            start, stop = (function.labels.get(label, 0) for label in location.labels)
        for place in range(max(0, start - 1), stop):
            if place == start - 1 or register.number in flow.results(body[place]):
                self.assigned[body[place]].append((local, register.number))


def unqualified(entry: Entry | None) -> Entry | None:
    while entry and entry.tag in _QUALIFIERS:
        entry = entry.get(Attribute.TYPE)
    return entry


def type_of(entry: Entry | None) -> Type | None:
    """None for one that cannot be shown as numbers of one kind."""
    if (entry := unqualified(entry)) is None:
        return None
    size = entry.get(Attribute.BYTES, 0)
    if entry.tag == Tag.POINTER:
        return Type(np.dtype("u8"), pointer=True)
    if entry.tag == Tag.BASE and size <= 8 and (kind := _KINDS.get(entry.get(Attribute.ENCODING))):
        return Type(np.dtype(f"{kind}{size}"))
    if entry.tag == Tag.ARRAY and (element := type_of(entry.get(Attribute.TYPE))):
        lengths = dwarf.lengths(entry)
        return Type(element.dtype, (*lengths, *element.shape), element.pointer, element.struct)
    if entry.tag in (Tag.STRUCT, Tag.CLASS):
        if narrow := _NARROW_FLOATS.get(entry.get(Attribute.NAME)):
            return Type(dtypes.named(narrow))
        members = [type_of(e.get(Attribute.TYPE)) for e in entry.children if e.tag == Tag.MEMBER]
        if members and (first := members[0]) and all(each == first for each in members):
            return Type(first.dtype, (size // first.dtype.itemsize,), struct=True)
    return None
