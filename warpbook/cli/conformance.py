"""Which probes have recordings. `record` makes them, `test` audits them, and tests compare them."""

import numpy as np

from warpbook.measuring import conformance, probes
from warpbook.measuring.probes import Probe, noise
from warpbook.ops import ladder

# These files' accesses do not depend on the order in which threads happen to run.
_COUNTED = ("async_copies", "memory", "mma_sync", "programs", "wmma")


def counted() -> dict[str, list[Probe]]:
    programs = probes.programs()
    M, N, K = 128, 256, 32  # whole tiles for every rung
    matrices = (noise("A", "f4", M * K), noise("B", "f4", K * N), np.zeros(M * N, "f4"))
    return {
        "access pattern": probes.access_patterns(),
        "program": [probe for topic in _COUNTED for probe in programs.get(topic, [])],
        "rung": [Probe(name, kernel, (M, N, K, *matrices)) for name, kernel in ladder().items()],
    }


def obtain_all() -> None:
    for topic, listed in probes.programs().items():
        conformance.outputs(topic, listed)
    for topic, listed in counted().items():
        conformance.counters(topic, listed)
