"""Nonlinear least squares by the Gauss-Newton method (Bates and Watts 1988, chapters 2 and 3)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, number, whole_number
from rstep.base.distributions.law import numbers_in
from rstep.base.types import DataLike, InData
from rstep.base.values import doubles
from rstep.display.numbers import format_number, format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.report import AnovaTable
from rstep.display.statistics import coefficient_text
from rstep.display.tables import vector_text
from rstep.errors import ArgumentError, DataError, FormulaError, ModelError, quietly, warn
from rstep.formula.evaluate import Evaluator
from rstep.formula.frame import ModelFrame
from rstep.formula.names import Names
from rstep.formula.newdata import new_frame
from rstep.formula.source import new_source, same_data
from rstep.formula.terms import Formula, functions_in
from rstep.generics import anova, coef, confint, fitted, predict, residuals, summary, vcov
from rstep.language.caller import Caller
from rstep.language.deparse import one_line
from rstep.language.parse import parse
from rstep.language.syntax import Name, Node, names_in
from rstep.models.call import Call, record_call
from rstep.models.coefficients import (
    Chosen,
    CoefficientTable,
    chosen_places,
    critical_value,
    interval_columns,
)
from rstep.models.components import Components
from rstep.models.fit import Fit, missingness_text
from rstep.models.inputs import FormulaLike, NaAction
from rstep.models.linear import normal_log_likelihood
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import Solution, solve

RELATIVE_STEP = math.sqrt(np.finfo(float).eps)
# The most strides, each a fifth longer than the last, in search of a limit of an interval.
PROFILE_STEPS = 30


@dataclass(frozen=True, eq=False)
class MeanFunction:
    """The right side of the formula. The frame's terms are the `columns`; the `constants` are the other variables."""

    node: Node
    parameters: list[str]
    columns: list[str]
    constants: dict[str, object]

    def on(self, *frames: ModelFrame) -> Callable[[np.ndarray], np.ndarray]:
        """On the rows of these frames, one after another."""
        count = sum(map(len, frames))
        given = self.constants | {
            name: np.concatenate([frame.numeric(one_line(Name(name))) for frame in frames])
            for name in self.columns
        }

        evaluator = Evaluator(Names(new_source(None).with_variables(given)))

        def means(values: np.ndarray) -> np.ndarray:
            evaluator.parameters = dict(
                zip(self.parameters, map(doubles, values[:, None].copy()), strict=True)
            )
            evaluator.values |= evaluator.parameters
            with quietly():
                cells = numbers_in("the model", evaluator.value(self.node)).cells
            if len(cells) not in (1, count):
                raise ModelError(f"the model gives {len(cells):,} values for {count:,} rows")
            return cells if len(cells) == count else cells.repeat(count)

        return means


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NonlinearFit(Components):
    """`offset` is the relative offset at the end, which measures convergence."""

    call: Call
    frame: ModelFrame
    mean: MeanFunction
    estimates: np.ndarray
    means: np.ndarray
    linearized: Solution
    deviance: float
    iterations: int
    offset: float

    description = "a nonlinear fit"
    components = ("call", "coefficients", "deviance")
    internals = (
        "frame",
        "mean",
        "estimates",
        "means",
        "linearized",
        "observed",
        "residual_scale",
        "convergence_text",
    )
    r_class = ("nls",)
    is_linear = False

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.estimates.copy(), self.mean.parameters)

    @property
    def nobs(self) -> int:
        return len(self.frame) if self.frame.weights is None else int(np.count_nonzero(self.frame.weights))

    @property
    def df_residual(self) -> int:
        return self.nobs - len(self.estimates)

    def residual_scale(self) -> float:
        return math.sqrt(self.deviance / self.df_residual)

    def observed(self, frame: ModelFrame) -> tuple[np.ndarray, np.ndarray | None]:
        return frame.response, frame.weights

    def log_likelihood(self) -> tuple[float, int]:
        return normal_log_likelihood(self.deviance, self.nobs, self.frame.weights), len(self.estimates) + 1

    def convergence_text(self) -> str:
        return (
            f"Number of iterations to convergence: {self.iterations} \n"
            f"Achieved convergence tolerance: {format_number(self.offset, report_digits())}"
        )

    def __repr__(self) -> str:
        data = self.call.shown["data"]
        weighted = "" if self.frame.weights is None or not np.ptp(self.frame.weights) else "weighted "
        cells = format_numbers(self.estimates.tolist(), report_digits())
        return (
            f"Nonlinear regression model\n  model: {self.call.formula!r}\n"
            f"   data: {'parent.frame()' if data is None else one_line(data)}\n"
            f"{vector_text(self.mean.parameters, cells)}\n"
            f" {weighted}residual sum-of-squares: {format_number(self.deviance, report_digits())}\n\n"
            f"{self.convergence_text()}"
        )


@abbreviable
def nls_control(maxiter: int = 50, tol: float = 1e-5, minFactor: float = 1 / 1024) -> dict[str, float]:
    """R's `nls.control`: the most iterations, the relative offset at which to stop, and the shortest step.

    >>> from rstep import *
    >>> nls_control(maxiter=200)["maxiter"]
    200
    """
    return {
        "maxiter": whole_number("maxiter", maxiter, 1, 10**6),
        "tol": number("tol", tol, 0),
        "minFactor": number("minFactor", minFactor, 1e-300, 1),
    }


def _model_of(call: Call, parameters: list[str], caller: Caller) -> tuple[MeanFunction, ModelFrame]:
    formula = call.formula
    names = list(dict.fromkeys(names_in(formula.right)))
    if formula.response is None:
        raise FormulaError('nls() needs a response, as in "y ~ a * exp(b * x)"')
    if unused := [name for name in parameters if name not in names]:
        raise ArgumentError(f"start has {unused[0]}, which the right side of the formula does not")
    evaluator = Evaluator(Names(call.source, caller))
    count = len(evaluator.value(formula.response))
    values = {name: evaluator.value(Name(name)) for name in names if name not in parameters}
    columns = [name for name, value in values.items() if len(value) == count]
    constants = {name: value for name, value in values.items() if name not in columns}
    for name in functions_in(formula.right):
        evaluator.names.find_function(name)
    constants |= {name: kept for name, kept in evaluator.names.variables.items() if callable(kept)}
    right = parse(" + ".join(["1", *(one_line(Name(name)) for name in columns)]))
    frame = call.with_formula(Formula(formula.response, right)).build_frame(caller)
    return MeanFunction(formula.right, parameters, columns, constants), frame


def _linearized(
    means: Callable[[np.ndarray], np.ndarray],
    at: np.ndarray,
    base: np.ndarray,
    y: np.ndarray,
    roots: np.ndarray,
) -> Solution:
    """The regression of the weighted residuals on the derivatives, which are forward differences from `base`."""
    steps = RELATIVE_STEP * np.where(at == 0, 1, abs(at))
    columns = np.array([*map(means, at + np.diag(steps)), y])
    columns -= base
    columns *= roots
    columns[:-1] /= steps[:, None]
    if not np.isfinite(columns).all():
        raise ModelError("the model or its derivative is not finite; try other starting values")
    solution = solve(np.asarray(np.linalg.qr(columns.T, mode="r")))
    if solution.rank < len(at):
        raise ModelError("the gradient is singular: try other starting values, or fewer parameters")
    return solution


@abbreviable
@one_blas_thread
@np.errstate(all="ignore")
def nls(
    formula: FormulaLike,
    data: DataLike | None = None,
    start: Mapping[str, float] | pd.Series | None = None,
    control: Mapping[str, Any] | None = None,
    *,
    subset: InData | None = None,
    weights: InData | None = None,
    na_action: NaAction | None = None,
) -> NonlinearFit:
    """R's `nls`: least squares for a formula whose right side is an expression in the parameters that `start` names.

    >>> from rstep import *
    >>> coef(nls("dist ~ a * speed^b", dataset("cars"), {"a": 1, "b": 1})).round(2).to_dict()
    {'a': 0.59, 'b': 1.55}
    """
    if not isinstance(start, Mapping | pd.Series) or not len(start):
        raise ArgumentError('start must name each parameter with its first value, as in {"a": 1, "b": 0.5}')
    at = np.array([number(f"the start of {name}", value) for name, value in start.items()])
    limits = nls_control(**(control or {}))
    caller = Caller()
    call = record_call(
        "nls",
        caller,
        formula,
        data=data,
        start=start,
        control=control,
        subset=subset,
        weights=weights,
        na_action=na_action,
    )
    mean, frame = _model_of(call, [str(name) for name, _ in start.items()], caller)
    roots = np.ones(len(frame)) if frame.weights is None else np.sqrt(frame.weights)
    if np.count_nonzero(roots) <= len(at):
        raise DataError(f"nls() needs more rows than its {len(at)} parameters")
    means = mean.on(frame)
    current = means(at)
    errors = (frame.response - current) * roots
    noise = np.finfo(float).eps ** 1.5 * np.sum((frame.response * roots) ** 2)
    factor = 1.0
    for iterations in range(int(limits["maxiter"]) + 1):
        solution = _linearized(means, at, current, frame.response, roots)
        deviance = float(errors @ errors)
        offset = float(np.sqrt(np.sum(solution.effects**2) / solution.rss))
        if offset <= limits["tol"] or deviance <= noise:
            return NonlinearFit(
                call=call,
                frame=frame,
                mean=mean,
                estimates=at,
                means=current,
                linearized=solution,
                deviance=deviance,
                iterations=iterations,
                offset=offset,
            )
        while True:
            current = means(at + factor * solution.coefficients)
            errors = (frame.response - current) * roots
            if errors @ errors <= deviance:
                break
            factor /= 2
            if factor < limits["minFactor"]:
                raise ModelError("no step lowers the sum of squares; try other starting values")
        at = at + factor * solution.coefficients
        factor = min(2 * factor, 1)
    raise ModelError(f"nls() has not converged in {limits['maxiter']} iterations; try other starting values")


def _by_row(fit: NonlinearFit, values: pd.Series) -> pd.Series | np.ndarray:
    """R gives these without names."""
    return values.to_numpy() if fit.frame.source.r_rules else values


@coef.register
def _coef(object: NonlinearFit) -> pd.Series:
    return object.coefficients


@vcov.register
def _vcov(object: NonlinearFit) -> pd.DataFrame:
    root = object.linearized.root * object.residual_scale()
    return pd.DataFrame(root @ root.T, object.mean.parameters, object.mean.parameters)


def _profile_limit(fit: NonlinearFit, place: int, reach: float) -> float:
    """The value of one parameter at which, with the others refitted, the t statistic is `reach`; or NaN."""
    from scipy import optimize

    frame = fit.frame
    means = fit.mean.on(frame)
    roots = 1.0 if frame.weights is None else np.sqrt(frame.weights)
    scale = fit.residual_scale()
    errors = np.linalg.norm(fit.linearized.root, axis=1) * scale
    # Parameters are measured from their estimates, in standard errors. Each refit starts from the one before.
    others = np.zeros(len(errors) - 1)

    def excess(shift: float) -> float:
        def scaled_residuals(free: np.ndarray) -> np.ndarray:
            return (
                (frame.response - means(fit.estimates + errors * np.insert(free, place, shift)))
                * roots
                / scale
            )

        if not np.isfinite(found := scaled_residuals(others)).all():
            return math.nan
        if len(others):
            refit = optimize.least_squares(scaled_residuals, others, ftol=1e-12, xtol=1e-12)
            others[:] = refit.x
            found = refit.fun
        return float(found @ found) - fit.df_residual - reach**2

    inside = 0.0
    step = reach / 4
    for _ in range(PROFILE_STEPS):
        gap = excess(inside + step)
        if gap > 0:
            shift = optimize.brentq(excess, inside, inside + step, xtol=1e-9)
            return float(fit.estimates[place] + errors[place] * shift)
        if math.isnan(gap):
            step /= 2
        else:
            inside += step
            step *= 1.2
    return math.nan


@confint.register
@np.errstate(all="ignore")
def _confint(
    object: NonlinearFit, parm: Chosen | None = None, level: float = 0.95
) -> pd.DataFrame | pd.Series:
    chosen = chosen_places(object.mean.parameters, parm, "parameter", "parm")
    reach = critical_value(level, object.df_residual)
    if not object.deviance:
        raise ModelError("the fit is exact, so its parameters have no intervals")
    table = pd.DataFrame(
        [[_profile_limit(object, place, side * reach) for side in (-1, 1)] for place in chosen],
        [object.mean.parameters[place] for place in chosen],
        [title.replace(" ", "") for title in interval_columns(level)],
    )
    if len(unreached := table.index[table.isna().any(axis=1)]):
        warn(f"the profile likelihood of {unreached[0]} is too flat to reach a limit")
    return table.iloc[0] if len(chosen) == 1 and object.frame.source.r_rules else table


@anova.register
def _anova(object: NonlinearFit, *others: NonlinearFit) -> AnovaTable:
    """Each fit against the one before, with the error variance of the larger of the two."""
    if not others or not all(isinstance(each, NonlinearFit) for each in others):
        raise ArgumentError("anova() of a nonlinear fit needs other nonlinear fits to compare it with")
    fits = [object, *others]
    for fit in others:
        if not all(map(same_data, fit.observed(fit.frame), object.observed(object.frame))):
            raise ModelError(
                "the models differ in their rows, responses or weights, so they cannot be compared"
            )
    df = np.array([fit.df_residual for fit in fits], dtype=float)
    rss = np.array([fit.deviance for fit in fits])
    spent = -np.diff(df, prepend=np.nan)
    gain = -np.diff(rss, prepend=np.nan)
    larger = np.arange(len(fits)) - (spent < 0)
    ratios = gain / np.where(spent == 0, np.nan, spent) / (rss / df)[larger]
    tails = special.fdtrc(abs(spent), df[larger], np.maximum(ratios, 0))
    columns = {
        "Res.Df": df,
        "Res.Sum Sq": rss,
        "Df": spent,
        "Sum Sq": gain,
        "F value": ratios,
        "Pr(>F)": tails,
    }
    models = [f"Model {i}: {fit.call.formula!r}" for i, fit in enumerate(fits, start=1)]
    return AnovaTable(
        "\n".join(["Analysis of Variance Table", "", *models]),
        range(1, len(fits) + 1),
        {name: nan_as_na(column) for name, column in columns.items()},
    )


@fitted.register
def _fitted(object: NonlinearFit) -> pd.Series | np.ndarray:
    return _by_row(object, object.frame.rows.labelled(object.means))


@residuals.register
def _residuals(object: NonlinearFit) -> pd.Series | np.ndarray:
    return _by_row(object, object.frame.rows.labelled(object.frame.response - object.means))


@predict.register
def _predict(object: NonlinearFit, newdata: DataLike | None = None) -> pd.Series | np.ndarray:
    if newdata is None:
        return _fitted(object)
    frame, gaps = new_frame(object.frame, newdata)
    means = object.mean.on(frame)(object.estimates)
    together = object.mean.on(object.frame, frame)(object.estimates)
    apart = np.concatenate([object.means, means])
    if (together != apart).any() and not np.allclose(together, apart, rtol=1e-10, atol=0, equal_nan=True):
        raise DataError(
            f"{one_line(object.mean.node)[:80]} depends on all the rows together, so it has no meaning for other "
            "rows. Put a number, or a column of the data, in place of a part such as mean(x)"
        )
    return _by_row(object, frame.rows.labelled(np.where(gaps, np.nan, means)))


@dataclass(frozen=True, eq=False, repr=False)
class NonlinearSummary(Components):
    fit: NonlinearFit
    coefficients: pd.DataFrame
    sigma: float
    df: np.ndarray

    description = "the summary of a nonlinear fit"
    components = ("sigma", "df", "coefficients", "parameters")

    @property
    def parameters(self) -> pd.DataFrame:
        return self.coefficients

    table = parameters

    def __repr__(self) -> str:
        body = coefficient_text(list(self.coefficients.index), self.coefficients.to_dict("list"))
        missing = missingness_text(cast(Fit, self.fit))
        return (
            f"\nFormula: {self.fit.call.formula!r}\n\nParameters:\n{body}\n\n"
            f"Residual standard error: {format_number(self.sigma, report_digits())} "
            f"on {self.df[1]} degrees of freedom\n\n"
            f"{self.fit.convergence_text()}\n" + (f"  {missing}\n" if missing else "")
        )


@summary.register
def _summary(object: NonlinearFit) -> NonlinearSummary:
    errors = np.sqrt((object.linearized.root**2).sum(axis=1)) * object.residual_scale()
    table = CoefficientTable(object.mean.parameters, object.estimates, errors, object.df_residual).to_pandas()
    return NonlinearSummary(
        object, table, object.residual_scale(), np.array([len(errors), object.df_residual])
    )


coef.register(NonlinearSummary, lambda object: object.coefficients)
