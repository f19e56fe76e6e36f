"""A kernel's PTX made ready to run: its variables placed, and its instructions decoded."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from warpbook.emulator import refusals
from warpbook.emulator.instructions import decode, system_calls
from warpbook.emulator.instructions.decoding import (
    BOOL,
    INTEGERS,
    U32,
    U64,
    Barrier,
    Call,
    Collective,
    Decoding,
    Reader,
    Step,
    Unknown,
    Wait,
)
from warpbook.emulator.instructions.warpgroups import guard_sums
from warpbook.emulator.memory.layout import Layout
from warpbook.emulator.ptx import clocks, flags, flow, reach, wrappers
from warpbook.emulator.ptx.accumulators import watched
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.members import SharedTypes
from warpbook.emulator.ptx.syntax import (
    Instruction,
    Module,
    Name,
    Variable,
    Vector,
)
from warpbook.emulator.registers import Group
from warpbook.errors import UnsupportedError

# Roughly how many passes of NumPy an instruction takes, apart from those it counts as it runs.
_PASSES = {"ld": 9, "st": 22, "atom": 50, "red": 50, "cp": 60, "fma": 8, "div": 8, "rem": 8}
_PASSES |= {"shfl": 36, "vote": 14, "wmma": 120, "ldmatrix": 50, "stmatrix": 60, "call": 30}
_MEASURABLE = (*INTEGERS, "f32", "f64")  # exit tests from which a loop's end can be predicted
_SLOW_FLOATS = ("f16", ".rz", ".rm", ".rp", "fma.rn.f64")
_ASYNCHRONOUS = (
    ("`wgmma`", ("wgmma", "setmaxnreg")),
    ("TMA", ("cp.async.bulk", "cp.reduce")),
    ("an `mbarrier`", ("mbarrier",)),
    ("a cluster", ("barrier.cluster",)),
)
_NOT_BETWEEN_BLOCKS = ("mbarrier", "wgmma", "fence.proxy", "fence.mbarrier_init", "barrier.cluster")


@dataclass(eq=False)
class DecodedBlock:
    """A basic block as functions to call."""

    block: BasicBlock
    # Each with the registers to drop after it, and its instruction.
    steps: list[tuple[Step, list[int], Instruction]] = field(default_factory=list)
    ends: str = ""  # the root of a last instruction that the scheduler carries out itself
    action: Reader | Collective | Barrier | Wait | Call | None = None  # the scheduler's part
    lines: tuple[int, ...] = ()
    opcode: str = ""
    passes: int = 1
    releases: bool = False  # it arrives on an mbarrier, and promises no bytes


class Program:
    def __init__(
        self, module: Module, kernel: str, entry_registers: int = 0, clocks_pace: bool = False
    ) -> None:
        """`clocks_pace` says that another build has shown its clocks only to pace its waits."""
        self.kernel = module.functions[kernel]
        functions, named = reach.reachable(module, self.kernel)
        body = [each for function in functions for each in function.body]
        opcodes = {each.opcode for each in body}
        roots = {each.root for each in body}
        has_ranks = math.prod(self.kernel.cluster) > 1 or "mapa" in roots
        has_ranks |= any(".multicast" in opcode for opcode in opcodes)
        variables, packed = [*self.kernel.parameters, *named], has_ranks or "wgmma" in roots
        self.layout = Layout(variables, functions, system_calls.FUNCTIONS, packed, has_ranks)
        # The first kind of work that it has which can go on across a __syncthreads(), in words.
        self.asynchronous = next(
            (name for name, start in _ASYNCHRONOUS if any(o.startswith(start) for o in opcodes)),
            "a cluster" * has_ranks,
        )
        # Only such a kernel has its shared variables' members named, and `loading` provides them.
        self.shared_types: Callable[[], SharedTypes] | None = None
        self.grid_wide = any(Name("%envreg2") in each.operands for each in body)
        self.entry_registers = entry_registers  # a thread, if setmaxnreg shares them out
        self.functions = {self.layout.addresses[each.name]: each for each in functions}
        self.blocks = {each: flow.analyse(each) for each in functions}
        orders = ("membar", "fence", ".acq", ".release")
        ordering = [opcode for opcode in opcodes if not opcode.startswith(_NOT_BETWEEN_BLOCKS)]
        self.fenced = any(word in opcode for opcode in ordering for word in orders)
        self.has_cas = any(".cas" in opcode for opcode in opcodes)
        # If so, a call may be the way out of a loop.
        self.exits_in_calls = any(each.root == "exit" for f in functions[1:] for each in f.body)
        self.code: dict[BasicBlock, DecodedBlock] = {}
        self.polling: set[Loop] = set()  # loops that may be waiting for other threads
        self._unknown: list[tuple[str, Instruction]] = []
        strong = flags.strong_accesses(self.blocks, self.fenced)
        # Unoptimised code keeps its clocks and its sums in memory, where they cannot be followed.
        headers_pace = module.is_unoptimised and any(map(flow.awaits_phase, body))
        for function, blocks in self.blocks.items():
            wrappers.use_callers_lines(function)
            self._decode(blocks, strong, set() if module.is_unoptimised else watched(function))
            self._unknown += [
                (clocks.read_by(each), each)
                for each in clocks.measuring(blocks, self.polling)
                if not (clocks_pace or (headers_pace and each.in_header))
            ]
        if self._unknown:
            raise UnsupportedError(refusals.explain(self._unknown))

    @property
    def registers(self) -> int:
        """How many a thread keeps from one basic block to another, in all its functions."""
        return sum(
            reduce(or_, (block.live_in for block in blocks)).bit_count()
            for blocks in self.blocks.values()
        )

    def _decode(self, blocks: list[BasicBlock], strong: set[Instruction], sums: set[int]) -> None:
        loops = [block.opens for block in blocks if block.opens]
        tests = {test: loop for loop in loops for test in flow.exit_tests(loop)}
        for block in blocks:
            code = self.code[block] = DecodedBlock(block)
            for instruction, unused in zip(block.instructions, flow.dying(block), strict=True):
                d = Decoding(instruction, self.layout.addresses, unused, instruction in strong)
                try:
                    if instruction in tests and instruction.opcode[-3:] in _MEASURABLE:
                        step = _record_exit_test(d, tests[instruction])
                        code.steps.append((step, [], instruction))
                    if sums and (guard := guard_sums(instruction, sums)):
                        code.steps.append((guard, [], instruction))
                        code.passes += 2
                    _add(code, instruction, d, unused)
                except Unknown as what:
                    self._unknown.append((str(what) or instruction.opcode, instruction))
                if _polls(instruction, d):
                    self.polling.update(loop for loop in loops if block in loop.blocks)


def _polls(instruction: Instruction, d: Decoding) -> bool:
    """Whether a loop round this may be waiting for another thread."""
    strong = any(
        word in instruction.opcode for word in (".volatile", ".relaxed", ".acquire", ".cv", ".cg")
    )
    root = instruction.root
    return root == "call" or (root == "ld" and strong) or (root == "atom" and d.is_used(0))


def _record_exit_test(d: Decoding, loop: Loop) -> Step:
    """A step that records both sides of an exit's test, from which the loop's end is predicted."""
    a, b = (d.reader(operand, d.dtype) for operand in d.operands[1:3])

    def step(group: Group) -> None:
        if progress := group.batch.limits.loops.get(loop):
            progress.compared[d.instruction] = (a(group), b(group))

    return step


def _add(code: DecodedBlock, instruction: Instruction, d: Decoding, unused: list[int]) -> None:
    root, opcode = instruction.root, instruction.opcode
    slow = root not in ("ld", "st", "mov", "wgmma") and any(word in opcode for word in _SLOW_FLOATS)
    code.passes += _PASSES.get(root, 4 if ".f" in opcode else 2) + 50 * slow
    code.lines, code.opcode = instruction.lines or code.lines, opcode
    code.releases |= opcode.startswith("mbarrier.arrive") and ".expect_tx" not in opcode
    if root in ("bra", "brx", "ret", "exit", "trap", "call"):
        code.ends = root
        if root == "brx":
            code.action = d.reader(d.operands[0], U32)
        elif root == "call":
            code.action = _call(d)
        elif instruction.guard:
            code.action = d.reader(instruction.guard, BOOL)
    elif isinstance(action := decode(d), Collective | Barrier | Wait):
        code.ends, code.action = root, action
    else:
        code.steps.append((action, unused, instruction))


def _call(d: Decoding) -> Call:
    position = next(i for i, each in enumerate(d.operands) if not isinstance(each, Vector))

    def variables(index: int) -> tuple[Variable, ...]:
        there = 0 <= index < len(d.operands) and isinstance(d.operands[index], Vector)
        parts = d.parts(index) if there else ()
        found = tuple(part for part in parts if isinstance(part, Variable))
        if len(found) != len(parts):
            raise Unknown
        return found

    return Call(
        d.reader(d.operands[position], U64), variables(position - 1), variables(position + 1)
    )
