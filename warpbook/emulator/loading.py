"""From CUDA source to a program that the emulator can run."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from warpbook.compiler import diagnostics, nvrtc, shared_probes
from warpbook.compiler.unit import Unit
from warpbook.emulator.program import Program
from warpbook.emulator.ptx.debug_info import DebugInfo
from warpbook.emulator.ptx.members import SharedTypes
from warpbook.emulator.ptx.parser import parse
from warpbook.emulator.ptx.syntax import Module
from warpbook.errors import CompileError, UnsupportedError

FILE = "emulated.cu"  # a plain name, by which to tell the user's lines from a header's
_FLAGS = ("-lineinfo",)


@functools.lru_cache(maxsize=128)
def load(unit: Unit, name: str, arch: str) -> tuple[Program, nvrtc.Compiled]:
    """The program, and what ptxas made of it: what a GPU would refuse is refused here too."""
    renamed = replace(unit, filename=FILE)
    try:
        output = nvrtc.run(renamed, name, arch, flags=(*_FLAGS, nvrtc.VERBOSE))
    except CompileError:
        with suppress(CompileError):  # an instruction that is not emulated is better to name
            output = nvrtc.run(renamed, name, arch.replace("sm_", "compute_"), flags=_FLAGS)
            if not diagnostics.unresolved(output.ptx):  # or else no GPU could run it either
                Program(parse(output.ptx, FILE), output.symbol)
        nvrtc.compile_kernel(unit, name, arch)  # fails again, under the user's own file name
        raise
    compiled = nvrtc.describe(output, name, arch)
    shared_out = 0 if "setmaxnreg" in output.log else compiled.registers  # ptxas may ignore it
    program = Program(parse(output.ptx, FILE), output.symbol, shared_out)
    if program.asynchronous:
        program.shared_types = functools.cache(lambda: _shared_types(unit, name, arch))
    return program, compiled


def _unoptimised(unit: Unit, name: str, arch: str) -> Iterator[nvrtc.Output]:
    """Builds with -G. The first, if it compiles, also states the types of shared variables."""
    virtual = arch.replace("sm_", "compute_")
    for source in dict.fromkeys([shared_probes.added(unit.source), unit.source]):
        with suppress(CompileError, UnsupportedError):
            changed = replace(unit, filename=FILE, source=source)
            yield nvrtc.run(changed, name, virtual, flags=("-G",))


def _shared_types(unit: Unit, name: str, arch: str) -> SharedTypes:
    return SharedTypes(next((each.ptx for each in _unoptimised(unit, name, arch)), ""))


@functools.lru_cache(maxsize=32)
def load_for_tracing(unit: Unit, name: str, arch: str) -> tuple[Program, DebugInfo]:
    """Unoptimised, so that every line and variable is there, unless that cannot be run."""
    optimised = load(unit, name, arch)[0]
    # Only optimised code shows a sum that is used before its wgmma has been waited for.
    multiplies = any(code.opcode.startswith("wgmma") for code in optimised.code.values())
    for output in () if multiplies else _unoptimised(unit, name, arch):
        with suppress(UnsupportedError):
            module = parse(output.ptx, FILE)
            debug = DebugInfo(module, output.ptx)
            program = Program(module, output.symbol, optimised.entry_registers, True)
            program.shared_types = optimised.shared_types
            return program, debug
    return optimised, DebugInfo(Module(), "")
