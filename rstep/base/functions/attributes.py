"""Reading and setting names, dimensions, levels and other attributes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.calling import Dots, builtin
from rstep.base.coercion import codes_of, text_cells
from rstep.base.functions.common import length_given, or_empty, strings, whole_numbers
from rstep.base.functions.kinds import MODES, dim, with_mode
from rstep.base.operators import binary
from rstep.base.subscripts import take
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Value,
    Vector,
    described,
    dim_of,
    dimnames_of,
    height,
    integers,
    is_factor,
    label_texts,
    names_of,
    new_list,
    objects,
    texts,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError

# What R's `dput` calls these attributes.
OLD_NAMES = {".Names": "names", ".Dim": "dim", ".Dimnames": "dimnames", ".Label": "levels"}
INTERNAL = ("printer", "dimnames.names")


def _texts(labels: np.ndarray | None) -> Vector | None:
    return None if labels is None else Vector(label_texts(labels), "character")


@builtin("names")
def names(x: object) -> Vector | None:
    if isinstance(x, Value):
        return _texts(names_of(x))
    return (
        None
        if x is None or callable(x)
        else texts(name.replace("_", ".") for name in dir(x) if name[0] != "_")
    )


@builtin("names<-")
def with_names(x: Value, value: Value | None) -> Value:
    if value is None:
        if isinstance(x, Frame):
            return with_attrs(x, {"names": objects([""] * len(x))})
        return with_attrs(x, dict.fromkeys(["names", "dimnames"] if len(dim_of(x) or ()) == 1 else ["names"]))
    if len(value) > len(x):
        raise DataError(f"there are {len(value):,} names for {len(x):,} elements")
    labels = np.concatenate([text_cells(value), objects([None] * (len(x) - len(value)))])
    if isinstance(x, Frame):
        return with_attrs(x, {"names": objects("NA" if label is None else label for label in labels)})
    return with_attrs(x, {"dimnames": (labels,)} if len(dim_of(x) or ()) == 1 else {"names": labels})


@builtin("hasName")
def has_name(x: Value, name: Vector) -> Value:
    return binary("%in%", name, names(x))


@builtin("setNames")
def set_names(object: Value | None = None, nm: Value | None = None) -> Value:
    return with_names(or_empty(nm if object is None else object), nm)


@builtin("unname", rows="each")
def unname(obj: Value | None) -> Value | None:
    if obj is None:
        return None
    return with_attrs(with_names(obj, None), dict.fromkeys(["dimnames", "dimnames.names"]))


@builtin("length<-")
def with_length(x: Value | None, value: float) -> Value:
    return take(or_empty(x), np.arange(length_given("the length", value)))


@builtin("dim<-")
def with_dim(x: Value, value: Vector | None) -> Value:
    sizes = None if value is None else tuple(whole_numbers("dim", value).tolist())
    if isinstance(x, Frame) or (sizes is not None and (not sizes or math.prod(sizes) != len(x))):
        raise DataError(f"the dimensions {sizes} do not fit {len(x):,} cells")
    return with_attrs(x, dict.fromkeys(SHAPE) | {"dim": sizes})


@builtin("dimnames")
def dimnames(x: Value | None) -> List | None:
    if x is None or not (isinstance(x, Frame) or "dimnames" in x.attrs):
        return None
    return new_list(map(_texts, dimnames_of(x)), x.attrs.get("dimnames.names"))


def _with_labels(x: Value, axis: int, value: Value | None) -> Value:
    sizes = dim_of(x) or ()
    if len(sizes) <= axis:
        if value is None:
            return x
        raise DataError("only a matrix or a data frame has names for rows and columns; a vector has names()")
    if isinstance(x, Frame):
        return with_names(x, value) if axis else _with_row_names(x, value)
    if value is not None and len(value) not in (0, sizes[axis]):
        raise DataError(f"there are {len(value):,} names for a dimension of {sizes[axis]:,}")
    labels = list(dimnames_of(x))
    labels[axis] = text_cells(value) if value is not None and len(value) else None
    return with_attrs(x, {"dimnames": tuple(labels) if any(each is not None for each in labels) else None})


def _with_row_names(x: Frame, value: Value | None) -> Frame:
    count = height(x)
    if value is None or (value.typeof == "integer" and len(value) == 2 and np.isnan(value.cells[0])):
        # `dput` writes the row names 1 to n as c(NA, -n).
        return with_attrs(x, {"row.names": np.arange(1, count + 1)})
    is_integer = value.typeof == "integer" and not is_factor(value)
    labels = value.cells if is_integer else text_cells(value)
    if len(labels) != count and len(x):
        raise DataError(f"there are {len(labels):,} row names for {count:,} rows")
    if pd.isna(labels).any() or len(pd.unique(labels)) < len(labels):
        raise DataError("the row names of a data frame must be different, and none may be missing")
    return with_attrs(x, {"row.names": labels.astype(np.int64) if is_integer else labels})


@builtin("dimnames<-")
def with_dimnames(x: Value, value: List | None) -> Value:
    count = len(dim_of(x) or ())
    given = [] if value is None else list(value.cells)
    if len(given) > count:
        raise DataError(f"dimnames has {len(given)} parts, but there are {count} dimensions")
    for axis, labels in enumerate(given + [None] * (count - len(given))):
        if labels is not None and not isinstance(labels, Value):
            raise DataError(f"dimnames holds vectors of names, not {described(labels)}")
        x = _with_labels(x, axis, labels)
    titles = None if value is None or "dimnames" not in x.attrs else names_of(value)
    return with_attrs(
        x, {"dimnames.names": None if titles is None else (*titles, *[""] * (count - len(titles)))}
    )


def _labels_along(x: Value, axis: int, prefix: str | None) -> Vector | None:
    """With a `prefix`, labels are made up where there are none."""
    labels = (*dimnames_of(x), None, None)[axis]
    if labels is None and prefix is not None:
        return texts(f"{prefix}{i + 1}" for i in range((*(dim_of(x) or (len(x),)), 1)[axis]))
    return _texts(labels)


@builtin("rownames", "row.names")
def rownames(x: Value | None, do_NULL: bool = True, prefix: str = "row") -> Vector | None:
    return _labels_along(or_empty(x), 0, None if do_NULL else prefix)


@builtin("colnames", rows="summary")
def colnames(x: Value | None, do_NULL: bool = True, prefix: str = "col") -> Vector | None:
    return _labels_along(or_empty(x), 1, None if do_NULL else prefix)


@builtin("rownames<-", "row.names<-")
def with_rownames(x: Value, value: Value | None) -> Value:
    return _with_labels(x, 0, value)


@builtin("colnames<-")
def with_colnames(x: Value, value: Value | None) -> Value:
    return _with_labels(x, 1, value)


@builtin("levels", rows="summary")
def levels(x: Value | None) -> Vector | None:
    return texts(x.attrs["levels"]) if x is not None and "levels" in x.attrs else None


@builtin("nlevels", rows="summary")
def nlevels(x: Value | None) -> Vector:
    return integers(len(or_empty(x).attrs.get("levels", ())))


@builtin("levels<-")
def with_levels(x: Value, value: Value | None) -> Value:
    """Levels that get one name merge. A list gives each new level the old ones that it takes in."""
    if value is None or not is_factor(x):
        return with_attrs(x, {"levels": None if value is None else tuple(text_cells(value))})
    old = x.attrs["levels"]
    if isinstance(value, List):
        listed = strings(names(value))
        if not listed:
            raise ArgumentError("a list of levels needs names: list(new = c('old', 'older'))")
        taken_in = {
            level: name for name, part in zip(listed, value.cells, strict=True) for level in strings(part)
        }
        renamed = [taken_in.get(level) for level in old]
    else:
        listed = renamed = text_cells(value).tolist()
        if len(listed) < len(old):
            raise DataError(f"there are {len(listed)} names for {len(old)} levels")
    numbers: dict[str | None, int] = {
        name: number for number, name in enumerate(dict.fromkeys(n for n in listed if n is not None), 1)
    }
    cells = np.array([*(numbers.get(name, np.nan) for name in renamed), np.nan])[codes_of(x)]
    return Vector(cells, "integer", {**x.attrs, "levels": tuple(numbers)})


@builtin("class<-", "oldClass<-")
def with_class(x: Value, value: Vector | None) -> Value:
    classes = tuple(strings(value))
    if len(classes) == 1 and classes[0] in MODES:
        return with_mode(with_class(x, None), classes[0])
    if "factor" in classes and "levels" not in x.attrs:
        raise DataError("a factor needs levels; make it with factor()")
    rows = None
    if "data.frame" in classes and isinstance(x, List):
        rows = x.attrs.get("row.names", np.arange(1, (height(x.cells[0]) if len(x) else 0) + 1))
        x = x if "names" in x.attrs else with_names(x, texts(f"V{j + 1}" for j in range(len(x))))
    is_implied = not classes or classes[0] in ("matrix", "array")
    return with_attrs(x, {"class": None if is_implied else classes, "printer": None, "row.names": rows})


@builtin("oldClass", rows="summary")
def old_class(x: Value | None) -> object:
    return attr(or_empty(x), "class", exact=True)


@builtin("unclass", rows="each")
def unclass(x: object) -> object:
    return with_class(x, None) if isinstance(x, Value) else x


def _attribute(x: Value, name: str) -> Any:
    held = x.attrs[name]
    if name == "row.names":
        return texts(held) if held.dtype == object else integers(held)
    if name in READERS:
        return READERS[name](x)
    return texts(held) if isinstance(held, tuple) else held


@builtin("attributes", rows="summary")
def attributes(x: Value | None) -> List | None:
    known = [name for name in or_empty(x).attrs if name not in INTERNAL]
    return new_list([_attribute(x, name) for name in known], known) if x is not None and known else None


@builtin("attr", rows="summary")
def attr(x: object, which: str, exact: bool = False) -> object:
    if not isinstance(x, Value):
        return getattr(x, which.replace(".", "_").lstrip("_"), None)
    starts = [name for name in x.attrs if name.startswith(which) and name not in INTERNAL]
    if which not in starts and (exact or len(starts) != 1):
        return None
    return _attribute(x, which if which in starts else starts[0])


@builtin("attr<-")
def with_attribute(x: Value, which: str, value: object) -> Value:
    if which in INTERNAL:
        raise ArgumentError(f"rstep keeps the attribute {which!r} for itself")
    if which == "levels" and isinstance(value, Value):
        return with_attrs(x, {"levels": tuple(text_cells(value))})
    if which == "row.names" and type(x) is List:
        x = with_class(x, texts("data.frame"))
    return WRITERS[which](x, value) if which in WRITERS else with_attrs(x, {which: value})


@builtin("structure")
def structure(_Data: Value, given: Dots) -> Value:
    if not all(given.names):
        raise ArgumentError("in structure(), every attribute needs a name")
    spelled = [str(name).rstrip("_") for name in given.names]
    dotted = [name.replace("_", ".") for name in spelled]
    settings = {
        OLD_NAMES.get(each, each if each in WRITERS else name): value
        for name, each, value in zip(spelled, dotted, given.values, strict=True)
    }
    x = _Data
    # The dimensions come before their names, and the levels before the class.
    for name in sorted(settings, key=lambda name: {"dim": 0, "class": 2}.get(name, 1)):
        x = with_attribute(x, name, settings[name])
    return x


READERS: dict[str, Callable[[Value], object]] = {"names": names, "dim": dim, "dimnames": dimnames}
WRITERS: dict[str, Callable[[Value, Any], Value]] = {
    "names": with_names,
    "dim": with_dim,
    "dimnames": with_dimnames,
    "row.names": with_rownames,
    "class": with_class,
}
