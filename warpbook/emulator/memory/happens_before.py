"""Happens-before: which accesses are ordered before which. A race is a conflict with no such order.

A logical clock ticks at every access. An access is remembered as a tag, one integer that holds its
time, whether it was strong (an atomic, or to a flag), and its thread's slot in the whole launch.
It happens before another thread's next access if a barrier or __syncwarp has joined the two threads
since. It also does if its warp then made a strong write (a release), and the other warp has since
made a strong read (an acquire). That rule ignores the addresses, so it never blames a correct lock
or flag, but can miss a bad one. An asynchronous access counts from the waits that see it end.
"""

from array import array
from collections.abc import Callable, Sequence

import numpy as np

from warpbook.emulator.limits import Limits
from warpbook.emulator.memory.completions import Completions, Slip
from warpbook.emulator.threads import Geometry, Threads, ThreadSets, Values
from warpbook.models.hardware import WARP

TIME_SHIFT = 32
STRONG = 1 << 31
IN_FLIGHT = 1 << 30  # a cp.async that has not been waited for
ASYNC = 1 << 29  # the work of TMA or wgmma
SLOT = (1 << 29) - 1
STARTS = COPY_FROM, COPY_TO, MULTIPLY = (
    "starts a copy from",
    "starts a copy to",
    "starts a wgmma on",
)
VERBS = ("reads", "writes", "updates", "copies to", *STARTS)
NEEDS_NO_FENCE = -1  # in place of a completion, for what cp.async writes


class Timeline:
    """The launch's logical clock, with the line and the verb of the access at each tick."""

    def __init__(
        self, geometry: Geometry, fenced: bool, asynchronous: bool, limits: Limits
    ) -> None:
        self.fenced = fenced  # whether the kernel has a fence, which other blocks need
        self.asynchronous = asynchronous  # whether anything can go on across a __syncthreads()
        self.completions = Completions(geometry.cluster_size * geometry.warps, limits)
        self._events, self._completions = array("i", [0]), array("i", [0])
        warps = min(geometry.blocks * geometry.warps, SLOT // WARP + 1)
        self.released = np.zeros(warps, np.int32)  # up to when each warp's accesses are released

    @property
    def now(self) -> int:
        return len(self._events) - 1

    def tick(self, line: int = 0, verb: str = VERBS[0], completion: int = 0) -> int:
        self._events.append(line * len(VERBS) + VERBS.index(verb))
        if self.asynchronous:
            self._completions.append(completion)
        return len(self._events) - 1

    def event(self, tag: int) -> tuple[int, str]:
        """The line and the verb of a tagged access."""
        line, verb = divmod(self._events[tag >> TIME_SHIFT], len(VERBS))
        return line, VERBS[verb]

    def completion_of(self, tags: Values) -> Values:
        return np.frombuffer(self._completions, np.intc).take(tags >> TIME_SHIFT)


class VectorClocks:
    """For each warp of a batch, the time up to which other warps' accesses happen before it.

    A warp's siblings are those of its cluster, which in most launches is its block.
    """

    def __init__(self, timeline: Timeline, sets: ThreadSets, first_block: int) -> None:
        geometry = sets.geometry
        self.timeline = timeline
        self.first_slot = first_block * geometry.slots
        self.settled = 0  # all that came up to this time is ordered within every block
        self.siblings = siblings = geometry.warps * geometry.cluster_size
        self._sets, self._warps = sets, geometry.warps
        # For each warp: up to when it has seen each sibling, up to when a proxy fence has followed
        # that sibling's writes, and when it last acquired.
        warps = sets.blocks * geometry.warps
        self._seen = np.zeros((warps, siblings), np.int32)
        self._fenced = np.zeros((warps, siblings * timeline.asynchronous), np.int32)
        self._acquired = np.zeros(warps, np.int32)
        self._seen_lanes: Values | None = None  # the same within a warp, for partial masks
        # Given the slots in a race, a wait of theirs that may have caused it. `MBarriers` sets it.
        self.blame_parity: Callable[[list[int] | None], Slip | None] = lambda slots: None

    def join_blocks(self, threads: Threads, everyone: bool) -> None:
        warps, now = threads.warps, self.timeline.now
        blocks = warps // self._warps
        by_block = self._acquired.reshape(-1, self._warps)
        by_block[blocks] = by_block.max(axis=1, keepdims=True)[blocks]
        if not self.timeline.asynchronous:
            self._seen[warps] = now
            self.settled = now if everyone else self.settled
            return
        for clock in (self._seen, self._fenced):
            clock[warps] = clock.reshape(-1, self._warps, self.siblings).max(axis=1)[blocks]
        own = (blocks * self._warps % self.siblings)[:, None] + np.arange(self._warps)
        self._seen[warps[:, None], own] = now

    def knowledge(self, warps: Values | Sequence[int]) -> Values:
        """What these siblings hand on at a barrier, for others to `learn`."""
        chosen = np.asarray(warps)
        clocks = (self._seen[chosen], self._fenced[chosen], self._acquired[chosen, None])
        known: Values = np.concatenate(clocks, axis=1).max(axis=0)
        known[chosen % self.siblings] = self.timeline.now
        return known

    def seen_by(self, warps: Values) -> Values:
        """For each of these warps, up to when barriers have ordered each of its siblings."""
        return self._seen[warps]

    def learn(self, warps: Values | list[int], known: Values) -> None:
        self._seen[warps] = np.maximum(self._seen[warps], known[: self.siblings])
        self._fenced[warps] = np.maximum(self._fenced[warps], known[self.siblings : -1])
        self._acquired[warps] = np.maximum(self._acquired[warps], known[-1])

    def join_lanes(self, threads: Threads, masks: Values) -> None:
        if (masks == 0xFFFFFFFF).all():
            self._seen[threads.warps, threads.warps % self.siblings] = self.timeline.now
            return
        if self._seen_lanes is None:
            self._seen_lanes = np.zeros((self._sets.slots, WARP), np.int32)
        seen, masks = self._seen_lanes, threads.each(masks)
        seen[threads.slot, threads.lane] = self.timeline.now
        _, first, subset = np.unique(threads.warp << 32 | masks, True, True)
        order = np.argsort(subset, kind="stable")
        starts = np.searchsorted(subset[order], np.arange(len(first)))
        seen[threads.slot] = np.maximum.reduceat(seen[threads.slot[order]], starts)[subset]

    def acquire(self, threads: Threads) -> None:
        self._acquired[threads.warps] = self.timeline.now

    def release(self, threads: Threads) -> None:
        """Release these warps' accesses, and those of their siblings that happen before them."""
        released, warps = self.timeline.released[self.first_slot // WARP :], threads.warps
        siblings = (warps - warps % self.siblings)[:, None] + np.arange(self.siblings)
        np.maximum.at(released, siblings.ravel(), self._seen[warps].ravel())
        released[warps] = self.timeline.now

    def fence_proxies(self, threads: Threads) -> None:
        """From here on, TMA and wgmma see the writes that these warps have made or seen."""
        if self.timeline.asynchronous:
            warps = threads.warps
            self._fenced[warps] = np.maximum(self._fenced[warps], self._seen[warps])
            self._fenced[warps, warps % self.siblings] = self.timeline.now

    def lack_proxy_fence(self, tags: Values, slots: Values) -> Values:
        """Which of these writes to shared memory the slots' asynchronous reads may not see."""
        fenced = self._fenced[slots >> 5, ((tags & SLOT) >> 5) % self.siblings]
        lacking: Values = (tags >> TIME_SHIFT > fenced) & (self.timeline.completion_of(tags) == 0)
        return lacking

    def see_ended(self, numbers: list[int], threads: Threads) -> None:
        """These siblings have waited for those completions."""
        if numbers:
            warps = threads.warps
            firsts = threads.slot[np.searchsorted(threads.warp, warps)] + self.first_slot
            tags = firsts + (self.timeline.tick() << TIME_SHIFT)
            self.timeline.completions.see(
                numbers, warps % self.siblings, tags, threads.masks[warps]
            )

    def explain(self, tag: int, writes: bool) -> Slip:
        """Why this asynchronous access is not ordered before a read, or a write."""
        number = int(self.timeline.completion_of(np.array(tag)))
        return self.timeline.completions.explain(number, writes)

    def ordered(self, tags: Values, slots: Values, as_if_fenced: bool = False) -> Values:
        """Whether each tagged access comes before the next one of the thread in that slot."""
        if not (self.timeline.asynchronous and (tags & ASYNC).any()):
            return self._follow(tags, slots, as_if_fenced)
        tags, slots = np.broadcast_arrays(tags, slots)
        started, ordered = tags & ASYNC != 0, np.empty(tags.shape, bool)
        ordered[started] = self._have_seen_end(tags[started], slots[started], as_if_fenced)
        if not started.all():
            ordered[~started] = self._follow(tags[~started], slots[~started], as_if_fenced)
        return ordered

    def _have_seen_end(self, tags: Values, slots: Values, as_if_fenced: bool) -> Values:
        completions, numbers = self.timeline.completions, self.timeline.completion_of(tags)
        warp, starter = slots >> 5, (tags & SLOT) - self.first_slot >> 5
        ended: Values = completions.lanes[numbers, warp % self.siblings] >> (slots & 31) & 1 == 1
        ended &= starter // self.siblings == warp // self.siblings
        if not ended.all():
            rest = numbers[~ended].astype(np.int64) << 32 | slots[~ended]
            pairs, which = np.unique(rest, return_inverse=True)
            waits = completions.tags[pairs >> 32]
            told = self._follow(waits, pairs[:, None] & SLOT, as_if_fenced) & (waits != 0)
            ended[~ended] = told.any(axis=1)[which]
        return ended

    def _follow(self, tags: Values, slots: Values, as_if_fenced: bool) -> Values:
        time, other = tags >> TIME_SHIFT, (tags & SLOT) - self.first_slot
        warp, other_warp = slots >> 5, other >> 5
        sibling = other_warp - warp // self.siblings * self.siblings
        related = (sibling >= 0) & (sibling < self.siblings)
        seen = self._seen.take(warp * self.siblings + sibling, mode="clip")
        ordered: Values = (tags == 0) | (other == slots) | related & (time <= seen)
        if self._seen_lanes is not None:
            ordered |= (other_warp == warp) & (time <= self._seen_lanes[slots, other & 31])
        if self._acquired.any():
            handed = time <= self.timeline.released[(tags & SLOT) >> 5]
            visible = related | (self.timeline.fenced or as_if_fenced)
            ordered |= handed & (time < self._acquired[warp]) & visible
        return ordered
