"""`timeline`: when each of a candidate's launches ran, and the gaps between them."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from warpbook.errors import UnavailableError, WarpbookError
from warpbook.estimator import Estimate
from warpbook.estimator.estimate import in_a_row
from warpbook.measuring import tracing
from warpbook.measuring.case import Case, Library, Trial, check_case
from warpbook.measuring.measure import on_gpu, require_right
from warpbook.measuring.on_demand import Found, Subject
from warpbook.measuring.origin import Origin, Request, Result, obtain
from warpbook.measuring.timer import captured
from warpbook.system import device
from warpbook.system.display import Table

METHOD = 1
WARM_UPS, PASSES = 20, 21
GAPS = "gaps"
NO_GAPS = "The estimate is for launches in a CUDA graph: it has no model of Python's gaps"


class Traceable(Library):
    """A candidate that knows its own launches."""

    @abstractmethod
    def launch_names(self) -> list[tuple[str, str]]:
        """Each launch's operator, and what it writes."""


@dataclass(frozen=True)
class Bar:
    operator: str
    writes: str
    start: float  # seconds since the first launch started
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, repr=False)
class Timeline(Result):
    bars: tuple[Bar, ...]  # none, if it was not measured
    case: Case
    graph: bool
    origin: Origin
    subject: Subject | None = field(default=None, compare=False)
    names: tuple[tuple[str, str], ...] = ()  # each launch's operator, and what it writes

    @property
    def seconds(self) -> float:
        """From the first start to the last end."""
        return max((bar.end for bar in self.bars), default=float("nan"))

    def by_operator(self) -> dict[str, float]:
        """Seconds, longest first, and then GAPS, when no kernel ran."""
        totals: dict[str, float] = defaultdict(float)
        for bar in self.bars:
            totals[bar.operator] += bar.seconds
        gaps = sum(max(0.0, after.start - bar.end) for bar, after in pairwise(self.bars))
        return dict(sorted(totals.items(), key=lambda each: -each[1])) | {GAPS: gaps}

    @property
    def conditions(self) -> str:
        return f"{self.case}, {'in a CUDA graph' if self.graph else 'launched from Python'}"

    @property
    def estimate(self) -> Estimate | None:
        """Of the whole pass in a CUDA graph, for this result's card, measured or not."""
        return None if isinstance(self._estimated, str) else in_a_row(self._estimated)

    @property
    def estimated_bars(self) -> tuple[Bar, ...]:
        """The launches end to end, each as long as its estimate. Empty if there is none."""
        if isinstance(self._estimated, str):
            return ()
        spans = pairwise(accumulate((each.seconds for each in self._estimated), initial=0.0))
        return tuple(Bar(*name, *span) for name, span in zip(self.names, spans, strict=True))

    @cached_property
    def _estimated(self) -> Found:
        if self.subject is None:
            return "its code is not known"
        return self.subject.estimates(self.case, self.origin)

    def holding(self, data: Any, origin: Origin) -> "Timeline":
        bars = (
            (
                replace(bar, start=origin.mark(start / 1e9), end=origin.mark(end / 1e9))
                for bar, (start, end) in zip(self.bars, data, strict=True)
            )
            if data
            else ()
        )
        return replace(self, bars=tuple(bars), origin=replace(origin, estimable=not data))

    def _table_of_estimates(self) -> Table:
        headings = ["operator", "launches", "estimated time", "share", "limited by"]
        if isinstance(self._estimated, str):
            return Table(headings, [], f"No estimate: {self._estimated}.\n{self.origin}")
        launches = defaultdict(list)
        for (operator, _), each in zip(self.names, self._estimated, strict=True):
            launches[operator].append(each)
        totals = {name: in_a_row(each) for name, each in launches.items()}
        whole = in_a_row(self._estimated)
        rows = [
            [name, len(launches[name]), own.time, f"{own.seconds / whole.seconds:.0%}", own.reason]
            for name, own in sorted(totals.items(), key=lambda each: -each[1].seconds)
        ]
        notes = [
            f"{self.case}: {whole.time} in all, {whole.origin}.",
            *[f"{NO_GAPS}."] * (not self.graph),
            f"The result was not checked. {self.origin}",
        ]
        return Table(headings, rows, "\n".join(notes))

    def _table(self) -> Table:
        if not self.bars:
            return self._table_of_estimates()
        counts = Counter(bar.operator for bar in self.bars)
        rows = [
            [name, counts.get(name, ""), 1e6 * seconds, f"{seconds / self.seconds:.1%}"]
            for name, seconds in self.by_operator().items()
        ]
        note = f"{self.conditions}; the median pass, L2 warm; {self.origin}"
        return Table(["operator", "launches", "µs", "share"], rows, note)


def timeline(candidate: Traceable, case: Case, graph: bool = False) -> Timeline:
    """One real pass: of several, the one of median length. A wrong result is an error."""
    if not isinstance(candidate, Traceable):
        raise WarpbookError(f"a timeline needs a pipeline, but got a {type(candidate).__name__}")
    check_case(case)
    names, subject = tuple(candidate.launch_names()), Subject(candidate, candidate.key())
    data, origin = obtain(request_for(candidate, case, graph), lambda: _run(candidate, case, graph))
    if data is None:
        candidate.without_gpu(case)
    untimed = tuple(Bar(*name, start=0, end=0) for name in names)
    return Timeline(untimed, case, bool(graph), origin, subject, names).holding(data, origin)


def request_for(candidate: Traceable, case: Case, graph: bool) -> Request:
    return Request(
        kind="timeline",
        method=METHOD,
        decided_by=[candidate.key(), case.key(), bool(graph)],
        about=f"{len(candidate.launch_names())} launches on {case}" + ", in a graph" * bool(graph),
        feature="cupti",
    )


def _run(candidate: Traceable, case: Case, graph: bool) -> list[list[int]]:
    with on_gpu():
        trial = Trial(case, device.cupy())
        work, stream = candidate.bind(trial.values), device.cupy().cuda.get_current_stream()
        require_right("the pipeline", case, candidate.judge(trial, work).problem)
        stream.synchronize()

        def passes() -> None:
            queue = captured(work) if graph else work
            for _ in range(WARM_UPS + PASSES):
                queue()
                stream.synchronize()  # or Python would run ahead, and hide the next pass's gaps

        return median_pass(tracing.kernel_times(passes), len(candidate.launch_names()))


def median_pass(times: Sequence[tuple[int, int]], launches: int) -> list[list[int]]:
    """Its starts and ends, counted from its first start."""
    wanted = launches * (WARM_UPS + PASSES)
    if len(times) != wanted or not all(0 < start <= end for start, end in times):
        raise UnavailableError(f"CUPTI did not time {wanted:,} kernels: it reported {len(times):,}")
    passes = [times[i : i + launches] for i in range(launches * WARM_UPS, wanted, launches)]
    middle = sorted(passes, key=lambda each: each[-1][1] - each[0][0])[PASSES // 2]
    return [[start - middle[0][0], end - middle[0][0]] for start, end in middle]
