"""The barrier of a whole cluster, at which arriving and waiting are separate acts."""

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.threads import Threads, Values


class ClusterBarriers:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._slots = batch.geometry.slots * batch.geometry.cluster_size  # of a cluster
        self._arrivals = np.zeros(batch.launch.sets.slots, np.int64)  # by thread, so far
        self._waits = np.zeros_like(self._arrivals)
        self._known: dict[tuple[int, int], Values] = {}  # by cluster, and by the turn's parity

    def arrive(self, threads: Threads) -> None:
        batch = self._batch
        batch.clocks.timeline.tick()
        for cluster, own in threads.by(threads.slot // self._slots):
            key, known = (
                (cluster, self._arrivals[own.slot[0]] % 2),
                batch.clocks.knowledge(own.warps),
            )
            self._known[key] = np.maximum(self._known.get(key, 0), known)
            batch.limits.charge(own.count, passes=20)
        self._arrivals[threads.slot] += 1
        batch.launch.changes += 1

    def ready(self, threads: Threads) -> Values:
        """Threads that have finished count as arrived."""
        arrivals = np.full_like(self._arrivals, np.iinfo(np.int64).max)
        arrivals[self._batch.live.slot] = self._arrivals[self._batch.live.slot]
        fewest = arrivals.reshape(-1, self._slots).min(axis=1)
        ready: Values = fewest[threads.slot // self._slots] > self._waits[threads.slot]
        return ready

    def leave(self, threads: Threads) -> None:
        batch, siblings = self._batch, self._batch.clocks.siblings
        for cluster, own in threads.by(threads.slot // self._slots):
            batch.clocks.learn(own.warps, self._known[cluster, self._waits[own.slot[0]] % 2])
            warps = cluster * siblings + np.arange(siblings)
            if len(gone := warps[batch.live.masks[warps] == 0]):
                batch.clocks.learn(own.warps, batch.clocks.knowledge(gone))
        self._waits[threads.slot] += 1

    def latecomer(self, slot: int) -> int:
        """A thread that the one in this slot is waiting for."""
        live = self._batch.live.slot
        is_late = self._arrivals[live] <= self._waits[slot]
        return int(live[is_late & (live // self._slots == slot // self._slots)][0])
