"""Tells a clock that only paces a wait, or gives it a deadline, from one that measures something.

No time passes in the emulator, so the first kind can stand still. The second cannot be run.
"""

from collections import defaultdict
from collections.abc import Collection

from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.syntax import Address, Instruction, Name


def read_by(instruction: Instruction) -> str:
    """The name of the clock that it reads, if any."""
    last = instruction.operands[-1] if instruction.root == "mov" else None
    is_clock = isinstance(last, Name) and last.text.startswith(("%clock", "%globaltimer"))
    return last.text if is_clock and isinstance(last, Name) else ""


def measuring(blocks: list[BasicBlock], polling: Collection[Loop]) -> list[Instruction]:
    """The readings of which more comes than sleep, and branches in a loop that waits.

    That loop waits on an mbarrier or, if a library reads the clock, polls memory.
    """
    homes = {each: block for block in blocks for each in block.instructions}
    readings = [each for each in homes if read_by(each)]
    users: dict[int, list[Instruction]] = defaultdict(list)
    for each in homes if readings else ():
        for number in flow.sources(each):
            users[number].append(each)
    loops = [block.opens for block in blocks if block.opens]

    def waits(branch: Instruction, may_poll: bool) -> bool:
        around = [loop for loop in loops if homes[branch] in loop.blocks]
        if (loop := min(around, key=lambda each: len(each.blocks), default=None)) is None:
            return False
        body = (each for member in loop.blocks for each in member.instructions)
        return any(map(flow.awaits_phase, body)) or (may_poll and loop in polling)

    def only_paces(reading: Instruction) -> bool:
        reached = [reading]
        for each in reached:
            reached += {user for n in flow.results(each) for user in users[n]}.difference(reached)
        return all(
            waits(each, reading.in_header) if each.root == "bra" else not _has_effect(each)
            for each in reached
        )

    return [each for each in readings if not only_paces(each)]


def _has_effect(instruction: Instruction) -> bool:
    addressed = any(isinstance(each, Address) for each in instruction.operands)
    return addressed or flow.synchronises(instruction) or instruction.root in ("call", "brx")
