"""Adds a pipeline's copies, and its barriers as they end, to the still picture."""

from collections.abc import Iterator
from html import escape

from warpbook.stepper.layout import FONT
from warpbook.stepper.pipelines.layout import COLUMNS, ROW_HEIGHT, WAITING
from warpbook.stepper.pipelines.scene import PipelineScene
from warpbook.stepper.still import RED, Still, outlines

_COPY = "#0b63c5"


class PipelineStill(Still):
    _scene: PipelineScene

    def _backgrounds(self) -> Iterator[str]:
        flights = self._scene.flights
        filled = sorted({cell for flight in flights for cell in flight.targets})
        yield outlines((self._cells[cell] for cell in filled), "fill='#dcebfb'")

    def _values(self) -> list[str]:
        scene = self._scene
        values = [cell.start for cell in scene.cells]
        for number, links in enumerate(scene.links, 1):
            for flight in scene.flights:
                if number in (flight.start, flight.landing):
                    held = (
                        flight.values if number == flight.landing else ["?"] * len(flight.targets)
                    )
                    for cell, value in zip(flight.targets, held, strict=True):
                        values[cell] = value
            for link in links:
                values[link.cell] = link.value if link.verb else values[link.cell]
        return values

    def _arrows(self) -> Iterator[str]:
        scene = self._scene
        yield from super()._arrows()
        curves = "".join(dict.fromkeys(flight.curve for flight in scene.flights))
        yield f"<path fill='none' stroke='{_COPY}' stroke-width='2.2' opacity='.7' d='{curves}'/>"
        cells = (self._cells[cell] for fault in scene.faults for cell in fault["cells"])
        yield outlines(cells, f"fill='none' stroke='{RED}' stroke-width='2'")

    def _text(self) -> Iterator[str]:
        scene, width = self._scene, sum(width for *_, width in COLUMNS) + WAITING
        blamed = {number for fault in scene.faults for number in fault["barriers"]}
        for number, (barrier, (x, y)) in enumerate(scene.gauges.items()):
            row, rule = scene.rows[-1][barrier], RED if number in blamed else "#b4bccb"
            yield outlines([(x, y, width, ROW_HEIGHT - 2)], f"fill='#fff' stroke='{rule}'")
            for value, (*_, column) in zip(row.numbers, COLUMNS, strict=True):
                x += column
                yield f"<text x='{x - 8}' y='{y + FONT}' class='end'>{value}</text>"
            yield f"<text x='{x + 10}' y='{y + FONT}' class='note'>{escape(row.waiting)}</text>"
        yield from super()._text()
