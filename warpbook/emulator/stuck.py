"""Explains why threads cannot go on: a trap, an endless loop, or a wait that nobody will end."""

from collections.abc import Iterable
from typing import NoReturn

from warpbook.emulator import meetings
from warpbook.emulator.decoding import Barrier, Meeting
from warpbook.emulator.faults import at
from warpbook.emulator.flow import Loop
from warpbook.emulator.tasks import Task


def trap(task: Task) -> NoReturn:
    batch, group = task.group.batch, task.group
    slot = batch.slot(group.threads, 0)
    message = (
        f"{batch.faults.who(slot)} traps{f' at line {task.line}' * bool(task.line)}. "
        "Unless that is a __trap(), the compiler found something that is never valid, such "
        "as an atomic on a local variable or a store to a constant."
    )
    batch.faults.stop("assert", [task.line], [slot], message)


def hang(task: Task, loop: Loop, how: str) -> NoReturn:
    batch, line = task.group.batch, loop.line or task.group.frame.line
    slot = batch.slot(task.group.threads, 0)
    why = "Check its condition and its step. If it does end, it is too long for the emulator."
    if not loop.exits:
        why = (
            "The compiler found that its condition never changes. (A flag that another thread "
            "sets has to be volatile or atomic.)"
        )
    elif loop in task.group.frame.code.polling:
        why = "If it waits for a flag or a lock, no thread that can run ever changes that."
    message = f"{batch.faults.who(slot)} is in the loop {at(line)}, which {how}. {why}"
    batch.faults.stop("hang", [line], [slot], message)


def deadlock(parked: Iterable[Task]) -> NoReturn:
    """Everyone left is waiting. Name one, and one whom it waits for."""
    tasks = sorted(parked, key=lambda t: isinstance(t.piece.action, Barrier))
    task, action = tasks[0], tasks[0].piece.action
    batch, threads = task.group.batch, task.group.threads
    faults = batch.faults
    slot = batch.slot(threads, 0)
    if isinstance(action, Meeting):
        lanes = int(meetings.absent(task.group, action, threads)[0])
        other = int(threads.warp[0]) * 32 + (lanes & -lanes).bit_length() - 1
        rule = "Every lane that the mask names must reach it."
        rule = rule if action.mask else "All 32 lanes of a warp must reach it together."
        where = f"`{task.piece.ends}`"
    else:
        others = batch.live - threads
        others = others.where(others.block == threads.block[0]) if others.count else others
        other = int(others.slot[0]) if others.count else -1
        rule, where = "Every thread of a block must reach the same barrier.", "the barrier"
        if isinstance(action, Barrier) and action.count:
            rule = "Fewer threads come to it than its count says."
    there = next((t for t in tasks if other >= 0 and t.group.threads.bits >> other & 1), None)
    message, slots = f"{faults.who(slot)} waits at {where} {at(task.line)}", [slot]
    if other >= 0 and batch.everyone.bits >> other & 1:
        slots.append(batch.clocks.first_slot + other)
        doing = f"waits at another {at(there.line)}" if there else "never comes to it"
        if there and there.line == task.line:
            doing = "waits there on another trip of a loop, or from another call"
        message += f", but {faults.who(slots[1])} {doing}"
    faults.stop("barrier", [task.line, there.line if there else 0], slots, f"{message}. {rule}")
