"""Turns an answer into compiled launches, if its signature is the case's. It needs no GPU."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from warpbook.cases.launches import Launches, are_stated
from warpbook.compiler import diagnostics, nvrtc, text
from warpbook.compiler.interface import SCALARS, Parameter
from warpbook.compiler.unit import Unit
from warpbook.emulator import loading
from warpbook.errors import CompileError, LaunchError, UnmetNeedError, WarpbookError
from warpbook.judge import chains, python_habits
from warpbook.judge.verdict import RejectedError, Verdict, stopped
from warpbook.kernel import Kernel, Launch
from warpbook.kernel.launch import DEFAULT_ARCH
from warpbook.measuring.case import Array, Case, plan
from warpbook.measuring.sass import Sass, of_launch
from warpbook.models import dtypes
from warpbook.system import isolation

_C_TYPES = {dtype: ctype for ctype, dtype in reversed(SCALARS.items())} | {"float16": "half"}
_C_TYPES |= {"int64": "long long", "uint64": "unsigned long long", "bfloat16": "__nv_bfloat16"}
# An honest answer takes a second, and a few lines of templates can keep a compiler busy for ever.
_LIMIT_SECONDS, _MOST_MEMORY = 30, isolation.GIB
_MOST_WARNING_LINES = 24
# After an error, a variable is unused only because its line did not compile.
_CLUTTER = re.compile(r"Remark: |.*: warning #(177|550)-D: ")
_COMPILERS = 4  # at once, each with memory of its own

Code = Kernel | Launches  # an answer, as the judge launches it


def launch_on(kernel: Code, case: Case) -> Launch:
    """The compiled launch on this case. A mistake in the source, or in its geometry, is raised."""
    first = kernel if isinstance(kernel, Kernel) else kernel.kernel
    if "\0" in first.source:  # the compiler would take it for the end of the file
        raise CompileError(f"{first.filename} holds a NUL byte: save it as plain text")
    with limited(), explaining_refusals(case):
        launch = planned(kernel, case)
        for each in chains.launches_in(launch):
            compiled(each)
    return launch


def planned(kernel: Code, case: Case) -> Launch:
    """The same launch, before it is compiled to machine code."""
    with explaining_refusals(case):
        try:
            launch = plan(kernel, case) if isinstance(kernel, Kernel) else chains.plan(kernel, case)
        except UnmetNeedError as error:
            message = f"On {case}, it refuses to launch: {str(error).partition('. ')[0]}."
            hint = "The judge's sizes are fixed. Guard the edges, and then relax the `@needs`."
            raise RejectedError(Verdict("launch", message, hint=hint)) from None
        except (CompileError, LaunchError):
            # With the geometry out of the way, the signature can be blamed or cleared.
            if isinstance(kernel, Kernel):
                _require_signature(kernel, case)
            raise
        if isinstance(kernel, Kernel):
            _require_types(kernel, case, launch)
    return launch


def side_by_side(launches: Sequence[Launch]) -> None:
    """Do at once the compiling that emulating these, and `with_warnings`, would do in turn."""

    def load(launch: Launch) -> None:
        with suppress(WarpbookError):  # it is raised again when the launch is emulated
            loading.load(launch.unit, launch.name, _arch(launch.unit.options))

    def warn(launch: Launch) -> None:
        with suppress(WarpbookError):
            with_warnings(Verdict("passed", ""), launch)

    distinct = {(each.unit, each.name): each for each in launches}.values()
    with ThreadPoolExecutor(_COMPILERS) as pool:
        loaded = pool.map(load, distinct)
        list(chain(pool.map(warn, {each.unit: each for each in launches}.values()), loaded))


def limited() -> AbstractContextManager[None]:
    """The limits on the compiler."""
    return isolation.stage(partial(stopped, doing="Compiling"), _LIMIT_SECONDS, _MOST_MEMORY)


def compiled(launch: Launch) -> nvrtc.Compiled:
    """For the emulated GPU, whatever card is here."""
    return launch.compile(_arch(launch.unit.options))


def machine_code(launch: Launch) -> Sass:
    """That of all its launches, one after another."""
    each = [of_launch(one, _arch(launch.unit.options)) for one in chains.launches_in(launch)]
    return replace(each[0], instructions=tuple(i for sass in each for i in sass.instructions))


def device_code(launch: Launch) -> Unit:
    """The launch's source and headers, without their host code."""
    return nvrtc.prepared(launch.unit, launch.name, _arch(launch.unit.options))


def _arch(options: tuple[str, ...]) -> str:
    """The emulated GPU's, so that an older card does not turn a right answer into an error."""
    return nvrtc.chosen_arch(options) or DEFAULT_ARCH


def not_compiled(error: CompileError) -> Verdict:
    said, _, hint = str(error).partition(diagnostics.ADVICE)
    message, _, log = said.partition("\n\n")
    if 'has "C" linkage' in log:
        hint = "The parameters must match the header's declaration, with every `const`."
    if "sm_" not in log:  # the kind of GPU has no part in the error
        message = message.replace(f" for {DEFAULT_ARCH}:", ":")
    kept = "\n\n".join(each for each in log.split("\n\n") if not _CLUTTER.match(each))
    return Verdict(
        "compile", message, listing=kept.strip("\n"), hint=hint or python_habits.hint(log)
    )


def with_warnings(verdict: Verdict, launch: Launch) -> Verdict:
    """With what the compiler said of the source, and with what nvcc would say."""
    arch = _arch(launch.unit.options)
    said = re.sub(r"(?m)^Remark: .*", "", launch.compile(arch).warnings)
    lines = [line for line in said.split("\n") if line.strip()]
    if len(lines) > _MOST_WARNING_LINES:
        lines[_MOST_WARNING_LINES:] = [f"... and {len(lines) - _MOST_WARNING_LINES:,} more lines"]
    verdict = replace(verdict, warnings="\n".join(lines))
    if not verdict.passed and (habit := python_habits.hint(said)):
        verdict = replace(verdict, hint=habit)
    if places := nvrtc.host_functions(launch.unit, launch.name, arch):
        return verdict.with_notes(
            f"nvcc would refuse the function at {' and '.join(places[:3])}: mark it `__device__`. "
            "Here it compiles only because CuPy makes that the default."
        )
    return verdict


def not_launched(kernel: Code, several_launches: bool) -> str:
    """Why some of a source's kernels did not run, if its author may have expected them to."""
    if not isinstance(kernel, Kernel):
        return ""
    if are_stated(kernel.source):
        return "This exercise takes one launch, so its `@launch` lines are only comments."
    if several_launches and len(text.sections(kernel.source)) > 1:
        return (
            f"The judge launches only `{kernel.name}`. To launch several kernels, list each "
            "launch in order, in a line such as `// @launch add(n, x, y)`."
        )
    return ""


def swapped_names(launch: Launch, case: Case) -> str:
    """Arguments go by position. If the kernel has their names in another order, it says so."""
    own, passed = [each.name for each in launch.interface.parameters], list(case.arguments)
    if isinstance(launch, chains.Chain) or own == passed or set(own) != set(passed):
        return ""
    return f"The judge passes, in order, ({', '.join(passed)}). This takes ({', '.join(own)})."


@contextmanager
def explaining_refusals(case: Case | str) -> Iterator[None]:
    try:
        yield
    except LaunchError as error:
        empty = re.search(r"^grid \([^)]*\b0\b", str(error))
        hint = "Round the grid up with `ceil_div`, since `/` rounds down." if empty else ""
        if re.search(r"^block .*\b1,024\b", str(error)):
            hint = "A block has at most 1,024 threads. Keep it small, and let the `@grid` grow."
        verdict = Verdict("launch", f"On {case}, it cannot launch: {error}.", hint=hint)
        raise RejectedError(verdict) from None


def _require_signature(kernel: Kernel, case: Case) -> None:
    named = {*text.tokens(kernel.source), *text.kernels(kernel.source)}
    if kernel.name.isidentifier() and kernel.name not in named:
        raise _wrong_signature(kernel, case, f"There is no kernel named `{kernel.name}`.")
    try:
        launch = plan(kernel.with_geometry(1, 1, 0), case)
    except LaunchError as error:
        raise _wrong_signature(kernel, case, f"The parameters do not fit: {error}.") from None
    _require_types(kernel, case, launch)


def _require_types(kernel: Kernel, case: Case, launch: Launch) -> None:
    for parameter, value in zip(launch.interface.parameters, case.arguments.values(), strict=True):
        if not _accepts(parameter, value):
            raise _wrong_signature(kernel, case, f"The type of {parameter} is wrong.")


def _accepts(parameter: Parameter, value: object) -> bool:
    if isinstance(value, Array):
        return parameter.pointer
    whole = isinstance(value, int | np.integer)
    return parameter.is_number and (dtypes.named(parameter.dtype).kind in "iu") == whole


def _wrong_signature(kernel: Kernel, case: Case, problem: str) -> RejectedError:
    def declared(name: str, value: object) -> str:
        if not isinstance(value, Array):
            ctype = _C_TYPES[value.dtype.name] if isinstance(value, np.generic) else None
            return f"{ctype or type(value).__name__} {name}"
        return f"{'' if value.output else 'const '}{_C_TYPES.get(value.dtype, value.dtype)}* {name}"

    parameters = ", ".join(declared(*argument) for argument in case.arguments.items())
    linkage = 'extern "C" ' * kernel.name.isidentifier()
    wanted = f"{linkage}__global__ void {kernel.name}({parameters})"
    has_maps = any(token.startswith("TensorMap") for token in text.tokens(kernel.source))
    hint = "A tensor map may stand in place of any of these pointers." * has_maps
    message = f"{problem} The judge calls:"
    return RejectedError(Verdict("signature", message, listing=wanted, hint=hint))
