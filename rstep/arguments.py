"""Checks of users' arguments."""

import functools
import inspect
import keyword
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar, cast

from rstep.errors import ArgumentError, UnknownArgument, did_you_mean

Function = TypeVar("Function", bound=Callable[..., Any])


def full_name(title: str, function: Callable[..., Any], name: str) -> str:
    """The parameter of `function` that `name` means. As in R, an unambiguous start of a name will do."""
    code = inspect.unwrap(function).__code__
    known = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    spelled = name.replace(".", "_") + "_" * keyword.iskeyword(name)
    if spelled in known or code.co_flags & inspect.CO_VARKEYWORDS:
        return spelled
    matches = [each for each in known if each.startswith(spelled)]
    if len(matches) == 1:
        return matches[0]
    hint = did_you_mean(name, known[1:]) or f" It takes {', '.join(known[1:]) or 'no others'}."
    raise UnknownArgument(f"{title} has no argument {name!r}.{hint}")


def _respelled(title: str, named: dict[str, Any], in_full: Callable[[str], str]) -> dict[str, Any]:
    spelled = {in_full(name): value for name, value in named.items()}
    if len(spelled) < len(named):
        raise ArgumentError(f"{title} is given one argument twice, under two of {', '.join(named)}")
    return spelled


def with_full_names(title: str, function: Callable[..., Any], named: dict[str, Any]) -> dict[str, Any]:
    return _respelled(title, named, lambda name: full_name(title, function, name))


def _taking_short_names(function: Function, in_full: Callable[[str], str]) -> Function:
    @functools.wraps(function)
    def call(*args: Any, **named: Any) -> Any:
        return function(*args, **_respelled(f"{function.__name__}()", named, in_full))

    return cast(Function, call)


def abbreviable(function: Function) -> Function:
    """Lets callers shorten the names of arguments, as in `lm(..., weight=w)`."""
    return _taking_short_names(function, lambda name: full_name(f"{function.__name__}()", function, name))


def abbreviable_beside(*settings: str) -> Callable[[Function], Function]:
    """`abbreviable` for a function that takes `**settings`. A name that starts no single name passes as it is."""

    def decorate(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        own = [each.name for each in parameters if each.kind != each.VAR_KEYWORD]

        def in_full(name: str) -> str:
            if name in own or name in settings:
                return name
            # As in R, the function's own arguments have the first claim.
            matches = [n for n in own if n.startswith(name)] or [n for n in settings if n.startswith(name)]
            return matches[0] if len(matches) == 1 else name

        return _taking_short_names(function, in_full)

    return decorate


def choose(name: str, value: Any, choices: Sequence[str]) -> str:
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


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        raise ArgumentError(f"{name} must be a number{_range(low, high)}, not {value!r}")
    return float(value)


def whole_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    """`value` as an int from `low` to `high`; 3.0 counts, as it does in R."""
    if not isinstance(value, Real) or value % 1 != 0 or not low <= float(value) <= high:
        raise ArgumentError(f"{name} must be a whole number{_range(low, high)}, not {value!r}")
    return int(math.floor(value))


def probability(name: str, value: Any) -> float:
    """`value` as a float strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ArgumentError(f"{name} must be a number between 0 and 1, such as 0.95, not {value!r}")
    return float(value)


def _range(low: float, high: float) -> str:
    if math.isfinite(high):
        return f" from {low:.15g} to {high:.15g}"
    return f" of at least {low:.15g}" if math.isfinite(low) else ""
