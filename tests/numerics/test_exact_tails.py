"""The exact tests against SciPy, which takes longer over the same sums."""

import numpy as np
import pytest
from scipy import stats

from rstep import binom_test, fisher_test, ks_test
from rstep.errors import ArgumentError, DataError

SIDES = ["two-sided", "less", "greater"]
TABLES = [
    [[0, 0], [3, 4]],
    [[0, 9], [7, 1]],
    [[5, 0], [2, 8]],
    [[600, 640], [700, 590]],
    [[400, 30], [25, 500]],
]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("table", TABLES)
def test_fisher_test_agrees_with_scipy(table, side):
    test = fisher_test(table, alternative=side.replace("-", "."))
    odds = stats.contingency.odds_ratio(table)
    expected = [stats.fisher_exact(table, side).pvalue, odds.statistic, *odds.confidence_interval(0.95, side)]
    np.testing.assert_allclose([test.p_value, *test.estimate, *test.conf_int], expected, rtol=1e-8)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "counts",
    [(0, 5, 0), (4, 5, 1), (7, 20, 0.5), (0, 10**5, 0.003), (5_001_000, 10**7, 0.5), (9, 10**7, 0.5)],
)
def test_binom_test_agrees_with_scipy(counts, side):
    found = binom_test(*counts, side.replace("-", ".")).p_value
    np.testing.assert_allclose(found, stats.binomtest(*counts, side).pvalue, rtol=1e-9)


def test_vast_counts_are_refused():
    with pytest.raises(DataError, match="at most"):
        fisher_test([[1e15, 1e15], [1e15, 1e15]])
    with pytest.raises(ArgumentError, match="n must"):
        binom_test(3, 1e15)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("sizes", [(95, 12), (12, 95), (90, 99)])
def test_small_exact_p_values_of_ks_test_keep_their_digits(sizes, side):
    draws = np.random.default_rng(3)
    x = draws.normal(2, size=sizes[0])
    y = draws.normal(size=sizes[1])
    found = ks_test(x, y, alternative=side.replace("-", ".")).p_value
    np.testing.assert_allclose(found, stats.ks_2samp(x, y, side, "exact").pvalue, rtol=1e-10)
