"""`powerTransform`: the powers that bring responses nearest to normal errors, and their tests."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, abbreviable_beside
from rstep.base.convert import as_value
from rstep.base.printing import value_text
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.diagnostics.power_families import FAMILIES
from rstep.diagnostics.responses import Responses, checked_family, model_responses, responses_of
from rstep.display.numbers import format_number, format_numbers
from rstep.display.options import settings
from rstep.display.p_values import format_p_values
from rstep.display.report import AnovaTable, Report
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, ModelError
from rstep.formula.terms import Formula
from rstep.generics import as_fit, coef, summary, vcov
from rstep.inference.htest import (
    number_columns,
    sample_of,
)
from rstep.language.caller import argument_texts
from rstep.models.accessors import require
from rstep.models.components import Components
from rstep.models.fit import Fit
from rstep.models.inputs import FormulaLike
from rstep.models.linear import LinearFit
from rstep.numerics.differences import central_differences

# A power is rounded to the first of these that lies in its Wald interval.
FAMILIAR_POWERS = (1, 0, -1, 0.5, 0.33, -0.5, -0.33, 2, -2)
WALD_REACH = 1.96
STEP = 1e-4


@dataclass(frozen=True, eq=False, repr=False)
class PowerEstimate(Components):
    """`lambda_` has the powers, `invHess` their covariance, and `value` is minus the log-likelihood."""

    lambda_: pd.Series
    invHess: pd.DataFrame
    value: float
    family: str
    responses: Responses

    description = "an estimated transformation"
    components = ("value", "lambda_", "roundlam", "invHess", "family")
    internals = ("responses",)
    r_class = ("powerTransform",)

    @property
    def table(self) -> pd.DataFrame:
        reach = WALD_REACH * np.sqrt(np.diag(self.invHess))
        rounded = [
            next((each for each in FAMILIAR_POWERS if abs(each - power) < limit), power)
            for power, limit in zip(self.lambda_, reach, strict=True)
        ]
        columns = {"Est Power": self.lambda_, "Rounded Pwr": np.array(rounded, dtype=float)}
        return pd.DataFrame(
            columns | {"Wald Lwr Bnd": self.lambda_ - reach, "Wald Upr Bnd": self.lambda_ + reach}
        )

    @property
    def roundlam(self) -> pd.Series:
        return self.table["Rounded Pwr"].rename(None)

    def __repr__(self) -> str:
        noun = "parameter" if len(self.lambda_) == 1 else "parameters"
        return f"Estimated transformation {noun} \n{value_text(as_value(self.lambda_))}"


@abbreviable_beside("subset", "weights", "na_action", closed=True)
def powerTransform(
    object: LinearFit | FormulaLike | MatrixLike,
    data: DataLike | None = None,
    *,
    family: str = "bcPower",
    **fitting: Any,
) -> PowerEstimate:
    """car's `powerTransform`: the powers that make a model's responses, or the columns of data, most nearly normal.

    `family` is "bcPower" or "yjPower". `summary` of the result has intervals and tests.

    >>> from rstep import *
    >>> coef(powerTransform(lm("dist ~ speed", dataset("cars")))).round(3).tolist()
    [0.431]
    """
    from scipy.optimize import minimize

    fitting |= {} if data is None else {"data": data}
    if isinstance(as_fit(object), str | Formula | Fit):
        responses = model_responses("powerTransform", object, fitting)
    elif fitting:
        raise ArgumentError(f"{next(iter(fitting))} goes with a formula")
    else:
        values = np.column_stack(number_columns("object", object))
        names = [f"Y{place + 1}" for place in range(values.shape[1])]
        if isinstance(object, pd.DataFrame):
            names = list(map(str, object.columns))
        elif len(names) == 1:
            names = [argument_texts("powerTransform", object=object)["object"]]
        responses = responses_of(values, names, np.ones((len(values), 1)), None)
    chosen = checked_family(family, responses)
    steps = np.full(len(responses.names), STEP)

    def loss(powers: np.ndarray) -> float:
        height = responses.log_likelihood(chosen, powers)
        return -height if math.isfinite(height) else math.inf

    def slopes(powers: np.ndarray) -> np.ndarray:
        return central_differences(loss, powers, steps)

    with np.errstate(all="ignore"):
        powers = minimize(loss, np.full(len(responses.names), 0.5), jac=slopes, method="BFGS").x
        curvature = central_differences(slopes, powers, 10 * steps)
    if not np.isfinite(curvature).all() or np.linalg.eigvalsh(curvature).min() <= 0:
        raise ModelError(
            "the likelihood has no clear maximum; the responses may be collinear or fitted exactly"
        )
    covariance = np.linalg.inv(curvature)
    powers = powers - covariance @ slopes(powers)
    names = responses.names
    return PowerEstimate(
        pd.Series(powers, names), pd.DataFrame(covariance, names, names), loss(powers), chosen.name, responses
    )


@coef.register
def _coef(object: PowerEstimate, round: bool = False) -> pd.Series:
    return object.roundlam if round else object.lambda_.copy()


@vcov.register
def _vcov(object: PowerEstimate) -> pd.DataFrame:
    return object.invHess.copy()


class PowerTest(AnovaTable):
    description = "a test of powers"

    def __repr__(self) -> str:
        statistic, df, tail = self._columns.values()
        cells = [
            format_numbers(statistic),
            format_numbers(df),
            format_p_values(tail, max(1, settings.digits - 2)),
        ]
        return matrix_text(list(map(str, self._rows)), list(self._columns), cells)


@abbreviable
def testTransform(object: PowerEstimate, lambda_: VectorLike = 1) -> PowerTest:
    """car's `testTransform`: the likelihood ratio test that the powers are `lambda_`.

    >>> from rstep import *
    >>> testTransform(powerTransform(dataset("cars")), 0.5)["df"].tolist()
    [2.0]
    """
    estimate = require("testTransform", object, PowerEstimate)
    count = len(estimate.lambda_)
    powers = sample_of("lambda_", lambda_)
    if len(powers) not in (1, count):
        raise ArgumentError(f"lambda_ must have one power, or one for each of the {count} responses")
    powers = np.resize(powers, count)
    statistic = max(
        0, -2 * (estimate.value + estimate.responses.log_likelihood(FAMILIES[estimate.family], powers))
    )
    label = f"LR test, lambda = ({' '.join(format_number(round(each, 2)) for each in powers)})"
    return PowerTest(
        "", [label], {"LRT": [statistic], "df": [count], "pval": [special.chdtrc(count, statistic)]}
    )


@dataclass(frozen=True, eq=False, repr=False)
class PowerSummary(Report):
    """`result` has the estimates, and `tests` those of logarithms and, for Box-Cox powers, of no change."""

    family: str
    result: pd.DataFrame
    tests: list[PowerTest]

    description = "the summary of an estimated transformation"

    @property
    def table(self) -> pd.DataFrame:
        return self.result

    def __repr__(self) -> str:
        is_single = len(self.result) == 1
        cells = [
            format_numbers(column.round(2 if name == "Rounded Pwr" else 4).tolist())
            for name, column in self.result.items()
        ]
        title = "Transformation to Normality" if is_single else "Transformations to Multinormality"
        lines = [
            f"{self.family} {title} ",
            matrix_text(list(self.result.index), list(self.result), cells),
            "",
        ]
        subject = "parameter is" if is_single else "parameters are"
        zero = f"Likelihood ratio test that transformation {subject} equal to 0"
        if len(self.tests) == 1:
            return "\n".join([*lines, f" {zero}", repr(self.tests[0])])
        lines += [
            zero,
            " (log transformation)" if is_single else " (all log transformations)",
            repr(self.tests[0]),
            "",
        ]
        lines.append(
            f"Likelihood ratio test that no {'transformation is' if is_single else 'transformations are'} needed"
        )
        return "\n".join([*lines, repr(self.tests[1])])


@summary.register
def _summary(object: PowerEstimate) -> PowerSummary:
    powers = (0, 1) if object.family == "bcPower" else (0,)
    return PowerSummary(object.family, object.table, [testTransform(object, each) for each in powers])
