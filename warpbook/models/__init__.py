"""Pure arithmetic: no GPU, no compiler, no drawing."""

from warpbook.models.coalescing import sectors, warp_addresses
from warpbook.models.hardware import CARDS, Gpu, blocks_per_sm
from warpbook.models.published import BOEHM_LADDER
from warpbook.models.roofline import Roofline
from warpbook.models.tiles import Tiling
from warpbook.models.waves import Waves, find_cliffs

__all__ = [
    "BOEHM_LADDER",
    "CARDS",
    "Gpu",
    "Roofline",
    "Tiling",
    "Waves",
    "blocks_per_sm",
    "find_cliffs",
    "sectors",
    "warp_addresses",
]
