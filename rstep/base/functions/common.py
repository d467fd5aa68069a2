"""What many of R's functions need: the parts of their arguments, and results of the same kind."""

from collections.abc import Iterable, Sequence

import numpy as np

from rstep.base.calling import Dots
from rstep.base.coercion import frame_matrix, numeric_cells, text_cells
from rstep.base.operators import repeated
from rstep.base.values import (
    NAN,
    OF_CELLS,
    Frame,
    Value,
    Vector,
    as_labels,
    check_size,
    described,
    dimnames_of,
    doubles,
    greatest,
    has_nan,
    least,
    logicals,
    nan_cells,
    only,
    raw_names,
    shaped,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError

ZERO = doubles(0)
ONE = doubles(1)
TRUE = logicals(1)
FALSE = logicals(0)
NA = logicals(np.nan)
NOTHING = logicals([])
NO_DOTS = Dots()
# R adds in extended precision. That decides how a short sum is rounded, and is too slow for a long one.
EXTENDED_UP_TO = 10_000


def total(cells: np.ndarray, axis: int | None = None) -> np.ndarray:
    sums = np.add.reduce(cells, axis, np.longdouble if cells.size <= EXTENDED_UP_TO else float)
    if has_nan(sums) if sums.ndim else sums != sums:
        # Any NA makes the sum NA. Otherwise it is R's NaN, as for infinities of both signs.
        has_na = (np.isnan(cells) & ~nan_cells(cells)).any(axis)
        return np.where(has_na, np.nan, np.where(sums != sums, NAN, sums))
    return sums


def average(cells: np.ndarray) -> float:
    return float(total(cells) / len(cells))


def or_empty(x: Value | None) -> Value:
    return NOTHING if x is None else x


def unframed(x: Value) -> Value:
    return frame_matrix(x) if isinstance(x, Frame) else x


def numbers_of(x: Value | None) -> np.ndarray:
    """The floats of a vector, a matrix or a frame of numbers."""
    return numeric_cells(frame_matrix(x) if isinstance(x, Frame) else x)


def whole_numbers(name: str, x: Value | None, low: float = 0) -> np.ndarray:
    """Sizes or counts. As in R, a fraction is dropped."""
    cells = numeric_cells(x)
    if len(cells) and not low <= least(cells) <= greatest(cells) < 2**53:
        raise ArgumentError(f"{name} must hold whole numbers of at least {low:g}, and no NA")
    return cells.astype(np.intp)


def length_given(name: str, length: float) -> int:
    if not length >= 0:
        raise ArgumentError(f"{name} must be a number of at least 0, not {length:g}")
    check_size(length)
    return int(length)


def present(cells: np.ndarray, na_rm: bool = True) -> np.ndarray:
    return cells[~np.isnan(cells)] if na_rm and has_nan(cells) else cells


def strings(x: Value | None) -> list[str]:
    """The cells as texts, in which NA is written out."""
    return [] if x is None else ["NA" if cell is None else cell for cell in text_cells(x).tolist()]


def all_recycled(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Flat arrays at the length of the longest, or all empty if one is."""
    lengths = list(map(len, arrays))
    if 0 in lengths:
        return [array[:0] for array in arrays]
    return [repeated(array, max(lengths)) for array in arrays]


def like(x: Value, cells: np.ndarray | float) -> Vector:
    """A summary of `x` that is still a date, a duration or a level if `x` holds such."""
    keeps_class = x.attrs and (
        "units" in x.attrs or "levels" in x.attrs or {"Date", "POSIXct"} & {*x.attrs.get("class", ())}
    )
    return doubles(cells, only(x.attrs, OF_CELLS) if keeps_class else {})


def names_attr(x: Value) -> dict[str, np.ndarray]:
    labels = raw_names(x)
    return {} if labels is None else {"names": labels}


def named(x: Value, labels: Iterable[str] | None) -> Value:
    return x if labels is None else with_attrs(x, {"names": as_labels(labels)})


def grid(x: Value) -> tuple[np.ndarray, tuple[np.ndarray | None, ...]]:
    """The cells as a matrix, in which a vector is one column, and the labels of its rows and columns."""
    x = unframed(x)
    dimensions = len(x.attrs.get("dim", ()))
    if dimensions > 2:
        raise DataError(f"a matrix is needed here, not an array of {dimensions} dimensions")
    return (shaped(x), dimnames_of(x)) if dimensions == 2 else (x.cells[:, None], (raw_names(x), None))


def number_grid(x: Value) -> tuple[np.ndarray, tuple[np.ndarray | None, ...]]:
    x = unframed(x)
    numeric_cells(x)
    return grid(x)


def data_in(function: str, dots: Dots) -> list[Value]:
    """The arguments other than NULL, which must all be data."""
    for each in dots:
        if each is not None and not isinstance(each, Value):
            raise ArgumentError(f"{function}() takes data, not {described(each)}")
    return [each for each in dots if each is not None]


def titles(dots: Dots, deparse_level: int = 1) -> list[str]:
    """Each argument's name, else the variable that it is (level 1) or its code (level 2), else ""."""
    written = dots.spellings() if deparse_level and not all(dots.names) else ()
    usable = [(each.text if deparse_level == 2 else each.symbol) or "" for each in written]
    return [name or (usable[place] if usable else "") for place, name in enumerate(dots.names)]
