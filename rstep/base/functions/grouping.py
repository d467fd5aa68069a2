"""Splitting data into groups, and working on each."""

import itertools
import math

import numpy as np
import pandas as pd

from rstep.arguments import Matcher
from rstep.base.assignment import assigned
from rstep.base.calling import Builtin, Dots, Function, builtin
from rstep.base.coercion import with_level_order
from rstep.base.functions.applying import simplified
from rstep.base.functions.binding import rows_of_frame
from rstep.base.functions.combining import joined
from rstep.base.functions.common import NA, NO_DOTS, data_in, strings, titles
from rstep.base.functions.factoring import (
    as_factor,
    coded,
    codes_and_levels,
    factors_in,
    interaction,
)
from rstep.base.functions.frames import as_data_frame, data_frame, incomplete_rows
from rstep.base.functions.matrices import transpose
from rstep.base.functions.ordering import sort_keys
from rstep.base.functions.sequences import seq_len
from rstep.base.functions.sets import identities
from rstep.base.functions.summaries import mean
from rstep.base.functions.tables import cell_places, spanned_attrs
from rstep.base.operators import repeated
from rstep.base.positions import ALL, members
from rstep.base.printing import value_text
from rstep.base.subscripts import cell_attrs, take, take_rows
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    height,
    integers,
    is_factor,
    names_of,
    new_frame,
    new_list,
    objects,
    rebuilt,
    size_of,
    texts,
    with_attrs,
)
from rstep.display.options import settings
from rstep.errors import ArgumentError, DataError, warn


def _part(x: Value, rows: np.ndarray) -> Value:
    return take_rows(x, rows) if isinstance(x, Frame) else take(x, rows)


def _count(x: Value) -> int:
    return height(x) if isinstance(x, Frame) else len(x)


def _grouping(f: Value, drop: bool = False, sep: str = ".", lex_order: bool = False) -> Value:
    return interaction(Dots([f]), drop, sep, lex_order) if drop or isinstance(f, List) else f


@builtin("split")
def split(x: Value, f: Value, drop: bool = False, sep: str = ".", lex_order: bool = False) -> List:
    codes, levels = codes_and_levels(_grouping(f, drop, sep, lex_order))
    count = _count(x)
    if count and not len(codes):
        raise DataError("split() is given no groups")
    if len(codes) and count % len(codes):
        warn(f"in split(), {len(codes):,} group labels do not fit {count:,} values evenly")
    groups = members(repeated(codes, count), len(levels))
    return with_attrs(new_list([_part(x, rows) for rows in groups]), {"names": objects(levels)})


@builtin("split<-")
def with_groups(x: Value, f: Value, value: List, drop: bool = False) -> Value:
    groups = split(seq_len(_count(x)), f, drop)
    for rows, part in zip(groups.cells, itertools.cycle(value.cells)):
        x = assigned(x, [rows, ALL] if isinstance(x, Frame) else [rows], part)
    return x


@builtin("unsplit")
def unsplit(value: List, f: Value, drop: bool = False) -> Value:
    codes, levels = codes_and_levels(_grouping(f, drop))
    groups = members(codes, len(levels))
    parts = data_in("unsplit", Dots(list(value.cells)))
    if not parts or list(map(_count, parts)) != list(map(len, groups)):
        raise DataError("in unsplit(), the parts do not have the sizes of the groups")
    whole = rows_of_frame(Dots(parts, [None] * len(parts))) if isinstance(parts[0], Frame) else joined(parts)
    places = np.full(len(codes), -1)
    places[np.concatenate(groups)] = np.arange(_count(whole))
    return _part(whole, places)


def _titles_of(index: Value) -> list[str] | None:
    labels = names_of(index) if isinstance(index, List) else None
    return None if labels is None else labels.tolist()


@builtin("tapply", rows="summary")
def tapply(
    X: Value,
    INDEX: Value,
    FUN: Function | None = None,
    more: Dots = NO_DOTS,
    default: Vector = NA,
    simplify: bool = True,
) -> Value:
    factors = [codes_and_levels(each) for each in factors_in("tapply", [INDEX])]
    places = cell_places(factors)
    if len(places) != _count(X):
        raise DataError(f"there are {_count(X):,} values, but group labels for {len(places):,}")
    if FUN is None:
        return integers(np.where(places < 0, np.nan, places + 1))
    groups = members(places, math.prod(len(levels) for _, levels in factors))
    filled = [cell for cell, rows in enumerate(groups) if len(rows)]
    results = FUN.of_each((_part(X, groups[cell]) for cell in filled), more)
    attrs = spanned_attrs(factors, _titles_of(INDEX))
    if not simplify or not all(isinstance(each, Vector) and len(each) == 1 for each in results):
        cells = np.full(len(groups), None)
        cells[filled] = objects(results)
        return List(cells, "list", attrs)
    values = joined([default, *(Vector(each.cells, each.typeof) for each in results)])
    sources = np.zeros(len(groups), dtype=np.intp)
    sources[filled] = np.arange(len(filled)) + 1
    return Vector(values.cells[sources], values.typeof, attrs)


def _by_text(x: Value) -> str:
    sizes = x.attrs["dim"]
    blocks = []
    for cell in range(len(x)):
        places = np.unravel_index(cell, sizes, order="F")
        labels = zip(x.attrs["dimnames.names"], x.attrs["dimnames"], places, strict=True)
        result = x.cells[cell] if isinstance(x, List) else Vector(x.cells[cell : cell + 1], x.typeof)
        blocks.append(
            "\n".join([*(f"{title}: {levels[place]}" for title, levels, place in labels), value_text(result)])
        )
    return f"\n{'-' * int(0.75 * settings.width)}\n".join(blocks)


BY_ARGUMENTS = Matcher("by()", ["data", "INDICES", "FUN"], open=True)


@builtin("by")
def by(given: Dots) -> object:
    """`by.default`, with a single factor under the name by which it was written."""
    place = BY_ARGUMENTS.match(given.names)[0].get("INDICES")
    values = list(given.values)
    if place is not None and isinstance(values[place], Vector):
        values[place] = new_list(
            [values[place]],
            [titles(Dots(values, [None] * len(values), given.spellings), 2)[place] or "INDICES"],
        )
    return Builtin.known["by.default"](*Dots(values, given.names).arguments())


@builtin("by.default")
def by_groups(data: Value, INDICES: List, FUN: Function, more: Dots, simplify: bool = True) -> Value:
    data = as_data_frame(Dots([data], [None])) if len(data.attrs.get("dim", ())) == 2 else data
    result = tapply(data, INDICES, FUN, more, simplify=simplify)
    headings = result.attrs.get("dimnames.names", ("",) * len(INDICES))
    return with_attrs(result, {"dimnames.names": headings, "class": ("by",), "printer": _by_text})


@builtin("ave")
def ave(x: Vector, factors: Dots, FUN: Function | None = None) -> Value:
    work = mean if FUN is None else FUN
    codes = np.zeros(len(x), dtype=np.intp)
    if len(factors):
        codes = codes_and_levels(interaction(factors, drop=True))[0]
    if len(codes) != len(x):
        raise DataError(f"there are {len(x):,} values, but group labels for {len(codes):,}")
    groups = members(codes, codes.max(initial=-1) + 1)
    results = data_in("ave", Dots([work(take(x, rows)) for rows in groups]))
    if len(results) < len(groups) or not all(map(len, results)):
        raise DataError("the function given to ave() must give values for every group")
    if not groups:
        return x
    # Each result is recycled over the rows of its group.
    sizes = np.array(list(map(len, groups)))
    lengths = np.array(list(map(size_of, results)))
    turns = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
    sources = (lengths.cumsum() - lengths).repeat(sizes) + turns % lengths.repeat(sizes)
    return assigned(x, [integers(np.concatenate(groups) + 1)], take(joined(results), sources))


@builtin("reorder")
def reorder(
    x: Value, X: Value, FUN: Function | None = None, more: Dots = NO_DOTS, decreasing: bool = False
) -> Value:
    x = as_factor(x)
    scores = tapply(X, x, Function(Builtin.known["mean"]) if FUN is None else FUN, more)
    keys = sort_keys(scores)
    return with_attrs(
        with_level_order(x, np.argsort(-keys if decreasing else keys, kind="stable")), {"scores": scores}
    )


@builtin("aggregate")
def aggregate(x: Value, by: List, FUN: Function, more: Dots, simplify: bool = True) -> Frame:
    is_vector = isinstance(x, Vector) and len(x.attrs.get("dim", ())) < 2
    data = new_frame([x], ["x"]) if is_vector else as_data_frame(Dots([x], [None]))
    labels = [name or f"Group.{j + 1}" for j, name in enumerate(_titles_of(by) or [""] * len(by))]
    parts = [
        rebuilt(each.cells, each.typeof, cell_attrs(each))
        for each in data_in("aggregate", Dots(list(by.cells)))
    ]
    if len(parts) < len(by) or any(len(part) != height(data) for part in parts):
        raise DataError(f"in aggregate(), each vector in by must have the {height(data):,} rows of the data")
    keys = new_frame(parts, labels, np.arange(1, height(data) + 1))
    codes = np.where(incomplete_rows(keys), -1, identities(keys))
    groups = [rows for rows in members(codes, codes.max(initial=-1) + 1) if len(rows)]
    if not groups:
        raise DataError("there are no rows to aggregate")
    firsts = take_rows(keys, np.array([rows[0] for rows in groups]))
    order = np.lexsort([sort_keys(key) for key in firsts.cells]) if parts else np.arange(1)
    groups = [groups[place] for place in order]
    columns = list(take_rows(firsts, order).cells)
    for column in data.cells:
        results = new_list(FUN.of_each((take_rows(column, rows) for rows in groups), more))
        columns.append(_as_column(results) if simplify else results)
    return new_frame(columns, [*labels, *data.attrs["names"]])


def _as_column(results: List) -> Value:
    if all(isinstance(each, Vector) and len(each) == 1 for each in results.cells):
        return joined(list(results.cells))
    column = simplified(results)
    return transpose(column) if "dim" in column.attrs else with_attrs(column, {"names": None})


@builtin("stack")
def stack(x: List) -> Frame:
    labels = strings(texts(x.attrs.get("names", ())))
    usable = [place for place, cell in enumerate(x.cells) if isinstance(cell, Vector) and not is_factor(cell)]
    if not labels or not usable:
        raise ArgumentError("stack() takes a data frame or a named list of vectors")
    if len(usable) < len(x):
        warn("stack() leaves out the columns that are factors or lists")
    kinds, levels = pd.factorize(objects(labels)[usable])
    parts = x.cells[usable].tolist()
    codes = kinds.repeat(list(map(size_of, parts)))
    return new_frame([joined(parts), coded(codes, levels.tolist())], ["values", "ind"])


@builtin("unstack")
def unstack(x: Frame) -> Value:
    """The first column's values, in a column for each group of the second."""
    if len(x) != 2:
        raise ArgumentError(
            "unstack() needs a formula, values ~ groups, unless the frame has just those two columns"
        )
    groups = split(*x.cells)
    if len(set(map(len, groups.cells))) > 1:
        return groups
    return data_frame(Dots(list(groups.cells), list(groups.attrs["names"])))
