"""Checks candidates in the emulator, for `measure` with neither a GPU nor a recording.

A small case is run whole. Of a large one, a smaller size is. A kernel need not be right at a size
that nobody asked for, so a failure there is followed up with a few blocks of the real launch.
"""

import io
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpbook.errors import TooBigError, UnsupportedError, WarpbookError
from warpbook.kernel import Kernel, Launch
from warpbook.measuring.case import Candidate, Case, Trial, differing_bits
from warpbook.recordings import digest
from warpbook.system.display import progress

SECONDS = 3  # after these, a candidate's later cases are left unchecked
_WORK = 0.1  # of the emulator's limit, for each launch
_SMALL = (2**21, 2**25)  # bytes and FLOP: a case that is quick to run whole
_AFFORDABLE = (2**28, 2**35)  # the same, for one that is quick to make inputs and a reference for
_LARGEST = (2**24, 2**28)  # the same, where no smaller size suits the kernel
_TILE = 128  # a smaller size keeps its remainder by this
_ADDRESS_FAULTS = ("out-of-bounds", "misaligned")


@dataclass(frozen=True)
class Finding:
    remark: str  # what was done
    problem: str = ""  # why it is wrong


@dataclass(frozen=True)
class _Run:
    problem: str
    strayed: bool = False  # whether it used an address that is not its own
    written: float = 0.0  # the least share of any output that a sample of blocks wrote


_RIGHT: dict[str, Finding] = {}


def check(candidates: Mapping[str, Candidate], cases: Sequence[Case]) -> dict[str, list[Finding]]:
    """For each candidate, a finding a case."""
    found: dict[str, list[Finding]] = {}
    for label, candidate in progress(candidates.items(), len(candidates), "checking"):
        end, found[label] = time.monotonic() + SECONDS, []
        for case in cases:
            late = found[label] and time.monotonic() > end
            found[label].append(Finding("not checked") if late else _check_once(candidate, case))
    return found


def _check_once(candidate: Candidate, case: Case) -> Finding:
    """A cell that is run again pays only for the candidates that were edited."""
    key = digest([candidate.key(), case.key(), str(case)])
    finding = _RIGHT.get(key) or _check(candidate, case)
    if finding.remark.startswith("right"):  # a failure cites lines, which the key does not cover
        _RIGHT[key] = finding
    return finding


def _check(candidate: Candidate, case: Case) -> Finding:
    try:
        if not _launches(candidate, case.arguments):
            return Finding("not checked")
        for other in _cases_to_try(candidate, case):
            with suppress(TooBigError):
                run = _run(candidate, other)
                if other is case:
                    return Finding("" if run.problem else "right", run.problem)
                if not run.problem:
                    return Finding(f"right on {other}")
                return _follow_up(candidate, case, other, run)
    except UnsupportedError:
        return Finding("not checked: it uses an instruction that is not emulated")
    return Finding("not checked: it is too much work")


def _follow_up(candidate: Candidate, case: Case, smaller: Case, there: _Run) -> Finding:
    """Whether a failure on the smaller case counts against the one that was asked for."""
    doubt = Finding(f"undecided: it may not be meant for {smaller}, where {there.problem}")
    (launch, _), *later = _launches(candidate, case.arguments)
    if later:  # the lengths of its temporaries may suit only the one size
        return doubt
    # The ends of the grid, and two blocks that are off its diagonal.
    blocks = sorted({0, 1 % launch.blocks, int(0.618 * launch.blocks), launch.blocks - 1})
    with suppress(TooBigError):
        if _fits(case, _AFFORDABLE):
            if (here := _run(candidate, case, blocks)).problem:
                return Finding("", here.problem)
            if here.written >= len(blocks) / launch.blocks:  # they did their share, and rightly
                return doubt
    # Straying is the mark of a kernel that assumes its size. So is a grid that stays as it was,
    # with too little work to share out among its threads.
    ((small, _),) = _launches(candidate, smaller.arguments)
    crowded = small.grid == launch.grid and smaller.bytes < 64 * small.blocks * small.threads
    return doubt if there.strayed or crowded else Finding("", f"on {smaller}, {there.problem}")


def _run(candidate: Candidate, case: Case, blocks: list[int] | None = None) -> _Run:
    """With `blocks`, only what those write is judged."""
    trial = Trial(case, np)
    trial.reset_outputs()
    before = {name: each.array.copy() for name, each in trial.outputs.items()}
    for launch, args in _launches(candidate, trial.values):
        with redirect_stdout(io.StringIO()):
            report = launch.emulate(args, blocks, _WORK)
        if strays := [each for each in report.faults if each.kind in _ADDRESS_FAULTS]:
            return _Run(strays[0].message.rstrip("."), strayed=True)
        if report.cooperates and blocks and len(blocks) < launch.blocks:
            return _Run("")  # they may wait for, or build on, others that did not run
        if faults := [each for each in report.faults if each.kind != "nan"]:
            return _Run(faults[0].message.rstrip("."))
    if changed := trial.restore_inputs():
        return _Run(f"it wrote to its input {' and '.join(changed)}")
    if blocks is None or len(blocks) == launch.blocks:
        return _Run(trial.compare().problem, written=1.0)
    shares = []
    for name, output in trial.outputs.items():
        written = differing_bits(output.array, before[name])
        shares.append(float(written.mean()))
        np.copyto(output.array, output.expected, "unsafe", where=~written)
    problem = trial.compare().problem
    return _Run(problem and f"in {len(blocks)} of its blocks, {problem}", written=min(shares))


def _launches(candidate: Candidate, values: Mapping[str, Any]) -> list[tuple[Launch, list[Any]]]:
    kernels = (
        [(candidate, list(values.values()))]
        if isinstance(candidate, Kernel)
        else candidate.launches(values)
    )
    return [(kernel.plan(*args), args) for kernel, args in kernels]


def _fits(case: Case, limits: tuple[int, int]) -> bool:
    held = sum(array.nbytes for array in case.arrays.values())
    return held <= limits[0] and case.flops <= limits[1]


def _cases_to_try(candidate: Candidate, case: Case) -> Iterator[Case]:
    """Those to run whole, best first. Each is tried if the one before is too much work."""
    cases = [case]
    while not _fits(cases[-1], _SMALL) and (smaller := _smaller(candidate, cases[-1])):
        cases.append(smaller)
    # A grid that has stopped growing may leave the end undone, and is then quick to run.
    fixed = len(cases) > 1 and _blocks(candidate, case) == _blocks(candidate, cases[1])
    if fixed and _fits(case, _AFFORDABLE):
        yield case
    if _fits(least := cases[-1], _LARGEST) and (least is case or _has_reference(least)):
        yield least
        if (smaller := _smaller(candidate, least)) and _has_reference(smaller):
            yield smaller


def _smaller(candidate: Candidate, case: Case) -> Case | None:
    """With its longest size about halved, and any equal to it: a kernel may need a square."""
    lengths = sorted(set(case.sizes.values()), reverse=True)
    for length in lengths:
        if is_long := length >= 2 * _TILE:
            # The second choice is for a kernel that states its needs, and refuses the first.
            choices = [length - length // (2 * _TILE) * _TILE, 2 ** ((length - 1).bit_length() - 1)]
        else:
            factors = [
                2,
                *(2 * each for each in lengths if 0 < each < length and not length % each),
            ]
            choices = [length // 2] * (length > 0 and not any(length % each for each in factors))
        for new in choices:
            with suppress(WarpbookError):
                other = case.resized(**{name: new for name, n in case.sizes.items() if n == length})
                # A short size, such as a number of heads, must do no more than count blocks.
                if 2 * _blocks(candidate, other) == _blocks(candidate, case) or is_long:
                    return other
    return None


def _blocks(candidate: Candidate, case: Case) -> int:
    return _launches(candidate, case.arguments)[0][0].blocks


def _has_reference(case: Case) -> bool:
    """Nobody asked for these sizes, so the case's own code may not work on them."""
    try:
        with np.errstate(all="ignore"):
            Trial(case, np)
    except Exception:
        return False
    return True
