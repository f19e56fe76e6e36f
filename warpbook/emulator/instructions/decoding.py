"""Turns an instruction into a function of a group of threads, through its opcode's handler."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from warpbook.emulator import floats
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.floats import FORMATS
from warpbook.emulator.instructions import special_registers
from warpbook.emulator.memory import regions
from warpbook.emulator.memory.layout import RANK_SHIFT
from warpbook.emulator.ptx.syntax import (
    Address,
    Instruction,
    Literal,
    Name,
    Operand,
    Register,
    Variable,
    Vector,
)
from warpbook.emulator.registers import NEVER_SET, Group
from warpbook.emulator.threads import Values

Step = Callable[[Group], None]
Reader = Callable[[Group], Values]
Writer = Callable[[Group, Values], None]

BOOL, U16, U32, U64 = (np.dtype(name) for name in ("bool", "u2", "u4", "u8"))
S32, S64 = np.dtype("i4"), np.dtype("i8")
INTEGERS = {
    f"{kind}{bits}": np.dtype(f"{'i' if kind == 's' else 'u'}{bits // 8}")
    for kind in "sub"
    for bits in (8, 16, 32, 64)
}
PAIRS = {"f16x2": U32, "bf16x2": U32, "s16x2": U32, "u16x2": U32, "e4m3x2": U16, "e5m2x2": U16}
TYPES: Mapping[str, Any] = ChainMap(
    {"pred": BOOL, "tf32": U32, **INTEGERS, **PAIRS},
    FORMATS,  # type: ignore[arg-type]
)
_SPACES = ("global", "shared", "shared::cta", "shared::cluster", "local", "const", "param")


class Unknown(Exception):
    """This form of the instruction is not emulated."""


@dataclass(frozen=True)
class Collective:
    """A warp-wide instruction, which the lanes execute together, once they have all come to it."""

    mask: Reader | None  # None when it takes the whole warp
    inputs: list[Reader]
    compute: Callable[..., list[Values]]  # of the group and the inputs
    outputs: list[Writer]
    warps: int = 1  # that must all be there, where it takes whole ones


@dataclass(frozen=True)
class Wait:
    """Threads stop here until something else has happened."""

    ready: Callable[[Group], Values]  # for each thread. It may be asked any number of times
    finish: Callable[[Group, bool], None]  # for threads that go on, and whether they were ready
    lacks: Callable[[Group], "Lack"]  # what the first thread is waiting for
    may_give_up: bool = False


# Two details that only `deadlocks` sees.
UNTOUCHED = "untouched"  # the wait is on an mbarrier that nobody has arrived on
HELD_UP = "held-up"  # it is for other threads to come to the same place


class Lack(NamedTuple):
    words: str  # that follow "waits at line 7"
    detail: str = "deadlock"  # for Fault.detail
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Barrier:
    name: Reader
    count: Reader | None  # None when it takes the whole block
    waits: bool
    aligned: bool  # whether the whole block must come to this very instruction
    # For a barrier that reduces: each thread's vote, and what it does with its block's votes.
    vote: Reader | None = None
    tally: Callable[[Group, Values, Values], None] | None = None  # given the ayes and the voters


@dataclass(frozen=True)
class Call:
    target: Reader  # the function's address
    results: tuple[Variable, ...]
    arguments: tuple[Variable, ...]


Action = Step | Collective | Barrier | Wait
Handler = Callable[["Decoding"], Action]


class Decoding:
    """An instruction being decoded. A modifier that no handler asks about makes it unknown."""

    def __init__(
        self,
        instruction: Instruction,
        addresses: Mapping[Variable | str, int],
        unused: list[int],
        strong: bool,
    ) -> None:
        self.root, *words = instruction.opcode.split(".")
        self.types = [word for word in words if word in TYPES]
        self.modifiers = [word for word in words if word not in TYPES]
        self.instruction, self.operands = instruction, instruction.operands
        self.line = instruction.line
        self.strong = strong  # whether `flags` found this load or store to be strong
        self.in_cluster = False  # whether `space` has found a space that reaches other blocks
        self._addresses = addresses
        self._unused = unused

    @property
    def dtype(self) -> Any:
        return TYPES[self.types[-1]]

    def has(self, word: str) -> bool:
        return self.choice(word) is not None

    def choice(self, *words: str) -> str | None:
        found = next((word for word in self.modifiers if word in words), None)
        if found:
            self.modifiers.remove(found)
        return found

    def need(self, *words: str) -> str:
        if found := self.choice(*words):
            return found
        raise Unknown

    def space(self) -> str:
        """The state space, or nothing for a generic address."""
        found = self.choice(*_SPACES)
        self.in_cluster = found == "shared::cluster"
        return (found or "").partition("::")[0]

    def parts(self, position: int) -> tuple[Operand, ...]:
        operand = self.operands[position]
        return operand.parts if isinstance(operand, Vector) else (operand,)

    def is_used(self, position: int) -> bool:
        parts = self.parts(position)
        return any(isinstance(p, Register) and p.number not in self._unused for p in parts)

    def apply(self, function: Callable[..., Values], result: Any, *sources: Any) -> Step:
        """The usual form: the first operand is a function of the others, read as these types."""
        write = self.writer(self.operands[0], result)
        reads = [self.reader(*pair) for pair in zip(self.operands[1:], sources, strict=True)]
        if len(reads) == 2:
            a, b = reads
            return lambda group: write(group, function(a(group), b(group)))
        return lambda group: write(group, function(*[read(group) for read in reads]))

    def address(self, position: int) -> tuple[Reader, int]:
        operand = self.operands[position]
        if not isinstance(operand, Address):
            raise Unknown
        base = operand.base
        if isinstance(base, Register):
            # Signed, as add.s64 leaves it, so that the very same array is seen again.
            return self.reader(base, INTEGERS[f"s{base.bits}"]), operand.offset
        return self.reader(base, U64), operand.offset

    def reader(self, operand: Operand, dtype: Any, flush: bool = False) -> Reader:
        match operand:
            case Register():
                return _register_reader(operand, dtype, flush)
            case Literal():
                constant = _constant(operand, dtype)
                constant = floats.flush(constant) if flush else constant
                return lambda _: constant
            case Name(text) if text in special_registers.REGISTERS:
                read = special_registers.REGISTERS[text]
                return lambda group: read(group).astype(dtype)
        return self._symbol_reader(operand, dtype)

    def _symbol_reader(self, operand: Operand, dtype: Any) -> Reader:
        base, offset = (
            (operand.base, operand.offset) if isinstance(operand, Address) else (operand, 0)
        )
        key = base.text if isinstance(base, Name) else base
        if not isinstance(key, str | Variable) or key not in self._addresses:
            raise Unknown(key if isinstance(key, str) else "")
        start = np.array([self._addresses[key] + offset]).astype(dtype)
        if isinstance(key, Variable) and key.space in ("local", "param"):
            return lambda group: start + regions.address_of(0, group.frame.depth)
        if isinstance(key, Variable) and key.space == "shared":
            return lambda group: _with_rank(group, start)
        return lambda _: start

    def copier(self, operand: Operand, dtype: Any) -> Reader:
        """Reads without using: the bits come in whatever type they have, with any marks."""
        read, narrow = self.reader(operand, dtype), f"u{dtype.itemsize}"
        if not isinstance(operand, Register) or operand.negated:
            return (lambda group: uninitialised.raw(read(group))) if dtype == floats.F32 else read
        number, whole = operand.number, operand.bits in (1, 8 * dtype.itemsize)

        def copy(group: Group) -> Values:
            values = group[number]
            if values is NEVER_SET:
                return read(group)
            return (
                values
                if whole
                else uninitialised.through(lambda v: [v.astype(narrow)], [values])[0]
            )

        return copy

    def writer(self, operand: Operand, dtype: Any) -> Writer:
        if operand == Name("_"):
            return lambda group, values: None
        if not isinstance(operand, Register):
            raise Unknown
        number = operand.number
        if dtype == BOOL or operand.bits == 8 * dtype.itemsize:
            return lambda group, values: group.__setitem__(number, values)
        wide = np.dtype(f"{'i' if dtype.kind == 'i' else 'u'}{operand.bits // 8}")
        narrow = np.dtype(f"{wide.kind}{dtype.itemsize}")

        def extend(group: Group, values: Values) -> None:
            if values.dtype.names:
                bits, marks = uninitialised.parts(values)
                marks = uninitialised.filled(uninitialised.origins(marks), wide.itemsize)
                group[number] = uninitialised.marked(bits.view(narrow).astype(wide), marks)
            else:
                group[number] = values.view(narrow).astype(wide)

        return extend


_HANDLERS: dict[tuple[str, bool | None], Handler] = {}


def handles(*roots: str, floating: bool | None = None) -> Callable[[Handler], Handler]:
    """Register a handler: for all types, or for only those that are, or are not, floating.

    A root may go on to name the first modifiers, as `cp.async.bulk` does.
    """

    def register(handler: Handler) -> Handler:
        _HANDLERS.update({(root, floating): handler for root in roots})
        return handler

    return register


def decode(d: Decoding) -> Action:
    floating = bool(d.types) and d.types[-1].removesuffix("x2") in FORMATS
    handler = _HANDLERS.get((d.root, floating)) or _HANDLERS.get((d.root, None))
    for count in range(min(3, len(d.modifiers)), 0, -1):
        if special := _HANDLERS.get((".".join([d.root, *d.modifiers[:count]]), None)):
            handler, d.modifiers = special, d.modifiers[count:]
            break
    if handler is None:
        raise Unknown
    try:
        action = handler(d)
    except (IndexError, KeyError, ValueError):  # other operands or types than the handler knows
        raise Unknown from None
    if d.modifiers:
        raise Unknown
    return action


def _with_rank(group: Group, address: Values) -> Values:
    """In a cluster, a shared address says which block it belongs to."""
    if not group.batch.geometry.cluster:
        return address
    ranked: Values = address + (special_registers.rank(group) << RANK_SHIFT).astype(address.dtype)
    return ranked


def _constant(literal: Literal, dtype: Any) -> Values:
    value, bits = literal.value, literal.float_bits
    if bits:
        pattern = np.array([value], f"u{bits // 8}")
        if bits == 8 * dtype.itemsize:
            return pattern.view(dtype)
        return pattern.view(f"f{bits // 8}").astype(dtype)
    if isinstance(value, float) or dtype in (floats.F32, floats.F64):
        return np.array([value], f"f{dtype.itemsize}").view(dtype)
    if dtype == BOOL:
        return np.array([value != 0])
    return np.array([value % (1 << 8 * dtype.itemsize)], f"u{dtype.itemsize}").view(dtype)


def _register_reader(register: Register, dtype: Any, flush: bool) -> Reader:
    """A register that is held as float32 has no subnormals in it, so it needs no flushing."""
    number, size = register.number, dtype.itemsize
    if (dtype == BOOL) != (register.bits == 1):
        raise Unknown
    poison = np.full(size, 0 if dtype == BOOL else regions.POISON, np.uint8).view(dtype)
    narrow = np.dtype(f"u{size}")

    def converted(group: Group, values: Values) -> Values:
        if values is NEVER_SET:
            return poison
        if values.dtype.names:
            values, marks = (each.astype(narrow) for each in uninitialised.parts(values))
            group.note_taint(marks)
        if values.itemsize != size:
            values = uninitialised.raw(values).astype(narrow)
        values = values.view(dtype)
        return floats.flush(values) if flush and floats.has_subnormal(values) else values

    def read(group: Group) -> Values:
        values = group[number]
        return values if values.dtype is dtype else converted(group, values)

    return (lambda group: ~read(group)) if register.negated else read
