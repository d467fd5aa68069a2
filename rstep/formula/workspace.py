"""What an evaluation knows of its data: which values hold the rows, their labels, and their Python forms."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from rstep.base.alignment import refuse_reordered
from rstep.base.coercion import from_factor
from rstep.base.convert import as_unlabelled, as_value, index_of
from rstep.base.factors import Factor, as_factor
from rstep.base.values import (
    Value,
    Vector,
    dimnames_of,
    raw_names,
    with_attrs,
)
from rstep.errors import FormulaError, warn
from rstep.formula.names import Names, rows_in
from rstep.formula.python_calls import column_for_python, value_for_python
from rstep.formula.source import Source
from rstep.formula.values import coded_column
from rstep.language.caller import is_rsteps
from rstep.language.deparse import one_line
from rstep.language.syntax import (
    EMPTY,
    Apply,
    Node,
)

# A longer Series is a column, whose labels are slow to convert and of no use in a subscript.
MOST_NAMES = 100_000
LARGEST_EXACT = 2**53


class Workspace:
    """`rows` is the number of the data's rows, and `index` their labels, once something has shown them.

    `row_reads` counts the uses of what has a value for each row, so it tells whether an expression has any.
    """

    def __init__(self, source: Source | Names, rows: int | None = None) -> None:
        self.names = source if isinstance(source, Names) else Names(source)
        self.r_rules = self.names.source.r_rules
        self.index = self.names.table.index
        self.rows = len(self.index) if rows is None and self.index is not None else rows
        self.row_reads = 0
        self.first: object = None
        self.values: dict[str, Any] = {}
        self.parameters: dict[str, Any] = {}
        self.row_names: set[str] = set()
        # By the id of a value: the Python object that it came from, and its coded form if it is text.
        self.originals: dict[int, Any] = {}
        self.coded: dict[int, tuple[Value, Factor]] = {}

    def labels(self, count: int) -> pd.Index:
        """The labels of `count` rows: the data's; else under R's rules the first variable's names, or 1 to n."""
        if self.index is not None and len(self.index) == count:
            return self.index
        if not self.r_rules:
            return pd.RangeIndex(count)
        names = None
        if isinstance(self.first, Vector):
            names = dimnames_of(self.first)[0] if "dim" in self.first.attrs else raw_names(self.first)
        is_usable = names is not None and len(names) == count and len(pd.unique(names)) == count
        return index_of(names) if names is not None and is_usable else pd.RangeIndex(1, count + 1)

    def note_rows(self, name: str, found: object) -> None:
        count = rows_in(found)
        if self.rows is None and count is not None and count > 1:
            self.rows = count
        if count is not None and count == self.rows:
            self.row_names.add(name)
            self.row_reads += 1
            if not isinstance(found, np.ndarray | Value):
                self.note_labels(name, found)
        self.r_rules |= name in self.names.variables and isinstance(found, Value)

    def note_labels(self, name: str, found: object) -> None:
        """Without a data frame, the first Series gives the rows their labels."""
        if isinstance(found, pd.Series | pd.DataFrame) and len(found) == (self.rows or len(found)):
            if self.index is None or len(self.index) != len(found):
                self.index = found.index
            refuse_reordered(name, found, self.index)

    def with_rows(
        self, nodes: Sequence[Node], evaluate: Callable[[Node], Any]
    ) -> tuple[list[Any], list[bool]]:
        """The values, and for each whether it holds the data's rows."""
        values = []
        by_row = []
        for node in nodes:
            before = self.row_reads
            values.append(evaluate(node))
            by_row.append(self.row_reads > before)
        return values, by_row

    def may_mix_rows(self) -> None:
        """Called for an operation whose value for one row may depend on the other rows, or on their order."""

    def note_pairing(self, values: Sequence[object], by_row: Sequence[bool]) -> None:
        if any(
            not own and rows_in(value) not in (None, 1) for value, own in zip(values, by_row, strict=True)
        ):
            self.may_mix_rows()

    def converted(self, thing: object, name: str, is_labelled: bool = True) -> Any:
        """`thing` for computing with. A Series made from the columns has labels that mean nothing."""
        if is_floats(thing):
            return Vector(thing)
        if isinstance(thing, Value | pd.DataFrame | dict):
            return thing
        if isinstance(thing, pd.Series):
            if is_labelled:
                self.note_labels(name, thing)
            if len(thing) <= MOST_NAMES and (is_labelled or len(thing) != self.rows):
                return as_value(thing)
        coded = coded_column(thing)
        if coded is None:
            return as_unlabelled(thing)
        value = from_factor(coded)
        self.coded[id(value)] = (value, coded)
        return value

    def whole(self, thing: object) -> Any:
        if not isinstance(thing, pd.DataFrame):
            return as_value(thing)
        # The rows keep the labels that rstep reports, even pandas' own from 0.
        frame = as_value(thing)
        return with_attrs(frame, {"row.names": thing.index.to_numpy()}) if thing.index.dtype == int else frame

    def exact(self, value: Any) -> Any:
        """Identifiers with more digits than a float has, as a factor. Anything else stays as it is."""
        original = self.originals.get(id(value))
        if original is None or value.typeof != "integer":
            return value
        if (
            max(np.fmax.reduce(value.cells, initial=0), -np.fmin.reduce(value.cells, initial=0))
            < LARGEST_EXACT
        ):
            return value
        return from_factor(as_factor(original))

    def for_python(self, value: object, by_row: bool) -> Any:
        """A column goes to Python code with its own dtype, and stays a column even if it has one row."""
        original = self.originals.get(id(value))
        if original is not None and np.ndim(original) == 1:
            return column_for_python(original)
        return value_for_python(value, by_row)

    def call_python(
        self, function: Callable[..., Any], node: Apply, values: list[Any], by_row: list[bool]
    ) -> Any:
        """Code that runs under `rstep.r` is written for R's values; any other gets pandas' and NumPy's."""
        takes_values = hasattr(function, "pandas_form") or (self.r_rules and not is_rsteps(function))
        pairs = zip(values, by_row, strict=True)
        arguments = [self.whole(each) if takes_values else self.for_python(each, own) for each, own in pairs]
        for place, written in enumerate(node.arguments):
            if isinstance(written, Apply) and written.target is EMPTY and np.isscalar(arguments[place]):
                # A list of one stays a list, as in `g.isin(["a"])`.
                arguments[place] = [arguments[place]]
        named = list(zip(node.names, arguments, strict=True))
        keywords = {name.replace(".", "_"): each for name, each in named if name}
        run = partial(function, *(each for name, each in named if not name), **keywords)
        if is_rsteps(function):
            return run()
        faults = []
        try:
            with np.errstate(invalid="call", call=lambda kind, _: faults.append(kind)):
                result = run()
        except (AttributeError, AssertionError) as error:
            raise FormulaError(f"{one_line(node)[:80]} failed: {error}") from error
        if faults and np.any(pd.isna(result)):
            warn(
                f"NaNs produced: in {one_line(node)[:80]}, values lie outside a function's domain, "
                "and count as missing"
            )
        return result


def is_floats(column: object) -> TypeGuard[np.ndarray]:
    return type(column) is np.ndarray and column.ndim == 1 and column.dtype == float
