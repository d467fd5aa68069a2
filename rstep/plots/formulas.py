"""R's ways to say what is plotted: a formula with its data, x and y, or a table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from rstep.base.alignment import row_labels
from rstep.base.types import DataLike, InData
from rstep.base.values import Value, dim_of
from rstep.errors import ArgumentError, DataError, RStepError
from rstep.formula.evaluate import Evaluator
from rstep.formula.names import Names
from rstep.formula.terms import Formula, read_formula
from rstep.language.caller import Caller
from rstep.language.deparse import one_line
from rstep.language.parse import parse
from rstep.language.syntax import Chain, Name, Node
from rstep.models.call import record_call
from rstep.plots.colours import is_colour
from rstep.plots.style import Style, line_type
from rstep.plots.variables import Column, column, crossed, is_table, paired, same_length, split, table_columns


@dataclass(frozen=True)
class Variables:
    """A formula's variables, and a style for their points, on the rows of `subset`.

    Unlike a model frame, this keeps incomplete rows, so that a colour for each row stays with its row.
    `given` are the variables after a `|`. `rows` are positions among `count`, or None for all.
    """

    response: Column | None
    others: list[Column]
    given: list[Column]
    style: Style
    count: int
    rows: np.ndarray | None

    @property
    def all(self) -> list[Column]:
        return self.others if self.response is None else [self.response, *self.others]

    def with_response(self) -> Column:
        if self.response is None:
            raise ArgumentError('the formula needs a response before the ~, as in "y ~ x"')
        return self.response


def is_formula(thing: object) -> TypeGuard[Formula | str]:
    return isinstance(thing, Formula) or (isinstance(thing, str) and "~" in thing)


def _evaluated(evaluator: Evaluator, node: Node) -> list[Column]:
    name = node.name if isinstance(node, Name) else one_line(node)
    with np.errstate(all="ignore"):
        value = evaluator.value(node)
    if isinstance(value, Value) and (dim_of(value) or (1, 1))[-1] > 1:
        return [replace(each, name=name + each.name) for each in table_columns(value, "")]
    return [column(value, name)]


def evaluated(text: str, data: DataLike | None) -> Column:
    """A quoted R expression, in the data and then among the caller's variables."""
    caller = Caller()
    call = record_call("plot", caller, f"~ I({text})", data=data)
    return _one(_evaluated(Evaluator(Names(call.source, caller)), parse(text)), text)


def _one(columns: list[Column], name: str) -> Column:
    if len(columns) > 1:
        raise DataError(f"{name} has {len(columns)} columns; plot them one at a time, or with matplot")
    return columns[0]


def _is_literal(name: str, text: str) -> bool:
    if name in ("col", "bg"):
        return is_colour(text)
    if name == "lty":
        try:
            line_type(text)
        except ArgumentError:
            return False
        return True
    return name == "pch" and len(text) <= 1


def _in_data(style: Style, data: DataLike | None) -> Style:
    """As in R, a colour, symbol or size may be an expression in the data."""
    found: dict[str, Any] = {}
    for name in ("col", "bg", "pch", "cex", "lwd", "lty"):
        text = getattr(style, name)
        # matplotlib has colours of one letter, but a column of that name is what R would take.
        is_column = (
            name != "pch"
            and isinstance(text, str)
            and len(text) == 1
            and text in getattr(data, "columns", ())
        )
        if isinstance(text, str) and (is_column or not _is_literal(name, text)):
            try:
                values = evaluated(text, data)
            except RStepError:
                if text.isidentifier() or text.startswith("#"):
                    # Most likely a misspelt value, which has its own message.
                    continue
                raise
            found[name] = values.values
            levels = values.levels or ()
            names_colours = name in ("col", "bg") and all(
                is_colour(each) and len(each) > 1 and not each[0].isdigit() for each in levels
            )
            if levels and (names_colours or name in ("pch", "lty")):
                found[name] = np.array([None, *levels])[np.nan_to_num(values.values).astype(np.intp)]
    return replace(style, **found)


def formula_variables(
    formula: str | Formula,
    data: DataLike | None,
    subset: InData | None,
    style: Style,
    conditioned: bool = False,
) -> Variables:
    """If `conditioned`, the formula may end in `| groups`."""
    after = None
    if conditioned:
        whole = read_formula(formula)
        if isinstance(whole.right, Chain) and whole.right.operators == ["|"]:
            before, after = whole.right.operands
            formula = replace(whole, right=before)
    caller = Caller()
    call = record_call("plot", caller, formula, data=data, subset=subset)
    terms = call.terms()
    used = set().union(*terms.terms) | {terms.response}
    nodes = {label: node for label, node in terms.variables.items() if label in used}
    evaluator = Evaluator(Names(call.source, caller))
    parts = [_evaluated(evaluator, node) for node in nodes.values()]
    if terms.response is not None:
        _one(parts[0], terms.response)
    columns = same_length([each for part in parts for each in part])
    given = [] if after is None else formula_variables(f"~ {one_line(after)}", data, subset, Style()).others
    count = len(columns[0])
    labels = row_labels(data)
    if labels is not None and len(labels) == count:
        columns = [replace(each, labels=labels) for each in columns]
    style = _in_data(style, data).paired_with(labels)
    rows = None
    if subset is not None:
        every_row = read_formula(f"~ 1 - is.na({next(iter(nodes))})")
        rows = call.with_formula(every_row).build_frame(caller).rows.positions
    if rows is not None:
        columns = [each.on_rows(rows) for each in columns]
        style = style.on_rows(count, rows)
    same_length([*columns, *given])
    if terms.response is None:
        return Variables(None, columns, given, style, count, rows)
    return Variables(columns[0], columns[1:], given, style, count, rows)


def the_data(second: DataLike | None, data: DataLike | None) -> DataLike | None:
    if second is not None and data is not None:
        raise ArgumentError("with a formula, the second argument is the data, but data= is given too")
    return second if data is None else data


def refuse_data(function: str, data: DataLike | None, subset: InData | None) -> None:
    if data is not None or subset is not None:
        raise ArgumentError(f'data= and subset= go with a formula, as in {function}("y ~ x", data=d)')


def has_x_and_y(thing: object) -> bool:
    """Whether this is R's list with the components x and y, such as a smooth or a density."""
    if isinstance(thing, Mapping | pd.DataFrame):
        return "x" in thing and "y" in thing and (isinstance(thing, Mapping) or thing.shape[1] == 2)
    return not hasattr(thing, "shape") and all(getattr(thing, name, None) is not None for name in "xy")


def coordinates(
    function: str, x: Any, y: Any, data: DataLike | None, subset: InData | None, style: Style
) -> tuple[list[Column], Column, Style]:
    """The x variables, of which only a formula has several, then y and the style."""
    if is_formula(x):
        found = formula_variables(x, the_data(y, data), subset, style)
        if found.response is not None:
            return found.others or [index_beside(found.response)], found.response, found.style
        if len(found.others) > 2:
            raise ArgumentError(
                f"there are {len(found.others)} variables, but this takes two; pairs() shows them all"
            )
        columns = found.others
        style = found.style
    else:
        refuse_data(function, data, subset)
        if y is not None:
            columns = paired(function, x=x, y=y)
        elif isinstance(x, Mapping) and has_x_and_y(x):
            columns = same_length([column(x[name], name) for name in "xy"])
        elif is_table(x):
            columns = same_length(table_columns(x)[:2])
        elif has_x_and_y(x):
            columns = same_length([column(getattr(x, name), name) for name in "xy"])
        else:
            columns = paired(function, x=x)
        for each in columns:
            style.paired_with(each.labels)
    return [columns[0] if len(columns) == 2 else index_beside(columns[0])], columns[-1], style


def one_pair(
    function: str, x: Any, y: Any, data: DataLike | None, subset: InData | None, style: Style
) -> tuple[Column, Column, Style]:
    across, up, style = coordinates(function, x, y, data, subset, style)
    if len(across) > 1:
        raise ArgumentError(f"{function} takes a formula with one variable on each side")
    return across[0], up, style


def index_beside(other: Column) -> Column:
    return Column("Index", np.arange(1.0, len(other) + 1))


def samples(
    function: str, things: tuple[Any, ...], data: DataLike | None, subset: InData | None, sep: str = "."
) -> tuple[list[Column], str | None, str | None]:
    """Groups of values, from a formula, a table or several vectors; then the names of the values and the groups."""
    first, *rest = things
    if is_formula(first):
        if len(rest) > 1:
            raise ArgumentError(f"after a formula, {function} takes only the data without a name")
        found = formula_variables(first, the_data(rest[0] if rest else None, data), subset, Style())
        if found.response is None or not found.others:
            return found.all, None, None
        groups = crossed(found.others, sep)
        return split(found.response, groups), found.response.name, groups.name
    refuse_data(function, data, subset)
    is_nested = isinstance(first, list | tuple) and any(np.ndim(each) for each in first)
    if rest or is_nested:
        return [column(each, str(i + 1)) for i, each in enumerate(things if rest else first)], None, None
    if is_table(first):
        return [replace(each, labels=None) for each in table_columns(first, "")], None, None
    return [column(first, "")], None, None
