"""A producer and its consumers: the waits, parities and releases of a ring, written out."""

from warpbook import Exercise, Operator
from warpbook.exercises import Budget, tma_loads, without

SUMS = Operator(
    "M, N, A[M, N]: bfloat16 -> y[N]",
    lambda A: A.sum(axis=0),
    needs="N % 8 == 0",
    least_scale=1,
    title="{M}×{N} bfloat16",
)
_PARITY = (
    "A parity comes from the lap, `turn / STAGES`. A consumer waits for this lap's phase of "
    "`full`, and the producer for the previous lap's phase of `empty`."
)
_COUNTS = (
    "`init` takes the arrivals in one phase: the producer's one for `full`, and one from each "
    "consumer that releases for `empty`."
)
_BYTES = "Announce the bytes of one stage: `sizeof(tiles[stage])`."


def _several_stages(tokens: list[str]) -> str:
    if " STAGES = 1 ;" not in " ".join(tokens):
        return ""
    return (
        "The results are right, but with one stage the producer cannot copy while the consumers "
        "add. Keep `STAGES = 3`, and take each parity from the lap."
    )


EXERCISE = Exercise(
    "hopper_1_ring",
    "column_sums",
    small=(SUMS(96, 64), SUMS(107, 136), SUMS(1, 8)),  # four laps, nearly five, and one turn
    large=SUMS(203, 32776),
    budgets=(
        Budget("barriers", 3, "After the start, the two sides meet only at `full` and `empty`."),
    ),
    rules=(without("Ring", hint="Write its waits and arrivals yourself."), _several_stages),
    sass_rules=(tma_loads,),
    fault_hints={
        "uninitialised": "A consumer waits on `full[stage]` before it reads.",
        "before-init": f"Initialise all six barriers before the `__syncthreads()`. {_COUNTS}",
        "wrong-parity": _PARITY,
        "unwaited-copy": f"A consumer waits on `full[stage]` before it reads. {_PARITY}",
        "early-refill": "The producer waits on `empty[stage]` before it copies, and a consumer "
        f"arrives there only after its reads. {_COUNTS}",
        "deadlock": f"Does each consumer release each stage? {_COUNTS}",
        "extra-arrivals": _COUNTS,
        "missing-bytes": _BYTES,
        "extra-bytes": _BYTES,
    },
    estimated=False,
    difficulty=2,
)
