"""A script's own functions: R's matching of their arguments, and arguments that are left out."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn

from rstep.arguments import Matcher, Named, flattened, has_named
from rstep.base.brackets import owned_value
from rstep.base.calling import builtin
from rstep.base.coercion import text_cells
from rstep.base.values import Vector, texts
from rstep.errors import ArgumentError
from rstep.language.names import identifier
from rstep.r.visibility import invisible, returned, start_visible

__all__ = ["MISSING", "dots_item", "function", "missing"]

AnyFunction = Callable[..., Any]


class Absent:
    """Stands for an argument that was not given, or a variable that does not exist. Any use of it is an error."""

    def __init__(self, message: str) -> None:
        self._message = message

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise ArgumentError(self._message)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __array__ = __bool__ = __iter__ = __getitem__ = __setitem__ = __neg__ = __invert__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __mod__ = __floordiv__ = __matmul__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __rmod__ = __rfloordiv__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __and__ = __or__ = _refuse  # type: ignore[assignment]


MISSING = Absent("an argument is missing, and has no default")


def own(thing: object) -> Any:
    """`thing` as a value that no other variable shares."""
    return thing if type(thing) is Absent else owned_value(thing)


def function(body: AnyFunction | None = None, *, visible: bool = True) -> Any:
    """Makes a Python function behave as R's do. Its arguments are matched by R's rules, and are copies.

    `*dots` is R's `...`. Unless the function is `visible`, `autoprint` does not print its result.

    >>> from rstep.r import *
    >>> @function
    ... def power(base, exponent=2):
    ...     return base**exponent
    >>> power(-8, exp=1 / 3)
    [1] NaN
    """
    if body is None:
        return functools.partial(function, visible=visible)
    code = body.__code__
    count = code.co_argcount
    names = code.co_varnames[: count + code.co_kwonlyargcount]
    has_dots = bool(code.co_flags & inspect.CO_VARARGS)
    given = body.__defaults__ or ()
    defaults = dict(zip(names[count - len(given) : count], given, strict=True)) | (body.__kwdefaults__ or {})
    for name in names:
        defaults.setdefault(name, Absent(f"the argument {name!r} is missing, and has no default"))
    # `mean_` is R's `mean`.
    parameters = {name.rstrip("_") or name: name for name in names}
    if len(parameters) < len(names):
        parameters = {name: name for name in names}
    stems = {name: stem for stem, name in parameters.items()}
    matcher = Matcher(f"{body.__name__}()", [*parameters][:count], exact=[*parameters][count:], open=has_dots)
    has_only_positions = len(names) == count
    in_order = tuple(defaults[name] for name in names)

    @functools.wraps(body)
    def call(*args: object, **named: object) -> Any:
        start_visible()
        if not named and len(args) <= count and has_only_positions and not has_named(args):
            result = body(*map(own, args + in_order[len(args) :]))
        else:
            values, keys = flattened(args, named)
            bound, left = matcher.match(
                [key and stems.get(key, stems.get(identifier(key), key)) for key in keys]
            )
            if left and not has_dots:
                raise ArgumentError(f"{body.__name__}() takes {count} arguments at most, not {len(values)}")
            chosen = [
                own(values[bound[stem]] if stem in bound else defaults[name])
                for stem, name in parameters.items()
            ]
            dots = [Named(key, own(values[i])) if (key := keys[i]) else own(values[i]) for i in left]
            result = body(*chosen[:count], *dots, **dict(zip(names[count:], chosen[count:], strict=True)))
        if not visible:
            return invisible(result)
        return returned(result)

    vars(call)["matches_arguments"] = True
    return call


def missing(x: object) -> Vector:
    """R's `missing`: whether the argument was left out."""
    return owned_value(type(x) is Absent)


def dots_item(dots: tuple[object, ...], position: int) -> Any:
    """R's `..1`, `..2` and so on."""
    if position > len(dots):
        raise ArgumentError(f"... has {len(dots)} elements, so there is no ..{position}")
    return flattened(dots, {})[0][position - 1]


@builtin("match.arg")
def match_arg(arg: Vector | None, choices: Vector, several_ok: bool = False) -> Vector:
    """R's `match.arg`. The choices must be given."""
    allowed = list(text_cells(choices))
    wanted = allowed[:1] if arg is None else list(text_cells(arg))
    if not several_ok and wanted == allowed:
        wanted = allowed[:1]
    found = []
    for each in wanted:
        matches = (
            [each] if each in allowed else [other for other in allowed if each and other.startswith(each)]
        )
        if len(matches) == 1:
            found += matches
    if not found or (len(wanted) > 1 and not several_ok):
        raise ArgumentError(f"'arg' should be one of {', '.join(f'‘{each}’' for each in allowed)}")
    return texts(found)
