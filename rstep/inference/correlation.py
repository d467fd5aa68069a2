"""robustHD's `corHuber`, and the trimmed prediction error."""

from collections.abc import Callable

import numpy as np

from rstep.arguments import abbreviable, choose, number, probability, warn_unused
from rstep.base.alignment import refuse_reordered, row_labels
from rstep.base.functions.covariance import check_lengths, warn_of_constants
from rstep.base.types import VectorLike
from rstep.errors import ArgumentError, DataError, warn
from rstep.inference.htest import number_columns
from rstep.numerics.robust import correlation
from rstep.numerics.robust.location import MAD_TO_SD, median, median_deviation, standardize, trimmed_mean


def _vectors(**arguments: VectorLike) -> np.ndarray:
    """Two finite vectors of one length, as (2, n)."""
    vectors = []
    for name, value in arguments.items():
        columns = number_columns(name, value)
        if len(columns) != 1 or not len(columns[0]):
            raise ArgumentError(f"{name} must be one vector of numbers")
        if len(bad := np.flatnonzero(~np.isfinite(columns[0]))):
            raise DataError(
                f"{name} is missing or infinite at position {bad[0] + 1}; leave such rows out first"
            )
        vectors += columns
    first, second = arguments
    check_lengths(vectors, first, second)
    refuse_reordered(second, arguments[second], row_labels(arguments[first]), first)
    return np.array(vectors)


@abbreviable
def corHuber(
    x: VectorLike,
    y: VectorLike,
    type: str = "bivariate",
    standardized: bool = False,
    centerFun: Callable[[np.ndarray], float] | None = None,
    scaleFun: Callable[[np.ndarray], float] | None = None,
    const: float = 2,
    prob: float = 0.95,
    tol: float = correlation.Winsorizing.tol,
) -> float:
    """robustHD's `corHuber`: Pearson's correlation after outlying points are pulled in to the bulk.

    `type` is "bivariate" (onto an ellipse), "adjusted" or "univariate" (onto boxes of half-width `const`).
    Vectors are standardized by `centerFun` and `scaleFun`, by default the median and the MAD.

    >>> from rstep import *
    >>> mtcars = dataset("mtcars")
    >>> round(corHuber(mtcars["wt"], mtcars["hp"]), 4)
    0.7125
    """
    form = choose("type", type, correlation.FORMS[::-1])
    how = correlation.Winsorizing(
        form, number("const", const, 1e-8), probability("prob", prob), number("tol", tol, 0)
    )
    if standardized:
        warn_unused("with standardized=True", centerFun=centerFun, scaleFun=scaleFun)
    if form != "bivariate":
        warn_unused('without type="bivariate"', prob=prob != 0.95)
    values = given = _vectors(x=x, y=y)
    if not standardized and (centerFun or scaleFun):
        centres = [centerFun(v) if centerFun else median(v) for v in given]
        scales = [scaleFun(v) if scaleFun else MAD_TO_SD * median_deviation(v) for v in given]
        values = np.array(
            [
                (v - c) / number("the scale", float(s), 1e-300)
                for v, c, s in zip(given, centres, scales, strict=True)
            ]
        )
    elif not standardized:
        scaled = standardize(given)
        values = scaled.values
        if scaled.zero_mad.any():
            which = " and ".join(np.array(["x", "y"])[scaled.zero_mad])
            warn(f"the MAD of {which} is 0, so the mean and sd were used to standardize; R gives NaN")
    warn_of_constants(["x", "y"], given)
    return float(correlation.winsorized_standardized(values, 1, how)[0, 0])


@abbreviable
def tmspe(y: VectorLike, yHat: VectorLike, trim: float = 0.10) -> float:
    """The trimmed mean squared prediction error: the largest floor(trim × n) squared errors are left out.

    It is perry's `tmspe`, with the default `trim` of `robust_cv` where perry has 0.25.

    >>> from rstep import *
    >>> tmspe([1, 2, 3, 4, 100], [2, 2, 3, 5, 5], trim=0.2)
    0.5
    """
    observed, predicted = _vectors(y=y, yHat=yHat)
    return float(trimmed_mean((observed - predicted) ** 2, number("trim", trim, 0, 0.5))[0])
