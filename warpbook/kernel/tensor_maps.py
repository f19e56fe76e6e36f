"""Describes an array to TMA, for a parameter of type `TensorMap` or `TensorMapOf`."""

from typing import Any

import numpy as np

from warpbook.compiler.interface import SCALARS, Parameter
from warpbook.errors import LaunchError
from warpbook.models.boxes import CHUNK, NAMED_ELEMENTS, Box

_LONGEST = 256  # side of a box


def check(parameter: Parameter, array: Any) -> None:
    """What TMA asks of an array, beyond what a pointer does."""
    box, lead = parameter.box, f"{parameter} is a tensor map"
    assert box
    if flaw := _flaw(box):
        raise LaunchError(f"{lead} with {flaw}")
    shape: tuple[int, ...] = getattr(array, "shape", ())
    if len(shape) < min(2, box.rank) or 0 in shape:
        got = "None" if array is None else f"the shape {shape}"
        raise LaunchError(f"{lead}, which takes its edges from a matrix's shape, but got {got}")
    if array.dtype.itemsize != box.item:
        raise LaunchError(f"{lead} of {box.item}-byte elements, but got an array of {array.dtype}")
    if (row := box.axes(shape)[0] * box.item) % CHUNK:
        raise LaunchError(
            f"{lead}, and TMA needs rows of a multiple of {CHUNK} bytes, but these have "
            f"{row:,}: pad the array's last dimension"
        )


def _flaw(box: Box) -> str:
    row = box.columns * box.item
    if not 1 <= box.rank <= 5:
        return f"a rank of {box.rank}: TMA takes 1 to 5"
    if box.item not in (1, 2, 4, 8):
        return f"elements of {box.item} bytes: TMA takes 1, 2, 4 or 8"
    for length, side in ((box.rows, "rows"), (box.columns, "columns")):
        if not 1 <= length <= _LONGEST:
            return f"a box of {length} {side}: TMA takes 1 to {_LONGEST}"
    if box.rank == 1 and box.rows > 1:
        return f"a rank of 1, and a box of {box.rows} rows: give it one row"
    if row % CHUNK:
        return f"a box whose rows have {row} bytes: TMA takes a multiple of {CHUNK}"
    if box.swizzle and (box.swizzle != row or row not in (32, 64, 128)):
        return (
            f"a swizzle of {box.swizzle} bytes, and a box whose rows have {row}: make both 32, 64 "
            "or 128, or the swizzle 0"
        )
    return ""


def _element(parameter: Parameter) -> str:
    assert parameter.box
    is_named = parameter.ctype in SCALARS and parameter.dtype in NAMED_ELEMENTS
    return str(parameter.dtype) if is_named else f"uint{8 * parameter.box.item}"


def description(parameter: Parameter, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """What `tensor_map` takes after the array."""
    box = parameter.box
    assert box
    sides = (box.columns, box.rows, 1, 1, 1)[: box.rank]
    return _element(parameter), box.item, box.axes(shape), sides, box.swizzle


# The scripts that NVIDIA's tools run hold this function's text, so it uses no name but `np`.
def tensor_map(array, element, item, axes, box, swizzle):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN201
    """The 128 bytes that tell TMA about an array and one box of it. Axes come innermost first."""
    import ctypes

    from cuda.bindings import driver  # for its names only: its calls make memcheck report errors

    rank, room = len(axes), np.zeros(192, "uint8")
    made = room[-room.ctypes.data % 64 :][:128]  # on a 64-byte boundary
    pattern = f"{swizzle}B" if swizzle else "NONE"
    status = ctypes.CDLL("libcuda.so.1").cuTensorMapEncodeTiled(
        ctypes.c_void_p(made.ctypes.data),
        int(getattr(driver.CUtensorMapDataType, f"CU_TENSOR_MAP_DATA_TYPE_{element.upper()}")),
        rank,
        ctypes.c_void_p(array.data.ptr),
        (ctypes.c_uint64 * rank)(*axes),
        (ctypes.c_uint64 * rank)(*(item * np.cumprod(axes)).tolist()),  # the outer axes' strides
        (ctypes.c_uint32 * rank)(*box),
        (ctypes.c_uint32 * rank)(*[1] * rank),  # skip no element
        int(driver.CUtensorMapInterleave.CU_TENSOR_MAP_INTERLEAVE_NONE),
        int(getattr(driver.CUtensorMapSwizzle, f"CU_TENSOR_MAP_SWIZZLE_{pattern}")),
        int(driver.CUtensorMapL2promotion.CU_TENSOR_MAP_L2_PROMOTION_L2_128B),
        int(driver.CUtensorMapFloatOOBfill.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),  # that is, zeros
    )
    if status:
        raise ValueError(f"cuTensorMapEncodeTiled failed with {driver.CUresult(status).name}")
    return made.view([("opaque", "uint8", (128,))])  # RawKernel passes one struct by value


def as_argument(parameter: Parameter, value: Any) -> Any:
    """What RawKernel receives for a checked argument."""
    if parameter.box is None:
        return value
    try:
        return tensor_map(value, *description(parameter, value.shape))
    except ValueError as error:
        raise LaunchError(f"{parameter} cannot be described to TMA: {error}") from None
