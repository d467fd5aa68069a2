"""What every plot is made of: points, lines, labels and the frame around them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstep.arguments import choose, number, whole_number
from rstep.errors import ArgumentError
from rstep.plots.style import SYMBOL_POINTS, Labels, Style, colours, distinct, symbol

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Users' text is never read as mathematics or TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
GUIDE = Style(col="gray", lty="dotted")
MARGIN = 0.04
MOST_SPIKES = 4000
LONGEST_PATH = 10_000
TYPES = ("p", "l", "b", "o", "h", "s", "S", "n")


def draw(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style, type: str = "p") -> None:
    """Points or lines, by R's `type`."""
    type = choose("type", type, TYPES)
    if type == "h":
        _spikes(ax, x, y, style)
    elif type in "lbosS":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(type, "default")
        # The renderer is slow on one very long path, and can overflow.
        for start in range(0, max(len(x) - 1, 1), LONGEST_PATH):
            piece = slice(start, start + LONGEST_PATH + 1)
            ax.plot(
                x[piece], y[piece], drawstyle=steps, marker="", scalex=False, scaley=False, **style.line()
            )
    if type in "pbo":
        _points(ax, x, y, style)


def _points(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style) -> None:
    from matplotlib.transforms import IdentityTransform

    from rstep.plots.cloud import Cloud

    offsets = np.column_stack([x, y])
    edges, fills = colours(style.col, len(x)), colours(style.bg, len(x))
    codes, found = distinct("cex", style.cex, len(x))
    # As in R, a missing size or symbol leaves the point out.
    sizes = (
        np.array([0 if pd.isna(cex) else SYMBOL_POINTS * number("cex", cex, 0) for cex in found])[codes] ** 2
    )
    codes, shapes = distinct("pch", style.pch, len(x))
    for code, pch in enumerate(shapes):
        if pd.isna(pch):
            continue
        rows = codes == code if len(shapes) > 1 else slice(None)
        edge, fill, size = (each[rows] if len(each) == len(x) else each for each in (edges, fills, sizes))
        outline, inside = symbol(pch)
        # A transparent face, unlike none at all, lets matplotlib stamp one picture of the symbol.
        cloud = Cloud(
            [outline],
            size,
            offsets=offsets[rows],
            offset_transform=ax.transData,
            edgecolors=edge,
            facecolors={"none": colours(0), "col": edge, "bg": fill}[inside],
            linewidths=style.line()["linewidth"] * (0.2 if isinstance(pch, str) else 0.9),
            zorder=2,
        )
        cloud.set_transform(IdentityTransform())
        cloud.set_in_layout(False)
        ax.add_collection(cloud, autolim=False)


def _spikes(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style) -> None:
    """Vertical lines from 0. Of those that share a sliver of the axis, only the longest can be seen."""
    shown = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(shown) > 2 * MOST_SPIKES:
        across, height = x[shown], y[shown]
        sliver = ((across - across.min()) * (MOST_SPIKES / (np.ptp(across) or 1))).astype(np.intp)
        top, bottom = np.zeros((2, MOST_SPIKES + 1))
        np.maximum.at(top, sliver, height)
        np.minimum.at(bottom, sliver, height)
        shown = shown[(height != 0) & ((height == top[sliver]) | (height == bottom[sliver]))]
    tints = colours(style.col, len(x))
    line = style.line()
    line["color"] = tints[shown] if len(tints) > 1 else tints
    ax.vlines(x[shown], 0, y[shown], **line)


def straight_line(ax: "Axes", intercept: float, slope: float, line: dict[str, Any]) -> None:
    """A line across the plot, in the axes' own scale: on a log axis it is a line in log10, as in R."""
    ends = np.array(ax.get_xlim())
    heights = intercept + slope * (np.log10(ends) if ax.get_xscale() == "log" else ends)
    heights = 10**heights if ax.get_yscale() == "log" else heights
    ax.plot(ends, heights, marker="", scalex=False, scaley=False, **line)


def name_points(ax: "Axes", x: np.ndarray, y: np.ndarray, names: Sequence[Any], cex: float = 0.75) -> None:
    """Write each name beside its point, on the side towards the middle."""
    middle = np.mean(ax.get_xlim())
    for across, up, name in zip(x, y, names, strict=True):
        side, align = (-1, "right") if across > middle else (1, "left")
        note(ax, str(name), (across, up), (5 * side, 0), ha=align, va="center", fontsize=10 * cex)


def note(ax: "Axes", text: str, at: tuple[Any, Any], shift: tuple[float, float], **settings: Any) -> None:
    """Text at a distance, in points, from a place in the plot."""
    ax.annotate(text, at, shift, textcoords="offset points", **PLAIN, **settings).set_in_layout(False)


def name_ticks(axis: Any, places: Any, names: Sequence[Any], **settings: Any) -> None:
    axis.set_ticks(places, [str(name) for name in names], **PLAIN, **settings)


def add_legend(ax: "Axes", handles: Sequence[Any], names: Sequence[Any], **settings: Any) -> None:
    # matplotlib would leave out a name that starts with an underscore.
    box = ax.legend(handles, ["-"] * len(handles), **settings)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=str(name), **PLAIN)
    box.get_title().set(**PLAIN)


def frame(ax: "Axes", x: Any, y: Any, labels: Labels) -> None:
    """Titles, scales and limits that cover x and y. As in R, later additions do not move the limits."""
    if labels.log not in ("", "x", "y", "xy", "yx"):
        raise ArgumentError(f'log must be "x", "y" or "xy", not {labels.log!r}')
    for name, values, given in (("x", x, labels.xlim), ("y", y, labels.ylim)):
        if name in labels.log:
            ax.set(**{f"{name}scale": "log"})
        if given is not None and (np.shape(given) != (2,) or not np.isfinite(np.array(given, float)).all()):
            raise ArgumentError(f"{name}lim must be two finite numbers, not {given!r:.60}")
        ax.set(**{f"{name}lim": _limits(name, values, given, name in labels.log)})
    if labels.main:
        ax.set_title(str(labels.main), **PLAIN)
    ax.set_xlabel("\n".join(str(text) for text in (labels.xlab, labels.sub) if text), **PLAIN)
    ax.set_ylabel(str(labels.ylab or ""), **PLAIN)
    if labels.asp is not None:
        ax.set_aspect(number("asp", labels.asp, 1e-9))
    if labels.las is not None:
        las = whole_number("las", labels.las, 0, 3)
        ax.tick_params("x", labelrotation=90 * (las >= 2))
        ax.tick_params("y", labelrotation=90 * (las in (0, 3)))


def _limits(name: str, values: Any, given: Any, log: bool) -> tuple[float, float]:
    values = np.asarray(values if given is None else given, dtype=float)
    usable = np.isfinite(values) & (values > 0 if log else True)
    if not usable.all():
        values = values[usable]
    if len(values) < (1 if given is None else 2):
        raise ArgumentError(f"there are no {'positive' if log else 'finite'} {name} values to plot")
    ends = np.array([values.min(), values.max()]) if given is None else values
    low, high = np.log10(ends) if log else ends
    flat = abs(high - low) <= 1e-13 * abs(high)
    margin = (0.4 * abs(high) or 1) if flat else MARGIN * (high - low)
    return (10 ** (low - margin), 10 ** (high + margin)) if log else (low - margin, high + margin)
