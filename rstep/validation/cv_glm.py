"""boot's `cv.glm`, after Davison and Hinkley (1997)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rstep.arguments import abbreviable, number
from rstep.base.random import stream
from rstep.base.results import to_r
from rstep.base.types import DataLike
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, quietly, warn
from rstep.formula.folds import Splits
from rstep.formula.resampling import refuse_unpredictable
from rstep.language.deparse import wrapped
from rstep.language.syntax import Node
from rstep.models.accessors import require, update
from rstep.models.call import check_own_data
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit
from rstep.selection.custom import FixedModel
from rstep.selection.losses import check_cost
from rstep.validation.bootstrap import matched_call
from rstep.validation.held_out import fold_predictions

MeanCost = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True, repr=False)
class GlmValidation(Report):
    """`delta` holds the estimate of the prediction error, raw and adjusted for the smaller training sets."""

    call: Node
    K: int
    delta: np.ndarray

    def __repr__(self) -> str:
        return f"$call\n{wrapped(self.call)}\n\n$K\n{to_r(self.K)!r}\n\n$delta\n{to_r(self.delta)!r}\n"


def _squared_error(y: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean((y - predicted) ** 2))


def _even_count(wanted: float, rows: int) -> int:
    """The nearest number of groups, the larger of two, that some whole group size gives."""
    possible = np.unique(np.round(rows / np.arange(1, rows // 2 + 1)))[::-1]
    return int(possible[np.abs(possible - round(wanted)).argmin()])


@abbreviable
def cv_glm(data: DataLike, glmfit: Fit, cost: MeanCost | None = None, K: int | None = None) -> GlmValidation:
    """boot's `cv.glm`: leave-one-out or K-fold error, on R's folds after `set_seed`.

    `cost(y, predicted)` returns one number, by default the mean squared error. The formula is held fixed even
    if a selection chose it; `cv` redoes the selection.

    >>> from rstep import *
    >>> cars = dataset("cars")
    >>> cv_glm(cars, glm("dist ~ speed", data=cars)).delta.round(2).tolist()
    [246.41, 246.21]
    """
    call = matched_call("cv_glm", dict(locals()), ("data", "glmfit"))
    fit = require("cv_glm", glmfit, LikelihoodFit)
    if fit.frame.source.data is None:
        # As in R, the columns of `data` stand for the variables of those names.
        fit = update(fit, data=data)
    else:
        check_own_data(fit.frame.source, data)
    check_cost(cost)
    count = len(fit.frame)
    if count != len(fit.frame.rows.labels):
        raise DataError(
            f"the fit uses {count:,} of the data's {len(fit.frame.rows.labels):,} rows; "
            "fit on na_omit(data) or on the subset itself, or use cv()"
        )
    groups = count if K is None else _even_count(number("K", K, 2, count), count)
    if K is not None and groups != K:
        warn(f"K has been set to {groups}, so that the groups are of nearly equal size")
    # The labels 1 to K, repeated until there are enough, are dealt to the rows.
    labels = stream(None).indices(groups * math.ceil(count / groups), count) % groups
    splits = Splits(f"{groups}-fold", [np.flatnonzero(labels == label)[None] for label in np.unique(labels)])
    y = fit.observed(fit.frame)[0]

    def error(rows: np.ndarray | slice, predicted: np.ndarray) -> float:
        with quietly():
            value = np.asarray((cost or _squared_error)(y[rows].copy(), predicted[rows].copy()), dtype=float)
        if value.size != 1:
            raise ArgumentError("for cv_glm, cost(y, predicted) returns one number, the mean over the rows")
        return value.item()

    held_out_error = 0.0
    overall_error = 0.0
    for rows, _, predictions in fold_predictions(FixedModel(fit), splits):
        if len(stuck := rows[np.isnan(predictions[rows, 0])]):
            refuse_unpredictable(fit.frame, stuck)
        held_out_error += len(rows) / count * error(rows, predictions[:, 0])
        overall_error += len(rows) / count * error(slice(None), predictions[:, 0])
    # Their equation 6.48: the apparent error, plus the folds' estimate of its excess.
    adjusted = error(slice(None), fit.fitted_array) + held_out_error - overall_error
    return GlmValidation(call, groups, np.array([held_out_error, adjusted]))
