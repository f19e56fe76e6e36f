"""`lab` and `build`: the two ways to read the course."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from warpbook import paths
from warpbook.cli import colab_edition, course_files, notebooks, site_config, withholding
from warpbook.cli.course_files import Files
from warpbook.errors import UnavailableError, WarpbookError
from warpbook.system import installation, settings
from warpbook.system.files import write_whole
from warpbook.website import repository

# What a browser fetches unasked. An <a href> is only a link.
_OUTSIDE = re.compile(
    r"""(?:<(?:script|img|iframe|source)\b[^>]*\bsrc=|<link\b[^>]*\bhref=|url\(|@import\s+)"""
    r"""["']?((?:https?:)?//[^"')\s>]+)"""
)


def lab(options: Sequence[str]) -> None:
    need("jupyterlab")
    root = paths.root()
    first = notebooks.in_book()[0].relative_to(root).as_posix()
    ours = {
        "--LabApp.default_url": f"/lab/tree/{first}",
        # No news pop-up, and no scrolling past the end, which can leave a slide off the screen.
        "--LabApp.app_settings_dir": Path(__file__).with_name("lab_settings"),
        # A wheel installs the extensions where JupyterLab looks, but a clone is not installed.
        "--LabApp.extra_labextensions_path": Path(paths.__file__).with_name("labextensions"),
        "--ContentsManager.pre_save_hook": "warpbook.system.stills.before_saving",
    }
    given = {option.partition("=")[0] for option in options}
    command = [sys.executable, "-m", "jupyterlab", *options]
    command += [f"{name}={value}" for name, value in ours.items() if name not in given]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in given:
        command.append("--allow-root")  # most containers run as root
    os.chdir(root)
    os.execv(sys.executable, command)


def build(solutions: bool = True) -> None:
    need("jupyter_book", "site")
    root = paths.root()
    config = site_config.read(root)
    address = repository.find(root, config.get("repository"))
    site, for_colab = root / "_build" / "html", root / "_build" / "colab"
    # Sphinx warns only about what it rereads, and keeps the pictures of pages that have gone.
    for stale in (site, for_colab, site.with_name(".doctrees"), site.with_name("jupyter_execute")):
        shutil.rmtree(stale, ignore_errors=True)
    course = course_files.of(root)
    if not solutions:
        course = withholding.without_solutions(withholding.with_current_estimates(course, root))
    with tempfile.TemporaryDirectory() as folder:
        source = root if solutions else _write(course, Path(folder, "book"))
        configured = Path(folder, "config.yml")
        write_whole(configured, site_config.with_address(config, address))
        _run_jupyter_book(source, configured, root)
    if outside := outside_requests(site):
        raise WarpbookError("\n  ".join(["the site would fetch from the network:", *outside]))
    print(f"the site is at {site / 'index.html'}")
    if address and address.on_github:
        _write(colab_edition.files(course, address, solutions), for_colab)
        print(
            f"its Colab buttons work once {for_colab} is the branch {repository.COLAB_BRANCH} of "
            f"{address.url}: see docs/setup.md"
        )
    else:
        print("it has no Colab buttons, which need a repository on GitHub: see docs/setup.md")


def _write(files: Files, folder: Path) -> Path:
    for name, content in files.items():
        write_whole(folder / name, content)
    return folder


def _run_jupyter_book(source: Path, config: Path, output: Path) -> None:
    # Sphinx and Matplotlib make objects by the million, and the collector would keep walking them.
    run = "import gc; gc.set_threshold(50_000); from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", run, "build", "-W", "--keep-going", "-q"]
    with settings.changed({settings.ROOT: source}):
        if subprocess.call([*command, "--config", config, "--path-output", output, source]):
            raise WarpbookError("the site did not build: the warnings above count as errors")


def outside_requests(site: Path) -> list[str]:
    return [
        f"{path.relative_to(site)}: {address}"
        for pattern in ("*.html", "*.css")
        for path in sorted(site.rglob(pattern))
        for address in _OUTSIDE.findall(path.read_text(encoding="utf-8", errors="replace"))
    ]


def need(module: str, extra: str = "") -> None:
    if importlib.util.find_spec(module) is None:
        remedy = (
            f"run `{installation.installer(extra)}`"
            if installation.is_package()
            else "use ./course, or `pip install -r requirements.txt`"
        )
        raise UnavailableError(f"{module} is not installed: {remedy}")
