"""Estimates set against measurements."""

from collections.abc import Mapping, Sequence

import numpy as np

from warpbook.drawing import style
from warpbook.drawing.picture import GREY, PALE, Picture


def estimates_against_measurements(cards: Mapping[str, Sequence[tuple[float, float]]]) -> Picture:
    """Each pair is a kernel's measured seconds and its estimated ones."""
    micro = {card: 1e6 * np.array(pairs) for card, pairs in cards.items()}
    ends = np.array([min(map(np.min, micro.values())) / 2, max(map(np.max, micro.values())) * 2])
    with style.figure(4.8) as figure:
        panels = figure.subplots(1, len(cards), sharey=True, squeeze=False)[0]
        for axes, ((card, times), colour, _) in zip(
            panels, style.with_looks(micro.items()), strict=True
        ):
            axes.fill_between(ends, ends / 2, ends * 2, color=PALE, label="within a factor of 2")
            axes.plot(ends, ends, color=GREY, lw=1, label="exact")
            axes.plot(*times.T, "o", color=colour, ms=5, alpha=0.75)
            axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, box_aspect=1)
            axes.set(title=f"{card}: {len(times)} kernels", xlabel="measured, µs")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(style.plain_numbers)
        panels[0].set_ylabel("estimated, µs")
        panels[0].legend(loc="upper left")
        return style.finish(figure, "Each kernel's estimated time against its measured time")
