"""Products, inverses and decompositions of matrices, by the LAPACK routines that R uses, so that signs agree."""

import sys

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from rstep.arguments import choose
from rstep.base.calling import builtin
from rstep.base.functions.common import number_grid, unframed
from rstep.base.functions.matrices import as_matrix, transpose
from rstep.base.functions.qr import qr_r, qr_solve
from rstep.base.functions.systems import finite_grid, right_side, shaped_as, square_grid
from rstep.base.operators import matrix_product
from rstep.base.printing import value_text
from rstep.base.subscripts import member
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    check_size,
    dim_of,
    doubles,
    has_nan,
    inherits,
    integers,
    label_texts,
    logicals,
    new_array,
    new_list,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError
from rstep.numerics import householder
from rstep.numerics.condition import estimated_condition
from rstep.numerics.least_squares import TOLERANCE

EPSILON = sys.float_info.epsilon


@builtin("crossprod")
def crossprod(x: Value, y: Value | None = None) -> Vector:
    cells, labels = number_grid(x)
    other, other_labels = (cells, labels) if y is None else right_side("crossprod", y, len(cells))
    check_size(cells.shape[1] * other.shape[1])
    return new_array(cells.T @ other, "double", (labels[1], other_labels[1]))


@builtin("tcrossprod")
def tcrossprod(x: Value, y: Value | None = None) -> Vector:
    y = x if y is None else y
    return matrix_product(unframed(x), y if dim_of(x) and not dim_of(y) else transpose(y))


@builtin("kronecker", "%x%")
def kronecker(X: Value, Y: Value) -> Vector:
    left = number_grid(X)[0]
    right = number_grid(Y)[0]
    check_size(left.size * right.size)
    return new_array(np.kron(left, right))


def _reciprocal_condition(a: np.ndarray, factors: np.ndarray) -> float:
    return float(lapack.dgecon(factors, np.abs(a).sum(axis=0).max())[0])


def solved(a: np.ndarray, b: np.ndarray, tolerance: float = EPSILON) -> np.ndarray:
    if not b.size or has_nan(a.T):
        return np.full(b.shape, np.nan)
    factors, _, solution, singular_at = lapack.dgesv(a, b)
    if singular_at:
        raise DataError(f"the matrix is exactly singular: column {singular_at} depends on the earlier ones")
    reciprocal = _reciprocal_condition(a, factors)
    if reciprocal < tolerance:
        raise DataError(
            f"the matrix is computationally singular: its reciprocal condition number is {reciprocal:g}"
        )
    return solution


@builtin("solve")
def solve(a: Value, b: Value | None = None, tol: float = EPSILON) -> Vector:
    if inherits(a, "qr"):
        return qr_solve(a, b)
    cells, labels = square_grid("solve", a)
    if b is None:
        return new_array(solved(cells, np.eye(len(cells)), tol), "double", labels[::-1])
    right, right_labels = right_side("solve", b, len(cells))
    return shaped_as(b, solved(cells, right, tol), (labels[1], right_labels[1]))


@builtin("ginv")
def generalized_inverse(X: Value, tol: float = EPSILON**0.5) -> Vector:
    return new_array(np.linalg.pinv(finite_grid("ginv", X)[0], tol))


@builtin("determinant")
def determinant(x: Value, logarithm: bool = True) -> List:
    sign, size = np.linalg.slogdet(square_grid("det", x)[0])
    modulus = doubles(size if logarithm else np.exp(size), {"logarithm": logicals(logarithm)})
    return with_attrs(new_list([modulus, integers(sign or 1)], ["modulus", "sign"]), {"class": ("det",)})


@builtin("det")
def det(x: Value) -> float:
    return float(np.linalg.det(square_grid("det", x)[0]))


@builtin("norm")
def norm(x: Value, type: str = "O") -> float:
    cells = number_grid(x)[0]
    kind = choose("type", type[:1].upper(), ["O", "1", "I", "F", "E", "M", "2"])
    if kind == "M" or np.isnan(cells).any():
        return float(np.abs(cells).max())
    orders: dict[str, float | None] = {"O": 1, "1": 1, "I": np.inf, "F": None, "E": None, "2": 2}
    return float(np.linalg.norm(cells, orders[kind]))


@builtin("kappa")
def kappa(z: Value, exact: bool = False) -> float:
    if isinstance(z, List) and not isinstance(z, Frame):
        # The result of qr(), or a fit.
        z = qr_r(z if inherits(z, "qr") else member(z, "qr"))
    if not exact:
        cells = finite_grid("kappa", z)[0]
        tall = cells if len(cells) >= cells.shape[1] else cells.T
        return estimated_condition(np.triu(householder.decompose(tall, TOLERANCE).compact[: tall.shape[1]]))
    singular = linalg.svdvals(finite_grid("kappa", z)[0])
    return float(singular.max() / singular[singular > 0].min(initial=np.inf))


@builtin("rcond")
def reciprocal_condition(x: Value) -> float:
    square_grid("rcond", x)
    cells = finite_grid("rcond", x)[0]
    return _reciprocal_condition(cells, lapack.dgetrf(cells)[0])


@builtin("isSymmetric")
def is_symmetric(object: Value, tol: float = 100 * EPSILON, check_attributes: bool = True) -> bool:
    cells, labels = number_grid(object)
    if cells.shape[0] != cells.shape[1] or dim_of(object) is None:
        return False
    rows, columns = (None if each is None else label_texts(each).tolist() for each in labels)
    uneven = cells != cells.T
    is_close = np.nansum(np.abs(cells - cells.T)) <= tol * np.nansum(np.abs(cells[uneven]))
    return bool(is_close and (rows == columns or not check_attributes))


@builtin("chol")
def chol(x: Value) -> Vector:
    cells, labels = square_grid("chol", x)
    root, failed_at = lapack.dpotrf(finite_grid("chol", x)[0], clean=True)
    if failed_at:
        raise DataError(
            f"the matrix is not positive definite: its leading minor of order {failed_at} is not positive"
        )
    return new_array(root, "double", labels)


@builtin("chol2inv")
def chol2inv(x: Value, size: int | None = None) -> Vector:
    cells = finite_grid("chol2inv", x)[0]
    size = cells.shape[1] if size is None else size
    if not 1 <= size <= min(cells.shape):
        raise ArgumentError(f"in chol2inv(), size must be from 1 to {min(cells.shape)}")
    upper, zero_at = lapack.dpotri(cells[:size, :size])
    if zero_at:
        raise DataError(f"the matrix has no inverse: element {zero_at} of its diagonal is zero")
    return new_array(np.where(np.tri(size, dtype=bool), upper.T, upper))


@builtin("backsolve")
def backsolve(
    r: Value, x: Value, k: int | None = None, upper_tri: bool = True, transpose: bool = False
) -> Vector:
    cells = number_grid(r)[0]
    right = number_grid(x)[0]
    k = cells.shape[1] if k is None else k
    if not 1 <= k <= min(*cells.shape, len(right)):
        raise DataError(f"a triangular system of {k} equations needs that many rows on both sides")
    solution, zero_at = lapack.dtrtrs(cells[:k, :k], right[:k], lower=not upper_tri, trans=transpose)
    if zero_at:
        raise DataError(f"the matrix is singular: element {zero_at} of its diagonal is zero")
    return shaped_as(x, solution, (None, None))


@builtin("forwardsolve")
def forwardsolve(
    l: Value,  # noqa: E741
    x: Value,
    k: int | None = None,
    upper_tri: bool = False,
    transpose: bool = False,
) -> Vector:
    return backsolve(l, x, k, upper_tri, transpose)


def _eigen_text(x: Value) -> str:
    return "eigen() decomposition\n" + value_text(with_attrs(x, {"class": None, "printer": None}))


@builtin("eigen")
def eigen(x: Value, symmetric: bool | None = None, only_values: bool = False) -> List:
    square_grid("eigen", x)
    cells = finite_grid("eigen", x)[0]
    if is_symmetric(as_matrix(x), check_attributes=False) if symmetric is None else symmetric:
        values, vectors = linalg.eigh(cells, driver="evr")
        order = np.arange(len(values))[::-1]
    else:
        values, vectors = np.linalg.eig(cells)
        if np.iscomplexobj(values):
            raise DataError("this matrix has complex eigenvalues, and rstep has no complex numbers")
        order = np.argsort(-np.abs(values), kind="stable")
    result = new_list(
        [doubles(values[order]), None if only_values else new_array(vectors[:, order])], ["values", "vectors"]
    )
    return result if only_values else with_attrs(result, {"class": ("eigen",), "printer": _eigen_text})


@builtin("svd")
def svd(x: Value, nu: int | None = None, nv: int | None = None) -> List:
    cells = finite_grid("svd", x)[0]
    thin = min(cells.shape)
    counts = [thin if count is None else count for count in (nu, nv)]
    if max(counts) > thin:
        check_size(max(cells.shape) ** 2)
    left, singular, right = linalg.svd(cells, full_matrices=max(counts) > thin, check_finite=False)
    parts = {"d": doubles(singular)}
    for name, vectors, count in zip("uv", (left, right.T), counts, strict=True):
        if count > 0:
            parts[name] = new_array(vectors[:, :count])
    return new_list(parts.values(), parts)
