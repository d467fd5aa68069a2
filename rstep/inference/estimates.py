"""car's tables of estimates: side by side, with their intervals, and of functions of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, number, whole_number
from rstep.base.alignment import in_order_of
from rstep.display.cells import stripped
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.p_values import format_p_values
from rstep.display.report import AnovaTable, Report
from rstep.display.statistics import statistics_text
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError
from rstep.formula.evaluate import Evaluator
from rstep.formula.names import Names
from rstep.formula.source import new_source
from rstep.generics import coef, vcov
from rstep.inference.htest import (
    sample_of,
)
from rstep.inference.intervals import confint
from rstep.inference.sandwich import Covariance, coefci, given_covariance
from rstep.language.caller import Caller, argument_texts
from rstep.language.deparse import one_line
from rstep.language.parse import parse
from rstep.language.syntax import names_in
from rstep.models.accessors import require
from rstep.models.coefficients import Chosen, chosen_coefficients, critical_value, interval_columns
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit


def _errors(fit: Fit) -> pd.Series:
    covariance = vcov(fit)
    return pd.Series(np.sqrt(covariance.to_numpy().diagonal()), covariance.index)


@dataclass(frozen=True, eq=False, repr=False)
class CoefficientComparison(Report):
    """`estimates` and `errors` have a row for each coefficient and a column for each model."""

    calls: list[str]
    estimates: pd.DataFrame
    errors: pd.DataFrame | None
    zvals: bool
    pvals: bool
    digits: int

    description = "a comparison of coefficients"

    @property
    def table(self) -> pd.DataFrame:
        """Each model's estimates, and beside them their standard errors."""
        if self.errors is None:
            return self.estimates.copy()
        columns: dict[str, pd.Series] = {}
        for place, model in enumerate(self.estimates, start=1):
            columns |= {f"Est. {place}": self.estimates[model], f"SE {place}": self.errors[model]}
        return pd.DataFrame(columns)

    def _rows(self) -> list[tuple[str, list[str]]]:
        def written(values: np.ndarray) -> list[str]:
            cells = nan_as_na(values)
            return stripped(cells, format_numbers(cells, self.digits))

        if self.errors is None:
            return [(name, written(row.to_numpy())) for name, row in self.estimates.iterrows()]
        count = self.estimates.shape[1]
        ratios = (self.estimates / self.errors).to_numpy()
        tails = nan_as_na(2 * special.ndtr(-abs(ratios.ravel())))
        p_values = stripped(tails, format_p_values(tails, max(self.digits - 1, 1)))
        rows = []
        for i, name in enumerate(self.estimates.index):
            texts = written(np.concatenate([self.estimates.iloc[i], self.errors.iloc[i]]))
            rows += [(name, texts[:count]), ("SE", texts[count:])]
            if self.zvals:
                rows.append(("z", written(np.round(ratios[i], self.digits - 1))))
            if self.pvals:
                rows.append(("Pr(>|z|)", p_values[i * count : (i + 1) * count]))
            rows.append(("", [""] * count))
        return rows

    def __repr__(self) -> str:
        names, cells = zip(*self._rows(), strict=True)
        calls = "".join(f"{place}: {call}\n" for place, call in enumerate(self.calls, start=1))
        heading = f"Calls:\n{calls}\n" if calls else ""
        return heading + matrix_text(names, list(self.estimates), list(zip(*cells, strict=True)))


@abbreviable
def compareCoefs(
    *models: Fit, se: bool = True, zvals: bool = False, pvals: bool = False, digits: int = 3
) -> CoefficientComparison:
    """car's `compareCoefs`: the coefficients of several fits side by side, with their standard errors.

    >>> from rstep import *
    >>> compareCoefs(lm("mpg ~ wt", dataset("mtcars")), lm("mpg ~ wt + hp", dataset("mtcars"))).table.shape
    (3, 4)
    """
    fits = [require("compareCoefs", each, Fit) for each in models]
    if not fits or (not se and (zvals or pvals)):
        raise ArgumentError("compareCoefs() needs a fit or more, and se=True for zvals and pvals")
    titles = [f"Model {place}" for place in range(1, len(fits) + 1)]
    estimates = pd.concat(map(coef, fits), axis=1, keys=titles, sort=False)
    errors = (
        pd.concat(map(_errors, fits), axis=1, keys=titles, sort=False).reindex(estimates.index)
        if se
        else None
    )
    calls = [repr(fit.call) for fit in fits]
    return CoefficientComparison(
        calls, estimates, errors, zvals, pvals, whole_number("digits", digits, 1, 15)
    )


@abbreviable
def Confint(
    object: LikelihoodFit,
    estimate: bool = True,
    parm: Chosen | None = None,
    level: float = 0.95,
    vcov_: Covariance | None = None,
    exponentiate: bool = False,
    silent: bool = False,
) -> pd.DataFrame:
    """car's `Confint`: `confint` with the estimates, or Wald intervals under the covariance `vcov_`.

    >>> from rstep import *
    >>> Confint(lm("dist ~ speed", dataset("cars"))).loc["speed"].round(2).tolist()
    [3.93, 3.1, 4.77]
    """
    fit = require("Confint", object, LikelihoodFit)
    table = confint(fit, parm, level) if vcov_ is None else coefci(fit, parm, level, vcov_)
    if isinstance(table, pd.Series):
        table = confint(fit, None, level).iloc[chosen_coefficients(fit, parm)]
    if estimate:
        table.insert(0, "Estimate", coef(fit))
    if vcov_ is not None and not silent:
        print("Standard errors computed by", argument_texts("Confint", vcov_=vcov_)["vcov_"])
    if exponentiate and not silent:
        print("\nExponentiated Coefficients and Confidence Bounds")
    return np.exp(table) if exponentiate else table


class DeltaTable(AnovaTable):
    description = "a delta-method estimate"

    def __repr__(self) -> str:
        titles = list(self._columns)
        is_tested = "z value" in titles
        estimates = titles[:-2] if is_tested else titles[:-1]
        tests = titles[-2:-1] if is_tested else titles[-1:]
        return statistics_text(list(map(str, self._rows)), self._columns, report_digits(2), estimates, tests)


def _slopes(function: Callable[[np.ndarray], float], point: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Central differences of the fourth order, in steps that are small beside each estimate and its error."""
    steps = 1e-3 * np.where((point != 0) & (abs(point) < errors), abs(point), errors)
    steps = np.maximum(steps, 1e-7 * abs(point))
    slopes = np.zeros(len(point))
    for j in np.flatnonzero(steps):
        shift = np.where(np.arange(len(point)) == j, steps[j], 0)
        near, far = (function(point + k * shift) - function(point - k * shift) for k in (1, 2))
        slopes[j] = (8 * near - far) / (12 * steps[j])
    return slopes


@abbreviable
def deltaMethod(
    object: LikelihoodFit | pd.Series | Mapping[str, float],
    g_: str,
    vcov_: Covariance | None = None,
    parameterNames: Sequence[str] | None = None,
    *,
    func: str | None = None,
    constants: Mapping[str, float] | None = None,
    level: float = 0.95,
    rhs: float | None = None,
) -> DeltaTable:
    """car's `deltaMethod`: the estimate and standard error of `g_`, an R expression in the coefficients.

    `object` is a fit, or named estimates with their covariance `vcov_`. `rhs` adds a test of that value.

    >>> from rstep import *
    >>> deltaMethod(lm("dist ~ speed", dataset("cars")), "-Intercept/speed")["SE"].round(3).tolist()
    [1.28]
    """
    if isinstance(object, pd.Series | Mapping):
        estimates = pd.Series(object, dtype=float)
        if isinstance(vcov_, pd.DataFrame):
            vcov_ = in_order_of(estimates.index, in_order_of(estimates.index, vcov_).T).T
        covariance = np.atleast_2d(np.asarray(vcov_, dtype=float))
        if vcov_ is None or covariance.shape != (len(estimates),) * 2:
            raise ArgumentError("estimates need vcov_, a matrix with a row and a column for each")
    else:
        fit = require("deltaMethod", object, LikelihoodFit)
        estimates = coef(fit)
        covariance = np.zeros((len(estimates),) * 2)
        covariance[np.ix_(fit.solution.kept, fit.solution.kept)] = given_covariance(fit, vcov_)
    names = list(estimates.index if parameterNames is None else np.ravel(parameterNames))
    if len(names) != len(estimates):
        raise ArgumentError(f"parameterNames must have {len(estimates)} names, one for each coefficient")
    names = [str(name).replace("(Intercept)", "Intercept").replace("`", "") for name in names]
    node = parse(g_.replace("`(Intercept)`", "Intercept"))
    used = [place for place, name in enumerate(names) if name in set(names_in(node))]
    point = estimates.to_numpy()[used]
    if not used or np.isnan(point).any():
        raise ArgumentError(f"g_ must use some of the estimated coefficients, which are {', '.join(names)}")

    caller = Caller()

    def value(at: np.ndarray) -> float:
        variables = {
            **(constants or {}),
            **{names[place]: float(each) for place, each in zip(used, at, strict=True)},
        }
        source = new_source(None).with_variables(variables)
        found = sample_of("g_", Evaluator(Names(source, caller)).value(node))
        if len(found) != 1:
            raise ArgumentError(f"g_ must give one number, not {len(found):,}")
        return float(found[0])

    covariance = covariance[np.ix_(used, used)]
    slopes = _slopes(value, point, np.sqrt(np.diag(covariance)))
    centre = value(point)
    error = math.sqrt(slopes @ covariance @ slopes)
    reach = critical_value(level, None) * error
    row = {"Estimate": centre, "SE": error} | dict(
        zip(interval_columns(level), (centre - reach, centre + reach), strict=True)
    )
    if rhs is not None:
        ratio = (centre - number("rhs", rhs)) / error
        row |= {"Hypothesis": rhs, "z value": ratio, "Pr(>|z|)": 2 * special.ndtr(-abs(ratio))}
    return DeltaTable("", [func or one_line(node)], {name: [cell] for name, cell in row.items()})
