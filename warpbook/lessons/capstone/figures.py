"""The capstone's figure: its two tracks, attempt by attempt."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from warpbook.drawing import style
from warpbook.drawing.picture import GREY, Picture

_STRIP = 0.9  # of the axes' height. Failures go above it, where there is no scale to read


@dataclass(frozen=True)
class Panel:
    quantity: str  # less is better
    origin: str
    values: Mapping[int, float]  # by an attempt's number
    is_estimate: bool = False  # then its marks are hollow, and its lines dashed


def tracks(
    numbers: Mapping[str, Sequence[int]], failed: Collection[int], panels: Sequence[Panel]
) -> Picture:
    """Each track is its attempts' numbers, led by the one that it started from."""
    looks = dict(zip(numbers, zip(style.SERIES, style.MARKERS, strict=False), strict=False))
    with style.figure(1.0 + 3.0 * len(panels)) as figure:
        column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, panel in zip(column, panels, strict=True):
            for place, (name, line) in enumerate(numbers.items()):
                own = line[1:] if place else line  # another track has drawn this one's start
                _best_so_far(axes, line, panel, looks[name][0])
                _marks(axes, own, failed, panel, *looks[name])
            _scale(axes, list(panel.values.values()))
            if failed:
                axes.fill_between(
                    [0, 1], _STRIP, 1, transform=axes.transAxes, fc="0.93", zorder=1.8
                )
            axes.set_ylabel(f"{panel.quantity} (less is better)")
            axes.set_title(panel.origin, loc="right", fontsize=11, color=GREY)
            axes.grid()
        last = max((number for line in numbers.values() for number in line), default=0)
        column[-1].set(xlabel="attempt", xlim=(-0.5, max(last, 1) + 0.5))
        column[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
        keys = [
            *(
                Line2D([], [], color=c, marker=m, ls="", label=name)
                for name, (c, m) in looks.items()
            ),
            Line2D([], [], color=GREY, label="best so far"),
            Line2D([], [], color=GREY, marker="x", mew=2, ls="", label="failed (no value)"),
        ]
        figure.legend(handles=keys, loc="outside upper center", ncols=4)
        quantities = " and ".join(panel.quantity for panel in panels)
        return style.finish(figure, f"Each attempt's {quantities}, for {' and '.join(numbers)}")


def _best_so_far(axes: Axes, line: Sequence[int], panel: Panel, colour: str) -> None:
    values, dashes = panel.values, "--" if panel.is_estimate else "-"
    if known := [number for number in line if number in values]:
        reach = [number for number in line if number >= known[0]]
        best = [min(values[n] for n in known if n <= number) for number in reach]
        axes.step(reach, best, where="post", color=colour, lw=1.5, ls=dashes)


def _marks(
    axes: Axes,
    line: Sequence[int],
    failed: Collection[int],
    panel: Panel,
    colour: str,
    marker: str,
) -> None:
    own = [number for number in line if number in panel.values]
    heights, fill = [panel.values[n] for n in own], "white" if panel.is_estimate else colour
    axes.plot(own, heights, marker, ms=9, color=colour, mfc=fill, mew=1.5, zorder=3)
    bad = [number for number in line if number in failed]
    along_the_top = axes.get_xaxis_transform()
    axes.plot(
        bad,
        [(_STRIP + 1) / 2] * len(bad),
        "x",
        ms=9,
        mew=2.5,
        color=colour,
        transform=along_the_top,
    )


def _scale(axes: Axes, values: Sequence[float]) -> None:
    """With room above for the failures."""
    low, high = min(values, default=1), max(values, default=1)
    if high > 5 * low:
        axes.set(yscale="log", ylim=(low / 1.5, high * (high / low) ** 0.2))
        axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set_ylim(0, 1.2 * high)
    top = axes.transData.inverted().transform(axes.transAxes.transform((0, _STRIP)))[1]
    axes.set_yticks([tick for tick in axes.get_yticks() if axes.get_ylim()[0] <= tick < top])
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
