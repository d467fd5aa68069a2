"""What car's plots share: their colours, their lists of options, named points and fitted lines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstep.arguments import Matcher, choose, whole_number
from rstep.errors import ArgumentError, did_you_mean, warn
from rstep.formula.terms import Formula, Term, read_formula, read_terms
from rstep.generics import coef
from rstep.models.fit import Fit
from rstep.models.robust.m import rlm
from rstep.plots.colours import colours, is_dark, translucent
from rstep.plots.device import grid_shape, next_axes, panels
from rstep.plots.marks import draw, faint_grid, frame, name_points
from rstep.plots.plotmath import Words, each_label
from rstep.plots.ranks import extremes
from rstep.plots.smoothing import smooth_curve
from rstep.plots.style import Labels, Style, parameters
from rstep.plots.surround import set_page_titles
from rstep.plots.variables import numbers_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# True, False, or settings by name.
Options = bool | Mapping[str, Any]
Layout = Sequence[int] | np.ndarray | float | None
MOST_NAMED = 1000
# Older notes use these arguments of car's second edition. Its third passes over them with a warning.
FORMER = (
    "id_n",
    "id_method",
    "id_cex",
    "id_col",
    "id_location",
    "labels",
    "span",
    "spread",
    "reg_line",
    "smoother",
    "smoother_args",
    "legend_plot",
    "legend_coords",
)


def car_parameters(
    given: dict[str, Any], allowed: str | None = None, **defaults: Any
) -> tuple[Style, Labels]:
    """`parameters`, for one of car's plots. It removes the former arguments from `given`."""
    if former := [name for name in FORMER if name in given]:
        warn(f"car no longer has {', '.join(former)}, so nothing comes of it; see id=, smooth= and regLine=")
    for name in former:
        del given[name]
    return parameters(given, allowed, **defaults)


def carPalette() -> list[str]:
    """car's `carPalette`: the colours of points, lines and groups in its plots.

    >>> carPalette()[1]
    'blue'
    """
    first = ["white", "deepskyblue"] if is_dark() else ["black", "blue"]
    return [*first, "magenta", "cyan", "orange", "gray", "green3", "red"]


def options_of(name: str, given: Options | None, **defaults: Any) -> dict[str, Any] | None:
    """The defaults with the user's changes, or None if the feature is off."""
    if given is None or isinstance(given, bool | np.bool_):
        return defaults if given else None
    if not isinstance(given, Mapping):
        raise ArgumentError(
            f"{name} must be True, False or a dict of {', '.join(defaults)}; not {given!r:.60}"
        )
    values = list(given.values())
    return defaults | {
        key: values[i] for key, i in Matcher(name, (), list(defaults)).match(list(given))[0].items()
    }


def start_plot(ax: "Axes | None", x: np.ndarray, y: np.ndarray, labels: Labels, grid: bool) -> "Axes":
    ax = next_axes(ax)
    frame(ax, x, y, labels)
    if grid:
        faint_grid(ax)
    return ax


def start_page(count: int, ax: object, layout: Layout, main: Words) -> list["Axes"]:
    """A missing `layout`, as opposed to none, leaves the grid to `par`, as is the default here anyway."""
    axes = panels(count, ax, grid_shape("layout", layout) if np.ndim(layout) else None)  # type: ignore[arg-type]
    set_page_titles(axes[0], Labels(main=main))
    return axes


def _chosen_rows(method: Any, x: np.ndarray, y: np.ndarray, names: pd.Index, count: int) -> np.ndarray:
    if isinstance(method, str) and method not in names:
        kind = choose("method", method, ["x", "y", "r", "mahal", "none"])
        offsets = np.column_stack([x - np.nanmean(x), y - np.nanmean(y)])
        if kind == "mahal":
            complete = offsets[np.isfinite(offsets).all(axis=1)]
            return extremes(((offsets @ np.linalg.pinv(np.cov(complete.T))) * offsets).sum(axis=1), count)
        return extremes(
            np.abs({"x": offsets[:, 0], "y": offsets[:, 1]}.get(kind, y)), 0 if kind == "none" else count
        )
    if isinstance(method, str):
        return np.flatnonzero(names == method)
    if isinstance(method, list | tuple) and any(isinstance(each, str) or np.ndim(each) for each in method):
        return pd.unique(np.concatenate([_chosen_rows(each, x, y, names, count) for each in method]))
    scores = numbers_of("method", method)
    if len(scores) == len(x):
        return extremes(scores, count)
    return np.array([whole_number("a row of method", each, 1, len(x)) - 1 for each in scores], dtype=np.intp)


def name_unusual(
    ax: "Axes", id: Options, x: np.ndarray, y: np.ndarray, names: pd.Index, method: Any, /, **named: Any
) -> pd.Series | None:
    """Names the points that car's `id` asks for. Gives their positions from 0 under their names.

    `named` are further methods by name.
    """
    settings = options_of("id", id, method=method, n=2, cex=1, col=1, location="lr", labels=None)
    if settings is None:
        return None
    if settings["labels"] is not None:
        names = pd.Index(each_label(settings["labels"]))
        if len(names) != len(x):
            raise ArgumentError(f"id has {len(names)} labels for {len(x)} points")
    method = settings["method"]
    if isinstance(method, str):
        method = named.get(method, method)
    rows = _chosen_rows(method, x, y, names, whole_number("n", min(settings["n"], len(x)), 0, MOST_NAMED))
    above = choose("location", settings["location"], ["lr", "ab", "avoid"]) == "ab"
    tint = tuple(colours(settings["col"])[0])
    name_points(ax, x[rows], y[rows], names[rows], 0.85 * settings["cex"], above, color=tint)
    return pd.Series(rows, names[rows])


def case_numbers(named: pd.Series) -> pd.Series | np.ndarray:
    """Positions from 1, under the points' names unless those say the same."""
    numbers = named + 1
    return numbers.to_numpy() if numbers.index.astype(str).equals(pd.Index(numbers.astype(str))) else numbers


def fitted_line(x: np.ndarray, y: np.ndarray, robust: bool = False) -> tuple[float, float]:
    """The intercept and the slope, by least squares or by Huber's method."""
    finite = np.isfinite(x) & np.isfinite(y)
    x = x[finite]
    y = y[finite]
    if len(x) < 2 or x.min() == x.max():
        return np.nan, np.nan
    if robust and len(x) > 2:
        intercept, slope = coef(rlm("y ~ x", pd.DataFrame({"x": x, "y": y})))
        return intercept, slope
    centred = x - x.mean()
    slope = centred @ y / (centred @ centred)
    return y.mean() - slope * x.mean(), slope


def add_smooth(
    ax: "Axes", smooth: Options, x: np.ndarray, y: np.ndarray, style: Style, spread: bool = False
) -> None:
    """car's smoother. Its `spread` shows the root mean square of the residuals on each side of the curve."""
    defaults = {
        "span": 2 / 3,
        "degree": 1,
        "family": "symmetric",
        "spread": spread,
        "var": None,
        "style": "filled",
    }
    strokes = {
        "col_smooth": style.col,
        "lty_smooth": style.lty,
        "lwd_smooth": style.lwd,
        "col": None,
        "alpha": 0.15,
    }
    settings = options_of("smooth", smooth, **defaults, **strokes)
    finite = np.isfinite(x) & np.isfinite(y)
    if settings is None or finite.sum() < 3:
        return
    x = x[finite]
    y = y[finite]
    tint = settings["col_smooth"] if settings["col"] is None else settings["col"]
    stroke = Style(col=tint, lty=settings["lty_smooth"], lwd=settings["lwd_smooth"])
    across, up = smooth_curve(x, y, settings["span"], settings["degree"], settings["family"] == "symmetric")
    draw(ax, *from_scale(ax, across, up), stroke, "l")
    errors = y - np.interp(x, across, up)
    sides = (errors < 0, errors > 0)
    if (
        not (settings["spread"] if settings["var"] is None else settings["var"])
        or min(map(np.sum, sides)) < 2
    ):
        return
    squares = [
        np.interp(across, *smooth_curve(x[side], errors[side] ** 2, settings["span"], robust=False))
        for side in sides
    ]
    low, high = up + np.sqrt(np.maximum(squares, 0)) * [[-1], [1]]
    places, low = from_scale(ax, across, low)
    add_band(ax, places, low, from_scale(ax, across, high)[1], stroke, settings["style"], settings["alpha"])


def add_band(
    ax: "Axes",
    x: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    stroke: Style,
    kind: str,
    alpha: float,
    border: bool = True,
) -> None:
    kind = choose("style", kind, ["filled", "lines", "none"])
    if kind == "filled":
        ax.fill_between(x, low, high, color=translucent(stroke.col, alpha), linewidth=0)
    if kind == "lines" or (kind == "filled" and border):
        for edge in (low, high):
            draw(ax, x, edge, replace(stroke, lwd=1, lty=2 if kind == "lines" else 1), "l")


def on_scale(ax: "Axes", x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logarithms where the axis has them, so that what is fitted is what is seen."""
    with np.errstate(all="ignore"):
        return np.log10(x) if ax.get_xscale() == "log" else x, np.log10(y) if ax.get_yscale() == "log" else y


def from_scale(ax: "Axes", x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return 10**x if ax.get_xscale() == "log" else x, 10**y if ax.get_yscale() == "log" else y


def wanted_terms(fit: Fit, terms: str | Formula, own_only: bool = True) -> list[Term]:
    """The terms of a one-sided formula in which `.` stands for the fit's."""
    wanted = read_formula(terms if not isinstance(terms, str) or "~" in terms else f"~ {terms}")
    own = {frozenset(term): term for term in fit.terms.terms}
    chosen = read_terms(fit.terms.formula.updated(wanted)).terms
    for term in chosen if own_only else ():
        if frozenset(term) not in own:
            label = ":".join(term)
            raise ArgumentError(f"the fit has no term {label!r}.{did_you_mean(label, fit.terms.term_labels)}")
    return [own.get(frozenset(term), term) for term in chosen]
