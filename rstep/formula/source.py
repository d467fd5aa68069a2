"""What a model is fitted on: its own copy of the data, of attached frames and of the caller's variables."""

import copy
import importlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.base.convert import foreign_to_pandas, index_of
from rstep.base.types import DataLike
from rstep.base.values import Frame, List, Value, described, names_of
from rstep.errors import ArgumentError, DataError
from rstep.language.caller import ABSENT, Caller

Table: TypeAlias = pd.DataFrame | dict[str, Any]
# From pandas 3 on, a shallow copy is safe from pandas' own ways to edit a frame.
COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
# Of a larger frame, only the columns that a model reads are copied.
WHOLLY_COPIED_CELLS = 100_000
# Even a shallow copy takes longer than a fit if pandas holds the columns in more separate arrays than this.
MOST_COPIED_BLOCKS = 1000


class ValueColumns(dict[str, Any]):
    """The columns of one of R's frames or lists. `row_names` is None for a list."""

    row_names: np.ndarray | None = None


@dataclass(frozen=True)
class ModuleName:
    """Stands for a module among a fit's variables, since modules do not pickle."""

    name: str

    def load(self) -> ModuleType:
        return importlib.import_module(self.name)


def owned(value: object) -> Any:
    """A copy of `value` that later edits cannot reach."""
    if isinstance(value, pd.DataFrame):
        return value.copy(deep=not COPY_ON_WRITE or math.prod(value.shape) <= WHOLLY_COPIED_CELLS)
    if isinstance(value, pd.Series | pd.api.extensions.ExtensionArray):
        return value.copy()
    if isinstance(value, Mapping):
        return {key: owned(item) for key, item in value.items()}
    if isinstance(value, ModuleType):
        return ModuleName(value.__name__)
    if isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
        return [owned(item) for item in value]
    if isinstance(value, np.ndarray | list | Value):
        return copy.copy(value)
    if hasattr(type(value), "to_pandas"):
        return owned(foreign_to_pandas(value))
    return value


def as_table(data: object, argument: str = "data") -> Table:
    """An owned pandas frame or dict of columns."""
    if isinstance(data, List) and (names := names_of(data)) is not None:
        # Of columns with one name, R takes the first.
        columns = ValueColumns(zip(names.tolist(), data.cells.tolist(), strict=True))
        if len(columns) < len(names):
            columns.update(zip(names[::-1], data.cells[::-1], strict=True))
        columns.row_names = data.attrs["row.names"] if isinstance(data, Frame) else None
        return columns
    if isinstance(data, ValueColumns):
        return data
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = pd.DataFrame(data)
    table = owned(data)
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, dict):
        return {str(name): column for name, column in table.items()}
    hint = "; write its name without quotes" if isinstance(data, str) else ""
    raise DataError(f"{argument} must be a data frame or a dict of columns, not {described(data)}{hint}")


def is_table(thing: object) -> bool:
    """Whether this is a data frame or a dict of columns, of any library."""
    return isinstance(thing, pd.DataFrame | Mapping | Frame) or hasattr(type(thing), "schema")


def same_data(first: Any, second: Any) -> bool:
    if isinstance(first, pd.DataFrame | pd.Series):
        return first.equals(second)
    if isinstance(first, Value):
        return first is second or (type(first) is type(second) and _same_cells(first, second))
    if isinstance(first, dict):
        keys = [str(key) for key in second] if isinstance(second, Mapping) else None
        return keys == list(map(str, first)) and all(map(same_data, first.values(), second.values()))
    if isinstance(first, np.ndarray | list | tuple | pd.api.extensions.ExtensionArray):
        a = np.asarray(first)
        b = np.asarray(second)
        return a.shape == b.shape and pd.Series(a.ravel()).equals(pd.Series(b.ravel()))
    return first is second or (type(first) is type(second) and bool(np.all(first == second)))


def _same_cells(first: Value, second: Value) -> bool:
    if first.attrs.get("levels") != second.attrs.get("levels") or len(first.cells) != len(second.cells):
        return False
    if first.cells is second.cells:
        return True
    if first.typeof == "list":
        return all(map(same_data, first.cells, second.cells))
    return same_data(first.cells, second.cells)


@dataclass(frozen=True, eq=False)
class Source:
    """`variables` holds what was found outside the data, and `local_names` those that were a function's own.

    Under `r_rules`, as in `rstep.r`, quoted code is free of the checks that guard against Python's habits.
    """

    data: Table | None = None
    attached: tuple[Table, ...] = ()
    variables: dict[str, Any] = field(default_factory=dict)
    data_name: str | None = None
    r_rules: bool = False
    local_names: frozenset[str] = frozenset()
    # The columns of a pandas frame that have been read, each in memory of its own.
    read: dict[str, Any] = field(default_factory=dict, repr=False)
    # The row labels of a frame in very many blocks, which is not copied. Its columns count as they are when first read.
    borrowed_rows: pd.Index | None = None

    def is_part_of(self, other: object) -> bool:
        """Whether `other` is this data, perhaps with further columns."""
        data = self.data
        if other is data:
            return self.borrowed_rows is None or self._is_as_borrowed()
        if isinstance(data, pd.DataFrame) and isinstance(other, pd.DataFrame) and data.shape != other.shape:
            return bool(data.columns.isin(other.columns).all()) and data.equals(other[data.columns])
        if isinstance(data, ValueColumns) and isinstance(other, Frame | ValueColumns):
            table = as_table(other)
            return all(name in table and same_data(column, table[name]) for name, column in data.items())
        if isinstance(data, ValueColumns) and isinstance(other, pd.DataFrame):
            return all(
                name in other and same_data(other[name].array, data[name].to_pandas().array) for name in data
            )
        return same_data(data, other)

    def _is_as_borrowed(self) -> bool:
        now = Source(self.data)
        return now.index is self.borrowed_rows and all(
            same_data(column, now.column(name)) for name, column in self.read.items()
        )

    @cached_property
    def columns(self) -> dict[str, int | None]:
        """The positions of the data's columns by their names as text; a repeated name has none."""
        keys = self.data.columns.tolist() if isinstance(self.data, pd.DataFrame) else self.data or ()
        positions: dict[str, int | None] = {}
        for position, name in enumerate(map(str, keys)):
            positions[name] = None if name in positions else position
        return positions

    @property
    def local_variables(self) -> dict[str, Any]:
        return {name: value for name, value in self.variables.items() if name in self.local_names}

    def with_variables(self, variables: Mapping[str, object]) -> "Source":
        """The source, with a formula's own variables in place of any that it has of those names."""
        if not variables:
            return self
        new = {name: owned(value) for name, value in variables.items() if name not in self.columns}
        return replace(self, variables=self.variables | new, local_names=self.local_names.union(new))

    @cached_property
    def index(self) -> pd.Index | None:
        """The labels of the rows, if the data is a frame."""
        if isinstance(self.data, ValueColumns):
            return None if self.data.row_names is None else index_of(self.data.row_names)
        if self.borrowed_rows is not None:
            return self.borrowed_rows
        return self.data.index if isinstance(self.data, pd.DataFrame) else None

    def column(self, name: str) -> Any:
        """The column of this name, or ABSENT. That of a pandas frame comes without labels."""
        if not isinstance(self.data, pd.DataFrame):
            return ABSENT if self.data is None else self.data.get(name, ABSENT)
        if name not in self.read:
            position = self._position(self.data, name)
            if position is None:
                return ABSENT
            if self.borrowed_rows is not None and self.data.index is not self.borrowed_rows:
                raise DataError(
                    f"the rows of the data have changed since the fit, which has no copy of {name}"
                )
            # pandas' public ways make a Series first, which for a few columns takes as long as a small fit.
            self.read[name] = self.data._get_column_array(position).copy()
        return self.read[name]

    def _position(self, frame: pd.DataFrame, name: str) -> int | None:
        """Listing the names of a wide frame takes longer than a small fit, so pandas is asked first."""
        try:
            position = frame.columns.get_loc(name)
        except (KeyError, TypeError):
            position = None
        if type(position) is int:
            return position
        if (position is None and isinstance(frame.columns.dtype, pd.StringDtype)) or name not in self.columns:
            return None
        if self.columns[name] is None:
            raise DataError(f"the data has more than one column called {name!r}")
        return self.columns[name]


attached: list[tuple[object, Table]] = []


def attach(what: DataLike) -> None:
    """R's `attach`: formulas without `data=` can then use a copy of these columns.

    >>> from rstep import *
    >>> cars = dataset("cars")
    >>> attach(cars)
    >>> nobs(lm("dist ~ speed"))
    50
    >>> detach(cars)
    """
    attached.insert(0, (what, as_table(what, "what is attached")))


def detach(name: DataLike | str | None = None) -> None:
    """R's `detach`: undoes the `attach` of this frame, or the latest one.

    >>> from rstep import *
    >>> attach(dataset("cars"))
    >>> detach()
    """
    wanted = Caller().variable(name) if isinstance(name, str) else name
    for position, (original, table) in enumerate(attached):
        if name is None or original is wanted or Source(table).is_part_of(wanted):
            del attached[position]
            return
    raise ArgumentError("nothing is attached" if name is None else "this frame is not attached")


def new_source(
    data: object,
    name: str | None = None,
    r_rules: bool = False,
    variables: Mapping[str, Any] | None = None,
    local_names: frozenset[str] = frozenset(),
) -> Source:
    frames = tuple([each for _, each in attached])
    kept = dict(variables or {})
    # pandas has no public count of its blocks.
    if isinstance(data, pd.DataFrame) and data._mgr.nblocks > MOST_COPIED_BLOCKS:
        return Source(data, frames, kept, name, r_rules, local_names, borrowed_rows=data.index)
    table = None if data is None else as_table(data)
    return Source(table, frames, kept, name, r_rules or isinstance(table, ValueColumns), local_names)
