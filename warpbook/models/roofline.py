"""The roofline: work takes as long as its arithmetic or its traffic, whichever is slower."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roofline:
    flop_rate: float  # FLOP/s
    bandwidth: float  # bytes/s

    @property
    def ridge(self) -> float:
        """The intensity, in FLOP per byte, at which the two limits meet."""
        return self.flop_rate / self.bandwidth

    def attainable(self, intensity: float) -> float:
        """The most FLOP/s that work of this intensity can reach."""
        return min(self.flop_rate, intensity * self.bandwidth)

    def limit(self, intensity: float) -> str:
        return "memory" if intensity < self.ridge else "compute"
