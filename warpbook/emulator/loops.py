"""What can be told about a loop before it runs: whether it waits, and what decides its end."""

from warpbook.emulator import flow
from warpbook.emulator.decoding import INTEGERS, Decoding, Step
from warpbook.emulator.flow import Block, Loop
from warpbook.emulator.registers import Group
from warpbook.emulator.syntax import Instruction

_GAUGED = (*INTEGERS, "f32", "f64")


def polls(instruction: Instruction, d: Decoding) -> bool:
    """Whether a loop round this may be waiting for another thread."""
    strong = any(
        word in instruction.opcode for word in (".volatile", ".relaxed", ".acquire", ".cv", ".cg")
    )
    root = instruction.root
    return root == "call" or (root == "ld" and strong) or (root == "atom" and d.is_used(0))


def exit_tests(loop: Loop, blocks: list[Block]) -> list[Instruction]:
    """The comparisons that decide whether a thread leaves the loop."""
    inner = [b.opens for b in blocks if b.opens and b.opens is not loop and b in loop.blocks]
    own = [block for block in loop.blocks if not any(block in other.blocks for other in inner)]
    guards = [block.instructions[-1].guard for block in loop.exits if block.instructions]
    wanted = {guard.number for guard in guards if guard}
    tests = []
    for instruction in [
        i for b in sorted(own, key=lambda b: -b.rank) for i in b.instructions[::-1]
    ]:
        if wanted.intersection(flow.results(instruction)):
            if instruction.opcode.endswith(".pred"):  # as in `i < n && !found`
                wanted.update(flow.sources(instruction))
            elif instruction.root == "setp" and instruction.opcode[-3:] in _GAUGED:
                tests.append(instruction)
    return tests


def gauge(d: Decoding, loop: Loop, test: int) -> Step:
    """A step that shows the budget both sides of an exit's test."""
    a, b = (d.reader(operand, d.dtype) for operand in d.operands[1:3])

    def step(group: Group) -> None:
        if watch := group.batch.budget.watches.get(loop):
            watch.compared[test] = (a(group), b(group))

    return step
