"""The report: one HTML file that needs nothing else. The template escapes all that it is given."""

import difflib
import itertools
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import jinja2

from warpbook.drawing.picture import Picture
from warpbook.errors import WarpbookError
from warpbook.lessons.capstone import attempts, figures, rubric
from warpbook.lessons.capstone.attempts import MODEL, STUDENT, Attempt
from warpbook.lessons.capstone.exercise import CapstoneExercise
from warpbook.lessons.capstone.worklog import Contents
from warpbook.system.files import Receipts, digest, plain

_MARKS = {"+": "added", "-": "removed"}


def picture(operator: CapstoneExercise, contents: Contents) -> Picture:
    """Both tracks by time, where there are times, and by estimate or, with none, by traffic."""
    logged = contents.attempts
    tracks = {track: attempts.lineage(logged, track) for track in (STUDENT, MODEL)}
    gpu = next((each.gpu for each in reversed(logged) if each.seconds), "")
    panels = []
    if gpu:
        times = {
            each.number: each.seconds * 1e6 for each in logged if each.seconds and each.gpu == gpu
        }
        panels.append(figures.Panel("time, µs", f"{operator.large}, timed on {gpu}", times))
    if guessed := attempts.estimated(logged):
        micros = {each.number: (each.estimate or 0) * 1e6 for each in guessed}
        origin = f"{operator.large}, estimated for the {guessed[0].estimated_for}, not measured"
        panels.append(figures.Panel("estimate, µs", origin, micros, is_estimate=True))
    else:
        counts = {e.number: float(e.traffic) for e in logged if e.passed and e.traffic}
        origin = f"{operator.small[0]}, counted in the emulator"
        panels.append(figures.Panel("traffic", origin, counts))
    numbers = {track: [each.number for each in line] for track, line in tracks.items()}
    return figures.tracks(numbers, {each.number for each in logged if not each.passed}, panels)


def render(operator: CapstoneExercise, contents: Contents) -> str:
    logged = contents.attempts
    tracks = {track: attempts.lineage(logged, track) for track in (STUDENT, MODEL)}
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(
        operator=operator,
        contents=contents,
        tracks={name: [each for each in logged if each.track == name] for name in tracks},
        best={name: attempts.best(line) for name, line in tracks.items()},
        handed_over=attempts.handed_over(logged),
        changes={
            each.number: _changes(each, line)
            for name, line in tracks.items()
            for each in line
            if each.track == name
        },
        timed=any(each.seconds for each in logged),
        about_estimates=attempts.ABOUT_ESTIMATES if attempts.estimated(logged) else "",
        picture=picture(operator, contents),
        questions=rubric.QUESTIONS,
        criteria=rubric.criteria(contents),
    )


def _changes(attempt: Attempt, line: list[Attempt]) -> tuple[int, list[tuple[str, str]]] | None:
    """The attempt that it is a change to, and each line of the diff with its class."""
    before = attempts.nearest(attempt, line)
    if before is None or not attempt.source:
        return None
    old, new = (each.source.strip("\n").split("\n") for each in (before, attempt))
    lines = list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]
    return before.number, [(_MARKS.get(each[0], ""), each) for each in lines]


def save(page: str, wanted: Path) -> Path:
    """It replaces only a report that nobody has edited. Otherwise it takes the next free name."""
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    names, content = itertools.chain([wanted], others), _sealed(page.encode())
    try:
        return next(path for path in names if _Seal().save_unless_edited(path, content))
    except OSError as error:
        raise WarpbookError(f"cannot save {wanted}: {error.strerror}") from None


def _sealed(page: bytes) -> bytes:
    return page + f"\n<!-- {digest(page)} -->\n".encode()


class _Seal(Receipts):
    """A report may be saved anywhere, so it carries its receipt in its last line."""

    def find(self, path: Path, content: bytes) -> str | None:
        found = plain(content)
        return "" if found == _sealed(found.rpartition(b"\n<!-- ")[0]) else None

    def keep(self, path: Path, notes: Mapping[str, str]) -> None:
        """There is nothing to write but the report."""
