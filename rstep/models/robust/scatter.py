"""MASS's `cov.rob`, `cov.mve` and `cov.mcd`."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, warn_unused, whole_number
from rstep.base.convert import as_value
from rstep.base.functions.covariance import columns_of
from rstep.base.types import MatrixLike
from rstep.base.values import Value
from rstep.errors import DataError
from rstep.models.components import Components
from rstep.models.robust.resistant import samples_to_try
from rstep.numerics.robust.scatter import find_core, good_rows
from rstep.numerics.robust.tuning import DEFAULT_SEED


@dataclass(frozen=True, eq=False, repr=False)
class Scatter(Components):
    """`best` holds the rows, from 1, that the search found most concentrated, and `crit` their log criterion."""

    center: pd.Series
    cov: pd.DataFrame
    msg: str | None
    crit: float | None
    best: np.ndarray | None
    cor: pd.DataFrame | None
    n_obs: int
    is_named: bool

    description: ClassVar[str] = "a cov_rob result"
    components = ("center", "cov", "msg", "crit", "best", "cor", "n_obs")
    internals = ("is_named", "r_value")

    def r_value(self) -> Value:
        parts = {name: getattr(self, name) for name in self.components}
        if not self.is_named:
            parts |= {
                name: np.asarray(parts[name]) for name in ("center", "cov", "cor") if parts[name] is not None
            }
        return as_value({name.replace("_", "."): part for name, part in parts.items() if part is not None})

    def __repr__(self) -> str:
        return repr(self.r_value())


@abbreviable
def cov_rob(
    x: MatrixLike,
    cor: bool = False,
    quantile_used: int | None = None,
    method: str = "mve",
    nsamp: str | int = "best",
    seed: int = DEFAULT_SEED,
) -> Scatter:
    """MASS's `cov.rob`: the mean and covariance of the rows near the most concentrated half.

    That half has the smallest enclosing ellipsoid ("mve") or covariance determinant ("mcd"); "classical" takes
    all rows. Every set of p + 1 rows is tried if there are fewer than 5,000, and otherwise random sets are.

    >>> from rstep import *
    >>> cov_rob(dataset("stackloss").iloc[:, :3], method="mcd").center.round(1).tolist()
    [56.7, 20.2, 85.5]
    """
    method = choose("method", method, ["mve", "mcd", "classical"])
    columns = columns_of("x", as_value(x))
    values = np.array(columns.cells, ndmin=2).T
    n, p = values.shape
    for title, column in zip(columns.titles, columns.cells, strict=True):
        if not np.isfinite(column).all():
            raise DataError(f"{title} has missing or infinite values; leave such rows out first")
    if not 0 < p < n - 1:
        raise DataError(f"cov_rob needs a column, and two rows more than columns, but x is {n} × {p}")
    core = None
    good = np.arange(n)
    if method == "classical":
        warn_unused('with method="classical"', quantile_used=quantile_used, nsamp=nsamp != "best")
    else:
        for title, column in zip(columns.titles, columns.cells, strict=True):
            if np.ptp(np.quantile(column, [0.25, 0.75])) == 0:
                raise DataError(f"the middle half of {title} is one value, so the best half has no scatter")
        kept = (n + p + 1) // 2 if quantile_used is None else quantile_used
        kept = whole_number("quantile_used", kept, p + 1, n - 1)
        samples = samples_to_try(nsamp, n, p + 1)
        core = find_core(values, kept, method == "mve", samples, whole_number("seed", seed))
        if not math.isfinite(core.criterion):
            raise DataError("the columns of x are collinear in half of the rows or more")
        good = good_rows(values, core.rows)
    table = pd.DataFrame(values[good], columns=columns.labels)
    return Scatter(
        center=table.mean(),
        cov=table.cov(),
        msg=None if core is None else f"{core.singular} singular samples of size {p + 1} out of {core.tried}",
        crit=None if core is None else core.criterion,
        best=None if core is None else core.rows + 1,
        cor=table.corr() if cor else None,
        n_obs=n,
        is_named=columns.labels is not None,
    )


@abbreviable
def cov_mve(
    x: MatrixLike,
    cor: bool = False,
    quantile_used: int | None = None,
    nsamp: str | int = "best",
    seed: int = DEFAULT_SEED,
) -> Scatter:
    """MASS's `cov.mve`: `cov_rob` by the minimum volume ellipsoid.

    >>> from rstep import *
    >>> cov_mve(dataset("stackloss").iloc[:, :3], nsamp="exact").best.tolist()
    [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 20]
    """
    return cov_rob(x, cor, quantile_used, "mve", nsamp, seed)


@abbreviable
def cov_mcd(
    x: MatrixLike,
    cor: bool = False,
    quantile_used: int | None = None,
    nsamp: str | int = "best",
    seed: int = DEFAULT_SEED,
) -> Scatter:
    """MASS's `cov.mcd`: `cov_rob` by the minimum covariance determinant.

    >>> from rstep import *
    >>> round(cov_mcd(dataset("stackloss").iloc[:, :3]).crit, 3)
    5.473
    """
    return cov_rob(x, cor, quantile_used, "mcd", nsamp, seed)
