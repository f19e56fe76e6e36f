"""What a measurement needs to know about a problem, and the buffers that it makes from that."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from warpbook.errors import LaunchError, WarpbookError
from warpbook.kernel import Kernel, Launch

CHUNK = 1 << 24  # elements: work on large arrays in pieces, to spare a small GPU's memory


@dataclass(frozen=True)
class Array:
    """An array that is described, but not allocated."""

    shape: tuple[int, ...]
    dtype: str
    output: bool = False


Arguments = Mapping[str, int | float | Array]


class Case(ABC):
    """A problem at one size. Making one allocates nothing."""

    @property
    @abstractmethod
    def arguments(self) -> Arguments:
        """A kernel's arguments, in order. One of them is the output."""

    @abstractmethod
    def reference(self, values: Mapping[str, Any]) -> Any:
        """The right output for these arguments, in float64."""

    @property
    @abstractmethod
    def tolerance(self) -> float:
        """The largest error that passes, as a share of the output's scale."""

    @property
    @abstractmethod
    def flops(self) -> int: ...

    @property
    @abstractmethod
    def bytes(self) -> int:
        """The least traffic: each input read once, and the output written once."""

    @property
    def intensity(self) -> float:
        return self.flops / self.bytes

    @property
    def least_scale(self) -> float:
        """A floor for the output's scale, for outputs that can be small by chance."""
        return 0.0

    def key(self) -> list[object]:
        """Everything about the case that can change a measurement."""
        listed = [asdict(v) if isinstance(v, Array) else v for v in self.arguments.values()]
        return [type(self).__name__, listed]


class Library(ABC):
    """A candidate that is somebody else's code."""

    @abstractmethod
    def key(self) -> object: ...

    @abstractmethod
    def bind(self, values: Mapping[str, Any]) -> Callable[[], None]:
        """A function that queues the work on the current stream."""


Candidate = Kernel | Library


def check_candidates(candidates: object, allowed: Any, advice: str) -> None:
    if not isinstance(candidates, Mapping) or not candidates:
        raise WarpbookError('candidates go in a dict by label, such as {"mine": kernel}')
    for label, candidate in candidates.items():
        if not isinstance(candidate, allowed):
            raise WarpbookError(f"{label!r} is a {type(candidate).__name__}: {advice}")


def check_case(case: object) -> None:
    if not isinstance(case, Case):
        raise WarpbookError(f"this needs a case, such as Gemm(1024), but got {case!r:.60}")


def plan(kernel: Kernel, case: Case) -> Launch:
    """The launch that the kernel would make on the case. It needs no GPU."""
    launch = kernel.plan(*case.arguments.values())
    for parameter, value in zip(launch.interface.parameters, case.arguments.values(), strict=True):
        if isinstance(value, Array) and parameter.dtype not in (None, value.dtype):
            raise LaunchError(f"{parameter} points to `{parameter.ctype}`, but the case is {case}")
    return launch


def bind(candidate: Candidate, values: Mapping[str, Any]) -> Callable[[], None]:
    if isinstance(candidate, Kernel):
        args = tuple(values.values())
        return candidate.plan(*args).bind(args)
    return candidate.bind(values)


def allocate(arguments: Arguments, xp: Any, seed: int = 0) -> dict[str, Any]:
    """Real arguments: inputs from a normal distribution, and the output poisoned with NaN."""
    random = xp.random.default_rng(seed)

    def make(array: Array) -> Any:
        if array.output:
            return xp.full(array.shape, math.nan, array.dtype)
        return random.standard_normal(array.shape, dtype=xp.float32).astype(array.dtype, copy=False)

    return {name: make(v) if isinstance(v, Array) else v for name, v in arguments.items()}


@dataclass(frozen=True)
class Verdict:
    error: float  # the largest, as a share of the output's scale; NaN if the output holds NaN
    problem: str  # empty for a right result


class Trial:
    """A case's buffers and its reference, ready to judge what a candidate writes."""

    def __init__(self, case: Case, xp: Any, values: dict[str, Any] | None = None) -> None:
        self.case = case
        self.values = values or allocate(case.arguments, xp)
        (name,) = (n for n, v in case.arguments.items() if isinstance(v, Array) and v.output)
        self._xp = xp
        inputs = (n for n, v in case.arguments.items() if isinstance(v, Array) and not v.output)
        self._originals = {each: self.values[each].copy() for each in inputs}
        self.output = self.values[name]
        self.expected = case.reference(self.values).ravel().reshape(self.output.shape)
        largest = max(float(self.expected.max()), -float(self.expected.min()))
        if not math.isfinite(largest):
            raise WarpbookError(f"the reference for {case} is not finite on normal inputs")
        self.scale = max(largest, case.least_scale) or 1.0

    def judge(self, run: Callable[[], None]) -> Verdict:
        self.output.fill(math.nan)
        run()
        if changed := self.restore_inputs():  # or the next candidate would take the blame
            return Verdict(math.nan, f"it wrote to its input {' and '.join(changed)}")
        return self.compare()

    def restore_inputs(self) -> list[str]:
        """Undo any change to the inputs, and name those that had changed."""
        changed = [n for n, kept in self._originals.items() if (self.values[n] != kept).any()]
        for name in changed:
            self.values[name][...] = self._originals[name]
        return changed

    def compare(self) -> Verdict:
        """Judge the output as it stands."""
        output, expected = self.output.ravel(), self.expected.ravel()
        size = output.size
        if nans := int(self._xp.isnan(output).sum()):
            if nans == size:
                return Verdict(math.nan, "every output is NaN or was never written")
            return Verdict(math.nan, f"{nans:,} of {size:,} outputs are NaN or were never written")
        pieces = (slice(start, start + CHUNK) for start in range(0, size, CHUNK))
        errors = [abs(output[piece] - expected[piece]).max() for piece in pieces]
        error = float(self._xp.stack(errors).max()) / self.scale
        if error <= self.case.tolerance:
            return Verdict(error, "")
        return Verdict(error, f"the error is {error:.1e}, and {self.case.tolerance:.1e} is allowed")
