"""The result of `measure`, as plain data."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

from warpbook.errors import WarpbookError
from warpbook.estimator import Estimate
from warpbook.estimator.estimate import in_a_row
from warpbook.measuring.case import Case
from warpbook.measuring.on_demand import Subject
from warpbook.measuring.origin import Origin, Result
from warpbook.system.display import Table, progress

SECONDS = 3  # after these, a table leaves out the estimates of a candidate's later cases
_REASON = 200  # characters of a `why_no_estimate` that a table's note has room for
_LATE = "there was no time for the later cases. Ask a row for its `.estimate`"


@dataclass(frozen=True)
class Timing:
    """One candidate on one case. The figures are NaN when it was wrong, or was not measured."""

    label: str
    case: Case
    seconds: float = math.nan  # the median
    spread: float = math.nan  # between the quartiles, as a share of the median
    error: float = math.nan
    problem: str = ""  # why the result is wrong
    remark: str = ""  # with no numbers or problem: why it did not run, or what the emulator found
    subject: Subject | None = field(default=None, compare=False, repr=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)

    @property
    def tflops(self) -> float:
        return self.case.flops / self.seconds / 1e12

    @property
    def gb_per_s(self) -> float:
        return self.case.bytes / self.seconds / 1e9

    @property
    def estimate(self) -> Estimate | None:
        """For this row's card, whether it was measured or not. None if it is wrong, or has none."""
        return None if isinstance(self._estimated, str) else self._estimated

    @property
    def why_no_estimate(self) -> str:
        return self._estimated if isinstance(self._estimated, str) else ""

    @cached_property
    def _estimated(self) -> Estimate | str:
        if self.problem:
            return "its result is wrong"
        if not (self.subject and self.origin):
            return "its code is not known"
        found = self.subject.estimates(self.case, self.origin)
        return found if isinstance(found, str) else in_a_row(found)


@dataclass(frozen=True, repr=False)
class Timings(Result):
    """Every candidate on every case, from one run on one GPU."""

    rows: tuple[Timing, ...]
    origin: Origin
    compiled: tuple[tuple[str, str], ...] = ()  # with no numbers: what the compiler says instead
    cold: tuple[str, ...] = ()  # the labels of the candidates that never found their data in L2
    group: int | None = None  # its place among the groups that were measured together

    def __post_init__(self) -> None:
        rows = tuple(replace(row, origin=self.origin) for row in self.rows)
        object.__setattr__(self, "rows", rows)

    def __iter__(self) -> Iterator[Timing]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(row.label for row in self.rows))

    def series(self, label: str) -> list[Timing]:
        """One candidate's timings, a case each."""
        if label not in self.labels:
            raise WarpbookError(f"no candidate is labelled {label!r}: there are {self.labels}")
        return [row for row in self.rows if row.label == label]

    def __getitem__(self, label: str) -> Timing:
        first, *more = self.series(label)
        if more:
            raise WarpbookError(f"there are several cases: use .series({label!r})")
        return first

    def holding(self, data: Any, origin: Origin) -> "Timings":
        if data and self.group is not None:
            data = data[self.group]
        found = zip(self.rows, data or [{}] * len(self.rows), strict=True)
        rows = [Timing(row.label, row.case, subject=row.subject, **own) for row, own in found]
        left_out = dict.fromkeys(row.label for row in rows if row.remark)
        marked = tuple(replace(row, seconds=origin.mark(row.seconds)) for row in rows)
        origin = replace(origin, left_out=tuple(left_out), estimable=not data)
        return replace(self, rows=marked, origin=origin)

    @cached_property
    def _estimated(self) -> list[Estimate | str]:
        """For each row, its estimate or why the table has none."""
        found: list[Estimate | str] = []
        spent = dict.fromkeys(self.labels, 0.0)
        for row in progress(self.rows, len(self.rows), "estimating"):
            start, late = time.monotonic(), spent[row.label] > SECONDS
            found.append(_LATE if late else row.estimate or row.why_no_estimate)
            spent[row.label] += time.monotonic() - start
        return found

    def _table_of_estimates(self, names: list[str]) -> Table:
        compiled, rows, warned = dict(self.compiled), [], list[str]()
        notes: dict[str, str] = {}
        lacking: dict[str, dict[str, None]] = {}  # for each reason, the labels
        for name, row, found in zip(names, self.rows, self._estimated, strict=True):
            if isinstance(found, Estimate):
                cells = [found.time, found.reason]
                notes[found.origin] = f"These times are {found.origin}."
            else:
                cells = ["none", ""]
                if not row.problem:
                    why = shorten(found, _REASON, placeholder=" ..")
                    lacking.setdefault(why, {})[repr(row.label)] = None
            checked = f"wrong: {row.problem}" if row.problem else row.remark
            uses, _, warnings = compiled.pop(row.label, "").partition("\n")
            rows.append([name, *cells, checked, uses])
            warned += [f"The compiler warns of {row.label!r}: {warnings}"] if warnings else []
        reasons = [f"No estimate for {', '.join(who)}: {why}." for why, who in lacking.items()]
        headings = ["candidate", "estimated time", "limited by", "in the emulator", "compiles to"]
        return Table(
            headings, rows, "\n".join([*notes.values(), *reasons, str(self.origin), *warned])
        )

    def _table(self) -> Table:
        several = len(self.rows) > len(self.labels)
        names = [f"{row.label}, {row.case}" if several else row.label for row in self.rows]
        if self.origin.gpu is None:
            return self._table_of_estimates(names)
        headings = ["candidate", "µs", "spread", "TFLOP/s", "GB/s", "error"]
        rows = [
            [
                name,
                row.seconds * 1e6,
                "-" if math.isnan(row.spread) else f"{row.spread:.1%}",
                row.tflops,
                row.gb_per_s,
                f"wrong: {row.problem}" if row.problem else row.remark or f"{row.error:.0e}",
            ]
            for name, row in zip(names, self.rows, strict=True)
        ]
        case = "" if several else f"{self.rows[0].case}; "
        l2 = f"cold for {' and '.join(map(repr, self.cold))}" if self.cold else "never flushed"
        return Table(headings, rows, f"{case}medians, L2 warm ({l2}); {self.origin}")
