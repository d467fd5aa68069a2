"""Joining values end to end: `c`, `unlist` and `append`."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from rstep.base import times
from rstep.base.assignment import element_assigned
from rstep.base.calling import Dots, builtin
from rstep.base.code import is_code
from rstep.base.coercion import cells_as, codes_of
from rstep.base.subscripts import cell_attrs, element, take
from rstep.base.values import (
    SHAPE,
    List,
    Value,
    Vector,
    check_size,
    highest,
    is_factor,
    names_of,
    new_list,
    objects,
    only,
    raw_names,
    rebuilt,
    texts,
    with_attrs,
)
from rstep.errors import DataError


def joined(parts: Sequence[Value]) -> Value:
    """The cells of the parts in their common type, without names. Factors alone, or times, stay what they are."""
    first = parts[0]
    pieces = [part.cells for part in parts]
    check_size(sum(map(len, pieces)))
    if "class" in first.attrs:
        if all(map(is_factor, parts)):
            return _joined_factors(parts)
        if times.is_time(first) and all(isinstance(part, Vector) for part in parts):
            return Vector(
                np.concatenate([_in_units_of(first, part) for part in parts]), "double", cell_attrs(first)
            )
    typeof = highest({part.typeof for part in parts})
    if typeof not in ("character", "list"):
        return Vector(np.concatenate(pieces), typeof)
    for place, part in enumerate(parts):
        if part.typeof != typeof:
            pieces[place] = cells_as(part if typeof == "list" else Vector(part.cells, part.typeof), typeof)
    return rebuilt(np.concatenate(pieces), typeof, {})


def _in_units_of(first: Value, part: Value) -> np.ndarray:
    if isinstance(part, Vector) and part.typeof == "character":
        part = times.read_like(part, first)
    if not times.is_time(part):
        return part.cells
    if times.is_instant(part) != times.is_instant(first):
        raise DataError("dates and time differences cannot be joined")
    return part.cells * (times.unit_seconds(part) / times.unit_seconds(first))


def _joined_factors(parts: Sequence[Value]) -> Vector:
    levels = tuple(dict.fromkeys(level for part in parts for level in part.attrs["levels"]))
    numbers = {level: number for number, level in enumerate(levels, 1)}
    cells = [np.array([*map(numbers.get, part.attrs["levels"]), np.nan])[codes_of(part)] for part in parts]
    alike = all(
        part.attrs["levels"] == levels and part.attrs["class"] == parts[0].attrs["class"] for part in parts
    )
    attrs = {"levels": levels, "class": parts[0].attrs["class"] if alike else ("factor",)}
    return Vector(np.concatenate(cells), "integer", attrs)


def _names_under(tag: str | None, part: Value) -> list[str]:
    inner = names_of(part)
    own = [""] * len(part) if inner is None else inner.tolist()
    if not tag:
        return own
    if own == [""]:
        return [tag]
    return [f"{tag}.{name}" if name != "" else f"{tag}{number}" for number, name in enumerate(own, 1)]


def _as_list(item: object) -> Value:
    return item if isinstance(item, Value) and not is_code(item) else new_list([item])


def combined(
    items: Sequence[object], tags: Sequence[str | None] = (), use_names: bool = True
) -> Value | None:
    """R's `c` of these items. NULL counts for nothing, and a function or a fit makes the result a list."""
    parts = [each if type(each) is Vector else _as_list(each) for each in items if each is not None]
    if not parts:
        return None
    result = joined(parts)
    if not use_names or not len(result.cells):
        return result
    if not any(tags) and not [part for part in parts if part.attrs and raw_names(part) is not None]:
        return result
    kept = [tag for tag, item in zip_longest(tags, items) if item is not None]
    names = chain.from_iterable(map(_names_under, kept, parts))
    return with_attrs(result, {"names": objects(names)})


@builtin("c")
def concatenate(values: Dots, recursive: bool = False, use_names: bool = True) -> Value | None:
    items = [unlist(each, use_names=use_names) for each in values] if recursive else values.values
    return combined(items, values.names, use_names)


def _undated(x: object) -> object:
    """Unlike `c`, `unlist` leaves of a date only its number."""
    return (
        Vector(x.cells, x.typeof, only(x.attrs, SHAPE)) if isinstance(x, Vector) and times.is_time(x) else x
    )


@builtin("unlist")
def unlist(x: object, recursive: bool = True, use_names: bool = True) -> object:
    if not isinstance(x, List):
        return x
    items = x.cells.tolist()
    for place, item in enumerate(items):
        if type(item) is not Vector or "class" in item.attrs:
            items[place] = _undated(unlist(item, use_names=use_names) if recursive else item)
    tags = names_of(x)
    return combined(items, () if tags is None else tags.tolist(), use_names)


@builtin("append")
def append(x: Value | None, values: object, after: int | None = None) -> Value | None:
    if x is None or after is None or after >= len(x):
        return combined([x, values])
    return combined([take(x, np.arange(after)), values, take(x, np.arange(max(after, 0), len(x)))])


@builtin("modifyList")
def modify_list(x: List, val: List) -> List:
    """Lists within are modified in turn, and NULL removes an element."""
    for name, new in zip(val.attrs.get("names", ()), val.cells, strict=False):
        old = element(x, [texts(name)])
        is_nested = isinstance(old, List) and isinstance(new, List)
        x = element_assigned(x, [texts(name)], modify_list(old, new) if is_nested else new)
    return x


@builtin("list")
def make_list(values: Dots) -> List:
    return new_list(values, values.names if any(values.names) else None)
