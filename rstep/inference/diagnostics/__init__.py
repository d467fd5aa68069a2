"""Diagnostics, tests and reports on fits."""

from rstep.display.export import to_html, to_latex, to_markdown
from rstep.inference.boxcox import boxcox
from rstep.inference.diagnostics.aov_fit import aov, summary_aov
from rstep.inference.diagnostics.autocorrelation import durbinWatsonTest, dwtest
from rstep.inference.diagnostics.collinearity import alias, vif
from rstep.inference.diagnostics.hypotheses import linearHypothesis
from rstep.inference.diagnostics.measures import influence_measures
from rstep.inference.diagnostics.outliers import outlierTest
from rstep.inference.diagnostics.partial import Anova
from rstep.inference.diagnostics.samples import cor_test, shapiro_test, t_test
from rstep.inference.diagnostics.sandwich import coefci, coeftest, hccm, vcovHC
from rstep.inference.diagnostics.tidiers import augment, glance, tidy
from rstep.inference.diagnostics.tukey import TukeyHSD
from rstep.inference.diagnostics.variance import bptest, ncvTest
from rstep.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence,
    lm_influence,
    rstandard,
    rstudent,
)
from rstep.models.ridge import lm_ridge, select

__all__ = [
    "Anova",
    "TukeyHSD",
    "alias",
    "aov",
    "augment",
    "boxcox",
    "bptest",
    "coefci",
    "coeftest",
    "cooks_distance",
    "cor_test",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "durbinWatsonTest",
    "dwtest",
    "glance",
    "hatvalues",
    "hccm",
    "influence",
    "influence_measures",
    "linearHypothesis",
    "lm_influence",
    "lm_ridge",
    "ncvTest",
    "outlierTest",
    "rstandard",
    "rstudent",
    "select",
    "shapiro_test",
    "summary_aov",
    "t_test",
    "tidy",
    "to_html",
    "to_latex",
    "to_markdown",
    "vcovHC",
    "vif",
]
