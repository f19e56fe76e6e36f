"""What a model is told. Each prompt stands alone, so it suits a server and a chat page alike.

It holds the student's kernel, but none of their words: the model's ideas have to be its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from warpbook import paths
from warpbook.compiler.unit import Unit
from warpbook.lessons.capstone import attempts
from warpbook.lessons.capstone.attempts import MODEL, Attempt
from warpbook.lessons.capstone.exercise import CapstoneExercise
from warpbook.system.display import Shown, callout, paragraph

_RECALLED = 8  # rounds
_RULES = """\
- Write one whole .cu file, with one kernel and no host code. Keep its name and parameters.
- NVRTC compiles it. CUDA has headers such as <cuda_fp16.h>, but the C library is absent.
- Keep the comment lines `// @grid` and `// @block`, which set the launch. Edit them as needed. \
They take one to three integer expressions over the parameters, your `constexpr` values, ceil_div, \
min and max. `// @shared BYTES` asks for dynamic shared memory.
- Arrays start on 16-byte boundaries. It must be right at every size and on every launch, in full \
precision, with no races, and must leave its inputs alone."""
_FORM = """\
Make one change, and answer in this form:

Conclusion: what the last result taught you, if there was one.
Hypothesis: what limits the best kernel, and why your change helps.
Prediction: the figure that you expect.

Then give the whole file in one fenced block of CUDA."""


@dataclass(frozen=True, repr=False)
class Prompt(Shown):
    text: str
    reply_file: str

    def __str__(self) -> str:
        return self.text

    def html(self) -> str:
        steps = (
            "Click in the box, select all, and copy it into a chat. Put the whole answer in "
            f"`{self.reply_file}`, save that, and call `paste`."
        )
        box = (
            '<textarea readonly rows="14" aria-label="The prompt" style="width: 100%; '
            f'box-sizing: border-box; font-family: monospace">{escape(self.text)}</textarea>'
        )
        return callout([paragraph(steps), box], "transparent")


def prompt(operator: CapstoneExercise, logged: Sequence[Attempt], budget: int) -> str:
    track = attempts.lineage(logged, MODEL)
    rounds = [each for each in track if each.track == MODEL]
    best = attempts.best(track) or logged[0]
    parts = [
        f"Optimise a CUDA kernel for {operator.title}. Round {len(rounds) + 1} of {budget}.",
        f"Specification: {operator.specification}",
        _goal(operator, best),
        f"Rules:\n{_RULES}",
        f"The best kernel so far ({best.outcome}):\n{_fenced(best.source)}",
        *(f"A header that it includes:\n{_fenced(each)}" for each in _headers(best)),
        best.profile and f"Its profile:\n{best.profile}",
        rounds and "Your rounds so far:\n" + "\n".join(map(_recalled, rounds[-_RECALLED:])),
    ]
    if rounds and (last := rounds[-1]) is not best:
        parts += [
            last.source and f"Your last kernel:\n{_fenced(last.source)}",
            f"What came of your last round:\n{last.verdict[:2000]}\n{last.profile}".strip(),
        ]
    return "\n\n".join([*(part for part in parts if isinstance(part, str) and part), _FORM]) + "\n"


def _goal(operator: CapstoneExercise, best: Attempt) -> str:
    if best.seconds is not None:
        return f"Goal: the least time on {operator.large}, on the {best.gpu}."
    if best.estimate:
        yardstick = (
            f"its time on the {best.estimated_for} is estimated, from an emulated sample of its "
            f"blocks and its machine code. {attempts.ABOUT_ESTIMATES}"
        )
    else:
        yardstick = (
            "its time is estimated if it can be. If not, an emulator counts its traffic on "
            f"{operator.small[0]}: global requests, plus global sectors, plus shared wavefronts."
        )
    return (
        f"Goal: speed on {operator.large}, on sm_90. There is no GPU to time it, so {yardstick} "
        "Less is better. TMA, wgmma, mbarriers and clusters can be emulated, but have no estimate."
    )


def _headers(best: Attempt) -> tuple[str, ...]:
    return Unit.gather(best.source, "best.cu", (), paths.root() / "kernels" / "include").headers


def _recalled(attempt: Attempt) -> str:
    return (
        f"- {' '.join(attempt.hypothesis.split())[:200] or 'No hypothesis.'} -> {attempt.outcome}"
    )


def _fenced(source: str) -> str:
    return f"```cuda\n{source.strip()}\n```"
