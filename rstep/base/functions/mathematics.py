"""Mathematical functions that work cell by cell, or along a vector."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from rstep.base.calling import Builtin, Dots, builtin
from rstep.base.coercion import numeric_cells, text_cells
from rstep.base.factors import collation_key
from rstep.base.functions.common import ZERO, data_in, names_attr, present
from rstep.base.operators import binary, joint_attrs, recycled, unary
from rstep.base.subscripts import take_rows
from rstep.base.values import (
    NAN,
    Frame,
    Value,
    Vector,
    check_size,
    computed,
    doubles,
    has_nan,
    height,
    highest,
    nan_cells,
    new_array,
    objects,
    texts,
)
from rstep.errors import ArgumentError, warn
from rstep.numerics import rounding

Cellwise = Callable[..., np.ndarray]


def by_column(work: Callable[[Value], Value], x: Value) -> Value:
    if isinstance(x, Frame):
        return Frame(objects(map(work, x.cells)), "list", x.attrs)
    return work(x)


def _within_domain(function: Cellwise, *arrays: np.ndarray) -> np.ndarray:
    result = computed(function, *arrays)
    if has_nan(result):
        outside = nan_cells(result)
        for array in arrays:
            outside &= ~np.isnan(array)
        if lost := np.count_nonzero(outside):
            warn(f"NaNs produced: {lost} values lie outside the function's domain, and count as missing")
    return result


def cellwise(function: Cellwise, x: Value) -> Value:
    if isinstance(x, Frame):
        return by_column(partial(cellwise, function), x)
    return Vector(_within_domain(function, numeric_cells(x)), "double", x.attrs)


def _of_one(name: str, function: Cellwise) -> Builtin:
    def apply(x: Value) -> Value:
        return cellwise(function, x)

    return Builtin(name, apply, rows="each")


def _pairwise(function: Cellwise, a: Value, b: Value) -> Vector:
    cells = _within_domain(function, *recycled(numeric_cells(a), numeric_cells(b)))
    return Vector(cells, "double", joint_attrs(a, b, len(cells)))


def _without_poles(function: Cellwise) -> Cellwise:
    return lambda x: np.where((x <= 0) & (x == np.floor(x)), NAN, function(x))


@builtin("abs", rows="each")
def absolute(x: Value) -> Value:
    return unary("abs", x)


@builtin("log", "logb", rows="each")
def log(x: Value, base: Vector | None = None) -> Value:
    if base is None:
        return cellwise(np.log, x)
    # These two are exact at the powers of their base.
    exact = {2: np.log2, 10: np.log10}.get(base.cells[0]) if len(base) == 1 else None
    return cellwise(exact, x) if exact else binary("/", log(x), log(base))


@builtin("atan2", rows="each")
def atan2(y: Vector, x: Vector) -> Vector:
    return _pairwise(np.arctan2, y, x)


@builtin("beta", rows="each")
def beta(a: Vector, b: Vector) -> Vector:
    return _pairwise(special.beta, a, b)


@builtin("lbeta", rows="each")
def log_beta(a: Vector, b: Vector) -> Vector:
    return _pairwise(special.betaln, a, b)


def _binomial_coefficient(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    k = np.rint(k)
    ways = np.where(n < 0, (-1) ** k * special.binom(k - n - 1, k), special.binom(n, k))
    return np.where(k < 0, 0, np.where(n == np.floor(n), np.rint(ways), ways))


@builtin("choose", rows="each")
def choose(n: Vector, k: Vector) -> Vector:
    return _pairwise(_binomial_coefficient, n, k)


@builtin("lchoose", rows="each")
def log_choose(n: Vector, k: Vector) -> Vector:
    def logarithm(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        ways = np.abs(_binomial_coefficient(n, k))
        return np.where(np.isinf(ways), -np.log1p(n) - special.betaln(n - k + 1, k + 1), np.log(ways))

    return _pairwise(logarithm, n, k)


def _rounded(rule: Cellwise, x: Value, digits: Vector) -> Value:
    def column(values: Value) -> Value:
        cells, places = recycled(numeric_cells(values), np.rint(numeric_cells(digits)))
        result = rule(cells, places)
        return Vector(result, highest([values.typeof, "integer"]), joint_attrs(values, digits, len(result)))

    return by_column(column, x)


@builtin("round", rows="each")
def round_to(x: Value, digits: Vector = ZERO) -> Value:
    return _rounded(rounding.to_decimals, x, digits)


@builtin("signif", rows="each")
def signif(x: Value, digits: Vector | None = None) -> Value:
    return _rounded(rounding.to_significant, x, doubles(6) if digits is None else digits)


@builtin("zapsmall")
def zapsmall(x: Vector, digits: int = 7) -> Value:
    largest = np.abs(present(numeric_cells(x))).max(initial=0)
    return round_to(x, doubles(max(0, digits - np.log10(largest)) if largest else digits))


def _running(name: str, step: np.ufunc) -> Builtin:
    def column(x: Value) -> Value:
        cells = step.accumulate(numeric_cells(x), dtype=np.longdouble if step is np.add else float)
        typeof = "double" if step is np.multiply else highest([x.typeof, "integer"])
        return Vector(cells.astype(float, copy=False), typeof, names_attr(x))

    def apply(x: Value | None) -> Value:
        return by_column(column, doubles([]) if x is None else x)

    return Builtin(name, apply)


@builtin("diff")
def diff(x: Vector, lag: int = 1, differences: int = 1) -> Value:
    if lag < 1 or differences < 1:
        raise ArgumentError("in diff(), lag and differences must be at least 1")
    if lag * differences >= height(x) and not x.attrs:
        return take_rows(x, np.arange(0))
    for _ in range(min(differences, height(x))):
        earlier = np.arange(max(0, height(x) - lag))
        x = binary("-", take_rows(x, earlier + lag), take_rows(x, earlier))
    return x


@builtin("embed")
def embed(x: Vector, dimension: int = 1) -> Vector:
    if not 1 <= dimension <= height(x):
        raise ArgumentError(f"in embed(), dimension must be from 1 to {height(x)}, not {dimension}")
    check_size(len(x) * dimension)
    series = x.cells.reshape((height(x), -1), order="F")
    lagged = [series[dimension - 1 - lag : len(series) - lag] for lag in range(dimension)]
    return new_array(np.hstack(lagged), x.typeof)


def _parallel(name: str, keeping: np.ufunc, skipping: np.ufunc) -> Builtin:
    def apply(values: Dots, na_rm: bool = False) -> Value:
        data_in(name, values)
        parts = [doubles([]) if each is None else each for each in values]
        if not parts:
            raise ArgumentError(f"{name}() needs at least one vector")
        if any(part.typeof == "character" for part in parts):
            return by_rank([text_cells(part) for part in parts], na_rm)
        cells = numeric_cells(parts[0])
        for part in parts[1:]:
            cells = (skipping if na_rm else keeping)(*recycled(cells, numeric_cells(part)))
        typeof = highest(["integer", *(part.typeof for part in parts)])
        return Vector(cells, typeof, parts[0].attrs if len(parts[0]) == len(cells) else {})

    def by_rank(parts: list[np.ndarray], na_rm: bool) -> Value:
        words = sorted({word for part in parts for word in part} - {None}, key=collation_key)
        ranks = {word: rank for rank, word in enumerate(words)}
        chosen = apply(Dots([doubles([ranks.get(word, np.nan) for word in part]) for part in parts]), na_rm)
        return texts([None if rank != rank else words[int(rank)] for rank in chosen.cells])

    return Builtin(name, apply, rows="each")


SAME_IN_NUMPY = "exp expm1 log1p log2 log10 sqrt sign floor trunc sin cos tan sinh cosh tanh".split()  # noqa: SIM905
BUILTINS = [
    *(_of_one(name, getattr(np, name)) for name in SAME_IN_NUMPY),
    *(
        _of_one("a" + name, getattr(np, "arc" + name))
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    ),
    _of_one("ceiling", np.ceil),
    _of_one("gamma", _without_poles(special.gamma)),
    _of_one("digamma", _without_poles(special.digamma)),
    _of_one("trigamma", lambda x: special.polygamma(1, x)),
    _of_one("lgamma", special.gammaln),
    _of_one("factorial", lambda x: _without_poles(special.gamma)(x + 1)),
    _of_one("lfactorial", lambda x: special.gammaln(x + 1)),
    _running("cumsum", np.add),
    _running("cumprod", np.multiply),
    _running("cummax", np.maximum),
    _running("cummin", np.minimum),
    _parallel("pmin", np.minimum, np.fmin),
    _parallel("pmax", np.maximum, np.fmax),
]
