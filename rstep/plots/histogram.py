"""R's `hist`, with R's bins."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rstep.arguments import choose, number, warn_unused
from rstep.base.functions.pretty import round_breaks
from rstep.base.types import MatrixLike, VectorLike
from rstep.errors import ArgumentError, DataError
from rstep.plots.colours import FAINT, Colours
from rstep.plots.device import current_axes, next_axes
from rstep.plots.marks import border_colours, draw_polygons, frame, note, rectangles
from rstep.plots.plotmath import each_label
from rstep.plots.results import Drawn
from rstep.plots.style import Numbers, graphical, parameters
from rstep.plots.surround import mark_dates
from rstep.plots.variables import numbers_of, paired

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BINS = 100_000
MOST_LABELLED_BINS = 1000
RULES = ("sturges", "scott", "fd", "freedman-diaconis")
Breaks = str | VectorLike | Callable[[np.ndarray], VectorLike]


@graphical
def hist(
    x: MatrixLike,
    breaks: Breaks = "Sturges",
    freq: bool | None = None,
    probability: bool | None = None,
    include_lowest: bool = True,
    right: bool = True,
    fuzz: float = 1e-7,
    *,
    plot: bool = True,
    nclass: int | None = None,
    density: Numbers | None = None,
    angle: Numbers = 45,
    border: Colours | bool = None,
    labels: bool | VectorLike = False,
    add: bool = False,
    ax: "Axes | None" = None,
    **given: Any,
) -> Drawn:
    """R's `hist`, with R's bins. `breaks` is a rough count, the edges, "Sturges", "Scott" or "FD".

    The result has `breaks`, `counts`, `density` and `mids`, and stands in for the axes.

    >>> from rstep import *
    >>> hist(dataset("mtcars")["mpg"], plot=False).counts
    array([ 6, 12,  8,  2,  4])
    """
    (variable,) = paired("hist", x=x)
    values = np.sort(variable.numbers())
    values = values[np.isfinite(values)]
    if not len(values):
        raise DataError(f"{variable.name} has no finite values")
    if probability is not None:
        if freq is not None and bool(freq) == bool(probability):
            raise ArgumentError("freq and probability contradict each other")
        freq = not probability
    if nclass is not None and isinstance(breaks, str) and breaks == "Sturges":
        breaks = nclass
    else:
        warn_unused("beside breaks", nclass=nclass)
    edges = bin_edges(values, breaks)
    counts = bin_counts(values, edges, right, include_lowest, number("fuzz", fuzz, 0))
    widths = np.diff(edges)
    bins = {
        "breaks": edges,
        "counts": counts,
        "density": counts / len(values) / widths,
        "mids": edges[:-1] + widths / 2,
        "xname": variable.name,
        "equidist": bool(np.ptp(widths) < 1e-7 * np.ptp(edges)),
    }
    if not plot:
        parameters(given)
        heights = "freq" if probability is None else "probability"
        warn_unused("with plot=False", **{heights: freq is not None}, **given)
        return Drawn(None, bins, "histogram")
    ax = plot_histogram(bins, freq, density, angle, border=border, labels=labels, add=add, ax=ax, **given)
    if variable.per_day and not add:
        mark_dates(ax.xaxis)
    return Drawn(ax, bins, "histogram")


def bin_edges(ordered: np.ndarray, breaks: Breaks = "Sturges") -> np.ndarray:
    if callable(breaks):
        breaks = breaks(ordered.copy())
    wanted = [_bin_count(ordered, breaks)] if isinstance(breaks, str) else numbers_of("breaks", breaks)
    if len(wanted) == 1:
        return round_breaks(ordered[0], ordered[-1], int(number("breaks", wanted[0], 1, MOST_BINS)), 1)
    edges = np.sort(wanted)
    if not len(edges) or not (np.diff(edges) > 0).all() or not np.isfinite(edges).all():
        raise ArgumentError("breaks must be finite and distinct")
    return edges


def _bin_count(ordered: np.ndarray, rule: str) -> int:
    """By Sturges (1926), Scott (1979), or Freedman and Diaconis (1981)."""
    rule = choose("breaks", rule.lower(), RULES)
    if rule == "sturges" or len(ordered) == 1:
        return math.ceil(math.log2(len(ordered)) + 1)
    width = 3.5 * ordered.std(ddof=1)
    if rule != "scott":
        width = 2 * np.ptp(np.quantile(ordered, [0.25, 0.75])) or width
    return min(math.ceil(np.ptp(ordered) / width * len(ordered) ** (1 / 3)), MOST_BINS) if width else 1


def bin_counts(
    ordered: np.ndarray, edges: np.ndarray, right: bool = True, closed: bool = True, fuzz: float = 1e-7
) -> np.ndarray:
    """A value within `fuzz` typical widths of an edge is on it. If `closed`, both outer edges belong to the bins."""
    tolerance = fuzz * np.median(np.diff(edges))
    before = np.searchsorted(ordered, edges - tolerance, "left")
    through = np.searchsorted(ordered, edges + tolerance, "right")
    cuts = (through if right else before).copy()
    if closed:
        cuts[[0, -1]] = before[0], through[-1]
    if cuts[-1] - cuts[0] < len(ordered):
        raise ArgumentError(
            f"the breaks must cover the values, which run from {ordered[0]:g} to {ordered[-1]:g}"
        )
    return np.diff(cuts)


def is_histogram(thing: object) -> bool:
    parts = thing.components if isinstance(thing, Drawn) else thing
    return isinstance(parts, Mapping) and {"breaks", "counts", "density", "mids"} <= set(parts)


@graphical
def plot_histogram(
    x: Drawn | Mapping[str, Any],
    freq: bool | None = None,
    density: Numbers | None = None,
    angle: Numbers = 45,
    *,
    border: Colours | bool = None,
    labels: bool | VectorLike = False,
    add: bool = False,
    ax: "Axes | None" = None,
    **given: Any,
) -> "Axes":
    counted = x["equidist"] if freq is None else freq
    edges = numbers_of("breaks", x["breaks"])
    heights = numbers_of("counts", x["counts" if counted else "density"])
    style, around = parameters(
        given,
        col=FAINT if density is None else 1,
        main=f"Histogram of {x['xname']}",
        xlab=x["xname"],
        ylab="Frequency" if counted else "Density",
        frame_plot=False,
    )
    ax = current_axes(ax) if add else next_axes(ax)
    if not add:
        frame(ax, edges, [0, heights.max()], around)
    draw_polygons(
        ax, rectangles(edges[:-1], 0, edges[1:], heights), style, border_colours(border), density, angle
    )
    if labels is not False:
        names = np.round(heights, 3).tolist() if labels is True else each_label(labels)
        face = replace(style, col=1).text()
        for middle, height, name in zip(
            np.ravel(x["mids"])[:MOST_LABELLED_BINS], heights, names, strict=False
        ):
            note(ax, [name], (middle, height), (0, 2), ha="center", va="bottom", **face)
    return ax
