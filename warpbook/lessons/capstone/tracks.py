"""The step that both tracks take: log an attempt, have it judged, and log the result."""

from dataclasses import dataclass
from functools import partial

from warpbook.compiler import text
from warpbook.errors import WarpbookError
from warpbook.judge import estimating, on_gpu, yardsticks
from warpbook.judge.answers import Answer
from warpbook.judge.judging import MOST_MEMORY, judge
from warpbook.judge.verdict import Verdict
from warpbook.kernel import Kernel
from warpbook.lessons.capstone import prompts
from warpbook.lessons.capstone.attempts import MODEL, START, STUDENT, Attempt
from warpbook.lessons.capstone.exercise import MOST_CHARACTERS, CapstoneExercise
from warpbook.lessons.capstone.replies import Reply
from warpbook.lessons.capstone.worklog import Contents, Worklog
from warpbook.measuring.estimates import estimate
from warpbook.system import isolation, settings
from warpbook.system.display import Notice

_KEPT = MOST_CHARACTERS + 1  # of any text; a source this long is still over the limit


@dataclass(frozen=True)
class Tracks:
    operator: CapstoneExercise
    log: Worklog

    def resume(self) -> Contents:
        """Log the starter if nothing is logged, and judge whatever an interruption left open."""
        if not self.log.read().attempts:
            self.log.propose(START, "the starter", source=text.read(self.operator.starter))
        for each in self.log.read().attempts:
            if not each.cause:
                lost = Verdict("interrupted", "The round was interrupted before it was logged.")
                self._settle(each.number, each.source, lost if not each.source else None)
        if not (on_gpu.is_used() or settings.current().no_estimates):
            for each in self.log.read().attempts:
                if each.passed and each.estimated_for != yardsticks.CARD:
                    self._estimate(each)
        return self.log.read()

    def _estimate(self, attempt: Attempt) -> None:
        """So that a pass from another card, or from an earlier release, ranks with the new ones."""
        work = partial(_estimated_seconds, self.operator, attempt.source)
        limits = (estimating.LIMIT_SECONDS, MOST_MEMORY)
        try:
            seconds = isolation.run(work, lambda _: None, *limits, doing="estimating")
        except WarpbookError:
            seconds = None
        self.log.add_estimate(attempt, yardsticks.CARD, seconds)

    def student(
        self, author: str, source: str, hypothesis: str, prediction: str
    ) -> Attempt | Notice:
        """A new attempt has new code and new words, since the log cannot be corrected."""
        texts = {"hypothesis": hypothesis, "prediction": prediction, "source": source[:_KEPT]}
        own = [each for each in reversed(self.resume().attempts) if each.track == STUDENT]
        same_code = [each for each in own if each.source == texts["source"]]
        same_words = [e for e in own if (e.hypothesis, e.prediction) == (hypothesis, prediction)]
        if same_code and not _worth_repeating(same_code[0]):
            return next((each for each in same_code if each in same_words), None) or Notice(
                f"This is the code of attempt {same_code[0].number}, so nothing was logged. Have "
                "you saved your change? Second thoughts about an attempt go in its conclusion."
            )
        if same_words and not same_code:
            return Notice(
                f"Nothing was judged. The code is new, but the words are those of attempt "
                f"{same_words[0].number}. If the idea is the same, add what you have fixed."
            )
        return self._settle(self.log.propose(STUDENT, author, **texts), source)

    def state_budget(self, rounds: int) -> None:
        if type(rounds) is not int or rounds < 1:
            raise WarpbookError(f"rounds is the model's budget, 1 or more, but got {rounds!r:.60}")
        if self.resume().budgets[-1:] != [rounds]:
            self.log.add(budget=rounds)

    def prompt(self) -> str:
        """For the model's next round; empty when its budget is spent."""
        contents = self.resume()
        if len(contents.rounds) >= contents.budgets[-1]:
            return ""
        return prompts.prompt(self.operator, contents.attempts, contents.budgets[-1])

    def model(self, author: str, reply: Reply) -> Attempt:
        judged = [each for each in self.log.read().rounds if each.source]
        if reply.conclusion and judged and not judged[-1].conclusion:
            self.log.add(conclusion=judged[-1].number, text=reply.conclusion[:_KEPT])
        number = self.log.propose(MODEL, author, **texts_of(reply))
        return self._settle(number, reply.source, reply.failure)

    def _settle(self, number: int, source: str, failure: Verdict | None = None) -> Attempt:
        if failure is not None:
            return self.log.settle(number, failure)
        return self.log.settle(number, judge(self.operator, Answer(source), starter_counts=True))


def _estimated_seconds(operator: CapstoneExercise, source: str) -> float | None:
    return estimate(Kernel(source, operator.kernel), operator.large, yardsticks.CARD).seconds


def _worth_repeating(attempt: Attempt) -> bool:
    """Whether it never got a verdict, or a GPU can now add a time."""
    wants_time = attempt.passed and attempt.seconds is None and on_gpu.is_used()
    return wants_time or attempt.cause == "not-judged"


def texts_of(reply: Reply) -> dict[str, str]:
    """What the worklog keeps of it."""
    return {
        "hypothesis": reply.hypothesis[:_KEPT],
        "prediction": reply.prediction[:_KEPT],
        "source": reply.source[:_KEPT],
        "reply": "" if reply.source else reply.text[:_KEPT],
    }
