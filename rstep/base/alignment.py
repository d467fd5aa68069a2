"""Rows pair off by position, as in R. pandas labels that deny this are a mistake, which is refused."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.convert import as_unlabelled
from rstep.base.types import DataLike, MatrixLike
from rstep.base.values import Value, described
from rstep.display.export import only_counts
from rstep.errors import ArgumentError, DataError


def unlabelled(name: str, data: DataLike | MatrixLike) -> Value:
    """The argument `name` as a value without row labels. It must be data, and a dict counts as a frame."""
    value = as_unlabelled(pd.DataFrame(data) if isinstance(data, Mapping) else data)
    if not isinstance(value, Value):
        raise ArgumentError(f"{name} must be a vector, a matrix or a data frame, not {described(value)}")
    return value


def row_labels(value: object) -> pd.Index | None:
    return value.index if isinstance(value, pd.Series | pd.DataFrame) else None


def in_order_of(names: Sequence[object] | pd.Index, value: object) -> Any:
    """A Series, or the columns of a frame, in the order of `names` if it has just those. Anything else as it is."""
    if not isinstance(value, pd.Series | pd.DataFrame) or "class" in value.attrs:
        return value
    labels = value.keys()
    is_permuted = labels.is_unique and len(labels) == len(names) and set(labels) == set(names)
    return value.reindex(names, axis=value.ndim - 1) if is_permuted else value


def refuse_reordered(name: str, value: object, reference: pd.Index | None, other: str = "the data") -> None:
    """`value`, if it is a pandas object, must not have the `reference` labels in another order, or out of step.

    One that has a class among its `attrs` stands for a vector of R's, whose names are no such claim.
    """
    if reference is None or not isinstance(value, pd.Series | pd.DataFrame) or "class" in value.attrs:
        return
    labels = value.index
    if labels is reference or len(labels) != len(reference) or labels.equals(reference):
        return
    # Shared labels get the same code on both sides.
    codes = pd.factorize(labels.to_flat_index().append(reference.to_flat_index()), use_na_sentinel=False)[0]
    ours, theirs = np.split(codes, 2)
    if np.array_equal(np.bincount(ours), np.bincount(theirs)):
        raise DataError(
            f"{name} has the row labels of {other} in another order. Put it in order with .loc[...], "
            "or pass .to_numpy() to pair the rows by position"
        )
    if _has_slipped(labels, reference, ours, theirs):
        raise DataError(
            f"{name} and {other} lack different rows, as after dropna() of each. Keep the missing values, "
            "or pass .to_numpy() to pair the rows by position"
        )


def _has_slipped(labels: pd.Index, reference: pd.Index, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether some shared labels stand side by side and others do not. In a lag none does."""
    if any(not each.is_unique or only_counts(each) for each in (labels, reference)):
        return False
    return bool(0 < np.count_nonzero(ours == theirs) < np.count_nonzero(theirs < len(ours)))
