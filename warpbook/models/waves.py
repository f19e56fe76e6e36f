"""Wave quantization: equal blocks run in rounds, and a part-filled round costs a whole one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from warpbook.models.hardware import ceil_div


@dataclass(frozen=True)
class Waves:
    """A grid of `blocks` on a GPU that holds `slots` of them at once."""

    blocks: int
    slots: int

    def __post_init__(self) -> None:
        if self.blocks < 1 or self.slots < 1:
            raise ValueError(f"waves need at least one block and one slot, but got {self}")

    @classmethod
    def of_square(cls, size: int, tile: tuple[int, int], slots: int) -> "Waves":
        """The waves of a size x size output, at one block a tile."""
        return cls(ceil_div(size, tile[0]) * ceil_div(size, tile[1]), slots)

    @property
    def count(self) -> int:
        return ceil_div(self.blocks, self.slots)

    @property
    def last(self) -> int:
        """Blocks in the last wave."""
        return self.blocks - (self.count - 1) * self.slots

    @property
    def busy(self) -> float:
        """The share of all the waves' slots that hold a block."""
        return self.blocks / (self.count * self.slots)


def find_cliffs(
    sizes: Sequence[int], times: Sequence[float], least: float = 1.12
) -> dict[int, float]:
    """Each size whose time is `least` or more times that of the size before it, with the factor."""
    pairs = pairwise(zip(sizes, times, strict=True))
    return {size: time / before for (_, before), (size, time) in pairs if time >= least * before}
