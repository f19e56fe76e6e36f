"""Input and output arrays for one case. Outputs start as NaN, between guard zones."""

import math
import secrets
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from warpbook.judge import mistakes
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Launch
from warpbook.measuring.case import Case, Output, Trial, allocate
from warpbook.models.dtypes import is_exact
from warpbook.system.isolation import GIB

GUARD_BYTES = 4096  # on each side of an array; it keeps the alignment of an allocation
_MARKER = -123.4375  # an output's second filling, after NaN


def guard_pattern(number: int) -> int:
    """The 16 bits that fill the zones round this array.

    They are a NaN in every float type, so that a stray read spoils the result. Each array has its
    own, so that a copy from one guard zone to another shows.
    """
    return 0xFFFE - number


class Guards:
    """Puts guarded copies in place of the named arrays. A stray access shows in the zones."""

    def __init__(self, values: dict[str, Any], names: Iterable[str]) -> None:
        self._zones: list[tuple[str, Any, int]] = []
        for number, name in enumerate(names):
            plain = values[name]
            margin = GUARD_BYTES // plain.itemsize
            whole = np.empty(plain.size + 2 * margin, plain.dtype)
            values[name] = whole[margin:-margin].reshape(plain.shape)
            values[name][...] = plain
            pattern = guard_pattern(number)
            for where, zone in (("before", whole[:margin]), ("after", whole[-margin:])):
                zone.view("uint16").fill(pattern)
                self._zones.append((f"{where} `{name}`", zone.view("uint16"), pattern))

    def mend(self) -> list[str]:
        """Restore the zones that were written to, and say where they are."""
        hit = [each for each in self._zones if (each[1] != each[2]).any()]
        for _, zone, pattern in hit:
            zone.fill(pattern)
        return [where for where, _, _ in hit]


def copy_with_guards(array: Any) -> Any:
    """A copy of an array that `Guards` made, between copies of its guard zones."""
    margin = GUARD_BYTES // array.itemsize
    return array.base.copy()[margin:-margin].reshape(array.shape)


class GuardedTrial(Trial):
    """Fresh random inputs, unless they are given, and a guard zone round every array."""

    def __init__(self, case: Case, values: dict[str, Any] | None = None) -> None:
        values = values or allocate(case.arguments, np, seed=fresh_seed())
        self._guards = Guards(values, case.arrays)
        super().__init__(case, np, values)
        # An integer has no NaN, and any one number could be a right output. So these get noise.
        for name, array in case.arrays.items():
            if array.lacks_poison:
                most = 1 if array.dtype == "bool" else np.iinfo(array.dtype).max
                random = np.random.default_rng(fresh_seed())
                noise = random.integers(0, most, array.shape, array.dtype, True)
                values[name][...] = self.starts[name] = noise

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(self.values.values())

    def require_right(
        self, launch: Launch, again: Callable[[], object], own: Iterable[mistakes.Mistake]
    ) -> None:
        """Raise the verdict on a launch that went wrong. `again` repeats it, to learn more."""
        if hit := self._guards.mend():
            message = f"On {self.case}, it wrote to the memory {' and '.join(hit)}."
            hint = "Threads beyond the edge of an array must not store. Check the guard."
            raise RejectedError(Verdict("guard-zone", message, hint=hint))
        if inputs := self.restore_inputs():
            message = f"On {self.case}, it changed its input `{'` and `'.join(inputs)}`."
            hint = "Keep intermediate values in variables, and leave the inputs `const`."
            raise RejectedError(Verdict("input-changed", message, hint=hint))
        for name in self.outputs:
            if self.compare_one(name).problem:
                outputs = self._outputs(name, launch, again)
                raise RejectedError(_wrong_output(self.case, outputs, mistakes.hint(outputs, own)))

    def _outputs(self, name: str, launch: Launch, again: Callable[[], object]) -> mistakes.Outputs:
        output, start = self.outputs[name], self.starts[name]
        got, allowed = output.array.copy(), allowed_error(self.case, output)
        stale = np.zeros(got.shape, bool)
        if np.isscalar(start) and math.isnan(start):  # type: ignore[arg-type]
            self.reset_outputs()
            unwritten, stale = explain_nans(got, output.array, again)
        elif np.isscalar(start):  # counters that start at zero
            unwritten = stale
        else:
            unwritten = (got == start) & differs(got, output.expected, allowed)
        before = {n: each for n, each in self.starts.items() if self.case.arrays[n].in_place}
        values = {**self.values, **before}
        return mistakes.Outputs(
            launch, values, got, output.expected, allowed, unwritten, stale, name
        )


def fresh_seed() -> int:
    """All of the judge's chance comes from here."""
    return secrets.randbits(32)


def memory_for(case: Case) -> float:
    """Bytes for the judge's own work on a case: copies of its arrays, and a float64 reference."""
    return 2 * GIB + 24 * sum(array.nbytes for array in case.arrays.values())


def allowed_error(case: Case, output: Output) -> float:
    return 0.0 if is_exact(output.array.dtype) else output.tolerance * output.scale


def differs(got: Any, expected: Any, allowed: float) -> Any:
    """A mask. NaN differs from everything."""
    return got != expected if is_exact(got.dtype) else ~(abs(got - expected) <= allowed)


def changed(got: Any, start: Any) -> Any:
    """A mask of the outputs whose bits are no longer those that they started with."""
    bits = f"u{got.itemsize}"
    return got.view(bits) != np.asarray(start, got.dtype).view(bits)


def explain_nans(got: Any, buffer: Any, again: Callable[[], object]) -> tuple[Any, Any]:
    """Masks of the outputs that were never written, and of those made from the buffer's old value.

    A NaN may be the poison, or made from it, or the kernel's own. A launch on another filling tells
    the three apart.
    """
    nans = np.isnan(got)
    if not nans.any():
        return nans, nans
    buffer.fill(_MARKER)
    marker = buffer.flat[0]  # as this type rounds it
    again()
    unwritten = nans & (buffer == marker)
    return unwritten, nans & ~unwritten & ~np.isnan(buffer)


def counted(wrong: Any, unwritten: Any) -> str:
    states = ((int(wrong.sum()), "wrong"), (int(unwritten.sum()), "never written"))
    return " and ".join(f"{n:,} {'is' if n == 1 else 'are'} {state}" for n, state in states if n)


def example(name: str, place: tuple[Any, ...], got: Any, expected: Any) -> str:
    def shown(value: Any) -> str:
        if is_exact(got.dtype):
            return str(int(value))
        return "NaN" if math.isnan(value) else f"{float(value):.7g}"

    element = f"`{name}{''.join(f'[{index}]' for index in place)}`"
    return f"{element}, which is {shown(got[place])} and should be {shown(expected[place])}"


def pictured(message: str, hint: str, wrong: Any, unwritten: Any, alt: str) -> Verdict:
    from warpbook.drawing import outputs  # late, since only a failure needs Matplotlib

    picture, letters = outputs.picture(wrong, unwritten, alt), outputs.text(wrong, unwritten)
    return Verdict("wrong-output", message, hint=hint, picture=picture, text_picture=letters)


def _wrong_output(case: Case, outputs: mistakes.Outputs, hint: str) -> Verdict:
    wrong, unwritten, size = outputs.wrong, outputs.unwritten, outputs.got.size
    summary = f"of {size:,} output{'s' * (size > 1)}, {counted(wrong, unwritten)}"
    first = np.unravel_index((wrong if wrong.any() else unwritten).argmax(), wrong.shape)
    said = example(outputs.name, first, outputs.got, outputs.expected)
    said = f"wrong one is {said}" if wrong.any() else f"is {said.partition(',')[0]}"
    message = f"On {case}: {summary}. The first {said}."
    return pictured(message, hint, wrong, unwritten, f"A map of {outputs.name}: {summary}")
