"""Confidence intervals for the coefficients of `lm`, `aov` and `glm` fits."""

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, probability
from rstep.errors import warn
from rstep.generics import confint as confint
from rstep.generics import vcov
from rstep.inference.profile import Profile
from rstep.models.accessors import require
from rstep.models.aov import AovFit
from rstep.models.coefficients import (
    Chosen,
    chosen_coefficients,
    chosen_places,
    interval_columns,
    interval_table,
    standard_errors,
    wald_bounds,
    wald_intervals,
)
from rstep.models.fit import Fit
from rstep.models.generalized import GeneralizedFit
from rstep.models.linear import LinearFit, MultipleFit
from rstep.models.nonlinear import NonlinearFit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.progress import progress


@confint.register_main
def _linear(object: LinearFit, parm: Chosen | None = None, level: float = 0.95) -> pd.DataFrame:
    return wald_intervals(object, standard_errors(object), object.df_residual, parm, level)


@confint.register
def _multiple(object: MultipleFit, parm: Chosen | None = None, level: float = 0.95) -> pd.DataFrame:
    table = pd.concat([_linear(part, None, level) for part in object.parts()])
    names = [f"{response}:{name}" for response in object.step_labels for name in object.design.names]
    return table.set_axis(names).iloc[chosen_places(names, parm, "coefficient", "parm")]


@confint.register
def _aov(object: AovFit, parm: Chosen | None = None, level: float = 0.95) -> pd.DataFrame:
    return _linear(object, object.solution.kept + 1 if parm is None else parm, level)


@confint.register
def _generalized(
    object: GeneralizedFit,
    parm: Chosen | None = None,
    level: float = 0.95,
    trace: bool = False,
    test: str = "LRT",
) -> pd.DataFrame:
    chosen = chosen_coefficients(object, parm)
    by_score = choose("test", test, ["LRT", "Rao"]) == "Rao"
    bounds = _profile_limits(object, chosen, probability("level", level), by_score, trace)
    unreached = np.isnan(bounds).any(axis=1) & ~np.isnan(object.estimates[chosen])
    if unreached.any():
        name = object.design.names[chosen[unreached.argmax()]]
        warn(f"the profile likelihood of {name} is too flat to reach a limit, as under separation")
    return interval_table(object, chosen, bounds, level)


@one_blas_thread
def _profile_limits(
    fit: GeneralizedFit, chosen: list[int], level: float, by_score: bool, trace: bool
) -> np.ndarray:
    matrix = fit.design.matrix()
    bounds = np.full((len(chosen), 2), np.nan)
    with progress("confint", len(chosen)) as report:
        for row, column in enumerate(chosen):
            if trace:
                print(f"Parameter: {fit.design.names[column]}")
            if not np.isnan(fit.estimates[column]):
                profile = Profile(fit, matrix, column, by_score)
                bounds[row] = profile.limits(level)
                if profile.departs_from_r:
                    name = fit.design.names[column]
                    warn(f"a limit of {name} is solved for exactly; R's grid is too coarse there to find it")
            report(row + 1)
    return bounds


@abbreviable
def confint_default(
    object: Fit | NonlinearFit, parm: Chosen | None = None, level: float = 0.95
) -> pd.DataFrame:
    """R's `confint.default`: Wald intervals from the normal distribution.

    >>> from rstep import *
    >>> confint_default(lm("dist ~ speed", dataset("cars")), "speed").round(2)
           2.5 %  97.5 %
    speed   3.12    4.75
    """
    if isinstance(object, NonlinearFit):
        bounds = wald_bounds(object.estimates, np.sqrt(vcov(object).to_numpy().diagonal()), None, level)
        names = object.mean.parameters
        table = pd.DataFrame(bounds, names, interval_columns(level))
        return table.iloc[chosen_places(names, parm, "parameter", "parm")]
    fit = require("confint_default", object, Fit)
    return wald_intervals(fit, np.sqrt(vcov(fit, complete=True).to_numpy().diagonal()), None, parm, level)
