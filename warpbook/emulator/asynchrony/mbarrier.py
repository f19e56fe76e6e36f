"""One mbarrier. Its copies land, and so its phase ends, only when some thread asks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, NoReturn

import numpy as np

from warpbook.emulator.batch import Batch
from warpbook.emulator.faults import at
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.threads import Threads, Values


class Place(NamedTuple):
    block: int  # in the batch
    region: Region
    offset: int

    @property
    def index(self) -> int:  # type: ignore[override]
        return self.block * self.region.stride + self.offset

    def __str__(self) -> str:
        spot = self.region.spot(self.offset, is_barrier=True)
        return spot if spot.startswith("`") else f"the barrier at {spot}"


class Sent(NamedTuple):
    """Bytes that count towards a phase."""

    slot: int
    line: int
    size: int


@dataclass(eq=False)
class Phase:
    number: int
    due: int  # arrivals
    arrived: int = 0  # the threads, a bit each
    promises: list[Sent] = field(default_factory=list)
    copies: list[Sent] = field(default_factory=list)
    landings: list[Callable[[], None]] = field(default_factory=list)
    known: Values | int = 0  # by those that have arrived
    completion: int = 0  # of its copies

    @property
    def promised(self) -> int:
        return sum(each.size for each in self.promises)

    @property
    def sent(self) -> int:
        return sum(each.size for each in self.copies)


class MBarrier:
    def __init__(self, batch: Batch, place: Place, count: int, line: int, tag: int) -> None:
        self.place, self.count, self.line, self.tag = place, count, line, tag
        self.phase = Phase(0, count)
        self.has_had_copies = False
        self.left_out_by: tuple[int, int] | None = None  # the line and the mask of a multicast
        self.informed = 0  # the threads that are known to come after the init, a bit each
        self._batch = batch
        self._known: Values | None = None  # by all the phases that have ended
        self._completions: list[int] = []  # of those
        self._waited: dict[int, int] = {}  # for a set of threads, the phase of its last wait

    def promise(self, threads: Threads, size: int, line: int) -> None:
        self._open(threads, line)
        self.phase.promises.append(Sent(int(threads.slot[0]), line, size))

    def arrive(self, threads: Threads, count: int, line: int, drops: bool = False) -> Phase:
        """It returns the phase that they arrived in."""
        self._open(threads, line)
        phase = self.phase
        if count > phase.due:
            self._refuse_arrivals(threads, count, line)
        phase.known = np.maximum(phase.known, self._batch.clocks.knowledge(threads.warps))
        phase.due -= count
        phase.arrived |= threads.bits * (count > 0)
        self.count -= count * drops
        self._changed()
        return phase

    def completion(self) -> int:
        """That of the copies which start now."""
        phase, completions = self.phase, self._batch.clocks.timeline.completions
        phase.completion = phase.completion or completions.add(partial(_explain, self.place, phase))
        return phase.completion

    def send(self, sent: Sent, landing: Callable[[], None] | None = None) -> None:
        self.phase.copies.append(sent)
        self.phase.landings += [landing] if landing else []
        self.has_had_copies = True
        self._changed()

    def has_ended(self, parity: Values) -> Values:
        if (parity == self.phase.number % 2).any():
            self._settle()
        ended: Values = parity != self.phase.number % 2
        return ended

    def last_seen_by(self, threads: Threads) -> int | None:
        """The phase that the barrier was in when the first of these threads last passed it."""
        bit = 1 << int(threads.slot[0])
        return max((phase for bits, phase in self._waited.items() if bits & bit), default=None)

    def pass_(self, threads: Threads) -> None:
        """These threads have seen the end of every earlier phase."""
        clocks, unseen = self._batch.clocks, self._completions[self._waited.get(threads.bits, 0) :]
        self._waited[threads.bits] = self.phase.number
        if self._known is not None:
            clocks.learn(threads.warps, self._known)
        clocks.see_ended([number for number in unseen if number], threads)

    def _open(self, threads: Threads, line: int) -> None:
        """A phase that has had all its arrivals is about to be used again."""
        self._settle()
        if not self.phase.due:
            self._refuse_arrivals(threads, 1, line)

    def _changed(self) -> None:
        phase = self.phase
        self._batch.launch.changes += 1
        if not phase.due and phase.sent > phase.promised:
            self._refuse_bytes()
        if not phase.landings:
            self._settle()

    def _settle(self) -> None:
        phase = self.phase
        if phase.due or phase.sent != phase.promised:
            return
        self.phase = Phase(phase.number + 1, self.count)
        for land in phase.landings:
            land()
        phase.landings = []
        self._known = np.maximum(phase.known, 0 if self._known is None else self._known)
        self._completions.append(phase.completion)
        self._batch.launch.changes += 1

    def _refuse_arrivals(self, threads: Threads, count: int, line: int) -> NoReturn:
        batch, phase, slot = self._batch, self.phase, self._batch.slot(threads, 0)
        lead = f"{batch.faults.who(slot)} arrives on {self.place} {at(line)}"
        if not phase.due and phase.sent < phase.promised:
            message = (
                f"{lead}, but its phase {phase.number} has had all its arrivals, and still lacks "
                f"{phase.promised - phase.sent:,} bytes. Nobody may arrive until it has ended."
            )
            lines = [line, phase.promises[0].line]
            batch.faults.stop("barrier", lines, [slot], message, "missing-bytes")
        what, advice = self._too_many(threads, count)
        own = Slip("extra-arrivals", advice, (self.line,))
        slip = batch.clocks.blame_parity(threads.slot.tolist()) or own
        message = f"{lead}{what}. {slip.words}."
        batch.faults.stop("barrier", [line, *slip.lines], [slot], message, slip.detail)

    def _too_many(self, threads: Threads, count: int) -> tuple[str, str]:
        """What happened, and what to look at."""
        phase, given = self.phase, f"the count that it is given {at(self.line)}"
        if not self.count:
            return ", but it expects no more arrivals", "`arrive_drop` has taken away all its count"
        if phase.arrived >> int(threads.slot[0]) & 1:
            return (
                f" for the second time in its phase {phase.number}, which still lacks "
                f"{phase.due:,} of its {self.count:,} arrivals",
                f"Either {given} is too high, or this thread has run a lap ahead, past another "
                "barrier whose count is too low",
            )
        others = f" with others up to {self._batch.who(int(threads.slot[-1]))}"
        return (
            f"{others * (threads.count > 1)}, making {count:,} arrivals, but its phase "
            f"{phase.number} needs only {phase.due:,}",
            f"Either {given} is too low, or some of them should not arrive in this phase",
        )

    def _refuse_bytes(self) -> NoReturn:
        batch, phase = self._batch, self.phase
        copy, lines = phase.copies[-1], [each.line for each in phase.promises]
        promised = "none were promised"
        if lines:
            promised = f"only {phase.promised:,} were promised {at(lines[0])}"
        message = (
            f"{batch.who(copy.slot)} starts a copy {at(copy.line)}, which makes {phase.sent:,} "
            f"bytes for phase {phase.number} of {self.place}, but {promised}. The phase can end "
            "before they have all landed."
        )
        slots = [batch.clocks.first_slot + copy.slot]
        batch.faults.stop("barrier", [copy.line, *lines], slots, message, "extra-bytes")


def _explain(place: Place, phase: Phase, writes: bool) -> Slip:
    if writes:
        return Slip(
            "early-refill",
            "with nothing to say that the first has landed and been read. Every reader must "
            "release a stage before it is filled again",
        )
    words = (
        f"before it has waited for that copy, which counts towards phase {phase.number} of {place}"
    )
    if not phase.promises:
        return Slip("extra-bytes", f"{words}. No thread promised that phase any bytes")
    return Slip("unwaited-copy", words)
