"""Limits on what a right answer may spend, and rules that close the easy ways round them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from warpbook.drawing.picture import Picture
from warpbook.emulator import Report
from warpbook.judge import counting
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import Launch
from warpbook.measuring.case import Case
from warpbook.measuring.sass import Sass

Rule = Callable[[list[str]], str]  # given the answer's tokens: what is not allowed, or ""
SassRule = Callable[[Sass], str]  # the same, given its machine code for the large case


@dataclass(frozen=True)
class Budget:
    """The most that the first small case may take of something that the emulator counts."""

    what: str
    most: int
    hint: str = ""

    def __post_init__(self) -> None:
        counting.require_known(self.what, "a budget")

    def enforce(self, report: Report, launch: Launch, case: Case) -> str:
        """What was spent, in words. An overrun is raised."""
        spent = counting.count(self.what, report, launch)
        said = f"on {case} it takes {spent:,} {self.what}"
        if self.what == counting.SHARED_BYTES:
            said = f"a block has {spent:,} {self.what}"
            if spent <= self.most:
                return f"{said.capitalize()}."
        if spent <= self.most:
            return f"It takes {spent:,} {self.what} on {case}, within the budget of {self.most:,}."
        message = f"The results are right, but {said}, and the budget is {self.most:,}."
        verdict = Verdict("budget", message, hint=self.hint)
        line, cost, quoted = counting.costliest(spent, launch.unit.source)
        if line:
            message += f" {counting.meaning(self.what)} The costliest line takes {cost:,}:"
            picture = self._picture(report, line)
            verdict = replace(
                verdict, message=message, listing=quoted, lines=(line,), picture=picture
            )
        raise RejectedError(verdict)

    def _picture(self, report: Report, line: int) -> Picture | None:
        """A line often uses both memories, and this shows only the one that overran."""
        space = self.what.split()[0]
        accesses = tuple(a for a in report.accesses if (a.space, a.line) == (space, line))
        if not accesses:
            return None
        from warpbook.drawing.accesses import warp_access  # late, since it loads Matplotlib

        return warp_access(replace(report, accesses=accesses), line)


@dataclass(frozen=True)
class Blocks:
    """A range for the number of blocks. The grid tells it, with no launch."""

    least: int
    most: int | None
    hint: str

    def enforce_sharing(self, report: Report, launch: Launch, case: Case) -> None:
        """Launching the blocks is not enough: they have to do some of the work."""
        if 2 * report.blocks_that_stored < min(self.least, launch.blocks):
            message = (
                f"The results are right, but on {case} only {report.blocks_that_stored:,} of the "
                f"{launch.blocks:,} blocks stored anything."
            )
            raise RejectedError(Verdict("budget", message, hint=self.hint))

    def enforce(self, launch: Launch, case: Case) -> None:
        if launch.blocks < self.least:
            limit = f"it takes at least {self.least:,} to keep a GPU busy"
        elif self.most is not None and launch.blocks > self.most:
            limit = f"the budget is {self.most:,}"
        else:
            return
        blocks = f"{launch.blocks:,} block{'s' * (launch.blocks > 1)}"
        message = f"The results are right, but on {case} the grid has {blocks}, and {limit}."
        raise RejectedError(Verdict("budget", message, hint=self.hint))


def no_atomics(tokens: list[str]) -> str:
    if any(re.match(r'atomic([A-Z]|_ref$|$)|".*\b(atom|red)\.', token) for token in tokens):
        return "Use plain loads and stores here: the budget does not count atomics."
    return ""


def volatile_shared(tokens: list[str]) -> str:
    statements = [part.split() for part in re.split("[;{}]", " ".join(tokens))]
    if any("__shared__" in words and "volatile" not in words for words in statements):
        return (
            "Keep the tiles `volatile`. Without it, the compiler finds the reuse that this "
            "exercise asks you to write."
        )
    return ""


def without(*names: str, hint: str) -> Rule:
    """A rule against these names, such as a helper that does the whole exercise."""

    def rule(tokens: list[str]) -> str:
        used = next((name for name in names if name in tokens), "")
        return used and f"The results are right, but this exercise is done without `{used}`. {hint}"

    return rule


def tma_loads(sass: Sass) -> str:
    if sass.only("UTMALDG"):
        return ""
    return (
        "The results are right, but the machine code has no TMA load. Take the input as a tensor "
        "map, and let TMA copy it."
    )


def tensor_cores(sass: Sass) -> str:
    if sass.only("HMMA", "HGMMA"):
        return ""
    return (
        "The results are right, but the machine code has no tensor-core instruction. Let an MMA "
        "do the multiplying."
    )
