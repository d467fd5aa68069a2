"""R's writers of text tables."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, abbreviable_beside, choose, whole_number
from rstep.base.coercion import codes_of, flat_columns, text_cells
from rstep.base.convert import as_value
from rstep.base.types import DataLike, MatrixLike
from rstep.base.values import (
    Frame,
    Value,
    Vector,
    described,
    dimnames_of,
    height,
    inherits,
    is_factor,
    label_texts,
    missing_cells,
    names_of,
    new_frame,
    objects,
    raw_names,
    rebuilt,
    shaped,
)
from rstep.errors import ArgumentError, DataError
from rstep.io.files import codec_name, file_label
from rstep.io.native import long_form

Destination: TypeAlias = str | os.PathLike[str] | IO[str]
Labels: TypeAlias = bool | Sequence[str]


@abbreviable
def write_table(
    x: DataLike | MatrixLike,
    file: Destination = "",
    append: bool = False,
    quote: bool | int | Sequence[int] = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: Labels = True,
    col_names: Labels | None = True,
    qmethod: str = "escape",
    fileEncoding: str = "",
) -> None:
    """R's `write.table`: writes a data frame, a matrix or a vector as text, or prints it if there is no `file`.

    Numbers get 15 digits. `col_names=None`, R's NA, leaves a blank title above the row names.

    >>> from rstep import *
    >>> write_table(dataset("cars").head(2))
    "speed" "dist"
    "1" 4 2
    "2" 4 10
    """
    for name, value in (("sep", sep), ("eol", eol), ("na", na), ("dec", dec)):
        if not isinstance(value, str):
            raise ArgumentError(f"{name} must be text, not {value!r:.60}")
    if sep == dec:
        raise ArgumentError(f"{sep!r} cannot be both sep and dec")
    escape = {"escape": '\\"', "double": '""'}[choose("qmethod", qmethod, ("escape", "double"))]
    columns, titles, rows = _parts(x)
    quoted = _quoted_columns(quote, len(columns))
    quotes_labels = quote is not False and quote is not np.False_

    def in_quotes(cells: Sequence[str | None], wanted: bool) -> list[str]:
        if not wanted:
            return [na if cell is None else cell for cell in cells]
        if '"' in "".join(filter(None, cells)):
            cells = [cell and cell.replace('"', escape) for cell in cells]
        return [na if cell is None else f'"{cell}"' for cell in cells]

    def fields(column: Value | pd.Series, wanted: bool) -> list[str]:
        if isinstance(column, Value) and is_factor(column):
            return objects(in_quotes([*column.attrs["levels"], None], wanted))[codes_of(column)].tolist()
        return in_quotes(_texts(column, dec), wanted and _is_text(column))

    written = [fields(column, j in quoted) for j, column in enumerate(columns)]
    row_labels = _labels("row_names", row_names, rows)
    has_corner = col_names is None or (isinstance(col_names, float) and np.isnan(col_names))
    header = titles if has_corner else _labels("col_names", col_names, titles)
    if row_labels is not None:
        written.insert(0, in_quotes(row_labels, quotes_labels))
        header = ["", *titles] if has_corner else header
    lines = [] if header is None else [sep.join(in_quotes(header, quotes_labels))]
    lines += map(sep.join, zip(*written, strict=True))
    _write(eol.join([*lines, ""]), file, append, fileEncoding)


def _parts(x: DataLike | MatrixLike) -> tuple[list[Any], list[str], list[str]]:
    """The columns, their titles and the row names. pandas' own labels and 64-bit integers stay as they are."""
    if isinstance(x, pd.Series):
        x = x.to_frame("x" if x.name is None else x.name)
    value = as_value(x)
    if inherits(value, "table") and len(value.attrs.get("dim", ())) != 2:
        value = as_value(long_form(value))
    columns, titles = flat_columns(frame := _as_frame(value))
    if any(column.typeof == "list" for column in columns):
        raise DataError("a column of lists cannot be written as text")
    if not isinstance(x, pd.DataFrame):
        return list(columns), titles, label_texts(frame.attrs["row.names"]).tolist()
    long = {
        j for j, dtype in enumerate(x.dtypes) if dtype.kind in "iu" and (abs(columns[j].cells) >= 2**31).any()
    }
    exact = [x.iloc[:, j] if j in long else column for j, column in enumerate(columns)]
    return exact, titles, list(map(str, x.index))


def _as_frame(x: object) -> Frame:
    if isinstance(x, Frame):
        return x
    if not isinstance(x, Value) or len(x.attrs.get("dim", ())) > 2:
        raise ArgumentError(f"x must be a data frame, a matrix or a vector, not {described(x)}")
    if len(x.attrs.get("dim", ())) == 2:
        rows, titles = dimnames_of(x)
        columns = [rebuilt(cells, x.typeof, {}) for cells in shaped(x).T]
        default = [f"V{j + 1}" for j in range(len(columns))]
        return new_frame(columns, default if titles is None else label_texts(titles), rows)
    if isinstance(x, Vector):
        return new_frame([x], ["x"], raw_names(x))
    names = names_of(x)
    if names is None or not all(isinstance(each, Value) for each in x.cells):
        raise ArgumentError("a list must have a name and a vector for each column")
    count = max(map(height, x.cells), default=0)
    if any(height(each) not in (1, count) for each in x.cells):
        raise DataError("the columns differ in length")
    repeated = [
        each if height(each) == count else rebuilt(each.cells.repeat(count), each.typeof, each.attrs)
        for each in x.cells
    ]
    return new_frame(repeated, names)


def _is_text(column: Value | pd.Series) -> bool:
    return isinstance(column, Value) and column.typeof == "character"


def _texts(column: Value | pd.Series, dec: str) -> list[str | None]:
    if isinstance(column, pd.Series):
        return [None if cell is pd.NA else str(cell) for cell in column.tolist()]
    missing = missing_cells(column)
    cells = (
        np.where(missing, objects([None]), text_cells(column)) if missing.any() else text_cells(column)
    ).tolist()
    if dec == "." or column.typeof != "double" or "class" in column.attrs:
        return cells
    return [cell and cell.replace(".", dec) for cell in cells]


def _quoted_columns(quote: bool | int | Sequence[int], count: int) -> set[int]:
    if isinstance(quote, bool | np.bool_):
        return set(range(count)) if quote else set()
    return {whole_number("quote", each, 1, count) - 1 for each in np.ravel(quote).tolist()}


def _labels(name: str, given: Labels | None, own: list[str]) -> list[str] | None:
    if isinstance(given, bool | np.bool_):
        return own if given else None
    labels = list(map(str, np.ravel(np.array(given, dtype=object))))
    if given is None or len(labels) != len(own):
        raise ArgumentError(f"{name} must be True, False or {len(own)} names")
    return labels


def _write(text: str, file: Destination, append: bool, encoding: str) -> None:
    if hasattr(file, "write"):
        file.write(text)
    elif not isinstance(file, str | os.PathLike):
        raise ArgumentError(f"file must be a path or an open text file, not {file!r:.60}")
    elif file == "":
        sys.stdout.write(text)
    else:
        name = codec_name(encoding)
        try:
            # Before the file is opened, so that a failure leaves the old one as it was.
            text.encode(name)
            with Path(file).expanduser().open("a" if append else "w", encoding=name, newline="") as stream:
                stream.write(text)
        except (OSError, ValueError) as error:
            raise DataError(f"cannot write {file_label(file)}: {error}") from error


_as_csv = abbreviable_beside("append", "quote", "eol", "na", "row_names", "fileEncoding", closed=True)


def _write_csv(
    x: DataLike | MatrixLike, file: Destination, sep: str, dec: str, others: dict[str, Any]
) -> None:
    if others.pop("append", False):
        raise ArgumentError(
            "a CSV file has one header: to add rows, use write_table(append=True, col_names=False)"
        )
    write_table(x, file, sep=sep, dec=dec, col_names=None, qmethod="double", **others)


@_as_csv
def write_csv(x: DataLike | MatrixLike, file: Destination = "", **others: Any) -> None:
    """R's `write.csv`. It takes `quote`, `eol`, `na`, `row_names` and `fileEncoding` as `write_table` does.

    >>> from rstep import *
    >>> write_csv(dataset("cars").head(2), row_names=False)
    "speed","dist"
    4,2
    4,10
    """
    _write_csv(x, file, ",", ".", others)


@_as_csv
def write_csv2(x: DataLike | MatrixLike, file: Destination = "", **others: Any) -> None:
    """R's `write.csv2`: `write_csv` with semicolons and decimal commas.

    >>> from rstep import *
    >>> write_csv2({"x": [1.5], "y": [2]}, row_names=False)
    "x";"y"
    1,5;2
    """
    _write_csv(x, file, ";", ",", others)
