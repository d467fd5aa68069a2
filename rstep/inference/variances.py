"""Tests that samples have one variance, and Welch's comparison of means where they do not."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, number, probability
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.display.report import AnovaTable
from rstep.errors import ArgumentError, DataError
from rstep.formula.terms import Formula
from rstep.formula.values import categories
from rstep.generics import as_fit
from rstep.inference.groups import (
    factor_beside,
    formula_frame,
    moments,
    one_or_two,
    several,
    split_by,
)
from rstep.inference.htest import (
    SIDES,
    HypothesisTest,
    NamedNumber,
    chi_squared_test,
    f_test,
    sample_of,
    sided,
)
from rstep.language.caller import argument_texts
from rstep.models.inputs import FormulaLike, NaAction
from rstep.models.linear import LinearFit


def _variances(function: str, samples: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's mean, its variance, and the degrees of freedom of that."""
    if min(map(len, samples)) < 2:
        raise DataError(f"{function}() needs at least two values in each sample")
    sizes, means, squares = moments(samples)
    return means, squares / (sizes - 1), sizes - 1


def _of_fits(fits: Sequence[LinearFit]) -> tuple[np.ndarray, np.ndarray]:
    return np.array([fit.dispersion for fit in fits]), np.array([float(fit.df_residual) for fit in fits])


def _refuse_constant(variances: np.ndarray) -> None:
    if not (variances > 0).all():
        raise DataError("the values of a sample are all equal, so its variance is 0")


@abbreviable
def var_test(
    x: VectorLike | Formula | LinearFit | None = None,
    y: VectorLike | DataLike | LinearFit | None = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `var.test`: the F test of the variances of two samples, of two `lm` fits, or of "y ~ group".

    >>> from rstep import *
    >>> round(var_test("mpg ~ am", dataset("mtcars")).p_value, 4)
    0.0669
    """
    side = choose("alternative", alternative, list(SIDES))
    level = probability("conf_level", conf_level)
    if isinstance(x, LinearFit) and isinstance(y, LinearFit):
        variances, dfs = _of_fits([x, y])
        named = " and ".join(argument_texts("var_test", x=x, y=y).values())
    else:
        samples, _, named = one_or_two("var.test", x, y, False, formula, data, subset, na_action)
        if len(samples) != 2:
            raise ArgumentError("var_test() needs two samples")
        _, variances, dfs = _variances("var_test", samples)
    _refuse_constant(variances[1:])
    estimate = float(variances[0] / variances[1])
    statistic = estimate / number("ratio", ratio, 1e-300)
    tail = (1 - level) / (2 if side == "two.sided" else 1)
    low = 0.0 if side == "less" else estimate / special.fdtri(*dfs, 1 - tail)
    high = math.inf if side == "greater" else estimate / special.fdtri(*dfs, tail)
    return HypothesisTest(
        method="F test to compare two variances",
        statistic=NamedNumber.of("F", statistic),
        parameter=pd.Series(dfs, pd.Index(["num df", "denom df"])),
        p_value=sided(side, special.fdtr(*dfs, statistic), special.fdtrc(*dfs, statistic)),
        alternative=side,
        null_value=NamedNumber.of("ratio of variances", ratio),
        estimates={"ratio of variances": estimate},
        bounds=(low, high),
        conf_level=level,
        data=named,
    )


@abbreviable
def bartlett_test(
    x: MatrixLike | Formula | None = None,
    g: VectorLike | DataLike | None = None,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `bartlett.test`, for "y ~ group", for values and their groups, or for a list of samples.

    >>> from rstep import *
    >>> round(bartlett_test("weight ~ group", dataset("PlantGrowth")).p_value, 4)
    0.2371
    """
    samples, _, named = several("bartlett.test", x, g, formula, data, subset, na_action)
    _, variances, dfs = _variances("bartlett_test", samples)
    _refuse_constant(variances)
    correction = 1 + (np.sum(1 / dfs) - 1 / dfs.sum()) / (3 * (len(dfs) - 1))
    statistic = dfs @ np.log(dfs @ variances / dfs.sum() / variances) / correction
    method = "Bartlett test of homogeneity of variances"
    return chi_squared_test(method, "Bartlett's K-squared", statistic, len(dfs) - 1, named)


def between_and_within(samples: Sequence[np.ndarray]) -> tuple[float, float]:
    """The two sums of squares of a one-way analysis of variance."""
    sizes, means, squares = moments(samples)
    return float(sizes @ (means - sizes @ means / sizes.sum()) ** 2), float(squares.sum())


def _one_way(samples: Sequence[np.ndarray], named: str) -> HypothesisTest:
    between, within = between_and_within(samples)
    if not within:
        raise DataError("the values do not vary within any group")
    above = len(samples) - 1
    below = sum(map(len, samples)) - len(samples)
    dfs = {"num df": float(above), "denom df": float(below)}
    return f_test("One-way analysis of means", "F", (between / above) / (within / below), dfs, named)


@abbreviable
def oneway_test(
    formula: FormulaLike,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    var_equal: bool = False,
) -> HypothesisTest:
    """R's `oneway.test`: whether groups have one mean, by Welch's test unless `var_equal`.

    >>> from rstep import *
    >>> round(oneway_test("weight ~ group", dataset("PlantGrowth")).p_value, 4)
    0.0174
    """
    samples, _, named = several("oneway.test", None, None, formula, data, subset, na_action, " and ")
    if var_equal:
        return _one_way(samples, named)
    means, variances, dfs = _variances("oneway_test", samples)
    _refuse_constant(variances)
    count = len(samples)
    weights = (dfs + 1) / variances
    unevenness = np.sum((1 - weights / weights.sum()) ** 2 / dfs) / (count**2 - 1)
    statistic = weights @ (means - weights @ means / weights.sum()) ** 2 / (count - 1)
    statistic /= 1 + 2 * (count - 2) * unevenness
    method = "One-way analysis of means (not assuming equal variances)"
    return f_test(method, "F", statistic, {"num df": count - 1, "denom df": 1 / (3 * unevenness)}, named)


def _cells(y: object, group: object, data: DataLike | None) -> list[np.ndarray]:
    """The response within each combination of the factors of a fit or a formula, or within each group."""
    fit = as_fit(y)
    if isinstance(fit, LinearFit) and (group is not None or data is not None):
        raise ArgumentError("a fit has its own groups and data")
    frame = (
        fit.frame
        if isinstance(fit, LinearFit)
        else formula_frame("leveneTest", y, group, None, data, None, None)
    )
    if frame is None:
        values = sample_of("y", y)
        return split_by(values, factor_beside("group", group, y, len(values)).codes)[0]
    codes = np.zeros(len(frame), dtype=np.int64)
    for label in dict.fromkeys(label for term in frame.terms.terms for label in term):
        if label not in frame.contrasts:
            raise DataError(f"leveneTest() compares groups, but {label} is numeric; write factor({label})")
        factor = categories(frame.variables[label])
        codes = pd.factorize(codes * len(factor.levels) + factor.codes)[0]
    return split_by(frame.response, codes)[0]


@abbreviable
def leveneTest(
    y: VectorLike | Formula | LinearFit,
    group: VectorLike | DataLike | None = None,
    center: str | Callable[..., float] | None = None,
    *,
    data: DataLike | None = None,
    **settings: object,
) -> AnovaTable:
    """car's `leveneTest`: an analysis of variance of the distances from each group's median.

    `y` is values beside their `group`, a formula of factors, or its fit. `center` may be "mean" or a function,
    which is given the other arguments.

    >>> from rstep import *
    >>> leveneTest("weight ~ group", dataset("PlantGrowth"))["F value"].round(3).tolist()[0]
    1.119
    """
    samples = _cells(y, group, data)
    if len(samples) < 2:
        raise DataError("leveneTest() needs at least two groups")
    if not callable(center) and settings:
        raise ArgumentError(f"{next(iter(settings))} would go to center, which is not a function")
    if callable(center):
        middles = [float(center(each, **settings)) for each in samples]
    else:
        is_mean = choose("center", center or "median", ["median", "mean"]) == "mean"
        middles = [each.mean() if is_mean else np.median(each) for each in samples]
    test = _one_way([abs(each - middle) for each, middle in zip(samples, middles, strict=True)], "")
    words = "median" if center is None else argument_texts("leveneTest", center=center)["center"]
    words += "".join(f": {value}" for value in settings.values())
    columns = {
        "Df": list(np.asarray(test.parameter)),
        "F value": [test.statistic, None],
        "Pr(>F)": [test.p_value, None],
    }
    return AnovaTable(
        f"Levene's Test for Homogeneity of Variance (center = {words})", ["group", " "], columns
    )
