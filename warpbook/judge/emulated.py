"""Judges a launch in the emulator, which can name a fault's line and count a budget."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from warpbook.emulator import Fault, Report
from warpbook.errors import RunawayLoopError, TooBigError, UnsupportedError
from warpbook.judge.chains import Chain
from warpbook.judge.compiling import explaining_refusals
from warpbook.judge.mistakes import Mistake
from warpbook.judge.trial import GuardedTrial
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Launch
from warpbook.measuring.case import Case

PRINTED_LINES = 12
NEGATIVE_INDEX = re.compile(r"(?:\[|byte )-([\d,]+)")
OVERFLOW_HINT = (
    "An index that turns negative at a large size is the mark of an overflow. A `short` ends at "
    "32,767, and an `int` at about 2.1 billion: widen the index, or a product that it is made from."
)
_ATOMIC_HINT = (
    "`+=` and `++` read and then write, so one thread's update can undo another's. Where threads "
    "update the same place, use an atomic such as `atomicAdd`."
)
_FAULT_HINTS = {
    "race": "Either two threads have the same index, as they can when a guard is missing, or a "
    "`__syncthreads()` is missing between a write and another thread's read.",
    "misaligned": "An access of 8 or 16 bytes must start at a multiple of its size.",
    "out-of-bounds": "The last block has threads to spare. Guard each access, in every dimension.",
    "uninitialised": "Shared memory and local arrays start with whatever was left there. Write "
    "each element that is read, with zero beyond the edge of the data.",
    "barrier": "Every thread of a block must reach the same `__syncthreads()`. Guard the loads and "
    "stores, and not the barrier.",
    "hang": "Check that every loop moves toward its end, in every thread.",
}
_SCRATCH_HINT = (
    "It would be right if the `@scratch` arrays started at zero, but they start as garbage, as "
    "memory from `cudaMalloc` does. Write each element before it is read or added to, if need be "
    "in an earlier launch."
)
_RANKS = {"barrier": -1, "nan": 1}
_BEFORE_START = "That index is negative. Guard the first threads, as well as the last."


def run(
    case: Case, launch: Launch, mistakes: Iterable[Mistake], fault_hints: Mapping[str, str]
) -> Report:
    """The report of a launch that was right. Any other is raised as a verdict."""
    trial = GuardedTrial(case)
    report = quietly(case, launch, trial.args)
    try:
        if (fault := worst_fault(report, fault_hints)) is not None:
            raise RejectedError(replace(fault, message=f"On {case}: {fault.message}"))
        trial.require_right(launch, lambda: quietly(case, launch, trial.args), mistakes)
    except RejectedError as error:
        hint = _needs_clearing(case, launch) or error.verdict.hint
        raise RejectedError(replace(error.verdict, hint=hint, printed=printed(report))) from None
    return report


def _needs_clearing(case: Case, launch: Launch) -> str:
    if isinstance(launch, Chain) and not launch.cleared:
        with suppress(RejectedError, TooBigError):
            run(case, replace(launch, cleared=True), (), {})
            return _SCRATCH_HINT
    return ""


def quietly(case: Case | str, launch: Launch, args: Sequence[Any], **options: Any) -> Report:
    """Emulate it. What it prints is left to the verdict, which shows the start of that."""
    with explaining_refusals(case), redirect_stdout(io.StringIO()):
        return launch.emulate(args, **options)


@contextmanager
def if_it_can_run() -> Iterator[None]:
    """Pass over a launch that is beyond the emulator, unless a loop in it may be a mistake."""
    try:
        yield
    except (TooBigError, UnsupportedError) as error:
        if isinstance(error, RunawayLoopError):
            raise


def printed(report: Report) -> str:
    lines = [line[:200] for line in report.printed.splitlines()]
    if len(lines) > PRINTED_LINES:
        lines[PRINTED_LINES:] = [f"... and {len(lines) - PRINTED_LINES:,} more lines"]
    return "\n".join(lines)


def not_judged(case: Case, error: Exception, hint: str = "") -> Verdict:
    hint = hint or "Write it another way, or use a GPU."
    return Verdict("not-judged", f"On {case}, {error}", hint=hint)


def worst_fault(report: Report, hints: Mapping[str, str]) -> Verdict | None:
    if not report.faults:
        return None
    # A barrier that some threads skip causes races, and a NaN is often only a symptom.
    fault = min(report.faults, key=lambda each: 0 if each.detail else _RANKS.get(each.kind, 0))
    # A fault that has a detail says what to do, and the general hints are about other mistakes.
    hint = hints.get(fault.detail, "") if fault.detail else _hint(fault, hints.get(fault.kind, ""))
    return Verdict(fault.kind, fault.message, listing=fault.quoted, hint=hint, lines=fault.lines)


def _hint(fault: Fault, own: str) -> str:
    """What the fault itself shows comes first, then the exercise's hint, then the general one."""
    if fault.kind == "out-of-bounds":
        below = NEGATIVE_INDEX.search(fault.message)
        if below and int(below[1].replace(",", "")) >= 2**14:
            return OVERFLOW_HINT
        if below and not own:
            return _BEFORE_START
    if fault.kind == "race" and len(fault.lines) == 1 and not own:
        updates = re.search(r"\](\+\+|--|\s*[-+*|&^]=)|(\+\+|--)\w+\[", fault.quoted)
        if updates and " reads " in fault.message and _same_element(fault):
            return _ATOMIC_HINT
    return own or _FAULT_HINTS.get(fault.kind, "")


def _same_element(fault: Fault) -> bool:
    """In `s[t] += s[t + gap]`, the race is with the second mention, and a barrier does mend it."""
    arrays = re.findall(r"(\w+)\s*\[", fault.quoted)
    return len(arrays) == len(set(arrays))
