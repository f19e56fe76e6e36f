"""General charts of measured numbers. Each is captioned with where its numbers came from."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from warpbook.display import Notice
from warpbook.measuring.origin import Origin
from warpbook.models.roofline import Roofline
from warpbook.plots import style
from warpbook.plots.style import Picture

Origins = Origin | Sequence[Origin]
Points = Sequence[tuple[float, float]]
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.6g}")


def curves(
    measured: Mapping[str, Points],
    origin: Origins,
    x: str,
    y: str,
    predicted: Mapping[str, Points] | None = None,
    log_x: bool = False,
) -> Picture | Notice:
    """Measured points as marks, and predictions as lines. `x` and `y` label the axes."""
    if refusal := style.refusal(origin):
        return refusal
    with style.styled():
        figure = style.new_figure(4.6)
        axes = figure.subplots()
        for (label, points), dashes in zip((predicted or {}).items(), cycle(("-", "--", ":"))):
            axes.plot(*np.transpose(points), dashes, color=style.GREY, label=label)
        looks = zip(cycle(style.SERIES), cycle(style.MARKERS))
        for (label, points), (colour, marker) in zip(measured.items(), looks, strict=False):
            size = 8 if len(points) < 20 else 5
            axes.plot(*np.transpose(points), marker, ms=size, color=colour, label=label)
        if log_x:
            axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(_PLAIN)
        axes.set(xlabel=x, ylabel=y, ylim=(0, 1.04 * axes.get_ylim()[1]))
        axes.grid()
        figure.legend(loc="outside upper center", ncols=4)
        alt = f"{y} against {x}, for {' and '.join(measured)}"
        return style.finish(figure, alt, style.credit(origin))


def bars(groups: Mapping[str, Mapping[str, float]], origin: Origins, x: str) -> Picture | Notice:
    """For each name, a bar from each group: `groups[group][name]`."""
    if refusal := style.refusal(origin):
        return refusal
    names = list(next(iter(groups.values())))
    with style.styled():
        figure = style.new_figure(1.7 + 0.33 * len(names) * len(groups))
        axes = figure.subplots()
        height = 0.8 / len(groups)
        for i, ((group, values), colour) in enumerate(zip(groups.items(), cycle(style.SERIES))):
            places = np.arange(len(names)) - 0.4 + (i + 0.5) * height
            drawn = axes.barh(places, [values[n] for n in names], height, color=colour, label=group)
            axes.bar_label(drawn, fmt="{:,.3g}", padding=4, fontsize=12)
        axes.set_yticks(range(len(names)), names)
        axes.invert_yaxis()
        axes.margins(x=0.1)
        axes.set_xlabel(x)
        figure.legend(loc="outside upper center", ncols=4)
        alt = f"Bars of {x}: {', '.join(names)}, for {' and '.join(groups)}"
        return style.finish(figure, alt, style.credit(origin))


def roofline(
    roofs: Mapping[str, Roofline],
    points: Mapping[str, tuple[float, float]],
    origin: Origins | None,
    traffic: str = "HBM",
) -> Picture | Notice:
    """Points of (FLOP per byte, FLOP/s) under roofs. With no origin, nothing in it is measured."""
    if origin is not None and (refusal := style.refusal(origin)):
        return refusal
    known = {label: roof for label, roof in roofs.items() if np.isfinite(roof.ridge)}
    points = {label: point for label, point in points.items() if np.isfinite(point).all()}
    marks = [roof.ridge for roof in known.values()] + [x for x, _ in points.values() if x > 0]
    span = min(marks, default=1) / 3, max(marks, default=1) * 3
    with style.styled():
        figure = style.new_figure(5)
        axes = figure.subplots()
        for (label, roof), dashes in zip(known.items(), cycle(("-", "--", ":"))):
            corners = [span[0], roof.ridge, span[1]]
            heights = [roof.attainable(x) / 1e12 for x in corners]
            axes.plot(corners, heights, dashes, color=style.INK, label=label)
        looks = zip(cycle(style.SERIES), cycle(style.MARKERS))
        for i, (label, (x, rate)) in enumerate(points.items()):
            colour, marker = next(looks)
            axes.plot(x, rate / 1e12, marker, ms=10, color=colour, mec="white", label=label)
            if (number := label.partition(" ")[0]).isdigit():  # a rung: on alternate sides
                beside = (14 if i % 2 else -12, -5)
                axes.annotate(
                    number, (x, rate / 1e12), beside, textcoords="offset points", ha="center"
                )
        axes.set(xscale="log", yscale="log", xlim=span, ylabel="TFLOP/s")
        low, high = axes.get_ylim()
        if high < 300 * low:  # few decades: mark 2 and 5 as well
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.set_xlabel(f"intensity: FLOP per byte of {traffic} traffic")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_PLAIN)
            axis.set_minor_formatter(NullFormatter())
        axes.grid()
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        alt = f"Roofline for {traffic} traffic, with {', '.join(points)}"
        caption = "a model from published peaks" if origin is None else style.credit(origin)
        return style.finish(figure, alt, caption)
