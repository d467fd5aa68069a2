"""Fits exported to statsmodels keep rstep's numbers, and statsmodels' fits work wherever rstep's do."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import rstep as r

FITS = {
    "lm": lambda d: r.lm("y ~ big + I(big^2)", d),
    "weighted lm": lambda d: r.lm("y ~ big + I(big^2) + I(x / 1e9)", d, weights="w"),
    "gaussian": lambda d: r.glm("y ~ big + I(big^2)", r.gaussian, d),
    "Gamma": lambda d: r.glm("w ~ big + I(big^2)", r.Gamma("log"), d),
    "binomial": lambda d: r.glm("cbind(count, 2) ~ big + I(big^2)", r.binomial, d),
    "quasipoisson": lambda d: r.glm("count ~ x + offset(u / 5)", r.quasipoisson, d),
    "quasi": lambda d: r.glm("count ~ x", r.quasi("log", "mu"), d),
    "glm_nb": lambda d: r.glm_nb("I(count^2) ~ big + I(big^2)", d),
}


@pytest.mark.parametrize("make", FITS.values(), ids=FITS)
def test_an_export_has_the_same_table(random_frame, make):
    data = random_frame(1)
    fit = make(data.assign(big=1e12 * (3 + data["z"])))
    results = fit.to_statsmodels()
    theirs = np.array([results.params, results.bse, results.tvalues, results.pvalues]).T
    assert theirs == approx(r.coef(r.summary(fit)).to_numpy(), rel=1e-7, abs=0)
    assert results.df_resid == fit.df_residual
    assert results.fittedvalues.to_numpy() == approx(r.fitted(fit).to_numpy())
    assert "Intercept" in str(results.summary())


@pytest.mark.parametrize("fit", [r.lm, r.glm])
def test_an_export_gives_leverages(mtcars, fit):
    ours = fit("mpg ~ wt + hp", data=mtcars)
    assert ours.to_statsmodels().get_influence().hat_matrix_diag == approx(r.hatvalues(ours).to_numpy())


def test_an_export_gives_robust_covariances(mtcars):
    fit = r.lm("mpg ~ I(wt * 1e12) + I((wt * 1e12)^2)", mtcars)
    assert fit.to_statsmodels().cov_HC3 == approx(r.vcovHC(fit).to_numpy(), rel=1e-7, abs=0)


@pytest.mark.parametrize(
    "function", [r.coef, r.vif, r.hatvalues, r.confint, r.AIC, r.glance, lambda fit: r.Anova(fit).table]
)
def test_a_statsmodels_fit_stands_for_the_same_lm(mtcars, function):
    theirs = function(smf.ols("mpg ~ wt + hp", mtcars).fit())
    assert np.asarray(theirs) == approx(np.asarray(function(r.lm("mpg ~ wt + hp", mtcars))), nan_ok=True)


def test_the_call_names_the_data_of_a_statsmodels_fit(mtcars):
    chosen = r.step(smf.ols("mpg ~ wt + drat", mtcars).fit(), trace=0)
    assert repr(chosen.call) == "lm(formula = mpg ~ wt, data = mtcars)"
