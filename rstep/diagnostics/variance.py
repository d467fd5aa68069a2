"""Score tests of constant error variance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, warn_unused
from rstep.base.types import DataLike, InData
from rstep.display.numbers import format_number
from rstep.display.options import settings
from rstep.display.p_values import format_p_values
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, ModelError, warn
from rstep.formula.design import INTERCEPT, Design, build_design
from rstep.formula.rows import is_among
from rstep.formula.same_rows import check_same_numbers
from rstep.formula.source import as_table, new_source
from rstep.formula.terms import Formula, read_formula
from rstep.inference.htest import HypothesisTest, NamedNumber
from rstep.language.caller import Caller, argument_texts
from rstep.language.deparse import one_line, wrapped
from rstep.language.syntax import names_in
from rstep.models.accessors import require
from rstep.models.call import Call, check_own_data
from rstep.models.inputs import FormulaLike
from rstep.models.linear import LinearFit, lm, tolerance_of
from rstep.numerics.least_squares import Solution, solve, triangle
from rstep.numerics.slabs import SomeColumns


def fit_with_residuals(
    function: str, model: object, data: DataLike | None = None, side: object = None, **fitting: Any
) -> LinearFit:
    """`model`, or the fit of it if it is a formula, provided that its residuals mean something.

    Beside a fit, `data` serves only `side`, if that is a second formula.
    """
    if isinstance(model, str | Formula):
        fit = lm(model, data=data, **fitting)
    else:
        fit = require(function, model, LinearFit)
        is_idle = data is not None and not isinstance(side, str | Formula)
        if is_idle and not fit.frame.source.is_part_of(as_table(data)):
            warn_unused("beside a fit, which keeps its own rows; pass the formula to test others", data=data)
    if fit.is_perfect:
        raise ModelError(f"the fit is essentially perfect, so {function}() would test rounding noise")
    return fit


def tested_model(function: str, model: object) -> str:
    """What the `data:` line of a test of `model` names."""
    if isinstance(model, str | Formula):
        return " ".join(map(str.rstrip, wrapped(read_formula(model).node).splitlines()))
    return argument_texts(function, formula=model)["formula"]


def rows_among(fit: LinearFit, name: str, count: int) -> np.ndarray:
    """The fit's rows among `count` values: one for each row of its data, or for each row that it uses."""
    rows = fit.frame.rows
    if count == len(rows.labels) and rows.positions is not None:
        return rows.positions
    if count != len(fit.frame):
        raise DataError(f"{name} has {count:,} rows, but the fit has {len(fit.frame):,}")
    return np.arange(count)


def side_design(fit: LinearFit, formula: FormulaLike, data: DataLike | None = None) -> Design:
    """The design of a second formula on the fit's rows, from `data` or else from the fit's own data."""
    source = fit.frame.source
    if data is not None:
        labels = fit.frame.rows.labels
        if isinstance(data, pd.DataFrame) and data.index.is_unique and labels.is_unique:
            # A frame that has been sorted, or has further rows, is matched by label.
            data = (
                data.loc[labels]
                if not labels.equals(data.index) and is_among(labels, data.index).all()
                else data
            )
        if isinstance(data, pd.DataFrame):
            check_same_numbers(data, rows_among(fit, "data", len(data)), fit.frame)
        source = new_source(data)
    side = read_formula(formula)
    # Beside the fit's response, `.` stands for the other columns.
    response = fit.terms.formula.response if "." in names_in(side.right) else None
    frame = Call("", Formula(response, side.right), source, {}, {}).build_frame(Caller())
    place = np.full(len(frame.rows.labels), -1)
    place[slice(None) if frame.rows.positions is None else frame.rows.positions] = np.arange(len(frame))
    place = place[rows_among(fit, str(side), len(place))]
    if (place < 0).any():
        raise DataError(
            f"{side} is missing in row {fit.frame.rows.index[place.argmin()]}, which the fit uses"
        )
    variables = {label: value[place] for label, value in frame.variables.items()}
    return build_design(replace(frame, rows=fit.frame.rows, variables=variables), quiet=True)


def _relative_squares(fit: LinearFit) -> tuple[np.ndarray, np.ndarray | None]:
    """The squared weighted residuals over their mean, and weights that leave out the rows of weight zero."""
    squares = fit.weighted_residuals**2
    weights = fit.frame.weights
    return squares * (fit.nobs / squares.sum()), None if weights is None or weights.all() else np.sign(
        weights
    )


def _regression(fit: LinearFit, design: Design) -> Solution:
    """The relative squared residuals on a constant and `design`."""
    squares, used = _relative_squares(fit)
    if not design.has_intercept:
        design = Design(design.frame, [INTERCEPT, *design.blocks])
    return _varying(
        solve(triangle(design.slabs(squares), used, intercept=True), tolerance_of(fit.call, design.frame))
    )


def _varying(solution: Solution) -> Solution:
    if solution.rank < 2:
        raise ModelError("the variance needs a predictor that varies; give a formula for it, such as '~ x'")
    return solution


@abbreviable
def bptest(
    formula: LinearFit | FormulaLike,
    varformula: FormulaLike | None = None,
    studentize: bool = True,
    data: DataLike | None = None,
    weights: InData | None = None,
) -> HypothesisTest:
    """lmtest's `bptest`: the Breusch-Pagan test that the variance does not depend on the predictors.

    `formula` is an `lm` fit or a formula. `varformula` names other predictors for the variance.

    >>> from rstep import *
    >>> fit = lm("dist ~ speed", dataset("cars"))
    >>> bptest(fit)
    <BLANKLINE>
        studentized Breusch-Pagan test
    <BLANKLINE>
    data:  fit
    BP = 3.2149, df = 1, p-value = 0.07297
    <BLANKLINE>
    """
    fit = fit_with_residuals("bptest", formula, data, varformula, weights=weights)
    if not isinstance(formula, str | Formula) and weights is not None:
        raise ArgumentError("a fit keeps its own weights; pass weights only with a formula")
    design = fit.design if varformula is None else side_design(fit, varformula, data)
    solution = _regression(fit, design)
    if fit.frame.weights is not None and (fit.frame.weights != 1).any():
        warn("this tests the weighted residuals; R's statistic would change with the scale of the weights")
    elif fit.frame.offset is not None:
        warn("this tests the fit's residuals; R would refit without the offset")
    elif not design.has_intercept and solution.rank > design.width:
        warn(
            "the regression for the variance has an intercept; R would leave it out and lose a degree of freedom"
        )
    explained = float(solution.effects[1:] @ solution.effects[1:])
    if studentize and explained + solution.rss < 1e-20 * fit.nobs:
        raise ModelError("the residuals are all of one size, so the studentized statistic is undefined")
    statistic = fit.nobs * explained / (explained + solution.rss) if studentize else explained / 2
    return HypothesisTest(
        method="studentized Breusch-Pagan test" if studentize else "Breusch-Pagan test",
        statistic=NamedNumber.of("BP", statistic),
        parameter=NamedNumber.of("df", solution.rank - 1),
        p_value=NamedNumber.of("BP", special.chdtrc(solution.rank - 1, statistic)),
        data=tested_model("bptest", formula),
    )


@dataclass(frozen=True, eq=False, repr=False)
class VarianceTest(Report):
    """What `ncvTest` returns."""

    formula: str
    ChiSquare: float
    Df: int
    p: float

    description = "a test"

    @property
    def table(self) -> pd.DataFrame:
        row = {"statistic": self.ChiSquare, "p.value": self.p, "parameter": self.Df}
        return pd.DataFrame(row | {"method": "Non-constant Variance Score Test"}, [1])

    def __repr__(self) -> str:
        (p,) = format_p_values([self.p], max(1, settings.digits - 2))
        result = f"Chisquare = {format_number(self.ChiSquare)}, Df = {self.Df}, p = {p}"
        return f"Non-constant Variance Score Test \nVariance formula: {self.formula} \n{result}"


@abbreviable
def ncvTest(
    model: LinearFit, var_formula: FormulaLike | None = None, data: DataLike | None = None
) -> VarianceTest:
    """car's `ncvTest`: the score test that the variance does not change with the fitted values or `var_formula`.

    >>> from rstep import *
    >>> ncvTest(lm("dist ~ speed", dataset("cars")))
    Non-constant Variance Score Test
    Variance formula: ~ fitted.values
    Chisquare = 4.650233, Df = 1, p = 0.031049
    """
    fit = fit_with_residuals("ncvTest", require("ncvTest", model, LinearFit))
    if var_formula is None:
        if data is not None:
            check_own_data(fit.frame.source, data)
        squares, used = _relative_squares(fit)
        columns = np.array([np.ones(len(squares)), fit.fitted_array, squares]).T
        solution = _varying(solve(triangle(SomeColumns(columns, range(3), True).slabs(), used, True)))
        text = "fitted.values"
    else:
        solution = _regression(fit, side_design(fit, var_formula, data))
        text = one_line(read_formula(var_formula).right)
    if fit.nobs < len(fit.frame):
        warn("rows of weight zero are left out; R would count them as residuals of zero")
    statistic = float(solution.effects[1:] @ solution.effects[1:]) / 2
    df = solution.rank - 1
    return VarianceTest(f"~ {text}", statistic, df, float(special.chdtrc(df, statistic)))
