"""Moving bits between registers."""

import numpy as np

from warpbook.emulator.checks import nans, uninitialised
from warpbook.emulator.floats import F32, F64
from warpbook.emulator.instructions import special_registers
from warpbook.emulator.instructions.decoding import (
    BOOL,
    INTEGERS,
    S64,
    TYPES,
    Decoding,
    Reader,
    Step,
    handles,
)
from warpbook.emulator.instructions.floating import pack
from warpbook.emulator.memory.layout import RANK_SHIFT
from warpbook.emulator.ptx.syntax import Literal, Operand
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values

# What the maths library returns for an argument outside a function's domain.
_LIBRARY_NANS = {Literal(0x7FFFFFFF, 32): F32, Literal(0xFFF8000000000000, 64): F64}


def _source(d: Decoding, operand: Operand) -> Reader:
    if not isinstance(operand, Literal) or operand not in _LIBRARY_NANS:
        return d.copier(operand, d.dtype)
    dtype, what = _LIBRARY_NANS[operand], "a function with no value there"

    def read(group: Group) -> Values:
        return nans.nan_from(group.batch.nans.origin(d.line or group.frame.line, [], what), dtype)

    return read


@handles("mov")
def move(d: Decoding) -> Step:
    targets, sources, bits = d.parts(0), d.parts(1), 8 * d.dtype.itemsize
    if len(targets) > 1:
        piece, read = INTEGERS[f"b{bits // len(targets)}"], d.copier(sources[0], d.dtype)
        writes = [d.writer(target, piece) for target in targets]

        def pieces(whole: Values) -> list[Values]:
            return list(whole.view(piece).reshape(-1, len(writes)).T.copy())

        def split(group: Group) -> None:
            for write, values in zip(
                writes, uninitialised.through(pieces, [read(group)]), strict=True
            ):
                write(group, values)

        return split
    write = d.writer(targets[0], d.dtype)
    if len(sources) > 1:
        reads = [d.copier(source, INTEGERS[f"b{bits // len(sources)}"]) for source in sources]

        def join(group: Group) -> None:
            halves = [read(group) for read in reads]
            write(group, *uninitialised.through(lambda *each: [pack(each)], halves))

        return join
    read = _source(d, sources[0])
    return lambda group: write(group, read(group))


def _choose(d: Decoding, first: Reader) -> Step:
    a, b = _source(d, d.operands[1]), _source(d, d.operands[2])
    write = d.writer(d.operands[0], d.dtype)

    def step(group: Group) -> None:
        chosen = first(group)
        if chosen.all() or not chosen.any():
            write(group, a(group) if chosen[0] else b(group))
        else:
            write(group, np.where(chosen, *uninitialised.alike(a(group), b(group))))

    return step


@handles("selp")
def select(d: Decoding) -> Step:
    return _choose(d, d.reader(d.operands[3], BOOL))


@handles("slct")
def select_by_sign(d: Decoding) -> Step:
    read = d.reader(d.operands[3], TYPES[d.types.pop()], flush=d.has("ftz"))
    return _choose(d, lambda group: read(group) >= 0)


@handles("cvta")
def convert_address(d: Decoding) -> Step:
    d.has("to")
    d.space()
    return move(d)  # type: ignore[return-value]


@handles("isspacep")
def is_in_space(d: Decoding) -> Step:
    space, read, write = d.space(), d.reader(d.operands[1], S64), d.writer(d.operands[0], BOOL)
    only_own = space == "shared" and not d.in_cluster

    def step(group: Group) -> None:
        addresses = read(group)
        _, first, which = np.unique(group.batch.launch.layout.number_at(addresses), True, True)
        found = [group.batch.region(int(address)) for address in addresses[first]]
        spaces: Values = np.array([region.space if region else "global" for region in found])
        inside = (spaces == space)[which]
        if only_own and group.batch.geometry.cluster:
            inside = inside & (addresses >> RANK_SHIFT == special_registers.rank(group))
        write(group, inside)

    return step
