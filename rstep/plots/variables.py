"""What there is to plot: vectors and tables as named variables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.alignment import refuse_reordered, row_labels
from rstep.base.coercion import flat_columns, to_factor
from rstep.base.convert import as_value
from rstep.base.factors import level_label
from rstep.base.positions import members
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    dim_of,
    dimnames_of,
    height,
    is_labelled,
    names_of,
    shaped,
)
from rstep.errors import ArgumentError, DataError
from rstep.formula.values import NotNumbers, is_spoiled_numbers
from rstep.language.caller import argument_texts

LONGEST_LABEL = 60
MOST_GROUPS = 1000


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are floats, NaN where missing; a factor's are its codes from 1, and a time's its days.

    `per_day` is 0, or for times the number of R's units in a day. `labels` name the rows.
    """

    name: str
    values: np.ndarray
    levels: tuple[str, ...] | None = None
    per_day: int = 0
    labels: pd.Index | None = None
    is_logical: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def numbers(self) -> np.ndarray:
        if self.levels is not None:
            raise DataError(f"{self.name} is a factor or text, but this plot needs numbers")
        return self.values

    def on_rows(self, rows: np.ndarray) -> "Column":
        return replace(
            self, values=self.values[rows], labels=None if self.labels is None else self.labels[rows]
        )

    def row_names(self) -> pd.Index:
        return pd.RangeIndex(1, len(self) + 1) if self.labels is None else self.labels

    def as_factor(self) -> "Column":
        if self.levels is not None:
            return self
        found = np.array([0, 1]) if self.is_logical else few(np.unique(self.values[~np.isnan(self.values)]))
        codes = np.where(np.isnan(self.values), np.nan, np.searchsorted(found, self.values) + 1)
        if self.per_day:
            names = times.time_texts(times.date_times(found * times.DAY)).tolist()
        else:
            names = ["FALSE", "TRUE"] if self.is_logical else list(map(level_label, found.tolist()))
        return Column(self.name, codes, tuple(names), labels=self.labels)


def few(groups: Any) -> Any:
    if not 0 < len(groups) <= MOST_GROUPS:
        raise DataError(f"a plot shows from 1 to {MOST_GROUPS:,} groups, not {len(groups):,}")
    return groups


def column(thing: object, name: str) -> Column:
    """Any vector as a variable. A matrix gives its cells, column by column."""
    value = as_value(thing)
    if isinstance(value, Frame) and 1 in (len(value.cells), len(value.attrs["row.names"])):
        value = value.cells[0] if len(value.cells) == 1 else as_value(np.ravel(thing))  # type: ignore[call-overload]
    if not isinstance(value, Vector):
        raise ArgumentError(f"{name} must be a vector, not {type(thing).__name__}")
    labels = row_labels(thing)
    if labels is not None and len(labels) != len(value):
        labels = None
    if is_labelled(value):
        factor = to_factor(value)
        if is_spoiled_numbers(factor):
            raise DataError(NotNumbers(factor).about(name))
        return Column(
            name, np.where(factor.codes < 0, np.nan, factor.codes + 1), factor.levels, labels=labels
        )
    if times.is_instant(value):
        per_day = times.DAY // times.unit_seconds(value)
        return Column(name, value.cells / per_day, per_day=per_day, labels=labels)
    return Column(name, value.cells, labels=labels, is_logical=value.typeof == "logical")


def numbers_of(name: str, thing: object) -> np.ndarray:
    return column(thing, name).numbers()


def written(function: str, **things: object) -> dict[str, str]:
    """A label for each argument: as the caller wrote it, or the name of a Series that is given as it is."""
    labels = {}
    for key, text in argument_texts(function, **things).items():
        own = getattr(things[key], "name", None) if isinstance(things[key], pd.Series | pd.Index) else None
        fits = len(text) <= LONGEST_LABEL
        is_computed = fits and bool(set(text) & set("(+-*/^"))
        labels[key] = str(own) if own is not None and not is_computed else text if fits else key
    return labels


def paired(function: str, **things: object) -> list[Column]:
    """The arguments as variables of one length, under the caller's names for them."""
    first, *others = things
    for key in others:
        refuse_reordered(key, things[key], row_labels(things[first]), first)
    return same_length([column(things[key], label) for key, label in written(function, **things).items()])


def is_table(thing: object) -> bool:
    return isinstance(thing, Mapping | List) or len(getattr(thing, "shape", ())) == 2


def table_columns(table: object, prefix: str = "var ") -> list[Column]:
    """The columns of a frame or a matrix, or the parts of a list. Those without a name are numbered."""
    value = as_value(table)
    if isinstance(value, Frame):
        parts, names = flat_columns(value)
    elif isinstance(value, List):
        parts = list(value.cells)
        names = [] if (given := names_of(value)) is None else list(given)
    elif isinstance(value, Vector):
        cells = shaped(value).reshape(height(value), -1)
        parts = [Vector(each, value.typeof) for each in cells.T]
        names = _column_names(value)
    else:
        raise ArgumentError(f"the variables must be a frame or a matrix, not {type(table).__name__}")
    names = names or [f"{prefix}{j + 1}" for j in range(len(parts))]
    return [
        replace(column(part, name), labels=row_labels(table)) for part, name in zip(parts, names, strict=True)
    ]


def _column_names(value: Value) -> list[str]:
    names = dimnames_of(value)[1] if len(dim_of(value) or ()) == 2 else None
    return [] if names is None else list(map(str, names))


def matrix_of(name: str, table: object) -> tuple[np.ndarray, list[str] | None, list[str] | None]:
    """Numbers as rows × columns, and the names of each, if any. A vector is one column."""
    value = as_value(table)
    if not isinstance(value, Value):
        raise ArgumentError(f"{name} must be a vector or a matrix, not {type(table).__name__}")
    if isinstance(value, Vector) and len(dim_of(value) or ()) < 2:
        names = names_of(value)
        return numbers_of(name, value)[:, None], None if names is None else list(names), None
    columns = same_length(table_columns(value))
    cells = np.column_stack([each.numbers() for each in columns])
    if isinstance(table, pd.DataFrame):
        rows = None if isinstance(table.index, pd.RangeIndex) and not table.index.start else table.index
    else:
        rows = dimnames_of(value)[0] if dim_of(value) else None
    is_named = isinstance(value, List) or bool(_column_names(value))
    return (
        cells,
        None if rows is None else list(map(str, rows)),
        [each.name for each in columns] if is_named else None,
    )


def same_length(columns: list[Column]) -> list[Column]:
    if not columns:
        raise ArgumentError("there are no variables to plot")
    for other in columns:
        if len(other) != len(columns[0]):
            sizes = (f"{each.name} has {len(each):,} values" for each in (columns[0], other))
            raise DataError(f"lengths differ: {' and '.join(sizes)}")
    return columns


def crossed(factors: Sequence[Column], sep: str = ".") -> Column:
    """One factor for the combinations of levels, the first varying fastest."""
    coded = [each.as_factor() for each in factors]
    levels = [each.levels or () for each in coded]
    few(range(math.prod(map(len, levels))))
    strides = np.cumprod([1, *map(len, levels)])
    codes = 1 + sum(stride * (each.values - 1) for stride, each in zip(strides, coded, strict=False))
    names = tuple(sep.join(each[::-1]) for each in product(*levels[::-1]))
    return Column(" : ".join(each.name for each in factors), np.asarray(codes, dtype=float), names)


def level_rows(factor: Column) -> list[np.ndarray]:
    """The rows of each level, in order."""
    count = len(few(factor.levels or ()))
    return members(np.nan_to_num(factor.values).astype(np.int16) - 1, count)


def split(y: Column, factor: Column) -> list[Column]:
    """The values of y at each level, named after it."""
    values = y.numbers()
    groups = zip(factor.levels or (), level_rows(factor), strict=True)
    return [Column(level, values[rows], per_day=y.per_day) for level, rows in groups]
