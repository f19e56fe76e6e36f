"""One wgmma tile: the fence, the descriptors, the commit and the wait."""

from warpbook import Exercise, Operator
from warpbook.exercises import Budget, if_outputs_are, if_wrong, tma_loads, without

LINEAR = Operator(
    "M, N, K, A[M, K]: bfloat16, B[N, K]: bfloat16 -> C[M, N]",
    lambda A, B: A @ B.T,
    needs="K % 8 == 0 && K <= 64",
    tolerance=1e-4,
    flops=lambda M, N, K: 2 * M * N * K,
    title="{M}×{N}×{K} bfloat16",
)
_BY_WGMMA = "Leave the tiles where they are. `wgmma` reads them, through descriptors."
_ALONG_K = (
    "A row of `Bs` runs along K, as a row of `As` does. So use `wgmma<false>`, and move both "
    "descriptors 16 columns to the right each time."
)

EXERCISE = Exercise(
    "hopper_1_tile",
    "linear",
    small=(LINEAR(64, 128, 64), LINEAR(70, 131, 40), LINEAR(1, 1, 8)),
    large=LINEAR(1030, 1031, 64),
    budgets=(Budget("shared load wavefronts", 0, _BY_WGMMA),),
    sass_rules=(tma_loads,),
    rules=(without("multiply", "start_scores", hint="Write the `wgmma` calls yourself."),),
    mistakes=(
        if_outputs_are(lambda A, B: 0 * A @ B.T, "The sums are still zero. Start the multiplies."),
        if_outputs_are(
            lambda A, B: A[:, :16] @ B[:, :16].T,
            "Only the first 16 along K are summed. A `wgmma` takes 16, so 64 need four of them.",
        ),
        if_outputs_are(
            lambda A, B: A[:, 48:] @ B[:, 48:].T,
            "Only the last `wgmma` counts. Pass `true` as its last argument, to add to the sums.",
        ),
        if_wrong(_ALONG_K),
    ),
    fault_hints={
        "wgmma-fence": "Call `begin_multiplies(sums)` before the first `wgmma`.",
        "unwaited-multiply": "Call `commit_multiplies()`, and then `wait_for_multiplies<0>(sums)`.",
        "out-of-bounds": _ALONG_K,
        "uninitialised": _ALONG_K,
    },
    estimated=False,
    difficulty=2,
)
