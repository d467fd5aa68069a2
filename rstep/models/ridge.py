"""Ridge regression, for any number of penalties from one decomposition."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable
from rstep.display.numbers import format_number, format_numbers
from rstep.display.report import Report
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import build_design
from rstep.generics import coef
from rstep.models.accessors import require
from rstep.models.call import record_call
from rstep.models.linear import factor_design
from rstep.numerics.least_squares import TOLERANCE, column_norms


def grid_of(lambda_: Any) -> np.ndarray:
    """`lambda_` as a vector of finite numbers."""
    values = np.array(lambda_, ndmin=1)
    if values.dtype.kind not in "fiu" or values.ndim > 1 or not len(values) or not np.isfinite(values).all():
        raise ArgumentError("lambda_ must be a number or a list of finite numbers")
    return values.astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class RidgeFit(Report):
    """`scaled` (predictors × penalties) has the coefficients of the predictors divided by their `scales`.

    `xm` and `ym` are the means, or None without an intercept. `kHKB` and `kLW` are the penalties of Hoerl,
    Kennard and Baldwin and of Lawless and Wang.
    """

    scaled: pd.DataFrame
    scales: pd.Series
    lambda_: pd.Series
    xm: pd.Series | None
    ym: float | None
    GCV: pd.Series
    kHKB: float
    kLW: float

    description = "a ridge fit"

    @property
    def coef(self) -> pd.Series | pd.DataFrame:
        """As in R, these are the scaled coefficients; `coef(fit)` has those on the data's scale."""
        return self.scaled.copy() if len(self.lambda_) > 1 else self.scaled.iloc[:, 0].rename(None)

    @property
    def lambdaGCV(self) -> float:
        """The penalty with the smallest GCV."""
        return float(self.lambda_.iloc[self.GCV.fillna(np.inf).argmin()])

    @property
    def table(self) -> pd.DataFrame:
        """A row of coefficients for each penalty. As in R, the intercept's column has no name."""
        slopes, names = self.scaled.to_numpy().T / self.scales.to_numpy(), list(self.scales.index)
        if self.xm is not None:
            slopes, names = np.column_stack([self.ym - slopes @ self.xm.to_numpy(), slopes]), ["", *names]
        return pd.DataFrame(slopes, self.GCV.index, names)

    def __repr__(self) -> str:
        table = self.table
        if len(table) == 1:
            return vector_text(list(table), format_numbers(table.iloc[0].tolist()))
        return matrix_text(
            list(table.index), list(table), list(map(format_numbers, table.to_numpy().T.tolist()))
        )


@coef.register
def _coef(object: RidgeFit) -> pd.Series | pd.DataFrame:
    return object.table if len(object.lambda_) > 1 else object.table.iloc[0].rename(None)


@abbreviable
def lm_ridge(
    formula: Any,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    lambda_: Any = 0,
    *,
    contrasts: dict[str, Any] | None = None,
    weights: Any = None,
) -> RidgeFit:
    """MASS's `lm.ridge`: ridge regression on predictors scaled to mean square 1; the intercept is not penalized.

    `weights` are scaled to a mean of 1 over the rows in use.

    >>> from rstep import *
    >>> fit = lm_ridge("Employed ~ GNP + Year", dataset("longley"), lambda_=[0, 0.01, 0.1])
    >>> coef(fit)["GNP"].round(4).to_dict()
    {'0.00': 0.063, '0.01': 0.0577, '0.10': 0.0369}
    """
    penalties = grid_of(lambda_)
    if penalties.min() < 0:
        raise ArgumentError("lambda_ cannot be negative")
    given = {
        "data": data,
        "subset": subset,
        "na_action": na_action,
        "contrasts": contrasts,
        "weights": weights,
    }
    design = build_design(record_call("lm.ridge", formula, **given).build_frame())
    factor, start, prior = factor_design(design), int(design.has_intercept), design.frame.weights
    count = len(design.frame) if prior is None else np.count_nonzero(prior)
    if prior is not None:
        warn("this fit uses the weights; R would ignore them")
        factor *= np.sqrt(count / prior.sum())
    # Without the intercept's row, the triangle has the cross-products of the centred columns.
    names, x, y = list(design.names[start:]), factor[start:, start:-1], factor[start:, -1]
    if not names:
        raise ModelError("lm_ridge() needs a predictor")
    if (constant := column_norms(x) <= TOLERANCE * column_norms(factor[:, start:-1])).any():
        raise ModelError(f"{names[constant.argmax()]} is constant, so it cannot be scaled")
    scales = column_norms(x) / np.sqrt(count)
    left, sizes, right = np.linalg.svd(x / scales, full_matrices=False)
    rank = np.count_nonzero(sizes > 1e-12 * sizes[0])
    left, sizes, right = left[:, :rank], sizes[:rank, None], right[:rank]
    if rank < len(names) and not penalties.all():
        warn(
            "the predictors are dependent, so lambda 0 gives the limit of the ridge path; R would give noise"
        )
    effects = (left.T @ y)[:, None]
    rss, shrinkage = np.sum((y - left @ effects[:, 0]) ** 2), sizes**2 / (sizes**2 + penalties)
    labels = format_numbers(penalties.tolist())
    means = factor[0, 1:] / factor[0, 0] if start else None
    with np.errstate(all="ignore"):
        gcv = (rss + np.sum((effects * (1 - shrinkage)) ** 2, axis=0)) / (count - shrinkage.sum(axis=0)) ** 2
        noise = (len(names) - 2) * rss / (count - rank - start) if count > rank + start else np.nan
        hoerl, lawless = noise / np.sum((effects / sizes) ** 2), noise * count / np.sum(effects**2)
    return RidgeFit(
        scaled=pd.DataFrame(right.T @ (effects * shrinkage / sizes), names, labels),
        scales=pd.Series(scales, names),
        lambda_=pd.Series(penalties, pd.RangeIndex(1, len(penalties) + 1)),
        xm=None if means is None else pd.Series(means[:-1], names),
        ym=None if means is None else float(means[-1]),
        GCV=pd.Series(gcv, labels),
        kHKB=float(hoerl),
        kLW=float(lawless),
    )


def select(obj: Any) -> None:
    """MASS's `select`: prints three choices of penalty for a ridge fit.

    >>> from rstep import *
    >>> select(lm_ridge("mpg ~ wt + hp + qsec + drat", dataset("mtcars"), lambda_=range(10)))
    modified HKB estimator is 0.8152027
    modified L-W estimator is 0.4335233
    smallest value of GCV  at 4
    """
    fit = require("select", obj, RidgeFit)
    print(f"modified HKB estimator is {format_number(fit.kHKB)} ")
    print(f"modified L-W estimator is {format_number(fit.kLW)} ")
    print(f"smallest value of GCV  at {format_number(fit.lambdaGCV)} ")
