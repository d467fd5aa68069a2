"""The estimators inside scikit-learn's own tools."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from rstep import (
    ArgumentError,
    DataError,
    FormulaClassifier,
    FormulaRegressor,
    all_subsets,
    cv,
    fitted,
    glm,
    lm,
    regsubsets,
    rlm,
    step,
)

COLUMNS = ["x", "z", "u", "v", "b"]
TEXT = "y ~ x + z + u + v + b"


def by_cp(fit):
    return all_subsets(fit).best("Cp")


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ({}, lambda d: lm(TEXT, d)),
        ({"fitter": rlm, "options": {"maxit": 50}}, lambda d: rlm(TEXT, d, maxit=50)),
        ({"select": "step", "k": 3}, lambda d: step(lm(TEXT, d), k=3, trace=0)),
        ({"select": all_subsets, "criterion": "AIC"}, lambda d: all_subsets(TEXT, d).best("AIC")),
        ({"select": "regsubsets", "options": {"nvmax": 3}}, lambda d: regsubsets(TEXT, d, nvmax=3).model),
        ({"select": by_cp}, lambda d: by_cp(lm(TEXT, d))),
    ],
)
def test_cross_val_predict_agrees_with_cv(random_frame, settings, same):
    data = random_frame(1)
    model = FormulaRegressor(**settings)
    expected = cv(same(data), folds=KFold(3)).predictions.iloc[:, 0]
    assert_allclose(cross_val_predict(model, data[COLUMNS], data["y"], cv=KFold(3)), expected, rtol=1e-4)
    restored = pickle.loads(pickle.dumps(clone(model).fit(data[COLUMNS], data["y"])))
    assert_allclose(restored.predict(data[COLUMNS[::-1]]), fitted(same(data)))


def test_arrays_in_a_pipeline_and_a_grid_search(mtcars):
    X, y = mtcars[["wt", "hp", "qsec", "drat"]], mtcars["mpg"]
    ours = cross_val_score(make_pipeline(StandardScaler(), FormulaRegressor()), X, y)
    assert_allclose(ours, cross_val_score(LinearRegression(), X, y))
    grid = {"formularegressor__k": [2, 1000], "formularegressor__formula": ["~ x3", "~ x0 * x1"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), FormulaRegressor(select="step")), grid).fit(X, y)
    assert search.best_estimator_[-1].selected_ == ["x0", "x1", "x0:x1"]


def test_weights_and_a_response_among_the_columns(mtcars):
    ours = FormulaRegressor("mpg ~ .").fit(mtcars[["mpg", "wt"]], sample_weight=mtcars["hp"])
    theirs = LinearRegression().fit(mtcars[["wt"]], mtcars["mpg"], mtcars["hp"])
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_])


def test_the_classifier_keeps_the_labels(random_frame):
    data = random_frame(2, 100)
    labels = np.where(data["hit"], "yes", "no")
    model = FormulaClassifier(select="step").fit(data[COLUMNS], labels)
    chances = fitted(step(glm("hit ~ x + z + u + v + b", "binomial", data), trace=0))
    assert_allclose(model.predict_proba(data)[:, 1], chances)
    assert_allclose(model.decision_function(data), np.log(chances / (1 - chances)), atol=1e-9)
    assert model.predict(data).tolist() == np.where(chances > 0.5, "yes", "no").tolist()
    assert cross_val_score(model, data[COLUMNS], labels, scoring="roc_auc").mean() > 0.6


@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("automatic", "manual")])
def test_a_row_with_a_missing_value_has_a_missing_class(mtcars, classes):
    model = FormulaClassifier("~ wt").fit(mtcars, np.take(classes, mtcars["am"].astype(int)))
    light, unknown, heavy = model.predict(mtcars.head(3).assign(wt=[1, np.nan, 5]))
    assert (heavy, light) == classes
    assert np.isnan(unknown)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    check_estimator(FormulaRegressor())
    reason = "its classes are separable, so the likelihood has no maximum for the two fits to agree on"
    excused = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(FormulaClassifier(), expected_failed_checks=excused)


def test_the_classifiers_weights_count_as_repeated_rows(mtcars):
    counts = np.arange(len(mtcars)) % 4
    weighted = FormulaClassifier("am ~ wt").fit(mtcars, sample_weight=counts)
    repeated = FormulaClassifier("am ~ wt").fit(mtcars.loc[mtcars.index.repeat(counts)])
    assert_allclose(weighted.coef_, repeated.coef_, rtol=1e-6)


def test_bad_input(mtcars):
    with pytest.raises(ArgumentError, match="may not transform"):
        FormulaRegressor("log(mpg) ~ wt").fit(mtcars, mtcars["mpg"])
    with pytest.raises(DataError, match="Only binary"):
        FormulaClassifier("~ wt").fit(mtcars, mtcars["cyl"])


def test_rstep_does_not_load_scikit_learn():
    subprocess.run(
        [sys.executable, "-c", "import sys, rstep; assert 'sklearn' not in sys.modules"], check=True
    )
