"""car's plots of residuals against each predictor, with tests of curvature, and of components plus residuals."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import choose, whole_number
from rstep.diagnostics.influence import Influence
from rstep.display.numbers import nan_as_na
from rstep.display.options import report_digits
from rstep.display.statistics import statistics_text
from rstep.errors import ModelError, quietly
from rstep.formula.terms import Formula, read_formula, read_terms
from rstep.generics import as_fit
from rstep.models.fit import Fit
from rstep.numerics.slabs import SomeColumns
from rstep.plots.boxes import boxes_of
from rstep.plots.car.conventions import (
    Layout,
    Options,
    add_smooth,
    car_parameters,
    carPalette,
    fitted_line,
    name_unusual,
    start_page,
    start_plot,
    wanted_terms,
)
from rstep.plots.colours import Colours
from rstep.plots.device import one_or_all
from rstep.plots.legends import legend
from rstep.plots.marks import draw, straight_line
from rstep.plots.plotmath import Words
from rstep.plots.results import AxesArray
from rstep.plots.style import Style, graphical
from rstep.plots.terms import carrier, frame_column, term_parts
from rstep.plots.variables import Column, level_rows, split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RESIDUALS = ("pearson", "working", "response", "deviance", "rstudent", "rstandard")
# A square of which the model leaves less than this share is already in the model.
ALIASED = 1e-7


def _regressor(found: Influence, label: str) -> tuple[Column, bool]:
    """What residuals are plotted against, and whether its square can be tested."""
    fit = found.fit
    if label == "fitted":
        own: Column | None = Column(
            "Fitted values" if found.is_linear else "Linear Predictor", fit.predictor(fit.design)
        )
    else:
        own = frame_column(fit, label)
    shown = carrier(fit, label) if own is None else own.as_factor() if own.is_logical else own
    return replace(shown, values=shown.values[found.used]), own is not None and shown.levels is None


def curvature_test(found: Influence, x: np.ndarray, is_fitted: bool = False) -> tuple[float, float]:
    """The statistic and p-value for adding x²: a t test, Tukey's test of non-additivity, or a glm's deviance."""
    fit = found.fit
    squares = (x - x.mean()) ** 2 if fit.terms.intercept and _is_spanned(found, x) else x**2
    unexplained = _unexplained(found, squares)
    if unexplained is None or fit.df_residual < 2:
        return np.nan, np.nan
    if not found.is_linear:
        column = np.zeros(len(fit.frame))
        column[found.used] = squares
        wider = np.column_stack([fit.design.matrix(), column])
        with quietly():
            larger = fit.fit_columns(SomeColumns(wider, range(wider.shape[1]), fit.terms.intercept))
        gain = max(fit.deviance - larger.deviance, 0)
        return gain, special.chdtrc(1, gain)
    effect = unexplained @ found.deviance / np.linalg.norm(unexplained)
    df = fit.df_residual - 1
    t = effect / np.sqrt((found.deviance @ found.deviance - effect**2) / df)
    return t, 2 * (special.ndtr(-abs(t)) if is_fitted else special.stdtr(df, -abs(t)))


def _unexplained(found: Influence, x: np.ndarray) -> np.ndarray | None:
    """The weighted residuals of x on the design, or None if the design spans it."""
    basis = found.basis().T
    weighted = x if found.weights is None else x * np.sqrt(found.weights)
    rest = weighted - basis @ (basis.T @ weighted)
    return rest if np.linalg.norm(rest) > ALIASED * np.linalg.norm(weighted) else None


def _is_spanned(found: Influence, x: np.ndarray) -> bool:
    return _unexplained(found, x) is None


def _residuals(found: Influence, type: str) -> Column:
    kind = choose("type", type, RESIDUALS)
    if kind == "rstudent":
        values = found.studentized
    elif kind == "rstandard":
        values = found.standardized(found.deviance)
    else:
        values = found.fit.residuals_of(kind)[found.used]
    return Column(f"{kind.capitalize()} residuals", values)


@graphical
def residualPlot(
    model: Fit,
    variable: str = "fitted",
    type: str = "pearson",
    groups: str | None = None,
    plot: bool = True,
    linear: bool = True,
    quadratic: bool | None = None,
    smooth: Options | None = None,
    id: Options = False,
    *,
    col_quad: Colours = None,
    grid: bool = True,
    key: bool = True,
    ax: "Axes | None" = None,
    **given: Any,
) -> pd.Series:
    """car's `residualPlot`: residuals against the fitted values or one variable. Returns the test of curvature.

    >>> from rstep import *
    >>> residualPlot(lm("dist ~ speed", dataset("cars"))).round(4).to_dict()
    {'Test': 1.5153, 'Pvalue': 0.1297}
    """
    found = Influence("residualPlot", as_fit(model))
    x, is_testable = _regressor(found, variable)
    y = _residuals(found, type)
    test = curvature_test(found, x.values, variable == "fitted") if is_testable else (np.nan, np.nan)
    result = pd.Series(test, ["Test", "Pvalue"])
    style, labels = car_parameters(given, xlab=x.name, ylab=y.name)
    if not plot:
        return result
    if x.levels is not None:
        boxes_of(split(y, x), y.name, x.name, ax=ax, **given).axhline(0, **Style(lty=2).line())
        return result
    ax = start_plot(ax, x.values, y.values, labels, grid)
    if linear:
        ax.axhline(0, **Style(lty=2).line())
    if groups is None:
        draw(ax, x.values, y.values, replace(style, lwd=1).on_rows(len(found.fit.frame), found.used))
        if (found.is_linear if quadratic is None else quadratic) and len(np.unique(x.values)) > 2:
            curve = np.polynomial.Polynomial.fit(x.values, np.nan_to_num(y.values), 2).linspace()
            draw(
                ax,
                *curve,
                Style(col=carPalette()[1] if col_quad is None else col_quad, lwd=np.multiply(style.lwd, 2)),
                "l",
            )
        smoothed = not found.is_linear if smooth is None else smooth
        add_smooth(ax, smoothed, x.values, y.values, Style(col=carPalette()[2], lwd=2))
    else:
        factor = _regressor(found, groups)[0].as_factor()
        marks = car_parameters(given, col=carPalette()[1:], pch=range(1, 26))[0]
        for i, rows in enumerate(level_rows(factor)):
            own = marks.of_group(i)
            draw(ax, x.values[rows], y.values[rows], own)
            if linear:
                straight_line(ax, *fitted_line(x.values[rows], y.values[rows]), own.line())
            add_smooth(ax, smooth or False, x.values[rows], y.values[rows], own)
        if key:
            legend("topright", factor.levels, col=marks.col, pch=marks.pch, title=factor.name, cex=0.8, ax=ax)
    name_unusual(ax, id, x.values, y.values, found.index, "r")
    return result


@graphical
def residualPlots(
    model: Fit,
    terms: str | Formula = "~ .",
    layout: Layout = None,
    ask: bool = False,
    main: Words = None,
    fitted: bool = True,
    AsIs: bool = True,
    plot: bool = True,
    tests: bool = True,
    groups: str | None = None,
    *,
    ax: object = None,
    **given: Any,
) -> pd.DataFrame:
    """car's `residualPlots`: `residualPlot` for each main effect and the fitted values. It prints their tests.

    >>> from rstep import *
    >>> tests = residualPlots(lm("dist ~ speed", dataset("cars")))
               Test stat Pr(>|Test stat|)
    speed         1.5153           0.1364
    Tukey test    1.5153           0.1297
    """
    found = Influence("residualPlots", as_fit(model))
    if "|" in str(terms):
        terms, _, groups = (each.strip() for each in str(terms).rpartition("|"))
    names = [term[0] for term in wanted_terms(found.fit, terms, own_only=False) if len(term) == 1]
    names = [name for name in names if AsIs or not name.startswith("I(")]
    variables = [*names, "fitted"] if fitted else names
    if not variables:
        raise ModelError("there are no terms to plot")
    axes = start_page(len(variables), ax, layout, main) if plot else [None] * len(variables)
    results = [
        residualPlot(found.fit, name, groups=groups, plot=plot, ax=each, **given)
        for name, each in zip(variables, axes, strict=True)
    ]
    rows = [*names, "Tukey test"] if fitted and found.is_linear else names
    columns = ["Test stat", "Pr(>|Test stat|)"]
    table = pd.DataFrame(np.array(results)[: len(rows)], rows, columns)
    if tests and groups is None and rows:
        cells = {name: nan_as_na(table[name].tolist()) for name in columns}
        print(statistics_text(rows, cells, report_digits(2), tests=columns[:1], missing=""))
    return table


@graphical
def crPlot(
    model: Fit,
    variable: str,
    id: Options = False,
    order: int = 1,
    line: bool = True,
    smooth: Options = True,
    *,
    col_lines: Colours = None,
    grid: bool = True,
    ax: "Axes | None" = None,
    **given: Any,
) -> "Axes":
    """car's `crPlot`: one term's part of the fit plus the residuals, with a line and a smooth curve.

    With an `order` above 1, the term is first refitted as a polynomial.

    >>> from rstep import *
    >>> crPlot(lm("mpg ~ wt + hp", dataset("mtcars")), "wt").get_ylabel()
    'Component+Residual(mpg)'
    """
    found = Influence("crPlot", as_fit(model))
    fit = found.fit
    if any(len(term) > 1 for term in fit.terms.terms):
        raise ModelError("component-plus-residual plots need a fit without interactions")
    ((label,),) = wanted_terms(fit, variable)
    x, is_plain = _regressor(found, label)
    if whole_number("order", order, 1, 20) > 1 and is_plain:
        power = f"poly({label}, {int(order)})"
        fit = fit.refit(
            fit.frame.with_terms(
                read_terms(fit.terms.formula.updated(read_formula(f"~ . - {label} + {power}")))
            )
        )
        label = power
    partial = term_parts(fit, [label])[0].to_numpy()[:, 0] + fit.residual_array
    y = Column(f"Component+Residual({fit.terms.response})", partial[found.used])
    style, labels = car_parameters(given, xlab=x.name, ylab=y.name, lwd=2)
    if x.levels is not None:
        return boxes_of(split(y, x), y.name, x.name, ax=ax, **given).ax  # type: ignore[return-value]
    strokes = Style(col=carPalette()[1:] if col_lines is None else col_lines, lwd=style.lwd, lty=[2, 1])
    ax = start_plot(ax, x.values, y.values, labels, grid)
    draw(ax, x.values, y.values, replace(style, lwd=1).on_rows(len(fit.frame), found.used))
    if line:
        straight_line(ax, *fitted_line(x.values, y.values), strokes.line())
    add_smooth(ax, smooth, x.values, y.values, strokes.of_group(1))
    name_unusual(ax, id, x.values, y.values, found.index, [abs(found.pearson), "x"])
    return ax


@graphical
def crPlots(
    model: Fit,
    terms: str | Formula = "~ .",
    layout: Layout = None,
    ask: bool = False,
    main: Words = "Component + Residual Plots",
    *,
    ax: object = None,
    **given: Any,
) -> "Axes | AxesArray":
    """car's `crPlots`: `crPlot` for each term, or for those of the one-sided formula `terms`.

    >>> from rstep import *
    >>> [ax.get_xlabel() for ax in crPlots(lm("mpg ~ wt + log(hp)", dataset("mtcars")))]
    ['wt', 'log(hp)']
    """
    fit = Influence("crPlots", as_fit(model)).fit
    names = [":".join(term) for term in wanted_terms(fit, terms)]
    if not names:
        raise ModelError("there are no terms to plot")
    axes = start_page(len(names), ax, layout, main)
    for name, each in zip(names, axes, strict=True):
        crPlot(fit, name, ax=each, **given)
    return one_or_all(axes)
