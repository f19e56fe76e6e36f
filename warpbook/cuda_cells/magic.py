"""The `%%cuda` magic: compiles a cell of CUDA, sets its variables, and may have it judged."""

import re
from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from warpbook.cases import launches
from warpbook.cases.operator import Operator
from warpbook.cuda_cells import syntax, variables
from warpbook.cuda_cells.syntax import Cell
from warpbook.errors import CompileError, UnavailableError, WarpbookError
from warpbook.judge import architecture, catalogue
from warpbook.judge.checking import check
from warpbook.judge.exercise import Exercise
from warpbook.judge.task import Task
from warpbook.judge.verdict import Verdict
from warpbook.kernel import Kernel
from warpbook.system.display import Shown, listing, paragraph

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_NO_SUCH_KERNEL = "has no __global__ function"  # said only of a source that compiles
_MAY_HIDE_A_NAME = re.compile(r"\b(template|namespace)\b|#\s*if")


@dataclass(frozen=True, repr=False)
class Summary(Shown):
    sentences: str
    warnings: str

    def __str__(self) -> str:
        return f"{self.sentences}\n{self.warnings}".strip()

    def html(self) -> str:
        parts = paragraph(self.sentences, "; font-size: 0.85em") + listing(self.warnings)
        return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'


def register(shell: "InteractiveShell") -> None:
    from IPython.core.magic import no_var_expand

    @no_var_expand  # type: ignore[untyped-decorator, unused-ignore]
    def cuda(line: str, cell: str) -> Summary | Verdict:
        """Compile a cell of CUDA, and make each __global__ function a Kernel of the same name.

        %%cuda [SOURCE] [VARIABLE=KERNEL ...] [--check EXERCISE] [compiler options]

        SOURCE            a variable for the cell's text
        VARIABLE=KERNEL   another name for a kernel, or a template's instance: add32=add<float>
        --check EXERCISE  judge it, by an exercise's name or a variable with an Exercise or Operator
        compiler options  one word each: -DTILE=16 --use_fast_math
        """
        return run(syntax.parse(line, cell), shell.user_ns)

    shell.register_magic_function(cuda, "cell")  # type: ignore[call-arg, arg-type, unused-ignore]
    if _keep_as_typed not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.insert(0, _keep_as_typed)


def _keep_as_typed(lines: list[str]) -> list[str]:
    """Call the magic before IPython can drop blank lines, or take a `>>>` for a pasted prompt."""
    if parts := syntax.split("".join(lines)):
        return [f"get_ipython().run_cell_magic('cuda', {parts[0]!r}, {parts[1]!r})\n"]
    return lines


# IPython then leaves it out when it asks whether a cell in a terminal is finished.
vars(_keep_as_typed)["has_side_effects"] = True


def run(cell: Cell, namespace: MutableMapping[str, object]) -> Summary | Verdict:
    """If the cell does not compile, it raises, and leaves its variables undefined."""
    variables.forget(cell, namespace)
    if cell.mistake:
        raise WarpbookError(f"%%cuda: {cell.mistake}")
    task = _find_task(cell.exercise, namespace) if cell.exercise else None
    kernels = _kernels(cell, variables.choose(cell, namespace))
    try:
        kernels, warnings = _compile(cell, kernels)
    except CompileError:
        # The judge saves the answer all the same, and may have a hint.
        if (
            isinstance(task, Task)
            and (verdict := check(task, _answer(cell, task))).cause == "compile"
        ):
            raise CompileError(str(verdict)) from None
        raise
    defined: dict[str, object] = {cell.source_variable: cell.source} if cell.source_variable else {}
    defined |= kernels
    namespace.update(defined)

    notes = _notes(cell, kernels)
    if task:
        return check(task, _answer(cell, task)).with_notes(*notes)
    if defined:
        notes.insert(0, f"Defined {_listed(defined)}.")
    elif not notes:
        raise WarpbookError(
            "%%cuda: found no __global__ function. Name one that a macro makes, as in "
            "`%%cuda add=add_float`, or keep only the text, with `%%cuda SOURCE`"
        )
    return Summary(" ".join(notes), warnings)


def _kernels(cell: Cell, names: Mapping[str, str]) -> dict[str, Kernel]:
    """A Kernel for each variable, given its name in C++. They share their constants."""
    first = Kernel(cell.source, "", cell.options)
    if cell.exercise:  # it is compiled as the judge will compile it
        first = architecture.with_option(first)
    return {variable: first.sibling(name) for variable, name in names.items()}


def _compile(cell: Cell, kernels: dict[str, Kernel]) -> tuple[dict[str, Kernel], str]:
    """Those that the compiler knows by these names, and its warnings."""
    known: dict[str, Kernel] = {}
    warnings: list[str] = []
    # A cell with no kernel is compiled too, by asking for one.
    for variable, kernel in (kernels or _kernels(cell, {"": "warpbook_none"})).items():
        if known and variable not in cell.named and not _MAY_HIDE_A_NAME.search(cell.source):
            known[variable] = kernel  # it was compiled with the first
            continue
        try:
            warnings += _of_the_cell(kernel.compile().warnings, kernel).split("\n\n")
        except UnavailableError:  # there is no compiler, but recordings still replay
            return kernels, ""
        except CompileError as error:
            if _NO_SUCH_KERNEL not in str(error) or variable in cell.named:
                raise CompileError(_of_the_cell(str(error), kernel).strip()) from None
        else:
            known[variable] = kernel
    shown = (each for each in dict.fromkeys(warnings) if each and not each.startswith("Remark:"))
    return known, "\n".join(shown)


def _of_the_cell(said: str, kernel: Kernel) -> str:
    """The compiler's words, without the name of a file that does not exist."""
    file = rf'"?(?<![\w/]){re.escape(kernel.filename)}\b"?'
    return re.sub(file, "this cell", re.sub(rf"{file}\((\d+)\)", r"line \1", said))


def _notes(cell: Cell, kernels: Mapping[str, Kernel]) -> list[str]:
    """Why a kernel is not in the variable of its own name."""
    variable_of = {kernel.name: variable for variable, kernel in kernels.items()}
    notes = []
    for name in cell.unnamed:
        if name not in variable_of:
            notes.append(
                f"`{name}` has no variable. A template, or a name that namespaces share, must be "
                "given in full on the first line, like "
                f"`{name}={name}<float>` or `{name}=ops::{name}`."
            )
        elif variable_of[name] != name:
            notes.append(f"The name `{name}` is taken, so that kernel is `{variable_of[name]}`.")
    return notes


def _listed(names: Iterable[str]) -> str:
    *most, last = (f"`{name}`" for name in names)
    return f"{', '.join(most)} and {last}" if most else last


def _find_task(name: str, namespace: Mapping[str, object]) -> Task | Operator:
    found = namespace.get(name)
    if not isinstance(found, Task | Operator):
        try:
            found = catalogue.find(name)
        except WarpbookError as error:
            raise type(error)(
                f"%%cuda: no variable `{name}` holds an Exercise, or an Operator without its "
                f"sizes, and {error}"
            ) from None
    if isinstance(found, Task) and found.suffix != ".cu":
        raise WarpbookError(f"%%cuda: {name} is a worksheet, so give its answer to `check`")
    return found


def _answer(cell: Cell, task: Task | Operator) -> str | Kernel:
    """The source alone, unless the judge needs the options or has to be told the kernel."""
    if isinstance(task, Operator) and (names := [*cell.named.values()] or cell.unnamed):
        if len(names) > 1 and not launches.are_stated(cell.source):
            raise WarpbookError(
                f"%%cuda: an operator is judged on one kernel, and this has {_listed(names)}. "
                f"Name only one, as in `%%cuda mine={names[0]} --check {cell.exercise}`"
            )
        return Kernel(cell.source, names[0], cell.options)
    if not cell.options or isinstance(task, Operator):
        return cell.source
    if not isinstance(task, Exercise):
        raise WarpbookError(f"%%cuda: {task.name} is judged without compiler options: remove them")
    return Kernel(cell.source, task.kernel, cell.options)
