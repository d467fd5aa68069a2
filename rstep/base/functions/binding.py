"""`cbind` and `rbind`, of vectors, matrices and data frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rstep.base.calling import Dots, builtin
from rstep.base.coercion import cells_as, text_cells, without_levels
from rstep.base.functions.combining import joined
from rstep.base.functions.common import data_in, strings, titles
from rstep.base.functions.factoring import factor
from rstep.base.functions.frames import OWN_ROW_NAMES, data_frame, matrix_frame
from rstep.base.names import make_names, unique_names
from rstep.base.operators import repeated
from rstep.base.subscripts import take
from rstep.base.values import (
    Frame,
    List,
    Value,
    check_size,
    dimnames_of,
    given_row_names,
    height,
    highest,
    inherits,
    is_factor,
    is_numbered,
    label_texts,
    missing_cells,
    new_frame,
    objects,
    only,
    raw_names,
    rebuilt,
    texts,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, did_you_mean, warn


def _is_matrix(x: Value) -> bool:
    return len(x.attrs.get("dim", ())) == 2


def bound(parts: Sequence[Value], labels: Sequence[str], axis: int) -> Value | None:
    """The parts as the rows (axis 0) or columns (axis 1) of one matrix. `labels` name those that are vectors."""
    if not parts:
        return None
    across = 1 - axis
    word = ("rows", "columns")[across]
    sizes = {part.attrs["dim"][across] for part in parts if _is_matrix(part)}
    if len(sizes) > 1:
        raise DataError(f"the matrices differ in their number of {word}: {min(sizes):,} and {max(sizes):,}")
    size = sizes.pop() if sizes else max(map(len, parts))
    check_size(size * len(parts))
    typeof = highest({part.typeof for part in parts})
    blocks = []
    names: list[Any] = []
    shared = None
    for part, label in zip(parts, labels, strict=True):
        cells = cells_as(rebuilt(part.cells, part.typeof, {}), typeof)
        if _is_matrix(part):
            own = dimnames_of(part)
            block = cells.reshape(part.attrs["dim"], order="F")
            blocks.append(block.T if axis else block)
            names += [""] * len(blocks[-1]) if own[axis] is None else label_texts(own[axis]).tolist()  # type: ignore[arg-type]
            shared = own[across] if shared is None else shared
        elif len(cells) or not size:
            if len(cells) and size % len(cells):
                warn(f"a vector of {len(cells):,} values does not fill {size:,} {word} evenly")
            blocks.append(repeated(cells, size)[None])
            names.append(label)
    if shared is None:
        vectors = (
            raw_names(part) for part in parts if part.attrs and not _is_matrix(part) and len(part) == size
        )
        shared = next((each for each in vectors if each is not None), None)
    array = np.concatenate(blocks)
    dimnames = (objects(names) if any(names) else None, shared)
    attrs: dict[str, Any] = {"dim": array.shape[::-1] if axis else array.shape}
    if dimnames[0] is not None or shared is not None:
        attrs["dimnames"] = dimnames[::-1] if axis else dimnames
    return rebuilt(array.ravel("C" if axis else "F"), typeof, attrs)


def _bound_arguments(function: str, given: Dots, deparse_level: int, axis: int) -> Value | None:
    labels = [
        label for label, each in zip(titles(given, deparse_level), given, strict=True) if each is not None
    ]
    return bound(data_in(function, given), labels, axis)


@builtin("cbind.data.frame", rows="each")
def columns_of_frame(
    given: Dots,
    row_names: Value | None = OWN_ROW_NAMES,
    check_names: bool = False,
    stringsAsFactors: bool = False,
) -> Frame:
    return data_frame(given, row_names, check_names=check_names, stringsAsFactors=stringsAsFactors)


@builtin("cbind", rows="each")
def cbind(
    given: Dots,
    deparse_level: int = 1,
    row_names: Value | None = OWN_ROW_NAMES,
    check_names: bool = False,
    stringsAsFactors: bool = False,
) -> Value | None:
    if any(isinstance(each, Frame) for each in given):
        return columns_of_frame(given, row_names, check_names, stringsAsFactors)
    if row_names is not OWN_ROW_NAMES or check_names or stringsAsFactors:
        raise ArgumentError(
            "in cbind(), row.names, check.names and stringsAsFactors apply only to data frames"
        )
    return _bound_arguments("cbind", given, deparse_level, axis=1)


@builtin("rbind")
def rbind(
    given: Dots, deparse_level: int = 1, make_row_names: bool = True, stringsAsFactors: bool = False
) -> Value | None:
    if any(isinstance(each, Frame) for each in given):
        return rows_of_frame(given, make_row_names, stringsAsFactors)
    return _bound_arguments("rbind", given, deparse_level, axis=0)


def _as_rows(x: Value, names: list[str] | None, factors: bool) -> list[Value]:
    """The columns that `x` adds, in the order of `names`. A frame or a named list is matched by name."""
    if not isinstance(x, List):
        return [take(with_attrs(x, {"names": None}), np.array([j % len(x)])) for j in range(len(names or x))]
    own = list(x.attrs.get("names", ()))
    columns = data_in("rbind", Dots(list(x.cells)))
    if factors and not isinstance(x, Frame):
        columns = [factor(each) if each.typeof == "character" else each for each in columns]
    if len(columns) != len(names or columns) or len({height(each) for each in columns}) > 1:
        raise DataError(
            f"rbind() is given {len(columns)} columns to go under {len(names or ())}, or uneven ones"
        )
    if names is None or not own or own == names:
        return columns
    for name in names:
        if name not in own:
            raise DataError(f"in rbind(), one of the parts has no column {name!r}.{did_you_mean(name, own)}")
    return [columns[own.index(name)] for name in names]


def _stacked(parts: list[Value]) -> Value:
    first = parts[0]
    if _is_matrix(first):
        return bound(parts, [""] * len(parts), axis=0) or first
    if not is_factor(first):
        return joined([without_levels(part) for part in parts])
    for place, part in enumerate(parts):
        if part.typeof == "character":
            parts[place] = factor(part, texts(dict.fromkeys([*first.attrs["levels"], *part.cells])))
        elif not is_factor(part):
            parts[place] = factor(texts(text_cells(part)), texts(first.attrs["levels"]))
            if missing_cells(parts[place]).sum() > missing_cells(part).sum():
                warn("rbind() adds numbers that are not levels of a factor, so NA is stored")
    return with_attrs(joined(parts), {"class": first.attrs["class"]})


def _row_labels(parts: Sequence[Value], tags: Sequence[str | None], counts: Sequence[int]) -> np.ndarray:
    pieces = []
    done = 0
    is_automatic = True
    has_names = False
    for part, tag, count in zip(parts, tags, counts, strict=True):
        own = part.attrs["row.names"] if isinstance(part, Frame) else np.arange(1, count + 1)
        # Under rows that have no names, R drops the name of a vector.
        if tag and (isinstance(part, List) or has_names):
            own = objects([tag] if count == 1 else (f"{tag}.{label}" for label in own.tolist()))
        elif is_numbered(own) and (is_automatic or not isinstance(part, Frame)):
            own = own + done
        is_automatic = is_automatic and own.dtype != object and is_numbered(own - done)
        has_names |= not is_automatic or (isinstance(part, Frame) and given_row_names(part) is not None)
        pieces.append(own)
        done += count
    if all(piece.dtype != object for piece in pieces):
        numbers = np.concatenate(pieces)
        if is_automatic or len(np.unique(numbers)) == len(numbers):
            return numbers
    return objects(unique_names([label for piece in pieces for label in label_texts(piece)], separator=""))


@builtin("rbind.data.frame")
def rows_of_frame(given: Dots, make_row_names: bool = True, stringsAsFactors: bool = False) -> Frame:
    data = data_in("rbind", given)
    tags = [tag for tag, each in zip(given.names, given, strict=True) if each is not None]
    data = [matrix_frame(each, None, stringsAsFactors) if _is_matrix(each) else each for each in data]
    frames = [each for each in data if isinstance(each, Frame) and len(each)]
    filled = [place for place, each in enumerate(data) if len(each) and height(each)]
    if not filled:
        return frames[0] if frames else new_frame([], [])
    parts = [data[place] for place in filled]
    model = next((each for each in frames if height(each)), frames[0] if frames else parts[0])
    names = list(model.attrs["names"]) if "names" in model.attrs else make_names(strings(model))
    rows = [_as_rows(part, names, stringsAsFactors) for part in parts]
    columns = [_stacked(list(pieces)) for pieces in zip(*rows, strict=True)]
    counts = [height(each[0]) for each in rows]
    frame = new_frame(
        columns, names, _row_labels(parts, [tags[i] for i in filled], counts) if make_row_names else None
    )
    return with_attrs(frame, only(model.attrs, ("class", "printer"))) if inherits(model, "anova") else frame
