"""Explorers: sliders over a picture. They are pure Python, and need neither a GPU nor NVRTC."""

from warpbook.widgets.explorers import coalescing, roofline, tile_shape, waves

__all__ = ["coalescing", "roofline", "tile_shape", "waves"]
