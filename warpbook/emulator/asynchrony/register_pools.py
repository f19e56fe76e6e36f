"""setmaxnreg: the warps of a block share out the registers that it was launched with."""

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.threads import Threads, Values


class RegisterPools:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._warps = batch, batch.geometry.warps
        self._each = batch.launch.entry_registers
        self._held = np.full(batch.launch.sets.blocks * self._warps, self._each)  # by each thread

    def resize(self, threads: Threads, wanted: int) -> Values:
        """For each thread, whether its warp now has so many. It waits for all of its lanes."""
        if not self._each:  # ptxas has left the instruction out
            return np.ones(1, bool)
        for warp in threads.warps.tolist():
            if wanted - self._held[warp] <= self.spare(warp):
                self._held[warp] = wanted
        granted: Values = self._held[threads.warp] == wanted
        return granted

    def spare(self, warp: int) -> int:
        """In the warp's block, counted for each thread of one warp."""
        own = slice(first := warp - warp % self._warps, first + self._warps)
        return int(
            self._each * self._warps - self._held[own][self._batch.live.masks[own] != 0].sum()
        )
