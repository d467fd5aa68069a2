"""lmtest's tests by a second regression: of the form of the mean, of serial correlation and of two variances."""

import math

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, number, whole_number
from rstep.base.types import DataLike, VectorLike
from rstep.diagnostics.autocorrelation import ordering_values
from rstep.diagnostics.variance import fit_with_residuals, tested_model
from rstep.errors import ModelError, warn
from rstep.formula.terms import Formula
from rstep.inference.htest import (
    HypothesisTest,
    NamedNumber,
    chi_squared_test,
    f_test,
    sample_of,
    sided,
)
from rstep.models.inputs import FormulaLike
from rstep.models.linear import LinearFit
from rstep.numerics.least_squares import TOLERANCE, Solution, solve

MOST_ADDED = 1000
CHANGES = {"greater": "increases", "two.sided": "changes", "less": "decreases"}


def regressed(columns: np.ndarray, y: np.ndarray, tolerance: float = TOLERANCE) -> Solution:
    if len(y) <= columns.shape[1]:
        raise ModelError(f"the test would fit {columns.shape[1]} coefficients to only {len(y)} rows")
    return solve(np.asarray(np.linalg.qr(np.column_stack([columns, y]), mode="r")), tolerance)


def weighted_rows(fit: LinearFit, columns: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """The rows times the roots of their weights, without those of weight zero, sorted by the values `order`."""
    rows = np.arange(len(columns)) if order is None else np.argsort(order, kind="stable")
    weights = fit.frame.weights
    if weights is None:
        return columns[rows]
    rows = rows[weights[rows] > 0]
    return columns[rows] * np.sqrt(weights[rows])[:, None]


def _design_and_residuals(
    function: str, fit: LinearFit, order_by: VectorLike | Formula | None = None, data: DataLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    if fit.frame.weights is not None or fit.frame.offset is not None:
        warn(f"{function}() tests the fit as it is; R would refit it without its weights or offset")
    order = None if order_by is None else ordering_values(fit, order_by, data)
    columns = np.column_stack([fit.design.matrix()[:, fit.solution.kept], fit.residual_array])
    columns = weighted_rows(fit, columns, order)
    return columns[:, :-1], columns[:, -1]


def _added_f(
    method: str, name: str, fit: LinearFit, errors: np.ndarray, larger: Solution, named: str
) -> HypothesisTest:
    added = larger.rank - fit.rank
    if added < 1:
        raise ModelError("the model already has all that the test would add")
    left = len(errors) - larger.rank
    statistic = (errors @ errors - larger.rss) / added / (larger.rss / left)
    return f_test(method, name, statistic, {"df1": added, "df2": left}, named)


@abbreviable
def resettest(
    formula: LinearFit | FormulaLike,
    power: VectorLike = (2, 3),
    type: str = "fitted",
    data: DataLike | None = None,
) -> HypothesisTest:
    """lmtest's `resettest`: Ramsey's test that powers of the fitted values add nothing.

    With `type="regressor"` the powers are of each numeric predictor, and with "princomp" of their first component.

    >>> from rstep import *
    >>> round(resettest(lm("dist ~ speed", dataset("cars"))).p_value, 3)
    0.222
    """
    fit = fit_with_residuals("resettest", formula, data=data)
    kind = choose("type", type, ["fitted", "regressor", "princomp"])
    powers = [whole_number("power", each, 2, 20) for each in sample_of("power", power).tolist()]
    if kind == "fitted":
        bases = fit.fitted_array[:, None]
    else:
        numeric = [
            i + 1 for i, term in enumerate(fit.terms.terms) if not fit.frame.contrasts.keys() & set(term)
        ]
        bases = fit.design.matrix()[:, np.isin(fit.design.assign, numeric)]
        if not bases.size:
            raise ModelError(f'type="{kind}" needs a numeric predictor')
    if kind == "princomp":
        bases = bases @ np.linalg.svd(bases - bases.mean(axis=0), full_matrices=False)[2][:1].T
    design, errors = _design_and_residuals("resettest", fit)
    added = weighted_rows(fit, np.hstack([bases**each for each in powers]))
    larger = regressed(np.hstack([design, added]), errors, fit.tolerance)
    return _added_f("RESET test", "RESET", fit, errors, larger, tested_model("resettest", formula))


@abbreviable
def bgtest(
    formula: LinearFit | FormulaLike,
    order: int = 1,
    order_by: VectorLike | Formula | None = None,
    type: str = "Chisq",
    data: DataLike | None = None,
) -> HypothesisTest:
    """lmtest's `bgtest`: the Breusch-Godfrey test of serial correlation up to lag `order`.

    >>> from rstep import *
    >>> round(bgtest(lm("dist ~ speed", dataset("cars"))).p_value, 4)
    0.2559
    """
    fit = fit_with_residuals("bgtest", formula, data, order_by)
    design, errors = _design_and_residuals("bgtest", fit, order_by, data)
    lags = whole_number("order", order, 1, min(MOST_ADDED, len(errors) - 1))
    lagged = [np.pad(errors[:-lag], (lag, 0)) for lag in range(1, lags + 1)]
    larger = regressed(np.column_stack([design, *lagged]), errors, fit.tolerance)
    method = f"Breusch-Godfrey test for serial correlation of order up to {lags}"
    named = tested_model("bgtest", formula)
    if choose("type", type, ["Chisq", "F"]) == "F":
        return _added_f(method, "LM test", fit, errors, larger, named)
    return chi_squared_test(
        method, "LM test", len(errors) * (1 - larger.rss / (errors @ errors)), lags, named
    )


@abbreviable
def gqtest(
    formula: LinearFit | FormulaLike,
    point: float = 0.5,
    fraction: float = 0,
    alternative: str = "greater",
    order_by: VectorLike | Formula | None = None,
    data: DataLike | None = None,
) -> HypothesisTest:
    """lmtest's `gqtest`: the Goldfeld-Quandt test of the variance after `point` against that before.

    `fraction` of the rows around the point are left out. Both are shares or, above 1, counts of rows.

    >>> from rstep import *
    >>> round(gqtest(lm("dist ~ speed", dataset("cars"))).p_value, 4)
    0.1498
    """
    fit = fit_with_residuals("gqtest", formula, data, order_by)
    side = choose("alternative", alternative, list(CHANGES))
    design, errors = _design_and_residuals("gqtest", fit, order_by, data)
    count = len(errors)
    middle = point if number("point", point, 0) > 1 else point * count
    gap = fraction if number("fraction", fraction, 0) >= 1 else fraction * count
    end, start = (max(math.floor(middle + sign * gap / 2 + 1e-9), 0) for sign in (-1, 1))
    first = regressed(design[:end], errors[:end], fit.tolerance)
    second = regressed(design[start:], errors[start:], fit.tolerance)
    dfs = (count - start - second.rank, end - first.rank)
    statistic = (second.rss / dfs[0]) / (first.rss / dfs[1])
    return HypothesisTest(
        method="Goldfeld-Quandt test",
        statistic=NamedNumber.of("GQ", statistic),
        parameter=pd.Series(dfs, ["df1", "df2"]),
        p_value=sided(side, special.fdtr(*dfs, statistic), special.fdtrc(*dfs, statistic)),
        alternative=f"variance {CHANGES[side]} from segment 1 to 2",
        data=tested_model("gqtest", formula),
    )
