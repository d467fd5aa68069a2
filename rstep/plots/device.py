"""Where a plot goes: the axes given, the next cell of the grid, or a new figure."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import numpy as np

from rstep.arguments import whole_number
from rstep.errors import ArgumentError, RStepError
from rstep.plots.colours import colour
from rstep.plots.results import AxesArray, Drawn
from rstep.plots.state import Cell, Device, devices, line_points, setting

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 400
PANEL_INCHES = (4.0, 3.4)
LARGEST_PAGE_INCHES = 16.0
# Margins shrink rather than leave a plot less than this share of its cell.
SMALLEST_SHARE = 0.2

_panel: ContextVar["Axes | None"] = ContextVar("panel", default=None)


def grid_shape(name: str, shape: Sequence[float] | np.ndarray) -> tuple[int, int]:
    if np.shape(shape) != (2,):
        raise ArgumentError(f"{name} must be rows and columns, such as [2, 2], not {shape!r:.60}")
    rows, columns = (whole_number(name, count, 1) for count in shape)
    if rows * columns > MOST_PANELS:
        raise ArgumentError(f"a figure holds at most {MOST_PANELS} panels, not {rows} × {columns}")
    return rows, columns


def new_figure(shape: tuple[int, int] = (1, 1), **settings: Any) -> "Figure":
    import matplotlib.pyplot as plt

    device = devices[-1]
    if shape != (1, 1):
        size = np.multiply(PANEL_INCHES, shape[::-1])
        settings.setdefault("figsize", np.minimum(size, LARGEST_PAGE_INCHES))
    settings.setdefault("layout", "constrained")
    settings |= device.figure_settings
    if "bg" in device.changed:
        settings["facecolor"] = colour(setting("bg"))
    figure = plt.figure(**settings)
    device.has_drawn = True
    if device.output is not None:
        device.pages.append(figure)
    return figure


def write_pages(device: Device, held: int) -> None:
    """Sends all but the last `held` figures to the device's output, and closes them."""
    while device.output is not None and len(device.pages) > held:
        import matplotlib.pyplot as plt

        figure = device.pages.pop(0)
        try:
            device.output.write(figure)
        finally:
            plt.close(figure)


def _write_finished() -> None:
    device = devices[-1]
    if device.output is not None:
        write_pages(device, device.output.held)


def open_figure() -> "Figure | None":
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or not pyplot.get_fignums():
        return None
    figure = pyplot.gcf()
    return figure if len(devices) == 1 or figure in devices[-1].pages else None


def _checked(ax: object) -> "Axes":
    from matplotlib.axes import Axes

    if isinstance(ax, Drawn):
        ax = ax.ax
    if not isinstance(ax, Axes):
        raise ArgumentError(f"ax must be one matplotlib Axes, not {ax!r:.60}")
    return ax


def next_axes(ax: "Axes | None" = None) -> "Axes":
    """Axes for a new plot. As in R, it lands on top of an earlier one only after `par(new=True)`."""
    if ax is not None:
        return _checked(ax)
    _write_finished()
    return _advance()


def _advance() -> "Axes":
    device = devices[-1]
    figure = open_figure()
    on_top = device.new
    device.new = False
    device.usr = None
    if figure is not None and figure.axes:
        current = _panel.get() or figure.gca()
        if on_top:
            return overlay(current) if device.fig is None else _placed(figure, device.fig)
        if current.get_autoscale_on() and not current.has_data():
            return current
    if figure is None or figure is not device.figure or device.used >= len(device.grid.cells):
        figure = start_page(figure if figure is not None and not figure.axes else None)
    cell = device.grid.cells[device.used]
    device.used += 1
    if device.fig is not None or device.changed.keys() & {"mar", "oma"}:
        return _placed(figure, device.fig or _cell_edges(cell))
    assert device.spec is not None
    return figure.add_subplot(device.spec[cell])


def start_page(empty: "Figure | None" = None) -> "Figure":
    device = devices[-1]
    grid = device.grid
    device.figure = empty or new_figure(grid.shape)
    device.spec = device.figure.add_gridspec(
        *grid.shape, width_ratios=grid.widths, height_ratios=grid.heights
    )
    device.used = 0
    return device.figure


def _cell_edges(cell: Cell) -> list[float]:
    """Left, right, bottom and top, as shares of the page within its outer margins."""
    grid = devices[-1].grid
    across = np.cumsum([0, *(grid.widths or [1] * grid.shape[1])])
    down = np.cumsum([0, *(grid.heights or [1] * grid.shape[0])])
    rows, columns = cell
    return [
        *across[[columns.start, columns.stop]] / across[-1],
        *1 - down[[rows.stop, rows.start]] / down[-1],
    ]


def _within(edges: np.ndarray, margins: Sequence[float], figure: "Figure") -> np.ndarray:
    """[[left, right], [bottom, top]] less margins, which are in lines and in R's order."""
    bottom, left, top, right = margins
    taken = np.array([[left, right], [bottom, top]]) * line_points() / 72 / figure.get_size_inches()[:, None]
    room = (1 - SMALLEST_SHARE) * np.diff(edges)
    return edges + taken * [1, -1] * room / np.maximum(taken.sum(axis=1, keepdims=True), room)


def inner_edges(figure: "Figure") -> np.ndarray:
    """[[left, right], [bottom, top]] of the page within its outer margins."""
    return _within(np.array([[0.0, 1], [0, 1]]), setting("oma"), figure)


def _placed(figure: "Figure", shares: Sequence[float]) -> "Axes":
    """Axes with the margins that `par` set, in place of automatic ones."""
    if not any(each.get_subplotspec() for each in figure.axes):
        figure.set_layout_engine("none")
    page = inner_edges(figure)
    cell = page[:, :1] + np.diff(page) * np.reshape(shares, (2, 2))
    (left, right), (bottom, top) = _within(cell, setting("mar"), figure)
    return figure.add_axes((left, bottom, right - left, top - bottom))


def overlay(under: "Axes") -> "Axes":
    """Clear axes in the place of others."""
    figure: Any = under.figure
    spec = under.get_subplotspec()
    ax = figure.add_axes(under.get_position()) if spec is None else figure.add_subplot(spec)
    ax.patch.set_visible(False)
    return ax


def latest_axes() -> "Axes | None":
    figure = open_figure()
    return _panel.get() or (figure.gca() if figure is not None and figure.axes else None)


def current_axes(ax: "Axes | None" = None) -> "Axes":
    """Axes of the plot to add to."""
    if ax is not None:
        return _checked(ax)
    ax = latest_axes()
    if ax is None:
        raise RStepError("there is no plot to add to; in a notebook, plot in the same cell or pass ax=")
    usr = devices[-1].usr
    if usr is not None:
        # New coordinates must not move what is already drawn.
        devices[-1].usr = None
        ax = overlay(ax)
        ax.set(xlim=usr[:2], ylim=usr[2:])
        ax.set_axis_off()
        if _panel.get() is not None:
            _panel.set(ax)
    return ax


@contextmanager
def drawing_on(ax: "Axes") -> Iterator[None]:
    """While a user's panel function runs, what it adds goes to `ax`."""
    token = _panel.set(ax)
    try:
        yield
    finally:
        _panel.reset(token)
        devices[-1].usr = None


def panels(count: int, ax: object = None, shape: tuple[int, int] | None = None) -> list["Axes"]:
    """Axes for `count` plots: those given, the next cells of `par`'s grid, or a grid that holds them all."""
    if ax is not None:
        listed = [ax] if isinstance(ax, Drawn) else np.ravel(np.array(ax, dtype=object))
        given = [_checked(each) for each in listed]
        if len(given) < count:
            raise ArgumentError(f"there are {count} plots, but ax holds {len(given)} axes")
        return given[:count]
    if count > MOST_PANELS:
        raise ArgumentError(f"that makes {count} plots; the limit is {MOST_PANELS}")
    _write_finished()
    if shape is None and (count == 1 or len(devices[-1].grid.cells) > 1):
        # Claimed axes no longer count as empty.
        return [_claim(_advance()) for _ in range(count)]
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    shape = shape or (math.ceil(count / columns), columns)
    axes: list[Axes] = []
    for start in range(0, count, math.prod(shape)):
        figure = new_figure(shape)
        axes += [figure.add_subplot(*shape, i + 1) for i in range(min(count - start, math.prod(shape)))]
    return axes


def close_grid(shape: tuple[int, int], ax: object = None, gap: float = 1) -> AxesArray:
    """A page of panels that share their scales, and so stand close."""
    if ax is None:
        _write_finished()
        figure = new_figure(
            figsize=[min(max(6, 1.1 * count), LARGEST_PAGE_INCHES) for count in shape[::-1]], layout="none"
        )
        width, height = figure.get_size_inches()
        # Automatic layout would take longer than all the drawing.
        margins = {
            "left": 0.7 / width,
            "bottom": 0.6 / height,
            "right": 1 - 0.6 / width,
            "top": 1 - 0.7 / height,
        }
        ax = figure.subplots(*shape, gridspec_kw=margins | {"wspace": 0.12 * gap, "hspace": 0.12 * gap})
    return np.array(panels(math.prod(shape), ax), dtype=object).reshape(shape).view(AxesArray)


def widen(ax: "Axes", inches: float) -> None:
    """Gives a plot this width, if it has a figure to itself whose size nobody chose."""
    from matplotlib import rcParams

    figure: Any = ax.figure
    width, height = figure.get_size_inches()
    is_free = (
        figure is devices[-1].figure and len(devices[-1].grid.cells) == 1 and not devices[-1].figure_settings
    )
    if is_free and [width, height] == list(rcParams["figure.figsize"]):
        figure.set_size_inches(np.clip(inches / ax.get_position().width, width, LARGEST_PAGE_INCHES), height)


def _claim(ax: "Axes") -> "Axes":
    ax.set_autoscale_on(False)
    return ax


def one_or_all(axes: list["Axes"]) -> "Axes | AxesArray":
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object).view(AxesArray)
