"""`count_cycles`: for a kernel that times a part of itself, by the SM's own clock."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel, Launch
from warpbook.measuring.case import Array, Case, Trial, bind, check_case, plan_on
from warpbook.measuring.measure import on_gpu, require_right
from warpbook.measuring.origin import Origin, Request, Result, obtain
from warpbook.recordings import digest
from warpbook.system import device
from warpbook.system.display import Table, progress

METHOD = 1
_COUNT = Array((1,), "float32", output=True)


@dataclass(frozen=True, repr=False)
class Cycles(Result):
    """What the kernel counted on each case. NaN if it was not measured."""

    cases: tuple[Case, ...]
    cycles: tuple[float, ...]
    origin: Origin

    def holding(self, data: Any, origin: Origin) -> "Cycles":
        counts = data or [math.nan] * len(self.cases)
        return Cycles(self.cases, tuple(map(origin.mark, counts)), origin)

    def _table(self) -> Table:
        return Table(["case", "cycles"], zip(self.cases, self.cycles, strict=True), self.origin)


def count_cycles(kernel: Kernel, cases: Case | Iterable[Case]) -> Cycles:
    """Launch once on each case, and check the result.

    After the case's arguments the kernel takes a `float*`, where it stores its count.
    """
    if not isinstance(kernel, Kernel):
        raise WarpbookError(f"only a Kernel can count cycles, but got a {type(kernel).__name__}")
    listed = tuple(cases) if isinstance(cases, Iterable) else (cases,)
    for case in listed or [cases]:
        check_case(case)
    code, sizes = kernel.key(), [case.key() for case in listed]
    request = Request(
        kind="cycles",
        method=METHOD,
        decided_by=[code, sizes],
        row_keys=[digest([METHOD, code, size]) for size in sizes],
        about=f"cycles of {kernel.name} on {listed[0]} ... {listed[-1]}",
    )
    data, origin = obtain(request, lambda: _run(kernel, listed))
    if data is None:
        _plan(kernel, listed[0]).compile()  # a compile error is still worth showing
    return Cycles(listed, (), origin).holding(data, origin)


def _plan(kernel: Kernel, case: Case) -> Launch:
    return plan_on(kernel, [*case.arguments.values(), _COUNT])


def _run(kernel: Kernel, cases: Sequence[Case]) -> list[float]:
    cp, counts = device.cupy(), []
    with on_gpu():
        for case in progress(cases, len(cases), "counting cycles"):
            trial, count = Trial(case, cp), _COUNT.make(cp, None)
            work = bind(kernel, {**trial.values, "cycles": count})
            require_right(kernel.name, case, trial.judge(work).problem)
            if not math.isfinite(counted := count.item()):
                raise WarpbookError(f"{kernel.name} stored no count in its last argument")
            counts.append(round(counted, 2))
            del trial, work
            cp.get_default_memory_pool().free_all_blocks()
    return counts
