"""S3 methods that a script defines."""

import functools
import inspect
import sys
from typing import Any

from rstep.arguments import flattened
from rstep.base.calling import Builtin
from rstep.base.coercion import text_cells
from rstep.errors import ArgumentError
from rstep.language.names import identifier
from rstep.r.functions import AnyFunction

__all__ = ["generic"]


def generic(name: str, default: AnyFunction | None = None) -> AnyFunction:
    """R's `UseMethod`: a function that calls `name_class`, by the class of its first argument.

    >>> from rstep.r import *
    >>> area = generic("area")
    >>> area_square = lambda shape: shape.side**2
    >>> area(set_class(list(side=3), "square"))
    [1] 9
    """
    variables = sys._getframe(1).f_globals

    def call(*args: object, **named: object) -> Any:
        first = next(iter(flattened(args, named)[0]), None)
        classes = list(text_cells(Builtin.known["class"](first)))  # type: ignore[arg-type]
        implicit = {"integer": ["numeric"], "numeric": ["double"]}.get(classes[-1], [])
        for kind in [*classes, *implicit, "default"]:
            method = variables.get(identifier(f"{name}.{kind}"))
            # rstep's own methods are reached through `default`.
            if callable(method) and getattr(inspect.unwrap(method), "__globals__", None) is variables:
                return method(*args, **named)
        if default is None:
            raise ArgumentError(f"{name}() has no method for the class {classes[0]!r}")
        return default(*args, **named)

    if default is not None:
        functools.update_wrapper(call, default)
        # With methods of the script's own, it is no longer R's function.
        if vars(call).pop("builtin", None):
            vars(call)["matches_arguments"] = True
    return call
