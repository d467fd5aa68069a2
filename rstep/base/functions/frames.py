"""Making data frames, and leaving out their incomplete rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import cast

import numpy as np

from rstep.base.calling import Dots, builtin
from rstep.base.coercion import flat_columns
from rstep.base.functions.attributes import with_names, with_rownames
from rstep.base.functions.common import data_in, titles
from rstep.base.functions.factoring import coded, factor
from rstep.base.names import make_names
from rstep.base.operators import repeated
from rstep.base.subscripts import cell_attrs, distinct_labels, element, take, take_rows
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    as_chosen,
    check_size,
    described,
    dim_of,
    dimnames_of,
    given_row_names,
    height,
    inherits,
    integers,
    label_texts,
    missing_cells,
    new_frame,
    new_list,
    objects,
    raw_names,
    rebuilt,
    shaped,
    texts,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError


@dataclass(frozen=True)
class _Columns:
    """What one argument adds to a frame. Without `names` of their own, the columns go by the argument's."""

    columns: Sequence[Value]
    names: Sequence[str] | None
    rows: np.ndarray | None
    height: int


def _side_by_side(array: Value) -> Value:
    """The layers of an array as one matrix, whose headers join the labels of all dimensions but the first."""
    rows, *others = dimnames_of(array)
    height, *sizes = array.attrs["dim"]
    attrs: dict[str, object] = {"dim": (height, math.prod(sizes))}
    if "dimnames" in array.attrs:
        labels = [
            range(1, size + 1) if each is None else each for each, size in zip(others, sizes, strict=True)
        ]
        attrs["dimnames"] = (rows, objects(".".join(map(str, each[::-1])) for each in product(*labels[::-1])))
    return rebuilt(array.cells, array.typeof, attrs)


def _columns_of(x: object, factors: bool) -> _Columns:
    if not isinstance(x, Value):
        raise DataError(f"{described(x)} cannot be a column of a data frame")
    if inherits(x, "AsIs"):
        return _Columns([with_attrs(x, {"class": None})], None, (*dimnames_of(x), None)[0], height(x))
    if inherits(x, "table") and "dim" in x.attrs:
        x = table_rows(x)
    elif isinstance(x, List) and not isinstance(x, Frame) and "dim" not in x.attrs:
        x = framed(
            x.cells,
            list(label_texts(x.attrs["names"])) if "names" in x.attrs else [""] * len(x),
            factors=factors,
        )
    if isinstance(x, Frame):
        return _Columns(list(x.cells), list(x.attrs["names"]), given_row_names(x), height(x))
    if len(x.attrs.get("dim", ())) > 2:
        x = _side_by_side(x)
    if len(x.attrs.get("dim", ())) == 2:
        rows, headers = dimnames_of(x)
        columns = [rebuilt(cells, x.typeof, {}) for cells in shaped(x).T]
    else:
        rows = raw_names(x)
        headers = None
        columns = [Vector(x.cells, x.typeof, cell_attrs(x))]
    if factors and x.typeof == "character":
        columns = list(map(factor, columns))
    return _Columns(columns, None if headers is None else list(label_texts(headers)), rows, height(x))


def _headers(part: _Columns, tag: str, spelled: str) -> list[str]:
    if len(part.columns) == 1:
        return [(part.names[0] if part.names else "") or tag or spelled]
    inner = [(part.names[j] or f"V{j + 1}") if part.names else str(j + 1) for j in range(len(part.columns))]
    return [f"{tag}.{name}" for name in inner] if tag else inner


def framed(
    items: Sequence[object] | np.ndarray,
    tags: Sequence[str],
    spelled: Sequence[str] = (),
    factors: bool = False,
) -> Frame:
    """The items side by side, with the short ones repeated. Row names come from the first item that has them."""
    places = [place for place, item in enumerate(items) if item is not None]
    parts = [_columns_of(items[place], factors) for place in places]
    count = max((part.height for part in parts), default=0)
    columns: list[Value] = []
    names: list[str] = []
    rows = None
    for place, part in zip(places, parts, strict=True):
        names += _headers(part, tags[place], (spelled[place] if spelled else "") or f"V{len(names) + 1}")
        if part.height == count:
            columns += part.columns
            if rows is None and part.rows is not None and "" not in part.rows[:1].tolist():
                distinct = distinct_labels(part.rows)
                rows = distinct if distinct is part.rows or len(part.columns) > 1 else None
        elif part.columns:
            if not part.height or count % part.height:
                raise DataError(f"the columns differ in their number of rows: {count:,} and {part.height:,}")
            columns += [take_rows(column, repeated(np.arange(part.height), count)) for column in part.columns]
    return new_frame(columns, names, np.arange(1, count + 1) if rows is None else as_chosen(rows))


def framed_arguments(given: Dots, factors: bool = False) -> Frame:
    is_single = [
        not name and not isinstance(each, List) for name, each in zip(given.names, given, strict=True)
    ]
    spelled = titles(given, deparse_level=2) if any(is_single) else ()
    return framed(given.values, [name or "" for name in given.names], spelled, factors)


def _finished(frame: Frame, row_names: Value | None, check_names: bool) -> Frame:
    if row_names is not None:
        if len(row_names) == 1 and height(frame) != 1:
            column = element(frame, [row_names])
            if column is None:
                raise DataError(f"there is no column {row_names.cells[0]!r} to take the row names from")
            known = list(frame.attrs["names"])
            taken = (
                known.index(row_names.cells[0])
                if row_names.typeof == "character"
                else int(row_names.cells[0]) - 1
            )
            kept = np.delete(np.arange(len(known)), taken)
            frame = new_frame(frame.cells[kept], frame.attrs["names"][kept], frame.attrs["row.names"])
            row_names = column
        frame = cast(Frame, with_rownames(frame, row_names))
    if not check_names:
        return frame
    return new_frame(frame.cells, make_names(frame.attrs["names"]), frame.attrs["row.names"])


OWN_ROW_NAMES = texts([])


@builtin("data.frame")
def data_frame(
    columns: Dots,
    row_names: Value | None = OWN_ROW_NAMES,
    check_rows: bool = False,
    check_names: bool = True,
    fix_empty_names: bool = True,
    stringsAsFactors: bool = False,
) -> Frame:
    if check_rows or not fix_empty_names:
        raise ArgumentError("data.frame() has neither check.rows = TRUE nor fix.empty.names = FALSE")
    frame = framed_arguments(columns, stringsAsFactors)
    if row_names is None:
        frame = with_attrs(frame, {"row.names": np.arange(1, height(frame) + 1)})
    return _finished(frame, None if row_names is OWN_ROW_NAMES else row_names, check_names)


@builtin("as.data.frame.matrix")
def matrix_frame(x: Value, row_names: Value | None = None, stringsAsFactors: bool = False) -> Frame:
    part = _columns_of(with_attrs(x, {"class": None}), stringsAsFactors)
    names = [name or f"V{j + 1}" for j, name in enumerate(part.names or [""] * len(part.columns))]
    rows = np.arange(1, part.height + 1) if part.rows is None else as_chosen(distinct_labels(part.rows))
    return _finished(new_frame(part.columns, names, rows), row_names, check_names=False)


@builtin("as.data.frame", "as.data.frame.table")
def as_data_frame(
    given: Dots,
    row_names: Value | None = None,
    stringsAsFactors: bool | None = None,
    responseName: str = "Freq",
    col_names: Value | None = None,
) -> Frame:
    if len(given) != 1:
        raise ArgumentError("as.data.frame() takes one object; join several with data.frame()")
    (x,) = given
    if inherits(x, "table") and "dim" in x.attrs:
        frame = table_rows(x, responseName, stringsAsFactors is not False)
    elif isinstance(x, Value) and len(x.attrs.get("dim", ())) == 2:
        frame = matrix_frame(x, None, bool(stringsAsFactors))
    else:
        frame = framed_arguments(Dots([x], [None], given.spellings), bool(stringsAsFactors))
    if col_names is not None:
        frame = cast(Frame, with_names(frame, col_names))
    return _finished(frame, row_names, check_names=type(x) is List and "dim" not in x.attrs)


def _grid_places(sizes: Sequence[int]) -> tuple[np.ndarray, ...]:
    """For each dimension, its position in every cell of an array, with the first varying fastest."""
    check_size(math.prod(sizes) * len(sizes))
    if 0 in sizes:
        return (np.arange(0),) * len(sizes)
    return np.unravel_index(np.arange(math.prod(sizes)), sizes, order="F")


def table_rows(x: Value, response: str = "Freq", factors: bool = True) -> Frame:
    """A row for each cell of a table."""
    sizes = x.attrs["dim"]
    columns: list[Value] = []
    for size, labels, places in zip(sizes, dimnames_of(x), _grid_places(sizes), strict=True):
        levels = label_texts(np.arange(1, size + 1) if labels is None else labels)
        columns.append(coded(places, levels.tolist()) if factors else texts(levels[places]))
    given = x.attrs.get("dimnames.names", [""] * len(sizes))
    names = make_names([title or f"Var{axis + 1}" for axis, title in enumerate(given)])
    return new_frame([*columns, rebuilt(x.cells, x.typeof, {})], [*names, response])


@builtin("expand.grid")
def expand_grid(given: Dots, KEEP_OUT_ATTRS: bool = True, stringsAsFactors: bool = True) -> Frame:
    """KEEP.OUT.ATTRS concerns an attribute that only R's own `predict` reads."""
    tags: Sequence[str | None] = given.names
    parts = data_in("expand.grid", given)
    if len(parts) == 1 and isinstance(parts[0], List):
        tags = list(parts[0].attrs.get("names", [None] * len(parts[0])))
        parts = data_in("expand.grid", Dots(list(parts[0].cells)))
    if len(parts) < len(tags):
        raise DataError("expand.grid() cannot cross NULL with other values")
    columns = []
    for part, places in zip(parts, _grid_places([len(part) for part in parts]) if parts else (), strict=True):
        if stringsAsFactors and part.typeof == "character":
            part = factor(part, texts(dict.fromkeys(part.cells)))
        columns.append(take(rebuilt(part.cells, part.typeof, cell_attrs(part)), places))
    return new_frame(columns, [tag or f"Var{j + 1}" for j, tag in enumerate(tags)])


def incomplete_rows(x: Value) -> np.ndarray:
    if isinstance(x, List) and "dim" not in x.attrs:
        columns = (
            flat_columns(x)[0] if isinstance(x, Frame) else data_in("complete.cases", Dots(list(x.cells)))
        )
        if len({height(column) for column in columns}) > 1:
            raise DataError("the vectors differ in length")
        missing = np.zeros(height(columns[0] if columns else x), dtype=bool)
        for column in columns:
            missing |= missing_cells(column) if type(column) is List else incomplete_rows(column)
        return missing
    if "dim" not in x.attrs:
        return missing_cells(x)
    return np.logical_or.reduce(missing_cells(x).reshape(math.prod(x.attrs["dim"][1:]), height(x)))


@builtin("complete.cases", rows="each")
def complete_cases(given: Dots) -> np.ndarray:
    return ~incomplete_rows(new_list(given))


def _without_missing(x: Value, kind: str) -> Value:
    missing = incomplete_rows(x) if type(x) is not List else np.zeros(len(x), dtype=bool)
    if not missing.any():
        return x
    omitted = np.flatnonzero(missing)
    labels = dimnames_of(x)[0] if len(dim_of(x) or ()) == 2 else raw_names(x)
    record = with_attrs(
        integers(omitted + 1), {"names": None if labels is None else labels[omitted], "class": (kind,)}
    )
    return with_attrs(take_rows(x, np.flatnonzero(~missing)), {"na.action": record})


@builtin("na.omit")
def na_omit(object: Value) -> Value:
    return _without_missing(object, "omit")


@builtin("na.exclude")
def na_exclude(object: Value) -> Value:
    return _without_missing(object, "exclude")
