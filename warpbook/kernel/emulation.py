"""The emulated GPU's limits, and a launch's arguments as the emulator takes them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from warpbook.compiler.interface import Parameter
from warpbook.emulator import limits
from warpbook.emulator.arguments import Pointer
from warpbook.emulator.memory.tensor_maps import TensorMap
from warpbook.emulator.program import Program
from warpbook.errors import TooBigError
from warpbook.kernel import arguments, tensor_maps
from warpbook.models.cards import EMULATED
from warpbook.models.hardware import MAX_THREADS, WARP, ceil_div
from warpbook.system import device

# The emulated GPU has Hopper's limits.
_REGISTERS_PER_SCHEDULER = 16384
SHARED_PER_BLOCK = EMULATED.shared_per_block


def max_threads(program: Program, registers: int) -> int:
    """The largest block that the kernel's __launch_bounds__ and its registers a thread allow."""
    warp_registers = 256 * ceil_div(max(1, registers) * WARP, 256)
    by_registers = 4 * WARP * (_REGISTERS_PER_SCHEDULER // warp_registers)
    return min(by_registers, program.kernel.most_threads or MAX_THREADS)


@contextmanager
def host_arguments(
    parameters: Sequence[Parameter], checked: Sequence[Any], only_read: bool = False
) -> Iterator[list[Any]]:
    """Converted arguments, with each array in host memory and wrapped in a Pointer."""
    values = list(checked)
    arrays = {
        i: v
        for i, v in enumerate(values)
        if parameters[i].pointer and not isinstance(v, np.generic)
    }  # not null
    with _on_host(arrays, only_read) as hosted:
        for i, array in hosted.items():
            name = parameters[i].name or f"argument {i + 1}"
            values[i] = Pointer(i, name, array, arguments.address(arrays[i]) or 0)
            if parameters[i].box:
                described = tensor_maps.description(parameters[i], array.shape)
                values[i] = replace(values[i], tensor_map=TensorMap(*described))
        yield values


@contextmanager
def _on_host(arrays: dict[int, Any], only_read: bool) -> Iterator[dict[int, Any]]:
    """NumPy arrays for all of these. CuPy's are copied over and back, keeping their overlaps."""
    hosted = {i: np.asarray(each) for i, each in arrays.items() if isinstance(each, np.ndarray)}
    overlapping: list[dict[int, Any]] = []
    end = 0
    for i in sorted(arrays.keys() - hosted.keys(), key=lambda i: arrays[i].data.ptr):
        if arrays[i].data.ptr >= end:
            overlapping.append({})
        overlapping[-1][i] = arrays[i]
        end = max(end, arrays[i].data.ptr + arrays[i].nbytes)
    copies: list[tuple[Any, Any]] = []
    for aliases in overlapping:
        first = min(aliases.values(), key=lambda array: array.data.ptr).data
        size = max(array.data.ptr + array.nbytes for array in aliases.values()) - first.ptr
        if size + sum(len(copy) for _, copy in copies) > limits.MEMORY // 2 and not only_read:
            raise TooBigError(limits.too_much_memory("copying its arrays from the GPU"))
        there = device.cupy().ndarray((size,), np.uint8, first)
        copies.append((there, here := there.get()))
        for i, array in aliases.items():
            hosted[i] = np.ndarray(array.shape, array.dtype, here.data, array.data.ptr - first.ptr)
    yield hosted
    for there, here in () if only_read else copies:
        there.set(here)
