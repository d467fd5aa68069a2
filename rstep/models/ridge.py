"""Ridge regression, for any number of penalties from one decomposition."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable
from rstep.base.types import DataLike, InData, VectorLike
from rstep.display.numbers import format_number, format_numbers
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import build_design
from rstep.formula.frame import ModelFrame
from rstep.generics import coef
from rstep.models.accessors import require
from rstep.models.call import Call, record_model
from rstep.models.fit import PathFit
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.linear import factor_design, tolerance_of
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import column_norms


def grid_of(lambda_: VectorLike) -> np.ndarray:
    """`lambda_` as a vector of finite numbers."""
    values = np.array(lambda_, ndmin=1)
    if values.dtype.kind not in "fiu" or values.ndim > 1 or not len(values) or not np.isfinite(values).all():
        raise ArgumentError("lambda_ must be a number or a list of finite numbers")
    return values.astype(float)


class Penalties(pd.Series):
    """Labelled like the other parts of the fit, so that they align. A number counts from 1, to go with `which_min`."""

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, int | np.integer) and 1 <= key <= len(self):
            return self.iloc[key - 1]
        return super().__getitem__(key)

    def r_value(self) -> np.ndarray:
        return self.to_numpy()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RidgeFit(PathFit):
    """`spreads` are the root mean squares that the predictors are divided by, and `means` the means of the
    predictors and the response, or None without an intercept. `kHKB` and `kLW` are the penalties of Hoerl, Kennard
    and Baldwin and of Lawless and Wang."""

    penalties: np.ndarray
    spreads: np.ndarray
    means: np.ndarray | None
    scores: np.ndarray
    kHKB: float
    kLW: float

    description: ClassVar[str] = "a ridge fit"
    components = ("coef", "scales", "Inter", "lambda_", "ym", "xm", "GCV", "kHKB", "kLW")
    r_class = ("ridgelm",)
    internals = ("penalties", "spreads", "means", "scores", "predictors")

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        penalties = grid_of(call.get("lambda_", 0))
        if penalties.min() < 0:
            raise ArgumentError("lambda_ cannot be negative")
        design = build_design(frame)
        factor = factor_design(design)
        start = int(design.has_intercept)
        count = len(frame) if frame.weights is None else np.count_nonzero(frame.weights)
        if frame.weights is not None:
            factor *= np.sqrt(count / frame.weights.sum())
        names = design.names[start:]
        if not names:
            raise ModelError("lm_ridge() needs a predictor")
        # Without the intercept's row, the triangle has the cross-products of the centred columns.
        x = factor[start:, start:-1]
        y = factor[start:, -1]
        constant = column_norms(x) <= tolerance_of(call, frame) * column_norms(factor[:, start:-1])
        if constant.any() and frame.training is None:
            raise ModelError(f"{names[constant.argmax()]} is constant, so it cannot be scaled")
        # A column that is constant on a fold's rows gets the coefficient 0.
        spreads = np.where(constant, np.inf, column_norms(x) / np.sqrt(count))
        left, sizes, right = np.linalg.svd(x / spreads, full_matrices=False)
        rank = np.count_nonzero(sizes > 1e-12 * sizes[0])
        if rank < len(names) and not penalties.all():
            warn(
                "the predictors are dependent, so lambda 0 gives the limit of the ridge path; R would give noise"
            )
        sizes = sizes[:rank, None]
        effects = (left[:, :rank].T @ y)[:, None]
        rss = np.sum((y - left[:, :rank] @ effects[:, 0]) ** 2)
        shrinkage = sizes**2 / (sizes**2 + penalties)
        estimates = right[:rank].T @ (effects * shrinkage / sizes) / spreads[:, None]
        means = factor[0, 1:] / factor[0, 0] if start else None
        if means is not None:
            estimates = np.vstack([means[-1] - means[:-1] @ estimates, estimates])
        with np.errstate(all="ignore"):
            lost = np.sum((effects * (1 - shrinkage)) ** 2, axis=0)
            noise = (len(names) - 2) * rss / (count - rank - start) if count > rank + start else np.nan
            return cls(
                call=call,
                design=design,
                estimates=estimates,
                penalties=penalties,
                spreads=spreads,
                means=means,
                scores=(rss + lost) / (count - shrinkage.sum(axis=0)) ** 2,
                kHKB=float(noise / np.sum((effects / sizes) ** 2)),
                kLW=float(noise * count / np.sum(effects**2)),
            )

    @cached_property
    def step_labels(self) -> list[str]:
        return format_numbers(self.penalties.tolist())

    def at(self, step: int) -> Self:
        own = [step]
        call = self.call.with_arguments({"lambda_": float(self.penalties[step])})
        return replace(
            self,
            call=call,
            estimates=self.estimates[:, own],
            penalties=self.penalties[own],
            scores=self.scores[own],
        )

    @property
    def predictors(self) -> list[str]:
        return list(self.design.names[self.design.has_intercept :])

    @property
    def scaled(self) -> pd.DataFrame:
        """predictors × penalties: the coefficients of the scaled predictors."""
        slopes = self.estimates[int(self.design.has_intercept) :]
        return pd.DataFrame(slopes * self.spreads[:, None], self.predictors, self.step_labels)

    @property
    def coef(self) -> pd.Series | pd.DataFrame:
        """As in R, these are the scaled coefficients; `coef(fit)` has those on the data's scale."""
        return self.scaled if len(self.penalties) > 1 else self.scaled.iloc[:, 0].rename(None)

    @property
    def scales(self) -> pd.Series:
        return pd.Series(self.spreads, self.predictors, copy=True)

    @property
    def Inter(self) -> int:
        return int(self.design.has_intercept)

    @property
    def lambda_(self) -> pd.Series:
        return Penalties(self.penalties, self.step_labels, copy=True)

    @property
    def xm(self) -> pd.Series | None:
        return None if self.means is None else pd.Series(self.means[:-1], self.predictors, copy=True)

    @property
    def ym(self) -> float | None:
        return None if self.means is None else float(self.means[-1])

    @property
    def GCV(self) -> pd.Series:
        return pd.Series(self.scores, self.step_labels, copy=True)

    @property
    def lambdaGCV(self) -> float:
        """The penalty with the smallest GCV."""
        return float(self.penalties[np.nan_to_num(self.scores, nan=np.inf).argmin()])

    @property
    def table(self) -> pd.DataFrame:
        """A row of coefficients for each penalty. As in R, the intercept's column has no name."""
        names = ["", *self.predictors] if self.design.has_intercept else self.predictors
        return pd.DataFrame(self.estimates.T, self.step_labels, names, copy=True)

    def __repr__(self) -> str:
        table = self.table
        if len(table) == 1:
            return vector_text(list(table), format_numbers(table.iloc[0].tolist()))
        return matrix_text(self.step_labels, list(table), list(map(format_numbers, self.estimates.tolist())))


@coef.register
def _coef(object: RidgeFit) -> pd.Series | pd.DataFrame:
    return object.table if len(object.penalties) > 1 else object.table.iloc[0].rename(None)


@abbreviable
def lm_ridge(
    formula: FormulaLike,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    lambda_: VectorLike | None = None,
    model: bool | None = None,
    x: bool | None = None,
    y: bool | None = None,
    contrasts: Contrasts | None = None,
    *,
    weights: InData | None = None,
    offset: InData | None = None,
) -> RidgeFit:
    """MASS's `lm.ridge`: ridge regression on predictors scaled to mean square 1; the intercept is not penalized.

    `lambda_` is 0 unless given. `weights` are scaled to a mean of 1 over the rows in use. `predict`, `fitted`
    and `resid` give a column for each penalty.

    >>> from rstep import *
    >>> fit = lm_ridge("Employed ~ GNP + Year", dataset("longley"), lambda_=[0, 0.01, 0.1])
    >>> coef(fit)["GNP"].round(4).to_dict()
    {'0.00': 0.063, '0.01': 0.0577, '0.10': 0.0369}
    """
    call, frame = record_model("lm.ridge", **locals())
    fit = RidgeFit.from_frame(call, frame)
    if weights is not None:
        warn("this fit uses the weights; R would ignore them")
    return fit


@abbreviable
def select(obj: RidgeFit) -> None:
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
