"""Source code, diffs and SASS, highlighted in a way that JupyterLab and the site both keep."""

import difflib
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CudaLexer

from warpbook.display import Shown
from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel

_PAPER = (
    "background-color: #f8f8f8; color: #222222; padding: 0.6em; margin: 0; line-height: 1.35; "
    "font-size: 13px; overflow-x: auto; white-space: pre"
)
_MARKS = {"+": "#d3eafa", "-": "#fde3c4"}  # blue and orange, rather than green and red


@dataclass(frozen=True, repr=False)
class Listing(Shown):
    text: str
    markup: str

    def __str__(self) -> str:
        return self.text

    def html(self) -> str:
        return self.markup


def source(kernel: Kernel, start: str = "", stop: str = "") -> Listing:
    """The kernel's source, from the line that holds `start` to just before the one with `stop`."""
    text = "\n".join(_excerpt(kernel, start, stop))
    return Listing(text, _titled(kernel.filename, "\n".join(_coloured(text))))


def diff(old: Kernel, new: Kernel, start: str = "", stop: str = "") -> Listing:
    """What changes from one kernel to the next, optionally within the same excerpt of both."""
    before, after = (_excerpt(kernel, start, stop) for kernel in (old, new))
    changes = list(difflib.unified_diff(before, after, n=2, lineterm=""))[3:]
    lines = ["  ..." if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in changes]
    painted = [
        f'<span style="background-color: {_MARKS[line[0]]}">{line[:2]}{code}</span>'
        if line[0] in _MARKS
        else line[:2] + code
        for line, code in zip(lines, _coloured("\n".join(x[2:] for x in lines)), strict=False)
    ]
    title = f"- {old.filename}   + {new.filename}"
    return Listing("\n".join(lines), _titled(title, "\n".join(painted) or "no difference"))


def side_by_side(columns: Mapping[str, object]) -> Listing:
    """Plain text, such as SASS, in titled columns."""
    cells = "".join(
        f'<div style="flex: 1; min-width: 22em">{_titled(title, escape(str(text)))}</div>'
        for title, text in columns.items()
    )
    plain = "\n\n".join(f"{title}\n{text}" for title, text in columns.items())
    return Listing(plain, f'<div style="display: flex; flex-wrap: wrap; gap: 0.6em">{cells}</div>')


def _excerpt(kernel: Kernel, start: str, stop: str) -> list[str]:
    if not isinstance(kernel, Kernel):
        raise WarpbookError(f"a listing shows a Kernel, but got a {type(kernel).__name__}")
    lines = kernel.source.strip("\n").splitlines()

    def find(marker: str, after: int) -> int:
        for number in range(after, len(lines)):
            if marker in lines[number]:
                return number
        raise WarpbookError(f"{kernel.filename} has no line that holds {marker!r}")

    first = find(start, 0)
    last = find(stop, first + 1) if stop else len(lines)
    return textwrap.dedent("\n".join(lines[first:last])).rstrip().splitlines()


def _coloured(code: str) -> list[str]:
    formatter = HtmlFormatter(nowrap=True, noclasses=True, style="default")
    return str(highlight(code, CudaLexer(stripnl=False), formatter)).splitlines()


def _titled(title: str, body: str) -> str:
    return f'<div><b>{escape(title)}</b><pre style="{_PAPER}">{body}</pre></div>'
