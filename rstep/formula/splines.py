"""The B-spline and natural spline bases of R's package splines."""

from collections.abc import Callable

import numpy as np

from rstep.arguments import warn_unused, whole_number
from rstep.base.calling import builtin
from rstep.base.coercion import numeric_cells
from rstep.base.values import Value, Vector, doubles, integers, logicals, new_array, with_attrs
from rstep.errors import ArgumentError, DataError
from rstep.formula.polynomials import finite_sample
from rstep.formula.values import check_cells

MAX_KNOTS = 1000


def _knots(
    x: np.ndarray, df: float | None, knots: Vector | None, boundary: Vector | None, fixed: int, order: int
) -> tuple[np.ndarray, np.ndarray]:
    """The interior knots and the boundary knots. Of `df` columns, `fixed` need no interior knot."""
    sample = finite_sample(x) if boundary is None or knots is None else x
    ends = np.array([sample.min(), sample.max()]) if boundary is None else np.sort(numeric_cells(boundary))
    if len(ends) != 2:
        raise ArgumentError("Boundary.knots takes two numbers")
    low, high = ends
    if not low < high:
        raise DataError("a spline needs at least two different values")
    if knots is not None:
        inner = np.sort(numeric_cells(knots))
        whole_number("the number of knots", len(inner), 0, MAX_KNOTS)
        if df != len(inner) + fixed:
            warn_unused(f"beside knots, which give {len(inner) + fixed} columns", df=df)
    else:
        wanted = 0 if df is None else max(0, whole_number("df", df, 1, MAX_KNOTS) - fixed)
        inner = np.quantile(sample[(sample >= low) & (sample <= high)], np.linspace(0, 1, wanted + 2)[1:-1])
        # With tied data a quantile can fall on the boundary; R moves it an eighth of the way to the next knot.
        within = inner[(inner > low) & (inner < high)]
        if len(within):
            inner[inner == low] += (within[0] - low) / 8
            inner[inner == high] -= (high - within[-1]) / 8
    if max((inner < low).sum(), (inner > high).sum()) >= order or not np.isfinite(inner).all():
        raise DataError(f"the knots must lie between the boundary knots, {low:g} and {high:g}")
    check_cells(len(x), len(inner) + order)
    return inner, ends


def _b_splines(inner: np.ndarray, ends: np.ndarray, degree: int) -> Callable[..., np.ndarray]:
    from scipy.interpolate import BSpline

    knots = np.sort(np.concatenate([inner, np.repeat(ends, degree + 1)]))
    return BSpline(knots, np.eye(len(knots) - degree - 1), degree)


def _basis(
    kind: str, matrix: np.ndarray, degree: int, inner: np.ndarray, ends: np.ndarray, intercept: bool
) -> Value:
    attrs = {
        "degree": integers(degree),
        "knots": doubles(inner),
        "Boundary.knots": doubles(ends),
        "intercept": logicals(intercept),
        "class": (kind, "basis", "matrix"),
    }
    return with_attrs(new_array(matrix, dimnames=(None, range(1, matrix.shape[1] + 1))), attrs)


@builtin("bs")
def bs(
    x: Vector,
    df: float | None = None,
    knots: Vector | None = None,
    degree: float = 3,
    intercept: bool = False,
    Boundary_knots: Vector | None = None,
    include_intercept: bool = False,
) -> Value:
    """A B-spline basis. `include_intercept` is patsy's name for `intercept`."""
    values = numeric_cells(x)
    power = whole_number("the degree", degree, 1, 20)
    whole = intercept or include_intercept
    inner, ends = _knots(values, df, knots, Boundary_knots, power + whole, power + 1)
    return _basis("bs", _b_splines(inner, ends, power)(values)[:, 1 - whole :], power, inner, ends, whole)


@builtin("ns")
def ns(
    x: Vector,
    df: float | None = None,
    knots: Vector | None = None,
    intercept: bool = False,
    Boundary_knots: Vector | None = None,
) -> Value:
    """A basis of cubic splines that are linear beyond the boundary knots."""
    values = numeric_cells(x)
    inner, ends = _knots(values, df, knots, Boundary_knots, 1 + intercept, 4)
    spline = _b_splines(inner, ends, 3)
    limits = np.sort(np.concatenate([inner, np.repeat(ends, 4)]))[[3, -4]]
    inside = np.clip(values, *limits)
    basis = spline(inside)
    beyond = np.flatnonzero(values != inside)
    basis[beyond] += (values - inside)[beyond, None] * spline(inside[beyond], nu=1)
    # Keep the combinations whose second derivative vanishes at both ends.
    rotation = np.linalg.qr(spline(limits, nu=2)[:, 1 - intercept :].T, mode="complete")[0]
    return _basis("ns", (rotation[:, 2:].T @ basis[:, 1 - intercept :].T).T, 3, inner, ends, intercept)
