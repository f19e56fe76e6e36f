"""What each thing costs on a card: from its own microbenchmarks, or scaled from the H200's."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from warpbook import recordings
from warpbook.errors import RecordingError, WarpbookError
from warpbook.estimator import microbenchmarks
from warpbook.models.cards import COMMON_CARDS
from warpbook.models.hardware import DRIVER_NAMES, PASSING_FOR, Gpu
from warpbook.recordings import Recording
from warpbook.system import installation

KIND = "calibration"
CALIBRATED = ("H100", "H200")
_MMA_FLOP = 2 * 16 * 8 * 16  # of the tensor benchmark's instruction
_FULL_FP64 = (60, 70, 80, 90, 100)  # compute capabilities. The others have 2 lanes an SM
_CHASE_ARITHMETIC = 4  # instructions between one load of the chase and the next
_SPIN_STALLS = 24  # cycles that the compiler itself schedules for a trip of `spin`


@dataclass(frozen=True)
class Card:
    gpu: Gpu
    cycles: Mapping[str, float]  # of one SM, for a unit of each microbenchmark
    is_calibrated: bool

    def __getitem__(self, microbenchmark: str) -> float:
        return self.cycles[microbenchmark]

    def latency(self, level: str) -> float:
        """Of a load that finds its data in "L1", "L2" or "HBM"."""
        return self[f"{level} chase"] - _CHASE_ARITHMETIC * self["integer latency"]

    def by_warps(self, what: str, warps: int) -> float:
        """The cycles of a "barrier", or of a "turnover" from one block to the next."""
        return float(np.interp(warps, (1, 32), (self[f"{what} of 1"], self[f"{what} of 32"])))

    @property
    def branch(self) -> float:
        return self["spin"] - _SPIN_STALLS

    def misses(self, size: float) -> float:
        """The share of so many bytes that have left L2 by the time that they are used again."""
        times = np.array([self[f"copy of {share} L2"] for share in microbenchmarks.L2_SHARES])
        shares = ((times - times[0]) / (times[-1] - times[0])).clip(0, 1)
        return float(np.interp(size / self.gpu.l2_bytes, microbenchmarks.L2_SHARES, shares))


def find(gpu: str | Gpu) -> Card:
    """By a name such as "H100" or "RTX 3060", or as a driver describes it."""
    if isinstance(gpu, Gpu):
        is_itself = gpu.listed_as in CALIBRATED and PASSING_FOR not in gpu.name
        return _calibrated(gpu.listed_as) if is_itself else _scaled(gpu)
    names = {_plain(name): name for name in (*CALIBRATED, *COMMON_CARDS)}
    names |= {_plain(card.gpu.name): name for name, card in COMMON_CARDS.items()}
    names |= {_plain(full): name for full, name in DRIVER_NAMES.items() if name in CALIBRATED}
    if (name := names.get(_plain(str(gpu)))) is None:
        known = ", ".join(dict.fromkeys(names.values()))
        raise WarpbookError(f"there is no estimate for a {gpu!r:.60}: choose from {known}")
    return _calibrated(name) if name in CALIBRATED else _scaled(COMMON_CARDS[name].gpu)


def _plain(name: str) -> str:
    return re.sub(r"nvidia|geforce|tesla|[\W_]", "", name.lower())


@functools.cache
def _calibrated(name: str) -> Card:
    """From the recording that came with this package, whatever folder is being worked in."""
    for path in sorted((installation.originals() / "recordings").glob(f"*/{KIND}-*.json")):
        if (recording := recordings.load(path)).gpu.listed_as == name:
            return of_recording(recording)
    raise RecordingError(
        f"the recording of the {name}'s microbenchmarks is missing, so nothing can be estimated. "
        "Restore it with git, or install the package again"
    )


def of_recording(recording: Recording) -> Card:
    gpu, seconds = recording.gpu, dict(recording.data)
    launch = {name: seconds["launch"] * (name != "launch") for name in seconds}
    listed = microbenchmarks.listed(gpu)
    cycles = {n: (seconds[n] - launch[n]) * gpu.clock_hz / each.units for n, each in listed.items()}
    return Card(gpu, cycles, is_calibrated=True)


def _scaled(gpu: Gpu) -> Card:
    """Its SMs are taken to be Hopper's, apart from the widths of their pipes."""
    base = _calibrated("H200")

    def slower(peak: str) -> float:
        """For one SM in one cycle."""
        ours, theirs = (
            float(getattr(each.datasheet, peak)) / each.sms / each.clock_hz
            for each in (base.gpu, gpu)
        )
        return ours / theirs

    cycles = dict(base.cycles)
    for name in ("HBM read", "HBM copy", "HBM line", "HBM lone line"):
        cycles[name] *= slower("bandwidth")
    cycles["fp32"] *= slower("fp32")
    cycles["fp64"] *= slower("fp32") if gpu.capability in _FULL_FP64 else 32
    cycles["block"] *= gpu.sms / base.gpu.sms  # one unit starts the blocks of all SMs
    for name in ("atomic on one float", "atomic on one int"):  # and one slice of L2 does these
        cycles[name] *= gpu.sms / base.gpu.sms
    if gpu.capability < base.gpu.capability or "GeForce" in gpu.name:  # `mma.sync` reaches the peak
        cycles["tensor"] = _MMA_FLOP * gpu.sms * gpu.clock_hz / float(gpu.datasheet.fp16)
    return replace(base, gpu=gpu, cycles=cycles, is_calibrated=False)
