"""MuMIn's information criteria for small samples and for overdispersed counts."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, number
from rstep.errors import ModelError, warn
from rstep.models.accessors import require
from rstep.models.fit import Fit
from rstep.models.generalized import GeneralizedFit
from rstep.models.likelihood import logLik, model_names, warn_if_unlike
from rstep.models.linear import LikelihoodFit
from rstep.selection.criteria import small_sample_penalty


def _report(name: str, models: Sequence[Fit], k: float, chat: float | None = None) -> float | pd.DataFrame:
    fits = [require(name, model, LikelihoodFit) for model in models]
    counts = []
    values = []
    for fit in fits:
        likelihood, count = fit.log_likelihood() if chat is None else _count_likelihood(name, fit)
        parameters = count + int(chat is not None and chat > 1)
        correction = small_sample_penalty(np.array(parameters), fit.nobs) if name.endswith("c") else 0.0
        counts.append(count)
        values.append(-2 * likelihood / (chat or 1) + number("k", k, 0) * parameters + float(correction))
    if len(fits) == 1:
        return values[0]
    warn_if_unlike(name, [logLik(fit) for fit in fits])
    return pd.DataFrame({"df": counts, name: values}, model_names(models))


def _count_likelihood(name: str, fit: LikelihoodFit) -> tuple[float, int]:
    """A quasi fit has the likelihood of the family that it widens."""
    if not isinstance(fit, GeneralizedFit) or fit.family.distribution.has_scale:
        raise ModelError(f"{name} is for models of counts or shares, whose dispersion would otherwise be 1")
    likelihood = fit.problem.log_likelihood(fit.iterate.eta, fit.deviance)
    parameters = fit.rank + fit.family.extra_parameters
    return likelihood if math.isfinite(likelihood) else -fit.deviance / 2, parameters


def _overdispersion(chat: float) -> float:
    if number("chat", chat, 0) < 1:
        warn("chat is below 1, and is taken as 1")
    return max(chat, 1.0)


@abbreviable
def AICc(object: Fit, *others: Fit, k: float = 2) -> float | pd.DataFrame:
    """MuMIn's `AICc`: `AIC` with Hurvich and Tsai's correction for small samples; a table for several models.

    >>> from rstep import *
    >>> round(AICc(lm("y ~ x1 + x2", dataset("cement"))), 2)
    69.31
    """
    return _report("AICc", (object, *others), k)


@abbreviable
def QAIC(object: Fit, *others: Fit, chat: float, k: float = 2) -> float | pd.DataFrame:
    """MuMIn's `QAIC`: the AIC with the log-likelihood divided by the overdispersion `chat`.

    Take `chat` from the largest model, and use it for all. A quasi fit is accepted too.

    >>> from rstep import *
    >>> round(QAIC(glm("breaks ~ wool + tension", poisson, dataset("warpbreaks")), chat=4), 2)
    131.26
    """
    return _report("QAIC", (object, *others), k, _overdispersion(chat))


@abbreviable
def QAICc(object: Fit, *others: Fit, chat: float, k: float = 2) -> float | pd.DataFrame:
    """MuMIn's `QAICc`: `QAIC` with the correction for small samples.

    >>> from rstep import *
    >>> round(QAICc(glm("breaks ~ wool + tension", poisson, dataset("warpbreaks")), chat=4), 2)
    132.51
    """
    return _report("QAICc", (object, *others), k, _overdispersion(chat))
