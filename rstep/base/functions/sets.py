"""Repeated values, matching and sets."""

import numpy as np

from rstep.base.calling import builtin
from rstep.base.coercion import flat_columns, without_levels
from rstep.base.functions.combining import joined
from rstep.base.functions.common import names_attr, or_empty
from rstep.base.functions.comparing import fingerprint
from rstep.base.functions.sequences import rep
from rstep.base.functions.structure import structure_lines
from rstep.base.matching import match_positions
from rstep.base.repeats import appearances, first_places
from rstep.base.subscripts import cell_attrs, take, take_rows
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    dimnames_of,
    height,
    integers,
    is_factor,
    logicals,
    missing_cells,
    new_list,
    objects,
    rebuilt,
    shaped,
    with_attrs,
)
from rstep.errors import DataError


def _keys(x: Value) -> np.ndarray:
    """A flat array with a cell for each cell of `x`, or for each row of a matrix or frame. Equals stay equal."""
    if isinstance(x, Frame):
        columns = flat_columns(x)[0]
    elif len(x.attrs.get("dim", ())) == 2:
        columns = [rebuilt(cells, x.typeof, {}) for cells in shaped(x).T]
    else:
        return objects(map(fingerprint, x.cells)) if x.typeof == "list" else x.cells
    keys = np.zeros(height(x), dtype=np.int64)
    size = 1
    for column in columns:
        codes, starts = appearances(_keys(column))
        if len(starts) == len(codes):
            return codes
        if size * len(starts) >= 2**63:
            keys = first_places(keys)
            size = len(keys)
        keys = keys * len(starts) + codes
        size *= len(starts)
    return keys


def identities(x: Value) -> np.ndarray:
    """A number for each cell, or each row of a matrix or frame, from 0 in order of appearance. Equals share one."""
    return appearances(_keys(x))[0]


def _repeats(x: Value, from_last: bool) -> np.ndarray:
    step = -1 if from_last else 1
    first = first_places(_keys(x)[::step])
    return (first != np.arange(len(first)))[::step]


@builtin("duplicated")
def duplicated(x: Value | None, fromLast: bool = False) -> Vector:
    rows = None if x is None or isinstance(x, Frame) else (*dimnames_of(x), None)[0]
    return logicals(_repeats(or_empty(x), fromLast), {} if rows is None else {"names": rows})


@builtin("anyDuplicated", rows="summary")
def any_duplicated(x: Value | None) -> Vector:
    repeats = _repeats(or_empty(x), from_last=False)
    return integers(repeats.argmax() + 1 if repeats.any() else 0)


def _flat(x: Value) -> Value:
    return rebuilt(x.cells, x.typeof, cell_attrs(x))


@builtin("unique", rows="summary")
def unique(x: Value | None, fromLast: bool = False) -> Value | None:
    if x is None:
        return None
    has_rows = isinstance(x, Frame) or len(x.attrs.get("dim", ())) == 2
    return take_rows(x if has_rows else _flat(x), np.flatnonzero(~_repeats(x, fromLast)))


@builtin("match")
def match(x: Value | None, table: Value | None, nomatch: float = np.nan) -> Vector:
    places = match_positions(x, table)
    return integers(np.where(places < 0, np.trunc(nomatch), places + 1))


@builtin("is.element")
def is_element(el: Value | None, set: Value | None) -> Vector:
    return logicals(match_positions(el, set) >= 0)


def _members(x: Value | None, y: Value | None) -> list[Value]:
    """Both as plain vectors. Factors stay factors only if both are."""
    sides = [_flat(or_empty(x)), _flat(or_empty(y))]
    return sides if all(map(is_factor, sides)) else list(map(without_levels, sides))


def _distinct_places(x: Value, other: Value, shared: bool) -> np.ndarray:
    """Where each value first appears in `x`, for those that are in `other` too, or those that are not."""
    starts = np.flatnonzero(~_repeats(x, from_last=False))
    return starts[(match_positions(take(x, starts), other) >= 0) == shared]


@builtin("union")
def union(x: Value | None, y: Value | None) -> Value | None:
    return None if x is None and y is None else unique(joined(_members(x, y)))


@builtin("intersect")
def intersect(x: Value | None, y: Value | None) -> Value | None:
    if x is None or y is None:
        return None
    first, second = _members(x, y)
    return take(joined([first, take(second, np.arange(0))]), _distinct_places(first, second, shared=True))


@builtin("setdiff")
def setdiff(x: Value | None, y: Value | None) -> Value | None:
    first, second = _members(x, y)
    return None if x is None else take(first, _distinct_places(first, second, shared=False))


@builtin("setequal")
def setequal(x: Value | None, y: Value | None) -> bool:
    return bool((match_positions(x, y) >= 0).all() and (match_positions(y, x) >= 0).all())


def _runs_text(x: Value) -> str:
    lengths, values = (structure_lines(part)[0] for part in x.cells)
    return f"Run Length Encoding\n  lengths:{lengths}\n  values :{values}"


@builtin("inverse.rle")
def from_runs(x: List) -> Value | None:
    return rep(x.values, x.lengths)


@builtin("rle")
def run_lengths(x: Vector) -> Value:
    if is_factor(x):
        raise DataError("rle() does not take a factor; use as.character() first")
    differs = (x.cells[1:] != x.cells[:-1]) | missing_cells(x)[1:]
    ends = np.flatnonzero(np.append(differs, True))[: len(x)]
    values = take(Vector(x.cells, x.typeof, names_attr(x)), ends)
    runs = new_list([integers(np.diff(ends, prepend=-1)), values], ["lengths", "values"])
    return with_attrs(runs, {"class": ("rle",), "printer": _runs_text})
