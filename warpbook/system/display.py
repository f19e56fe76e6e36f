"""Tables, notices and progress that read well in a notebook, on the site and in a terminal."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeVar

from warpbook.models.card_numbers import card_of
from warpbook.system import settings

T = TypeVar("T")
TRANSIENT = "warpbook_transient"  # output metadata: `record` does not store this output
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Shown:
    """Something with a plain-text form and an HTML form."""

    def html(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html()


@dataclass(frozen=True, repr=False)
class Notice(Shown):
    text: str

    def __str__(self) -> str:
        return self.text

    def html(self) -> str:
        style = "border-left: 4px solid #e69f00; padding: 0.3em 0.8em; white-space: pre-wrap"
        return f'<p style="{style}">{escape(self.text)}</p>'


@dataclass(frozen=True, repr=False)
class Stack(Shown):
    """Outputs, one below another. Each has `html()`."""

    parts: tuple[Any, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.parts))

    def html(self) -> str:
        return "".join(f"<div>{part.html()}</div>" for part in self.parts)


class Table(Shown):
    """Rows under headings, and a note, which may be a list of the numbers' origins.

    If the numbers are from several cards, a last column names each row's.
    """

    def __init__(
        self, headings: Sequence[str], rows: Iterable[Sequence[object]], note: object = ""
    ) -> None:
        self.headings = list(headings)
        self.rows = [list(row) for row in rows]
        self.note = "; ".join(dict.fromkeys(map(str, note if isinstance(note, list) else [note])))
        if any(len(row) != len(self.headings) for row in self.rows):
            raise ValueError(f"every row needs {len(self.headings)} cells, one for each heading")
        cards = [dict.fromkeys(filter(None, map(card_of, row))) for row in self.rows]
        if len(set().union(*cards)) > 1:
            self.headings.append("GPU")
            for row, own in zip(self.rows, cards, strict=True):
                row.append(", then ".join(own))

    def __str__(self) -> str:
        lines = [self.headings, *([figure_text(value) for value in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = [
            "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
            for line in lines
        ]
        return "\n".join([*text, self.note]).rstrip()

    def html(self) -> str:
        pad = "padding: 0.2em 0.7em"

        def row(tag: str, values: Sequence[object]) -> str:
            cells = (
                f'<{tag} style="{pad}; text-align: {"right" if i else "left"}">{text}</{tag}>'
                for i, text in enumerate(escape(figure_text(value)) for value in values)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(row("td", values) for values in self.rows)
        note = f'<p style="font-size: 0.85em">{escape(self.note)}</p>' if self.note else ""
        return (
            '<div style="overflow-x: auto"><table style="font-size: 1em; margin-left: 0">'
            f"<thead>{row('th', self.headings)}</thead><tbody>{body}</tbody></table>{note}</div>"
        )


def widget_view(widget: Any) -> dict[str, Any]:
    """The output that shows a live widget. Colab's ipywidgets 7 has no call that returns it."""
    return {WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def callout(parts: Iterable[str], colour: str) -> str:
    """HTML beside a coloured bar. The classes keep MathJax away from a $ in the user's text."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 4px solid {colour}; padding: 0.1em 0.8em">{"".join(parts)}</div>'
    )


def paragraph(text: str, style: str = "") -> str:
    """Text as HTML, with what is in backticks set as code."""
    pieces = escape(text).split("`")
    if len(pieces) % 2:  # the backticks pair up
        pieces = ["".join(f"<code>{p}</code>" if i % 2 else p for i, p in enumerate(pieces))]
    return f'<p style="margin: 0.3em 0{style}">{"`".join(pieces)}</p>'


def listing(text: str) -> str:
    return (
        text and f'<pre style="margin: 0; padding: 0.4em 0; overflow-x: auto">{escape(text)}</pre>'
    )


def figure_text(value: object) -> str:
    """Floats get three or more digits; NaN, an absent figure, gets a dash."""
    if isinstance(value, float):
        if math.isnan(value):
            return "-"
        if abs(value) >= 100:
            return f"{value:,.0f}"
        return f"{value:.1e}" if 0 < abs(value) < 1e-3 else f"{value:#.3g}".rstrip(".")
    return f"{value:,}" if type(value) is int or card_of(value) else str(value)


def progress(items: Iterable[T], total: int | None, doing: str) -> Iterator[T]:
    """Yield the items. Once that has taken a second, show a count, and remove it at the end."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    handle: Any = None

    def show(text: str) -> None:
        nonlocal handle
        if shell is None:
            if sys.stderr.isatty():
                print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
            return
        if settings.current().strict:  # nbval would count it as an output, on a slow machine only
            return
        handle = handle or sys.modules["IPython"].display.DisplayHandle()
        send = handle.update if shown else handle.display
        send({"text/plain": text} if text else {}, raw=True, metadata={TRANSIENT: True})

    shown = False
    due = time.monotonic() + 1
    try:
        for done, item in enumerate(items):
            if time.monotonic() > due:
                show(f"{doing}: {done}" + (f" of {total}" if total else ""))
                shown, due = True, time.monotonic() + 0.25
            yield item
    finally:
        if shown:
            show("")
