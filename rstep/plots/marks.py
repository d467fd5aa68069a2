"""What every plot is made of: points, lines, labels and the frame around them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rstep.arguments import choose, number
from rstep.base.functions.common import all_recycled
from rstep.errors import ArgumentError
from rstep.plots.colours import FAINT, Colours, colours, distinct
from rstep.plots.device import drawing_on
from rstep.plots.plotmath import MATHEMATICAL, PLAIN, Expression, as_mathtext, each_label, wording
from rstep.plots.state import font_points, magnification
from rstep.plots.style import SYMBOL_POINTS, Labels, Numbers, Style, line_type, pick, symbol
from rstep.plots.surround import has_ticks, set_limits, set_scales, set_titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.collections import LineCollection

GUIDE = Style(col="gray", lty="dotted")
MOST_SPIKES = 4000
MOST_NAMES = 40
LONGEST_PATH = 10_000
LINES_TO_A_PATH = 30
TYPES = ("p", "l", "b", "c", "o", "h", "s", "S", "n")
# As in R, what is drawn later covers what was drawn before.
LEVEL = 2
# For each `pos`: the direction of the shift, and the side of the text that faces its point.
POSITIONS = {
    1: ((0, -1), "center", "top"),
    2: ((-1, 0), "right", "center"),
    3: ((0, 1), "center", "bottom"),
    4: ((1, 0), "left", "center"),
}


def draw(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style, type: str = "p") -> None:
    """Points or lines, by R's `type`, of which the first letter counts."""
    type = choose("type", type[:1] if isinstance(type, str) else type, TYPES)
    if type == "h":
        _spikes(ax, x, y, style)
    elif type in "lbcosS":
        line: dict[str, Any] = style.line() | {
            "marker": "",
            "scalex": False,
            "scaley": False,
            "clip_on": style.clipped,
        }
        line["drawstyle"] = {"s": "steps-post", "S": "steps-pre"}.get(type, "default")
        if style.cap:
            line |= {"solid_capstyle": style.cap, "dash_capstyle": style.cap}
        # The renderer is slow on one very long path, and can overflow.
        for start in range(0, max(len(x) - 1, 1), LONGEST_PATH):
            piece = slice(start, start + LONGEST_PATH + 1)
            ax.plot(x[piece], y[piece], **line)
    if type in "pbo" and len(x):
        _points(ax, x, y, style)


def sizes_of(name: str, values: Numbers, count: int) -> np.ndarray:
    """One size, or `count`. As in R, a missing one leaves its mark out."""
    try:
        sizes = np.ravel(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        sizes = np.empty(0)
    if not len(sizes) or (sizes < 0).any():
        raise ArgumentError(f"{name} must be numbers of at least 0, not {values!r:.60}")
    sizes = np.nan_to_num(sizes, posinf=0)
    return sizes if len(sizes) == 1 else np.resize(sizes, count)


def _points(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style) -> None:
    from matplotlib.transforms import IdentityTransform

    from rstep.plots.cloud import Cloud

    offsets = np.column_stack([x, y])
    edges = colours(style.col, len(x))
    fills = colours(style.bg, len(x))
    sizes = (SYMBOL_POINTS * magnification() * sizes_of("cex", style.cex, len(x))) ** 2
    codes, shapes = distinct("pch", style.pch, len(x))
    for code, pch in enumerate(shapes):
        rows = codes == code if len(shapes) > 1 else slice(None)
        if pd.isna(pch) or not len(offsets[rows]):
            continue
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
            zorder=LEVEL,
            clip_on=style.clipped,
        )
        cloud.set_transform(IdentityTransform())
        cloud.set_in_layout(False)
        ax.add_collection(cloud, autolim=False)


def _spikes(ax: "Axes", x: np.ndarray, y: np.ndarray, style: Style) -> None:
    """Vertical lines from 0. Of those that share a sliver of the axis, only the longest can be seen."""
    shown = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(shown) > 2 * MOST_SPIKES:
        across = x[shown]
        height = y[shown]
        sliver = ((across - across.min()) * (MOST_SPIKES / (np.ptp(across) or 1))).astype(np.intp)
        top, bottom = np.zeros((2, MOST_SPIKES + 1))
        np.maximum.at(top, sliver, height)
        np.minimum.at(bottom, sliver, height)
        shown = shown[(height != 0) & ((height == top[sliver]) | (height == bottom[sliver]))]
    base = ax.get_ylim()[0] if ax.get_yscale() == "log" else 0
    draw_segments(ax, x[shown], base, x[shown], y[shown], style.on_rows(len(x), shown))


def _strokes(style: Style, col: Colours, count: int) -> dict[str, Any]:
    """A collection's settings for `count` lines or outlines."""
    codes, kinds = distinct("lty", style.lty, count)
    dashes = [line_type(kind) for kind in kinds]
    blank = np.array([dash == "none" for dash in dashes])[codes]
    return {
        "edgecolors": colours(col, count),
        "linestyles": ["-" if dashes[code] == "none" else dashes[code] for code in codes],
        "linewidths": Style().line()["linewidth"] * sizes_of("lwd", style.lwd, count) * ~blank,
        "capstyle": style.cap,
        "clip_on": style.clipped,
        "zorder": LEVEL,
    }


def recycled(*vectors: ArrayLike) -> list[np.ndarray]:
    """The vectors at the length of the longest, or empty if one is."""
    return all_recycled([np.asarray(each, dtype=float).flatten("F") for each in vectors])


def draw_segments(
    ax: "Axes", x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, style: Style, **settings: Any
) -> None:
    from matplotlib.collections import LineCollection

    ends = np.column_stack(recycled(x0, y0, x1, y1)).reshape(-1, 2, 2)
    if len(ends):
        lines = LineCollection([], **_strokes(style, style.col, len(ends)) | settings)
        set_lines(lines, ends)
        ax.add_collection(lines, autolim=False)


def set_lines(collection: "LineCollection", lines: np.ndarray) -> None:
    """`lines` is lines × corners × (x, y). Very many of one opaque look share paths, which are slow to make."""
    tints = np.reshape(collection.get_edgecolor(), (-1, 4))
    is_alike = len(tints) == np.size(collection.get_linewidth()) == 1 and tints[0, 3] == 1
    if is_alike and len(lines) > LONGEST_PATH:
        # A missing corner lifts the pen.
        gaps = [(0, -len(lines) % LINES_TO_A_PATH), (0, 1), (0, 0)]
        lines = np.pad(lines, gaps, constant_values=np.nan).reshape(
            -1, LINES_TO_A_PATH * (lines.shape[1] + 1), 2
        )
    collection.set_segments(list(lines))


def draw_polygons(
    ax: "Axes",
    outlines: Any,
    style: Style,
    border: Colours = 1,
    density: Numbers | None = None,
    angle: Numbers = 45,
) -> None:
    """Shapes filled with `style.col`, or shaded in it with about `density` lines to the inch."""
    from matplotlib.collections import PolyCollection

    count = len(outlines)
    if not count:
        return
    if density is None:
        faces = colours(style.col, count)
        ax.add_collection(
            PolyCollection(outlines, facecolors=faces, **_strokes(style, border, count)), autolim=False
        )
        return
    for i, outline in enumerate(outlines):
        one = style.of_group(i)
        pattern = hatching(pick("density", density, i), pick("angle", angle, i))
        if pattern:
            shading = PolyCollection([outline], facecolors="none", hatch=pattern, **_strokes(one, one.col, 1))
            shading.set_linewidth(0)
            ax.add_collection(shading, autolim=False)
        draw_polygons(ax, [outline], one if pattern is None else replace(one, col=0), pick("col", border, i))


def border_colours(border: Colours | bool) -> Colours:
    """R's `border`: None and True are the default, and False is no border."""
    return 1 if border is None or border is True else 0 if border is False else border


def hatching(density: float | None, angle: float) -> str | None:
    """The nearest of matplotlib's patterns, each sign of which adds six lines to the inch. None is solid."""
    if density is None or not density >= 0:
        return None
    signs = int(np.ceil(min(density, 100) / 6))
    return "".ljust(signs, "-/|\\"[round(number("angle", angle) / 45) % 4])


def rectangles(left: ArrayLike, bottom: ArrayLike, right: ArrayLike, top: ArrayLike) -> np.ndarray:
    """The outlines that `draw_polygons` takes."""
    x0, y0, x1, y1 = recycled(left, bottom, right, top)
    return np.array([[x0, y0], [x0, y1], [x1, y1], [x1, y0]]).transpose(2, 0, 1)


def straight_line(ax: "Axes", intercept: float, slope: float, line: dict[str, Any]) -> None:
    """A line across the plot, in the axes' own scale: on a log axis it is a line in log10, as in R."""
    ends = np.array(ax.get_xlim())
    heights = intercept + slope * (np.log10(ends) if ax.get_xscale() == "log" else ends)
    if ax.get_yscale() == "log":
        heights = 10**heights
    ax.plot(ends, heights, marker="", scalex=False, scaley=False, **line)


def name_points(
    ax: "Axes",
    x: np.ndarray,
    y: np.ndarray,
    names: Iterable[object],
    cex: float = 0.75,
    above: bool = False,
    **settings: Any,
) -> None:
    """Write each name beside its point, or `above` or below it, on the side towards the middle."""
    middle = np.mean(ax.get_ylim() if above else ax.get_xlim())
    for across, up, name in zip(x, y, names, strict=True):
        is_beyond = (up if above else across) > middle
        pos = (1 if above else 2) + (0 if is_beyond else 2)
        (right, rise), ha, va = POSITIONS[pos]
        note(
            ax,
            str(name),
            (across, up),
            (5 * right, 5 * rise),
            ha=ha,
            va=va,
            size=font_points(cex),
            **settings,
        )


def note(ax: "Axes", words: object, at: tuple[Any, Any], shift: tuple[float, float], **settings: Any) -> None:
    """Text at a distance, in points, from a place in the plot."""
    text, reading = wording(words)
    ax.annotate(text, at, shift, textcoords="offset points", **reading, **settings).set_in_layout(False)


def name_ticks(axis: "Axis", places: ArrayLike, names: Iterable[object], **settings: Any) -> None:
    """Names in place of numbers, unless the plot was asked to leave out this axis."""
    if not has_ticks(axis):
        return
    listed = list(names)
    first, last = axis.get_view_interval()
    if any(isinstance(name, Expression) for name in listed):
        axis.set_ticks(places, [as_mathtext(name) for name in listed], **MATHEMATICAL, **settings)
    else:
        axis.set_ticks(places, [wording([name])[0] for name in listed], **PLAIN, **settings)
    axis.set_view_interval(first, last, ignore=True)


def name_groups(axis: "Axis", places: ArrayLike, names: Iterable[object], labels: Labels) -> None:
    """Names that stay legible: slanted where they would collide, and of very many an evenly spaced choice."""
    listed = [each if isinstance(each, Expression) else wording([each])[0] for each in names]
    stride = max(1, -(-len(listed) // MOST_NAMES))
    shown = listed[::stride]
    letters = max((len(each) for each in shown), default=0) + 1
    figure: Any = axis.figure
    room = axis.axes.bbox.width * 72 / figure.dpi / font_points(0.6 * labels.cex_axis)
    crowded = axis is axis.axes.xaxis and labels.las is None and len(shown) * letters > room
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    name_ticks(axis, np.asarray(places)[::stride], shown, **slant)


def add_legend(ax: "Axes", handles: Sequence[Any], names: Sequence[object], **settings: Any) -> Any:
    """A legend, beside any that the plot has."""
    if (earlier := ax.get_legend()) is not None:
        ax.add_artist(earlier)
        earlier.set_clip_on(False)
    title = settings.pop("title", None)
    # matplotlib would leave out a name that starts with an underscore.
    box = ax.legend(handles, ["-"] * len(handles), title=None if title is None else "-", **settings)
    for artist, words in zip([box.get_title(), *box.get_texts()], [title, *each_label(names)], strict=True):
        text, reading = wording(words)
        artist.set(text=text, **reading)
    return box


def faint_grid(ax: "Axes") -> None:
    ax.set_axisbelow(True)
    ax.grid(color=tuple(colours(FAINT)[0]))


def frame(ax: "Axes", x: ArrayLike, y: ArrayLike, labels: Labels) -> None:
    """Titles, scales and limits that cover x and y, and then whatever `panel_first` draws."""
    set_limits(ax, x, y, labels)
    set_scales(ax, labels)
    if labels.ann:
        set_titles(ax, labels)
    run_panel(ax, labels.panel_first)


def run_panel(ax: "Axes", panel: Callable[..., object] | None, *args: object, **named: object) -> None:
    """Calls a user's function that adds to the plot."""
    if panel is None:
        return
    if not callable(panel):
        raise ArgumentError("a panel must be a function that adds to the plot, such as lambda: grid()")
    with drawing_on(ax):
        panel(*args, **named)
