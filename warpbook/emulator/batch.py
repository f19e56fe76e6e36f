"""The state of a launch, and of each batch of its thread blocks that run together."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Protocol, TypeVar

import numpy as np

from warpbook.emulator.checks.nans import NanOrigins
from warpbook.emulator.checks.race_log import Race, RaceLog
from warpbook.emulator.checks.races import Shadow, SparseShadow
from warpbook.emulator.checks.racing_reads import RacingReads
from warpbook.emulator.checks.uninitialised import Marks, UninitialisedReads
from warpbook.emulator.extents import Extents
from warpbook.emulator.faults import Faults
from warpbook.emulator.limits import Limits
from warpbook.emulator.memory import regions
from warpbook.emulator.memory.access import Access, AsyncCopy, Patterns, Site
from warpbook.emulator.memory.happens_before import Timeline, VectorClocks
from warpbook.emulator.memory.layout import Layout
from warpbook.emulator.memory.regions import Place, Region
from warpbook.emulator.ptx.flow import BasicBlock, Loop
from warpbook.emulator.ptx.members import SharedTypes
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.steering import Trace
from warpbook.emulator.threads import Geometry, Thread, Threads, ThreadSets, Values
from warpbook.emulator.traffic import Traffic
from warpbook.models.hardware import ceil_div

T = TypeVar("T")
_THREADS = 32768  # enough to hide Python's cost, and few enough for the arrays to stay in cache
_CAS_THREADS = 1024  # a loop round atomicCAS can take a trip for each thread in the batch
BATCH_BYTES = 200 << 20
_SHADOWED = 27  # bytes of data, marks and shadow for each byte of shared memory, at worst


class Footprint(Protocol):
    """What a launch's state must know of its program, whose instructions in turn use that state."""

    layout: Layout
    fenced: bool
    has_cas: bool
    asynchronous: str
    grid_wide: bool
    entry_registers: int
    shared_types: Callable[[], SharedTypes] | None

    @property
    def registers(self) -> int: ...


class Observer(Protocol):
    """Is told what the threads do. A launch that has one looks for no races or unset values."""

    def ran(self, block: BasicBlock, threads: Threads, first_block: int) -> None: ...

    def accessing(self, access: Access) -> None: ...

    def entered(self, loop: Loop) -> None: ...

    def ended_trip(self, loop: Loop, group: Any) -> None: ...


class Follower(Protocol):
    """Is shown every instruction of a launch that is checked as usual. `Tracer` is one."""

    def begin(self, batch: "Batch") -> None: ...

    def follow(self, group: Any, code: Any) -> Iterator[Any]: ...

    def after(self, group: Any, instruction: Instruction) -> None: ...

    def accessing(self, access: Access) -> None: ...

    def storing(self, access: Access, elements: list[Values]) -> None: ...

    def overran(self, region: Region, site: Site, threads: Threads, offsets: Values) -> None: ...

    def shuffled(self, group: Any, lanes: Values) -> None: ...


class LaunchState:
    """What all of a launch's batches share."""

    def __init__(
        self, program: Footprint, geometry: Geometry, dynamic: int, source: str, work: float
    ) -> None:
        self.observer: Observer | None = None
        self.follower: Follower | None = None
        self.layout, self.geometry, self.dynamic_bytes = program.layout, geometry, dynamic
        local = sum(v.size for v in self.layout.variables.values() if v.space == "local")
        thread_bytes = 16 * (64 + program.registers) + 2 * local
        shared = self.layout.static_shared + dynamic
        self.block_bytes = geometry.slots * thread_bytes + _SHADOWED * shared
        threads = _CAS_THREADS if program.has_cas else _THREADS
        blocks = min(geometry.blocks, threads // geometry.slots, BATCH_BYTES // self.block_bytes)
        cluster = geometry.cluster_size
        self.sets = ThreadSets(geometry, max(1, blocks // cluster) * cluster)
        self.grid_wide, self.entry_registers = program.grid_wide, program.entry_registers
        self.shared_types = program.shared_types
        self.limits = Limits(geometry, self.sets.blocks, work)
        self.faults = Faults(geometry, source)
        self.races = RaceLog(self.faults)
        self.racing_reads: RacingReads | None = None  # only in a second run
        self.timeline = Timeline(geometry, program.fenced, bool(program.asynchronous), self.limits)
        self.patterns = Patterns(self.limits)
        self.traffic, self.nans, self.uninitialised = (
            Traffic(),
            NanOrigins(),
            UninitialisedReads(self.faults),
        )
        self.regions: dict[int, Region] = {}  # those that all blocks share, by number
        self.shadows: dict[Region, Shadow] = {}
        self.extents = Extents(geometry)
        self.blocks_that_stored = 0
        self.runs = Counter[BasicBlock]()  # once for each warp
        self.changes = 0  # to memory, so far
        self.trace: Trace | None = None  # kept only while a loop is suspected of hanging
        self.printed: list[str] = []
        self.printed_size = 0

    def follow_racing_reads(self, first: "LaunchState", real: dict[int, Race]) -> None:
        """Make this a second run of that launch. The races that matter are gathered in `real`."""
        self.races.writes_only = True
        self.limits.reserve(first.limits.reserved, "its races")
        self.racing_reads = RacingReads(self.faults, self.limits, first.races, real)
        self.uninitialised = self.racing_reads

    def add(self, number: int, region: Region) -> None:
        if not region.read_only and not self.observer:
            kind = SparseShadow if self.geometry.sample else Shadow
            self.shadows[region] = kind(region, self.races, self.limits)
        self.regions[number] = region


class Batch:
    """Thread blocks that run together, with their shared and local memory."""

    def __init__(self, launch: LaunchState, first_block: int, blocks: int) -> None:
        self.launch: LaunchState = launch
        self.first_block, self.blocks = first_block, blocks
        self.geometry, self.limits, self.faults = launch.geometry, launch.limits, launch.faults
        self.patterns, self.traffic, self.nans = launch.patterns, launch.traffic, launch.nans
        self.uninitialised = launch.uninitialised
        self.clocks = VectorClocks(launch.timeline, launch.sets, first_block)
        self.everyone = self.live = launch.sets.first_blocks(blocks)
        self.copies: list[AsyncCopy] = []  # cp.async that has not landed
        self.commits = np.zeros(launch.sets.slots, np.int32)
        self.stored = np.zeros(launch.sets.blocks, bool)  # the blocks that wrote to global memory
        self.reserved = 0  # bytes, counted against the launch's limit on memory
        self.shadows = dict(launch.shadows)  # of the regions in which threads can race
        self.marks: dict[Region, Marks] = {}  # of those that start uninitialised
        self._own: dict[Place, Region] = {}
        self.parts: dict[Callable[[Batch], Any], Any] = {}
        self.at_end: list[Callable[[int], None]] = []  # each is told of every block that ends
        if launch.follower:
            launch.follower.begin(self)

    def part(self, kind: "Callable[[Batch], T]") -> T:
        """State that few kernels need, such as their mbarriers. It is made when first asked for."""
        if kind not in self.parts:
            self.parts[kind] = kind(self)
        found: T = self.parts[kind]
        return found

    def who(self, slot: int) -> Thread:
        """The thread in this slot of the batch."""
        return self.faults.who(self.clocks.first_slot + slot)

    def finish(self, threads: Threads) -> None:
        self.live -= threads
        for block in np.setdiff1d(threads.block, self.live.block).tolist() if self.at_end else ():
            for tell in self.at_end:
                tell(block)

    def slot(self, threads: Threads, position: int) -> int:
        """The slot in the whole launch of the thread at this position in the set."""
        return self.clocks.first_slot + int(threads.slot[position])

    def region(self, address: int) -> Region | None:
        """The region that this address is in, or is nearest to."""
        number = self.launch.layout.number_at(address)
        if region := self.launch.regions.get(number):
            return region
        place = (number, regions.depth_at(address) if number > 0 else 0)
        if place not in self._own and (made := self._make(*place)):
            self._own[place] = made
        return self._own.get(place)

    def _make(self, number: int, depth: int) -> Region | None:
        launch, layout = self.launch, self.launch.layout
        if number == layout.number_at(layout.reserved):
            size = regions.RESERVED_BYTES
            data = np.zeros(launch.sets.blocks * size, np.uint8)
            return Region("reserved", "shared", layout.reserved, size, data, "block", size)
        variable = layout.variables.get(number)
        if variable is None or depth > regions.DEEPEST:
            return None
        shared = variable.space == "shared"
        size = variable.size or launch.dynamic_bytes
        stride = 16 * ceil_div(size, 16)
        copies = launch.sets.blocks if shared else launch.sets.slots
        total = stride * copies
        if depth:
            self.reserved += 2 * total
            self.limits.reserve(2 * total, "its recursion")
        region = Region(
            regions.readable(variable.name),
            variable.space,
            layout.addresses[variable] + regions.address_of(0, depth),
            size,
            np.full(total, 0 if launch.observer else regions.POISON, np.uint8),
            "block" if shared else "slot",
            stride,
        )
        if shared and (types := launch.shared_types):
            name = region.name
            region.members = cache(lambda: types().members(variable, name, size))
        if launch.observer:
            return region
        if variable.space != "param":
            self.marks[region] = Marks(copies, size, stride)
        if shared:
            self.shadows[region] = Shadow(region, launch.races, self.limits)
        return region
