"""The held-out kernels on which estimates of time are judged: what students write, good and bad.

An estimator must not be tuned on them, or its error here says nothing about other kernels.
"""

import math
from functools import partial
from typing import Any

from warpbook import ops, paths
from warpbook.cases.operator import CourseOperator
from warpbook.compiler import text
from warpbook.kernel import Kernel
from warpbook.measuring.case import Case
from warpbook.models import dtypes
from warpbook.system.device import module_of

# The same code under another launch: job, label, kernel, grid and block.
_RELAUNCHED = (
    ("copy", "blocks_of_32", "coalesced", "ceil_div(n, 32)", "32"),
    ("saxpy", "blocks_of_8", "each", "ceil_div(n, 8)", "8"),
    ("saxpy", "one_block", "grid_stride", "1", "256"),
    ("saxpy", "warp_an_sm", "grid_stride", "sm_count()", "32"),
    ("sum", "one_block", "grid_stride", "1", "1024"),
    ("histogram", "one_block", "shared_stride", "1", "1024"),
    ("heat", "blocks_of_16", "direct", "ceil_div(cols, 4), ceil_div(rows, 4)", "4, 4"),
    ("softmax", "blocks_of_1024", "block_a_row", "rows", "1024"),
)


def _operator(name: str, signature: str, function: Any, **options: Any) -> CourseOperator:
    return CourseOperator(signature, function, name=f"estimates/{name}", **options)


def _sums(name: str, signature: str, axis: int | None, terms: int) -> CourseOperator:
    """With room for adding one term at a time, in any order, as atomics do."""
    spread = math.sqrt(terms)
    options = {"tolerance": 4 * dtypes.eps("float32") * spread, "least_scale": spread}
    return _operator(name, signature, lambda x: x.sum(axis=axis), **options)


def _filter(n: int, x: Any, w: Any) -> Any:
    return sum(w[k] * x[k : k + n] for k in range(15))


def _bells(width: float, x: Any) -> Any:
    distances = ((x - (0.25 * k - 2)) / width for k in range(16))
    return sum(module_of(x).exp(d * d * -0.5) for d in distances)


def _bias(x: Any, bias: Any) -> Any:
    return module_of(x).maximum(x + bias, 0.0)


def _cases() -> dict[str, Case]:
    each = partial(_operator, tolerance=1e-5)
    saxpy = each("saxpy", "n, a = 2.5, x[n], y[n] -> z[n]", lambda a, x, y: x * a + y)
    bias = each("bias", "M, N, x[M, N], bias[N] -> y[M, N]", _bias)
    return {
        "copy": ops.Elementwise("x", 2**26, flops_each=0),
        "saxpy": saxpy(1_500_000),
        "transpose": ops.Transpose(6000, 4096),
        "row_sums": _sums("rows", "M, N, x[M, N] -> y[M] = 0", 1, 1500)(16384, 1500),
        "column_sums": _sums("columns", "M, N, x[M, N] -> y[N] = 0", 0, 2048)(2048, 2048),
        "sum": _sums("sum", "n, x[n] -> y[1] = 0", None, 2**24)(2**24),
        "histogram": ops.Histogram(20_000_000),
        "filter": each("filter", "n, x[n + 14], w[15] -> y[n]", _filter)(2**24),
        "heat": ops.Heat(5000, 5000),
        "softmax": ops.Softmax(8192, 2000),
        "matmul": ops.Gemm(1536),
        "wmma": ops.Gemm(2048, dtype="float16", out="float32"),
        "matvec": ops.MatVec(8192, 4096),
        "bells": each("bells", "n, width = 0.75, x[n] -> y[n]", _bells)(10_000_000),
        "small_bias": bias(128, 500),
    }


def _kernels(job: str) -> dict[str, Kernel]:
    file = paths.root() / "kernels" / "estimates" / f"{job}.cu"
    return {name: Kernel.from_file(file, name) for name in text.kernels(text.read(file))}


def jobs() -> dict[str, tuple[dict[str, Kernel], Case]]:
    """By each job's name, the candidates and the case that `measure` takes."""
    found = {job: (_kernels(job), case) for job, case in _cases().items()}
    for job, label, name, grid, block in _RELAUNCHED:
        kernels, _ = found[job]
        kernels[label] = kernels[name].with_geometry(grid, block)
    return found
