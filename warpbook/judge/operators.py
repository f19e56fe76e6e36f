"""`check(operator, source)`: an exercise made on the spot, at sizes that the judge picks."""

import itertools
import math
import time
import tracemalloc
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from warpbook.cases import launches
from warpbook.cases.operator import Operator
from warpbook.compiler import text
from warpbook.errors import SizeError
from warpbook.judge import architecture, stepping
from warpbook.judge.answers import Answer
from warpbook.judge.compiling import Code
from warpbook.judge.exercise import Exercise, cuda_answer
from warpbook.judge.task import Task
from warpbook.judge.verdict import Verdict
from warpbook.kernel import Kernel
from warpbook.measuring.case import Case, allocate
from warpbook.models.hardware import ceil_div

_AWKWARD = (67, 33, 19, 5, 7, 3)  # none is a multiple of any tile
_LARGE_BYTES = 2**27
_LARGE_PRODUCT = 2**30  # of all the sizes, which is the work of a matmul or a convolution
_MOST_BYTES, _MOST_SECONDS = 2**29, 4  # for the function, at the last size that is doubled
_MULTIPLES = (1, 2, 4, 8, 16)  # for an operator that needs rows of 16 bytes, as TMA does
_REFUSALS = ("it refuses to launch", "TMA needs rows")
_NEEDS_HINT = (
    "Guard the edges, and relax any `@needs`. Or, if the kernel is not meant for these sizes, give "
    'the operator that condition, as in `needs="N % 8 == 0"`.'
)


@dataclass(frozen=True)
class OperatorTask(Task):
    operator: Operator
    name = "kernel"
    starter_text = None

    def answer_from(self, given: object) -> Answer:
        return cuda_answer(given)

    def refusal(self, answer: Answer) -> Verdict | None:
        """A Kernel from its author's own notebook may include what it can when it is launched."""
        return None if answer.built else super().refusal(answer)

    def is_starter(self, answer: Answer, path: Path, starter: str) -> bool:
        return False

    def examine(self, answer: Answer, path: Path) -> Verdict:
        names = [answer.built.name] if answer.built else list(text.sections(answer.source))
        if not names or (len(names) > 1 and not launches.are_stated(answer.source)):
            found = f"It defines {' and '.join(names)}" if names else "It defines no kernel"
            hint = (
                "To say which is to be judged, pass `Kernel(source, name)`, or add `@launch` lines."
            )
            return Verdict(
                "signature", f"{found}, and the judge calls one.", hint=hint * bool(names)
            )
        small, large = _small_cases(self.operator), self._large
        exercise = Exercise(self.name, names[-1], small, large, several_launches=True)
        verdict = exercise.examine(answer, path).named(names[-1])
        is_refused = any(words in verdict.message for words in _REFUSALS)
        return replace(verdict, hint=_NEEDS_HINT) if is_refused else verdict

    def with_trace(self, answer: Answer, path: Path, verdict: Verdict) -> Verdict:
        if not verdict.exercise or launches.are_stated(answer.source):  # it has no one kernel
            return verdict
        kernel = answer.built or Kernel.from_file(path, verdict.exercise)
        return stepping.added(
            verdict, architecture.with_option(kernel), None, _small_cases(self.operator)
        )

    def to_estimate(self, answer: Answer, path: Path, verdict: Verdict) -> tuple[Code, Case]:
        kernel = architecture.with_option(answer.built or Kernel.from_file(path, verdict.exercise))
        several = launches.are_stated(answer.source)
        return launches.Launches(kernel) if several else kernel, self._large

    @cached_property
    def _large(self) -> Case:
        return _large_case(self.operator)


def _small_cases(operator: Operator) -> tuple[Case, ...]:
    """Tidy sizes, awkward ones in two orders, and short ones. Each is rounded up to suit it."""
    count = len(operator.size_names)
    awkward = [*itertools.islice(itertools.cycle(_AWKWARD[2 * (count > 3) :]), count)]
    choices = [[_tidy(count)] * count, awkward, awkward[::-1], [1] * count]
    if count == 1:
        choices[1:3] = [1025], [70_001]
    elif count > 1:  # among many rows of two values, some are all negative
        choices += [[67, *[2] * (count - 1)], [*[2] * (count - 1), 67]]
    cases = {}
    for sizes in choices:
        for multiple in _MULTIPLES:
            rounded = tuple(ceil_div(size, multiple) * multiple for size in sizes)
            with suppress(SizeError):
                cases[rounded] = operator(*rounded)
                break
    return tuple(cases.values()) or (operator(*choices[0]),)  # which says what is wrong


def _large_case(operator: Operator) -> Case:
    """Each size doubles in turn, until the arrays, or the function's own work, are large."""
    count = len(operator.size_names)
    sizes = [_tidy(count)] * count
    case = operator(*sizes)
    for turn in range(30 * bool(count)):
        if case.bytes >= _LARGE_BYTES or math.prod(sizes) >= _LARGE_PRODUCT or _is_costly(case):
            break
        sizes[turn % count] *= 2
        try:
            case = operator(*sizes)
        except SizeError:
            break
    return case


def _is_costly(case: Case) -> bool:
    """Memory is the same on every run. Time is not, and only stops a function that is very slow."""
    values, start = allocate(case.arguments, np, seed=1), time.process_time()
    tracemalloc.start()
    try:
        case.reference(values)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return peak >= _MOST_BYTES or time.process_time() - start > _MOST_SECONDS


def _tidy(count: int) -> int:
    return {1: 1024, 2: 64, 3: 64}.get(count, 16 if count == 4 else 4)
