"""Finds races, which running threads in step would hide, by remembering who touched each byte.

A region's shadow memory is divided into cells, each as wide as the narrowest access so far. A cell
keeps the tag of its last write, and of the reads by the lowest and the highest thread: if any
reader was in another warp or block than a writer, one of those two was. Reads wait in a list, and
enter the cells only when a write comes, since mostly none does.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import numpy as np

from warpbook.emulator.checks.race_log import Conflict, Race, RaceLog, Side
from warpbook.emulator.limits import Limits
from warpbook.emulator.memory.access import Access, Pattern
from warpbook.emulator.memory.completions import Slip
from warpbook.emulator.memory.happens_before import ASYNC, IN_FLIGHT, SLOT, STRONG, TIME_SHIFT
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.threads import Values
from warpbook.models.hardware import WARP, ceil_div

_LISTED_BYTES = 64 << 20  # what the list of reads may keep alive
_PAGE = 128  # bytes of a region, for which a sparse shadow makes cells at once
_NO_PROXY_FENCE = Slip(
    "proxy-fence",
    "with no proxy fence between them. TMA and wgmma reach shared memory by a path of their own, "
    "so each thread that writes needs `fence.proxy.async` before the barrier",
)
_READ_TOO_SOON = Slip(
    "unwaited-copy",
    "which is the first to fill it. A reader must wait on the copy's barrier first",
)
_FILLED_TWICE = Slip(
    "early-refill",
    "and both count towards one phase of a barrier. Only one thread, of one block, may fill a "
    "place, and it may do so again only once every reader has released it",
)
_NO_CLUSTER_BARRIER = Slip(
    "cluster-barrier",
    "with no barrier of the cluster between them. __syncthreads() orders only one block",
)


class Shadow:
    def __init__(self, region: Region, log: RaceLog, limits: Limits) -> None:
        self._shared = region.space == "shared"
        self._name, self._bytes = str(region), len(region.data)
        self._log, self._limits = log, limits
        self.grain = 16  # bytes a cell
        self.writes: Values | None = None
        self.was_read = self._copied_to = False
        self._readers: list[Values] = []  # the lowest, and the highest
        self._listed: dict[Hashable, Access] = {}  # oldest first
        self._listed_patterns: set[Pattern] = set()
        self._listed_bytes = self._last_read = self._last_write = 0

    def read(self, access: Access) -> Conflict | None:
        self.was_read = True
        self._list(access)
        settled = self._shared and self._last_write <= access.clocks.settled
        if self.writes is not None and (self._copied_to or not settled):
            cells = self._cells(access)
            written = self._written(access).take(cells)
            conflict = self._check(access, written)
            if access.site.starts and self._shared and not conflict:
                self._check_proxy(access, written)
            return conflict
        return None

    def write(self, access: Access, same: Values | None = None, in_flight: bool = False) -> None:
        """Check a write, and note it. `same` marks threads that leave the bytes as they were."""
        self._file_reads(access)
        cells = self._cells(access)
        written = self._written(access)
        earlier = written.take(cells)
        if same is not None:  # writing the same value twice is harmless in any order
            earlier = np.where(same & (earlier & (IN_FLIGHT | ASYNC) == 0), 0, earlier)
        self._check(access, earlier)
        slip = _READ_TOO_SOON if access.site.starts and self._shared and not earlier.any() else None
        found = [
            self._check(access, self._from(access, each).take(cells), slip)
            for each in self._readers
        ]
        if racing := [conflict.racing for conflict in found if conflict]:
            self._log.keep(access, self._places_of(access), self.grain, racing[0] | racing[-1])
        self.note(access, in_flight)

    def note(self, access: Access, in_flight: bool = False) -> None:
        cells = self._cells(access)
        self._last_write, self._copied_to = access.time, self._copied_to or in_flight
        tags = access.tags() + IN_FLIGHT * in_flight
        self._written(access)[cells] = tags if cells.shape[1] > 1 else tags[-1:]
        self._limits.charge(cells.size, passes=6)

    def collision(self, access: Access, thread: int) -> None:
        """Report that this thread's value lost to another's in the same instruction."""
        cell = self._cells(access)[0, min(thread, len(access.indices(self.grain)) - 1)]
        self._report(access, thread, int(self._written(access)[cell]))

    def last_write(self, start: int, size: int) -> int:
        """The tag of the latest to any of these bytes."""
        assert self.writes is not None
        return int(self.writes[start // self.grain : ceil_div(start + size, self.grain)].max())

    def nans(self, values: Values) -> tuple[Values, Values]:
        """The indices of the NaNs among the region's values, and each one's last write, or 0."""
        assert self.writes is not None
        places = np.flatnonzero(np.isnan(values))
        return places, self.writes[places * values.itemsize // self.grain]

    def _cells(self, access: Access) -> Values:
        """[cell, thread] indices into the cells that `_from` gives."""
        return self._places_of(access)

    def _places_of(self, access: Access) -> Values:
        """[cell, thread] offsets in the region, in cells from the access's start."""
        width = access.site.width
        while (width | access.start) % self.grain:
            self._halve_grain()
        grain, region = self.grain, access.region
        return access.pattern.once(
            ("cells", grain, width, region.owner, region.stride),
            lambda: access.indices(grain) + np.arange(width // grain)[:, None],
        )

    def _written(self, access: Access) -> Values:
        if self.writes is None:
            self.writes = self._new_cells()
        return self._from(access, self.writes)

    def _from(self, access: Access, cells: Values) -> Values:
        """The part of these cells in which `_cells(access)` counts."""
        return cells[access.start // self.grain :]

    def _new_cells(self) -> Values:
        count = ceil_div(self._bytes, self.grain)
        self._reserve(count)
        return np.zeros(count, np.int64)

    def _halve_grain(self) -> None:
        self.grain //= 2
        self._resize(lambda cells: cells.repeat(2))

    def _resize(self, grow: Callable[[Values], Values]) -> None:
        def grown(cells: Values) -> Values:
            self._reserve(max(0, ceil_div(self._bytes, self.grain) - len(cells)))
            return grow(cells)

        if self.writes is not None:
            self.writes = grown(self.writes)
        self._readers = list(map(grown, self._readers))

    def _reserve(self, cells: int) -> None:
        if not self._shared:  # which the size of a batch allows for
            self._limits.reserve(8 * cells, self._name)

    def _list(self, access: Access) -> None:
        if self._shared and self._last_read <= access.clocks.settled:
            self._forget_list()
        self._last_read = access.time
        site = access.site
        # The same threads' next read of the same bytes stands for this one too.
        key = (access.pattern, access.start, site.width, site.strong, access.clocks)
        self._listed_bytes += 0 if self._listed.pop(key, None) else 400
        self._listed[key] = access
        if access.pattern not in self._listed_patterns:
            self._listed_patterns.add(access.pattern)
            self._listed_bytes += 2000 + 48 * access.threads.count
        if self._listed_bytes > _LISTED_BYTES:
            self._file_reads(access)

    def _forget_list(self) -> None:
        self._listed, self._listed_patterns, self._listed_bytes = {}, set(), 0

    def _file_reads(self, now: Access) -> None:
        """Move the listed reads into the cells."""
        since = now.clocks.settled if self._shared else 0
        for read in self._listed.values():
            if read.time <= since:
                continue
            cells = self._cells(read)
            self._readers = self._readers or [self._new_cells(), self._new_cells()]
            tags, slots = read.tags(), read.threads.slot
            if cells.shape[1] == 1:  # all read one address
                tags, slots, cells = tags[[0, -1]], slots[[0, -1]], cells.repeat(2, axis=1)
            for readers, order in zip(self._readers, (-1, 1), strict=True):
                view = self._from(read, readers)
                old, new = view.take(cells), np.broadcast_to(tags, cells.shape)
                if int(old.max()) >> TIME_SHIFT > since:
                    further = ((old & SLOT) - (tags & SLOT)) * order > 0
                    if read.clocks.timeline.asynchronous and not read.site.starts:
                        further |= old & ASYNC != 0  # which may outlast a later read
                    if further.any():
                        new = np.where(further & ~read.clocks.ordered(old, slots), old, new)
                        self._limits.charge(cells.size, passes=12)
                view[cells[:, ::order].ravel()] = new[:, ::order].ravel()  # the last one stays
            self._limits.charge(cells.size, passes=16)
        self._forget_list()

    def _check(self, access: Access, tags: Values, slip: Slip | None = None) -> Conflict | None:
        """Report the first of these earlier accesses that is not ordered before this one."""
        clocks = access.clocks
        self._limits.charge(tags.size, passes=2)
        newest = int(tags.max()) >> TIME_SHIFT
        flying = self._copied_to and int(np.bitwise_or.reduce(tags, axis=None)) & IN_FLIGHT
        if newest <= (clocks.settled if self._shared else 0) and not flying:
            return None
        slots = access.threads.slot
        harmless = (tags & (SLOT | ASYNC) == slots + clocks.first_slot) | (tags == 0)
        if access.site.strong:
            harmless |= tags & STRONG != 0
        self._limits.charge(harmless.size, passes=5)
        if not harmless.all():
            harmless |= clocks.ordered(tags, slots)
            self._limits.charge(harmless.size, passes=15)
        if flying:
            harmless &= tags & IN_FLIGHT == 0
        if harmless.all():
            return None
        # An example from two warps, if there is one, since __syncwarp would not mend that.
        apart = ~harmless & ((tags & SLOT) // WARP != (slots + clocks.first_slot) // WARP)
        thread, cell = np.argwhere((apart if apart.any() else ~harmless).T)[0]
        tag = int(np.broadcast_to(tags, harmless.shape)[cell, thread])
        return Conflict(~harmless, self._report(access, thread, tag, slip))

    def _check_proxy(self, access: Access, tags: Values) -> None:
        if (lacking := access.clocks.lack_proxy_fence(tags, access.threads.slot)).any():
            cell, thread = np.argwhere(lacking)[0]
            tag = int(np.broadcast_to(tags, lacking.shape)[cell, thread])
            self._report(access, thread, tag, _NO_PROXY_FENCE)

    def _slip(self, access: Access, thread: int, tag: int) -> Slip | None:
        slots = access.threads.sets.geometry.slots
        apart = (tag & SLOT) // slots != access.slot(thread) // slots
        writes = access.site.verb != "reads"
        if tag & ASYNC and (self._shared or not (apart and writes)):
            together = access.clocks.timeline.completion_of(np.array(tag)) == access.site.completion
            is_twice = together and writes and self._shared
            return _FILLED_TWICE if is_twice else access.clocks.explain(tag, writes)
        return _NO_CLUSTER_BARRIER if self._shared and apart and not access.site.starts else None

    def _report(self, access: Access, thread: int, tag: int, slip: Slip | None = None) -> Race:
        clocks, slot = access.clocks, access.threads.slot[thread : thread + 1]
        other = (tag & SLOT) - clocks.first_slot
        race = Race(
            Side(tag & SLOT, *clocks.timeline.event(tag)),
            Side.of(access, thread),
            access.region.spot(access.offset(thread)),
            in_flight=bool(tag & IN_FLIGHT),
            lacks_fence=bool(clocks.ordered(np.array([tag]), slot, as_if_fenced=True)[0]),
            slip=slip or self._slip(access, thread, tag),
            parity=None if slip is _NO_PROXY_FENCE else clocks.blame_parity([int(slot[0]), other]),
        )
        self._log.report(race)
        return race


class SparseShadow(Shadow):
    """Has cells only for the pages that are touched, which in a sampled launch are few."""

    def __init__(self, region: Region, log: RaceLog, limits: Limits) -> None:
        super().__init__(region, log, limits)
        # Where each page's cells are. Place 0 is left empty, and means that it has none yet.
        self._places = np.zeros(ceil_div(self._bytes, _PAGE), np.int32)
        self._pages = [np.zeros(0, np.int64)]  # the reverse, from place 1 on
        self._used, self._bytes = 1, _PAGE
        self._region = region
        self._originals: list[Values] = []  # what those pages held before the launch wrote to them

    @contextmanager
    def undone(self) -> Iterator[None]:
        """For a while, the region is as it was at the start. A sampled launch writes in place."""
        data, places = self._region.data, self._bytes_of(np.concatenate(self._pages))
        written = data[places]
        try:
            if self._originals:
                data[places] = np.concatenate(self._originals)
            yield
        finally:
            data[places] = written

    def _bytes_of(self, pages: Values) -> Values:
        places = (pages[:, None] * _PAGE + np.arange(_PAGE)).ravel()
        return places[places < len(self._region.data)]

    def nans(self, values: Values) -> tuple[Values, Values]:
        assert self.writes is not None
        each = _PAGE // values.itemsize
        places = (np.concatenate(self._pages)[:, None] * each + np.arange(each)).ravel()
        found = np.flatnonzero(np.isnan(values.take(places, mode="clip")) & (places < len(values)))
        found = found[np.argsort(places[found])]
        return places[found], self.writes[(_PAGE + found * values.itemsize) // self.grain]

    def _cells(self, access: Access) -> Values:
        offsets = self._places_of(access) * self.grain + access.start
        pages = offsets // _PAGE
        if not (places := self._places[pages]).all():
            self._add(np.unique(pages[places == 0]))
            places = self._places[pages]
        cells: Values = (places.astype(np.int64) * _PAGE + offsets % _PAGE) // self.grain
        return cells

    def _from(self, access: Access, cells: Values) -> Values:
        return cells

    def _add(self, pages: Values) -> None:
        self._places[pages] = self._used + np.arange(len(pages))
        self._pages.append(pages)
        self._originals.append(self._region.data[self._bytes_of(pages)])
        self._used += len(pages)
        if self._used * _PAGE > self._bytes:
            more = self._used * _PAGE * 3 // 2 // _PAGE * _PAGE - self._bytes
            self._bytes += more
            self._resize(lambda cells: np.pad(cells, (0, more // self.grain)))
