"""A first TMA load: one box, and one phase of one mbarrier."""

from warpbook import Exercise, Operator
from warpbook.exercises import if_wrong, tma_loads

TRANSPOSE = Operator(
    "M, N, A[M, N]: bfloat16 -> B[N, M]: bfloat16",
    lambda A: A.T,
    needs="N % 8 == 0",
    tolerance=0,
    title="{M}×{N} bfloat16",
)
_ONE_THREAD = "One thread initialises the barrier for one arrival, arrives, and starts the copy."
_BYTES = "`arrive_expecting` counts bytes, and a box at the edge is still whole: `sizeof(tile)`."
_WAIT = "Every thread must wait for phase 0 of `full` to end, before it reads the tile."

EXERCISE = Exercise(
    "hopper_1_load",
    "transpose",
    small=(TRANSPOSE(64, 128), TRANSPOSE(75, 200), TRANSPOSE(1, 8)),
    large=TRANSPOSE(1030, 1032),
    sass_rules=(tma_loads,),
    mistakes=(if_wrong("The corner is `{row, col}`, in elements and not in boxes."),),
    fault_hints={
        "uninitialised": "Nothing has filled the tile. Start a copy with `load_tile`, and wait.",
        "before-init": "Put `__syncthreads()` between one thread's `init` and everyone's `wait`.",
        "extra-arrivals": _ONE_THREAD,
        "overwritten": _ONE_THREAD,
        "deadlock": f"{_ONE_THREAD} That arrival is `arrive_expecting`.",
        "missing-bytes": _BYTES,
        "extra-bytes": _BYTES,
        "unwaited-copy": _WAIT,
        "wrong-parity": _WAIT,
    },
    estimated=False,
    difficulty=1,
)
