"""R's functions that give a fit's effects, family and response."""

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose
from rstep.errors import DataError
from rstep.models.accessors import require
from rstep.models.families import Family, gaussian
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit


@abbreviable
def effects(object: LikelihoodFit, set_sign: bool = False) -> pd.Series:
    """R's `effects`: the response in the orthogonal basis of the QR decomposition.

    The squares of the named ones are sequential sums of squares. `set_sign` gives them their coefficients' signs.

    >>> from rstep import *
    >>> effects(lm("dist ~ speed", dataset("cars"))).iloc[:2].round(1).to_dict()
    {'(Intercept)': -303.9, 'speed': 145.6}
    """
    fit = require("effects", object, LikelihoodFit)
    values = fit.effects
    if set_sign:
        values.iloc[: fit.rank] = np.copysign(values.to_numpy()[: fit.rank], fit.estimates[fit.solution.kept])
    return values


@abbreviable
def family(object: LikelihoodFit) -> Family:
    """R's `family`: that of a `glm` fit; `gaussian` for an `lm` fit.

    >>> from rstep import *
    >>> family(glm("am ~ wt", binomial, dataset("mtcars"))).link
    'logit'
    """
    return getattr(require("family", object, LikelihoodFit), "family", gaussian)


@abbreviable
def model_response(data: pd.DataFrame | Fit, type: str = "any") -> pd.Series | pd.DataFrame:
    """R's `model.response`: the response of a model frame, or of a fit. `type="numeric"` makes it numbers.

    >>> from rstep import *
    >>> model_response(model_frame("log(dist) ~ speed", dataset("cars"))).iloc[:2].round(3).tolist()
    [0.693, 2.303]
    """
    kind = choose("type", type, ["any", "numeric", "double"])
    table = data if isinstance(data, pd.DataFrame) else require("model_response", data, Fit).model
    if table.shape[1] == 0:
        raise DataError("the model frame has no response")
    names = table.attrs["response"] if "response" in table.attrs else table.columns[:1]
    if not len(names):
        raise DataError("the model frame's formula has no response")
    response = table[list(names)] if len(names) > 1 else table[names[0]].rename(None)
    return response if kind == "any" else response.astype(float)
