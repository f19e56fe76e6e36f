"""The whole launch as one SVG picture, for print and for pages that run no scripts."""

import colorsys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape

from warpbook.stepper.layout import CELL_HEIGHT, FONT, LETTER
from warpbook.stepper.scene import Scene

Box = tuple[int, int, int, int]
RED, _GREY = "#c62828", "#667085"
_MOST_STRIPES, _UNDERLINE = 8, 4
_DOT = "m-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0h1"
_STYLE = (
    f"svg{{font:{FONT}px Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1d2433}}"
    f".end{{text-anchor:end}}.name{{font-weight:700}}"
    f".index,.note,.title{{fill:{_GREY}}}.index{{font-size:11px}}"
    ".note,.title{font-family:Arial,sans-serif}"
)


class Still:
    """`svg` draws it. `arrows_of` is the thread whose arrows stand out, if there are many."""

    def __init__(self, scene: Scene) -> None:
        self._scene, layout = scene, scene.layout
        self._cells = scene.boxes
        self._threads = [(*at, *layout.thread_size) for at in scene.threads]
        self._links = [link for links in scene.links for link in links]
        self._wires = list(dict.fromkeys(link[:3] for link in self._links))
        self._shuffles = list(dict.fromkeys(p for s in scene.history.steps for p in s.shuffles))
        many = len(self._wires) + len(self._shuffles) > scene.most_wires[0]
        self.arrows_of = scene.busiest() if many else None

    def svg(self) -> str:
        width, height = self._scene.layout.width, self._scene.layout.height
        panels = (_rect(box, "rx='8' fill='#f2f4f8'") for box in self._scene.panels)
        parts = [*panels, *self._boxes(), *self._arrows(), *self._text()]
        return (
            f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' "
            f"style='background:#fff'><style>{_STYLE}</style>{''.join(parts)}</svg>"
        )

    def _colour(self, thread: int, lightness: float) -> str:
        channels = colorsys.hls_to_rgb(self._scene.hues[thread] / 360, lightness, 0.7)
        return "#" + "".join(f"{round(255 * each):02x}" for each in channels)

    def _boxes(self) -> Iterator[str]:
        """A cell is filled with the colours of its writers, and underlined with its readers'."""
        scene, fills = self._scene, defaultdict(list)
        users: dict[tuple[int, bool], set[int]] = defaultdict(set)
        for thread, verb, cell in self._wires:
            users[cell, not verb].add(thread)
        real = [b for b, c in zip(self._cells, scene.cells, strict=True) if c.kind != "outside"]
        yield outlines(real, "fill='#fff'")
        yield from self._backgrounds()
        for (cell, reads), threads in sorted(users.items(), key=lambda item: item[0][1]):
            x, y, width, height = self._cells[cell]
            shown = sorted(threads)[:: -(-len(threads) // _MOST_STRIPES)]
            for i, thread in enumerate(shown):
                left, right = (x + width * n // len(shown) for n in (i, i + 1))
                box = (
                    (left, y + height - _UNDERLINE, right - left, _UNDERLINE)
                    if reads
                    else (left, y, right - left, height)
                )
                fills[reads, self._colour(thread, 0.52 if reads else 0.84)].append(box)
        yield from (outlines(boxes, f"fill='{colour}'") for (_, colour), boxes in fills.items())
        yield outlines(real, "fill='none' stroke='#b4bccb'")
        at_fault = {link.cell for fault in scene.faults for link in fault["links"]}
        for i, (box, each) in enumerate(zip(self._cells, scene.cells, strict=True)):
            if i in at_fault or each.should_be is not None:
                dashes = " stroke-dasharray='4 2'" * (each.kind == "outside")
                yield _rect(_inset(box), f"fill='none' stroke='{RED}' stroke-width='2'{dashes}")
        blamed = {thread for fault in scene.faults for thread in fault["threads"]}
        for thread, box in enumerate(self._threads):
            ring = f" stroke='{RED}' stroke-width='2.5'" * (thread in blamed)
            yield _rect(_inset(box), f"rx='11' fill='{self._colour(thread, 0.76)}'{ring}")

    def _backgrounds(self) -> Iterable[str]:
        return ()

    def _arrows(self) -> Iterator[str]:
        scene = self._scene
        red = [link[:3] for fault in scene.faults for link in fault["links"]]
        drawn = [(self._to_cell(*wire), wire[0], wire[0]) for wire in self._wires]
        drawn += [
            (_arrow(self._threads[a], self._threads[b], False), a, b) for a, b in self._shuffles
        ]
        curves: dict[str, list[str]] = defaultdict(list)
        for curve, giver, taker in drawn:
            is_own = self.arrows_of in (None, taker)
            if is_own or len(drawn) <= scene.most_wires[1]:
                faint = " opacity='.25'" * (bool(red) or not is_own)
                curves[f"stroke='{self._colour(giver, 0.45)}'{faint}"].append(curve)
        if red:
            curves[f"stroke='{RED}' stroke-width='2.2'"] = [self._to_cell(*wire) for wire in red]
        yield "<g fill='none' stroke-width='1.4' stroke-linecap='round'>"
        yield from (f"<path {style} d='{''.join(each)}'/>" for style, each in curves.items())
        yield "</g>"

    def _to_cell(self, thread: int, verb: int, cell: int) -> str:
        start, end = (self._threads[thread], self._cells[cell])[:: 1 if verb else -1]
        across = self._scene.layout.sideways and self._scene.cells[cell].block is None
        return _arrow(start, end, across)

    def _text(self) -> Iterator[str]:
        scene = self._scene
        name, indices = scene.identity()
        for x, y, kind, text in scene.labels:
            if kind != "index":
                text = _short(name, 6) if kind.startswith("watched") else text
                yield f"<text x='{x}' y='{y + FONT}' class='{kind}'>{escape(text)}</text>"
        labels = [(x, y + FONT, text) for x, y, kind, text in scene.labels if kind == "index"]
        yield f"<g class='index'>{_numbers(labels, LETTER - 1)}</g>"

        held = zip(self._cells, self._values(), strict=True)
        listed = [(box, value) for box, value in held if box[3] == CELL_HEIGHT]
        if not scene.layout.crowded:
            listed += [(self._threads[thread], text) for thread, text in indices.items()]
        shortened = ((box, _short(text, box[2] // LETTER)) for box, text in listed if text)
        centred = (
            (x + (w - LETTER * len(text)) // 2, y + 16, text) for (x, y, w, _), text in shortened
        )
        yield _numbers(centred, LETTER)

    def _values(self) -> list[str]:
        """What the cells hold at the end."""
        values = [cell.start for cell in self._scene.cells]
        for link in self._links:
            values[link.cell] = link.value if link.verb else values[link.cell]
        return values


def _numbers(placed: Iterable[tuple[int, int, str]], pitch: int) -> str:
    """One element for each row, which lists where each character goes. That is far shorter."""
    rows: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for x, y, text in placed:
        rows[y] += [(x + pitch * i, letter) for i, letter in enumerate(text)]
    return "".join(
        f"<text y='{y}' x='{' '.join(str(x) for x, _ in row)}'>{''.join(c for _, c in row)}</text>"
        for y, row in rows.items()
    )


def _short(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 1]}…"


def _inset(box: Box) -> Box:
    return box[0] + 1, box[1] + 1, box[2] - 2, box[3] - 2


def _rect(box: Box, style: str) -> str:
    return "<rect x='{}' y='{}' width='{}' height='{}' {}/>".format(*box, style)


def outlines(boxes: Iterable[Box], style: str) -> str:
    """Small squares that lie side by side become one box, which is far shorter."""
    joined: list[Box] = []
    for x, y, w, h in boxes:
        left, top, width, height = joined[-1] if joined else (0, 0, 0, 0)
        if w == h < CELL_HEIGHT and (left + width, top, height) == (x, y, h):
            joined[-1] = (left, y, width + w, h)
        else:
            joined.append((x, y, w, h))
    drawn = "".join(f"M{x} {y}h{w}v{h}h-{w}z" for x, y, w, h in joined)
    return f"<path {style} d='{drawn}'/>"


def _arrow(start: Box, end: Box, across: bool) -> str:
    """A curve from one box to the other, and its head. stepper.js draws the same."""
    (x0, y0, w0, h0), (x1, y1, w1, h1) = start, end
    if across:
        way = 1 if x1 > x0 else -1
        x0, x1 = x0 + w0 * (way > 0) - 5 * way, x1 + w1 * (way < 0) + 6 * way
        y0, y1, middle = y0 + 5, y1 + 5, (x0 + x1) // 2
        head = f"m{-5 * way} -3l{5 * way} 3l{-5 * way} 3"
        return f"M{x0} {y0}{_DOT}C{middle} {y0} {middle} {y1} {x1} {y1}{head}"
    level, way = y0 == y1, 1 if y1 > y0 else -1
    x0, x1 = x0 + w0 // 2 + 4 * (way > 0 or level), x1 + w1 // 2 + 4 * way
    y0, y1 = y0 + h0 * (way > 0 or level), y1 + h1 * (way < 0)
    middle = y0 + min(30, 14 + abs(x1 - x0) // 10) if level else (y0 + y1) // 2
    return (
        f"M{x0} {y0}C{x0} {middle} {x1} {middle} {x1} {y1}m-3 {-5 * way}l3 {5 * way}l3 {-5 * way}"
    )
