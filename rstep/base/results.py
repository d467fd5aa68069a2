"""A fit, a summary or a test as R sees it: a list of components that prints in its own way."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from rstep.arguments import Named, python_name
from rstep.base.brackets import owned_value
from rstep.base.code import Code, code_class, code_parts, node_of
from rstep.base.convert import SCALAR_TYPES, as_value, index_labels, to_python
from rstep.base.values import (
    NO_ATTRIBUTES,
    Frame,
    List,
    Type,
    Value,
    Vector,
    Wrapped,
    as_chosen,
    copy,
    is_numbered,
    new_array,
    new_list,
    objects,
    with_attrs,
)
from rstep.display.markup import Markup
from rstep.display.report import AnovaTable, Report
from rstep.display.symbols import Symbols
from rstep.errors import DataError, RStepError
from rstep.language.syntax import Apply, Node

# The functions and components whose tables are data frames in R. Any other table of numbers is a matrix.
FRAMES = {
    "dataset",
    "load",
    "readRDS",
    "data",
    "table",
    "anova",
    "tidy",
    "glance",
    "augment",
    "influencePlot",
    "termplot",
    "simulate",
    "AIC",
    "BIC",
    "AICc",
    "QAIC",
    "QAICc",
}
# The `attrs` of a table that are attributes of the matrix in R.
ATTRIBUTES = ("assign", "contrasts", "constant")
# The functions whose tables are plain lists in R.
LISTS = {"lowess", "qqnorm"}
# The components that have a value for each row of the data. Elsewhere, labels from 1 to n are no names.
BY_ROW = {
    "residuals",
    "resid",
    "res",
    "fitted_values",
    "fitted",
    "fit",
    "se_fit",
    "se",
    "hat",
    "sigma",
    "y",
    "x",
}
BY_ROW |= {"wt_res", "coefficients", "coef", "linear_predictors", "prior_weights", "deviance_resid", "model"}


class Result(Wrapped):
    """Its cells and attributes are made only when something needs the whole list."""

    # `_added` has the components that a script has added, as in `fit$rho <- 0.5`. It is replaced, never edited.
    __slots__ = ("_added",)

    def __init__(self, thing: object, added: Mapping[str, object] = NO_ATTRIBUTES) -> None:
        object.__setattr__(self, "_thing", thing)
        object.__setattr__(self, "_added", added)
        self.typeof = "list"
        self._origin = None

    def __copy__(self) -> Self:
        return type(self)(self._thing, self._added)

    def __reduce__(self) -> Any:
        return Result, (self._thing, self._added)

    def __repr__(self) -> str:
        return repr(self._thing)

    def __dir__(self) -> list[str]:
        return dir(self._thing)

    def __float__(self) -> float:
        return float(self._thing)

    def __getattr__(self, name: str) -> Any:
        if name in ("cells", "attrs"):
            self._list_components()
            return getattr(self, name)
        if name.startswith("_") and name != "_repr_html_":
            raise AttributeError(name)
        if name in self._added:
            return self._linked(copy(self._added[name]), name)
        try:
            found = getattr(self._thing, name)
        except AttributeError:
            if isinstance(node_of(self._thing), Apply):
                return super().__getattr__(name)
            raise
        if inspect.isroutine(found):
            return found if name.startswith("_") else on_values(found, name)
        value = copy(to_r(found, name))
        is_kept = name in BY_ROW or not isinstance(value, Vector)
        return self._linked(value if is_kept else _without_numbering(value), name)

    def _linked(self, part: object, name: str) -> Any:
        """So that `fit.coefficients[1] = 0` reaches the fit, and is not lost."""
        if isinstance(part, Value):
            part._origin = (self, [name])
        return part

    def __getitem__(self, key: Any) -> Any:
        name = to_python(key[0]) if type(key) is list and len(key) == 1 else None
        return self._component(name) if isinstance(name, str) else super().__getitem__(key)

    def __setitem__(self, key: Any, value: object) -> None:
        name = to_python(key[0]) if type(key) is list and len(key) == 1 else None
        if not isinstance(name, str):
            self._refuse_change()
        setattr(self, python_name(name), value)

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("cells", "attrs", "typeof", "_origin"):
            object.__setattr__(self, name, value)
            return
        # rstep's functions would not see a change to one of the result's own components.
        if hasattr(self._thing, name) or node_of(self._thing) is not None or name.startswith("_"):
            self._refuse_change()
        object.__setattr__(self, "_added", {**self._added, name: owned_value(value)})
        self._list_components()

    def _refuse_change(self) -> NoReturn:
        what = getattr(self._thing, "description", "a result")
        raise DataError(
            f"the parts of {what} cannot be changed; copy the part to a variable, and change that"
        )

    def _list_code(self, node: Node) -> None:
        parts, names = code_parts(node)
        self.cells = objects(Result(each) if isinstance(each, Code) else as_value(each) for each in parts)
        attrs = {"class": (code_class(node),), "printer": _Text(self._thing)}
        if names is not None:
            attrs["names"] = objects(name or "" for name in names)
        self.attrs = attrs | getattr(self._thing, "r_attributes", {})

    def _list_components(self) -> None:
        if (node := node_of(self._thing)) is not None:
            self._list_code(node)
            return
        names = [*_component_names(self._thing), *self._added]
        parts = {name: _readable(self, name) for name in names}
        parts = {name: part for name, part in parts.items() if part is not None}
        self.cells = objects(parts.values())
        self.attrs = {
            "names": objects(name.rstrip("_").replace("_", ".") for name in parts),
            "class": tuple(getattr(self._thing, "r_class", ("list",))),
            "printer": _Text(self._thing),
        }


def _readable(result: Result, name: str) -> object:
    try:
        return result._component(name)
    except RStepError:
        return None


def _component_names(thing: object) -> list[str]:
    """A result may list them as `components`, in R's order."""
    if hasattr(type(thing), "components"):
        return list(thing.components)  # type: ignore[attr-defined]
    fields = (
        [each.name for each in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else vars(thing)
    )
    return [name for name in fields if not name.startswith("_")]


@dataclasses.dataclass(frozen=True)
class _Text:
    thing: object

    def __call__(self, value: Value) -> str:
        return repr(self.thing)

    @property
    def for_notebook(self) -> dict[str, str]:
        if not isinstance(self.thing, Markup):
            return {}
        return {"text/html": self.thing._repr_html_(), "text/latex": self.thing._repr_latex_()}


@dataclasses.dataclass(frozen=True)
class _TableText:
    """Prints a table of tests as it is, or in the same style once its cells have changed."""

    table: AnovaTable
    cells: np.ndarray

    def result_of(self, frame: Value) -> AnovaTable | None:
        """The table that an unchanged frame came from, for `tidy` and the exports."""
        return self.table if frame.cells is self.cells else None

    def without_heading(self) -> "_TableText":
        """For a choice of columns."""
        return _TableText(AnovaTable("", [], {}), objects([]))

    def __call__(self, frame: Value) -> str:
        if frame.cells is self.cells:
            return repr(self.table)
        if isinstance(frame, Vector):
            return repr(with_attrs(frame, {"printer": None, "class": None}))
        if not isinstance(frame, Frame):
            return "\n".join(map(repr, frame.cells))
        columns = {
            name: [None if cell != cell else cell for cell in column.cells.tolist()]
            for name, column in zip(frame.attrs["names"], frame.cells, strict=True)
        }
        return repr(AnovaTable(self.table.heading, frame.attrs["row.names"].tolist(), columns))


@dataclasses.dataclass(frozen=True)
class _NumberText:
    """Prints a number such as a log-likelihood, which rstep's functions get back as it was."""

    number: float
    text: Callable[[Value], str]

    def result_of(self, x: Value) -> float | None:
        return self.number if x.cells.tolist() == [self.number] else None

    def __call__(self, x: Value) -> str:
        return self.text(x)


def _without_numbering(x: Vector) -> Vector:
    if "names" in x.attrs and is_numbered(x.attrs["names"]):
        return with_attrs(x, {"names": None})
    return x


def to_r(thing: object, name: str = "") -> Any:
    """What a function or component of rstep called `name` gives, as R would have it.

    A result that is no list in R, such as a log-likelihood, gives its own value through a method `r_value`.
    """
    if isinstance(thing, Value) or thing is None:
        return thing
    if type(thing) in SCALAR_TYPES or type(thing) in (pd.Series, np.ndarray):
        return as_value(thing)
    if hasattr(type(thing), "r_value"):
        own = to_r(thing.r_value(), name)  # type: ignore[attr-defined]
        if isinstance(thing, float) and "printer" in own.attrs:
            return with_attrs(own, {"printer": _NumberText(thing, own.attrs["printer"])})
        return own
    if isinstance(thing, Markup | Symbols):
        text = as_value(thing if isinstance(thing, Markup) else thing.symbols)
        return with_attrs(text, {"printer": _Text(thing)})
    if isinstance(thing, Node):
        return Result(Code(thing))
    if isinstance(thing, AnovaTable):
        return _anova(thing)
    if isinstance(thing, pd.DataFrame):
        return _table(thing, name)
    if isinstance(thing, Mapping):
        return new_list([to_r(item, name) for item in thing.values()], map(str, thing))
    if isinstance(thing, Report) or (dataclasses.is_dataclass(thing) and not isinstance(thing, type)):
        return thing if callable(thing) else Result(thing)
    value = as_value(thing)
    if isinstance(thing, list | tuple) and isinstance(value, List):
        return new_list([to_r(item, name) for item in thing])
    return value


def _anova(table: AnovaTable) -> Value:
    """R keeps the summary of an `aov` fit in a list of one. Such a table offers its `only_part`.

    One that names its own `r_class` is a matrix in R.
    """
    value: Value
    if hasattr(type(table), "only_part"):
        value = new_list([_anova(table.only_part())])
        classes = ("summary.aov", "listof")
    elif hasattr(type(table), "r_class"):
        value = _table(table.table, "")
        classes = table.r_class  # type: ignore[attr-defined]
    else:
        value = as_value(table.table)
        classes = ("anova", "data.frame")
    return with_attrs(value, {"printer": _TableText(table, value.cells), "class": classes})


def _table(table: pd.DataFrame, name: str) -> Value:
    if name in LISTS:
        return as_value({key: column.to_numpy() for key, column in table.items()})
    kinds = {dtype.kind for dtype in table.dtypes.unique()}
    if name == "outmat" and kinds != {"b"}:
        return new_array(table.to_numpy(object), "character", [index_labels(each) for each in table.axes])
    if name in ("model_frame", "model"):
        frame = as_value(table)
        return with_attrs(frame, {"row.names": as_chosen(frame.attrs["row.names"])})
    if name in FRAMES or name.startswith("read_") or not (kinds <= set("fiu") or kinds == {"b"}):
        return as_value(table)
    typeof: Type = "logical" if kinds == {"b"} else "double" if "f" in kinds else "integer"
    matrix = new_array(
        table.to_numpy(float, na_value=np.nan), typeof, [index_labels(each) for each in table.axes]
    )
    return with_attrs(matrix, {key: to_r(table.attrs[key]) for key in ATTRIBUTES if key in table.attrs})


def _callback(
    function: Callable[..., object], originals: dict[int, tuple[object, Value]]
) -> Callable[..., object]:
    """A function written for R's values, for rstep to call. Data that comes back as it went is not converted again."""

    @functools.wraps(function)
    def call(*args: object, **named: object) -> object:
        values = [copy(originals[id(each)][1]) if id(each) in originals else to_r(each) for each in args]
        keywords = {name: to_r(each) for name, each in named.items()}
        if keywords:
            # A ported function takes R's `...` as `*dots`, and the names that it lacks go there.
            spec = inspect.getfullargspec(function)
            if spec.varargs and not spec.varkw and len(values) >= len(spec.args):
                values += [Named(name, keywords.pop(name)) for name in named if name not in spec.kwonlyargs]
        return to_python(function(*values, **keywords))

    return call


def on_values(
    function: Callable[..., object],
    name: str,
    native: frozenset[str | int] = frozenset(),
    of_samples: bool = False,
) -> Callable[..., Any]:
    """A function of rstep that takes and gives R's values. The keywords and positions in `native` pass as they are.

    So do the data of a function `of_samples`, which reads R's values itself.
    """

    def is_kept(key: str | int, argument: object) -> bool:
        if of_samples and type(argument) is Vector and len(argument.cells) > 1:
            return key in (0, 1, "x", "y", "g")
        return key in native or (of_samples and isinstance(argument, Frame) and key in (1, "data"))

    @functools.wraps(function)
    def call(*args: object, **named: object) -> Any:
        originals: dict[int, tuple[object, Value]] = {}

        def for_python(argument: object) -> object:
            if type(argument) is Named:
                return (
                    argument if argument.name in native else Named(argument.name, for_python(argument.value))
                )
            if isinstance(argument, Frame):
                converted = to_python(argument)
                originals[id(converted)] = (converted, argument)
                return converted
            if type(argument) is list or type(argument) is tuple:
                return type(argument)(map(for_python, argument))
            if inspect.isfunction(argument):
                return getattr(argument, "pandas_form", None) or _callback(argument, originals)
            converted = to_python(argument)
            if isinstance(argument, Vector) and isinstance(converted, pd.Series | pd.DataFrame):
                # R's names pair nothing, and a table has a plot of its own.
                converted.attrs["class"] = argument.attrs.get("class", ())
            return converted

        keywords = {key: each if is_kept(key, each) else for_python(each) for key, each in named.items()}
        leading = [each if is_kept(place, each) else for_python(each) for place, each in enumerate(args)]
        return to_r(function(*leading, **keywords), name)

    vars(call)["pandas_form"] = function
    return call
