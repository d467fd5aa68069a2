"""Plots of model selection: the path of a step, subset searches and cross-validation."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rstep.errors import ModelError
from rstep.generics import plot
from rstep.models.accessors import require
from rstep.models.fit import Fit
from rstep.plots.device import next_axes
from rstep.plots.marks import GUIDE, draw, frame, name_ticks
from rstep.plots.style import Style, parameters
from rstep.selection.validation import CrossValidation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES = 40
BEST = Style(col=2, pch=19)


def _name_axis(axis: Any, names: Any, start: int = 1, **settings: Any) -> None:
    """Names at whole numbers from `start`; of very many, an evenly spaced choice."""
    stride = -(-len(names) // MOST_NAMES)
    name_ticks(axis, np.arange(len(names))[::stride] + start, list(names)[::stride], **settings)


def _slant(names: Any) -> dict[str, Any]:
    crowded = len(names) * max(len(str(name)) for name in names) > 36
    return {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}


def plot_step(fit: Any, *, ax: Any = None, **given: Any) -> "Axes":
    """The criterion after each move of `step` or `stepAIC`. R has no such plot.

    >>> from rstep import *
    >>> ax = plot_step(step(lm("log(Y) ~ .", dataset("surgical")), trace=0))
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['start', '- X4', '- X7']
    """
    path = require("plot_step", fit, Fit).search
    if path is None:
        raise ModelError("plot_step() takes the result of step() or stepAIC()")
    style, labels = parameters(given, xlab="Step", ylab=path.criterion, pch=19)
    x, y = np.arange(float(len(path.values))), np.array(path.values)
    frame(ax := next_axes(ax), [-0.3, x[-1] + 0.3], y, labels)
    draw(ax, x, y, style, "o")
    names = ["start", *path.steps[1:]]
    _name_axis(ax.xaxis, names, 0, **_slant(names))
    return ax


@plot.register(CrossValidation)
def plot_validation(x: CrossValidation, *, ax: Any = None, **given: Any) -> "Axes":
    """Each model's CV value with one standard error, and a line one standard error above the best."""
    style, labels = parameters(given, main=x.method, xlab="Model", ylab=f"CV {x.loss}", pch=19)
    table, best = x.table, x.best_position
    places, values = np.arange(1.0, len(table) + 1), table["CV"].to_numpy()
    errors = np.nan_to_num(table["SE"].to_numpy())
    frame(ax := next_axes(ax), [0.7, len(table) + 0.3], [*(values - errors), *(values + errors)], labels)
    ax.errorbar(places, values, errors, fmt="none", ecolor="gray", elinewidth=0.9, capsize=3)
    draw(ax, places, values, style, "o")
    draw(ax, places[[best]], values[[best]], BEST)
    ax.axhline(values[best] + errors[best], **replace(GUIDE, col=2).line())
    _name_axis(ax.xaxis, table.index, **_slant(table.index))
    return ax
