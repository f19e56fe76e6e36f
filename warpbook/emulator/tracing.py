"""Follows a small launch instruction by instruction, and gathers that into steps of a line each."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from warpbook.compiler import text
from warpbook.emulator.batch import Batch
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.faults import Fault
from warpbook.emulator.history import History, Step, Touch, Value
from warpbook.emulator.memory.access import Access, Site
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.program import DecodedBlock
from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.debug_info import DebugInfo, Local
from warpbook.emulator.ptx.flow import Loop
from warpbook.emulator.ptx.syntax import Instruction, Register
from warpbook.emulator.registers import NEVER_SET, Group
from warpbook.emulator.report import Report
from warpbook.emulator.threads import Threads, Values
from warpbook.emulator.traced_memory import TracedMemory, thread_numbers
from warpbook.errors import TooBigError
from warpbook.models.hardware import WARP

MOST_STEPS = 1000
MOST_EVENTS = 40_000  # accesses, shuffles and changes to variables, of one thread each
_MOST_INSTRUCTIONS = 60_000
_LEAVES = re.compile(r"\b(return|break|continue|goto)\b")


class Tracer:
    """For one launch. `history` has what it saw."""

    def __init__(self, debug: DebugInfo, source: str, values: Sequence[Any]) -> None:
        self._debug, self._lines = debug, text.without_comments(source).split("\n")
        self._memory = TracedMemory(debug, values)
        self._steps: list[Step] = []  # all are kept but perhaps the last
        self._accesses: list[Access] = []  # of the current instruction
        self._registers: dict[tuple[object, ...], dict[int, int | None]] = {}
        self._values: dict[tuple[Local, int], Value] = {}
        self._trips: Counter[Loop] = Counter()
        self._instructions = self._events = self._faults_seen = 0

    def begin(self, batch: Batch) -> None:
        self._launch, self._batch = batch.launch, batch
        self._memory.begin(batch)

    def follow(self, group: Group, code: DecodedBlock) -> Iterator[Any]:
        """Yields the block's steps for the scheduler to run, and looks at what each has done."""
        if code.block.closes:
            self._trips[code.block.closes] += 1
        for step, dead, instruction in code.steps:
            self._before(group, instruction)
            yield step, (), instruction
            self.after(group, instruction)
            for number in dead:
                group.pop(number, None)
        if code.ends:
            last = code.block.instructions[-1]
            self._before(group, last)
            if last.root in ("bar", "barrier") and ".warp" not in last.opcode:
                self._steps[-1].barrier = True

    def _before(self, group: Group, instruction: Instruction) -> None:
        self._note_faults()
        self._batch, self._instructions = group.batch, self._instructions + 1
        if self._instructions > _MOST_INSTRUCTIONS or len(self._steps) > MOST_STEPS:
            self._refuse(f"it is more work than {MOST_STEPS:,} steps can show")
        # The copies and jumps that join two branches carry the line of whatever lies above them.
        copies = instruction.root == "mov" and isinstance(instruction.operands[1], Register)
        joins = copies or (instruction.root == "bra" and not instruction.guard)
        if instruction.opens_statement or not joins:
            self._step(group, instruction, may_split=instruction.opens_statement)

    def _step(self, group: Group, instruction: Instruction, may_split: bool = False) -> Step:
        """The step that this instruction belongs to. A library's belong to the line of the call."""
        line, threads = instruction.line or group.frame.line, self._numbers(group.threads)
        step = self._steps[-1] if self._steps else Step(-1, ())
        same = step.threads == threads or (not instruction.line and {*threads} <= {*step.threads})
        splits = may_split and instruction.line and not instruction.in_header and step.communicates
        if step.line != line or not same or splits:
            self._tidy()
            step = self._steps[-1] if self._steps else step
            if (step.line, step.threads) != (line, threads) or step.communicates or not self._steps:
                self._steps.append(step := Step(line, threads))
        step.scope.update(dict.fromkeys(self._debug.in_scope.get(instruction, ())))
        return step

    def _tidy(self) -> None:
        if (
            len(self._steps) > 1
            and not (step := self._steps[-1]).has_effect
            and self._is_idle(step)
        ):
            self._steps.pop()

    def _is_idle(self, step: Step) -> bool:
        """Whether this last step is only a brace, or a part of the line before it."""
        code = "".join(self._lines[step.line - 1 : step.line]) if step.line else ""
        goes_on = step.line == self._steps[-2].line and not _LEAVES.search(code)
        return goes_on or not re.sub(r"[{}\s]|\belse\b", "", code)

    def accessing(self, access: Access) -> None:
        self._accesses.append(access)

    def storing(self, access: Access, elements: list[Values]) -> None:
        self._memory.storing(access, elements)

    def after(self, group: Group, instruction: Instruction) -> None:
        accesses, self._accesses = self._accesses, []
        for access in accesses:
            if access.region in self._memory:
                self._step(group, instruction).touches += self._touches(access)
            elif access.region.space == "local" and access.site.verb != "reads":
                self._note_local_memory(group, instruction, access)
        function, threads = group.frame.function, self._numbers(group.threads)
        for number in self._debug.registers[function].intersection(flow.results(instruction)):
            if (values := group.get(number, NEVER_SET)) is not NEVER_SET:
                bits, marks = (group.threads.each(v).tolist() for v in uninitialised.parts(values))
                held = self._registers.setdefault((function, group.frame.depth, number), {})
                held.update(
                    zip(
                        threads,
                        [None if m else b for b, m in zip(bits, marks, strict=True)],
                        strict=True,
                    )
                )
        for local, number in self._debug.assigned.get(instruction, ()):
            held = self._registers.get((function, group.frame.depth, number), {})
            self._assign(group, instruction, local, {t: held[t] for t in threads if t in held})

    def _touches(self, access: Access) -> Iterator[Touch]:
        for touch in self._memory.touches(self._batch, access):
            self._count(1)
            yield touch

    def _note_local_memory(self, group: Group, instruction: Instruction, access: Access) -> None:
        region, threads = access.region, self._numbers(access.threads)
        rows = region.data.reshape(-1, region.stride)[access.threads.slot]
        offsets = access.threads.each(access.pattern.offsets) + access.start
        for local, start in self._debug.in_memory.get(region.name, ()):
            size = local.type.dtype.itemsize
            written = np.flatnonzero(
                (offsets < start + size) & (start < offsets + access.site.width)
            )
            bits = {
                threads[i]: int.from_bytes(rows[i, start : start + size].data, "little")
                for i in written
            }
            self._assign(group, instruction, local, bits)

    def _assign(
        self, group: Group, instruction: Instruction, local: Local, bits: dict[int, Any]
    ) -> None:
        dtype, changed = local.type.dtype, {}
        numbers = np.array([each or 0 for each in bits.values()], "u8").astype(f"u{dtype.itemsize}")
        for (thread, known), number in zip(bits.items(), numbers.view(dtype).tolist(), strict=True):
            value = self._memory.pointee(self._batch, number) if local.type.pointer else number
            value = None if known is None else value
            if repr(self._values.get((local, thread), ...)) != repr(value):  # NaN equals itself
                changed[thread] = self._values[local, thread] = value
        given = local.parameter and local.type.pointer and not group.frame.caller
        if changed and not given:  # the kernel's own pointers are drawn as arrays
            self._count(len(changed))
            step = self._step(group, instruction)
            if step.communicates and local in step.changes:  # a loop on one line has gone round
                self._steps.append(step := Step(step.line, step.threads, scope=dict(step.scope)))
            step.changes.setdefault(local, {}).update(changed)

    def overran(self, region: Region, site: Site, threads: Threads, offsets: Values) -> None:
        """These threads are about to stop the launch, at these offsets outside the region."""
        self._steps[-1].touches += self._memory.outside(self._batch, region, site, threads, offsets)

    def shuffled(self, group: Group, lanes: Values) -> None:
        """Each of the group's threads has taken a value from one of these lanes of its warp."""
        takers, own = self._numbers(group.threads), group.threads.lane.tolist()
        sources = group.threads.each(lanes).tolist()
        size = self._launch.geometry.threads
        self._count(len(takers))
        for taker, lane, source in zip(takers, own, sources, strict=True):
            if source != lane and taker % size // WARP * WARP + source < size:
                self._steps[-1].shuffles.append((taker - lane + source, taker))

    def _numbers(self, threads: Threads) -> tuple[int, ...]:
        return thread_numbers(self._batch, threads)

    def _note_faults(self) -> None:
        if len(self._launch.faults) > self._faults_seen:
            for fault in self._launch.faults.all()[self._faults_seen :]:
                step = self._likeliest(fault) if self._is_late(fault) else self._steps[-1]
                step.faults.append(fault)
            self._faults_seen = len(self._launch.faults)

    def _is_late(self, fault: Fault) -> bool:
        return fault.kind in ("barrier", "nan")

    def _count(self, events: int) -> None:
        self._events += events
        if self._events > MOST_EVENTS:
            self._refuse(f"its threads read and set more than {MOST_EVENTS:,} values")

    def _refuse(self, why: str) -> NoReturn:
        advice = "One block of a few threads, on arrays of a few elements, may fit."
        for loop, trips in self._trips.most_common(1):
            if trips > 1 and loop.line:
                advice = (
                    f"The loop at line {loop.line} had gone round {trips:,} times. Check that it "
                    f"ends, and use sizes that give it at most {trips // 2:,} trips in all."
                )
        raise TooBigError(f"this launch is too big to step through: {why}. {advice}")

    def history(self, report: Report) -> History:
        """The report has the last word on which faults are real."""
        self._note_faults()
        self._tidy()
        steps = self._steps
        for step in steps:
            step.faults = [fault for fault in step.faults if fault in report.faults]
        for fault in report.faults:
            if not any(fault in step.faults for step in steps):
                self._likeliest(fault).faults.append(fault)
        # Without its clusters, a geometry has its blocks in the order of their numbers.
        arrays, geometry = self._memory.arrays, replace(self._launch.geometry, cluster=())
        return History(geometry, arrays, tuple(steps), report.faults, report.finished)

    def _likeliest(self, fault: Fault) -> Step:
        """For a fault that was found after it happened: the last step at one of its lines."""
        there = [step for step in self._steps if step.line in fault.lines] or self._steps
        return next((s for s in there if fault.kind == "nan" and _shows_nan(s)), there[-1])


def _shows_nan(step: Step) -> bool:
    held = [value for values in step.changes.values() for value in values.values()]
    values = [*held, *(touch.value for touch in step.touches)]
    return any(isinstance(value, float) and math.isnan(value) for value in values)
