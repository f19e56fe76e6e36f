"""Times and profiles an attempt on the GPU, so that only checked work can set its time."""

import statistics
from dataclasses import replace
from typing import Any

from warpbook.errors import UnavailableError, WarpbookError
from warpbook.judge import card_trial, on_gpu
from warpbook.judge.large_case import LargeCase
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Kernel
from warpbook.measuring import reports
from warpbook.measuring.case import Case
from warpbook.measuring.job import Job, Workspace
from warpbook.system import gpu_lock, settings, shortfalls

TIMED_RUNS = 3  # each needs a float64 reference of its own
LATE_HINT = (
    "Every launch must do the whole job from its arguments. A `__device__` variable keeps its "
    "value from one launch to the next."
)


def verdict(large: LargeCase, bound: float, least: float) -> Verdict:
    """`bound` is the roofline's time, and a time below `least` cannot be honest."""
    card, case, times, turns = large.card, large.case, [], []
    for _ in range(TIMED_RUNS):
        seconds, turn = large.time_afresh()
        times.append(seconds)
        turns.append(turn)
        try:
            large.check()
        except RejectedError as error:
            raise went_wrong(error.verdict, "a timed launch") from None
    seconds, gpu = statistics.median(times), card.gpu.name
    roofline = "estimated roofline" if card.gpu.datasheet.is_estimate else "roofline"
    took = f"On {case} it takes {seconds * 1e6:,.1f} µs"
    if seconds < least:
        message = (
            f"{took}, but the {roofline} of the {gpu} allows no less than {bound * 1e6:,.1f} µs. "
            "The time is flagged, and does not count."
        )
        hint = "Look for work that is skipped, or done outside the timed launch."
        return on_gpu.timed_in(turns, Verdict("below-roofline", message, hint=hint, gpu=gpu))
    share = bound / seconds
    message = (
        f"{took}, which is {share:.{0 if share >= 0.1 else 1}%} of the {roofline}'s speed (the "
        f"median of {TIMED_RUNS} checked launches on new inputs; measured now on {gpu})."
    )
    return on_gpu.timed_in(turns, Verdict("passed", message, seconds=seconds, gpu=gpu))


def went_wrong(verdict: Verdict, when: str) -> RejectedError:
    message = f"It was right at first, and wrong on {when} with new inputs. {verdict.message}"
    return RejectedError(
        Verdict("not-repeatable", message, listing=verdict.listing, hint=LATE_HINT)
    )


def with_nsight(kernel: Kernel, case: Case, verdict: Verdict) -> Verdict:
    """A timed verdict, with Nsight Compute's summary and hottest lines in its listing."""
    from warpbook.drawing import panels  # late, since it loads Matplotlib

    try:
        found, turn = _profiled(Job.of(kernel, case))
    except WarpbookError as error:
        if isinstance(error, UnavailableError) and settings.current().requires("ncu"):
            raise
        return verdict.with_notes(f"Nsight Compute gave no profile: {error}")
    figures = dict.fromkeys(reports.METRICS, float("nan")) | found["figures"]
    stalls = dict(sorted(found["stalls"].items(), key=lambda item: -item[1]))
    hot = [reports.HotLine(**line) for line in found["lines"][:3]]
    lines = [
        verdict.listing,
        f"Nsight Compute, on {case}: {panels.summary(figures, stalls)}",
        *(f"{each.share:4.0%} {each.reason}, {each.file}:{each.number}" for each in hot),
    ]
    return replace(verdict, listing="\n".join(filter(None, lines))).with_notes(
        "" if verdict.spoiled else turn.warning
    )


class _Unchecked(Workspace):
    """Keeps `reports.make` from working out a reference while others wait for the GPU."""

    def problem(self) -> None:
        return None


def _profiled(job: Job) -> tuple[dict[str, Any], gpu_lock.Turn]:
    """The inputs are made before the profiler's turn, and its outputs are checked after it."""
    with job.prepared() as space:
        with gpu_lock.turn() as turn:
            found = reports.make(_Unchecked(job, space.folder, space.values))
        if not _is_right_on_card(space) and (problem := space.problem()):
            raise WarpbookError(f"{job} is wrong, so its report would mislead: {problem}")
    return found, turn


def _is_right_on_card(space: Workspace) -> bool:
    case = space.job.case
    if case is None or not card_trial.suits(case) or (outputs := space.outputs()) is None:
        return False
    given = dict(zip(case.arguments, space.values, strict=True))
    with gpu_lock.turn():
        is_right = card_trial.is_right(case, given, outputs)
        shortfalls.free_memory()
    return is_right
