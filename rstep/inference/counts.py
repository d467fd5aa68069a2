"""Tests of counts: contingency tables and proportions."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, confidence, number, probability, warn_unused, whole_number
from rstep.base.alignment import in_order_of, unlabelled
from rstep.base.coercion import to_factor
from rstep.base.convert import as_value, to_python
from rstep.base.functions.common import number_grid
from rstep.base.random import stream
from rstep.base.types import MatrixLike, VectorLike
from rstep.base.values import (
    SHAPE,
    Frame,
    Vector,
    check_size,
    doubles,
    greatest,
    least,
    new_array,
    only,
    shaped,
    with_attrs,
)
from rstep.display.numbers import number_label
from rstep.errors import ArgumentError, DataError, warn
from rstep.inference.groups import (
    complete_pairs,
    factor_beside,
)
from rstep.inference.htest import (
    SIDES,
    HypothesisTest,
    NamedNumber,
    chi_squared_test,
    number_columns,
    sample_of,
    sided,
)
from rstep.inference.random_tables import random_table
from rstep.language.caller import argument_texts
from rstep.numerics.exact_tails import ConditionalOdds, binomial_p_value, hypergeometric_p_value
from rstep.numerics.fisher import exact_p_value
from rstep.progress import progress

# Below this expected count, the chi-squared law is a poor guide.
FEWEST_EXPECTED = 5
# The exact tests take time and memory in proportion to the root of the counts.
MOST_IN_CELL = 10**10
MOST_TRIALS = 10**12
# A simulation may draw every case.
MOST_SIMULATED_CASES = 10**7


def _checked(counts: np.ndarray, whole: bool = False) -> np.ndarray:
    checked = np.rint(counts) if whole else counts
    if counts.size and not (
        least(counts) >= 0 and greatest(counts) < math.inf and greatest(abs(counts - checked)) <= 1e-7
    ):
        raise DataError(
            f"counts must be {'whole numbers of' if whole else 'finite and'} at least 0, and not missing"
        )
    return checked


def _renumbered(codes: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The codes in use, and each one's place among them."""
    is_used = np.bincount(codes) > 0
    return is_used.nonzero()[0].tolist(), (is_used.cumsum() - 1)[codes]


def _has_margins(table: pd.DataFrame) -> bool:
    return all(labels[-1:].tolist() == ["All"] for labels in table.axes)


def _table(function: str, x: MatrixLike, y: VectorLike | None) -> tuple[Vector, str]:
    """The counts as given, or those of two variables' pairs of levels; and the text of the `data:` line."""
    if y is None:
        if isinstance(x, pd.DataFrame) and _has_margins(x):
            raise DataError("the last row and column hold totals; make the table without margins=True")
        value = as_value(x)
        if isinstance(value, Frame):
            cells, labels = number_grid(value)
            value = new_array(cells, "double", labels)
        if not isinstance(value, Vector) or len(value.attrs.get("dim", ())) > 2:
            raise DataError(f"{function}() takes a vector or a matrix of counts, or two variables")
        cells = _checked(np.concatenate(number_columns("x", value)))
        return doubles(cells, only(value.attrs, SHAPE)), argument_texts(function, x=x)["x"]
    first = to_factor(unlabelled("x", x))
    second = factor_beside("y", y, x, len(first.codes))
    kept = (first.codes >= 0) & (second.codes >= 0)
    rows, row_of = _renumbered(first.codes[kept])
    columns, column_of = _renumbered(second.codes[kept])
    check_size(len(rows) * len(columns))
    cells = np.bincount(row_of * len(columns) + column_of, minlength=len(rows) * len(columns))
    counts = cells.reshape(len(rows), len(columns)).astype(float)
    levels = ([first.levels[i] for i in rows], [second.levels[j] for j in columns])
    titles = tuple(argument_texts(function, x=x, y=y).values())
    return with_attrs(new_array(counts, "double", levels), {"dimnames.names": titles}), " and ".join(titles)


def _warn_if_sparse(expected: np.ndarray) -> None:
    if expected.min() < FEWEST_EXPECTED:
        warn(
            f"some expected counts are below {FEWEST_EXPECTED}, so the chi-squared approximation may be poor"
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CountTest(HypothesisTest):
    """`residuals` are Pearson's, and `stdres` are scaled to a variance of 1."""

    counts: Vector
    means: np.ndarray
    variances: np.ndarray
    # A table of R's stays one, since pandas would drop the titles of its rows and columns.
    stays_value: bool

    components = (
        *("statistic", "parameter", "p_value", "method", "data_name"),
        *("observed", "expected", "residuals", "stdres"),
    )
    internals = ("counts", "means", "variances", "stays_value")

    def _labelled(self, values: np.ndarray) -> MatrixLike:
        table = doubles(values.flatten("F"), self.counts.attrs)
        return table if self.stays_value else to_python(table)

    @property
    def observed(self) -> MatrixLike:
        return self._labelled(shaped(self.counts))

    @property
    def expected(self) -> MatrixLike:
        return self._labelled(self.means)

    @property
    def residuals(self) -> MatrixLike:
        return self._labelled((shaped(self.counts) - self.means) / np.sqrt(self.means))

    @property
    def stdres(self) -> MatrixLike:
        return self._labelled((shaped(self.counts) - self.means) / np.sqrt(self.variances))


def _given_shares(p: VectorLike | None, count: int, rescale: bool) -> np.ndarray:
    shares = np.full(count, 1 / count) if p is None else sample_of("p", p)
    if len(shares) != count or count < 2 or not (shares > 0).all():
        raise DataError("there must be two counts or more, and a positive value of p for each")
    if not rescale and abs(shares.sum() - 1) > 1e-8:
        raise DataError("p must sum to 1, unless rescale_p=True")
    return shares / shares.sum()


def _simulated_p_value(counts: np.ndarray, expected: np.ndarray, statistic: float, B: int) -> float:
    """The share of random counts, the observed ones among them, whose statistic is at least as large."""
    counts = _checked(counts, whole=True)
    total = whole_number("the total of the counts to simulate", counts.sum(), 1, MOST_SIMULATED_CASES)
    is_table = counts.ndim == 2 and min(counts.shape) > 1
    margins = [counts.sum(axis).astype(int).tolist() for axis in (1, 0)] if is_table else []
    means = expected.ravel()
    as_large = 0
    with progress("chisq_test", B) as report:
        for done in range(B):
            if is_table:
                drawn = np.ravel(random_table(*margins))
            else:
                drawn = np.bincount(
                    stream().indices(len(means), total, True, means / total), None, len(means)
                )
            # Equal statistics may differ by rounding.
            as_large += np.sum((drawn - means) ** 2 / means) >= statistic * (1 - 1e-12)
            report(done + 1)
    return float(as_large + 1) / (B + 1)


@abbreviable
def chisq_test(
    x: MatrixLike,
    y: VectorLike | None = None,
    correct: bool = True,
    p: VectorLike | None = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> CountTest:
    """R's `chisq.test`: of independence in a table or of two variables, or of counts against the shares `p`.

    >>> from rstep import *
    >>> round(chisq_test([[12, 5], [7, 16]]).p_value, 4)
    0.0283
    """
    table, named = _table("chisq_test", x, y)
    counts = shaped(table)
    total = counts.sum()
    allowance = 0.0
    if y is None and (counts.ndim == 1 or 1 in counts.shape):
        p = in_order_of(x.index, p) if isinstance(x, pd.Series) else p
        shares = _given_shares(p, counts.size, rescale_p).reshape(counts.shape)
        expected = total * shares
        variances = expected * (1 - shares)
        df = counts.size - 1
        method = "Chi-squared test for given probabilities"
    else:
        if p is not None or min(counts.shape) < 2:
            raise DataError("a table needs two rows and two columns or more, and takes no p")
        rows = counts.sum(axis=1, keepdims=True) / (total or 1)
        columns = counts.sum(axis=0) / (total or 1)
        expected = total * rows * columns
        variances = expected * (1 - rows) * (1 - columns)
        df = (len(rows) - 1) * (len(columns) - 1)
        if correct and df == 1 and not simulate_p_value:
            allowance = min(0.5, abs(counts - expected).min())
        method = "Pearson's Chi-squared test" + (
            " with Yates' continuity correction" if allowance > 1e-12 else ""
        )
    if not expected.all():
        raise DataError("a whole row or column of the counts is 0; leave it out")
    statistic = np.sum((abs(counts - expected) - allowance) ** 2 / expected)
    test = chi_squared_test(method, "X-squared", statistic, df, named)
    if simulate_p_value:
        B = whole_number("B", B, 1)
        test = replace(
            test,
            method=f"{method} with simulated p-value (based on {number_label(B)} replicates)",
            parameter=NamedNumber.of("df", math.nan),
            p_value=_simulated_p_value(counts, expected, statistic, B),
        )
    else:
        _warn_if_sparse(expected)
    stays_value = isinstance(x, Vector) and shaped(table).ndim == 2
    return CountTest(**vars(test), counts=table, means=expected, variances=variances, stays_value=stays_value)


@abbreviable
def mcnemar_test(x: MatrixLike, y: VectorLike | None = None, correct: bool = True) -> HypothesisTest:
    """R's `mcnemar.test`: whether a square table of paired outcomes is symmetric.

    >>> from rstep import *
    >>> round(mcnemar_test([[20, 5], [15, 10]]).p_value, 4)
    0.0442
    """
    table, named = _table("mcnemar_test", x, y)
    counts = shaped(table)
    if counts.shape != (len(counts),) * 2 or len(counts) < 2:
        raise DataError("mcnemar_test() needs a square table of two rows or more")
    places = np.arange(len(counts))
    upper = places[:, None] < places
    gaps = abs(counts - counts.T)[upper]
    sums = (counts + counts.T)[upper]
    if not sums.all():
        raise DataError("two opposite cells are both 0, so they cannot be compared")
    is_corrected = correct and len(counts) == 2 and gaps.any()
    method = "McNemar's Chi-squared test" + (" with continuity correction" if is_corrected else "")
    statistic = np.sum((gaps - is_corrected) ** 2 / sums)
    return chi_squared_test(method, "McNemar's chi-squared", statistic, len(gaps), named)


@abbreviable
def fisher_test(
    x: MatrixLike,
    y: VectorLike | None = None,
    *,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float | None = None,
) -> HypothesisTest:
    """R's `fisher.test`. A 2 × 2 table also gives the conditional estimate of the odds ratio.

    >>> from rstep import *
    >>> round(fisher_test([[3, 1], [1, 3]]).p_value, 4)
    0.4857
    """
    side = choose("alternative", alternative, list(SIDES))
    level = confidence("conf_level", conf_level)
    table, named = _table("fisher_test", x, y)
    counts = _checked(shaped(table), whole=True)
    method = "Fisher's Exact Test for Count Data"
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise DataError("fisher_test() needs a table of two rows and two columns or more")
    if counts.max() > MOST_IN_CELL:
        raise DataError(f"fisher_test() takes counts of at most {MOST_IN_CELL:,}; use chisq_test()")
    if counts.shape != (2, 2) or not conf_int:
        warn_unused("without an interval, which needs a 2 × 2 table and conf_int=True", conf_level=conf_level)
    if counts.shape != (2, 2):
        if side != "two.sided":
            raise ArgumentError("a one-sided alternative needs a 2 × 2 table")
        if (p_value := exact_p_value(counts.astype(np.int64))) is None:
            raise DataError("too many tables have these margins for an exact test; use chisq_test()")
        return HypothesisTest(method=method, statistic=None, p_value=p_value, alternative=side, data=named)
    (a, b), (c, d) = counts.tolist()
    odds = ConditionalOdds(a, b, c, d)
    tail = (1 - level) / (2 if side == "two.sided" else 1)
    bounds = None
    if conf_int:
        bounds = (
            0.0 if side == "less" else odds.limit(tail, -1),
            math.inf if side == "greater" else odds.limit(tail, 1),
        )
    return HypothesisTest(
        method=method,
        statistic=None,
        p_value=hypergeometric_p_value(a, b, c, d, side),
        alternative=side,
        null_value=NamedNumber.of("odds ratio", 1),
        estimates={"odds ratio": odds.estimate()},
        bounds=bounds,
        conf_level=level,
        data=named,
    )


@abbreviable
def binom_test(
    x: VectorLike,
    n: int | None = None,
    p: float = 0.5,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """R's `binom.test`: the exact test of `x` successes in `n` trials. Without `n`, `x` also has the failures.

    >>> from rstep import *
    >>> round(binom_test(7, 20).p_value, 4)
    0.2632
    """
    side = choose("alternative", alternative, list(SIDES))
    level = probability("conf_level", conf_level)
    counts = _checked(sample_of("x", x), whole=True)
    if len(counts) != (2 if n is None else 1):
        raise ArgumentError("give the successes and n, or the successes and failures as x")
    hits = int(counts[0])
    trials = whole_number("n", counts.sum() if n is None else n, max(hits, 1), MOST_TRIALS)
    tail = (1 - level) / (2 if side == "two.sided" else 1)
    low = 0.0 if side == "less" or not hits else float(special.betaincinv(hits, trials - hits + 1, tail))
    high = (
        1.0
        if side == "greater" or hits == trials
        else float(special.betainccinv(hits + 1, trials - hits, tail))
    )
    given = {"x": x} if n is None else {"x": x, "n": n}
    return HypothesisTest(
        method="Exact binomial test",
        statistic=NamedNumber.of("number of successes", hits),
        parameter=NamedNumber.of("number of trials", trials),
        p_value=binomial_p_value(hits, trials, number("p", p, 0, 1), side),
        alternative=side,
        null_value=NamedNumber.of("probability of success", p),
        estimates={"probability of success": hits / trials},
        bounds=(low, high),
        conf_level=level,
        data=" and ".join(argument_texts("binom_test", **given).values()),
    )


def _wilson_limit(share: float, trials: float, z: float) -> float:
    """The upper limit for a positive z, and the lower for a negative one."""
    if not 0 < share < 1 and (share <= 0) == (z < 0):
        return float(z > 0)
    pull = z * z / (2 * trials)
    return (share + pull + z * math.sqrt((share * (1 - share) + pull / 2) / trials)) / (1 + 2 * pull)


def _successes(x: MatrixLike, n: VectorLike | None) -> tuple[np.ndarray, np.ndarray, str]:
    if n is None:
        columns = number_columns("x", x)
        table = np.column_stack(columns) if len(columns) > 1 else columns[0][None]
        if table.shape[1] != 2:
            raise ArgumentError("give n, or a table of successes and failures as x")
        return _checked(table)[:, 0], table.sum(axis=1), argument_texts("prop_test", x=x)["x"]
    hits, trials = complete_pairs(x, n)
    _checked(np.array([hits, trials - hits]))
    return hits, trials, " out of ".join(argument_texts("prop_test", x=x, n=n).values())


@abbreviable
def prop_test(
    x: MatrixLike,
    n: VectorLike | None = None,
    p: VectorLike | None = None,
    alternative: str = "two.sided",
    conf_level: float | None = None,
    correct: bool = True,
) -> HypothesisTest:
    """R's `prop.test`: whether `x` successes in `n` trials show one proportion, or the proportions `p`.

    >>> from rstep import *
    >>> prop_test(42, 100).conf_int.round(3).tolist()
    [0.323, 0.523]
    """
    side = choose("alternative", alternative, list(SIDES))
    level = confidence("conf_level", conf_level)
    hits, trials, named = _successes(x, n)
    count = len(hits)
    if not count or not trials.all():
        raise DataError("each sample needs at least one trial")
    shares = hits / trials
    is_given = p is not None or count == 1
    null = sample_of("p", 0.5 if p is None else p) if is_given else np.full(count, hits.sum() / trials.sum())
    if len(null) != count or not ((null > 0) & (null < 1)).all():
        raise DataError("each sample needs a proportion under the hypothesis that is between 0 and 1")
    df = count if is_given else count - 1
    if df > 1 and side != "two.sided":
        raise ArgumentError("a one-sided alternative needs one proportion, or the difference of two")
    gaps = hits - trials * null
    allowance = 0.0 if not correct or count > 2 else 0.5 if df > 1 else min(0.5, abs(gaps[0]))
    _warn_if_sparse(trials * np.minimum(null, 1 - null))
    statistic = np.sum((abs(gaps) - allowance) ** 2 / (trials * null * (1 - null)))
    subject = (
        "proportions test" if count == 1 else f"test for {'given' if is_given else 'equality of'} proportions"
    )
    method = f"{count}-sample {subject} {'with' if allowance else 'without'} continuity correction"
    names = ["p"] if count == 1 else [f"prop {place}" for place in range(1, count + 1)]
    if is_given:
        words = "0.5" if p is None else argument_texts("prop_test", p=p)["p"]
        named += f", null {'probability' if count == 1 else 'probabilities'} {words}"
    test = chi_squared_test(method, "X-squared", statistic, df, named)
    test = replace(test, alternative=side, estimates=dict(zip(names, shares.tolist(), strict=True)))
    if df > 1:
        warn_unused("without an interval, which needs one proportion or a difference", conf_level=conf_level)
        return replace(test, null_value=pd.Series(null, names) if is_given else None)
    z = float(special.ndtri((1 + level) / 2 if side == "two.sided" else level))
    slack = allowance * np.sum(1 / trials)
    if count == 1:
        low, high = (_wilson_limit(shares[0] + sign * slack, trials[0], sign * z) for sign in (-1, 1))
    else:
        reach = z * math.sqrt(np.sum(shares * (1 - shares) / trials)) + slack
        low, high = np.clip(shares[0] - shares[1] + np.array([-reach, reach]), -1, 1)
    signed = math.copysign(math.sqrt(statistic), gaps[0])
    return replace(
        test,
        p_value=sided(side, special.ndtr(signed), special.ndtr(-signed)),
        null_value=NamedNumber.of("p", null[0]) if count == 1 else None,
        bounds=(1.0 - count if side == "less" else low, 1.0 if side == "greater" else high),
        conf_level=level,
    )
