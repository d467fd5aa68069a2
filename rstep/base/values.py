"""R's values: vectors, lists and data frames. NULL is None.

A value's `cells` and `attrs` may be shared, so code makes new ones and never edits them. The attributes are:

    names, row.names   labels: an array of texts ("" for none), or of integers that stand for their digits
    dim                a tuple of sizes; the cells run down the columns
    dimnames           a tuple of labels or None, one for each dimension; `dimnames.names` has a title for each
    levels, class      tuples of texts
    printer            a function from the value to its text, for a class that R prints in its own way

Any other attribute holds a value. `x.name` is R's `x$name`, so these classes have few attributes of their own.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from rstep.arguments import python_name
from rstep.errors import DataError

Type: TypeAlias = Literal["logical", "integer", "double", "character", "list"]
Attributes: TypeAlias = Mapping[str, Any]
Thing = TypeVar("Thing")

# In the order in which R promotes them.
TYPES: tuple[Type, ...] = ("logical", "integer", "double", "character", "list")
RANKS = {typeof: rank for rank, typeof in enumerate(TYPES)}
NO_ATTRIBUTES: Attributes = {}
SHAPE = ("names", "dim", "dimnames", "dimnames.names")
# These describe each cell, so they survive a subscript.
OF_CELLS = ("levels", "class", "contrasts", "tzone", "units")
MAX_CELLS = 200_000_000
# pandas and NumPy write a missing value as a plain nan, so that is NA. R's NaN is a nan with a mark.
NAN_BITS = 0x7FF8_0000_0000_0001
NAN = np.array(NAN_BITS).view(float).item()
_set = object.__setattr__


def _operator(symbol: str, reflected: bool = False) -> Callable[["Value", object], Any]:
    if reflected:
        return lambda self, other: self._rules["binary"](symbol, other, self)
    return lambda self, other: self._rules["binary"](symbol, self, other)


class Value:
    """Logical, integer and double cells are all floats. Text and list cells are objects, with None as NA or NULL."""

    __slots__ = ("cells", "typeof", "attrs", "_origin", "__weakref__")

    # What Python's syntax does with a value. The package fills this in, since those modules import this one.
    _rules: ClassVar[dict[str, Callable[..., Any]]] = {}
    # With these, NumPy and pandas leave a mixed operation to the value's own operators.
    __array_priority__ = 10_000
    __pandas_priority__ = 10_000

    cells: np.ndarray
    typeof: Type
    attrs: Attributes
    _origin: tuple[Any, Any] | None

    def __init__(self, cells: np.ndarray, typeof: Type = "double", attrs: Attributes = NO_ATTRIBUTES) -> None:
        self.cells = cells
        self.typeof = typeof
        self.attrs = attrs
        self._origin = None

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, Type, Attributes]]:
        return type(self), (self.cells, self.typeof, self.attrs)

    def __copy__(self) -> Self:
        return type(self)(self.cells, self.typeof, self.attrs)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Any]:
        return self._rules["elements"](self)

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    def __repr__(self) -> str:
        return self._rules["text"](self)

    def __getitem__(self, key: object) -> Any:
        return self._rules["get"](self, key)

    def __setitem__(self, key: object, value: object) -> None:
        self._rules["set"](self, key, value, sys._getframe(1))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.to_numpy(), dtype)

    def to_numpy(self) -> np.ndarray:
        """A copy of the cells, in the shape of a matrix if this is one."""
        return self._rules["to_numpy"](self)

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """A copy as a Series or a DataFrame. Names become labels; unnamed rows are labelled from 0."""
        return self._rules["to_pandas"](self)

    def __neg__(self) -> Any:
        return self._rules["unary"]("-", self)

    def __pos__(self) -> Any:
        return self._rules["unary"]("+", self)

    def __invert__(self) -> Any:
        return self._rules["unary"]("!", self)

    def __abs__(self) -> Any:
        return self._rules["unary"]("abs", self)

    __add__ = _operator("+")
    __radd__ = _operator("+", reflected=True)
    __sub__ = _operator("-")
    __rsub__ = _operator("-", reflected=True)
    __mul__ = _operator("*")
    __rmul__ = _operator("*", reflected=True)
    __truediv__ = _operator("/")
    __rtruediv__ = _operator("/", reflected=True)
    __pow__ = _operator("^")
    __rpow__ = _operator("^", reflected=True)
    __mod__ = _operator("%%")
    __rmod__ = _operator("%%", reflected=True)
    __floordiv__ = _operator("%/%")
    __rfloordiv__ = _operator("%/%", reflected=True)
    __matmul__ = _operator("%*%")
    __rmatmul__ = _operator("%*%", reflected=True)
    __and__ = _operator("&")
    __rand__ = _operator("&", reflected=True)
    __or__ = _operator("|")
    __ror__ = _operator("|", reflected=True)
    __eq__ = _operator("==")
    __ne__ = _operator("!=")
    __lt__ = _operator("<")
    __le__ = _operator("<=")
    __gt__ = _operator(">")
    __ge__ = _operator(">=")


class Vector(Value):
    """An atomic vector, and with attributes a matrix, an array, a table, a factor or dates."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return self._rules["truth"](self)

    def __float__(self) -> float:
        if len(self.cells) != 1 or self.typeof == "character":
            raise TypeError(f"one number is needed here, not {described(self)}")
        return float(self.cells[0])

    def __int__(self) -> int:
        return int(float(self))

    def __index__(self) -> int:
        if not float(self).is_integer():
            raise TypeError(f"a whole number is needed here, not {float(self)}")
        return int(self)

    def __format__(self, layout: str) -> str:
        return format(self.to_numpy().item(), layout) if len(self.cells) == 1 else format(repr(self), layout)

    def _repr_mimebundle_(self, **wanted: object) -> dict[str, str]:
        """How a notebook shows it, if not as it prints."""
        return getattr(self.attrs.get("printer"), "for_notebook", {})


class List(Value):
    """A list of anything. Make one with `new_list`."""

    __slots__ = ()

    def __init__(self, cells: np.ndarray, typeof: Type = "list", attrs: Attributes = NO_ATTRIBUTES) -> None:
        # Past `__setattr__`, which is R's `$<-` and would take most of the time.
        _set(self, "cells", cells)
        _set(self, "typeof", typeof)
        _set(self, "attrs", attrs)
        _set(self, "_origin", None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._rules["member"](self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("cells", "typeof", "attrs", "_origin", "__class__"):
            _set(self, name, value)
        else:
            self._rules["set_member"](self, name, value, sys._getframe(1))

    def __dir__(self) -> list[str]:
        names = names_of(self)
        return [
            "to_numpy",
            "to_pandas",
            *(() if names is None else (n.replace(".", "_") for n in names if n)),
        ]


class Wrapped(List):
    """A list that stands for one of rstep's own objects, `_thing`, such as a fit.

    Its own names start with an underscore, since every other name is R's `$`.
    """

    __slots__ = ("_thing",)

    def _component(self, name: str) -> Any:
        """R's `$`, which gives NULL for a name that is not there."""
        return getattr(self, python_name(name), None)


class Frame(List):
    """A data frame: a list of columns of one length, with `names` and `row.names`. Make one with `new_frame`."""

    __slots__ = ()


def copy(x: Thing) -> Thing:
    """A value that later edits of `x` do not reach, in constant time. Other things pass through."""
    if type(x) is Vector:
        return Vector(x.cells, x.typeof, x.attrs)  # type: ignore[attr-defined, return-value]
    return x.__copy__() if isinstance(x, Value) else x


def single(number: float, typeof: Type = "double") -> Vector:
    """A vector of one number."""
    cells = np.empty(1)
    cells[0] = number
    return Vector(cells, typeof)


def objects(items: Iterable[object]) -> np.ndarray:
    """A flat array of the items, whatever they are."""
    return np.fromiter(items, object, len(items) if type(items) is list else -1)


def _floats(cells: ArrayLike) -> np.ndarray:
    array = np.asarray(cells, float)
    return array if array.ndim == 1 else array.ravel()


def doubles(cells: ArrayLike, attrs: Attributes = NO_ATTRIBUTES) -> Vector:
    """A vector from a number, a sequence or a flat array."""
    return Vector(_floats(cells), "double", attrs)


def integers(cells: ArrayLike, attrs: Attributes = NO_ATTRIBUTES) -> Vector:
    return Vector(_floats(cells), "integer", attrs)


def logicals(cells: ArrayLike, attrs: Attributes = NO_ATTRIBUTES) -> Vector:
    return Vector(_floats(cells), "logical", attrs)


def texts(cells: str | Iterable[str | None], attrs: Attributes = NO_ATTRIBUTES) -> Vector:
    return Vector(objects([cells] if isinstance(cells, str) else cells), "character", attrs)


def new_list(items: Iterable[object], names: Iterable[str | None] | None = None) -> List:
    """The items are values, None, or other things such as functions and fits."""
    # Among labels None is NA; in any other sequence it stands for no name.
    labels = (
        names if names is None or isinstance(names, np.ndarray) else objects(name or "" for name in names)
    )
    attrs = NO_ATTRIBUTES if labels is None else {"names": labels}
    return List(objects(map(copy, items)), "list", attrs)


def new_frame(columns: Iterable[Value], names: Iterable[str], row_names: np.ndarray | None = None) -> Frame:
    """The columns have one length. Without `row_names`, the rows are numbered from 1."""
    cells = objects(map(copy, columns))
    if row_names is None:
        row_names = np.arange(1, (height(cells[0]) if len(cells) else 0) + 1)
    return Frame(cells, "list", {"names": objects(names), "row.names": row_names, "class": ("data.frame",)})


def new_array(array: np.ndarray, typeof: Type = "double", dimnames: Sequence[Any] | None = None) -> Vector:
    """A matrix or an array from NumPy's. Each of `dimnames` is None or a sequence of labels."""
    attrs: dict[str, Any] = {"dim": array.shape}
    if dimnames is not None and any(each is not None for each in dimnames):
        attrs["dimnames"] = tuple(None if each is None else as_labels(each) for each in dimnames)
    return Vector(array.astype(storage(typeof), copy=False).ravel("F"), typeof, attrs)


def rebuilt(cells: np.ndarray, typeof: Type, attrs: Attributes) -> Value:
    """The value of the right class for these parts."""
    kind = Vector if typeof != "list" else Frame if "row.names" in attrs else List
    return kind(cells, typeof, attrs)


def with_attrs(x: Value, changes: Attributes) -> Any:
    """`x` with these attributes set, or removed where they are None."""
    attrs = {**x.attrs, **changes}
    for name, each in changes.items():
        if each is None:
            del attrs[name]
    return rebuilt(x.cells, x.typeof, attrs)


def only(attrs: Attributes, names: Sequence[str]) -> dict[str, Any]:
    return {name: each for name, each in attrs.items() if name in names} if attrs else {}


def storage(typeof: Type) -> type:
    return object if typeof in ("character", "list") else float


def blank(typeof: Type) -> float | None:
    """The cell of a missing value."""
    return None if typeof in ("character", "list") else np.nan


def highest(types: Iterable[Type]) -> Type:
    return max(types, key=RANKS.__getitem__, default="logical")


def as_labels(labels: Any) -> np.ndarray:
    return (
        labels if isinstance(labels, np.ndarray) and labels.dtype.kind in "iO" else objects(map(str, labels))
    )


def label_texts(labels: np.ndarray) -> np.ndarray:
    """Labels as texts, though they may be stored as integers."""
    return labels if labels.dtype == object else objects(map(str, labels.tolist()))


def raw_names(x: Value) -> np.ndarray | None:
    """The labels of the cells, as they are stored. Those of a one-way table are its dimnames."""
    if len(x.attrs.get("dimnames", ())) == 1:
        return x.attrs["dimnames"][0]
    return x.attrs.get("names")


def names_of(x: Value) -> np.ndarray | None:
    labels = raw_names(x)
    return None if labels is None else label_texts(labels)


def dim_of(x: Value) -> tuple[int, ...] | None:
    return (len(x.attrs["row.names"]), len(x.cells)) if isinstance(x, Frame) else x.attrs.get("dim")


def dimnames_of(x: Value) -> tuple[np.ndarray | None, ...]:
    """The labels of each dimension, as they are stored."""
    if isinstance(x, Frame):
        return x.attrs["row.names"], x.attrs["names"]
    return x.attrs.get("dimnames") or (None,) * len(x.attrs.get("dim", ()))


def size_of(x: object) -> int:
    """R's `length`."""
    return len(x.cells) if isinstance(x, Value) else int(x is not None)


def height(x: Value) -> int:
    """R's NROW."""
    if isinstance(x, Frame):
        return len(x.attrs["row.names"])
    return x.attrs["dim"][0] if x.attrs.get("dim") else len(x.cells)


def shaped(x: Value) -> np.ndarray:
    """A view of the cells with the value's dimensions."""
    return x.cells.reshape(x.attrs.get("dim", -1), order="F")


def is_numbered(labels: np.ndarray) -> bool:
    """Whether these are the row names that R makes up: 1 to n."""
    if labels.dtype.kind == "O" or (len(labels) and labels[-1] != len(labels)):
        return False
    return not np.count_nonzero(labels != np.arange(1, len(labels) + 1))


def as_chosen(labels: np.ndarray) -> np.ndarray:
    """Row names that a subscript has picked. R keeps those in a matrix even if they run from 1 to n."""
    return labels.astype(np.int32) if is_numbered(labels) else labels


def given_row_names(frame: Value) -> np.ndarray | None:
    """The row names, unless R made them up. `as_chosen` marks numbers that count as given by their type."""
    labels = frame.attrs["row.names"]
    return None if labels.dtype != np.int32 and is_numbered(labels) else labels


def inherits(x: object, name: str) -> bool:
    return isinstance(x, Value) and name in x.attrs.get("class", ())


def is_factor(x: object) -> bool:
    return isinstance(x, Value) and "factor" in x.attrs.get("class", ())


def is_labelled(x: Value) -> bool:
    """Whether it is text or a factor."""
    return x.typeof == "character" or is_factor(x)


def missing_cells(x: Value) -> np.ndarray:
    """A mask of the NA and NaN cells."""
    if x.typeof == "list":
        return np.array(
            [isinstance(c, Vector) and len(c) == 1 and missing_cells(c)[0] for c in x.cells], bool
        )
    return pd.isna(x.cells) if x.typeof == "character" else np.isnan(x.cells)


def nan_cells(cells: np.ndarray) -> np.ndarray:
    """A mask of the floats that are R's NaN, as opposed to NA."""
    return (cells.view(np.int64) & 0x7FFF_FFFF_FFFF_FFFF) == NAN_BITS


def computed(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """An elementwise function's result, without NumPy's warnings. What is undefined, as 0/0 is, becomes R's NaN."""
    try:
        with np.errstate(all="ignore", invalid="raise"):
            return function(*arrays)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            result = function(*arrays)
        undefined = np.isnan(result)
        for array in arrays:
            undefined &= ~np.isnan(array)
        return np.where(undefined, NAN, result)


# On a few cells these three take a fraction of the time of `min`, `max` and `any`, and no longer on many.
def least(cells: np.ndarray) -> float:
    return cells.item(cells.argmin())


def greatest(cells: np.ndarray) -> float:
    return cells.item(cells.argmax())


def has_nan(cells: np.ndarray) -> bool:
    return cells.size > 0 and math.isnan(greatest(cells))


def check_size(cells: float) -> None:
    if not cells <= MAX_CELLS:
        raise DataError(f"this would have {cells:,.0f} values; the limit is {MAX_CELLS:,}")


def described(x: object) -> str:
    """A few words for an error message."""
    if x is None:
        return "NULL"
    if isinstance(x, Wrapped):
        return described(x._thing)
    if isinstance(x, Frame | List):
        return "a data frame" if isinstance(x, Frame) else "a list"
    if isinstance(x, Vector):
        kind = "text" if x.typeof == "character" else "logical value" if x.typeof == "logical" else "number"
        return "a factor" if is_factor(x) else f"a {kind}" if len(x) == 1 else f"{len(x):,} {kind}s"
    if hasattr(x, "description"):
        return str(x.description)
    return "a function" if callable(x) else f"a {type(x).__name__}"
