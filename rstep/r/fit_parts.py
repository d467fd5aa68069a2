"""Least squares on a bare matrix, and the small accessors of a fit."""

from typing import Any

import numpy as np

from rstep.arguments import choose
from rstep.base.calling import Builtin, builtin
from rstep.base.coercion import numeric_cells
from rstep.base.functions.qr import qr, qr_coef, qr_qty
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    dimnames_of,
    doubles,
    integers,
    label_texts,
    new_array,
    new_list,
    objects,
    only,
    shaped,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError
from rstep.numerics.least_squares import TOLERANCE


def _least_squares(
    x: Vector, y: Vector, weights: np.ndarray | None, offset: Vector | None, tol: float
) -> dict[str, Any]:
    if len(x.attrs.get("dim", ())) != 2:
        raise ArgumentError("x must be a matrix, with a column of ones if the model has an intercept")
    matrix = shaped(Vector(numeric_cells(x), "double", only(x.attrs, ("dim",))))
    if any(each is not None and len(each) != len(matrix) for each in (y, weights, offset)):
        raise DataError(
            f"y, the weights and the offset need one number for each of the {len(matrix)} rows of x"
        )
    given = dimnames_of(x)[1]
    names = objects(f"x{j + 1}" for j in range(matrix.shape[1])) if given is None else label_texts(given)
    roots = np.ones(len(matrix)) if weights is None else np.sqrt(weights)
    used = slice(None) if roots.all() else roots > 0
    target = numeric_cells(y) - (0 if offset is None else numeric_cells(offset))
    scaled = doubles((target * roots)[used])
    parts = qr(new_array((matrix * roots[:, None])[used]), tol)
    rank = int(parts.rank)
    estimates = qr_coef(parts, scaled).cells
    residuals = target - matrix @ np.nan_to_num(estimates)
    effect_names = np.empty(len(scaled), object)
    effect_names.fill("")
    effect_names[:rank] = names[parts.pivot.cells[:rank].astype(int) - 1]
    return {
        "coefficients": doubles(estimates, {"names": names}),
        "residuals": doubles(residuals, only(y.attrs, ("names",))),
        "effects": doubles(qr_qty(parts, scaled).cells, {"names": effect_names}),
        "rank": integers(rank),
        "fitted.values": doubles(numeric_cells(y) - residuals, only(y.attrs, ("names",))),
        "assign": x.attrs.get("assign"),
        "qr": parts,
        "df.residual": integers(len(scaled) - rank),
    }


@builtin("lm.fit")
def lm_fit(x: Vector, y: Vector, offset: Vector | None = None, tol: float = TOLERANCE) -> List:
    """R's `lm.fit`: least squares on the columns of a matrix.

    >>> from rstep.r import *
    >>> lm_fit(cbind(1, c(1, 2, 4, 5)), c(1, 3, 2, 5)).coefficients
      x1   x2
    0.65 0.70
    """
    parts = _least_squares(x, y, None, offset, tol)
    return new_list(parts.values(), parts)


@builtin("lm.wfit")
def lm_wfit(x: Vector, y: Vector, w: Vector, offset: Vector | None = None, tol: float = TOLERANCE) -> List:
    """R's `lm.wfit`: `lm.fit` with weights."""
    weights = numeric_cells(w)
    if not (weights >= 0).all():
        raise DataError("the weights must not be missing or negative")
    parts = _least_squares(x, y, weights, offset, tol) | {"weights": w}
    order = [
        "coefficients",
        "residuals",
        "fitted.values",
        "effects",
        "weights",
        "rank",
        "assign",
        "qr",
        "df.residual",
    ]
    return new_list([parts[name] for name in order], order)


@builtin("model.response")
def model_response(data: Value, type: str = "any") -> Value:
    """R's `model.response`: the first variable of a model frame, named by its rows."""
    kind = choose("type", type, ["any", "numeric", "double"])
    if not isinstance(data, Frame) or not len(data.cells):
        raise DataError("model.response needs a model frame with a response")
    response = data.cells[0]
    if kind != "any":
        response = doubles(numeric_cells(response), only(response.attrs, ("dim", "dimnames")))
    rows = data.attrs["row.names"]
    if "dim" in response.attrs:
        return with_attrs(response, {"dimnames": (rows, dimnames_of(response)[1])})
    return with_attrs(response, {"names": rows})


@builtin("weighted.residuals")
def weighted_residuals(obj: object, drop0: bool = True) -> Value:
    """R's `weighted.residuals`: the deviance residuals, without the rows of zero weight."""
    known: Any = Builtin.known
    residuals = known["residuals"](obj, type="deviance")
    weights = known["weights"](obj)
    return residuals[known["is.na"](weights) | (weights != 0)] if drop0 and weights is not None else residuals
