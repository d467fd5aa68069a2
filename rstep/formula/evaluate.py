"""Evaluates R expressions on a source of data. Names are looked up; no text is ever run as Python."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rstep import generics
from rstep.base import operators, subscripts
from rstep.base.calling import Builtin, function_finder
from rstep.base.coercion import NotNumeric, truth
from rstep.base.convert import as_value, to_python
from rstep.base.factors import Factor
from rstep.base.positions import ALL, Index
from rstep.base.results import Result
from rstep.base.values import (
    List,
    Value,
    Vector,
    described,
    integers,
    texts,
)
from rstep.display.report import Report
from rstep.errors import DataError, FormulaError, RStepError, did_you_mean
from rstep.formula import guards
from rstep.formula.library import FUNCTIONS
from rstep.formula.names import attribute, rows_in
from rstep.formula.python_calls import column_for_python, member_of
from rstep.formula.terms import Formula
from rstep.formula.values import NotNumbers, Variable, coded_column, variable
from rstep.formula.workspace import Workspace, is_floats
from rstep.language.caller import ABSENT, Argument, is_rsteps
from rstep.language.deparse import one_line
from rstep.language.syntax import (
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
    names_in,
    underlined,
)

# What NumPy and pandas raise when they are given the wrong thing.
MISUSE = (TypeError, ValueError, ArithmeticError, LookupError, NotImplementedError, MemoryError)
SYNONYMS = {"%": "%%", "//": "%/%", "&&": "&", "||": "|"}
NO_CELLS = Vector(np.empty(0), "logical")


class Invocation(NamedTuple):
    """A call of one of R's functions, with its arguments evaluated. `by_row` says which hold the data's rows."""

    node: Apply
    function: Builtin
    values: list[Any]
    names: list[str | None]
    by_row: list[bool]

    def run(self) -> Any:
        return self.function.call(self.values, self.names, self._spellings)

    def _spellings(self) -> list[Argument]:
        return [Argument(each) for each in self.node.arguments]


class Evaluator(Workspace):
    """Walks the tree of an expression."""

    def variable(self, node: Node) -> Variable:
        if isinstance(node, Name):
            return self.located(node, self.named_variable)
        with np.errstate(all="ignore"):
            return self.located(node, lambda node: self.as_variable(self.value(node)))

    def named_variable(self, node: Name) -> Variable:
        """A column of floats or of text has no need to become one of R's values first."""
        if node.name not in self.values:
            found = self.names.find(node.name)
            ready = found if is_floats(found) else found.cells if _is_plain(found) else coded_column(found)
            if ready is not None:
                self.note_rows(node.name, found)
                self.first = ready if self.first is None else self.first
                return ready
        value = self.evaluate(node)
        self.refuse_function(node, value)
        return self.as_variable(value)

    def refuse_function(self, node: Node, value: object) -> None:
        """A missing column may have the name of a function, such as `dist` or `weights`."""
        if isinstance(node, Name) and (isinstance(value, Builtin) or is_rsteps(value)):
            raise self.names.unknown(node.name)

    def as_variable(self, value: object) -> Variable:
        if self.first is None:
            self.first = value
        return variable(value)

    def value(self, node: Node) -> Any:
        """`evaluate`, with a pandas frame or a dict converted too, which waits until it is needed whole."""
        return self.whole(self.evaluate(node))

    def operand(self, node: Node) -> Value | None:
        value = self.value(node)
        self.refuse_function(node, value)
        if value is not None and not isinstance(value, Value):
            raise FormulaError(f"{one_line(node)[:80]} is {described(value)}, not data")
        return value

    def evaluate(self, node: Node) -> Any:
        return self.located(node, self.compute)

    def located(self, node: Node, compute: Callable[[Any], Any]) -> Any:
        """`compute(node)`; an error that has no place yet gets that of `node`."""
        try:
            return compute(node)
        except RStepError as error:
            if getattr(error, "located", False):
                raise
            placed = self.explained(node, error)
        except MISUSE as error:
            placed = FormulaError(f"{one_line(node)[:80]} failed: {error}{_hint_about_na(error)}")
        placed.args = (f"{placed}{underlined(node.place)}",)
        vars(placed)["located"] = True
        raise placed

    def explained(self, node: Node, error: RStepError) -> RStepError:
        """An error about text or a factor, with the name of the culprit."""
        if isinstance(error, NotNumbers):
            return DataError(error.about(one_line(node)[:80], self.index))
        if not isinstance(error, NotNumeric):
            return error
        if not isinstance(error.culprit, Vector) or not isinstance(factor := variable(error.culprit), Factor):
            return DataError(str(error))
        cells = error.culprit.cells
        named = [Name(name) for name, value in self.values.items() if getattr(value, "cells", None) is cells]
        parts = [part for part in children(node) if not isinstance(part, Name)]
        return DataError(NotNumbers(factor).about(one_line([*named, *parts, node][0])[:80], self.index))

    def compute(self, node: Node) -> Any:
        match node:
            case Name():
                return self.lookup(node)
            case Constant():
                return _constant(node)
            case Group():
                return self.evaluate(node.inner)
            case Unary(operator="~"):
                return self.negation(node.operand)
            case Unary():
                return operators.unary(node.operator, self.value(node.operand))
            case Chain():
                return self.chain(node)
            case Member(operator="$"):
                return self.converted(member_of(self.evaluate(node.owner), node.name), node.name)
            case Member(operator="."):
                return self.python_member(node)
            case Member(operator="::"):
                return self.lookup(Name(node.name))
            case Apply(target=Name(name="if"), bracket="(", arguments=[condition, then, *otherwise]):
                if self.holds(condition):
                    return self.evaluate(then)
                return self.evaluate(otherwise[0]) if otherwise else None
            case Apply(target=Name(name="function"), bracket="(", arguments=[*parameters, body]):
                return self.closure([one_line(each) for each in parameters], body)
            case Apply(bracket="("):
                return self.call(node)
            case Apply() if node.target is EMPTY:
                return FUNCTIONS["c"](*map(self.value, node.arguments))
            case Apply():
                return self.subscript(node)
        raise FormulaError("this is not data")

    def holds(self, condition: Node) -> bool:
        (value,), (by_row,) = self.with_rows([condition], self.operand)
        if by_row:
            self.may_mix_rows()
        return truth(NO_CELLS if value is None else value)

    def closure(self, parameters: list[str], body: Node) -> Callable[..., Any]:
        """Each call has an evaluator of its own, so that nothing is learned from one call for the next."""
        if any(rows_in(self.names.find(name)) == self.rows for name in {*names_in(body)} - {*parameters}):
            self.row_reads += 1
            self.may_mix_rows()

        def call(*args: object) -> Any:
            if len(args) != len(parameters):
                raise FormulaError(
                    f"this function takes {len(parameters)} arguments, but was given {len(args)}"
                )
            inner = Evaluator(self.names, self.rows)
            inner.r_rules = self.r_rules
            inner.parameters = self.parameters | dict(zip(parameters, map(as_value, args), strict=True))
            inner.values = dict(inner.parameters)
            return inner.value(body)

        return call

    def lookup(self, node: Name) -> Any:
        name = node.name
        if name in self.values:
            self.row_reads += name in self.row_names
            return self.values[name]
        found = self.names.find(name)
        if found is ABSENT:
            return self.evaluate(self.as_member(node, self.names.unknown))
        self.note_rows(name, found)
        value = self.values[name] = self.conformed(name, self.converted(found, name))
        if isinstance(value, Vector) and not isinstance(found, Value) and rows_in(found) is not None:
            self.originals[id(value)] = found
        return value

    def as_member(self, node: Name, unknown: Callable[[str], RStepError]) -> Member:
        """`d.x` or `x.mean`, where R knows no such dotted name."""
        head, _, path = node.name.partition(".")
        if not head or not path or rows_in(self.names.find(head)) is None:
            raise unknown(node.name)
        return Member(Name(head, place=node.place), ".", path, place=node.place)

    def conformed(self, name: str, value: Any) -> Any:
        """The value of a name, as the expression is to see it."""
        return value

    def negation(self, operand: Node) -> Any:
        """Python's ~. It binds tightly and R's loosely, so it is taken only where the two agree."""
        value = self.value(operand)
        if not isinstance(value, Vector) or value.typeof != "logical":
            raise FormulaError("a formula has only one ~")
        if isinstance(operand, Chain):
            raise FormulaError(
                "here ~ would negate all that follows it; write ! instead, as in !(a == 1) & b"
            )
        return operators.unary("!", value)

    def chain(self, node: Chain) -> Any:
        if node.operators[0] in operators.COMPARISONS:
            return self.comparisons(node)
        before = self.row_reads
        value = self.operand(node.operands[0])
        for written, operand in zip(node.operators, node.operands[1:], strict=True):
            middle = self.row_reads
            other = self.operand(operand)
            operator = SYNONYMS.get(written, written)
            if operator in operators.SPECIAL or operator not in (*operators.ARITHMETIC, "&", "|"):
                self.may_mix_rows()
            else:
                self.note_pairing([value, other], [middle > before, self.row_reads > middle])
                if not self.r_rules:
                    guards.check_operands(operator, node.operands, [value, other])
            if operator[0] == "%" and operator not in (*operators.SPECIAL, *operators.ARITHMETIC):
                value = self.function(Name(operator, place=node.place))(value, other)
            else:
                value = self.binary(operator, value, other)
        return value

    def binary(self, operator: str, left: Any, right: Any) -> Any:
        """A column of text is compared once for each distinct value."""
        is_test = operator == "%in%" or (operator in ("==", "!=") and rows_in(right) == 1)
        if not is_test or id(left) not in self.coded or left.typeof != "character":
            return operators.binary(operator, left, right)
        coded = self.coded[id(left)][1]
        return Vector(
            operators.binary(operator, texts([*coded.levels, None]), right).cells[coded.codes], "logical"
        )

    def comparisons(self, node: Chain) -> Any:
        """R has no `a < x < b`, so it means what it does in Python."""
        values, by_row = self.with_rows(node.operands, self.operand)
        self.note_pairing(values, by_row)
        result = None
        for i, operator in enumerate(node.operators):
            pair = values[i : i + 2]
            if not self.r_rules:
                guards.check_comparison(operator, node.operands[i : i + 2], pair)
                guards.check_lengths(pair)
            holds = self.binary(operator, *pair)
            result = holds if result is None else operators.binary("&", result, holds)
        return result

    def subscript(self, node: Apply) -> Any:
        owner = self.evaluate(node.target)
        given = dict(enumerate(node.arguments))
        drop = None
        for place, name in enumerate(node.names):
            if name not in (None, "drop"):
                raise FormulaError("a subscript takes no named argument but drop")
            if name:
                drop = bool(self.value(given.pop(place)))
        indices: list[Index] = [ALL if part is EMPTY else self.operand(part) for part in given.values()] or [
            ALL
        ]
        is_column = isinstance(owner, pd.DataFrame | dict) and all(each is ALL for each in indices[:-1])
        if is_column and drop is None and isinstance(column := to_python(indices[-1]), str):
            return self.converted(member_of(owner, column), column)
        self.may_mix_rows()
        if isinstance(owner, dict) and all(map(np.isscalar, owner.values())):
            owner = pd.Series(owner)
        owner = self.whole(owner)
        if isinstance(owner, Value) and not self.r_rules:
            indices = guards.checked_subscripts(owner, indices)
        if node.bracket == "[[":
            return subscripts.element(owner, indices)
        if isinstance(owner, Vector) and len(indices) == 2 and indices[0] is ALL and drop is None:
            # A matrix of new data stays one, even if it has a single row.
            part = subscripts.subscript(owner, indices, drop=False)
            if part.attrs["dim"][1] != 1:
                return part
        return subscripts.subscript(owner, indices, drop)

    def call(self, node: Apply) -> Any:
        before = self.row_reads
        function = self.function(node.target)
        is_method_of_rows = self.row_reads > before
        values, by_row = self.with_rows(node.arguments, self.argument)
        if function is FUNCTIONS["summary"] and values and isinstance(values[0], Result | Report):
            function = generics.summary
        if not isinstance(function, Builtin):
            self.may_mix_rows()
            result = self.call_python(function, node, values, by_row)
            return self.converted(result, one_line(node)[:80], not is_method_of_rows and not any(by_row))
        if function is FUNCTIONS["get"] or function is FUNCTIONS["Q"]:
            return self.lookup(Name(to_python(function.call(values, node.names)), place=node.place))
        values = [each if isinstance(each, Value) else self.whole(each) for each in values]
        if function.name in guards.PAIRING and not self.r_rules:
            guards.check_lengths(values)
        token = function_finder.set(self.names.find_function)
        try:
            return self.call_builtin(Invocation(node, function, values, node.names, by_row))
        finally:
            function_finder.reset(token)

    def call_builtin(self, call: Invocation) -> Any:
        if call.function.name in ("factor", "as.factor", "as.character") and call.values:
            call = call._replace(values=[self.exact(call.values[0]), *call.values[1:]])
        return call.run()

    def function(self, target: Node) -> Callable[..., Any]:
        if isinstance(target, Name) or (isinstance(target, Member) and target.operator == "::"):
            found = self.names.find_function(target.name)
            if found is not None:
                return found
            target = self.as_member(Name(target.name, place=target.place), _unknown_function)
        if not callable(found := self.evaluate(target)):
            raise FormulaError("this is not a function; to multiply, write *")
        return found

    def argument(self, node: Node) -> Any:
        """A formula stays one, for a call of `lm` inside quotes, and it sees the columns of the data."""
        match node:
            case Chain(operators=["~"], operands=[response, right]):
                found = {name: self.names.find(name) for name in names_in(node) if name != "."}
                return Formula(response, right, {name: each for name, each in found.items() if rows_in(each)})
        return self.evaluate(node)

    def python_member(self, node: Member) -> Any:
        (owner,), (by_row,) = self.with_rows([node.owner], self.evaluate)
        if isinstance(owner, List):
            return member_of(owner, node.name)
        if isinstance(owner, pd.DataFrame) and node.name.partition(".")[0] in owner:
            column, _, path = node.name.partition(".")
            if not path or node.name in owner:
                return self.converted(member_of(owner, node.name), node.name)
            found = attribute(column_for_python(owner[column]), path)
        else:
            found = attribute(self.for_python(owner, by_row), node.name)
        self.may_mix_rows()
        return self.converted(found, node.name, not by_row)


def _hint_about_na(error: Exception) -> str:
    """NumPy and pandas cannot decide a condition that is NA."""
    if "NA" not in str(error).split():
        return ""
    return ". A condition on a missing value is NA; ifelse() and as.numeric() keep such rows missing"


def _is_plain(value: object) -> bool:
    return type(value) is Vector and value.typeof == "double" and not value.attrs


def _constant(node: Constant) -> Vector | None:
    if node.text == "NA_character_":
        return texts([None])
    if node.text == "NA":
        return Vector(np.array([np.nan]), "logical")
    if isinstance(node.value, float) and (node.text.endswith("L") or node.text == "NA_integer_"):
        return integers(node.value)
    return as_value(node.value)


def _unknown_function(name: str) -> FormulaError:
    return FormulaError(f"there is no function {name!r}.{did_you_mean(name, FUNCTIONS)}")
