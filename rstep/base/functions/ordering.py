"""Sorting, ranking and searching."""

from collections.abc import Callable, Sequence

import numpy as np

from rstep.arguments import choose
from rstep.base.calling import Dots, builtin
from rstep.base.coercion import cells_as, numeric_cells, to_factor
from rstep.base.functions.common import (
    FALSE,
    NA,
    TRUE,
    ZERO,
    data_in,
    names_attr,
    numbers_of,
    unframed,
    whole_numbers,
)
from rstep.base.operators import repeated
from rstep.base.random import stream
from rstep.base.repeats import whole_steps
from rstep.base.subscripts import take, take_rows
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    described,
    dimnames_of,
    integers,
    new_array,
    new_list,
    raw_names,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError
from rstep.numerics.ranks import ranked

TIES = ("average", "first", "last", "random", "max", "min")
SORTS = ("auto", "shell", "quick", "radix")


def sort_keys(x: Value) -> np.ndarray:
    """Floats in the order of the values, with NaN for NA."""
    if isinstance(x, List):
        if not isinstance(x, Frame) or len(x) != 1:
            raise DataError(f"{described(x)} cannot be sorted; to sort a frame's rows, write d[order(d$x), ]")
        return sort_keys(x.cells[0])
    if x.typeof != "character":
        return x.cells
    codes = to_factor(x).codes
    return np.where(codes < 0, np.nan, codes)


def _dense_ranks(keys: np.ndarray) -> np.ndarray:
    """Small whole numbers in the order of the keys, with NaN last. Equal keys share one."""
    if (steps := whole_steps(keys)) is not None:
        return steps
    if (missing := np.isnan(keys)).any():
        known = _dense_ranks(keys[~missing])
        result = np.full(len(keys), known.max(initial=0) + 1)
        result[~missing] = known
        return result
    places = keys.argsort()
    ordered = keys[places]
    result = np.zeros(len(keys), np.intp)
    result[places[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
    return result


def stable_order(keys: Sequence[np.ndarray]) -> np.ndarray:
    """The positions from 0 that sort by the first key, then the second. NaN goes last, and ties keep their order."""
    count = len(keys[0])
    if count <= 1000:
        return np.lexsort(keys[::-1])
    # NumPy's quick sort is several times faster than its stable one, and the same if there are no ties.
    if len(keys) == 1 and whole_steps(keys[0]) is None and not np.isnan(keys[0]).any():
        order = keys[0].argsort()
        ordered = keys[0][order]
        if (ordered[1:] > ordered[:-1]).all():
            return order
    # So the keys and the position are packed into one integer, which leaves no ties.
    packed = np.zeros(count, np.int64)
    for digits in [*map(_dense_ranks, keys), np.arange(count)]:
        bits = int(digits.max()).bit_length()
        if int(packed.max()).bit_length() + bits > 63:
            packed = _dense_ranks(packed)
        packed = packed << bits | digits
    return np.sort(packed) & ((1 << bits) - 1)


def _placement(na_last: Vector) -> float:
    if len(na_last) != 1:
        raise ArgumentError("na.last must be TRUE, FALSE or NA")
    return cells_as(na_last, "logical")[0]


def _ordered(keys: list[np.ndarray], na_last: Vector) -> np.ndarray:
    """The positions from 0 that sort by the first key, then the second; NA goes last, first, or away."""
    placement = _placement(na_last)
    if placement == 0:
        keys = [part for key in keys for part in (1.0 - np.isnan(key), key)]
    order = stable_order(keys)
    return order[~np.logical_or.reduce(np.isnan(keys))[order]] if np.isnan(placement) else order


@builtin("order", "sort.list")
def order(values: Dots, na_last: Vector = TRUE, decreasing: Vector = FALSE, method: str = "auto") -> Vector:
    choose("method", method, SORTS)
    keys = [sort_keys(each) for each in data_in("order", values)]
    if not keys:
        return integers([])
    if len(set(map(len, keys))) > 1:
        raise DataError("the vectors given to order() differ in length")
    turned = repeated(numeric_cells(decreasing), len(keys))
    return integers(
        _ordered([-key if down else key for key, down in zip(keys, turned, strict=True)], na_last) + 1
    )


@builtin("sort", "sort.int")
def sort(
    x: Value | None,
    decreasing: bool = False,
    na_last: Vector = NA,
    method: str = "auto",
    index_return: bool = False,
) -> Value | None:
    choose("method", method, SORTS)
    if x is None:
        return None
    keys = sort_keys(x)
    if not x.attrs and x.typeof != "character" and na_last is NA and not index_return:
        cells = np.sort(keys)[: len(keys) - np.count_nonzero(np.isnan(keys))]
        return Vector(cells[::-1].copy() if decreasing else cells, x.typeof)
    places = _ordered([-keys if decreasing else keys], na_last)
    ordered = take(unframed(x), places)
    return new_list([ordered, integers(places + 1)], ["x", "ix"]) if index_return else ordered


@builtin("sort_by")
def sort_by(x: Value, y: Value, decreasing: Vector = FALSE) -> Value:
    places = order(Dots(list(y.cells) if isinstance(y, List) else [y]), decreasing=decreasing)
    return take_rows(x, places.cells.astype(np.intp) - 1)


@builtin("xtfrm")
def ranks_for_sorting(x: Value) -> np.ndarray:
    return sort_keys(x) + 1 if x.typeof == "character" else sort_keys(x)


@builtin("is.unsorted")
def is_unsorted(x: Vector, na_rm: bool = False, strictly: bool = False) -> Vector | bool:
    keys = sort_keys(x)
    if (missing := np.isnan(keys)).any():
        if not na_rm:
            return NA
        keys = keys[~missing]
    return bool((keys[1:] <= keys[:-1] if strictly else keys[1:] < keys[:-1]).any())


def _ranks(keys: np.ndarray, ties: str) -> np.ndarray:
    """The ranks, from 1, of keys without NaN."""
    if ties not in ("first", "last", "random"):
        return ranked(keys, ties)[0]
    count = len(keys)
    breaker = (
        stream().uniform(count) if ties == "random" else np.arange(count) * (1 if ties == "first" else -1)
    )
    result = np.empty(count)
    result[stable_order([keys, breaker])] = np.arange(1, count + 1)
    return result


@builtin("rank")
def rank(x: Value, na_last: Vector = TRUE, ties_method: str = "average") -> Value:
    ties = choose("ties.method", ties_method, TIES)
    keys = sort_keys(x)
    known = ~np.isnan(keys)
    count = np.count_nonzero(known)
    cells = np.full(len(keys), np.nan)
    cells[known] = _ranks(keys[known], ties)
    result = Vector(cells, "double" if ties == "average" else "integer", names_attr(unframed(x)))
    if na_last.typeof == "character":
        choose("na.last", na_last.cells.tolist(), ["keep"])
    elif np.isnan(_placement(na_last)):
        return take(result, np.flatnonzero(known))
    elif na_last.cells[0]:
        cells[~known] = np.arange(count, len(keys)) + 1
    else:
        cells += len(keys) - count
        cells[~known] = np.arange(len(keys) - count) + 1
    return result


def _places_in(x: Value, places: np.ndarray) -> Vector:
    labels = raw_names(x)
    return integers(places + 1, {} if labels is None else {"names": labels[places]})


@builtin("which")
def which(x: Vector, arr_ind: bool = False, useNames: bool = True) -> Value:
    if x.typeof != "logical":
        raise ArgumentError(f"which() takes TRUE and FALSE, not {described(x)}")
    places = np.flatnonzero(x.cells == 1)
    if not arr_ind or "dim" not in x.attrs:
        return _places_in(x, places) if useNames else integers(places + 1)
    coordinates = np.column_stack(np.unravel_index(places, x.attrs["dim"], order="F"))
    rows = dimnames_of(x)[0]
    count = coordinates.shape[1]
    headers = ["row", "col"] if count == 2 else [f"dim{axis + 1}" for axis in range(count)]
    labels = (None if rows is None else rows[coordinates[:, 0]], x.attrs.get("dimnames.names") or headers)
    return new_array(coordinates + 1, "integer", labels if useNames else None)


@builtin("arrayInd", rows="each")
def array_indices(ind: Vector, _dim: Vector) -> Vector:
    sizes = whole_numbers(".dim", _dim if len(_dim) else ZERO, 1)
    places = whole_numbers("ind", ind, 1) - 1
    return new_array(
        np.column_stack(np.unravel_index(places % sizes.prod(), sizes, order="F")) + 1, "integer"
    )


def _first_extreme(x: Value, find: Callable[[np.ndarray], np.intp], skipping: np.ufunc) -> Vector:
    is_mixed = type(x) is List or x.typeof == "character"
    x = with_attrs(Vector(cells_as(x, "double")), names_attr(x)) if is_mixed else unframed(x)
    cells = numbers_of(x)
    if not len(cells) or (cells[0] != cells[0] and np.isnan(cells).all()):
        return integers([])
    place = find(cells)
    if np.isnan(cells[place]):
        return _places_in(x, np.flatnonzero(cells == skipping.reduce(cells))[:1])
    return _places_in(x, np.array([place]))


@builtin("which.min", rows="summary")
def first_least(x: Value) -> Vector:
    return _first_extreme(x, np.argmin, np.fmin)


@builtin("which.max", rows="summary")
def first_greatest(x: Value) -> Vector:
    return _first_extreme(x, np.argmax, np.fmax)


@builtin("findInterval", rows="each")
def find_interval(
    x: Vector, vec: Vector, rightmost_closed: bool = False, all_inside: bool = False, left_open: bool = False
) -> Vector:
    cells = numeric_cells(x)
    edges = numeric_cells(vec)
    if np.isnan(edges).any() or (edges[1:] < edges[:-1]).any():
        raise ArgumentError("in findInterval(), vec must be sorted and have no NA")
    found = np.searchsorted(edges, cells, "left" if left_open else "right")
    if rightmost_closed and len(edges):
        found[cells == edges[0 if left_open else -1]] = 1 if left_open else len(edges) - 1
    if all_inside:
        found = np.clip(found, 1, len(edges) - 1)
    return integers(np.where(np.isnan(cells), np.nan, found))
