"""`coef` and `predict` of a glmnet fit, at any penalties."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import choose, warn_unused
from rstep.base.alignment import refuse_reordered
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.display.numbers import format_numbers
from rstep.errors import ArgumentError, DataError
from rstep.generics import coef, predict
from rstep.models.inputs import NaAction
from rstep.models.penalized.glmnet import GlmnetFit, PenalizedFit, with_penalties
from rstep.models.penalized.matrices import (
    is_coded,
    is_of_matrix,
    new_predictors,
    predictors_of,
    responses_of,
    without_gaps,
)
from rstep.models.penalized.shapes import Column, Columns, SparseColumn, SparseColumns, one_or_several
from rstep.models.prediction import target_rows
from rstep.models.ridge import Penalties
from rstep.numerics.penalized.elastic_net import interpolated

Where: TypeAlias = VectorLike | Mapping[str, float] | float
Reading: TypeAlias = pd.Series | pd.DataFrame | dict[str, np.ndarray | None]
TYPES = ("link", "response", "coefficients", "nonzero", "class")
# What R needs again for `exact=True`.
REPEATED = ("x", "y", "weights", "offset", "penalty_factor", "lower_limits", "upper_limits")


def _penalties(s: Where) -> tuple[np.ndarray, list[str]]:
    named = pd.Series(s) if isinstance(s, Mapping) else s
    values = np.array(named, ndmin=1)
    if values.dtype.kind not in "fiu" or values.ndim > 1 or not len(values) or not (values >= 0).all():
        raise ArgumentError(
            's takes penalties of 0 or more; "lambda.min" and "lambda.1se" go with cv_glmnet()'
        )
    values = values.astype(float)
    if isinstance(named, pd.Series) and not isinstance(named, Penalties) and named.index.dtype.kind == "O":
        return values, list(named.index)
    width = max(map(len, texts := format_numbers(values.tolist())))
    return values, [f"s={text:>{width}}" for text in texts]


def _check_repeated(fit: PenalizedFit, again: dict[str, Any]) -> None:
    for name, value in again.items():
        if name not in REPEATED:
            raise ArgumentError(f"a glmnet fit's coef() and predict() have no argument {name!r}")
        frame = responses_of(fit.design)
        if name == "y":
            kept = frame.variables[frame.terms.response or ""]
            is_same = len(value) == len(kept) and (
                not isinstance(kept, np.ndarray) or (np.ravel(value) == kept).all()
            )
        else:
            own = {"x": predictors_of(fit.design), "weights": frame.weights, "offset": frame.offset}
            is_same = np.array_equal(np.ravel(value), np.ravel(own.get(name, fit.call.get(name))))
        if not is_same:
            raise ArgumentError(f"{name} is not that of the fit, which keeps its own data; leave it out")


def _coefficients(fit: PenalizedFit, s: Where | None, exact: bool) -> pd.DataFrame:
    """The design's columns × the penalties."""
    estimates = fit.estimates.reshape(fit.design.width, -1)
    labels = fit.step_labels
    if s is not None:
        wanted, labels = _penalties(s)
        # One fit is no path to read other penalties from.
        if exact or not isinstance(fit, GlmnetFit):
            fit = GlmnetFit.from_design(with_penalties(fit.call, np.unique(wanted)), fit.design)
            estimates = fit.estimates
        estimates = interpolated(fit.penalties, estimates, wanted)
    return pd.DataFrame(estimates, fit.design.index, labels, copy=True)


@coef.register
def coef_glmnet(
    object: PenalizedFit, s: Where | None = None, exact: bool = False, **again: Any
) -> pd.Series | pd.DataFrame:
    """The coefficients at the penalties `s`, read between the steps of the path or, if `exact`, fitted anew.

    >>> from rstep import *
    >>> coef_glmnet(glmnet("mpg ~ wt + hp", dataset("mtcars")), s=0, exact=True).round(3).to_dict()
    {'(Intercept)': 37.227, 'wt': -3.878, 'hp': -0.032}
    """
    _check_repeated(object, again)
    return one_or_several(_coefficients(object, s, exact), SparseColumn, SparseColumns)


def _on_matrix(
    fit: PenalizedFit, table: pd.DataFrame, newx: MatrixLike, newoffset: VectorLike | None
) -> pd.DataFrame:
    cells, index = new_predictors("newx", newx, fit.predictors)
    estimates = table.to_numpy()
    start = int(fit.design.has_intercept)
    eta = estimates[:start].sum(axis=0) + np.nan_to_num(cells) @ estimates[start:]
    if not np.isfinite(cells).all():
        # As in R, a gap does no harm in a column whose coefficient is 0.
        eta[~np.isfinite(cells) @ (estimates[start:] != 0)] = np.nan
    if fit.offset != (newoffset is not None):
        raise ArgumentError("newoffset is needed if the fit has an offset, and only then")
    if newoffset is not None:
        refuse_reordered("newoffset", newoffset, index, "newx")
        offset = np.asarray(newoffset, dtype=float).reshape(-1, 1)
        if len(offset) not in (1, len(eta)):
            raise DataError(f"newoffset has {len(offset):,} values, but newx has {len(eta):,} rows")
        eta += offset
    return pd.DataFrame(eta, index, table.columns)


@predict.register
def predict_glmnet(
    object: PenalizedFit,
    newx: MatrixLike | DataLike | None = None,
    s: Where | None = None,
    type: str = "link",
    exact: bool = False,
    newoffset: VectorLike | None = None,
    *,
    newdata: DataLike | None = None,
    na_action: NaAction | None = None,
    unseen: str = "error",
    **again: Any,
) -> Reading:
    """Predictions at the penalties `s`. `type` is "link", "response", "class", "coefficients" or "nonzero".

    `newx` is a matrix or, if the fit has a formula, a data frame. Without it the fit's own rows are predicted.

    >>> from rstep import *
    >>> fit = glmnet("am ~ wt + hp", dataset("mtcars"), "binomial")
    >>> predict_glmnet(fit, {"wt": [2, 4], "hp": [100, 100]}, s=0.05, type="class").tolist()
    [1, 0]
    """
    kind = choose("type", type, TYPES)
    if kind in ("coefficients", "nonzero"):
        warn_unused(f'with type="{kind}"', newx=newx, newdata=newdata, newoffset=newoffset)
    if kind == "coefficients":
        return coef_glmnet(object, s, exact, **again)
    _check_repeated(object, again)
    table = _coefficients(object, s, exact)
    if kind == "nonzero":
        slopes = table.iloc[int(object.design.has_intercept) :]
        return {label: np.flatnonzero(each) + 1 if each.any() else None for label, each in slopes.items()}
    if newx is not None and newdata is not None:
        raise ArgumentError("newx and newdata are two names for one argument; give one")
    rows = newdata if newx is None else newx
    if rows is not None and (is_of_matrix(object.call) or is_coded(object.design, rows, object.predictors)):
        result = without_gaps(_on_matrix(object, table, rows, newoffset), na_action)
    elif newoffset is not None:
        raise ArgumentError("newoffset goes with a matrix newx; a formula finds its offset in the data")
    else:
        target = target_rows(object, rows, na_action=na_action, unseen=unseen)
        eta = replace(object, estimates=table.to_numpy()).predictor(target.design)
        result = target.labelled(eta, list(table))
    if kind == "response":
        result = pd.DataFrame(object.family.linkinv(result.to_numpy()), result.index, result.columns)
    if kind == "class":
        if object.classnames is None:
            raise ArgumentError('type="class" needs a binomial fit')
        classes = np.array(object.classes)[(result.to_numpy() > 0).astype(np.intp)]
        named = pd.DataFrame(classes, result.index, result.columns)
        result = named.astype("O").where(result.notna()) if result.isna().any(axis=None) else named
    return one_or_several(result, Column, Columns)
