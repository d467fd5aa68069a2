"""The user's code that called rstep: its variables, and how it wrote the arguments of the call."""

import ast
import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FrameType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import executing

from rstep.arguments import Matcher
from rstep.errors import ArgumentError, FormulaError, entry_frames
from rstep.language.deparse import one_line
from rstep.language.spelling import Speller
from rstep.language.syntax import Name, Node

ABSENT = Ellipsis  # A marker that survives pickling.


@dataclass(frozen=True)
class Argument:
    """One argument as R would have it, if R can; `variable` is its Python name if it is a bare variable."""

    node: Node | None = None
    variable: str | None = None

    @cached_property
    def text(self) -> str | None:
        return None if self.node is None else one_line(self.node)

    @property
    def symbol(self) -> str | None:
        """R's name for a bare variable, as `cbind` uses it."""
        return self.node.name if isinstance(self.node, Name) else None


UNKNOWN = Argument()


@dataclass(frozen=True)
class Spellings:
    """The arguments of a call of `function`. `positional` ends before the first `*`."""

    function: str = ""
    positional: tuple[Argument, ...] = ()
    named: dict[str, Argument] = field(default_factory=dict)
    parameters: tuple[str, ...] = ()

    def at(self, position: int) -> Argument:
        return self.positional[position] if position < len(self.positional) else UNKNOWN

    @cached_property
    def bound(self) -> dict[str, Argument]:
        """By parameter, matched as R does: exact names, shortened names, then positions."""
        arguments = [*self.positional, *self.named.values()]
        names = [*[None] * len(self.positional), *self.named]
        try:
            places = Matcher(self.function, self.parameters, open=True).match(names)[0]
        except ArgumentError:
            return {}
        return self.named | {name: arguments[place] for name, place in places.items()}


NO_SPELLINGS = Spellings()
# A call is spelled once, however often a loop runs it.
_spelled: WeakKeyDictionary[ast.AST, Spellings] = WeakKeyDictionary()


class Environment:
    """Where the names of a formula are sought, after its data. This one has no variables and no source.

    `uses_r` tells whether its code called a function of `rstep.r`.
    """

    uses_r = False

    def get(self, name: str) -> Any:
        return ABSENT

    def variable(self, name: str, is_function: bool = False) -> Any:
        return ABSENT

    def python_name(self, name: str, is_function: bool = False) -> str:
        return name

    def is_local(self, name: str) -> bool:
        return False

    def defines(self, function: object) -> bool:
        return False

    def names(self) -> list[str]:
        return []

    def arguments(self, function: str | None, values: Mapping[str, object]) -> dict[str, Argument]:
        return dict.fromkeys(values, UNKNOWN)


# For work on a fit, which has kept all that it needs.
NOWHERE = Environment()


class Caller(Environment):
    """The innermost code outside rstep. It holds that code's frame, so no fit may keep it.

    A public function reads it once, and passes it on.
    """

    def __init__(self) -> None:
        self.frame, entry = entry_frames()
        module = entry.f_globals.get("__name__", "")
        self.uses_r = module == "rstep.base.results" or module.startswith("rstep.r.")

    def again(self) -> "Caller":
        """The same code, with its variables as they are now."""
        later = copy.copy(self)
        vars(later).pop("scopes", None)
        return later

    @cached_property
    def frames(self) -> list[FrameType]:
        """A closure holds only the names in its code, not those in a formula, so running outer functions count."""
        frames = [self.frame]
        outer = self.frame.f_back
        while outer is not None and "<" in frames[-1].f_code.co_qualname.removeprefix("<module>"):
            if any(constant is frames[-1].f_code for constant in outer.f_code.co_consts):
                frames.append(outer)
            outer = outer.f_back
        return frames

    @cached_property
    def scopes(self) -> list[Mapping[str, Any]]:
        return [each.f_locals for each in self.frames] + [self.frame.f_globals]

    def get(self, name: str) -> Any:
        """The value of a variable, or ABSENT."""
        for scope in self.scopes:
            if name in scope:
                return scope[name]
        return ABSENT

    def python_name(self, name: str, is_function: bool = False) -> str:
        """The variable that R's `name` stands for: `log.y` is `log_y`, and a variable `c` may be `c_`."""
        for ported, original in self.frame.f_globals.get("R_NAMES", {}).items():
            value = self.get(ported) if original == name else ABSENT
            if value is not ABSENT and (callable(value) or not is_function):
                return ported
        if self.get(name) is ABSENT:
            name = name.replace(".", "_")
        value = self.get(name)
        other = self.get(name + "_")
        if other is ABSENT or (is_function and not callable(other)):
            return name
        return name + "_" if value is ABSENT or is_rsteps(value) else name

    def is_local(self, name: str) -> bool:
        """Whether R's `name` is a variable of a function, rather than a global one."""
        for frame, scope in zip(self.frames, self.scopes, strict=False):
            if frame.f_code.co_flags & inspect.CO_NEWLOCALS and self.python_name(name) in scope:
                return True
        return False

    def variable(self, name: str, is_function: bool = False) -> Any:
        """What R's `name` means here, or ABSENT. A variable of a function that has returned is refused."""
        name = self.python_name(name, is_function)
        if name in self.lost_variables and not self.is_local(name):
            raise FormulaError(
                f"{name!r} belongs to an outer function that has returned, and Python has not kept it. "
                f"Give the inner function the argument {name}={name}, or make the formula with as_formula() "
                "in the outer one"
            )
        return self.get(name)

    @cached_property
    def lost_variables(self) -> set[str]:
        """The variables of the enclosing functions that are no longer running."""
        code = self.frames[-1].f_code
        if "<locals>" not in code.co_qualname:
            return set()
        outermost = _function_named(code.co_qualname.partition(".<locals>")[0], self.frame.f_globals)
        if outermost is not None and (enclosing := _enclosing(outermost, code)):
            return {name for each in enclosing for name in (*each.co_varnames, *each.co_cellvars)}
        return set(_assigned_around(executing.Source.executing(self.frames[-1]).node))

    def names(self) -> list[str]:
        return [name for scope in self.scopes for name in scope if name[:1].isalpha()]

    def defines(self, function: object) -> bool:
        """Whether the user wrote this function, as opposed to importing it."""
        return getattr(function, "__globals__", None) is self.frame.f_globals

    def spellings(self, function: str | None = None) -> Spellings:
        """The arguments of the call that is running, if it has source and calls rstep's `function` directly."""
        spellings = self._call
        if function is None or _plain(function) == _plain(spellings.function):
            return spellings
        return NO_SPELLINGS

    @cached_property
    def _call(self) -> Spellings:
        call = executing.Source.executing(self.frame).node
        if not isinstance(call, ast.Call):
            return NO_SPELLINGS
        callee = self.resolve(call.func)
        if not is_rsteps(callee):
            return NO_SPELLINGS
        spellings = _spelled.get(call)
        if spellings is None or spellings.function != callee.__name__:
            spellings = _spelled[call] = self._spell(call, callee)
        return spellings

    def _spell(self, call: ast.Call, callee: Callable[..., Any]) -> Spellings:
        speller = Speller(self.resolve, self.frame.f_globals.get("R_NAMES", {}))

        def argument(expression: ast.expr) -> Argument:
            return Argument(speller.spell(expression), getattr(expression, "id", None))

        positional = []
        for expression in call.args:
            if isinstance(expression, ast.Starred):
                break
            positional.append(argument(expression))
        named = {each.arg: argument(each.value) for each in call.keywords if each.arg}
        parameters = inspect.signature(callee).parameters.values()
        leading = tuple(each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD)
        return Spellings(callee.__name__, tuple(positional), named, leading)

    def resolve(self, expression: ast.expr) -> Any:
        """The value of a variable or of a module's member, or ABSENT. Nothing is run."""
        if isinstance(expression, ast.Name):
            return self.get(expression.id)
        if isinstance(expression, ast.Attribute):
            owner = self.resolve(expression.value)
            if isinstance(owner, ModuleType):
                return vars(owner).get(expression.attr, ABSENT)
        return ABSENT

    def arguments(self, function: str | None, values: Mapping[str, object]) -> dict[str, Argument]:
        """How the call gave each of these parameters. Those that a generic passes on count in their order."""
        spellings = self.spellings(function)
        if spellings is NO_SPELLINGS:
            return {name: self.holder_of(value) for name, value in values.items()}
        if function is not None and not values.keys() <= set(spellings.parameters):
            spellings = Spellings("", spellings.positional, spellings.named, tuple(values))
        return {name: spellings.bound.get(name) or self.holder_of(value) for name, value in values.items()}

    def holder_of(self, value: object) -> Argument:
        """A prompt keeps no source. There a value goes by the variable, among those the code uses, that holds it."""
        code = self.frame.f_code
        # Equal literals are one object, so a variable that holds a number or a typed text proves nothing.
        is_literal = isinstance(value, int | float) or (isinstance(value, str) and value in code.co_consts)
        if value is None or is_literal or is_rsteps(value):
            return UNKNOWN
        for name in (*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars):
            if self.get(name) is value and name.isidentifier():
                return Argument(Name(name), name)
        return UNKNOWN


def argument_spellings(function: str | None = None) -> Spellings:
    """R's spelling of each argument of the user's current call of `function`; none where there is no source."""
    return Caller().spellings(function)


def argument_texts(function: str, **values: object) -> dict[str, str]:
    """R's text for these parameters of the user's call of `function`, or else the parameter's own name."""
    arguments = Caller().arguments(function, values)
    return {name: argument.text or name for name, argument in arguments.items()}


def positional_texts(values: Sequence[object]) -> list[str | None]:
    """R's text for values given one after another, such as the fits of `AIC`, singly or in a list."""
    caller = Caller()
    written = caller.spellings().positional
    if len(written) < len(values):
        return [caller.holder_of(value).text for value in values]
    return [argument.text for argument in written[: len(values)]]


def is_rsteps(function: object) -> bool:
    return inspect.isfunction(function) and str(function.__module__).partition(".")[0] == "rstep"


def _plain(name: str) -> str:
    return name.replace(".", "_").strip("_")


def _function_named(path: str, variables: Mapping[str, Any]) -> CodeType | None:
    head, *members = path.split(".")
    found: Any = variables.get(head)
    for member in members:
        found = getattr(found, member, None)
    return getattr(inspect.unwrap(found), "__code__", None)


def _enclosing(outer: CodeType, code: CodeType) -> list[CodeType]:
    """The functions from `outer` inwards that hold `code`; none if it is not inside."""
    for constant in outer.co_consts:
        if constant is code:
            return [outer]
        if isinstance(constant, CodeType) and (inner := _enclosing(constant, code)):
            return [outer, *inner]
    return []


def _assigned_around(node: ast.AST | None) -> Iterator[str]:
    """The names that the functions around `node` bind, for a function that cannot be found by its name."""
    while node is not None:
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            for part in ast.walk(node):
                if isinstance(part, ast.arg):
                    yield part.arg
                elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    yield part.id
        node = getattr(node, "parent", None)
