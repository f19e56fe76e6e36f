"""A group of threads and the block of code that it is at, and queues of those."""

from dataclasses import dataclass

from warpbook.emulator.flow import Block
from warpbook.emulator.program import Piece
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads


@dataclass
class Task:
    group: Group
    block: Block

    @property
    def piece(self) -> Piece:
        return self.group.frame.code.pieces[self.block]

    @property
    def line(self) -> int:
        return self.piece.lines[0] if self.piece.lines else self.group.frame.line

    def only(self, threads: Threads) -> "Task":
        if threads.bits == self.group.threads.bits:
            return self
        self.group.save(self.block.live_in)
        return Task(self.group.part(threads), self.block)


class Tasks(dict[tuple[int, ...], Task]):
    """Groups by their place in the program. Two that come to the same place become one."""

    def add(self, task: Task) -> None:
        group, block = task.group, task.block
        key = (*group.frame.path, block.rank)
        if other := self.get(key):
            group.save(block.live_in)
            other.group.save(block.live_in)
            task = Task(group.part(group.threads | other.group.threads), block)
        self[key] = task

    def take(self, key: tuple[int, ...], threads: Threads) -> Task:
        """Remove some of a task's threads."""
        task = self.pop(key)
        if (rest := task.group.threads - threads).count:
            self[key] = task.only(rest)
        return task.only(threads)
