"""`Operator`: a NumPy function and a signature, from which come cases at any size."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from warpbook.cases import arrays, checks, functions
from warpbook.cases.signature import Number, Parameter, Signature
from warpbook.errors import DefinitionError, SizeError, WarpbookError
from warpbook.measuring.case import Arguments, Array, Case, allocate
from warpbook.models import dtypes
from warpbook.system.device import module_of

OfSizes = Number | Callable[..., Number]  # a function is given the numbers that it names
_FEW_OUTPUTS = 32  # so few can all be near zero by chance
_LONGEST_SUM = 2**16  # one term after another, in a kernel that has an output for each term


@dataclass(frozen=True, eq=False)
class Operator:
    """What a kernel has to compute. Called with its sizes, it gives a case.

    docs/python.md explains the signature and the options.
    """

    signature: str
    function: Callable[..., Any]
    _: KW_ONLY
    inputs: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # makers, by name
    needs: str = ""  # a condition on the sizes, as in a kernel's `@needs`
    tolerance: OfSizes | None = None
    least_scale: OfSizes | None = None
    flops: OfSizes = 0
    title: str | Callable[..., str] = ""  # of a case, with its sizes in braces: "{M}×{N} float32"

    takes_cupy: ClassVar[bool] = False  # whether the function may be given the GPU's own arrays

    def __post_init__(self) -> None:
        known, made = self.parsed.numbers, self.parsed.input_arrays
        if not callable(self.function):
            raise WarpbookError(f"the function must be callable, but got {self.function!r:.60}")
        self._takes_by_name()
        if not isinstance(self.inputs, Mapping) or self.inputs.keys() - set(made):
            raise WarpbookError(
                f"`inputs` is a dict with functions for some of {', '.join(made) or 'no arrays'}, "
                f"but got {self.inputs!r:.60}"
            )
        for name, maker in self.inputs.items():
            given = ["random", "shape", *known, *made[: made.index(name)]]
            functions.require_known(f"the maker of `{name}`", maker, given)
        for name in ("tolerance", "least_scale", "flops", "title"):
            if callable(value := getattr(self, name)):
                functions.require_known(f"`{name}`", value, known)
            elif name == "title":
                with arrays.blaming(f"`title`, which may have {', '.join(known)} in braces,"):
                    value.format(**dict.fromkeys(known, 1))
            elif value is not None:
                _amount(name, value)

    @cached_property
    def parsed(self) -> Signature:
        return Signature(self.signature, self.needs)

    @property
    def size_names(self) -> list[str]:
        return self.parsed.sizes

    def __repr__(self) -> str:
        return f"<Operator {self.signature}>"

    def __call__(self, /, *in_order: Number, **by_name: Number) -> "OperatorCase":
        sizes = self.size_names
        order = [*sizes, *(name for name in self.parsed.numbers if name not in sizes)]
        given = dict(zip(order, in_order, strict=False))
        if unknown := by_name.keys() - set(order):
            raise WarpbookError(f"{self} has no `{min(unknown)}`: it takes {', '.join(order)}")
        if len(in_order) > len(order) or by_name.keys() - (set(order) - set(given)):
            raise WarpbookError(f"{self} takes {', '.join(order) or 'no sizes'}, each once")
        if missing := [name for name in sizes if name not in {**given, **by_name}]:
            raise WarpbookError(f"{self} needs a value for {' and '.join(missing)}")
        return OperatorCase(self, {**given, **by_name})

    def _takes_by_name(self) -> bool:
        return functions.takes_by_name(self.function, self.parsed.inputs, self.parsed.operands)

    def apply(self, inputs: Mapping[str, Any]) -> Any:
        if self._takes_by_name():
            return functions.call_by_name(self.function, inputs)
        return self.function(*(inputs[name] for name in self.parsed.operands))

    def key(self, case: "OperatorCase") -> list[object]:
        used = (self.function, dict(self.inputs), self.tolerance, self.least_scale)
        return ["Operator", "".join(self.signature.split()), case.numbers, functions.digest(used)]


@dataclass(frozen=True, eq=False, kw_only=True)
class CourseOperator(Operator):
    """One of the course's own. Its recordings go by its name, and so serve any version of Python.

    Its function takes CuPy's arrays too, so that the GPU works out a large reference.
    """

    name: str
    takes_cupy = True

    def key(self, case: "OperatorCase") -> list[object]:
        listed = [
            asdict(Array(each.shape, each.dtype, each.output)) if isinstance(each, Array) else each
            for each in case.arguments.values()
        ]
        return [self.name, listed]


class OperatorCase(Case):
    """An operator at one size. Its sizes and its other numbers are its attributes too."""

    def __init__(self, operator: Operator, given: Mapping[str, Number]) -> None:
        self.operator, self._given, signature = operator, dict(given), operator.parsed
        self._sizes = {name: checks.size(name, given[name]) for name in signature.sizes}
        self.numbers = {name: self._number(signature[name]) for name in signature.numbers}
        signature.require_needs(self.numbers)
        self._arguments = {
            name: self._array(each) if each.shape else each.typed(self.numbers[name])
            for name, each in signature.items()
        }

    def _number(self, parameter: Parameter) -> Number:
        value = self._sizes.get(parameter.name, self._given.get(parameter.name, parameter.value))
        if value is None:  # it differs from case to case, so that no kernel can assume it
            random = np.random.default_rng([*self._sizes.values(), *parameter.name.encode()])
            value = int(random.integers(2, 8))
            if parameter.dtype == "bool":
                value %= 2
            elif not parameter.is_whole:
                value = value / 4 + 0.125
        return parameter.checked(value)

    def _array(self, parameter: Parameter) -> Array:
        shape, name, dtype = parameter.shape_at(self.numbers), parameter.name, parameter.dtype
        if min(shape) < 1:
            raise SizeError(f"at {self}, `{name}[{parameter.shape}]` would have the shape {shape}")
        if parameter.is_input:
            kind, maker = arrays.Input, self.operator.inputs.get(name)
            if parameter.is_output:
                kind = arrays.InPlace
            return kind(shape, dtype, parameter.is_output, name, maker, self.numbers)
        if parameter.value is None:
            return Array(shape, dtype, True)
        return arrays.Preset(shape, dtype, True, parameter.value)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["numbers"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __repr__(self) -> str:
        if callable(title := self.operator.title):
            return str(functions.call_by_name(title, self.numbers))
        listed = ", ".join(f"{name} = {value:,}" for name, value in self.numbers.items())
        return title.format(**self.numbers) or listed or "its one size"

    @property
    def arguments(self) -> Arguments:
        return self._arguments

    @property
    def sizes(self) -> dict[str, int]:
        return dict(self._sizes)

    def resized(self, /, **sizes: int) -> Case:
        return OperatorCase(self.operator, {**self._given, **sizes})

    @property
    def stays_on_gpu(self) -> bool:
        made = (each for each in self.arrays.values() if isinstance(each, arrays.Input))
        return self.operator.takes_cupy and not any(each.needs_numpy for each in made)

    def reference(self, values: Mapping[str, Any]) -> Any:
        with arrays.blaming(what := f"on {self}, the operator's function", self.operator.function):
            return self._reference(values, what)

    def _reference(self, values: Mapping[str, Any], what: str) -> Any:
        signature = self.operator.parsed
        outputs, xp = signature.outputs, module_of(values[next(iter(self.arrays))])
        where = xp if self.operator.takes_cupy else np
        inputs = {name: arrays.widened(values[name], where) for name in signature.input_arrays}
        result = self.operator.apply({**self.numbers, **inputs})
        del inputs
        if not isinstance(result, Mapping):
            several = isinstance(result, tuple) or (isinstance(result, list) and len(outputs) > 1)
            listed = result if several else [result]
            result = dict(zip(outputs, listed, strict=True)) if len(listed) == len(outputs) else {}
        if set(result) != set(outputs):
            how = ", in a tuple or in a dict by name" * (len(outputs) > 1)
            raise DefinitionError(f"{what} must return {' and '.join(outputs)}{how}")
        found = {
            n: xp.asarray(arrays.fitted(result[n], self.arrays[n], f"{what}, for `{n}`,", where))
            for n in outputs
        }
        return found if len(found) > 1 else found[outputs[0]]

    def _option(self, name: str) -> Number | None:
        if callable(value := getattr(self.operator, name)):
            with arrays.blaming(f"on {self}, `{name}`"):
                value = functions.call_by_name(value, self.numbers)
        return None if value is None else _amount(name, value)

    @property
    def tolerance(self) -> float:
        return max(map(self.tolerance_of, self.operator.parsed.outputs))

    def tolerance_of(self, output: str) -> float:
        if dtypes.is_exact(dtype := self.arrays[output].dtype):
            return 0.0
        if (stated := self._option("tolerance")) is not None:
            return stated
        # Room for `__expf` and its kin, and for a sum along the longest size, whose rounding errors
        # add up as a random walk. The result is then rounded to the output's type.
        terms = max(self._sizes.values(), default=1)
        if math.prod(self.arrays[output].shape) >= terms:
            terms = min(terms, _LONGEST_SUM)
        steps = 80 + 2 * math.sqrt(terms)
        floats = {each.dtype for each in self.arrays.values() if not dtypes.is_exact(each.dtype)}
        working = "float64" if floats == {"float64"} else "float32"
        return steps * dtypes.eps(working) + 2 * dtypes.eps(dtype)

    @property
    def least_scale(self) -> float:
        return self.least_scale_of(self.operator.parsed.outputs[0])

    def least_scale_of(self, output: str) -> float:
        if (stated := self._option("least_scale")) is not None:
            return stated
        array = self.arrays[output]
        few = math.prod(array.shape) < _FEW_OUTPUTS and not dtypes.is_exact(array.dtype)
        return self._usual_scales[output] if few else 0.0

    @cached_property
    def _usual_scales(self) -> dict[str, float]:
        """Each output's largest value over some other inputs."""
        scales = dict.fromkeys(self.operator.parsed.outputs, 0.0)
        for seed in range(1, 9 if self.bytes < 2**22 else 4):
            found = self.reference(allocate(self.arguments, np, seed))
            for name in scales:
                values = found[name] if isinstance(found, dict) else found
                scales[name] = max(
                    scales[name], float(abs(values[np.isfinite(values)]).max(initial=0))
                )
        return scales

    @property
    def flops(self) -> int:
        return int(self._option("flops") or 0)

    def key(self) -> list[object]:
        return self.operator.key(self)


def _amount(name: str, value: Any) -> Number:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise WarpbookError(
            f"`{name}` is a number, 0 or more, or a function such as `lambda n: 2 * n` that "
            f"returns one, but got {value!r:.60}"
        )
    return int(value) if isinstance(value, numbers.Integral) else float(value)
