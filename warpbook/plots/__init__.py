"""Pictures and listings of plain data. Nothing here launches a kernel."""

from warpbook.display import Table
from warpbook.plots.accesses import warp_access
from warpbook.plots.charts import bars, curves
from warpbook.plots.ladder import staircase, tuning
from warpbook.plots.listings import diff, side_by_side, source
from warpbook.plots.machine import kitchen, overlap, warp_load, waves
from warpbook.plots.rooflines import roofline
from warpbook.plots.tiles import block_tile, matmul_reads, warp_tiles

__all__ = [
    "Table",
    "bars",
    "block_tile",
    "curves",
    "diff",
    "kitchen",
    "matmul_reads",
    "overlap",
    "roofline",
    "side_by_side",
    "source",
    "staircase",
    "tuning",
    "warp_access",
    "warp_load",
    "warp_tiles",
    "waves",
]
