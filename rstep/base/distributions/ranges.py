"""The distribution of the studentized range."""

import functools
import math

import numpy as np
from scipy import special

from rstep.arguments import abbreviable
from rstep.base.distributions.law import Array, Law, Shaped
from rstep.base.types import MatrixLike
from rstep.errors import ArgumentError

# The range of normal values exceeds this with a probability that is negligible beside rounding.
WIDEST_RANGE = 16.0
BATCH = 1024


class StudentizedRange:
    """The distribution of the range of `count` standard normals over an estimate of their spread on `df`.

    scipy's integrates anew for each value, which takes seconds for one table. Here the range's tail is
    tabulated once. Both integrands are smooth and vanish at their ends, so the trapezoid rule is very accurate.
    """

    def __init__(self, count: int, df: float) -> None:
        from scipy.interpolate import make_interp_spline

        largest = np.arange(-7, 14, 0.2)
        ranges = np.linspace(0, WIDEST_RANGE, 201)
        below = special.ndtr(largest)
        density = below ** (count - 1) * np.exp(-(largest**2) / 2)
        # The chance that some other value lies further below the largest than the range.
        beyond = -special.powm1(1 - special.ndtr(largest - ranges[:, None]) / below, count - 1)
        self._range_tail = make_interp_spline(ranges, beyond @ density / density.sum(), k=7)
        # More degrees of freedom change nothing beyond rounding.
        df = min(df, 1e12)
        low, high = (
            0.5 * math.log(2 * f(df / 2, 1e-16) / df) for f in (special.gammaincinv, special.gammainccinv)
        )
        logs = np.arange(low, high, min(0.05, 0.4 / math.sqrt(df)))
        self._spreads = np.exp(logs)
        chances = np.exp(df * (logs - np.expm1(2 * logs) / 2))
        self._chances = chances / chances.sum()

    def tail(self, values: np.ndarray) -> np.ndarray:
        batches = np.array_split(values, len(values) // BATCH + 1)
        tails = [self._range_tail(np.minimum(np.outer(b, self._spreads), WIDEST_RANGE)) for b in batches]
        return np.clip(np.concatenate([each @ self._chances for each in tails]), 0, 1)

    def quantile(self, level: float) -> float:
        from scipy.optimize import brentq

        return math.exp(brentq(lambda x: self.tail(np.exp([x]))[0] - (1 - level), -40, 40, xtol=1e-13))


def _by_law(of_probabilities: bool, lower: bool, *arrays: Array) -> Array:
    x, counts, dfs = np.broadcast_arrays(*map(np.atleast_1d, arrays))
    values = np.full(len(x), np.nan)
    for count, df in set(zip(counts.tolist(), dfs.tolist(), strict=True)):
        if not (2 <= count < math.inf and df >= 1):
            continue
        law = StudentizedRange(count, df)
        own = (counts == count) & (dfs == df) & ~np.isnan(x)
        if of_probabilities:
            levels = x[own] if lower else 1 - x[own]
            values[own] = [0 if p <= 0 else math.inf if p >= 1 else law.quantile(p) for p in levels]
        else:
            above = np.where(x[own] <= 0, 1, np.where(np.isinf(x[own]), 0, law.tail(np.maximum(x[own], 0))))
            values[own] = 1 - above if lower else above
    return values


def _law(nranges: float) -> Law:
    if nranges != 1:
        raise ArgumentError("nranges must be 1")
    return Law(NotImplemented, functools.partial(_by_law, False), functools.partial(_by_law, True))


@abbreviable
def ptukey(
    q: MatrixLike,
    nmeans: MatrixLike,
    df: MatrixLike,
    nranges: float = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `ptukey`: the distribution function of the studentized range of `nmeans` means.

    >>> from rstep import *
    >>> round(ptukey(3.5, 3, 20), 4)
    0.9441
    """
    return _law(nranges).p(q, lower_tail, log_p, nmeans=nmeans, df=df)


@abbreviable
def qtukey(
    p: MatrixLike,
    nmeans: MatrixLike,
    df: MatrixLike,
    nranges: float = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qtukey`: quantiles of the studentized range of `nmeans` means.

    >>> from rstep import *
    >>> round(qtukey(0.95, 3, 20), 3)
    3.578
    """
    return _law(nranges).q(p, lower_tail, log_p, nmeans=nmeans, df=df)
