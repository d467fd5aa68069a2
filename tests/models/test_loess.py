"""A loess fit is a fit without coefficients. statements/smoothers.R compares its numbers with R's."""

import pickle

import numpy as np
import pytest
from pytest import approx

import rstep as r
from rstep.errors import ModelError


@pytest.fixture
def data(random_frame):
    return random_frame(3, 90)


@pytest.mark.parametrize("settings", [{}, {"family": "symmetric", "weights": "w"}])
def test_cv_scores_fits_that_never_saw_the_held_out_rows(data, settings):
    def make(rows):
        return r.loess("y ~ x + z", rows, surface="direct", **settings)

    folds = np.arange(len(data)) % 3
    errors = np.empty(len(data))
    for fold in range(3):
        errors[folds == fold] = data["y"][folds == fold] - r.predict(
            make(data[folds != fold]), data[folds == fold]
        )
    expected = np.mean(errors**2 * (data["w"] if settings else 1))
    assert r.cv(make(data), folds=folds).table["CV"].item() == approx(expected)


def test_update_changes_any_setting(data):
    again = r.update(r.loess("y ~ x", data, degree=1), ". ~ . + z", span=0.5, surface="direct")
    direct = r.loess("y ~ x + z", data, degree=1, span=0.5, surface="direct")
    assert repr(r.summary(pickle.loads(pickle.dumps(again)))) == repr(r.summary(direct))


@pytest.mark.parametrize("function", [r.coef, r.tidy, r.df_residual, r.vcov])
def test_what_needs_coefficients_is_refused(data, function):
    with pytest.raises(ModelError, match="does not apply to a loess fit"):
        function(r.loess("y ~ x", data))


def test_a_large_fit_predicts_many_rows():
    x = np.random.default_rng(0).normal(size=50_000)
    fit = r.loess("y ~ x", {"x": x, "y": np.sin(x)})
    assert r.predict(fit, x[::-1]).to_numpy() == approx(r.fitted(fit).to_numpy()[::-1])
