"""Runs one batch. It always takes the earliest basic block that has threads, so they reconverge.

Threads at a barrier, a wait or a warp collective are blocked, and those that poll memory in a loop
are set aside as spinning. Both are looked at again only when nothing else can run.
"""

from collections import Counter, defaultdict
from typing import NoReturn

import numpy as np

from warpbook.emulator import calls, deadlocks, hangs, warp_sync
from warpbook.emulator.barriers import Barriers, count_votes
from warpbook.emulator.batch import Batch
from warpbook.emulator.instructions.decoding import Barrier, Call, Collective, Wait
from warpbook.emulator.program import Program
from warpbook.emulator.ptx import flow
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.syntax import Address, Instruction
from warpbook.emulator.registers import Frame, Group
from warpbook.emulator.tasks import Key, Task, TaskQueue
from warpbook.emulator.threads import Threads, Values

_IDLE_TRIPS = 2  # round a polling loop, with memory unchanged, before others get a turn
_BUSY_TRIPS = 64  # the same, whatever the loop changes
_PATIENCE = 32  # failed tests of an mbarrier, with nothing changed, that make a deadlock


class Scheduler:
    def __init__(
        self,
        program: Program,
        early_returns: set[tuple[BasicBlock, BasicBlock]],
        batch: Batch,
        watch: hangs.Watch,
    ) -> None:
        self.batch = batch
        self.rounds = 0
        self._program, self._early_returns, self._watch = program, early_returns, watch
        self._ready, self._blocked, self._spinning = TaskQueue(), TaskQueue(), TaskQueue()
        self._barriers = Barriers(batch)
        self._trips: Counter[Loop] = Counter()
        self._changes: dict[Loop, int] = {}
        self._failures = (0, -1)  # how many tests of mbarriers, since which change to memory
        self._failed = 0  # the threads that have had one fail since their last trip, a bit each
        self._have_waited = 0  # the threads that have passed an mbarrier, a bit each
        everyone = Group(batch, Frame(program.kernel), batch.live)
        self._queue(everyone, program.blocks[program.kernel][0])

    def run(self) -> bool:
        """Run until all have finished, which gives True, or until all the rest are spinning."""
        for task in self._spinning.values():
            loop = task.block.closes
            assert loop is not None
            self.batch.limits.resume(loop)
            self._queue(task.group, loop.header)
        self._spinning.clear()
        changes = self.batch.launch.changes
        self._run_ready()
        if self._spinning and self.batch.launch.changes == changes and self._give_up():
            self._run_ready()
        while self._blocked and not self._spinning:
            if self._out_of_patience() or not self._give_up():
                deadlocks.report(self._blocked.values())
            self._run_ready()
        self.rounds += 1
        return not self._spinning

    def tasks(self) -> list[Task]:
        """All but the one that is running, in a fixed order."""
        queues = (self._ready, self._blocked, self._spinning)
        return [queue[key] for queue in queues for key in sorted(queue)]

    def _run_ready(self) -> None:
        while self._ready or self._release():
            task = self._ready.pop(min(self._ready))
            if task.code.releases and task.group.threads.bits & ~self._have_waited:
                self._let_others_start(task)
            else:
                self._execute(task)

    def _let_others_start(self, task: Task) -> None:
        """A consumer that lacks its wait would otherwise be done before the first copy began."""
        self._have_waited |= self.batch.everyone.bits
        while self._ready:
            self._execute(self._ready.pop(min(self._ready)))
        self._ready.add(task)

    def _give_up(self) -> bool:
        """Tell the threads at mbarriers that their phases have not ended. True if any."""
        for key, task in list(self._blocked.items()):
            if isinstance(action := task.code.action, Wait) and action.may_give_up:
                self._failed |= task.group.threads.bits
                action.finish(self._blocked.pop(key).group, False)
                self._pass(task)
        return bool(self._ready)

    def _out_of_patience(self) -> bool:
        count, changes = self._failures
        now = self.batch.launch.changes
        self._failures = (count + 1 if changes == now else 0, now)
        return self._failures[0] > _PATIENCE

    def _execute(self, task: Task) -> None:
        group, block, code, work = task.group, task.block, task.code, self.batch.limits
        work.charge(group.threads.count, code.passes)
        if work.spent > work.limit:
            work.refuse()
        self.batch.launch.runs[block] += len(group.threads.warps)
        if trace := self.batch.launch.trace:
            trace.blocks[block] = group.frame.function
        if observer := self.batch.launch.observer:
            observer.ran(block, group.threads, self.batch.first_block)
        follower = self.batch.launch.follower
        for step, dead, instruction in follower.follow(group, code) if follower else code.steps:
            step(group)
            if group.taint is not None:
                self._propagate_taint(group, instruction)
            for number in dead:
                group.pop(number, None)

        action = code.action
        if isinstance(action, Collective | Barrier | Wait):
            self._arrive(task, action)
            return
        group.written |= block.writes
        if block.closes:
            self._next_trip(task, block.closes)
        elif isinstance(action, Call):
            for part, following in calls.enter(self._program, group, block, action, task.line):
                self._go(part, following)
        elif action:
            choices = action(group)
            group.report_taint(task.line, "decides a branch")
            self._branch(task, choices if code.ends == "brx" else (~choices).view(np.uint8))
        elif block.successors:
            self._go(group, block.successors[0])
        else:
            self._end(task)

    def _propagate_taint(self, group: Group, instruction: Instruction) -> None:
        """The instruction has read an uninitialised value: report it, or mark the results."""
        if any(isinstance(operand, Address) for operand in instruction.operands[:2]):
            group.report_taint(instruction.line)
        else:
            group.spread_taint(flow.results(instruction))

    def _go(self, group: Group, block: BasicBlock) -> None:
        if block.opens:
            self.batch.limits.enter(block.opens)
            if observer := self.batch.launch.observer:
                observer.entered(block.opens)
        self._queue(group, block)

    def _queue(self, group: Group, block: BasicBlock) -> None:
        self._ready.add(Task(group, self._program.code[block]))

    def _branch(self, task: Task, choices: Values) -> None:
        group, block = task.group, task.block
        lowest, highest = int(choices[choices.argmin()]), int(choices[choices.argmax()])
        if lowest == highest:
            self._follow(group, block, lowest)
            return
        group.save(block.live_out)
        self.batch.limits.charge(group.threads.sets.slots, passes=30)
        for choice in range(lowest, highest + 1):
            if (threads := group.threads.where(choices == choice)).count:
                self._follow(group.part(threads), block, choice)

    def _follow(self, group: Group, block: BasicBlock, choice: int) -> None:
        if (block, block.successors[choice]) in self._early_returns:
            self._barriers.mark_returned(group.threads)
        self._go(group, block.successors[choice])

    def _end(self, task: Task) -> None:
        batch, group, ends = self.batch, task.group, task.code.ends
        if ends == "trap":
            _report_trap(task)
        if ends == "ret" and group.frame.caller:
            self._go(*calls.leave(self._program, group))
        else:
            batch.finish(group.threads)

    def _next_trip(self, task: Task, loop: Loop) -> None:
        batch, group = self.batch, task.group
        polls = loop in self._program.polling
        if not loop.exits and not self._program.exits_in_calls:
            hangs.report_no_exit(task, loop)
        if self._failed and not group.threads.bits & ~self._failed:  # it is only waiting
            self._failed &= ~group.threads.bits
            self._queue(group, loop.header)
            return
        if observer := batch.launch.observer:
            observer.ended_trip(loop, group)
            if not polls:  # it may skip trips, so the work to come cannot be predicted
                self._queue(group, loop.header)
                return
        line, outermost = loop.line or group.frame.line, not loop.nested and not group.frame.caller
        if batch.limits.count_trip(loop, group.threads, line, outermost).unpredictable:
            self._watch.trip(task, loop)
        if polls:
            idle = self._changes.get(loop) == batch.launch.changes
            self._changes[loop] = batch.launch.changes
            self._trips[loop] += _BUSY_TRIPS // _IDLE_TRIPS if idle else 1
            if self._trips[loop] >= _BUSY_TRIPS:
                self._trips[loop] = 0
                self._spinning.add(task)
                return
        self._queue(group, loop.header)

    def _arrive(self, task: Task, action: Collective | Barrier | Wait) -> None:
        group = task.group
        if isinstance(action, Collective) and warp_sync.is_ready(group, action):
            warp_sync.execute([(group, action)], task.line)
            self._pass(task)
        elif isinstance(action, Barrier) and not action.waits:
            self._barriers.arrive(group, action)
            self._pass(task)
        elif isinstance(action, Wait) and action.ready(group).all():
            action.finish(group, True)
            self._pass(task)
        else:
            self._blocked.add(task)

    def _pass(self, task: Task) -> None:
        if follower := self.batch.launch.follower:
            follower.after(task.group, task.block.instructions[-1])
        if task.code.ends == "mbarrier":
            self._have_waited |= task.group.threads.bits
        task.group.report_taint(task.line)
        task.group.written |= task.block.writes
        self._go(task.group, task.block.successors[0])

    def _release(self) -> bool:
        """Unblock the threads whose barrier or collective is complete. True if there were any."""
        named: list[Key] = []
        alike: dict[str, list[Key]] = defaultdict(list)
        unaligned: dict[bool, list[Key]] = defaultdict(list)  # by whether they reduce
        for key, task in list(self._blocked.items()):
            action = task.code.action
            if isinstance(action, Collective):
                self._sync_warps([key])
                if action.mask and key in self._blocked:
                    alike[task.code.opcode].append(key)
            elif isinstance(action, Wait):
                if (threads := task.group.threads.where(action.ready(task.group))).count:
                    action.finish((going := self._blocked.take(key, threads)).group, True)
                    self._pass(going)
            elif task.barrier.count:
                named.append(key)
            elif task.barrier.aligned:
                self._pass_barrier([key], self._barriers.complete(task.group.threads, task.line))
            else:
                unaligned[task.barrier.vote is not None].append(key)
        for keys in unaligned.values():
            line = self._blocked[keys[0]].line
            self._pass_barrier(keys, self._barriers.complete_unaligned(self._waiting(keys), line))
        if named:
            passing = self._barriers.complete_named(self._waiting(named))
            for key in named:
                self._pass_barrier([key], passing)
        if not self._ready:  # as when both sides of a branch call __syncwarp
            for keys in alike.values():
                self._sync_warps(keys)
        return bool(self._ready)

    def _waiting(self, keys: list[Key]) -> list[tuple[Group, Barrier]]:
        return [(self._blocked[key].group, self._blocked[key].barrier) for key in keys]

    def _pass_barrier(self, keys: list[Key], passing: Threads) -> None:
        going = [
            self._blocked.take(key, threads)
            for key in keys
            if (threads := self._blocked[key].group.threads & passing).count
        ]
        count_votes([(task.group, task.barrier) for task in going])
        for task in going:
            self._pass(task)

    def _sync_warps(self, keys: list[Key]) -> None:
        sets = self.batch.launch.sets
        present = sets.of(sum(self._blocked[key].group.threads.bits for key in keys))
        going: list[tuple[Task, Collective]] = []
        for key in keys:
            group, collective = self._blocked[key].group, self._blocked[key].code.action
            assert isinstance(collective, Collective)
            if (
                threads := group.threads.where(warp_sync.absent(group, collective, present) == 0)
            ).count:
                going.append((self._blocked.take(key, threads), collective))
        if going:
            warp_sync.execute(
                [(task.group, collective) for task, collective in going], going[0][0].line
            )
        for task, _ in going:
            self._pass(task)


def _report_trap(task: Task) -> NoReturn:
    batch, group = task.group.batch, task.group
    slot = batch.slot(group.threads, 0)
    message = (
        f"{batch.faults.who(slot)} traps{f' at line {task.line}' * bool(task.line)}. "
        "Unless that is a __trap(), the compiler found something that is never valid, such "
        "as an atomic on a local variable or a store to a constant."
    )
    batch.faults.stop("assert", [task.line], [slot], message)
