"""Tests on one or two samples: normality, means and correlation."""

import math
import sys
from itertools import product
from typing import Any

import numpy as np
from scipy import special

from rstep.arguments import abbreviable, choose, confidence, number, probability
from rstep.base.functions.common import present
from rstep.base.types import DataLike, InData, VectorLike
from rstep.errors import ArgumentError, DataError, FormulaError, warn
from rstep.formula.terms import Formula
from rstep.inference.groups import complete_pairs, formula_frame, one_or_two, squares_about
from rstep.inference.htest import SIDES, HypothesisTest, NamedNumber, sample_of, sided
from rstep.language.caller import argument_texts
from rstep.models.inputs import FormulaLike, NaAction
from rstep.numerics.ranks import ranked
from rstep.numerics.robust.correlation import pearson

MOST_SHAPIRO_VALUES = 5000
# Rank correlations have exact p-values by default below these sizes.
EXACT_KENDALL = 50
EXACT_SPEARMAN = 1290


@abbreviable
def shapiro_test(x: VectorLike) -> HypothesisTest:
    """R's `shapiro.test`: the Shapiro-Wilk test of normality, for 3 to 5,000 values.

    >>> from rstep import *
    >>> fit = lm("dist ~ speed", dataset("cars"))
    >>> shapiro_test(resid(fit))
    <BLANKLINE>
        Shapiro-Wilk normality test
    <BLANKLINE>
    data:  resid(fit)
    W = 0.94509, p-value = 0.02152
    <BLANKLINE>
    """
    from scipy.stats import shapiro

    values = present(sample_of("x", x))
    if not 3 <= len(values) <= MOST_SHAPIRO_VALUES:
        raise DataError(
            f"shapiro_test() takes 3 to {MOST_SHAPIRO_VALUES:,} values, but x has {len(values):,}"
        )
    if not np.ptp(values):
        raise DataError("all values of x are identical")
    statistic, p_value = shapiro((values - values.mean()) / np.ptp(values))
    return HypothesisTest(
        method="Shapiro-Wilk normality test",
        statistic=NamedNumber.of("W", statistic),
        p_value=float(p_value),
        data=argument_texts("shapiro_test", x=x)["x"],
    )


def _interval(side: str, level: float, centre: float, error: float, df: float) -> tuple[float, float]:
    reach = float(error * special.stdtrit(df, (1 + level) / 2 if side == "two.sided" else level))
    return -math.inf if side == "less" else centre - reach, math.inf if side == "greater" else centre + reach


def _standard_error(samples: list[np.ndarray], means: list[float], pooled: bool) -> tuple[float, float]:
    """That of a mean or of a difference of two, and its degrees of freedom."""
    sizes = list(map(len, samples))
    squares = list(map(squares_about, means, samples))
    df = sum(sizes) - len(sizes)
    parts = [
        (sum(squares) / df if pooled else own / (n - 1)) / n for own, n in zip(squares, sizes, strict=True)
    ]
    variance = sum(parts)
    if math.sqrt(variance) <= 10 * sys.float_info.epsilon * max(map(abs, means)):
        raise DataError("the data are essentially constant")
    if pooled:
        return math.sqrt(variance), df
    return math.sqrt(variance), 1 / sum(
        (part / variance) ** 2 / (n - 1) for part, n in zip(parts, sizes, strict=True)
    )


@abbreviable
def t_test(
    x: VectorLike | Formula | None = None,
    y: VectorLike | DataLike | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `t.test`: for one sample, two, pairs, or a formula "y ~ group".

    >>> from rstep import *
    >>> round(t_test("extra ~ group", data=dataset("sleep")).p_value, 5)
    0.07939
    """
    side = choose("alternative", alternative, list(SIDES))
    mu = number("mu", mu)
    level = probability("conf_level", conf_level)
    samples, levels, named = one_or_two("t.test", x, y, paired, formula, data, subset, na_action)
    sizes = list(map(len, samples))
    is_pooled = var_equal or len(samples) == 1
    if min(sizes) < (1 if is_pooled else 2) or sum(sizes) <= len(sizes):
        raise DataError(f"there are too few values for a t test: {' and '.join(map(str, sizes))}")
    means = [float(np.add.reduce(each, dtype=np.longdouble) / len(each)) for each in samples]
    error, df = _standard_error(samples, means, is_pooled)
    if paired:
        method = "Paired"
        subject = "mean difference"
        names = ["mean difference"]
    elif len(samples) == 1:
        method = "One Sample"
        subject = "mean"
        names = ["mean of x"]
    else:
        method = "Two Sample" if var_equal else "Welch Two Sample"
        subject = "difference in means" + (f" between group {' and group '.join(levels)}" if levels else "")
        names = [f"mean in group {each}" for each in levels] or ["mean of x", "mean of y"]
    centre = means[0] - sum(means[1:])
    ratio = (centre - mu) / error
    return HypothesisTest(
        method=f"{method} t-test",
        statistic=NamedNumber.of("t", ratio),
        parameter=NamedNumber.of("df", df),
        p_value=sided(side, special.stdtr(df, ratio), special.stdtr(df, -ratio)),
        alternative=side,
        null_value=NamedNumber.of(subject, mu),
        estimates=dict(zip(names, means, strict=True)),
        bounds=_interval(side, level, centre, error, df),
        conf_level=level,
        stderr=error,
        data=named,
    )


def _correlation(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Pearson's r, and its t statistic."""
    r = float(pearson([x, y], 1)[0, 0])
    return r, r * math.sqrt((len(x) - 2) / (1 - r * r)) if abs(r) < 1 else r * math.inf


def _pearson(x: np.ndarray, y: np.ndarray, side: str, level: float) -> dict[str, Any]:
    r, ratio = _correlation(x, y)
    df = len(x) - 2
    parts = {
        "method": "Pearson's product-moment correlation",
        "statistic": NamedNumber.of("t", ratio),
        "parameter": NamedNumber.of("df", df),
        "p_value": sided(side, special.stdtr(df, ratio), special.stdtr(df, -ratio)),
        "null_value": NamedNumber.of("correlation", 0),
        "estimates": {"cor": r},
    }
    if df < 2:
        return parts
    centre = math.atanh(r) if abs(r) < 1 else r * math.inf
    bounds = _interval(side, level, centre, 1 / math.sqrt(df - 1), math.inf)
    return parts | {"bounds": tuple(map(math.tanh, bounds)), "conf_level": level}


def _spearman_ways(count: int) -> np.ndarray:
    """How many orders of `count` ranks have each sum of squared differences."""
    width = (count**3 - count) // 3 + 1
    # A row for each set of the ranks that have been given out, as bits.
    ways = np.zeros((2**count, width))
    ways[0, 0] = 1
    sets = np.arange(2**count)
    members = (sets >> np.arange(count)[:, None]) & 1
    sizes = members.sum(axis=0)
    for place, rank in product(range(count), repeat=2):
        before = sets[(sizes == place) & (members[rank] == 0)]
        square = (place - rank) ** 2
        ways[before + 2**rank, square:] += ways[before, : width - square]
    return ways[-1]


def _spearman_tail(total: float, count: int) -> float:
    """The probability of squared rank differences that sum to `total` or more (Best and Roberts 1975)."""
    b = 1 / count
    x = (6 * (total - 1) * b / (count**2 - 1) - 1) * math.sqrt(count - 1)
    y = x * x
    rest = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
    series = 0.2274 + b * (0.2531 + 0.1745 * b) + y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * rest)
    return min(1.0, max(0.0, x * b * series * math.exp(-y / 2) + special.ndtr(-x)))


def _spearman(x: np.ndarray, y: np.ndarray, side: str, exact: bool) -> dict[str, Any]:
    count = len(x)
    rho, ratio = _correlation(ranked(x)[0], ranked(y)[0])
    largest = (count**3 - count) / 3
    total = largest * (1 - rho) / 2
    if exact and count < 10:
        chances = _spearman_ways(count) / math.factorial(count)
        tails = chances[round(total) :].sum(), chances[: round(total) + 1].sum()
    elif exact:
        tails = _spearman_tail(round(total), count), _spearman_tail(largest - round(total), count)
    else:
        tails = special.stdtr(count - 2, ratio), special.stdtr(count - 2, -ratio)
    return {
        "method": "Spearman's rank correlation rho",
        "statistic": NamedNumber.of("S", total),
        "p_value": sided(side, *tails),
        "null_value": NamedNumber.of("rho", 0),
        "estimates": {"rho": rho},
    }


def _kendall(x: np.ndarray, y: np.ndarray, side: str, exact: bool) -> dict[str, Any]:
    from scipy.stats import kendalltau

    count = len(x)
    tails = side.replace(".", "-")
    tau, p_value = kendalltau(x, y, method="exact" if exact else "asymptotic", alternative=tails)
    pairs = count * (count - 1) / 2
    if exact:
        statistic = NamedNumber.of("T", round((tau + 1) * pairs / 2))
    else:
        # scipy gives no z, and its p-value underflows for a large one. Kendall (1970) has the variance.
        ties = [np.unique(each, return_counts=True)[1].astype(float) for each in (x, y)]
        twos, threes = ([np.sum(t * (t - 1) * (t - 2) ** k) for t in ties] for k in (0, 1))
        variance = (2 * pairs * (2 * count + 5) - 2 * sum(threes) - 9 * sum(twos)) / 18
        variance += math.prod(twos) / (4 * pairs) + math.prod(threes) / (18 * pairs * (count - 2))
        untied = (pairs - twos[0] / 2) * (pairs - twos[1] / 2)
        statistic = NamedNumber.of("z", tau * math.sqrt(untied / variance))
    return {
        "method": "Kendall's rank correlation tau",
        "statistic": statistic,
        "p_value": float(p_value),
        "null_value": NamedNumber.of("tau", 0),
        "estimates": {"tau": float(tau)},
    }


@abbreviable
def cor_test(
    x: VectorLike | Formula | None = None,
    y: VectorLike | DataLike | None = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float | None = None,
    *,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> HypothesisTest:
    """R's `cor.test`: Pearson's, Kendall's or Spearman's correlation of two vectors, or of a formula "~ x + y".

    Only Pearson's has an interval, at `conf_level` (0.95); only the others have `exact`.

    >>> from rstep import *
    >>> cor_test("~ speed + dist", dataset("cars")).conf_int.round(3).tolist()
    [0.682, 0.886]
    """
    side = choose("alternative", alternative, list(SIDES))
    kind = choose("method", method, ["pearson", "kendall", "spearman"])
    if (frame := formula_frame("cor.test", x, y, formula, data, subset, na_action)) is not None:
        labels = frame.terms.term_labels
        if frame.terms.response or len(labels) != 2 or len(frame.terms.variables) != 2:
            raise FormulaError('cor_test() takes a formula of two variables, as in "~ x + y"')
        first, second = map(frame.numeric, labels)
        named = " and ".join(labels)
    else:
        first, second = complete_pairs(x, y)
        named = " and ".join(argument_texts("cor_test", x=x, y=y).values())
    if len(first) < 3 or not np.ptp(first) or not np.ptp(second):
        raise DataError("cor_test() needs at least 3 complete pairs, and neither variable can be constant")
    if kind == "pearson":
        if exact is not None:
            warn("exact applies only to the rank correlations, so it is not used")
        level = confidence("conf_level", conf_level)
        return HypothesisTest(alternative=side, data=named, **_pearson(first, second, side, level))
    if conf_level is not None:
        warn('only method="pearson" has a confidence interval, so conf_level is not used')
    small = len(first) < (EXACT_KENDALL if kind == "kendall" else EXACT_SPEARMAN)
    if exact and kind == "kendall" and len(first) > EXACT_SPEARMAN:
        raise ArgumentError(f"exact=True takes at most {EXACT_SPEARMAN:,} pairs")
    exact = small if exact is None else exact and (small or kind == "kendall")
    if exact and min(len(np.unique(first)), len(np.unique(second))) < len(first):
        warn("the data have ties, so the p-value is an approximation")
        exact = False
    parts = (_kendall if kind == "kendall" else _spearman)(first, second, side, exact)
    return HypothesisTest(alternative=side, data=named, **parts)
