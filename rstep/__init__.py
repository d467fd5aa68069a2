"""R's lm and step workflow in Python: the same line, the same numbers, the same printed text."""

# These modules only register methods: of the generic functions, and the scorer of a glm.
import rstep.inference.anova
import rstep.inference.describe
import rstep.inference.deviance
import rstep.inference.glm_summary
import rstep.inference.profile
import rstep.inference.robust.summary
import rstep.plots.diagnostics
import rstep.plots.learning
import rstep.selection.glm_scorer
import rstep.selection.subsets.search_summary  # noqa: F401
from rstep.data.datasets import dataset
from rstep.data.frames import as_factor, factor, levels, na_exclude, na_fail, na_omit, relevel
from rstep.data.random import rbinom, rexp, rnorm, runif, sample, set_seed
from rstep.data.readers import read_csv, read_csv2, read_delim, read_table
from rstep.data.saved import load, readRDS
from rstep.display.export import to_html, to_latex, to_markdown
from rstep.display.options import options
from rstep.errors import ArgumentError, DataError, FormulaError, ModelError, RStepError, RStepWarning
from rstep.formula.contrasts import contr_helmert, contr_poly, contr_SAS, contr_sum, contr_treatment
from rstep.formula.source import attach, detach
from rstep.formula.standalone import bs, contrasts, cut, gl, ns, poly, scale
from rstep.generics import (
    anova,
    coef,
    coefficients,
    confint,
    fitted,
    fitted_values,
    plot,
    predict,
    resid,
    residuals,
    summary,
    vcov,
)
from rstep.inference.bootstrap import boot
from rstep.inference.boxcox import boxcox
from rstep.inference.coefficients import confint_default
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
from rstep.inference.likelihood import AIC, BIC, extractAIC, logLik
from rstep.inference.prediction import predict_lm
from rstep.inference.robust.correlation import cor, corHuber, tmspe
from rstep.inference.summary import summary_lm
from rstep.models.accessors import (
    all_vars,
    as_formula,
    deviance,
    df_residual,
    formula,
    labels,
    model_frame,
    model_matrix,
    nobs,
    reformulate,
    sigma,
    terms,
    update,
    weights,
)
from rstep.models.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from rstep.models.generalized import glm, glm_control
from rstep.models.linear import lm
from rstep.models.ridge import lm_ridge, select
from rstep.models.robust.m import psi_bisquare, psi_hampel, psi_huber, rlm
from rstep.models.robust.mm import lmrob, lmrob_control
from rstep.models.robust.resistant import lmsreg, lqs, ltsreg
from rstep.numerics.distributions import dchisq, df, dnorm, dt, pchisq, pf, pnorm, pt, qchisq, qf, qnorm, qt
from rstep.plots.added import avPlot, avPlots
from rstep.plots.annotations import lowess, text, title
from rstep.plots.device import par
from rstep.plots.scatter import abline, legend, lines, pairs, points
from rstep.plots.searches import plot_step
from rstep.plots.spread import boxplot, hist, qqline, qqnorm
from rstep.selection.robust.one_step import rbe
from rstep.selection.robust.segmentation import robust_cv
from rstep.selection.robust.short_list import learning_curve
from rstep.selection.robust.two_steps import two_step
from rstep.selection.single_term import add1, drop1
from rstep.selection.stepwise import step, stepAIC
from rstep.selection.subsets.all_subsets import all_subsets
from rstep.selection.subsets.extremes import which_max, which_min
from rstep.selection.subsets.leaps import leaps
from rstep.selection.subsets.regsubsets import regsubsets
from rstep.selection.validation import cv, cv_glm, press

# fmt: off
__all__ = [
    "abline", "add1", "AIC", "alias", "all_subsets", "all_vars", "anova", "Anova", "aov", "ArgumentError",
    "as_factor", "as_formula", "attach", "augment", "avPlot", "avPlots", "BIC", "binomial", "boot", "boxcox",
    "boxplot", "bptest", "bs", "coef", "coefci", "coefficients", "coeftest", "confint", "confint_default",
    "contr_helmert", "contr_poly", "contr_SAS", "contr_sum", "contr_treatment", "contrasts", "cooks_distance",
    "cor", "cor_test", "corHuber", "covratio", "cut", "cv", "cv_glm", "DataError", "dataset", "dchisq",
    "detach", "deviance", "df", "df_residual", "dfbeta", "dfbetas", "dffits", "dnorm", "drop1", "dt",
    "durbinWatsonTest", "dwtest", "extractAIC", "factor", "fitted", "fitted_values", "formula",
    "FormulaError", "Gamma", "gaussian", "gl", "glance", "glm", "glm_control", "hatvalues", "hccm", "hist",
    "influence", "influence_measures", "inverse_gaussian", "labels", "leaps", "learning_curve", "legend",
    "levels", "linearHypothesis", "lines", "lm", "lm_influence", "lm_ridge", "lmrob", "lmrob_control",
    "lmsreg", "load", "logLik", "lowess", "lqs", "ltsreg", "model_frame", "model_matrix", "ModelError",
    "na_exclude", "na_fail", "na_omit", "ncvTest", "nobs", "ns", "options", "outlierTest", "pairs", "par",
    "pchisq", "pf", "plot", "plot_step", "pnorm", "points", "poisson", "poly", "predict", "predict_lm",
    "press", "psi_bisquare", "psi_hampel", "psi_huber", "pt", "qchisq", "qf", "qnorm", "qqline", "qqnorm",
    "qt", "quasibinomial", "quasipoisson", "rbe", "rbinom", "read_csv", "read_csv2", "read_delim",
    "read_table", "readRDS", "reformulate", "regsubsets", "relevel", "resid", "residuals", "rexp", "rlm",
    "rnorm", "robust_cv", "rstandard", "RStepError", "RStepWarning", "rstudent", "runif", "sample", "scale",
    "select", "set_seed", "shapiro_test", "sigma", "step", "stepAIC", "summary", "summary_aov", "summary_lm",
    "t_test", "terms", "text", "tidy", "title", "tmspe", "to_html", "to_latex", "to_markdown", "TukeyHSD",
    "two_step", "update", "vcov", "vcovHC", "vif", "weights", "which_max", "which_min",
]
# fmt: on
