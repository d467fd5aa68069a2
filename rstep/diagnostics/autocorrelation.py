"""Durbin-Watson tests of serial correlation in the residuals."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, warn_unused, whole_number
from rstep.base.alignment import refuse_reordered
from rstep.base.random import stream
from rstep.base.types import DataLike, VectorLike
from rstep.diagnostics.influence import Influence
from rstep.diagnostics.variance import fit_with_residuals, rows_among, side_design, tested_model
from rstep.display.numbers import format_numbers
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, DataError, ModelError, warn
from rstep.formula.terms import Formula
from rstep.generics import as_fit
from rstep.inference.htest import HypothesisTest, NamedNumber, sample_of, sided
from rstep.models.inputs import FormulaLike
from rstep.models.linear import LinearFit
from rstep.progress import progress

EXACT_BELOW = 100
# The exact distribution needs the eigenvalues of a rows × rows matrix.
MOST_EXACT_ROWS = 2000
SIMULATED_CELLS = 2**18


def _residuals_and_basis(fit: LinearFit, order: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The weighted residuals, and rank × rows: an orthonormal basis of the weighted design, sorted by `order`."""
    found = Influence("dwtest", fit)
    residuals = found.deviance
    basis = found.basis()
    if order is None:
        return residuals, basis
    ranking = np.argsort(order[found.used], kind="stable")
    return residuals[ranking], basis.take(ranking, axis=1)


def _statistic(residuals: np.ndarray, lag: int = 1) -> np.ndarray:
    """Durbin and Watson's ratio, along the last axis."""
    steps = residuals[..., lag:] - residuals[..., :-lag]
    return np.einsum("...i,...i", steps, steps) / np.einsum("...i,...i", residuals, residuals)


def negative_probability(weights: np.ndarray) -> float:
    """The probability that a sum of squared standard normals, times `weights`, is negative.

    The moment generating function is inverted along a line through its saddle point, on which nothing
    cancels, so that tiny probabilities keep their digits.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    pole = 0.5 / weights.min()
    places = pole * special.expit(np.linspace(-9, 9, 73))
    heights = -0.5 * np.log1p(-2 * np.outer(places, weights)).sum(axis=1) - np.log(-places)
    saddle = places[heights.argmin()]
    slopes = np.append(2 * weights / (1 - 2 * saddle * weights), -1 / saddle)
    powers = np.append(np.full(len(weights), 0.5), 1.0)
    width = 1 / math.sqrt(powers @ slopes**2)
    step = 0.1
    angles = np.arange(0, 5 + 100 / len(weights), step)
    turns = np.outer(width * np.sinh(angles), slopes)
    values = np.exp(-0.5 * np.log1p(turns**2) @ powers) * np.cos(np.arctan(turns) @ powers) * np.cosh(angles)
    return min(1.0, math.exp(heights.min()) * width * step * (values.sum() - values[0] / 2) / math.pi)


def _exact_tails(basis: np.ndarray, statistic: float) -> tuple[float, float]:
    rank, count = basis.shape
    steps = np.diff(np.eye(count) - basis.T @ basis, axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps)[rank:] - statistic
    if weights.sum() > 0:
        below = negative_probability(weights)
        return below, 1 - below
    above = negative_probability(-weights)
    return 1 - above, above


def _normal_tails(basis: np.ndarray, statistic: float) -> tuple[float, float]:
    """From the statistic's exact mean and variance (Durbin and Watson 1971)."""
    rank, count = basis.shape
    steps = np.diff(basis)
    inner = steps @ steps.T
    bends = sum(float(bend @ bend) for bend in map(np.diff, steps))
    first = 2 * (count - 1) - np.trace(inner)
    second = 2 * (3 * count - 4) - 2 * (bends + np.sum(steps[:, [0, -1]] ** 2)) + np.sum(inner**2)
    df = count - rank
    z = (statistic - first / df) / math.sqrt(2 * (second - first**2 / df) / (df * (df + 2)))
    return special.ndtr(z), special.ndtr(-z)


def ordering_values(fit: LinearFit, order_by: VectorLike | Formula, data: DataLike | None) -> np.ndarray:
    if isinstance(order_by, str | Formula):
        return side_design(fit, order_by, data).matrix()[:, -1]
    for labels in (fit.frame.rows.labels, fit.frame.rows.index):
        refuse_reordered("order_by", order_by, labels)
    values = sample_of("order_by", order_by)
    values = values[rows_among(fit, "order_by", len(values))]
    if np.isnan(values).any():
        raise DataError(f"order_by is missing in row {fit.frame.rows.index[np.isnan(values).argmax()]}")
    return values


@abbreviable
def dwtest(
    formula: LinearFit | FormulaLike,
    order_by: VectorLike | Formula | None = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: DataLike | None = None,
) -> HypothesisTest:
    """lmtest's `dwtest`: the Durbin-Watson test, for an `lm` fit or a formula.

    The p-value is exact below 100 rows, or with `exact=True` up to 2,000; else it is a normal approximation.

    >>> from rstep import *
    >>> round(dwtest(lm("dist ~ speed", dataset("cars"))).p_value, 5)
    0.09522
    """
    fit = fit_with_residuals("dwtest", formula, data, order_by)
    side = choose("alternative", alternative, ["greater", "two.sided", "less"])
    if fit.df_residual < 2:
        raise ModelError("dwtest() needs at least two residual degrees of freedom")
    if exact and fit.nobs > MOST_EXACT_ROWS:
        raise ArgumentError(
            f"exact=True takes at most {MOST_EXACT_ROWS:,} rows, but the fit has {fit.nobs:,}"
        )
    if fit.frame.offset is not None:
        warn("this tests the fit's residuals; R would refit without the offset")
    residuals, basis = _residuals_and_basis(
        fit, None if order_by is None else ordering_values(fit, order_by, data)
    )
    statistic = float(_statistic(residuals))
    tails = _exact_tails if (fit.nobs < EXACT_BELOW if exact is None else exact) else _normal_tails
    # A small statistic means a large correlation.
    above, below = tails(basis, statistic)
    claim = {"greater": "greater than", "two.sided": "not", "less": "less than"}[side]
    return HypothesisTest(
        method="Durbin-Watson test",
        statistic=NamedNumber.of("DW", statistic),
        p_value=sided(side, below, above),
        alternative=f"true autocorrelation is {claim} 0",
        data=tested_model("dwtest", formula),
    )


@dataclass(frozen=True, eq=False, repr=False)
class LagTests(Report):
    """For each lag from 1: the autocorrelation `r`, the statistic `dw` and, if simulated, the p-value `p`."""

    r: np.ndarray
    dw: np.ndarray
    p: np.ndarray | None
    alternative: str

    description = "a test"

    @property
    def table(self) -> pd.DataFrame:
        columns = {"lag": np.arange(len(self.r)) + 1, "Autocorrelation": self.r, "D-W Statistic": self.dw}
        return pd.DataFrame(columns if self.p is None else columns | {"p-value": self.p}, columns["lag"])

    def __repr__(self) -> str:
        table = self.table
        body = matrix_text([""] * len(table), list(table), [format_numbers(table[c].tolist()) for c in table])
        sign = {"two.sided": "!=", "positive": ">", "negative": "<"}[self.alternative]
        subject = "rho[lag]" if len(table) > 1 else "rho"
        return f"{body}\n Alternative hypothesis: {subject} {sign} 0"


def _simulated_below(
    residuals: np.ndarray, basis: np.ndarray, observed: np.ndarray, reps: int, resample: bool
) -> np.ndarray:
    """For each lag, the share of statistics from independent errors that lie below the observed one."""
    count = len(residuals)
    below = np.zeros(len(observed))
    batch = max(1, SIMULATED_CELLS // count)
    with progress("durbinWatsonTest", reps) as report, np.errstate(invalid="ignore"):
        for done in range(0, reps, batch):
            size = min(batch, reps - done) * count
            draws = residuals[stream().indices(count, size, True)] if resample else stream().normal(size)
            errors = draws.reshape(-1, count)
            errors -= (errors @ basis.T) @ basis
            below += [np.sum(_statistic(errors, lag) < value) for lag, value in enumerate(observed, start=1)]
            report(done)
    return below / reps


@abbreviable
def durbinWatsonTest(
    model: LinearFit | VectorLike,
    max_lag: int = 1,
    simulate: bool = True,
    reps: int = 1000,
    method: str = "resample",
    alternative: str = "two.sided",
) -> LagTests | np.ndarray:
    """car's `durbinWatsonTest`: Durbin-Watson statistics by lag, with p-values simulated as after R's `set.seed`.

    For a vector of residuals it gives the statistics alone.

    >>> from rstep import *
    >>> set_seed(1)
    >>> durbinWatsonTest(lm("mpg ~ wt + hp", dataset("mtcars")), alternative="positive")
     lag Autocorrelation D-W Statistic p-value
       1       0.2954091      1.362399   0.031
     Alternative hypothesis: rho > 0
    """
    side = choose("alternative", alternative, ["two.sided", "positive", "negative"])
    resample = choose("method", method, ["resample", "normal"]) == "resample"
    reps = whole_number("reps", reps, 1)
    model = as_fit(model)
    if isinstance(model, Report):
        fit = fit_with_residuals("durbinWatsonTest", model)
        residuals = Influence("durbinWatsonTest", fit).deviance
    elif np.isnan(residuals := sample_of("model", model)).any() or not residuals.any():
        raise DataError("the residuals must have no missing value, and cannot all be zero")
    lags = range(1, whole_number("max_lag", max_lag, 1, len(residuals) - 1) + 1)
    observed = np.array([_statistic(residuals, lag) for lag in lags])
    simulation = {"reps": reps != 1000, "method": not resample}
    if not isinstance(model, Report):
        warn_unused("on residuals; p-values need the fit", **simulation, alternative=side != "two.sided")
        return observed
    if fit.frame.weights is not None and np.ptp(fit.frame.weights) > 0:
        warn("this tests the weighted residuals; R would ignore the weights")
    correlations = np.array([residuals[lag:] @ residuals[:-lag] for lag in lags]) / (residuals @ residuals)
    if not simulate:
        warn_unused("with simulate=False", **simulation)
        return LagTests(correlations, observed, None, side)
    if len(lags) > 1 and side != "two.sided":
        warn("these p-values are one-sided, as asked; with several lags R would give two-sided ones")
    below = _simulated_below(*_residuals_and_basis(fit), observed, reps, resample)
    tails = {"positive": below, "negative": 1 - below, "two.sided": 2 * np.minimum(below, 1 - below)}
    return LagTests(correlations, observed, tails[side], side)
