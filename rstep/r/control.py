"""R's control flow, where Python's own would differ. A delayed argument is a function without arguments."""

import contextlib
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from rstep.base import subscripts
from rstep.base.assignment import assigned, element_assigned
from rstep.base.brackets import is_double_bracket, owned_value, read_key, store
from rstep.base.calling import Builtin, Dots, builtin
from rstep.base.coercion import cells_as, without_levels
from rstep.base.convert import as_value
from rstep.base.functions.applying import simplified
from rstep.base.results import Result
from rstep.base.values import (
    List,
    Value,
    Vector,
    check_size,
    described,
    logicals,
    new_list,
    single,
    texts,
)
from rstep.errors import ArgumentError, DataError, RStepError
from rstep.r.visibility import print_if_visible, result_of, returned

__all__ = [
    "NotPorted",
    "as_name",
    "as_value",
    "at",
    "both",
    "each",
    "edited",
    "either",
    "force_now",
    "later",
    "local",
    "member",
    "not_ported",
    "or_null",
    "replaced",
    "which_case",
]

Delayed = Callable[[], Any]


class NotPorted(RStepError):
    """The script has reached a statement that could not be translated."""


def not_ported(reason: str) -> NoReturn:
    """Stands in for a statement of R that has no translation."""
    raise NotPorted(
        f"the R statement above was not translated ({reason}). Rewrite it in Python, or remove this line"
    )


def forced(argument: object) -> Any:
    """The value of an argument that may have been delayed."""
    return result_of(argument) if callable(argument) else returned(argument)


@dataclass(frozen=True)
class later:
    """An argument that the function evaluates with `force_now`, so that random numbers are drawn in R's order."""

    expression: Delayed


def force_now(argument: object) -> Any:
    return forced(argument.expression) if isinstance(argument, later) else argument


def _truth(x: object, operator: str) -> float:
    value = as_value(x)
    if not isinstance(value, Vector) or len(value.cells) != 1 or value.typeof == "character":
        raise DataError(f"each side of {operator} must be one TRUE or FALSE, not {described(value)}")
    return cells_as(value, "logical").item()


def both(first: object, second: Delayed) -> Vector:
    """R's `&&`. Unlike Python's `and`, it goes on after an NA: `NA && FALSE` is FALSE."""
    left = _truth(first, "&&")
    right = 0.0 if left == 0 else _truth(second(), "&&")
    return single(0.0 if right == 0 else left * right, "logical")


def either(first: object, second: Delayed) -> Vector:
    """R's `||`. Unlike Python's `or`, it goes on after an NA: `NA || TRUE` is TRUE."""
    left = _truth(first, "||")
    right = 1.0 if left == 1 else _truth(second(), "||")
    return single(1.0 if right == 1 else left + right, "logical")


@builtin("lazy_ifelse")
def _lazy_ifelse(test: Vector, yes: object, no: object) -> object:
    """`ifelse` that, like R's, evaluates a branch only if some element takes it."""
    choices = cells_as(test, "logical")
    unused = logicals(np.nan)
    first = forced(yes) if (choices == 1).any() else unused
    second = forced(no) if (choices == 0).any() else unused
    return Builtin.known["ifelse"](test, first, second)


def each(x: object) -> Iterable[Any]:
    """What R's `for` runs over: nothing for NULL, the labels of a factor, and the bare numbers of dates."""
    value = as_value(x)
    if value is None:
        return ()
    if not isinstance(value, Value):
        raise DataError(f"for cannot run over {described(value)}")
    value = without_levels(value)
    return subscripts.elements(
        Vector(value.cells, value.typeof) if isinstance(value, Vector) else owned_value(value)
    )


def which_case(x: object, *names: str) -> str | int | None:
    """The case of R's `switch` that `x` chooses: a text is itself, and a number is a position among the names."""
    value = as_value(x)
    if not isinstance(value, Vector) or len(value) != 1:
        raise DataError(f"switch() chooses by one text or number, not by {described(value)}")
    if value.typeof == "character":
        return value.cells[0]
    if np.isnan(value.cells[0]):
        return None
    position = int(value.cells[0])
    return names[position - 1] if 1 <= position <= len(names) else position


class _Subscripts:
    """`at[i, :]` is those subscripts, for `replaced` and `edited`."""

    def __getitem__(self, key: object) -> object:
        return key


at = _Subscripts()


def replaced(x: object, key: Any, value: object) -> Any:
    """A copy of `x`, which may be NULL, after `x[key] = value`.

    >>> from rstep.r import *
    >>> replaced(None, 2, "b")
    [1] NA  "b"
    """
    if is_double_bracket(key):
        return element_assigned(as_value(x), read_key(key[0])[0], owned_value(value))
    return assigned(as_value(x), read_key(key)[0], owned_value(value))


def edited(x: object, key: Any, value: object) -> Any:
    """`x[key] = value` for a variable that may be NULL, written `x = edited(x, key, value)`.

    Unlike `replaced` it makes no copy, so a loop that fills `x` takes linear time.

    >>> from rstep.r import *
    >>> edited(edited(None, 1, "a"), 2, "b")
    [1] "a" "b"
    """
    if type(x) is not Vector and type(x) is not List:
        return replaced(x, key, value)
    store(x, key, value)
    return x


def as_name(name: str) -> str:
    """The text of a name that R takes without quotes, as in `binomial(link = logit)`, and prints without them."""
    return name


def member(x: object, name: str) -> Any:
    """R's `x$name`, which is NULL where `x.name` would stop."""
    return x[[name]] if isinstance(x, Result) else owned_value(subscripts.member(as_value(x), name))


class _Null:
    def __getitem__(self, key: object) -> None:
        return None


def or_null(x: object) -> Any:
    """`or_null(x)[i]` is R's `x[i]` where `x` may be NULL, which gives NULL.

    >>> from rstep.r import *
    >>> print(or_null(None)[1])
    NULL
    """
    return _Null() if x is None else as_value(x)


@builtin("replicate")
def replicate(n: int, expr: object, simplify: bool | str = "array") -> object:
    """R's `replicate`.

    >>> from rstep.r import *
    >>> set_seed(1)
    >>> replicate(3, lambda: mean(rnorm(10)))
    [1]  0.1322028  0.2488450 -0.1336732
    """
    if not callable(expr):
        raise ArgumentError("replicate() repeats a function without arguments, as in lambda: mean(rnorm(10))")
    if n < 0:
        raise ArgumentError(f"n must not be negative, but is {n}")
    check_size(n)
    results = new_list(as_value(expr()) for _ in range(n))
    return simplified(results, simplify == "array") if simplify else results


def local(expr: object) -> object:
    """R's `local`: calls a function without arguments, whose variables are its own."""
    return forced(expr)


@builtin("capture.output")
def capture_output(dots: Dots) -> Vector:
    """R's `capture.output`: the lines that functions without arguments print, with their visible results."""
    if any(dots.names):
        raise ArgumentError("capture.output() takes no settings; write the lines with writeLines()")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for expression in dots:
            print_if_visible(forced(expression))
    return texts(printed.getvalue().splitlines())
