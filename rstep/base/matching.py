"""Which values are equal, and which comes first, across types."""

from typing import Any

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.coercion import text_cells, to_factor
from rstep.base.factors import collation_key
from rstep.base.values import List, Value, Vector, is_factor
from rstep.errors import DataError


def comparable(a: Vector, b: Vector, ordering: bool) -> tuple[np.ndarray, np.ndarray]:
    """Floats that compare as the values do. Beside text or a factor, numbers count as their labels."""
    if times.is_time(a) or times.is_time(b):
        a = times.read_like(a, b) if a.typeof == "character" else a
        b = times.read_like(b, a) if b.typeof == "character" else b
        if times.is_time(a) and times.is_time(b):
            return a.cells * times.unit_seconds(a), b.cells * times.unit_seconds(b)
    if "character" not in (a.typeof, b.typeof) and not is_factor(a) and not is_factor(b):
        return a.cells, b.cells
    sides = [to_factor(a), to_factor(b)]
    levels = [*sides[0].levels, *sides[1].levels_beyond(sides[0].levels)]
    if ordering and (is_factor(a) or is_factor(b)):
        factor = sides[0] if is_factor(a) else sides[1]
        if not factor.ordered or len(levels) > len(factor.levels):
            raise DataError("< and > compare an ordered factor with its own levels only")
        levels = list(factor.levels)
    elif ordering:
        levels.sort(key=collation_key)
    x, y = (side.with_levels(levels).codes for side in sides)
    return np.where(x < 0, np.nan, x), np.where(y < 0, np.nan, y)


def match_positions(x: Value | None, table: Value | None) -> np.ndarray:
    """The first position, from 0, of each of `x` in `table`, or -1. NA matches NA."""
    if x is None or table is None:
        return np.full(0 if x is None else len(x), -1)
    sides: list[Any] = [
        Vector(text_cells(each), "character") if isinstance(each, List) else each for each in (x, table)
    ]
    wanted, known = comparable(sides[0], sides[1], ordering=False)
    codes, distinct = pd.factorize(np.concatenate([known, wanted]), use_na_sentinel=False)
    first = np.full(len(distinct), -1)
    first[codes[: len(known)][::-1]] = np.arange(len(known))[::-1]
    return first[codes[len(known) :]]
