"""Numbers that sum up a vector."""

from collections.abc import Callable

import numpy as np

from rstep.arguments import whole_number
from rstep.base.calling import Builtin, Dots, builtin
from rstep.base.coercion import NotNumeric, numeric_cells
from rstep.base.functions.combining import joined
from rstep.base.functions.common import (
    NOTHING,
    average,
    data_in,
    like,
    numbers_of,
    present,
    total,
    unframed,
)
from rstep.base.functions.ordering import sort_keys
from rstep.base.operators import LARGEST_INTEGER
from rstep.base.subscripts import take
from rstep.base.values import (
    NAN,
    List,
    Value,
    Vector,
    described,
    doubles,
    has_nan,
    highest,
    inherits,
    is_factor,
    is_labelled,
    logicals,
    nan_cells,
    objects,
    raw_names,
    single,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, warn
from rstep.numerics.quantiles import five_numbers, quantiles

ENDS: dict[str, list[Callable[[np.ndarray], np.intp]]] = {
    "min": [np.ndarray.argmin],
    "max": [np.ndarray.argmax],
    "range": [np.ndarray.argmin, np.ndarray.argmax],
}
QUARTILES = doubles(np.linspace(0, 1, 5))


def _pooled(function: str, values: Dots) -> Value:
    """All the arguments as one vector."""
    if len(values.values) == 1 and isinstance(values.values[0], Vector):
        return values.values[0]
    parts = [unframed(part) for part in data_in(function, values)]
    if any(isinstance(part, List) for part in parts):
        raise DataError(f"{function}() does not apply to a list; use unlist() first")
    return joined(parts) if parts else NOTHING


@builtin("sum", rows="summary")
def sum_of(values: Dots, na_rm: bool = False) -> Vector:
    x = _pooled("sum", values)
    result = float(total(present(numeric_cells(x), na_rm)))
    if x.typeof == "double":
        return like(x, result)
    return single(result, "double" if abs(result) > LARGEST_INTEGER else "integer")


@builtin("prod", rows="summary")
def product(values: Dots, na_rm: bool = False) -> float:
    return float(np.prod(present(numeric_cells(_pooled("prod", values)), na_rm), dtype=np.longdouble))


def _extremes(function: str, x: Value, na_rm: bool, finite: bool = False) -> Value:
    if is_factor(x) and not inherits(x, "ordered"):
        raise DataError(f"{function}() does not apply to a factor that is not ordered")
    keys = sort_keys(x)
    if na_rm or finite:
        usable = np.flatnonzero(np.isfinite(keys) if finite else ~np.isnan(keys))
        x = take(x, usable)
        keys = keys[usable]
    ends = ENDS[function]
    if not len(keys):
        warn(f"{function}() has no values other than missing ones, so it is infinite")
        return doubles([np.inf if end is np.ndarray.argmin else -np.inf for end in ends])
    # NumPy takes the first NA or NaN for either end. In R, any NA outweighs NaN.
    cells = x.cells.take([end(keys) for end in ends])
    if cells[0] != cells[0] and not nan_cells(x.cells[np.isnan(x.cells)]).all():
        cells[:] = np.nan
    return Vector(cells, highest([x.typeof, "integer"]), like(x, 0).attrs if x.attrs else x.attrs)


@builtin("min", rows="summary")
def least(values: Dots, na_rm: bool = False) -> Value:
    return _extremes("min", _pooled("min", values), na_rm)


@builtin("max", rows="summary")
def greatest(values: Dots, na_rm: bool = False) -> Value:
    return _extremes("max", _pooled("max", values), na_rm)


@builtin("range", rows="summary")
def range_of(values: Dots, na_rm: bool = False, finite: bool = False) -> Value:
    return _extremes("range", _pooled("range", values), na_rm, finite)


def _quantifier(name: str, deciding: bool) -> Builtin:
    def apply(values: Dots, na_rm: bool = False) -> Vector:
        cells = numeric_cells(_pooled(name, values))
        known = present(cells)
        if np.count_nonzero(known != 0 if deciding else known == 0):
            return logicals(deciding)
        return logicals(not deciding if na_rm or len(known) == len(cells) else np.nan)

    return Builtin(name, apply, rows="summary")


@builtin("mean", "mean.default", rows="summary")
def mean(x: Value | None, trim: float = 0, na_rm: bool = False) -> Vector:
    if isinstance(x, List):
        raise DataError(
            "mean() takes numbers, not a list or a data frame; use colMeans(x) or sapply(x, mean)"
        )
    if x is None or is_labelled(x):
        # No error, since scripts take the mean of every column of a frame.
        warn(f"the mean of {described(x)} is NA")
        return doubles(np.nan)
    cells = present(numeric_cells(x), na_rm)
    if trim > 0 and len(cells) and not np.isnan(cells).any():
        dropped = min(int(len(cells) * min(trim, 0.5)), (len(cells) - 1) // 2)
        cells = np.sort(cells)[dropped : len(cells) - dropped]
    return like(x, average(cells) if len(cells) else NAN)


def middle(cells: np.ndarray) -> float:
    """The median, or NA."""
    if not len(cells):
        return np.nan
    ordered = np.sort(cells)
    half = len(cells) // 2
    if np.isnan(ordered[-1]):
        return np.nan
    return float(ordered[half] if len(cells) % 2 else ordered[half - 1] / 2 + ordered[half] / 2)


@builtin("median", rows="summary")
def median(x: Vector | None, na_rm: bool = False) -> Vector | None:
    if x is None:
        return None
    cells = present(numeric_cells(x), na_rm)
    if x.typeof != "double" and len(cells) % 2:
        return Vector(np.array([middle(cells)]), x.typeof)
    return like(x, middle(cells))


@builtin("quantile", rows="summary")
def quantile(
    x: Vector,
    probs: Vector = QUARTILES,
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    digits: int = 7,
) -> Vector:
    cells = present(numeric_cells(x))
    if len(cells) < len(x) and not na_rm:
        raise DataError("quantile() has missing values; leave them out with na.rm = TRUE")
    shares = numeric_cells(probs)
    if not (np.abs(shares - 0.5) <= 0.5 + 1e-14).all():
        raise ArgumentError("in quantile(), probs must lie from 0 to 1")
    result = like(x, quantiles(cells, np.clip(shares, 0, 1), whole_number("type", type, 1, 9)))
    if not names:
        return result
    return with_attrs(result, {"names": objects(f"{100 * share:.{digits}g}%" for share in shares.tolist())})


@builtin("IQR", rows="summary")
def interquartile_range(x: Vector, na_rm: bool = False, type: int = 7) -> np.ndarray:
    return np.diff(quantile(x, doubles([0.25, 0.75]), na_rm, False, type).cells)


@builtin("fivenum", rows="summary")
def fivenum(x: Vector, na_rm: bool = True) -> Vector:
    cells = present(numeric_cells(x), na_rm)
    if not len(cells) or np.isnan(cells).any():
        return doubles(five_numbers(cells[:0]))
    labels = raw_names(x)
    if labels is None:
        return doubles(five_numbers(cells))
    # Each number has the name of the value at or below it.
    below = five_numbers(np.arange(len(cells), dtype=float)).astype(np.intp)
    return doubles(five_numbers(cells), {"names": labels[x.cells.argsort(kind="stable")[below]]})


@builtin("mad", rows="summary")
def median_deviation(
    x: Vector,
    center: float | None = None,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
) -> float:
    if low and high:
        raise ArgumentError("in mad(), low and high cannot both be TRUE")
    cells = present(numeric_cells(x), na_rm)
    deviations = np.abs(cells - (middle(cells) if center is None else center))
    if (low or high) and len(cells) and len(cells) % 2 == 0:
        # One more value at an end makes the lower or the upper middle value the median.
        deviations = np.append(deviations, 0 if low else np.inf)
    return constant * middle(deviations)


@builtin("weighted.mean", rows="summary")
def weighted_mean(x: Vector, w: Vector | None = None, na_rm: bool = False) -> Vector:
    if w is None:
        return mean(x, na_rm=na_rm)
    if len(w) != len(x):
        raise DataError(f"in weighted.mean(), x has {len(x):,} values and w has {len(w):,}")
    counted = numeric_cells(w) != 0
    if na_rm:
        counted &= ~np.isnan(numeric_cells(x))
    weights = w.cells[counted]
    return like(
        x, float(total(numeric_cells(x)[counted] * weights) / total(weights)) if len(weights) else NAN
    )


def variance(cells: np.ndarray) -> float:
    if len(cells) < 2:
        return np.nan
    deviations = cells - average(cells)
    deviations *= deviations
    result = float(total(deviations) / (len(cells) - 1))
    # As in R, NaN counts as missing here, and an infinite value gives NaN.
    return result if result == result else np.nan if has_nan(cells) else NAN


@builtin("sd", rows="summary")
def standard_deviation(x: Value | None, na_rm: bool = False) -> float:
    if isinstance(x, List) and len(x) != 1:
        raise NotNumeric(x)
    return variance(present(numbers_of(x), na_rm)) ** 0.5


BUILTINS = [_quantifier("any", deciding=True), _quantifier("all", deciding=False)]
