"""A capstone's exercise: a kernel's judge, made strict enough for a student and a model to race."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from warpbook.cases.libraries import DeviceCopy
from warpbook.compiler import text
from warpbook.emulator.report import COUNTERS, Report
from warpbook.errors import TooBigError, UnsupportedError, WarpbookError
from warpbook.judge import catalogue, compiling, emulated
from warpbook.judge import trial as trials
from warpbook.judge.answers import Answer
from warpbook.judge.exercise import Exercise
from warpbook.judge.large_case import LargeCase
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Kernel, Launch
from warpbook.lessons.capstone import timed
from warpbook.measuring.case import Candidate, Case, Library
from warpbook.models.hardware import Gpu

PREFIX = "capstone_"
MOST_CHARACTERS = 50_000
REPEATS = 24


@dataclass(frozen=True, kw_only=True)
class CapstoneExercise(Exercise):
    """Its starter is right and slow. The emulator's counts are those of the first small case."""

    title: str
    library: Callable[[], Library]
    sized: Callable[[int], Case]  # a quick case for each number from 1 to 100
    arithmetic: str = "fp32"  # which of a datasheet's peaks applies

    gpu_seconds = 150

    @property
    def specification(self) -> str:
        """The comment that opens the starter."""
        opening = text.read(self.starter).partition("// Your code")[0]
        return " ".join(line.removeprefix("// ") for line in opening.splitlines())

    def field(self) -> dict[str, Candidate]:
        """What an attempt is up against, for `measure`. A copy may have no solution."""
        tuned = self.solution.exists()
        if not tuned:
            _say_once("This copy of the course has no solutions, so the tuned kernel is left out.")
        return {
            "starter": Kernel.from_file(self.starter, self.kernel),
            "library": self.library(),
            **({"solution": Kernel.from_file(self.solution, self.kernel)} if tuned else {}),
            "copy": DeviceCopy(),
        }

    def bound(self, gpu: Gpu, cached: int = 0, faster: float = 1) -> float:
        """The roofline's seconds for the large case, if so many of its bytes need not move.

        `faster` multiplies the peak of arithmetic.
        """
        sheet = gpu.datasheet
        computing = self.large.flops / getattr(sheet, self.arithmetic)
        return float(max(computing / faster, (self.large.bytes - cached) / sheet.bandwidth))

    def refusal(self, answer: Answer) -> Verdict | None:
        if (length := len(answer.source)) > MOST_CHARACTERS:
            return Verdict(
                "limit", f"It has {length:,} characters, and the limit is {MOST_CHARACTERS:,}."
            )
        if answer.headers or answer.built or answer.forbidden_include():
            message = (
                "An attempt is one file, which states its own geometry. It may `#include` CUDA's "
                "headers and those in kernels/include/, by name and with no path."
            )
            return Verdict("rule", message)
        return None

    def answer_from(self, given: object) -> Answer:
        """An attempt is only its source, so a Kernel's own options and geometry are left out."""
        return replace(super().answer_from(given), built=None)

    def examine(self, answer: Answer, path: Path) -> Verdict:
        # One size is drawn by lot, so that no list of sizes will do for a kernel.
        drawn = replace(self, small=(*self.small, self.sized(1 + trials.fresh_seed() % 100)))
        return Exercise.examine(drawn, answer, path)

    def relaunch(self, kernel: Kernel) -> Verdict:
        """Launch it again and again, since a kernel can keep a result from one call to the next."""
        found, case = Verdict("passed", ""), self.small[0]
        with suppress(UnsupportedError, TooBigError):  # then only a GPU can pass it
            launch, large = (compiling.launch_on(kernel, each) for each in (case, self.large))
            report = self._again(case, launch, "a second launch")
            counts = {name: int(getattr(report, name)) for name in COUNTERS}
            listing = f"{large.compile()}\n{launch}, on {case}:\n{report}"
            found = replace(found, counts=counts, listing=listing)
            launch = compiling.launch_on(kernel, self.sized(1))
            for _ in range(REPEATS):
                self._again(self.sized(1), launch, "a later launch")
        return found

    def _again(self, case: Case, launch: Launch, when: str) -> Report:
        try:
            return emulated.run(case, launch, self.mistakes, self.fault_hints)
        except RejectedError as error:
            raise timed.went_wrong(error.verdict, when) from None

    def time(self, large: LargeCase) -> Verdict:
        gpu = large.card.gpu
        # L2 may hold some of the inputs at the start, and some of the outputs at the end.
        # An estimated tensor-core peak can be too low: sums in fp16, and boost clocks, go past it.
        is_rough = gpu.datasheet.is_estimate and self.arithmetic == "fp16"
        least = self.bound(gpu, 2 * gpu.l2_bytes, faster=2.5 if is_rough else 1)
        return timed.verdict(large, self.bound(gpu), least)

    def profile(self, answer: Answer, path: Path, verdict: Verdict) -> Verdict:
        if verdict.seconds is None:
            return verdict
        return timed.with_nsight(Kernel(answer.source, self.kernel), self.large, verdict)


def names() -> list[str]:
    """The operators that can be chosen."""
    return [name.removeprefix(PREFIX) for name in catalogue.suffixes() if name.startswith(PREFIX)]


def find(operator: str) -> CapstoneExercise:
    name = str(operator).strip().lower().removeprefix(PREFIX)
    if name not in names() or not isinstance(
        found := catalogue.find(PREFIX + name), CapstoneExercise
    ):
        raise WarpbookError(f"there is no operator {operator!r:.60}: {', '.join(names())}")
    return found


@cache
def _say_once(notice: str) -> None:
    print(notice)
