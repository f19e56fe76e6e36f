"""Puts a launch's arguments into the emulator's memory, and hands the results back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.emulator.batch import LaunchState
from warpbook.emulator.memory import regions
from warpbook.emulator.memory.regions import Region
from warpbook.emulator.memory.tensor_maps import TensorMap
from warpbook.emulator.ptx.syntax import Variable
from warpbook.emulator.threads import Values

ALIGNMENT = 256  # of every allocation on a GPU


@dataclass(frozen=True)
class Pointer:
    """An array argument. Arrays that overlap in the caller's memory overlap in the emulator's."""

    position: int  # among the arguments
    name: str
    array: Values
    shift: int  # bytes past an aligned address
    tensor_map: TensorMap | None = None  # if the kernel receives that, and not the address


def _start(array: Values) -> int:
    return int(array.ctypes.data)


def bind(launch: LaunchState, parameters: list[Variable], arguments: Sequence[Any]) -> None:
    """Each argument is a Pointer, or a NumPy value with its parameter's bytes."""
    layout = launch.layout
    pointers = sorted(
        (a for a in arguments if isinstance(a, Pointer)), key=lambda p: _start(p.array)
    )
    allocations: list[list[Pointer]] = []
    for pointer in pointers:
        if allocations and any(
            np.may_share_memory(pointer.array, each.array) for each in allocations[-1]
        ):
            allocations[-1].append(pointer)
        else:
            allocations.append([pointer])
    addresses = {}
    for number, aliases in enumerate(allocations, layout.first_free):
        region = _region(number, aliases)
        launch.add(number, region)
        for pointer in aliases:
            addresses[id(pointer)] = (
                region.address + _start(pointer.array) - _start(aliases[0].array)
            )

    if launch.grid_wide:
        gate = np.zeros(8, np.uint8)
        region = Region("grid barrier", "global", layout.grid_barrier, 8, gate, original=gate)
        launch.add(regions.number_at(region.address), region)

    given = dict(zip(parameters, arguments, strict=True))
    for number, variable in layout.variables.items():
        if variable in given:
            value = given[variable]
            if isinstance(value, Pointer):
                start, described = addresses[id(value)], value.tensor_map
                value = described.encode(start) if described else np.uint64(start)
            data = np.frombuffer(value.tobytes(), np.uint8)
        elif (data := layout.statics.get(number)) is None:  # type: ignore[assignment]
            continue
        name, address = regions.readable(variable.name), layout.addresses[variable]
        region = Region(name, variable.space, address, len(data), data, original=data)
        region.read_only = variable.space != "global"
        launch.add(number, region)


def _region(number: int, aliases: list[Pointer]) -> Region:
    first = aliases[0]
    starts = [_start(each.array) - _start(first.array) for each in aliases]
    arguments = tuple(
        (each.position, range(start, start + each.array.nbytes))
        for each, start in zip(aliases, starts, strict=True)
    )
    size = max(span.stop for _, span in arguments)
    own = first.array.reshape(-1).view(np.uint8)
    writable = [each.array.flags.writeable for each in aliases]
    data = np.lib.stride_tricks.as_strided(own, (size,), (1,)) if size > own.size else own
    return Region(
        first.name,
        "global",
        regions.address_of(number) + first.shift % ALIGNMENT,
        size,
        data,
        dtype=first.array.dtype,
        arguments=arguments,
        read_only=not all(writable),
        original=data,
    )


def copy_back(launch: LaunchState, statics: bool) -> None:
    """Copy back what was written. Before this, only a sampled launch changes its arrays."""
    for region in launch.regions.values():
        if region.data is not region.original and (statics or region.dtype is not None):
            region.original[:] = region.data
