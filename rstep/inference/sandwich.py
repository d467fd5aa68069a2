"""Covariances that allow for unequal variances, and the coefficient tests that use them."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, abbreviable_beside, choose, number
from rstep.display.numbers import nan_as_na
from rstep.display.options import report_digits
from rstep.display.report import AnovaTable
from rstep.display.statistics import coefficient_text
from rstep.errors import ArgumentError, warn
from rstep.generics import coef, confint, vcov
from rstep.models.accessors import require
from rstep.models.coefficients import (
    Chosen,
    CoefficientTable,
    labelled_square,
    refuse_aliased,
    wald_intervals,
)
from rstep.models.leverage import Leverage
from rstep.models.linear import LikelihoodFit, LinearFit

# A covariance matrix, or a function of the fit that gives one.
Covariance: TypeAlias = pd.DataFrame | np.ndarray | Callable[..., pd.DataFrame | np.ndarray]

TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")


def _correction(found: Leverage, kind: str) -> float | np.ndarray:
    """The factor on each squared residual (MacKinnon and White 1985; Cribari-Neto and others 2004-2011)."""
    fit = found.fit
    if kind in ("HC", "HC0", "HC1"):
        return 1.0 if kind != "HC1" else fit.nobs / fit.df_residual if fit.df_residual else math.nan
    if (exact := found.hat == 1).any():
        warn(f"row {found.index[exact.argmax()]} has leverage 1, so the {kind} covariance is undefined")
    if kind in ("HC2", "HC3"):
        return found.inflation if kind == "HC2" else found.inflation**2
    relative = found.hat * (fit.nobs / fit.rank)
    if kind == "HC4":
        return found.inflation ** np.minimum(4, relative)
    if kind == "HC4m":
        return found.inflation ** (np.minimum(1, relative) + np.minimum(1.5, relative))
    return found.inflation ** (np.minimum(relative, max(4, 0.7 * relative.max())) / 2)


def _sandwich(found: Leverage, kind: str) -> pd.DataFrame:
    fit = found.fit
    root = found.fit.solution.root
    spread = np.zeros(len(fit.frame))
    spread[found.used] = found.scores * np.sqrt(_correction(found, kind))
    meat = np.zeros((fit.rank, fit.rank))
    for rows, slab in fit.design.slabs():
        scores = root.T @ slab.T
        scores *= spread[rows]
        meat += scores @ scores.T
    return labelled_square(fit, root @ meat @ root.T, complete=False)


@abbreviable
def vcovHC(x: LikelihoodFit, type: str = "HC3") -> pd.DataFrame:
    """sandwich's `vcovHC`: a heteroskedasticity-consistent covariance of the coefficients.

    `type` is "HC0" (White's) to "HC5", "HC4m", or "const" for the usual covariance.

    >>> from rstep import *
    >>> print(vcovHC(lm("dist ~ speed", dataset("cars"))).loc["speed", "speed"].round(4))
    0.1828
    """
    x = require("vcovHC", x, LikelihoodFit)
    found = Leverage(x)
    kind = choose("type", type, TYPES)
    if kind == "const":
        if found.weights is not None and np.ptp(found.weights) > 0:
            warn('type="const" gives vcov(fit); R would mix weighted and unweighted sums')
        return vcov(x, complete=False)
    if x.nobs < len(x.frame):
        warn("rows of weight zero are left out; R would count them, and give too small a covariance")
    return _sandwich(found, kind)


@abbreviable
def hccm(model: LinearFit, type: str = "hc3", singular_ok: bool = True) -> pd.DataFrame:
    """car's `hccm`: the covariance of `vcovHC`, with `type` from "hc0" to "hc4".

    >>> from rstep import *
    >>> print(hccm(lm("dist ~ speed", dataset("cars")), "hc0").loc["speed", "speed"].round(4))
    0.1589
    """
    found = Leverage(require("hccm", model, LinearFit))
    if not singular_ok:
        refuse_aliased("hccm()", found.fit, "pass singular_ok=True to leave it out")
    return _sandwich(found, choose("type", type, ["hc3", "hc0", "hc1", "hc2", "hc4"]).upper())


def given_covariance(fit: LikelihoodFit, given: Covariance | None, **settings: object) -> np.ndarray:
    """rank × rank, from a matrix, a function of the fit and `settings`, or None for the usual one."""
    if settings and not callable(given):
        raise ArgumentError(f"{next(iter(settings))} would go to a covariance function, but vcov is not one")
    matrix = vcov(fit) if given is None else given(fit, **settings) if callable(given) else given
    kept = fit.solution.kept
    names = [fit.design.names[j] for j in kept]
    if isinstance(matrix, pd.DataFrame) and not isinstance(matrix.columns, pd.RangeIndex):
        if absent := [name for name in names if name not in matrix.columns or name not in matrix.index]:
            raise ArgumentError(f"vcov has no entry for the coefficient {absent[0]}")
        if list(matrix.columns) != list(fit.design.names) and list(matrix.columns) != names:
            matrix = matrix.loc[names, names]
    values = matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else np.asarray(matrix)
    if values.dtype.kind not in "fiu" or values.shape not in ((fit.rank,) * 2, (fit.design.width,) * 2):
        raise ArgumentError(f"vcov must be a {fit.rank} × {fit.rank} matrix, or a function such as vcovHC")
    return (values if len(values) == fit.rank else values[np.ix_(kept, kept)]).astype(float)


class CoefficientTests(AnovaTable):
    """What `coeftest` returns; `df` is None for z tests."""

    description = "a table of coefficient tests"
    r_class = ("coeftest",)

    def __init__(self, fit: LikelihoodFit, errors: np.ndarray, df: float | None, rows: np.ndarray) -> None:
        tests = CoefficientTable([fit.design.names[j] for j in rows], fit.estimates[rows], errors[rows], df)
        columns = {name: nan_as_na(column) for name, column in tests.columns.items()}
        super().__init__(f"\n{'z' if df is None else 't'} test of coefficients:\n", tests.names, columns)
        self.fit = fit
        self.errors = errors
        self.df = df

    def __repr__(self) -> str:
        return f"{self.heading}\n{coefficient_text(list(map(str, self._rows)), self._columns, report_digits(2))}\n"


@abbreviable_beside()
def coeftest(
    x: LikelihoodFit, vcov_: Covariance | None = None, df: float | None = None, **settings: object
) -> CoefficientTests:
    """lmtest's `coeftest`: the coefficients' tests under the covariance `vcov`, a matrix or a function.

    Further arguments go to that function. `df=np.inf`, the default for a glm, gives z tests.

    >>> from rstep import *
    >>> tests = coeftest(lm("dist ~ speed", dataset("cars")), vcov=vcovHC, type="HC1")
    >>> tests["Std. Error"].round(3).tolist()
    [5.656, 0.407]
    """
    fit = require("coeftest", x, LikelihoodFit)
    variances = given_covariance(fit, vcov_, **settings).diagonal()
    if (variances < 0).any():
        raise ArgumentError("vcov has a negative variance")
    errors = np.full(fit.design.width, np.nan)
    errors[fit.solution.kept] = np.sqrt(variances)
    if df is None:
        df = fit.wald_df
    degrees = None if df == math.inf else number("df", df, 0) or None
    return CoefficientTests(
        fit, errors, degrees, np.arange(len(errors)) if vcov_ is None else fit.solution.kept
    )


@confint.register
def _confint(object: CoefficientTests, parm: Chosen | None = None, level: float = 0.95) -> pd.DataFrame:
    table = wald_intervals(object.fit, object.errors, object.df, parm, level)
    return table if len(object._rows) == len(object.errors) else table[table.index.isin(object._rows)]


@coef.register
def _coef(object: CoefficientTests) -> pd.Series:
    return object["Estimate"].rename(None)


@abbreviable_beside()
def coefci(
    x: LikelihoodFit,
    parm: Chosen | None = None,
    level: float = 0.95,
    vcov_: Covariance | None = None,
    df: float | None = None,
    **settings: object,
) -> pd.DataFrame:
    """lmtest's `coefci`: the Wald intervals that go with `coeftest`.

    >>> from rstep import *
    >>> coefci(lm("dist ~ speed", dataset("cars")), "speed", vcov=vcovHC).round(2)
           2.5 %  97.5 %
    speed   3.07    4.79
    """
    return confint(coeftest(require("coefci", x, LikelihoodFit), vcov_, df, **settings), parm, level)
