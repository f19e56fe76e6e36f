"""What can be wrong with a launch."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NoReturn

from warpbook.emulator.threads import Geometry, Thread
from warpbook.system.display import Shown, callout, listing, paragraph

MOST = 8  # faults in a report; one mistake in a loop can make many


@dataclass(frozen=True, repr=False)
class Fault(Shown):
    kind: str  # race, misaligned, out-of-bounds, uninitialised, barrier, hang, nan or assert
    lines: tuple[int, ...]  # in the user's source, in order
    threads: tuple[Thread, ...]  # one example; the message names them
    message: str
    quoted: str = field(default="", compare=False)  # those lines' text
    detail: str = ""  # the slip, for a fault of mbarriers, TMA, wgmma or clusters

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}\n{self.quoted}".rstrip()

    def html(self) -> str:
        return callout([paragraph(f"{self.kind}: {self.message}"), listing(self.quoted)], "#d55e00")


class Stopped(Exception):
    """The launch cannot go on after this fault."""


class Faults:
    """Collects one fault of each kind for each set of lines."""

    def __init__(self, geometry: Geometry, source: str) -> None:
        self._geometry = geometry
        self._source = source.split("\n")
        self._found: dict[tuple[str, tuple[int, ...]], Fault] = {}

    def __len__(self) -> int:
        return len(self._found)

    def all(self) -> tuple[Fault, ...]:
        return tuple(self._found.values())

    def who(self, slot: int) -> Thread:
        return self._geometry.thread(slot)

    def add(
        self, kind: str, lines: Iterable[int], slots: Iterable[int], message: str, detail: str = ""
    ) -> None:
        known = tuple(sorted({int(line) for line in lines if line}))
        if (kind, known) in self._found or sum(k == kind for k, _ in self._found) >= MOST:
            return
        quoted = "\n".join(
            f"{line:6} | {self._source[line - 1].strip()}"
            for line in known
            if line <= len(self._source)
        )
        threads = tuple(map(self.who, slots))
        self._found[kind, known] = Fault(kind, known, threads, message, quoted, detail)

    def remove(self, fault: Fault) -> None:
        del self._found[fault.kind, fault.lines]

    def stop(
        self, kind: str, lines: Iterable[int], slots: Iterable[int], message: str, detail: str = ""
    ) -> NoReturn:
        self.add(kind, lines, slots, message, detail)
        raise Stopped


def at(line: int) -> str:
    return f"at line {line}" if line else "in a header"
