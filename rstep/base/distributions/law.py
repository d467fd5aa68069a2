"""What the d, p and q functions share: recycling, labels, the two tails and the log scale."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.base.alignment import unlabelled
from rstep.base.coercion import frame_matrix, numeric_cells
from rstep.base.types import MatrixLike
from rstep.base.values import NAN, NO_ATTRIBUTES, Frame, Value, Vector, described, has_nan, single
from rstep.errors import ArgumentError, DataError, warn
from rstep.progress import run_threads

Array: TypeAlias = np.ndarray
# A float for numbers, and otherwise the kind of thing that was given, with its labels.
Shaped: TypeAlias = Any
TINY = 1e-290
BLOCK = 2**15
NUMBER_TYPES = {int, float, np.float64}


def numbers_in(name: str, given: MatrixLike) -> Vector:
    """An argument as a vector of numbers, with the attributes of one of R's values."""
    if type(given) is int or type(given) is float:
        return single(given)
    value = given if isinstance(given, Value) else unlabelled(name, given)
    if type(value) is Vector and value.typeof != "character" and "class" not in value.attrs:
        return value
    value = frame_matrix(value) if isinstance(value, Frame) else value
    try:
        return Vector(numeric_cells(value), "double", value.attrs)
    except DataError:
        raise ArgumentError(
            f"{name} must be a number or a vector of numbers, not {described(value)}"
        ) from None


def _in_blocks(function: Callable[..., Array], arrays: list[Array], size: int) -> Array:
    values = np.empty(size)

    def fill(start: int, stop: object) -> None:
        block = slice(start, start + BLOCK)
        with np.errstate(all="ignore"):
            values[block] = function(*for_cells(block, *arrays))

    if size > BLOCK:
        run_threads(fill, range(0, size, BLOCK), "")
    elif size:
        with np.errstate(all="ignore"):
            values[:] = function(*arrays)
    return values


def _shaped_like(values: Array, arguments: Collection[MatrixLike], vectors: list[Vector]) -> Shaped:
    if all(map(NUMBER_TYPES.__contains__, map(type, arguments))):
        return values.item()
    attrs = [each.attrs for each in vectors if each.attrs and len(each.cells) == len(values)]
    if any(isinstance(given, Value) for given in arguments):
        return Vector(values, "double", attrs[0] if attrs else NO_ATTRIBUTES)
    for given, vector in zip(arguments, vectors, strict=True):
        if isinstance(given, pd.Series | pd.DataFrame) and len(vector.cells) == len(values):
            if isinstance(given, pd.Series):
                return pd.Series(values, given.index)
            return pd.DataFrame(values.reshape(given.shape, order="F"), given.index, given.columns)
    if len(values) == 1 and not any(np.asarray(given).ndim for given in arguments):
        return values.item()
    return values.reshape(next((each["dim"] for each in attrs if "dim" in each), len(values)), order="F")


def elementwise(function: Callable[..., Array], **arguments: MatrixLike) -> Shaped:
    """`function` of the recycled arguments, in the shape of the first that is as long as the result.

    An argument of one cell arrives as a NumPy scalar, on which arithmetic is far quicker than on an array.
    """
    vectors = list(map(numbers_in, arguments, arguments.values()))
    cells = [each.cells for each in vectors]
    size = max(map(len, cells)) if all(map(len, cells)) else 0
    flat = [a[0] if len(a) == 1 else a if len(a) == size else np.resize(a, size) for a in cells]
    values = _in_blocks(function, flat, size)
    if has_nan(values) or any(map(has_nan, cells)):
        missing = sum(np.isnan(a) for a in flat) > 0
        undefined = np.isnan(values) & ~missing
        if undefined.any():
            warn(f"NaNs produced: one of {', '.join(arguments)} is out of its range")
        with np.errstate(all="ignore"):
            values = np.where(undefined, NAN, np.where(missing, sum(flat), values))
    return _shaped_like(values, arguments.values(), vectors)


def for_cells(chosen: Array | slice, *arrays: Array) -> tuple[Array, ...]:
    """The chosen cells of each array. A scalar stands for them all."""
    return tuple(each[chosen] if each.ndim else each for each in arrays)


def patched(values: Array, where: Array, function: Callable[..., Array | float], *arguments: Array) -> Array:
    """`values`, with `function` of the arguments in the few places where another formula is needed."""
    if np.count_nonzero(where) if where.ndim else where:
        values = np.asarray(values)
        where = np.broadcast_to(where, values.shape)
        values[where] = function(
            *(np.broadcast_to(a, values.shape)[where] if np.ndim(a) else a for a in arguments)
        )
    return values


def _always(*parameters: Array) -> bool:
    return True


@dataclass(frozen=True)
class Law:
    """Each function takes x (or p) and the parameters; all but `log_density` and `is_valid` first take `lower`.

    `log_small_tail` takes over where a tail underflows. `noncentral` names SciPy's law with a further `ncp`.
    """

    log_density: Callable[..., Array]
    tail: Callable[..., Array]
    quantile: Callable[..., Array]
    log_small_tail: Callable[..., Array] | None = None
    is_valid: Callable[..., Array | bool] = _always
    noncentral: str = ""

    def _shifted(self) -> "Law":
        import scipy.stats

        law = getattr(scipy.stats, self.noncentral)
        return Law(
            law.logpdf,
            lambda lower, *arrays: (law.cdf if lower else law.sf)(*arrays),
            lambda lower, *arrays: (law.ppf if lower else law.isf)(*arrays),
        )

    def _given(self, parameters: dict[str, Any]) -> "Law":
        """The law for these parameters, from which an `ncp` of None is removed."""
        if parameters.get("ncp") is not None:
            return self._shifted()
        parameters.pop("ncp", None)
        return self

    def _checked(self, values: Array, parameters: tuple[Array, ...]) -> Array:
        valid = self.is_valid(*parameters)
        return values if valid is True or valid is np.True_ else np.where(valid, values, np.nan)

    def d(self, x: MatrixLike, log: bool, **parameters: MatrixLike | None) -> Shaped:
        law = self._given(parameters)

        def density(x: Array, *rest: Array) -> Array:
            logs = law._checked(law.log_density(x, *rest), rest)
            return logs if log else np.exp(logs)

        return elementwise(density, x=x, **parameters)

    def _log_tail(self, lower: bool, *arrays: Array) -> Array:
        p = self.tail(lower, *arrays)
        values = patched(np.log(p), p > 0.9, lambda *a: np.log1p(-self.tail(not lower, *a)), *arrays)
        small = self.log_small_tail
        return values if small is None else patched(values, p < TINY, lambda *a: small(lower, *a), *arrays)

    def p(self, q: MatrixLike, lower: bool, log_p: bool, **parameters: MatrixLike | None) -> Shaped:
        law = self._given(parameters)
        tail = law._log_tail if log_p else law.tail
        return elementwise(lambda q, *rest: law._checked(tail(lower, q, *rest), rest), q=q, **parameters)

    def _from_log(self, lower: bool, p: Array, *rest: Array) -> Array:
        if ((p < math.log(TINY)) & (p > -np.inf)).any():
            raise ArgumentError(f"with log_p=True, p must be at least {math.log(TINY):.0f}")
        values = self.quantile(lower, np.exp(p), *rest)
        return patched(values, p > -0.1, lambda p, *a: self.quantile(not lower, -np.expm1(p), *a), p, *rest)

    def q(self, p: MatrixLike, lower: bool, log_p: bool, **parameters: MatrixLike | None) -> Shaped:
        law = self._given(parameters)

        def quantile(p: Array, *rest: Array) -> Array:
            values = (law._from_log if log_p else law.quantile)(lower, p, *rest)
            inside = p <= 0 if log_p else (p >= 0) & (p <= 1)
            return law._checked(patched(values, ~inside, lambda: np.nan), rest)

        return elementwise(quantile, p=p, **parameters)
