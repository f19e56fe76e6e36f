"""`Trace`: what `kernel.trace` returns, and a verdict may hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from warpbook.emulator import Fault
from warpbook.emulator.history import History, Step
from warpbook.errors import WarpbookError
from warpbook.stepper import page
from warpbook.stepper.layout import Expected
from warpbook.stepper.pipelines.scene import PipelineScene
from warpbook.stepper.pipelines.still import PipelineStill
from warpbook.stepper.scene import Scene
from warpbook.stepper.still import Still
from warpbook.system.display import Shown, paragraph

_KEY = (
    "Each thread has a colour. It underlines the cells that it reads, and fills those that it "
    "writes."
)


def launch_in_words(grid: tuple[int, ...], block: tuple[int, ...]) -> str:
    def counted(shape: tuple[int, ...], noun: str) -> str:
        return f"{' × '.join(map(str, shape))} {noun}{'s' * (set(shape) != {1})}"

    return f"{counted(grid, 'block')} of {counted(block, 'thread')}"


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Shown):
    kernel: str
    source: str
    history: History
    case: str = ""  # the judge's, in words
    expected: Mapping[int, Expected] = field(default_factory=dict)  # by the argument's position
    is_starter: bool = False  # so that its unwritten outputs are no mistake
    opens_at: int | None = None  # a step's number, from 1; 0 is the whole launch

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.history.steps

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.history.faults

    @property
    def went_wrong(self) -> bool:
        return bool(self.faults) or any(each.wrong.any() for each in self.expected.values())

    def at(self, line: int) -> "Trace":
        """A copy that opens where this line first runs: past its condition, if it has one."""
        lines = [step.line for step in self.steps]
        if line not in lines:
            ran = ", ".join(map(str, sorted(set(lines))))
            raise WarpbookError(f"no thread ran line {line!r}. These lines ran: {ran}")
        visit = takewhile(lambda i: lines[i] == line, range(lines.index(line), len(lines)))
        place = next((i for i in visit if self.steps[i].communicates), lines.index(line))
        return replace(self, opens_at=place + 1)

    def _summary(self) -> str:
        geometry = self.history.geometry
        return (
            f"`{self.kernel}`{f' on {self.case}' * bool(self.case)}, with "
            f"{launch_in_words(geometry.grid, geometry.block)}."
        )

    def __str__(self) -> str:
        return "\n".join([f"A trace of {self._summary()}", *map(str, self.faults)])

    def html(self) -> str:
        given = (self.history, self.source, self.expected, not self.is_starter)
        if self.history.is_pipeline:
            pipeline = PipelineScene(*given)
            key = f"{_KEY} {pipeline.key()}".rstrip()
            return self._page(pipeline, PipelineStill(pipeline), key)
        return self._page(scene := Scene(*given), Still(scene), _KEY)

    def _page(self, scene: Scene, still: Still, key: str) -> str:
        summary, layout = self._summary(), scene.layout
        if (name := scene.identity()[0]) and not layout.crowded:
            key += f" The number in a thread is its `{name}`."
        if still.arrows_of is not None and not scene.faults:
            key += f" The bold arrows are those of {scene.thread_name(still.arrows_of)}."
        alt = f"The reads and writes of each thread of {summary}".replace("`", "")
        parts = [
            page.image(still.svg(), round(1.1 * layout.width), alt),
            paragraph(f"{summary} {key}", "; font-size: 0.85em"),
            *(paragraph(fault["message"]) for fault in scene.faults),
        ]
        first_fault = next((fault["step"] for fault in scene.faults), 0)
        opens_at = first_fault if self.opens_at is None else self.opens_at
        data = scene.data() | {"summary": summary, "opensAt": opens_at}
        return page.html("".join(parts), data)
