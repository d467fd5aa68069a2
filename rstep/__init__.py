"""R's lm and step workflow in Python: the same line, the same numbers, the same printed text."""

# ruff: noqa: F401
import importlib as _importlib
import importlib.util as _util
import types as _types

from rstep.display.options import options
from rstep.errors import ArgumentError, DataError, FormulaError, ModelError, RStepError, RStepWarning
from rstep.formula.contrasts import contr_helmert, contr_poly, contr_SAS, contr_sum, contr_treatment
from rstep.formula.source import attach, detach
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
from rstep.inference import anova as _anova
from rstep.inference import describe, glm_summary, prediction, profile
from rstep.inference import deviance as _deviance
from rstep.inference.coefficients import confint_default
from rstep.inference.likelihood import AIC, BIC, extractAIC, logLik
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
from rstep.selection import glm_scorer
from rstep.selection.single_term import add1, drop1
from rstep.selection.stepwise import step, stepAIC
from rstep.selection.validation import cv, cv_glm, press

_PACKAGES = [
    "data",
    "numerics.distributions",
    "inference.diagnostics",
    "selection.subsets",
    "selection.robust",
    "plots",
]
for _name in _PACKAGES:
    if _util.find_spec(f"rstep.{_name}"):
        _module = _importlib.import_module(f"rstep.{_name}")
        globals().update({_each: getattr(_module, _each) for _each in getattr(_module, "__all__", ())})

__all__ = [n for n, v in globals().items() if not n.startswith("_") and not isinstance(v, _types.ModuleType)]
