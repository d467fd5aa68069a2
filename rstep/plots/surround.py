"""What stands around a plot: its limits, scales, box and titles."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rstep.arguments import choose, number, whole_number
from rstep.errors import ArgumentError
from rstep.plots.colours import colours
from rstep.plots.plotmath import wording
from rstep.plots.state import devices, line_points
from rstep.plots.style import Labels, Limits
from rstep.plots.variables import column

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MARGIN = 0.04
SIDES = ("bottom", "left", "top", "right")
# The sides that each `bty` draws.
BOXES = {"o": "1234", "l": "12", "7": "34", "c": "123", "[": "123", "u": "124", "]": "134", "n": ""}


def set_limits(ax: "Axes", x: ArrayLike, y: ArrayLike, labels: Labels) -> None:
    """Scales and limits that cover x and y. As in R, later additions do not move the limits."""
    from matplotlib.ticker import FuncFormatter, NullFormatter

    if labels.log not in ("", "x", "y", "xy", "yx"):
        raise ArgumentError(f'log must be "x", "y" or "xy", not {labels.log!r}')
    for name, axis, values in (("x", ax.xaxis, x), ("y", ax.yaxis, y)):
        is_log = name in labels.log
        exact = choose(f"{name}axs", getattr(labels, f"{name}axs"), ["r", "i"]) == "i"
        low, high = _limits(name, values, getattr(labels, f"{name}lim"), is_log, 0 if exact else MARGIN)
        if is_log:
            getattr(ax, f"set_{name}scale")("log")
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        getattr(ax, f"set_{name}lim")(low, high)
        restore_ticks(axis)
    if labels.asp is not None and labels.asp == labels.asp:
        ax.set_aspect(number("asp", labels.asp, 1e-9))
    elif labels.pty == "s":
        ax.set_box_aspect(1)


def _limits(name: str, values: Any, given: Limits, log: bool, share: float) -> tuple[float, float]:
    if given is not None:
        values = _limit_numbers(name, given)
    values = np.asarray(values, dtype=float)
    usable = np.isfinite(values) & (values > 0 if log else True)
    if not usable.all():
        values = values[usable]
    if values.size < (1 if given is None else 2):
        raise ArgumentError(f"there are no {'positive' if log else 'finite'} {name} values to plot")
    ends = np.array([values.min(), values.max()]) if given is None else values
    low, high = np.log10(ends) if log else ends
    flat = abs(high - low) <= 1e-13 * abs(high)
    margin = (0.4 * abs(high) or 1) if flat else share * (high - low)
    return (10 ** (low - margin), 10 ** (high + margin)) if log else (low - margin, high + margin)


def _limit_numbers(name: str, given: Limits) -> np.ndarray:
    ends = column(given, f"{name}lim")
    if len(ends) != 2 or ends.levels is not None or not np.isfinite(ends.values).all():
        raise ArgumentError(f"{name}lim must be two finite numbers, not {given!r:.60}")
    return ends.values


def set_scales(ax: "Axes", labels: Labels) -> None:
    """The ticks and the box."""
    framed = labels.axes if labels.frame_plot is None else labels.frame_plot
    drawn = box_sides(labels.bty) if framed else []
    for side, name, axis in (("bottom", "x", ax.xaxis), ("left", "y", ax.yaxis)):
        if labels.axes and getattr(labels, f"{name}axt") != "n":
            drawn.append(side)
            style_ticks(axis, labels)
        else:
            hide_ticks(axis)
    for side in SIDES:
        # A spine takes no room that its axis does not, and to measure it is to place all the ticks again.
        ax.spines[side].set_in_layout(False)
        if side not in drawn:
            ax.spines[side].set_visible(False)
        elif labels.fg is not None:
            ax.spines[side].set_color(tuple(colours(labels.fg)[0]))
    if "bg" in devices[-1].changed or "facecolor" in devices[-1].figure_settings:
        ax.patch.set_visible(False)


def box_sides(bty: str) -> list[str]:
    return [SIDES[int(side) - 1] for side in BOXES[choose("bty", str(bty).lower(), list(BOXES))]]


def hide_ticks(axis: "Axis") -> None:
    from matplotlib.ticker import NullLocator

    axis.set_major_locator(NullLocator())
    axis.set_minor_locator(NullLocator())


def restore_ticks(axis: Any) -> None:
    axis.set_major_locator(_locator(axis))


def _locator(axis: Any) -> Any:
    from matplotlib.ticker import LogLocator

    from rstep.plots.ticks import RoundTicks

    if axis.get_scale() == "log":
        decades = np.ptp(np.log10(axis.get_view_interval()))
        if decades >= 1:
            return LogLocator(subs=(1, 2, 5) if decades < 3 else (1,))
    return RoundTicks()


def automatic_ticks(axis: Any) -> np.ndarray:
    """Where the ticks are, or would be if they were shown."""
    locator = axis.get_major_locator() if has_ticks(axis) else _locator(axis)
    locator.set_axis(axis)
    places = np.asarray(locator())
    return places[in_view(axis, places)]


def in_view(axis: Any, places: np.ndarray) -> np.ndarray:
    from rstep.plots.ticks import between

    return between(places, *axis.get_view_interval())


def mark_dates(axis: "Axis") -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    if has_ticks(axis):
        locator = AutoDateLocator()
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))


def has_ticks(axis: "Axis") -> bool:
    from matplotlib.ticker import NullLocator

    return not isinstance(axis.get_major_locator(), NullLocator)


def style_ticks(axis: Any, labels: Labels) -> None:
    """Sets only what differs from matplotlib's style, which is also the quickest."""
    from matplotlib import rcParams

    name = axis.axis_name
    face = labels.face("axis")
    settings: dict[str, Any] = {}
    if face["size"] != rcParams["font.size"]:
        settings["labelsize"] = face["size"]
    if "color" in face:
        settings["labelcolor"] = face["color"]
    if "family" in face:
        settings["labelfontfamily"] = face["family"]
    if labels.fg is not None:
        settings["color"] = tuple(colours(labels.fg)[0])
    if labels.las is not None:
        upright = whole_number("las", labels.las, 0, 3) in ((2, 3) if name == "x" else (0, 3))
        settings["labelrotation"] = 90 if upright else 0
    if labels.mgp is not None:
        settings["pad"] = max(0, (np.ravel(labels.mgp)[1] - 0.5) * line_points() * 0.6)
    if (length := _tick_points(axis, labels)) is not None:
        settings |= {"length": abs(length), "direction": "in" if length > 0 else "out"}
    if settings:
        axis.set_tick_params(**settings)
    if (places := getattr(labels, f"{name}axp")) is not None:
        first, last, intervals = np.ravel(places)
        axis.set_ticks(
            np.linspace(first, last, whole_number(f"{name}axp's count", abs(intervals), 1, 1000) + 1)
        )
    elif labels.lab is not None and name not in labels.log:
        axis.get_major_locator().set_params(nbins=2 * int(np.ravel(labels.lab)["xy".index(name)]))
    if fonts := {key: face[key] for key in ("weight", "style") if key in face}:
        for label in axis.get_ticklabels():
            label.set(**fonts)


def _tick_points(axis: Any, labels: Labels) -> float | None:
    if labels.tck is not None and labels.tck == labels.tck:
        return number("tck", labels.tck) * min(axis.axes.bbox.size) * 72 / axis.figure.dpi
    return None if labels.tcl is None else number("tcl", labels.tcl) * line_points() * 0.6


def set_titles(ax: "Axes", labels: Labels) -> None:
    """Writes those of main, sub, xlab and ylab that are given."""
    pad = (
        None
        if labels.mgp is None
        else max(0, 4 + (np.ravel(labels.mgp)[0] - np.ravel(labels.mgp)[1] - 2) * 8)
    )
    for words, write in ((labels.xlab, ax.set_xlabel), (labels.ylab, ax.set_ylabel)):
        if words is not None:
            text, reading = wording(words)
            write(text, labelpad=pad, **reading, **labels.face("lab"))
    if labels.main is not None:
        text, reading = wording(labels.main)
        ax.set_title(text, **reading, **labels.face("main"))
    if labels.sub is not None:
        text, reading = wording(labels.sub)
        below: dict[str, Any] = {
            "xycoords": ax.xaxis.label,
            "textcoords": "offset points",
            "ha": "center",
            "va": "top",
        }
        ax.annotate(text, (0.5, 0), (0, -3), **below, **reading, **labels.face("sub"))


def set_page_titles(ax: "Axes", labels: Labels) -> None:
    """Titles for all the plots of a figure together."""
    figure = ax.figure
    for lines, write, part in (
        ([labels.main], figure.suptitle, "main"),
        ([labels.xlab, labels.sub], figure.supxlabel, "lab"),
        ([labels.ylab], figure.supylabel, "lab"),
    ):
        text, reading = wording(*lines)
        if text:
            write(text, **reading, **labels.face(part))
