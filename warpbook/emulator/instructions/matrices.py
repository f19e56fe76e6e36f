"""Tensor cores: WMMA, mma.sync, and the loads and stores that feed them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warpbook.emulator import floats, fragments, memory, unwritten
from warpbook.emulator.access import Site
from warpbook.emulator.decoding import S64, TYPES, U16, U32, Decoding, Meeting, Reader, Unknown
from warpbook.emulator.faults import at
from warpbook.emulator.instructions.floating import pack
from warpbook.emulator.instructions.integers import clipped
from warpbook.emulator.instructions.table import handles
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values
from warpbook.emulator.unwritten import raw
from warpbook.models.hardware import WARP

_WHOLE_WARP = np.array([0xFFFFFFFF], U32)
_ROW_BYTES = 16  # what WMMA needs rows to start on, and what ldmatrix moves for each address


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
        dtype = floats.F32 if word == "tf32" else TYPES[word]
        register = np.dtype(f"u{max(4, dtype.itemsize)}")
        packed = register.itemsize // dtype.itemsize
        return cls(
            dtype, register, packed, *fragments.layout(operand, shape, packed, count * packed)
        )

    def matrices(self, group: Group, registers: Sequence[Values]) -> Values:
        """[warp, row, column]. Where an element is held twice, the first counts."""
        held = np.stack([group.threads.each(each) for each in registers], axis=1).view(self.dtype)
        held = held.reshape(-1, *self.rows.shape)
        whole = np.empty((len(held), self.rows.max() + 1, self.columns.max() + 1), self.dtype)
        first = slice(whole[0].size // WARP)
        whole[:, self.rows[:, first], self.columns[:, first]] = held[:, :, first]
        return whole

    def registers(self, matrices: Values) -> list[Values]:
        held = np.ascontiguousarray(matrices[:, self.rows, self.columns]).view(self.register)
        return list(held.reshape(-1, held.shape[-1]).T.copy())


def _shape(d: Decoding) -> tuple[int, int, int]:
    d.need("sync")
    d.need("aligned")
    word = d.need(*(word for word in d.modifiers if re.fullmatch(r"m\d+n\d+(k\d+)?", word)))
    m, n, k, *_ = map(int, [*re.findall(r"\d+", word), "0"])
    return m, n, k


def _joined(compute: Callable[..., list[Values]]) -> Callable[..., list[Values]]:
    """The lanes move each other's data, so they are in step before and after."""

    def joined(group: Group, *inputs: Values) -> list[Values]:
        group.batch.clocks.join_lanes(group.threads, _WHOLE_WARP)
        results = compute(group, *inputs)
        group.batch.clocks.join_lanes(group.threads, _WHOLE_WARP)
        return results

    return joined


def _multiply(d: Decoding, shape: tuple[int, int, int], words: Sequence[str]) -> Meeting:
    """D = A B + C, summed in float64. The hardware keeps fewer bits, in an order of its own."""
    out, *given = (
        Fragment.of(operand, shape, word, len(d.parts(i)))
        for i, (operand, word) in enumerate(zip("cabc", words, strict=True))
    )
    saturates = d.has("satfinite")
    if len(d.operands) != 4 or d.choice(*floats.MODES) not in (None, "rn"):
        raise Unknown
    inputs = [d.reader(part, f.register) for i, f in enumerate(given) for part in d.parts(i + 1)]
    first, second = len(d.parts(1)), len(d.parts(1)) + len(d.parts(2))

    def compute(group: Group, *registers: Values) -> list[Values]:
        if words[1] == "tf32":
            registers = (*(each & 0xFFFFE000 for each in registers[:second]), *registers[second:])
        shares = (registers[:first], registers[first:second], registers[second:])
        a, b, c = (f.matrices(group, share) for f, share in zip(given, shares, strict=True))
        total = a.astype(floats.F64) @ b.astype(floats.F64) + c.astype(floats.F64)
        group.batch.budget.charge(group.threads.count, passes=20 * len(registers))
        if out.dtype.kind == "i":
            whole = total.astype(S64)
            return out.registers(
                clipped(whole, out.dtype) if saturates else whole.astype(out.dtype)
            )
        result = total.astype(out.dtype)
        if np.isnan(total).any():
            result = _trace_nans(d, group, result, a, b, c)
        return out.registers(result)

    return Meeting(None, inputs, compute, [d.writer(part, out.register) for part in d.parts(0)])


def _trace_nans(
    d: Decoding, group: Group, result: Values, a: Values, b: Values, c: Values
) -> Values:
    """Each result inherits from a NaN in its row of A, its column of B, or its element of C."""
    worst = [
        np.take_along_axis(x, abs(x).astype(floats.F64).argmax(axis, keepdims=True), axis)
        for x, axis in ((a, 2), (b, 1))
    ]
    inputs = [np.broadcast_to(each, result.shape).ravel() for each in (*worst, c)]
    return group.batch.nans.stamp(group, d.line, "mma", result.ravel(), inputs).reshape(
        result.shape
    )


@handles("mma")
def mma(d: Decoding) -> Meeting:
    shape = _shape(d)
    if d.modifiers[:2] != ["row", "col"] or (shape == (8, 8, 4) and d.types[1] != "f64"):
        raise Unknown
    del d.modifiers[:2]
    return _multiply(d, shape, d.types)


@handles("wmma")
def wmma(d: Decoding) -> Meeting:
    kind, shape = d.need("load", "store", "mma"), _shape(d)
    by_rows = d.need("row", "col") == "row"
    if kind == "mma":
        d.need("row", "col")  # the layouts of the fragments do not depend on those in memory
        words = d.types if len(d.types) == 4 else [d.types[0], "f16", "f16", d.types[1]]
        return _multiply(d, shape, words)
    loads, operand = kind == "load", d.need("a", "b", "c", "d").replace("d", "c")
    registers = d.parts(0 if loads else 1)
    fragment = Fragment.of(operand, shape, d.types[0], len(registers))
    major, minor = (fragment.rows, fragment.columns)[:: 1 if by_rows else -1]
    (base, offset), size = d.address(1 if loads else 0), fragment.dtype.itemsize
    stride: Reader = lambda _: np.array([minor.max() + 1])  # noqa: E731
    if len(d.operands) > 2:
        stride = d.reader(d.operands[2], U32)
    # Elements that a lane holds side by side move together, as in the machine code.
    run = next(n for n in (4, 2, 1) if (minor[:, :n] - minor[:, :1]).tolist()[0] == [*range(n)])
    distinct = (major.max() + 1) * (minor.max() + 1) // WARP
    site = Site(d.line, d.space(), "reads" if loads else "writes", run * size)
    unit = np.dtype(f"u{size}")

    def addresses(group: Group, start: Values, leading: Values) -> list[Values]:
        start, step = start.astype(S64) + offset, leading.astype(S64) * size
        _check_matrix(d, group, start, step)
        lane = group.threads.lane
        return [
            start + major[lane, i] * step + minor[lane, i] * size for i in range(0, distinct, run)
        ]

    def load(group: Group, start: Values, leading: Values) -> list[Values]:
        elements: list[Values] = []
        never = None
        for each in addresses(group, start, leading):
            found, missing = memory.load(group, group.threads, site, each, 0, unit)
            elements += found
            never = missing if never is None else never
        elements *= major.shape[1] // distinct
        packed = [
            pack(elements[i : i + fragment.packed])
            for i in range(0, len(elements), fragment.packed)
        ]
        return _marked(d, group, packed, None if never is None else never.max(axis=0))

    def store(group: Group, start: Values, leading: Values, *held: Values) -> list[Values]:
        elements = [
            each.view(unit)[i :: fragment.packed] for each in held for i in range(fragment.packed)
        ]
        for i, each in enumerate(addresses(group, start, leading)):
            memory.store(group, group.threads, site, each, 0, elements[i * run : (i + 1) * run])
        return []

    if loads:
        outputs = [d.writer(register, fragment.register) for register in registers]
        return Meeting(None, [base, stride], _joined(load), outputs)
    held = [d.reader(register, fragment.register) for register in registers]
    return Meeting(None, [base, stride, *held], _joined(store), [])


def _check_matrix(d: Decoding, group: Group, start: Values, step: Values) -> None:
    threads, faults, line = group.threads, group.batch.faults, d.line or group.frame.line
    for values, what in ((start, "pointer"), (step, "leading dimension")):
        rows = threads.by_warp(values)
        if (differs := (rows != rows[:, :1]).ravel()).any():
            slot = group.batch.slot(threads, int(differs.argmax()))
            message = (
                f"{faults.who(slot)} gives WMMA another {what} {at(line)} than lane 0 of its warp. "
                "A warp moves one tile together, so all its lanes must give the same."
            )
            faults.stop("barrier", [line], [slot], message)
        if (past := values % _ROW_BYTES).any():
            slot = group.batch.slot(threads, int(past.argmax()))
            message = (
                f"{faults.who(slot)} gives WMMA a {what} {at(line)} that is {past.max()} bytes "
                f"past a multiple of {_ROW_BYTES}. Every row of the tile must start on one."
            )
            faults.stop("misaligned", [line], [slot], message)


def _marked(
    d: Decoding, group: Group, registers: list[Values], never: Values | None
) -> list[Values]:
    if never is None:
        return registers
    return [unwritten.mark(each, never, d.line or group.frame.line) for each in registers]


def _transposed(words: Values) -> Values:
    """[..., 32] registers that each hold an 8 x 8 matrix of 16-bit elements."""
    square = np.ascontiguousarray(words).view(U16).reshape(-1, 8, 8)
    return square.transpose(0, 2, 1).copy().view(U32).reshape(words.shape)


@handles("ldmatrix", "stmatrix")
def move_matrices(d: Decoding) -> Meeting:
    """Lane 8i + r gives the address of row r of matrix i, and lane 4r + c holds its word c."""
    if _shape(d) != (8, 8, 0) or d.types != ["b16"]:
        raise Unknown
    loads, count = d.root == "ldmatrix", int(d.need("x1", "x2", "x4")[1])
    turn = _transposed if d.has("trans") else np.asarray
    site = Site(d.line, d.space() or "shared", "reads", _ROW_BYTES, may_pair=False)
    base, offset = d.address(1 if loads else 0)

    def load(group: Group, addresses: Values) -> list[Values]:
        threads, gives = group.threads, group.threads.lane < 8 * count
        words, never = memory.load(
            group, threads.where(gives), site, threads.each(addresses)[gives], offset, U32
        )
        matrices = turn(np.stack(words, axis=1).reshape(-1, count, WARP))
        if never is not None:
            never = never.max(axis=0).reshape(-1, 8 * count).max(axis=1).repeat(WARP)
        return _marked(d, group, [matrices[:, i].ravel() for i in range(count)], never)

    def store(group: Group, addresses: Values, *held: Values) -> list[Values]:
        threads, gives = group.threads, group.threads.lane < 8 * count
        words = turn(np.stack([threads.by_warp(each) for each in held], axis=1)).reshape(-1, 4)
        writing, starts = replace(site, verb="writes"), threads.each(addresses)[gives]
        memory.store(group, threads.where(gives), writing, starts, offset, list(words.T))
        return []

    if loads:
        return Meeting(None, [base], _joined(load), [d.writer(part, U32) for part in d.parts(0)])
    return Meeting(None, [base, *(d.reader(part, U32) for part in d.parts(1))], _joined(store), [])


@handles("movmatrix")
def transpose(d: Decoding) -> Meeting:
    _shape(d)
    d.need("trans")

    def compute(group: Group, held: Values) -> list[Values]:
        return [_transposed(raw(group.threads.by_warp(held))).ravel()]

    return Meeting(None, [d.reader(d.operands[1], U32)], compute, [d.writer(d.operands[0], U32)])
