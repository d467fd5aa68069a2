"""Evaluates R expressions on a source of data. Names are looked up; no text is ever run as Python."""

from collections.abc import Callable, Sized
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from rstep import generics
from rstep.arguments import with_full_names
from rstep.data.alignment import refuse_reordered
from rstep.data.factors import Factor
from rstep.errors import DataError, FormulaError, RStepError, did_you_mean
from rstep.formula import operators
from rstep.formula.contrasts import CODINGS, SHORT_NAMES
from rstep.formula.deparse import name_text, one_line
from rstep.formula.functions import FUNCTIONS, concatenate
from rstep.formula.source import ABSENT, ModuleName, Source, Table, Workspace, attached, owned
from rstep.formula.syntax import (
    EMPTY,
    Apply,
    Chain,
    Constant,
    Group,
    Member,
    Name,
    Node,
    Unary,
    children,
    underlined,
)
from rstep.formula.terms import Formula
from rstep.formula.transforms import Memory
from rstep.formula.values import (
    Matrix,
    NotNumbers,
    Variable,
    from_python,
    is_categorical,
    to_python,
    variable,
)

PREDEFINED: dict[str, Any] = {"pi": np.pi, "T": True, "F": False, "np": np, "pd": pd} | CODINGS | SHORT_NAMES
PREDEFINED |= {name: getattr(generics, name) for name in ("fitted", "resid", "residuals", "predict")}
# What NumPy, pandas and the caller's functions raise when they are given the wrong thing.
MISUSE = (
    TypeError,
    ValueError,
    ArithmeticError,
    LookupError,
    AttributeError,
    NotImplementedError,
    MemoryError,
)


class Evaluator:
    """`states` holds what transforms have learned. With `newdata`, rows come from there alone."""

    def __init__(
        self,
        source: Source,
        states: dict[str, Any] | None = None,
        training: np.ndarray | None = None,
        newdata: Table | None = None,
        fitted_rows: int = 0,
    ) -> None:
        self.source = source
        self.states = dict(states or {})
        self.training = training
        self.predicting = newdata is not None
        self.fitted_rows = fitted_rows
        self.table = Source(newdata) if self.predicting else source
        self.variables = dict(source.variables)
        self.values: dict[str, Any] = {}
        self.index = self.table.data.index if isinstance(self.table.data, pd.DataFrame) else None
        self._workspace: Workspace | None = None

    @property
    def workspace(self) -> Workspace:
        self._workspace = self._workspace or Workspace()
        return self._workspace

    def used_source(self) -> Source:
        """The source, with every workspace variable that was needed."""
        unchanged = len(self.variables) == len(self.source.variables)
        return self.source if unchanged else replace(self.source, variables=self.variables)

    def variable(self, node: Node) -> Variable:
        if isinstance(node, Name):
            return self.located(node, lambda: self.named_variable(node.name))
        with np.errstate(all="ignore"):
            return self.located(node, lambda: variable(self.evaluate(node)))

    def named_variable(self, name: str) -> Variable:
        value = self.lookup(name)
        if isinstance(value, pd.DataFrame):
            refuse_reordered(name, value, self.index)
        return variable(value)

    def evaluate(self, node: Node) -> Any:
        return self.located(node, lambda: self.compute(node))

    def located(self, node: Node, compute: Callable[[], Any]) -> Any:
        """Runs `compute`; an error that has no place yet gets that of `node`."""
        try:
            return compute()
        except RStepError as error:
            if getattr(error, "located", False):
                raise
            kind, message = type(error), str(error)
            if isinstance(error, NotNumbers):
                kind, message = DataError, error.about(self.culprit(node, error.factor), self.index)
        except MISUSE as error:
            kind, message = FormulaError, f"{one_line(node)[:80]} failed: {error}"
        placed = kind(message + underlined(node.place))
        placed.located = True  # type: ignore[attr-defined]
        raise placed

    def culprit(self, node: Node, factor: Factor) -> str:
        names = [name for name, value in self.values.items() if value is factor]
        parts = [part for part in children(node) if not isinstance(part, Name)] or [node]
        return name_text(names[0]) if names else one_line(parts[0])[:80]

    def compute(self, node: Node) -> Any:
        match node:
            case Name():
                return self.lookup(node.name)
            case Constant():
                return from_python(node.value)
            case Group():
                return self.evaluate(node.inner)
            case Unary():
                return operators.unary(node.operator, self.evaluate(node.operand))
            case Chain():
                value = self.evaluate(node.operands[0])
                for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                    value = operators.binary(operator, value, self.evaluate(operand))
                return value
            case Member(operator="$"):
                return self.converted(operators.member(self.evaluate(node.owner), node.name), node.name)
            case Member(operator="."):
                return self.converted(_attribute(self.evaluate(node.owner), node.name), node.name)
            case Apply(bracket="("):
                return from_python(self.call(node))
            case Apply():
                parts = [None if part is EMPTY else self.evaluate(part) for part in node.arguments]
                if node.target is EMPTY:
                    return concatenate(*parts)
                if any(node.names):
                    raise FormulaError("a subscript takes no named arguments")
                return operators.subscript(self.evaluate(node.target), parts)
        raise FormulaError("this is not data")

    def lookup(self, name: str) -> Any:
        if name not in self.values:
            value = self.converted(self.find(name), name)
            self.values[name] = self.with_fitted_levels(name, value)
        return self.values[name]

    def with_fitted_levels(self, name: str, value: Any) -> Any:
        """New data holds few of a factor's levels, often as plain text; it gets the levels of the fit."""
        key = f"levels of {name}"
        if not self.predicting:
            if is_categorical(value):
                self.states[key] = value[np.arange(0)]
            return value
        known = self.states.get(key)
        if known is None or not isinstance(value, Variable):
            return value
        found = operators.categories(value)
        found = found.with_levels(list(dict.fromkeys([*known.levels, *found.used_levels()])))
        return replace(found, ordered=known.ordered, kind=known.kind)

    def find(self, name: str) -> Any:
        """The Python object that `name` stands for."""
        columns = self.table.columns
        if name in columns and self.table.data is not None:
            if columns[name] is ABSENT:
                raise DataError(f"the data has more than one column called {name!r}")
            return self.table.data[columns[name]]
        if self.predicting and name in self.source.columns:
            raise self.not_in_newdata(name)
        value = self.outside_data(name)
        if value is ABSENT:
            value = self.python_path(name)
        elif isinstance(value, Sized) and not isinstance(value, str) and len(value) == self.fitted_rows > 1:
            raise self.not_in_newdata(name, whole_frame=isinstance(value, pd.DataFrame))
        if value is ABSENT:
            known = [*columns, *(str(key) for table in self.source.attached for key in table)]
            hint = did_you_mean(name, known) or did_you_mean(name, self.workspace_data())
            where = "a variable" if self.table.data is None else "a column of the data or a variable"
            frame = self.workspace.get(self.source.data_name or "")
            if isinstance(frame, pd.DataFrame) and name in frame:
                hint = f" The fit has its own, older copy of the data; use update(fit, data={self.source.data_name})."
            raise FormulaError(f"{name!r} is not {where}.{hint}")
        return value

    def workspace_data(self) -> list[str]:
        return [name for name in self.workspace.names() if _is_data(self.workspace.get(name))]

    def not_in_newdata(self, name: str, whole_frame: bool = False) -> DataError:
        if whole_frame:
            return DataError(
                f"the formula names the frame {name}, so newdata cannot replace it; fit with data={name}"
            )
        return DataError(f"newdata has no column {name!r}.{did_you_mean(name, self.table.columns)}")

    def outside_data(self, name: str) -> Any:
        if name in self.variables:
            value = self.variables[name]
            return value.load() if isinstance(value, ModuleName) else value
        # A column that was added to the fit's frame since then belongs to the data.
        frame = self.workspace.get(self.source.data_name or "")
        if isinstance(frame, pd.DataFrame) and name in frame and self.source.is_part_of(frame):
            self.variables[name] = owned(frame[name])
            return self.variables[name]
        own = [table for table in self.source.attached if name in table]
        value = self.workspace.get(name)
        if value is ABSENT and "." in name:
            # The porting rule turns the R variable `log.y` into `log_y`.
            value = self.workspace.get(name.replace(".", "_"))
        if not _is_data(value):
            tables = own + [table for _, table in attached if name in table]
            if tables:
                value = tables[0][name]
            elif (
                name in PREDEFINED and not isinstance(value, ModuleType) and not self.workspace.defines(value)
            ):
                return PREDEFINED[name]
        if value is ABSENT:
            return value
        self.variables[name] = owned(value)
        return self.outside_data(name)

    def python_path(self, name: str) -> Any:
        """`np.log` or `d.x`, where R knows no such dotted name."""
        head, _, path = name.partition(".")
        if not head or not path:
            return ABSENT
        owner = self.lookup(head) if head in self.table.columns else self.outside_data(head)
        if isinstance(owner, pd.DataFrame):
            owner = self.find(head)
        try:
            return ABSENT if owner is ABSENT else _attribute(owner, path)
        except FormulaError:
            return ABSENT

    def converted(self, value: Any, name: str) -> Any:
        """`value` for computing with. Without a frame, the first Series gives the rows their labels."""
        if isinstance(value, pd.Series):
            refuse_reordered(name, value, self.index)
            self.index = value.index if self.index is None else self.index
        return from_python(value)

    def call(self, node: Apply) -> Any:
        function, in_r = self.function(node.target)
        values = [self.argument(argument) for argument in node.arguments]
        pairs = list(zip(node.names, values, strict=True))
        if not in_r:
            keywords = {name.replace(".", "_"): to_python(value) for name, value in pairs if name}
            return function(*(self.for_python(value) for name, value in pairs if not name), **keywords)
        if function is FUNCTIONS["cbind"]:
            names = [
                n or (a.name if isinstance(a, Name) else "")
                for n, a in zip(node.names, node.arguments, strict=True)
            ]
            return function(names, values)
        code = function.__code__
        parameters = code.co_varnames[: code.co_argcount]
        named = with_full_names("this function", function, {name: value for name, value in pairs if name})
        unnamed = [value for name, value in pairs if not name]
        if parameters[:1] == ("memory",):
            if "memory" in named:
                raise FormulaError("this function has no such argument")
            named["memory"] = Memory(self.states, one_line(node), self.training)
        # As in R, unnamed arguments fill whichever parameters the named ones have left.
        leading = []
        for parameter in parameters:
            if parameter in named:
                leading.append(named.pop(parameter))
            elif unnamed:
                leading.append(unnamed.pop(0))
            else:
                break
        return function(*leading, *unnamed, **named)

    def argument(self, node: Node) -> Any:
        """A formula stays one, for a call of `lm` inside quotes."""
        match node:
            case Chain(operators=["~"], operands=[response, right]):
                return Formula(response, right)
        return self.evaluate(node)

    def for_python(self, value: Any) -> Any:
        """As `to_python`, but in data of one row a column stays a column."""
        plain = to_python(value)
        one_row = self.index is not None and len(self.index) == 1
        is_column = one_row and any(value is column for column in self.values.values())
        return pd.Series([plain]) if is_column and np.isscalar(plain) else plain

    def function(self, target: Node) -> tuple[Callable[..., Any], bool]:
        """The function to call, and whether it is one of R's. The user's own definition hides R's."""
        if isinstance(target, Name) or (isinstance(target, Member) and target.operator == "::"):
            name = target.name
            own = self.variables.get(name + "()", ABSENT)
            if own is ABSENT and not (self.predicting and name in FUNCTIONS):
                own = self.workspace.get(name.replace(".", "_"))
                if name in FUNCTIONS and not self.workspace.defines(own):
                    own = ABSENT
            if callable(own):
                self.variables[name + "()"] = own
                return own, False
            if name in FUNCTIONS:
                return FUNCTIONS[name], True
            found = PREDEFINED[name] if name in PREDEFINED else self.python_path(name)
            if not callable(found):
                raise FormulaError(f"there is no function {name!r}.{did_you_mean(name, FUNCTIONS)}")
            return found, False
        if not callable(found := self.evaluate(target)):
            raise FormulaError("this is not a function; to multiply, write *")
        return found, False


def _is_data(value: Any) -> bool:
    return value is not ABSENT and not callable(value) and not isinstance(value, ModuleType)


def _attribute(owner: Any, path: str) -> Any:
    if isinstance(owner, pd.DataFrame) and path in owner:
        return owner[path]
    for name in path.split("."):
        owner = pd.Series(to_python(owner)) if isinstance(owner, np.ndarray | Factor) else owner
        owner = owner.values if isinstance(owner, Matrix) else owner
        if name.startswith("_") or not hasattr(owner, name):
            raise FormulaError(f"there is no attribute {name!r}")
        owner = getattr(owner, name)
    return owner
