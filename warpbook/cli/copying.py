"""`init`: copies the course into a folder, and later updates all that nobody has edited there."""

import json
import os
import shlex
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from warpbook.cli import course_files, withholding
from warpbook.cli.course_files import Files
from warpbook.errors import WarpbookError
from warpbook.judge.task import FOLDER
from warpbook.system import installation
from warpbook.system.files import Receipts, digest, write_whole

RECEIPT = ".warpbook-init.json"  # a digest of each file as `init` wrote it
_SCRIPT = "course"
_EXERCISES, _FORMER_STARTERS = f"{FOLDER.as_posix()}/", "workshops/starters/"
_SCRIPT_TEXT = b"""\
#!/bin/sh
# Lets `./course COMMAND`, as the notebooks and the manual write it, work in this copy too.
WARPBOOK_ROOT=$(cd "$(dirname "$0")" && pwd) exec warpbook "$@"
"""
_KEPT = {
    "moved": f"these starters have your edits, and have moved here from {_FORMER_STARTERS}",
    "edited": "these have your edits, and are kept",
    "behind": "these differ from this release, and are kept; for its version of one, rename yours "
    "and run init again",
    "dropped": "these are no longer part of this copy, but have your edits, and are kept",
}


@dataclass
class _Copy(Receipts):
    """The receipts of all its files are in one list, which is saved before and after the work."""

    folder: Path
    solutions: bool
    written: dict[str, str]  # by name: a digest or, until the file has been dealt with, several

    def find(self, path: Path, content: bytes) -> str | None:
        return "" if digest(content) in self.written.get(self._name(path), "") else None

    def keep(self, path: Path, notes: Mapping[str, str]) -> None:
        self.written[self._name(path)] = " ".join(notes)

    def is_edited(self, path: Path) -> bool:
        return self.is_blocked(path) or super().is_edited(path)

    def is_blocked(self, path: Path) -> bool:
        """Whether a link or a file stands where one of its folders belongs."""
        parents = (self.folder / each for each in path.relative_to(self.folder).parents[:-1])
        return any(each.is_symlink() or (each.exists() and not each.is_dir()) for each in parents)

    def save_list(self) -> None:
        receipt = {"solutions": self.solutions, "files": self.written}
        write_whole(self.folder / RECEIPT, json.dumps(receipt, indent=1) + "\n")

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def init(folder: Path, solutions: bool | None) -> None:
    """With `solutions` as None, a folder stays as it was made."""
    folder = folder.expanduser()
    _check(folder)
    before, had_solutions = _read_receipt(folder / RECEIPT)
    solutions = had_solutions if solutions is None else solutions
    shared = not before and folder.is_dir() and any(folder.iterdir())
    files = _release(solutions)

    copy = _Copy(folder, solutions, dict(before))
    moves = _starters_to_move(copy, files)
    before |= {name: before[old] for name, old in moves.items() if old in before}
    for name, content in files.items():  # if init is killed, the next one knows either content
        copy.written[name] = f"{before.get(name, '')} {digest(content)}"
    copy.save_list()
    for name, old in moves.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / old).rename(folder / name)
    outcomes = defaultdict(list)
    for name in sorted({*files, *copy.written}):
        how = _settle(copy, name, files.get(name), before.get(name, ""))
        outcomes[how].append(name)
        if name in moves and how in _KEPT:
            outcomes["moved"].append(name)
    copy.save_list()

    done = [f"{len(outcomes[how])} {how}" for how in ("added", "updated", "removed", "unchanged")]
    which = "with" if solutions else "without"
    print(f"The course is in {folder}, {which} its solutions. Files: {', '.join(done)}.")
    if shared:
        print("The folder was not empty. All that it held is as it was.")
    for how, heading in _KEPT.items():
        if outcomes[how]:
            print(f"{heading.capitalize()}:", *outcomes[how], sep="\n  ")
    if any((folder / _FORMER_STARTERS).glob("[!.]*")):
        print(f"Nothing reads {_FORMER_STARTERS} now: a starter belongs in {_EXERCISES}.")
    if not solutions and (folder / withholding.FOLDER).exists():
        print(f"{withholding.FOLDER} still holds files that are yours: do not hand it out.")
    for name in () if solutions else withholding.definitions_left_out(outcomes["behind"]):
        print(f"{name} is yours, and may give answers away: read it before you hand it out.")
    first = "" if installation.is_package() else "install the package, then "
    print(f"Next: {first}cd {shlex.quote(str(folder))} && warpbook lab")


def _check(folder: Path) -> None:
    nearest = next(filter(os.path.lexists, (folder, *folder.absolute().parents)))
    if not nearest.is_dir():
        raise WarpbookError(f"{nearest} exists and is not a folder: give init another name")
    if (folder / "warpbook" / "cli").is_dir() and (folder / "_toc.yml").is_file():
        raise WarpbookError(f"{folder} is a clone of the course: update it with `git pull`")
    source, place = installation.originals(), folder.resolve()
    if place == source or any(place.is_relative_to(source / part) for part in course_files.parts()):
        raise WarpbookError(f"{folder} is among the files that init copies: choose another folder")


def _read_receipt(path: Path) -> tuple[dict[str, str], bool]:
    try:
        receipt = json.loads(path.read_bytes())
        written = {name: str(digests) for name, digests in dict(receipt["files"]).items()}
        solutions = bool(receipt["solutions"])
        if any(name.startswith("/") or ".." in PurePosixPath(name).parts for name in written):
            raise ValueError("it names a file outside the folder")
    except FileNotFoundError:
        return {}, True
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WarpbookError(
            f"init's list of files, {path}, is damaged ({error}). Delete it, and run init again "
            "with --solutions or --no-solutions: every file that differs is then kept"
        ) from None
    return written, solutions


def _release(solutions: bool) -> Files:
    source = installation.originals()
    files = course_files.read(source, course_files.parts()) | {_SCRIPT: _SCRIPT_TEXT}
    if solutions:
        return files
    files = withholding.with_current_estimates(files, source)
    return withholding.without_solutions(files) | withholding.definitions_left_out(files)


def _starters_to_move(copy: _Copy, files: Files) -> dict[str, str]:
    """The former name of each starter that is still in its former place, by its new name."""
    moves = {}
    for name in (name for name in files if name.startswith(_EXERCISES)):
        old = name.replace(_EXERCISES, _FORMER_STARTERS)
        source, target = copy.folder / old, copy.folder / name
        is_free = not (os.path.lexists(target) or copy.is_blocked(target))
        if is_free and os.path.lexists(source) and not copy.is_blocked(source):
            moves[name] = old
    return moves


def _settle(copy: _Copy, name: str, wanted: bytes | None, before: str) -> str:
    """Bring one file into line if nobody has edited it, and say how."""
    path = copy.folder / name
    if wanted is None:
        if copy.is_edited(path):
            return "dropped"
        existed = path.exists()
        path.unlink(missing_ok=True)
        del copy.written[name]
        with suppress(OSError):  # up to the first folder that holds something else
            for parent in PurePosixPath(name).parents[:-1]:
                (copy.folder / parent).rmdir()
        return "removed" if existed else "absent"

    if copy.is_edited(path):
        copy.written[name] = before  # the version that was edited
        if not before:
            del copy.written[name]
        return "edited" if before.split()[:1] == [digest(wanted)] else "behind"
    now = digest(path.read_bytes()) if path.exists() else None
    copy.save_unless_edited(path, wanted)
    if name == _SCRIPT and not os.access(path, os.X_OK):
        path.chmod(0o755)
    return "added" if now is None else "unchanged" if now == digest(wanted) else "updated"
