"""Summaries, covariances, intervals and predictions of robust fits."""

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, matched_call, warn_unused
from rstep.base.types import DataLike, VectorLike
from rstep.display.numbers import format_general, format_number, format_numbers, nan_as_na, rounded, signif
from rstep.display.options import report_digits, settings
from rstep.display.statistics import coefficient_text
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import warn
from rstep.generics import confint, predict, summary, vcov
from rstep.models.coefficients import wald_intervals
from rstep.models.fit import missingness_text
from rstep.models.inputs import NaAction
from rstep.models.linear import LikelihoodFit, tolerance_of
from rstep.models.linear_summary import FitSummary, quartiles
from rstep.models.prediction import predict_lm, target_rows
from rstep.models.robust.fit import CovarianceRoot, ReweightedFit, RobustFit, regression_arrays
from rstep.models.robust.m import MFit
from rstep.models.robust.mm import MMFit
from rstep.models.robust.resistant import ResistantFit
from rstep.numerics.least_squares import solve, triangle
from rstep.numerics.robust.mm import weighted_r_squared
from rstep.numerics.robust.tuning import SEARCH_ROWS

MOST_WEIGHTS_LISTED = 10


class RobustSummary(FitSummary):
    """`FitSummary` needs no more of a fit than its `solution.root`, which a reweighted fit has."""

    components = (*FitSummary.components, "sigma", "residuals")

    def __init__(self, fit: ReweightedFit, dispersion: float, correlation: bool) -> None:
        super().__init__(cast(LikelihoodFit, fit), dispersion, fit.df_residual, correlation)
        self.sigma = self.scale = fit.scale
        self.converged = fit.converged
        self.iter = fit.iter
        self.weighted_residuals = fit.weighted_residuals
        if fit.scale == 0:
            for name in list(self.tests.columns)[2:]:
                self.tests.columns[name] = np.full(fit.design.width, np.nan)

    @property
    def residuals(self) -> pd.Series:
        return self.fit.frame.rows.labelled(self.weighted_residuals, padded=False)

    def residuals_text(self) -> str:
        if self.fit.df_residual > 5:
            cells = format_numbers(quartiles(self.weighted_residuals), report_digits())
            return vector_text(["Min", "1Q", "Median", "3Q", "Max"], cells)
        return _labelled_text(self.fit.frame.rows.index, self.weighted_residuals)


def _labelled_text(labels: pd.Index, values: np.ndarray) -> str:
    return vector_text(list(map(str, labels)), format_numbers(values.tolist(), report_digits()))


class MMSummary(RobustSummary):
    """robustbase's `summary.lmrob`."""

    r_class = ("summary.lmrob",)
    components = (*RobustSummary.components, "r_squared", "adj_r_squared", "rweights")

    def __init__(self, fit: MMFit, correlation: bool) -> None:
        super().__init__(fit, fit.dispersion, correlation)
        self.robust = fit
        self.r_squared = self.adj_r_squared = 0.0
        if fit.rank > fit.terms.intercept:
            self.r_squared = weighted_r_squared(
                fit.frame.response,
                fit.residual_array,
                fit.robustness,
                fit.control.tuning_psi,
                fit.terms.intercept,
            )
            self.adj_r_squared = 1 - (1 - self.r_squared) * (fit.nobs - fit.terms.intercept) / fit.df_residual

    @property
    def rweights(self) -> pd.Series:
        return self.robust.rweights

    @property
    def cov(self) -> pd.DataFrame:
        return vcov(self, complete=False)

    def __repr__(self) -> str:
        fit = self.robust
        digits = report_digits()
        weights = fit.frame.weights
        varies = weights is not None and weights.min() != weights.max()
        lines = [fit.heading(), "Weighted Residuals:" if varies else "Residuals:", self.residuals_text(), ""]
        if fit.converged:
            lines += [
                self.tests.text(),
                "",
                f"Robust residual standard error: {format_number(signif(fit.scale, digits))} ",
            ]
            if omitted := missingness_text(fit):
                lines.append("  " + omitted)
            if fit.rank > fit.terms.intercept:
                plain, adjusted = (
                    format_general(value, digits) for value in (self.r_squared, self.adj_r_squared)
                )
                lines.append(f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted} ")
            lines += [*self.correlation_lines(), f"Convergence in {fit.iter} IRWLS iterations"]
        else:
            cells = {name: nan_as_na(column) for name, column in self.tests.columns.items()}
            lines += [fit.status_text(), coefficient_text(fit.design.names, cells)]
        return "\n".join([*lines, "", "Robustness weights: ", *_weights_lines(fit), *_settings_lines(fit)])


def _weights_lines(fit: MMFit) -> list[str]:
    used = slice(None) if fit.frame.weights is None else fit.frame.weights > 0
    weights = fit.robustness[used]
    labels = fit.frame.rows.index[used]
    low = fit.is_outlier[used]
    if len(weights) <= MOST_WEIGHTS_LISTED:
        return [_labelled_text(labels, weights)]
    full = np.abs(weights - 1) < 1e-3
    if full.all():
        return [f" All {len(weights)} weights are ~= 1."]
    lines = (
        [_outliers_text(np.flatnonzero(low) + 1, weights[low].max(), fit.outlier_limit)] if low.any() else []
    )
    lead = (
        ""
        if not full.any()
        else " one weight is ~= 1."
        if full.sum() == 1
        else f" {full.sum()} weights are ~= 1."
    )
    others = ~low & ~full
    rest = weights[others]
    if not len(rest):
        return [*lines, lead]
    lead += " The remaining " + ("one are" if len(rest) == 1 else f"{len(rest)} ones are")
    if len(rest) <= MOST_WEIGHTS_LISTED:
        return [*lines, lead, _labelled_text(labels[others], rest)]
    if not others.all():
        lines.append(lead + " summarized as")
    values = quartiles(rest)
    digits = report_digits()
    values.insert(3, float(rest.mean()))
    cells = format_numbers([signif(value, digits) for value in values], digits)
    return [*lines, vector_text(["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."], cells)]


def _outliers_text(positions: np.ndarray, largest: float, limit: float) -> str:
    size = "= 0" if largest == 0 else f"<= {largest:.2g}"
    ending = f"with |weight| {size} ( < {limit:.2g}); "
    if len(positions) == 1:
        return f" observation {positions[0]} is an outlier {ending}"
    which = f" {len(positions)} observations c({','.join(map(str, positions))})"
    verdict = f" are outliers {ending}"
    return f"{which}\n\t{verdict}" if len(which) + len(verdict) > settings.width + 3 else which + verdict


def _settings_lines(fit: MMFit) -> list[str]:
    """R's block of settings. Those that `lmrob_control` does not take are shown with R's defaults."""
    control = fit.control
    largest = np.abs(regression_arrays(fit.design).x[~np.isnan(fit.estimates)]).max()
    values = {"nResample": control.nResample, "tuning.chi": control.tuning_chi, "bb": control.bb}
    values |= {"tuning.psi": control.tuning_psi, "max.it": control.max_it, "best.r.s": control.best_r_s}
    values |= {"k.fast.s": control.k_fast_s, "k.max": control.k_max, "maxit.scale": 200}
    values |= {"refine.tol": control.refine_tol, "rel.tol": control.rel_tol, "scale.tol": 1e-10}
    values |= {"solve.tol": 1e-7, "zero.tol": 1e-10, "trace.lev": 0, "mts": 1000, "compute.rd": 0}
    values |= {"fast.s.large.n": SEARCH_ROWS, "eps.outlier": fit.outlier_limit, "eps.x": 2.0**-39 * largest}
    values |= {"warn.limit.reject": 0.5, "warn.limit.meanrw": 0.5}
    reals = {name: value for name, value in values.items() if value % 1}
    counts = {name: int(value) for name, value in values.items() if name not in reals}
    texts = {
        "psi": "bisquare",
        "subsampling": "nonsingular",
        "cov": ".vcov.avar1",
        "compute.outlier.stats": "SM",
    }
    return [
        "Algorithmic parameters: ",
        vector_text(list(reals), format_numbers(list(reals.values()), report_digits())),
        vector_text(list(counts), list(map(str, counts.values()))),
        vector_text(list(texts), [f'"{text}"' for text in texts.values()]),
        f"seed : int {control.seed}" if "seed" in control.given else "seed : int(0) ",
    ]


class MSummary(RobustSummary):
    """MASS's `summary.rlm`. It has t values, but no p-values."""

    r_class = ("summary.rlm",)

    def __init__(self, fit: MFit, correlation: bool) -> None:
        super().__init__(fit, fit.stddev**2, correlation)
        self.stddev = fit.stddev
        self.tests.columns = dict(
            zip(["Value", "Std. Error", "t value"], self.tests.columns.values(), strict=False)
        )
        cases = (
            float(np.sum(fit.frame.weights))
            if fit.counts_cases and fit.frame.weights is not None
            else fit.nobs
        )
        self.df = np.array([fit.rank, cases - fit.rank, fit.design.width])

    def __repr__(self) -> str:
        fit = self.fit
        digits = report_digits()
        aliased = fit.design.width - fit.rank
        lines = ["", f"Call: {fit.call!r}", "Residuals:", self.residuals_text(), ""]
        lines.append(
            f"Coefficients: ({aliased} not defined because of singularities)" if aliased else "Coefficients:"
        )
        lines += [_rounded_matrix_text(self.coefficients), ""]
        error = format_number(signif(self.sigma, digits))
        lines.append(f"Residual standard error: {error} on {format_number(self.df[1])} degrees of freedom")
        if omitted := missingness_text(fit):
            lines.append("  " + omitted)
        if self.shows_correlation and fit.rank > 1:
            lines += ["", "Correlation of Coefficients:", self._correlation_text()]
        return "\n".join(lines)

    def _correlation_text(self) -> str:
        matrix = self.correlation.iloc[1:, :-1]
        return _rounded_matrix_text(matrix, np.tril(np.ones(matrix.shape, dtype=bool)))


def _rounded_matrix_text(table: pd.DataFrame, shown: np.ndarray | bool = True) -> str:
    """All the cells in one layout, under left-aligned headers."""
    digits = report_digits()
    mask = np.broadcast_to(shown, table.shape)
    cells = np.full(table.shape, "", dtype=object)
    cells[mask] = format_numbers(rounded(nan_as_na(table.to_numpy()[mask]), digits))
    return matrix_text(list(table.index), list(table.columns), cells.T.tolist(), left=range(table.shape[1]))


@summary.register
@abbreviable
def summary_lmrob(object: MMFit, correlation: bool = False) -> MMSummary:
    """robustbase's `summary.lmrob`, which is what `summary` calls for an `lmrob` fit.

    >>> from rstep import *
    >>> round(summary_lmrob(lmrob("mpg ~ wt", dataset("mtcars"))).r_squared, 3)
    0.738
    """
    return MMSummary(object, correlation)


@summary.register
def _summary_m(object: MFit, method: str = "XtX", correlation: bool = False) -> MSummary:
    if choose("method", method, ["XtX", "XtWX"]) == "XtWX" and object.scale:
        prior = np.ones(len(object.frame)) if object.frame.weights is None else object.frame.weights
        robustness = object.psi(object.weighted_residuals / object.scale)
        weights = prior * robustness / np.average(robustness, weights=prior)
        factor = triangle(object.design.slabs(object.frame.response), weights, object.design.has_intercept)
        object = replace(
            object, solution=CovarianceRoot(solve(factor, tolerance_of(object.call, object.frame)).root)
        )
    return MSummary(object, correlation)


@vcov.register
def _vcov(object: ReweightedFit, complete: bool = True) -> pd.DataFrame:
    return vcov(summary(object), complete)


@confint.register
def _confint(object: ReweightedFit, parm: VectorLike | None = None, level: float = 0.95) -> pd.DataFrame:
    if isinstance(object, MFit):
        warn("these are Wald intervals from the normal distribution, as from confint_default; R gives NA")
    df = None if isinstance(object, MFit) else object.df_residual
    return wald_intervals(object, np.sqrt(np.diag(vcov(object))), df, parm, level)


def _warn_if_aliased(fit: RobustFit, newdata: DataLike | None) -> None:
    if newdata is not None and fit.rank < fit.design.width:
        warn(
            "the fit has aliased coefficients: predictions hold only for rows with the same linear relations"
        )


@predict.register
def _predict(
    object: ReweightedFit,
    newdata: DataLike | None = None,
    se_fit: bool = False,
    scale: float | None = None,
    df: float = math.inf,
    interval: str = "none",
    *args: object,
    **named: object,
) -> Any:
    """The other arguments are those of `predict_lm`."""
    _warn_if_aliased(object, newdata)
    if isinstance(object, MFit) and scale is None:
        if se_fit or interval != "none":
            # As in MASS, the intervals of an rlm fit use the normal distribution.
            scale = object.scale
        else:
            warn_unused("without se_fit=True or an interval", df=df != math.inf)
            df = math.inf
    return matched_call("predict()", predict_lm, (object, newdata, se_fit, scale, df, interval, *args), named)


@predict.register
def _predict_resistant(
    object: ResistantFit,
    newdata: DataLike | None = None,
    na_action: NaAction | None = None,
    unseen: str = "error",
) -> pd.Series:
    _warn_if_aliased(object, newdata)
    target = target_rows(object, newdata, na_action=na_action, unseen=unseen)
    return target.labelled(object.predictor(target.design))
