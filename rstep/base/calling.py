"""How one of R's functions is declared, and how its arguments reach it.

A builtin's annotations say how each argument is converted:

    Value, Vector, List, Frame   R's value; any other is refused, and NULL too unless `| None` follows
    bool, int, float, str        one Python scalar
    Function                     a function of values, which may be given by its name
    Dots                         every argument that no other parameter takes; later parameters match exactly
    object                       R's value if it is data, and otherwise the thing itself: NULL, a function, a fit

It returns a value, or anything that `as_value` converts. Return `integers(n)` for a count, since an int is a double.
"""

import inspect
import itertools
import math
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from rstep.arguments import MAX_SHAPES, Matcher, Named, flattened
from rstep.base.coercion import text_cells
from rstep.base.convert import as_value
from rstep.base.values import Frame, List, Value, Vector, copy, described
from rstep.errors import ArgumentError, did_you_mean
from rstep.language.caller import UNKNOWN, Argument

Body = TypeVar("Body", bound=Callable[..., object])
# How the result depends on the rows of the data, which tells a formula what to do for new rows:
# "each" works row by row, a "summary" is learned once from the training rows, and "all" needs the rows together.
Rows = Literal["each", "summary", "all"]
Spellings = Callable[[], Sequence[Argument]]
# While quoted code runs, a function given by its name is one that the code could have called itself.
function_finder: ContextVar[Callable[[str], Callable[..., object] | None]] = ContextVar("function_finder")

VALUE_WORDS = {Value: "data", Vector: "a vector", List: "a list", Frame: "a data frame"}
SCALAR_WORDS = {bool: "TRUE or FALSE", int: "one whole number", float: "one number", str: "one text"}


@dataclass(slots=True)
class Dots:
    """R's `...`: the values in order, with their names, or None for those that have none."""

    values: Sequence[Any] = ()
    names: Sequence[str | None] = ()
    # How each argument was written. Reading the caller is slow, so it is done on request.
    spellings: Spellings = tuple

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def arguments(self) -> list[object]:
        """For passing on, as in `FUN(x, *dots.arguments())`."""
        return [
            Named(name, value) if name else value for name, value in zip(self.names, self.values, strict=True)
        ]


class Function:
    """A builtin or a Python function, called with values and giving a value."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        marks = getattr(function, "__dict__", ())
        takes_values = isinstance(function, Builtin) or "builtin" in marks or "matches_arguments" in marks
        # For a loop, which so saves a call in each round.
        self.call: Callable[..., Any] = function if takes_values else self._with_values

    def __call__(self, *args: object, **named: object) -> Any:
        return self.call(*args, **named)

    @property
    def name(self) -> str | None:
        """R's name, if this is one of R's own functions."""
        own = getattr(self.function, "__dict__", {}).get("builtin", self.function)
        return own.name if isinstance(own, Builtin) else None

    def of_each(self, items: Iterable[object], more: Dots) -> list[Any]:
        """The result for each item, with the further arguments."""
        return list(map(self.call, items, *map(itertools.repeat, more.arguments())))

    def _with_values(self, *args: object, **named: object) -> Any:
        leading = []
        keywords = {}
        for value, name in zip(*flattened(args, named), strict=True):
            if name:
                keywords[name.replace(".", "_")] = own_value(value)
            else:
                leading.append(own_value(value))
        return own_value(self.function(*leading, **keywords))


def own_value(thing: object) -> Any:
    """The thing as a value that is no variable's. Its cells may be shared."""
    return copy(thing) if isinstance(thing, Value) else as_value(thing)


class Plan(NamedTuple):
    """Where the arguments of calls with the same names go."""

    # Each parameter, the position of its argument, and the types that it takes as they are.
    bound: list[tuple[str, int, frozenset[type]]]
    left: list[int]
    left_names: list[str | None]


class Builtin:
    """A function of R, under its R name."""

    # Finds a function that is given by its name, as in `sapply(x, "mean")`. The library sets it.
    known: Mapping[str, Callable[..., object]] = {}

    def __init__(
        self, name: str, body: Callable[..., object], rows: Rows = "all", visible: bool = True
    ) -> None:
        self.name = name
        self.body = body
        self.rows = rows
        self.visible = visible
        self._plans: dict[tuple[str | None, ...], Plan] = {}

    def __call__(self, /, *args: object, **named: object) -> Any:
        return self.call(*flattened(args, named))

    def __repr__(self) -> str:
        return f"<R's function {self.name}>"

    @cached_property
    def _kinds(self) -> dict[str, tuple[type, ...]]:
        """The types that each parameter takes, in the order of the parameters."""
        hints = typing.get_type_hints(self.body)
        listed = {name: hints.get(name, object) for name in inspect.signature(self.body).parameters}
        unions = (types.UnionType, typing.Union)
        return {
            name: typing.get_args(h) if typing.get_origin(h) in unions else (h,) for name, h in listed.items()
        }

    @cached_property
    def _dots(self) -> str | None:
        return next((name for name, kinds in self._kinds.items() if kinds == (Dots,)), None)

    @cached_property
    def _required(self) -> set[str]:
        parameters = inspect.signature(self.body).parameters.values()
        return {each.name for each in parameters if each.default is each.empty and each.name != self._dots}

    @cached_property
    def matcher(self) -> Matcher:
        names = list(self._kinds)
        split = names.index(self._dots) if self._dots else len(names)
        return Matcher(f"{self.name}()", names[:split], exact=names[split + 1 :], open=self._dots is not None)

    def call(
        self, values: Sequence[object], names: Sequence[str | None], spellings: Spellings = tuple
    ) -> Any:
        """`spellings` says how each argument was written, or gives nothing."""
        bound, left, left_names = self._plans.get(tuple(names)) or self._plan(tuple(names))
        arguments = {}
        for name, place, usual in bound:
            given = values[place]
            arguments[name] = copy(given) if type(given) in usual else self._converted(name, given)
        if self._dots:
            rest = list(map(own_value, map(values.__getitem__, left)))
            arguments[self._dots] = Dots(rest, left_names.copy(), partial(_spelled, spellings, left))
        # R gives Inf and NaN without a word, and a function that should warn does so itself.
        with np.errstate(all="ignore"):
            return own_value(self.body(**arguments))

    def _plan(self, names: tuple[str | None, ...]) -> Plan:
        bound, left = self.matcher.match(names)
        if not self._required <= bound.keys():
            raise ArgumentError(f"{self.name}() needs the argument {min(self._required - bound.keys())}")
        if left and not self._dots:
            raise ArgumentError(f"{self.name}() takes {len(self._kinds)} arguments at most, not {len(names)}")
        places = [(name, place, _usual(self._kinds[name])) for name, place in bound.items()]
        plan = Plan(places, left, [names[place] for place in left])
        if len(self._plans) < MAX_SHAPES and len(names) < MAX_SHAPES:
            self._plans[names] = plan
        return plan

    def _converted(self, name: str, given: object) -> object:
        kinds = self._kinds[name]
        value = own_value(given)
        for kind in kinds:
            if kind is Function:
                if callable(value) or (
                    isinstance(value, Vector) and value.typeof == "character" and len(value) == 1
                ):
                    return Function(value if callable(value) else self._named_function(value.cells[0]))
            elif kind in SCALAR_WORDS:
                if (scalar := _scalar(value, kind, is_only=len(set(kinds) - {type(None)}) == 1)) is not None:
                    return scalar
            elif kind is Any or isinstance(value, typing.get_origin(kind) or kind):
                return value
        words = VALUE_WORDS | SCALAR_WORDS | {Function: "a function"}
        wanted = " or ".join(words[kind] for kind in kinds if kind in words)
        shown = name.rstrip("_").replace("_", ".")
        raise ArgumentError(f"in {self.name}(), {shown} must be {wanted}, not {described(value)}")

    def _named_function(self, name: str) -> Callable[..., object]:
        found = function_finder.get(self.known.get)(name)
        if found is None:
            raise ArgumentError(
                f"there is no function {name!r}.{did_you_mean(name, self.known.keys() - {name})}"
            )
        return found


def _usual(kinds: tuple[type, ...]) -> frozenset[type]:
    """The types that need no conversion. A value is tried as each kind in turn, so only the first one counts."""
    plain = frozenset(kinds) - {Vector, List, Frame}
    return plain | {Vector, List, Frame} if kinds[0] in (Value, object) else plain | {kinds[0]}


def _spelled(spellings: Spellings, places: Sequence[int]) -> list[Argument]:
    written = spellings()
    return [written[place] if written else UNKNOWN for place in places]


def _scalar(value: object, kind: type, is_only: bool) -> object:
    """The value as one scalar of this kind, or None. Among several kinds, only its own will do."""
    if not isinstance(value, Vector) or len(value.cells) != 1:
        return None
    if kind is str:
        return text_cells(value)[0] if value.typeof == "character" or is_only else None
    if value.typeof == "character" or not (is_only or (kind is bool) == (value.typeof == "logical")):
        return None
    cell = value.cells.item()
    if kind is float or (math.isfinite(cell) if kind is int else cell == cell):
        return kind(cell)
    return None


def builtin(*names: str, rows: Rows = "all", visible: bool = True) -> Callable[[Body], Body]:
    """Declares the function under these R names. Unless it is `visible`, R does not print its result."""

    def declare(body: Body) -> Body:
        vars(body).setdefault("builtins", []).extend(Builtin(name, body, rows, visible) for name in names)
        return body

    return declare


def builtins_in(*modules: types.ModuleType) -> dict[str, Builtin]:
    """The builtins that these modules declare: marked functions, and Builtins alone or in a list called BUILTINS."""
    found: dict[str, Builtin] = {}
    for module in modules:
        for thing in [*vars(module).values(), *vars(module).get("BUILTINS", ())]:
            declared = vars(thing).get("builtins", ()) if isinstance(thing, types.FunctionType) else [thing]
            found |= {each.name: each for each in declared if isinstance(each, Builtin)}
    return found
