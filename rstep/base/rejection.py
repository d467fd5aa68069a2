"""Draws that take a varying count of uniform numbers, by the published algorithms that R's help pages cite.

Each function reads `uniform` from position `at`, and returns its draw and the next position. The papers' polynomials
only stand in for exact expressions, which are used here, unless they change what is read.
"""

import math

import numpy as np
from scipy.special.cython_special import ndtri

EXPONENTIAL, GAMMA, POISSON, BETA, STUDENT, FISHER, GEOMETRIC, NEGATIVE_BINOMIAL, SHIFTED_CHISQ = range(9)
# No draw takes this many uniform numbers: the chance is below 1e-50.
MARGIN = 1024
LOG_TWO = math.log(2)
ROOT_TWO_PI = math.sqrt(2 * math.pi)


def normal(uniform: np.ndarray, at: int) -> tuple[float, int]:
    """One number of `Stream.normal`."""
    return ndtri((math.floor(uniform[at] * 2**27) + uniform[at + 1]) * 2.0**-27), at + 2


def exponential(uniform: np.ndarray, at: int) -> tuple[float, int]:
    """Algorithm SA of Ahrens and Dieter (1972): leading zero bits count multiples of log 2."""
    whole = 0.0
    fraction = 2 * uniform[at]
    while fraction <= 1:
        whole += LOG_TWO
        fraction *= 2
    fraction -= 1
    if fraction <= LOG_TWO:
        return whole + fraction, at + 1
    # The rest is the least of `count` uniform numbers, where the count has a Poisson law without its zero.
    count = 1
    mass = LOG_TWO
    least = uniform[at + 1]
    while fraction > mass and count < 16:
        fraction -= mass
        count += 1
        mass *= LOG_TWO / count
        least = min(least, uniform[at + count])
    return whole + least * LOG_TWO, at + count + 1


def laplace(uniform: np.ndarray, at: int) -> tuple[float, float, int]:
    """A double exponential number, and the uniform height that is left of the number that gave its sign."""
    size, at = exponential(uniform, at)
    coin = 2 * uniform[at] - 1
    return math.copysign(size, coin), abs(coin), at + 1


def small_gamma(uniform: np.ndarray, at: int, shape: float) -> tuple[float, int]:
    """Algorithm GS of Ahrens and Dieter (1974), for a shape below 1: a power up to 1, and an exponential beyond."""
    area = 1 + shape / math.e
    while True:
        place = area * uniform[at]
        allowance, at = exponential(uniform, at + 1)
        x = math.exp(math.log(place) / shape) if place < 1 else -math.log((area - place) / shape)
        if allowance >= (x if place < 1 else (1 - shape) * math.log(x)):
            return x, at


def gamma_excess(t: float, shape: float) -> float:
    """The log of the density of t = 2 (sqrt(x) - sqrt(shape - 1/2)) over the normal density."""
    half = shape - 0.5
    root = math.sqrt(half)
    if shape > 1e3:
        at_zero = 1 / (24 * half)
    else:
        at_zero = math.log(ROOT_TWO_PI) - math.lgamma(shape) + half * (math.log(half) - 1)
    return at_zero - root * t + t * t / 4 + 2 * half * math.log1p(t / (2 * root))


def gamma(uniform: np.ndarray, at: int, shape: float) -> tuple[float, int]:
    """Algorithm GD of Ahrens and Dieter (1982): a normal number, and else one from where that law falls short."""
    if shape == 0:
        return 0.0, at
    if shape < 1:
        return small_gamma(uniform, at, shape)
    root = math.sqrt(shape - 0.5)
    # Only a negative t uses up u. A positive one passes the test anyway, which saves a branch that cannot be foreseen.
    is_negative = uniform[at] < 0.5
    t, at = normal(uniform, at)
    u = uniform[at]
    at += is_negative
    # The excess is above t³ / (12 root + 6 t), which mostly decides without a logarithm.
    if t > -2 * root and (u * (12 * root + 6 * t) >= -t * t * t or math.log1p(-u) <= gamma_excess(t, shape)):
        return (root + t / 2) ** 2, at
    if shape <= 3.686:
        centre = 0.463 + root + 0.178 * root**2
        width = 1.235
        height = 0.195 / root - 0.079 + 0.16 * root
    elif shape <= 13.022:
        centre = 1.654 + 0.0076 * root**2
        width = 1.68 / root + 0.275
        height = 0.062 / root + 0.024
    else:
        centre = 1.77
        width = 0.75
        height = 0.1515 / root
    while True:
        step, share, at = laplace(uniform, at)
        t = centre + width * step
        if t > -2 * root:
            bound = abs(step) - t * t / 2
            if height * share <= math.exp(gamma_excess(t, shape) + bound) - math.exp(bound):
                return (root + t / 2) ** 2, at


def rounded_down(x: float) -> float:
    """Compiled, `x // 1` is slow and `math.floor` overflows."""
    return float(math.floor(x)) if abs(x) < 2.0**52 else x


def poisson_masses(count: float, mean: float) -> tuple[float, float]:
    """The Poisson probability, and that of a rounded-down normal number, by the paper's Hermite series."""
    if count < 1e4:
        exact = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    else:
        deviance = count * math.log1p((mean - count) / count) - (mean - count)
        exact = math.exp(deviance - 1 / (12 * count)) / (ROOT_TWO_PI * math.sqrt(count))
    z2 = (count + 0.5 - mean) ** 2 / mean
    series = 1 + (z2 - 1) / (24 * mean) + (z2 * (z2 - 6) + 3) / (1920 * mean**2)
    series += (z2 * (z2 * (z2 - 15) + 45) - 15) / (322560 * mean**3)
    return exact, series * math.exp(-z2 / 2) / (ROOT_TWO_PI * math.sqrt(mean))


def poisson(uniform: np.ndarray, at: int, mean: float) -> tuple[float, int]:
    """Algorithm PD of Ahrens and Dieter (1982): inversion for a mean below 10, and else the idea of GD."""
    if mean == 0:
        return 0.0, at
    if mean < 10:
        count = 0.0
        mass = math.exp(-mean)
        total = mass
        while uniform[at] > total:
            count += 1
            mass *= mean / count
            total += mass
        return count, at + 1
    z, at = normal(uniform, at)
    count = rounded_down(mean + math.sqrt(mean) * z)
    if count >= rounded_down(mean - 1.1484):
        return count, at
    if count >= 0:
        u = uniform[at]
        at += 1
        # The Poisson mass falls short of the rounded normal one by less than this share.
        if u * 6 * mean * mean >= (mean - count) ** 3:
            return count, at
        exact, rounded = poisson_masses(count, mean)
        if rounded * (1 - u) <= exact:
            return count, at
    while True:
        step, share, at = laplace(uniform, at)
        if 1.8 + step > -0.6744:
            count = rounded_down(mean + math.sqrt(mean) * (1.8 + step))
            exact, rounded = poisson_masses(count, mean)
            if 0.1069 / mean * share <= (exact - rounded) * math.exp(abs(step)):
                return count, at


def beta(uniform: np.ndarray, at: int, first: float, second: float) -> tuple[float, int]:
    """Algorithms BB and BC of Cheng (1978): rejection from a log-logistic law of the odds."""
    total = first + second
    if min(first, second) > 1:
        spread = math.sqrt((total - 2) / (2 * first * second - total))
        is_swapped = first > second
    else:
        spread = 1 / min(first, second)
        is_swapped = first <= second
    a = second if is_swapped else first
    b = first if is_swapped else second
    while True:
        u = uniform[at]
        shift = spread * math.log(u / (1 - u))
        at += 2
        # The odds are a exp(shift) / b. Only the lesser side is scaled, so that tiny shapes do not overflow.
        lesser = math.exp(-abs(shift))
        share = a * lesser if shift < 0 else a
        rest = b if shift < 0 else b * lesser
        log_ratio = (a if shift < 0 else -b) * shift - total * math.log((share + rest) / total)
        if log_ratio >= math.log(4 * u * (1 - u) * uniform[at - 1]):
            return (rest if is_swapped else share) / (share + rest), at


def mean_square(uniform: np.ndarray, at: int, df: float) -> tuple[float, int]:
    """A chi-squared number over its degrees of freedom."""
    if math.isinf(df):
        return 1.0, at
    half, at = gamma(uniform, at, df / 2)
    return max(2 * half / df, 5e-324), at


def draw(uniform: np.ndarray, at: int, kind: int, a: float, b: float) -> tuple[float, int]:
    if kind == EXPONENTIAL:
        return exponential(uniform, at)
    if kind == GAMMA:
        return gamma(uniform, at, a)
    if kind == POISSON:
        return poisson(uniform, at, a)
    if kind == BETA:
        return beta(uniform, at, a, b)
    if kind == STUDENT:
        z, at = normal(uniform, at)
        below, at = mean_square(uniform, at, a)
        return z / math.sqrt(below), at
    if kind == FISHER:
        above, at = mean_square(uniform, at, a)
        below, at = mean_square(uniform, at, b)
        return above / below, at
    if kind == SHIFTED_CHISQ:
        extra, at = poisson(uniform, at, b / 2)
        shifted, at = gamma(uniform, at, extra)
        central, at = gamma(uniform, at, a / 2)
        return 2 * (shifted + central), at
    # The rest are Poisson counts with a random mean of scale b (Devroye 1986, page 480).
    if kind == NEGATIVE_BINOMIAL and b == 0:
        return 0.0, at
    mean, at = exponential(uniform, at) if kind == GEOMETRIC else gamma(uniform, at, a)
    return poisson(uniform, at, mean * b)


def variates(
    uniform: np.ndarray, out: np.ndarray, done: int, kind: int, a: np.ndarray, b: np.ndarray
) -> tuple[int, int]:
    """The loop for `Stream.fill`. The parameters `a` and `b` have one value, or one for each draw."""
    at = 0
    while done < len(out) and at + MARGIN <= len(uniform):
        out[done], at = draw(uniform, at, kind, a[min(done, len(a) - 1)], b[min(done, len(b) - 1)])
        done += 1
    return done, at


HELPERS = (
    normal,
    exponential,
    laplace,
    small_gamma,
    gamma_excess,
    gamma,
    rounded_down,
    poisson_masses,
    poisson,
    beta,
    mean_square,
    draw,
)
