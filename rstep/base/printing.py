"""R's printed layout of its values."""

import itertools
import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rstep.base import times
from rstep.base.coercion import flat_columns, number_cells, text_cells
from rstep.base.names import valid_name
from rstep.base.subscripts import take, take_rows
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Value,
    Vector,
    Wrapped,
    dimnames_of,
    height,
    inherits,
    is_factor,
    is_labelled,
    label_texts,
    names_of,
    objects,
    only,
    shaped,
    texts,
)
from rstep.display.numbers import format_numbers
from rstep.display.options import settings
from rstep.display.tables import aligned, matrix_text, numbered_text, text_width, vector_text

ESCAPED = re.compile(r"[\x00-\x1f\\]")
MAX_PRINT = 99_999
HIDDEN = {*SHAPE, "printer", "row.names", "comment"}
EMPTY_NAMES = {"double": "numeric"}


def cell_texts(x: Value, digits: int | None = None, quote: bool = False) -> list[str]:
    """Each cell as it is printed. Numbers share one layout and one width; texts are not padded."""
    if x.typeof == "list":
        return [_cell_summary(cell, digits) for cell in x.cells]
    if times.is_time(x):
        return [text or "<NA>" for text in times.time_texts(x)]
    if is_labelled(x):
        return _all_escaped(text_cells(x).tolist(), quote)
    if x.typeof == "double":
        return format_numbers(number_cells(x.cells), digits)
    return aligned([text or "NA" for text in text_cells(x)])


def _all_escaped(words: list[str | None], quote: bool) -> list[str]:
    if not quote and not ESCAPED.search("".join(filter(None, words))):
        return ["<NA>" if text is None else text for text in words]
    return [_escaped(text, quote) for text in words]


def _escaped(text: str | None, quote: bool) -> str:
    if text is None:
        return "NA" if quote else "<NA>"
    written = json.encoder.encode_basestring(text)
    return written if quote else written[1:-1].replace('\\"', '"')


def _cell_summary(cell: object, digits: int | None) -> str:
    """An element of a list that is printed as a matrix."""
    if not isinstance(cell, Value):
        return "NULL" if cell is None else "?"
    if isinstance(cell, Vector) and len(cell) == 1 and not is_factor(cell):
        return cell_texts(cell, digits, quote=True)[0]
    kind = "data.frame" if isinstance(cell, Frame) else "factor" if is_factor(cell) else cell.typeof
    return f"{EMPTY_NAMES.get(kind, kind)},{len(cell)}"


def value_text(
    x: object,
    digits: int | None = None,
    quote: bool = True,
    right: bool | None = None,
    row_names: bool = True,
    path: str = "",
) -> str:
    """What R's `print` writes, without its last line break. `path` is the heading of the list element that `x` is."""
    if not isinstance(x, Value) or isinstance(x, Wrapped):
        return "NULL" if x is None else repr(x)
    if "printer" in x.attrs:
        return x.attrs["printer"](x)
    if isinstance(x, Frame):
        return _frame_text(x, digits, right is not False, row_names)
    if is_factor(x):
        return _factor_text(x)
    if times.is_time(x):
        return _time_text(x, digits)
    is_plain = not inherits(x, "table") and not inherits(x, "noquote")
    dim = x.attrs.get("dim", ())
    if len(dim) > 1:
        body = _array_text(x, digits, quote and is_plain, bool(right))
    elif isinstance(x, List):
        body = _list_text(x, digits, quote, path)
    elif dim and "dimnames" in x.attrs:
        body = _one_way_text(x, digits, quote and is_plain)
    else:
        body = _vector_text(x, digits, quote and is_plain)
    return "\n".join([body, *_attribute_lines(x, digits, path)]) if is_plain else body


def _attribute_lines(x: Value, digits: int | None, path: str) -> list[str]:
    lines = []
    for name, held in x.attrs.items():
        if name not in HIDDEN:
            heading = f'{path if path.endswith(")") else ""}attr(,"{name}")'
            lines += [
                heading,
                value_text(
                    texts(held) if isinstance(held, tuple) else held,
                    digits,
                    path=heading if isinstance(held, List) else "",
                ),
            ]
    return lines


def _omitted(count: int, what: str) -> str:
    return f" [ reached 'max' / getOption(\"max.print\") -- omitted {count} {what} ]"


def _labels(labels: np.ndarray) -> list[str]:
    return _all_escaped(label_texts(labels).tolist(), quote=False)


def _vector_text(x: Value, digits: int | None, quote: bool) -> str:
    if not len(x):
        return ("named " if "names" in x.attrs else "") + f"{EMPTY_NAMES.get(x.typeof, x.typeof)}(0)"
    if len(x) > MAX_PRINT + 1:
        shown = _vector_text(take(x, np.arange(MAX_PRINT)), digits, quote)
        return f"{shown}\n{_omitted(len(x) - MAX_PRINT, 'entries')}"
    cells = cell_texts(x, digits, quote)
    if "names" in x.attrs:
        return vector_text(_labels(x.attrs["names"]), cells)
    return numbered_text(cells, left=x.typeof == "character")


def _factor_text(x: Value) -> str:
    if len(x):
        body = _vector_text(texts(text_cells(x), only(x.attrs, ("names",))), None, quote=False)
    else:
        body = "ordered()" if inherits(x, "ordered") else "factor()"
    if "contrasts" in x.attrs and len(x):
        body += f'\nattr(,"contrasts")\n{value_text(x.attrs["contrasts"])}'
    if "scores" in x.attrs:
        body += f'\nattr(,"scores")\n{value_text(x.attrs["scores"])}'
    levels = _all_escaped(list(x.attrs["levels"]), quote=False)
    gap = " < " if inherits(x, "ordered") else " "
    room = settings.width - 16
    ends = np.cumsum([text_width(level) + len(gap) for level in levels[: settings.width]])
    if len(levels) <= 1 or ends[-1] <= room:
        return f"{body}\nLevels: {gap.join(levels)}"
    fitting = max(1, int(np.count_nonzero(ends <= room)))
    shown = [*levels[: max(1, fitting - 1)], "...", *(levels[-1:] if fitting > 1 else ())]
    return f"{body}\n{len(levels)} Levels: {gap.join(shown)}"


def _time_text(x: Value, digits: int | None) -> str:
    names = only(x.attrs, ("names",))
    if inherits(x, "difftime"):
        units = x.attrs["units"].cells[0]
        if len(x) == 1:
            return f"Time difference of {format_numbers(number_cells(x.cells), digits)[0]} {units}"
        return f"Time differences in {units}\n{value_text(Vector(x.cells, 'double', names), digits)}"
    if not len(x):
        return "Date of length 0" if inherits(x, "Date") else "POSIXct of length 0"
    written = times.time_texts(x)
    if inherits(x, "POSIXct"):
        pairs = zip(written, times.to_index(x), strict=True)
        written = objects(text and f"{text} {instant.tzname() or 'UTC'}" for text, instant in pairs)
    return _vector_text(texts(written, names), None, quote=True)


def _one_way_text(x: Value, digits: int | None, quote: bool) -> str:
    if not len(x):
        return "< table of extent 0 >"
    body = vector_text(_labels(x.attrs["dimnames"][0]), cell_texts(x, digits, quote))
    return f"{x.attrs['dimnames.names'][0]}\n{body}" if "dimnames.names" in x.attrs else body


def _list_text(x: List, digits: int | None, quote: bool, path: str) -> str:
    names = names_of(x)
    if not len(x):
        return "list()" if names is None else "named list()"
    parts = []
    for place, cell in enumerate(x.cells):
        name = "" if names is None else names[place]
        if name is None:
            heading = f"{path}$<NA>"
        elif name:
            heading = f"{path}${name}" if valid_name(name) == name else f"{path}$`{name}`"
        else:
            heading = f"{path}[[{place + 1}]]"
        parts.append(f"{heading}\n{value_text(cell, digits, quote, path=heading)}\n")
    return "\n".join(parts)


def _array_text(x: Value, digits: int | None, quote: bool, right: bool) -> str:
    array = shaped(x)
    labels = dimnames_of(x)
    titles = x.attrs.get("dimnames.names")
    if array.shape == (0, 0):
        return "<0 x 0 matrix>"
    # A table has one layout for all its numbers. Other arrays have one for each column.
    is_uniform = x.typeof in ("double", "integer", "logical") and inherits(x, "table")
    if is_uniform:
        written = cell_texts(Vector(x.cells, x.typeof), digits)
        written = ["" if text.endswith("NA") else text for text in written]
        array = objects(written).reshape(array.shape, order="F")
    left = x.typeof == "list" or (x.typeof == "character" and not right)

    def layer(cells: np.ndarray) -> str:
        shown = min(len(cells), MAX_PRINT // max(1, cells.shape[1]))
        columns = [
            column.tolist() if is_uniform else cell_texts(Vector(column, x.typeof), digits, quote)
            for column in cells[:shown].T
        ]
        text = _grid_text(columns, shown, labels, titles, left)
        return text if shown == len(cells) else f"{text}\n{_omitted(len(cells) - shown, 'rows')}"

    if array.ndim == 2:
        return layer(array)
    parts = []
    for backwards in itertools.product(*map(range, array.shape[:1:-1])):
        places = backwards[::-1]
        marks = [
            _layer_mark(labels[axis], titles and titles[axis], place) for axis, place in enumerate(places, 2)
        ]
        parts.append(f", , {', '.join(marks)}\n\n{layer(array.T[backwards].T)}\n")
    return "\n".join(parts)


def _layer_mark(labels: np.ndarray | None, title: str | None, place: int) -> str:
    if labels is None:
        return str(place + 1)
    return str(labels[place]) if title is None else f"{title} = {labels[place]}"


def _grid_text(
    columns: list[list[str]], count: int, labels: Sequence[Any], titles: Sequence[str] | None, left: bool
) -> str:
    # R leaves room for one more row number than there is.
    rows = (
        aligned([f"[{i + 1},]" for i in range(count + 1)])[:-1]
        if labels[0] is None
        else _labels(labels[0][:count])
    )
    headers = [f"[,{j + 1}]" for j in range(len(columns))] if labels[1] is None else _labels(labels[1])
    lefts = range(len(columns)) if left else ()
    if titles is None:
        return matrix_text(rows, headers, columns, lefts, corner="" if count else " " * len("[1,]"))
    widest = max(map(text_width, rows), default=0)
    indent = " " * max(2, text_width(titles[0]) - widest)
    rows = [indent + row for row in rows]
    lines = matrix_text(rows, headers, columns, lefts, corner=titles[0]).split("\n")
    above = " " * (len(indent) + widest) + titles[1]
    return "\n".join(
        line for i in range(0, len(lines), count + 1) for line in (above, *lines[i : i + count + 1])
    )


def _frame_text(x: Frame, digits: int | None, right: bool, row_names: bool) -> str:
    count = height(x)
    if not len(x):
        return f"data frame with 0 columns and {count} row{'' if count == 1 else 's'}"
    if not count:
        return _vector_text(texts(x.attrs["names"]), None, quote=False) + "\n<0 rows> (or 0-length row.names)"
    shown = min(count, MAX_PRINT // len(x))
    x = x if shown == count else take_rows(x, np.arange(shown))
    names = flat_columns(x)[1]
    body = [part for column in x.cells for part in _columns_texts(column, digits)]
    rows = _labels(x.attrs["row.names"]) if row_names else [""] * shown
    text = matrix_text(rows, names, body, () if right else range(len(body)))
    return text if shown == count else f"{text}\n{_omitted(count - shown, 'rows')}"


def _columns_texts(x: Value, digits: int | None) -> list[list[str]]:
    """The columns that one column of a frame spreads over. Those of a matrix share one layout."""
    if isinstance(x, Frame):
        return [part for column in x.cells for part in _columns_texts(column, digits)]
    return objects(_column_texts(x, digits)).reshape(-1, height(x)).tolist()


def _column_texts(column: Value, digits: int | None) -> list[str]:
    if column.typeof != "list":
        return cell_texts(column, digits)
    return [
        ", ".join(map(str.strip, cell_texts(cell, digits))) if isinstance(cell, Value) else str(cell)
        for cell in column.cells
    ]
