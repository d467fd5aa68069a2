"""Whether a result is printed, where only running the code can tell."""

import dis
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from rstep.base.brackets import owned_value
from rstep.base.calling import Builtin
from rstep.base.values import Vector
from rstep.errors import caller_frame

__all__ = ["autoprint", "invisible"]

NOTHING = object()
# The result that the latest `invisible` gave.
_hidden: ContextVar[object] = ContextVar("hidden", default=NOTHING)


def start_visible() -> None:
    """At the start of a function, an earlier `invisible` loses its say."""
    _hidden.set(NOTHING)


def invisible(x: object = None) -> Any:
    """R's `invisible`: `autoprint` does not print this result."""
    value = owned_value(x)
    _hidden.set(value)
    return value


def autoprint(x: object) -> None:
    """Prints a result as R's prompt would: unless it is `invisible` or a plot. A notebook draws a `kable`.

    >>> from rstep.r import *
    >>> autoprint(invisible(1))
    >>> autoprint(2)
    [1] 2
    """
    if "IPython" in sys.modules and x is not _hidden.get() and type(x) is Vector and x._repr_mimebundle_():
        from IPython.display import display

        display(x)
    else:
        print_if_visible(x)


def print_if_visible(x: object) -> None:
    is_hidden = x is _hidden.get()
    _hidden.set(NOTHING)
    if not is_hidden and not type(x).__module__.startswith("matplotlib"):
        caller_frame().f_globals.get("print", Builtin.known["print"])(x)


def without_echo(function: Callable[..., Any]) -> Callable[..., Any]:
    """R's `print` returns its argument, which a prompt or a notebook would show again. There it gives None.

    >>> from rstep.r import *
    >>> print(c(1))
    [1] 1
    >>> print(c(1)) + 1
    [1] 1
    [1] 2
    """

    @functools.wraps(function)
    def call(*args: object, **named: object) -> Any:
        result = function(*args, **named)
        frame = sys._getframe(1)
        following = (dis.opname[each] for each in frame.f_code.co_code[frame.f_lasti + 2 :: 2])
        step = next((name for name in following if name != "CACHE"), "")
        # The instruction that shows a value, in Python 3.11 and in later versions.
        return None if step in ("PRINT_EXPR", "CALL_INTRINSIC_1") else result

    return call


def returned(result: object) -> Any:
    """A result that no variable shares. One that `invisible` has just made stays invisible."""
    return result if result is _hidden.get() else owned_value(result)


def result_of(delayed: Callable[[], object]) -> Any:
    """What a function without arguments gives."""
    start_visible()
    return returned(delayed())


@contextmanager
def keeping_visibility() -> Iterator[None]:
    """For code that runs after a result is settled, such as `finally`."""
    token = _hidden.set(NOTHING)
    try:
        yield
    finally:
        _hidden.reset(token)
