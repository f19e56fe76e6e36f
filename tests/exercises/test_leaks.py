"""No CUDA in a copy without solutions passes an exercise, unless that is marked as practice.

For one exercise: `pytest tests/exercises/test_leaks.py -k NAME`.
"""

import functools
import gc
import html
import json
import re
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest
from answers import ALL
from handed_out import LAUNCH_LINE, listings, may_fit

from warpbook import Exercise, Kernel, cli
from warpbook.cli import withholding
from warpbook.compiler import nvrtc, text
from warpbook.drawing import accesses
from warpbook.emulator import loading
from warpbook.emulator.program import Program
from warpbook.emulator.ptx.parser import parse
from warpbook.errors import (
    CompileError,
    FaultError,
    LaunchError,
    TooBigError,
    UnsupportedError,
)
from warpbook.exercises import CapstoneExercise
from warpbook.judge import architecture, chains, emulated, trial
from warpbook.judge.answers import Answer
from warpbook.judge.budgets import Budget
from warpbook.judge.verdict import RejectedError, Verdict
from warpbook.kernel import geometry
from warpbook.measuring.case import plan
from warpbook.system import settings
from warpbook.system.files import write_whole

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("nvrtc", "no_gpu")]
FAILURES = (RejectedError, CompileError, LaunchError, FaultError, TooBigError, UnsupportedError)

# Answers that are given away in a form that cannot be run: the file, and words that show it.
STATED = {
    "a10_2_layout_algebra": ("workshops/a10_2_layout_algebra.ipynb", "gives away parts 5 and 7"),
    "a10_3_library_choice": (
        "workshops/a10_3_library_choice.ipynb",
        "A standard GEMM: keep cuBLAS",
    ),
    "decoder": ("kernels/decoder/kernels.cu", "matmulKernel"),  # any edit of the baseline passes
    "napkin_problems": ("workshops/napkin_problems.ipynb", "napkin.form("),  # it has the working
    "puzzle_interleave": ("workshops/puzzles_1_threads.ipynb", "`y[2 * i]` and `y[2 * i + 1]`"),
    "puzzle_rotate": ("workshops/puzzles_1_threads.ipynb", "`(i + 1) % n` covers both cases"),
}
# Only to save time, where many kernels are right and few keep the rules.
TRY_FIRST = {"double_buffering_stages": "`sgemm` in kernels/gemm/08b_two_stages.cu"}


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    with pytest.MonkeyPatch.context() as patch:  # a new exercise's estimate would take seconds
        patch.setattr(withholding, "with_current_estimates", lambda files, _: files)
        assert cli.main(["init", "--no-solutions", str(folder)]) == 0
    gc.disable()  # or it would walk through every kernel that is loaded, again and again
    yield folder
    for each in (contents.cache_clear, program_of.cache_clear, SKETCHES.outputs.clear, gc.enable):
        each()


@pytest.fixture(autouse=True)
def in_the_handout(handout, monkeypatch):
    monkeypatch.setenv(settings.ROOT, str(handout))
    monkeypatch.setattr(accesses, "warp_access", lambda *_: None)  # nobody sees these pictures
    monkeypatch.setattr(trial, "pictured", lambda message, *_: Verdict("wrong-output", message))


contents = functools.cache(listings)


def candidates(exercise, folder):
    """Each kernel whose types fit, and each source of several launches, with its place."""
    for each in contents(folder):
        for kernel, types in each.kernels:
            if may_fit(types, exercise.large):
                yield f"`{kernel.name}` in {each.place}", kernel
        is_chain = exercise.several_launches and LAUNCH_LINE.search(each.source)
        if is_chain and (source := each.launching(exercise.large)):
            yield each.place, Kernel(source, exercise.kernel, each.options)


def leak(exercise, folder):
    """Where this folder has an answer that passes, or None."""

    def difference(candidate):
        place, kernel = candidate
        return TRY_FIRST.get(exercise.name) != place, len(set(kernel.source.split()) ^ words)

    words = set(exercise.starter_text.split())  # what is most like the starter is the likeliest
    for place, kernel in sorted(candidates(exercise, folder), key=difference):
        with suppress(*FAILURES):
            kernel = launchable(architecture.with_option(kernel), exercise)
            with SKETCHES.in_use():
                if not may_pass(exercise.code_of(kernel), exercise):
                    continue
            if exercise.examine(Answer(kernel.source, built=kernel), folder).passed:
                return place
    return None


def by_size(exercise):
    return tuple(sorted(exercise.small, key=lambda case: case.bytes))


def launchable(kernel, exercise):
    """A kernel that states no geometry gets the starter's, as it would if it were pasted there."""
    section = geometry.own_part(kernel.source, kernel.name)
    if LAUNCH_LINE.search(kernel.source) or "grid" in geometry.stated(section):
        return kernel
    starter = exercise.starter_text
    theirs = text.kernels(starter).get(exercise.kernel, ())
    own = dict(zip(theirs, text.kernels(kernel.source)[text.plain_name(kernel.name)], strict=False))
    stated = geometry.stated(geometry.own_part(starter, exercise.kernel))
    own |= dict(re.findall(r"constexpr int (\w+) = (\d+);", starter))
    shapes = (stated.get(what, "0") for what in geometry.SHAPES)
    return kernel.with_geometry(*(re.sub(r"\w+", lambda m: own.get(m[0], m[0]), s) for s in shapes))


def may_pass(kernel, exercise):
    """What most kernels fail, from the cheapest test on. The judge has the last word."""
    planned = plan if isinstance(kernel, Kernel) else chains.plan
    lenient = replace(exercise, sass_rules=())
    for number, case in enumerate(by_size(exercise)):
        arrays, launch = trial.GuardedTrial(case), planned(kernel, case)
        if exercise.fixed_launch and exercise._changed_launch(kernel, case):
            return False
        report = emulated.quietly(case, launch, arrays.args)
        if report.faults or any(arrays.compare_one(name).problem for name in arrays.outputs):
            return False
        if number == 0 and any(lenient._broken_rules(kernel, launch)):
            return False
        for budget in exercise.budgets if case is exercise.small[0] else ():
            if isinstance(budget, Budget):
                budget.enforce(report, launch, case)
    return True


class Sketches:
    """Emulates the PTX that came with a kernel's parameter types, so that it compiles only once."""

    def __init__(self):
        self.outputs, self.compile = {}, nvrtc.run

    @contextmanager
    def in_use(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(nvrtc, "run", self.run)
            patch.setattr(loading, "load", self.load)
            yield

    def run(self, unit, name, arch, flags=(), tail=""):
        unit = self.plain(unit)
        known = self.outputs.setdefault((unit, name), {})
        if tail not in known:
            try:
                known[tail] = self.compile(unit, name, arch, ("-lineinfo",), tail)
            except CompileError as error:
                known[tail] = str(error)
        if isinstance(known[tail], str):
            raise CompileError(known[tail])
        return known[tail]

    def load(self, unit, name, arch):
        known = self.outputs.get((self.plain(unit), name), {})
        tail = next((tail for tail, each in known.items() if not isinstance(each, str)), "")
        output = self.run(unit, name, arch.replace("sm_", "compute_"), tail=tail)
        return program_of(output), nvrtc.describe(output, name, arch)

    def plain(self, unit):
        return replace(unit, source=LAUNCH_LINE.sub("", unit.source), filename=loading.FILE)


@functools.cache
def program_of(output):
    return Program(parse(output.ptx, loading.FILE), output.symbol)


SKETCHES = Sketches()


@pytest.mark.parametrize("name", ALL)
def test_an_exercise_is_practice_just_if_the_handout_answers_it(
    name, handout, request, monkeypatch
):
    task = ALL[name]
    if task.practice:  # an answer that is right at every small size is reason enough
        request.getfixturevalue("quick_judge")
        monkeypatch.setattr(CapstoneExercise, "relaunch", Exercise.relaunch)
    if name in STATED:
        found, words = STATED[name]
        assert words in (handout / found).read_text("utf-8")
    else:
        found = leak(task, handout) if isinstance(task, Exercise) else None
    if name.startswith("problem_"):
        assert not found, f"{found} passes it: change the problem, or that kernel"
    if task.practice:
        assert found, "nothing in the handout passes it: unmark it, or say why in STATED"
    else:
        assert not found, f"{found} passes it: change one of them, or set `practice=True`"


def test_nothing_is_stated_of_an_exercise_that_has_gone():
    assert STATED.keys() <= ALL.keys()


def notebook(kind="code", source="", outputs=()):
    cell = {"cell_type": kind, "source": source.splitlines(True), "outputs": list(outputs)}
    return json.dumps({"cells": [cell]})


def numbered(source):
    return "".join(f"{n:4} | {line}" for n, line in enumerate(source.splitlines(True), 1))


HIDING_PLACES = {
    "file.cu": str,
    "template.cu": lambda code: code.replace('extern "C"', "template <class T>"),
    "second.cu": lambda code: f"// @grid 1\n// @block 1\n__global__ void first() {{}}\n{code}",
    "page.md": lambda code: f"See:\n\n```cuda\n%%cuda\n{code}```\n",
    "script.py": lambda code: f"k = Kernel({code!r}, 'other')",
    "recording.json": lambda code: json.dumps({"lines": code.splitlines()}),
    "cell.ipynb": lambda code: notebook(source=f"%%cuda k=other\n{code}"),
    "string.ipynb": lambda code: notebook(source=f"%%gpu\nk = r'''\n{code}'''"),
    "hint.ipynb": lambda code: notebook("markdown", f"<details>\n\n```c\n{code}```\n</details>"),
    "printed.ipynb": lambda code: notebook(outputs=[{"text": f"It was:\n{numbered(code)}Done."}]),
    "shown.ipynb": lambda code: notebook(
        outputs=[{"data": {"text/html": [f"<pre><b>{html.escape(code)}</b></pre>"]}}]
    ),
}
ANSWER = """\
// @grid  ceil_div(count, 128)
// @block 128
extern "C" __global__ void other(int count, const float* __restrict__ in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = sinf(in[i]) * in[i] + in[i];
}
"""


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_an_answer_is_found_wherever_it_stands(place, tmp_path, quick_judge):
    write_whole(tmp_path / place, HIDING_PLACES[place](ANSWER))
    assert place in leak(ALL["f1_fuse"], tmp_path)


def test_a_kernel_with_no_geometry_gets_the_starters(tmp_path, quick_judge):
    source = ALL["puzzle_areas"].starter_text.replace(
        "// Your", "area[i] = width[i] * height[i];//"
    )
    write_whole(tmp_path / "a.cu", re.sub(r"// @.*", "", source).replace("int n,", "int count,"))
    assert leak(ALL["puzzle_areas"], tmp_path) == "`areas` in a.cu"


def test_several_launches_are_tried_whole_under_the_exercises_names(tmp_path, quick_judge):
    copy = ANSWER.replace("other", "copy").replace("sinf(in[i]) * in[i] + ", "")
    lines = (
        "// @scratch float x[ONE * size]\n// @launch other(size, given, x)\n"
        "// @launch copy(min(size, size * ONE), x, result)\nconstexpr int ONE = 1;\n"
    )
    write_whole(tmp_path / "two.cu", lines + copy + ANSWER.replace("+ in[i];", "+ 2 * in[i];"))
    exercise = replace(ALL["f1_fuse"], several_launches=True)
    assert leak(exercise, tmp_path) is None
    halves = copy.replace("= in[i];", "= in[i] - 1;") + ANSWER.replace("+ in[i];", "+ in[i] + 1;")
    write_whole(tmp_path / "right" / "two.cu", lines + halves)
    assert leak(exercise, tmp_path / "right") == "two.cu"
