"""The groups of wgmma that each warp has in flight, and the registers that they are to fill.

A product is worked out when it starts. Its registers then carry a ticket, the number of its group,
and no instruction but a copy or another wgmma may read one until that group has been waited for.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import at
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.ptx.syntax import Function
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Threads, Values
from warpbook.models.hardware import WARP

WARPS = 4  # in a warpgroup
_UNFINISHED = Slip(
    "early-refill",
    "with nothing to say that the wgmma has finished. Its tiles may be released, or filled again, "
    "only after the wait for its group",
)
_UNTOLD = _UNFINISHED._replace(
    words=f"{_UNFINISHED.words}. In a cluster, release a stage to every block that fills it"
)
_NEEDS_COMMIT = "It has not been committed, and a `wait_group` waits only for committed groups"
_UNCOMMITTED = Slip("early-refill", f"while that wgmma may still be reading it. {_NEEDS_COMMIT}")


class Multiplies:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        warps = batch.launch.sets.slots // WARP
        self.committed, self.finished, self._fences = np.zeros((3, warps), np.int32)
        self._is_fenced = np.zeros(warps, bool)  # since its last wait
        # For each warp, by number: the completion and the line of each group still in flight.
        self.in_flight: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        # [register, warp]. After an ordinary write, it is the count of fences so far, inverted.
        self._tickets: dict[Function, Values] = {}

    def fence(self, threads: Threads) -> None:
        self._fences[threads.warps] += 1
        self._is_fenced[threads.warps] = True

    def commit(self, threads: Threads) -> None:
        self.committed[threads.warps] += 1

    def wait(self, threads: Threads, allowed: int) -> None:
        """One warp's wait speaks for its warpgroup, whose warps share each group's completion."""
        warps = threads.warps
        self.finished[warps] = np.maximum(self.finished[warps], self.committed[warps] - allowed)
        self._is_fenced[warps] = False
        ending: dict[tuple[int, ...], int] = defaultdict(int)
        for warp in warps.tolist():
            groups = self.in_flight[warp]
            ended = tuple(groups.pop(n)[0] for n in list(groups) if n <= self.finished[warp])
            ending[ended] |= 0xFFFFFFFF << WARP * warp
        for ended, bits in ending.items():
            self._batch.limits.charge(0, passes=15)
            self._batch.clocks.see_ended(list(ended), threads.sets.of(bits))

    def completion(self, first_warp: int, line: int) -> int:
        """That of the group which this warpgroup's next commit will close."""
        number = int(self.committed[first_warp]) + 1
        if number not in self.in_flight[first_warp]:
            explain = partial(self._explain, first_warp, number)
            made = self._batch.clocks.timeline.completions.add(explain)
            for warp in range(first_warp, first_warp + WARPS):
                self.in_flight[warp][number] = (made, line)
        return self.in_flight[first_warp][number][0]

    def start(self, group: Group, sums: list[int], operand: list[int], line: int) -> None:
        """A wgmma takes these registers."""
        warps, held = group.threads.warps, [*sums, *operand]
        self.read(group, operand, line)
        tickets = self._of(group, held)
        written = (tickets[np.array(held)[:, None], warps] == ~self._fences[warps]).any(axis=0)
        if (unfenced := ~self._is_fenced[warps] & (written | (self._fences[warps] == 0))).any():
            slot = self._batch.slot(group.threads, WARP * int(unfenced.argmax()))
            message = (
                f"{self._batch.faults.who(slot)} starts a wgmma {at(line)} with no `wgmma.fence` "
                "before it. A warp needs one before its first, and after it has written to any of "
                "the registers."
            )
            self._batch.faults.add("race", [line], [slot], message, "wgmma-fence")
        tickets[np.array(sums)[:, None], warps] = self.committed[warps] + 1

    def copy(self, group: Group, targets: list[int], sources: list[int]) -> None:
        tickets, warps = self._of(group, [*targets, *sources]), group.threads.warps
        carried = tickets[sources[0], warps] if sources else 0
        for source in sources[1:]:
            carried = np.maximum(carried, tickets[source, warps])
        for target in targets:
            tickets[target, warps] = carried

    def write(self, group: Group, registers: list[int]) -> None:
        tickets, warps = self._of(group, registers), group.threads.warps
        for register in registers:
            tickets[register, warps] = ~self._fences[warps]

    def read(self, group: Group, registers: list[int], line: int) -> None:
        tickets, warps = self._of(group, registers), group.threads.warps
        for register in registers:
            if (early := tickets[register, warps] > self.finished[warps]).any():
                warp = int(warps[early.argmax()])
                self._report(group, warp, int(tickets[register, warp]), line)

    def _explain(self, warp: int, number: int, writes: bool) -> Slip:
        if number > self.committed[warp]:
            return _UNCOMMITTED
        return _UNTOLD if self._batch.geometry.cluster else _UNFINISHED

    def _of(self, group: Group, registers: list[int]) -> Values:
        function, needed = group.frame.function, max(registers, default=0) + 1
        tickets = self._tickets.get(function)
        if tickets is None or len(tickets) < needed:
            old = np.zeros((0, len(self.committed)), np.int32) if tickets is None else tickets
            tickets = self._tickets[function] = np.pad(old, ((0, 2 * needed - len(old)), (0, 0)))
        return tickets

    def _report(self, group: Group, warp: int, ticket: int, line: int) -> None:
        batch, started = self._batch, self.in_flight[warp][ticket][1]
        slot = batch.slot(group.threads, int((group.threads.warp == warp).argmax()))
        later = int(self.committed[warp]) - ticket
        why = f"A `wait_group` that leaves at most {later} in flight must come first"
        why = why if later >= 0 else _NEEDS_COMMIT
        message = (
            f"{batch.faults.who(slot)} uses a sum {at(line)}, while the wgmma {at(started)} may "
            f"still be working on it. {why}."
        )
        batch.faults.add("race", [started, line], [slot], message, "unwaited-multiply")
