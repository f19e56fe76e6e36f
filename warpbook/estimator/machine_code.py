"""A kernel's SASS as basic blocks and loops, with the PTX that each instruction was made from."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from warpbook.compiler import disassembler
from warpbook.compiler.nvrtc import Compiled
from warpbook.emulator.program import Program
from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.syntax import CARRY, Function, Instruction, Label

_INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]{4,}\*/\s+(@\S+\s+)?(\S+?)(\s.*?)?\s*;")
_UPPER_HALF = re.compile(r"\s+/\* 0x([0-9a-f]{16}) \*/")
_PTX_LINE = re.compile(r"\s*//## File .* line (\d+)")
_LABEL = re.compile(r"(\S+):$")
_BUILT_IN = "$__cuda_"  # ptxas's own subroutines: the rare cases of a division or a square root
_NO_SCOREBOARD = 7


@dataclass(eq=False)
class Op:
    """One machine instruction.

    The compiler writes its schedule into the code: how many cycles must pass before the next
    instruction, and six scoreboards for results whose latency it cannot know. The bits are those
    that Jia and others found, in "Dissecting the NVIDIA Volta GPU Architecture" (2018).
    """

    opcode: str
    operands: str
    predicated: bool
    origin: Instruction | None
    stall: int = 0
    signals: int | None = None  # the scoreboard that tells when its result has arrived
    awaits: tuple[int, ...] = ()

    @property
    def root(self) -> str:
        return self.opcode.partition(".")[0]

    @property
    def line(self) -> int:
        """In the user's source."""
        return self.origin.line if self.origin else 0

    @property
    def width(self) -> int:
        """Bytes a lane of a wide access, which the compiler may have made of several; or else 0."""
        bits = re.search(r"\.(64|128)\b", self.opcode)
        return int(bits[1]) // 8 if bits else 0

    def read_schedule(self, upper_half: int) -> None:
        bits = upper_half >> 41
        self.stall, scoreboard = bits & 15, bits >> 5 & 7
        self.signals = None if scoreboard == _NO_SCOREBOARD else scoreboard
        self.awaits = tuple(n for n in range(6) if bits >> 11 + n & 1)


@dataclass(eq=False)
class Stretch:
    """A basic block of the machine code."""

    ops: list[Op]
    loop: Loop | None  # the innermost that it is in
    opens: Loop | None
    closes: Loop | None
    in_kernel: bool  # and not in a function that the kernel calls

    @property
    def is_rare(self) -> bool:
        return any(op.root == "CALL" and _BUILT_IN in op.operands for op in self.ops)


@functools.lru_cache(maxsize=32)
def read(program: Program, compiled: Compiled) -> list[Stretch]:
    """Each function's stretches, with a loop's body between its start and its end."""
    ptx = {each.ptx_line: each for function in program.blocks for each in function.body}
    text = disassembler.listing(compiled.cubin, "--print-line-info-ptx", "-hex")
    functions = _functions(disassembler.section(text, compiled.symbol), ptx)
    return [
        stretch
        for number, (ops, labels) in enumerate(functions)
        for stretch in _stretches(ops, labels, in_kernel=not number)
    ]


def _functions(
    lines: list[str], ptx: dict[int, Instruction]
) -> list[tuple[list[Op], dict[str, int]]]:
    """Each one's instructions, and the place of each of its labels."""
    ops, labels, origin = list[Op](), dict[str, int](), None
    functions = [(ops, labels)]
    for line in lines:
        if found := _INSTRUCTION.match(line):
            ops.append(Op(found[2], found[3] or "", bool(found[1]), origin))
        elif found := _UPPER_HALF.match(line):
            ops[-1].read_schedule(int(found[1], 16))
        elif found := _PTX_LINE.match(line):
            origin = ptx.get(int(found[1]))
        elif (found := _LABEL.match(line)) and found[1].startswith(".L"):
            labels[found[1]] = len(ops)
        elif found:
            ops, labels = [], {}
            if _BUILT_IN not in found[1]:
                functions.append((ops, labels))
    return functions


def _stretches(ops: list[Op], labels: dict[str, int], in_kernel: bool) -> Iterator[Stretch]:
    """The emulator's analysis of PTX finds them, from an outline that has only the branches."""
    outline = [_outlined(place, op, labels) for place, op in enumerate(ops)]
    made_for = dict(zip(outline, ops, strict=True))
    blocks = flow.analyse(Function("", [], [], body=[*outline, Instruction("ret", ())]))
    loops = [block.opens for block in blocks if block.opens]

    def innermost(block: BasicBlock) -> Loop | None:
        return next((loop for loop in reversed(loops) if block in loop.blocks), None)

    for block in blocks:
        own = [made_for[each] for each in block.instructions if each in made_for]
        yield Stretch(own, innermost(block), block.opens, block.closes, in_kernel)


def _outlined(place: int, op: Op, labels: dict[str, int]) -> Instruction:
    guard = CARRY if op.predicated or re.search(r"\bU?P\d", op.operands) else None
    if op.root in ("EXIT", "RET"):
        return Instruction("ret", (), guard)
    targets = [labels[name] for name in re.findall(r"\.L\w+", op.operands) if name in labels]
    # An atomic that retries is no loop of the kernel's, and `BRA.DIV` is for warps that have split.
    retries = op.origin and op.origin.root in ("atom", "red") and min(targets, default=0) <= place
    if op.root not in ("BRA", "BRX") or ".DIV" in op.opcode or (retries and guard):
        return Instruction("op", ())
    return Instruction("bra", (Label(targets),), guard)
