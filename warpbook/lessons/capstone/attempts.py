"""An attempt and all that is known of it, and how attempts are ranked."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from warpbook.drawing.picture import GREEN, GREY, RED
from warpbook.estimator.cards import CALIBRATED
from warpbook.estimator.estimate import USUAL_FACTOR, about
from warpbook.system.display import Shown, callout, listing, paragraph

START, STUDENT, MODEL = TRACKS = ("start", "student", "model")
ABOUT_ESTIMATES = (
    f"An estimate is not measured. For the {' and the '.join(CALIBRATED)}, nine in ten tested "
    f"estimates are within a factor of {USUAL_FACTOR}. For other cards the error is untested."
)


@dataclass(frozen=True, repr=False)
class Attempt(Shown):
    number: int  # the starter is 0, and both tracks count on from there
    track: str
    author: str
    when: str
    hypothesis: str = ""
    prediction: str = ""
    source: str = ""
    reply: str = ""  # a model's, if no kernel could be taken from it
    cause: str = ""  # empty until it has been judged
    verdict: str = ""
    seconds: float | None = None
    gpu: str = ""
    estimate: float | None = None  # seconds
    estimated_for: str = ""  # a card; with no estimate, the one for which none could be made
    counts: Mapping[str, int] = field(default_factory=dict, hash=False)
    profile: str = ""
    conclusion: str = ""

    @property
    def passed(self) -> bool:
        return self.cause == "passed"

    @property
    def traffic(self) -> int | None:
        """Global requests, global sectors and shared wavefronts, added up. It is a last resort."""
        counted = (
            count
            for name, count in self.counts.items()
            if name.startswith("global") or name.endswith("wavefronts")
        )
        return sum(counted) if self.counts else None

    @property
    def outcome(self) -> str:
        if not self.passed:
            return f"failed ({self.cause})" if self.cause else "not judged yet"
        parts = ["passed"]
        if self.seconds is not None:
            parts.append(f"{self.seconds * 1e6:,.1f} µs")
        if self.estimate and self.estimated_for:
            parts.append(f"estimated at {about(self.estimate)} ({self.estimated_for})")
        elif self.traffic is not None:
            parts.append(f"traffic {self.traffic:,}")
        return ", ".join(parts)

    @property
    def heading(self) -> str:
        return f"Attempt {self.number}, {self.author}: {self.outcome}"

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.heading, self.verdict, self.profile)))

    def html(self) -> str:
        summary, _, details = self.verdict.partition("\n")
        parts = [
            f'<p style="margin: 0.3em 0"><strong>{escape(self.heading)}</strong></p>',
            paragraph(summary),
            listing(details),
            listing(self.profile),
        ]
        return callout(parts, GREEN if self.passed else RED if self.cause else GREY)


def best(attempts: Iterable[Attempt]) -> Attempt | None:
    """By time if the latest pass was timed, and then only on its card. Otherwise by estimate.

    Where no pass has an estimate either, it is by traffic.
    """
    passed = [each for each in attempts if each.passed]
    if not passed:
        return None
    if passed[-1].seconds is not None:
        timed = (each for each in passed if each.seconds and each.gpu == passed[-1].gpu)
        return min(timed, key=lambda each: each.seconds or 0)
    if guessed := estimated(passed):
        return min(guessed, key=lambda each: each.estimate or 0)
    return min(passed, key=lambda each: (each.traffic is None, each.traffic))


def estimated(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Those with an estimate for the same card as the latest that has one."""
    found = [each for each in attempts if each.estimate]
    return [each for each in found if each.estimated_for == found[-1].estimated_for]


def handed_over(attempts: Sequence[Attempt]) -> Attempt | None:
    """Where the model starts: the student's best at the time of its first round."""
    first = next((i for i, each in enumerate(attempts) if each.track == MODEL), len(attempts))
    return best(attempts[:first])


def lineage(attempts: Sequence[Attempt], track: str) -> list[Attempt]:
    """A track's attempts, after the one that it started from."""
    origin = handed_over(attempts) if track == MODEL else next(iter(attempts), None)
    return [*([origin] if origin else []), *(each for each in attempts if each.track == track)]


def nearest(attempt: Attempt, others: Iterable[Attempt]) -> Attempt | None:
    """The earlier attempt that it is most like. After a failure, people go back."""
    earlier = [each for each in others if each.number < attempt.number and each.source]

    def likeness(other: Attempt) -> tuple[float, int]:
        lines = (each.source.split("\n") for each in (other, attempt))
        return difflib.SequenceMatcher(None, next(lines), next(lines)).ratio(), other.number

    return max(earlier, key=likeness, default=None)
