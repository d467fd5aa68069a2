"""Tests that use only the order of the values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from rstep.arguments import abbreviable, choose, confidence, number, warn_unused
from rstep.base.functions.common import present
from rstep.base.library import BUILTINS
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.errors import ArgumentError, DataError, warn
from rstep.formula.terms import Formula
from rstep.inference.groups import (
    Groups,
    one_or_two,
    several,
)
from rstep.inference.htest import (
    SIDES,
    HypothesisTest,
    NamedNumber,
    chi_squared_test,
    sample_of,
    sided,
)
from rstep.inference.variances import between_and_within
from rstep.language.caller import argument_texts
from rstep.models.inputs import FormulaLike, NaAction
from rstep.numerics.ranks import ranked

# Samples below this size have exact p-values by default, and above the next one cannot have them.
EXACT_BELOW = 50
MOST_EXACT = 200
# The Kolmogorov-Smirnov tests are exact below this size, or this product of two sizes.
EXACT_KOLMOGOROV = 100
EXACT_SMIRNOV = 10_000
MOST_EXACT_SMIRNOV = 10**6
STEPS_AT_ONCE = 128


def _tied_ranks(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Mean ranks from 1, and the sum of t³ - t over the sizes t of the ties."""
    ranks, _, sizes = ranked(values)
    return ranks, float(np.sum((sizes * sizes - 1.0) * sizes)) if len(sizes) else 0.0


def _of_scores(method: str, name: str, scores: np.ndarray, groups: Groups) -> HypothesisTest:
    parts = np.split(scores, np.cumsum([len(each) for each in groups.samples])[:-1])
    between, within = between_and_within(parts)
    if not np.ptp(scores):
        raise DataError("all the values are tied")
    statistic = (len(scores) - 1) * between / (between + within)
    return chi_squared_test(method, name, statistic, len(parts) - 1, groups.named)


@abbreviable
def kruskal_test(
    x: MatrixLike | Formula | None = None,
    g: VectorLike | DataLike | None = None,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `kruskal.test`: the Kruskal-Wallis test, for "y ~ group", values and groups, or a list of samples.

    >>> from rstep import *
    >>> round(kruskal_test("weight ~ group", dataset("PlantGrowth")).p_value, 4)
    0.0184
    """
    groups = several("kruskal.test", x, g, formula, data, subset, na_action)
    ranks = ranked(np.concatenate(groups.samples))[0]
    return _of_scores("Kruskal-Wallis rank sum test", "Kruskal-Wallis chi-squared", ranks, groups)


@abbreviable
def fligner_test(
    x: MatrixLike | Formula | None = None,
    g: VectorLike | DataLike | None = None,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `fligner.test`: a test of equal variances that does not assume normal errors.

    >>> from rstep import *
    >>> round(fligner_test("count ~ spray", dataset("InsectSprays")).p_value, 4)
    0.0128
    """
    groups = several("fligner.test", x, g, formula, data, subset, na_action)
    ranks = ranked(np.concatenate([abs(each - np.median(each)) for each in groups.samples]))[0]
    scores = special.ndtri((1 + ranks / (len(ranks) + 1)) / 2)
    method = "Fligner-Killeen test of homogeneity of variances"
    return _of_scores(method, "Fligner-Killeen:med chi-squared", scores, groups)


def _wilcoxon_law(sizes: Sequence[int]) -> np.ndarray:
    """The distribution function of the statistic without ties, from its generating function.

    Only the lower half is counted: the law is symmetric, and in the upper half the terms would cancel.
    """
    largest = sizes[0] * (sizes[0] + 1) // 2 if len(sizes) == 1 else math.prod(sizes)
    half = largest // 2 + 1
    ways = np.zeros(half + min(sizes))
    ways[0] = 1
    for step in range(1, min(sizes) + 1):
        if len(sizes) == 1:
            ways[step:] = ways[step:] + ways[:-step]
        else:
            rows = ways[: math.ceil(half / step) * step].reshape(-1, step)
            np.add.accumulate(rows, out=rows)
            ways[max(sizes) + step :] = ways[max(sizes) + step :] - ways[: -max(sizes) - step]
    totals = np.concatenate([ways[:half], ways[: largest + 1 - half][::-1]]).cumsum()
    return totals / totals[-1]


def _null_moments(sizes: Sequence[int], ties: float) -> tuple[float, float]:
    """The mean and standard deviation of Wilcoxon's statistic under the hypothesis."""
    if len(sizes) == 1:
        (n,) = sizes
        return n * (n + 1) / 4, math.sqrt(n * (n + 1) * (2 * n + 1) / 24 - ties / 48)
    m, n = sizes
    return m * n / 2, math.sqrt(max(m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1))), 0))


def _wilcoxon(samples: Sequence[np.ndarray], shift: float) -> tuple[float, float, float, bool]:
    """The statistic, its mean and standard deviation under the hypothesis, and whether there are ties or zeros."""
    first = samples[0] - shift
    if len(samples) == 1:
        first = first[first != 0]
        ranks, ties = _tied_ranks(abs(first))
        is_tied = ties > 0 or len(first) < len(samples[0])
        return ranks[first > 0].sum(), *_null_moments([len(first)], ties), is_tied
    m, n = map(len, samples)
    ranks, ties = _tied_ranks(np.concatenate([first, samples[1]]))
    return ranks[:m].sum() - m * (m + 1) / 2, *_null_moments([m, n], ties), ties > 0


def _exact_shifts(samples: Sequence[np.ndarray], law: np.ndarray, tail: float) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate and its two limits, which are among the pairs' means or differences."""
    if len(samples) == 1:
        shifts = (np.add.outer(samples[0], samples[0]) / 2)[np.triu_indices(len(samples[0]))]
    else:
        shifts = np.subtract.outer(*samples).ravel()
    shifts.sort()
    place = int(np.searchsorted(law, tail * (1 - 1e-12)))
    if not place:
        warn("the samples are too small for this conf_level, so the interval covers less")
    place = max(place, 1)
    return float(np.median(shifts)), shifts[place - 1], shifts[-place]


def _approximate_shifts(
    samples: Sequence[np.ndarray], tail: float, correction: float
) -> tuple[float, float, float]:
    """The shifts at which the standardized statistic, which falls in steps, passes 0 and its two quantiles."""
    x = np.sort(samples[0])
    y = np.sort(samples[1]) if len(samples) > 1 else np.zeros(1)
    # Between its steps, only the ties within a sample remain.
    ties = sum(_tied_ranks(each)[1] for each in samples)
    mean, spread = _null_moments(list(map(len, samples)), ties)

    def statistic(shift: float) -> float:
        """How many of the pairs' differences, or means, are above the shift."""
        if len(samples) > 1:
            return y.searchsorted(x - shift).sum()
        gaps = x - shift
        return ((-gaps[::-1]).searchsorted(gaps).sum() + np.count_nonzero(gaps > 0)) / 2

    def passing(height: float, correction: float) -> float:
        low = x[0] - y[-1]
        high = x[-1] - y[0]
        for _ in range(50):
            middle = (low + high) / 2
            if statistic(middle) - mean - math.copysign(correction, height) > height * spread:
                low = middle
            else:
                high = middle
        return float(high)

    reach = -special.ndtri(tail)
    return (
        (passing(1e-12, 0) + passing(-1e-12, 0)) / 2,
        passing(reach, correction),
        passing(-reach, correction),
    )


@abbreviable
def wilcox_test(
    x: VectorLike | Formula | None = None,
    y: VectorLike | DataLike | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float | None = None,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `wilcox.test`: the signed rank test of one sample or pairs, or the rank sum test of two samples.

    The p-value is exact for samples of under 50 values without ties.

    >>> from rstep import *
    >>> round(wilcox_test("mpg ~ am", dataset("mtcars"), exact=False).p_value, 5)
    0.00187
    """
    side = choose("alternative", alternative, list(SIDES))
    level = confidence("conf_level", conf_level)
    samples, _, named = one_or_two("wilcox.test", x, y, paired, formula, data, subset, na_action)
    sizes = [len(each) for each in samples]
    if not all(sizes):
        raise DataError("a sample has no values that are not missing")
    if exact and max(sizes) > MOST_EXACT:
        raise ArgumentError(f"exact=True takes at most {MOST_EXACT} values in a sample")
    statistic, mean, spread, is_tied = _wilcoxon(samples, number("mu", mu))
    if not spread:
        raise DataError("all the values are tied")
    exact = max(sizes) < EXACT_BELOW if exact is None else exact
    if exact and is_tied:
        warn("the data have ties or zeros, so the p-value is an approximation")
    law = _wilcoxon_law(sizes) if exact and not is_tied else None
    correction = 0.5 if correct else 0.0
    if law is not None:
        tails = law[int(statistic)], law[-1 - int(statistic)]
        ending = "exact test"
    else:
        tails = special.ndtr(
            np.array([statistic - mean + correction, mean - statistic + correction]) / spread
        )
        ending = "test with continuity correction" if correct else "test"
    is_single = len(samples) == 1
    test = HypothesisTest(
        method=f"Wilcoxon {'signed rank' if is_single else 'rank sum'} {ending}",
        statistic=NamedNumber.of("V" if is_single else "W", statistic),
        p_value=sided(side, *tails),
        alternative=side,
        null_value=NamedNumber.of("location" if is_single and not paired else "location shift", mu),
        data=named,
    )
    if not conf_int:
        warn_unused("without conf_int=True", conf_level=conf_level)
        return test
    tail = (1 - level) / (2 if side == "two.sided" else 1)
    if law is None:
        informative = [samples[0][samples[0] != mu]] if is_single else samples
        centre, low, high = _approximate_shifts(informative, tail, correction)
    else:
        centre, low, high = _exact_shifts(samples, law, tail)
    return replace(
        test,
        estimates={"(pseudo)median" if is_single else "difference in location": centre},
        bounds=(-math.inf if side == "less" else low, math.inf if side == "greater" else high),
        conf_level=level,
    )


def _largest(side: str, above: np.ndarray, below: np.ndarray) -> float:
    return float(
        above.max() if side == "greater" else below.max() if side == "less" else max(above.max(), below.max())
    )


def _smirnov_tail(pooled: np.ndarray, m: int, side: str, distance: float) -> float:
    """The share of the ways to deal the sorted values into two samples that reach the distance. Ties count."""
    n = len(pooled) - m
    taken = np.arange(m + 1)
    dealt = np.arange(1, m + n + 1)[:, None]
    ends_tie = np.append(pooled[1:] > pooled[:-1], True)
    chances = (taken == 0).astype(float)
    absorbed = np.zeros(m + 1)
    # A block of steps is laid out at once: the chance that the first sample gets the value, and where paths end.
    for start in range(0, m + n, STEPS_AT_ONCE):
        steps = slice(start, start + STEPS_AT_ONCE)
        gaps = taken / m - (dealt[steps] - taken) / n
        is_far = (
            abs(gaps) if side == "two.sided" else gaps if side == "greater" else -gaps
        ) >= distance - 1e-9
        shares = (m - taken) / (m + n + 1 - dealt[steps])
        for share, ending in zip(shares, (is_far & ends_tie[steps, None]).astype(float), strict=True):
            moving = chances * share
            chances -= moving
            chances[1:] += moving[:-1]
            ended = chances * ending
            absorbed += ended
            chances -= ended
    return min(float(absorbed.sum()), 1.0)


def _limiting_tail(side: str, scaled: float) -> float:
    return float(special.kolmogorov(scaled)) if side == "two.sided" else math.exp(-2 * scaled**2)


def _kolmogorov(
    values: np.ndarray, expected: np.ndarray, side: str, exact: bool | None
) -> tuple[float, float, bool]:
    from scipy.stats import kstwo

    n = len(values)
    if expected.shape != (n,) or not ((expected >= 0) & (expected <= 1)).all():
        raise ArgumentError("y must be a distribution function, which gives a probability for each value")
    is_tied = not np.diff(values).all()
    if is_tied:
        warn("the data have ties, which the Kolmogorov-Smirnov test of one sample does not allow for")
    below = expected - np.arange(n) / n
    distance = _largest(side, 1 / n - below, below)
    if not (n < EXACT_KOLMOGOROV and not is_tied if exact is None else exact):
        return distance, _limiting_tail(side, math.sqrt(n) * distance), False
    return (
        distance,
        float(kstwo.sf(distance, n) if side == "two.sided" else special.smirnov(n, distance)),
        True,
    )


def _smirnov(x: np.ndarray, y: np.ndarray, side: str, exact: bool | None) -> tuple[float, float, bool]:
    pooled = np.sort(np.concatenate([x, y]))
    gaps = np.searchsorted(x, pooled, "right") / len(x) - np.searchsorted(y, pooled, "right") / len(y)
    distance = _largest(side, gaps, -gaps)
    pairs = len(x) * len(y)
    if exact and pairs > MOST_EXACT_SMIRNOV:
        raise ArgumentError(
            f"exact=True takes samples whose sizes multiply to at most {MOST_EXACT_SMIRNOV:,}"
        )
    if pairs < EXACT_SMIRNOV if exact is None else exact:
        if len(x) > len(y):
            # The work goes with the size of the first sample.
            side = {"less": "greater", "greater": "less"}.get(side, side)
        return distance, _smirnov_tail(pooled, min(len(x), len(y)), side, distance), True
    if not np.diff(pooled).all():
        warn("the data have ties, so the p-value is an approximation")
    return distance, _limiting_tail(side, math.sqrt(pairs / len(pooled)) * distance), False


@abbreviable
def ks_test(
    x: VectorLike | Formula,
    y: VectorLike | DataLike | Callable[..., object] | None = None,
    *parameters: float,
    alternative: str = "two.sided",
    exact: bool | None = None,
    data: DataLike | None = None,
    **named_parameters: float,
) -> HypothesisTest:
    """R's `ks.test`: the Kolmogorov-Smirnov test of two samples, or of one against a distribution function `y`.

    That function may be named, as "pnorm", and is given the other arguments.

    >>> from rstep import *
    >>> round(ks_test([0.1, 0.4, 0.5, 0.9], "punif").p_value, 4)
    0.9062
    """
    side = choose("alternative", alternative, list(SIDES))
    function = BUILTINS.get(y) if isinstance(y, str) else y
    if callable(function):
        if data is not None:
            raise ArgumentError("data goes with a formula of two samples, not with a distribution function")
        values = np.sort(present(sample_of("x", x)))
        samples = [values]
        named = argument_texts("ks_test", x=x)["x"]
    else:
        if isinstance(y, str) or parameters or named_parameters:
            raise ArgumentError(
                'y must be a second sample, or a function such as "pnorm" before its parameters'
            )
        samples, _, named = one_or_two("ks.test", x, y, False, None, data, None, None)
    if not all(map(len, samples)) or len(samples) + callable(function) != 2:
        raise DataError("ks_test() needs two samples with values, or one and a distribution function")
    if callable(function):
        expected = np.asarray(function(values, *parameters, **named_parameters), dtype=float).ravel()
        distance, p_value, is_exact = _kolmogorov(values, expected, side, exact)
    else:
        distance, p_value, is_exact = _smirnov(np.sort(samples[0]), np.sort(samples[1]), side, exact)
    other = "the null hypothesis" if len(samples) == 1 else "that of y"
    claim = f"the CDF of x lies {'below' if side == 'less' else 'above'} {other}"
    count = "one" if len(samples) == 1 else "two"
    return HypothesisTest(
        method=f"{'Exact' if is_exact else 'Asymptotic'} {count}-sample Kolmogorov-Smirnov test",
        statistic=NamedNumber.of({"two.sided": "D", "less": "D^-", "greater": "D^+"}[side], distance),
        p_value=p_value,
        alternative="two-sided" if side == "two.sided" else claim,
        data=named,
    )
