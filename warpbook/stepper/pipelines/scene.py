"""A pipeline's barriers and copies, as plain lists for pipeline.js and the still picture."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from warpbook.emulator import Fault
from warpbook.emulator.history import Barrier, Copy, History, Step, Touch
from warpbook.stepper.layout import CELL_HEIGHT, Expected, number_text
from warpbook.stepper.pipelines.layout import COLUMNS, ROW_HEIGHT, WAITING, PipelineLayout
from warpbook.stepper.pipelines.words import Words, threads_named
from warpbook.stepper.scene import Link, Scene

_ROW_LABEL = 15  # the room that an arrow leaves for the number of a row
_DETOUR = 48


class Flight(NamedTuple):
    """A copy, by its cells."""

    thread: int
    sources: list[int]
    targets: list[int]
    values: list[str]
    start: int  # a step's number, from 1
    landing: int  # 0 if it never lands
    curve: str  # its arrow, as an SVG path


class Row(NamedTuple):
    """What the table says of a barrier."""

    numbers: tuple[int, ...]  # for each of COLUMNS
    waiting: str
    threads: tuple[int, ...]  # that are waiting


class PipelineScene(Scene):
    _layout = PipelineLayout
    layout: PipelineLayout

    def __init__(
        self, history: History, source: str, expected: Mapping[int, Expected], rings: bool = True
    ) -> None:
        super().__init__(history, source, expected, rings)
        self.most_wires = (16, 64)
        self.gauges = {p.what: (p.x, p.y) for p in self.layout.parts if p.kind == "gauge"}
        numbered = list(enumerate(history.steps, 1))
        landings = {copy: number for number, step in numbered for copy in step.landed}
        self.flights = [
            self._flight(copy, number, landings.get(copy, 0))
            for number, step in numbered
            for copy in step.started
        ]
        self.rows = self._rows()
        faults = (fault for step in history.steps for fault in step.faults)
        for fault, shown in zip(faults, self.faults, strict=True):
            self._blame(fault, shown)

    def key(self) -> str:
        """What the whole launch's picture has that others lack."""
        parts = (
            (self.flights, "A thick arrow is a copy by TMA, which shades the cells that it fills."),
            (self.gauges, "The barriers are as they end."),
        )
        return " ".join(words for present, words in parts if present)

    def _cells(self, touches: Iterable[Touch]) -> dict[int, Touch]:
        places = ((self._numbers.get((each.array, each.element)), each) for each in touches)
        return {cell: touch for cell, touch in places if cell is not None}

    def _flight(self, copy: Copy, start: int, landing: int) -> Flight:
        sources, targets = list(self._cells(copy.sources)), self._cells(copy.targets)
        values = [number_text(touch.value) for touch in targets.values()] if landing else []
        thread, boxes = copy.targets[0].thread, self.boxes
        origin = [boxes[i] for i in sources] or [(*self.threads[thread], *self.layout.thread_size)]
        curve = _curve(origin, [boxes[i] for i in targets]) if targets else ""
        return Flight(thread, sources, list(targets), values, start, landing, curve)

    def _rows(self) -> list[dict[Barrier, Row]]:
        """The table after each step. A thread waits until it next runs."""
        numbers: dict[Barrier, tuple[int, ...]] = {}
        waiting: dict[int, tuple[Barrier, int]] = {}  # by thread, with the parity
        tables, size = [], self.history.geometry.threads
        for step in self.history.steps:
            for thread in step.threads:
                waiting.pop(thread, None)
            for kind, barrier, threads, number, gauge in step.signals:
                numbers[barrier] = (gauge.phase, gauge.phase % 2, gauge.arrivals, gauge.promised)
                if kind == "waits":
                    waiting |= dict.fromkeys(threads, (barrier, number))
            table = {}
            for barrier, own in numbers.items():
                there = {t: parity for t, (each, parity) in waiting.items() if each == barrier}
                who = threads_named([thread % size for thread in there])
                words = f"{who}: parity {max(there.values())}" if there else ""
                table[barrier] = Row(own, words, tuple(there))
            tables.append(table)
        return tables

    def _blame(self, fault: Fault, shown: dict[str, Any]) -> None:
        """Add the cells and barriers that the message names, and all who wait in a deadlock."""
        place, size = shown["step"], self.history.geometry.threads
        steps, table, threads = self.history.steps[:place], self.rows[place - 1], shown["threads"]
        there = [step for step in steps if step.line in fault.lines]
        named = {i for i, cell in enumerate(self.cells) if f"`{cell.name}`" in fault.message}
        touches = (t for step in there for t in step.all_touches if t.thread in threads[-1:])
        cells = [cell for cell in self._cells(touches) if cell in named][-1:]
        shown["cells"] = cells if fault.detail else []
        if fault.kind == "race" and fault.detail:
            links: list[Link] = [
                link
                for step, links in zip(steps, self.links, strict=False)
                for link in links
                if step.line in fault.lines and link.cell in cells and link.thread in threads
            ]
            shown["links"] = links[-1:]
        blocks = {thread // size for thread in threads}
        blocks |= {signal.barrier.block for signal in steps[-1].signals}
        is_stuck = fault.kind == "hang" and bool(fault.detail)
        shown["barriers"] = [
            number
            for number, each in enumerate(self.gauges)
            if (f"`{each.name}`" in fault.message and each.block in blocks)
            or (is_stuck and each in table and table[each].threads)
        ]
        if is_stuck:
            shown["threads"] = sorted({*threads, *(t for r in table.values() for t in r.threads)})

    def data(self) -> dict[str, Any]:
        data, words = super().data(), Words(self.history.geometry)
        before: dict[Barrier, Row] = {}
        for shown, step, table in zip(data["steps"], self.history.steps, self.rows, strict=True):
            shown |= self._beside(step, table, before) | {"notes": words.of(step)}
            before = table
        small = {i: box[2] for i, box in enumerate(self.boxes) if box[3] < CELL_HEIGHT}
        sides = [[i for i in small if small[i] == side] for side in set(small.values())]
        return data | {
            "key": self.key(),
            "small": [(small[cells[0]], _runs(cells)) for cells in sides],
            "gauges": list(self.gauges.values()),
            "columns": [*(width for *_, width in COLUMNS), WAITING],
            "rowHeight": ROW_HEIGHT,
            "flights": [
                f._replace(sources=_runs(f.sources), targets=_runs(f.targets)) for f in self.flights
            ],
        }

    def _beside(
        self, step: Step, table: dict[Barrier, Row], before: dict[Barrier, Row]
    ) -> dict[str, Any]:
        numbers, signalled = list(self.gauges), {signal.barrier for signal in step.signals}
        return {
            "rows": [(numbers.index(b), *row) for b, row in table.items() if row != before.get(b)],
            "signalled": [i for i, barrier in enumerate(numbers) if barrier in signalled],
            "ofCluster": step.of_cluster,
            "multiplied": _runs(sorted(self._cells(step.multiplied))),
            "groups": step.multiplies[-1][2] if step.multiplies else None,
        }


def _runs(numbers: list[int]) -> list[int]:
    """Each run of neighbouring numbers as its first and its length, which is far shorter."""
    runs: list[int] = []
    for number in numbers:
        if runs and runs[-2] + runs[-1] == number:
            runs[-1] += 1
        else:
            runs += [number, 1]
    return runs


def _curve(start: list[tuple[int, int, int, int]], end: list[tuple[int, int, int, int]]) -> str:
    """An arrow from the side of some boxes to the side of others."""
    (left0, right0, y0), (left1, right1, y1) = (
        (
            min(x for x, *_ in boxes) - _ROW_LABEL * (boxes[0][3] == CELL_HEIGHT),
            max(x + width for x, _, width, _ in boxes),
            (min(y for _, y, *_ in boxes) + max(y + height for _, y, _, height in boxes)) // 2,
        )
        for boxes in (start, end)
    )
    way = 1 if left1 > left0 else -1
    x0, x1 = (right0, left1) if way > 0 else (left0, right1)
    middle = (x0 + x1) // 2
    if left0 < right1 and left1 < right0:  # one is above the other, so it goes round the right
        way, x0, x1, middle = -1, right0, right1, max(right0, right1) + _DETOUR
    head = f"m{-6 * way} -4l{6 * way} 4l{-6 * way} 4"
    return f"M{x0} {y0}C{middle} {y0} {middle} {y1} {x1} {y1}{head}"
