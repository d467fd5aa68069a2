"""What a name in a formula stands for."""

from collections.abc import Callable, Sized
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from rstep import generics
from rstep.base.subscripts import take_rows
from rstep.base.values import Frame, List, Value, Vector, height, logicals
from rstep.errors import DataError, FormulaError, RStepError, did_you_mean
from rstep.formula.codings import SHORT_NAMES
from rstep.formula.library import CONSTANTS, FUNCTIONS
from rstep.formula.source import ModuleName, Source, Table, as_table, attached, owned
from rstep.language.caller import ABSENT, NOWHERE, Environment

PREDEFINED: dict[str, Any] = {"T": logicals(1), "F": logicals(0), "np": np, "pd": pd, **CONSTANTS}
PREDEFINED |= {name: getattr(generics, name) for name in ("fitted", "resid", "residuals", "predict", "coef")}
PREDEFINED |= {"int": int, "float": float, "str": str, "bool": bool, "pow": np.power}
PREDEFINED = FUNCTIONS | SHORT_NAMES | PREDEFINED


def rows_in(thing: object) -> int | None:
    """How many rows a vector, a matrix or a data frame has."""
    if type(thing) is np.ndarray and thing.ndim:
        return len(thing)
    if isinstance(thing, Value):
        return height(thing) if isinstance(thing, Vector | Frame) else None
    if isinstance(thing, str | type | dict) or not isinstance(thing, Sized) or getattr(thing, "ndim", 1) == 0:
        return None
    return len(thing)


class Names:
    """Looks in the data, in what the fit has kept, among the caller's variables and in attached frames.

    `variables` keeps a copy of all that is found outside the data, and `table` is where the rows come from.
    """

    def __init__(self, source: Source, caller: Environment = NOWHERE) -> None:
        self.source = source
        self.caller = caller
        self.table = source
        self.variables = dict(source.variables)
        self.local_names = set(source.local_names)

    def used_source(self) -> Source:
        """The source, with every variable that was needed."""
        if len(self.variables) == len(self.source.variables):
            return self.source
        return replace(self.source, variables=self.variables, local_names=frozenset(self.local_names))

    def find(self, name: str) -> Any:
        """The object that `name` stands for, or ABSENT."""
        column = self.table.column(name)
        if column is ABSENT and self._adopts_column(name):
            column = self.table.column(name)
        return self._outside_data(name) if column is ABSENT else column

    def find_function(self, name: str) -> Callable[..., Any] | None:
        """A function that the user has defined hides R's of that name; one that they have imported does not."""
        key = name + "()"
        if key not in self.variables:
            own = self._callers_function(name)
            if not callable(own) or (name in FUNCTIONS and not self.caller.defines(own)):
                found = FUNCTIONS.get(name) or PREDEFINED.get(name) or self._member_path(name)
                return found if callable(found) else None
            self._keep(key, own)
        return self.variables[key]

    def _callers_function(self, name: str) -> object:
        if name in FUNCTIONS:
            # An outer function's variable called `c` or `mean` is hardly a function.
            return self.caller.get(self.caller.python_name(name, is_function=True))
        return self.caller.variable(name, is_function=True)

    def _todays_frame_with(self, name: str) -> Table | None:
        if self.source.data_name is None or name in self.variables:
            return None
        frame = self.caller.get(self.source.data_name)
        if isinstance(frame, Frame):
            return as_table(frame) if name in frame.attrs["names"] else None
        return frame if isinstance(frame, pd.DataFrame) and name in frame else None

    def _adopts_column(self, name: str) -> bool:
        """Columns that were added to the fit's frame since the fit belong to its data."""
        frame = self._todays_frame_with(name)
        if frame is None or not self.source.is_part_of(frame):
            return False
        self.source = self.table = replace(
            self.source, data=as_table(frame), read=dict(self.source.read), borrowed_rows=None
        )
        return True

    def _keep(self, name: str, value: object) -> Any:
        if name not in self.variables:
            self.variables[name] = owned(value)
            if self.caller.is_local(name.removesuffix("()")):
                self.local_names.add(name)
        kept = self.variables[name]
        return kept.load() if isinstance(kept, ModuleName) else kept

    def _outside_data(self, name: str) -> Any:
        if name in self.variables:
            return self._keep(name, None)
        value = self.caller.variable(name)
        is_constant = name in CONSTANTS and value is CONSTANTS[name]
        if _is_data(value) and not is_constant:
            return self._keep(name, value)
        for table in (*self.source.attached, *(table for _, table in attached)):
            if name in table:
                return self._keep(name, table[name])
        if value is ABSENT or (name in PREDEFINED and not self.caller.defines(value)):
            return PREDEFINED[name] if name in PREDEFINED else self._member_path(name)
        return self._keep(name, value)

    def _member_path(self, name: str) -> Any:
        """`np.log` or `settings.degree`. What follows a column or a frame, as in `x.mean`, is the evaluator's."""
        if name in self.variables:
            return self._keep(name, None)
        head, _, path = name.partition(".")
        if not head or not path or self.table.column(head) is not ABSENT:
            return ABSENT
        owner = self.variables.get(head, self.caller.variable(head))
        owner = PREDEFINED.get(head, ABSENT) if owner is ABSENT else owner
        owner = owner.load() if isinstance(owner, ModuleName) else owner
        if owner is ABSENT or rows_in(owner) is not None:
            return ABSENT
        try:
            return self._keep(name, attribute(owner, path))
        except FormulaError:
            return ABSENT

    def unknown(self, name: str) -> RStepError:
        if self._todays_frame_with(name) is not None:
            hint = f" The fit has an older copy of the data; use update(fit, data={self.source.data_name})."
        elif self.table.index is not None and name in self.table.index.names:
            hint = " It is in the data's index; reset_index() makes it a column."
        else:
            columns = [*self.table.columns, *(str(key) for table in self.source.attached for key in table)]
            variables = (each for each in self.caller.names() if _is_data(self.caller.get(each)))
            hint = did_you_mean(name, columns) or did_you_mean(name, variables)
        where = "a variable" if self.table.data is None else "a column of the data or a variable"
        return FormulaError(f"{name!r} is not {where}.{hint}")


class NewNames(Names):
    """Rows come from `newdata` alone, so it must have whatever had a value for each of the `fitted_rows`."""

    def __init__(self, source: Source, newdata: Table, fitted_rows: int, caller: Environment) -> None:
        super().__init__(source, caller)
        self.table = Source(newdata)
        self.fitted_rows = fitted_rows

    def find(self, name: str) -> Any:
        column = self.table.column(name)
        if column is not ABSENT:
            return column
        found = self.source.column(name)
        found = self._outside_data(name) if found is ABSENT else found
        if rows_in(found) == self.fitted_rows and (self.fitted_rows > 1 or name in self.source.columns):
            raise self._not_in_newdata(name)
        return found

    def _callers_function(self, name: str) -> object:
        return ABSENT if name in FUNCTIONS else super()._callers_function(name)

    def _not_in_newdata(self, name: str) -> DataError:
        if isinstance(self.variables.get(name), pd.DataFrame | List):
            return DataError(
                f"the formula names the frame {name}, so newdata cannot replace it; fit with data={name}"
            )
        if name in ("(weights)", "(offset)"):
            argument = name.strip("()")
            return DataError(
                f'{argument}= was given as numbers, so new rows have none; fit with {argument}="..." in quotes'
            )
        return DataError(f"newdata has no column {name!r}.{did_you_mean(name, self.table.columns)}")


class SomeRows(Names):
    """The names of `whole`, on these of its `count` rows."""

    def __init__(self, whole: Names, count: int, rows: np.ndarray) -> None:
        super().__init__(whole.source)
        self.whole = whole
        self.count = count
        self.rows = rows
        self.table = Source()

    def find(self, name: str) -> Any:
        found = self.whole.find(name)
        if rows_in(found) != self.count:
            return found
        if isinstance(found, Value):
            return take_rows(found, self.rows)
        if isinstance(found, pd.Series | pd.DataFrame):
            return found.iloc[self.rows].reset_index(drop=True)
        return found[self.rows] if hasattr(found, "dtype") else [found[row] for row in self.rows]

    def find_function(self, name: str) -> Callable[..., Any] | None:
        return self.whole.find_function(name)


def _is_data(value: object) -> bool:
    return value is not ABSENT and not callable(value) and not isinstance(value, ModuleType)


def attribute(owner: object, path: str) -> Any:
    if isinstance(owner, pd.DataFrame) and path in owner:
        return owner[path]
    for name in path.split("."):
        if name.startswith("_") or not hasattr(owner, name):
            raise FormulaError(f"there is no attribute {name!r}")
        owner = getattr(owner, name)
    return owner
