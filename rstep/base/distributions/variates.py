"""Random draws from R's stream, which are R's own after the same `set_seed`."""

import math
import sys
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rstep.arguments import abbreviable, whole_number
from rstep.base import draws, rejection
from rstep.base.distributions.continuous import scale_from
from rstep.base.distributions.discrete import prob_from, shares_of
from rstep.base.distributions.law import numbers_in
from rstep.base.random import stream
from rstep.base.types import MatrixLike
from rstep.base.values import MAX_CELLS, check_size
from rstep.errors import ArgumentError

MOST_TRIALS = 10**8
LARGEST_MEAN = 1e15
LARGEST = sys.float_info.max
SMALLEST = math.ulp(0)

# One number for all the draws, or one for each.
Parameter: TypeAlias = np.ndarray | float


def _parameter(name: str, given: MatrixLike) -> Parameter:
    if type(given) is int or type(given) is float:
        return float(given)
    cells = numbers_in(name, given).cells
    return cells.item() if len(cells) == 1 else cells


def _count(n: MatrixLike) -> int:
    """As in R, a vector stands for its length, and a fraction is rounded down."""
    count = _parameter("n", n)
    if isinstance(count, np.ndarray):
        return len(count)
    return int(count) if 0 <= count <= MAX_CELLS else whole_number("n", count // 1, 0, MAX_CELLS)


def _recycled(name: str, given: MatrixLike, n: int, least: float, most: float, words: str = "") -> Parameter:
    """A parameter from `least` to `most`, as one number or recycled to n numbers."""
    values = _parameter(name, given)
    if isinstance(values, float):
        if least <= values <= most:
            return values
    elif least <= values.min(initial=most) and values.max(initial=least) <= most and (len(values) or not n):
        return values if len(values) == n else np.resize(values, n)
    wrong = next((each for each in np.ravel(values) if not least <= each <= most), "empty")
    raise ArgumentError(f"{name} must be {words or f'from {least:g} to {most:g}'}, not {wrong}")


def _finite(name: str, given: MatrixLike, n: int) -> Parameter:
    return _recycled(name, given, n, -LARGEST, LARGEST, "finite")


def _size(name: str, given: MatrixLike, n: int) -> Parameter:
    return _recycled(name, given, n, 0, LARGEST, "finite and at least 0")


def _up_to(name: str, given: MatrixLike, n: int, most: float) -> Parameter:
    return _recycled(name, given, n, 0, most)


def _positive(name: str, given: MatrixLike, n: int) -> Parameter:
    return _recycled(name, given, n, SMALLEST, LARGEST_MEAN, f"positive and at most {LARGEST_MEAN:g}")


def _df(name: str, given: MatrixLike, n: int) -> Parameter:
    values = _recycled(name, given, n, SMALLEST, math.inf, "positive")
    return np.where(values > LARGEST_MEAN, math.inf, values)


def _odds_against(prob: MatrixLike, n: int) -> Parameter:
    values = _recycled("prob", prob, n, 1 / LARGEST_MEAN, 1, "above 0 and at most 1")
    return (1 - values) / values


def _trials(size: MatrixLike, n: int) -> np.ndarray:
    sizes = np.array(_up_to("size", size, n, MOST_TRIALS), ndmin=1)
    if len(fractional := sizes[sizes != np.floor(sizes)]):
        raise ArgumentError(f"size must be whole numbers, not {fractional[0]}")
    return sizes


def _counts(values: np.ndarray) -> np.ndarray:
    if len(values) and values.max() >= 2**63:
        raise ArgumentError("the counts are too large to be held as whole numbers")
    return values.astype(np.int64)


def _spread(draw: Callable[[int], np.ndarray], n: int, start: Parameter, scale: Parameter) -> np.ndarray:
    """start + scale × draws. Where the scale is 0, R uses up no random number."""
    if scale if isinstance(scale, float) else scale.all():
        values = draw(n)
    else:
        values = np.zeros(n)
        varies = np.broadcast_to(scale != 0, n)
        values[varies] = draw(int(varies.sum()))
    if not isinstance(scale, float) or scale != 1:
        values *= scale
    if not isinstance(start, float) or start != 0:
        values += start
    return values


def _inverted(quantile: Callable[[np.ndarray], np.ndarray]) -> Callable[[int], np.ndarray]:
    return lambda n: quantile(stream().uniform(n))


@abbreviable
def runif(n: MatrixLike, min: MatrixLike = 0, max: MatrixLike = 1) -> np.ndarray:
    """Uniform random numbers, the same as R's `runif` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> runif(3, 0, 10).round(3)
    array([2.655, 3.721, 5.729])
    """
    n = _count(n)
    low = _finite("min", min, n)
    return _spread(stream().uniform, n, low, _size("max - min", _finite("max", max, n) - low, n))


@abbreviable
def rnorm(n: MatrixLike, mean: MatrixLike = 0, sd: MatrixLike = 1) -> np.ndarray:
    """Normal random numbers, the same as R's `rnorm` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rnorm(3).round(3)
    array([-0.626,  0.184, -0.836])
    """
    n = _count(n)
    return _spread(stream().normal, n, _finite("mean", mean, n), _size("sd", sd, n))


@abbreviable
def rexp(n: MatrixLike, rate: MatrixLike = 1) -> np.ndarray:
    """Exponential random numbers, the same as R's `rexp` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rexp(3).round(3)
    array([0.755, 1.182, 0.146])
    """
    n = _count(n)
    scale = 1 / _recycled("rate", rate, n, SMALLEST, LARGEST, "positive and finite")
    return stream().variates(rejection.EXPONENTIAL, n) * scale


@abbreviable
def rbinom(n: MatrixLike, size: MatrixLike, prob: MatrixLike) -> np.ndarray:
    """Binomial random numbers, the same as R's `rbinom` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rbinom(6, 1, 0.5)
    array([0, 0, 1, 1, 0, 1])
    """
    n = _count(n)
    sizes = _trials(size, n)
    chances = np.array(_up_to("prob", prob, n, 1), ndmin=1)
    return stream().fill(draws.binomial, np.empty(n, dtype=np.int64), sizes, chances)


@abbreviable
def rpois(n: MatrixLike, lambda_: MatrixLike) -> np.ndarray:
    """Poisson random numbers, the same as R's `rpois` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rpois(5, 4)
    array([3, 3, 4, 7, 2])
    """
    n = _count(n)
    return _counts(stream().variates(rejection.POISSON, n, _up_to("lambda", lambda_, n, LARGEST_MEAN)))


@abbreviable
def rgeom(n: MatrixLike, prob: MatrixLike) -> np.ndarray:
    """Geometric random numbers, the same as R's `rgeom` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rgeom(5, 0.2)
    array([ 2,  2, 12,  0,  5])
    """
    n = _count(n)
    return _counts(stream().variates(rejection.GEOMETRIC, n, b=_odds_against(prob, n)))


@abbreviable
def rnbinom(
    n: MatrixLike, size: MatrixLike, prob: MatrixLike | None = None, mu: MatrixLike | None = None
) -> np.ndarray:
    """Negative binomial random numbers, the same as R's `rnbinom` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rnbinom(5, 2, mu=4)
    array([3, 2, 2, 2, 2])
    """
    n = _count(n)
    sizes = _positive("size", size, n)
    if mu is not None and prob is None:
        scale = _size("mu / size", _up_to("mu", mu, n, LARGEST_MEAN) / sizes, n)
    else:
        scale = _odds_against(prob_from(size, prob, mu), n)
    return _counts(stream().variates(rejection.NEGATIVE_BINOMIAL, n, sizes, scale))


@abbreviable
def rgamma(
    n: MatrixLike, shape: MatrixLike, rate: MatrixLike | None = None, scale: MatrixLike | None = None
) -> np.ndarray:
    """Gamma random numbers, the same as R's `rgamma` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rgamma(3, 2).round(3)
    array([0.831, 3.571, 3.463])
    """
    n = _count(n)
    scales = _size("scale, or 1 / rate,", scale_from(rate, scale), n)
    shapes = np.where(scales == 0, 0, _up_to("shape", shape, n, LARGEST_MEAN))
    return stream().variates(rejection.GAMMA, n, shapes) * scales


@abbreviable
def rchisq(n: MatrixLike, df: MatrixLike, ncp: MatrixLike = 0) -> np.ndarray:
    """Chi-squared random numbers, the same as R's `rchisq` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rchisq(3, 4).round(3)
    array([1.662, 7.142, 6.926])
    """
    n = _count(n)
    shift = _up_to("ncp", ncp, n, LARGEST_MEAN)
    return stream().variates(rejection.SHIFTED_CHISQ, n, _up_to("df", df, n, LARGEST_MEAN), shift)


@abbreviable
def rt(n: MatrixLike, df: MatrixLike, ncp: MatrixLike | None = None) -> np.ndarray:
    """Student's t random numbers, the same as R's `rt` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rt(3, 4).round(3)
    array([-0.673, -0.584,  0.572])
    """
    n = _count(n)
    dfs = _df("df", df, n)
    if ncp is None:
        return stream().variates(rejection.STUDENT, n, dfs)
    return rnorm(n, _finite("ncp", ncp, n)) / np.sqrt(rchisq(n, dfs) / dfs)


@abbreviable
def rf(n: MatrixLike, df1: MatrixLike, df2: MatrixLike, ncp: MatrixLike | None = None) -> np.ndarray:
    """F random numbers, the same as R's `rf` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rf(3, 4, 20).round(3)
    array([0.296, 1.6  , 1.631])
    """
    n = _count(n)
    above = _df("df1", df1, n)
    below = _df("df2", df2, n)
    if ncp is None:
        return stream().variates(rejection.FISHER, n, above, below)
    return (rchisq(n, above, ncp) / above) / (rchisq(n, below) / below)


@abbreviable
def rbeta(n: MatrixLike, shape1: MatrixLike, shape2: MatrixLike) -> np.ndarray:
    """Beta random numbers, the same as R's `rbeta` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rbeta(3, 2, 5).round(3)
    array([0.175, 0.324, 0.146])
    """
    n = _count(n)
    return stream().variates(
        rejection.BETA, n, _positive("shape1", shape1, n), _positive("shape2", shape2, n)
    )


@abbreviable
def rlnorm(n: MatrixLike, meanlog: MatrixLike = 0, sdlog: MatrixLike = 1) -> np.ndarray:
    """Lognormal random numbers, the same as R's `rlnorm` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rlnorm(3).round(3)
    array([0.534, 1.202, 0.434])
    """
    n = _count(n)
    return np.exp(rnorm(n, _finite("meanlog", meanlog, n), _size("sdlog", sdlog, n)))


@abbreviable
def rlogis(n: MatrixLike, location: MatrixLike = 0, scale: MatrixLike = 1) -> np.ndarray:
    """Logistic random numbers, the same as R's `rlogis` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rlogis(3).round(3)
    array([-1.018, -0.523,  0.294])
    """
    n = _count(n)
    standard = _inverted(lambda u: np.log(u / (1 - u)))
    return _spread(standard, n, _finite("location", location, n), _size("scale", scale, n))


@abbreviable
def rcauchy(n: MatrixLike, location: MatrixLike = 0, scale: MatrixLike = 1) -> np.ndarray:
    """Cauchy random numbers, the same as R's `rcauchy` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rcauchy(3).round(3)
    array([ 1.103,  2.354, -4.293])
    """
    n = _count(n)
    standard = _inverted(lambda u: np.tan(math.pi * u))
    return _spread(standard, n, _finite("location", location, n), _size("scale", scale, n))


@abbreviable
def rweibull(n: MatrixLike, shape: MatrixLike, scale: MatrixLike = 1) -> np.ndarray:
    """Weibull random numbers, the same as R's `rweibull` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rweibull(3, 2).round(3)
    array([1.152, 0.994, 0.746])
    """
    n = _count(n)
    shapes = _positive("shape", shape, n)
    scales = _size("scale", scale, n)
    return scales * _spread(_inverted(lambda u: -np.log(u)), n, 0.0, np.sign(scales)) ** (1 / shapes)


@abbreviable
def rmultinom(n: MatrixLike, size: float, prob: MatrixLike) -> np.ndarray:
    """Multinomial counts, a column for each of n draws, the same as R's `rmultinom` gives.

    >>> from rstep import *
    >>> set_seed(1)
    >>> rmultinom(2, 10, [1, 2, 2]).tolist()
    [[1, 2], [4, 6], [5, 2]]
    """
    shares = shares_of(prob)
    n = _count(n)
    check_size(n * len(shares))
    # A chance's last bit can change the draws. R's come out if what remains is found with extra digits.
    wide = shares.astype(np.longdouble)
    remaining = np.subtract.accumulate([wide.sum(), *wide[:-1]])
    chances = (wide / np.where(remaining > 0, remaining, 1)).astype(float)
    out = np.empty(n * len(shares), dtype=np.int64)
    left = _trials(size, 1)
    return stream().fill(draws.multinomial, out, left.item(), left, chances).reshape(n, len(shares)).T
