"""Factors and missing values in pandas objects, with R's functions for them."""

from abc import ABC
from typing import Any, cast

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable
from rstep.base import factors
from rstep.base.alignment import unlabelled
from rstep.base.coercion import to_factor
from rstep.base.convert import foreign_to_pandas
from rstep.base.factors import Factor, level_label, level_names
from rstep.base.functions.factoring import Levels, regrouped
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.base.values import is_factor, objects
from rstep.errors import ArgumentError, DataError


class Convertible(ABC):  # noqa: B024
    """Any frame or column with a `to_pandas` method, as polars has, counts as a subclass."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return hasattr(other, "to_pandas")


def _as_pandas(x: Any) -> Any:
    """Data of polars or Arrow as pandas, with the order of levels that a model would see."""
    return foreign_to_pandas(x) if isinstance(x, Convertible) else x


def _is_factor(x: object) -> bool:
    """Whether pandas, Arrow or polars stores it by category."""
    kind = getattr(x, "dtype", None) or getattr(x, "type", None)
    return is_factor(x) or str(kind).lower().startswith(("categor", "dictionary", "enum"))


def _codes(x: VectorLike, sort_texts: bool = True) -> Factor:
    x = _as_pandas(x)
    if isinstance(x, pd.DataFrame | dict) or getattr(x, "ndim", 1) > 1:
        raise ArgumentError(f"a factor is made from one vector, such as d['x'], not a {type(x).__name__}")
    column = x if hasattr(x, "dtype") and not np.isscalar(x) else pd.Series(_listed(x))
    # The one converter would round long integers, such as identifiers, to floats.
    if column.dtype.kind in "mM" or (isinstance(column.dtype, pd.ArrowDtype) and _is_factor(column)):
        return to_factor(unlabelled("x", column))
    return factors.as_factor(column, sort_texts)


def _listed(values: object) -> list[object]:
    values = _as_pandas(values)
    if isinstance(values, pd.Series | pd.Index):
        return values.tolist()
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def _labels(values: VectorLike) -> list[str | None]:
    listed = _listed(values)
    gaps = pd.isna(objects(listed)).tolist()
    return [None if gap else level_label(value) for value, gap in zip(listed, gaps, strict=True)]


def _like(x: object, codes: np.ndarray, names: Levels, ordered: bool) -> pd.Series | pd.Categorical:
    values = pd.Categorical.from_codes(
        codes, list(level_names(tuple(names))), ordered=ordered, validate=False
    )
    return pd.Series(values, x.index, name=x.name) if isinstance(x, pd.Series) else values


@abbreviable
def factor(
    x: VectorLike,
    levels: VectorLike | None = None,
    labels: VectorLike | None = None,
    exclude: VectorLike | None = (),
    ordered: bool | None = None,
) -> pd.Series | pd.Categorical:
    """R's `factor`: a categorical Series for a Series, else a Categorical. Levels are text, in R's order.

    Values outside `levels` become missing. `exclude=None` makes the missing values a level, "NA".

    >>> from rstep import *
    >>> levels(factor([10, 2, 10])), levels(factor([0, 1, 1], labels=["auto", "manual"]))
    (['2', '10'], ['auto', 'manual'])
    """
    found = _codes(x, sort_texts=levels is None)
    parts = regrouped(
        found,
        None if levels is None else _labels(levels),
        None if labels is None else [level_label(label) for label in _listed(labels)],
        [] if exclude is None else [*_labels(exclude), None],
    )
    return _like(x, *parts, found.ordered if ordered is None else bool(ordered))


def as_factor(x: VectorLike) -> pd.Series | pd.Categorical:
    """R's `as.factor`: like `factor`, but a factor keeps its unused levels.

    >>> from rstep import *
    >>> levels(as_factor(dataset("mtcars")["cyl"]))
    ['4', '6', '8']
    """
    found = _codes(x)
    return _like(x, found.codes, found.levels, found.ordered)


def levels(x: object) -> list[str] | None:
    """R's `levels`: the names of a factor's levels, and None for anything else.

    >>> from rstep import *
    >>> levels(dataset("warpbreaks")["tension"])
    ['L', 'M', 'H']
    """
    return list(_codes(cast(VectorLike, x)).levels) if _is_factor(x) else None


@abbreviable
def relevel(x: VectorLike, ref: str | int) -> pd.Series | pd.Categorical:
    """R's `relevel`: the factor with `ref` as its baseline. A number is a position, counted from 1.

    >>> from rstep import *
    >>> levels(relevel(dataset("warpbreaks")["tension"], ref="H"))
    ['H', 'L', 'M']
    """
    found = _codes(x) if _is_factor(x) else None
    if found is None or found.ordered:
        raise ArgumentError("relevel takes an unordered factor: use relevel(factor(x, ordered=False), ref)")
    moved = found.with_baseline(ref)
    return _like(x, moved.codes, moved.levels, False)


def na_omit(object: DataLike | MatrixLike) -> Any:
    """R's `na.omit`: the rows without a missing value, with their labels. Also a value of `na_action=`.

    >>> from rstep import *
    >>> len(na_omit(dataset("airquality")))
    111
    """
    if isinstance(object, pd.DataFrame | pd.Series | pd.Categorical):
        return object.dropna()
    if isinstance(object, dict):
        return pd.DataFrame(object).dropna()
    if isinstance(object, Convertible):
        return foreign_to_pandas(object).dropna()
    values = np.asarray(object, dtype=None if hasattr(object, "dtype") else "object")
    if not values.ndim:
        raise ArgumentError(f"expected a data frame, a matrix or a vector, not {object!r:.60}")
    kept = values[~pd.isna(values).any(axis=tuple(range(1, values.ndim)))]
    return kept if hasattr(object, "dtype") else np.array(kept.tolist())


def na_exclude(object: DataLike | MatrixLike) -> Any:
    """R's `na.exclude`: as `na_omit`, but as `na_action=` it pads residuals and fitted values with NaN.

    >>> from rstep import *
    >>> len(na_exclude(dataset("airquality")))
    111
    """
    return na_omit(object)


def na_fail(object: DataLike | MatrixLike) -> Any:
    """R's `na.fail`: the object itself if nothing in it is missing, else an error.

    >>> from rstep import *
    >>> len(na_fail(dataset("cars")))
    50
    """
    data = _as_pandas(object)
    missing = pd.DataFrame(data).isna()
    if missing.any(axis=None):
        row, column = np.argwhere(missing.to_numpy())[0]
        place = f"column {missing.columns[column]!r}, " if isinstance(data, pd.DataFrame | dict) else ""
        label = missing.index[row] if isinstance(object, pd.DataFrame | pd.Series) else row + 1
        raise DataError(f"there are missing values, the first in {place}row {label}")
    return object
