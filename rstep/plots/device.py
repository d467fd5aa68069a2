"""Where a plot goes: the axes given, the next cell of `par(mfrow=)`, or a new figure."""

import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rstep.arguments import whole_number
from rstep.errors import ArgumentError, RStepError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 400
PANEL_INCHES = (4.0, 3.4)
LARGEST_PAGE_INCHES = 16.0


@dataclass
class Page:
    """The layout that `par` set, and how much of the current figure is used."""

    shape: tuple[int, int] = (1, 1)
    by_column: bool = False
    figure: Any = None
    used: int = 0


_page = Page()


def par(saved: dict[str, Any] | None = None, /, **changes: Any) -> dict[str, Any]:
    """R's `par(mfrow=)` and `par(mfcol=)`: later plots fill a grid. Returns the old setting.

    >>> from rstep import *
    >>> old = par(mfrow=[1, 2])
    >>> plot([1, 2, 3]).figure is hist([1, 2, 3]).figure
    True
    >>> par(old)
    {'mfrow': [1, 2]}
    """
    global _page
    old = {"mfcol" if _page.by_column else "mfrow": list(_page.shape)}
    page = _page
    for name, shape in ((saved or {}) | changes).items():
        if name not in ("mfrow", "mfcol"):
            raise ArgumentError(
                f"par takes mfrow and mfcol, not {name}; margins are automatic, and styles go to each plot"
            )
        page = Page(grid_shape(name, shape), name == "mfcol")
    _page = page
    return old


def grid_shape(name: str, shape: Any) -> tuple[int, int]:
    if np.shape(shape) != (2,):
        raise ArgumentError(f"{name} must be rows and columns, such as [2, 2], not {shape!r:.60}")
    rows, columns = (whole_number(name, count, 1) for count in shape)
    if rows * columns > MOST_PANELS:
        raise ArgumentError(f"a figure holds at most {MOST_PANELS} panels, not {rows} × {columns}")
    return rows, columns


def new_figure(shape: tuple[int, int] = (1, 1), **settings: Any) -> Any:
    import matplotlib.pyplot as plt

    if shape != (1, 1):
        size = np.multiply(PANEL_INCHES, shape[::-1])
        settings.setdefault("figsize", np.minimum(size, LARGEST_PAGE_INCHES))
    settings.setdefault("layout", "constrained")
    return plt.figure(**settings)


def _open_figure() -> Any:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.gcf() if pyplot and pyplot.get_fignums() else None


def _checked(ax: Any) -> "Axes":
    from matplotlib.axes import Axes

    if not isinstance(ax, Axes):
        raise ArgumentError(f"ax must be one matplotlib Axes, not {ax!r:.60}")
    return ax


def next_axes(ax: Any = None) -> "Axes":
    """Axes for a new plot. As in R, it never lands on top of an earlier one."""
    if ax is not None:
        return _checked(ax)
    figure = _open_figure()
    if figure is not None and figure.axes:
        current = figure.gca()
        if current.get_autoscale_on() and not current.has_data():
            return current
    rows, columns = _page.shape
    if figure is None or figure is not _page.figure or _page.used == rows * columns:
        _page.figure, _page.used = new_figure(_page.shape) if figure is None or figure.axes else figure, 0
    cell = _page.used % rows * columns + _page.used // rows if _page.by_column else _page.used
    _page.used += 1
    return _page.figure.add_subplot(rows, columns, cell + 1)


def current_axes(ax: Any = None) -> "Axes":
    """Axes of the plot to add to."""
    if ax is not None:
        return _checked(ax)
    figure = _open_figure()
    if figure is None or not figure.axes:
        raise RStepError("there is no plot to add to; in a notebook, plot in the same cell or pass ax=")
    return figure.gca()


def panels(count: int, ax: Any = None, shape: tuple[int, int] | None = None) -> list["Axes"]:
    """Axes for `count` plots: those given, the next cells of `par`'s grid, or a grid that holds them all."""
    if ax is not None:
        given = [_checked(each) for each in np.ravel(np.array(ax, dtype=object))]
        if len(given) < count:
            raise ArgumentError(f"there are {count} plots, but ax holds {len(given)} axes")
        return given[:count]
    if count > MOST_PANELS:
        raise ArgumentError(f"that makes {count} plots; the limit is {MOST_PANELS}")
    if shape is None and (count == 1 or _page.shape != (1, 1)):
        # Claimed axes no longer count as empty.
        return [_claim(next_axes()) for _ in range(count)]
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    shape = shape or (math.ceil(count / columns), columns)
    axes: list[Axes] = []
    for start in range(0, count, math.prod(shape)):
        figure = new_figure(shape)
        axes += [figure.add_subplot(*shape, i + 1) for i in range(min(count - start, math.prod(shape)))]
    return axes


def _claim(ax: "Axes") -> "Axes":
    ax.set_autoscale_on(False)
    return ax


def one_or_all(axes: list["Axes"]) -> Any:
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)
