"""A formula and its terms, in R's order. patsy's algebra expands the crossings."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any

from patsy import desc
from patsy.parse_formula import ParseNode

from rstep.base.values import integers, texts
from rstep.display.report import Report
from rstep.errors import FormulaError, warn
from rstep.language.caller import ABSENT, Caller
from rstep.language.deparse import one_line, wrapped
from rstep.language.parse import parse
from rstep.language.syntax import (
    ONE,
    Apply,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Unary,
    children,
    error_at,
    is_call,
    names_in,
    replace_dot,
    total,
)

MAX_TERMS = 20_000
# A loop parses the same short text once, and writes out its `.` once for the same columns.
LONGEST_KEPT = 2000
MOST_KEPT_COLUMNS = 200
MAX_EXPANSION = 10 * MAX_TERMS

# The labels of the variables that a term multiplies.
Term = tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Formula(Report):
    """What `formula(fit)` returns. It prints as in R, and is accepted wherever a formula's text is.

    As in R, its names mean what they mean where it was made: that is the `caller` of `as_formula`, or the
    `variables` that a fit has kept.
    """

    response: Node | None
    right: Node
    variables: Mapping[str, object] = field(default_factory=dict)
    caller: Caller | None = None

    description = "a formula"

    def __reduce__(self) -> tuple[type, tuple[Node | None, Node, dict[str, object]]]:
        own = self.own_variables(local_only=True)
        return Formula, (self.response, self.right, own)

    def made_here(self) -> "Formula":
        """The formula, with the user's current code as the place of its names unless it has one."""
        return self if self.caller or self.variables else Formula(self.response, self.right, caller=Caller())

    def bare(self) -> "Formula":
        return Formula(self.response, self.right) if self.caller or self.variables else self

    def own_variables(self, local_only: bool = False) -> dict[str, object]:
        """The values of the formula's names where it was made, with `()` after the names of functions."""
        found = dict(self.variables)
        if self.caller is not None:
            caller = self.caller.again()
            for name in {*names_in(self.node), *functions_in(self.node)}:
                if not local_only or caller.is_local(name):
                    value = caller.variable(name)
                    if callable(value) and (caller.defines(value) or caller.is_local(name)):
                        found[name + "()"] = value
                    elif value is not ABSENT and not callable(value) and not isinstance(value, ModuleType):
                        found[name] = value
        return found

    @cached_property
    def expansion(self) -> "tuple[Terms, bool]":
        """The terms, and whether the response was among them."""
        algebra = Algebra()
        response = None if self.response is None else algebra.variable(self.response)
        terms = algebra.expand(self.right, True)
        offsets = tuple(label for label, node in algebra.variables.items() if is_call(node, "offset"))
        kept = [term for term in terms if term != (response,) and not any(o in term for o in offsets)]
        ordered = tuple(in_order_of_mention(kept, algebra.variables))
        formula = Formula(self.response, self.right)
        return Terms(formula, algebra.variables, response, ordered, algebra.intercept, offsets), (
            response,
        ) in terms

    @cached_property
    def has_dot(self) -> bool:
        return "." in names_in(self.right)

    @property
    def node(self) -> Node:
        return Unary("~", self.right) if self.response is None else Chain([self.response, self.right], ["~"])

    def __repr__(self) -> str:
        return wrapped(self.node)

    def __str__(self) -> str:
        return one_line(self.node)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula | str) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def updated(self, change: "Formula") -> "Formula":
        """`change`, with each `.` standing for the same side of this formula."""
        old = self.response
        response = old if change.response is None else change.response
        if old is not None and change.response is not None:
            response = replace_dot(change.response, lambda: old, in_calls=True)
        right = replace_dot(change.right, lambda: self.right, in_calls=True)
        return Formula(response, right, {**self.variables, **change.variables}, change.caller or self.caller)


def warn_of_idle_powers(node: Node) -> None:
    """Among terms `^` crosses, so `x^2` is x. Call this on what the user wrote, before `.` is replaced."""
    match node:
        case Chain(operators=["^"], operands=[Name() | Apply() as base, Constant()]) if one_line(base) != ".":
            text = one_line(node)[:80]
            warn(f"in a formula {text} is just {one_line(base)[:80]}; for the power, write I({text})")
        case Chain() if set(node.operators) <= {"+", "-", "*", "/", ":"}:
            for operand in node.operands:
                warn_of_idle_powers(operand)
        case Group():
            warn_of_idle_powers(node.inner)


def functions_in(node: Node) -> Iterator[str]:
    """The names of the functions that an expression calls."""
    if isinstance(node, Apply) and node.bracket == "(" and isinstance(node.target, Name):
        yield node.target.name
    for child in children(node):
        yield from functions_in(child)


def read_formula(formula: object) -> Formula:
    """The formula that a text, a Formula or a fit stands for."""
    if isinstance(formula, Formula):
        return formula
    if not isinstance(formula, str):
        terms = formula if isinstance(formula, Terms) else getattr(formula, "terms", None)
        if isinstance(terms, Terms):
            own = terms.own_variables if terms.origin is None else terms.origin.source.local_variables
            return replace(terms.formula, variables=own) if own else terms.formula
        raise FormulaError(f'a formula is text in quotes, such as "y ~ x", not a {type(formula).__name__}')
    return _parsed(formula) if len(formula) <= LONGEST_KEPT else _parsed.__wrapped__(formula)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Formula:
    match node := parse(text):
        case Chain(operators=["~"], operands=[response, right]):
            return Formula(response, right)
        case Unary(operator="~"):
            return Formula(None, node.operand)
    raise error_at(node.place, 'a formula needs exactly one ~, as in "y ~ x" or "~ x"')


def formula_of_columns(names: Sequence[str]) -> Formula:
    """R's formula of a data frame: the first column against the others."""
    if not names:
        raise FormulaError("a data frame without columns gives no formula")
    first, *others = map(Name, names)
    return Formula(first, total([*others])) if others else Formula(None, first)


@dataclass(frozen=True, eq=False, repr=False)
class Terms:
    """`formula` has `.` written out. `variables` maps labels to expressions, in order of first mention.

    The terms that a fit hands out have its model frame as their `origin`, with its levels and learned transforms.
    """

    formula: Formula
    variables: dict[str, Node]
    response: str | None
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[str, ...]
    origin: Any = None
    # The values of the formula's names where it was made, if it knows that place.
    own_variables: Mapping[str, object] = field(default_factory=dict)

    @property
    def term_labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    @property
    def r_attributes(self) -> dict[str, object]:
        """What `attr(terms, ...)` reads in rstep.r."""
        return {
            "term.labels": texts(self.term_labels),
            "order": integers([len(term) for term in self.terms]),
            "intercept": integers(self.intercept),
            "response": integers(self.response is not None),
            "class": ("terms", "formula"),
        }

    def __repr__(self) -> str:
        return repr(self.formula)

    def with_terms(self, terms: Iterable[Term], variables: dict[str, Node] | None = None) -> "Terms":
        """The same response, intercept and offsets with other terms, written out as R's `update` does."""
        known = self.variables | (variables or {})
        parts = [
            Chain([known[label] for label in term], [":"] * (len(term) - 1)) if term[1:] else known[term[0]]
            for term in sorted(terms, key=len)
        ]
        right = total(parts + [known[label] for label in self.offsets] or [ONE])
        if not self.intercept:
            right = Chain([right, ONE], ["-"])
        return read_terms(Formula(self.formula.response, right))

    def simplified(self) -> "Terms":
        return replace(self.with_terms(self.terms), own_variables=self.own_variables)


def in_order_of_mention(terms: Iterable[Term], mentioned: Iterable[str]) -> list[Term]:
    """Terms by degree, and the variables within each as they were first mentioned."""
    rank = {label: i for i, label in enumerate(dict.fromkeys(mentioned))}
    return [tuple(sorted(t, key=rank.__getitem__)) if len(t) > 1 else t for t in sorted(terms, key=len)]


def read_terms(formula: Formula, columns: Callable[[], Sequence[str]] | None = None) -> Terms:
    """Expand `formula`; `.` stands for those of `columns()` that the response does not use."""
    own = formula.own_variables()
    if columns is not None and formula.has_dot:
        names = tuple(columns())
        written_out = _without_dot if len(names) <= MOST_KEPT_COLUMNS else _without_dot.__wrapped__
        formula = written_out(formula.response, formula.right, names)
    terms, repeats_response = formula.expansion
    if repeats_response:
        warn(f"the response {terms.response} is also on the right-hand side, and was dropped from it")
    return replace(terms, own_variables=own) if own else terms


@lru_cache(maxsize=64)
def _without_dot(response: Node | None, right: Node, columns: tuple[str, ...]) -> Formula:
    used = set() if response is None else set(names_in(response))
    others = total([Name(name) for name in columns if name not in used] or [ONE])
    return Formula(response, replace_dot(right, lambda: others, in_calls=False))


class Algebra:
    """Expands a right-hand side. Sums are done here, because patsy's are recursive and quadratic."""

    def __init__(self) -> None:
        self.variables: dict[str, Node] = {}
        self.intercept = True
        self.work = 0

    def variable(self, node: Node) -> str:
        label = one_line(node)
        self.variables.setdefault(label, node)
        return label

    def expand(self, node: Node, positive: bool) -> list[Term]:
        """`positive` is False under an odd number of minus signs, where 0 and 1 swap their meanings."""
        match node:
            case Name(name="."):
                raise error_at(node.place, "`.` stands for the other columns of data=, which is not given")
            case Group():
                return self.expand(node.inner, positive)
            case Constant():
                if node.value not in (0, 1, None):
                    hint = "write the name without quotes" if isinstance(node.value, str) else "use I(...)"
                    raise error_at(node.place, f"only 0 and 1 can be constant terms; {hint}")
                if node.value is not None:
                    self.intercept = bool(node.value) == positive
                return []
            case Unary(operator="+"):
                return self.expand(node.operand, positive)
            case Unary(operator="-"):
                self.expand(node.operand, not positive)
                return []
            case Chain(operators=["+" | "-", *_]):
                return self.sum(node, positive)
            case Chain(operators=["^"]):
                return self.power(node, positive)
            case Chain() if set(node.operators) <= {"*", "/", ":", "%in%"}:
                terms = self.expand(node.operands[0], positive)
                for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                    terms = self.cross(operator, terms, self.expand(operand, positive), node)
                return terms
            case Chain(operators=["|" | "~", *_]) | Unary(operator="~"):
                raise error_at(node.place, "| and ~ cannot join terms; for a logical term use I(...)")
        # In parentheses a comparison keeps its meaning when the formula is written out again.
        label = self.variable(node)
        if isinstance(node, Chain | Unary):
            self.variables[label] = Group(node, place=node.place)
        return [(label,)]

    def sum(self, node: Chain, positive: bool) -> list[Term]:
        found: dict[frozenset[str], Term] = {}
        for operator, operand in zip(["+", *node.operators], node.operands, strict=True):
            terms = self.expand(operand, positive == (operator == "+"))
            for term in terms:
                if operator == "+":
                    found.setdefault(frozenset(term), term)
                else:
                    found.pop(frozenset(term), None)
            self.check_size(len(found), len(terms), node)
        return list(found.values())

    def power(self, node: Chain, positive: bool) -> list[Term]:
        base, exponent = node.operands
        order = exponent.value if isinstance(exponent, Constant) else None
        if not isinstance(order, float) or order < 1 or not order.is_integer():
            raise error_at(
                exponent.place, "terms can be crossed to a whole order only; for a power use I(...)"
            )
        terms = crossed = self.expand(base, positive)
        order = min(int(order), len({label for term in terms for label in term}))
        if all(len(term) == 1 for term in terms):
            self.check_size(sum(math.comb(len(terms), k + 1) for k in range(min(order, 20))), 0, node)
        for _ in range(order - 1):
            crossed = self.cross(":", terms, crossed, node, repeats=True)
        return crossed

    def cross(
        self, operator: str, left: list[Term], right: list[Term], node: Node, repeats: bool = False
    ) -> list[Term]:
        if operator == "%in%":
            operator = ":"
            right = [tuple(label for term in right for label in term)]
        if not left:
            return []
        pairs = len(right) * (1 if operator == "/" else len(left))
        longest = max(map(len, left)) + max(map(len, right), default=0)
        self.check_size(0 if repeats else pairs, pairs * (1 + longest // 20), node)
        if operator == ":" and len(left) == len(right) == 1:
            # A formula that is written out has thousands of these, in which there is nothing to expand.
            return [tuple(dict.fromkeys(left[0] + right[0]))]
        sides = [ParseNode("TERMS", terms, [], None) for terms in (left, right)]
        result = CROSSING.eval(ParseNode(operator, None, sides, None))
        self.check_size(len(result.terms), 0, node)
        return [term.factors for term in result.terms]

    def check_size(self, terms: int, work: int, node: Node) -> None:
        self.work += work
        if terms > MAX_TERMS or self.work > MAX_EXPANSION:
            raise error_at(node.place, f"this expands to too many terms; the limit is {MAX_TERMS:,}")


def _given_terms(_: desc.Evaluator, node: ParseNode) -> desc.IntermediateExpr:
    return desc.IntermediateExpr(False, None, False, [desc.Term(term) for term in node.token])


CROSSING = desc.Evaluator()
CROSSING.add_op("TERMS", 0, _given_terms)
