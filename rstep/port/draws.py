"""Keeps random numbers in R's order.

R evaluates an argument when the function first uses it. In `f(runif(5))`, the draws may therefore come after those
that f makes itself. Where the order would change, the argument is passed unevaluated.
"""

from collections import defaultdict
from collections.abc import Iterator

from rstep.language.statements import Function, parts, walk
from rstep.language.syntax import Apply, Name, Node
from rstep.port import vocabulary
from rstep.port.nodes import callee, definitions, matched

# Among the events of a function's body, this stands for a draw of its own.
DRAW = ""


def _functions_used(node: Node) -> list[str]:
    """The name that `node` calls, and the names that it passes, which may be functions too."""
    if not isinstance(node, Apply):
        return []
    passed = [each.name for each in node.arguments if isinstance(each, Name)]
    return [name for name in (callee(node), *passed) if name]


class Draws:
    """`late` has the parameters of each function that some call passes unevaluated, and `delayed` those arguments."""

    def __init__(self, scripts: list[Node]) -> None:
        self.defined = definitions(scripts)
        self.drawing: set[str] = set()
        self._find_drawing()
        # Filled in for the functions that are given a draw.
        self.orders: dict[Function, list[str] | None] = {}
        self.late: dict[Function, set[str]] = {}
        self.delayed: set[Node] = set()
        for node in (each for script in scripts for each in walk(script)):
            if isinstance(node, Apply) and callee(node) in self.defined:
                self._check(node)

    def _find_drawing(self) -> None:
        """The functions that draw, and those that call or pass on such a one."""
        users = defaultdict(set)
        for name, functions in self.defined.items():
            for node in (each for function in functions for each in walk(function)):
                for used in [DRAW] if self._is_draw(node) else _functions_used(node):
                    users[used].add(name)
        pending = [DRAW]
        while pending:
            found = users[pending.pop()] - self.drawing
            self.drawing |= found
            pending += found

    def _order(self, function: Function) -> list[str] | None:
        """Its parameters and its own draw, in the order of first use. None for a generic, whose methods decide."""
        if any(callee(node) == "UseMethod" for node in walk(function)):
            return None
        events = dict.fromkeys(self.events(function.body))
        return [each for each in events if each == DRAW or each in function.parameters]

    def draws(self, node: Node) -> bool:
        return any(map(self._is_draw, walk(node)))

    def _is_draw(self, node: Node) -> bool:
        return vocabulary.is_random(callee(node)) or not self.drawing.isdisjoint(_functions_used(node))

    def events(self, node: Node) -> Iterator[str]:
        """The names that `node` reads, and its draws, in the order in which they run."""
        if isinstance(node, Name):
            yield node.name
        for part in parts(node):
            yield from self.events(part)
        if self._is_draw(node):
            yield DRAW

    def _check(self, call: Apply) -> None:
        random = [
            i for i, each in enumerate(call.arguments) if not isinstance(each, Function) and self.draws(each)
        ]
        functions = self.defined[callee(call)] if random else []
        plans = []
        for function in functions:
            if function not in self.orders:
                self.orders[function] = self._order(function)
            if (events := self.orders[function]) is None:
                return
            places = matched(call, [name for name in function.parameters if name != "..."])
            names = sorted((name for name, i in places.items() if i in random), key=places.__getitem__)
            order = [each for each in events if each == DRAW or each in names]
            plans.append((function, names, order[: len(names)] != names, places))
        if any(is_out_of_order for _, _, is_out_of_order, _ in plans):
            for function, names, _, places in plans:
                self.late.setdefault(function, set()).update(names)
                self.delayed.update(call.arguments[places[name]] for name in names)
