"""Shortened argument names, for functions that also take `**settings`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from rstep.arguments import Function
from rstep.errors import ArgumentError


def abbreviable_beside(*settings: str) -> Callable[[Function], Function]:
    """Like `abbreviable`. The names in `settings`, and any that start no single name, pass as they are."""

    def decorate(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        own = [each.name for each in parameters if each.kind != each.VAR_KEYWORD]

        def in_full(name: str) -> str:
            if name in own or name in settings:
                return name
            # As in R, the function's own arguments have the first claim.
            matches = [n for n in own if n.startswith(name)] or [n for n in settings if n.startswith(name)]
            return matches[0] if len(matches) == 1 else name

        @functools.wraps(function)
        def call(*args: Any, **named: Any) -> Any:
            spelled = {in_full(name): value for name, value in named.items()}
            if len(spelled) < len(named):
                raise ArgumentError(f"{function.__name__}() is given one argument twice: {', '.join(named)}")
            return function(*args, **spelled)

        return cast(Function, call)

    return decorate
