"""NumPy's generator, with a quicker way to the millions of normal numbers that a large case has."""

import math
from typing import Any

import numpy as np

MANY = 1 << 20  # fewer than this are drawn as NumPy draws them
_PAIRS = 1 << 14  # at a time, which the CPU's cache holds


class QuickRandom(np.random.Generator):
    """The distributions are NumPy's, but a seed gives other numbers than in `default_rng`."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        count = 0 if size is None else math.prod(np.atleast_1d(size).tolist())
        if count < MANY or out is not None or np.dtype(dtype) != np.float32:
            return super().standard_normal(size, dtype, out)
        made = np.empty(count, np.float32)
        for start in range(0, count, 2 * _PAIRS):
            made[start : start + 2 * _PAIRS] = self._box_muller()[: count - start]
        return made.reshape(size)

    def _box_muller(self) -> Any:
        """Two uniform numbers give two normal ones, by steps that NumPy does in vectors."""
        bits = self.bit_generator.random_raw(_PAIRS).view(np.int32)
        both = bits.astype(np.float32).reshape(2, _PAIRS)
        radius, angle = both
        uniform = (abs(radius) + 0.5) * 2.0**-31  # above 0, and at most 1
        length = np.sqrt(-2 * np.log(uniform))
        angle *= math.pi * 2.0**-31
        np.cos(angle, out=radius)
        np.sin(angle, out=angle)
        both *= length
        return both.ravel()
