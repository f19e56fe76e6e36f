"""A block's shared memory ends with it, so the block must outlast everything that uses that."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import at
from warpbook.emulator.memory.happens_before import SLOT, TIME_SHIFT
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP

_FOR_NEIGHBOURS = (
    "A block's shared memory ends with it, so it must wait for its neighbours first: on an "
    "mbarrier, or at a barrier of the cluster"
)
_FOR_COPIES = (
    "A block's shared memory ends with it, so one of its threads must wait for that copy: on its "
    "barrier, or for a store, with a commit and then a `wait_group`"
)


class _Use(NamedTuple):
    slot: int
    line: int
    tag: int = 0


class Lifetimes:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._visits: dict[int, dict[int, _Use]] = defaultdict(dict)  # by block, then by warp
        self._copies: dict[int, dict[int, _Use]] = defaultdict(dict)  # by block, then completion
        batch.at_end.append(self._end)

    def visit(self, block: int, slot: int, line: int, is_copy: bool) -> None:
        """A thread of another block uses this one's memory now, or starts a copy that will."""
        batch, clocks, warps = self._batch, self._batch.clocks, self._batch.geometry.warps
        tag = clocks.timeline.tick() << TIME_SHIFT | clocks.first_slot + slot
        use = _Use(slot, line, tag)
        if not is_copy:
            self._visits[block][slot // WARP] = use
        if not batch.live.masks[block * warps :][:warps].any():
            self._report(block, use, "uses", _FOR_NEIGHBOURS)
        seen = clocks.seen_by(np.array(slot // WARP))[block * warps % clocks.siblings :][:warps]
        if not seen.any():
            message = (
                f"{batch.who(slot)} uses the shared memory of {self._name(block)} {at(line)}, but "
                "nothing shows that that block has started. Meet at a barrier of the cluster first."
            )
            batch.faults.add("race", [line], [clocks.first_slot + slot], message, "cluster-barrier")

    def copy(self, block: int, slot: int, line: int, completion: int) -> None:
        """A copy reads or writes this block's memory until that completion."""
        self._copies[block].setdefault(completion, _Use(slot, line))

    def _end(self, block: int) -> None:
        for use in self._visits.pop(block, {}).values():
            if not self._known(block, np.array([use.tag])).all():
                self._report(block, use, "uses", _FOR_NEIGHBOURS)
        if copies := self._copies.pop(block, {}):
            waits = self._batch.clocks.timeline.completions.tags[list(copies)]
            for use, known in zip(copies.values(), self._known(block, waits), strict=True):
                if not known.any():
                    self._report(block, use, "starts a copy that uses", _FOR_COPIES)

    def _known(self, block: int, tags: Values) -> Values:
        """Whether each of these moments came before the end of some warp of the block."""
        batch, slots = self._batch, self._batch.geometry.slots
        leaders = np.arange(block * slots, (block + 1) * slots, WARP)
        own = (tags & SLOT) // slots == batch.first_block + block
        known: Values = own | batch.clocks.ordered(tags[..., None], leaders).any(axis=-1)
        return known & (tags != 0)

    def _report(self, block: int, use: _Use, verb: str, rule: str) -> None:
        batch = self._batch
        message = (
            f"{batch.who(use.slot)} {verb} the shared memory of {self._name(block)} "
            f"{at(use.line)}, but that block can end first. {rule}."
        )
        slots = [batch.clocks.first_slot + use.slot]
        batch.faults.add("race", [use.line], slots, message, "early-exit")

    def _name(self, block: int) -> str:
        return str(self._batch.who(block * self._batch.geometry.slots)).partition(" of ")[2]
