"""Matrix multiplication, and the ladder of kernels that do it in fp32."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from warpbook import paths
from warpbook.errors import WarpbookError
from warpbook.kernel import Kernel
from warpbook.measuring.case import Arguments, Array, Case
from warpbook.ops import checks


class Gemm(Case):
    """C[M, N] = A[M, K] @ B[K, N], row-major, summed in fp32. `Gemm(n)` is square."""

    def __init__(
        self, M: int, N: int | None = None, K: int | None = None, dtype: str = "float32"
    ) -> None:
        if (N is None) != (K is None):
            raise WarpbookError("give Gemm one size, for a square, or all three of M, N and K")
        self.M = checks.size("M", M)
        self.N = checks.size("N", M if N is None else N)
        self.K = checks.size("K", M if K is None else K)
        self.dtype = checks.float_type(dtype)

    def __repr__(self) -> str:
        return f"{self.M}×{self.N}×{self.K} {self.dtype}"

    @property
    def arguments(self) -> Arguments:
        return {
            "M": self.M,
            "N": self.N,
            "K": self.K,
            "A": Array((self.M, self.K), self.dtype),
            "B": Array((self.K, self.N), self.dtype),
            "C": Array((self.M, self.N), self.dtype, output=True),
        }

    def reference(self, values: Mapping[str, Any]) -> Any:
        return values["A"].astype("float64") @ values["B"].astype("float64")

    @property
    def tolerance(self) -> float:
        # Rounding errors in the sum add up as a random walk, and the result is rounded once more.
        # In fp32 this is tight enough to fail TF32 inputs.
        summing = 2 * float(np.finfo("float32").eps) * math.sqrt(self.K)
        return summing + 2 * float(np.finfo(self.dtype).eps)

    @property
    def least_scale(self) -> float:
        return math.sqrt(self.K)  # the standard deviation of an element of C

    @property
    def flops(self) -> int:
        return 2 * self.M * self.N * self.K

    @property
    def bytes(self) -> int:
        elements = self.M * self.K + self.K * self.N + self.M * self.N
        return elements * np.dtype(self.dtype).itemsize


def rung(number: int) -> Kernel:
    """One kernel of kernels/gemm/."""
    return Kernel.from_file(_file(number), "sgemm")


def ladder(*numbers: int) -> dict[str, Kernel]:
    """These rungs, or all of them, under labels such as "2 coalesced"."""
    return {_label(number): rung(number) for number in numbers or _files()}


def _files() -> dict[int, Path]:
    # The shortest name wins, so that a student's "05_tiling_2d copy.cu" does not become the rung.
    found = (paths.root() / "kernels" / "gemm").glob("[0-9][0-9]_*.cu")
    ordered = sorted(found, key=lambda path: (path.name[:2], -len(path.name)))
    return {int(path.name[:2]): path for path in ordered}


def _file(number: int) -> Path:
    files = _files()
    if number not in files:
        raise WarpbookError(f"there is no rung {number!r}: kernels/gemm/ has {list(files)}")
    return files[number]


def _label(number: int) -> str:
    words = _file(number).stem.split("_")[1:]
    return " ".join(
        [str(number), *(word.upper() if word[:1].isdigit() else word for word in words)]
    )
