"""Atomics. Threads that share an address are serialised in order of slot."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from warpbook.emulator import floats
from warpbook.emulator.checks.uninitialised import raw
from warpbook.emulator.instructions import load_store
from warpbook.emulator.instructions.decoding import Decoding, Step, Unknown, handles
from warpbook.emulator.instructions.floating import finisher, pack, unpack
from warpbook.emulator.instructions.load_store import is_strong
from warpbook.emulator.memory.access import Site
from warpbook.emulator.registers import Group
from warpbook.emulator.threads import Values

_UFUNCS = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
OPERATIONS: dict[str, Callable[..., Values]] = {
    **_UFUNCS,
    "exch": lambda old, new: new,
    "inc": lambda old, top: np.where(old >= top, 0, old + 1),
    "dec": lambda old, top: np.where((old == 0) | (old > top), top, old - 1),
}


@handles("atom", "red")
def atomic(d: Decoding) -> Step:
    name, dtype, returns = d.need("cas", *OPERATIONS), d.dtype, d.root == "atom"
    is_strong(d)
    d.has("noftz")
    d.choice("v2", "v4")
    given = [d.parts(i) for i in range(returns + 1, len(d.operands))]
    if len(given) != 1 + (name == "cas"):
        raise Unknown
    reads = [[d.reader(each, dtype) for each in element] for element in zip(*given, strict=True)]
    width = len(reads) * dtype.itemsize
    site = Site(d.line, d.space(), "updates", width, strong=True, instruction=d.instruction)
    site = replace(site, in_cluster=d.in_cluster)
    base, offset = d.address(returns)
    writes = [d.writer(part, dtype) for part in d.parts(0)] if returns and d.is_used(0) else []
    update = _updater(d, name, bool(writes))

    def step(group: Group) -> None:
        batch, threads = group.batch, group.threads
        values = [[threads.each(read(group)) for read in element] for element in reads]
        found = np.empty((len(reads), threads.count), dtype)
        for chosen, access in load_store.locate(group, threads, site, base(group), offset):
            where = slice(None) if chosen is None else chosen
            load_store.prepare_to_update(group, access, dtype)
            places = access.threads.each(access.indices(dtype.itemsize))
            for i, element in enumerate(values):
                cells = access.region.items(dtype, access.start)[i:]
                before = cells[places]
                found[i, where] = update(group, cells, places, *(each[where] for each in element))
                batch.launch.changes += not np.array_equal(raw(before), raw(cells[places]))
        batch.clocks.release(threads)
        if writes:
            batch.clocks.acquire(threads)
        for write, old in zip(writes, found, strict=False):
            write(group, raw(old))

    return step


def _updater(d: Decoding, name: str, used: bool) -> Callable[..., Values]:
    """A function that applies the operation to cells, and returns what each thread found."""
    if name == "cas":
        return _compare_and_swap
    word, operation, finish = d.types[-1], OPERATIONS[name], finisher(d, ftz=False)
    if "f" in word and name not in ("add", "exch"):
        raise Unknown

    def add_pairs(old: Values, new: Values) -> Values:
        return pack([*map(np.add, unpack(old, word), unpack(new, word))])

    def update(group: Group, cells: Values, places: Values, given: Values) -> Values:
        found = before = cells[places]
        if word.endswith("x2"):
            return _serialise(group, add_pairs, cells, places, given)
        if isinstance(operation, np.ufunc) and not used:
            operation.at(cells, places, given)
        else:
            found = _serialise(group, operation, cells, places, given)
        if word in floats.FORMATS and not np.isnan(given).any():  # or NumPy kept the NaN's origin
            cells[places] = finish(group, cells[places], [before, given]).view(cells.dtype)
        return found

    return update


def _compare_and_swap(
    group: Group, cells: Values, places: Values, expected: Values, new: Values
) -> Values:
    """In each round, all whose guess is wrong fail, and the first at each address succeeds."""
    found, waiting = np.empty_like(new), np.arange(len(places))
    while len(waiting):
        group.batch.limits.charge(len(waiting), passes=20)
        found[waiting] = cells[places[waiting]]
        waiting = waiting[found[waiting] == expected[waiting]]
        changing = waiting[new[waiting] != expected[waiting]]
        _, first = np.unique(places[changing], return_index=True)
        cells[places[changing[first]]] = new[changing[first]]
        waiting = np.delete(changing, first)
    return found


def _serialise(
    group: Group, operation: Callable[..., Values], cells: Values, places: Values, given: Values
) -> Values:
    """What each thread finds. It loops over the addresses or the turns, whichever are fewer."""
    order = np.argsort(places, kind="stable")
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    lengths = np.diff(starts, append=len(order))
    found, limits = np.empty_like(given), group.batch.limits
    limits.charge(len(order), passes=60)
    if isinstance(operation, np.ufunc) and len(starts) < lengths.max():
        for queue in np.split(order, starts[1:]):
            place = places[queue[0]]
            running = operation.accumulate(np.append(cells[place], given[queue]), dtype=cells.dtype)
            found[queue], cells[place] = running[:-1], running[-1]
        limits.charge(0, passes=10 * len(starts))
        return found
    for turn in range(lengths.max()):
        starts, lengths = starts[lengths > turn], lengths[lengths > turn]
        now = order[starts + turn]
        found[now] = cells[places[now]]
        cells[places[now]] = operation(found[now], given[now])
        limits.charge(len(now), passes=12)
    return found
