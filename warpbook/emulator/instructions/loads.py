"""Loads, stores and fences."""

from collections.abc import Sequence

from warpbook.emulator import floats, memory, unwritten
from warpbook.emulator.access import Site
from warpbook.emulator.decoding import U32, Decoding, Step
from warpbook.emulator.instructions.table import handles
from warpbook.emulator.registers import Group
from warpbook.emulator.syntax import Operand, Register
from warpbook.emulator.threads import Values

_ORDERS = ("volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cv")
_SCOPES = ("cta", "gpu", "gl", "sys")
_CACHING = ("weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt")


def is_strong(d: Decoding) -> bool:
    """Whether the access is meant to be seen by others. It also takes the hints for the caches."""
    d.choice(*_SCOPES)
    d.modifiers = [
        m for m in d.modifiers if m not in _CACHING and not m.startswith(("L1::", "L2::"))
    ]
    return d.choice(*_ORDERS) is not None


def deliver(
    group: Group, targets: Sequence[Operand], never_written: Values | None, line: int
) -> None:
    """Mark those of the registers just loaded that came from unwritten shared memory."""
    if never_written is not None:
        for target, addresses in zip(targets, never_written, strict=True):
            if isinstance(target, Register) and addresses.any():
                marked = unwritten.mark(group[target.number], addresses, line or group.frame.line)
                group[target.number] = marked


@handles("ld", "ldu")
def load(d: Decoding) -> Step:
    d.choice("v2", "v4")
    targets, dtype, strong = d.parts(0), d.dtype, is_strong(d)
    site = Site(d.line, d.space(), "reads", len(targets) * dtype.itemsize, strong or d.peeks)
    (base, offset), writes = d.address(1), [d.writer(target, dtype) for target in targets]

    def step(group: Group) -> None:
        elements, never = memory.load(group, group.threads, site, base(group), offset, dtype)
        for write, values in zip(writes, elements, strict=True):
            subnormal = dtype is floats.F32 and floats.has_subnormal(values)
            write(group, values.view(U32) if subnormal else values)
        deliver(group, targets, never, site.line)
        if strong:
            group.batch.clocks.acquire(group.threads)

    return step


@handles("st")
def store(d: Decoding) -> Step:
    d.choice("v2", "v4")
    reads = [d.reader(source, d.dtype) for source in d.parts(1)]
    site = Site(d.line, d.space(), "writes", len(reads) * d.dtype.itemsize, is_strong(d))
    base, offset = d.address(0)

    def step(group: Group) -> None:
        elements = [read(group) for read in reads]
        memory.store(group, group.threads, site, base(group), offset, elements)

    return step


@handles("membar", "fence", "nanosleep", "prefetch", "prefetchu")
def nothing(d: Decoding) -> Step:
    """Memory here is always in order, and there is no time to pass."""
    is_strong(d)
    d.space()
    d.choice("L1", "L2")
    return lambda group: None
