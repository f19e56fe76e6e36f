"""`lab` and `build`: the two ways to read the course."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from warpbook import paths
from warpbook.cli import notebooks
from warpbook.errors import UnavailableError, WarpbookError

# What a browser fetches unasked. An <a href> is only a link.
_OUTSIDE = re.compile(
    r"""(?:<(?:script|img|iframe|source)\b[^>]*\bsrc=|<link\b[^>]*\bhref=|url\(|@import\s+)"""
    r"""["']?((?:https?:)?//[^"')\s>]+)"""
)


def lab(options: Sequence[str]) -> None:
    _need("jupyterlab")
    root = paths.root()
    first = notebooks.in_book()[0].relative_to(root).as_posix()
    ours = {
        "--LabApp.default_url": f"/lab/tree/{first}",
        # No news pop-up, and no scrolling past the end, which can leave a slide off the screen.
        "--LabApp.app_settings_dir": Path(__file__).with_name("lab_settings"),
    }
    given = {option.partition("=")[0] for option in options}
    command = [sys.executable, "-m", "jupyterlab", *options]
    command += [f"{name}={value}" for name, value in ours.items() if name not in given]
    if os.geteuid() == 0 and "--allow-root" not in given:  # as in most containers
        command.append("--allow-root")
    os.chdir(root)
    os.execv(sys.executable, command)


def build() -> None:
    _need("jupyter_book")
    root = paths.root()
    site = root / "_build" / "html"
    for stale in (site, site.with_name(".doctrees")):  # Sphinx warns only about what it rereads
        shutil.rmtree(stale, ignore_errors=True)
    run = "from jupyter_book.cli.main import main; main()"
    if subprocess.call([sys.executable, "-c", run, "build", "-W", "--keep-going", "-q", root]):
        raise WarpbookError("the site did not build: the warnings above count as errors")
    if outside := outside_requests(site):
        raise WarpbookError("\n  ".join(["the site would fetch from the network:", *outside]))
    print(f"the site is at {site / 'index.html'}")


def outside_requests(site: Path) -> list[str]:
    return [
        f"{path.relative_to(site)}: {address}"
        for pattern in ("*.html", "*.css")
        for path in sorted(site.rglob(pattern))
        for address in _OUTSIDE.findall(path.read_text(encoding="utf-8", errors="replace"))
    ]


def _need(module: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UnavailableError(
            f"{module} is not installed: use ./course, or `pip install -r requirements.txt`"
        )
