"""Making matrices and arrays, and rearranging their cells."""

import itertools
import math
from typing import Any

import numpy as np

from rstep.arguments import choose
from rstep.base.assignment import assigned
from rstep.base.calling import Builtin, builtin
from rstep.base.coercion import numeric_cells, without_levels
from rstep.base.functions.attributes import names, with_dimnames
from rstep.base.functions.common import (
    NA,
    ONE,
    grid,
    length_given,
    number_grid,
    numbers_of,
    strings,
    total,
    unframed,
    whole_numbers,
)
from rstep.base.functions.distances import distance_matrix
from rstep.base.functions.factoring import as_factor, codes_and_levels
from rstep.base.functions.frames import matrix_frame
from rstep.base.functions.mathematics import by_column
from rstep.base.operators import repeated
from rstep.base.positions import ALL
from rstep.base.random import stream
from rstep.base.sparse import SPARSE
from rstep.base.subscripts import subscript
from rstep.base.values import (
    NAN,
    Frame,
    List,
    Value,
    Vector,
    blank,
    check_size,
    described,
    dim_of,
    dimnames_of,
    doubles,
    highest,
    inherits,
    integers,
    label_texts,
    new_array,
    new_list,
    only,
    rebuilt,
    shaped,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, did_you_mean, warn


def _filled(data: Value, count: int) -> tuple[np.ndarray, Any]:
    check_size(count)
    data = without_levels(data)
    cells = repeated(data.cells, count) if len(data) else np.full(count, blank(data.typeof), data.cells.dtype)
    return cells, data.typeof


@builtin("matrix")
def matrix(
    data: Value = NA,
    nrow: float | None = None,
    ncol: float | None = None,
    byrow: bool = False,
    dimnames: List | None = None,
) -> Value:
    count = len(data)
    columns = 1 if ncol is None else length_given("ncol", ncol)
    rows = math.ceil(count / max(columns, 1)) if nrow is None else length_given("nrow", nrow)
    if ncol is None and nrow is not None:
        columns = math.ceil(count / max(rows, 1))
    cells, typeof = _filled(data, rows * columns)
    if count > 1 and rows * columns % count:
        warn(f"{count:,} values do not fill a matrix of {rows:,} × {columns:,} evenly")
    if byrow:
        cells = cells.reshape(rows, columns).ravel("F")
    result = rebuilt(cells, typeof, {"dim": (rows, columns)})
    return result if dimnames is None else with_dimnames(result, dimnames)


@builtin("array")
def array(data: Value = NA, dim: Vector | None = None, dimnames: List | None = None) -> Value:
    sizes = (len(data),) if dim is None else tuple(whole_numbers("dim", dim).tolist())
    if not 1 <= len(sizes) <= 32:
        raise ArgumentError("an array has from 1 to 32 dimensions")
    return with_dimnames(rebuilt(*_filled(data, math.prod(sizes)), {"dim": sizes}), dimnames)


@builtin("as.array")
def as_array(x: Value) -> Value:
    x = unframed(x)
    return x if "dim" in x.attrs else array(x, None, new_list([names(x)]))


@builtin("as.matrix", rows="each")
def as_matrix(x: Value) -> Value:
    x = without_levels(unframed(x))
    if inherits(x, "dist"):
        return distance_matrix(x)
    if inherits(x, SPARSE):
        return with_attrs(x, {"class": None, "printer": None})
    if len(x.attrs.get("dim", ())) == 2:
        return x
    flat = with_attrs(x, {"dim": None, "dimnames": None}) if len(x.attrs.get("dim", ())) > 2 else x
    cells, labels = grid(flat)
    return with_attrs(
        rebuilt(x.cells, x.typeof, {"dim": cells.shape}), {"dimnames": None if labels[0] is None else labels}
    )


@builtin("data.matrix", rows="each")
def data_matrix(frame: Value) -> Value:
    def numbers(column: Value) -> Value:
        column = as_factor(column) if column.typeof == "character" else column
        return Vector(
            column.cells, highest([column.typeof, "integer"]), only(column.attrs, ("dim", "dimnames"))
        )

    return as_matrix(by_column(numbers, frame) if isinstance(frame, Frame) else frame)


def _permuted(x: Value, axes: list[int]) -> Value:
    cells = shaped(x).transpose(axes)
    moved = {
        name: tuple(x.attrs[name][axis] for axis in axes)
        for name in ("dimnames", "dimnames.names")
        if name in x.attrs
    }
    return rebuilt(cells.ravel("F"), x.typeof, {**x.attrs, "dim": cells.shape, **moved})


@builtin("t", "t.default")
def transpose(x: Value) -> Value:
    if len(x.attrs.get("dim", ())) > 2:
        raise DataError("t() takes a matrix; for an array, use aperm()")
    if len(x.attrs.get("dim", ())) == 1 and "dimnames.names" in x.attrs:
        kept = {"class": x.attrs.get("class"), "dimnames.names": (x.attrs["dimnames.names"][0], "")}
        return _permuted(with_attrs(as_matrix(x), kept), [1, 0])
    return _permuted(as_matrix(x), [1, 0])


def axes_of(x: Value, margin: Vector, name: str = "MARGIN") -> list[int]:
    """The dimensions, from 0, that these numbers or titles stand for."""
    count = len(dim_of(x) or ())
    if not count:
        raise DataError(f"a matrix, a table or a data frame is needed here, not {described(x)}")
    if margin.typeof == "character":
        known = x.attrs.get("dimnames.names", ())
        for title in strings(margin):
            if title not in known:
                raise ArgumentError(f"there is no dimension {title!r}.{did_you_mean(title, known)}")
        return [known.index(title) for title in margin.cells]
    axes = (whole_numbers(name, margin, 1) - 1).tolist()
    if max(axes, default=0) >= count or len(set(axes)) < len(axes):
        raise ArgumentError(f"{name} must hold different dimensions from 1 to {count}")
    return axes


@builtin("aperm")
def aperm(a: Value, perm: Vector | None = None) -> Value:
    a = unframed(a)
    axes = axes_of(a, integers(np.arange(shaped(a).ndim, 0, -1)) if perm is None else perm, "perm")
    if len(axes) != shaped(a).ndim:
        raise ArgumentError("in aperm(), perm must list every dimension")
    return _permuted(a, axes)


@builtin("drop", rows="each")
def drop(x: Value) -> Value:
    return subscript(x, [ALL] * len(x.attrs["dim"])) if len(x.attrs.get("dim", ())) > 1 else x


@builtin("diag")
def diag(
    x: Value | None = None, nrow: float | None = None, ncol: float | None = None, names: bool = True
) -> Value:
    if x is not None and len(dim_of(x) or ()) == 2:
        if nrow is not None or ncol is not None:
            raise ArgumentError("diag() of a matrix takes no nrow or ncol")
        x = unframed(x)
        cells = shaped(x).diagonal().copy()
        sides = [label_texts(each[: len(cells)]) for each in dimnames_of(x) if each is not None]
        is_named = names and len(sides) == 2 and np.array_equal(sides[0], sides[1])
        return rebuilt(cells, x.typeof, {"names": sides[0]} if is_named else {})
    entries = ONE if x is None else x
    if x is not None and len(x) == 1 and "dim" not in x.attrs and nrow is None and ncol is None:
        nrow = numeric_cells(x).item()
        entries = ONE
    rows = len(entries) if nrow is None else length_given("the size", nrow)
    columns = rows if ncol is None else length_given("ncol", ncol)
    check_size(rows * columns)
    result = np.zeros((rows, columns), order="F")
    np.fill_diagonal(result, numeric_cells(entries) if len(entries) else np.nan)
    return new_array(result, entries.typeof)


@builtin("diag<-")
def with_diagonal(x: Value, value: Value) -> Value:
    count = min(grid(x)[0].shape)
    if len(dim_of(x) or ()) != 2 or len(value) not in (1, count):
        raise DataError(f"the diagonal of a matrix takes 1 or {count} values")
    return assigned(x, [new_array(np.tile(np.arange(1.0, count + 1), (2, 1)).T)], value)


def _coordinates(x: Value) -> np.ndarray:
    return np.indices(grid(x)[0].shape) + 1


@builtin("row")
def row_numbers(x: Value) -> Vector:
    return new_array(_coordinates(x)[0], "integer")


@builtin("col")
def column_numbers(x: Value) -> Vector:
    return new_array(_coordinates(x)[1], "integer")


@builtin("lower.tri")
def lower_triangle(x: Value, diag: bool = False) -> np.ndarray:
    rows, columns = _coordinates(x)
    return rows >= columns if diag else rows > columns


@builtin("upper.tri")
def upper_triangle(x: Value, diag: bool = False) -> np.ndarray:
    return ~lower_triangle(x, not diag)


@builtin("toeplitz")
def toeplitz(x: Vector) -> Vector:
    check_size(len(x) ** 2)
    places = np.arange(len(x))
    return new_array(x.cells[np.abs(places - places[:, None])], x.typeof)


def _margin(name: str, axis: int, is_mean: bool) -> Builtin:
    def apply(x: Value, na_rm: bool = False, dims: int = 1) -> Value:
        sizes = dim_of(x) or ()
        if not 1 <= dims < len(sizes):
            raise DataError(f"{name}() takes a matrix or a data frame, not {described(x)}")
        matrix = unframed(x)
        sizes = matrix.attrs["dim"]
        cells = numbers_of(matrix).reshape((math.prod(sizes[:dims]), math.prod(sizes[dims:])), order="F")
        missing = np.isnan(cells) if na_rm else None
        sums = total(cells if missing is None else np.where(missing, 0, cells), axis)
        if is_mean:
            counts = cells.shape[axis] - (0 if missing is None else missing.sum(axis))
            sums = np.where(counts, sums / counts, NAN)
        kept = slice(dims) if axis else slice(dims, None)
        labels = dimnames_of(matrix)[kept]
        if len(labels) > 1:
            return new_array(sums.reshape(sizes[kept], order="F"), "double", labels)
        return doubles(sums, {} if labels[0] is None else {"names": labels[0]})

    return Builtin(name, apply, rows="each" if axis else "summary")


@builtin("rowsum")
def rowsum(x: Value, group: Vector, na_rm: bool = False) -> Value:
    cells, labels = number_grid(x)
    codes, levels = codes_and_levels(group)
    if len(codes) != len(cells) or codes.min(initial=0) < 0:
        raise DataError("rowsum() needs a group for each row, and none may be NA")
    cells = np.where(np.isnan(cells), 0, cells) if na_rm else cells
    used = np.flatnonzero(np.bincount(codes)).tolist()
    sums = np.array([np.bincount(codes, column)[used] for column in cells.T]).T
    result = new_array(sums, unframed(x).typeof, ([levels[code] for code in used], labels[1]))
    return matrix_frame(result) if isinstance(x, Frame) else result


@builtin("max.col", rows="each")
def max_col(m: Value, ties_method: str = "random") -> Vector:
    ties = choose("ties.method", ties_method, ["random", "first", "last"])
    cells = number_grid(m)[0]
    if not cells.size:
        return integers(np.full(len(cells), np.nan))
    largest = cells == cells.max(axis=1, keepdims=True)
    places = (
        cells.shape[1] - largest[:, ::-1].argmax(axis=1) if ties == "last" else largest.argmax(axis=1) + 1
    )
    if ties == "random":
        for row in np.flatnonzero(largest.sum(axis=1) > 1):
            tied = np.flatnonzero(largest[row])
            places[row] = tied[stream().indices(len(tied), 1)[0]] + 1
    return integers(np.where(largest.any(axis=1), places, np.nan))


BUILTINS = [
    _margin(f"{side}{what}", axis, is_mean=what == "Means")
    for (axis, side), what in itertools.product(enumerate(["col", "row"]), ["Sums", "Means"])
]
