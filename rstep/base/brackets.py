"""Python's brackets and dots on a value, read as R's `[`, `[[` and `$`."""

import dis
import sys
import weakref
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from rstep.base.assignment import assigned, element_assigned
from rstep.base.convert import SCALAR_TYPES, as_value
from rstep.base.operators import colon
from rstep.base.positions import ALL, Index
from rstep.base.subscripts import element, member_position, subscript
from rstep.base.values import RANKS, List, Value, Vector, copy, described, names_of
from rstep.errors import DataError, did_you_mean, warn


class Drop(NamedTuple):
    """R's `drop=`, as the last subscript: `x[1, :, NO_DROP]`."""

    drop: bool


NO_DROP = Drop(False)
DROP = Drop(True)


class NoMember(DataError, AttributeError):
    """A list has no element of this name."""


def _index(part: object) -> Index:
    if type(part) is not slice:
        return as_value(part)
    if part.start is None and part.stop is None and part.step is None:
        return ALL
    if part.start is None or part.stop is None or part.step is not None:
        raise DataError(
            "subscripts are R's: write both ends, as in x[2:length(x)], or use seq(), head() or rev()"
        )
    return colon(as_value(part.start), as_value(part.stop))


def read_key(key: object) -> tuple[list[Index], bool | None]:
    """The subscripts between Python's brackets, and R's `drop`."""
    parts = key if type(key) is tuple else (key,)
    if parts and isinstance(parts[-1], Drop):
        return list(map(_index, parts[:-1])), parts[-1].drop
    return list(map(_index, parts)), None


def is_double_bracket(key: object) -> bool:
    return type(key) is list and len(key) == 1


def get(x: Value, key: Any) -> Any:
    if type(x) is Vector and (not x.attrs or _is_bare_matrix(x)) and (place := _cell(x, key)) is not None:
        part = Vector(x.cells[place : place + 1].copy(), x.typeof)
    elif is_double_bracket(key):
        part = element(x, read_key(key[0])[0])
    else:
        part = subscript(x, *read_key(key))
    return _linked(part, x, key)


def get_member(x: List, name: str) -> Any:
    place = member_position(x, name)
    if place is None:
        names = names_of(x)
        hint = did_you_mean(name, () if names is None else names)
        absence = f"{described(x)} has nothing called {name!r}"
        if not _is_dollar(sys._getframe(2)):
            raise NoMember(f'{absence}.{hint} For R\'s NULL, write x[["{name}"]].')
        warn(f"{absence}, so that is NULL.{hint}")
        return None
    _refuse_twins(x, name)
    return _linked(copy(x.cells[place]), x, [place + 1])


def _is_dollar(frame: FrameType) -> bool:
    """Whether a script on `rstep.r` wrote this `x.name`. `hasattr` and other libraries need an AttributeError."""
    is_script = frame.f_globals.get("NO_DROP") is NO_DROP and "NULL" in frame.f_globals
    return is_script and dis.opname[frame.f_code.co_code[frame.f_lasti]] == "LOAD_ATTR"


def _spelled(x: Value, name: str) -> list[str]:
    """The distinct names that Python writes as `name`."""
    names = names_of(x)
    return (
        [] if names is None else sorted({each for each in names if each and each.replace(".", "_") == name})
    )


def _refuse_twins(x: Value, name: str) -> None:
    if "_" in name and len(twins := _spelled(x, name)) > 1:
        choices = " or ".join(f'x[["{each}"]]' for each in twins)
        raise DataError(f"x.{name} could be more than one part of {described(x)}; write {choices}")


def _linked(part: Any, whole: Value, key: object) -> Any:
    """The part knows where it came from, so that `d.x[3] = 0` can reach `d`."""
    if isinstance(part, Value):
        # Else `x = x[-1]` in a loop would keep every earlier x alive.
        is_chain = (
            whole._origin is not None
            and not is_double_bracket(key)
            and not is_double_bracket(whole._origin[1])
        )
        part._origin = (weakref.ref(whole) if is_chain else whole, key)
    return part


def _is_bare_matrix(x: Value) -> bool:
    return len(x.attrs) == 1 and "dim" in x.attrs


def _place(key: Any, size: int) -> int | None:
    """The position from 0, if the key is one number from 1 to `size`."""
    if type(key) is Vector and len(key.cells) == 1 and key.typeof in ("integer", "double"):
        key = key.cells.item()
    elif type(key) is not int:
        return None
    return int(key) - 1 if 1 <= key <= size else None


def _cell(x: Value, key: object) -> int | None:
    """The position from 0, if the key is the number of one cell of `x`, or the numbers of its row and column."""
    if type(key) is not tuple:
        return _place(key, len(x.cells))
    if not len(key) == len(x.attrs.get("dim", ())) == 2:
        return None
    rows, columns = x.attrs["dim"]
    row = _place(key[0], rows)
    column = _place(key[1], columns)
    return None if row is None or column is None else row + column * rows


def _references(x: Value) -> int:
    return sys.getrefcount(x.cells)


UNSHARED = _references(Vector(np.empty(0)))


def _is_sole_owner(x: Value) -> bool:
    """Whether nothing shares the cells. They are then edited in place, so that filling `x` takes linear time."""
    return x.cells.base is None and _references(x) <= UNSHARED and x.cells.flags.writeable


def _stored_one(x: Value, key: Any, value: object) -> bool:
    """Stores one cell in place, or appends it, if that changes neither the type nor the attributes of `x`."""
    if value is None or "class" in x.attrs:
        return False
    is_element = is_double_bracket(key)
    if is_element and x.typeof == "list":
        cell = value
    elif type(value) is not Vector or len(value.cells) != 1 or "class" in value.attrs:
        return False
    elif value.typeof == x.typeof or RANKS[value.typeof] < RANKS[x.typeof] <= RANKS["double"]:
        cell = value.cells.item()
    else:
        return False
    key = key[0] if is_element else key
    place = _cell(x, key) if x.attrs else _place(key, len(x.cells) + 1)
    if place is None:
        return False
    if place == len(x.cells):
        x.cells.resize(place + 1, refcheck=False)
    x.cells[place] = cell
    return True


def owned_value(thing: object) -> Any:
    """The thing as a value that later edits of it cannot reach."""
    if isinstance(thing, Value):
        return copy(thing)
    value = as_value(thing)
    if type(thing) in SCALAR_TYPES or not isinstance(value, Value):
        return value
    cells = value.cells.copy()
    if value.typeof == "list":
        for place, item in enumerate(cells):
            cells[place] = (
                item if not isinstance(item, Vector) else Vector(item.cells.copy(), item.typeof, item.attrs)
            )
    return type(value)(cells, value.typeof, value.attrs)


def store(x: Value, key: Any, value: object) -> None:
    """Changes `x` itself, and no value that shares its cells."""
    value = owned_value(value)
    in_place = _is_sole_owner(x)
    if not (in_place and _stored_one(x, key, value)):
        if is_double_bracket(key):
            result = element_assigned(x, read_key(key[0])[0], value)
        else:
            result = assigned(x, read_key(key)[0], value, in_place)
        x.__class__ = type(result)
        x.cells = result.cells
        x.typeof = result.typeof
        x.attrs = result.attrs


def put(x: Value, key: Any, value: object, caller: FrameType) -> None:
    store(x, key, value)
    if x._origin is not None:
        _write_back(x, caller)


def _variables(caller: FrameType) -> list[object]:
    """What the variables hold that the caller's code can name."""
    local = caller.f_locals
    named = list(map(caller.f_globals.get, caller.f_code.co_names))
    return named if local is caller.f_globals else [*named, *local.values()]


def _write_back(part: Value, caller: FrameType) -> None:
    """A part that a variable holds is a copy, as in R. One that none holds is the middle of `d.x[3] = 0`."""
    assert part._origin is not None
    whole, key = part._origin
    part._origin = None
    if id(part) in map(id, _variables(caller)):
        return
    whole = whole() if isinstance(whole, weakref.ref) else whole
    if whole is None:
        raise DataError(
            "this assignment has too many subscripts in a row; store the inner part in a variable"
        )
    if type(whole).__setitem__ is Value.__setitem__:
        put(whole, key, part, caller)
    else:
        whole[key] = part


def put_member(x: List, name: str, value: object, caller: FrameType) -> None:
    _refuse_twins(x, name)
    put(x, ("_" in name and _spelled(x, name)) or [name], value, caller)
