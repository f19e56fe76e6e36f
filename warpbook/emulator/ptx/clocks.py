"""Tells a clock that only paces a wait, or gives it a deadline, from one that measures something.

No time passes in the emulator, so the first kind can stand still. The second cannot be run.
"""

from collections.abc import Collection

from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.syntax import Address, Instruction, Name


def read_by(instruction: Instruction) -> str:
    """The name of the clock that it reads, if any."""
    last = instruction.operands[-1] if instruction.root == "mov" else None
    is_clock = isinstance(last, Name) and last.text.startswith(("%clock", "%globaltimer"))
    return last.text if is_clock and isinstance(last, Name) else ""


def only_paces(reading: Instruction, blocks: list[BasicBlock], polling: Collection[Loop]) -> bool:
    """Whether all that comes of a reading is sleep, and branches in a loop that waits.

    That loop waits on an mbarrier or, if a library reads the clock, polls memory.
    """
    placed = [(block, each) for block in blocks for each in block.instructions]
    timed, size = set(flow.results(reading)), 0
    while size < (size := len(timed)):
        for _, each in placed:
            if timed.intersection(flow.sources(each)):
                timed.update(flow.results(each))
    loops = [block.opens for block in blocks if block.opens]

    def waits(block: BasicBlock) -> bool:
        around = [loop for loop in loops if block in loop.blocks]
        if (loop := min(around, key=lambda each: len(each.blocks), default=None)) is None:
            return False
        body = (each for member in loop.blocks for each in member.instructions)
        return any(map(flow.awaits_phase, body)) or (reading.in_header and loop in polling)

    users = [(block, each) for block, each in placed if timed.intersection(flow.sources(each))]
    return all(
        waits(block) if each.root == "bra" else not _has_effect(each) for block, each in users
    )


def _has_effect(instruction: Instruction) -> bool:
    addressed = any(isinstance(each, Address) for each in instruction.operands)
    return addressed or flow.synchronises(instruction) or instruction.root in ("call", "brx")
