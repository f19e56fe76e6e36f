"""Tensor cores: the products of mma.sync and WMMA."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from warpbook.emulator import floats
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.instructions.decoding import S64, Collective, Decoding, Unknown, handles
from warpbook.emulator.instructions.fragments import Fragment
from warpbook.emulator.instructions.integers import clipped
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values


def shape_of(d: Decoding) -> tuple[int, int, int]:
    d.need("sync")
    d.need("aligned")
    word = d.need(*(word for word in d.modifiers if re.fullmatch(r"m\d+n\d+(k\d+)?", word)))
    m, n, k, *_ = map(int, [*re.findall(r"\d+", word), "0"])
    return m, n, k


def _multiply(d: Decoding, shape: tuple[int, int, int], words: Sequence[str]) -> Collective:
    """D = A B + C, summed in float64. The hardware keeps fewer bits, in an order of its own."""
    out, *given = (
        Fragment.of(operand, shape, word, len(d.parts(i)))
        for i, (operand, word) in enumerate(zip("cabc", words, strict=True))
    )
    saturates = d.has("satfinite")
    if len(d.operands) != 4 or d.choice(*floats.MODES) not in (None, "rn"):
        raise Unknown
    inputs = [d.copier(part, f.register) for i, f in enumerate(given) for part in d.parts(i + 1)]
    first, second = len(d.parts(1)), len(d.parts(1)) + len(d.parts(2))

    def gather(group: Group, registers: Sequence[Values]) -> list[Values]:
        shares = (registers[:first], registers[first:second], registers[second:])
        return [f.matrices(group.threads, share) for f, share in zip(given, shares, strict=True)]

    def product(group: Group, registers: Sequence[Values]) -> list[Values]:
        if words[1] == "tf32":
            registers = [*(each & 0xFFFFE000 for each in registers[:second]), *registers[second:]]
        a, b, c = gather(group, registers)
        group.batch.limits.charge(group.threads.count, passes=20 * len(registers))
        return out.registers(rounded_product(d, group, a, b, c, out.dtype, saturates))

    def compute(group: Group, *registers: Values) -> list[Values]:
        if not any(each.dtype.names for each in registers):
            return product(group, list(map(uninitialised.raw, registers)))
        bits, marks = zip(*map(uninitialised.parts, registers), strict=True)
        a, b, c = map(uninitialised.origins, gather(group, marks))
        spoilt = np.maximum(np.maximum(a.max(2, keepdims=True), b.max(1, keepdims=True)), c)
        spread = out.registers(uninitialised.filled(spoilt, out.dtype.itemsize))
        return list(map(uninitialised.marked, product(group, bits), spread))

    return Collective(None, inputs, compute, [d.writer(part, out.register) for part in d.parts(0)])


def rounded_product(
    d: Decoding, group: Group, a: Values, b: Values, c: Values, dtype: Any, saturates: bool
) -> Values:
    total = a.astype(floats.F64) @ b.astype(floats.F64) + c.astype(floats.F64)
    if dtype.kind == "i":
        whole = total.astype(S64)
        return clipped(whole, dtype) if saturates else whole.astype(dtype)
    result: Values = total.astype(dtype)
    return _trace_nans(d, group, result, a, b, c) if np.isnan(result).any() else result


def _trace_nans(
    d: Decoding, group: Group, result: Values, a: Values, b: Values, c: Values
) -> Values:
    """Each result inherits from a NaN in its row of A, its column of B, or its element of C."""
    worst = [
        np.take_along_axis(x, abs(x).astype(floats.F64).argmax(axis, keepdims=True), axis)
        for x, axis in ((a, 2), (b, 1))
    ]
    inputs = [np.broadcast_to(each, result.shape).ravel() for each in (*worst, c)]
    return group.trace_nans(
        d.line, "wgmma" if d.root == "wgmma" else "mma", result.ravel(), inputs
    ).reshape(result.shape)


@handles("mma")
def mma(d: Decoding) -> Collective:
    shape = shape_of(d)
    if d.modifiers[:2] != ["row", "col"] or (shape == (8, 8, 4) and d.types[1] != "f64"):
        raise Unknown
    del d.modifiers[:2]
    return _multiply(d, shape, d.types)


def wmma_product(d: Decoding) -> Collective:
    for _ in "ab":
        d.need("row", "col")  # the layouts of the fragments do not depend on those in memory
    words = d.types if len(d.types) == 4 else [d.types[0], "f16", "f16", d.types[1]]
    return _multiply(d, shape_of(d), words)
