"""broom's `tidy`: a row for each coefficient, term or comparison."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import confidence, warn_unused
from rstep.diagnostics.autocorrelation import LagTests
from rstep.diagnostics.variance import VarianceTest
from rstep.display.report import AnovaTable
from rstep.generics import confint, summary
from rstep.generics import tidy as tidy
from rstep.inference.comparison import ModelComparison
from rstep.inference.htest import HypothesisTest
from rstep.inference.hypotheses import HypothesisTable
from rstep.inference.sandwich import CoefficientTests
from rstep.inference.tukey import TukeyComparisons
from rstep.models.aov import AovFit, summary_aov
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit, MultipleFit
from rstep.models.linear_summary import FitSummary
from rstep.models.penalized.glmnet import PenalizedFit
from rstep.models.penalized.mvr import ComponentFit
from rstep.models.ridge import RidgeFit
from rstep.models.robust.resistant import ResistantFit
from rstep.selection.penalized import PenaltyChoice

COEFFICIENT_COLUMNS = ("estimate", "std.error", "statistic", "p.value")
ANOVA_COLUMNS = {
    "Df": "df",
    "Res.Df": "df.residual",
    "pseudoDf": "df.residual",
    "Resid. Df": "df.residual",
    "RSS": "rss",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
} | dict.fromkeys(("F", "F value", "F values", "Chisq", "LR Chisq", "Test.Stat"), "statistic")


def numbered_frame(columns: dict[str, Any]) -> pd.DataFrame:
    """Rows count from 1. Single values are repeated."""
    count = max((len(value) for value in columns.values() if np.ndim(value)), default=1)
    return pd.DataFrame(columns, pd.RangeIndex(1, count + 1))


def _coefficients(
    owner: object,
    names: Sequence[str],
    values: Iterable[np.ndarray],
    conf_int: bool,
    conf_level: float | None,
    exponentiate: bool = False,
) -> pd.DataFrame:
    columns = {"term": list(names)} | dict(zip(COEFFICIENT_COLUMNS, values, strict=False))
    if conf_int:
        bounds = confint(owner, level=confidence("conf_level", conf_level))
        bounds = bounds if len(bounds) == len(names) else bounds.reindex(names)
        columns |= dict(zip(("conf.low", "conf.high"), bounds.to_numpy().T, strict=True))
    else:
        warn_unused("without conf_int=True", conf_level=conf_level)
    if exponentiate:
        with np.errstate(over="ignore"):
            columns |= {k: np.exp(columns[k]) for k in ("estimate", "conf.low", "conf.high") if k in columns}
    return numbered_frame(columns)


@tidy.register_main
def _tidy_likelihood(
    x: LikelihoodFit, conf_int: bool = False, conf_level: float | None = None, exponentiate: bool = False
) -> pd.DataFrame:
    tests = summary(x).tests
    values = [np.where(tests.aliased, np.nan, column) for column in tests.columns.values()]
    return _coefficients(x, x.design.names, values, conf_int, conf_level, exponentiate)


@tidy.register
def _tidy_multiple(x: MultipleFit, conf_int: bool = False, conf_level: float | None = None) -> pd.DataFrame:
    tables = [_tidy_likelihood(part, conf_int, conf_level) for part in x.parts()]
    table = pd.concat(tables, keys=x.step_labels, names=["response", None]).reset_index("response")
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))


@tidy.register
def _tidy_fit(
    x: Fit, conf_int: bool = False, conf_level: float | None = None, exponentiate: bool = False
) -> pd.DataFrame:
    names = x.design.names
    values = summary(x).coefficients.reindex(names).to_numpy().T
    return _coefficients(x, names, values, conf_int, conf_level, exponentiate)


@tidy.register
def _tidy_resistant(x: ResistantFit) -> pd.DataFrame:
    """The estimates alone: such a fit has no standard errors."""
    return numbered_frame({"term": list(x.design.names), "estimate": x.estimates})


@tidy.register
def _tidy_penalized(x: PenalizedFit, return_zeros: bool = False) -> pd.DataFrame:
    """A row for each coefficient at each step."""
    estimates = x.estimates.reshape(x.design.width, -1)
    columns, steps = np.nonzero((estimates != 0) | return_zeros)
    terms = np.array(x.design.names, dtype=object)[columns]
    figures = {
        "estimate": estimates[columns, steps],
        "lambda": x.penalties[steps],
        "dev.ratio": x.explained[steps],
    }
    return numbered_frame({"term": terms, "step": steps + 1} | figures)


@tidy.register
def _tidy_components(x: ComponentFit) -> pd.DataFrame:
    """The coefficients with all the fit's components, on the data's scale."""
    return numbered_frame(
        {"term": list(x.design.names), "estimate": x.estimates.reshape(x.design.width, -1)[:, -1]}
    )


@tidy.register
def _tidy_penalties(x: PenaltyChoice) -> pd.DataFrame:
    names = ("lambda", "estimate", "std.error", "conf.low", "conf.high", "nzero")
    columns = (x.lambda_, x.cvm, x.cvsd, x.cvlo, x.cvup, x.nzero)
    return numbered_frame({name: each.to_numpy() for name, each in zip(names, columns, strict=True)})


@tidy.register
def _tidy_summary(x: FitSummary, conf_int: bool = False, conf_level: float | None = None) -> pd.DataFrame:
    table = x.coefficients
    return _coefficients(x.fit, table.index, table.to_numpy().T, conf_int, conf_level)


@tidy.register
def _tidy_tests(x: CoefficientTests, conf_int: bool = False, conf_level: float | None = None) -> pd.DataFrame:
    table = x.table
    return _coefficients(x, table.index, table.to_numpy().T, conf_int, conf_level)


@tidy.register
def _tidy_aov(x: AovFit, intercept: bool = False) -> pd.DataFrame:
    return tidy(summary_aov(x, intercept))


def anova_columns(table: pd.DataFrame) -> dict[str, np.ndarray]:
    names = ["p.value" if name.startswith("Pr(") else ANOVA_COLUMNS.get(name, name) for name in table]
    return dict(zip(names, table.to_numpy().T, strict=True))


@tidy.register
def _tidy_anova(x: AnovaTable) -> pd.DataFrame:
    return numbered_frame({"term": list(x.table.index)} | anova_columns(x.table))


@tidy.register
def _tidy_comparison(x: ModelComparison) -> pd.DataFrame:
    return numbered_frame(
        {"term": list(map(str, x.formulas))} | anova_columns(x.table.select_dtypes("number"))
    )


@tidy.register
def _tidy_hypothesis(x: HypothesisTable) -> pd.DataFrame:
    joint = {name: column[1] for name, column in anova_columns(x.table).items()}
    return x.restrictions.assign(**{name: joint.pop(name) for name in ("statistic", "p.value")}, **joint)


@tidy.register
def _tidy_table(x: HypothesisTest | VarianceTest | TukeyComparisons) -> pd.DataFrame:
    return x.table


@tidy.register
def _tidy_lags(x: LagTests) -> pd.DataFrame:
    columns = {"statistic": x.dw, "p.value": math.nan if x.p is None else x.p, "autocorrelation": x.r}
    return numbered_frame(columns | {"method": "Durbin-Watson Test", "alternative": x.alternative})


@tidy.register
def _tidy_ridge(x: RidgeFit) -> pd.DataFrame:
    width, count = x.scaled.shape
    columns = {"lambda": x.lambda_.to_numpy().repeat(width), "GCV": x.GCV.to_numpy().repeat(width)}
    columns |= {"term": list(x.scales.index) * count, "estimate": x.scaled.to_numpy().ravel("F")}
    return numbered_frame(columns | {"scale": np.tile(x.scales, count)})
