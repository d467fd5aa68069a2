"""`boxCox` and `logtrans`: the likelihood of a transformation, over a grid of its parameter."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rstep.arguments import abbreviable_beside
from rstep.base.types import VectorLike
from rstep.diagnostics.boxcox import BoxCox, shown_profile
from rstep.diagnostics.responses import Responses, checked_family, model_responses
from rstep.errors import DataError, ModelError
from rstep.models.inputs import FormulaLike
from rstep.models.linear import LinearFit
from rstep.models.ridge import grid_of


def _profile(
    grid: np.ndarray,
    height: Callable[[float], float],
    plotit: bool,
    interp: bool | None,
    drawing: dict[str, Any],
) -> BoxCox:
    heights = np.array([height(each) for each in grid])
    if not np.isfinite(heights).all():
        raise DataError(
            f"at {grid[np.isfinite(heights).argmin()]:g} the likelihood is not finite; leave it out"
        )
    return shown_profile(grid, heights, plotit, interp, drawing)


def _one_response(function: str, model: object, given: dict[str, Any]) -> Responses:
    """Takes the arguments that make the model out of `given`, which leaves those of the plot."""
    fitting: dict[str, Any] = {
        name: given.pop(name) for name in ("data", "subset", "weights", "na_action") if name in given
    }
    responses = model_responses(function, model, fitting)
    if len(responses.names) > 1:
        raise ModelError(f"{function}() takes one response")
    return responses


@abbreviable_beside("data")
def boxCox(
    object: LinearFit | FormulaLike,
    lambda_: VectorLike | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    family: str = "bcPower",
    **given: Any,
) -> BoxCox:
    """car's `boxCox`: as `boxcox`, on the scale of the log-likelihood, and for `family="yjPower"` too.

    >>> from rstep import *
    >>> boxCox(lm("dist ~ speed", dataset("cars")), plotit=False).best
    0.4
    """
    responses = _one_response("boxCox", object, given)
    chosen = checked_family(family, responses)
    powers = np.arange(-20, 21) / 10 if lambda_ is None else grid_of(lambda_)
    if plotit:
        given.setdefault("main", "Profile Log-likelihood")
    constant = len(responses.values) / 2 * math.log(len(responses.values))
    return _profile(
        powers,
        lambda power: responses.log_likelihood(chosen, np.array([power])) - constant,
        plotit,
        interp,
        given,
    )


@abbreviable_beside("data")
def logtrans(
    object: LinearFit | FormulaLike,
    *,
    alpha: VectorLike | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    **given: Any,
) -> BoxCox:
    """MASS's `logtrans`: the profile log-likelihood of `alpha` in a model of log(y + alpha).

    >>> from rstep import *
    >>> logtrans(lm("dist ~ speed", dataset("cars")), alpha=[0, 20, 200], plotit=False).best
    20.0
    """
    responses = _one_response("logtrans", object, given)
    values = responses.values
    shifts = np.arange(0.5, 6.1, 0.25) - values.min() if alpha is None else grid_of(alpha)
    if shifts.min() + values.min() <= 0:
        raise DataError(f"alpha must be above {-values.min():g}, so that y + alpha is positive")
    if plotit:
        given = {"xlab": "alpha", "ylab": "log Likelihood"} | given

    def height(shift: float) -> float:
        logs = np.log(values + shift)
        return -len(logs) / 2 * (responses.log_spread(logs) + math.log(len(logs))) - logs.sum()

    return _profile(shifts, height, plotit, interp, given)
