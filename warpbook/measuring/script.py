"""Writes one launch as a script of bare CuPy, for NVIDIA's tools to run and for people to read."""

import inspect
import json
import keyword
import math
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from warpbook.compiler import nvrtc, text
from warpbook.compiler.interface import Parameter
from warpbook.compiler.unit import Unit
from warpbook.kernel import Launch, arguments, tensor_maps
from warpbook.kernel.launch import target_arch
from warpbook.measuring.case import Array
from warpbook.models import dtypes

NAME = "launch.py"
LAUNCHED, FINISHED, FAILED = "launched", "finished", "failed: "  # what the script prints
_HEADERS = Path("headers")  # in the script's folder, if they need copies
_ALIGNMENT = 256  # of every allocation on a GPU
_OWN_NAMES = {"cp", "np", "kernel", "module", "source", "options", "error", "os", "print", "open"}
_MAPPER = tensor_maps.tensor_map

_TEMPLATE = """\
import os

import cupy as cp
import numpy as np

{setup}source = {prelude}'#line 1 "{file}"\\n' + open("{file}", encoding="utf-8").read()
options = {options}
{kernel}
{prepare}
try:
    kernel{function}({call})
    print("{launched}", flush=True)
    cp.cuda.Device().synchronize()
except RuntimeError as error:
    print("{failed}" + str(error), flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # or freeing each array repeats the error
else:
{saves}    print("{finished}", flush=True)
"""


def source_file(launch: Launch) -> str:
    """What the tools call the source. It is named for the kernel, so that a rename is no edit."""
    return text.plain_name(launch.name) + ".cu"


def variables(launch: Launch) -> list[str]:
    """A Python name for each of the kernel's parameters."""
    return [
        name
        if name.isidentifier() and not keyword.iskeyword(name) and name not in _OWN_NAMES
        else f"{name}_{number}"
        for number, name in enumerate((each.name for each in launch.interface.parameters), 1)
    ]


def compose(
    launch: Launch, args: Sequence[Any], empty: Collection[int], pool: bool, device: int = 0
) -> str:
    """The script. `empty` holds the places of the arrays that are allocated and left unwritten."""
    names, passed, prepare, saves = variables(launch), [], [], []
    for i, (name, parameter) in enumerate(zip(names, launch.interface.parameters, strict=True)):
        value = args[i]
        first = next(j for j, other in enumerate(args) if other is value)
        if parameter.is_number or value is None:
            passed.append(_number(arguments.convert(parameter, value)))
        elif parameter.pointer and first < i:
            passed.append(_mapped(names[first], parameter, value))
        else:
            passed.append(_mapped(name, parameter, value))
            prepare.append(f"{name} = {_made(name, value, parameter.pointer, i in empty)}")
        if isinstance(value, Array) and value.output:
            saves.append(f'    np.save("{name}.out.npy", {name}.get())\n')

    for number, (each, data, _) in enumerate(launch.set_variables()):
        place = f'module.get_global(module.module.mapping["&{each.name}"])'
        prepare.append(f'cp.ndarray({len(data)}, "uint8", {place}).set(np.load("{number}.npy"))')

    call = f"{launch.grid}, {launch.block}, ({', '.join(passed)}{',' * (len(passed) == 1)})"
    if launch.shared_mem:
        call += f", shared_mem={launch.shared_mem}"
        prepare.append(f"kernel.max_dynamic_shared_size_bytes = {launch.shared_mem}")
    if launch.interface.grid_wide:
        call += ", enable_cooperative_groups=True"
    setup = f"cp.cuda.Device({device}).use()\n" if device else ""
    if not pool:
        setup += "cp.cuda.set_allocator(None)  # no pool: each array is an allocation of its own\n"
    if any(parameter.box for parameter in launch.interface.parameters):
        setup += "\n\n" + re.sub(r"  # type:.*", "", inspect.getsource(_MAPPER)) + "\n\n"
    return _TEMPLATE.format(
        setup=setup,
        prelude=f"{prelude!r} + " if (prelude := _prepared(launch).prelude) else "",
        file=source_file(launch),
        options=_options(launch),
        kernel=_kernel(launch),
        prepare="\n".join(prepare),
        function=".kernel" * launch.interface.grid_wide,
        call=call,
        saves="".join(saves),
        launched=LAUNCHED,
        finished=FINISHED,
        failed=FAILED,
    )


def write_inputs(
    folder: Path, launch: Launch, values: Sequence[Any], empty: Collection[int]
) -> None:
    """The source without its host code, and the files that the script loads."""
    unit = _prepared(launch)
    (folder / source_file(launch)).write_text(unit.source, encoding="utf-8")
    unit.write_copies(folder / _HEADERS, marked=False)  # the tools quote from the copies
    for number, (_, data, _) in enumerate(launch.set_variables()):
        np.save(folder / f"{number}.npy", np.frombuffer(data, np.uint8))
    named = zip(variables(launch), launch.interface.parameters, values, strict=True)
    for i, (name, parameter, value) in enumerate(named):
        if parameter.is_number or value is None or i in empty:
            continue
        if not parameter.pointer:
            np.save(folder / f"{name}.npy", arguments.convert(parameter, value))
            continue
        array = on_host(value).view(_plain_type(value.dtype))
        if lead := _lead(value):
            array = np.concatenate([np.zeros(lead, array.dtype), array.ravel()])
        np.save(folder / f"{name}.npy", array)


def on_host(array: Any) -> Any:
    return array if isinstance(array, np.ndarray | np.generic) else array.get()


def offset(array: Any) -> int:
    """How many bytes past a boundary a slice starts. Its copy starts as far, faults and all."""
    return (arguments.address(array) or 0) % _ALIGNMENT


def _lead(array: Any) -> int:
    return int(offset(array) // _plain_type(array.dtype).itemsize)


def _plain_type(dtype: Any) -> np.dtype[Any]:
    """The type, or bytes in place of one that NumPy's files do not know, such as bfloat16."""
    given = dtypes.named(dtype)
    return given if given.isbuiltin == 1 else np.dtype("uint8")


def _made(name: str, value: Any, pointer: bool, empty: bool) -> str:
    if not pointer:
        return f'np.load("{name}.npy")'
    if empty:
        plain = _plain_type(value.dtype)
        size = math.prod(value.shape) * dtypes.named(value.dtype).itemsize // plain.itemsize
        made = f'cp.empty({size + _lead(value)}, "{plain}")'
    else:
        made = f'cp.asarray(np.load("{name}.npy"))'
    return f"{made}[{_lead(value)}:]" if _lead(value) else made


def _mapped(name: str, parameter: Parameter, value: Any) -> str:
    """The array, or its tensor map."""
    if parameter.box is None:
        return name
    return f"{_MAPPER.__name__}({name}, *{tensor_maps.description(parameter, value.shape)})"


def _number(number: Any) -> str:
    finite = math.isfinite(number)
    return f"np.{number.dtype}({number.item() if finite else json.dumps(str(number))})"


def _prepared(launch: Launch) -> Unit:
    return nvrtc.prepared(launch.unit, launch.name, target_arch(launch.unit))


def _options(launch: Launch) -> str:
    unit = _prepared(launch)
    flags = unit.flags(_HEADERS)
    if not text.included_names(unit.code):
        flags = tuple(flag for flag in flags if not flag.startswith(("-I", "-DWARPBOOK_HEADERS")))
    has_lines = {"-G", "--device-debug", "-lineinfo", "--generate-line-info"}.intersection(flags)
    return json.dumps([*flags, *([] if has_lines else ["-lineinfo"])], ensure_ascii=False)


def _kernel(launch: Launch) -> str:
    """The lines that define `kernel`, and `module` too if that has variables to set."""
    names = [launch.name, *(f"&{each.name}" for each, _, _ in launch.set_variables())]
    if not (names[1:] or nvrtc.needs_naming(launch.name, launch.interface.symbol)):
        return f'kernel = cp.RawKernel(source, "{launch.interface.symbol}", tuple(options))'
    listed = json.dumps(names)
    module = f"cp.RawModule(code=source, options=tuple(options), name_expressions={listed})"
    if not names[1:]:
        return f"kernel = {module}.get_function({json.dumps(launch.name)})"
    return f"module = {module}\nkernel = module.get_function({json.dumps(launch.name)})"
