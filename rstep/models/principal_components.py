"""R's `prcomp`: principal components by the singular value decomposition."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, number, whole_number
from rstep.base.alignment import in_order_of, row_labels, unlabelled
from rstep.base.convert import as_value
from rstep.base.functions.common import number_grid
from rstep.base.functions.covariance import columns_of
from rstep.base.functions.covariance import scale as scaled
from rstep.base.positions import ALL
from rstep.base.printing import value_text
from rstep.base.subscripts import subscript
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.base.values import Value, dim_of, doubles, new_array, texts
from rstep.display.numbers import format_numbers
from rstep.display.options import report_digits
from rstep.display.tables import matrix_text
from rstep.errors import DataError
from rstep.generics import predict, summary
from rstep.models.components import Components


@dataclass(frozen=True, repr=False, eq=False)
class PrincipalComponents(Components):
    """`rotation` has a column of loadings for each component, and `x` a column of scores."""

    description = "a set of principal components"
    r_class = ("prcomp",)
    components: ClassVar[tuple[str, ...]] = ("sdev", "rotation", "center", "scale", "x")

    sdev: np.ndarray
    rotation: pd.DataFrame
    center: pd.Series | bool
    scale: pd.Series | bool
    x: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.rotation

    def __repr__(self) -> str:
        rows, columns = self.rotation.shape
        labels = None if isinstance(self.rotation.index, pd.RangeIndex) else self.rotation.index
        loadings = new_array(self.rotation.to_numpy(), "double", (labels, self.rotation.columns))
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{value_text(doubles(self.sdev))}\n\n"
            f"Rotation (n x k) = ({rows} x {columns}):\n{value_text(loadings)}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class ComponentsSummary(PrincipalComponents):
    description = "the summary of principal components"

    components = (*PrincipalComponents.components, "importance")

    importance: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.importance

    def __repr__(self) -> str:
        kept = self.rotation.shape[1]
        which = (
            "components" if kept == len(self.sdev) else f"first k={kept} (out of {len(self.sdev)}) components"
        )
        shown = self.importance.iloc[:, :kept]
        columns = [format_numbers(column.tolist(), report_digits()) for _, column in shown.items()]
        return f"Importance of {which}:\n{matrix_text(list(shown.index), list(shown.columns), columns)}"


def _headers(count: int) -> list[str]:
    return [f"PC{j + 1}" for j in range(count)]


@abbreviable
def prcomp(
    x: DataLike | MatrixLike,
    *,
    center: bool | VectorLike = True,
    scale_: bool | VectorLike = False,
    tol: float | None = None,
    rank_: int | None = None,
) -> PrincipalComponents:
    """R's `prcomp`. `rank` and `tol` limit the components by number, and by their share of the first one's size.

    >>> from rstep import *
    >>> prcomp(dataset("USArrests"), scale=True).sdev.round(2)
    array([1.57, 0.99, 0.6 , 0.42])
    """
    if isinstance(x, pd.DataFrame):
        center = in_order_of(x.columns, center)
        scale_ = in_order_of(x.columns, scale_)
    data = unlabelled("x", x)
    titles = columns_of("x", data).titles
    with np.errstate(all="ignore"):
        standard = scaled(data, as_value(center), as_value(scale_))
    cells, (_, labels) = number_grid(standard)
    unusable = ~np.isfinite(cells).all(axis=0)
    if unusable.any() or not cells.size:
        cause = (
            f"{titles[unusable.argmax()]} has missing values, or is constant" if cells.size else "x is empty"
        )
        raise DataError(f"principal components cannot be found: {cause}")
    # Tall data has the singular values and axes of its triangle, which spares the left vectors.
    condensed = np.linalg.qr(cells, mode="r") if len(cells) > 2 * cells.shape[1] else cells
    _, singular, right = np.linalg.svd(condensed, full_matrices=False)
    count = len(singular) if rank_ is None else min(whole_number("rank", rank_, 1), len(singular))
    if tol is not None:
        count = min(count, int(np.count_nonzero(singular > number("tol", tol, 0) * singular[0])))
    used = [standard.attrs.get(f"scaled:{name}") for name in ("center", "scale")]
    middle, spread = (False if each is None else pd.Series(each.cells, labels) for each in used)
    rotation = pd.DataFrame(right[:count].T, labels, _headers(count))
    scores = pd.DataFrame(cells @ right[:count].T, row_labels(x), rotation.columns, copy=False)
    return PrincipalComponents(singular / np.sqrt(max(1, len(cells) - 1)), rotation, middle, spread, scores)


@summary.register
def _importance(object: PrincipalComponents) -> ComponentsSummary:
    shares = object.sdev**2 / (object.sdev @ object.sdev)
    rows = np.array([object.sdev, shares.round(5), shares.cumsum().round(5)])
    names = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
    importance = pd.DataFrame(rows, names, _headers(len(shares)))
    return ComponentsSummary(object.sdev, object.rotation, object.center, object.scale, object.x, importance)


@predict.register(PrincipalComponents)
def _scores(object: PrincipalComponents, newdata: DataLike | MatrixLike | None = None) -> pd.DataFrame:
    if newdata is None:
        return object.x
    given = columns_of("newdata", _picked(unlabelled("newdata", newdata), object.rotation.index))
    if len(given.cells) != len(object.rotation):
        raise DataError(
            f"newdata has {len(given.cells)} columns, but the components have {len(object.rotation)}"
        )
    cells = new_array(np.column_stack(given.cells))
    standard = number_grid(scaled(cells, as_value(object.center), as_value(object.scale)))[0]
    return pd.DataFrame(standard @ object.rotation.to_numpy(), row_labels(newdata), object.rotation.columns)


def _picked(data: Value, names: pd.Index) -> Value:
    """The columns that the components were made of, if those had names."""
    if isinstance(names, pd.RangeIndex) or len(dim_of(data) or ()) != 2:
        return data
    return subscript(data, [ALL, texts(map(str, names))], drop=False)
