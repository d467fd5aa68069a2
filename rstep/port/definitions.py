"""R's functions and delayed arguments as Python's `def` and `lambda`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rstep.language.statements import Block, Function, If, walk
from rstep.language.syntax import Apply, Node, is_call
from rstep.port.code import LAMBDA, Code, called, indented
from rstep.port.context import Position
from rstep.port.defaults import MISSING
from rstep.port.expressions import has_comments, is_simple
from rstep.port.forms import PROMISED
from rstep.port.nodes import (
    Lazy,
    Quoted,
    Untranslatable,
    callee,
    results,
    ungrouped,
)
from rstep.port.scopes import function_scope, is_shared
from rstep.port.statements import Statements
from rstep.port.visibility import Shown


class Writer(Statements):
    """The whole translator, from expressions to definitions."""

    @contextmanager
    def inside(self, position: Position) -> Iterator[None]:
        outer = self.position
        was_labelled = self.is_labelled
        self.position = position
        self.is_labelled = False
        try:
            yield
        finally:
            self.position = outer
            self.is_labelled = was_labelled

    def position_in(self, function: Function) -> Position:
        marks = self.program.visibility.of_function(function) is Shown.SOMETIMES
        if is_shared(function):
            can_return = function in self.position.last_promises
            return Position(self.position.scope, can_return=can_return, marks_hidden=True, shares=True)
        scope = function_scope(function, self.position.scope, self.program.makers)
        return Position(scope, marks_hidden=marks, last_promises=last_promises(function))

    def function_value(self, function: Function, is_callback: bool = False) -> Code:
        """A lambda if the body is one expression, or else the name of a `def` put before the statement."""
        body = function.body
        while isinstance(body, Block) and len(body.lines) == 1 and not has_comments(body):
            body = body.lines[0].node
        if (
            isinstance(body, Apply)
            and is_call(body, "return")
            and len(body.arguments) == 1
            and not is_shared(function)
        ):
            body = body.arguments[0]
        position = self.position_in(function)
        shown = self.program.visibility.of_function(function)
        # A function that is kept may outlive the one around it, whose variables its formulas may name.
        is_kept = (
            not is_callback and not isinstance(function, Lazy) and self.position.scope.parent is not None
        )
        needs_declarations = is_kept and any(isinstance(each, Quoted) for each in walk(body))
        if needs_declarations or not is_simple(body) or (shown is Shown.SOMETIMES and isinstance(body, If)):
            name = self.program.names.fresh("block" if isinstance(function, Lazy) else "anonymous")
            lines = self.definition(name, function)
            self.hoisted += lines
            return Code(name)
        with self.inside(position):
            parameters = self.parameters(function)
            code = self.expression(ungrouped(body))
        if is_shared(function) and shown is Shown.NEVER and callee(body) not in ("invisible", "stop"):
            code = called("invisible", code)
        result = Code(f"lambda {parameters}: {code.at(LAMBDA)}", LAMBDA)
        is_plain = is_callback and (
            len(function.parameters) == 1 or parameters == ", ".join(function.parameters)
        )
        if isinstance(function, Lazy) or (is_plain and "=" not in parameters and "*" not in parameters):
            return result
        return called("function", result, *(["visible=False"] if shown is Shown.NEVER else []))

    def parameters(self, function: Function) -> str:
        written = []
        has_defaults = False
        for name, default in function.parameters.items():
            if name == "...":
                written.append("*dots")
            elif name.startswith(".."):
                raise Untranslatable(f"{name} cannot be an argument")
            elif default is None and not has_defaults:
                written.append(self.variable(name))
            else:
                has_defaults = True
                written.append(f"{self.variable(name)}={self.expression(default or MISSING).text}")
        return ", ".join(written)

    def definition(self, name: str, function: Function) -> list[str]:
        position = self.position_in(function)
        before: list[str] = []
        with self.inside(position):
            head = f"def {name}({self.parameters(function)}):"
            start = [] if position.shares else self.inherited(before)
            body = self.body(function.body, self.returned)
        if not position.shares:
            # `nonlocal` needs a variable that this function binds.
            unbound = position.scope.assigned_inside - position.scope.assigned_here
            start += [f"{each} = inherited({each!r})" for each in sorted(unbound)]
        declarations = [f"{kind} {each}" for each, kind in position.declarations.items()]
        lines = [head, *indented([*declarations, *start, *body])]
        if isinstance(function, Lazy):
            return before + lines
        is_hidden = self.program.visibility.of_function(function) is Shown.NEVER
        return [*before, "@function(visible=False)" if is_hidden else "@function", *lines]

    def inherited(self, before: list[str]) -> list[str]:
        """In R a function reads the outer variable until it assigns its own; in Python it must start with a copy."""
        scope = self.position.scope
        assert scope.parent is not None
        needed = {
            read.name: None
            for read in scope.early_reads
            if read.name in scope.variables and (read.surely or scope.masked or scope.parent.owner(read.name))
        }
        lines = []
        for name in needed:
            spelled = self.assigned_name(name)
            outer = scope.parent.owner(name)
            if outer is None or outer.parent is None or scope.masked:
                lines.append(f"{spelled} = inherited({spelled!r})")
            else:
                getter = self.program.names.fresh(f"outer_{spelled}")
                before += [f"def {getter}():", *indented([f"return {spelled}"])]
                lines.append(f"{spelled} = inherited({getter})")
        return lines


def last_promises(function: Function) -> list[Node]:
    """The delayed arguments of a final `tryCatch` or the like. A `return` there ends the function too."""
    calls = [each for each in results(function) if isinstance(each, Apply) and callee(each) in PROMISED]
    return [each for call in calls for each in call.arguments if is_shared(each)]
