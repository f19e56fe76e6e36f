"""`record`: the only command that writes recordings or notebooks."""

from collections.abc import Sequence
from typing import Any

from warpbook import recordings
from warpbook.cli import beyond_notebooks, notebooks
from warpbook.errors import WarpbookError
from warpbook.measuring.origin import utc_now
from warpbook.system import as_card, device, settings
from warpbook.system.files import write_whole
from warpbook.system.stills import keep_stills


def record(names: Sequence[str], force: bool, mine: bool, prune: bool) -> None:
    import nbformat

    if prune and names:
        raise WarpbookError("--prune has to see what every notebook uses: name no notebook")
    as_card.refuse_to_record()
    chosen = notebooks.choose(names)
    device.cupy()
    variables = {
        settings.REQUIRE_GPU: 1,
        settings.STRICT: 1,
        settings.RECORD_INTO: recordings.own_folder() if mine else recordings.course_folder(),
        settings.RECORD_AFTER: utc_now() if force else "",
    }
    used: set[str] = set()
    with settings.changed(variables):
        settings.current()  # refuses a forced replay before any notebook starts
        for path in chosen:
            before = path.read_bytes()
            notebook, keys = notebooks.execute(path)
            used |= keys
            if mine:
                continue
            if path.read_bytes() != before:
                raise WarpbookError(f"{path.name} was saved while it ran, so it is left as it is")
            write_whole(path, nbformat.writes(for_storage(notebook, keys)) + "\n")
        if not names:
            used |= beyond_notebooks.obtain_all(for_course=prune or not mine)
    if prune:
        for path in recordings.in_course():
            if path.stem not in used:
                print(f"deleting {path.parent.name}/{path.name}")
                path.unlink()


def for_storage(notebook: Any, keys: set[str]) -> Any:
    """The executed notebook, as the course keeps it."""
    keep_stills(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}  # where the site looks for it
    notebook.metadata["warpbook"] = {"recordings": sorted(keys)}
    notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    return notebook
