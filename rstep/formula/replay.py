"""Evaluates a formula on other rows with what it has learned, once their columns are of the fit's kinds."""

from typing import Any

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.coercion import from_factor, text_cells, to_factor
from rstep.base.factors import Factor
from rstep.base.matching import match_positions
from rstep.base.positions import ALL
from rstep.base.subscripts import cell_attrs, subscript, take
from rstep.base.values import (
    Frame,
    Value,
    Vector,
    dimnames_of,
    inherits,
    is_factor,
    is_labelled,
    label_texts,
    missing_cells,
    texts,
    with_attrs,
)
from rstep.errors import DataError, did_you_mean
from rstep.formula.evaluate import Evaluator, Invocation
from rstep.formula.learning import Memory, in_units, with_settings
from rstep.formula.library import CODING_LEVELS, HOOKS, READING_CODES
from rstep.formula.names import Names, rows_in
from rstep.formula.values import Variable, variable
from rstep.language.deparse import one_line
from rstep.language.syntax import Constant, Name, Node


class Replayer(Evaluator):
    """Evaluates on other rows with what `memory` holds. If `lenient`, a level that the fit lacks becomes NA."""

    def __init__(self, names: Names, memory: Memory, rows: int | None = None, lenient: bool = False) -> None:
        super().__init__(names, rows)
        self.memory = memory
        self.lenient = lenient

    def named_variable(self, node: Name) -> Variable:
        if times.is_time(self.memory.columns.get(node.name)):
            return variable(self.evaluate(node))
        return super().named_variable(node)

    def evaluate(self, node: Node) -> Any:
        summaries = self.memory.summaries
        if summaries and not isinstance(node, Name | Constant) and (key := one_line(node)) in summaries:
            return summaries[key]
        value = self.located(node, self.compute)
        if inherits(value, "difftime") and (key := one_line(node)) in self.memory.units:
            return in_units(value, self.memory.units[key])
        return value

    def note_rows(self, name: str, found: object) -> None:
        if self.rows is None and self.names.table.column(name) is found:
            self.rows = rows_in(found) or 1
        super().note_rows(name, found)

    def conformed(self, name: str, value: Any) -> Any:
        if self.names.table.data is not None and name not in self.names.table.columns:
            return value
        known = self.memory.columns.get(name)
        if known is not None and (isinstance(known, Frame) or "dim" in known.attrs):
            return self.with_columns_of(known, name, value)
        if not isinstance(value, Vector) or missing_cells(value).all() and not is_factor(known):
            return value
        if times.is_time(known) or (times.is_time(value) and name in self.fitted_names):
            return _with_time_of(known, name, value)
        if is_factor(known):
            return _with_levels_of(known, value)
        if known is not None and known.typeof == "character":
            return texts(text_cells(value))
        if is_factor(value) and name in self.fitted_names:
            raise DataError(f"{name} is a factor in newdata, but held numbers in the fit")
        return value

    def for_python(self, value: object, by_row: bool) -> Any:
        column = super().for_python(value, by_row)
        if not isinstance(column, pd.Series):
            return column
        for name in self.memory.columns:
            if self.values.get(name) is value:
                fitted = self.names.source.variables.get(name, self.names.source.column(name))
                return _with_dtype_of(fitted, column)
        return column

    @property
    def fitted_names(self) -> set[str]:
        return {*self.names.source.columns, *self.names.source.variables}

    def with_columns_of(self, known: Value, name: str, value: Any) -> Any:
        """The columns of a matrix pair off by name where both have names."""
        wanted = dimnames_of(known)[1]
        table = self.whole(value)
        given = dimnames_of(table)[1:2] if isinstance(table, Value) else ()
        if wanted is None or not given or given[0] is None:
            return value
        ours = label_texts(wanted).tolist()
        theirs = label_texts(given[0]).tolist()
        if ours == theirs or len(set(ours)) < len(ours):
            return value
        if lacking := [column for column in ours if column not in theirs]:
            if self.r_rules or all(map(str.isdigit, theirs)) or all(map(str.isdigit, ours)):
                return value
            raise DataError(
                f"in newdata, {name} has no column {lacking[0]!r}.{did_you_mean(lacking[0], theirs)}"
            )
        return subscript(table, [ALL, texts(ours)], drop=False)

    def call_builtin(self, call: Invocation) -> Any:
        name = call.function.name
        if name in HOOKS:
            return with_settings(call, self.memory.settings.get(one_line(call.node), {})).run()
        if name in CODING_LEVELS and (key := one_line(call.node)) in self.memory.tables:
            distinct, table = self.memory.tables[key]
            return take(table, self.places_among(distinct, self.exact(call.values[0]), key))
        if name in READING_CODES:
            call = call._replace(values=list(map(self.with_known_codes, call.node.arguments, call.values)))
        return super().call_builtin(call)

    def places_among(self, distinct: Value, x: Value, label: str) -> np.ndarray:
        places = match_positions(x, distinct)
        unseen = np.flatnonzero((places < 0) & ~missing_cells(x))
        if len(unseen) and not self.lenient:
            raise unseen_level(label, text_cells(take(x, unseen[:1]))[0], to_factor(distinct).used_levels())
        return places

    def with_known_codes(self, node: Node, value: Any) -> Any:
        """A level that the fit has not seen has no number."""
        known = self.memory.columns.get(node.name) if isinstance(node, Name) else None
        if known is None or not is_factor(known):
            return value
        levels = texts(known.attrs["levels"])
        places = self.places_among(levels, value, one_line(node))
        return Vector(np.where(places < 0, np.nan, value.cells), value.typeof, known.attrs)


def unseen_level(label: str, level: str, known: list[str] | tuple[str, ...]) -> DataError:
    listed = ", ".join([*known[:10], "..."] if len(known) > 10 else known)
    return DataError(
        f"{label} has the new level {level!r}; the fit knows {listed}.{did_you_mean(level, known)} "
        'With unseen="nan", predict gives NaN for such rows'
    )


def _with_levels_of(known: Any, value: Vector) -> Vector:
    """New data holds few of a factor's levels, often as plain text."""
    levels = ["NA" if level is None else level for level in known.attrs["levels"]]
    found = variable(value) if is_factor(value) else to_factor(value)
    assert isinstance(found, Factor)
    beyond = found.levels_beyond(levels)
    cells = from_factor(found.with_levels([*levels, *beyond])).cells
    if None in known.attrs["levels"]:
        cells = np.where(np.isnan(cells), known.attrs["levels"].index(None) + 1, cells)
    return Vector(cells, "integer", {**cell_attrs(known), "levels": (*known.attrs["levels"], *beyond)})


def _with_dtype_of(fitted: object, column: pd.Series) -> pd.Series:
    """`g.cat.codes` and `when.dt.hour` must mean what they did, so the fit's categories and time zone hold."""
    dtype = getattr(fitted, "dtype", None)
    if isinstance(dtype, pd.DatetimeTZDtype) and isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_convert(dtype.tz)
    if isinstance(dtype, pd.CategoricalDtype):
        found = column.astype("category").cat.remove_unused_categories()
        unseen = [each for each in found.cat.categories if each not in dtype.categories]
        categories = [*dtype.categories, *unseen] if unseen else dtype.categories
        return found.cat.set_categories(categories, ordered=dtype.ordered)
    return column


def _with_time_of(known: Value | None, name: str, value: Vector) -> Vector:
    """Dates, instants and durations in the units of the fit. Nothing else can stand for them."""
    if known is not None and times.is_instant(known) and is_labelled(value):
        value = times.read_like(texts(text_cells(value)), known)
    if known is None or _time_word(known) != _time_word(value):
        raise DataError(
            f"{name} holds {_time_word(value)} in newdata, but held {_time_word(known)} in the fit"
        )
    cells = value.cells * (times.unit_seconds(value) / times.unit_seconds(known))
    if times.zone_of(known) and not times.zone_of(value):
        clock = times.to_index(value)
        cells = times.from_instants(clock.tz_localize(times.zone_of(known), ambiguous="raise")).cells
    elif times.zone_of(value) not in ("", "UTC") and not times.zone_of(known):
        raise DataError(f"{name} has a time zone in newdata, but had none in the fit")
    return with_attrs(Vector(cells), cell_attrs(known))


def _time_word(x: Value | None) -> str:
    if times.is_time(x):
        return "dates or times" if times.is_instant(x) else "durations"
    return "text" if x is not None and is_labelled(x) else "numbers"
