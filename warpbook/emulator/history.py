"""What a traced launch did, a source line at a time. Threads are numbered through the launch."""

from dataclasses import dataclass, field
from typing import NamedTuple

from warpbook.emulator.faults import Fault
from warpbook.emulator.ptx.debug_info import Local
from warpbook.emulator.threads import Geometry, Values

Value = float | int | bool | str | None  # text for a pointer, and None for what was never set


@dataclass(frozen=True, eq=False)
class Array:
    """An argument, a `__device__` or `__constant__` variable, or one block's shared array."""

    name: str
    space: str  # global, const or shared
    shape: tuple[int, ...]
    start: Values | None  # its elements before the launch, in one row; None if they are not set
    block: int | None = None
    arguments: tuple[int, ...] = ()  # the positions of those that point into it
    path: str = ""  # for a member of a variable, an element's name with braces for its indices


class Touch(NamedTuple):
    thread: int
    verb: str  # reads, writes or updates
    array: Array
    element: int  # counted through the rows
    value: Value  # what the element holds afterwards
    outside: bool = False  # so that it did not happen, and the launch stopped


@dataclass(eq=False)
class Copy:
    """One of TMA's. Once it has landed, its targets have their values."""

    size: int  # in bytes
    sources: list[Touch]
    targets: list[Touch]


class Barrier(NamedTuple):
    """An mbarrier."""

    block: int
    address: int
    name: str


class Gauge(NamedTuple):
    """Where an mbarrier stands."""

    phase: int
    arrivals: int  # still due
    promised: int  # bytes, which are due until the phase ends
    sent: int


class Signal(NamedTuple):
    """Something that happens to an mbarrier.

    It `starts` with a number of arrivals for each phase; has `arrivals`, a `promise` of bytes, or
    bytes `sent`; a phase `ends`; or a thread `waits` for a parity, or `passes` it.
    """

    kind: str
    barrier: Barrier
    threads: tuple[int, ...]
    number: int
    gauge: Gauge  # after the instruction


@dataclass(eq=False)
class Step:
    """Threads that run one source line together, or a part of it."""

    line: int
    threads: tuple[int, ...]
    barrier: bool = False
    touches: list[Touch] = field(default_factory=list)
    shuffles: list[tuple[int, int]] = field(default_factory=list)  # the giver, then the taker
    changes: dict[Local, dict[int, Value]] = field(default_factory=dict)  # by thread
    scope: dict[Local, None] = field(default_factory=dict)  # in order
    faults: list[Fault] = field(default_factory=list)
    # The rest is for pipelines.
    of_cluster: bool = False  # its barrier is
    signals: list[Signal] = field(default_factory=list)
    started: list[Copy] = field(default_factory=list)
    landed: list[Copy] = field(default_factory=list)
    multiplied: list[Touch] = field(default_factory=list)  # what its wgmmas read
    # Each instruction of wgmma, with the groups then in flight: its own warps', and the launch's.
    multiplies: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def communicates(self) -> bool:
        beside = self.signals or self.started or self.landed or self.multiplied or self.multiplies
        return bool(self.barrier or self.touches or self.shuffles or beside)

    @property
    def all_touches(self) -> list[Touch]:
        """Those of its threads, and of the work that they start."""
        copied = [touch for copy in self.started for touch in (*copy.sources, *copy.targets)]
        return [*self.touches, *copied, *self.multiplied]

    @property
    def has_effect(self) -> bool:
        return bool(self.communicates or self.changes or self.faults)


@dataclass(frozen=True)
class History:
    geometry: Geometry
    arrays: tuple[Array, ...]
    steps: tuple[Step, ...]
    faults: tuple[Fault, ...]
    finished: bool
    is_pipeline: bool = False  # its kernel has mbarriers, TMA, wgmma or clusters
