"""`with`, `within`, `subset` and `transform`: code that sees the columns of a frame as variables."""

import types
from typing import Any

import numpy as np

from rstep.arguments import abbreviable, flattened, warn_unused
from rstep.base.assignment import element_assigned
from rstep.base.brackets import owned_value
from rstep.base.calling import Builtin, builtin
from rstep.base.positions import ALL
from rstep.base.results import to_r
from rstep.base.subscripts import subscript
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    described,
    dimnames_of,
    integers,
    logicals,
    names_of,
    new_list,
    texts,
)
from rstep.errors import ArgumentError
from rstep.language.caller import Caller
from rstep.r.variables import columns_of
from rstep.r.visibility import result_of, returned

__all__ = ["transform", "with_"]


def evaluated(expression: object, table: List | None) -> Any:
    """Calls a function without arguments so that the table's names hide its variables. A value stands as it is."""
    if not isinstance(expression, types.FunctionType):
        return expression
    script = expression.__globals__
    columns = {} if table is None else columns_of(table, script)
    # A formula finds its variables here, so the enclosing functions' own go in too, behind the columns.
    scope = dict(script)
    for outer in reversed(Caller().scopes[:-1]):
        if outer is not script:
            scope.update(outer)
    scope.update(columns)
    code = expression.__code__
    for name in _global_names(code):
        # A name that might have been a column is the function after all.
        if name not in scope and callable(scope.get(name.removesuffix("_"))):
            scope[name] = scope[name.removesuffix("_")]
    cells = zip(code.co_freevars, expression.__closure__ or (), strict=True)
    closure = tuple(types.CellType(columns[name]) if name in columns else cell for name, cell in cells)
    before = dict(scope)
    try:
        return result_of(types.FunctionType(code.replace(co_qualname="with"), scope, None, None, closure))
    finally:
        script.update({name: each for name, each in scope.items() if before.get(name, before) is not each})


def _global_names(code: types.CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, types.CodeType)]
    return [*code.co_names, *(name for each in inner for name in _global_names(each))]


@abbreviable
def with_(data: object, expr: object) -> object:
    """R's `with`. The expression is a function without arguments, whose names may be columns.

    A column that has the name of a function, as `dist` has, is written with a `_` after it.

    >>> from rstep.r import *
    >>> with_(dataset("cars"), lambda: cor(speed, dist_))
    [1] 0.8068949
    """
    table = to_r(data, "data")
    if not isinstance(table, List):
        raise ArgumentError(f"with() takes a data frame or a list, not {described(table)}")
    return returned(evaluated(expr, table))


@builtin("within")
def within(data: List, expr: object) -> Value:
    """R's `within`. The function returns a list of the columns that it has made or changed."""
    changed = evaluated(expr, data)
    if not isinstance(changed, List):
        raise ArgumentError("the function given to within() must return a named list of columns")
    names = names_of(changed)
    # R appends the new columns from the last to the first.
    for name, column in reversed([] if names is None else list(zip(names, changed.cells, strict=True))):
        data = element_assigned(data, [texts(name)], column)
    return data


def transform(*args: object, **named: object) -> Value:
    """R's `transform`. Each column is a value, or a function without arguments as for `with_`.

    >>> from rstep.r import *
    >>> head(transform(dataset("cars"), ratio=lambda: dist_ / speed), 2)
      speed dist ratio
    1     4    2   0.5
    2     4   10   2.5
    """
    values, names = flattened(args, named)
    if names.count(None) != 1:
        raise ArgumentError("transform() takes one data frame, and then columns that have names")
    data_frame: Any = Builtin.known["data.frame"]
    place = names.index(None)
    table = owned_value(values[place])
    table = table if isinstance(table, Frame) else data_frame(table)
    columns = [owned_value(evaluated(each, table)) for each in (*values[:place], *values[place + 1 :])]
    names = [name for name in names if name is not None]
    old = list(table.attrs["names"])
    added = [
        (name, column)
        for name, column in zip(names, columns, strict=True)
        if name not in old and column is not None
    ]
    for name, column in zip(names, columns, strict=True):
        if name in old:
            table = element_assigned(table, [texts(name or "")], column)
    if not added:
        return table
    return data_frame.call([table, *(column for _, column in added)], [None, *(name for name, _ in added)])


@builtin("subset")
def subset(x: Value, subset: object = None, select: object = None, drop: bool = False) -> object:
    """R's `subset`. `subset` and `select` are values, or functions without arguments as for `with_`.

    >>> from rstep.r import *
    >>> subset(dataset("cars"), lambda: dist_ > 100, select=lambda: -speed)
       dist
    49  120
    """
    rows: Any = ALL
    if subset is not None:
        test = owned_value(evaluated(subset, x if isinstance(x, Frame) else None))
        if not isinstance(test, Vector) or test.typeof != "logical":
            raise ArgumentError("'subset' must be logical")
        rows = logicals(test.cells == 1)
    if not isinstance(x, Frame) and len(x.attrs.get("dim", ())) != 2:
        warn_unused("on a vector, which has no columns", select=select)
        return subscript(x, [rows])
    columns: Any = ALL
    if select is not None:
        labels = dimnames_of(x)[1]
        places = [integers(i) for i in np.arange(0 if labels is None else len(labels)) + 1]
        columns = owned_value(evaluated(select, new_list(places, () if labels is None else map(str, labels))))
    return subscript(x, [rows, columns], drop)
