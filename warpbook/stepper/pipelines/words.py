"""Says what a step does to barriers, copies and multiplies."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from warpbook.emulator.history import Barrier, Copy, Signal, Step, Touch
from warpbook.emulator.threads import Geometry
from warpbook.stepper.scene import name_of

_MOST_NAMED = 4


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Iterable[str], most: int = _MOST_NAMED) -> str:
    *first, last = items = list(dict.fromkeys(items))
    if len(items) > most:
        first, last = items[: most - 1], f"{len(items) - most + 1} more"
    return f"{', '.join(first)} and {last}" if first else last


def threads_named(numbers: Sequence[int]) -> str:
    """Each run of them as its first and its last."""
    ordered = enumerate(sorted(set(numbers)))
    runs = [[n for _, n in run] for _, run in groupby(ordered, lambda each: each[1] - each[0])]
    texts = [f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    shown = ", ".join(texts if len(texts) <= 2 else [texts[0], "…"])
    return f"thread{'s' * (len(numbers) > 1)} {shown}"


def stretch(touches: Sequence[Touch]) -> str:
    """A whole array or a whole row by its name, or else the first element and the last."""
    array = touches[0].array
    own = sorted({each.element for each in touches if each.array is array})
    first, last = name_of(array, own[0]), name_of(array, own[-1])
    others = [each for each in touches if each.array.name != array.name]
    if others:
        return f"{stretch([each for each in touches if each.array is array])} and beyond"
    if len(own) == math.prod(array.shape):
        return f"`{array.name}`"
    row = first.rpartition("[")[0]
    if not array.arguments and len(own) == array.shape[-1] and last.startswith(f"{row}["):
        return f"`{row}`"
    return f"`{first}` … `{last}`" if len(own) > 1 else f"`{first}`"


class Words:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry

    def of(self, step: Step) -> list[str]:
        return [
            *self._copies(step.landed, "{size} land in {to}."),
            *self._copies(step.started, "A copy of {size} starts{source} to {to}."),
            *self._barriers(step.signals),
            *self._multiplies(step),
        ]

    def _blocks(self, blocks: Iterable[int | None]) -> str:
        geometry, own = self._geometry, {block for block in blocks if block is not None}
        if geometry.blocks == 1 or not own:
            return ""
        if len(own) == geometry.blocks:
            return " of each block"
        names = (
            str(geometry.thread(n * geometry.slots)).partition(" block ")[2] for n in sorted(own)
        )
        return f" of block{'s' * (len(own) > 1)} {listed(names)}"

    def _copies(self, copies: list[Copy], form: str) -> Iterator[str]:
        alike: dict[str, list[Copy]] = defaultdict(list)
        for copy in copies:
            source = f" from {stretch(copy.sources)}" if copy.sources else ""
            to = f"{stretch(copy.targets)}{{}}"
            alike[form.format(size=counted(copy.size, "byte"), source=source, to=to)].append(copy)
        for text, own in list(alike.items())[:_MOST_NAMED]:
            yield text.format(self._blocks(t.array.block for copy in own for t in copy.targets))
        if len(alike) > _MOST_NAMED:
            yield f"So do {len(alike) - _MOST_NAMED} more."

    def _barriers(self, signals: list[Signal]) -> Iterator[str]:
        own: dict[Barrier, list[Signal]] = defaultdict(list)
        for signal in signals:
            own[signal.barrier].append(signal)
        alike: dict[str, list[Barrier]] = defaultdict(list)
        for barrier, each in own.items():
            first, *rest = self._sentences(each)
            alike[" ".join([first, *(s[0].upper() + s[1:] for s in rest)])].append(barrier)
        for text, barriers in alike.items():
            names = listed(f"`{each.name}`" for each in barriers)
            yield f"{names}{self._blocks(each.block for each in barriers)}: {text}"

    def _sentences(self, signals: list[Signal]) -> Iterator[str]:
        """About one barrier."""
        gifts, has_ended = ("arrivals", "promise"), any(each.kind == "ends" for each in signals)
        sent = [each for each in signals if each.kind == "sent"]  # which are told as one
        signals = [each for each in signals if each.kind != "sent" or each is sent[-1]]
        total = sum(each.number for each in sent)
        signals = [s._replace(number=total) if s.kind == "sent" else s for s in signals]
        for is_gift, run in groupby(signals, lambda signal: signal.kind in gifts):
            if is_gift:
                yield f"it gets {listed(self._gifts(list(run)))}."
            else:
                yield from (self._event(signal, has_ended) for signal in run)
        if signals[-1].kind in ("arrivals", "promise", "waits"):
            _, arrivals, promised, _ = signals[-1].gauge
            due = [counted(n, noun) for n, noun in ((arrivals, "arrival"), (promised, "byte")) if n]
            if due:
                yield f"phase {signals[-1].gauge.phase} still needs {listed(due)}."

    def _gifts(self, signals: list[Signal]) -> Iterator[str]:
        for kind in dict.fromkeys(signal.kind for signal in signals):
            own = [signal for signal in signals if signal.kind == kind]
            total = sum(signal.number for signal in own)
            if kind == "promise":
                yield f"a promise of {counted(total, 'byte')}"
            else:
                blocks = {t // self._geometry.threads for each in own for t in each.threads}
                origin = self._blocks(blocks).replace(" of ", " from ", 1)
                yield counted(total, "arrival") + origin * (blocks != {own[0].barrier.block})

    def _event(self, signal: Signal, has_ended: bool) -> str:
        """`has_ended` says that the same step tells of a phase's end."""
        kind, _, threads, number, gauge = signal
        if kind == "starts":
            return f"phase 0 begins, and each phase needs {counted(number, 'arrival')}."
        if kind == "sent":
            return f"{counted(number, 'byte')} will count towards it when they land."
        if kind == "ends":
            return f"phase {number} ends, so waits for parity {number % 2} pass."
        who, is_one = (
            threads_named([t % self._geometry.threads for t in threads]),
            len(threads) == 1,
        )
        if kind == "waits":
            return f"{who} wait{'s' * is_one} for parity {number}."
        goes = f"{who} go{'es' * is_one} on"
        if has_ended:
            return f"{goes}."
        if gauge.phase == 0:
            return f"{goes}, since a wait for parity 1 passes at once on a new barrier."
        return f"{goes}, since phase {gauge.phase - 1}, of parity {number}, has ended."

    def _multiplies(self, step: Step) -> Iterator[str]:
        kinds = [kind for kind, _, _ in step.multiplies]
        if count := kinds.count("mma_async"):
            names = [f"`{each.array.name}`" for each in step.multiplied]
            tiles = f" on {listed(names)}" if names else ""
            yield f"{'A wgmma starts' if count == 1 else f'{count} wgmmas start'}{tiles}."
        if "commit_group" in kinds:
            yield "The wgmmas since the last commit become a group."
        if "wait_group" in kinds:
            left = step.multiplies[-1][1]
            yield (
                f"The wait leaves {counted(left, 'group')} of wgmma in flight."
                if left
                else "The wait leaves no wgmma in flight, so the sums may be used."
            )
