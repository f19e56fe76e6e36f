"""A cost is the time that one line of a kernel takes of one part of the GPU."""

from collections.abc import Iterable
from dataclasses import dataclass

HBM, L2, L1 = "HBM", "L2", "L1 and shared memory"
FP32, FP64, INTEGER = "fp32", "fp64", "integer"
CONVERSIONS, SPECIAL, TENSOR = "conversions", "special functions", "tensor cores"
ISSUE, BARRIERS, ATOMICS = "instruction issue", "barriers", "atomics"
LATENCY, WAVES, LAUNCH = "latency", "waves", "launch"
PIPES = (FP32, FP64, INTEGER, CONVERSIONS, SPECIAL, TENSOR)
LIMITS = (HBM, L2, L1, *PIPES, ISSUE, BARRIERS, ATOMICS, LATENCY, WAVES, LAUNCH)


@dataclass(frozen=True)
class Cost:
    limit: str
    cause: str  # a key of advice.ADVICE
    line: int
    cycles: float  # for one block of the grid, with one SM's share of what all SMs use


def total(costs: Iterable[Cost], *limits: str) -> float:
    return sum(cost.cycles for cost in costs if not limits or cost.limit in limits)
