"""The one way in, from anything that a user passes to an R value, and the ways back out."""

import datetime
import decimal
from collections.abc import Mapping, Sequence
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.coercion import cells_as, codes_of, flat_columns, frame_matrix, from_factor, text_cells
from rstep.base.factors import as_factor, level_label, level_names
from rstep.base.values import (
    Frame,
    List,
    Type,
    Value,
    Vector,
    Wrapped,
    check_size,
    dimnames_of,
    highest,
    inherits,
    is_factor,
    is_numbered,
    missing_cells,
    names_of,
    new_array,
    new_frame,
    new_list,
    objects,
    raw_names,
    shaped,
    single,
    texts,
    with_attrs,
)
from rstep.errors import DataError

Column = np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
ARRAY_TYPES: dict[str, Type] = {"b": "logical", "i": "integer", "u": "integer", "f": "double"}
OBJECT_TYPES: dict[str, Type] = {"boolean": "logical", "integer": "integer", "integer-na": "integer"}
OBJECT_TYPES |= dict.fromkeys(["floating", "mixed-integer-float", "decimal", "empty"], "double")
SCALAR_TYPES: dict[type, Type] = {float: "double", int: "double", np.float64: "double"}
SCALAR_TYPES |= {bool: "logical", np.bool_: "logical"}
SCALARS = (Real, str, np.generic, datetime.date, datetime.timedelta, decimal.Decimal, type(pd.NA), type(None))


def as_value(thing: object) -> Any:
    """Data from Python, NumPy, pandas, Arrow or polars as a value, which may share memory with it.

    None, functions, fits and the like pass through. A Python int is a double, as R's `1` is.
    """
    if isinstance(thing, Value) or thing is None:
        return thing
    if type(thing) in SCALAR_TYPES:
        return single(thing, SCALAR_TYPES[type(thing)])  # type: ignore[arg-type]
    if type(thing) is FunctionType:
        return thing
    if isinstance(thing, str):
        return texts(str(thing))
    if isinstance(thing, np.ndarray):
        return _from_array(thing)
    if isinstance(thing, pd.Series):
        vector = _from_column(thing)
        labels = index_labels(thing.index)
        return vector if labels is None else with_attrs(vector, {"names": labels})
    if isinstance(thing, pd.DataFrame):
        columns = [_from_column(column) for _, column in thing.items()]
        labels = index_labels(thing.index)
        return new_frame(
            columns, map(str, thing.columns), np.arange(1, len(thing) + 1) if labels is None else labels
        )
    if isinstance(thing, pd.Index | pd.api.extensions.ExtensionArray):
        return _from_column(thing)
    if isinstance(thing, SCALARS):
        return _from_column(np.array([thing]))
    if isinstance(thing, range):
        check_size(len(thing))
        return Vector(np.arange(thing.start, thing.stop, thing.step, dtype=float), "integer")
    if isinstance(thing, list | tuple):
        return _from_sequence(thing)
    if isinstance(thing, Mapping):
        return new_list(map(as_value, thing.values()), map(str, thing))
    if isinstance(thing, type):
        return thing
    if hasattr(type(thing), "to_pandas"):
        return as_value(foreign_to_pandas(thing))
    return _from_array(np.asarray(thing)) if hasattr(type(thing), "__array__") else thing


def as_unlabelled(thing: object) -> Any:
    """`as_value`, without the work of converting the row labels of a pandas object."""
    if isinstance(thing, pd.Series):
        return as_value(thing.values if isinstance(thing.dtype, np.dtype) else thing.array)
    return as_value(thing.reset_index(drop=True) if isinstance(thing, pd.DataFrame) else thing)


def foreign_to_pandas(thing: Any) -> pd.DataFrame | pd.Series:
    """Data of polars or Arrow. A polars Categorical has its levels in order of appearance, so it counts as text."""
    converted = thing.to_pandas()
    if str(getattr(thing, "dtype", "")).startswith("Categorical"):
        return converted.astype(object)
    schema = getattr(thing, "schema", None)
    kinds = schema.items() if isinstance(schema, Mapping) else ()
    unordered = [name for name, kind in kinds if str(kind).startswith("Categorical")]
    return converted.astype(dict.fromkeys(unordered, object)) if unordered else converted


def index_labels(index: pd.Index) -> np.ndarray | None:
    """pandas' labels as R's names. Its default labels, from 0, are no names."""
    if isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1:
        return None
    if isinstance(index.dtype, np.dtype) and index.dtype.kind == "i":
        return index.to_numpy()
    if isinstance(index.dtype, pd.StringDtype) and not index.hasnans:
        return index.to_numpy(object)
    return objects(map(level_label, index.tolist()))


def _from_array(array: np.ndarray) -> Value:
    if type(array) is np.ndarray and array.ndim == 1 and array.dtype.kind in ARRAY_TYPES:
        return _from_column(array)
    if array.dtype.names:
        return as_value(pd.DataFrame(array))
    if np.ma.isMaskedArray(array):
        array = np.where(np.ma.getmaskarray(array), np.array(None), array.data)
    vector = _from_column(np.asarray(array).ravel("F"))
    return vector if array.ndim < 2 else with_attrs(vector, {"dim": array.shape})


def _from_sequence(items: Sequence[object]) -> Value:
    """Scalars make a vector, rows of one length make a matrix, and anything else makes a list."""
    if all(issubclass(kind, SCALARS) for kind in set(map(type, items))):
        vector = _from_column(objects(items))
        return Vector(vector.cells) if vector.typeof == "integer" else vector
    values = [as_value(item) for item in items]
    if all(isinstance(each, Vector) and "class" not in each.attrs for each in values):
        typeof = highest(each.typeof for each in values)
        lengths = set(map(len, values))
        are_rows = all(isinstance(item, list | tuple | np.ndarray) for item in items)
        if lengths == {1} or (are_rows and len(lengths) == 1):
            array = np.array([cells_as(each, typeof) for each in values])
            return new_array(array, typeof) if are_rows else Vector(array[:, 0], typeof)
    return new_list(values)


def _from_column(column: Any) -> Value:
    dtype = column.dtype
    if dtype.kind in ARRAY_TYPES:
        if isinstance(dtype, np.dtype):
            cells = np.asarray(column if isinstance(column, np.ndarray) else column.values, dtype=float)
        else:
            cells = column.to_numpy(float, na_value=np.nan)
        return Vector(cells, ARRAY_TYPES[dtype.kind])
    if isinstance(dtype, pd.CategoricalDtype):
        return from_factor(as_factor(column))
    if isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith(
        ("dictionary", "date", "timestamp", "duration")
    ):
        return _from_column(pd.array(column).__arrow_array__().to_pandas(date_as_object=False))
    if dtype.kind == "M":
        return times.from_instants(pd.DatetimeIndex(column))
    if dtype.kind == "m":
        return times.from_durations(np.asarray(column))
    if dtype.kind in "cV":
        raise DataError(f"values of type {dtype} cannot be used")
    return _from_objects(np.asarray(column, dtype=object))


def _from_objects(cells: np.ndarray) -> Value:
    holds = pd.api.types.infer_dtype(cells)
    missing = pd.isna(cells)
    if holds in OBJECT_TYPES or missing.all():
        return Vector(np.where(missing, np.nan, cells).astype(float), OBJECT_TYPES.get(holds, "double"))
    if holds == "string":
        return Vector(np.where(missing, np.array(None), cells) if missing.any() else cells, "character")
    if holds in ("date", "datetime", "datetime64"):
        if any(getattr(cell, "tzinfo", None) for cell in cells):
            return times.from_instants(pd.to_datetime(cells, utc=True))
        return _from_column(np.where(missing, np.array(None), cells).astype("M8[us]"))
    if holds in ("timedelta", "timedelta64"):
        return _from_column(pd.to_timedelta(cells))
    if any(isinstance(cell, Value | list | tuple | dict | set | np.ndarray) for cell in cells):
        return new_list(map(as_value, cells))
    return texts(None if gap else level_label(cell) for cell, gap in zip(cells, missing, strict=True))


def to_column(x: Value) -> Any:
    """A copy of the cells as pandas would hold them: a flat array, a Categorical or an index of times."""
    if is_factor(x):
        return pd.Categorical.from_codes(
            codes_of(x), pd.Index(level_names(x.attrs["levels"])), inherits(x, "ordered")
        )
    if times.is_time(x):
        return times.to_index(x)
    if x.typeof == "list":
        return objects(map(to_python, x.cells))
    if x.typeof in ("logical", "integer"):
        missing = missing_cells(x)
        if not missing.any():
            return x.cells.astype(bool if x.typeof == "logical" else np.int64)
        if x.typeof == "logical":
            return pd.arrays.BooleanArray(x.cells == 1, missing)
    return x.cells.copy()


def to_numpy(x: Value) -> np.ndarray:
    x = frame_matrix(x) if isinstance(x, Frame) else x
    column = text_cells(x) if is_factor(x) else to_column(x)
    cells = x.cells.copy() if isinstance(column, pd.arrays.BooleanArray) else np.asarray(column)
    return cells.reshape(x.attrs.get("dim", -1), order="F")


def index_of(labels: np.ndarray) -> pd.Index:
    """R's names or row names as pandas' labels."""
    return pd.RangeIndex.from_range(range(1, len(labels) + 1)) if is_numbered(labels) else pd.Index(labels)


def _index(labels: np.ndarray | None) -> pd.Index | None:
    return None if labels is None else index_of(labels)


def to_pandas(x: Value, from_one: bool = False) -> pd.Series | pd.DataFrame:
    """The rows of a frame that has no row names are labelled from 0, or as in R `from_one`."""
    if isinstance(x, Frame):
        columns, names = flat_columns(x)
        rows = x.attrs["row.names"]
        index = pd.RangeIndex(len(rows)) if is_numbered(rows) and not from_one else _index(rows)
        frame = pd.DataFrame(dict(enumerate(map(to_column, columns))), index, copy=False)
        frame.columns = pd.Index(names)
        return frame
    if len(x.attrs.get("dim", ())) > 2:
        raise DataError(f"an array of {shaped(x).ndim} dimensions has no pandas form; use .to_numpy()")
    if len(x.attrs.get("dim", ())) == 2:
        return pd.DataFrame(to_numpy(x), *map(_index, dimnames_of(x)))
    return pd.Series(to_column(x), _index(raw_names(x)))


def to_python(x: object) -> Any:
    """A value as a Python function expects it. Other things pass through.

    One cell gives a scalar, with whole numbers as ints. Texts give a list, a named list a dict, a vector or matrix
    without labels an array, and anything with labels pandas, where a frame keeps R's row numbers.
    """
    if not isinstance(x, Value):
        return x
    if isinstance(x, Wrapped):
        return x._thing
    if (
        hasattr(x.attrs.get("printer"), "result_of")
        and (result := x.attrs["printer"].result_of(x)) is not None
    ):
        return result
    if isinstance(x, Frame):
        return to_pandas(x, from_one=True)
    if isinstance(x, List):
        names = names_of(x)
        items = [to_python(cell) for cell in x.cells]
        return items if names is None or not all(names) else dict(zip(names, items, strict=True))
    if len(x.cells) == 1 and "class" not in x.attrs and "dimnames" not in x.attrs:
        cell = x.cells.item()
        if x.typeof == "character" or cell != cell:
            return cell
        if x.typeof == "logical":
            return bool(cell)
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else float(cell)
    if raw_names(x) is not None or len(x.attrs.get("dimnames", ())) == 2:
        return to_pandas(x)
    if "dim" in x.attrs:
        return to_numpy(x)
    return x.cells.tolist() if x.typeof == "character" else to_column(x)
