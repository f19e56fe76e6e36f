"""How many turns, or wavefronts, shared memory needs to serve a warp.

The rules for 8- and 16-byte accesses are not in NVIDIA's manuals. They are held against Nsight
Compute's counters by the conformance tests.
"""

from typing import Any

import numpy as np

from warpbook.models.hardware import WARP

BANKS = 32
BANK_BYTES = 4
_LANES = np.arange(WARP)

Lanes = np.ndarray[Any, Any]  # [warps, 32] byte addresses, with -1 for a lane that sits out


def lanes_a_phase(addresses: Lanes, size: int, may_pair: bool) -> Lanes:
    """For each warp, how many neighbouring lanes are served together.

    A phase moves at most 128 bytes. A load takes twice the lanes when they all pair up on their
    addresses, each with the lane one away, or each with the lane two away.
    """
    plain = min(WARP, BANKS * BANK_BYTES // size)
    paired = np.zeros(len(addresses), bool)
    if may_pair and plain < WARP:
        for distance in (1, 2):
            other = addresses[:, _LANES ^ distance]
            paired |= ((addresses == other) | (addresses < 0) | (other < 0)).all(axis=1)
    return np.where(paired, 2 * plain, plain)


def wavefronts(addresses: Lanes, size: int, may_pair: bool) -> Lanes:
    """For each warp: over its phases, the sum of the most different words asked of one bank."""
    unit = max(size, BANK_BYTES)
    columns = BANKS * BANK_BYTES // unit  # a wide access takes neighbouring banks together
    together = lanes_a_phase(addresses, size, may_pair)
    counts = np.zeros(len(addresses), np.int64)
    for lanes in np.unique(together):
        chosen = together == lanes
        phases = np.sort((addresses[chosen] // unit).reshape(-1, lanes), axis=1)
        fresh = np.diff(phases, axis=1, prepend=-1) != 0
        place = np.arange(len(phases))[:, None] * columns + phases % columns
        queues = np.bincount(place[fresh], minlength=len(phases) * columns).reshape(-1, columns)
        counts[chosen] = queues.max(axis=1).reshape(-1, WARP // lanes).sum(axis=1)
    return counts
