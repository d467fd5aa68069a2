"""Makes the data frame of a parsed table: its titles, the types of its columns and its row names."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import choose, whole_number
from rstep.errors import ArgumentError, DataError, counted, did_you_mean, warn
from rstep.io.body import Body
from rstep.io.columns import CLASSES, Converter
from rstep.io.numerals import looks_numeric

RowNames: TypeAlias = str | int | Sequence[str] | None
ColumnClasses: TypeAlias = str | Sequence[str | None] | Mapping[str, str] | None
AsIs: TypeAlias = bool | str | int | Sequence[bool] | Sequence[str] | Sequence[int]

TOTALS = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


def column_titles(body: Body, frame: pd.DataFrame, given: Sequence[str] | None) -> dict[int, str | None]:
    """The title of each column that is kept, by position; None for row names that have no title."""
    header = body.layout.header
    width = body.layout.width
    titles: list[str | None] = [field.strip() for field in header.fields] if header else [""] * width
    if len(titles) < width:
        # A separator at the end of each row must not shift the names along, as it does in R.
        ends_empty = all(not record.fields[-1].strip() for record in body.layout.sample)
        titles = [*titles, ""] if ends_empty and frame[width - 1].isna().all() else [None, *titles]
    given = [given] if isinstance(given, str) else given
    wanted = len(given) if given is not None else None
    empty = [
        j for j, title in enumerate(titles) if title == "" and header and len(frame) and frame[j].isna().all()
    ]
    if empty and wanted != width:
        warn(f"left out {counted(len(empty), 'column')} with no name or values, which R keeps")
    kept = {j: title for j, title in enumerate(titles) if j not in empty or wanted == width}
    named = [j for j, title in kept.items() if title is not None]
    if given is not None:
        if wanted != len(named):
            raise ArgumentError(f"col_names must be a list of {len(named)} names, one for each column")
        return kept | dict(zip(named, map(str, given), strict=True))
    if header is None:
        return {j: f"V{j + 1}" for j in kept}
    dtypes = frame.dtypes.tolist()
    numeric = [titles[j] or "" for j in named if dtypes[j].kind in "if"]
    if numeric and all(map(looks_numeric, numeric)):
        warn(
            f"line {header.line} is taken as column names, but holds numbers: pass header=False if it is data"
        )
    return kept


def warn_of_numbers_as_names(body: Body, first: pd.Series) -> None:
    """The first column is about to become row names, only because the header is one field short."""
    header = body.layout.header
    if header is None or first.dtype.kind not in "if":
        return
    is_quoted = body.dialect.quote and body.text.startswith(body.dialect.quote, header.end)
    # A subset keeps its rows' numbers, but between commas rising numbers may as well be whole parts.
    steps = np.diff(first, prepend=0)
    counts_rows = first.dtype.kind == "i" and (steps == 1 if body.dialect.sep == "," else steps > 0).all()
    if not is_quoted and not counts_rows:
        warn(
            "the header is one field short, so the numbers in the first column are taken as row names: check "
            "for a missing name, and for decimal commas, which need dec= and another sep=; row_names=1 says "
            "that they are names"
        )


def column_classes(given: ColumnClasses, labels: dict[int, str]) -> dict[int, str | None]:
    if isinstance(given, Mapping | pd.Series):
        by_position = {_position("colClasses", name, labels): kind for name, kind in given.items()}
        kinds = [by_position.get(j) for j in labels]
    else:
        listed = [given] if given is None or isinstance(given, str) else list(given)
        if not 0 < len(listed) <= len(labels):
            raise ArgumentError(f"colClasses has {len(listed)} classes, but there are {len(labels)} columns")
        kinds = [listed[i % len(listed)] for i in range(len(labels))]
    return {j: kind and choose("colClasses", kind, CLASSES) for j, kind in zip(labels, kinds, strict=True)}


def factor_columns(as_is: AsIs, labels: dict[int, str]) -> set[int]:
    """The columns whose text becomes a factor: all but those that `as_is` marks, names or numbers."""
    listed = np.ravel(as_is).tolist()
    if not all(isinstance(each, bool) for each in listed):
        return set(labels) - {_position("as_is", each, labels) for each in listed}
    if len(listed) not in (1, len(labels)):
        raise ArgumentError(f"as_is has {len(listed)} values, but there are {len(labels)} columns")
    return {j for i, j in enumerate(labels) if not listed[i % len(listed)]}


def _position(argument: str, column: object, labels: dict[int, str]) -> int:
    """The position of a column that is given by its name, or by its number from 1."""
    if not isinstance(column, str):
        return list(labels)[whole_number(argument, column, 1, len(labels)) - 1]
    for j, label in labels.items():
        if label == column:
            return j
    raise ArgumentError(f"{argument} names no column {column!r}.{did_you_mean(column, labels.values())}")


def long_numbers(body: Body, labels: dict[int, str]) -> list[int]:
    """The columns that hold a number with more digits than a double keeps."""
    raw = body.raw()

    def is_long(cell: str) -> bool:
        digits = re.sub(r"[eE].*|\D", "", cell).lstrip("0") if looks_numeric(cell) else ""
        return len(digits) > 16 or int(digits or 0) > 2**53

    return [j for j in labels if any(map(is_long, raw[j].dropna().unique()))]


def assembled(
    body: Body,
    frame: pd.DataFrame,
    labels: dict[int, str],
    kinds: dict[int, str | None],
    factors: set[int],
    converter: Converter,
    row_names: RowNames,
) -> pd.DataFrame:
    """Plain numbers are taken as pandas parsed them; every other column gets R's rules."""
    kept = [j for j in labels if kinds[j] != "NULL"]
    source = None
    if row_names is not None and not np.ndim(row_names):
        source = _position("row_names", row_names, {j: labels[j] for j in kept})
        if frame[source].dtype.kind != "i":
            kinds = kinds | {source: "character"}
    parsed = dict(frame.items())
    plain = {None: "if", "numeric": "if", "integer": "i"}
    # pandas takes "true" and "False" for logical values too.
    if converter.tries_logical and any(column.dtype.kind == "b" for column in parsed.values()):
        plain[None] += "" if "rue" in body.text or "alse" in body.text else "b"
    texts = [j for j in kept if parsed[j].dtype.kind not in plain.get(kinds[j], "")]
    # The first pass lost the spelling of these, or the difference between an empty cell and NA.
    again = [j for j in texts if not pd.api.types.is_string_dtype(parsed[j]) or parsed[j].hasnans]
    raw = body.raw(again) if again else frame
    columns = {
        j: parsed[j].to_numpy(float if kinds[j] == "numeric" else None) for j in set(kept).difference(texts)
    }
    for j in texts:
        cells = raw[j].fillna("") if j in again else parsed[j]
        columns[j] = converter.convert(labels[j], cells.values, kinds[j], j in factors)
    _warn_of_a_footer(frame, {j: parsed[j] for j in texts})
    index = pd.RangeIndex(1, len(frame) + 1)
    if row_names is not None:
        index = _row_index(row_names if source is None else columns.pop(source), len(frame))
    order = sorted(columns)
    result = pd.DataFrame({j: columns[j] for j in order}, index)
    result.columns = [labels[j] for j in order]
    return result


def _warn_of_a_footer(frame: pd.DataFrame, texts: dict[int, pd.Series]) -> None:
    if len(frame) < 2:
        return
    for cell in (column.array[-1] for column in texts.values()):
        if TOTALS.fullmatch(str(cell).strip()) and sum((each == cell).sum() for each in texts.values()) <= 1:
            warn(
                f"the last row is labelled {cell!r}: pass nrows={len(frame) - 1} if it is not an observation"
            )
    if 0 in texts and frame.shape[1] > 1 and pd.isna(frame.iat[-1, 1]):
        filled = np.flatnonzero(frame.iloc[:, 1:].notna().any(axis=1))
        # Lone cells are notes below the table only if no row above is like them.
        is_set_apart = 0 < len(filled) == filled[-1] + 1 < len(frame)
        if is_set_apart and (frame.shape[1] > 2 or re.search(r"[:`*#]", str(frame.iat[len(filled), 0]))):
            note = frame.iat[len(filled), 0]
            warn(f"row {len(filled) + 1} holds only {note!r:.40}: pass nrows={len(filled)} if it is a footer")


def _row_index(labels: object, count: int) -> pd.Index:
    index = pd.Index(labels).rename(None)
    if len(index) != count:
        raise ArgumentError(f"row_names has {len(index)} names, but there are {count} rows")
    if index.hasnans or index.has_duplicates:
        fault = (
            "one is missing" if index.hasnans else f"{index[index.duplicated()].tolist()[0]!r} occurs twice"
        )
        raise DataError(f"row names must be distinct, but {fault}: pass row_names=None to number the rows")
    return index
