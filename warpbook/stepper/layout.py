"""Where each cell, thread and label goes. The still picture and the script both draw from this.

Inputs come first, then the blocks, then the outputs: downwards for rows of numbers, and rightwards
for matrices. Lengths are in pixels, for text of `FONT` pixels.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warpbook.emulator.history import Array, History, Value
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP

FONT, LETTER, CELL_HEIGHT = 13, 8, 24
LABEL_HEIGHT, _PAD = 17, 8
_ROW, _SPARE = 16, 4  # cells: an array that is longer than both together is cut into rows
_ARCS = 20  # the room under threads for the arrows of shuffles
_WHOLE = 64  # elements: of a larger shared array, only the part in use is drawn
_MOST_OUTSIDE = 8  # cells drawn beyond an array's ends
_CROWD = 128  # threads: more are drawn as dots


@dataclass(frozen=True, eq=False)
class Expected:
    """What the judge knows of an output."""

    values: Values
    wrong: Values  # a mask
    starts_blank: bool


class Part(NamedTuple):
    x: int
    y: int
    kind: str  # cell, thread, panel, or a kind of label
    what: Any  # an array and its element, a thread's number, a size, or text


@dataclass
class Box:
    width: int = 0
    height: int = 0
    parts: list[Part] = field(default_factory=list)
    margin: int = 0  # at its left, for labels: boxes are centred on the rest

    def put(self, other: "Box", x: int, y: int) -> None:
        self.parts += [part._replace(x=part.x + x, y=part.y + y) for part in other.parts]
        self.width, self.height = (
            max(self.width, x + other.width),
            max(self.height, y + other.height),
        )


def beside(boxes: Sequence[Box], gap: int, centred: bool = False) -> Box:
    boxes = [box for box in boxes if box.parts]
    row, tallest = Box(), max((box.height for box in boxes), default=0)
    for box in boxes:
        row.put(box, row.width + gap * bool(row.parts), centred * (tallest - box.height) // 2)
    row.margin = boxes[0].margin if boxes else 0
    return row


def stacked(boxes: Sequence[Box], gap: int) -> Box:
    boxes = [box for box in boxes if box.parts]
    column, middle = Box(), max(((b.width + b.margin) // 2 for b in boxes), default=0)
    lefts = [middle - (box.width + box.margin) // 2 for box in boxes]
    for box, left in zip(boxes, lefts, strict=True):
        column.put(box, left, column.height + gap * bool(column.parts))
    column.margin = max(0, 2 * middle - column.width)
    return column


def number_text(value: Value) -> str:
    """Short enough for a cell."""
    if value is None or isinstance(value, str):
        return value or "?"
    if isinstance(value, bool):
        return str(value).lower()
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    if value == int(value) and (isinstance(value, int) or abs(value) < 1e6):
        return str(int(value))
    if 100 <= abs(value) < 1e6:
        return f"{value:.1f}" if abs(value) < 1000 else f"{value:.0f}"
    text = (
        f"{value:.2f}"
        if 0.1 <= abs(value) < 1
        else f"{value:.3g}"
        if 1 <= abs(value) < 100
        else f"{value:.2g}"
    )
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


class Layout:
    _whole = _WHOLE

    def __init__(self, history: History, expected: Mapping[Array, Expected], letters: int) -> None:
        """`letters` is the length of the longest value."""
        self._history, self._expected = history, expected
        self._touched: dict[Array, dict[int, None]] = {array: {} for array in history.arrays}
        written = set(expected)
        for touch in (touch for step in history.steps for touch in step.all_touches):
            self._touched[touch.array][touch.element] = None
            if touch.verb != "reads":
                written.add(touch.array)

        arrays = [array for array in history.arrays if array.block is None and all(array.shape)]
        arrays.sort(key=lambda array: array.arguments or (-1,))
        if not written.intersection(arrays) and len(arrays) > 1:
            written.add(arrays[-1])  # by custom, the output
        self._shuffles = any(step.shuffles for step in history.steps)
        whole = Box()
        inputs = [array for array in arrays if array not in written]
        whole.put(self._arrange(inputs, [a for a in arrays if a in written], letters), 4, 2)
        self.parts, self.width, self.height = whole.parts, whole.width + 4, whole.height + 4

    def cell_size(self, array: Array) -> tuple[int, int]:
        return self.cell_width, CELL_HEIGHT

    def _arrange(self, inputs: list[Array], outputs: list[Array], letters: int) -> Box:
        geometry, arrays = self._history.geometry, inputs + outputs
        self.sideways = math.prod(geometry.block[1:]) > 1 or any(map(is_matrix, arrays))
        self.crowded = geometry.blocks * geometry.threads > _CROWD
        by_warps = geometry.block[0] >= WARP and letters <= 3 and not self.crowded
        self._row = WARP if by_warps else _ROW
        # Cells are narrower where width is scarce.
        padding = 2 if self.sideways else 1 if by_warps else 6
        self.cell_width = LETTER * min(max(letters, 3), 8) + padding
        self.thread_size = (14, 14) if self.crowded else (self.cell_width, CELL_HEIGHT)
        first, last = [*map(self._array, inputs)], [*map(self._output, outputs)]
        tiers = [self._tier(first), self._blocks(), self._tier(last)]
        return beside(tiers, 22, True) if self.sideways else stacked(tiers, 26)

    def _tier(self, boxes: Sequence[Box]) -> Box:
        fits = sum(box.width for box in boxes) <= (_ROW + _SPARE + 2) * self.cell_width
        return beside(boxes, 22) if fits and not self.sideways else stacked(boxes, 10)

    def _output(self, array: Array) -> Box:
        box, expected = self._array(array), self._expected.get(array)
        if expected is None or not expected.wrong.any():
            return box
        right = self._array(array, right=True)
        if self.sideways or box.height > LABEL_HEIGHT + CELL_HEIGHT:
            return stacked([box, right], 8)
        right.parts = [part for part in right.parts if part.kind != "index"]
        both, margin = Box(), max(box.margin, right.margin)
        both.put(box, margin - box.margin, 0)
        both.put(right, margin - right.margin, CELL_HEIGHT + 4)
        both.margin = margin
        return both

    def _array(self, array: Array, right: bool = False) -> Box:
        """Its cells, or with `right` what they should hold."""
        count, touched = math.prod(array.shape), self._touched[array]
        outside = sorted([e for e in touched if not 0 <= e < count][:_MOST_OUTSIDE])
        used = [e for e in touched if 0 <= e < count] or [0]
        cropped = not array.arguments and count > self._whole
        kind, size = "right" if right else "cell", (self.cell_width, CELL_HEIGHT)
        title = "should be" if right else array.name
        if is_matrix(array):
            length = array.shape[-1]
            rows = sorted({e // length for e in used}) if cropped else range(count // length)
            columns = range(1 + max(e % length for e in used) if cropped else length)
            items = {r: [(array, r * length + c) for c in columns] for r in rows}
            box = _matrix(items, kind, size)
            if outside and not right:
                box.put(
                    self._rows([(e, (array, e)) for e in outside], kind, size),
                    box.margin,
                    box.height + 2,
                )
        else:
            elements: Iterable[int] = range(count)
            if cropped:
                rows_used = {e // _ROW for e in used}
                elements = [e for e in range(max(used) + 1) if e // _ROW in rows_used]
            listed = sorted([*elements, *outside])
            box = self._rows([(e, (array, e)) for e in listed], kind, size)
        if self.sideways:
            return under_title(box, title, "note" if right else "name")
        return _after_titles(box, [("note" if right else "name", title, LABEL_HEIGHT)])

    def _blocks(self) -> Box:
        geometry = self._history.geometry
        panels = [self._block(number) for number in range(geometry.blocks)]
        across = geometry.grid[0]
        if across == geometry.blocks:  # one row, which may be cut
            room = (_ROW if self.sideways else self._row + _SPARE + 6) * self.cell_width
            across = max(1, room // panels[-1].width)
        rows = [beside(panels[i : i + across], 8) for i in range(0, len(panels), across)]
        whole = Box(margin=rows[0].margin)
        for row in rows:
            whole.put(row, whole.margin - row.margin, whole.height + 8 * bool(whole.parts))
        return whole

    def _threads(self, number: int) -> Box:
        geometry, size = self._history.geometry, self.thread_size
        own = range(number * geometry.threads, (number + 1) * geometry.threads)
        length = geometry.block[0]
        if self.crowded:
            length = length if length < geometry.threads else WARP
            threads = Box(size[0] * min(length, len(own)), size[1] * -(-len(own) // length))
            for i, thread in enumerate(own):
                threads.parts.append(
                    Part(i % length * size[0], i // length * size[1], "thread", thread)
                )
        elif length < geometry.threads:
            rows = {i // length: own[i : i + length] for i in range(0, len(own), length)}
            threads = _matrix(rows, "thread", size)
        else:
            threads = self._rows(list(enumerate(own)), "thread", size)
            if not self.sideways:
                titles = [("note", "thread", -4), ("watched", "", LABEL_HEIGHT)]
                threads = _after_titles(threads, titles)
        return threads

    def _shared(self, number: int) -> list[Box]:
        return [
            self._array(array)
            for array in self._history.arrays
            if array.block == number and all(array.shape)
        ]

    def _inside(self, number: int) -> Box:
        shared = self._shared(number)
        below = beside(shared, 10) if self.sideways else stacked(shared, 6)
        return stacked([self._threads(number), below], 6 if self.sideways else 24)

    def _title(self, number: int) -> str:
        geometry = self._history.geometry
        return str(geometry.thread(number * geometry.slots)).partition(" of ")[2]

    def _block(self, number: int) -> Box:
        inside, title = self._inside(number), self._title(number)
        panel = Box(max(inside.width, 6 * len(title)) + _PAD)
        panel.put(inside, (panel.width + _PAD - inside.width) // 2, LABEL_HEIGHT + 5)
        panel.width, panel.height, panel.margin = (
            panel.width + _PAD,
            panel.height + _PAD,
            inside.margin,
        )
        frame = Part(0, 0, "panel", (panel.width, panel.height))
        panel.parts[:0] = [frame, Part(_PAD, 3, "title", title)]
        return panel

    def _rows(self, items: Sequence[tuple[int, Any]], kind: str, size: tuple[int, int]) -> Box:
        """Items in a row, or in several, each under its index."""
        length = len(items) if len(items) <= self._row + _SPARE else self._row
        arcs = _ARCS * (kind == "thread" and self._shuffles)
        box, pitch = Box(length * size[0]), LABEL_HEIGHT + size[1] + 4 + arcs
        for i, (index, what) in enumerate(items):
            x, y = i % length * size[0], i // length * pitch
            label = str(index) if LETTER * len(str(index)) <= size[0] else "…"
            box.parts += [Part(x + 2, y, "index", label), Part(x, y + LABEL_HEIGHT, kind, what)]
            box.height = y + pitch - 4
        return box


def is_matrix(array: Array) -> bool:
    return sum(length > 1 for length in array.shape) > 1 and array.shape[-1] > 1


def _matrix(rows: Mapping[int, Sequence[Any]], kind: str, size: tuple[int, int]) -> Box:
    margin, length = LETTER * len(str(max(rows))) + 5, len(rows[max(rows)])
    box = Box(margin + length * size[0], LABEL_HEIGHT + len(rows) * size[1], margin=margin)
    box.parts = [Part(margin + i * size[0] + 2, 0, "index", str(i)) for i in range(length)]
    for place, (number, items) in enumerate(rows.items()):
        y = LABEL_HEIGHT + place * size[1]
        box.parts.append(Part(0, y + 4, "index", str(number)))
        box.parts += [Part(margin + i * size[0], y, kind, what) for i, what in enumerate(items)]
    return box


def _after_titles(box: Box, titles: Sequence[tuple[str, str, int]]) -> Box:
    """Labels that end at the box's left edge, each with its kind and its height."""
    margin = max(len(text) * (LETTER if kind == "name" else 7) for kind, text, _ in titles) + 8
    whole = Box(margin=margin + box.margin)
    whole.parts = [Part(margin - 6, y + 4, f"{kind} end", text) for kind, text, y in titles]
    whole.put(box, margin, 0)
    return whole


def under_title(box: Box, title: str, kind: str) -> Box:
    whole = Box(box.margin + LETTER * len(title), 0, [Part(box.margin, 0, kind, title)], box.margin)
    whole.put(box, 0, LABEL_HEIGHT - 2)
    return whole
