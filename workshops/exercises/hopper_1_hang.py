"""A pipeline with four mistakes. Each verdict shows the next."""

from warpbook import Exercise
from warpbook.exercises import Budget, tma_loads
from warpbook.ops import Gemm

_KEEP = "Keep the pipeline: TMA loads, `wgmma` multiplies, and they meet only at the ring."
_WHO_WAITS = (
    "If the producer is stuck, compare the arrivals that `empty` expects with those that `release` "
    "makes. If only the consumer is, compare the numbers of steps that the two sides take."
)

EXERCISE = Exercise(
    "hopper_1_hang",
    "gemm",
    small=tuple(
        Gemm(*s, "bfloat16", "float32") for s in ((64, 128, 640), (70, 136, 456), (1, 8, 8))
    ),
    large=Gemm(1030, 520, 264, "bfloat16", "float32"),
    budgets=(Budget("barriers", 12, _KEEP), Budget("shared load wavefronts", 0, _KEEP)),
    sass_rules=(tma_loads,),
    fault_hints={
        "missing-bytes": "`fill` announces a whole stage. How many panels do the copies bring?",
        "deadlock": _WHO_WAITS,
        "extra-arrivals": "`release` arrives once for each warp of the consumer.",
        "early-refill": "`multiply` only starts the work. When has it finished with the stage?",
    },
    estimated=False,
    to_debug=True,
    practice=True,
    difficulty=3,
)
