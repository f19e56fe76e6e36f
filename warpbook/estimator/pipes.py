"""The time that a block's instructions take of its SM's schedulers and pipes."""

from collections import Counter
from collections.abc import Iterator

from warpbook.estimator import costs
from warpbook.estimator.cards import Card
from warpbook.estimator.costs import Cost
from warpbook.estimator.work import Work

_SCHEDULERS = 4  # an SM has, and each issues one warp's instruction a cycle
# The microbenchmark that gives the cost, the limit, the cause, and the instructions.
_PIPES = (
    ("fp32", costs.FP32, "fp32 arithmetic", "FFMA FMUL FADD IMAD"),
    ("fp16", costs.FP32, "fp16 arithmetic", "HFMA2 HMUL2 HADD2"),
    ("fp64", costs.FP64, "fp64 arithmetic", "DFMA DMUL DADD DSETP"),
    (
        "integer",
        costs.INTEGER,
        "integer arithmetic and comparisons",
        "IADD3 LOP3 PLOP3 SHF LEA PRMT MOV SEL FSEL IABS ISETP FSETP IMNMX VIMNMX FMNMX FCHK "
        "I2FP F2FP",
    ),
    ("conversion", costs.CONVERSIONS, "conversions", "F2I I2F F2F FRND"),
    ("special", costs.SPECIAL, "special functions", "MUFU POPC FLO BREV"),
    ("tensor", costs.TENSOR, "the tensor cores", "HMMA IMMA DMMA"),
    ("barrier", costs.BARRIERS, "barriers", "BAR"),
    ("shuffle", costs.L1, "shuffles", "SHFL"),
)
_PIPE_OF = {root: pipe[:3] for pipe in _PIPES for root in pipe[3].split()}


def of(work: Work, card: Card) -> Iterator[Cost]:
    runs = Counter[tuple[str, int]]()
    for stretch, count in work.counts.items():
        times = work.sample.mean(count.warps)
        for op in stretch.ops:
            runs[op.opcode, op.line] += times  # type: ignore[assignment]
    for (opcode, line), times in runs.items():
        yield Cost(costs.ISSUE, "the number of instructions", line, times / _SCHEDULERS)
        if pipe := _PIPE_OF.get(opcode.partition(".")[0]):
            microbenchmark, limit, cause = pipe
            yield Cost(limit, cause, line, times * card[microbenchmark] * _weight(opcode))


def _weight(opcode: str) -> float:
    """Its cost, as a multiple of that of the microbenchmark's instruction."""
    if opcode.startswith("HMMA.1688") and "TF32" not in opcode:
        return 0.5  # it is half as deep
    if opcode.startswith(("HFMA2", "HMUL2", "HADD2")):  # the benchmark's go to two pipes in turn
        return 0 if ".MMA" in opcode else 2
    return 1
