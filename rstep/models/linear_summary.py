"""The summary of a linear model."""

import math
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, warn_unused
from rstep.base.results import to_r
from rstep.base.values import Value, with_attrs
from rstep.display.numbers import (
    format_general,
    format_number,
    format_numbers,
    signif,
    zap_small,
)
from rstep.display.options import report_digits
from rstep.display.p_values import format_p_values
from rstep.display.report import Report
from rstep.display.symbols import symnum
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import warn
from rstep.formula.terms import Terms
from rstep.generics import coef, residuals, summary, vcov
from rstep.models.accessors import require
from rstep.models.coefficients import CoefficientTable, scaled_covariance, standard_errors
from rstep.models.components import Components
from rstep.models.fit import missingness_text
from rstep.models.linear import LikelihoodFit, LinearFit, MultipleFit


class FitSummary(Components):
    """What the summaries of `lm` and `glm` share."""

    description = "a summary"
    components: ClassVar[tuple[str, ...]] = ("call", "terms", "coefficients", "aliased", "df", "cov_unscaled")
    favoured = ("coefficients", "cov_unscaled", "correlation")
    internals: ClassVar[tuple[str, ...]] = (
        "fit",
        "tests",
        "shows_correlation",
        "symbolic_cor",
        "correlation_lines",
        "residuals_text",
    )
    symbolic_cor = False

    def __init__(self, fit: LikelihoodFit, dispersion: float, df: int | None, correlation: bool) -> None:
        self.fit = fit
        self.call = fit.call
        self.dispersion = dispersion
        self.df = np.array([fit.rank, fit.df_residual, fit.design.width])
        self.shows_correlation = correlation
        self._wald_df = df

    @property
    def terms(self) -> Terms:
        return self.fit.terms

    @cached_property
    def tests(self) -> CoefficientTable:
        fit = self.fit
        errors = standard_errors(fit, self.dispersion)
        return CoefficientTable(fit.design.names, fit.estimates, errors, self._wald_df)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.tests.to_pandas()

    table = coefficients

    @property
    def na_action(self) -> pd.Index | None:
        return self.fit.na_action

    @property
    def aliased(self) -> pd.Series:
        return self.fit.coefficients.isna()

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        return scaled_covariance(self.fit, 1.0, complete=False)

    @property
    def correlation(self) -> pd.DataFrame:
        covariance = self.cov_unscaled
        spread = np.sqrt(np.diag(covariance))
        return covariance / np.outer(spread, spread)

    def correlation_lines(self) -> list[str]:
        if not self.shows_correlation or self.fit.rank < 2:
            return []
        matrix = self.correlation
        size = self.fit.rank
        if self.symbolic_cor:
            symbols = replace(symnum(matrix), columns=[""] * size)
            return ["", "Correlation of Coefficients:", repr(symbols)]
        cells = [f"{round(value, 2) + 0.0:5.2f}" for value in matrix.to_numpy().ravel().tolist()]
        cells = cells if any("-" in cell for cell in cells) else [cell[1:] for cell in cells]
        columns = [[cells[i * size + j] if i > j else "" for i in range(1, size)] for j in range(size - 1)]
        names = list(matrix.index)
        return [
            "",
            "Correlation of Coefficients:",
            matrix_text(names[1:], names[:-1], columns, left=range(size)),
        ]


@coef.register
def _coef(object: FitSummary) -> pd.DataFrame:
    return object.coefficients


@vcov.register
def _vcov(object: FitSummary, complete: bool = True) -> pd.DataFrame:
    return scaled_covariance(object.fit, object.dispersion, complete)


def quartiles(values: np.ndarray) -> list[float]:
    """The minimum, the quartiles and the maximum, by R's default rule."""
    ordered = np.sort(values)
    result = []
    for quarter in range(5):
        below, share = divmod(quarter * (len(ordered) - 1), 4)
        low = float(ordered[below])
        result.append(low + share / 4 * (float(ordered[below + 1]) - low) if share else low)
    return result


def quartiles_text(values: np.ndarray) -> str:
    digits = report_digits()
    cells = format_numbers(zap_small(quartiles(values), digits + 1), digits)
    return vector_text(["Min", "1Q", "Median", "3Q", "Max"], cells)


class LinearSummary(FitSummary):
    """R's `summary.lm`."""

    r_class: ClassVar[tuple[str, ...]] = ("summary.lm",)
    components: ClassVar[tuple[str, ...]] = (
        *("call", "terms", "weights", "residuals", "coefficients", "aliased", "sigma", "df", "r_squared"),
        *("adj_r_squared", "fstatistic", "cov_unscaled", "na_action"),
    )
    fit: LinearFit

    def __init__(self, fit: LinearFit, correlation: bool = False) -> None:
        super().__init__(fit, fit.dispersion, fit.df_residual, correlation)
        self.sigma = math.sqrt(self.dispersion)
        intercept = fit.frame.terms.intercept
        self.model_df = fit.rank - intercept
        self.r_squared = self.adj_r_squared = 0.0
        if self.model_df:
            with np.errstate(all="ignore"):
                explained = np.float64(fit.explained)
                self.r_squared = float(explained / (explained + fit.deviance))
                self.f_value = float(explained / self.model_df / self.dispersion)
            shrinkage = (fit.nobs - intercept) / fit.df_residual if fit.df_residual else math.nan
            self.adj_r_squared = 1 - (1 - self.r_squared) * shrinkage
        if fit.df_residual and fit.is_perfect:
            warn("the fit is essentially perfect, so its standard errors and tests are rounding noise")

    @property
    def weights(self) -> pd.Series | None:
        return self.fit.weights

    @property
    def fstatistic(self) -> pd.Series | None:
        if not self.model_df:
            return None
        values = np.array([self.f_value, self.model_df, self.fit.df_residual])
        return pd.Series(values, pd.Index(["value", "numdf", "dendf"]), copy=False)

    @property
    def f_p_value(self) -> float:
        return float(special.fdtrc(self.model_df, self.fit.df_residual, self.f_value))

    @property
    def residuals(self) -> pd.Series:
        return self.fit.frame.rows.labelled(self.fit.weighted_residuals, padded=False)

    def residuals_text(self) -> str:
        fit = self.fit
        weights = fit.frame.weights
        values = fit.weighted_residuals
        varies = weights is not None and weights.min() != weights.max()
        if fit.df_residual > 5:
            body = quartiles_text(values)
        elif fit.df_residual:
            body = vector_text(
                list(map(str, fit.frame.rows.numbered_as_in_r)),
                format_numbers(values.tolist(), report_digits()),
            )
        else:
            body = f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"
        return f"Weighted Residuals:\n{body}" if varies else f"Residuals:\n{body}"

    def __repr__(self) -> str:
        fit = self.fit
        digits = report_digits()
        lines = ["", "Call:", repr(fit.call), "", self.residuals_text(), "", self.tests.text(), ""]
        error = format_number(signif(self.sigma, digits))
        lines.append(f"Residual standard error: {error} on {fit.df_residual} degrees of freedom")
        if omitted := missingness_text(fit):
            lines.append("  " + omitted)
        if self.model_df:
            plain = format_general(self.r_squared, digits)
            adjusted = format_general(self.adj_r_squared, digits)
            (p_value,) = format_p_values([self.f_p_value if fit.df_residual else None], digits)
            degrees = f"{format_number(self.model_df)} and {format_number(fit.df_residual)}"
            lines.append(f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted} ")
            lines.append(
                f"F-statistic: {format_general(self.f_value, digits)} on {degrees} DF,  p-value: {p_value}"
            )
        return "\n".join([*lines, *self.correlation_lines(), ""])


@summary.register_main
@abbreviable
def summary_lm(object: LinearFit, correlation: bool = False, symbolic_cor: bool = False) -> LinearSummary:
    """R's `summary.lm`: the regression summary, also of an `aov` fit.

    >>> from rstep import *
    >>> round(summary_lm(lm("dist ~ speed", dataset("cars"))).sigma, 2)
    15.38
    """
    if not correlation:
        warn_unused("without correlation=True", symbolic_cor=symbolic_cor)
    report = LinearSummary(require("summary_lm", object, LinearFit), correlation)
    report.symbolic_cor = symbolic_cor
    return report


class Summaries(Report):
    """The summary for each of several responses, by its name, by "Response name" as in R, or by position from 0."""

    description = "a list of summaries"

    def __init__(self, reports: list[LinearSummary]) -> None:
        self._reports = {f"Response {each.fit.response_text}": each for each in reports}

    def keys(self) -> list[str]:
        return list(self._reports)

    def __getitem__(self, key: str | int) -> LinearSummary:
        if not isinstance(key, str):
            return list(self._reports.values())[key]
        return self._reports[key if key in self._reports else f"Response {key}"]

    def r_value(self) -> Value:
        return with_attrs(to_r(self._reports), {"printer": lambda _: repr(self)})

    def __repr__(self) -> str:
        return "\n".join(f"{name} :\n{report!r}\n" for name, report in self._reports.items())


@summary.register
def _summaries(object: MultipleFit, correlation: bool = False) -> Summaries:
    return Summaries([LinearSummary(part, correlation) for part in object.parts()])


@coef.register
def _tables(object: Summaries) -> dict[str, pd.DataFrame]:
    return {name: object[name].coefficients for name in object.keys()}  # noqa: SIM118


@residuals.register
def _residuals(object: LinearSummary) -> pd.Series:
    return object.residuals
