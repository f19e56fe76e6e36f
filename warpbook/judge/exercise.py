"""An exercise whose answer is CUDA, and the order in which the judge looks at that answer."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from warpbook.cases import launches as stated
from warpbook.compiler import text
from warpbook.emulator import Report
from warpbook.errors import (
    CompileError,
    DefinitionError,
    TooBigError,
    UnsupportedError,
    WarpbookError,
)
from warpbook.judge import (
    architecture,
    compiling,
    emulated,
    large_sizes,
    on_gpu,
    racing,
    sampling,
    stepping,
    tiers,
)
from warpbook.judge.answers import Answer
from warpbook.judge.budgets import Blocks, Budget, Rule, SassRule
from warpbook.judge.compiling import Code
from warpbook.judge.large_case import LargeCase
from warpbook.judge.mistakes import Mistake
from warpbook.judge.tallies import Tally
from warpbook.judge.task import Task
from warpbook.judge.tiers import Tier
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Kernel, Launch, geometry
from warpbook.measuring.case import Case, check_case, plan
from warpbook.stepper.trace import launch_in_words

Launches = Sequence[tuple[Case, Launch]]


@dataclass(frozen=True)
class Exercise(Task):
    """docs/exercises.md explains each field."""

    name: str
    kernel: str  # the name of the __global__ function
    small: tuple[Case, ...]  # run everywhere; the tidiest first, since its picture is the clearest
    large: Case  # run whole, and timed, only on a GPU
    budgets: tuple[Budget | Tally, ...] = ()  # counted by the emulator on the first small case
    blocks: Blocks | None = None  # how many the grid may have on the large case
    too_slow: str = ""  # a hint for an answer that is too much work for the emulator
    rules: tuple[Rule, ...] = ()  # they close the ways round a budget
    sass_rules: tuple[SassRule, ...] = ()
    mistakes: tuple[Mistake, ...] = ()  # tried before the general ones
    fault_hints: Mapping[str, str] = field(default_factory=dict)  # by its detail, or its kind
    # Given an answer that failed a small case: a better hint, from launches of its own, or "".
    diagnose: Callable[[Kernel, Verdict], str] | None = None
    trace: Case | None = None  # every verdict shows the stepper on it, and it is judged too
    estimated: bool = True  # whether a pass comes with an estimate of its time
    fixed_launch: bool = False  # whether the grid and the block have to be the starter's
    difficulty: int | None = None
    practice: bool = False
    to_debug: bool = False
    tiers: tuple[Tier, ...] = ()  # from the lowest; counted on the first small case
    several_launches: bool = False  # whether an answer may have `@launch` lines

    gpu_seconds: ClassVar[float] = 60

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.kernel, str) or not re.match(r"[A-Za-z_]", self.kernel):
            raise WarpbookError(f"`kernel` names the __global__ function, not {self.kernel!r:.60}")
        for name in ("small", "budgets", "rules", "sass_rules", "mistakes", "tiers"):
            if not isinstance(getattr(self, name), tuple | list):
                raise WarpbookError(f"`{name}` must be a tuple. Write one item as `(item,)`")
        if not self.small:
            raise WarpbookError("`small` needs at least one case")
        for case in (*self.small, self.large):
            check_case(case)
        tiers.require_sound(self.tiers)
        tallies = any(isinstance(each, Tally) for each in self.budgets)
        if self.several_launches and (tallies or self.trace or self.fixed_launch or self.blocks):
            raise WarpbookError(
                "`several_launches` cannot go with a Tally, `trace`, `fixed_launch` or `blocks`, "
                "which are about one launch"
            )
        if self.trace is not None:
            check_case(self.trace)
            if str(self.trace) not in map(str, self.small):
                object.__setattr__(self, "small", (*self.small, self.trace))

    @property
    def tier_names(self) -> tuple[str, ...]:
        return tuple(tier.name for tier in self.tiers)

    def answer_from(self, given: object) -> Answer:
        if isinstance(given, Kernel):
            given = architecture.without_option(given)
        answer = cuda_answer(given)
        if answer.built and answer.built.name == self.kernel and answer.built.is_all_in_source:
            return replace(answer, built=None, filename=answer.built.filename)
        return answer

    def notes_on(self, given: object, answer: Answer) -> list[str]:
        lacks = (
            "The file holds only the source, without this Kernel's own name, options or geometry."
        )
        return [lacks] if answer.built else []

    def is_starter(self, answer: Answer, path: Path, starter: str) -> bool:
        given = self.code_of(Kernel(starter, self.kernel))
        return bool(self._kernel(answer, path).key() == given.key())

    def _kernel(self, answer: Answer, path: Path) -> Code:
        return self.code_of(answer.built or Kernel.from_file(path, self.kernel))

    def code_of(self, kernel: Kernel) -> Code:
        """The kernel, or the launches that its source states."""
        kernel = architecture.with_option(kernel)
        several = self.several_launches and stated.are_stated(kernel.source)
        return stated.Launches(kernel) if several else kernel

    def examine(self, answer: Answer, path: Path) -> Verdict:
        kernel = self._kernel(answer, path)
        unlaunched = compiling.not_launched(kernel, self.several_launches)
        try:
            first = compiling.launch_on(kernel, self.small[0])
        except RejectedError as error:
            return error.verdict.with_notes(unlaunched)
        except CompileError as error:
            return compiling.not_compiled(error).with_notes(unlaunched)
        try:
            verdict = self._examine(kernel)
        except RejectedError as error:
            swapped = compiling.swapped_names(first, self.small[0])
            verdict = error.verdict.with_notes(swapped, unlaunched)
        return compiling.with_warnings(verdict, first)

    def profile(self, answer: Answer, path: Path, verdict: Verdict) -> Verdict:
        """Where speed is the point, the GPU that timed the answer times the solution too."""
        if not (self.tiers and verdict.seconds and self.solution.is_file()):
            return verdict
        return racing.beside(verdict, self._kernel(Answer(""), self.solution), self.large)

    @property
    def traces_starter(self) -> bool:
        return self.trace is not None

    def with_trace(self, answer: Answer, path: Path, verdict: Verdict) -> Verdict:
        if not isinstance(kernel := self._kernel(answer, path), Kernel):
            return verdict
        return stepping.added(verdict, kernel, self.trace, self.small)

    def to_estimate(self, answer: Answer, path: Path, verdict: Verdict) -> tuple[Code, Case] | None:
        return (self._kernel(answer, path), self.large) if self.estimated else None

    def does_the_job(self, kernel: Code) -> bool:
        """Whether the emulator finds it right at every size, whatever the budgets and rules say."""
        try:
            _, reports, gap = self._emulate_small(kernel, go_on=False)
            if gap is None:
                gap = large_sizes.examine(kernel, self.small, reports, self.large, prove=True).doubt
        except RejectedError:
            return False
        return gap is None

    def _examine(self, kernel: Code) -> Verdict:
        """Small cases, then rules and budgets, then large sizes, and last the GPU."""
        has_gpu = on_gpu.is_used()
        # A grid may depend on `sm_count()`, and no count may depend on the student's card.
        with geometry.planning_for(geometry.EMULATOR):
            launches, reports, gap = self._emulate_small(kernel, go_on=has_gpu)
            if gap is not None and not has_gpu:
                return gap
            # Wrong results are told first, since a budget means nothing until they are right.
            large = compiling.launch_on(kernel, self.large)
            spent = self._enforce(kernel, launches[0], reports, large)
            reach = large_sizes.Reach(0, "")
            if gap is None:
                reach = large_sizes.examine(
                    kernel, self.small, reports, self.large, prove=not has_gpu
                )
                gap = reach.doubt
        extra = self.relaunch(kernel) if isinstance(kernel, Kernel) else Verdict("passed", "")

        sizes = (
            f"It is right at {len(launches) + reach.cases} sizes in the emulator, with no faults."
        )
        verdict = Verdict("passed", " ".join(filter(None, [sizes, reach.said, *spent])))
        if has_gpu:
            skips = sampling.used_whole_in(self.small, reports) != self.large.arrays.keys()
            own = [(case, compiling.launch_on(kernel, case)) for case in (*self.small, self.large)]
            work = partial(self._on_gpu, own, spent, gap, skips)
            without = verdict if gap is None else gap
            verdict = on_gpu.ask(work, without, self.gpu_seconds, reach.put_off)
        elif gap is not None:
            return gap
        if not verdict.passed:
            return verdict
        printed = emulated.printed(reports[0]) if 0 in reports else ""
        verdict = replace(verdict, printed=printed, counts=extra.counts, listing=extra.listing)
        if self.tiers and 0 not in reports:
            return verdict.with_notes("It has no tier, since the emulator could not count it.")
        if self.tiers:
            return tiers.ranked(verdict, self.tiers, *launches[0], reports[0], large)
        return verdict

    def _emulate_small(
        self, kernel: Code, go_on: bool
    ) -> tuple[Launches, dict[int, Report], Verdict | None]:
        """Each case's launch, the reports by case number, and why one of those is missing."""
        launches, reports, gap = {}, {}, None
        # The stepper's case goes first, so that a verdict's words are about its picture.
        in_order = sorted(enumerate(self.small), key=lambda each: str(each[1]) != str(self.trace))
        for number, case in in_order:
            try:
                launches[number] = (case, launch := compiling.launch_on(kernel, case))
                reports[number] = emulated.run(case, launch, self.mistakes, self.fault_hints)
            except (UnsupportedError, TooBigError) as error:
                hint = self.too_slow if isinstance(error, TooBigError) else ""
                gap = emulated.not_judged(case, error, hint) if gap is None else gap
                if not go_on:
                    break
            except RejectedError as error:
                verdict, right = error.verdict, "; ".join(str(self.small[n]) for n in reports)
                ran = verdict.cause not in ("signature", "launch")
                if self.diagnose and ran and isinstance(kernel, Kernel):
                    verdict = replace(verdict, hint=self.diagnose(kernel, verdict) or verdict.hint)
                raise RejectedError(
                    verdict.with_notes(right and f"It was right on {right}.")
                ) from None
        return [launches[number] for number in sorted(launches)], reports, gap

    def _enforce(
        self, kernel: Code, first: tuple[Case, Launch], reports: dict[int, Report], large: Launch
    ) -> list[str]:
        """A sentence for each budget that was counted. A broken rule or an overrun is raised."""
        if broken := next(filter(None, self._broken_rules(kernel, large)), ""):
            raise RejectedError(Verdict("rule", broken))
        if self.blocks:
            self.blocks.enforce(large, self.large)
        if 0 not in reports:
            return []
        case, launch = first
        if self.blocks:
            self.blocks.enforce_sharing(reports[0], launch, case)
        return [budget.enforce(reports[0], launch, case) for budget in self.budgets]

    def _broken_rules(self, given: Code, launch: Launch) -> Iterator[str]:
        kernel = given if isinstance(given, Kernel) else given.kernel
        own = dict(Answer.beside(kernel.source, kernel.home).headers).values()
        code = compiling.device_code(launch)
        headers = zip(launch.unit.headers, code.headers, strict=True)
        texts = [*(trimmed for whole, trimmed in headers if whole in own), code.source]
        tokens = [token for each in texts for token in text.tokens(each)]
        yield from (rule(tokens) for rule in self.rules)
        yield from (rule(compiling.machine_code(launch)) for rule in self.sass_rules)
        if self.fixed_launch:
            yield from (self._changed_launch(kernel, case) for case in (*self.small, self.large))

    def _changed_launch(self, kernel: Kernel, case: Case) -> str:
        if self.starter_text is None:
            raise DefinitionError(f"`fixed_launch` needs a starter, and {self.name} has none")
        starter = architecture.with_option(Kernel(self.starter_text, self.kernel))
        own, given = plan(kernel, case), plan(starter, case)
        shapes = zip((own.grid, own.block), (given.grid, given.block), strict=True)
        if all((*a, 1, 1)[:3] == (*b, 1, 1)[:3] for a, b in shapes):
            return ""
        return (
            f"The results are right, but the launch is part of the problem. On {case} it has to "
            f"be {launch_in_words(given.grid, given.block)}, and this is "
            f"{launch_in_words(own.grid, own.block)}. Put back the starter's `@grid` and `@block`."
        )

    def _on_gpu(
        self,
        launches: Launches,
        spent: list[str],
        gap: Verdict | None,
        skips: bool,
        card: on_gpu.Card,
    ) -> Verdict:
        on_gpu.require_right(launches[:-1], card, self.mistakes)  # before the costly reference
        large = LargeCase(card, *launches[-1], skips)
        large.require_right(self.mistakes)
        verdict = self.time(large)
        if not verdict.passed:
            return verdict
        why = "" if gap is None else gap.message
        if self.budgets and not spent:
            message = f"The results are right on the GPU, but the budget was not counted. {why}"
            return Verdict("not-judged", message, hint="Write it another way.")
        right = f"It is right at {len(launches)} sizes on the GPU"
        right += "." if why else ", and the emulator finds no faults."
        message = " ".join([right, *spent, verdict.message])
        return replace(verdict, message=message).with_notes(
            why and f"Races may have gone unseen. {why}"
        )

    # A stricter kind of exercise changes these two.

    def relaunch(self, kernel: Kernel) -> Verdict:
        """More launches in the emulator. A pass takes this verdict's counts and listing."""
        return Verdict("passed", "")

    def time(self, large: LargeCase) -> Verdict:
        """Time the large case, which has been right once."""
        return large.timed()


def cuda_answer(given: object) -> Answer:
    """A string's headers are those in the working folder, and a Kernel's are in its own."""
    if isinstance(given, str):
        return Answer.beside(given, Path.cwd())
    if isinstance(given, Kernel):
        return replace(Answer.beside(given.source, given.home), built=given)
    raise WarpbookError(f"an answer is a string of CUDA, a Kernel or a Path, but got {given!r:.60}")
