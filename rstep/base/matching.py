"""Which values are equal, and which comes first, across types."""

import numpy as np

from rstep.base import times
from rstep.base.coercion import codes_of, text_cells, to_factor
from rstep.base.factors import Factor, all_composed, collation_key, level_places
from rstep.base.repeats import first_places, places_among
from rstep.base.values import List, Value, Vector, is_factor, is_labelled, missing_cells, objects
from rstep.errors import DataError


def _by_code(places: np.ndarray, factor: Factor) -> np.ndarray:
    return np.concatenate([places, [np.nan]])[factor.codes]


def _is_word(x: Value) -> bool:
    """Whether `x` is a single text that has no other spelling."""
    return x.typeof == "character" and len(x) == 1 and x.cells[0] is not None and x.cells[0].isascii()


def _equal_to(x: Value, word: Value) -> np.ndarray:
    equal = (x.cells == word.cells).astype(float)
    if not all(x.cells.tolist()):
        equal[missing_cells(x)] = np.nan
    return equal


def comparable(a: Value, b: Value, ordering: bool) -> tuple[np.ndarray, np.ndarray]:
    """Floats that compare as the values do. Beside text or a factor, numbers count as their labels."""
    if times.is_time(a) or times.is_time(b):
        a = times.read_like(a, b) if a.typeof == "character" else a
        b = times.read_like(b, a) if b.typeof == "character" else b
        if times.is_time(a) and times.is_time(b):
            return a.cells * times.unit_seconds(a), b.cells * times.unit_seconds(b)
    if not is_labelled(a) and not is_labelled(b):
        return a.cells, b.cells
    if ordering:
        return _for_ordering(a, b)
    if a.typeof == b.typeof == "character":
        if _is_word(b):
            return _equal_to(a, b), np.ones(1)
        if _is_word(a):
            return np.ones(1), _equal_to(b, a)
        both = to_factor(Vector(np.concatenate([a.cells, b.cells]), "character"), sort_texts=False)
        codes = _by_code(np.arange(len(both.levels)), both)
        return codes[: len(a)], codes[len(a) :]
    left = to_factor(a, sort_texts=False)
    right = to_factor(b, sort_texts=False)
    return _by_code(np.arange(len(left.levels)), left), _by_code(
        level_places(right.levels, left.levels), right
    )


def _for_ordering(a: Value, b: Value) -> tuple[np.ndarray, np.ndarray]:
    left, right = (to_factor(each, sort_texts=False) for each in (a, b))
    if is_factor(a) or is_factor(b):
        factor, other = (left, right) if is_factor(a) else (right, left)
        if not factor.ordered or other.levels_beyond(factor.levels):
            raise DataError("< and > compare an ordered factor with its own levels only")
        x, y = (side.with_levels(factor.levels).codes for side in (left, right))
        return np.where(x < 0, np.nan, x), np.where(y < 0, np.nan, y)
    if len(a) >= len(b):
        return _signs(left, right), np.zeros(len(b))
    return np.zeros(len(a)), _signs(right, left)


def _signs(longer: Factor, shorter: Factor) -> np.ndarray:
    """-1, 0 or 1 where a text sorts before, with or after its partner. Neither side is sorted for that."""
    if not shorter.levels or not longer.levels:
        return np.full(len(longer), np.nan)
    x, y = (objects(map(collation_key, side.levels)) for side in (longer, shorter))
    if len(shorter) == 1:
        return _by_code(1.0 * (x > y) - (x < y), longer)
    partners = np.resize(shorter.codes, len(longer))
    x = x[longer.codes]
    y = y[partners]
    return np.where((longer.codes < 0) | (partners < 0), np.nan, 1.0 * (x > y) - (x < y))


def match_positions(x: Value | None, table: Value | None) -> np.ndarray:
    """The first position, from 0, of each of `x` in `table`, or -1. NA matches NA."""
    if x is None or table is None:
        return np.full(0 if x is None else len(x), -1)
    if {x.typeof, table.typeof} <= {"character", "list"}:
        return _text_positions(text_cells(x).tolist(), text_cells(table).tolist())
    if is_factor(x) and len(x.attrs["levels"]) < len(x) - 1:
        each_level = np.append(np.arange(1.0, len(x.attrs["levels"]) + 1), np.nan)
        return match_positions(Vector(each_level, "integer", x.attrs), table)[codes_of(x)]
    sides = [Vector(text_cells(each), "character") if isinstance(each, List) else each for each in (x, table)]
    wanted, known = comparable(sides[0], sides[1], ordering=False)
    places = first_places(np.concatenate([known, wanted]))[len(known) :]
    return np.where(places < len(known), places, -1)


def _text_positions(wanted: list[str | None], known: list[str | None]) -> np.ndarray:
    if "".join(filter(None, known)).isascii():
        return places_among(wanted, known)
    return places_among(all_composed(wanted), all_composed(known))
