"""The quick forms of smoothers and series, against their definitions."""

import numpy as np
import pytest
from pytest import approx
from scipy import special

import rstep as r
from rstep.numerics.interpolation import spline_through
from rstep.numerics.loess import FEW_ROWS


@pytest.mark.parametrize("kernel", ["box", "normal"])
@pytest.mark.parametrize(("count", "origin", "bandwidth"), [(40, 0, 0.05), (900, 1.7e9, 0.4), (900, 0, 100)])
def test_kernel_means_are_weighted_means_even_beside_an_outlier(kernel, count, origin, bandwidth):
    random = np.random.default_rng(count)
    x = origin + np.sort(random.normal(size=count))
    y = np.append(1e18, random.normal(size=count - 1))
    curve = r.ksmooth(x, y, kernel, bandwidth)
    centres = curve.x[:, None]
    spread = bandwidth / 4 / special.ndtri(0.75) if kernel == "normal" else np.inf
    reach = 4 * spread if kernel == "normal" else bandwidth / 2
    weights = np.exp(-(((x - centres) / spread) ** 2) / 2) * ((x >= centres - reach) & (x <= centres + reach))
    with np.errstate(invalid="ignore"):
        assert curve.y == approx(weights @ y / weights.sum(axis=1), rel=1e-9, abs=1e-10, nan_ok=True)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 30])
def test_a_spline_reproduces_a_polynomial_and_its_derivatives(count):
    random = np.random.default_rng(count)
    polynomial = np.polynomial.Polynomial(random.normal(size=min(count, 4)))
    x = np.sort(random.normal(size=count))
    wanted = np.append(2 * random.normal(size=20), np.nan)
    curve = spline_through(x, polynomial(x))
    for order in range(4):
        assert curve(wanted, order) == approx(polynomial.deriv(order)(wanted), abs=1e-6, nan_ok=True)


def test_the_leverages_of_a_smoothing_spline_are_its_responses_to_single_points():
    random = np.random.default_rng(1)
    x = np.sort(random.uniform(size=70))
    fits = [r.smooth_spline(x, unit, np.linspace(1, 3, 70), spar=0.6) for unit in np.eye(70)]
    assert fits[0].lev == approx([fit.y[row] for row, fit in enumerate(fits)])


def test_a_large_loess_fit_has_the_exact_trace_when_asked():
    x = np.random.default_rng(2).normal(size=FEW_ROWS + 1)
    own = [r.loess("y ~ x", {"x": x, "y": unit}).fitted[row] for row, unit in enumerate(np.eye(len(x)))]
    assert r.loess("y ~ x", {"x": x, "y": np.sin(x)}).trace_hat == approx(sum(own))


def test_the_series_agree_with_the_c_library():
    from rstep.numerics.penalized.series import exp, log1p

    x = np.linspace(-708, 709, 999)
    assert list(map(exp, x)) == approx(np.exp(x), rel=1e-15, abs=0)
    assert [exp(-np.inf), exp(-720.0), exp(720.0), exp(np.inf)] == [0, 0, np.inf, np.inf]
    assert np.isnan(exp(np.nan))
    x = np.append(np.linspace(0, 1, 999), 1e-200)
    assert list(map(log1p, x)) == approx(np.log1p(x), rel=1e-15, abs=0)
