"""car's `qqPlot`: a Q-Q plot with a pointwise envelope."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstep.arguments import choose, probability, whole_number
from rstep.base.distributions.classical import qnorm
from rstep.base.distributions.variates import rnorm
from rstep.base.library import BUILTINS
from rstep.base.types import DataLike, InData, VectorLike
from rstep.diagnostics.influence import Influence
from rstep.errors import ArgumentError, DataError, ModelError
from rstep.formula.terms import Formula
from rstep.generics import as_fit
from rstep.models.fit import Fit
from rstep.numerics.quantiles import probability_points
from rstep.plots.car.conventions import (
    FORMER,
    Layout,
    Options,
    add_band,
    car_parameters,
    carPalette,
    case_numbers,
    fitted_line,
    name_unusual,
    options_of,
    start_page,
    start_plot,
)
from rstep.plots.colours import Colours
from rstep.plots.device import one_or_all
from rstep.plots.formulas import formula_variables, is_formula, refuse_data
from rstep.plots.marks import draw, straight_line
from rstep.plots.quantiles import line_through
from rstep.plots.results import AxesArray
from rstep.plots.style import GRAPHICAL, Labels, Style, graphical
from rstep.plots.variables import Column, crossed, level_rows, numbers_of, paired, written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond this many simulated residuals, the envelope comes from the formula, which is then as good.
MOST_SIMULATED = 5_000_000
QUARTILES = np.array([0.25, 0.75])
Quantiles = Callable[[np.ndarray], np.ndarray]


def _quantile_function(name: str, settings: dict[str, Any]) -> Quantiles:
    function = BUILTINS.get(f"q{name}")
    if function is None:
        raise ArgumentError(f"there is no quantile function q{name} for this distribution")
    return lambda shares: numbers_of("distribution", function(shares, **settings))


def _simulated(found: Influence, reps: int) -> np.ndarray:
    """rows × reps: the sorted studentized residuals of normal errors (Atkinson, 1985)."""
    fit = found.fit
    basis = found.basis().T
    errors = rnorm(len(basis) * reps).reshape(reps, -1).T
    errors = errors - basis @ (basis.T @ errors)
    squares = errors**2 * found.inflation[:, None]
    scales = np.sqrt(((errors**2).sum(axis=0) - squares) / (fit.df_residual - 1))
    return np.sort((errors * np.sqrt(found.inflation)[:, None] / scales)[found.hat < 1], axis=0)


def _draw(
    ax: "Axes | None",
    variable: Column,
    quantiles: Quantiles,
    simulated: np.ndarray | None,
    style: Style,
    labels: Labels,
    stroke: Style,
    line: str,
    envelope: Options | float,
    id: Options,
    grid: bool,
) -> tuple["Axes", pd.Series | None]:
    order = np.argsort(variable.numbers(), kind="stable")
    order = order[np.isfinite(variable.values[order])]
    if len(order) < 2:
        raise DataError(f"{variable.name} needs two or more values")
    values = variable.values[order]
    shares = probability_points(len(values))
    scores = quantiles(shares)
    ax = start_plot(ax, scores, values, labels, grid)
    if line == "robust":
        intercept, slope = fitted_line(scores, values, robust=True)
    else:
        intercept, slope = line_through(quantiles(QUARTILES), np.quantile(values, QUARTILES))
    if not isinstance(envelope, bool | Mapping):
        envelope = {"level": envelope}
    band = options_of(
        "envelope", envelope, level=0.95, style="filled", col=stroke.col, alpha=0.15, border=True
    )
    if band is not None and (line != "none" or simulated is not None):
        tail = (1 - probability("level", band["level"])) / 2
        if simulated is None:
            # An order statistic's standard error is that of its share, times the slope of the quantile function.
            step = 1e-4 * np.minimum(shares, 1 - shares)
            sparsity = (quantiles(shares + step) - quantiles(shares - step)) / (2 * step)
            reach = qnorm(tail) * slope * sparsity * np.sqrt(shares * (1 - shares) / len(values))
            low, high = intercept + slope * scores + np.outer([1, -1], reach)
        else:
            low, high = np.quantile(simulated, [tail, 1 - tail], axis=1)
        add_band(
            ax,
            scores,
            low,
            high,
            replace(stroke, col=band["col"]),
            band["style"],
            band["alpha"],
            band["border"],
        )
    if line != "none":
        straight_line(ax, intercept, slope, stroke.line())
    draw(ax, scores, values, style.on_rows(len(variable), order))
    across = np.full(len(variable), np.nan)
    across[order] = scores
    return ax, name_unusual(ax, id, across, variable.values, variable.row_names(), "y")


@graphical
def qqPlot(
    x: Fit | Formula | VectorLike,
    distribution: str | DataLike | None = None,
    groups: VectorLike | None = None,
    layout: Layout = None,
    *,
    data: DataLike | None = None,
    subset: InData | None = None,
    glab: str | None = None,
    envelope: Options | float = True,
    col_lines: Colours = None,
    line: str | None = None,
    simulate: bool = True,
    reps: int = 100,
    id: Options = True,
    grid: bool = True,
    ax: "Axes | None" = None,
    **given: Any,
) -> "pd.Series | np.ndarray | Axes | AxesArray":
    """car's `qqPlot` of a vector, of "y ~ g", or of a linear fit's studentized residuals.

    It returns the positions, from 1, of the points that it names. Further arguments go to the distribution.

    >>> from rstep import *
    >>> qqPlot(lm("mpg ~ wt + hp", dataset("mtcars"))).to_dict()
    {'Chrysler Imperial': 17, 'Toyota Corolla': 20}
    """
    if not isinstance(distribution, str | None):
        data = distribution
        distribution = None
    settings = {name: given.pop(name) for name in list(given) if name not in (*GRAPHICAL, *FORMER)}
    style, labels = car_parameters(given, lwd=2)
    stroke = replace(style, col=carPalette()[1] if col_lines is None else col_lines)
    style = replace(style, lwd=1)
    is_fit = isinstance(as_fit(x), Fit)
    simulated = None
    factors: list[Column] = []
    if is_formula(x):
        variables = formula_variables(x, data, subset, style)  # type: ignore[arg-type]
        variable, *factors = variables.all
        style = variables.style
    elif is_fit:
        refuse_data("qqPlot", data, subset)
        found = Influence("qqPlot", as_fit(x))
        if not found.is_linear or found.fit.df_residual < 2:
            raise ModelError("qqPlot takes a linear fit with two or more residual degrees of freedom")
        name = f"Studentized Residuals({written('qqPlot', x=x)['x']})"
        variable = Column(name, found.studentized, labels=found.index)
        distribution = choose("distribution", distribution or "t", ["t", "norm"])
        if distribution == "t":
            settings["df"] = found.fit.df_residual - 1
        if (
            simulate
            and envelope is not False
            and whole_number("reps", reps, 2) * len(variable) <= MOST_SIMULATED
        ):
            simulated = _simulated(found, int(reps))
    else:
        refuse_data("qqPlot", data, subset)
        variable, *factors = paired("qqPlot", x=x, **({} if groups is None else {"groups": groups}))
    distribution = distribution or "norm"
    labels = labels.unless_given(
        xlab=f"{distribution} {'Quantiles' if is_fit else 'quantiles'}", ylab=variable.name
    )
    line = choose("line", line or ("robust" if is_fit else "quartiles"), ["quartiles", "robust", "none"])
    quantiles = _quantile_function(distribution, settings)
    if not factors:
        ax, named = _draw(ax, variable, quantiles, simulated, style, labels, stroke, line, envelope, id, grid)
        if named is None or named.empty:
            return ax
        if is_fit:
            # Rows that the fit left out count too.
            complete = found.fit.frame.rows.complete
            places = np.arange(len(found.fit.frame)) if complete is None else np.flatnonzero(complete)
            named = pd.Series(places[found.used][named], named.index).sort_values()
        return case_numbers(named)
    factor = crossed(factors)
    variable = replace(variable, labels=variable.row_names())
    labels = labels.unless_given(ylim=[np.nanmin(variable.values), np.nanmax(variable.values)])
    cells = [
        (level, rows)
        for level, rows in zip(factor.levels or (), level_rows(factor), strict=True)
        if len(rows)
    ]
    axes = start_page(len(cells), ax, layout, labels.main)
    for each, (level, rows) in zip(axes, cells, strict=True):
        titled = replace(labels, main=f"{glab or factor.name} = {level}")
        own = style.on_rows(len(variable), rows)
        _draw(each, variable.on_rows(rows), quantiles, None, own, titled, stroke, line, envelope, id, grid)
    return one_or_all(axes)
