"""The exercises of F1 to F5."""

import numpy as np

from warpbook.compiler import text
from warpbook.exercises.budgets import Blocks, Budget
from warpbook.exercises.exercise import Exercise
from warpbook.exercises.mistakes import Outputs
from warpbook.kernel import Launch
from warpbook.ops import Elementwise, Transpose


class _Formula(Elementwise):
    """Admits any fair way to compute it: `__sinf` too, and an output that cancels to nearly 0."""

    tolerance = 1e-5
    least_scale = 1.0

    def __repr__(self) -> str:
        return f"{self.n:,} float32"


def _fused(n: int) -> Elementwise:
    return _Formula("np.sin(x) * x + x", n, flops_each=3)


def _other_formula(outputs: Outputs) -> str:
    if not outputs.wrong.any():
        return ""
    x = outputs.values["x"].astype(float)
    sine = np.sin(x)
    slips = {
        "sin(x) * x": sine * x,
        "sin(x) + x": sine + x,
        "sin(x * x) + x": np.sin(x * x) + x,
        "sin(x) * (x + x)": sine * (x + x),
        "x * x + x": x * x + x,
    }
    found = next((formula for formula, values in slips.items() if outputs.equal(values)), "")
    return found and f"This computes `{found}`, and the exercise asks for `sin(x) * x + x`."


def _past_the_threads(large: Launch) -> Elementwise | None:
    threads = large.blocks * large.threads
    return _fused(2 * threads + 1) if threads <= 2**21 else None


FUSE = Exercise(
    "f1_fuse",
    "fuse",
    small=tuple(map(_fused, (1024, 1025, 1, 70_001))),
    large=_fused(2**25 + 1),
    blocks=Blocks(32, None, "A block runs on one SM. Let the `@grid` grow with `n`."),
    beyond_grid=_past_the_threads,
    too_slow="Give each thread one element, and not a loop over all of them.",
    mistakes=(_other_formula,),
)


def _half_transposed(outputs: Outputs) -> str:
    rows, columns = outputs.expected.shape
    for tile in (8, 16, 32, 64):
        if rows % tile or columns % tile or tile == rows == columns:
            continue
        tiles = outputs.expected.reshape(rows // tile, tile, columns // tile, tile)
        if outputs.equal(tiles.transpose(0, 3, 2, 1).reshape(rows, columns)):
            return (
                "Each tile is in the right place, but has not been turned. Write it as "
                "`tile[y][x]`, and read it as `tile[x][y]`."
            )
        if outputs.equal(tiles.transpose(2, 1, 0, 3).reshape(rows, columns)):
            return (
                "Each tile has been turned, but has not moved. The tile at `block_row`, "
                "`block_col` of A belongs at `block_col`, `block_row` of B."
            )
    return ""


def _copied(outputs: Outputs) -> str:
    if not outputs.equal(outputs.values["A"].reshape(outputs.got.shape)):
        return ""
    return "B is a plain copy of A. Each tile has to be turned, and to move across the diagonal."


def _left_early(outputs: Outputs) -> str:
    returns = "return" in text.tokens(outputs.launch.unit.source)
    if not returns or outputs.wrong.any() or not outputs.unwritten.any():
        return ""
    return (
        "A thread with nothing to load may still have something to store, so it must not `return`. "
        "Give the load and the store an `if` each."
    )


TRANSPOSE = Exercise(
    "f4_transpose",
    "transpose",
    small=tuple(Transpose(*size) for size in ((128, 128), (64, 96), (33, 67), (71, 5), (1, 1))),
    large=Transpose(4096, 6144),
    budgets=(
        Budget(
            "global sectors",
            5120,  # reading A and writing B once is 4,096
            "Neighbouring lanes must touch neighbouring floats in A and also in B. Only the tile "
            "in shared memory may be crossed the other way.",
        ),
    ),
    mistakes=(_copied, _half_transposed, _left_early),
    fault_hints={
        "out-of-bounds": "A has M rows of N floats, and B has N rows of M. The load and the store "
        "each need their own guard, and their own row length.",
        "uninitialised": "A thread reads an element that another thread writes. So the tile must "
        "be `__shared__`, with a `__syncthreads()` between the two, and the store needs its own "
        "guard.",
    },
)


def _scaled(n: int) -> Elementwise:
    return _Formula("2 * x + 1", n, flops_each=2)


def _one_trip(outputs: Outputs) -> str:
    threads = outputs.launch.blocks * outputs.launch.threads
    if outputs.right_corner != (threads,) or outputs.wrong.any():
        return ""
    return (
        f"Each of the grid's {threads:,} threads wrote one element, and stopped. Loop: a thread's "
        "next element is one whole grid further on."
    )


ONE_WAVE = Exercise(
    "f5_one_wave",
    "scale",
    # The first is more than two trips of the largest grid allowed, 108 blocks of 1,024.
    small=tuple(map(_scaled, (230_003, 1025, 1))),
    large=_scaled(2**25 + 1),
    blocks=Blocks(54, 108, "Launch 108 blocks, and let each loop over its share of the elements."),
    # Threads that store the same value do not race, so only a count shows work that is repeated.
    budgets=(
        Budget(
            "global requests",
            30_000,  # doing each element once, in whole warps, takes 14,376
            "Elements are being done more than once. A thread's next one is `gridDim.x * "
            "blockDim.x` further on: the size of the grid, and not of a block.",
        ),
        Budget(
            "global sectors",
            75_000,  # coalesced and aligned is 57,502
            "The accesses are no longer coalesced. On each trip, a warp's lanes must take "
            "neighbouring elements.",
        ),
    ),
    mistakes=(_one_trip,),
)

EXERCISES = (FUSE, TRANSPOSE, ONE_WAVE)
