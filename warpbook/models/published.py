"""Other people's measurements, kept apart from this course's own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    credit: str
    values: tuple[float, ...]


# Percent of cuBLAS for our rungs 1 to 8 (his kernels 1 to 6, 9 and 10), from Simon Boehm's "How to
# Optimize a CUDA Matmul Kernel for cuBLAS-like Performance: a Worklog".
BOEHM_LADDER = Published(
    "published: Simon Boehm, RTX A6000", (1.3, 8.5, 12.8, 36.5, 68.7, 78.4, 84.8, 93.7)
)
