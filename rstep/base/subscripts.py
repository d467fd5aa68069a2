"""R's `x[i]`, `x[i, j]`, `x[[i]]` and `x$name`."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rstep.base.coercion import codes_of, frame_matrix, with_level_order
from rstep.base.names import unique_names
from rstep.base.positions import (
    ALL,
    Index,
    bounded,
    coordinate_positions,
    dimension_word,
    is_coordinates,
    name_positions,
    positions,
)
from rstep.base.values import (
    OF_CELLS,
    Frame,
    List,
    Value,
    Vector,
    Wrapped,
    as_chosen,
    blank,
    check_size,
    copy,
    described,
    dimnames_of,
    greatest,
    height,
    inherits,
    label_texts,
    least,
    names_of,
    new_frame,
    objects,
    only,
    raw_names,
    rebuilt,
    shaped,
    with_attrs,
)
from rstep.errors import DataError

CLASSES_OF_CELLS = {"factor", "Date", "POSIXct", "difftime", "noquote"}


def cell_attrs(x: Value) -> dict[str, Any]:
    """The attributes that a part of `x` keeps."""
    return {} if CLASSES_OF_CELLS.isdisjoint(x.attrs.get("class", ())) else only(x.attrs, OF_CELLS)


def _are_within(places: np.ndarray, size: int) -> bool:
    if len(places) == 1:
        return 0 <= places.item() < size
    return not len(places) or (least(places) >= 0 and greatest(places) < size)


def _picked(cells: np.ndarray, places: np.ndarray, filler: object, axis: int = 0) -> np.ndarray:
    if _are_within(places, cells.shape[axis]):
        return cells.take(places, axis)
    valid = (places >= 0) & (places < cells.shape[axis])
    result = np.full((*cells.shape[:axis], len(places), *cells.shape[axis + 1 :]), filler, dtype=cells.dtype)
    result[(slice(None),) * axis + (valid,)] = cells.take(places[valid], axis)
    return result


def _picked_labels(labels: np.ndarray, places: np.ndarray) -> np.ndarray:
    return labels[places] if _are_within(places, len(labels)) else _picked(label_texts(labels), places, None)


def take(x: Value, places: np.ndarray) -> Any:
    """The cells at these positions from 0, with their names. -1 and a place past the end give NA."""
    cells = _picked(x.cells, places, blank(x.typeof))
    if not x.attrs:
        return type(x)(cells, x.typeof)
    attrs = cell_attrs(x)
    labels = raw_names(x)
    if len(x.attrs.get("dim", ())) == 1 and len(places) > 1:
        attrs |= only(x.attrs, ("dimnames.names", "class")) | {"dim": cells.shape}
        if labels is not None:
            attrs["dimnames"] = (_picked_labels(labels, places),)
    elif labels is not None:
        attrs["names"] = _picked_labels(labels, places)
    return rebuilt(cells, x.typeof, attrs)


def take_rows(x: Value, places: np.ndarray) -> Any:
    """These rows of a frame or a matrix, or these cells of a vector."""
    if isinstance(x, Frame):
        columns = [take_rows(column, places) for column in x.cells]
        labels = distinct_labels(_picked_labels(x.attrs["row.names"], places))
        return new_frame(columns, x.attrs["names"], as_chosen(labels))
    if len(x.attrs.get("dim", ())) == 2:
        return _block(x, [places, None], drop=False)
    return take(x, places)


def distinct_labels(labels: np.ndarray) -> np.ndarray:
    """R's `make.unique`: a repeated label gains ".1", ".2" and so on."""
    if labels.dtype != object:
        return _distinct_numbers(labels)
    listed = labels.tolist()
    taken = set(listed)
    if len(taken) == len(listed) and None not in taken:
        return labels
    return objects(unique_names(["NA" if label is None else label for label in listed]))


def _distinct_numbers(labels: np.ndarray) -> np.ndarray:
    """No whole number looks like a repeat, so a repeat's suffix is just its count."""
    if not np.count_nonzero(labels[1:] <= labels[:-1]):
        return labels
    order = labels.argsort(kind="stable")
    ordered = labels[order]
    is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    (firsts,) = is_first.nonzero()
    if len(firsts) == len(labels):
        return labels
    kinds = is_first.cumsum() - 1
    repeats = np.arange(len(labels)) - firsts[kinds]
    suffixes = objects(["", *(f".{count}" for count in range(1, repeats.max() + 1))])
    distinct = np.empty(len(labels), object)
    distinct[order] = label_texts(ordered[firsts])[kinds] + suffixes[repeats]
    return distinct


def subscript(x: Value | None, indices: Sequence[Index], drop: bool | None = None) -> Any:
    """`x[i]` or `x[i, j, drop=]`. An empty subscript is ALL."""
    if x is None:
        return None
    if not isinstance(x, Value):
        raise DataError(f"{described(x)} cannot take a subscript")
    if isinstance(x, Frame):
        return _of_frame(x, indices, drop)
    if len(indices) != 1:
        return _block(x, array_positions(x, indices), drop is not False)
    if drop and "levels" in x.attrs:
        part = subscript(x, indices)
        codes = codes_of(part)
        return with_level_order(part, np.unique(codes[codes >= 0]))
    (index,) = indices
    if index is ALL:
        return copy(x)
    if isinstance(index, Vector) and "dim" in index.attrs and is_coordinates(x, index):
        return take(x, coordinate_positions(x, index))
    return take(x, positions(index, len(x.cells), raw_names(x)))


def array_positions(x: Value, indices: Sequence[Index]) -> list[np.ndarray | None]:
    """The positions along each dimension, with None for all of them."""
    dim = x.attrs.get("dim", (len(x),))
    if len(dim) != len(indices):
        raise DataError(f"incorrect number of dimensions: {len(indices)} subscripts for {len(dim)}")
    return [
        None if index is ALL else bounded(index, size, labels, dimension_word(axis))
        for axis, (index, size, labels) in enumerate(zip(indices, dim, dimnames_of(x), strict=True))
    ]


def _block(x: Value, picks: Sequence[np.ndarray | None], drop: bool) -> Value:
    array = shaped(x)
    labels = list(dimnames_of(x))
    sizes = [size if each is None else len(each) for each, size in zip(picks, array.shape, strict=True)]
    check_size(math.prod(sizes))
    # The subscript that keeps the least share goes first, so that the others have little to copy.
    for axis in sorted(range(len(picks)), key=lambda axis: sizes[axis] / (x.attrs["dim"][axis] or 1)):
        if (places := picks[axis]) is not None:
            # Transposed, the array is in C's order, which `take` copies fastest.
            array = _picked(array.T, places, blank(x.typeof), array.ndim - 1 - axis).T
            known = labels[axis]
            labels[axis] = None if known is None or not len(places) else _picked_labels(known, places)
    kept = [axis for axis, size in enumerate(array.shape) if size != 1 or not drop]
    attrs = cell_attrs(x)
    if len(kept) > 1:
        attrs["dim"] = tuple(array.shape[axis] for axis in kept)
        if any(labels[axis] is not None for axis in kept):
            attrs["dimnames"] = tuple(labels[axis] for axis in kept)
            if "dimnames.names" in x.attrs:
                attrs["dimnames.names"] = tuple(x.attrs["dimnames.names"][axis] for axis in kept)
        if inherits(x, "table"):
            attrs["class"] = ("table",)
    else:
        # One cell keeps a name only if just one dimension has names.
        names = [labels[axis] for axis in kept or range(len(labels)) if labels[axis] is not None]
        if len(names) == 1:
            attrs["names"] = names[0]
    return rebuilt(array.ravel("F"), x.typeof, attrs)


def _of_frame(x: Frame, indices: Sequence[Index], drop: bool | None) -> Any:
    if len(indices) > 2:
        raise DataError(f"incorrect number of dimensions: {len(indices)} subscripts for a data frame")
    if len(indices) == 1 and isinstance(indices[0], Vector) and len(indices[0].attrs.get("dim", ())) == 2:
        return subscript(frame_matrix(x), indices)
    if indices[-1] is not ALL:
        places = bounded(indices[-1], len(x), x.attrs["names"], "column")
        if len(places) and least(places) < 0:
            raise DataError("the subscript of the columns has missing values")
        names = distinct_labels(x.attrs["names"][places])
        attrs = only(x.attrs, ("row.names", "class")) | {"names": names}
        if inherits(x, "anova") and "printer" in x.attrs:
            attrs["printer"] = x.attrs["printer"].without_heading()
        x = Frame(x.cells[places], "list", attrs)
    if len(indices) == 1:
        return copy(x)
    rows = None if indices[0] is ALL else positions(indices[0], height(x), x.attrs["row.names"])
    if len(x) == 1 and drop is not False:
        return copy(x.cells[0]) if rows is None else take_rows(x.cells[0], rows)
    style = only(x.attrs, ("class", "printer")) if inherits(x, "anova") else {}
    x = copy(x) if rows is None else with_attrs(take_rows(x, rows), style)
    return with_attrs(x, dict.fromkeys(["row.names", "class", "printer"])) if drop and height(x) == 1 else x


def element(x: Value | None, indices: Sequence[Index]) -> Any:
    """`x[[i]]` or `x[[i, j]]`. An unknown name in a list gives NULL."""
    if x is None:
        return None
    if not isinstance(x, Value):
        raise DataError(f"{described(x)} cannot take a subscript")
    if isinstance(x, Frame) and len(indices) == 2:
        return element(element(x, indices[1:]), [_row_number(x, indices[0])])
    if len(indices) > 1:
        part = subscript(x, indices)
    else:
        (index,) = indices
        if isinstance(x, List) and isinstance(index, Vector):
            if len(index) > 1:
                return element(
                    element(x, [take(index, np.arange(1))]), [take(index, np.arange(1, len(index)))]
                )
            if index.typeof == "character" and len(index):
                place = name_positions(index.cells, raw_names(x)).item()
                return None if place < 0 else copy(x.cells[place])
        part = take(x, bounded(index, len(x.cells), raw_names(x), "element"))
    if len(part.cells) != 1:
        raise DataError(f"[[ ]] takes one element, not {len(part.cells):,}")
    return copy(part.cells[0]) if part.typeof == "list" else Vector(part.cells, part.typeof, cell_attrs(x))


def _row_number(x: Frame, index: Index) -> Vector:
    return Vector(bounded(index, height(x), x.attrs["row.names"], "row") + 1.0)


def member_position(x: Value, name: str) -> int | None:
    """The place of `x$name`: that name, else that name with dots for underscores, else the one that starts so."""
    known = names_of(x)
    names = [] if known is None else known.tolist()
    if name in names:
        return names.index(name)
    spelled = [(each or "").replace(".", "_") for each in names]
    wanted = name.replace(".", "_")
    for candidate in (wanted, wanted.removesuffix("_")):
        if candidate in spelled:
            return spelled.index(candidate)
    starts = [place for place, each in enumerate(spelled) if each.startswith(wanted)]
    return starts[0] if len(starts) == 1 else None


def member(x: Value | None, name: str) -> Any:
    """`x$name`, or NULL."""
    if x is None:
        return None
    if not isinstance(x, List):
        raise DataError(f'$ does not apply to {described(x)}; write x[["{name}"]] or x[, "{name}"]')
    if isinstance(x, Wrapped):
        return x._component(name)
    place = member_position(x, name)
    return None if place is None else copy(x.cells[place])


def elements(x: Value) -> Iterator[Any]:
    """`x[[1]]`, `x[[2]]` and so on."""
    if x.typeof == "list":
        return map(copy, x.cells)
    attrs = cell_attrs(x)
    return map(Vector, x.cells.reshape(-1, 1), itertools.repeat(x.typeof), itertools.repeat(attrs))
