"""A function's control flow: its basic blocks, the order to run them in, loops and liveness.

The scheduler always runs the earliest block that has threads. So that threads which part at a
branch meet again, every block comes after those that lead to it, and a loop ends in a latch that
comes after its whole body and before all its exits.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from warpbook.emulator.ptx.syntax import (
    CARRY,
    Address,
    Function,
    Instruction,
    Label,
    Register,
    leaves,
)

_JUMPS = ("bra", "brx", "ret", "exit", "trap")
_WITHOUT_RESULT = (*_JUMPS, "bar", "barrier", "call", "nanosleep")


@dataclass(eq=False)
class Loop:
    header: "BasicBlock"
    blocks: "set[BasicBlock]"
    nested: bool

    @cached_property
    def exits(self) -> "list[BasicBlock]":
        """The blocks from which a thread can leave."""
        return [block for block in self.blocks if not self.blocks.issuperset(block.successors)]

    @cached_property
    def line(self) -> int:
        """That of its test, which is the earliest line that any way out has."""
        tests = [block.instructions[-1] for block in self.exits if block.instructions]
        others = [each for block in self.blocks for each in block.instructions]
        return min((each.line for each in tests or others if each.line), default=0)


@dataclass(eq=False)
class BasicBlock:
    instructions: list[Instruction]
    successors: "list[BasicBlock]" = field(default_factory=list)  # a branch's target comes first
    rank: int = 0
    opens: Loop | None = None  # when this is a loop's header
    closes: Loop | None = None  # when this is a loop's latch
    # Sets of registers, with a bit for each.
    live_in: int = 0
    live_out: int = 0
    writes: int = 0


def synchronises(instruction: Instruction) -> bool:
    """Whether threads wait for each other here."""
    is_barrier = instruction.root in ("bar", "barrier")
    return is_barrier or ".sync" in instruction.opcode or awaits_phase(instruction)


def awaits_phase(instruction: Instruction) -> bool:
    return instruction.opcode.startswith(("mbarrier.try_wait", "mbarrier.test_wait"))


def results(instruction: Instruction) -> list[int]:
    first = instruction.operands[:1] if _has_result(instruction) else ()
    carry = [CARRY] * (".cc" in instruction.opcode)
    found = [leaf for operand in first for leaf in leaves(operand)] + carry
    return [leaf.number for leaf in found if isinstance(leaf, Register)]


def sources(instruction: Instruction) -> list[int]:
    adds_to_result = instruction.root == "wgmma"
    operands = instruction.operands[_has_result(instruction) and not adds_to_result :]
    carry = CARRY if instruction.root in ("addc", "subc", "madc") else None
    found = [*(leaf for operand in operands for leaf in leaves(operand)), instruction.guard, carry]
    return [leaf.number for leaf in found if isinstance(leaf, Register)]


def _has_result(instruction: Instruction) -> bool:
    if not instruction.operands or isinstance(instruction.operands[0], Address):
        return False
    return instruction.root not in _WITHOUT_RESULT or ".red" in instruction.opcode


def dying(block: BasicBlock) -> list[list[int]]:
    """For each instruction, the registers that are of no more use after it."""
    live, found = block.live_out, []
    for instruction in reversed(block.instructions):
        written, read = results(instruction), sources(instruction)
        found.append([number for number in {*written, *read} if not live >> number & 1])
        live = live & ~_bits(written) | _bits(read)
    return found[::-1]


def exit_tests(loop: Loop) -> list[Instruction]:
    """The comparisons that decide whether a thread leaves the loop."""
    inner = [b.opens for b in loop.blocks if b.opens and b.opens is not loop]
    own = [block for block in loop.blocks if not any(block in other.blocks for other in inner)]
    guards = [block.instructions[-1].guard for block in loop.exits if block.instructions]
    wanted = {guard.number for guard in guards if guard}
    tests = []
    for instruction in [
        i for b in sorted(own, key=lambda b: -b.rank) for i in b.instructions[::-1]
    ]:
        if wanted.intersection(results(instruction)):
            if instruction.opcode.endswith(".pred"):  # as in `i < n && !found`
                wanted.update(sources(instruction))
            elif instruction.root == "setp":
                tests.append(instruction)
    return tests


def analyse(function: Function) -> list[BasicBlock]:
    """The blocks that can be reached, in the order to run them. The first is the entry."""
    blocks = _reverse_postorder(_split(function.body))
    place = {block: i for i, block in enumerate(blocks)}
    loops = _find_loops(blocks, place)

    def key(block: BasicBlock) -> list[float]:
        headers = [place[loop.header] for loop in loops if block in loop.blocks]
        return [*headers, place.get(block, math.inf)]

    latches = [block for loop in loops for block in loop.blocks if block.closes is loop]
    ordered = sorted([*blocks, *latches], key=key)
    for rank, block in enumerate(ordered):
        block.rank = rank
    _find_live(ordered)
    return ordered


def _split(body: list[Instruction]) -> BasicBlock:
    starts = {0}
    for i, instruction in enumerate(body):
        if synchronises(instruction) or instruction.root == "call":
            starts |= {i, i + 1}
        elif instruction.root in _JUMPS:
            starts |= {i + 1, *_targets(instruction)}
    edges = sorted(starts | {len(body)})
    blocks = {start: BasicBlock(body[start:end]) for start, end in pairwise(edges)}
    for start, block in blocks.items():
        last = block.instructions[-1]
        block.successors = [blocks[target] for target in _targets(last)]
        if last.root not in _JUMPS or last.guard:
            block.successors.append(blocks[start + len(block.instructions)])
    return BasicBlock([], [blocks[0]])  # an entry of its own, which no loop can have for a header


def _targets(instruction: Instruction) -> list[int]:
    label = instruction.operands[-1] if instruction.root in ("bra", "brx") else None
    return label.targets if isinstance(label, Label) else []


def _reverse_postorder(entry: BasicBlock) -> list[BasicBlock]:
    done, seen = [], {entry}
    path: list[tuple[BasicBlock, Iterator[BasicBlock]]] = [(entry, iter(entry.successors))]
    while path:
        _, rest = path[-1]
        if following := next((each for each in rest if each not in seen), None):
            seen.add(following)
            path.append((following, iter(following.successors)))
        else:
            done.append(path.pop()[0])
    return done[::-1]


def _find_loops(blocks: list[BasicBlock], place: dict[BasicBlock, int]) -> list[Loop]:
    """The loops, outermost first, with every backward edge sent through its loop's latch."""
    before: dict[BasicBlock, list[BasicBlock]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            before[successor].append(block)
    loops: list[Loop] = []
    for header in blocks:
        tails = [block for block in before[header] if place[block] >= place[header]]
        if not tails:
            continue
        members, unseen = {header}, list(tails)
        while unseen:
            if (block := unseen.pop()) not in members and place[block] > place[header]:
                members.add(block)
                unseen += before[block]
        header.opens = loop = Loop(header, members, any(header in each.blocks for each in loops))
        latch = BasicBlock([], [header], closes=loop)
        for tail in tails:
            tail.successors = [latch if each is header else each for each in tail.successors]
        loops.append(loop)
        for around in loops:
            if header in around.blocks:
                around.blocks.add(latch)
    return loops


def _find_live(blocks: list[BasicBlock]) -> None:
    for block in blocks:
        for instruction in block.instructions:
            block.live_in |= _bits(sources(instruction)) & ~block.writes
            block.writes |= _bits(results(instruction))
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            for successor in block.successors:
                block.live_out |= successor.live_in
            live = block.live_in | block.live_out & ~block.writes
            changed |= live != block.live_in
            block.live_in = live


def _bits(numbers: list[int]) -> int:
    return sum(1 << number for number in set(numbers))
