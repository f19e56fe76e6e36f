"""One launch's estimate, from its program and its arguments, or the reason why it has none."""

from collections.abc import Mapping, Sequence
from typing import Any

from warpbook.compiler.nvrtc import Compiled
from warpbook.emulator import observing
from warpbook.emulator.faults import at
from warpbook.emulator.observing import Log
from warpbook.emulator.program import Program
from warpbook.emulator.threads import Geometry, Values
from warpbook.errors import FaultError, NoEstimateError, TooBigError
from warpbook.estimator import estimate, napkin, work
from warpbook.estimator.cards import Card
from warpbook.estimator.estimate import Estimate
from warpbook.models.hardware import blocks_per_sm


def estimate_of(
    program: Program,
    compiled: Compiled,
    source: str,
    geometry: Geometry,
    shared_mem: int,
    values: Sequence[Any],
    card: Card,
    contents: Mapping[int, Values],
    other_bytes: float,
) -> Estimate:
    gpu, name, shared = card.gpu, compiled.name, compiled.shared_bytes + shared_mem
    if shared > gpu.shared_per_block or not blocks_per_sm(
        gpu, geometry.threads, compiled.registers, shared
    ):
        raise refusal(
            name,
            f"a block asks for {shared:,} bytes of shared memory, and the {gpu.name} allows "
            f"{gpu.shared_per_block:,}.",
        )

    if line := _lock_line(program):
        raise refusal(name, f"{at(line)} it waits for other blocks to let go of a lock.")

    def observe(sample: Geometry) -> Log:
        try:
            log = observing.observe(program, source, sample, shared_mem, values, contents)
        except TooBigError as error:
            raise refusal(name, str(error)) from None
        if log.stopped_by and log.stopped_by.kind == "hang" and program.polling:
            reason = "it waits for other blocks, and only a few are emulated."
            raise refusal(name, f"{at(min(log.stopped_by.lines, default=0))} {reason}")
        if log.stopped_by:
            raise FaultError(f"the emulator found this in {name}:\n\n{log.stopped_by}")
        if log.has_printed:
            raise refusal(name, "it calls `printf`, whose time is not modelled. Take that out.")
        return log

    found = work.gather(program, compiled, geometry, shared_mem, gpu, observe)
    blocks = f"{geometry.blocks:,} block{'s' * (geometry.blocks > 1)}"
    about = (
        f"{name}: {blocks} of {geometry.threads:,} thread{'s' * (geometry.threads > 1)}, "
        f"{compiled.registers} registers a thread. Each of the {gpu.sms} SMs has room for "
        f"{found.room} such block{'s' * (found.room > 1)}."
    )
    return estimate.of_napkin(napkin.work_out(found, card, other_bytes), card, source, about)


def _lock_line(program: Program) -> int:
    """That of an `atomicCAS` in a loop, in a kernel that also has a fence or an `atomicExch`."""
    polled = [each for loop in program.polling for b in loop.blocks for each in b.instructions]
    lines = [each.line for each in polled if ".cas" in each.opcode and ".shared" not in each.opcode]
    opcodes = (each.opcode for function in program.blocks for each in function.body)
    unlocks = program.fenced or any(".exch" in opcode for opcode in opcodes)
    return min(lines, default=0) if unlocks else 0


def refusal(kernel: str, reason: str) -> NoEstimateError:
    return NoEstimateError(f"there is no estimate for {kernel}: {reason}")
