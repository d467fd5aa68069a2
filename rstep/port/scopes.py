"""Which variables each function has, and which it reads before it assigns them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rstep.language.statements import Assign, For, Function, If, Switch, While, parts, walk
from rstep.language.syntax import Apply, Member, Name, Node
from rstep.port import vocabulary
from rstep.port.nodes import Helper, Lazy, callee, results, root_name, ungrouped


def is_shared(node: Node) -> bool:
    return isinstance(node, Lazy) and node.shares


def own_nodes(node: Node) -> Iterator[Node]:
    """`node` and what it holds, as far as it has the same variables."""
    for each in walk(node, into_functions=False):
        yield each
        if isinstance(each, Lazy) and each.shares:
            yield from own_nodes(each.body)


def assignments(node: Node, operator: str = "<-") -> Iterator[tuple[str, Node | None]]:
    """The variables that `node` assigns, each with its value if it is assigned whole."""
    for each in own_nodes(node):
        if isinstance(each, For) and operator == "<-":
            yield each.variable, None
        elif isinstance(each, Assign) and each.operator == operator and (name := root_name(each.target)):
            yield name, each.value if isinstance(each.target, Name) else None


def function_makers(defined: dict[str, list[Function]]) -> set[str]:
    """R's functions and the script's that return a function."""
    return set(vocabulary.FACTORIES) | {
        name
        for name, functions in defined.items()
        if any(isinstance(result, Function) for function in functions for result in results(function))
    }


def gives_function(value: Node | None, makers: set[str]) -> bool:
    """Whether this value is sure to be a function."""
    if value is None:
        return False
    value = ungrouped(value)
    if isinstance(value, Helper):
        return vocabulary.is_function(value.name)
    return isinstance(value, Function) or callee(value) in makers


@dataclass(eq=False)
class Scope:
    """The variables of the script, or of one function. Among them, `functions` hold functions."""

    parent: "Scope | None" = None
    parameters: dict[str, Node | None] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    masked: bool = False
    early_reads: list["Read"] = field(default_factory=list)
    # The Python names that the function's own lines bind, and those that its inner functions bind for it.
    assigned_here: set[str] = field(default_factory=set)
    assigned_inside: set[str] = field(default_factory=set)

    def add(self, body: Node, makers: set[str]) -> None:
        for name, value in assignments(body):
            self.variables.add(name)
            if gives_function(value, makers):
                self.functions.add(name)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def owner(self, name: str) -> "Scope | None":
        return next((each for each in self.outwards() if name in each.variables), None)

    def is_unsettled(self, name: str) -> bool:
        """Whether an inner `<<-` may run before this function assigns the variable, and so reach one further out."""
        is_early = any(read.is_target and read.name == name for read in self.early_reads)
        return is_early and self.parent is not None and self.parent.owner(name) is not None

    @property
    def has_columns(self) -> bool:
        """Whether a name here may be a column of `with`'s data."""
        return any(each.masked for each in self.outwards())


def function_scope(function: Function, parent: Scope, makers: set[str]) -> Scope:
    masked = isinstance(function, Lazy) and function.masked
    scope = Scope(parent, function.parameters, set(function.parameters), masked=masked)
    scope.add(function.body, makers)
    scope.early_reads = Reads(set(function.parameters)).of(function.body)
    return scope


class Read(NamedTuple):
    """A variable that is read where it may have no value yet. If `surely`, it has none."""

    name: str
    surely: bool
    in_mask: bool = False
    # Whether `<<-` looks for it.
    is_target: bool = False


class Reads:
    """Follows the order of evaluation. `assigned` holds the variables that have a value on every path so far."""

    def __init__(self, assigned: set[str]) -> None:
        self.maybe = set(assigned)
        # In the order of assignment, so that a branch's can be taken back.
        self.assigned = dict.fromkeys(assigned)
        self.found: list[Read] = []

    def of(self, node: Node) -> list[Read]:
        self.found = []
        self.visit(node)
        return self.found

    def visit(self, node: Node) -> None:
        match node:
            case Name():
                self.read(Read(node.name, True))
            case Apply(bracket="(", target=Name()):
                for argument in node.arguments:
                    self.visit(argument)
            case Assign():
                self.visit(node.value)
                if not isinstance(node.target, Name):
                    self.visit(node.target)
                if node.operator == "<-" and (name := root_name(node.target)):
                    self.assign(name)
                elif name := root_name(node.target):
                    self.read(Read(name, False, is_target=True))
            case Lazy(shares=True):
                self.perhaps(node.body)
            case Function():
                is_run = isinstance(node, Lazy)
                masked = isinstance(node, Lazy) and node.masked
                for read in Reads(set(node.parameters)).of(node.body):
                    self.read(read._replace(surely=is_run and read.surely, in_mask=masked or read.in_mask))
            case If():
                self.visit(node.condition)
                for name in self.perhaps(node.then) & self.perhaps(node.otherwise):
                    self.assign(name)
            case Switch():
                self.visit(node.subject)
                for _, body in node.cases:
                    self.perhaps(body)
            case For():
                self.visit(node.sequence)
                self.assign(node.variable)
                self.perhaps(node.body)
            case While():
                self.perhaps(node.condition)
                self.perhaps(node.body)
            case _:
                for part in parts(node):
                    self.visit(part)

    def read(self, read: Read) -> None:
        if read.name not in self.assigned:
            self.found.append(read._replace(surely=read.surely and read.name not in self.maybe))

    def assign(self, name: str) -> None:
        self.assigned[name] = None
        self.maybe.add(name)

    def perhaps(self, node: Node | None) -> set[str]:
        """Visits code that may not run, and gives the variables that it would be the first to assign."""
        before = len(self.assigned)
        if node is not None:
            self.visit(node)
        return {self.assigned.popitem()[0] for _ in range(len(self.assigned) - before)}


def subscripted(scripts: list[Node]) -> set[str]:
    """The variables that stand before a bracket or a `$`."""
    found = set()
    for node in (each for script in scripts for each in walk(script)):
        match node:
            case Apply(bracket="[" | "[[", target=Name(name=name)) | Member(owner=Name(name=name)):
                found.add(name)
    return found
