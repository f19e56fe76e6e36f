"""What one access costs before any cache is asked: its wavefronts, its lines and its sectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.emulator.memory.access import Access
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP
from warpbook.models.memory import BANK_BYTES, BANKS, LINE, SECTOR, wavefronts

OWNER_SHIFT = 36  # a key is a block's place in the sample, above the number of a line
LINE_MASK = (1 << OWNER_SHIFT) - 1
SECTORS_IN = np.array([mask.bit_count() for mask in range(16)])  # by a mask of a line's four
_TAGS = 4  # lines that L1 can look up in a cycle


@dataclass(frozen=True)
class Requests:
    """All that follows from the pattern of an access, wherever in the array it starts."""

    counts: dict[str, Values]  # by block of the batch; traffic.Use lists their names
    keys: Any = None  # in global memory: each block's different lines
    masks: Any = None  # the sectors that it wants of each
    updates: Any = None  # for each of those sectors, the atomics that go one after another


def of(access: Access, width: int, as_one: bool) -> Requests:
    """A lane moves `width` bytes. With `as_one`, a warp's atomics on one address are combined."""
    site, space = access.site, access.region.space
    unit = LINE if space == "global" else max(width, BANK_BYTES)
    shift = (access.region.address + access.start) % unit
    key = ("requests", site.verb, site.width, site.may_pair, width, shift, space, as_one)
    return access.pattern.once(key, lambda: _Warps(access, shift).requests(width, as_one))


class _Warps:
    """An access's addresses, a warp to a row."""

    def __init__(self, access: Access, shift: int) -> None:
        threads = access.threads
        self.site, self.space, self.blocks = access.site, access.region.space, threads.sets.blocks
        self.owners = threads.warps // threads.sets.geometry.warps
        self.lanes = threads.by_warp(access.pattern.offsets + shift, absent=-1)
        self.ordered = np.sort(self.lanes, axis=1)
        self.present = self.ordered >= 0
        self.distinct = _firsts(self.ordered)

    def by_block(self, each_warp: Any) -> Values:
        return np.bincount(self.owners, each_warp, self.blocks).astype(float)

    def requests(self, width: int, as_one: bool) -> Requests:
        site, different = self.site, self.distinct.sum(axis=1)
        counts = {"requests": self.by_block(None)}
        if self.space == "local":  # lanes are side by side only if their indices agree
            return Requests(counts | {"lines": self.by_block(different)})
        may_pair = site.may_pair and site.verb == "reads" and self.space == "shared"
        steps = wavefronts(self.lanes, width, may_pair)
        if self.space == "global":
            steps = np.maximum(steps, -(-_firsts(self.ordered // LINE).sum(axis=1) // _TAGS))
        counts["turns"] = counts["requests"].clip(max=1)
        counts["bytes"] = self.by_block(different * site.width)
        counts["wavefronts"] = self.by_block(steps)
        taking_part = self.distinct if as_one or site.verb != "updates" else self.present
        if self.space == "global":
            return self._to_l2(counts, taking_part)
        return Requests(counts | (self._queues(taking_part) if site.verb == "updates" else {}))

    def _queues(self, taking_part: Values) -> dict[str, Values]:
        """For atomics in shared memory."""
        banks = np.arange(len(self.lanes))[:, None] * BANKS + self.ordered // BANK_BYTES % BANKS
        lengths = np.bincount(banks[taking_part], minlength=self.lanes.size).reshape(-1, BANKS)
        queue = self.by_block(lengths.max(axis=1))
        keys = (self.owners[:, None] << OWNER_SHIFT) + self.ordered
        places, lanes = np.unique(keys[taking_part], return_counts=True)
        crowd = np.zeros(self.blocks)  # the lanes at each block's busiest address
        np.maximum.at(crowd, places >> OWNER_SHIFT, lanes)
        warps = crowd * self.by_block(None) / queue.clip(1)  # that those lanes are in
        return {"queue": queue, "rivals": crowd * (warps - 1).clip(0)}

    def _to_l2(self, counts: dict[str, Values], taking_part: Values) -> Requests:
        """A request is for one line. Atomics on the same address need a request each."""
        rows, places = np.nonzero(taking_part)
        addresses = self.ordered[rows, places]
        turn = places - np.maximum.accumulate(self.distinct * np.arange(WARP), axis=1)[rows, places]
        sent, wanted = _merged(
            (rows * WARP + turn << OWNER_SHIFT) + addresses // LINE, 1 << addresses // SECTOR % 4
        )
        senders = self.owners[(sent >> OWNER_SHIFT) // WARP]
        counts["lines"] = np.bincount(senders, minlength=self.blocks)
        counts["sectors"] = np.bincount(senders, SECTORS_IN[wanted], self.blocks)
        each = (senders << OWNER_SHIFT) + (sent & LINE_MASK)
        keys, masks = _merged(each, wanted)
        if self.site.verb != "updates":
            return Requests(counts, keys, masks)
        updates = np.zeros((len(keys), 4))
        np.add.at(updates, np.searchsorted(keys, each), wanted[:, None] >> np.arange(4) & 1)
        return Requests(counts, keys, masks, updates)


def _firsts(ordered: Values) -> Values:
    """In sorted rows, a mask of each value's first place. A lane that sits out has none."""
    firsts: Values = ordered >= 0
    firsts[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    return firsts


def _merged(keys: Values, masks: Values) -> tuple[Values, Values]:
    """The different keys, each with the union of its masks."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(_firsts(keys[order][None]))
    return keys[order][starts], np.bitwise_or.reduceat(masks[order], starts).astype(np.uint8)
