"""broom's `glance`: one row of statistics on a whole fit or test."""

import math

import numpy as np
import pandas as pd

from rstep.diagnostics.autocorrelation import LagTests
from rstep.diagnostics.variance import VarianceTest
from rstep.display.report import AnovaTable
from rstep.errors import ModelError
from rstep.generics import glance as glance
from rstep.inference.htest import HypothesisTest
from rstep.interop.tidy import anova_columns, numbered_frame, tidy
from rstep.models.aov import AovFit
from rstep.models.fit import Fit
from rstep.models.generalized import GeneralizedFit
from rstep.models.likelihood import AIC, BIC
from rstep.models.linear import LikelihoodFit, LinearFit, normal_log_likelihood
from rstep.models.linear_summary import LinearSummary
from rstep.models.penalized.glmnet import PenalizedFit
from rstep.models.ridge import RidgeFit
from rstep.models.robust.m import MFit
from rstep.models.robust.mm import MMFit
from rstep.models.robust.resistant import ResistantFit
from rstep.models.robust.summary import summary_lmrob
from rstep.selection.penalized import PenaltyChoice


def _likelihood(fit: LikelihoodFit) -> dict[str, float]:
    return {"logLik": fit.log_likelihood()[0], "AIC": AIC(fit), "BIC": BIC(fit), "deviance": fit.deviance}


def _sizes(fit: Fit) -> dict[str, float]:
    return {"df.residual": fit.df_residual, "nobs": fit.nobs}


def _explained(report: LinearSummary) -> dict[str, float]:
    test = (report.f_value, report.f_p_value, report.model_df) if report.model_df else (math.nan,) * 3
    shares = {"r.squared": report.r_squared, "adj.r.squared": report.adj_r_squared, "sigma": report.sigma}
    return shares | dict(zip(("statistic", "p.value", "df"), test, strict=True))


@glance.register
def _glance_penalized(x: PenalizedFit) -> pd.DataFrame:
    return numbered_frame({"nulldev": x.nulldev, "npasses": x.npasses, "nobs": x.nobs})


@glance.register
def _glance_penalties(x: PenaltyChoice) -> pd.DataFrame:
    return numbered_frame({"lambda.min": x.lambda_min, "lambda.1se": x.lambda_1se, "nobs": x.glmnet_fit.nobs})


@glance.register
def _glance_lm(x: LinearFit) -> pd.DataFrame:
    return numbered_frame(_explained(LinearSummary(x)) | _likelihood(x) | _sizes(x))


@glance.register
def _glance_summary(x: LinearSummary) -> pd.DataFrame:
    return numbered_frame(_explained(x) | _sizes(x.fit))


@glance.register
def _glance_aov(x: AovFit) -> pd.DataFrame:
    return numbered_frame(_likelihood(x) | {"nobs": x.nobs, "r.squared": LinearSummary(x).r_squared})


@glance.register
def _glance_glm(x: GeneralizedFit) -> pd.DataFrame:
    return numbered_frame(
        {"null.deviance": x.null_deviance, "df.null": x.df_null} | _likelihood(x) | _sizes(x)
    )


@glance.register
def _glance_comparison(x: AnovaTable) -> pd.DataFrame:
    last = {name: column[-1] for name, column in anova_columns(x.table).items()}
    deviance = last.get("rss", last.get("residual.deviance"))
    if deviance is None or "df.residual" not in last:
        raise ModelError("glance() takes a comparison of models; for a table of terms, use tidy()")
    return numbered_frame({"deviance": deviance, "df.residual": last["df.residual"]})


@glance.register
def _glance_test(x: HypothesisTest | VarianceTest | LagTests) -> pd.DataFrame:
    return tidy(x)


@glance.register
def _glance_ridge(x: RidgeFit) -> pd.DataFrame:
    return numbered_frame({"kHKB": x.kHKB, "kLW": x.kLW, "lambdaGCV": x.lambdaGCV})


@glance.register
def _glance_lmrob(x: MMFit) -> pd.DataFrame:
    return numbered_frame(
        {"r.squared": summary_lmrob(x).r_squared, "sigma": x.scale, "df.residual": x.df_residual}
    )


@glance.register
def _glance_rlm(x: MFit) -> pd.DataFrame:
    """As in broom, the likelihood is the normal one, at the robust coefficients."""
    weights = np.ones(len(x.frame)) if x.frame.weights is None else x.frame.weights
    deviance = float(weights @ x.residual_array**2)
    twice = 2 * normal_log_likelihood(deviance, x.nobs, weights)
    criteria = {"AIC": 2 * (x.rank + 1) - twice, "BIC": math.log(x.nobs) * (x.rank + 1) - twice}
    row = {"sigma": x.scale, "converged": x.converged, "logLik": twice / 2} | criteria
    return numbered_frame(row | {"deviance": deviance, "nobs": x.nobs})


@glance.register
def _glance_resistant(x: ResistantFit) -> pd.DataFrame:
    return numbered_frame({"crit": x.crit, "sigma": x.residual_scale()} | _sizes(x))
