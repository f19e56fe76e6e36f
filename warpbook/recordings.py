"""Recordings on disk: `<folder>/<card>/<kind>-<key>.json`."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from warpbook import paths
from warpbook.errors import RecordingError
from warpbook.models.hardware import Gpu
from warpbook.system import installation
from warpbook.system.files import write_whole

FORMAT = 1


@dataclass(frozen=True)
class Recording:
    name: str  # <kind>-<key>
    about: str  # for people
    date: str  # UTC, in ISO 8601
    gpu: Gpu
    software: dict[str, str]
    data: Any
    row_keys: Sequence[Any] = ()  # nested as the data is: a hash of what decides each row


def digest(material: object) -> str:
    return hashlib.sha256(json.dumps(material, sort_keys=True).encode()).hexdigest()[:16]


def course_folder() -> Path:
    return paths.root() / "recordings"


def own_folder() -> Path:
    return course_folder() / "mine"


def path_for(folder: Path, gpu: Gpu, name: str) -> Path:
    card = re.sub(r"[^a-z0-9]+", "-", gpu.name.lower().removeprefix("nvidia")).strip("-")
    return folder / card / f"{name}.json"


def find(name: str) -> list[Path]:
    """Every card's recording of this name: the user's own first, then the fullest set's."""
    if paths.find_root() is None:
        return []

    def fullest_first(folder: Path) -> list[Path]:
        found = folder.glob(f"*/{name}.json")
        return sorted(found, key=lambda path: (-len(list(path.parent.iterdir())), path))

    return fullest_first(own_folder()) + fullest_first(course_folder())


def with_rows(kind: str, row_keys: Sequence[Any]) -> Iterator[Recording]:
    """Each recording that has all these rows, cut down to them. A card's shortest is first."""
    for _, files in groupby(find(f"{kind}-*"), key=lambda path: path.parent):
        runs = []
        for path in files:
            with suppress(RecordingError):  # the call that asks for it by name reports the damage
                runs.append(load(path))
        for run in sorted(runs, key=lambda run: len(run.row_keys)):
            if (rows := _picked(row_keys, run.row_keys, run.data)) is not None:
                yield replace(run, data=rows, row_keys=row_keys)


def _picked(wanted: Sequence[Any], keys: Sequence[Any], data: Any) -> Any:
    """The data under the wanted keys, or None. A group's rows all come from one group."""
    if isinstance(wanted, str):
        return data if wanted == keys else None
    if not keys:
        return None
    rows = []
    for each in wanted:
        found = (_picked(each, *pair) for pair in zip(keys, data, strict=True))
        if (row := next((row for row in found if row is not None), None)) is None:
            return None
        rows.append(row)
    return rows


def in_course() -> list[Path]:
    return sorted(course_folder().glob("*/*.json"))


def save(recording: Recording, folder: Path) -> None:
    fields = {"format": FORMAT, **asdict(recording), "checksum": digest(recording.data)}
    data = fields.pop("data")
    if not recording.row_keys:
        del fields["row_keys"]
    lines = [f" {json.dumps(name)}: {json.dumps(value)}," for name, value in fields.items()]
    # One row a line keeps the file short, and its history readable.
    if isinstance(data, list):
        body = "[\n" + ",\n".join(f"  {json.dumps(row, allow_nan=False)}" for row in data) + "\n ]"
    else:
        body = json.dumps(data, allow_nan=False)
    content = "\n".join(["{", *lines, f' "data": {body}', "}\n"])
    write_whole(path_for(folder, recording.gpu, recording.name), content)


def load(path: Path) -> Recording:
    def damaged(how: str) -> RecordingError:
        return RecordingError(
            f"the recording {path} is damaged: {how}. {installation.how_to_restore()}. If it is "
            f"your own, delete it and run `{installation.command('record --mine')}` on a GPU."
        )

    try:
        fields = json.loads(path.read_bytes())
    except ValueError as error:
        raise damaged(f"it is cut short, or is not JSON ({error})") from None
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise damaged("it has no format version")
    if version > FORMAT:
        raise RecordingError(
            f"the recording {path} has format {version}, and this Warpbook reads up to {FORMAT}: "
            "update the course (`git pull`, or install a newer package)"
        )
    try:
        recording = Recording(
            fields["name"],
            fields["about"],
            fields["date"],
            Gpu(**fields["gpu"]),
            fields["software"],
            fields["data"],
            fields.get("row_keys", ()),
        )
        intact = fields["checksum"] == digest(recording.data)
        fits = not recording.row_keys or _shape(recording.row_keys) == _shape(recording.data)
    except (KeyError, TypeError) as error:
        raise damaged(f"a field is missing or wrong ({error})") from None
    if not intact:
        raise damaged("its numbers do not match its checksum")
    if not fits:
        raise damaged("its row_keys do not match its rows")
    if recording.name != path.stem:
        raise damaged(f"it was saved as {recording.name}.json")
    return recording


def _shape(nested: Any) -> Any:
    return list(map(_shape, nested)) if isinstance(nested, list) else None
