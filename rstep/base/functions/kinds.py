"""Making a value of a type, converting to one, and asking what a value is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rstep.arguments import choose
from rstep.base import times
from rstep.base.assignment import assigned
from rstep.base.calling import Builtin, builtin
from rstep.base.coercion import cells_as, flat_columns, numeric_cells, without_levels
from rstep.base.functions.common import NA, length_given, names_attr, or_empty, strings, unframed
from rstep.base.functions.dates import in_units
from rstep.base.operators import binary
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Type,
    Value,
    Vector,
    described,
    dim_of,
    given_row_names,
    has_nan,
    height,
    inherits,
    integers,
    is_factor,
    logicals,
    missing_cells,
    nan_cells,
    new_array,
    new_list,
    only,
    rebuilt,
    single,
    size_of,
    storage,
    texts,
    with_attrs,
)
from rstep.errors import ArgumentError, warn

MODES: dict[str, Type] = {
    "logical": "logical",
    "integer": "integer",
    "numeric": "double",
    "double": "double",
    "character": "character",
    "list": "list",
}
ATOMIC_MODES = [mode for mode in MODES if mode != "list"]


@builtin("vector")
def vector(mode: str = "logical", length: float = 0) -> Value:
    typeof = MODES.get(mode) or MODES[choose("mode", mode, list(MODES))]
    filler = {"character": "", "list": None}.get(typeof, 0)
    cells: np.ndarray = np.empty(length_given("length", length), storage(typeof))
    cells.fill(filler)
    return rebuilt(cells, typeof, {})


def _maker(mode: str) -> Builtin:
    def make(length: float = 0) -> Value:
        return vector(mode, length)

    return Builtin(mode, make)


def _converter(mode: str) -> Builtin:
    def convert(x: Value | None = None, units: str | None = None) -> Vector:
        if units is not None:
            if x is None or not inherits(x, "difftime"):
                raise ArgumentError(f"in as.{mode}(), units applies only to a difference of times")
            x = in_units(x, units)
        return Vector(cells_as(or_empty(x), MODES[mode]), MODES[mode])

    return Builtin(f"as.{mode}", convert, rows="each")


@builtin("as.list")
def as_list(x: object) -> Value:
    if not isinstance(x, Value):
        return new_list([] if x is None else [x])
    return List(cells_as(x, "list"), "list", names_attr(x))


@builtin("as.vector", rows="each")
def as_vector(x: Value | None, mode: str = "any") -> Value | None:
    mode = choose("mode", mode, ["any", *MODES])
    if mode == "list" or (mode == "any" and isinstance(x, List)):
        return as_list(x)
    if x is None:
        return None
    typeof = without_levels(x).typeof if mode == "any" else MODES[mode]
    return Vector(cells_as(without_levels(x), typeof), typeof)


@builtin("I", rows="each")
def as_is(x: object) -> object:
    """Marks a matrix or a list, so that `data.frame` keeps it as one column."""
    if isinstance(x, Value) and "class" not in x.attrs and (isinstance(x, List) or "dim" in x.attrs):
        return with_attrs(x, {"class": ("AsIs",)})
    return x


@builtin("identity", "force", rows="each")
def identity(x: object) -> object:
    return x


@builtin("typeof", "storage.mode", rows="summary")
def type_of(x: object) -> str:
    if isinstance(x, Value):
        return x.typeof
    return "NULL" if x is None else "closure" if callable(x) else "list"


@builtin("mode", rows="summary")
def mode_of(x: object) -> str:
    return {"integer": "numeric", "double": "numeric", "closure": "function"}.get(type_of(x), type_of(x))


@builtin("mode<-", "storage.mode<-")
def with_mode(x: Value, value: str) -> Value:
    typeof = MODES[choose("the mode", value, list(MODES))]
    return rebuilt(cells_as(x, typeof), typeof, x.attrs)


def classes_of(x: object) -> tuple[str, ...]:
    """A result of rstep may list its classes in R as `r_class`."""
    if isinstance(x, Value):
        if "class" in x.attrs:
            return x.attrs["class"]
        if "dim" in x.attrs:
            return ("matrix", "array") if len(x.attrs["dim"]) == 2 else ("array",)
        return ("integer" if x.typeof == "integer" else mode_of(x),)
    return getattr(x, "r_class", None) or (mode_of(x) if x is None or callable(x) else type(x).__name__,)


@builtin("class", rows="summary")
def class_of(x: object) -> Vector:
    return texts(classes_of(x))


@builtin("inherits", "is", "isa", rows="summary")
def inherits_from(x: object, what: Vector) -> bool:
    return not set(strings(what)).isdisjoint(classes_of(x))


@builtin("is.vector", rows="summary")
def is_vector(x: object, mode: str = "any") -> bool:
    return isinstance(x, Value) and x.attrs.keys() <= {"names"} and mode in ("any", x.typeof, mode_of(x))


def _predicate(name: str, holds: Callable[[Any], bool]) -> Builtin:
    def ask(x: object) -> bool:
        return bool(holds(x))

    return Builtin(name, ask, rows="summary")


def is_numeric(x: object) -> bool:
    return (
        isinstance(x, Vector) and x.typeof in ("integer", "double") and not (is_factor(x) or times.is_time(x))
    )


def _is_just(truth: bool) -> Callable[[Any], bool]:
    return lambda x: isinstance(x, Vector) and x.typeof == "logical" and x.cells.tolist() == [truth]


@builtin("is.na", rows="each")
def is_na(x: Value | None) -> Vector:
    if not isinstance(x, Frame):
        return logicals(missing_cells(or_empty(x)), only(or_empty(x).attrs, SHAPE))
    columns, names = flat_columns(x)
    masks = np.array([missing_cells(column) for column in columns]).reshape(len(columns), height(x))
    return new_array(masks.T, "logical", (given_row_names(x), names))


@builtin("is.na<-")
def with_missing(x: Value, value: Value | None) -> Value:
    return assigned(x, [value], NA)


@builtin("anyNA", rows="summary")
def any_na(x: Value | None) -> bool:
    if isinstance(x, Vector) and x.typeof != "character":
        return has_nan(x.cells)
    return bool(is_na(x).cells.any())


def _cell_test(name: str, holds: Callable[[np.ndarray], np.ndarray]) -> Builtin:
    def ask(x: Value | None) -> Vector:
        x = unframed(or_empty(x))
        cells = (
            np.full(len(x), np.nan)
            if x.typeof == "character"
            else numeric_cells(with_attrs(x, {"class": None}))
        )
        return logicals(holds(np.ascontiguousarray(cells)), only(x.attrs, SHAPE))

    return Builtin(name, ask, rows="each")


@builtin("xor", rows="each")
def exclusive_or(x: Value, y: Value) -> Value:
    return binary("!=", binary("|", x, False), binary("|", y, False))


@builtin("length", rows="summary")
def length_of(x: object) -> Vector:
    return single(size_of(x), "integer")


@builtin("lengths")
def lengths(x: Value | None, use_names: bool = True) -> Vector:
    x = or_empty(x)
    counts = list(map(size_of, x.cells.tolist())) if isinstance(x, List) else np.ones(len(x))
    return integers(counts, only(x.attrs, SHAPE if use_names else ("dim",)))


@builtin("dim", rows="summary")
def dim(x: object) -> Vector | None:
    sizes = dim_of(x) if isinstance(x, Value) else None
    return None if sizes is None else integers(sizes)


def _extent(name: str, axis: int) -> Builtin:
    def size(x: object) -> Vector | None:
        if x is not None and not isinstance(x, Value):
            warn(f"{name}() was given {described(x)}, not data")
            return integers(1) if name.isupper() else None
        sizes = dim_of(or_empty(x)) or ()
        if len(sizes) > axis:
            return integers(sizes[axis])
        return integers(x is not None if axis else len(or_empty(x))) if name.isupper() else None

    return Builtin(name, size, rows="summary")


PREDICATES: dict[str, Callable[[Any], bool]] = {
    "is.null": lambda x: x is None,
    "is.numeric": is_numeric,
    "is.integer": lambda x: type_of(x) == "integer" and not is_factor(x),
    "is.double": lambda x: type_of(x) == "double",
    "is.logical": lambda x: type_of(x) == "logical",
    "is.character": lambda x: type_of(x) == "character",
    "is.list": lambda x: type_of(x) == "list",
    "is.function": callable,
    "is.atomic": lambda x: isinstance(x, Vector),
    "is.data.frame": lambda x: isinstance(x, Frame),
    "is.matrix": lambda x: isinstance(x, Value) and len(x.attrs.get("dim", ())) == 2,
    "is.array": lambda x: isinstance(x, Value) and "dim" in x.attrs,
    "is.factor": is_factor,
    "is.ordered": lambda x: inherits(x, "ordered"),
    "is.table": lambda x: inherits(x, "table"),
    "isTRUE": _is_just(True),
    "isFALSE": _is_just(False),
}
BUILTINS = [
    *map(_maker, ATOMIC_MODES),
    *map(_converter, ATOMIC_MODES),
    *(_predicate(name, holds) for name, holds in PREDICATES.items()),
    _cell_test("is.finite", np.isfinite),
    _cell_test("is.infinite", np.isinf),
    _cell_test("is.nan", nan_cells),
    _extent("nrow", 0),
    _extent("ncol", 1),
    _extent("NROW", 0),
    _extent("NCOL", 1),
]
