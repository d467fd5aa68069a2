"""A fit's QR decomposition in R's form, and its effects. A fit keeps only the triangle, so these are made anew."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rstep.base.printing import value_text
from rstep.base.results import to_r
from rstep.base.values import new_list, with_attrs
from rstep.formula.design import Design
from rstep.models.components import Components
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.householder import reflect


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Components):
    """`qr` has R on and above its diagonal. Column j below it, under `qraux[j]`, is a Householder vector, as
    LINPACK stores them. `pivot` counts the design's columns from 1, with the aliased ones last."""

    qr: pd.DataFrame
    qraux: np.ndarray
    pivot: np.ndarray
    tol: float
    rank: int

    description = "a QR decomposition"
    components = ("qr", "qraux", "pivot", "tol", "rank")
    r_class = ("qr",)

    def __repr__(self) -> str:
        return components_text(self)


def components_text(result: Components) -> str:
    """R's layout for a list of the components that are not None."""
    parts = {name.replace("_", "."): getattr(result, name) for name in result.components}
    parts = {name: _printable(part) for name, part in parts.items() if part is not None}
    return value_text(new_list(parts.values(), parts))


def _printable(part: object) -> object:
    if not isinstance(part, pd.Series | pd.DataFrame):
        return to_r(part)
    # Labels from 0 are shown too, since they are the user's.
    return with_attrs(
        to_r(part.set_axis(part.index.to_flat_index().astype(str))),
        {name: to_r(value) for name, value in part.attrs.items()},
    )


class WeightedDesign:
    """The Householder reflections of a design's rows of positive weight. The `kept` columns are not aliased."""

    @one_blas_thread
    def __init__(self, design: Design, weights: np.ndarray | None, kept: np.ndarray) -> None:
        self.rows = design.frame.rows
        self.weights = weights
        self.parts = reflect(self._weighted(design.matrix()), kept)
        self.names = [design.names[j] for j in self.parts.pivot]

    def _weighted(self, columns: np.ndarray) -> np.ndarray:
        if self.weights is None:
            return columns
        return (columns.T * np.sqrt(self.weights)).compress(self.weights > 0, axis=1).T

    def decomposition(self, tolerance: float) -> Decomposition:
        parts = self.parts
        index = self.rows.index.view() if self.weights is None else self.rows.index[self.weights > 0]
        compact = pd.DataFrame(parts.compact, index, pd.Index(self.names), copy=False)
        return Decomposition(compact, parts.heads, parts.pivot + 1, tolerance, parts.rank)

    @one_blas_thread
    def effects(self, target: np.ndarray) -> pd.Series:
        """Q' times the weighted target. Only the first `rank` have names."""
        values = self.parts.multiply(self._weighted(target[:, None]), transposed=True)[:, 0]
        rank = self.parts.rank
        labels = pd.Index([*self.names[:rank], ""]).take(np.minimum(np.arange(len(values)), rank))
        return pd.Series(values, labels, copy=False)
