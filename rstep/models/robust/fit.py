"""What the robust fits share. None is a `LikelihoodFit`, so the least-squares tools refuse them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rstep.arguments import choose
from rstep.errors import ArgumentError, DataError, did_you_mean
from rstep.formula.design import Design
from rstep.generics import residuals
from rstep.models.fit import Fit
from rstep.numerics.least_squares import LARGEST


@dataclass(frozen=True)
class Regression:
    """A design as arrays, on the rows of positive weight. Rows are scaled by the roots of their weights."""

    x: np.ndarray  # (columns, rows)
    y: np.ndarray  # (rows,), less the offset
    used: np.ndarray  # masks these rows among the frame's

    def spread(self, values: np.ndarray) -> np.ndarray:
        """`values` on all the frame's rows, with 0 where the weight is 0."""
        padded = np.zeros(len(self.used))
        padded[self.used] = values
        return padded


def regression_arrays(design: Design, weighted: bool = True) -> Regression:
    """With `weighted` false, rows are not scaled and none is left out."""
    frame = design.frame
    x = design.matrix().T
    y = np.array(frame.target)
    used = np.ones(len(y), dtype=bool)
    if weighted and frame.weights is not None:
        used = frame.weights > 0
        roots = np.sqrt(frame.weights[used])
        x, y = x.compress(used, axis=1) * roots, y[used] * roots
    if max(x.max(initial=0), -x.min(initial=0), np.abs(y).max()) > LARGEST:
        raise DataError(
            f"the model holds numbers beyond {LARGEST:g}; if they stand for missing values, make them NaN"
        )
    return Regression(x, y, used)


def fittable(design: Design, weighted: bool = True) -> Regression:
    """The arrays, if they leave something to estimate a scale from."""
    arrays = regression_arrays(design, weighted)
    columns, rows = arrays.x.shape
    if not arrays.x.any():
        raise DataError("a robust fit needs at least one column that is not all zero")
    if rows <= columns:
        raise DataError(f"a robust fit needs more rows than coefficients, but has {rows} rows for {columns}")
    return arrays


@dataclass(frozen=True)
class CovarianceRoot:
    """Stands where `lm` has its least-squares solution, for summaries and predictions."""

    root: np.ndarray  # (columns, rank): dispersion × root root' is the coefficients' covariance


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RobustFit(Fit):
    """A fit that outliers cannot carry away."""

    @property
    def weighted_residuals(self) -> np.ndarray:
        weights = self.frame.weights
        return self.residual_array if weights is None else self.residual_array * np.sqrt(weights)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReweightedFit(RobustFit):
    """An M-estimate. `robustness` has each row's final weight, from 0 to 1."""

    scale: float
    converged: bool
    iter: int
    robustness: np.ndarray
    solution: CovarianceRoot

    @property
    def dispersion(self) -> float:
        return self.scale**2


def in_order_given(function: str, given: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """R prints the arguments that go through `...` as they were typed; the other `names` follow as None."""
    for name in given:
        if name not in names:
            raise ArgumentError(f"{function}() has no argument {name!r}.{did_you_mean(name, names)}")
    return given | {name: None for name in names if name not in given}


@residuals.register
def _residuals(object: RobustFit, type: str = "working") -> Any:
    weighted = choose("type", type, ["working", "response", "deviance", "pearson"]) in ("deviance", "pearson")
    return object.frame.rows.labelled(object.weighted_residuals if weighted else object.residual_array)
