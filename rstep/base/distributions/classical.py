"""Densities, probabilities and quantiles of the normal, t, F and chi-squared distributions, as R has them.

Arguments are recycled; numbers give a float, and a pandas object keeps its labels.
"""

import math

import numpy as np
from scipy import special

from rstep.arguments import abbreviable
from rstep.base.distributions.law import Array, Law, Shaped, elementwise, patched
from rstep.base.types import MatrixLike

# An F distribution with this many degrees of freedom equals its limit to rounding error.
ENDLESS_DF = 1e25
# Continued fractions converge within a few terms that far out in a tail.
FRACTION_TERMS = 30
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def _stirling_error(a: Array) -> Array:
    """log Γ(a) less Stirling's approximation. Densities built on it do not cancel for large df."""
    series = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * a**2)) / a**2) / a**2) / a
    return np.where(a > 20, series, special.gammaln(a) - (a - 0.5) * np.log(a) + a - LOG_ROOT_TWO_PI)


def log_small_beta(a: Array, b: Array, x: Array) -> Array:
    """The log of the incomplete beta ratio where it underflows (DLMF 8.17.22)."""
    fraction = np.ones(())
    for m in range(FRACTION_TERMS, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        fraction = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / (1 + even / fraction)
    return a * np.log(x) + b * np.log1p(-x) - np.log(a * fraction) - special.betaln(a, b)


def _t_log_density(x: Array, df: Array) -> Array:
    df = np.minimum(df, ENDLESS_DF)
    gammas = _stirling_error((df + 1) / 2) - _stirling_error(df / 2) + (df * np.log1p(1 / df) - 1) / 2
    return gammas - LOG_ROOT_TWO_PI - (df + 1) / 2 * np.log1p(x * x / df)


def _t_quantile(lower: bool, p: Array, df: Array) -> Array:
    def far(p: Array, df: Array) -> Array:
        share = special.betaincinv(np.minimum(df, ENDLESS_DF) / 2, 0.5, 2 * np.minimum(p, 1 - p))
        return np.sign(p - 0.5) * np.sqrt(df * (1 / share - 1))

    # stdtrit gives +inf or NaN at and near p = 0, and in older versions at p = 1.
    values = special.stdtrit(df, p)
    values = patched(values, ~np.isfinite(values), far, p, df)
    return values if lower else 0.0 - values


def _chisq_log_density(x: Array, df: Array) -> Array:
    a = df / 2
    ratio = x / df
    values = a * (np.log(ratio) - (ratio - 1)) + np.log(a) / 2 - np.log(x) - _stirling_error(a)
    return _at_edges(values - LOG_ROOT_TWO_PI, x, df, math.log(0.5))


def _chisq_quantile(lower: bool, p: Array, df: Array) -> Array:
    values = 2 * (special.gammaincinv if lower else special.gammainccinv)(df / 2, p)
    # Without degrees of freedom, all the mass is at 0.
    return patched(values, (df == 0) & (p >= 0) & (p <= 1), lambda p: np.where(p == lower, np.inf, 0.0), p)


def _chisq_log_small(lower: bool, x: Array, df: Array) -> Array:
    """The log of a tail where it underflows (DLMF 8.9.1 and 8.9.2)."""
    a = df / 2
    z = x / 2
    fraction = a + z
    for m in range(FRACTION_TERMS, -1, -1):
        if lower:
            fraction = a + 2 * m - (a + m) * z / (a + 2 * m + 1 + (m + 1) * z / fraction)
        else:
            fraction = z - a + 2 * m + 1 - (m + 1) * (m + 1 - a) / fraction
    inside = _chisq_log_density(x, df) + np.log(x / fraction)
    return np.where((x > 0) & (x < np.inf), inside, -np.inf)


def _f_log_density(x: Array, df1: Array, df2: Array) -> Array:
    a = np.minimum(df1, ENDLESS_DF) / 2
    b = np.minimum(df2, ENDLESS_DF) / 2
    gammas = _stirling_error(a + b) - _stirling_error(a) - _stirling_error(b) + np.log(a * b / (a + b)) / 2
    shares = a * np.log1p(b / (a + b) * (1 - x) / x) + b * np.log1p(a / (a + b) * (x - 1))
    return _at_edges(gammas - LOG_ROOT_TWO_PI - shares - np.log(x), x, df1, 0.0)


def _at_edges(log_density: Array, x: Array, df: Array, at_zero_for_two_df: float) -> Array:
    def edge(x: Array, df: Array) -> Array:
        return np.where((x != 0) | (df > 2), -np.inf, np.where(df < 2, np.inf, at_zero_for_two_df))

    return patched(log_density, ((x <= 0) | (x == np.inf)) & (df > 0), edge, x, df)


def _f_tail(lower: bool, x: Array, df1: Array, df2: Array) -> Array:
    def limit(x: Array, df1: Array, df2: Array) -> Array:
        return np.where(df2 > df1, CHISQ.tail(lower, x * df1, df1), CHISQ.tail(not lower, df2 / x, df2))

    x = np.maximum(x, 0)
    values = (special.fdtr if lower else special.fdtrc)(df1, df2, x)
    values = patched(values, (x == np.inf) & (df1 > 0) & (df2 > 0), lambda: float(lower))
    return patched(values, np.isinf(df1 + df2), limit, x, df1, df2)


def _f_quantile(lower: bool, p: Array, df1: Array, df2: Array) -> Array:
    def limit(p: Array, df1: Array, df2: Array) -> Array:
        return np.where(
            df2 > df1, CHISQ.quantile(lower, p, df1) / df1, df2 / CHISQ.quantile(not lower, p, df2)
        )

    def odds(a: Array, b: Array) -> Array:
        share = special.betaincinv(a, b, p)
        return share / patched(1 - share, share > 0.99, special.betainccinv, b, a, p)

    # fdtri loses small p in older versions of scipy.
    values = df2 / df1 * (odds(df1 / 2, df2 / 2) if lower else 1 / odds(df2 / 2, df1 / 2))
    return patched(values, np.isinf(df1 + df2), limit, p, df1, df2)


def _f_log_small(lower: bool, x: Array, df1: Array, df2: Array) -> Array:
    def limit(x: Array, df1: Array, df2: Array) -> Array:
        return np.where(
            df2 > df1, _chisq_log_small(lower, x * df1, df1), _chisq_log_small(not lower, df2 / x, df2)
        )

    x = np.maximum(x, 0)
    if lower:
        values = log_small_beta(df1 / 2, df2 / 2, df1 * x / (df2 + df1 * x))
    else:
        values = log_small_beta(df2 / 2, df1 / 2, df2 / (df2 + df1 * x))
    return patched(values, np.isinf(df1 + df2), limit, x, df1, df2)


T = Law(
    _t_log_density,
    lambda lower, x, df: special.stdtr(df, x if lower else -x),
    _t_quantile,
    lambda lower, x, df: _f_log_small(False, x * x, np.ones(()), df) - math.log(2),
    noncentral="nct",
)
CHISQ = Law(
    _chisq_log_density,
    lambda lower, x, df: (special.chdtr if lower else special.chdtrc)(df, np.maximum(x, 0)),
    _chisq_quantile,
    _chisq_log_small,
    noncentral="ncx2",
)
F = Law(_f_log_density, _f_tail, _f_quantile, _f_log_small, noncentral="ncf")


def _positive(sd: Array) -> Array:
    return np.where(sd < 0, np.nan, sd) if sd.ndim or sd < 0 else sd


@abbreviable
def dnorm(x: MatrixLike, mean: MatrixLike = 0, sd: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dnorm`: the normal density.

    >>> from rstep import *
    >>> round(dnorm(0), 4)
    0.3989
    """

    def density(x: Array, mean: Array, sd: Array) -> Array:
        values = -0.5 * ((x - mean) / sd) ** 2 - (np.log(sd) + LOG_ROOT_TWO_PI)
        values = patched(values, sd == 0, lambda x, mean: np.where(x == mean, np.inf, -np.inf), x, mean)
        return values if log else np.exp(values)

    return elementwise(density, x=x, mean=mean, sd=sd)


@abbreviable
def pnorm(
    q: MatrixLike, mean: MatrixLike = 0, sd: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pnorm`: the normal distribution function.

    >>> from rstep import *
    >>> round(pnorm(1.96, lower_tail=False), 4)
    0.025
    """

    def tail(q: Array, mean: Array, sd: Array) -> Array:
        z = patched((q - mean) / _positive(sd), (sd == 0) & (q == mean), lambda: np.inf)
        return (special.log_ndtr if log_p else special.ndtr)(z if lower_tail else -z)

    return elementwise(tail, q=q, mean=mean, sd=sd)


@abbreviable
def qnorm(
    p: MatrixLike, mean: MatrixLike = 0, sd: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qnorm`: normal quantiles.

    >>> from rstep import *
    >>> round(qnorm(0.975), 4)
    1.96
    """

    def quantile(p: Array, mean: Array, sd: Array) -> Array:
        z = (special.ndtri_exp if log_p else special.ndtri)(p)
        return mean + _positive(sd) * (z if lower_tail else -z)

    return elementwise(quantile, p=p, mean=mean, sd=sd)


@abbreviable
def dt(x: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, log: bool = False) -> Shaped:
    """R's `dt`: the t density.

    >>> from rstep import *
    >>> round(dt(1, 10), 4)
    0.2304
    """
    return T.d(x, log, df=df, ncp=ncp)


@abbreviable
def pt(
    q: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pt`: the t distribution function.

    >>> from rstep import *
    >>> round(2 * pt(-2.5, 10), 4)
    0.0314
    """
    return T.p(q, lower_tail, log_p, df=df, ncp=ncp)


@abbreviable
def qt(
    p: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qt`: quantiles of the t distribution.

    >>> from rstep import *
    >>> round(qt(0.975, 10), 4)
    2.2281
    """
    return T.q(p, lower_tail, log_p, df=df, ncp=ncp)


@abbreviable
def df(
    x: MatrixLike, df1: MatrixLike, df2: MatrixLike, ncp: MatrixLike | None = None, log: bool = False
) -> Shaped:
    """R's `df`: the F density.

    >>> from rstep import df
    >>> round(df(1, 3, 20), 4)
    0.4309
    """
    return F.d(x, log, df1=df1, df2=df2, ncp=ncp)


@abbreviable
def pf(
    q: MatrixLike,
    df1: MatrixLike,
    df2: MatrixLike,
    ncp: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `pf`: the F distribution function.

    >>> from rstep import *
    >>> round(pf(3.5, 3, 20, lower_tail=False), 4)
    0.0345
    """
    return F.p(q, lower_tail, log_p, df1=df1, df2=df2, ncp=ncp)


@abbreviable
def qf(
    p: MatrixLike,
    df1: MatrixLike,
    df2: MatrixLike,
    ncp: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qf`: quantiles of the F distribution.

    >>> from rstep import *
    >>> round(qf(0.95, 3, 20), 4)
    3.0984
    """
    return F.q(p, lower_tail, log_p, df1=df1, df2=df2, ncp=ncp)


@abbreviable
def dchisq(x: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, log: bool = False) -> Shaped:
    """R's `dchisq`: the chi-squared density.

    >>> from rstep import *
    >>> round(dchisq(2, 3), 4)
    0.2076
    """
    return CHISQ.d(x, log, df=df, ncp=ncp)


@abbreviable
def pchisq(
    q: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pchisq`: the chi-squared distribution function.

    >>> from rstep import *
    >>> round(pchisq(7.8, 3, lower_tail=False), 4)
    0.0503
    """
    return CHISQ.p(q, lower_tail, log_p, df=df, ncp=ncp)


@abbreviable
def qchisq(
    p: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qchisq`: quantiles of the chi-squared distribution.

    >>> from rstep import *
    >>> round(qchisq(0.95, 3), 4)
    7.8147
    """
    return CHISQ.q(p, lower_tail, log_p, df=df, ncp=ncp)
