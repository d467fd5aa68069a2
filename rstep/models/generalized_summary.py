"""The summary of a generalized linear model."""

import math
from typing import Any, ClassVar

import pandas as pd

from rstep.arguments import abbreviable, number, warn_unused
from rstep.display.numbers import format_number, format_numbers
from rstep.display.options import report_digits
from rstep.generics import residuals, summary, vcov
from rstep.models.accessors import require
from rstep.models.coefficients import scaled_covariance
from rstep.models.fit import missingness_text
from rstep.models.generalized import GeneralizedFit
from rstep.models.linear_summary import FitSummary

FROM_FIT = ("family", "deviance", "aic", "contrasts", "df_residual", "null_deviance", "df_null", "iter")


class GeneralizedSummary(FitSummary):
    """R's `summary.glm`. The tests are t tests where the dispersion is estimated, and z tests otherwise."""

    r_class: ClassVar[tuple[str, ...]] = ("summary.glm",)
    components: ClassVar[tuple[str, ...]] = (
        *(
            "call",
            "terms",
            "family",
            "deviance",
            "aic",
            "contrasts",
            "df_residual",
            "null_deviance",
            "df_null",
        ),
        *(
            "iter",
            "na_action",
            "deviance_resid",
            "coefficients",
            "aliased",
            "dispersion",
            "df",
            "cov_unscaled",
        ),
        "cov_scaled",
    )
    fit: GeneralizedFit

    def __init__(self, fit: GeneralizedFit, dispersion: float | None, correlation: bool) -> None:
        df = fit.df_residual if dispersion is None and fit.family.has_dispersion else None
        super().__init__(
            fit,
            fit.dispersion if dispersion is None else number("dispersion", dispersion, 0),
            df,
            correlation,
        )

    @property
    def cov_scaled(self) -> pd.DataFrame:
        return self.cov_unscaled * self.dispersion

    @property
    def deviance_resid(self) -> pd.Series:
        return residuals(self.fit)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *FROM_FIT]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.fit, name) if name in FROM_FIT else super().__getattr__(name)

    def __repr__(self) -> str:
        fit = self.fit
        digits = report_digits() + 1
        null, residual = format_numbers([fit.null_deviance, fit.deviance], max(5, digits))
        width = len(str(fit.df_null))
        lines = ["", "Call:", repr(fit.call), "", self.tests.text(), ""]
        lines.append(
            f"(Dispersion parameter for {fit.family.family} family taken to be {format_number(self.dispersion)})"
        )
        lines += ["", f"    Null deviance: {null}  on {fit.df_null}  degrees of freedom"]
        lines.append(f"Residual deviance: {residual}  on {fit.df_residual:{width}}  degrees of freedom")
        if omitted := missingness_text(fit):
            lines.append("  " + omitted)
        aic = fit.aic
        lines += [f"AIC: {format_number(None if math.isnan(aic) else aic, digits)}", ""]
        return "\n".join(
            [*lines, f"Number of Fisher Scoring iterations: {fit.iter}", *self.correlation_lines(), ""]
        )


@summary.register
@abbreviable
def summary_glm(
    object: GeneralizedFit,
    dispersion: float | None = None,
    correlation: bool = False,
    symbolic_cor: bool = False,
) -> GeneralizedSummary:
    """R's `summary.glm`, which is what `summary` calls for a `glm` fit. A given `dispersion` leads to z tests.

    >>> from rstep import *
    >>> round(summary_glm(glm("breaks ~ wool", quasipoisson, dataset("warpbreaks"))).dispersion, 3)
    5.76
    """
    if not correlation:
        warn_unused("without correlation=True", symbolic_cor=symbolic_cor)
    report = GeneralizedSummary(require("summary_glm", object, GeneralizedFit), dispersion, correlation)
    report.symbolic_cor = symbolic_cor
    return report


@vcov.register
def _vcov(object: GeneralizedFit, complete: bool = True, dispersion: float | None = None) -> pd.DataFrame:
    scale = object.dispersion if dispersion is None else number("dispersion", dispersion, 0)
    return scaled_covariance(object, scale, complete)
