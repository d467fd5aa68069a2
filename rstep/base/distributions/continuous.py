"""The uniform, exponential, gamma, beta, lognormal, logistic, Cauchy and Weibull distributions."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from rstep.arguments import abbreviable
from rstep.base.distributions.classical import CHISQ, LOG_ROOT_TWO_PI, log_small_beta
from rstep.base.distributions.law import Array, Law, Shaped, elementwise, patched
from rstep.base.types import MatrixLike
from rstep.errors import ArgumentError


def _symmetric(
    log_density: Callable[[Array], Array],
    below: Callable[[Array], Array],
    quantile: Callable[[Array], Array],
    log_below: Callable[[Array], Array] | None = None,
) -> Law:
    """The family with a location and a scale, from its standard member."""

    def of_tail(function: Callable[[Array], Array]) -> Callable[..., Array]:
        return lambda lower, x, centre, scale: function((x - centre if lower else centre - x) / scale)

    return Law(
        lambda x, centre, scale: log_density((x - centre) / scale) - np.log(scale),
        of_tail(below),
        lambda lower, p, centre, scale: centre + (scale if lower else -scale) * quantile(p),
        None if log_below is None else of_tail(log_below),
        lambda centre, scale: scale > 0,
    )


def _cauchy_quantile(p: Array) -> Array:
    # The tangent of a small angle keeps its digits, so the tails use the cotangent.
    tails = np.sign(p - 0.5) / np.tan(math.pi * np.minimum(p, 1 - p))
    return np.where(abs(p - 0.5) < 0.25, np.tan(math.pi * (p - 0.5)), tails)


def _hazard(x: Array, shape: Array, scale: Array) -> Array:
    return (np.maximum(x, 0) / scale) ** shape


def _weibull_log_density(x: Array, shape: Array, scale: Array) -> Array:
    inside = np.log(shape / scale) + special.xlogy(shape - 1, x / scale) - _hazard(x, shape, scale)
    return np.where((x < 0) | (x == np.inf), -np.inf, inside)


def _beta_log_density(x: Array, a: Array, b: Array) -> Array:
    inside = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)
    return np.where((x < 0) | (x > 1), -np.inf, inside)


def _beta_tail(lower: bool, x: Array, a: Array, b: Array) -> Array:
    x = np.minimum(np.maximum(x, 0), 1)
    if lower:
        return special.betainc(a, b, x)
    # betaincc takes seven times as long, so it is kept for where 1 - x loses digits of x.
    return patched(special.betainc(b, a, 1 - x), x < 1 / 32, special.betaincc, a, b, x)


def _beta_log_small(lower: bool, x: Array, a: Array, b: Array) -> Array:
    x = np.clip(x, 0, 1)
    return log_small_beta(a, b, x) if lower else log_small_beta(b, a, 1 - x)


def _as_chisq(function: Callable[..., Array] | None) -> Callable[..., Array]:
    assert function is not None
    return lambda lower, x, shape, scale: function(lower, 2 * x / scale, 2 * shape)


def _of_logs(function: Callable[..., Array] | None) -> Callable[..., Array]:
    assert function is not None
    return lambda lower, x, mean, sd: function(lower, np.log(np.maximum(x, 0)), mean, sd)


def _both_positive(a: Array, b: Array) -> Array:
    return (a > 0) & (b > 0)


_NORMAL = _symmetric(lambda z: -z * z / 2 - LOG_ROOT_TWO_PI, special.ndtr, special.ndtri, special.log_ndtr)
LOGNORMAL = Law(
    lambda x, mean, sd: np.where(x <= 0, -np.inf, _NORMAL.log_density(np.log(x), mean, sd) - np.log(x)),
    _of_logs(_NORMAL.tail),
    lambda *arguments: np.exp(_NORMAL.quantile(*arguments)),
    _of_logs(_NORMAL.log_small_tail),
    _NORMAL.is_valid,
)
LOGISTIC = _symmetric(
    lambda z: -abs(z) - 2 * np.log1p(np.exp(-abs(z))), special.expit, special.logit, special.log_expit
)
CAUCHY = _symmetric(
    lambda z: -np.log(math.pi * (1 + z * z)), lambda z: np.arctan2(1, -z) / math.pi, _cauchy_quantile
)
UNIFORM = Law(
    lambda x, low, high: np.where((x < low) | (x > high), -np.inf, -np.log(high - low)),
    lambda lower, x, low, high: np.clip((x - low if lower else high - x) / (high - low), 0, 1),
    lambda lower, p, low, high: low + (p if lower else 1 - p) * (high - low),
    is_valid=np.less_equal,
)
WEIBULL = Law(
    _weibull_log_density,
    lambda lower, *arrays: -np.expm1(-_hazard(*arrays)) if lower else np.exp(-_hazard(*arrays)),
    lambda lower, p, shape, scale: scale * (0.0 - (np.log1p(-p) if lower else np.log(p))) ** (1 / shape),
    lambda lower, *arrays: np.log(_hazard(*arrays)) if lower else -_hazard(*arrays),
    _both_positive,
)
EXPONENTIAL = Law(
    lambda x, rate: np.where(x < 0, -np.inf, np.log(rate) - rate * x),
    lambda lower, x, rate: -np.expm1(-rate * np.maximum(x, 0)) if lower else np.exp(-rate * np.maximum(x, 0)),
    lambda lower, p, rate: (0.0 - (np.log1p(-p) if lower else np.log(p))) / rate,
    lambda lower, x, rate: np.log(rate * np.maximum(x, 0)) if lower else -rate * x,
    lambda rate: rate >= 0,
)
GAMMA = Law(
    lambda x, shape, scale: CHISQ.log_density(2 * x / scale, 2 * shape) + np.log(2 / scale),
    _as_chisq(CHISQ.tail),
    lambda lower, p, shape, scale: CHISQ.quantile(lower, p, 2 * shape) * scale / 2,
    _as_chisq(CHISQ.log_small_tail),
    lambda shape, scale: (shape >= 0) & (scale > 0),
)
BETA = Law(
    _beta_log_density,
    _beta_tail,
    lambda lower, p, a, b: (special.betaincinv if lower else special.betainccinv)(a, b, p),
    _beta_log_small,
    _both_positive,
)


def scale_from(rate: MatrixLike | None, scale: MatrixLike | None) -> MatrixLike:
    """The scale of a gamma distribution, which may be given by its inverse."""
    if rate is None:
        return 1 if scale is None else scale
    if scale is not None:
        raise ArgumentError("give rate or scale, not both")
    return elementwise(np.reciprocal, rate=rate)


@abbreviable
def dunif(x: MatrixLike, min: MatrixLike = 0, max: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dunif`: the uniform density.

    >>> from rstep import *
    >>> round(dunif(1, 0, 4), 4)
    0.25
    """
    return UNIFORM.d(x, log, min=min, max=max)


@abbreviable
def punif(
    q: MatrixLike, min: MatrixLike = 0, max: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `punif`: the uniform distribution function.

    >>> from rstep import *
    >>> round(punif(1, 0, 4), 4)
    0.25
    """
    return UNIFORM.p(q, lower_tail, log_p, min=min, max=max)


@abbreviable
def qunif(
    p: MatrixLike, min: MatrixLike = 0, max: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qunif`: quantiles of the uniform distribution.

    >>> from rstep import *
    >>> round(qunif(0.9, 0, 4), 4)
    3.6
    """
    return UNIFORM.q(p, lower_tail, log_p, min=min, max=max)


@abbreviable
def dexp(x: MatrixLike, rate: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dexp`: the exponential density.

    >>> from rstep import *
    >>> round(dexp(1, 2), 4)
    0.2707
    """
    return EXPONENTIAL.d(x, log, rate=rate)


@abbreviable
def pexp(q: MatrixLike, rate: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `pexp`: the exponential distribution function.

    >>> from rstep import *
    >>> round(pexp(1, 2), 4)
    0.8647
    """
    return EXPONENTIAL.p(q, lower_tail, log_p, rate=rate)


@abbreviable
def qexp(p: MatrixLike, rate: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False) -> Shaped:
    """R's `qexp`: quantiles of the exponential distribution.

    >>> from rstep import *
    >>> round(qexp(0.9, 2), 4)
    1.1513
    """
    return EXPONENTIAL.q(p, lower_tail, log_p, rate=rate)


@abbreviable
def dgamma(
    x: MatrixLike,
    shape: MatrixLike,
    rate: MatrixLike | None = None,
    scale: MatrixLike | None = None,
    log: bool = False,
) -> Shaped:
    """R's `dgamma`: the gamma density.

    >>> from rstep import *
    >>> round(dgamma(1, 3, 2), 4)
    0.5413
    """
    return GAMMA.d(x, log, shape=shape, scale=scale_from(rate, scale))


@abbreviable
def pgamma(
    q: MatrixLike,
    shape: MatrixLike,
    rate: MatrixLike | None = None,
    scale: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `pgamma`: the gamma distribution function.

    >>> from rstep import *
    >>> round(pgamma(1, 3, 2), 4)
    0.3233
    """
    return GAMMA.p(q, lower_tail, log_p, shape=shape, scale=scale_from(rate, scale))


@abbreviable
def qgamma(
    p: MatrixLike,
    shape: MatrixLike,
    rate: MatrixLike | None = None,
    scale: MatrixLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qgamma`: quantiles of the gamma distribution.

    >>> from rstep import *
    >>> round(qgamma(0.9, 3, 2), 4)
    2.6612
    """
    return GAMMA.q(p, lower_tail, log_p, shape=shape, scale=scale_from(rate, scale))


@abbreviable
def dbeta(x: MatrixLike, shape1: MatrixLike, shape2: MatrixLike, log: bool = False) -> Shaped:
    """R's `dbeta`: the beta density.

    >>> from rstep import *
    >>> round(dbeta(0.4, 2, 3), 4)
    1.728
    """
    return BETA.d(x, log, shape1=shape1, shape2=shape2)


@abbreviable
def pbeta(
    q: MatrixLike, shape1: MatrixLike, shape2: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pbeta`: the beta distribution function.

    >>> from rstep import *
    >>> round(pbeta(0.4, 2, 3), 4)
    0.5248
    """
    return BETA.p(q, lower_tail, log_p, shape1=shape1, shape2=shape2)


@abbreviable
def qbeta(
    p: MatrixLike, shape1: MatrixLike, shape2: MatrixLike, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qbeta`: quantiles of the beta distribution.

    >>> from rstep import *
    >>> round(qbeta(0.9, 2, 3), 4)
    0.6795
    """
    return BETA.q(p, lower_tail, log_p, shape1=shape1, shape2=shape2)


@abbreviable
def dlnorm(x: MatrixLike, meanlog: MatrixLike = 0, sdlog: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dlnorm`: the lognormal density.

    >>> from rstep import *
    >>> round(dlnorm(2), 4)
    0.1569
    """
    return LOGNORMAL.d(x, log, meanlog=meanlog, sdlog=sdlog)


@abbreviable
def plnorm(
    q: MatrixLike,
    meanlog: MatrixLike = 0,
    sdlog: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `plnorm`: the lognormal distribution function.

    >>> from rstep import *
    >>> round(plnorm(2), 4)
    0.7559
    """
    return LOGNORMAL.p(q, lower_tail, log_p, meanlog=meanlog, sdlog=sdlog)


@abbreviable
def qlnorm(
    p: MatrixLike,
    meanlog: MatrixLike = 0,
    sdlog: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qlnorm`: quantiles of the lognormal distribution.

    >>> from rstep import *
    >>> round(qlnorm(0.9), 4)
    3.6022
    """
    return LOGNORMAL.q(p, lower_tail, log_p, meanlog=meanlog, sdlog=sdlog)


@abbreviable
def dlogis(x: MatrixLike, location: MatrixLike = 0, scale: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dlogis`: the logistic density.

    >>> from rstep import *
    >>> round(dlogis(1), 4)
    0.1966
    """
    return LOGISTIC.d(x, log, location=location, scale=scale)


@abbreviable
def plogis(
    q: MatrixLike,
    location: MatrixLike = 0,
    scale: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `plogis`: the logistic distribution function.

    >>> from rstep import *
    >>> round(plogis(1), 4)
    0.7311
    """
    return LOGISTIC.p(q, lower_tail, log_p, location=location, scale=scale)


@abbreviable
def qlogis(
    p: MatrixLike,
    location: MatrixLike = 0,
    scale: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qlogis`: quantiles of the logistic distribution.

    >>> from rstep import *
    >>> round(qlogis(0.9), 4)
    2.1972
    """
    return LOGISTIC.q(p, lower_tail, log_p, location=location, scale=scale)


@abbreviable
def dcauchy(x: MatrixLike, location: MatrixLike = 0, scale: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dcauchy`: the Cauchy density.

    >>> from rstep import *
    >>> round(dcauchy(1), 4)
    0.1592
    """
    return CAUCHY.d(x, log, location=location, scale=scale)


@abbreviable
def pcauchy(
    q: MatrixLike,
    location: MatrixLike = 0,
    scale: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `pcauchy`: the Cauchy distribution function.

    >>> from rstep import *
    >>> round(pcauchy(1), 4)
    0.75
    """
    return CAUCHY.p(q, lower_tail, log_p, location=location, scale=scale)


@abbreviable
def qcauchy(
    p: MatrixLike,
    location: MatrixLike = 0,
    scale: MatrixLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Shaped:
    """R's `qcauchy`: quantiles of the Cauchy distribution.

    >>> from rstep import *
    >>> round(qcauchy(0.9), 4)
    3.0777
    """
    return CAUCHY.q(p, lower_tail, log_p, location=location, scale=scale)


@abbreviable
def dweibull(x: MatrixLike, shape: MatrixLike, scale: MatrixLike = 1, log: bool = False) -> Shaped:
    """R's `dweibull`: the Weibull density.

    >>> from rstep import *
    >>> round(dweibull(1, 2), 4)
    0.7358
    """
    return WEIBULL.d(x, log, shape=shape, scale=scale)


@abbreviable
def pweibull(
    q: MatrixLike, shape: MatrixLike, scale: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `pweibull`: the Weibull distribution function.

    >>> from rstep import *
    >>> round(pweibull(1, 2), 4)
    0.6321
    """
    return WEIBULL.p(q, lower_tail, log_p, shape=shape, scale=scale)


@abbreviable
def qweibull(
    p: MatrixLike, shape: MatrixLike, scale: MatrixLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Shaped:
    """R's `qweibull`: quantiles of the Weibull distribution.

    >>> from rstep import *
    >>> round(qweibull(0.9, 2), 4)
    1.5174
    """
    return WEIBULL.q(p, lower_tail, log_p, shape=shape, scale=scale)
