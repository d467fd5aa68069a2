"""What leaving out each row would do to an `lm` or `glm` fit, without fitting again."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, number
from rstep.base.types import MatrixLike
from rstep.errors import ArgumentError, DataError, warn
from rstep.inference.htest import number_columns
from rstep.models.accessors import require
from rstep.models.coefficients import standard_errors
from rstep.models.components import Components
from rstep.models.decomposition import components_text
from rstep.models.generalized import GeneralizedFit
from rstep.models.leverage import Leverage
from rstep.models.linear import LikelihoodFit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.householder import decompose
from rstep.numerics.least_squares import TOLERANCE


@dataclass(frozen=True, eq=False, repr=False)
class BasicInfluence(Components):
    """What `lm_influence` returns."""

    hat: pd.Series
    coefficients: pd.DataFrame | None
    sigma: pd.Series
    wt_res: pd.Series
    pear_res: pd.Series

    description = "a list of influence measures"
    components: ClassVar[tuple[str, ...]] = ("hat", "coefficients", "sigma", "wt_res")

    @property
    def dev_res(self) -> pd.Series:
        return self.wt_res

    def __repr__(self) -> str:
        return components_text(self)


class GeneralizedInfluence(BasicInfluence):
    components = ("hat", "coefficients", "sigma", "dev_res", "pear_res")


class Influence(Leverage):
    """Deletion statistics, each computed when first asked for."""

    def __init__(self, function: str, model: object, infl: BasicInfluence | None = None) -> None:
        super().__init__(require(function, model, LikelihoodFit))
        self.is_linear = self.fit.is_linear
        # R takes `infl` to save the work of computing it again.
        if infl is not None and not (
            isinstance(infl, BasicInfluence) and infl.wt_res.equals(self.labelled(self.deviance))
        ):
            raise ArgumentError("infl must be what lm_influence() or influence() gives for this model")

    @cached_property
    def deviance(self) -> np.ndarray:
        """Deviance residuals: for an lm, the weighted ones."""
        return self.fit.residuals_of("deviance")[self.used]

    @cached_property
    def pearson(self) -> np.ndarray:
        return self.fit.residuals_of("pearson")[self.used]

    @cached_property
    def predictive(self) -> np.ndarray:
        """Each row's residual from the fit to the others."""
        return self.deviance * self.inflation

    @cached_property
    def sigma(self) -> np.ndarray:
        """The residual standard deviation without each row."""
        if self.fit.df_residual < 2:
            return np.full(len(self.hat), np.nan)
        remaining = self.deviance @ self.deviance - self.deviance * np.nan_to_num(self.predictive)
        # A glm's one-step value can really be negative; an lm's only by rounding.
        remaining[remaining < 0] = 0.0 if self.is_linear else np.nan
        return np.sqrt(remaining / (self.fit.df_residual - 1))

    @np.errstate(all="ignore")
    def standardized(self, values: np.ndarray, dispersion: float | None = None) -> np.ndarray:
        return values * np.sqrt(self.inflation / (self.fit.dispersion if dispersion is None else dispersion))

    @property
    def overall_sigma(self) -> float:
        """`sigma` for a row that has no part in the fit."""
        return self.fit.residual_scale()

    @cached_property
    @np.errstate(all="ignore")
    def studentized(self) -> np.ndarray:
        if self.is_linear:
            return self.deviance * np.sqrt(self.inflation) / self.sigma
        values = np.sign(self.deviance) * np.sqrt(
            self.deviance**2 + self.hat * self.inflation * self.pearson**2
        )
        return values if cast(GeneralizedFit, self.fit).family.has_unit_dispersion else values / self.sigma

    @np.errstate(all="ignore")
    def cooks(self, dispersion: float | None = None) -> np.ndarray:
        return self.standardized(self.pearson, dispersion) ** 2 * self.hat * self.inflation / self.fit.rank

    @cached_property
    @np.errstate(all="ignore")
    def dffits(self) -> np.ndarray:
        return self.predictive * np.sqrt(self.hat) / self.sigma

    @cached_property
    @np.errstate(all="ignore")
    def covratio(self) -> np.ndarray:
        variance = (self.deviance @ self.deviance) / np.float64(self.fit.df_residual)
        return (self.sigma**2 / variance) ** self.fit.rank * self.inflation

    @np.errstate(all="ignore")
    def coefficient_changes(self, scaled: bool) -> np.ndarray:
        """rows × rank: the coefficients less those without the row; if `scaled`, in standard errors."""
        root = self.fit.solution.root
        kept = self.fit.solution.kept
        right = root @ root[kept].T
        factors = np.nan_to_num(self.predictive)
        if self.weights is not None:
            factors *= np.sqrt(self.weights)
        if scaled:
            right /= standard_errors(self.fit, 1.0)[kept]
            factors /= self.sigma
        changes = self.fit.design.times(right)[self.used]
        changes *= factors[:, None]
        return changes

    @property
    def names(self) -> list[str]:
        """Those of the coefficients that are not aliased."""
        return [self.fit.design.names[j] for j in self.fit.solution.kept]

    def labelled(
        self, values: np.ndarray, columns: list[str] | None = None, fill: float | list[float] = math.nan
    ) -> pd.Series | pd.DataFrame:
        """`values`, not copied, under the rows' labels. With na_exclude, omitted rows come back as `fill`."""
        rows = self.fit.frame.rows
        index = self.index
        if rows.complete is not None and rows.na_action == "na_exclude":
            if not isinstance(self.used, slice) and not self.used[: _last_gap(rows.complete)].all():
                warn("with both zero weights and na_exclude, R would put these values against the wrong rows")
            shown = np.ones(len(rows.complete), dtype=bool)
            if not isinstance(self.used, slice):
                shown[rows.complete] = self.used
            index = rows.chosen_labels[shown]
            known = values
            values = np.full((len(index), *known.shape[1:]), fill)
            values[rows.complete[shown]] = known
        if values.ndim == 1:
            return pd.Series(values, index.view(), copy=False)
        return pd.DataFrame(values, index.view(), columns, copy=False)


def _last_gap(complete: np.ndarray) -> int:
    """How many complete rows come before the last omitted one."""
    return int(complete[: np.flatnonzero(~complete)[-1]].sum())


@abbreviable
def hatvalues(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.Series:
    """R's `hatvalues`: the leverages. As in all deletion diagnostics, rows of weight zero are left out.

    >>> from rstep import *
    >>> hatvalues(lm("dist ~ speed", dataset("cars"))).iloc[:3].round(4).tolist()
    [0.1149, 0.1149, 0.0715]
    """
    found = Influence("hatvalues", model, infl)
    return found.labelled(found.hat, fill=0.0)


def _variance(found: Influence, sd: float | None, dispersion: float | None = None) -> float | None:
    if sd is not None and not found.is_linear:
        raise ArgumentError("sd applies to an lm fit only")
    if dispersion is not None and found.is_linear:
        raise ArgumentError("dispersion applies to a glm fit only; an lm fit takes sd")
    if sd is not None:
        return number("sd", sd, 0) ** 2
    return None if dispersion is None else number("dispersion", dispersion, 0)


@abbreviable
def rstandard(
    model: LikelihoodFit,
    infl: BasicInfluence | None = None,
    *,
    sd: float | None = None,
    type: str | None = None,
) -> pd.Series:
    """R's `rstandard`: residuals scaled to variance 1.

    `type` is "sd.1" or "predictive" (leave-one-out residuals) for `lm`, "deviance" or "pearson" for `glm`.

    >>> from rstep import *
    >>> rstandard(lm("dist ~ speed", dataset("cars"))).iloc[:3].round(3).tolist()
    [0.266, 0.819, -0.401]
    """
    found = Influence("rstandard", model, infl)
    kinds = ["sd.1", "predictive"] if found.is_linear else ["deviance", "pearson"]
    kind = kinds[0] if type is None else choose("type", type, kinds)
    if kind == "predictive":
        if sd is not None:
            raise ArgumentError("predictive residuals are not scaled, so sd does not apply")
        return found.labelled(found.predictive)
    values = found.pearson if kind == "pearson" else found.deviance
    return found.labelled(found.standardized(values, _variance(found, sd)))


@abbreviable
def rstudent(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.Series:
    """R's `rstudent`: residuals scaled by the error variance of the other rows.

    >>> from rstep import *
    >>> round(float(rstudent(lm("dist ~ speed", dataset("cars"))).max()), 3)
    3.185
    """
    found = Influence("rstudent", model, infl)
    return found.labelled(found.studentized)


@abbreviable
def cooks_distance(
    model: LikelihoodFit,
    infl: BasicInfluence | None = None,
    *,
    sd: float | None = None,
    dispersion: float | None = None,
) -> pd.Series:
    """R's `cooks.distance`.

    >>> from rstep import *
    >>> cooks_distance(lm("mpg ~ wt", dataset("mtcars"))).idxmax()
    'Chrysler Imperial'
    """
    found = Influence("cooks_distance", model, infl)
    return found.labelled(found.cooks(_variance(found, sd, dispersion)))


@abbreviable
def dffits(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.Series:
    """R's `dffits`: how far each row moves its own fitted value, in standard errors.

    >>> from rstep import *
    >>> round(float(dffits(lm("dist ~ speed", dataset("cars"))).max()), 3)
    0.9
    """
    found = Influence("dffits", model, infl)
    return found.labelled(found.dffits)


@abbreviable
def covratio(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.Series:
    """R's `covratio`: the determinant of the coefficients' covariance without each row, over that with it.

    >>> from rstep import *
    >>> round(float(covratio(lm("dist ~ speed", dataset("cars"))).iloc[0]), 3)
    1.175
    """
    found = Influence("covratio", model, infl)
    return found.labelled(found.covratio)


@abbreviable
def dfbeta(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.DataFrame:
    """R's `dfbeta`: how far each row moves each coefficient.

    >>> from rstep import *
    >>> dfbeta(lm("dist ~ speed", dataset("cars"))).iloc[0].round(3).to_dict()
    {'(Intercept)': 0.644, 'speed': -0.036}
    """
    found = Influence("dfbeta", model, infl)
    return found.labelled(found.coefficient_changes(scaled=False), found.names, fill=0.0)


@abbreviable
def dfbetas(model: LikelihoodFit, infl: BasicInfluence | None = None) -> pd.DataFrame:
    """R's `dfbetas`: how far each row moves each coefficient, in standard errors.

    >>> from rstep import *
    >>> dfbetas(lm("dist ~ speed", dataset("cars"))).iloc[0].round(3).to_dict()
    {'(Intercept)': 0.094, 'speed': -0.086}
    """
    found = Influence("dfbetas", model, infl)
    return found.labelled(found.coefficient_changes(scaled=True), found.names, fill=0.0)


@abbreviable
def hat(x: MatrixLike, intercept: bool = True) -> np.ndarray:
    """R's `hat`: the leverages of the rows of a matrix, to which a column of ones is added unless told otherwise.

    >>> from rstep import *
    >>> hat([1, 2, 3]).round(3).tolist()
    [0.833, 0.333, 0.833]
    """
    columns = number_columns("x", x)
    if not columns or not np.isfinite(columns).all() or not len(columns[0]):
        raise DataError("x must have rows and columns, and no missing or infinite value")
    if intercept:
        columns = [np.ones(len(columns[0])), *(column - column.mean() for column in columns)]
    matrix = np.array(columns).T
    with one_blas_thread.for_cells(matrix.size):
        parts = decompose(matrix, TOLERANCE)
        basis = parts.multiply(np.eye(len(matrix), parts.rank, order="F"), transposed=False)
    return np.einsum("ij,ij->i", basis, basis)


@abbreviable
def lm_influence(model: LikelihoodFit, do_coef: bool = True) -> BasicInfluence:
    """R's `lm.influence` and `influence`: `hat`, `coefficients` (as `dfbeta`), `sigma` and `wt_res`.

    >>> from rstep import *
    >>> round(float(lm_influence(lm("dist ~ speed", dataset("cars"))).sigma.min()), 2)
    14.1
    """
    found = Influence("lm_influence", model)
    kind = BasicInfluence if found.is_linear else GeneralizedInfluence
    return kind(
        found.labelled(found.hat, fill=0.0),
        found.labelled(found.coefficient_changes(scaled=False), found.names, fill=0.0) if do_coef else None,
        found.labelled(found.sigma, fill=found.overall_sigma),
        found.labelled(found.deviance.copy()),
        found.labelled(found.pearson.copy()),
    )


influence = lm_influence


# MASS's names.
stdres = rstandard
studres = rstudent
