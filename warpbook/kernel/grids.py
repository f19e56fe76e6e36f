"""Which grids and blocks a GPU accepts."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

from warpbook.errors import LaunchError

_LIMITS = {"grid": (2**31 - 1, 65535, 65535), "block": (1024, 1024, 64)}
_LARGEST_CLUSTER = 8  # blocks


def checked_sample(sample: Sequence[int], blocks: int) -> tuple[int, ...]:
    if not len(sample) or not all(
        isinstance(number, numbers.Integral) and 0 <= number < blocks for number in sample
    ):
        raise LaunchError(
            f"sample must be one or more block numbers from 0 to {blocks - 1:,}, but got {sample!r}"
        )
    return tuple(sorted(set(map(int, sample))))


def check_shape(what: str, shape: Any) -> None:
    match shape:  # the commonest case, quickly
        case (int(size),) if 1 <= size <= _LIMITS[what][0]:
            return
    if not (
        isinstance(shape, tuple)
        and 1 <= len(shape) <= 3
        and all(isinstance(size, numbers.Integral) for size in shape)
    ):
        raise LaunchError(f"{what} must be one to three whole numbers, but got {shape!r}")
    for axis, size, limit in zip("xyz", shape, _LIMITS[what], strict=False):
        if not 1 <= size <= limit:
            raise LaunchError(f"{what} {shape} is impossible: its {axis} must be 1 to {limit:,}")


def require_whole_clusters(kernel: str, grid: tuple[int, ...], cluster: tuple[int, ...]) -> None:
    if math.prod(cluster) > _LARGEST_CLUSTER:
        raise LaunchError(
            f"{kernel} has clusters of {math.prod(cluster)} blocks, and the limit is "
            f"{_LARGEST_CLUSTER}"
        )
    for axis, blocks, size in zip("xyz", (*grid, 1, 1), cluster, strict=False):
        if blocks % size:
            raise LaunchError(
                f"grid {grid} is not made of whole clusters: the `__cluster_dims__` of {kernel} "
                f"need its {axis} to be a multiple of {size}"
            )


def require_resident(kernel: str, grid: tuple[int, ...], room: int, gpu: str) -> None:
    if math.prod(grid) > room:
        raise LaunchError(
            f"{kernel} synchronises its whole grid, so all {math.prod(grid):,} blocks must run at "
            f"once, but the {gpu} has room for {room:,}: launch fewer, and let each one loop"
        )
