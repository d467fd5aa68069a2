"""R's `poly`: orthonormal polynomials, by their three-term recurrence."""

import math
import operator
from itertools import accumulate, product

import numpy as np

from rstep.arguments import whole_number
from rstep.base.calling import Dots, builtin
from rstep.base.functions.common import number_grid
from rstep.base.values import List, Value, Vector, doubles, integers, new_array, new_list, with_attrs
from rstep.errors import ArgumentError, DataError
from rstep.formula.values import check_cells
from rstep.numerics.blas_threads import one_blas_thread

MAX_DEGREE = 50


def finite_sample(x: np.ndarray) -> np.ndarray:
    """The values to learn from, without the missing ones."""
    if len(x) and np.isfinite(x).all():
        return x
    x = x[~np.isnan(x)]
    if not len(x) or np.isinf(x).any():
        raise DataError("this needs finite values, but has " + ("infinite ones" if len(x) else "none"))
    return x


def orthonormal_basis(x: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The polynomials of degree 1 to `degree` at x, and the centres and the lengths of their recurrence."""
    mean = np.add.reduce(x) / len(x)
    x = x - mean
    basis = np.empty((degree + 1, len(x)))
    basis[0] = len(x) ** -0.5
    centres = np.full(degree, mean)
    lengths = np.empty(degree)
    with one_blas_thread.for_cells(basis.size):
        for k in range(degree):
            column = np.multiply(x, basis[k], out=basis[k + 1])
            earlier = basis[: k + 1]
            # Twice, since one pass loses orthogonality at high degrees.
            for _ in range(2):
                overlap = earlier.dot(column)
                column -= overlap.dot(earlier)
                centres[k] += overlap[k]
            lengths[k] = math.sqrt(column.dot(column))
            column /= lengths[k]
    return basis[1:].T, centres, lengths


def _learned(x: np.ndarray, degree: int) -> List:
    """R's `coefs`: the centres, and the squared norms of the monic polynomials."""
    sample = finite_sample(x)
    if len(set(sample[: 20 * degree].tolist())) <= degree and len(np.unique(sample)) <= degree:
        raise DataError(f"a polynomial of degree {degree} needs more than {degree} different values")
    _, centres, lengths = orthonormal_basis(sample, degree)
    norms = list(accumulate([1.0, len(sample), *[each * each for each in lengths.tolist()]], operator.mul))
    if not 1e-300 < norms[-1] < np.inf:
        raise DataError(f"these values are too large or too small for degree {degree}; rescale them")
    return new_list([doubles(centres), doubles(norms)], ["alpha", "norm2"])


def _evaluated(x: np.ndarray, degree: int, coefs: object) -> np.ndarray:
    parts = list(coefs.cells) if isinstance(coefs, List) else []
    if len(parts) != 2 or len(parts[0]) < degree or len(parts[1]) < degree + 2:
        raise ArgumentError(f"coefs must be those of a polynomial of degree {degree}")
    centres, norms = (part.cells for part in parts)
    lengths = np.sqrt(norms[2:] / norms[1:-1])
    basis = np.empty((degree + 1, len(x)))
    basis[0] = norms[1] ** -0.5
    for k in range(degree):
        column = np.subtract(x, centres[k], out=basis[k + 1])
        column *= basis[k]
        if k:
            column -= lengths[k - 1] * basis[k - 1]
        column /= lengths[k]
    return basis[1:].T


@builtin("poly")
def poly(
    x: Value,
    more: Dots,
    degree: float | None = None,
    coefs: List | None = None,
    raw: bool = False,
    simple: bool = False,
) -> Value:
    """Orthonormal polynomials, or `raw` powers, of one variable or several. A lone number after x is the degree."""
    others = list(more)
    for name in filter(None, more.names):
        # R takes a shortened `degree` for a variable, and then for the degree.
        if not "degree".startswith(name):
            raise ArgumentError(f"poly() has no argument {name!r}; it takes degree, coefs, raw and simple")
    is_several = coefs is not None and isinstance(coefs.cells[0], List)
    if (
        degree is None
        and len(others) == 1
        and not is_several
        and isinstance(others[0], Vector)
        and len(others[0]) == 1
    ):
        degree = float(others.pop())
    result = polym(Dots([x, *others]), 1 if degree is None else degree, coefs, raw)
    return with_attrs(result, dict.fromkeys(["coefs", "degree", "class"])) if simple else result


@builtin("polym")
def polym(variables: Dots, degree: float = 1, coefs: List | None = None, raw: bool = False) -> Value:
    order = whole_number("the degree", degree, 1, MAX_DEGREE)
    if not len(variables) or not all(isinstance(each, Value) for each in variables):
        raise ArgumentError("a polynomial needs one or more variables")
    inputs = [column for each in variables for column in number_grid(each)[0].T]
    if len(set(map(len, inputs))) != 1:
        raise DataError("the variables of a polynomial must have one length")
    check_cells(len(inputs[0]), min((order + 1) ** len(inputs), 10**12))
    if raw:
        bases = [np.vander(each, order + 1, increasing=True)[:, 1:] for each in inputs]
    else:
        if coefs is None:
            each_learned = [_learned(each, order) for each in inputs]
            coefs = new_list(each_learned) if len(inputs) > 1 else each_learned[0]
        states = list(coefs.cells) if len(inputs) > 1 else [coefs]
        bases = [_evaluated(each, order, state) for each, state in zip(inputs, states, strict=True)]
    powers = [p[::-1] for p in product(range(order + 1), repeat=len(bases)) if 0 < sum(p) <= order]
    matrix = bases[0]
    if len(bases) > 1:
        factors = ([basis[:, k - 1] for basis, k in zip(bases, p, strict=True) if k] for p in powers)
        matrix = np.array([np.prod(each, axis=0) for each in factors]).T
    result = new_array(matrix, dimnames=(None, [".".join(map(str, p)) for p in powers]))
    degrees = integers([sum(p) for p in powers])
    return with_attrs(
        result, {"coefs": None if raw else coefs, "degree": degrees, "class": ("poly", "matrix")}
    )
