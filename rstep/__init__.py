"""R's lm and step workflow in Python: the same line, the same numbers, the same printed text."""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType
from typing import TYPE_CHECKING

from rstep.loading import importing as _importing

with _importing():
    from rstep.base.describe import summary
    from rstep.base.frames import as_factor, factor, levels, na_exclude, na_fail, na_omit, relevel
    from rstep.base.show import show
    from rstep.display.options import options
    from rstep.errors import ArgumentError, DataError, FormulaError, ModelError, RStepError, RStepWarning
    from rstep.formula.source import attach, detach
    from rstep.generics import (
        coef,
        coefficients,
        fitted,
        fitted_values,
        predict,
        resid,
        residuals,
        vcov,
    )
    from rstep.interop.statsmodels_export import to_statsmodels
    from rstep.interop.statsmodels_import import from_statsmodels
    from rstep.io.datasets import dataset
    from rstep.io.readers import read_csv, read_csv2, read_delim, read_delim2, read_table
    from rstep.models.accessors import (
        deviance,
        df_residual,
        nobs,
        sigma,
        update,
        weights,
    )
    from rstep.models.families import (
        Gamma,
        binomial,
        gaussian,
        inverse_gaussian,
        negative_binomial,
        poisson,
        quasi,
        quasibinomial,
        quasipoisson,
    )
    from rstep.models.formulas import (
        all_vars,
        as_formula,
        delete_response,
        formula,
        labels,
        model_frame,
        model_matrix,
        reformulate,
        terms,
    )
    from rstep.models.generalized import glm, glm_control
    from rstep.models.generalized_summary import summary_glm
    from rstep.models.likelihood import AIC, BIC, extractAIC, logLik
    from rstep.models.linear import lm
    from rstep.models.linear_summary import summary_lm
    from rstep.models.penalized.mvr_errors import MSEP, R2, RMSEP, explvar, loadings, scores
    from rstep.models.penalized.reading import coef_glmnet, predict_glmnet
    from rstep.models.prediction import predict_glm, predict_lm
    from rstep.models.robust.summary import summary_lmrob
    from rstep.selection.subsets.regsubsets import regsubsets

# The other names load on first use. A module that gives `predict`, `summary` and the like a method for
# another module's class must stay above, or an unpickled fit would lack that method.
if TYPE_CHECKING:
    from rstep.deferred import *


def _public(names: dict[str, object]) -> dict[str, object]:
    return {
        name: value for name, value in names.items() if name[0] != "_" and not isinstance(value, _ModuleType)
    }


def _load_deferred() -> None:
    if "__all__" not in globals():
        with _importing():
            globals().update(_public(vars(_import_module("rstep.deferred"))))
        # The star import must not replace a data frame called df. The F density is there by name.
        unlisted = {"df", "TYPE_CHECKING", "load_ipython_extension"}
        globals()["__all__"] = [name for name in _public(globals()) if name not in unlisted]


def __getattr__(name: str) -> object:
    if name in ("FormulaRegressor", "FormulaClassifier"):
        # The estimators need scikit-learn, which is optional and slow to load.
        return getattr(_import_module("rstep.interop.scikit_learn"), name)
    if name == "__all__" or not name.startswith("_"):
        _load_deferred()
    if name not in globals():
        raise AttributeError(f"module 'rstep' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    _load_deferred()
    return list(globals())


def load_ipython_extension(shell: object) -> None:
    """`%load_ext rstep` gives a notebook the cell magic `%%r`."""
    shell.extension_manager.load_extension("rstep.port")  # type: ignore[attr-defined]
