"""One launch, from its first batch of blocks to its report."""

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from warpbook.emulator import arguments
from warpbook.emulator.batch import BATCH_BYTES, Batch, Follower, LaunchState
from warpbook.emulator.checks.race_log import Race
from warpbook.emulator.checks.races import SparseShadow
from warpbook.emulator.checks.racing_reads import Settled
from warpbook.emulator.faults import Stopped
from warpbook.emulator.hangs import Watch
from warpbook.emulator.program import Program
from warpbook.emulator.ptx import early_returns
from warpbook.emulator.report import TOTALS, Count, Report
from warpbook.emulator.scheduler import Scheduler
from warpbook.emulator.threads import Geometry
from warpbook.errors import TooBigError
from warpbook.system.display import progress

_RESIDENT_THREADS = 132 * 2048  # what an H100 holds at once, and so what may wait for each other
_RERUN_WORK = 2  # times the limit, since following values costs more


def emulate(
    program: Program,
    source: str,
    geometry: Geometry,
    shared_mem: int,
    values: Sequence[Any],
    work: float,
    follower: Follower | None = None,
) -> Report:
    geometry = geometry.in_clusters(program.kernel.cluster)

    def prepare(work: float) -> LaunchState:
        launch = LaunchState(program, geometry, int(shared_mem), source, work)
        arguments.bind(launch, program.kernel.parameters, values)
        return launch

    launch, finished = prepare(work), True
    launch.follower = follower
    with np.errstate(all="ignore"):
        try:
            batches = -(-geometry.blocks // launch.sets.blocks)
            runs = run_batches(launch, program, source)
            for _ in progress(runs, batches, "emulating batches of blocks"):
                pass
        except Stopped:
            finished = False
        if finished and launch.races.read_lines() and launch.races.room > 0:
            _drop_harmless_races(launch, lambda: prepare(_RERUN_WORK * work), program, source)
        sampled = bool(geometry.sample)
        shadows = {each: launch.shadows.get(each) for each in launch.regions.values()}
        launch.nans.inspect(shadows, launch.timeline, launch.faults, sampled)
    arguments.copy_back(launch, statics=finished and not sampled)
    report = _report(launch, source, finished)
    sys.stdout.write(report.printed)
    return report


def _drop_harmless_races(
    first: LaunchState, prepare: Callable[[], LaunchState], program: Program, source: str
) -> None:
    """Take back the races whose reads' values reach nothing. In any doubt, they all stand."""
    real: dict[int, Race] = {}
    known = -1
    # Where two marked values are combined, one mark hides the other until a further run.
    while known < (known := len(real)):
        try:
            with ExitStack() as stack:
                for shadow in first.shadows.values():
                    if isinstance(shadow, SparseShadow):
                        stack.enter_context(shadow.undone())
                again = prepare()
                again.follow_racing_reads(first, real)
                deque(run_batches(again, program, source), maxlen=0)
        except (Settled, Stopped, TooBigError):
            return
        if again.timeline.now != first.timeline.now:  # it did not take the same steps
            return
    for fault, race in first.races.reported.items():
        if race.read_line is not None and race.read_line not in real:
            first.faults.remove(fault)
    for race in (*real.values(), *again.races.reported.values()):  # which those may have hidden
        race.add_to(first.faults)


def _report(launch: LaunchState, source: str, finished: bool) -> Report:
    printed, traffic = "".join(launch.printed), launch.traffic
    counts = {name: Count.of(traffic.counts[name]) for name in TOTALS}
    accesses = tuple(traffic.costliest.values())
    faults, stored = launch.faults.all(), launch.blocks_that_stored
    if any(fault.detail for fault in faults):  # a read that came too soon finds anything
        faults = tuple(sorted(faults, key=lambda fault: fault.kind in ("uninitialised", "nan")))
    extents, opcodes = launch.extents, defaultdict[str, Counter[int]](Counter)
    for block, warps in launch.runs.items():
        for instruction in block.instructions:
            opcodes[instruction.opcode][instruction.line] += warps
    return Report(
        source,
        faults,
        printed,
        accesses,
        finished,
        stored,
        extents.loaded(),
        extents.stored(),
        extents.cooperates,
        {opcode: Count.of(by_line) for opcode, by_line in opcodes.items()},
        **counts,
    )


def run_batches(launch: LaunchState, program: Program, source: str) -> Iterator[None]:
    """Batches run one after another. Only when all are spinning does the next start early."""
    size, total = launch.sets.blocks, launch.geometry.blocks
    room = min(
        _RESIDENT_THREADS // launch.sets.slots, 3 * BATCH_BYTES // (size * launch.block_bytes)
    )
    if program.grid_wide:  # a GPU was found to have room for them all
        room = total
    returns = early_returns.find(program.blocks[program.kernel], source)
    running: deque[Scheduler] = deque()
    watch = Watch(program, launch, running)
    started = idle = 0

    def can_start() -> bool:
        return started < total and len(running) < max(1, room)

    while running or started < total:
        if (idle >= len(running) or watch.all_wait) and can_start():
            blocks = min(size, total - started)
            running.appendleft(Scheduler(program, returns, Batch(launch, started, blocks), watch))
            started += blocks
        watch.more_can_start = can_start()
        scheduler, changes = running[0], launch.changes
        if scheduler.run():
            running.popleft()
            watch.reset()
            idle = 0
            launch.blocks_that_stored += int(scheduler.batch.stored.sum())
            launch.limits.reserve(-scheduler.batch.reserved, "")
            launch.limits.finish_blocks(scheduler.batch.blocks, alone=not running)
            yield
        else:
            idle = 0 if launch.changes != changes else idle + 1
            running.rotate(-1)
