"""What a budget or a tier can count. The emulator counts it, so every machine agrees."""

import re
from typing import NamedTuple

from warpbook.emulator import Report
from warpbook.emulator.report import Count
from warpbook.errors import WarpbookError
from warpbook.judge import chains, compiling
from warpbook.kernel import Launch

SHARED_BYTES, LAUNCHES = "bytes of shared memory", "launches"


class _Kind(NamedTuple):
    meaning: str
    counters: str = ""  # the report's, which are summed
    opcodes: str = ""  # or a pattern of PTX instructions, counted once for each warp


_SECTOR = "A sector is 32 bytes."
_REQUEST = "A request is one warp's load or store."
_WAVEFRONT = "A wavefront is one turn that shared memory takes to serve a warp."
_ATOMIC = "An atomic request is one warp's atomic, however many of its lanes take part."
_EACH_WARP = "An instruction counts once for each warp that runs it."
_KINDS = {
    "global sectors": _Kind(_SECTOR, r"global_\w+_sectors"),
    "global load sectors": _Kind(_SECTOR, "global_load_sectors"),
    "global requests": _Kind(_REQUEST, r"global_\w+_requests"),
    "global load requests": _Kind(_REQUEST, "global_load_requests"),
    "global atomic requests": _Kind(_ATOMIC, "global_atomic_requests"),
    "global atomics": _Kind("An atomic counts once for each thread.", "global_atomics"),
    "global atomic sectors": _Kind(_SECTOR, "global_atomic_sectors"),
    "synchronous global loads": _Kind(
        "A synchronous load is one warp's load into registers. `cp.async` is not one.",
        opcodes=r"(ld|ldu|wmma\.load)\b(?!.*\.(shared|local|param|const))",
    ),
    "shared wavefronts": _Kind(_WAVEFRONT, r"shared_\w+_wavefronts"),
    "shared load wavefronts": _Kind(_WAVEFRONT, "shared_load_wavefronts"),
    "shared atomic requests": _Kind(_ATOMIC, opcodes=r"(atom|red)\..*shared"),
    "barriers": _Kind("A barrier counts once for each warp.", opcodes=r"bar(rier)?\.(?!warp)"),
    "shuffles": _Kind(_EACH_WARP, opcodes=r"shfl\."),
    "wgmma waits": _Kind(_EACH_WARP, opcodes=r"wgmma\.wait_group"),
    "fp32 instructions": _Kind(_EACH_WARP, opcodes=r"(add|sub|mul|fma|mad)\..*f32$"),
    "special-function instructions": _Kind(
        f"These are exponentials, logarithms, roots and float divisions. {_EACH_WARP}",
        opcodes=r"(ex2|lg2|sin|cos|tanh|rcp|rsqrt|sqrt)\.|div\..*f(32|64)$",
    ),
    "integer divisions": _Kind(
        f"`/` and `%` count, unless the divisor is a constant. {_EACH_WARP}",
        opcodes=r"(div|rem)\.[su]\d+$",
    ),
    SHARED_BYTES: _Kind("The bytes are one block's."),
    LAUNCHES: _Kind(""),
}
KNOWN = tuple(_KINDS)


def require_known(what: object, whose: str) -> None:
    if what not in KNOWN:
        raise WarpbookError(f"{whose} counts one of {', '.join(KNOWN)}; not {what!r:.60}")


def meaning(what: str) -> str:
    return _KINDS[what].meaning


def count(what: str, report: Report, launch: Launch) -> Count:
    """Over all the launches. One that belongs to no line is on line 0."""
    launches, kind = chains.launches_in(launch), _KINDS[what]
    if what == LAUNCHES:
        return Count.of({0: len(launches)})
    if what == SHARED_BYTES:
        used = (compiling.compiled(each).shared_bytes + each.shared_mem for each in launches)
        return Count.of({0: max(used)})
    if kind.counters:
        return Count.sum(n for name, n in vars(report).items() if re.fullmatch(kind.counters, name))
    return Count.sum(n for name, n in report.instructions.items() if re.match(kind.opcodes, name))


def costliest(spent: Count, source: str) -> tuple[int, int, str]:
    """A line's number, its count, and the line as a verdict lists it."""
    line = max(spent.by_line, key=spent.by_line.__getitem__)
    quoted = "".join(source.split("\n")[line - 1 : line])
    return line, spent.by_line[line], f"{line:6} | {quoted.strip()}"
