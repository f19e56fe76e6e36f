"""Ways of being slow that no count sees, and which therefore rule out every tier."""

from warpbook.emulator import Report
from warpbook.judge import chains, compiling, counting
from warpbook.kernel import Launch
from warpbook.measuring.case import Array
from warpbook.models.hardware import WARP, ceil_div

LEAST_BLOCKS, LEAST_WARPS = 64, 1000  # on the large case
MOST_SCRATCH_BYTES = 10**6  # that one block of a small launch moves there
MOST_LOCAL_BYTES = 256  # for a thread


def first(launch: Launch, report: Report, large: Launch) -> str:
    """In words, or "". The launch and its report are those of the counted case."""
    return _idle_gpu(launch, report, large) or _bottleneck(launch, report, large) or _local(large)


def _idle_gpu(launch: Launch, report: Report, large: Launch) -> str:
    parts = chains.reports_in(report)
    traffic = [counting.count("global sectors", part, launch) for part in parts]
    busiest = traffic.index(max(traffic))
    on_large = chains.launches_in(large)[busiest]
    whose = f"`{on_large.name}`" if len(parts) > 1 else "it"
    warps = on_large.blocks * ceil_div(on_large.threads, WARP)
    for count, least, noun in (
        (on_large.blocks, LEAST_BLOCKS, "block"),
        (warps, LEAST_WARPS, "warp"),
    ):
        if count < least:
            return (
                f"on the large case {whose} has {count:,} {noun}{'s' * (count > 1)}, which leaves "
                f"most of a GPU idle. A tier needs at least {least:,}"
            )
    if parts[busiest].blocks_that_stored < min(2, chains.launches_in(launch)[busiest].blocks):
        return f"{whose} leaves all the stores to one block"
    return ""


def _bottleneck(launch: Launch, report: Report, large: Launch) -> str:
    """A launch of a few blocks that goes through the whole of a long scratch array."""
    if not (isinstance(launch, chains.Chain) and isinstance(large, chains.Chain)):
        return ""
    for part, (step, names) in zip(chains.reports_in(report), large.steps, strict=True):
        moved = 0
        for position, extent in (*part.loaded.items(), *part.stored.items()):
            short, long = (each.workspace.get(names[position]) for each in (launch, large))
            if isinstance(short, Array) and isinstance(long, Array):
                moved += long.nbytes * (extent.total >= short.nbytes)
        if step.blocks < LEAST_BLOCKS and moved > MOST_SCRATCH_BYTES * step.blocks:
            return (
                f"on the large case a block of `{step.name}` moves {moved / step.blocks / 1e6:,.1f}"
                " MB of scratch, while the rest of the GPU waits. A tier allows 1 MB, so share "
                "that launch among more blocks"
            )
    return ""


def _local(large: Launch) -> str:
    local = max(compiling.compiled(each).local_bytes for each in chains.launches_in(large))
    if local <= MOST_LOCAL_BYTES:
        return ""
    return (
        f"each thread has {local:,} bytes of local memory, which is as slow as global memory. "
        f"A tier allows {MOST_LOCAL_BYTES}. An array stays in registers only if it is small, "
        "and the compiler knows every index"
    )
