"""Global memory is at the left, then the blocks, and their barriers are in a table below."""

import math

from warpbook.emulator.history import Array, Barrier
from warpbook.models.hardware import WARP
from warpbook.stepper.layout import (
    CELL_HEIGHT,
    LABEL_HEIGHT,
    LETTER,
    Box,
    Layout,
    Part,
    beside,
    is_matrix,
    stacked,
    under_title,
)

ROW_HEIGHT = 19  # in the table of barriers
# Its columns, each with its heading in two lines, and its width.
COLUMNS = (("", "phase", 42), ("", "parity", 42), ("arrivals", "due", 50), ("bytes", "due", 44))
WAITING = 150  # the width of its last column
_PANEL = 352  # the width that a block's arrays should keep to
_NUMBERED, _NUMBERED_ROW = 96, 16  # elements: more than either are drawn small, with no numbers
_SMALLEST, _DOT, _PAD = 3, 11, 6
_ROW = 8  # cells, in a row of an array that has one axis
_CROWD = 20  # threads in a block: more are drawn as dots


class PipelineLayout(Layout):
    _whole = _NUMBERED

    def _arrange(self, inputs: list[Array], outputs: list[Array], letters: int) -> Box:
        geometry = self._history.geometry
        self.barriers: list[Barrier] = sorted(
            {signal.barrier for step in self._history.steps for signal in step.signals}
        )
        self.sideways, self.crowded, self._row = True, geometry.threads > _CROWD, _ROW
        self.cell_width = LETTER * min(max(letters, 3), 8) + 4
        self.thread_size = (_DOT, _DOT) if self.crowded else (self.cell_width, CELL_HEIGHT)
        arrays = [*map(self._array, inputs)]
        blocks, tables = (
            _in_rows([make(number) for number in range(geometry.blocks)])
            for make in (self._block, self._table)
        )
        are_rows = all(len(each.shape) == 1 and each.shape[0] <= _ROW for each in outputs)
        if geometry.blocks == 1 and are_rows and not self.crowded:
            self.sideways = False  # they go right under the threads, where no arrows cross
            blocks = stacked([blocks, *map(self._output, outputs)], 6)
        else:
            arrays += map(self._output, outputs)
        above = beside([stacked(arrays, 12), blocks], 28, centred=self.sideways)
        above.margin = 0
        return stacked([above, tables], 8)

    def cell_size(self, array: Array) -> tuple[int, int]:
        is_wide = is_matrix(array) and array.shape[-1] > _NUMBERED_ROW
        if math.prod(array.shape) <= _NUMBERED and not is_wide:
            return super().cell_size(array)
        room = _PANEL if array.block is not None else _PANEL // 2
        rows = math.prod(array.shape) // _columns(array)
        side = max(_SMALLEST, min(_DOT, room // max(_columns(array), rows)))
        return side, side

    def _array(self, array: Array, right: bool = False) -> Box:
        width, height = self.cell_size(array)
        if height == CELL_HEIGHT:
            return super()._array(array, right)
        if right:  # it would have no numbers to show
            return Box()
        count, columns = math.prod(array.shape), _columns(array)
        box = Box(width * columns, height * -(-count // columns) + 3)
        for element in range(count):
            row, column = divmod(element, columns)
            box.parts.append(Part(column * width, row * height + 3, "cell", (array, element)))
        return under_title(box, array.name, "name")

    def _output(self, array: Array) -> Box:
        is_small = self.cell_size(array)[1] < CELL_HEIGHT
        return self._array(array) if is_small else super()._output(array)

    def _inside(self, number: int) -> Box:
        rows: list[list[Box]] = [[]]
        for box in self._shared(number):
            if sum(each.width + 12 for each in rows[-1]) + box.width > _PANEL + WAITING // 2:
                rows.append([])
            rows[-1].append(box)
        shared, threads = stacked([beside(row, 12) for row in rows], 6), self._threads(number)
        if not self.crowded and self._history.geometry.block[0] == self._history.geometry.threads:
            threads = self._labelled(number)
        return stacked([shared, threads], 18)

    def _labelled(self, number: int) -> Box:
        """A block's threads in one row, after the name of the variable that they show."""
        count, (width, height) = self._history.geometry.threads, self.thread_size
        margin = 7 * LETTER
        box = Box(margin + count * width, LABEL_HEIGHT + height + 4, margin=margin)
        box.parts = [
            Part(margin - 6, 0, "note end", "thread"),
            Part(margin - 6, LABEL_HEIGHT + 4, "watched end", ""),
        ]
        for i in range(count):
            x, thread = margin + i * width, number * count + i
            box.parts += [Part(x + 2, 0, "index", str(i)), Part(x, LABEL_HEIGHT, "thread", thread)]
        return box

    def _table(self, number: int) -> Box:
        if not (own := [each for each in self.barriers if each.block == number]):
            return Box()
        title = self._title(number) if self._history.geometry.blocks > 1 else "barriers"
        left = x = max(7 * len(title), *(LETTER * len(each.name) for each in own)) + 6
        box, top = Box(parts=[Part(0, LABEL_HEIGHT - 4, "title", title)]), 2 * LABEL_HEIGHT - 3
        for upper, lower, width in COLUMNS:
            x += width
            lines = ((0, upper), (LABEL_HEIGHT - 4, lower))
            box.parts += [Part(x - 5, y, "note end", text) for y, text in lines if text]
        box.parts.append(Part(x + 10, LABEL_HEIGHT - 4, "note", "waiting"))
        for i, barrier in enumerate(own):
            y = top + i * ROW_HEIGHT
            box.parts += [Part(0, y + 1, "name", barrier.name), Part(left, y, "gauge", barrier)]
        size = (x + WAITING + 2 * _PAD, top + len(own) * ROW_HEIGHT + _PAD)
        panel = Box(*size, [Part(0, 0, "panel", size)])
        panel.put(box, _PAD, 2)
        return panel


def _in_rows(panels: list[Box]) -> Box:
    across = max(2, 2 * _PANEL // max(1, *(each.width for each in panels)))
    return stacked([beside(panels[i : i + across], 8) for i in range(0, len(panels), across)], 8)


def _columns(array: Array) -> int:
    return array.shape[-1] if is_matrix(array) else WARP
