"""Makes R's lazy and special forms explicit in the tree, so that later steps see only values and functions."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from rstep.io.shipped import shipped_names
from rstep.language.statements import Assign, Block, For, Function, If, While, parts, walk
from rstep.language.syntax import EMPTY, Apply, Chain, Constant, Group, Member, Name, Node, Unary, is_call
from rstep.port import vocabulary
from rstep.port.code import OPERATORS
from rstep.port.defaults import with_lazy_defaults
from rstep.port.draws import Draws
from rstep.port.nodes import (
    Helper,
    Lazy,
    Quoted,
    Refused,
    Remark,
    callee,
    helper_call,
    matched,
    text,
    ungrouped,
)
from rstep.port.pipes import PIPES, unpiped

IN_DATA = ("weights", "subset", "offset")
PER_POINT = ("col", "bg", "pch", "cex", "lwd", "lty", "labels")
EXTRACTORS = {"[": "[", "[[": "[[", "$": "[["}


def is_formula(node: Node) -> bool:
    node = ungrouped(node)
    return (isinstance(node, Chain) and node.operators[0] == "~") or (
        isinstance(node, Unary) and node.operator == "~"
    )


def word(node: Node) -> str | None:
    """What `library(x)` and `library("x")` both name."""
    match node:
        case Name(name=name) | Constant(value=str(name)):
            return name
    return None


def search_path(packages: list[str], name: str) -> dict[str, Node]:
    """The argument that tells `dataset` where to look for this name."""
    skipped = (
        vocabulary.WITHOUT_DATA - {"ggplot2"} if name in vocabulary.GGPLOT_DATA else vocabulary.WITHOUT_DATA
    )
    found = [text(each) for each in reversed(packages) if each not in skipped]
    if not found:
        return {}
    return {"package": Apply(EMPTY, [*found], [None] * len(found), "[")}


class Rewriter(ABC):
    """`packages` are those attached so far, and `own` the functions that the script or the notebook defines."""

    def __init__(self, scripts: list[Block], own: set[str], packages: list[str]) -> None:
        every = [node for script in scripts for node in walk(script)]
        assignments = [node for node in every if isinstance(node, Assign)]
        self.own = own | {word(each.target) or "" for each in assignments if isinstance(each.value, Function)}
        self.mentions = Counter(node.name for node in every if isinstance(node, Name))
        self.packages = packages
        self.draws = Draws([*scripts])
        self.shipped = shipped_names()
        self.has_loaded = False
        # How many functions, or other code with variables of its own, lie around the node in hand.
        self.depth = 0
        self.shadowed: set[str] = set()
        self.forms = self.special_forms()

    @abstractmethod
    def special_forms(self) -> dict[str, Callable[[Apply], Node]]: ...

    def __call__(self, node: Node) -> Node:
        if node in self.draws.delayed:
            self.draws.delayed.remove(node)
            return helper_call("later", [self.lazy(node, shares=True)], node.place)
        if not isinstance(node, Group) and is_formula(node):
            return Quoted(node, True, place=node.place)
        match node:
            case Chain() if any(each in PIPES for each in node.operators):
                return self(unpiped(node))
            case Chain(operators=["%||%"], operands=[Name() | Member() as first, second]) if (
                "%||%" not in self.own
            ):
                is_null = Apply(Helper("is.null"), [first], [None])
                return self(Group(If(is_null, second, first, place=node.place), place=node.place))
            case Chain():
                return replace(node, operands=[self(each) for each in node.operands])
            case Unary(operator="?"):
                return Remark(place=node.place)
            case Unary():
                return replace(node, operand=self(node.operand))
            case Group():
                return replace(node, inner=self(node.inner))
            case Member(operator="::"):
                return self.from_package(node)
            case Member():
                return replace(node, owner=self(node.owner))
            case Apply(bracket="("):
                return self.call(node)
            case Apply():
                return self.plain(node)
            case Assign():
                return self.assignment(node)
            case Block():
                return replace(node, lines=[replace(line, node=self(line.node)) for line in node.lines])
            case Function():
                return self.function(node)
            case If():
                condition = self(node.condition)
                return If(
                    condition, self(node.then), node.otherwise and self(node.otherwise), place=node.place
                )
            case For():
                return replace(node, sequence=self(node.sequence), body=self(node.body))
            case While():
                return While(node.condition and self(node.condition), self(node.body), place=node.place)
        return node

    def assignment(self, node: Assign) -> Node:
        if node.operator == ":=":
            return Refused("data.table's := is not translated", place=node.place)
        if isinstance(node.value, Function) and (name := word(node.target)):
            for each in walk(node.value.body, into_functions=False):
                if isinstance(each, Apply) and is_call(each, "Recall"):
                    each.target = Name(name)
        return replace(node, target=self.target(node.target), value=self(node.value))

    def target(self, node: Node) -> Node:
        match node:
            case Constant(value=str(name)):
                return Name(name, place=node.place)
            case Apply(bracket="(", arguments=[first, *others]):
                function = Name(node.target.name) if isinstance(node.target, Member) else node.target
                return replace(node, target=function, arguments=[self.target(first), *map(self, others)])
        return self(node)

    def function(self, node: Function) -> Node:
        body = (
            node.body.lines[0].node
            if isinstance(node.body, Block) and len(node.body.lines) == 1
            else node.body
        )
        if isinstance(body, Apply) and is_call(body, "UseMethod") and body.arguments:
            return helper_call("generic", body.arguments[:1], node.place)
        node = with_lazy_defaults(node, self.draws)
        defaults = {name: default and self(default) for name, default in node.parameters.items()}
        return replace(node, parameters=defaults, body=self.inner(node.body))

    def inner(self, body: Node) -> Node:
        self.depth += 1
        body = self(body)
        self.depth -= 1
        return body

    def from_package(self, node: Member, is_called: bool = False) -> Node:
        package = word(node.owner) or ""
        is_offered = vocabulary.is_function(node.name) or vocabulary.is_constant(node.name)
        if package in vocabulary.PACKAGES and is_offered:
            if node.name in self.own:
                self.shadowed.add(node.name)
            elif is_called:
                return Name(node.name, place=node.place)
            return Helper(node.name, place=node.place)
        if is_called or (vocabulary.is_function(node.name) and package in vocabulary.WITHOUT_DATA):
            return Refused(f"rstep has no {package}::{node.name}()", place=node.place)
        return helper_call("dataset", [text(node.name)], node.place, package=text(package))

    def call(self, call: Apply) -> Node:
        while call.arguments and call.arguments[-1] is EMPTY and not is_call(call, "switch"):
            call = replace(call, arguments=call.arguments[:-1], names=call.names[:-1])
        match call.target:
            case Member(
                operator="$", owner=Name(name="opts_chunk") | Member(name="opts_chunk" | "opts_knit")
            ):
                return Remark(place=call.place)
            case Member(operator="::", name=name) if name in (*vocabulary.HOUSEKEEPING, "read_csv"):
                return self.call(replace(call, target=Name(name)))
            case Member(operator="::") as member:
                call = replace(call, target=self.from_package(member, is_called=True))
            case Name(name=name) if name in vocabulary.DPLYR_VERBS and name not in self.own:
                rivals = [each for each in self.packages if each in ("dplyr", "tidyverse", "MASS")]
                if set(rivals) - {"MASS"} and (name != "select" or rivals[-1] != "MASS"):
                    return Refused(f"rstep has no dplyr::{name}()", place=call.place)
        name = callee(call)
        if name not in self.own and (generic := vocabulary.generic_for(name)):
            return self.call(replace(call, target=Name(generic)))
        if name in self.own or isinstance(call.target, Helper):
            return self.plain(call)
        if name in vocabulary.SHELL_CALLS:
            return Refused("shell calls are not translated", place=call.place)
        if name in OPERATORS and len(call.arguments) == 2:
            return Group(self(Chain(call.arguments, [name], place=call.place)), place=call.place)
        if name in self.forms:
            return self.forms[name](call)
        return self.ordinary(call)

    def plain(self, call: Apply) -> Apply:
        return self.rewritten(call, {})

    def rewritten(self, call: Apply, special: dict[int, Node]) -> Apply:
        """`call` with the `special` arguments in their positions, and the others as values."""
        arguments = [special[i] if i in special else self(each) for i, each in enumerate(call.arguments)]
        return replace(call, target=self(call.target), arguments=arguments)

    def ordinary(self, call: Apply) -> Node:
        name = callee(call)
        special: dict[int, Node] = {}
        is_model = name == "update" or vocabulary.parameters(name)[:1] == ["formula"]
        has_formula = vocabulary.is_function(name) and any(map(is_formula, call.arguments))
        draws = name in vocabulary.DRAWING
        data = matched(call, ["x", "data"]).get("data")
        table = None if data is None else call.arguments[data]
        function_at = function_position(call)
        for i, (key, argument) in enumerate(zip(call.names, call.arguments, strict=True)):
            if i == function_at and (function := self.named_function(argument)):
                special[i] = function
            elif draws and callee(argument) in ("quote", "substitute") and isinstance(argument, Apply):
                label = replace(
                    argument, target=Helper("expression" if is_call(argument, "quote") else "substitute")
                )
                special[i] = self.rewritten(label, dict(enumerate(map(Quoted, argument.arguments[:1]))))
            elif name in vocabulary.FAMILIES and getattr(argument, "name", "") in vocabulary.LINKS:
                special[i] = helper_call("as_name", [text(word(argument) or "")])
            elif key is None or isinstance(argument, Constant):
                continue
            elif (is_model or has_formula) and key != "sub" and len(key) > 2 and _starts(key, IN_DATA):
                special[i] = Quoted(argument, place=argument.place)
            elif draws and key in ("panel.first", "panel.last"):
                special[i] = self.lazy(argument, shares=True)
            elif draws and has_formula and table and key in PER_POINT and _has_variables(argument):
                if isinstance(table, Name):
                    special[i] = helper_call("with", [table, self.lazy(argument, masked=True)])
                else:
                    special[i] = Quoted(argument, place=argument.place)
        return self.rewritten(call, special)

    def named_function(self, node: Node) -> Node | None:
        """The function that a string or an operator in backticks stands for."""
        name = word(node)
        pair: list[Node] = [Name("a"), Name("b")]
        if name in OPERATORS and name is not None:
            return text(name)
        if name in EXTRACTORS:
            return Function({"a": None, "b": None}, Apply(pair[0], pair[1:], [None], EXTRACTORS[name or ""]))
        if name and isinstance(node, Constant) and (name in self.own or vocabulary.is_function(name)):
            return Name(name, place=node.place)
        return None

    def lazy(self, node: Node, masked: bool = False, shares: bool = False) -> Node:
        return Lazy({}, self(node) if shares else self.inner(node), masked, shares, place=node.place)


def function_position(call: Apply) -> int | None:
    """Where the call gives the argument that R takes to be a function."""
    position = vocabulary.FUNCTION_POSITIONS.get(callee(call))
    if position is None:
        return None
    parameters = [each.rstrip("_").replace("_", ".") for each in vocabulary.parameters(callee(call))]
    if position >= len(parameters):
        named = [i for i, name in enumerate(call.names) if name in vocabulary.FUNCTION_ARGUMENTS]
        unnamed = [i for i, name in enumerate(call.names) if name is None]
        return next(iter(named or unnamed[position : position + 1] or unnamed[-1:]), None)
    return matched(call, parameters).get(parameters[position])


def _starts(start: str, names: tuple[str, ...]) -> bool:
    return any(name.startswith(start) for name in names)


def _has_variables(node: Node) -> bool:
    if isinstance(node, Apply) and node.bracket == "(":
        return any(map(_has_variables, node.arguments))
    return isinstance(node, Name) or any(map(_has_variables, parts(node)))
