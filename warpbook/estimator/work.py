"""What a launch asks of the GPU, counted on a sample of its blocks. Nothing here is a time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warpbook.compiler.nvrtc import Compiled
from warpbook.emulator.memory.access import Access
from warpbook.emulator.observing import Log
from warpbook.emulator.program import Program
from warpbook.emulator.ptx.syntax import Instruction
from warpbook.emulator.threads import Geometry, Values
from warpbook.estimator import counts, machine_code, sampling, traffic
from warpbook.estimator.counts import Count
from warpbook.estimator.machine_code import Stretch
from warpbook.estimator.sampling import Sample
from warpbook.estimator.traffic import Traffic, Use
from warpbook.models.hardware import Gpu, blocks_per_sm, ceil_div

_FEW_AT_WORK = 0.25  # of the grid
_L1_BESIDE_SHARED = 28 << 10  # an SM's L1 and shared memory are one store, and this is only L1's


@dataclass(frozen=True)
class Work:
    geometry: Geometry  # of the whole launch
    compiled: Compiled
    room: int  # blocks that an SM can hold
    resident: int  # blocks that the busiest SM holds at once
    sample: Sample
    stretches: list[Stretch]
    counts: dict[Stretch, Count]
    traffic: Traffic
    kept: dict[Instruction | None, float]  # of a PTX access's runs, the share that the SASS has

    def means(self, use: Use) -> defaultdict[str, float]:
        """Its counts, for an average block of the grid."""
        return defaultdict(float, {name: self.sample.mean(n) for name, n in use.counts.items()})


def gather(
    program: Program,
    compiled: Compiled,
    geometry: Geometry,
    shared_mem: int,
    gpu: Gpu,
    observe: Callable[[Geometry], Log],
) -> Work:
    def run(sample: Sample) -> Log:
        return observe(Geometry(geometry.grid, geometry.block, sample.blocks))

    sample = sampling.spread(geometry.grid, geometry.threads)
    log = run(sample)
    if len(sample.blocks) < geometry.blocks and sample.mean(_at_work(log)) < _FEW_AT_WORK:
        log = run(sample := sampling.crowded_at_start(geometry.grid))
    ptx = counts.of_ptx(log)
    stretches = machine_code.read(program, compiled)
    sass = counts.of_sass(program, stretches, ptx, geometry.warps)

    shared = compiled.shared_bytes + shared_mem
    room = blocks_per_sm(gpu, geometry.threads, compiled.registers, shared)
    resident = min(room, ceil_div(geometry.blocks, gpu.sms))
    l1 = gpu.shared_per_sm + _L1_BESIDE_SHARED - room * (shared + gpu.shared_reserved)
    l2 = gpu.l2_bytes / 2 / min(geometry.blocks, room * gpu.sms)

    runs, widths, grouped = defaultdict[Instruction, float](float), {}, set()
    for stretch, count in sass.items():
        for op in stretch.ops:
            if op.origin and op.origin.root in ("ld", "st") and counts.is_access(op):
                runs[op.origin] += count.warps.sum()
                widths[op.origin] = op.width
            elif op.origin and (op.root in ("VOTEU", "REDUX") or ".POPC" in op.opcode):
                grouped.add(op.origin)
    kept: dict[Instruction | None, float] = {
        each: min(1.0, runs[each] / count.warps.sum())
        for block, count in ptx.items()
        for each in block.instructions
        if each.root in ("ld", "st")
    }
    found = traffic.follow(log, widths, grouped, l1 / resident, l2)
    return Work(geometry, compiled, room, resident, sample, stretches, sass, found, kept)


def _at_work(log: Log) -> Values:
    """For each block of the sample, whether it touched global memory."""
    found = np.zeros(log.geometry.blocks, bool)
    for event in log.events:
        if isinstance(event, Access) and event.region.space == "global" and not found.all():
            found[event.threads.block + event.clocks.first_slot // log.geometry.slots] = True
    return found
