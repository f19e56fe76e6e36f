"""Decides where a number comes from: this GPU, a recording, or nowhere."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from warpbook import recordings
from warpbook.errors import RecordingError, UnavailableError
from warpbook.models.card_numbers import of_card
from warpbook.models.hardware import Gpu
from warpbook.recordings import Recording
from warpbook.system import device, gpu_lock, settings, shortfalls
from warpbook.system.display import Shown, Table
from warpbook.system.installation import command

N = TypeVar("N", int, float)


@dataclass(frozen=True)
class Origin:
    gpu: Gpu | None  # None when there are no numbers
    date: str = ""  # of the recording; empty when measured now
    why_not_live: str = ""  # when that is worth saying
    spoiled: bool = False  # perhaps, since it was not measured in a turn of its own
    left_out: tuple[str, ...] = ()  # the labels of the candidates that could not run here
    wanted: Gpu | None = None  # with no numbers: the card of those that they would stand beside
    is_part: bool = False  # its rows were picked from the recording of another call
    request: "Request | None" = field(default=None, compare=False, repr=False)
    estimable: bool = False  # with no numbers, its result's table shows estimates

    @property
    def card(self) -> Gpu:
        """That of the numbers or, with none, of those that would stand beside them."""
        return self.gpu or self.wanted or this_gpu()

    def mark(self, number: N) -> N:
        """The number, marked as this card's."""
        return of_card(number, self.gpu.name if self.gpu else "")

    def __str__(self) -> str:
        if self.gpu is None:
            lead = (
                "This could not be measured" if device.has_gpu() else "Measuring this needs a GPU"
            )
            return (
                f"{lead}: {self.why_not_live}, and no recording matches. One recorded run must "
                "hold every candidate, with its exact code, at every size; undoing an edit brings "
                "it back."
            )
        if not self.date:
            doubt = " (perhaps spoiled: the GPU was shared)" if self.spoiled else ""
            lacks = f", without {', '.join(map(repr, self.left_out))}, which it cannot run"
            return f"measured now on {self.gpu.name}{lacks * bool(self.left_out)}{doubt}"
        because = f" (not live: {self.why_not_live})" if self.why_not_live else ""
        part = "part of a run " * self.is_part
        return f"{part}recorded on {self.gpu.name}, {self.date}{because}"


@dataclass(frozen=True)
class Request:
    kind: str
    method: int  # raise it by hand when a change to the measuring code changes the numbers
    decided_by: object  # JSON: everything else that the numbers depend on
    about: str
    feature: str = "timing"  # its name for --allow-replay
    queued: bool = True  # it runs something on the GPU, and so waits for its turn
    row_keys: Sequence[Any] = ()  # as a Recording's. With them, part of another run can serve

    @cached_property
    def name(self) -> str:
        return f"{self.kind}-{recordings.digest([self.method, self.decided_by])}"

    def replays(self) -> Iterator[Recording]:
        """What can be replayed, best first: this very call, then its rows within other calls."""
        yield from map(recordings.load, recordings.find(self.name))
        if self.row_keys:
            parts = recordings.with_rows(self.kind, self.row_keys)
            yield from (each for each in parts if each.name != self.name)

    def is_recorded(self) -> bool:
        return any(self.replays())


def obtain(request: Request, run: Callable[[], Any]) -> tuple[Any, Origin]:
    """The request's data, from `run` on a GPU or else from a recording; None with neither."""
    now = settings.current()
    data, origin = _choose(request, run, now)
    if now.key_log:
        how = "needing a GPU" if origin.gpu is None else "recorded" if origin.date else "live"
        with now.key_log.open("a", encoding="utf-8") as log:
            print(request.name, how, file=log)
    return data, origin


def _choose(request: Request, run: Callable[[], Any], now: settings.Settings) -> tuple[Any, Origin]:
    reason = f"{settings.REPLAY} is set" if now.replay else device.why_no_gpu()
    remark = ""
    if reason is None:
        try:
            if now.record_into:
                return _replayed(request, _record(request, run, now.record_into, now.record_after))
            data, warning = _in_turn(request, run)
            if warning:
                print(f"warning: {warning}", file=sys.stderr)
            return data, Origin(device.local_gpu(), spoiled=bool(warning), request=request)
        except UnavailableError as error:
            reason = remark = str(error)
        shortfalls.free_memory()

    if now.requires(request.feature):
        raise UnavailableError(
            f"the GPU is required, but {reason}. To let this one feature use a recording, pass "
            f"--allow-replay={request.feature}"
        )
    if found := next(request.replays(), None):
        return _replayed(request, found, remark)
    if now.strict:
        raise RecordingError(
            f"there is no recording {request.name} ({request.about}): its code or its sizes have "
            f"changed. Undo the change, or run `{command('record')}` on a GPU."
        )
    return None, Origin(None, why_not_live=reason)


def _in_turn(request: Request, run: Callable[[], Any]) -> tuple[Any, str]:
    """The data, and a warning if someone else may have been measuring too."""
    if not request.queued:
        return run(), ""
    with gpu_lock.turn() as turn, shortfalls.explained():
        data = run()
    return data, turn.warning


def _record(request: Request, run: Callable[[], Any], folder: Path, after: str) -> Recording:
    gpu = device.local_gpu()
    path = recordings.path_for(folder, gpu, request.name)
    if not path.exists() or recordings.load(path).date < after:
        data, warning = _in_turn(request, run)
        if warning:
            raise RecordingError(f"{request.about} is not recorded. {warning} Record it again.")
        recording = Recording(
            request.name, request.about, utc_now(), gpu, device.software(), data, request.row_keys
        )
        recordings.save(recording, folder)
    return recordings.load(path)


def _replayed(request: Request, recording: Recording, remark: str = "") -> tuple[Any, Origin]:
    is_part = recording.name != request.name
    origin = Origin(recording.gpu, recording.date[:10], remark, is_part=is_part, request=request)
    return recording.data, origin


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def this_gpu() -> Gpu:
    """This machine's GPU, or a recorded one. Beside a result's numbers, use the result's `.gpu`."""
    _, origin = obtain(Request("gpu", 1, None, "the GPU's properties", queued=False), dict)
    if origin.gpu is None:
        raise UnavailableError(str(origin))
    return origin.gpu


class Result(Shown):
    """Measured numbers that show themselves as a table."""

    origin: Origin

    @property
    def gpu(self) -> Gpu:
        """The card that the numbers came from, which may not be this machine's."""
        return self.origin.card

    def recorded(self, why: str = "") -> list[Self]:
        """The same call as each card recorded it, in the order that a replay prefers."""
        if (request := self.origin.request) is None:
            return []
        return [self.holding(*_replayed(request, each, why)) for each in request.replays()]

    def holding(self, data: Any, origin: Origin) -> Self:
        """The same call with a recording's data, or with None for no numbers."""
        raise NotImplementedError

    def _table(self) -> Table:
        raise NotImplementedError

    def __str__(self) -> str:
        return str(self._table())

    def html(self) -> str:
        return self._table().html()
