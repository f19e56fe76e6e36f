"""An operator's arrays: how its inputs are made, and what its functions are given and return."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from warpbook.cases import functions
from warpbook.errors import DefinitionError
from warpbook.measuring.case import Array
from warpbook.models import dtypes
from warpbook.system.device import module_of


@dataclass(frozen=True)
class Preset(Array):
    """An output that starts as a stated number, as a sum's total starts at zero."""

    start: int | float = 0
    preset = True

    @property
    def blank(self) -> float:
        return self.start


@dataclass(frozen=True)
class Input(Array):
    """Random values, or those of its maker."""

    name: str = ""
    maker: functions.Function | None = None
    numbers: Mapping[str, int | float] = field(default_factory=dict, hash=False)

    @property
    def needs_numpy(self) -> bool:
        return self.maker is not None or dtypes.is_exact(self.dtype) or self.dtype == "float64"

    @property
    def is_plain(self) -> bool:
        return not self.needs_numpy

    def make(self, xp: Any, random: Any) -> Any:
        return self.make_after({}, xp, random)

    def make_after(self, earlier: Mapping[str, Any], xp: Any, random: Any) -> Any:
        if not self.needs_numpy:
            return super().make(xp, random)
        if xp is not np:  # a maker is plain NumPy, wherever its array is to go
            random = np.random.default_rng(int(random.integers(0, 2**31 - 1)))
        if self.maker is None:
            return xp.asarray(self._random(random))
        named = functions.parameters(self.maker).keys() & earlier.keys() - self.numbers.keys()
        known = {name: widened(earlier[name], np) for name in named}
        with blaming(what := f"the maker of `{self.name}`", self.maker):
            made = functions.call_by_name(
                self.maker, {"random": random, "shape": self.shape, **self.numbers, **known}
            )
            made = fitted(made, self, what)
        return xp.asarray(np.array(made, dtypes.named(self.dtype), order="C"))

    def _random(self, random: Any) -> Any:
        """Integers are small enough for a long sum of them to fit in 32 bits."""
        if self.dtype == "float64":
            return random.standard_normal(self.shape)
        low, high = {"b": (0, 1), "u": (0, 255), "i": (-100, 100)}[np.dtype(self.dtype).kind]
        return random.integers(low, high, self.shape, self.dtype, endpoint=True)


class InPlace(Input):
    in_place = preset = True


def widened(array: Any, xp: Any) -> Any:
    """A copy in float64 or int64, on the host if `xp` is NumPy."""
    if module_of(array) is not xp:
        array = array.get()
    if array.dtype.name in ("bool", "uint64"):
        return array.copy()
    return array.astype("int64" if dtypes.is_exact(array.dtype) else "float64")


@contextmanager
def blaming(what: str, function: object = None) -> Iterator[None]:
    """An exception in a user's function becomes an error that says which function it was."""
    try:
        yield
    except MemoryError:
        raise
    except DefinitionError as error:
        error.function = function
        raise
    except Exception as error:
        raise DefinitionError(f"{what} raised {type(error).__name__}: {error}") from error


def fitted(result: Any, array: Array, what: str, xp: Any = np) -> Any:
    """What a function returned, in the array's shape, and in its type if that holds integers.

    Axes of length 1 do not matter, and nor does the layout of an array that is declared flat.
    """
    values = xp.asarray(result)
    if values.dtype.kind not in "biuf" and values.dtype.name != "bfloat16":
        raise DefinitionError(f"{what} returned {result!r:.60}, and not an array of real numbers")
    lengths = [[n for n in each if n != 1] for each in (values.shape, array.shape)]
    if lengths[0] != lengths[1] and (values.size,) != array.shape:
        raise DefinitionError(
            f"{what} returned the shape {values.shape}, and the signature says {array.shape}"
        )
    values = values.reshape(array.shape)
    if not dtypes.is_exact(array.dtype):
        return values.astype("float64", copy=False)
    with np.errstate(invalid="ignore"):
        whole = values.astype(array.dtype, copy=False)  # integers wrap round, as they do in C
    if dtypes.is_exact(values.dtype):
        return whole
    if (lost := (whole != values) | (abs(values.astype("float64")) >= 2**53)).any():
        raise DefinitionError(
            f"{what} returned the float {values[lost][0]}, which is not exactly one "
            f"{array.dtype}: round it, and keep it in range, as the kernel has to"
        )
    return whole
