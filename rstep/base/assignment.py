"""R's `x[i] <- value` and `x[[i]] <- value`. Each gives a new value and leaves `x` as it was."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rstep.base import times
from rstep.base.coercion import cells_as, text_cells
from rstep.base.matching import match_positions
from rstep.base.operators import repeated
from rstep.base.positions import ALL, Index, coordinate_positions, extending, is_coordinates, members
from rstep.base.subscripts import array_positions, cell_attrs, element, take, take_rows
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Type,
    Value,
    Vector,
    blank,
    described,
    dim_of,
    height,
    highest,
    is_factor,
    label_texts,
    new_frame,
    new_list,
    objects,
    raw_names,
    rebuilt,
    shaped,
    texts,
    with_attrs,
)
from rstep.errors import DataError, warn


def assigned(x: Value | None, indices: Sequence[Index], value: object, in_place: bool = False) -> Any:
    """`x` after `x[indices] <- value`. It grows, and takes a higher type, as needed.

    A caller that gives up `x` and alone has its cells may let the result reuse them, with `in_place`.
    """
    value = value if value is None or isinstance(value, Value) else new_list([value])
    if x is None:
        x = Vector(np.empty(0), "logical")
    if isinstance(x, Frame):
        return _in_frame(x, indices, value)
    if len(indices) > 1:
        places = _block_places(array_positions(x, indices), x.attrs["dim"])
        if value is not None and len(value) and places.size % len(value):
            raise DataError(f"{len(value):,} values cannot fill {places.size:,} cells evenly")
        return _stored(x, places, value, in_place)
    (index,) = indices
    if isinstance(index, Vector) and is_coordinates(x, index):
        return _stored(x, coordinate_positions(x, index), value, in_place)
    places, length, added = extending(index, len(x), raw_names(x))
    x = _lengthened(x, length, added)
    if value is None and isinstance(x, List):
        return take(x, np.setdiff1d(np.arange(length), places))
    return _stored(x, places, value, in_place)


def _block_places(picks: Sequence[np.ndarray | None], dim: Sequence[int]) -> np.ndarray:
    """The positions of a block's cells, down its columns. Those with a missing subscript are negative."""
    places = np.zeros(1, np.intp)
    stride = 1
    for picked, size in zip(picks, dim, strict=True):
        steps = np.arange(size) if picked is None else picked
        if picked is not None and np.count_nonzero(picked < 0):
            steps = np.where(picked < 0, -math.prod(dim) - 1, picked)
        places = (steps[:, None] * stride + places).ravel()
        stride *= size
    return places


def _lengthened(x: Value, length: int, added: np.ndarray) -> Value:
    if length == len(x):
        return x
    cells = np.concatenate([x.cells, np.full(length - len(x), blank(x.typeof), dtype=x.cells.dtype)])
    attrs = cell_attrs(x) if "dim" in x.attrs else {k: v for k, v in x.attrs.items() if k not in SHAPE}
    labels = raw_names(x)
    if labels is not None or len(added):
        known = objects([]) if labels is None else label_texts(labels)
        attrs["names"] = np.concatenate([known, objects([""] * (length - len(known) - len(added))), added])
    return rebuilt(cells, x.typeof, attrs)


def _stored(x: Value, places: np.ndarray, value: Value | None, in_place: bool = False) -> Value:
    if value is None or not len(value):
        if len(places):
            raise DataError("the replacement has no values")
        if value is None:
            return x
    typeof, new = _in_common(x, value)
    cells = x.cells if in_place and typeof == x.typeof else np.array(cells_as(x, typeof))
    if len(places):
        if np.count_nonzero(places < 0):
            if len(new) > 1:
                raise DataError("a subscript with missing values can be assigned only a single value")
            places = places[places >= 0]
        if len(places) % len(new):
            warn(f"{len(new):,} values do not fill {len(places):,} places evenly")
        cells[places] = new if len(new) == 1 else repeated(new, len(places))
    return rebuilt(cells, typeof, x.attrs)


def _in_common(x: Value, value: Value) -> tuple[Type, np.ndarray]:
    """The type that `x` takes on, and the new cells in that type."""
    if is_factor(x):
        labels = text_cells(value)
        codes = match_positions(texts(labels), texts(x.attrs["levels"]))
        for label in labels[codes < 0]:
            if label is not None:
                warn(f"{label!r} is not a level of the factor, so NA is stored")
                break
        return "integer", np.where(codes < 0, np.nan, codes + 1.0)
    if times.is_time(x) and isinstance(value, Vector):
        value = times.read_like(value, x) if value.typeof == "character" else value
        scale = times.unit_seconds(value) / times.unit_seconds(x) if times.is_time(value) else 1
        return "double", value.cells * scale
    typeof = highest([x.typeof, value.typeof])
    # R stores a factor's codes, even among texts.
    return typeof, cells_as(value if typeof == "list" else Vector(value.cells, value.typeof), typeof)


def element_assigned(x: Value | None, indices: Sequence[Index], value: object) -> Any:
    """`x` after `x[[indices]] <- value`, and so after `x$name <- value`."""
    if any(not isinstance(index, Vector) or not len(index) for index in indices):
        raise DataError("[[ ]] takes one element")
    first = indices[0]
    assert isinstance(first, Vector)
    if isinstance(x, List) and len(indices) == 1 and len(first) > 1:
        outer = [take(first, np.arange(1))]
        inner = element_assigned(element(x, outer), [take(first, np.arange(1, len(first)))], value)
        return element_assigned(x, outer, inner)
    if isinstance(x, Frame) and len(indices) == 2:
        return assigned(x, indices, value)
    if value is None and type(x) is List and first.typeof != "character" and first.cells[0] > len(x):
        return x
    if x is None or isinstance(x, List) or not isinstance(value, Vector):
        return assigned(
            new_list([]) if x is None else x, indices, None if value is None else new_list([value])
        )
    if len(value) != 1 or len(first) != 1:
        raise DataError(f"[[ ]] stores one value in a vector, not {max(len(value), len(first)):,}")
    return assigned(x, indices, value)


def _in_frame(x: Frame, indices: Sequence[Index], value: Value | None) -> Frame:
    if len(indices) > 2:
        raise DataError(f"incorrect number of dimensions: {len(indices)} subscripts for a data frame")
    if len(indices) == 1 and isinstance(indices[0], Vector) and len(indices[0].attrs.get("dim", ())) == 2:
        return _in_cells(x, indices[0], value)
    picked, width, added = extending(indices[-1], len(x), x.attrs["names"])
    places = picked.tolist()
    if -1 in places or not set(places).issuperset(range(len(x), width)):
        raise DataError("the columns to assign must exist or directly follow the last, and none may be NA")
    if len(set(places)) < len(places):
        raise DataError("a column is assigned twice")
    names = [*x.attrs["names"], *(added if len(added) else (f"V{j + 1}" for j in range(len(x), width)))]
    columns: list[Any] = [*x.cells, *[None] * (width - len(x))]
    labels = x.attrs["row.names"]
    if value is None:
        kept = [j for j in range(len(x)) if j not in places]
        return new_frame([columns[j] for j in kept], [names[j] for j in kept], labels)
    if len(indices) == 1 or indices[0] is ALL:
        if not len(x) and not len(labels):
            labels = np.arange(1, height(value.cells[0] if isinstance(value, List) else value) + 1)
        for j, part in zip(places, _parts(value, len(labels), len(places)), strict=True):
            columns[j] = _whole_column(part, len(labels))
        return new_frame(columns, names, labels)
    rows, count, new_rows = extending(indices[0], len(labels), labels)
    if count > len(labels):
        columns = [None if each is None else take_rows(each, np.arange(count)) for each in columns]
        labels = _more_labels(labels, count, new_rows)
    chosen = Vector(np.where(rows < 0, np.nan, rows + 1.0))
    for j, part in zip(places, _parts(value, len(rows), len(places)), strict=True):
        column = Vector(np.full(count, np.nan), "logical") if columns[j] is None else columns[j]
        if not isinstance(part, Value) or (len(part) and len(rows) % height(part)):
            raise DataError(f"{described(part)} cannot fill {len(rows):,} rows evenly")
        columns[j] = assigned(column, [chosen, ALL] if dim_of(column) else [chosen], part)
    return new_frame(columns, names, labels)


def _more_labels(labels: np.ndarray, count: int, added: np.ndarray) -> np.ndarray:
    numbers = np.arange(len(labels) + 1, count + 1)
    if labels.dtype != object and not len(added):
        return np.concatenate([labels, numbers])
    return np.concatenate([label_texts(labels), added if len(added) else label_texts(numbers)])


def _parts(value: Value, rows: int, count: int) -> list[object]:
    """What each of `count` columns gets: an element of a list, or its share of the cells."""
    if isinstance(value, List):
        if not len(value):
            raise DataError("the replacement has no values")
        return list(repeated(value.cells, count))
    if count == 1 or len(value) <= 1:
        return [with_attrs(value, dict.fromkeys(SHAPE))] * count
    if (rows * count) % len(value):
        raise DataError(f"{len(value):,} values cannot fill {rows:,} rows × {count} columns evenly")
    places = repeated(np.arange(len(value)), rows * count).reshape(count, rows)
    return [take(with_attrs(value, dict.fromkeys(SHAPE)), each) for each in places]


def _whole_column(part: object, rows: int) -> Value:
    if not isinstance(part, Value):
        raise DataError(f"{described(part)} cannot be a column")
    if part.attrs and len(dim_of(part) or ()) < 2:
        part = with_attrs(
            part, dict.fromkeys(SHAPE) | {"class": cell_attrs(part).get("class"), "printer": None}
        )
    if height(part) == rows:
        return part
    if not height(part) or rows % height(part) or not rows:
        raise DataError(f"the replacement has {height(part):,} rows, but the data has {rows:,}")
    return take_rows(part, repeated(np.arange(height(part)), rows))


def _in_cells(x: Frame, index: Vector, value: Value | None) -> Frame:
    """`x[mask] <- value`, where the subscript is a matrix."""
    rows = height(x)
    if is_coordinates(x, index):
        places = coordinate_positions(x, index)
    elif index.typeof == "logical" and shaped(index).shape == dim_of(x):
        places = np.flatnonzero(index.cells == 1)
    else:
        raise DataError("a matrix subscript of a data frame is a mask of its size, or has two columns")
    if value is None or len(value) not in (1, len(places)):
        raise DataError(f"the replacement needs 1 or {len(places):,} values")
    columns = list(x.cells)
    for j, own in enumerate(members(places // max(rows, 1), len(columns))):
        if len(own):
            columns[j] = _stored(
                columns[j], places[own] - j * rows, value if len(value) == 1 else take(value, own)
            )
    return new_frame(columns, x.attrs["names"], x.attrs["row.names"])
