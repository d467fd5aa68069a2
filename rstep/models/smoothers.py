"""Smoothers of one variable against another: splines and kernels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, number, warn_unused, whole_number
from rstep.base.alignment import refuse_reordered, row_labels, unlabelled
from rstep.base.functions.covariance import columns_of
from rstep.base.types import MatrixLike, VectorLike
from rstep.base.values import check_size
from rstep.errors import DataError
from rstep.models.components import Components
from rstep.models.decomposition import components_text
from rstep.models.loess import surface_of
from rstep.numerics.kernel_means import box_means, normal_means
from rstep.numerics.loess import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Components):
    """Points of a curve, which `lines` draws."""

    x: np.ndarray
    y: np.ndarray

    description = "a curve"
    components = ("x", "y")

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y})

    def __getitem__(self, name: str) -> np.ndarray:
        return {"x": self.x, "y": self.y}[name]

    def __repr__(self) -> str:
        return components_text(self)


def _columns(name: str, given: MatrixLike) -> list[np.ndarray]:
    return columns_of(name, unlabelled(name, given)).cells


def vector_of(name: str, given: VectorLike) -> np.ndarray:
    return np.concatenate(_columns(name, given))


def coordinates_of(x: MatrixLike, y: VectorLike | None) -> tuple[np.ndarray, np.ndarray]:
    """From two vectors, two columns, or one vector against its positions."""
    columns = _columns("x", x) if y is None else [vector_of("x", x), vector_of("y", y)]
    refuse_reordered("y", y, row_labels(x), "x")
    if len(columns) == 1:
        columns = [np.arange(1.0, len(columns[0]) + 1), columns[0]]
    if len(columns[0]) != len(columns[1]):
        raise DataError(f"lengths differ: x has {len(columns[0]):,} values, but y has {len(columns[1]):,}")
    return columns[0], columns[1]


def _complete(x: MatrixLike, y: VectorLike | None) -> tuple[np.ndarray, np.ndarray]:
    across, up = coordinates_of(x, y)
    kept = np.isfinite(across) & np.isfinite(up)
    if not kept.any():
        raise DataError("there are no complete points to smooth")
    return across[kept], up[kept]


@abbreviable
def loess_smooth(
    x: MatrixLike,
    y: VectorLike | None = None,
    span: float = 2 / 3,
    degree: int = 1,
    family: str = "symmetric",
    evaluation: int = 50,
) -> Curve:
    """R's `loess.smooth`: a loess curve at `evaluation` evenly spaced points. Give it to `lines`.

    >>> from rstep import *
    >>> loess_smooth(dataset("cars"), evaluation=3).y.round(1).tolist()
    [5.0, 34.8, 84.4]
    """
    across, up = _complete(x, y)
    settings = Settings(
        span=number("span", span, 1e-9),
        degree=whole_number("degree", degree, 0, 2),
        iterations=4 if choose("family", family, ["symmetric", "gaussian"]) == "symmetric" else 1,
        trace_hat="approximate",
    )
    grid = np.linspace(across.min(), across.max(), whole_number("evaluation", evaluation, 1, 10**7))
    return Curve(grid, surface_of(across[:, None], up, np.ones(len(up)), settings).at(grid[:, None]))


@abbreviable
def ksmooth(
    x: MatrixLike,
    y: VectorLike | None = None,
    kernel: str = "box",
    bandwidth: float = 0.5,
    range_x: VectorLike | None = None,
    n_points: int | None = None,
    x_points: VectorLike | None = None,
) -> Curve:
    """R's `ksmooth`: local means under a "box" or "normal" kernel, whose quartiles are ±`bandwidth` / 4.

    >>> from rstep import *
    >>> ksmooth(dataset("cars"), bandwidth=2, x_points=[10, 20]).y.round(2).tolist()
    [22.17, 50.25]
    """
    across, up = _complete(x, y)
    order = np.argsort(across)
    across = across[order]
    up = up[order]
    if x_points is not None:
        warn_unused("beside x_points", range_x=range_x, n_points=n_points)
        grid = np.sort(vector_of("x_points", x_points))
    else:
        ends = across if range_x is None else vector_of("range_x", range_x)
        count = max(100, len(up)) if n_points is None else whole_number("n_points", n_points, 1, 10**7)
        grid = np.linspace(ends[0], ends[-1], count)
    is_box = choose("kernel", kernel, ["box", "normal"]) == "box"
    width = number("bandwidth", bandwidth, 1e-300)
    if is_box:
        return Curve(grid, box_means(across, up, grid, width / 2))
    return Curve(grid, normal_means(across, up, grid, width / 4 / special.ndtri(0.75)))


@abbreviable
def splineDesign(
    knots: VectorLike, x: VectorLike, ord: int = 4, derivs: VectorLike = 0, outer_ok: bool = False
) -> np.ndarray:
    """R's `splineDesign`: a column for each B-spline of order `ord` on the knots, or for its derivative.

    >>> from rstep import *
    >>> splineDesign([0, 0, 1, 1], [0.25], ord=2).tolist()
    [[0.75, 0.25]]
    """
    from scipy.interpolate import BSpline

    grid = np.sort(vector_of("knots", knots))
    points = vector_of("x", x)
    order = whole_number("ord", ord, 1, len(grid) - 1)
    if not (np.isfinite(grid).all() and np.isfinite(points).all() and np.ptp(grid)):
        raise DataError("knots and x must be finite, and the knots must not all be equal")
    if not outer_ok and ((points < grid[order - 1]) | (points > grid[-order])).any():
        raise DataError(f"x must lie from {grid[order - 1]:g} to {grid[-order]:g}, unless outer_ok=True")
    width = len(grid) - order
    check_size(width * max(len(points), width))
    # Further knots at each end make the splines computable over the whole range.
    before = order - min(order, int(np.sum(grid == grid[0])))
    after = order - min(order, int(np.sum(grid == grid[-1])))
    picks = np.eye(width + before + after, width, -before)
    splines = BSpline(np.pad(grid, (before, after), mode="edge"), picks, order - 1, extrapolate=False)
    orders = np.resize(vector_of("derivs", derivs), len(points))
    values = np.zeros((len(points), width))
    for each in np.unique(orders).tolist():
        values[orders == each] = splines(points[orders == each], whole_number("derivs", each, 0, order - 1))
    return np.nan_to_num(values)
