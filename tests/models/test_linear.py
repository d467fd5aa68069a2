"""Fits: their inputs, their independence from later changes, and their accuracy."""

import gc
import pickle
import subprocess
import sys
import types
from fractions import Fraction

import numpy as np
import pandas as pd
import patsy
import polars
import pytest
import threadpoolctl
from numpy.testing import assert_allclose

import rstep
from rstep import (
    RStepWarning,
    attach,
    coef,
    dataset,
    detach,
    fitted,
    glm,
    lm,
    predict,
    resid,
    step,
    summary,
    update,
)


def test_importing_stays_light_and_shadows_no_builtin():
    code = (
        "import sys, builtins; from rstep import *; import rstep;"
        "print([m for m in ('statsmodels', 'scipy.stats', 'numba', 'matplotlib') if m in sys.modules],"
        "[name for name in rstep.__all__ if hasattr(builtins, name)])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[] []\n"


def test_every_kind_of_data_gives_the_same_fit(mtcars):
    mtcars["kind"] = np.where(mtcars["am"] == 1, "manual", "auto")
    expected = coef(lm("mpg ~ wt + kind", mtcars))
    for data in (mtcars.to_dict("list"), polars.from_pandas(mtcars), mtcars.to_records()):
        pd.testing.assert_series_equal(coef(lm("mpg ~ wt + kind", data)), expected)


def test_subsets_by_mask_labels_and_positions_agree(mtcars):
    mask = mtcars["cyl"] > 4
    positions = np.flatnonzero(mask) + 1
    expected = resid(lm("mpg ~ wt", mtcars[mask]))
    for subset in (mask, mask.tolist(), mtcars.index[mask], "cyl > 4", "positions", "-which(cyl == 4)"):
        pd.testing.assert_series_equal(resid(lm("mpg ~ wt", mtcars, subset=subset)), expected)
    assert len(positions) == len(expected)


@pytest.mark.parametrize(
    ("ours", "in_patsy"),
    [
        ("C(cyl, Sum) + C(gear, Treatment(reference=5))", None),
        (
            "C(I(gear - 4), Treatment(reference=0)) + C(cyl, Poly(scores=[1, 2, 10])) + C(carb, Sum(omit=1))",
            None,
        ),
        ("C(cyl, Diff) + C(carb, Helmert)", None),
        ("C(cyl, levels=[8, 4, 6]) + C(gear, Poly)", None),
        ("standardize(wt) + center(hp) + np.power(qsec, 2)", None),
        ("cr(hp, df=4) - 1", None),
        ("I((wt > 3).astype('float')) + I(hp // 50) + I(qsec - qsec.mean())", None),
        ("I(hp ** 2) + np.where((wt > 3) & ~(am == 1), 1, 0)", None),
        ("mtcars['wt'] + mtcars.hp", "wt + hp"),
    ],
)
def test_patsys_spelling_gives_patsys_columns(mtcars, ours, in_patsy):
    assert_allclose(
        rstep.model_matrix("~" + ours, mtcars), patsy.dmatrix(in_patsy or ours, mtcars), atol=1e-10
    )


def squared(x):
    return x**2


def test_the_callers_functions_and_variables(mtcars):
    def log(x):
        return x + shift

    shift = 1
    fit = lm("mpg ~ squared(wt) + log(hp) + I(qsec^shift)", mtcars)
    assert_allclose(coef(fit), coef(lm("mpg ~ I(wt^2) + I(hp + 1) + qsec", mtcars)))
    assert_allclose(predict(fit, mtcars.iloc[[4]]), fitted(fit).iloc[[4]])
    assert [lm("mpg ~ poly(wt, degree)", mtcars).rank for degree in (1, 2)] == [2, 3]


def test_weights_from_an_earlier_fit(mtcars):
    first = lm("mpg ~ wt", mtcars)
    expected = coef(lm("mpg ~ wt", mtcars, weights=1 / fitted(first) ** 2))
    assert_allclose(coef(lm("mpg ~ wt", mtcars, weights="1/fitted(first)^2")), expected)
    assert_allclose(coef(lm("mpg ~ wt", mtcars, weights="1/first$fitted.values^2")), expected)


def test_update_reads_a_retyped_number_anew(mtcars):
    degree = 1
    fit = lm("mpg ~ poly(wt, degree)", mtcars)
    degree = 3
    assert update(fit, ". ~ poly(wt, degree)").rank == degree + 1


def test_an_attached_frame_outlives_detach_in_the_fit(mtcars):
    attach(mtcars)
    fit = lm("mpg ~ wt")
    detach(mtcars)
    assert_allclose(coef(update(fit, ". ~ . + hp")), coef(lm("mpg ~ wt + hp", mtcars)))
    with pytest.raises(rstep.FormulaError):
        lm("mpg ~ wt")


def test_the_call_names_what_the_line_names(mtcars):
    alias = mtcars
    assert repr(lm("mpg ~ wt", alias).call) == "lm(formula = mpg ~ wt, data = alias)"
    assert repr(lm("mpg ~ wt", mtcars).call) == "lm(formula = mpg ~ wt, data = mtcars)"
    assert (
        repr(lm("mpg ~ wt", mtcars[mtcars["am"] == 1]).call)
        == "lm(formula = mpg ~ wt, data = mtcars[mtcars$am == 1])"
    )


def test_fitting_changes_no_data_and_results_change_no_fit(airquality):
    before = airquality.copy()
    fit = lm("log(Ozone) ~ scale(Wind) + factor(Month)", airquality, weights="Temp")
    text = repr(summary(fit))
    for part in (fit.coefficients, fit.residuals, fit.fitted_values, fit.weights, fit.y, predict(fit), fit.x):
        part.iloc[:] = 0
        part.index.name = "changed"
    with pytest.raises(AttributeError):
        fit.coefficients = None
    assert repr(summary(fit)) == text
    assert fit.residuals.index.name is None
    pd.testing.assert_frame_equal(airquality, before)


@pytest.mark.parametrize("fitter", [lm, glm])
def test_a_fit_pickles_with_its_transforms(mtcars, fitter):
    text = "mpg ~ np.log(disp) + poly(wt, 2) + ns(hp, 2) + C(cyl, Sum) + cr(qsec, df=3) + squared(drat)"
    fit = step(fitter(text, data=mtcars), k=0.1, trace=0)
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(summary(copy)) == repr(summary(fit))
    assert_allclose(predict(copy, mtcars.iloc[:4]), fitted(fit).iloc[:4])
    assert update(copy, ". ~ . + am").rank == fit.rank + 1


def test_new_data_needs_few_levels_and_no_categorical(mtcars):
    iris = dataset("iris")
    fit = lm("Petal.Width ~ relevel(Species, 'virginica') + I(Sepal.Width * as.numeric(Species))", iris)
    assert_allclose(predict(fit, {"Species": "versicolor", "Sepal.Width": 3.2}), fitted(fit).loc[51])
    assert_allclose(predict(fit, iris.loc[51]), fitted(fit).loc[51])


def test_an_undetermined_prediction_warns(mtcars):
    fit = lm("mpg ~ wt + twice", mtcars.assign(twice=2 * mtcars["wt"]))
    assert len(predict(fit, {"wt": [3], "twice": [6]})) == 1
    with pytest.warns(RStepWarning, match="1 of these rows, such as row 1"):
        predict(fit, {"wt": [3, 3], "twice": [6, 7]})


def test_a_tall_fit_spans_several_slabs(random_frame):
    data = random_frame(3, rows=20_011)
    data.loc[:9000, "w"] = 0
    fit = lm("y ~ (x + z + b + c)^2", data, weights="w", offset="u")
    roots = np.sqrt(data["w"].to_numpy())
    expected = np.linalg.lstsq(fit.x.to_numpy() * roots[:, None], (data["y"] - data["u"]) * roots, rcond=None)
    assert_allclose(coef(fit), expected[0], atol=1e-12)
    assert_allclose([fit.deviance, resid(fit) ** 2 @ data["w"]], expected[1][0])


def exact_least_squares(x, y):
    rows = [[Fraction(value) for value in row] for row in np.column_stack([x, y]).tolist()]
    system = np.array(rows, dtype=object)[:, :-1].T @ np.array(rows, dtype=object)
    for i in range(len(system)):
        system[i] /= system[i, i]
        for j in set(range(len(system))) - {i}:
            system[j] -= system[j, i] * system[i]
    return system[:, -1].astype(float)


def test_ill_conditioned_fits_agree_with_exact_arithmetic():
    longley = lm("Employed ~ .", dataset("longley"))
    assert_allclose(coef(longley), exact_least_squares(longley.x, longley.y), rtol=1e-12)
    x = np.linspace(-9, -3, 80)
    data = pd.DataFrame({"x": x, "y": np.tanh(x + 6) + np.random.default_rng(0).normal(0, 0.01, 80)})
    curve = lm("y ~ poly(x, 10, raw = TRUE)", data, tol=1e-10)
    assert_allclose(coef(curve), exact_least_squares(curve.x, curve.y), rtol=1e-6)


def test_a_perfect_fit_warns():
    with pytest.warns(RStepWarning, match="essentially perfect"):
        summary(lm("y ~ x", {"x": range(10), "y": [0.3 * i + 1 for i in range(10)]}))


def test_the_number_of_blas_threads_is_restored(mtcars):
    with threadpoolctl.threadpool_limits(2, "blas"):
        step(glm("mpg ~ .", data=mtcars), trace=0)
        with pytest.raises(rstep.DataError, match="overflow"):
            lm("mpg ~ I(wt * 1e200) + I(hp * 1e200)", mtcars)
        gc.collect()
        assert {
            each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"
        } == {2}


def test_argument_names_may_be_shortened_as_in_r(mtcars):
    fit = lm("mpg ~ wt + hp", mtcars, weight="disp")
    assert repr(fit.call) == "lm(formula = mpg ~ wt + hp, data = mtcars, weights = disp)"
    assert list(predict(object=fit, new=mtcars, int="conf", se=True).fit) == ["fit", "lwr", "upr"]
    assert step(fit, dir="back", tr=0).rank == 3
    with pytest.raises(TypeError, match="no argument 'data'. Did you mean 'newdata'"):
        predict(fit, data=mtcars)


def test_a_column_added_since_the_fit_is_found(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    mtcars["square"] = mtcars["wt"] ** 2
    expected = lm("mpg ~ wt + square", mtcars)
    for refit in (update(fit, ". ~ . + square"), step(fit, "~ . + square", data=mtcars, trace=0)):
        assert_allclose(predict(refit, mtcars.iloc[:2]), fitted(expected).iloc[:2])
    mtcars = mtcars.sort_values("wt")
    with pytest.warns(RStepWarning), pytest.raises(rstep.FormulaError, match=r"update\(fit, data=mtcars\)"):
        update(fit, ". ~ . + square")


def test_a_nested_function_sees_the_variables_around_it():
    squared = np.arange(5.0)
    y = 2 * squared
    assert_allclose(next(map(lambda _: coef(lm("y ~ 0 + squared")), [0])), y[1])  # noqa: C417


def test_row_labels_are_not_taken_for_positions(mtcars):
    plain = mtcars.reset_index(drop=True)
    outliers = plain.index[plain["wt"] > 5]
    with pytest.raises(rstep.DataError, match="outliers holds row labels"):
        lm("mpg ~ wt", plain, subset="-outliers")
    assert lm("mpg ~ wt", plain, subset=plain.index.drop(outliers)).nobs == 29


def test_predictions_for_a_dict_line_up_with_its_frame(mtcars):
    new = {"wt": [2, 3]}
    assert predict(lm("mpg ~ wt", mtcars), new).index.equals(pd.DataFrame(new).index)


def test_a_best_power_or_penalty_is_found_as_in_r(mtcars):
    profile = rstep.boxcox(lm("mpg ~ wt", mtcars), plotit=False)
    assert profile.x[rstep.which_max(profile.y)] == profile.best
    ridge = rstep.lm_ridge("mpg ~ .", mtcars, lambda_=[0, 15, 500])
    assert ridge.lambda_[rstep.which_min(ridge.GCV)] == 15


@pytest.mark.parametrize("dtype", ["datetime64[ns]", "timestamp[us][pyarrow]", "date32[pyarrow]", object])
def test_dates_compare_with_text_and_name_their_levels(mtcars, dtype):
    days = pd.Series(pd.date_range("2020-01-01", periods=32), mtcars.index)
    dated, start = mtcars.assign(t=days.dt.date if "date32" in str(dtype) else days), days.iloc[9]
    dated["t"] = dated["t"].astype(dtype)
    subsets = ["t != '2020-01-10'", "t > '2020-01-10'", "t > as.Date('2020-01-10')", "t <= start"]
    assert [lm("mpg ~ wt", dated, subset=each).nobs for each in subsets] == [31, 22, 22, start.day]
    assert_allclose(coef(lm("mpg ~ t", dated)).iloc[1], np.polyfit(np.arange(32), mtcars["mpg"], 1)[0])
    if dtype is not object:
        assert coef(lm("mpg ~ factor(t)", dated)).index[1] == "factor(t)2020-01-02"


def test_round_integers_and_doubles_are_one_level(mtcars):
    whole = mtcars.assign(k=[100_000, 200_000] * 16)
    for text, data in [("mpg ~ factor(k)", whole), ("mpg ~ k", whole.astype({"k": "category"}))]:
        fit = lm(text, data)
        assert coef(fit).index[1].endswith("200000")
        assert_allclose(predict(fit, {"k": [1e5, 2e5]}), fitted(fit).iloc[:2])
    assert lm("mpg ~ wt", data, subset="k == 100000").nobs == 16
    assert rstep.factor([5e4, 1e5], levels=[50_000, 100_000]).tolist() == ["50000", "100000"]


def test_python_code_gets_a_column_as_it_is(mtcars):
    data = mtcars.assign(k=mtcars["cyl"].astype(int).astype("category"))
    for term in (
        "I(k.isin([4, 6]))",
        "np.isin(k, [4, 6])",
        "I((cyl < 8).astype(int))",
        "I(pow(cyl, 2) < 50)",
    ):
        assert rstep.model_matrix(f"~ {term}", data).iloc[:, 1].sum() == 18


@pytest.mark.filterwarnings("ignore:.*R would compute it again")
@pytest.mark.parametrize("statistic", ["wt.mean()", "np.median(wt)", "log(wt).std()"])
def test_python_statistics_are_remembered(mtcars, statistic):
    fit = lm(f"mpg ~ I((wt - {statistic})^2)", mtcars)
    assert_allclose(predict(fit, mtcars.iloc[:1]), fitted(fit).iloc[:1])
    mask = np.arange(32) < 8
    honest = rstep.cv(update(fit, data=mtcars[~mask]), holdout=mtcars[mask])
    assert rstep.cv(fit, holdout=mask).value == pytest.approx(honest.value)


def test_update_reads_a_retyped_function_anew(mtcars):
    def change(x):
        return x**2

    fit = lm("mpg ~ change(wt)", mtcars)
    change = np.log  # noqa: F811
    assert_allclose(coef(update(fit, "mpg ~ change(hp)")), coef(lm("mpg ~ log(hp)", mtcars)))
    assert change is np.log


def test_an_added_column_does_not_follow_into_other_data(mtcars):
    other, fit = mtcars.sort_values("wt").reset_index(drop=True), lm("mpg ~ wt", mtcars)
    mtcars["added"] = np.log(mtcars["hp"])
    with pytest.raises(rstep.FormulaError, match="'added' is not a column"):
        update(update(fit, ". ~ . + added"), data=other)


def test_a_fit_owns_what_it_reached_through_an_attribute(mtcars):
    holder = types.SimpleNamespace(x=mtcars["wt"].to_numpy(copy=True), degree=2)
    fit = lm("mpg ~ holder.x + poly(hp, holder.degree)", mtcars)
    holder.x *= 10
    holder.degree = 3
    rstep.terms(fit).term_labels.reverse()
    expected = lm("mpg ~ wt + poly(hp, 2)", mtcars)
    assert_allclose(fitted(fit), fitted(expected))
    assert list(rstep.drop1(fit).index) == ["<none>", "holder.x", "poly(hp, holder.degree)"]


def test_a_polars_categorical_is_sorted_and_an_enum_is_not():
    frame = polars.DataFrame({"k": list("cbab") * 2, "y": np.arange(8.0)})
    assert lm("y ~ k", frame.cast({"k": polars.Categorical})).xlevels == {"k": ["a", "b", "c"]}
    assert lm("y ~ k", frame.cast({"k": polars.Enum(["c", "a", "b"])})).xlevels == {"k": ["c", "a", "b"]}


def test_a_dot_means_the_columns_of_each_frame_in_turn(mtcars):
    for columns in ["wt", "hp"], ["hp", "wt"], ["qsec"], ["wt", "hp"]:
        assert coef(lm("mpg ~ .", mtcars[["mpg", *columns]])).index.tolist() == ["(Intercept)", *columns]


def test_naming_the_labels_of_one_result_leaves_the_next_alone(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    table = coef(summary(fit))
    table.index.name = table.columns.name = "mine"
    again = coef(summary(fit))
    assert [again.index.name, again.columns.name, coef(fit).index.name] == [None, None, None]


@pytest.mark.parametrize("dtype", ["float64", "int64", "Float64", "category", "object", "datetime64[s]"])
def test_a_fit_keeps_its_own_copy_of_a_column_of_any_type(dtype):
    data = pd.DataFrame({"x": pd.Series([1, 2, 1, 3, 2, 3]).astype(dtype), "y": [1.0, 3, 2, 7, 4, 6]})
    expected = fitted(lm("y ~ x", data.copy())).tolist()
    fit = lm("y ~ x", data)
    data["x"].array[0] = data["x"].array[3]
    assert fitted(fit).tolist() == expected
