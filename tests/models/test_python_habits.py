"""What a user of Python and statsmodels tries on a fit."""

import inspect
import pydoc

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rstep as r
from rstep.base.results import to_r


def test_help_shows_the_arguments_of_each_method():
    assert {"newdata", "interval", "level"} <= set(inspect.signature(r.predict).parameters)
    assert "For a glm fit: predict(object, newdata=None, type='link'" in pydoc.render_doc(r.predict)


@pytest.mark.parametrize(
    ("name", "pointer"),
    [("pvalues", "coef(summary(fit))"), ("rsquared", "summary(fit).r_squared"), ("summary", "summary(fit)")],
)
def test_a_name_from_statsmodels_points_to_the_counterpart(mtcars, name, pointer):
    with pytest.raises(AttributeError) as error:
        getattr(r.lm("mpg ~ wt", mtcars), name)
    assert pointer in str(error.value)


def test_arguments_are_matched_as_in_r(mtcars):
    assert r.glm("am ~ wt", mtcars, family=r.binomial).deviance == approx(19.17608)
    assert (
        r.aov("mpg ~ wt", dat=mtcars, weight="hp").deviance == r.lm("mpg ~ wt", mtcars, weights="hp").deviance
    )
    fit = r.lm("mpg ~ wt", mtcars)
    assert r.predict(fit, True, newdata={"wt": [2]}).df == 30


def test_predict_takes_an_na_action(mtcars):
    fit = r.lm("mpg ~ wt", mtcars)
    new = pd.DataFrame({"wt": [2, np.nan, 3]})
    assert r.predict(fit, new).isna().tolist() == [False, True, False]
    assert r.predict(fit, new, na_action=r.na_omit, se_fit=True).se_fit.index.tolist() == [0, 2]
    with pytest.raises(r.DataError, match="row 1 of newdata"):
        r.predict(fit, new, na_action=r.na_fail)


def test_an_undetermined_prediction_is_nan_on_request(mtcars):
    fit = r.lm("mpg ~ wt + twice", mtcars.assign(twice=2 * mtcars["wt"]))
    predicted = r.predict(fit, {"wt": [2, 2], "twice": [4, 5]}, rankdeficient="NA")
    assert predicted.isna().tolist() == [False, True]


@pytest.mark.parametrize("criterion", [r.AIC, r.BIC])
def test_criteria_warn_of_unlike_models(mtcars, criterion, recwarn):
    plain = r.lm("mpg ~ wt", mtcars)
    criterion(plain, r.glm("I(mpg) ~ hp", r.Gamma, mtcars.sort_values("hp")))
    assert not recwarn
    with pytest.warns(r.RStepWarning, match=r"different responses, log\(mpg\) and mpg"):
        table = criterion(r.lm("log(mpg) ~ wt", mtcars), plain)
    assert table.iloc[1, 1] == criterion(plain)
    with pytest.warns(r.RStepWarning, match="the same rows"):
        criterion(r.lm("mpg ~ wt", mtcars[:20]), r.lm("mpg ~ wt", mtcars[12:]))


def test_the_parts_of_a_ridge_fit_align(mtcars):
    fit = r.lm_ridge("mpg ~ .", mtcars, lambda_=[0, 15, 500])
    table = r.coef(fit).assign(penalty=fit.lambda_, GCV=fit.GCV)
    assert table["penalty"].tolist() == [0, 15, 500]
    assert fit.lambda_[fit.GCV.idxmin()] == fit.lambda_[r.which_min(fit.GCV)] == 15


def test_augment_labels_unlabelled_rows_from_zero(mtcars):
    assert r.augment(r.lm("mpg ~ wt", mtcars), newdata={"wt": [2, 3]}).index.tolist() == [0, 1]


def test_likelihoods_and_intervals_keep_their_attributes_as_values(mtcars):
    likelihood = to_r(r.logLik(r.lm("mpg ~ wt + hp", mtcars)))
    assert repr(-2 * likelihood) == "'log Lik.' 148.6523 (df=4)"
    assert repr(to_r(r.t_test(mtcars["mpg"]).conf_int)).endswith('attr(,"conf.level")\n[1] 0.95')


@pytest.mark.parametrize(("function", "setting"), [(r.predict, "level"), (r.augment, "conf_level")])
def test_the_level_of_an_interval_that_was_not_asked_for_is_pointed_out(mtcars, function, setting):
    fit = r.lm("mpg ~ wt", mtcars)
    with pytest.warns(r.RStepWarning, match="level has no effect without interval"):
        assert function(fit, mtcars, **{setting: 0.95}).equals(function(fit, mtcars))
