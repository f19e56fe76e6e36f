"""The emulator's sectors and wavefronts are Nsight Compute's, wherever the SASS follows the PTX."""

import functools

import pytest

from warpbook.cli.conformance import counted
from warpbook.measuring import conformance

pytestmark = pytest.mark.usefixtures("nvrtc")

PROBES = counted()
GLOBAL = {name for name in conformance.METRICS if name.startswith("global")}
WAVEFRONTS = {"shared_load_wavefronts", "shared_store_wavefronts"}
# Shared requests are not compared: the hardware's count includes warps in which no lane takes part.

LOADS = {"global_load_requests", "global_load_sectors"}
STORES = {"global_store_requests", "global_store_sectors"}
# Only these may differ. docs/emulator.md gives the reasons.
EXCEPTIONS = {
    # ptxas merges neighbouring shared accesses into wider ones.
    "3 shared tiles": {"shared_load_wavefronts"},
    "4 tiling 1D": {"shared_load_wavefronts"},
    "5 tiling 2D": {"shared_load_wavefronts"},
    "blelloch_scan": WAVEFRONTS,
    # ptxas unrolls a loop whose lanes make different numbers of trips, which regroups them.
    "online_softmax": LOADS,
    "memcpy_and_unions": LOADS | STORES,
    # One instruction's lanes point into global, shared and local memory.
    "generic_pointers": LOADS | STORES,
}


@functools.cache
def hardware(topic):
    return conformance.counters(topic, PROBES[topic])


@pytest.mark.parametrize(
    ("topic", "probe"),
    [
        pytest.param(topic, probe, id=probe.name, marks=[pytest.mark.slow] * (topic == "program"))
        for topic, listed in PROBES.items()
        for probe in listed
    ],
)
def test_the_counters_agree(topic, probe):
    launch, args = probe.prepare()
    report, theirs = launch.emulate(args), hardware(topic)[probe.name]
    assert report.faults == ()
    assert theirs["global_load_sectors"] + theirs["global_store_sectors"] > 0
    different = {name for name in GLOBAL | WAVEFRONTS if getattr(report, name) != theirs[name]}
    if topic == "rung":  # with many warps, a few wavefronts wait for other traffic and count twice
        different -= {n for n in WAVEFRONTS if 0 < theirs[n] - getattr(report, n) < theirs[n] / 100}
    assert different <= EXCEPTIONS.get(probe.name, set())
    assert bool(different) == (probe.name in EXCEPTIONS)  # or the exception should go
