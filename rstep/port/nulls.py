"""Where a script may meet NULL. That is Python's None, which takes no subscript."""

from rstep.language.statements import Assign, Block, For, Function, If, Switch
from rstep.language.syntax import Apply, Constant, Group, Member, Name, Node
from rstep.port import vocabulary
from rstep.port.members import Members
from rstep.port.nodes import callee, endings, matched, results
from rstep.port.scopes import Scope

# They give NULL for a value that lacks what they ask for.
ATTRIBUTES = vocabulary.words(
    "names dim dimnames colnames rownames row.names levels attr attributes oldClass weights"
)
# They give NULL for NULL.
PASSING = vocabulary.words("c rev unique unlist unname sort head tail invisible")
# A NULL that passes through more assignments and calls than this, against the script's order, is not followed.
MOST_ROUNDS = 10


class Nulls:
    """The names of what may be NULL, or hold it as an element, at any place in the scripts."""

    def __init__(self, nodes: list[Node], defined: dict[str, list[Function]], members: Members) -> None:
        self.defined = defined
        self.members = members
        self.functions = set(ATTRIBUTES.difference(defined))
        self.variables: set[str] = set()
        self.parameters: set[str] = set()
        self.holders: set[str] = set()
        for _ in range(MOST_ROUNDS):
            known = self._count()
            for node in nodes:
                self._learn(node)
            if self._count() == known:
                break

    def _count(self) -> int:
        return sum(map(len, (self.functions, self.variables, self.parameters, self.holders)))

    def _learn(self, node: Node) -> None:
        match node:
            case Assign(target=Name(name=name), value=Function() as function):
                if any(map(self.may_be, results(function))):
                    self.functions.add(name)
            case Assign(target=Name(name=name)):
                if self.may_be(node.value):
                    self.variables.add(name)
                if self._may_hold(node.value):
                    self.holders.add(name)
            case For() if self._may_hold(node.sequence):
                self.variables.add(node.variable)
            case Function():
                self.parameters.update(
                    name for name, default in node.parameters.items() if default and self.may_be(default)
                )
            case Apply(arguments=[items, Function() as function, *_]) if self._may_hold(items):
                self.parameters.update(list(function.parameters)[:1])
            case Apply() if callee(node) in self.defined and any(map(self.may_be, node.arguments)):
                for function in self.defined[callee(node)]:
                    places = matched(node, list(function.parameters))
                    self.parameters.update(
                        name for name in places if self.may_be(node.arguments[places[name]])
                    )

    def may_be(self, node: Node | None, scope: Scope | None = None) -> bool:
        """Whether `node` may be NULL. A name is an argument if `scope` says so."""
        match node:
            case None | Constant(text="NULL") | Block(lines=[]):
                return True
            case Name(name=name):
                owner = scope and scope.owner(name)
                is_argument = owner is not None and name in owner.parameters
                return name in self.variables or (is_argument and name in self.parameters)
            case Assign():
                return self.may_be(node.value, scope)
            case Group():
                return self.may_be(node.inner, scope)
            case Block() | If() | Switch():
                return any(self.may_be(end, scope) for end in endings(node))
            case Member():
                return (
                    self.members.may_lack(node)
                    or self._may_hold(node.owner)
                    or self.may_be(node.owner, scope)
                )
            case Apply(bracket="(") if callee(node) in PASSING:
                return all(self.may_be(each, scope) for each in node.arguments)
            case Apply(bracket="("):
                return callee(node) in self.functions
            case Apply():
                return (node.bracket == "[[" and self._may_hold(node.target)) or self.may_be(
                    node.target, scope
                )
        return False

    def _may_hold(self, node: Node) -> bool:
        match node:
            case Name():
                return node.name in self.holders
            case Apply() if callee(node) == "list":
                return any(map(self.may_be, node.arguments))
        return False
