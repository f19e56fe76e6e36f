"""TMA's instructions: cp.async.bulk and cp.reduce.async.bulk, with and without a tensor map."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from warpbook.emulator.asynchrony.bulk_groups import BulkGroups
from warpbook.emulator.asynchrony.mbarrier import MBarrier
from warpbook.emulator.asynchrony.mbarriers import MBarriers
from warpbook.emulator.checks import uninitialised
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.atomics import OPERATIONS
from warpbook.emulator.instructions.decoding import (
    S32,
    U16,
    U32,
    U64,
    Decoding,
    Reader,
    Step,
    Unknown,
    handles,
)
from warpbook.emulator.instructions.transfers import Transfer
from warpbook.emulator.memory import tensor_maps
from warpbook.emulator.memory.access import signed
from warpbook.emulator.memory.layout import IN_BLOCK, RANK_SHIFT
from warpbook.emulator.memory.tensor_maps import TensorMap
from warpbook.emulator.ptx.syntax import Address
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values
from warpbook.models import dtypes
from warpbook.models.boxes import CHUNK, swizzled

_BOX_BOUNDARY = 128  # bytes, in shared memory
_FEW = 8  # threads, whose copies the stepper shows one by one
_ON_BARRIER = "mbarrier::complete_tx::bytes"


def _address(d: Decoding, position: int) -> Reader:
    base, offset = d.address(position)
    return lambda group: signed(base(group)) + offset


@handles("cp.async.bulk", "cp.reduce.async.bulk")
def copy_in_bulk(d: Decoding) -> Step:
    if d.has("commit_group"):
        return lambda group: group.batch.part(BulkGroups).commit(group.threads)
    if d.has("wait_group"):
        only_reads, allowed = d.has("read"), int(getattr(d.operands[0], "value", 0))
        return lambda group: group.batch.part(BulkGroups).wait(group.threads, allowed, only_reads)
    is_tensor, multicasts = d.has("tensor"), d.has("multicast::cluster")
    d.choice("1d", "2d", "3d", "4d", "5d")
    for word in ("tile", "L2::cache_hint", "noftz", "weak"):
        d.has(word)
    target, source, operation = d.space(), d.space(), d.choice(*OPERATIONS) or ""
    to_shared = d.need(_ON_BARRIER, "bulk_group") == _ON_BARRIER
    if to_shared != (target == "shared"):
        raise Unknown
    reads = [_address(d, 0), _address(d, 1)]
    if is_tensor:
        mapped = d.operands[to_shared]
        assert isinstance(mapped, Address)
        reads += [d.reader(each, S32) for each in mapped.coordinates]
    else:
        reads.append(d.reader(d.operands[2], U32))
    after = 2 if is_tensor else 3
    signals = [_address(d, after)] if to_shared else []
    signals += [d.reader(d.operands[after + 1], U16)] if multicasts else []
    dtype = d.dtype if d.types else None
    is_plain_load = source == "global" and not (is_tensor or multicasts)

    def step(group: Group) -> None:
        threads, line = group.threads, d.line or group.frame.line
        columns = [threads.each(read(group)) for read in (*reads, *signals)]
        group.report_taint(line, "goes into a copy")
        if is_plain_load and threads.count > _FEW and _load_together(group, line, *columns):
            return
        for slot, to, start, *rest in zip(
            *(c.tolist() for c in (threads.slot, *columns)), strict=True
        ):
            transfer = Transfer(group, slot, line, operation, dtype)
            numbers, signal = rest[: len(reads) - 2], rest[len(reads) - 2 :]
            if is_tensor and to_shared:
                _load_box(transfer, to, start, numbers, signal)
            elif is_tensor:
                _store_box(transfer, to, start, numbers)
            else:
                _copy_bytes(transfer, to, start, numbers[0], source, signal)

    return step


def _load_together(
    group: Group, line: int, to: Values, start: Values, size: Values, signal: Values
) -> bool:
    """Many threads' loads as one for each barrier, unless they are unlike or may clash."""
    threads, length = group.threads, int(size[0])
    gaps = np.diff(np.sort(threads.block << 32 | to))
    if (size != length).any() or not length or length % CHUNK or (gaps < length).any():
        return False
    offsets, barriers = np.arange(0, length, CHUNK), group.batch.part(MBarriers)
    for barrier, own in list(barriers.find(threads, signal, 0, line, True, for_copy=True)):
        places = np.searchsorted(threads.slot, own.slot)[:, None]
        transfer = Transfer(group, int(own.slot[0]), line, senders=own.slot.repeat(len(offsets)))
        words = transfer.read("global", (start[places] + offsets).ravel(), barrier.completion())
        transfer.to_shared((to[places] + offsets).ravel(), words, barrier)
    return True


def _copy_bytes(
    transfer: Transfer, to: int, start: int, size: int, space: str, signal: list[int]
) -> None:
    if size % CHUNK:
        transfer.refuse("misaligned", f"of {size:,} bytes, which is not a multiple of {CHUNK}")
    offsets = np.arange(0, min(size, IN_BLOCK), CHUNK)
    if not signal:
        transfer.to_global(start + offsets, to + offsets)
    elif size:
        _deliver(
            transfer, to + offsets, signal, lambda end: transfer.read(space, start + offsets, end)
        )


def _load_box(
    transfer: Transfer, to: int, place: int, corner: list[int], signal: list[int]
) -> None:
    _, outer, inside, inner = _box(transfer, place, corner, to)

    def fetch(completion: int) -> list[Values]:
        def padded(*halves: Values) -> list[Values]:
            words = np.zeros((2, len(inside)), U64)
            words[:, inside] = halves
            return list(words)

        return uninitialised.through(padded, transfer.read("global", outer[inside], completion))

    _deliver(transfer, inner, signal, fetch)


def _store_box(transfer: Transfer, place: int, start: int, corner: list[int]) -> None:
    described, outer, inside, inner = _box(transfer, place, corner, start)
    if min(corner) < 0:
        why = "Only a load may start before the array"
        transfer.refuse("out-of-bounds", f"to a box whose corner is {_named(corner)}. {why}")
    replace(transfer, dtype=dtypes.named(described.element)).to_global(inner[inside], outer[inside])


def _box(
    transfer: Transfer, place: int, corner: list[int], shared: int
) -> tuple[TensorMap, Values, Values, Values]:
    """The map, and for each chunk: its global address, whether that exists, and its shared one."""
    region = transfer.group.batch.region(place)
    if region is not None and region.space == "local":
        why = "Declare the parameter `const __grid_constant__`, and pass it on by reference"
        transfer.refuse("out-of-bounds", f"with a thread's own copy of a tensor map. {why}")
    data = region.data[max(0, place - region.address) :] if region else np.zeros(0, np.uint8)
    if (described := TensorMap.decode(data[: tensor_maps.BYTES])) is None:
        why = "Take a `TensorMap` or a `TensorMapOf` as a parameter, and pass the array for it"
        transfer.refuse("out-of-bounds", f"with something that is not a tensor map. {why}")
    if len(corner) != len(described.axes):
        ranks = f"{len(corner)} coordinates, but its tensor map has {len(described.axes)}"
        transfer.refuse("out-of-bounds", f"with {ranks}")
    if past := shared % _BOX_BOUNDARY:
        why = f"A box must start on a multiple of {_BOX_BOUNDARY} there"
        transfer.refuse("misaligned", f"{past} bytes past a boundary in shared memory. {why}")
    if corner[0] * described.item % CHUNK:
        why = f"That must be a multiple of {CHUNK // described.item}, which is {CHUNK} bytes"
        transfer.refuse("misaligned", f"of a box that starts at column {corner[0]}. {why}")
    outer, inside = described.chunks(corner)
    inner = swizzled(shared + CHUNK * np.arange(len(outer)), described.swizzle)
    return described, outer, inside, inner


def _deliver(
    transfer: Transfer, addresses: Values, signal: list[int], fetch: Callable[[int], list[Values]]
) -> None:
    """`signal` is the barrier's address, and for a multicast the mask of ranks."""
    words = None
    for barrier, targets in _receivers(transfer, addresses, *signal):
        words = words or fetch(barrier.completion())
        transfer.to_shared(targets, words, barrier)


def _receivers(
    transfer: Transfer, addresses: Values, barrier: int, mask: int | None = None
) -> Iterator[tuple[MBarrier, Values]]:
    """The sender's own block is the first, if it is one of them."""
    batch, sender = transfer.group.batch, transfer.group.threads.sets.of(1 << transfer.slot)
    places = [(barrier, addresses)]
    if mask is not None:
        block = int(sender.block[0])
        batch.part(MBarriers).note_multicast(block, barrier & IN_BLOCK, mask, transfer.line)
        own = block % batch.geometry.cluster_size
        ranks = sorted((rank for rank in range(16) if mask >> rank & 1), key=lambda r: r != own)
        places = [
            (barrier & IN_BLOCK | rank << RANK_SHIFT, addresses & IN_BLOCK | rank << RANK_SHIFT)
            for rank in ranks
        ]
    for place, targets in places:
        found = batch.part(MBarriers).find(
            sender, np.array([place]), 0, transfer.line, in_cluster=True, for_copy=True
        )
        yield next(found)[0], targets


def _named(corner: list[int]) -> str:
    return f"({', '.join(map(str, corner))})"


@handles("st.async", "red.async")
def store_to_cluster(d: Decoding) -> Step:
    """Each thread sends its own few bytes to a block of the cluster."""
    load_store.is_strong(d)
    d.space()
    d.need(_ON_BARRIER)
    d.choice("v2", "v4")
    operation = d.need(*OPERATIONS) if d.root == "red" else ""
    target, signal = _address(d, 0), _address(d, 2)
    reads, dtype = [d.copier(part, d.dtype) for part in d.parts(1)], d.dtype

    def step(group: Group) -> None:
        everyone, line = group.threads, d.line or group.frame.line
        columns = [everyone.each(read(group)) for read in (target, *reads)]
        found = group.batch.part(MBarriers).find(
            everyone, signal(group), 0, line, in_cluster=True, for_copy=True
        )
        for barrier, threads in list(found):
            addresses, *elements = (
                c[np.searchsorted(everyone.slot, threads.slot)] for c in columns
            )
            transfer = Transfer(group, int(threads.slot[0]), line, operation, dtype)
            transfer.scatter(threads, addresses, elements, barrier)

    return step


@handles("cp.async.bulk.prefetch", "griddepcontrol")
def only_a_hint(d: Decoding) -> Step:
    """There is no cache to fill, and every earlier launch has ended."""
    d.modifiers.clear()
    return lambda group: None


@handles("createpolicy")
def cache_policy(d: Decoding) -> Step:
    d.modifiers.clear()
    write = d.writer(d.operands[0], U64)
    return lambda group: write(group, np.zeros(1, U64))
