"""`check`: judges one answer, or every solution."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warpbook import paths
from warpbook.errors import DefinitionError
from warpbook.judge import catalogue, checking, yardsticks
from warpbook.system import settings
from warpbook.system.files import write_whole


def check(name: str, file: Path | None, list_names: bool, solutions: bool, estimates: bool) -> int:
    if estimates:
        renew_estimates()
        return 0
    if list_names:
        print(*catalogue.suffixes(), sep="\n")
        return 0
    if solutions:
        paths.require_solutions()
        return every_exercise()
    verdict = checking.check(name, file)
    print(verdict)
    return 0 if verdict.passed else 1


def renew_estimates() -> None:
    paths.require_solutions()
    write_whole(paths.root() / yardsticks.FILE, yardsticks.file_text(afresh=True))
    print(f"{yardsticks.FILE} has the estimates of every solution and starter.")


def every_exercise() -> int:
    """Load each definition, and judge its solution. An instructor's exercise need not have one."""
    failed = []
    for name in catalogue.suffixes():
        try:
            task = catalogue.find(name)
            if task.solution.exists():
                print(verdict := checking.check(task, task.solution), flush=True)
                failed += [] if verdict.passed else [name]
        except DefinitionError as error:
            print(f"{name}: error: {error}", flush=True)
            failed.append(name)
    if failed:
        print(f"These exercises need mending: {', '.join(failed)}")
    return 1 if failed else 0


@contextmanager
def work_set_aside() -> Iterator[None]:
    """For a while, give this process and those that it starts an empty work/ of their own."""
    with (
        tempfile.TemporaryDirectory() as parent,
        settings.changed({settings.WORK: Path(parent, "work")}),
    ):
        yield
