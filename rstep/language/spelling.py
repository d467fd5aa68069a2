"""A Python expression as the R that it stands for, for `Call:` lines, headings and the names of columns."""

import ast
import keyword
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import pandas as pd

from rstep.display.numbers import number_label
from rstep.errors import FormulaError
from rstep.language.deparse import quote
from rstep.language.parse import parse
from rstep.language.syntax import EMPTY, Apply, Chain, Constant, Group, Member, Name, Node, Unary

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Mod: "%%",
    ast.FloorDiv: "%/%",
    ast.MatMult: "%*%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.And: "&&",
    ast.Or: "||",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Invert: "!",
    ast.Not: "!",
}
# R's operators, from the loosest to the tightest; "sign" is a unary + or -.
BINDING = ("~", "| ||", "& &&", "!", "== != < <= > >=", "+ -", "* /", "%% %/% %*% %in% %o%", ":", "sign", "^")
RANKS = {operator: rank for rank, level in enumerate(BINDING) for operator in level.split()}
TIGHTEST = len(BINDING)
# Calls with two unnamed arguments that stand for an operator.
INFIX = {"seq": ":", "is_in": "%in%", "isin": "%in%"}
# Where the porting rule puts R code in quotes: these arguments, and all but the first of these functions.
QUOTED_ARGUMENTS = ("weights", "subset", "offset")
QUOTING_FUNCTIONS = ("subset", "with", "within", "transform")
UNDERSCORED = ("seq_len", "seq_along", "all_subsets", "two_step", "robust_cv", "learning_curve")
MAX_PARTS = 400


class Unspellable(Exception):
    """The expression has no short R spelling."""


class Speller:
    """`resolve` gives the value of a variable, and `r_names` R's spelling of the names that porting changed."""

    def __init__(self, resolve: Callable[[ast.expr], Any], r_names: Mapping[str, str]) -> None:
        self.resolve = resolve
        self.r_names = r_names

    def spell(self, expression: ast.expr) -> Node | None:
        if sum(1 for _ in ast.walk(expression)) > MAX_PARTS:
            return None
        try:
            return self.node(expression)
        except Unspellable:
            return None

    def node(self, expression: ast.expr, is_code: bool = False) -> Node:
        match expression:
            case ast.Name(id=name):
                return Name(self.variable_name(name))
            case ast.Constant(value=value):
                return _constant(value, is_code)
            case ast.UnaryOp(op=operator, operand=operand):
                sign = OPERATORS[type(operator)]
                return Unary(sign, _grouped(self.node(operand), RANKS["sign"]))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATORS:
                return self.chain(OPERATORS[type(operator)], [left, right])
            case ast.Compare(left=left, ops=[operator], comparators=[right]) if type(operator) in OPERATORS:
                return self.chain(OPERATORS[type(operator)], [left, right])
            case ast.BoolOp(op=operator, values=operands):
                return self.chain(OPERATORS[type(operator)], operands)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return Apply(Name("c"), [self.node(item) for item in items], [None] * len(items))
            case ast.Dict(keys=keys, values=items) if all(isinstance(key, ast.Constant) for key in keys):
                names: list[str | None] = [str(getattr(key, "value", "")) for key in keys]
                return Apply(Name("list"), [self.node(item) for item in items], names)
            case ast.Attribute():
                return self.member(expression)
            case ast.Subscript():
                return self.subscript(expression)
            case ast.Call():
                return self.ported(expression) or self.call(expression)
            case ast.Lambda(args=ast.arguments(args=[], vararg=None)):
                # A delayed argument, as in with_(d, lambda: x).
                return self.node(expression.body)
        raise Unspellable

    def ported(self, call: ast.Call) -> Node | None:
        """The R behind a call that only ported code makes."""
        match getattr(call.func, "id", ""), call.args:
            case "as_value" | "or_null" | "copy", [value]:
                return self.node(value)
            case "member", [owner, ast.Constant(value=str(name))]:
                return Member(self.owner(owner), "$", name)
            case "as_name" | "get", [ast.Constant(value=str(name))]:
                return Name(name)
            case "as_integer", [ast.Constant(value=int(number))]:
                return Constant(float(number), f"{number}L")
            case "both" | "either" as name, [_, ast.Lambda()]:
                return self.chain("&&" if name == "both" else "||", call.args)
        return None

    def variable_name(self, name: str) -> str:
        if name in self.r_names:
            return self.r_names[name]
        value = self.resolve(ast.Name(name))
        if callable(value) and str(getattr(value, "__module__", "")).startswith("rstep"):
            return self.dotted(name)
        stem = name.removesuffix("_")
        rival = self.resolve(ast.Name(stem))
        return stem if stem and (keyword.iskeyword(stem) or rival is Ellipsis or callable(rival)) else name

    def dotted(self, name: str) -> str:
        if name in UNDERSCORED:
            return name
        return self.r_names.get(name) or name.removesuffix("_").replace("_", ".")

    def chain(self, operator: str, operands: Sequence[ast.expr]) -> Node:
        rank = RANKS[operator]
        first, *others = map(self.node, operands)
        if operator == "^":
            return Chain([_grouped(first, rank + 1), _grouped(others[0], RANKS["sign"])], ["^"])
        parts = [_grouped(first, rank), *(_grouped(each, rank + 1) for each in others)]
        return Chain(parts, [operator] * len(others))

    def member(self, expression: ast.Attribute) -> Node:
        name = expression.attr
        owner = self.resolve(expression.value)
        if isinstance(owner, ModuleType):
            return Name(self.dotted(name))
        if name in ("loc", "iloc", "values"):
            raise Unspellable
        columns = owner.columns if isinstance(owner, pd.DataFrame) else getattr(owner, "names", None)
        if not (isinstance(columns, pd.Index | list | tuple) and name in columns):
            name = self.dotted(name)
        return Member(self.owner(expression.value), "$", name)

    def owner(self, expression: ast.expr) -> Node:
        return _grouped(self.node(expression), TIGHTEST)

    def subscript(self, expression: ast.Subscript) -> Node:
        owner = self.owner(expression.value)
        has_columns = isinstance(self.resolve(expression.value), pd.DataFrame | dict)
        match expression.slice:
            case ast.Constant(value=str(name)) if has_columns:
                return Member(owner, "$", name)
            case ast.List(elts=[only]):
                return Apply(owner, [self.node(only)], [None], "[[")
            case ast.Tuple(elts=[*parts, ast.Name(id="NO_DROP")]):
                indices = [*map(self.index, parts), Constant(False, "FALSE")]
                return Apply(owner, indices, [*(None for _ in parts), "drop"], "[")
            case ast.Tuple(elts=parts):
                return Apply(owner, [self.index(part) for part in parts], [None] * len(parts), "[")
        return Apply(owner, [self.index(expression.slice)], [None], "[")

    def index(self, part: ast.expr) -> Node:
        match part:
            case ast.Slice(lower=None, upper=None, step=None):
                return EMPTY
            case ast.Slice(lower=ast.expr() as first, upper=ast.expr() as last, step=None):
                return self.chain(":", [first, last])
        return self.node(part)

    def call(self, call: ast.Call) -> Node:
        function = call.func
        if isinstance(function, ast.Attribute) and not isinstance(self.resolve(function.value), ModuleType):
            # R has no methods, so Python's stay as they are.
            target: Node = Member(self.owner(function.value), ".", function.attr)
        else:
            target = self.owner(function)
        name = target.name if isinstance(target, Name) else ""
        operator = INFIX.get(name.replace(".", "_"))
        if operator and len(call.args) == 2 and not call.keywords:
            return self.chain(operator, call.args)
        quotes = name in QUOTING_FUNCTIONS
        values = []
        names: list[str | None] = []
        for position, argument in enumerate(call.args):
            match argument:
                case ast.Call(func=ast.Name(id="named"), args=[ast.Constant(value=str(key)), value]):
                    names.append(key)
                    values.append(self.node(value, key in QUOTED_ARGUMENTS))
                case _:
                    names.append(None)
                    values.append(self.node(argument, quotes and position > 0))
        for each in call.keywords:
            if each.arg is not None:
                values.append(self.node(each.value, quotes or each.arg in QUOTED_ARGUMENTS))
                names.append(self.dotted(each.arg))
            elif isinstance(each.value, ast.Dict) and isinstance(more := self.node(each.value), Apply):
                values += more.arguments
                names += more.names
            else:
                raise Unspellable
        return Apply(target, values, names)


def _constant(value: object, is_code: bool) -> Node:
    if isinstance(value, str):
        if is_code or "~" in value:
            try:
                return parse(value)
            except FormulaError:
                pass
        return Constant(value, quote(value))
    if value is None:
        return Constant(None, "NULL")
    if isinstance(value, bool):
        return Constant(value, "TRUE" if value else "FALSE")
    if isinstance(value, int | float) and abs(value) < 1e308:
        return Constant(float(value), number_label(float(value)))
    raise Unspellable


def _grouped(node: Node, rank: int) -> Node:
    """`node`, in parentheses if it binds more loosely than `rank`."""
    if isinstance(node, Chain):
        own = RANKS.get(node.operators[0], 0)
    elif isinstance(node, Unary):
        own = RANKS["sign" if node.operator in "+-" else node.operator]
    else:
        return node
    return Group(node) if own < rank else node
