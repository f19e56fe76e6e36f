"""`--no-solutions`: a course's files without solutions/, and without all that leads there."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from warpbook.cli import solution_cells
from warpbook.cli.course_files import Files
from warpbook.compiler import text
from warpbook.cuda_cells import syntax
from warpbook.errors import WarpbookError
from warpbook.judge import yardsticks
from warpbook.system import settings

FOLDER = "solutions/"
NOTICE = "*This copy of the course has no solutions, so this cell is not run:*"
_TARGET = r"\((?:\.\.?/)*solutions/[^)]*\)"
_POINTER = re.compile(rf"The \[explained solution\]{_TARGET} is for afterwards")
_LINK = re.compile(rf"\[([^\]\n]*)\]{_TARGET}")
_DEFINITION = re.compile(r"workshops/exercises/([a-z0-9_]+)\.py")
_FORWARDING = '''\
"""This copy has no solutions. The definition gives answers away, so it stays in the package."""

from warpbook.exercises import packaged

EXERCISE = packaged("{name}")
'''


def without_solutions(files: Files) -> Files:
    """A file that never mentions them stays as it is, byte for byte."""
    kept = {name: content for name, content in files.items() if not name.startswith(FOLDER)}
    editors = {".ipynb": _notebook, ".md": _prose}
    for name, content in kept.items():
        edit = _contents if name == "_toc.yml" else editors.get(Path(name).suffix)
        if edit and b"solutions" in content:
            try:
                kept[name] = edit(text.decode(content)).encode()
            except (ValueError, KeyError, TypeError, yaml.YAMLError) as error:
                raise WarpbookError(f"cannot take the solutions out of {name}: {error}") from None
    return kept


def with_current_estimates(files: Files, root: Path) -> Files:
    """Once the solutions are gone, nothing can tell that an estimate of one is stale."""
    if yardsticks.FILE not in files:
        return files
    with settings.changed({settings.ROOT: root}):
        return files | {yardsticks.FILE: yardsticks.file_text(afresh=False).encode()}


def definitions_left_out(names: Iterable[str]) -> Files:
    """What stands in for each definition, which holds a worksheet's answers or a kernel's hints."""
    found = filter(None, map(_DEFINITION.fullmatch, names))
    return {each[0]: _FORWARDING.format(name=each[1]).encode() for each in found}


def _prose(markdown: str) -> str:
    markdown = _POINTER.sub("The explained solution (not in this copy) is for afterwards", markdown)
    return _LINK.sub(r"\1 (not in this copy)", markdown)


def _contents(toc: str) -> str:
    def pruned(node: Any) -> Any:
        """None for a solution's page, and for a part that held nothing else."""
        if isinstance(node, list):
            return [child for child in map(pruned, node) if child is not None] or None
        if not isinstance(node, dict):
            return node
        page = str(node.get("file") or node.get("glob") or "")
        left = {key: new for key, value in node.items() if (new := pruned(value)) is not None}
        emptied = not page and "root" not in node and len(left) < len(node)
        return None if page.startswith(FOLDER) or emptied else left

    return str(yaml.safe_dump(pruned(yaml.safe_load(toc)), sort_keys=False, allow_unicode=True))


def _notebook(source: str) -> str:
    """A cell that needs a solution becomes text, and loses the output that came from one."""
    notebook = json.loads(source)
    cells = notebook["cells"]
    code = {i: "".join(c["source"]) for i, c in enumerate(cells) if c["cell_type"] == "code"}
    for i in solution_cells.needing(code):
        slides = {key: value for key, value in cells[i]["metadata"].items() if key == "slideshow"}
        language = "cuda" if syntax.split(code[i]) else "python"
        cells[i] = {key: value for key, value in cells[i].items() if key == "id"} | {
            "cell_type": "markdown",
            "metadata": slides,
            "source": f"{NOTICE}\n\n````{language}\n{code[i]}\n````",
        }
    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = _prose("".join(cell["source"])).splitlines(keepends=True)
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
