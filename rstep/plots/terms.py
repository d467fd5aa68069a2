"""Each term's part in a fit: R's `termplot` and faraway's `prplot`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstep.arguments import warn_unused, whole_number
from rstep.base.coercion import from_factor
from rstep.base.factors import Factor
from rstep.base.types import DataLike
from rstep.errors import ArgumentError, ModelError, did_you_mean, warn
from rstep.formula.terms import read_formula, read_terms
from rstep.formula.values import Matrix
from rstep.generics import predict
from rstep.language.deparse import name_text
from rstep.language.syntax import names_in
from rstep.models.accessors import require
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit
from rstep.plots import shapes
from rstep.plots.colours import Colours
from rstep.plots.device import next_axes, one_or_all, panels
from rstep.plots.marks import draw, draw_segments, frame, name_groups, run_panel, straight_line
from rstep.plots.plotmath import Words, each_label
from rstep.plots.results import AxesArray
from rstep.plots.style import Limits, Style, graphical, parameters
from rstep.plots.variables import Column, column

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def frame_column(fit: Fit, label: str) -> Column | None:
    """A variable on the fit's rows, if it is one column. It need not be in the model."""
    variables = fit.frame.variables
    if label not in variables:
        wider = fit.frame.with_terms(read_terms(read_formula(f"~ {label}")))
        if len(wider) != len(fit.frame):
            raise ModelError(f"{label} is missing on some of the fit's rows")
        variables = wider.variables
    value = variables[label]
    if isinstance(value, Matrix):
        return None if len(value.names) > 1 else column(value.values, label)
    return column(from_factor(value) if isinstance(value, Factor) else value, label)


def carrier(fit: Fit, label: str) -> Column:
    """The data behind a term: x, for log(x) and poly(x, 2). A factor stands for itself."""
    own = frame_column(fit, label)
    if own is not None and (own.levels is not None or own.is_logical):
        return own.as_factor()
    name = next(names_in(fit.terms.variables[label]), None)
    found = own if name is None or "$" in label else frame_column(fit, name_text(name))
    if found is None:
        raise ModelError(f"{label} has several columns, and no one variable to be plotted against")
    return found


def term_parts(fit: LikelihoodFit, labels: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The centred contributions of these terms, and their standard errors, on the fit's rows."""
    found = predict(fit, type="terms", terms=list(labels), se_fit=True)
    complete = fit.frame.rows.complete
    padded = len(found.fit) != len(fit.frame)
    return (found.fit[complete], found.se_fit[complete]) if padded else (found.fit, found.se_fit)


def _chosen_terms(fit: Fit, terms: str | int | Sequence[str | int] | None) -> list[str]:
    known = dict(zip(fit.terms.term_labels, fit.terms.terms, strict=True))
    wanted = list(known) if terms is None else each_label(terms)
    labels = [
        each if isinstance(each, str) else list(known)[whole_number("terms", each, 1, len(known)) - 1]
        for each in wanted
    ]
    for label in labels:
        if label not in known:
            raise ArgumentError(f"the fit has no term {label!r}.{did_you_mean(label, known)}")
    if any(len(term) > 1 for term in known.values()):
        warn("the fit has interactions, which are not plotted, and which the other terms do not include")
    labels = [label for label in labels if len(known[label]) == 1]
    if not labels:
        raise ModelError("there are no terms to plot")
    return labels


def _distinct(x: Column, parts: pd.Series, errors: pd.Series) -> pd.DataFrame:
    values, rows = np.unique(x.values, return_index=True)
    places = values if x.levels is None else pd.Categorical.from_codes(values.astype(int) - 1, list(x.levels))
    return pd.DataFrame({"x": places, "y": parts.to_numpy()[rows], "se": errors.to_numpy()[rows]})


@graphical
def termplot(
    model: Fit,
    data: DataLike | None = None,
    *,
    partial_resid: bool = False,
    rug: bool = False,
    terms: str | int | Sequence[str | int] | None = None,
    se: bool = False,
    xlabs: Words = None,
    ylabs: Words = None,
    main: Words = None,
    col_term: Colours = 2,
    lwd_term: float = 1.5,
    col_se: Colours = "orange",
    lty_se: int | str = 2,
    lwd_se: float = 1,
    col_res: Colours = "gray",
    col_smth: Colours = "darkred",
    lty_smth: int | str = 2,
    span_smth: float = 2 / 3,
    ask: bool = False,
    use_factor_levels: bool = True,
    smooth: Callable[..., object] | None = None,
    ylim: str | Limits = "common",
    plot: bool = True,
    transform_x: bool = False,
    ax: object = None,
    **given: Any,
) -> "Axes | AxesArray | dict[str, pd.DataFrame]":
    """R's `termplot`: each term's part of the linear predictor against its variable, in the fit's own data.

    `se` adds two standard errors each way. `plot=False` gives a table for each term instead.

    >>> from rstep import *
    >>> termplot(lm("mpg ~ log(wt) + hp", dataset("mtcars")), terms=1, partial_resid=True).get_ylabel()
    'Partial for log(wt)'
    """
    fit = require("termplot", model, LikelihoodFit)
    labels = _chosen_terms(fit, terms)
    parts, errors = term_parts(fit, labels)
    across = [(transform_x and frame_column(fit, label)) or carrier(fit, label) for label in labels]
    tables = [_distinct(x, parts[label], errors[label]) for x, label in zip(across, labels, strict=True)]
    if not plot:
        names = [next(names_in(fit.terms.variables[label]), label) for label in labels]
        return {name: table if se else table[["x", "y"]] for name, table in zip(names, tables, strict=True)}
    if not partial_resid:
        warn_unused("without partial_resid=True; col_term colours the lines", col=given.get("col"))
    style, around = parameters(given | ({} if isinstance(ylim, str) else {"ylim": ylim}), col=col_res)
    partial = parts.to_numpy() + fit.residual_array[:, None]
    spans = [
        np.concatenate(
            [
                table["y"] + 2 * se * table["se"],
                table["y"] - 2 * se * table["se"],
                partial[:, j] if partial_resid else [],
            ]
        )
        for j, table in enumerate(tables)
    ]
    if isinstance(ylim, str) and ylim == "common":
        spans = [np.array([min(map(np.min, spans)), max(map(np.max, spans))])] * len(spans)
    axes = panels(len(labels), ax)
    for j, (each, x, table) in enumerate(zip(axes, across, tables, strict=True)):
        defaults = {
            "main": (main, None),
            "xlab": (xlabs, x.name),
            "ylab": (ylabs, f"Partial for {labels[j]}"),
        }
        titles = {key: usual if own is None else _recycled(own, j) for key, (own, usual) in defaults.items()}
        places = np.unique(x.values)
        reach = places if x.levels is None else [0.5, len(x.levels) + 0.5]
        frame(each, reach, spans[j], around.unless_given(**titles))
        if x.levels is not None and use_factor_levels:
            name_groups(each.xaxis, np.arange(len(x.levels)) + 1, x.levels, around)
        if partial_resid and smooth is not None and x.levels is None:
            settings = {"col": style.col, "col_smooth": col_smth, "lty": lty_smth, "span": span_smth}
            run_panel(each, smooth, x.values.copy(), partial[:, j], **settings)
        elif partial_resid:
            draw(each, x.values, partial[:, j], style)
        band = Style(col=col_se, lty=lty_se, lwd=lwd_se)
        for sign, stroke in [
            (0, Style(col=col_term, lwd=lwd_term)),
            *([(-2, band), (2, band)] if se else []),
        ]:
            heights = (table["y"] + sign * table["se"]).to_numpy()
            if x.levels is None:
                draw(each, places, heights, stroke, "l")
            else:
                draw_segments(each, places - 0.4, heights, places + 0.4, heights, stroke)
        if rug:
            shapes.rug(x.values, quiet=True, ax=each)
    return one_or_all(axes)


def _recycled(words: Words, i: int) -> Words:
    listed = each_label(words)
    return listed[i % len(listed)]


@graphical
def prplot(g: Fit, i: int, *, ax: "Axes | None" = None, **given: Any) -> "Axes":
    """faraway's `prplot`: the partial residuals of predictor number i, counted from 1 after the intercept.

    >>> from rstep import *
    >>> prplot(lm("mpg ~ wt + hp", dataset("mtcars")), 2).get_xlabel()
    'hp'
    """
    fit = require("prplot", g, LikelihoodFit)
    first = int(fit.terms.intercept)
    j = whole_number("i", i, 1, fit.design.width - first) - 1 + first
    if np.isnan(slope := fit.estimates[j]):
        raise ModelError(f"{fit.design.names[j]} is aliased")
    x = fit.design.times(np.eye(1, fit.design.width, j)[0])
    y = slope * x + fit.residual_array
    style, labels = parameters(given, xlab=fit.design.names[j], ylab="beta*x+res")
    ax = next_axes(ax)
    frame(ax, x, y, labels)
    draw(ax, x, y, style)
    straight_line(ax, 0, slope, replace(style, col=1).line())
    return ax
