"""A launch's history as plain lists, in which cells, threads and variables go by number."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from warpbook.emulator import Fault
from warpbook.emulator.history import Array, History, Step, Touch
from warpbook.emulator.memory.regions import element_name
from warpbook.emulator.threads import Thread
from warpbook.stepper.layout import CELL_HEIGHT, FONT, Expected, Layout, Part, number_text

VERBS = ("reads", "writes", "updates")
_WHOLE_SOURCE = 30  # lines: of a longer one, only the part that ran is shown


class Cell(NamedTuple):
    x: int
    y: int
    name: str
    start: str
    kind: str  # global, const, shared, outside, or right for what an output should hold
    block: int | None  # whose shared memory it is
    should_be: str | None  # if it ends up wrong


class Link(NamedTuple):
    thread: int
    verb: int  # among VERBS
    cell: int
    value: str


def what_happened(fault: Fault) -> str:
    """Its message. A race's loses its remedies, which a beginner may not have met yet."""
    if fault.kind != "race":
        return fault.message
    return re.sub(r" or __syncwarp\(\)| (Use an atomic|Give each thread).*", "", fault.message)


def name_of(array: Array, element: int) -> str:
    if array.path and 0 <= element < math.prod(array.shape):
        return array.path.format(*np.unravel_index(element, array.shape))
    return element_name(array.name, None if array.arguments else array.shape, element)


class Scene:
    _layout = Layout

    def __init__(
        self, history: History, source: str, expected: Mapping[int, Expected], rings: bool = True
    ) -> None:
        """With `rings`, the outputs that end up wrong are ringed in red."""
        self.history, self._source, steps = history, source, history.steps
        self._expected = {
            array: expected[position]
            for array in history.arrays
            for position in array.arguments[:1]
            if position in expected and expected[position].values.size == math.prod(array.shape)
        }
        self._rings = rings
        self.layout = self._layout(history, self._expected, max(map(len, self._texts()), default=1))
        parts = self.layout.parts
        self.panels = [(p.x, p.y, p.what[0], p.what[1]) for p in parts if p.kind == "panel"]
        self.threads = [(p.x, p.y) for p in parts if p.kind == "thread"]
        self.labels = [p for p in parts if isinstance(p.what, str)]
        boxes = [p for p in parts if p.kind in ("cell", "right")]
        self.cells = [self._cell(part) for part in boxes]
        self.boxes = [(p.x, p.y, *self.layout.cell_size(p.what[0])) for p in boxes]
        self._numbers = {p.what: i for i, p in enumerate(boxes) if p.kind == "cell"}
        self.links = [self._links(step.touches) for step in steps]
        self.variables = list(dict.fromkeys(local for step in steps for local in step.changes))
        self.faults = [self._fault(f, i) for i, step in enumerate(steps) for f in step.faults]
        count = len(self.threads)
        self.hues = [(205 + 320 * i // max(count, 3)) % 360 for i in range(count)]
        # With more arrows than the first, one thread's stand out. Beyond the second, the rest go.
        self.most_wires = (8, 64) if self.layout.sideways or self.layout.crowded else (40, 128)

    def _texts(self) -> Iterator[str]:
        """Of the values that cells hold, and of the whole numbers that threads do."""
        for array in self.history.arrays:
            if array.start is not None and not self._starts_blank(array):
                yield from map(number_text, array.start.tolist())
        for each in self._expected.values():
            yield from map(number_text, each.values.ravel().tolist())
        for step in self.history.steps:
            yield from (
                number_text(touch.value) for touch in step.all_touches if touch.verb != "reads"
            )
            for values in step.changes.values():
                if len(distinct := set(values.values())) > 1:
                    yield from (number_text(v)[:5] for v in distinct if not isinstance(v, str))

    def _starts_blank(self, array: Array) -> bool:
        return array in self._expected and self._expected[array].starts_blank

    def _cell(self, part: Part) -> Cell:
        x, y, kind, (array, element) = part
        name = name_of(array, element)
        if not 0 <= element < math.prod(array.shape):
            return Cell(x, y, name, "", "outside", array.block, None)
        should_be, start = None, ""
        if expected := self._expected.get(array):
            text = number_text(expected.values.flat[element].item())
            if kind == "right":
                return Cell(x, y, name, text, "right", None, None)
            should_be = text if expected.wrong.flat[element] and self._rings else None
        if array.start is not None and not self._starts_blank(array):
            start = number_text(array.start[element].item())
        return Cell(x, y, name, start, array.space, array.block, should_be)

    def _links(self, touches: list[Touch]) -> list[Link]:
        return [
            Link(
                each.thread,
                VERBS.index(each.verb),
                cell,
                "" if each.outside else number_text(each.value),
            )
            for each in touches
            if (cell := self._numbers.get((each.array, each.element))) is not None
        ]

    def _fault(self, fault: Fault, place: int) -> dict[str, Any]:
        threads = [self._number(thread) for thread in fault.threads]
        earlier = [
            link
            for step, links in zip(self.history.steps[: place + 1], self.links, strict=False)
            for link in links
            if step.line in fault.lines
        ]
        links: list[Link] = []
        if fault.kind == "race" and not fault.detail:
            links = self._racing(earlier, threads[0], threads[1], fault.message)
        elif fault.kind == "out-of-bounds":
            links = [each for each in earlier if self.cells[each.cell].kind == "outside"]
        elif fault.kind == "uninitialised":
            links = [each for each in earlier if each.value == "?" and each.thread in threads][:1]
        return {
            "step": place + 1,
            "message": f"{fault.kind}: {what_happened(fault)}",
            "lines": fault.lines,
            "threads": [*dict.fromkeys([*threads, *(link.thread for link in links)])],
            "links": links,
        }

    def _racing(self, links: list[Link], first: int, second: int, message: str) -> list[Link]:
        """The two threads' latest conflict, on the cell that the message names if it names one."""
        own = {(link.cell, link.verb): link for link in links if link.thread == first}
        pairs = [
            [own[late.cell, verb], late]
            for late in reversed(links)
            for verb in (1, 2, 0)
            if late.thread == second and (late.cell, verb) in own and (verb or late.verb)
        ]

        def is_named(pair: list[Link]) -> tuple[bool, bool]:
            early, late = pair
            spot = f"`{self.cells[late.cell].name}`"
            return (
                spot in message,
                f"{VERBS[early.verb]} {spot}" in message and f"{VERBS[late.verb]} it" in message,
            )

        return max(pairs, key=is_named, default=[])

    def _number(self, thread: Thread) -> int:
        geometry, number = self.history.geometry, 0
        axes = zip((*thread.thread, *thread.block), (*geometry.block, *geometry.grid), strict=True)
        for index, length in reversed(list(axes)):
            number = number * length + index
        return number

    def thread_name(self, number: int) -> str:
        geometry = self.history.geometry
        block, thread = divmod(number, geometry.threads)
        name = str(geometry.thread(block * geometry.slots + thread))
        return name if geometry.blocks > 1 else name.partition(" of ")[0]

    def identity(self) -> tuple[str, dict[int, str]]:
        """The variable that best tells the threads apart, which is usually their index."""
        firsts: dict[Any, dict[int, str]] = {local: {} for local in self.variables}
        for step in reversed(self.history.steps):
            for local, values in step.changes.items():
                firsts[local].update({t: str(v) for t, v in values.items() if type(v) is int})
        own = [local for local in firsts if not local.parameter]

        def merit(local: Any) -> tuple[bool, int]:
            distinct = len({*firsts[local].values()})
            return distinct > 1 and len(firsts[local]) == len(self.threads), distinct

        best = max(own, key=merit, default=None)
        if best is None or len({*firsts[best].values()}) < min(2, len(self.threads)):
            return "", {}
        return best.name, firsts[best]

    def busiest(self) -> int:
        """The thread whose arrows stand out when there are many."""
        counts = Counter(t for t, *_ in {link[:3] for links in self.links for link in links})
        most = max(counts.values(), default=0)
        tied = sorted(thread for thread, count in counts.items() if count == most) or [0]
        return tied[min(1, len(tied) - 1)]  # thread 0 cannot show a row from a column

    def _listing(self) -> list[tuple[int, str]]:
        lines = list(enumerate(self._source.split("\n"), 1))
        ran = {step.line for step in self.history.steps if 0 < step.line <= len(lines)} or {1}
        if len(lines) > _WHOLE_SOURCE:
            ends = (n for n, text in lines[max(ran) - 1 :] if text.startswith("}"))
            lines = lines[min(ran) - 1 : next(ends, len(lines))]
        lines = [(n, text.rstrip()) for n, text in lines]
        if not self._expected:  # the judge follows these lines, but a launch by hand need not
            lines = [(n, text) for n, text in lines if not text.lstrip().startswith("// @")]
        filled = [i for i, (_, text) in enumerate(lines) if text]
        return lines[filled[0] : filled[-1] + 1] if filled else []

    def _step(self, step: Step, links: list[Link]) -> dict[str, Any]:
        changes = [
            (self.variables.index(local), [*values], [*map(number_text, values.values())])
            for local, values in step.changes.items()
        ]
        seen = [
            i
            for i, v in enumerate(self.variables)
            if v in step.scope and v.line <= max(step.line, v.parameter * v.line)
        ]
        return {
            "line": step.line,
            "threads": step.threads,
            "barrier": step.barrier,
            "links": links,
            "shuffles": step.shuffles,
            "changes": changes,
            "scope": seen,
        }

    def data(self) -> dict[str, Any]:
        """What stepper.js reads."""
        layout, geometry = self.layout, self.history.geometry
        return {
            "font": FONT,
            "size": (layout.width, layout.height),
            "cellSize": (layout.cell_width, CELL_HEIGHT),
            "threadSize": layout.thread_size,
            "sideways": layout.sideways,
            "crowded": layout.crowded,
            "mostWires": self.most_wires,
            "busiest": self.busiest(),
            "identity": self.identity(),
            "finished": self.history.finished,
            "grid": geometry.grid,
            "block": geometry.block,
            "source": self._listing(),
            "panels": self.panels,
            "labels": self.labels,
            "cells": self.cells,
            "threads": self.threads,
            "hues": self.hues,
            "variables": [local.name for local in self.variables],
            "steps": list(map(self._step, self.history.steps, self.links)),
            "faults": self.faults,
        }
