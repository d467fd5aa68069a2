"""A value as the R code that would make it, for `dput` and `deparse`."""

import numpy as np

from rstep.base.coercion import text_cells
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    described,
    integers,
    is_numbered,
    label_texts,
    names_of,
    new_list,
    objects,
    texts,
)
from rstep.errors import ArgumentError
from rstep.language.deparse import Writer, name_text, quote

EMPTY = {"double": "numeric", "integer": "integer", "logical": "logical", "character": "character"}
TYPED_NA = {"double": "NA_real_", "integer": "NA_integer_", "logical": "NA", "character": "NA_character_"}


def source_lines(x: object, cutoff: int) -> list[str]:
    writer = Writer(cutoff)
    _write(writer, x, 0)
    return [*writer.lines, writer.line]


def _is_range(x: Value) -> bool:
    return x.typeof == "integer" and len(x.cells) > 1 and bool((np.diff(x.cells) == 1).all())


def _attributes(x: Value) -> dict[str, object]:
    """Those that go to `structure`, as values."""
    found: dict[str, object] = {}
    for name, held in x.attrs.items():
        if name == "dim":
            found[name] = integers(held)
        elif name == "dimnames":
            sides = [None if each is None else texts(label_texts(each)) for each in held]
            found[name] = new_list(sides, x.attrs.get("dimnames.names"))
        elif name == "row.names" and held.dtype != object:
            count = len(held) if held.dtype == np.int32 else -len(held)
            found[name] = integers([np.nan, count] if is_numbered(held) else held)
        elif name not in ("names", "dimnames.names", "printer") or (name == "names" and _is_range(x)):
            found[name] = texts(label_texts(objects(held))) if isinstance(held, np.ndarray | tuple) else held
    if isinstance(x, Frame):
        found["class"] = found.pop("class")
    return found


def _write(writer: Writer, x: object, indent: int) -> None:
    if x is None:
        writer.line += "NULL"
        return
    if type(x) not in (Vector, List, Frame):
        raise ArgumentError(f"{described(x)} cannot be written as R code")
    assert isinstance(x, Value)
    attributes = _attributes(x)
    if attributes:
        writer.line += "structure("
    (_write_list if x.typeof == "list" else _write_cells)(writer, x, indent)
    for name, value in attributes.items():
        writer.line += f", {name_text(name)} = "
        _write(writer, value, indent)
    if attributes:
        writer.line += ")"


def _tags(x: Value) -> list[str]:
    names = names_of(x) if "names" in x.attrs else None
    return (
        [""] * len(x.cells) if names is None else [f"{name_text(name)} = " if name else "" for name in names]
    )


def _write_list(writer: Writer, x: Value, indent: int) -> None:
    writer.line += "list("
    is_broken = False
    for place, (tag, item) in enumerate(zip(_tags(x), x.cells, strict=True)):
        if place:
            writer.line += ", "
        is_broken |= writer.break_if_long(indent + 1)
        writer.line += tag
        _write(writer, item, indent + is_broken)
    writer.line += ")"


def _write_cells(writer: Writer, x: Value, indent: int) -> None:
    cells = text_cells(Vector(x.cells, x.typeof)).tolist()
    if not cells or _is_range(x):
        writer.line += f"{cells[0]}:{cells[-1]}" if cells else f"{EMPTY[x.typeof]}(0)"
        return
    gap = "NA" if any(each is not None for each in cells) else TYPED_NA[x.typeof]
    suffix = "L" if x.typeof == "integer" else ""
    is_text = x.typeof == "character"
    words = [gap if each is None else quote(each) if is_text else each + suffix for each in cells]
    if "names" in x.attrs:
        words = list(map(str.__add__, _tags(x), words))
    if len(words) == 1 and "names" not in x.attrs:
        writer.line += words[0]
        return
    writer.line += "c("
    for word in words[:-1]:
        writer.line += word + ", "
        writer.break_if_long(indent)
    writer.line += words[-1] + ")"
