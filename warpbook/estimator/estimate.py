"""An estimate of a time, and how it shows itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from warpbook.estimator import costs
from warpbook.estimator.advice import ADVICE
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.napkin import Napkin
from warpbook.models.hardware import Gpu
from warpbook.system.display import Shown, callout, listing, paragraph

# Nine in ten of the held-out kernels are within this factor. docs/benchmarks.md has the test.
USUAL_FACTOR = 1.5
_SHOWN = 0.03  # of the longest bar: a shorter one is left out
_NAMED = 0.15  # of a cause's time: a line with less is not named
_NEARLY = 0.85
_BAR = 30  # characters
_BINDING, _OTHER = "#d55e00", "#999999"


@dataclass(frozen=True, repr=False)
class Estimate(Shown):
    seconds: float
    limits: Mapping[str, float]  # the seconds that each would take by itself, longest first
    cause: str  # of most of the longest one
    lines: tuple[int, ...]  # those behind that cause
    quoted: str  # the same lines, with their text
    about: str  # the launch
    gpu: Gpu
    calibrated: bool

    @property
    def limit(self) -> str:
        """The name of the one that binds."""
        return next(iter(self.limits))

    @property
    def advice(self) -> str:
        return ADVICE[self.cause]

    @property
    def time(self) -> str:
        """Such as "about 420 µs"."""
        return about(self.seconds)

    @property
    def reason(self) -> str:
        """Such as "bank conflicts on line 14"."""
        *others, last = map(str, self.lines or [""])
        where = f" on lines {', '.join(others)} and {last}" if others else f" on line {last}"
        return self.cause + where * bool(self.lines)

    @property
    def origin(self) -> str:
        """What a caption has to say of it."""
        if not self.calibrated:
            return (
                f"estimated for the {self.gpu.name}, and not measured. It is uncalibrated: scaled "
                "from the H200 by this card's properties, with an untested error"
            )
        return (
            f"estimated for the {self.gpu.name}, and not measured. Nine in ten tested estimates "
            f"are within a factor of {USUAL_FACTOR}"
        )

    def _heading(self) -> str:
        return f"Estimate: {self.time}, limited by {self.reason}"

    def _bars(self) -> list[tuple[str, float, str]]:
        """Each one's name, its length as a share of the longest, and its time."""
        longest = self.limits[self.limit]
        return [
            (name, seconds / longest, _rounded(seconds))
            for name, seconds in self.limits.items()
            if seconds >= _SHOWN * longest
        ]

    def _note(self) -> str:
        return f"Each bar is the time that one limit would take by itself. It is all {self.origin}."

    def __str__(self) -> str:
        width = max(len(name) for name, _, _ in self._bars())
        bars = [
            f"  {name:{width}}  {'░█'[name == self.limit] * round(_BAR * share):{_BAR}}  {time}"
            for name, share, time in self._bars()
        ]
        parts = [self._heading(), self.about, *bars, self.quoted, self.advice, self._note()]
        return "\n".join(filter(None, parts))

    def html(self) -> str:
        """The bars are striped, as nothing that was measured is."""

        def bar(name: str, share: float, time: str) -> str:
            colour = _BINDING if name == self.limit else _OTHER
            stripes = f"repeating-linear-gradient(135deg, {colour} 0 5px, transparent 5px 8px)"
            return (
                f'<span style="text-align: right">{escape(name)}</span>'
                '<span style="display: flex; align-items: center; gap: 0.5em; white-space: nowrap">'
                f'<span style="width: calc({share:.3f} * (100% - 5em)); height: 1em; border: 1px '
                f'solid {colour}; background: {stripes}"></span>{time}</span>'
            )

        grid = "display: grid; grid-template-columns: auto 1fr; gap: 0.2em 0.7em; max-width: 44em"
        parts = [
            f'<p style="margin: 0.3em 0"><strong>{escape(self._heading())}</strong></p>',
            paragraph(self.about),
            f'<div style="{grid}">{"".join(bar(*each) for each in self._bars())}</div>',
            listing(self.quoted),
            paragraph(self.advice),
            paragraph(self._note(), "; font-size: 0.85em"),
        ]
        return callout(parts, _OTHER)


def about(seconds: float) -> str:
    return f"about {_rounded(seconds)}"


def _rounded(seconds: float) -> str:
    """To two digits, since more would claim too much."""
    seconds = float(f"{seconds:.2g}")
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{round(seconds / size, 6):,g} {unit}"


def of_napkin(napkin: Napkin, card: Card, source: str, launch: str) -> Estimate:
    cycles = {limit: costs.total(napkin.costs, limit) for limit in costs.LIMITS}
    ranked = sorted(cycles, key=lambda limit: -cycles[limit])
    first, second = ranked[:2]
    # Where nearly all instructions go to one pipe, that pipe is what there is to say of them.
    is_one_pipe = first == costs.ISSUE and second in costs.PIPES
    explaining = second if is_one_pipe and cycles[second] > _NEARLY * cycles[first] else first
    binding = [cost for cost in napkin.costs if cost.limit == explaining]
    cause = max(binding, key=lambda cost: costs.total(_of_cause(binding, cost.cause))).cause
    by_line = Counter[int]()
    for cost in _of_cause(binding, cause):
        by_line[cost.line] += cost.cycles  # type: ignore[assignment]
    lines = sorted(
        n for n, each in by_line.most_common(3) if n and each >= _NAMED * by_line.total()
    )
    text = dict(enumerate(source.split("\n"), 1))
    return Estimate(
        seconds=float(napkin.cycles / card.gpu.clock_hz),
        limits={limit: float(cycles[limit] / card.gpu.clock_hz) for limit in ranked},
        cause=cause,
        lines=tuple(lines),
        quoted="\n".join(f"{n:6} | {text.get(n, '').strip()}" for n in lines),
        about=launch,
        gpu=card.gpu,
        calibrated=card.is_calibrated,
    )


def _of_cause(listed: Sequence[Cost], cause: str) -> list[Cost]:
    return [cost for cost in listed if cost.cause == cause]


def in_a_row(estimates: Sequence[Estimate]) -> Estimate:
    """Launches one after another. The cause is that of the longest."""
    if len(estimates) == 1:
        return estimates[0]
    longest = max(estimates, key=lambda each: each.seconds)
    limits = {name: sum(each.limits[name] for each in estimates) for name in costs.LIMITS}
    ranked = sorted(limits, key=lambda name: -limits[name])
    # The launch that has most of the binding limit explains it, if that limit binds it too.
    bound = [each for each in estimates if each.limit == ranked[0]] or [longest]
    worst = max(bound, key=lambda each: each.seconds)
    return Estimate(
        seconds=sum(each.seconds for each in estimates),
        limits={name: limits[name] for name in dict.fromkeys([worst.limit, *ranked])},
        cause=worst.cause,
        lines=worst.lines,
        quoted=worst.quoted,
        about=f"{len(estimates)} launches. The cause is in {worst.about}",
        gpu=worst.gpu,
        calibrated=worst.calibrated,
    )
