"""A Sphinx extension that gives a cell of the form `widgets.NAME(...)` its controls on the site."""

import ast
import gc
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri
from sphinx.util.typing import ExtensionMetadata

from warpbook import widgets
from warpbook.website import cells, frames

_CALL = re.compile(rf"^widgets\.({'|'.join(widgets.__all__)})\(.*\)\s*(#.*)?\Z", re.MULTILINE)


def add_scripts(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    calls = app.env.metadata[page]["explorers"] = {}
    for cell, code in cells.with_code(doctree):
        if call := _CALL.search(code.astext().rstrip()):
            folder = f"_frames/{page}/{len(calls)}"
            calls[folder] = call[0]
            script = relative_uri(f"{page}.html", f"{folder}/{frames.SCRIPT}")
            cell += nodes.raw("", f'<script defer src="{script}"></script>', format="html")


def draw_all(app: Sphinx, error: Exception | None) -> None:
    pages = () if error else app.env.metadata.values()
    calls = {Path(app.outdir, f): c for page in pages for f, c in page.get("explorers", {}).items()}
    with ProcessPoolExecutor(
        None, get_context("spawn"), gc.set_threshold, gc.get_threshold()
    ) as pool:
        list(pool.map(draw, calls.values(), calls))


def draw(source: str, folder: Path) -> None:
    """No notebook runs here, so an argument that is one of its variables is left at its default."""
    call = ast.parse(source, mode="eval").body
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
    args = [arg.value for arg in call.args if isinstance(arg, ast.Constant)]
    named = {str(k.arg): k.value.value for k in call.keywords if isinstance(k.value, ast.Constant)}
    frames.write(getattr(widgets, call.func.attr)(*args, **named), folder)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("doctree-read", add_scripts)
    app.connect("build-finished", draw_all)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
