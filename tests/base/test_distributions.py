"""R's own numbers are in the transcripts; these are the properties that they cannot show."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest

from rstep.base.distributions import discrete
from rstep.base.distributions.classical import pchisq, pf, pnorm, pt, qchisq, qf, qnorm, qt
from rstep.errors import ArgumentError, RStepWarning


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize(
    ("p", "q", "df"), [(pnorm, qnorm, ()), (pt, qt, (7,)), (pf, qf, (3, 20)), (pchisq, qchisq, (4,))]
)
def test_quantiles_invert_far_tails(p, q, df, lower):
    tails = 10.0 ** -np.arange(1, 100, 7)
    np.testing.assert_allclose(p(q(tails, *df, lower_tail=lower), *df, lower_tail=lower), tails, rtol=1e-9)


def test_long_vectors_equal_short_ones():
    x = np.linspace(-3, 3, 150_001)
    df = np.arange(len(x)) % 7 + 1
    np.testing.assert_array_equal(pt(x, df)[::1000], pt(x[::1000], df[::1000]))


def test_shapes_and_labels():
    assert type(qt(0.9, 3)) is float
    assert pt([], [3, 4]).shape == (0,)
    assert pt(pd.Series({"a": 0.0}), 3).to_dict() == {"a": 0.5}
    assert pnorm(pd.DataFrame({"z": [0.0]}, index=["r"])).loc["r", "z"] == 0.5


def test_bad_arguments():
    with pytest.warns(RStepWarning, match="NaNs produced"):
        assert np.isnan(qt(95, 3))
    assert np.isnan(qt(np.nan, 3))
    with pytest.raises(ArgumentError, match="df must be a number"):
        pt(1, "3")
    with pytest.raises(ArgumentError, match="log_p"):
        qt(-1000, 3, log_p=True)


def test_chi_squared_without_degrees_of_freedom_is_zero():
    from rstep import qchisq

    assert qchisq([0, 0.5, 1], 0).tolist() == [0, 0, np.inf]
    assert qchisq([0, 0.5, 1], 0, lower_tail=False).tolist() == [np.inf, 0, 0]


COUNTS = [
    ("binom", (60, 0.4)),
    ("binom", (1e9, 1e-8)),
    ("pois", (20,)),
    ("geom", (0.2,)),
    ("nbinom", (0.05, 0.001)),
    ("hyper", (60, 70, 55)),
]


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize(("name", "parameters"), COUNTS)
def test_a_quantile_is_the_first_count_that_reaches_its_probability(name, parameters, lower):
    tail = partial(getattr(discrete, f"p{name}"), lower_tail=lower)
    quantile = partial(getattr(discrete, f"q{name}"), lower_tail=lower)
    p = np.append(np.random.default_rng(1).random(500), [1e-12, 1 - 1e-9])
    counts = quantile(p, *parameters)
    sign = 1 if lower else -1
    assert (sign * (tail(counts, *parameters) - p) >= -1e-14).all()
    assert (sign * (tail(counts - 1, *parameters) - p) < 0).all()
    np.testing.assert_array_equal(quantile(tail(counts[:500], *parameters), *parameters), counts[:500])


@pytest.mark.parametrize("kind", "dp")
@pytest.mark.parametrize(("name", "parameters"), COUNTS)
def test_repeated_counts_equal_single_ones(kind, name, parameters):
    function = getattr(discrete, kind + name)
    counts = [*range(-2, 62), np.nan]
    singly = [function(count, *parameters) for count in counts]
    np.testing.assert_allclose(function(counts * 3, *parameters), singly * 3, rtol=1e-14)


def test_far_tails_of_f_with_endless_df_are_those_of_chi_squared():
    assert pf(1e3, 3, np.inf, lower_tail=False, log_p=True) == pytest.approx(-1496.222, abs=1e-3)
    assert pf(0, 3, np.inf, log_p=True) == -np.inf


@pytest.mark.parametrize(("m", "n", "k"), [(300, 200_000, 60), (10, 10, 5), (900, 700, 800), (5, 3, 8)])
def test_hypergeometric_tails_are_the_exact_fractions(m, n, k):
    ways = np.array([math.comb(m, x) * math.comb(n, k - x) for x in range(k + 1)], dtype=object).cumsum()
    for lower, part in ((True, ways), (False, ways[-1] - ways)):
        found = discrete.phyper(range(k + 1), m, n, [k] * (k + 1), lower)
        np.testing.assert_allclose(found, (part / ways[-1]).astype(float), rtol=1e-13, atol=1e-290)
