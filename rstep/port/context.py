"""What is known about the scripts as a whole, and where the translation stands in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rstep.language.names import identifier
from rstep.language.statements import Assign, For, Function, walk
from rstep.language.syntax import Chain, Constant, Name, Node
from rstep.port import constants, vocabulary
from rstep.port.data_sets import tables_in
from rstep.port.members import Members
from rstep.port.naming import Names
from rstep.port.nodes import Quoted, callee, definitions, endings, root_name
from rstep.port.nulls import Nulls
from rstep.port.scopes import Scope, assignments, function_makers, gives_function, subscripted
from rstep.port.visibility import Visibility

# After one of these, the script may have variables that it never assigns.
SOURCES_OF_VARIABLES = ("attach", "load", "data", "assign")


def _targets(nodes: Iterable[Node]) -> set[str]:
    return {name for node in nodes if isinstance(node, Assign) and (name := root_name(node.target))}


class Problem(NamedTuple):
    """A statement that was not translated."""

    line: int
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


@dataclass
class Session:
    """What code that ran earlier has left: R's names of its variables and functions, and its attached packages."""

    variables: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)


class Program:
    """The facts about explicit trees that share their variables."""

    def __init__(self, scripts: list[Node], session: Session, shadowed: set[str]) -> None:
        every = [node for script in scripts for node in walk(script)]
        quoted = [each for node in every if isinstance(node, Quoted) for each in walk(node.inner)]
        self.defined = definitions(scripts)
        self.makers = function_makers(self.defined)
        self.top = Scope(variables=session.variables | session.functions, functions=set(session.functions))
        functions = set(session.functions)
        for script in scripts:
            self.top.add(script, self.makers)
        for node in every:
            if isinstance(node, Function):
                self.top.variables |= {name for name, _ in assignments(node.body, "<<-")}
            if (
                isinstance(node, Assign)
                and isinstance(node.target, Name)
                and gives_function(node.value, self.makers)
            ):
                functions.add(node.target.name)
        self.names = Names(session.names)
        spelled = [node.name for node in [*every, *quoted] if isinstance(node, Name)]
        spelled += [name for node in every if isinstance(node, Function) for name in node.parameters]
        spelled += [node.variable for node in every if isinstance(node, For)]
        self.names.declare(spelled, functions, shadowed)
        self.operands = subscripted(scripts)
        self.constants = constants.Constants(scripts, self.operands, self._library_constants(set(spelled)))
        self.operands |= {
            each.name
            for node in every
            if isinstance(node, Chain)
            for each in node.operands
            if isinstance(each, Name)
        }
        self.operands |= {name for node in every for name in tables_in(node)}
        # A variable that is assigned a bare name or a choice of names may hold a function.
        self.aliases = {
            node.target.name
            for node in every
            if isinstance(node, Assign) and isinstance(node.target, Name)
            if any(
                isinstance(each, Name) and vocabulary.is_function(each.name) for each in endings(node.value)
            )
        }
        self.visibility = Visibility(self.defined)
        self.called = {callee(node) for node in every}
        self.texts = {
            node.value for node in every if isinstance(node, Constant) and isinstance(node.value, str)
        }
        self.assigned_later = self.top.variables - session.variables - session.functions
        self.members = Members(every)
        self.has_unseen_variables = not self.called.isdisjoint(SOURCES_OF_VARIABLES)
        self.nulls = Nulls(every, self.defined, self.members)
        assigning = [node for node in every if isinstance(node, Assign)]
        self.edited = _targets(node for node in assigning if not isinstance(node.target, Name))
        self.outer_targets = _targets(node for node in assigning if node.operator == "<<-")

    def changed_by(self, node: Node) -> set[str]:
        """The variables that evaluating `node` may assign."""
        inside = list(walk(node))
        calls_own = any(isinstance(each, Name) and each.name in self.defined for each in inside)
        return _targets(inside) | (self.outer_targets if calls_own else set())

    def reach(self, statement: Node) -> None:
        """Notes that the translation has come to this top-level statement."""
        targets = (
            node.target for node in walk(statement) if isinstance(node, Assign) and node.operator == "<<-"
        )
        self.assigned_later -= {*map(root_name, targets), *(name for name, _ in assignments(statement))}

    @staticmethod
    def _library_constants(used: set[str]) -> dict[str, constants.Possible]:
        found = {"T": constants.of(True), "F": constants.of(False)}
        for name in used:
            if isinstance(value := vocabulary.offered(identifier(name)), float | int | str):
                found[name] = constants.of(value)
        return found


@dataclass
class Position:
    """The Python function that is being written. `declarations` are its `global` and `nonlocal` lines."""

    scope: Scope
    is_top: bool = False
    # Whether R's `return` may stand here, and whether a hidden result must say so itself.
    can_return: bool = True
    marks_hidden: bool = False
    # Whether it is a delayed argument, whose assignments belong to the code around it.
    shares: bool = False
    last_promises: list[Node] = field(default_factory=list)
    loops: int = 0
    declarations: dict[str, str] = field(default_factory=dict)
