"""Why the emulator cannot run a kernel."""

from warpbook.emulator.faults import at
from warpbook.emulator.ptx.syntax import Instruction

_REASONS = {
    ("%clock", "%globaltimer"): (
        "It has no clock, so a kernel may read one only for a deadline on an mbarrier's wait."
    ),
    ("im2col",): "Its tensor maps have only plain boxes, as `Kernel` makes them.",
    ("tensormap.",): "It cannot change a tensor map, or copy one with a fence.",
    (".sp.", ".sp::"): "It has no sparse matrices.",
    (".b1.", ".s4.", ".u4."): "It has no matrices of 1 or 4 bits.",
}


def explain(unknown: list[tuple[str, Instruction]]) -> str:
    """Given the name of each thing that it lacks, and an instruction that uses it."""
    lines: dict[str, int] = {}
    for name, instruction in unknown:
        lines.setdefault(name, instruction.line)
    listed = [f"`{name}` {at(line)}" for name, line in list(lines.items())[:8]]
    reasons = [
        f" {reason}"
        for words, reason in _REASONS.items()
        if any(word in f"{name}." for word in words for name in lines)
    ]
    return (
        f"the emulator cannot run {', '.join(listed)}.{''.join(reasons)} This kernel needs a GPU."
    )
