"""Making factors and rearranging their levels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rstep.arguments import whole_number
from rstep.base import times
from rstep.base.calling import Dots, builtin
from rstep.base.coercion import (
    cells_as,
    codes_of,
    from_factor,
    numeric_cells,
    text_cells,
    to_factor,
    with_level_order,
)
from rstep.base.factors import Factor, all_composed, composed
from rstep.base.functions.common import NA, data_in, length_given, names_attr, or_empty, present, strings
from rstep.base.functions.dates import as_date, as_date_time, calendar_breaks
from rstep.base.functions.mathematics import by_column
from rstep.base.operators import crossed
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    check_size,
    described,
    inherits,
    integers,
    is_factor,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, warn

MAX_INTERVALS = 10_000
Levels = Sequence[str | None]


def coded(codes: np.ndarray, levels: Levels, ordered: bool = False) -> Vector:
    """A factor from positions among its levels, where -1 is NA. A level may be None, which is R's NA level."""
    return with_attrs(from_factor(Factor(codes, (), ordered)), {"levels": tuple(levels)})


def codes_and_levels(x: Value) -> tuple[np.ndarray, Levels]:
    """R's `as.factor`, with None for a level that is NA."""
    if is_factor(x):
        return codes_of(x), x.attrs["levels"]
    found = to_factor(_one_vector(x))
    return found.codes, found.levels


def _one_vector(x: Value) -> Value:
    if isinstance(x, Frame):
        raise ArgumentError(f"a factor is made from one vector, such as d['x'], not {described(x)}")
    return x


def regrouped(
    found: Factor, levels: Levels | None, labels: Sequence[str] | None, exclude: Levels
) -> tuple[np.ndarray, Levels]:
    """The codes and levels that R's `factor` makes of coded values. None among the texts is NA."""
    has_gaps = found.codes.min(initial=0) < 0
    if levels is None:
        wanted = [*found.used_levels(), None] if has_gaps else [*found.used_levels()]
    else:
        wanted = all_composed(list(levels))
        if len(set(wanted)) < len(wanted):
            twice = next(each for each, count in Counter(wanted).items() if count > 1)
            raise ArgumentError(f"levels has {twice!r} twice; the levels must be different")
    excluded = {each and composed(each) for each in exclude}
    wanted = [each for each in wanted if each not in excluded]
    codes = found.with_levels([each for each in wanted if each is not None]).codes
    if levels is not None and codes.max(initial=-1) < 0 and found.used_levels():
        warn(
            f"no value is among the levels, so all are missing; the values include {found.used_levels()[0]!r}"
        )
    if None in wanted:
        place = wanted.index(None)
        codes = np.where(found.codes < 0, place, codes + (codes >= place))
    if labels is None:
        return codes, wanted
    labelled = Factor(codes, tuple(map(str, range(len(wanted))))).labelled(labels)
    return labelled.codes, labelled.levels


@builtin("factor", rows="each")
def factor(
    x: Value | None = None,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = NA,
    ordered: bool | None = None,
) -> Vector:
    x = _one_vector(or_empty(x))
    found = to_factor(x, sort_texts=levels is None)
    if None in x.attrs.get("levels", ()):
        found = found.renamed(x.attrs["levels"], [each for each in x.attrs["levels"] if each is not None])
    parts = regrouped(
        found,
        None if levels is None else text_cells(levels).tolist(),
        None if labels is None else strings(labels),
        text_cells(or_empty(exclude)).tolist(),
    )
    return with_attrs(coded(*parts, found.ordered if ordered is None else ordered), names_attr(x))


@builtin("ordered", rows="each")
def ordered_factor(
    x: Value | None = None,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = NA,
) -> Vector:
    return factor(x, levels, labels, exclude, ordered=True)


@builtin("as.factor", rows="each")
def as_factor(x: Value | None) -> Value:
    return x if x is not None and is_factor(x) else factor(x)


@builtin("as.ordered", rows="each")
def as_ordered(x: Value | None) -> Value:
    return x if x is not None and inherits(x, "ordered") else factor(x, ordered=True)


@builtin("addNA", rows="each")
def add_na(x: Value, ifany: bool = False) -> Value:
    x = as_factor(x)
    codes, levels = codes_and_levels(x)
    if ifany and codes.min(initial=0) >= 0:
        return x
    levels = list(dict.fromkeys([*levels, None]))
    cells = np.where(codes < 0, levels.index(None), codes) + 1.0
    return Vector(cells, "integer", {**x.attrs, "levels": tuple(levels)})


@builtin("droplevels", rows="each")
def droplevels(x: Value) -> Value:
    def dropped(column: Value) -> Value:
        if not is_factor(column):
            return column
        return factor(column, exclude=None if None in column.attrs["levels"] else NA)

    return by_column(dropped, x)


@builtin("relevel", rows="each")
def relevel(x: Vector, ref: Vector) -> Vector:
    if not is_factor(x) or inherits(x, "ordered"):
        raise ArgumentError("relevel takes an unordered factor: use relevel(factor(x, ordered = FALSE), ref)")
    if len(ref) != 1:
        raise ArgumentError(f"in relevel(), ref must be one level, not {described(ref)}")
    found = to_factor(x)
    is_position = ref.typeof in ("integer", "double") and "class" not in ref.attrs
    baseline = found.with_baseline(ref.cells.item() if is_position else strings(ref)[0]).levels[0]
    first = found.levels.index(baseline)
    return with_level_order(x, [first, *(place for place in range(len(found.levels)) if place != first)])


def factors_in(function: str, given: Sequence[object]) -> list[Value]:
    """The vectors that were given one by one, or in one list or frame."""
    parts = data_in(function, Dots(given))
    if len(parts) == 1 and isinstance(parts[0], List):
        parts = data_in(function, Dots(list(parts[0].cells)))
    if not parts:
        raise ArgumentError(f"{function}() needs at least one factor")
    return parts


@builtin("interaction", rows="each")
def interaction(factors: Dots, drop: bool = False, sep: str = ".", lex_order: bool = False) -> Vector:
    parts = [to_factor(part) for part in factors_in("interaction", factors.values)]
    result = crossed(parts, sep, first_fastest=not lex_order, drop=drop)
    result = result.renamed(result.levels, result.used_levels() if drop else result.levels)
    return from_factor(replace(result, ordered=False, contrasts=None))


@builtin("gl")
def gl(
    n: float, k: float, length: float | None = None, labels: Value | None = None, ordered: bool = False
) -> Vector:
    count = whole_number("n", n, 1, MAX_INTERVALS)
    run = whole_number("k", k, 1, 2**53)
    codes = np.arange(length_given("length", count * run if length is None else length)) // run % count
    result = Factor(codes, tuple(str(i + 1) for i in range(count)), ordered)
    return from_factor(result if labels is None else result.labelled(strings(labels)))


def cut_breaks(x: Vector, breaks: Vector) -> Vector:
    """The edges that `breaks` stands for: a number of intervals, a step such as "month", or the edges themselves."""
    if times.is_instant(x) and breaks.typeof == "character":
        if len(breaks) == 1:
            return calendar_breaks(x, strings(breaks)[0])
        breaks = as_date(breaks) if inherits(x, "Date") else as_date_time(breaks, times.zone_of(x))
    given = numeric_cells(breaks)
    if len(given) != 1:
        edges = np.unique(present(given))
        if len(edges) < max(2, len(given)):
            raise DataError("the breaks must be different numbers")
        return Vector(
            edges, "double", with_attrs(breaks, {"names": None}).attrs if times.is_time(breaks) else {}
        )
    pieces = whole_number("the number of intervals", given.item() // 1, 2, MAX_INTERVALS)
    low = np.fmin.reduce(numeric_cells(x), initial=np.inf)
    high = np.fmax.reduce(x.cells, initial=-np.inf)
    if not np.isfinite(high - low):
        raise DataError("cut() into a number of intervals needs finite values")
    margin = ((high - low) or abs(low) or 1) / 1000
    edges = (
        np.linspace(low, high, pieces + 1)
        if high > low
        else np.linspace(low - margin, high + margin, pieces + 1)
    )
    edges[[0, -1]] = low - margin, high + margin
    return Vector(edges)


@builtin("cut", rows="each")
def cut(
    x: Vector,
    breaks: Vector,
    labels: Vector | None = None,
    include_lowest: bool = False,
    right: bool | None = None,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Vector:
    """Intervals of numbers are closed on the right, and those of dates on the left, unless `right` says."""
    cells = numeric_cells(x)
    marks = cut_breaks(x, breaks)
    is_dated = times.is_instant(x)
    edges = (
        marks.cells * (times.unit_seconds(marks) / times.unit_seconds(x))
        if times.is_time(marks)
        else marks.cells
    )
    closed_right = not is_dated if right is None else right
    codes = np.searchsorted(edges, cells, "left" if closed_right else "right") - 1
    if include_lowest:
        codes[cells == edges[0 if closed_right else -1]] = 0 if closed_right else len(edges) - 2
    # NaN sorts past the last edge.
    codes[codes >= len(edges) - 1] = -1
    if labels is None and is_dated:
        starts = (
            np.maximum(edges[:-1], np.nanmin(cells)) if len(breaks) == 1 and not marks.attrs else edges[:-1]
        )
        names = strings(Vector(starts, "double", with_attrs(x, {"names": None}).attrs))
    elif labels is None:
        names = _interval_names(edges, whole_number("dig.lab", dig_lab, 1, 17), closed_right, include_lowest)
    elif labels.typeof == "logical" and cells_as(labels, "logical").tolist() == [False]:
        return integers(np.where(codes < 0, np.nan, codes + 1))
    else:
        names = strings(labels)
    if len(names) != len(edges) - 1:
        raise ArgumentError(f"there are {len(edges) - 1} intervals, but {len(names)} labels")
    result = Factor(codes, tuple(names), ordered_result)
    return from_factor(result if len(set(names)) == len(names) else result.renamed(names, names))


def _interval_names(edges: np.ndarray, digits: int, closed_right: bool, closed_end: bool) -> list[str]:
    check_size(len(edges) * 200)
    for precision in range(digits, 18):
        marks = [f"{edge + 0.0:.{precision}g}".replace("inf", "Inf") for edge in edges.tolist()]
        if marks[0] == "-Inf" and marks[-1] == "Inf":
            marks[-1] = " Inf"
        if len(set(marks)) == len(marks):
            break
    pairs = [f"{low},{high}" for low, high in zip(marks, marks[1:], strict=False)]
    names = [f"({pair}]" if closed_right else f"[{pair})" for pair in pairs]
    if closed_end:
        end = 0 if closed_right else -1
        names[end] = f"[{pairs[end]}]"
    return names
