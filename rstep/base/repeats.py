"""Finding the equal cells of a flat array of floats or objects."""

import itertools
from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas as pd

from rstep.base.values import nan_cells

SAMPLE_SIZE = 500


def whole_steps(cells: np.ndarray) -> np.ndarray | None:
    """Each number's distance from the least, if all are whole and so close that they can index a table."""
    if len(cells) < SAMPLE_SIZE or not float(cells[0]).is_integer():
        return None
    least = cells.min()
    if not (abs(float(least)) < 2**53 and cells.max() < least + 4 * len(cells)):
        return None
    whole = cells.astype(np.intp)
    return whole - int(least) if (whole == cells).all() else None


def first_places(cells: np.ndarray) -> np.ndarray:
    """For each cell, the position of the first that equals it. NA equals NA, and NaN only NaN."""
    if cells.dtype == object:
        seen: dict[Hashable, int] = {}
        return np.fromiter(map(seen.setdefault, cells.tolist(), itertools.count()), np.intp, len(cells))
    codes = whole_steps(cells)
    if codes is None:
        codes = pd.factorize(cells)[0] + 1
        if cells.dtype == float and not codes.all():
            codes[nan_cells(cells)] = codes.max() + 1
    first = np.empty(codes.max(initial=0) + 1, np.intp)
    first[codes[::-1]] = np.arange(len(codes) - 1, -1, -1)
    return first[codes]


def appearances(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each cell, from 0 in order of appearance, and the position at which each code first appears."""
    first = first_places(cells)
    starts = (first == np.arange(len(first))).nonzero()[0]
    codes = np.empty(len(first), np.intp)
    codes[starts] = np.arange(len(starts))
    return codes[first], starts


def places_among(wanted: Sequence[Hashable], known: Sequence[Hashable]) -> np.ndarray:
    """The first position of each of `wanted` in `known`, or -1."""
    first = dict(zip(reversed(known), range(len(known) - 1, -1, -1), strict=True))
    return np.fromiter(map(first.get, wanted, itertools.repeat(-1)), np.intp, len(wanted))


def once_each(work: Callable[[np.ndarray], np.ndarray], cells: np.ndarray) -> np.ndarray:
    """`work(cells)`, for work that goes cell by cell. If a sample has many repeats, it sees each value once."""
    if len(cells) < SAMPLE_SIZE:
        return work(cells)
    # Bits tell NA from NaN, and 0 from -0.
    keys = cells if cells.dtype == object else cells.view(np.int64)
    sample = keys[:: len(keys) // SAMPLE_SIZE].tolist()
    if len(set(sample)) > 0.98 * len(sample):
        return work(cells)
    codes, starts = appearances(keys)
    return work(cells[starts])[codes]
