"""R's matching of arguments to parameters, and checks of their values."""

import functools
import inspect
import keyword
import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import NamedTuple, TypeVar, cast

import numpy as np

from rstep.errors import ArgumentError, UnknownArgument, did_you_mean, warn

Function = TypeVar("Function", bound=Callable[..., object])
Result = TypeVar("Result")
MAX_SHAPES = 32


class Named(NamedTuple):
    """An argument with its name, for a place where Python allows no keyword."""

    name: str
    value: object


class Settings(NamedTuple):
    """The names that a function's `**` parameter takes. If it is `closed`, it takes no others."""

    names: tuple[str, ...] = ()
    closed: bool = False


NO_SETTINGS = Settings()


def python_name(name: str) -> str:
    """The porting rule: dots become underscores, and a keyword gains one."""
    return name.replace(".", "_") + ("_" if keyword.iskeyword(name) else "")


class Matcher:
    """Binds arguments as R does: exact names, shortened names, then positions.

    `positional` parameters take unnamed arguments. `others` take names only; they may be shortened unless they
    follow R's `...`, in which case they are `exact`. A function that is `open` takes further names.
    """

    def __init__(
        self,
        title: str,
        positional: Sequence[str],
        others: Sequence[str] = (),
        exact: Sequence[str] = (),
        open: bool = False,
    ) -> None:
        self.title = title
        self.positional = tuple(positional)
        self.others = tuple(others)
        self.known = {*positional, *others, *exact}
        self.open = open
        self._shapes: dict[tuple[str | None, ...], tuple[dict[str, int], list[int]]] = {}

    def match(self, names: Sequence[str | None]) -> tuple[dict[str, int], list[int]]:
        """The position of each parameter's argument, and the positions of the arguments that are left."""
        shape = tuple(names)
        if (found := self._shapes.get(shape)) is None:
            found = self._match(shape)
            # A loop calls a function in the same way each time.
            if len(self._shapes) < MAX_SHAPES and len(shape) < MAX_SHAPES:
                self._shapes[shape] = found
        return found[0].copy(), found[1].copy()

    def _match(self, names: Sequence[str | None]) -> tuple[dict[str, int], list[int]]:
        bound: dict[str, int] = {}
        shortened = []
        for place, name in enumerate(names):
            if name:
                spelled = name if name in self.known else python_name(name)
                if spelled not in self.known:
                    shortened.append((place, spelled))
                elif bound.setdefault(spelled, place) != place:
                    raise self._twice(spelled, names)
        exact = set(bound)
        left = []
        for place, spelled in shortened:
            parameter = self._completed(spelled, exact, names)
            if parameter is None:
                left.append(place)
            elif bound.setdefault(parameter, place) != place:
                raise self._twice(parameter, names)
        free = (parameter for parameter in self.positional if parameter not in bound)
        for place, name in enumerate(names):
            if not name:
                parameter = next(free, None)
                if parameter is None:
                    left.append(place)
                else:
                    bound[parameter] = place
        return bound, sorted(left)

    def _completed(self, start: str, taken: set[str], names: Sequence[str | None]) -> str | None:
        for group in (self.positional, self.others):
            matches = [each for each in group if each.startswith(start) and each not in taken]
            if len(matches) == 1:
                return matches[0]
            if matches:
                break
        if self.open:
            return None
        if not matches and (earlier := [each for each in sorted(taken) if each.startswith(start)]):
            raise self._twice(earlier[0], names)
        offered = [*self.positional[1:], *sorted(self.known.difference(self.positional))]
        hint = did_you_mean(start, offered) or f" It takes {', '.join(offered) or 'no others'}."
        raise UnknownArgument(f"{self.title} has no argument {start!r}.{hint}")

    def _twice(self, parameter: str, names: Sequence[str | None]) -> ArgumentError:
        given = ", ".join(filter(None, names))
        return ArgumentError(f"{self.title} is given {parameter} twice, under two of {given}")


def has_named(args: Sequence[object]) -> bool:
    for each in args:  # noqa: SIM110 (every call comes here, and `any` takes three times as long)
        if type(each) is Named:
            return True
    return False


def flattened(
    args: Sequence[object], named: Mapping[str, object]
) -> tuple[Sequence[object], Sequence[str | None]]:
    """A Python call's arguments in order, and their names."""
    if not has_named(args):
        unnamed = (None,) * len(args)
        return ((*args, *named.values()), (*unnamed, *named)) if named else (args, unnamed)
    values = [each.value if type(each) is Named else each for each in args]
    names = [each.name if type(each) is Named else None for each in args]
    return [*values, *named.values()], [*names, *named]


@functools.cache
def _matcher_of(title: str, function: Callable[..., object], settings: Settings) -> Matcher:
    code = inspect.unwrap(function).__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    is_open = not settings.closed and bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return Matcher(title, names[: code.co_argcount], names[code.co_argcount :] + settings.names, open=is_open)


def matched_call(
    title: str,
    function: Callable[..., Result],
    args: Sequence[object],
    named: Mapping[str, object],
    settings: Settings = NO_SETTINGS,
) -> Result:
    """Calls `function` with R's matching."""
    matcher = _matcher_of(title, function, settings)
    is_plain = not named or named.keys() <= matcher.known.difference(matcher.positional[: len(args)])
    if is_plain and not has_named(args):
        return function(*args, **named)
    values, names = flattened(args, named)
    bound, left = matcher.match(names)
    leading = []
    for parameter in matcher.positional:
        if parameter not in bound:
            break
        leading.append(values[bound.pop(parameter)])
    leading += [values[place] for place in left if not names[place]]
    places = bound | {python_name(name): place for place in left if (name := names[place])}
    return function(
        *leading, **{name: values[places[name]] for name in sorted(places, key=places.__getitem__)}
    )


def _matching(function: Function, settings: Settings) -> Function:
    title = f"{function.__name__}()"

    @functools.wraps(function)
    def call(*args: object, **named: object) -> object:
        return matched_call(title, function, args, named, settings)

    return cast(Function, call)


def abbreviable(function: Function) -> Function:
    """Gives a public function R's matching of arguments, as in `glm("y ~ x", d, family=binomial, weight=w)`."""
    return _matching(function, NO_SETTINGS)


def abbreviable_beside(*names: str, closed: bool = False) -> Callable[[Function], Function]:
    """`abbreviable` for a function whose `**` parameter takes these names and, unless `closed`, any others."""
    return lambda function: _matching(function, Settings(names, closed))


def warn_unused(why: str, /, **arguments: object) -> None:
    """Warns that these arguments have no effect, and `why`. One that is None or False counts as not given."""
    if given := [name for name, v in arguments.items() if not (v is None or v is False or v is np.False_)]:
        warn(f"{' and '.join(given)} {'has' if len(given) == 1 else 'have'} no effect {why}")


def choose(name: str, value: object, choices: Sequence[str]) -> str:
    """The choice that `value` names or abbreviates. As in R, the whole list of choices means the first."""
    if isinstance(value, list | tuple):
        if sorted(map(str, value)) == sorted(choices):
            return choices[0]
        value = value[0] if len(value) == 1 else value
    if isinstance(value, str) and value:
        matches = [value] if value in choices else [c for c in choices if c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    raise ArgumentError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        raise ArgumentError(f"{name} must be a number{_range(low, high)}, not {value!r}")
    return float(value)


def whole_number(name: str, value: object, low: float = 0, high: float = math.inf) -> int:
    """`value` as an int from `low` to `high`; 3.0 counts, as it does in R."""
    if not isinstance(value, Real) or value % 1 != 0 or not low <= float(value) <= high:
        raise ArgumentError(f"{name} must be a whole number{_range(low, high)}, not {value!r}")
    return int(math.floor(value))


def flag(name: str, value: object) -> bool:
    """`value` as a bool; 0 and 1 count, as they do in R."""
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise ArgumentError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def probability(name: str, value: object) -> float:
    """`value` as a float strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ArgumentError(f"{name} must be a number between 0 and 1, such as 0.95, not {value!r}")
    return float(value)


def confidence(name: str, value: object) -> float:
    """A level of confidence, which is 0.95 unless one is given."""
    return 0.95 if value is None else probability(name, value)


def _range(low: float, high: float) -> str:
    if math.isfinite(high):
        return f" from {low:.15g} to {high:.15g}"
    return f" of at least {low:.15g}" if math.isfinite(low) else ""
