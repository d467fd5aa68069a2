"""What one of R's subscripts picks: by position from 1, by exclusion, by a mask or by name."""

import itertools

import numpy as np

from rstep.base.operators import repeated
from rstep.base.repeats import appearances, places_among
from rstep.base.values import (
    MAX_CELLS,
    Value,
    Vector,
    check_size,
    described,
    dim_of,
    dimnames_of,
    greatest,
    has_nan,
    label_texts,
    least,
    shaped,
)
from rstep.errors import DataError, did_you_mean

# The subscript left empty, as the second is in x[1, ].
ALL = slice(None)
Index = Value | slice | None


def positions(index: Index, length: int, labels: np.ndarray | None = None) -> np.ndarray:
    """Positions from 0, with -1 for NA and for an unknown name. They may lie past the end."""
    if isinstance(index, slice):
        return np.arange(length)
    if index is None:
        return np.arange(0)
    if not isinstance(index, Vector):
        raise DataError(f"{described(index)} cannot be a subscript")
    cells = index.cells
    if index.typeof == "character":
        return name_positions(cells, labels)
    if index.typeof == "logical":
        cells = repeated(cells, length) if 0 < len(cells) < length else cells
        # NumPy finds the true cells of a mask much faster than those of floats.
        (picked,) = (cells != 0).nonzero()
        if has_nan(cells):
            picked[np.isnan(cells[picked])] = -1
        return picked
    if len(cells) == 1 and 1 <= (number := cells.item()) <= MAX_CELLS:
        return np.array([int(number) - 1])
    if len(cells) and least(cells) >= 1 and greatest(cells) < np.inf:
        return cells.astype(np.intp) - 1
    missing = ~np.isfinite(cells)
    whole = np.where(missing, 0, cells).astype(np.intp)
    if not len(whole) or least(whole) >= 0:
        return whole[(whole > 0) | missing] - 1
    if greatest(whole) > 0 or np.count_nonzero(missing):
        raise DataError("negative positions cannot be mixed with positive or missing ones")
    kept = np.ones(length, dtype=bool)
    kept[-whole[(whole < 0) & (whole >= -length)] - 1] = False
    return np.flatnonzero(kept)


def name_positions(wanted: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """The first place of each name, or -1. The empty name and NA match nothing."""
    known = [] if labels is None else label_texts(labels).tolist()
    if len(wanted) == 1:
        try:
            return np.array([known.index(wanted[0]) if wanted[0] else -1])
        except ValueError:
            return np.array([-1])
    return np.where(wanted.astype(bool), places_among(wanted.tolist(), known), -1)


def bounded(index: Index, length: int, labels: np.ndarray | None, what: str) -> np.ndarray:
    """`positions` along a dimension, where an unknown name or a place past the end is an error."""
    picked = positions(index, length, labels)
    if isinstance(index, Vector) and len(picked):
        if index.typeof == "character" and least(picked) < 0:
            name = index.cells[picked.argmin()]
            raise DataError(
                f"there is no {what} {name!r}.{did_you_mean(str(name), () if labels is None else labels)}"
            )
        if greatest(picked) >= length or (index.typeof == "logical" and len(index) > length):
            asked = len(index) if index.typeof == "logical" else picked.max() + 1
            raise DataError(f"subscript out of bounds: {what} {asked:,} of {length:,}")
    return picked


def extending(index: Index, length: int, labels: np.ndarray | None) -> tuple[np.ndarray, int, np.ndarray]:
    """`positions` for an assignment, the length that they need, and the unknown names, which go at the end."""
    picked = positions(index, length, labels)
    added = np.empty(0, object)
    if isinstance(index, Vector) and index.typeof == "character" and picked.min(initial=0) < 0:
        unknown = index.cells[picked < 0]
        codes, firsts = appearances(unknown)
        added = unknown[firsts]
        picked[picked < 0] = length + codes
    if isinstance(index, Vector) and index.typeof == "logical":
        length = max(length, len(index))
    needed = max(length, int(greatest(picked)) + 1) if len(picked) else length
    check_size(needed)
    return picked, needed, added


def is_coordinates(x: Value, index: Index) -> bool:
    """Whether the subscript is a matrix with a row for each cell to pick and a column for each dimension."""
    if not isinstance(index, Vector) or index.typeof == "logical":
        return False
    return index.attrs.get("dim", ())[1:] == (len(dim_of(x) or ()),)


def coordinate_positions(x: Value, index: Vector) -> np.ndarray:
    dim = dim_of(x) or ()
    parts = [
        bounded(Vector(column, index.typeof), size, labels, "place")
        for column, size, labels in zip(shaped(index).T, dim, dimnames_of(x), strict=True)
    ]
    if any(len(part) != len(shaped(index)) for part in parts):
        raise DataError("a matrix subscript holds positions from 1")
    return np.where(np.min(parts, axis=0) < 0, -1, np.ravel_multi_index(parts, dim, "clip", "F"))


def members(codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of each of `count` groups. A code of -1 is in none."""
    # NumPy sorts short integers by radix, in linear time.
    order = (codes.astype(np.int16) if count < 2**15 else codes).argsort(kind="stable")
    ends = np.bincount(codes + 1, minlength=count + 1).cumsum().tolist()
    return [order[start:end] for start, end in itertools.pairwise(ends)]


def dimension_word(axis: int) -> str:
    return ("row", "column", "layer")[min(axis, 2)]
