"""Adds to a trace what goes on beside the threads: mbarriers, and the work of TMA and wgmma."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from warpbook.emulator.asynchrony.mbarriers import MBarriers
from warpbook.emulator.asynchrony.multiplies import WARPS, Multiplies
from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import Fault
from warpbook.emulator.history import Array, Barrier, Copy, History, Step, Touch
from warpbook.emulator.instructions.decoding import Wait
from warpbook.emulator.memory.access import Access
from warpbook.emulator.memory.happens_before import COPY_FROM, COPY_TO
from warpbook.emulator.program import DecodedBlock
from warpbook.emulator.ptx.debug_info import DebugInfo
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.registers import Group
from warpbook.emulator.report import Report
from warpbook.emulator.traced_barriers import TracedBarriers
from warpbook.emulator.tracing import Tracer

_WAITS = ("mbarrier.try_wait", "mbarrier.test_wait")


class PipelineTracer(Tracer):
    """For a kernel that has mbarriers, TMA, wgmma or clusters."""

    def __init__(self, debug: DebugInfo, source: str, values: Sequence[Any]) -> None:
        super().__init__(debug, source, values)
        self._started: list[Access] = []  # by the current instruction
        self._landed: list[Copy] = []
        self._flying: dict[int, tuple[Access, Copy]] = {}  # by the id of the access that is to land
        self._waiting: dict[int, tuple[Barrier, int, Step]] = {}  # by thread: the phase, and since

    def begin(self, batch: Batch) -> None:
        super().begin(batch)
        batch.parts[MBarriers] = TracedBarriers(batch)

    @property
    def _barriers(self) -> TracedBarriers:
        barriers: TracedBarriers = self._batch.parts[MBarriers]
        return barriers

    def follow(self, group: Group, code: DecodedBlock) -> Iterator[Any]:
        yield from super().follow(group, code)
        if isinstance(code.action, Wait) and code.opcode.startswith(_WAITS):
            self._ask(group, code.block.instructions[-1], code.action)
        elif code.ends and code.opcode.startswith("barrier.cluster"):
            self._steps[-1].of_cluster = True

    def _ask(self, group: Group, instruction: Instruction, wait: Wait) -> None:
        """Note the threads that will have to wait. One that was waiting already is no news."""
        ready = dict(zip(self._numbers(group.threads), wait.ready(group).tolist(), strict=True))
        signals = []
        for barrier, threads in self._barriers.used.items():
            signal = self._barriers.signal("waits", barrier, (), barrier.phase.number % 2)
            again = {t for t in threads if self._waiting.get(t, (None,))[0] == signal.barrier}
            self._forget_tries(again)
            same = {t for t in again if self._waiting[t][1] == barrier.phase.number}
            if blocked := tuple(t for t in threads if not ready[t] and t not in same):
                signals.append(signal._replace(threads=blocked))
        if signals or any(ready.values()):
            step = self._own_step(group, instruction, is_wait=True)
            step.signals += signals
            for each in signals:
                self._waiting |= dict.fromkeys(each.threads, (each.barrier, each.gauge.phase, step))
            self._gather(step)

    def _forget_tries(self, threads: set[int]) -> None:
        """Drop the steps by which these threads have only come round to the same wait."""
        since = {id(self._waiting[thread][2]) for thread in threads}
        first = next((i for i, step in enumerate(self._steps) if id(step) in since), None)
        for step in [] if first is None else self._steps[first + 1 :]:
            own = set(step.threads)
            is_theirs = own & threads and own <= self._waiting.keys()
            if is_theirs and not (step.communicates or step.faults):
                self._steps.remove(step)
                for local, values in step.changes.items():
                    for thread in values:  # so that its next value counts as a change
                        self._values.pop((local, thread), None)

    def _own_step(self, group: Group, instruction: Instruction, is_wait: bool = False) -> Step:
        """A line is split where it waits, and where a copy lands, so that both sides are seen."""
        step = self._step(group, instruction)
        if (
            step.landed
            or any(each.kind == "waits" for each in step.signals)
            or (is_wait and step.communicates)
        ):
            step = Step(step.line, self._numbers(group.threads), scope=dict(step.scope))
            self._steps.append(step)
        return step

    def accessing(self, access: Access) -> None:
        if flying := self._flying.pop(id(access), None):
            flying[1].targets[:] = self._touches(access)
            self._landed.append(flying[1])
        elif access.site.starts:
            self._started.append(access)
        else:
            super().accessing(access)

    def _before(self, group: Group, instruction: Instruction) -> None:
        if self._steps and (self._landed or self._barriers.used):
            self._gather(self._steps[-1])
        super()._before(group, instruction)

    def after(self, group: Group, instruction: Instruction) -> None:
        opcode, barriers = instruction.opcode, self._barriers
        if opcode.startswith("mbarrier.init"):
            self._accesses.clear()
        if opcode.startswith(_WAITS) and not barriers.passed:  # a try that failed
            barriers.used.clear()
        if barriers.passed:
            passing = {thread for threads in barriers.passed.values() for thread in threads}
            had_to_wait = [self._waiting.pop(thread) for thread in passing & self._waiting.keys()]
            last = self._steps[-1]
            at_once = not had_to_wait and passing <= {*last.threads}
            self._gather(last if at_once else self._own_step(group, instruction, is_wait=True))
        elif self._started or self._landed or barriers.used:
            self._gather(self._own_step(group, instruction, is_wait=bool(self._landed)))
        elif any(each.region in self._memory for each in self._accesses):
            self._own_step(group, instruction)
        if opcode.startswith(("wgmma.mma_async", "wgmma.commit_group", "wgmma.wait_group")):
            self._note_multiplies(group, instruction)
        super().after(group, instruction)

    def _gather(self, step: Step) -> None:
        """Give the step all that has happened since the last call."""
        step.landed += self._landed
        step.signals += self._barriers.signals()
        sources: list[Touch] = []
        for access in self._started:
            touches = list(self._touches(access)) if access.region in self._memory else []
            if access.site.starts == COPY_FROM:
                sources = touches
            elif access.site.starts == COPY_TO and touches:
                own = [each for each in sources if each.thread == touches[0].thread]
                copy = Copy(access.site.width * access.threads.count, own, touches)
                self._flying[id(access)] = (access, copy)
                step.started.append(copy)
            else:
                step.multiplied += touches
        self._started, self._landed = [], []

    def _touches(self, access: Access) -> Iterator[Touch]:
        """What a thread finds where a copy has yet to land is unknown."""
        flying = {(t.array, t.element) for _, copy in self._flying.values() for t in copy.targets}
        for touch in super()._touches(access):
            is_early = touch.verb == "reads" and (touch.array, touch.element) in flying
            yield touch._replace(value=None) if is_early else touch

    def _note_multiplies(self, group: Group, instruction: Instruction) -> None:
        in_flight, warps = self._batch.part(Multiplies).in_flight, self._batch.geometry.warps
        own = max(len(in_flight.get(warp, ())) for warp in group.threads.warps.tolist())
        total = sum(len(each) for warp, each in in_flight.items() if warp % warps % WARPS == 0)
        kind, step = instruction.opcode.split(".")[1], self._step(group, instruction)
        if kind == "wait_group":
            step = self._own_step(group, instruction, is_wait=True)
        step.multiplies.append((kind, own, total))

    def _is_idle(self, step: Step) -> bool:
        """So is the rest of a line that its threads go on with after others have had a turn."""
        earlier = (each for each in self._steps[-2::-1] if step.threads[0] in each.threads)
        last = next(earlier, None)
        return super()._is_idle(step) or bool(last and last.line == step.line and last.signals)

    def _is_late(self, fault: Fault) -> bool:
        return not fault.detail and super()._is_late(fault)

    def history(self, report: Report) -> History:
        if self._steps:
            self._gather(self._steps[-1])
        history = super().history(report)
        copies = [copy for step in history.steps for copy in step.started]
        lists = [step.touches for step in history.steps] + [c.sources + c.targets for c in copies]
        used: set[Array] = {touch.array for touches in lists for touch in touches}
        barriers = self._memory.barrier_sized - used  # these are not drawn as numbers
        arrays = tuple(array for array in history.arrays if array not in barriers)
        return replace(history, arrays=arrays, is_pipeline=True)
