"""A candidate, timed under other conditions than `measure` gives it."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from warpbook.cases import checks
from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel
from warpbook.measuring.case import Case, Comparison, Library, Trial
from warpbook.measuring.timer import Paced
from warpbook.models.hardware import ceil_div
from warpbook.system import device


class _Wrapper(Library):
    def __init__(self, candidate: Library) -> None:
        if not isinstance(candidate, Library) or isinstance(candidate, _Wrapper):
            raise WarpbookError(
                f"{type(self).__name__}() takes a pipeline, Steps or a library call, but got a "
                f"{type(candidate).__name__}"
            )
        self.candidate, self.feature = candidate, candidate.feature

    def judge(self, trial: Trial, work: Callable[[], None]) -> Comparison:
        assert isinstance(work, Paced)
        return self.candidate.judge(trial, work.works[0])

    def without_gpu(self, case: Case) -> str:
        return self.candidate.without_gpu(case)

    def launches(self, values: Mapping[str, Any]) -> list[tuple[Kernel, list[Any]]]:
        return self.candidate.launches(values)


class FromPython(_Wrapper):
    """Never put in a CUDA graph, so that its time includes Python's."""

    from_python = True

    def key(self) -> object:
        return ["from Python", self.candidate.key()]

    def bind(self, values: Mapping[str, Any]) -> Callable[[], None]:
        return Paced([self.candidate.bind(values)], graph=False)


class Cold(_Wrapper):
    """Each run takes the next of so many copies of the arrays, which together must outgrow L2."""

    cold = True

    def __init__(self, candidate: Library, copies: int = 32) -> None:
        super().__init__(candidate)
        self.copies = checks.size("copies", copies)

    def key(self) -> object:
        return ["cold", self.copies, self.candidate.key()]

    def bind(self, values: Mapping[str, Any]) -> Callable[[], None]:
        size, gpu = sum(getattr(each, "nbytes", 0) for each in values.values()), device.local_gpu()
        if self.copies < (least := ceil_div(2 * gpu.l2_bytes, size)):
            raise WarpbookError(
                f"{self.copies} copies of these arrays could stay in the {gpu.name}'s L2: pass "
                f"copies={least} or more"
            )
        others = (
            {name: each.copy() if hasattr(each, "shape") else each for name, each in values.items()}
            for _ in range(self.copies - 1)
        )
        return Paced([self.candidate.bind(each) for each in itertools.chain([values], others)])
