"""The worklog's records, and what they add up to. docs/capstone.md gives the format."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from warpbook.errors import WarpbookError
from warpbook.estimator import Estimate
from warpbook.judge.verdict import Verdict
from warpbook.lessons.capstone import journal
from warpbook.lessons.capstone.attempts import MODEL, TRACKS, Attempt
from warpbook.measuring.origin import utc_now

FORMAT = 1

# By a record's first field: the types of the fields that it must have, and of those that it may.
_TEXTS: dict[str, type] = dict.fromkeys(("hypothesis", "prediction", "source", "reply"), str)
_ESTIMATE: dict[str, type] = {"estimate": float, "estimated_for": str}
_FIELDS: dict[str, tuple[dict[str, type], dict[str, type]]] = {
    "worklog": ({"worklog": int, "operator": str}, {}),
    "attempt": ({"attempt": int, "track": str, "author": str}, _TEXTS),
    "result": (
        {"result": int, "cause": str, "verdict": str},
        {"seconds": float, "gpu": str, "counts": dict, "profile": str} | _ESTIMATE,
    ),
    "conclusion": ({"conclusion": int, "text": str}, {}),
    "budget": ({"budget": int}, {}),
    "reflection": ({"reflection": str, "text": str}, {}),
}


@dataclass
class Contents:
    """Where two records speak of one thing, the later one holds."""

    opened: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    budgets: list[int] = field(default_factory=list)  # those with a round, and the latest
    budget_unused: bool = False  # no round has followed the latest
    reflections: dict[str, str] = field(default_factory=dict)

    @property
    def rounds(self) -> list[Attempt]:
        return [each for each in self.attempts if each.track == MODEL]


@dataclass(frozen=True)
class Worklog:
    path: Path
    operator: str

    def read(self) -> Contents:
        contents = Contents()
        for line, record in journal.read(self.path):
            if not contents.opened:
                self._require_ours(record)
            if problem := _malformed(record) or _apply(record, contents):
                raise journal.damaged(self.path, line, problem)
        return contents

    def propose(self, track: str, author: str, **texts: str) -> int:
        """Log an attempt before it is judged, so that its prediction cannot follow its result."""
        with self._writing() as (writer, contents):
            number = max((each.number + 1 for each in contents.attempts), default=0)
            writer.append(_stamped(attempt=number, track=track, author=author, **texts))
        return number

    def settle(self, number: int, verdict: Verdict) -> Attempt:
        # A pass's listing and estimate are its profile. The heading is left to whoever shows it.
        bare = replace(verdict, listing="", estimate=None, comparison="")
        said = str(bare if verdict.passed else verdict).partition("\n")[2]
        self.add(
            result=number,
            cause=verdict.cause,
            verdict=said or verdict.cause,
            seconds=verdict.seconds,
            gpu=verdict.gpu,
            counts={name: count for name, count in verdict.counts.items() if count},
            profile=_profile(verdict) if verdict.passed else "",
            **_estimate_fields(verdict.estimate),
        )
        return next(each for each in self.read().attempts if each.number == number)

    def add_estimate(self, attempt: Attempt, card: str, seconds: float | None) -> None:
        """To an attempt that has its result. With no seconds, there is none for this card."""
        result = {"result": attempt.number, "cause": attempt.cause, "verdict": attempt.verdict}
        self.add(**result, estimate=seconds, estimated_for=card)

    def add(self, **fields: Any) -> None:
        with self._writing() as (writer, _):
            writer.append(_stamped(**fields))

    @contextmanager
    def _writing(self) -> Iterator[tuple[journal.Writer, Contents]]:
        with journal.writing(self.path) as writer:
            contents = self.read()
            if not contents.opened:
                writer.append(_stamped(worklog=FORMAT, operator=self.operator))
            yield writer, contents

    def _require_ours(self, first: journal.Record) -> None:
        version = first.get("worklog")
        if type(version) is not int:
            raise WarpbookError(f"{self.path} does not start with a `worklog:` record")
        if version > FORMAT:
            raise WarpbookError(
                f"{self.path} has format {version}, and this reads up to {FORMAT}: update Warpbook"
            )
        if first.get("operator") != self.operator:
            raise WarpbookError(
                f"{self.path} is a worklog for {first.get('operator')}, not for {self.operator}"
            )


def _profile(verdict: Verdict) -> str:
    """It is shown as it is, so the estimate's sentences are wrapped."""
    lines = f"{verdict.comparison}\n{verdict.estimate or ''}".split("\n")
    wrapped = "\n".join(e if e[0] == " " else textwrap.fill(e, 100) for e in lines if e)
    return "\n\n".join(filter(None, (verdict.listing, wrapped)))


def _estimate_fields(found: Estimate | None) -> journal.Record:
    if found is None:
        return {}
    card = found.gpu.listed_as if found.calibrated else found.gpu.name
    return {"estimate": found.seconds, "estimated_for": card}


def _stamped(**fields: Any) -> journal.Record:
    (kind, value), *rest = fields.items()
    return {kind: value, "when": utc_now(), **{name: each for name, each in rest if each}}


def _malformed(record: journal.Record) -> str:
    kind = next(iter(record), None)
    if kind not in _FIELDS:
        return f"is of an unknown kind, {kind!r}"
    required, optional = _FIELDS[kind]
    for name, wanted in {"when": str, **required, **optional}.items():
        if name not in record and name not in optional:
            return f"has no `{name}`"
        if name in record and type(record[name]) is not wanted:
            return f"has a `{name}` that is not of type {wanted.__name__}"
    if kind == "attempt" and record["track"] not in TRACKS:
        return f"has an unknown track, {record['track']!r}"
    if kind == "result":
        if not all(0 < record.get(name, 1) < math.inf for name in ("seconds", "estimate")):
            return "has a time that no launch could take"
        if not all(type(k) is str and type(v) is int for k, v in record.get("counts", {}).items()):
            return "has a count that is not a whole number"
    return ""


def _apply(record: journal.Record, contents: Contents) -> str:
    """Add a well-formed record to the contents, or say why it does not fit them."""
    kind, value = next(iter(record.items()))
    required, optional = _FIELDS[kind]
    fields = {name: record[name] for name in (required | optional).keys() - {kind} & record.keys()}
    places = {each.number: place for place, each in enumerate(contents.attempts)}
    if kind == "worklog":
        contents.opened = True
    elif kind == "budget":
        if contents.budget_unused:
            contents.budgets.pop()
        contents.budgets.append(value)
        contents.budget_unused = True
    elif kind == "reflection":
        contents.reflections[value] = record["text"]
    elif kind == "attempt":
        if value in places:
            return f"is a second attempt {value}"
        contents.attempts.append(Attempt(value, when=record["when"], **fields))
        if record["track"] == MODEL:
            contents.budget_unused = False
    elif value not in places:
        return f"is about attempt {value}, which does not come before it"
    else:
        changes = fields if kind == "result" else {"conclusion": record["text"]}
        if "estimated_for" in changes:  # an estimate for another card must not outlive its name
            changes.setdefault("estimate", None)
        contents.attempts[places[value]] = replace(contents.attempts[places[value]], **changes)
    return ""
