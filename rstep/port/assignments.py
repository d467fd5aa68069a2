"""R's assignments as lines of Python."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from rstep.language.names import identifier
from rstep.language.statements import Assign, Block, Function, If, Switch, walk
from rstep.language.syntax import Apply, Constant, Member, Name, Node
from rstep.port import vocabulary
from rstep.port.calls import Calls
from rstep.port.code import Code, called
from rstep.port.expressions import is_simple
from rstep.port.nodes import (
    NULL,
    Untranslatable,
    callee,
    endings,
    root_name,
    ungrouped,
)

# What becomes of a statement's value: it is dropped, printed, returned or assigned.
Use: TypeAlias = Callable[[Node | None], list[str]]


class Assignments(Calls):
    @abstractmethod
    def statement(self, node: Node, use: Use) -> list[str]: ...

    @abstractmethod
    def definition(self, name: str, function: Function) -> list[str]: ...

    def assigned_name(self, name: str, operator: str = "<-") -> str:
        """The Python variable that an assignment binds, which is declared if it is not the function's own."""
        if name.startswith(".."):
            raise Untranslatable(f"{name} cannot be assigned")
        position = self.position
        scope = position.scope
        if operator == "<<-" and scope.parent is not None:
            if name in scope.variables:
                raise Untranslatable(f"{name} is both a variable of this function and the target of <<-")
            scope = scope.parent.owner(name) or self.program.top
            if scope.is_unsettled(name):
                raise Untranslatable(f"this <<- could mean either of two variables called {name}")
        elif not position.shares:
            scope.assigned_here.add(self.variable(name))
            return self.variable(name)
        spelled = self.variable(name)
        position.declarations[spelled] = "global" if scope.parent is None else "nonlocal"
        if name not in scope.parameters:
            scope.assigned_inside.add(spelled)
        return spelled

    def assignment(self, node: Assign) -> list[str]:
        name = root_name(node.target)
        if name is None:
            raise Untranslatable("this cannot be assigned to")
        value = ungrouped(node.value)
        if isinstance(value, Assign) and isinstance(value.target, Name):
            return self.assignment(value) + self.assignment(replace(node, value=value.target))
        if isinstance(value, Block | If | Switch) and not is_simple(value):
            return self.statement(value, lambda end: self.assignment(replace(node, value=end or NULL)))
        if not isinstance(node.target, Name):
            code = self.expression(value)
            if not self.affects(value, node.target):
                return self.replacement(node.target, code, node.operator)
            first = self.program.names.fresh("value")
            return [f"{first} = {code.text}", *self.replacement(node.target, Code(first), node.operator)]
        spelled = self.assigned_name(name, node.operator)
        if isinstance(value, Function):
            return self.definition(spelled, value) + self.dispatch(name)
        return [f"{spelled} = {self.stored(name, value).text}"]

    def affects(self, value: Node, target: Node) -> bool:
        """Whether it matters that R evaluates the value before any part of the target."""
        read = {each.name for each in walk(target) if isinstance(each, Name)}
        return bool(read & self.program.changed_by(value)) or (
            self.has_effects(value) and self.has_effects(target)
        )

    def expression(self, node: Node) -> Code:
        match node:
            case Assign(target=Name(name=name), value=value) if not isinstance(value, Function):
                return Code(f"({self.assigned_name(name, node.operator)} := {self.stored(name, value).text})")
        return super().expression(node)

    def stored(self, name: str, value: Node) -> Code:
        code = self.as_value(value) if name in self.program.constants.forced else self.expression(value)
        is_alias = self.is_shared_value(ungrouped(value), name)
        return called("copy", code) if is_alias else code

    def is_shared_value(self, node: Node, target: str) -> bool:
        """Whether something else holds the value of `node`, as `rstep.r` holds NA."""
        match node:
            case Name():
                return self.may_be_edited(node, target)
            case Constant():
                return not self.program.constants.possible(node) and target in self.program.operands
            case Block() | If():
                return any(
                    self.is_shared_value(ungrouped(each), target)
                    for each in endings(node)
                    if each and each is not node
                )
        return isinstance(node, Assign)

    def may_be_edited(self, source: Name, target: str) -> bool:
        """Whether `target <- source` needs a copy. A constant or a function needs none."""
        is_function = self.position.scope.owner(source.name) is None and vocabulary.is_function(source.name)
        is_fixed = (
            is_function or source.name in self.program.defined or self.program.constants.possible(source)
        )
        return not is_fixed or not self.program.operands.isdisjoint((source.name, target))

    def replacement(self, target: Node, value: Code, operator: str) -> list[str]:
        """`x[i] <- value` edits x. Any other target is rebuilt from the inside out, as R does it."""
        match target:
            case Name():
                return [f"{self.assigned_name(target.name, operator)} = {value.text}"]
            case Apply(bracket="("):
                function = callee(target) + "<-"
                arguments = self.arguments(target, function not in self.program.defined)
                call = called(self.function_called(function).text, *arguments, f"value={value.text}")
                if not any(target.names):
                    call = called(self.function_called(function).text, *arguments, value)
                return self.replacement(target.arguments[0], call, operator)
            case Member():
                whole = target.owner
                key = f"[{target.name!r}]"
            case Apply():
                whole = target.target
                key = self.subscripts(target)
            case _:
                raise Untranslatable("this cannot be assigned to")
        if self.is_editable(whole, operator):
            if (
                isinstance(target, Member)
                and self.is_attribute(target.name)
                and identifier(target.name) == target.name
                # `d.a_b = value` would replace a column `a.b`.
                and "_" not in target.name
            ):
                return [f"{self.expression(whole).text}.{target.name} = {value.text}"]
            return [f"{self.expression(whole).text}[{key}] = {value.text}"]
        is_one = (
            isinstance(target, Member)
            or target.bracket == "[["
            or (len(target.arguments) == 1 and ":" not in key)
        )
        old = self.member(whole, may_be_absent=True) if isinstance(whole, Member) else self.expression(whole)
        is_variable = isinstance(whole, Name) and not vocabulary.is_constant(whole.name)
        changed = called("edited" if is_variable else "replaced", old, key if is_one else f"at[{key}]", value)
        return self.replacement(whole, changed, operator)

    def is_editable(self, whole: Node, operator: str) -> bool:
        """Whether Python's own `whole[...] = value` does it: `whole` is a variable, or a column known to exist."""
        match whole:
            case Name():
                if operator == "<<-":
                    self.assigned_name(whole.name, operator)
                owner = self.position.scope.owner(whole.name)
                is_optional = owner is not None and owner.parameters.get(whole.name) is not None
                may_be_null = is_optional or self.may_be_null(whole)
                return not may_be_null and not vocabulary.is_constant(whole.name)
            case Member(owner=Name() as owner):
                return self.program.members.was_read(whole) and self.is_editable(owner, operator)
        return False

    def dispatch(self, name: str) -> list[str]:
        """After `predict.regsubsets` is defined, `predict` looks for methods."""
        for generic in vocabulary.S3_GENERICS:
            kind = name.removeprefix(generic + ".")
            is_class = kind in self.program.texts or vocabulary.is_function(kind)
            if kind != name and is_class and self.position.is_top and vocabulary.is_function(generic):
                spelled = identifier(generic)
                return [f"{spelled} = generic({generic!r}, {spelled})"]
        return []
