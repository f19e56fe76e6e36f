"""One launch, made ready to run in a process of its own, where a fault or a hang costs nothing."""

import hashlib
import itertools
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from warpbook.compiler import text
from warpbook.errors import LaunchError, WarpbookError
from warpbook.kernel import Kernel, Launch, arguments
from warpbook.measuring import script
from warpbook.measuring.case import Array, Case, Trial, allocate, plan
from warpbook.measuring.cell_magic import normalise
from warpbook.system import device

COMMAND = (sys.executable, script.NAME)
LIMIT_SECONDS = 300
Problem = Case | Sequence[Any]  # a case, or the kernel's arguments


@dataclass(frozen=True)
class Job:
    kernel: Kernel
    launch: Launch
    case: Case | None
    args: tuple[Any, ...]  # a case's arrays are only described
    empty: frozenset[int] = frozenset()  # the places of arrays that are to start unwritten
    pool: bool = False

    @classmethod
    def of(cls, kernel: Kernel, problem: Problem) -> "Job":
        """Check everything that can be checked with no GPU."""
        if not isinstance(kernel, Kernel):
            raise WarpbookError(f"this needs a Kernel, but got a {type(kernel).__name__}")
        if isinstance(problem, Case):
            job = cls(kernel, plan(kernel, problem), problem, tuple(problem.arguments.values()))
        elif isinstance(problem, tuple | list):
            launch, viewed = kernel.plan(*problem), {}  # an array that is given twice stays one
            for parameter, value in zip(launch.interface.parameters, problem, strict=True):
                arguments.convert(parameter, value, host=True)
                viewed[id(value)] = arguments.own_array(parameter, value)
            job = cls(kernel, launch, None, tuple(viewed[id(value)] for value in problem))
        else:
            raise WarpbookError(
                "this needs a case, such as Gemm(1024), or the kernel's arguments in a tuple, but "
                f"got {problem!r:.60}{'. Call it with its sizes' * callable(problem)}"
            )
        return job

    def __str__(self) -> str:
        return f"{self.kernel.name} on {self.case or 'your arguments'}"

    @property
    def file(self) -> str:
        return script.source_file(self.launch)

    def places(self, names: Iterable[str]) -> frozenset[int]:
        """Where these arrays are among the arguments."""
        parameters = self.launch.interface.parameters
        arrays = {each.name: i for i, each in enumerate(parameters) if each.pointer}
        if unknown := [name for name in names if name not in arrays]:
            raise LaunchError(f"{self.kernel.name} has no array {unknown[0]!r}: {list(arrays)}")
        return frozenset(arrays[name] for name in names if self.args[arrays[name]] is not None)

    def key(self) -> list[object]:
        """The tools cite lines, so each token's line counts too."""
        unit = self.launch.unit
        return [
            self.kernel.key(),
            [_tokens_a_line(code) for code in (unit.source, *unit.headers)],
            self.case.key() if self.case else [self._identity(value) for value in self.args],
            sorted(self.empty),
            self.pool,
        ]

    def _identity(self, value: Any) -> object:
        if isinstance(value, Array):
            return asdict(value)
        if not getattr(value, "ndim", 0):
            return str(value)
        contents = hashlib.sha256(script.on_host(value).tobytes()).hexdigest()
        first = next(i for i, other in enumerate(self.args) if other is value)
        return [str(value.dtype), value.size, script.offset(value), first, contents]

    def script(self) -> str:
        index = device.cupy().cuda.runtime.getDevice() if device.has_gpu() else 0
        return script.compose(self.launch, self.args, self.empty, self.pool, index)

    def values(self) -> tuple[Any, ...]:
        """Real arguments. A case's are the same every time, with its outputs poisoned."""
        if self.case is None:
            return self.args
        values = allocate(self.case.arguments, np)
        if any(each.lacks_poison for each in self.case.arrays.values()):
            Trial(self.case, np, values).reset_outputs()
        return tuple(values.values())

    def write(self, folder: Path) -> tuple[Any, ...]:
        """Put the script and all that it reads in the folder, and return the arguments."""
        values = self.values()
        (folder / script.NAME).write_text(self.script(), encoding="utf-8")
        script.write_inputs(folder, self.launch, values, self.empty)
        return values

    @contextmanager
    def prepared(self) -> Iterator["Workspace"]:
        self.launch.load_fitting()
        with tempfile.TemporaryDirectory(prefix="warpbook-") as name:
            yield Workspace(self, Path(name), self.write(Path(name)))


@dataclass(frozen=True)
class Workspace:
    """A folder that holds a job, for as long as a tool needs it."""

    job: Job
    folder: Path
    values: tuple[Any, ...]

    @property
    def variables(self) -> dict[str, str]:
        # Compiled code remembers its folder, so it must not come from an earlier job's cache.
        return {"CUPY_CACHE_DIR": str(self.folder / "cache"), "PYTHONIOENCODING": "utf-8"}

    def tidy(self, output: str) -> str:
        """What a tool printed, without this machine's folders and process ids."""
        for folder in (self.folder.resolve(), self.folder):
            output = output.replace(f"{folder}/", "")
        return normalise(output).strip("\n")

    def outputs(self) -> dict[str, Any] | None:
        """What the script saved, by the case's names. None if any of it is missing."""
        if self.job.case is None:
            return None
        found, case = {}, self.job.case
        stems = script.variables(self.job.launch)
        for name, stem, value in zip(case.arguments, stems, self.values, strict=True):
            if name in case.arrays and case.arrays[name].output:
                if not (file := self.folder / f"{stem}.out.npy").exists():
                    return None
                found[name] = np.load(file).view(value.dtype).reshape(value.shape)
        return found

    def problem(self) -> str | None:
        """What is wrong with the outputs: "" if nothing is, and None if they cannot be judged."""
        case = self.job.case
        if case is None or (outputs := self.outputs()) is None:
            return None
        trial = Trial(case, np, dict(zip(case.arguments, self.values, strict=True)))
        for name, saved in outputs.items():
            trial.values[name][...] = saved
        return trial.compare().problem


def gpu_error(output: str) -> str:
    """The CUDA error that ended the script's launch, if one did."""
    found = re.search(f"^{script.FAILED}(.*)", output, re.M)
    return found[1] if found else ""


def keep(made: Path, wanted: Path) -> Path:
    """Copy a file or a folder, to the next free name if the wanted one is taken."""
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    try:
        path = next(each for each in itertools.chain([wanted], others) if not each.exists())
        path.parent.mkdir(parents=True, exist_ok=True)
        if made.is_dir():
            shutil.copytree(made, path, ignore=shutil.ignore_patterns("cache", "pipe", "*.out.npy"))
        else:
            shutil.copyfile(made, path)
    except (OSError, ValueError) as error:
        raise WarpbookError(f"cannot save {wanted}: {error}") from None
    return path


def _tokens_a_line(code: str) -> list[int]:
    return [len(text.tokens(line)) for line in text.without_comments(code).rstrip().split("\n")]
