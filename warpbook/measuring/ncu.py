"""Hardware counters, read by Nsight Compute from launches in a child process."""

import csv
import math
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, NoReturn

import numpy as np

from warpbook.errors import UnavailableError, WarpbookError
from warpbook.kernel import Kernel, Launch
from warpbook.measuring import programs
from warpbook.measuring.case import (
    Arguments,
    Case,
    Trial,
    allocate,
    bind,
    check_candidates,
    check_case,
    plan,
)
from warpbook.measuring.measure import on_gpu, require_right
from warpbook.measuring.origin import Origin, Request, Result, obtain
from warpbook.recordings import digest
from warpbook.system import device, isolation
from warpbook.system.display import Table

METHOD = 1
LIMIT_SECONDS = 300
_FLAGS = ("--clock-control", "none", "--profile-from-start", "off")
CSV_FLAGS = ("--csv", "--page", "raw", "--print-units", "base")
PLAIN_NUMBERS = {"LC_ALL": "C.UTF-8"}  # or ncu groups digits as the user's locale does

Pairs = Mapping[str, tuple[Kernel, Case]]


@dataclass(frozen=True, repr=False)
class Profile(Result):
    """Counters by kernel label, then by the caller's name for the metric. NaN if not measured."""

    counters: dict[str, dict[str, float]]
    case: Case | None  # None when each kernel had its own
    origin: Origin
    metrics: Mapping[str, str]  # Nsight Compute's name for each

    def holding(self, data: Any, origin: Origin) -> "Profile":
        data = data or [dict.fromkeys(self.metrics.values(), math.nan)] * len(self.counters)
        counters = {
            label: {name: origin.mark(row[metric]) for name, metric in self.metrics.items()}
            for label, row in zip(self.counters, data, strict=True)
        }
        return replace(self, counters=counters, origin=origin)

    def __getitem__(self, label: str) -> dict[str, float]:
        if label not in self.counters:
            raise WarpbookError(f"no kernel is labelled {label!r}: there are {list(self.counters)}")
        return self.counters[label]

    def _table(self) -> Table:
        names = next(iter(self.counters.values()))
        rows = [[name, *(each[name] for each in self.counters.values())] for name in names]
        case = f"{self.case}; " if self.case else ""
        setting = f"{case}Nsight Compute, caches flushed; " if self.origin.gpu else ""
        return Table(["counter", *self.counters], rows, f"{setting}{self.origin}")


def profile(kernels: Mapping[str, Kernel], case: Case, metrics: Mapping[str, str]) -> Profile:
    """Read Nsight Compute's `metrics`, given as {your name: its name}, for one launch of each."""
    check_candidates(kernels, Kernel, "only a Kernel can be profiled")
    check_case(case)
    pairs = {label: (kernel, case) for label, kernel in kernels.items()}
    return _profile(pairs, case, metrics)


def profile_each(pairs: Pairs, metrics: Mapping[str, str]) -> Profile:
    """The same for {label: (kernel, its own case)}. Nsight Compute starts only once for all."""
    check_candidates(pairs, tuple, "pass (kernel, case)")
    for label, pair in pairs.items():
        if len(pair) != 2 or not isinstance(pair[0], Kernel):
            raise WarpbookError(f"{label!r} must be (kernel, case), but is {pair!r:.60}")
        check_case(pair[1])
    return _profile(pairs, None, metrics)


def _profile(pairs: Pairs, common: Case | None, metrics: Mapping[str, str]) -> Profile:
    if not isinstance(metrics, Mapping) or not metrics:
        raise WarpbookError('metrics go in a dict, such as {"bytes": "dram__bytes.sum"}')
    kernels = [kernel.key() for kernel, _ in pairs.values()]
    cases = [case.key() for _, case in pairs.values()]
    wanted = sorted(set(metrics.values()))
    request = Request(
        kind="ncu",
        method=METHOD,
        decided_by=[kernels, cases[0] if common else cases, wanted],
        row_keys=[digest([METHOD, *pair, wanted]) for pair in zip(kernels, cases, strict=True)],
        about=f"counters of {', '.join(map(str, pairs))} on {common or 'a case each'}",
        feature="ncu",
    )
    data, origin = obtain(request, lambda: _run(pairs, common, wanted))
    if data is None:
        for kernel, case in pairs.values():
            plan(kernel, case).compile()  # a compile error is still worth showing
    return Profile({label: {} for label in pairs}, common, origin, dict(metrics)).holding(
        data, origin
    )


def _run(pairs: Pairs, common: Case | None, metrics: list[str]) -> list[dict[str, float]]:
    programs.find("ncu")
    with on_gpu():  # a wrong kernel gets no counters
        for case, group in groupby(pairs.items(), key=lambda item: item[1][1]):
            trial = Trial(case, device.cupy())
            for label, (kernel, _) in group:
                require_right(label, case, trial.judge(bind(kernel, trial.values)).problem)
            del trial
            device.cupy().get_default_memory_pool().free_all_blocks()

    arguments = common.arguments if common else [case.arguments for _, case in pairs.values()]
    return count([plan(*pair) for pair in pairs.values()], arguments, metrics)


def count(
    launches: Sequence[Launch], arguments: Arguments | list[Any], metrics: Sequence[str]
) -> list[dict[str, float]]:
    """Counters for each launch, on one case's arguments or on a list of each one's own."""
    stop: Any = isolation.run(
        partial(_launch_once, launches, arguments),
        lambda stop: stop,
        LIMIT_SECONDS,
        doing="profiling",
        variables={**PLAIN_NUMBERS, **device.choice()},
        wrapper=[programs.find("ncu"), *_FLAGS, *CSV_FLAGS, "--metrics", ",".join(metrics)],
    )
    if stop.cause == "time":
        raise UnavailableError(f"Nsight Compute did not finish in {LIMIT_SECONDS} s")
    return parse(stop.output, metrics, len(launches))


def _launch_once(launches: Sequence[Launch], arguments: Arguments | list[Any]) -> NoReturn:
    """The process that Nsight Compute watches."""
    device.choose()
    cp = device.cupy()

    def on_device(own: Arguments | Sequence[Any]) -> list[Any]:
        if isinstance(own, Mapping):  # a case's, which are only described
            return list(allocate(own, cp).values())
        return [cp.asarray(each) if isinstance(each, np.ndarray) else each for each in own]

    if isinstance(arguments, list):
        each = [on_device(own) for own in arguments]
    else:
        each = [on_device(arguments)] * len(launches)
    works = [launch.bind(args) for launch, args in zip(launches, each, strict=True)]
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.start()
    for work in works:
        work()
    cp.cuda.Device().synchronize()
    cp.cuda.profiler.stop()
    sys.exit()


def parse(output: str, metrics: Sequence[str], launches: int) -> list[dict[str, float]]:
    """One row of counters a launch, from `ncu --csv --page raw`."""

    def counter(row: Mapping[str, str], metric: str) -> float:
        if (value := number(row.get(metric, ""))) is None:
            raise UnavailableError(
                f"Nsight Compute has no value for `{metric}` on this GPU; a metric's name ends in "
                "a suffix such as .sum, and `ncu --query-metrics` lists them"
            )
        return value

    return [{metric: counter(row, metric) for metric in metrics} for row in rows(output, launches)]


def rows(output: str, launches: int) -> list[dict[str, str]]:
    """That page's text, by launch and then by metric."""
    programs.require_support("ncu", output)
    table = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    found = [row for row in table if row.get("ID")]  # the row of units has no ID
    if len(found) != launches:
        programs.fail("ncu", output)
    return found


def number(cell: str) -> float | None:
    """A cell's value, as ncu prints it under PLAIN_NUMBERS. None if the cell holds no number."""
    if not re.fullmatch(r"-?\d+(\.\d+)?", cell or ""):
        return None
    return float(cell) if "." in cell else int(cell)
