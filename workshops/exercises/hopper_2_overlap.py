"""Two groups of multiplies in flight: which wait, and which stage it frees."""

from warpbook import Exercise
from warpbook.exercises import Budget, Sass
from warpbook.ops import Gemm


def _leaves_a_group_running(sass: Sass) -> str:
    waits = list(sass.only("WARPGROUP.DEPBAR"))
    if waits and not waits[0].text.rstrip(" ;").endswith("0x0"):
        return ""
    return (
        "The results are right, but no two groups overlap: the first wait in the machine code is "
        "for all of them. In the loop, leave the newest group running."
    )


EXERCISE = Exercise(
    "hopper_2_overlap",
    "gemm",
    small=tuple(
        Gemm(*s, "bfloat16", "float32") for s in ((64, 128, 640), (70, 136, 456), (1, 8, 8))
    ),
    large=Gemm(1030, 520, 264, "bfloat16", "float32"),
    budgets=(Budget("wgmma waits", 4 * (10 + 1), "Wait for every group only after the loop."),),
    sass_rules=(_leaves_a_group_running,),
    fault_hints={
        "early-refill": "After `wait_for_multiplies<1>`, this step's group is still reading its "
        "stage. Only the previous step's stage is free, and step 0 has none.",
        "unwaited-multiply": "The last group is still running when the loop ends. Wait for it.",
        "wrong-parity": "A stage was released once too often. Step 0 has no step before it.",
        "deadlock": "The producer needs each stage back. Release the previous step's in each step.",
    },
    estimated=False,
    difficulty=2,
)
