"""A large case's inputs, guard zones, reference and comparison, all on the GPU.

It says only whether a launch was right. The verdict on one that was not is reached on the CPU,
from a copy of the same arrays. Its kernels are those that `measure` uses for the same case, so
CuPy compiles each once for both. All of it needs a turn on the GPU.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warpbook.judge import trial
from warpbook.measuring.case import Case, allocate, compared, differing_bits, expected_outputs
from warpbook.system import device

LARGE = 1 << 26  # elements in all. With fewer, the CPU is done before CuPy has compiled


def is_large(case: Case) -> bool:
    return sum(math.prod(array.shape) for array in case.arrays.values()) >= LARGE


def suits(case: Case) -> bool:
    """Integer outputs with no first value need noise in them, which only the CPU's trial makes."""
    needs_noise = any(array.lacks_poison for array in case.arrays.values())
    return is_large(case) and case.stays_on_gpu and not needs_noise


def is_right(case: Case, given: Mapping[str, Any], outputs: Mapping[str, Any]) -> bool:
    """Whether these outputs are right for the arguments as they were given, on the card or not.

    It is also false if the GPU cannot tell, as for want of memory or of cuBLAS.
    """
    with suppress(Exception):  # if the fault is the case's own, the CPU will meet it too
        cp = device.cupy()
        values = {**given, **{name: cp.asarray(given[name]) for name in case.arrays}}
        return not any(
            compared(replace(expected, array=cp.asarray(outputs[name])), cp).problem
            for name, expected in expected_outputs(case, values).items()
        )
    return False


@dataclass(frozen=True)
class HostCopy:
    """A `CardTrial` after its launch, in NumPy arrays."""

    case: Case
    given: dict[str, Any]
    wholes: dict[str, Any]

    def as_trial(self) -> trial.GuardedTrial:
        """As if the launch had been made on this trial. It takes the arrays, and needs no turn."""
        made = trial.GuardedTrial(self.case, self.given)
        for name in self.case.arrays:
            made.values[name].base[...] = self.wholes.pop(name)
        return made


class CardTrial:
    """Fresh random inputs, and a guard zone round every array.

    With `decoy`, the arrays hold other random inputs until `refill`. The reference is made only
    after the launch, so a kernel can neither read it nor spoil it.
    """

    def __init__(self, case: Case, decoy: bool = False) -> None:
        self.case, self._cp = case, device.cupy()
        self._given = allocate(case.arguments, self._cp, trial.fresh_seed())
        self.values = dict(self._given)
        self._wholes: dict[str, Any] = {}
        self._zones: list[tuple[Any, int]] = []
        for number, name in enumerate(case.arrays):
            self._guard(name, trial.guard_pattern(number))
        self.refill()
        if decoy:
            self._given.clear()  # first, to make room
            self._given = allocate(case.arguments, self._cp, trial.fresh_seed())
        # A launch may need memory from the driver, which cannot have what CuPy keeps for reuse.
        self._cp.get_default_memory_pool().free_all_blocks()

    def _guard(self, name: str, pattern: int) -> None:
        cp, plain = self._cp, self._given[name]
        margin = trial.GUARD_BYTES // plain.itemsize
        self._wholes[name] = whole = cp.empty(plain.size + 2 * margin, plain.dtype)
        self.values[name] = whole[margin:-margin].reshape(plain.shape)
        filling = cp.asarray(np.full(trial.GUARD_BYTES // 2, pattern, "uint16").view(plain.dtype))
        for zone in (whole[:margin], whole[-margin:]):
            cp.copyto(zone, filling)
            self._zones.append((zone, pattern))

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(self.values.values())

    def refill(self) -> None:
        """Queue copies of the inputs, and of the outputs' first values, into the guarded arrays."""
        for name in self._wholes:
            self._cp.copyto(self.values[name], self._given[name])

    def is_right(self) -> bool:
        """Whether the zones and the inputs are untouched, and the outputs are right."""
        if any((zone.get().view("uint16") != pattern).any() for zone, pattern in self._zones):
            return False
        inputs = [name for name, array in self.case.arrays.items() if not array.output]
        with suppress(Exception):  # such as a lack of memory: the CPU then decides
            changed = any(differing_bits(self.values[n], self._given[n]).any() for n in inputs)
            return not changed and is_right(self.case, self._given, self.values)
        return False

    def host_copy(self) -> HostCopy:
        given = {**self._given, **{name: self._given[name].get() for name in self._wholes}}
        return HostCopy(self.case, given, {n: whole.get() for n, whole in self._wholes.items()})
