"""A histogram of bytes: almost no arithmetic, and every thread wants the same few counters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from warpbook.cases import checks
from warpbook.errors import WarpbookError
from warpbook.measuring.case import CHUNK, Arguments, Array, Case
from warpbook.system.device import module_of

BINS = 256


@dataclass(frozen=True)
class _Bytes(Array):
    values: int = BINS  # how many of the highest bytes occur

    def make(self, xp: Any, random: Any) -> Any:
        x = xp.empty(self.shape, xp.uint8)
        for start in range(0, x.size, CHUNK):  # CuPy draws 32 bits for each byte
            piece = x[start : start + CHUNK]
            piece[...] = random.integers(BINS - self.values, BINS, piece.shape, dtype=xp.uint8)
        return x


class _Counters(Array):
    preset, blank = True, 0  # one launch cannot both clear them and add to them


class Histogram(Case):
    """counts[b] is how many of x's n bytes equal b. A kernel takes (n, x, counts).

    `counts` is 256 unsigned ints that start at zero. With `values=1`, all the bytes are equal.
    """

    tolerance = 0.0

    def __init__(self, n: int, values: int = BINS) -> None:
        self.n, self.values = checks.size("n", n), checks.size("values", values)
        if self.values > BINS:
            raise WarpbookError(f"a byte has at most {BINS} values, not {values}")

    def __repr__(self) -> str:
        kinds = {BINS: "", 1: ", all equal"}.get(self.values, f" of {self.values} values")
        return f"{self.n:,} byte{'s' * (self.n > 1)}{kinds}"

    @property
    def arguments(self) -> Arguments:
        return {
            "n": self.n,
            "x": _Bytes((self.n,), "uint8", values=self.values),
            "counts": _Counters((BINS,), "uint32", output=True),
        }

    def reference(self, values: Mapping[str, Any]) -> Any:
        x = values["x"]
        xp = module_of(x)
        counts = xp.zeros(BINS)
        for start in range(0, self.n, CHUNK):
            counts += xp.bincount(x[start : start + CHUNK], minlength=BINS)
        return counts

    @property
    def flops(self) -> int:
        return self.n  # an integer addition each
