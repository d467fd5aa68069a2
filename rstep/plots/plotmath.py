"""R's mathematical annotation, written as matplotlib's mathtext. All other text stays text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rstep.base.factors import level_label
from rstep.base.values import List, new_list, with_attrs
from rstep.display.numbers import format_number
from rstep.errors import ArgumentError
from rstep.language.deparse import one_line, quote
from rstep.language.script import parse_label
from rstep.language.statements import Block, Line
from rstep.language.syntax import Apply, Chain, Constant, Group, Name, Node, Unary, is_call

# Users' text is never read as mathematics or TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MATHEMATICAL: dict[str, Any] = {"parse_math": True, "usetex": False}
GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu"),
    *("nu", "xi", "omicron", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
)
LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"
SYMBOLS = {
    **dict(zip(GREEK, LETTERS, strict=True)),
    **dict(zip(map(str.title, GREEK), LETTERS.upper(), strict=True)),
    "vartheta": "ϑ",
    "theta1": "ϑ",
    "varphi": "ϕ",
    "phi1": "ϕ",
    "varsigma": "ς",
    "sigma1": "ς",
    "omega1": "ϖ",
    "infinity": "∞",
    "partialdiff": "∂",
    "nabla": "∇",
    "aleph": "ℵ",
    "degree": "°",
    "minute": "′",
    "second": "″",
    "...": "…",
    "ldots": "…",
    "cdots": "⋯",
}
OPERATORS = {
    "*": "",
    "~": r"\ ",
    "+": "+",
    "-": "-",
    "/": "/",
    ":": ":",
    "<": "<",
    ">": ">",
    "==": "=",
    "!=": r"\neq ",
    "<=": r"\leq ",
    ">=": r"\geq ",
    "!": r"\neg ",
    "|": r"\mid ",
    "&": r"\wedge ",
    "%+-%": r"\pm ",
    "%*%": r"\times ",
    "%/%": r"\div ",
    "%.%": r"\cdot ",
    "%~~%": r"\approx ",
    "%=~%": r"\cong ",
    "%==%": r"\equiv ",
    "%prop%": r"\propto ",
    "%~%": r"\sim ",
    "%in%": r"\in ",
    "%notin%": r"\notin ",
    "%subset%": r"\subset ",
    "%subseteq%": r"\subseteq ",
    "%supset%": r"\supset ",
    "%supseteq%": r"\supseteq ",
    "%<->%": r"\leftrightarrow ",
    "%->%": r"\rightarrow ",
    "%<-%": r"\leftarrow ",
    "%up%": r"\uparrow ",
    "%down%": r"\downarrow ",
    "%=>%": r"\Rightarrow ",
    "%<=%": r"\Leftarrow ",
    "%<=>%": r"\Leftrightarrow ",
}
# What a function makes of its arguments, by their number.
LAYOUTS = {
    **{(name, 1): rf"\{name}{{@0}}" for name in ("hat", "tilde", "dot", "widehat", "widetilde", "sqrt")},
    **{(name, 1): "{@0}" for name in ("displaystyle", "textstyle", "scriptstyle", "scriptscriptstyle", "{")},
    # Before 3.11, matplotlib has no \phantom.
    ("phantom", 1): r"\hspace{0.5}",
    ("ring", 1): r"\mathring{@0}",
    ("bar", 1): r"\overline{@0}",
    ("underline", 1): r"\underset{-}{@0}",
    ("abs", 1): r"\left|@0\right|",
    ("sqrt", 2): r"\sqrt[@1]{@0}",
    ("frac", 2): r"\frac{@0}{@1}",
    ("over", 2): r"\frac{@0}{@1}",
    ("atop", 2): r"\genfrac{}{}{0}{0}{@0}{@1}",
}
LARGE_OPERATORS = {"sum": "sum", "prod": "prod", "integral": "int", "union": "bigcup", "intersect": "bigcap"}
FONTS = {"plain": "", "bold": "mathbf", "italic": "mathit", "bolditalic": "mathbfit"}


@dataclass(frozen=True, eq=False)
class Expression:
    """One or several labels in R's notation for mathematics."""

    nodes: tuple[Node, ...]

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator["Expression"]:
        return (Expression((node,)) for node in self.nodes)

    def __repr__(self) -> str:
        return f"expression({', '.join(map(one_line, self.nodes))})"

    def r_value(self) -> List:
        """As a list of labels, which R code can subscript and combine."""
        return with_attrs(new_list(self), {"printer": _listed})


def _listed(labels: List) -> str:
    return repr(Expression(tuple(map(_constant, labels.cells))))


Words = str | float | Expression | Sequence[object] | None


def expression(*labels: str | Expression) -> Expression:
    """R's `expression`, for labels with mathematics. Each goes in quotes, in the notation of `?plotmath`.

    >>> from rstep import *
    >>> plot([1, 2], ylab=expression("hat(beta)[1]")).get_ylabel()
    '${\\\\hat{\\\\text{β}}}_{\\\\text{1}}$'
    """
    return Expression(
        tuple(parse_label(each) if isinstance(each, str) else _constant(each) for each in labels)
    )


def bquote(expr: str, *values: object) -> Expression:
    """R's `bquote`, for a label with computed values: each takes the place of one empty `.()`.

    >>> bquote("R^2 == .()", 0.65)
    expression(R^2 == 0.65)
    """
    remaining = list(values)

    def filled(node: Node) -> Node | None:
        if not is_call(node, "."):
            return None
        if not remaining:
            raise ArgumentError('bquote needs a value for each .(), as in bquote("R^2 == .()", r2)')
        return _constant(remaining.pop(0))

    label = _replaced(parse_label(expr), filled)
    if remaining:
        raise ArgumentError(f"bquote has {len(remaining)} more values than places marked .()")
    return Expression((label,))


def substitute(expr: str, env: Mapping[str, object]) -> Expression:
    """R's `substitute`, for a label in which some names stand for values.

    >>> substitute("lambda == best", {"best": 0.5})
    expression(lambda == 0.5)
    """

    def filled(node: Node) -> Node | None:
        return _constant(env[node.name]) if isinstance(node, Name) and node.name in env else None

    return Expression((_replaced(parse_label(expr), filled),))


def _constant(value: object) -> Node:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, Expression):
        return value.nodes[0]
    first = np.ravel(np.asarray(value))[:1].tolist()
    if first and not isinstance(first[0], str):
        return Constant(float(first[0]), format_number(first[0]))
    text = "".join(first)
    return Constant(text, quote(text))


def _replaced(node: Node, replacement: Callable[[Node], Node | None]) -> Node:
    if (found := replacement(node)) is not None:
        return found
    match node:
        case Chain():
            return replace(node, operands=[_replaced(each, replacement) for each in node.operands])
        case Unary():
            return replace(node, operand=_replaced(node.operand, replacement))
        case Group():
            return replace(node, inner=_replaced(node.inner, replacement))
        case Block(lines=[only]):
            return Block([Line(_replaced(only.node, replacement))])
        case Apply():
            target = _replaced(node.target, replacement)
            return replace(
                node, target=target, arguments=[_replaced(each, replacement) for each in node.arguments]
            )
    return node


def _literal(text: str, font: str = "") -> str:
    """Text that mathtext shows as it is."""
    pieces = []
    for i, piece in enumerate(re.split(r"([^\W_]+)", text) if font else [text]):
        if i % 2:
            pieces.append(rf"\{font}{{{piece}}}")
        elif piece:
            escaped = re.sub(r"([\\${}])", r"\\\1", re.sub(r"\s", " ", piece))
            pieces.append(rf"\text{{{escaped}}}")
    return "".join(pieces) or r"\,"


def _mathtext(node: Node, font: str = "") -> str:
    match node:
        case Name():
            return _literal(SYMBOLS.get(node.name, node.name), font)
        case Constant(value=str(text)):
            return _literal(text, font)
        case Group():
            return f"({_mathtext(node.inner, font)})"
        case Block(lines=[only]):
            return f"{{{_mathtext(only.node, font)}}}"
        case Unary():
            return f"{{{_operator(node.operator)}}}{_mathtext(node.operand, font)}"
        case Chain():
            text = _mathtext(node.operands[0], font)
            for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                right = _mathtext(operand, font)
                text = f"{{{text}}}^{{{right}}}" if operator == "^" else text + _operator(operator) + right
            return text
        case Apply(bracket="("):
            return _call(node, font)
        case Apply():
            below = ",".join(_mathtext(each, font) for each in node.arguments)
            return f"{{{_mathtext(node.target, font)}}}_{{{below}}}"
    return _literal(one_line(node), font)


def _operator(operator: str) -> str:
    return OPERATORS[operator] if operator in OPERATORS else _literal(operator)


def _call(node: Apply, font: str) -> str:
    name = node.target.name if isinstance(node.target, Name) else ""
    parts = [_mathtext(each, FONTS.get(name, font)) for each in node.arguments]
    if name in ("paste", "group", "bgroup") or name in FONTS:
        return "".join(parts) or _literal("")
    if name == "list":
        return r",\ ".join(parts)
    if (name, len(parts)) in LAYOUTS:
        return re.sub(r"@(\d)", lambda place: parts[int(place[1])], LAYOUTS[name, len(parts)])
    if name in LARGE_OPERATORS and parts:
        limits = "".join(f"{mark}{{{part}}}" for mark, part in zip("_^", parts[1:], strict=False))
        return rf"\{LARGE_OPERATORS[name]}{limits} {parts[0]}"
    listed = r",\ ".join(parts)
    return f"{_mathtext(node.target, font)}({listed})"


def each_label(labels: object) -> list[Any]:
    """One label or a vector of them, as a list."""
    if isinstance(labels, Expression | list | tuple | range):
        return list(labels)
    return np.ravel(np.array(labels, dtype=object), order="F").tolist()


def wording(*lines: object) -> tuple[str, dict[str, Any]]:
    """Labels, one a line, as matplotlib's text and the settings under which it is to be read."""
    shown = [each for line in lines if line is not None for each in each_label(line)]
    shown = [each for each in shown if not (each is None or each != each or each == "")]
    if not any(isinstance(each, Expression) for each in shown):
        return "\n".join(map(level_label, shown)), PLAIN
    return "\n".join(map(as_mathtext, shown)), MATHEMATICAL


def plain_wording(label: object) -> str | None:
    """The text of one label, or None if it is mathematics."""
    if type(label) is str or type(label) is int:
        return str(label)
    text, reading = wording([label])
    return text if reading is PLAIN else None


def as_mathtext(label: object) -> str:
    if isinstance(label, Expression):
        return f"${_mathtext(label.nodes[0])}$"
    return level_label(label).replace("$", r"\$")
