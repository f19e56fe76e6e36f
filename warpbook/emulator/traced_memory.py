"""The arrays that a traced launch shows, and which of their elements an access touches."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from warpbook.emulator.arguments import Pointer
from warpbook.emulator.batch import Batch
from warpbook.emulator.history import Array, Touch, Value
from warpbook.emulator.memory.access import Access, Site
from warpbook.emulator.memory.layout import IN_BLOCK
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.ptx.debug_info import DebugInfo, Type
from warpbook.emulator.ptx.members import Member
from warpbook.emulator.threads import Threads, Values
from warpbook.errors import TooBigError

_MOST_ELEMENTS = 2**14  # in all arrays, with each block's shared ones
_MOST_IN_PIPELINE = 6000  # whose tiles are drawn whole


class _Element(NamedTuple):
    """Of a variable that is drawn as an array for each of its members."""

    part: int  # which of those arrays
    number: int
    offset: int
    dtype: Any


def block_numbers(batch: Batch, blocks: Any) -> Any:
    """The numbers in the grid of these blocks of the batch."""
    return batch.geometry.block_number(blocks + batch.first_block)


def thread_numbers(batch: Batch, threads: Threads) -> tuple[int, ...]:
    blocks, own = np.divmod(threads.slot, batch.geometry.slots)
    return tuple((block_numbers(batch, blocks) * batch.geometry.threads + own).tolist())


class TracedMemory:
    def __init__(self, debug: DebugInfo, values: Sequence[Any]) -> None:
        self._debug = debug
        self._pointers = {each.position: each for each in values if isinstance(each, Pointer)}
        self._arrays: dict[tuple[Region, int | None], list[Array]] = {}  # by block too, if shared
        self._dtypes: dict[Region, Any] = {}  # of those that are one array
        self._elements: dict[Region, dict[int, _Element]] = {}  # of the others, by byte
        self._stored: dict[int, Values] = {}  # by the access's id: [thread, element]
        self.barrier_sized: set[Array] = set()

    def __contains__(self, region: Region) -> bool:
        return region in self._dtypes or region in self._elements

    @property
    def arrays(self) -> tuple[Array, ...]:
        return tuple(array for parts in self._arrays.values() for array in parts)

    def begin(self, batch: Batch) -> None:
        """Find the arrays that the batch can see."""
        launch, variables = batch.launch, batch.launch.layout.variables
        self._most = _MOST_IN_PIPELINE if launch.shared_types else _MOST_ELEMENTS
        for number, region in launch.regions.items():
            if region.arguments:
                self._add_argument(region)
            elif number not in variables or region.space == "param":
                continue
            elif kind := self._debug.types.get(variables[number].name):
                self._add(region, kind, None)
        blocks = block_numbers(batch, np.arange(batch.blocks)).tolist()
        for variable in variables.values():
            if variable.space == "shared":
                shared = batch.region(launch.layout.addresses[variable])
                assert shared is not None
                guess = Type(next(iter(self._dtypes.values()), np.dtype("u1")))  # an argument's
                if shared.members():
                    self._add_members(shared, blocks)
                    continue
                kind = self._debug.types.get(variable.name, guess)
                for block in blocks:  # a buffer that a pipeline carves up is seldom of bytes
                    self._add(shared, guess if launch.shared_types else kind, block)
        self._require_room()

    def _require_room(self, more: int = 0) -> None:
        if (count := more + sum(math.prod(each.shape) for each in self.arrays)) > self._most:
            raise TooBigError(
                f"this launch is too big to step through: its blocks' shared arrays and its "
                f"variables bring it to {count:,} elements, where {self._most:,} fit. Use "
                "fewer blocks, or a smaller tile."
            )

    def _add_argument(self, region: Region) -> None:
        if (region, None) in self._arrays:
            return
        positions = tuple(position for position, _ in region.arguments)
        array = self._pointers[positions[0]].array
        dtype = (
            np.dtype("u1")
            if array.dtype.kind in "Vc" and array.dtype.isbuiltin < 2
            else array.dtype
        )
        start = region.items(dtype, 0).copy()
        shape = array.shape if array.size == start.size and array.ndim else start.shape
        self._dtypes[region] = dtype
        self._arrays[region, None] = [Array(region.name, "global", shape, start, None, positions)]

    def _add(self, region: Region, kind: Type, block: int | None) -> None:
        count = region.size // kind.dtype.itemsize
        shape = kind.shape if math.prod(kind.shape) == count else (count,)
        start = region.items(kind.dtype, 0).copy() if block is None else None
        if block is not None and not kind.struct:  # so that faults name elements, and not bytes
            region.dtype, region.shape = kind.dtype, shape
        self._dtypes[region] = kind.dtype
        self._arrays.setdefault(
            (region, block), [Array(region.name, region.space, shape, start, block)]
        )

    def _add_members(self, region: Region, blocks: list[int]) -> None:
        self._require_room(len(blocks) * sum(math.prod(each.shape) for each in region.members()))
        elements, parts = self._elements.setdefault(region, {}), list[Member]()
        for member in (each for whole in region.members() for each in whole.matrices()):
            if member.offset in elements or member.offset >= region.size:  # as in a union
                continue
            for number, index in enumerate(np.ndindex(member.shape)):
                offset = member.offset + int(np.dot(index, member.strides))
                element = _Element(len(parts), number, offset, member.dtype)
                elements.update(
                    dict.fromkeys(range(offset, offset + member.dtype.itemsize), element)
                )
            parts.append(member)
        for block in blocks:
            self._arrays[region, block] = []
            for member in parts:
                name = re.sub(r"(\[\])+$", "", member.path.replace("{}", ""))
                array = Array(name, "shared", member.shape, None, block, path=member.path)
                self._arrays[region, block].append(array)
                if member.barrier:
                    self.barrier_sized.add(array)

    def storing(self, access: Access, elements: list[Values]) -> None:
        """Where threads write to one place, memory will not show what each of them wrote."""
        dtype = self._dtypes.get(access.region)
        if dtype is not None and access.collides and access.site.width % dtype.itemsize == 0:
            rows = np.stack([access.threads.each(each) for each in elements], axis=1)
            self._stored[id(access)] = rows.view(dtype)

    def touches(self, batch: Batch, access: Access) -> Iterator[Touch]:
        region, verb = access.region, _verb(access.site)
        offsets = access.threads.each(access.pattern.offsets) + access.start
        copies = access.threads.each(access.indices(1)) + access.start - offsets
        marks, stored = batch.marks.get(region), self._stored.pop(id(access), None)
        threads, parts = thread_numbers(batch, access.threads), self._parts(batch, access)
        rows = zip(threads, parts, offsets.tolist(), copies.tolist(), strict=True)
        for row, (thread, arrays, offset, copy) in enumerate(rows):
            for i, each in enumerate(self._within(region, offset, access.site.width)):
                place = copy + each.offset
                bits = region.data[place : place + each.dtype.itemsize]
                number = bits.view(each.dtype)[0] if stored is None else stored[row, i]
                unset = marks and marks.data[max(place, copy + offset)]
                value: Value = None if unset else number.item()
                yield Touch(thread, verb, arrays[each.part], each.number, value)

    def _parts(self, batch: Batch, access: Access) -> list[list[Array]]:
        """For each thread, the arrays of the block that it reaches."""
        blocks = block_numbers(batch, access.threads.block).tolist()
        region = access.region
        return [self._arrays[region, block if region.owner else None] for block in blocks]

    def _within(self, region: Region, offset: int, width: int) -> list[_Element]:
        if (elements := self._elements.get(region)) is not None:
            found = map(elements.get, range(offset, offset + width))
            return [each for each in dict.fromkeys(found) if each]
        dtype = self._dtypes[region]
        first, size = offset // dtype.itemsize, dtype.itemsize
        stop = min(first - (-width // size), region.size // size)
        return [_Element(0, number, number * size, dtype) for number in range(first, stop)]

    def pointee(self, batch: Batch, address: int) -> str:
        region = batch.region(address) if 0 < address < 2**63 else None
        if region is None or region not in self:
            return "a pointer" if address else "null"
        offset = address - region.address
        if region.owner == "block" and batch.launch.layout.has_ranks:
            offset = (address & IN_BLOCK) - region.address
        if region in self._elements:
            spot = region.spot(offset, is_barrier=True)
            spot = spot if spot.startswith("`") else region.spot(offset)
            return f"&{spot.strip('`')}" if spot.startswith("`") else "a pointer"
        return f"&{region.name}[{offset // self._dtypes[region].itemsize}]"

    def outside(
        self, batch: Batch, region: Region, site: Site, threads: Threads, offsets: Values
    ) -> Iterator[Touch]:
        """For threads that are about to stop the launch, at these offsets outside the region."""
        dtype, members = self._dtypes.get(region), region.members()
        if len(members) == 1 and "." not in members[0].path:
            dtype = members[0].dtype
        if dtype is None:
            return
        blocks = block_numbers(batch, threads.block).tolist()
        rows = zip(thread_numbers(batch, threads), blocks, offsets.tolist(), strict=True)
        for thread, block, offset in rows:
            first = max(offset, region.size) if 0 <= offset < region.size else offset
            if len(arrays := self._arrays[region, block if region.owner else None]) == 1:
                yield Touch(thread, _verb(site), arrays[0], first // dtype.itemsize, None, True)


def _verb(site: Site) -> str:
    return site.verb if site.verb in ("reads", "updates") else "writes"
