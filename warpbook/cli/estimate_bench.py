"""`bench --estimates`: how near the estimates come to measurements, and how long they take."""

import json
import statistics
import time
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warpbook.cli import estimate_jobs
from warpbook.errors import UnavailableError
from warpbook.measuring import measure
from warpbook.measuring.estimates import estimate
from warpbook.ops import Gemm, ladder
from warpbook.system.display import Table, progress

APART = 1.5  # two kernels of a job make a pair if one takes at least this many times as long


class Point(NamedTuple):
    job: str
    kernel: str
    measured: float
    estimated: float

    @property
    def factor(self) -> float:
        return max(self.estimated / self.measured, self.measured / self.estimated)


def points() -> dict[str, list[Point]]:
    """By where the measurements are from: this GPU, or else each card that recorded them."""
    found: dict[str, list[Point]] = {}
    jobs = estimate_jobs.jobs()
    for job, (kernels, case) in progress(jobs.items(), len(jobs), "estimating jobs"):
        run = measure(kernels, case)
        if run.origin.gpu is None:
            raise UnavailableError(f"a file in kernels/estimates/ has changed. {run.origin}")
        for each in run.recorded() if run.origin.date else [run]:
            found.setdefault(each.gpu.name, []).extend(
                Point(job, label, float(each[label].seconds), guess.seconds)
                for label, kernel in kernels.items()
                if not each[label].remark and (guess := estimate(kernel, case, each.gpu))
            )
    return found


def accuracy(listed: Sequence[Point]) -> dict[str, float]:
    factors = [each.factor for each in listed]
    pairs = [
        (fast, slow)
        for fast, slow in combinations(sorted(listed, key=lambda each: each.measured), 2)
        if fast.job == slow.job and slow.measured >= APART * fast.measured
    ]
    return {
        "kernels": len(listed),
        "median_factor": round(statistics.median(factors), 3),
        "nine_in_ten_within": round(float(np.quantile(factors, 0.9, method="higher")), 3),
        "worst_factor": round(max(factors), 3),
        "within_2": round(statistics.mean(each <= 2 for each in factors), 3),
        "pairs": len(pairs),
        "pairs_in_order": round(statistics.mean(a.estimated < b.estimated for a, b in pairs), 3),
    }


def seconds_to_estimate() -> dict[str, float]:
    """For each rung of the fp32 ladder at 4096³, with its compiling and disassembling."""
    found = {}
    for label, kernel in ladder().items():
        start = time.perf_counter()
        estimate(kernel, Gemm(4096))
        found[label] = round(time.perf_counter() - start, 2)
    return found


def bench(as_json: bool, plot: Path | None) -> None:
    seconds, found = seconds_to_estimate(), points()
    scores = {card: accuracy(listed) for card, listed in found.items()}
    if as_json:
        each = {card: [point._asdict() for point in listed] for card, listed in found.items()}
        print(json.dumps({"accuracy": scores, "seconds": seconds, "points": each}, indent=2))
    else:
        names = next(iter(scores.values()))
        rows = [[name, *(f"{each[name]:g}" for each in scores.values())] for name in names]
        note = (
            f"Estimating a 4096³ rung took {min(seconds.values())} to {max(seconds.values())} s on "
            "one core of this CPU."
        )
        print(Table(["estimates against measurements", *scores], rows, note))
    if plot:
        from warpbook.drawing.scatter import estimates_against_measurements

        pairs = {card: [each[2:] for each in listed] for card, listed in found.items()}
        plot.write_bytes(estimates_against_measurements(pairs).png)
