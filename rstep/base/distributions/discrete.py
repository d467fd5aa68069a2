"""The binomial, Poisson, geometric, negative binomial, hypergeometric and multinomial distributions."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from rstep.arguments import abbreviable
from rstep.base.distributions.continuous import BETA, GAMMA
from rstep.base.distributions.counting import FUZZ, SLACK, Counts
from rstep.base.distributions.law import Array, Shaped, elementwise, numbers_in
from rstep.base.types import MatrixLike
from rstep.errors import ArgumentError
from rstep.numerics.exact_tails import hypergeometric_tails


def _log_choose(n: Array, k: Array) -> Array:
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)


def _is_count(x: Array) -> Array:
    return (x >= 0) & (abs(x - np.rint(x)) <= SLACK)


def _hypergeometric_cumulants(m: Array, n: Array, k: Array) -> tuple[Array, Array, Array]:
    total = m + n
    mean = k * m / total
    return mean, mean * n / total * (total - k) / (total - 1), (n - m) / total * (total - 2 * k) / (total - 2)


def _log_failures(x: Array, prob: Array) -> Array:
    """The log of the chance that more than x failures come before the first success."""
    return (x + 1) * np.log1p(-prob)


def _geometric_quantile(lower: bool, p: Array, prob: Array) -> Array:
    logs = np.log1p(p * (FUZZ - 1)) if lower else np.log(p) + FUZZ
    # The factor allows for the rounding of a large log.
    trials = np.ceil(logs * ((1 - 1e-15) / np.log1p(-prob)))
    return np.where(p == lower, np.where(prob == 1, 0, np.inf), np.maximum(trials - 1, 0))


def _binomial_by(function: Callable[..., Array] | None) -> Callable[..., Array]:
    assert function is not None
    return lambda lower, x, size, prob: function(not lower, prob, x + 1, size - x)


def _poisson_by(function: Callable[..., Array] | None) -> Callable[..., Array]:
    assert function is not None
    return lambda lower, x, mean: function(not lower, mean, x + 1, 1.0)


def _waiting_by(function: Callable[..., Array] | None) -> Callable[..., Array]:
    assert function is not None
    return lambda lower, x, size, prob: function(lower, prob, size, x + 1)


BINOMIAL = Counts(
    lambda x, size, prob: _log_choose(size, x) + special.xlogy(x, prob) + special.xlog1py(size - x, -prob),
    _binomial_by(BETA.tail),
    lambda size, prob: (0, np.where(prob == 0, 0, size)),
    lambda size, prob: _is_count(size) & (prob >= 0) & (prob <= 1),
    _binomial_by(BETA.log_small_tail),
).searched_law(lambda size, prob: (size * prob, size * prob * (1 - prob), 1 - 2 * prob))
POISSON = Counts(
    lambda x, mean: GAMMA.log_density(mean, x + 1, 1.0),
    _poisson_by(GAMMA.tail),
    lambda mean: (0, np.where(mean == 0, 0, np.inf)),
    lambda mean: mean >= 0,
    _poisson_by(GAMMA.log_small_tail),
).searched_law(lambda mean: (mean, mean, np.sign(mean)))
NEGATIVE_BINOMIAL = Counts(
    lambda x, size, prob: _log_choose(x + size - 1, x) + size * np.log(prob) + special.xlog1py(x, -prob),
    _waiting_by(BETA.tail),
    lambda size, prob: (0, np.where(prob == 1, 0, np.inf)),
    lambda size, prob: (size > 0) & (prob > 0) & (prob <= 1),
    _waiting_by(BETA.log_small_tail),
).searched_law(lambda size, prob: (size * (1 - prob) / prob, size * (1 - prob) / prob**2, (2 - prob) / prob))
GEOMETRIC = Counts(
    lambda x, prob: np.log(prob) + special.xlog1py(x, -prob),
    lambda lower, x, prob: -np.expm1(_log_failures(x, prob)) if lower else np.exp(_log_failures(x, prob)),
    lambda prob: (0, np.where(prob == 1, 0, np.inf)),
    lambda prob: (prob > 0) & (prob <= 1),
    lambda lower, x, prob: np.log((x + 1) * prob) if lower else _log_failures(x, prob),
).law(_geometric_quantile)
HYPERGEOMETRIC = Counts(
    lambda x, m, n, k: _log_choose(m, x) + _log_choose(n, k - x) - _log_choose(m + n, k),
    lambda lower, x, m, n, k: hypergeometric_tails(lower, x, m - x, k - x, n - k + x),
    lambda m, n, k: (np.maximum(k - n, 0), np.minimum(k, m)),
    lambda m, n, k: _is_count(m) & _is_count(n) & _is_count(k) & (k <= m + n),
).searched_law(_hypergeometric_cumulants)


def prob_from(size: MatrixLike, prob: MatrixLike | None, mu: MatrixLike | None) -> MatrixLike:
    """The chance of a success in a negative binomial distribution, which may be given by its mean."""
    if prob is not None and mu is None:
        return prob
    if prob is not None or mu is None:
        raise ArgumentError("give either prob or mu")
    return elementwise(lambda size, mu: size / (size + mu), size=size, mu=mu)


def shares_of(prob: MatrixLike) -> Array:
    """The chances of a multinomial distribution, scaled to sum to 1."""
    cells = numbers_in("prob", prob).cells
    if not (np.isfinite(cells).all() and (cells >= 0).all() and cells.any()):
        raise ArgumentError("prob must be finite and at least 0, and not all 0")
    return cells / cells.sum()


@abbreviable
def dmultinom(x: MatrixLike, size: float | None = None, prob: MatrixLike = 1, log: bool = False) -> float:
    """R's `dmultinom`: the probability of the counts `x`.

    >>> from rstep import *
    >>> round(dmultinom([1, 2, 1], prob=[1, 3, 1]), 4)
    0.1728
    """
    counts = np.round(numbers_in("x", x).cells)
    shares = shares_of(prob)
    if len(counts) != len(shares) or not (counts >= 0).all() or size not in (None, counts.sum()):
        raise ArgumentError("x must have a count for each value of prob, and size must be their sum")
    logs = math.lgamma(counts.sum() + 1) + float(
        np.sum(special.xlogy(counts, shares) - special.gammaln(counts + 1))
    )
    return logs if log else math.exp(logs)


@abbreviable
def dbinom(x: MatrixLike, size: MatrixLike, prob: MatrixLike, log: bool = False) -> Shaped:
    """R's `dbinom`: the binomial probabilities.

    >>> from rstep import *
    >>> round(dbinom(2, 10, 0.3), 4)
    0.2335
    """
    return BINOMIAL.d(x, log, size=size, prob=prob)


@abbreviable
def pbinom(
    q: MatrixLike, size: MatrixLike, prob: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pbinom`: the binomial distribution function.

    >>> from rstep import *
    >>> round(pbinom(2, 10, 0.3), 4)
    0.3828
    """
    return BINOMIAL.p(q, lower_tail, log_p, size=size, prob=prob)


@abbreviable
def qbinom(
    p: MatrixLike, size: MatrixLike, prob: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qbinom`: quantiles of the binomial distribution.

    >>> from rstep import *
    >>> round(qbinom(0.9, 10, 0.3), 4)
    5.0
    """
    return BINOMIAL.q(p, lower_tail, log_p, size=size, prob=prob)


@abbreviable
def dpois(x: MatrixLike, lambda_: MatrixLike, log: bool = False) -> Shaped:
    """R's `dpois`: the Poisson probabilities.

    >>> from rstep import *
    >>> round(dpois(2, 3), 4)
    0.224
    """
    return POISSON.d(x, log, lambda_=lambda_)


@abbreviable
def ppois(q: MatrixLike, lambda_: MatrixLike, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `ppois`: the Poisson distribution function.

    >>> from rstep import *
    >>> round(ppois(2, 3), 4)
    0.4232
    """
    return POISSON.p(q, lower_tail, log_p, lambda_=lambda_)


@abbreviable
def qpois(p: MatrixLike, lambda_: MatrixLike, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `qpois`: quantiles of the Poisson distribution.

    >>> from rstep import *
    >>> round(qpois(0.9, 3), 4)
    5.0
    """
    return POISSON.q(p, lower_tail, log_p, lambda_=lambda_)


@abbreviable
def dgeom(x: MatrixLike, prob: MatrixLike, log: bool = False) -> Shaped:
    """R's `dgeom`: the geometric probabilities.

    >>> from rstep import *
    >>> round(dgeom(2, 0.3), 4)
    0.147
    """
    return GEOMETRIC.d(x, log, prob=prob)


@abbreviable
def pgeom(q: MatrixLike, prob: MatrixLike, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `pgeom`: the geometric distribution function.

    >>> from rstep import *
    >>> round(pgeom(2, 0.3), 4)
    0.657
    """
    return GEOMETRIC.p(q, lower_tail, log_p, prob=prob)


@abbreviable
def qgeom(p: MatrixLike, prob: MatrixLike, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `qgeom`: quantiles of the geometric distribution.

    >>> from rstep import *
    >>> round(qgeom(0.9, 0.3), 4)
    6.0
    """
    return GEOMETRIC.q(p, lower_tail, log_p, prob=prob)


@abbreviable
def dnbinom(
    x: MatrixLike,
    size: MatrixLike,
    prob: MatrixLike | None = None,
    mu: MatrixLike | None = None,
    log: bool = False,
) -> Shaped:
    """R's `dnbinom`: the negative binomial probabilities.

    >>> from rstep import *
    >>> round(dnbinom(2, 3, mu=4), 4)
    0.1542
    """
    return NEGATIVE_BINOMIAL.d(x, log, size=size, prob=prob_from(size, prob, mu))


@abbreviable
def pnbinom(
    q: MatrixLike,
    size: MatrixLike,
    prob: MatrixLike | None = None,
    mu: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `pnbinom`: the negative binomial distribution function.

    >>> from rstep import *
    >>> round(pnbinom(2, 3, mu=4), 4)
    0.3679
    """
    return NEGATIVE_BINOMIAL.p(q, lower_tail, log_p, size=size, prob=prob_from(size, prob, mu))


@abbreviable
def qnbinom(
    p: MatrixLike,
    size: MatrixLike,
    prob: MatrixLike | None = None,
    mu: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qnbinom`: quantiles of the negative binomial distribution.

    >>> from rstep import *
    >>> round(qnbinom(0.9, 3, mu=4), 4)
    8.0
    """
    return NEGATIVE_BINOMIAL.q(p, lower_tail, log_p, size=size, prob=prob_from(size, prob, mu))


@abbreviable
def dhyper(x: MatrixLike, m: MatrixLike, n: MatrixLike, k: MatrixLike, log: bool = False) -> Shaped:
    """R's `dhyper`: the hypergeometric probabilities.

    >>> from rstep import *
    >>> round(dhyper(4, 10, 7, 8), 4)
    0.3023
    """
    return HYPERGEOMETRIC.d(x, log, m=m, n=n, k=k)


@abbreviable
def phyper(
    q: MatrixLike, m: MatrixLike, n: MatrixLike, k: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `phyper`: the hypergeometric distribution function.

    >>> from rstep import *
    >>> round(phyper(4, 10, 7, 8), 4)
    0.4194
    """
    return HYPERGEOMETRIC.p(q, lower_tail, log_p, m=m, n=n, k=k)


@abbreviable
def qhyper(
    p: MatrixLike, m: MatrixLike, n: MatrixLike, k: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qhyper`: quantiles of the hypergeometric distribution.

    >>> from rstep import *
    >>> round(qhyper(0.9, 10, 7, 8), 4)
    6.0
    """
    return HYPERGEOMETRIC.q(p, lower_tail, log_p, m=m, n=n, k=k)
