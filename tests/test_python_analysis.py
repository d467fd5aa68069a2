"""What an analyst with pandas frames relies on, in every function that shares the risk."""

import numpy as np
import pandas as pd
import pytest
from dateutil import tz
from pytest import approx

import rstep
import rstep.r
from rstep import DataError, FormulaError, RStepError, RStepWarning, coef, lm, update
from rstep.base.times import date_times


@pytest.fixture
def readings(random_frame):
    """Two seconds apart, as date-times and as plain seconds."""
    frame = random_frame(0, 40).assign(seconds=np.arange(40.0) * 2)
    clock = pd.Timestamp("2024-03-30 20:00") + pd.to_timedelta(frame["seconds"], "s")
    return frame.assign(clock=clock, y=frame["y"] + frame["seconds"])


@pytest.mark.parametrize(
    "measure",
    [
        lambda text, d: coef(rstep.regsubsets(text, d), 1).iloc[1],
        lambda text, d: rstep.cv(rstep.regsubsets(text, d), K=4, seed=1).predictions.iloc[0, 0],
        lambda text, d: coef(rstep.lm_ridge(text, d)).iloc[1],
        lambda text, d: rstep.bptest(lm(text, d)).p_value,
        lambda text, d: rstep.resettest(lm(text, d)).p_value,
        lambda text, d: rstep.gqtest(lm(text, d)).p_value,
        lambda text, d: coef(rstep.summary(rstep.rlm(text, d), method="XtWX")).iloc[1, 1],
    ],
)
def test_close_date_times_act_as_their_seconds(measure, readings):
    assert measure("y ~ clock + x", readings) == approx(measure("y ~ seconds + x", readings), rel=1e-5)


def test_an_unknown_time_zone_keeps_the_instants():
    with pytest.warns(RStepWarning, match="no time zone 'Mars/Olympus'"):
        assert date_times(np.array([60.0]), "Mars/Olympus").to_pandas().iloc[0].timestamp() == 60


@pytest.mark.parametrize("zone", ["Europe/Paris", tz.gettz("Europe/Paris"), tz.tzoffset(None, 7200)])
def test_hours_are_instants_in_any_kind_of_zone(zone):
    hours = pd.date_range("2024-03-30 20:00", periods=40, freq="h", tz="UTC").tz_convert(zone)
    data = pd.DataFrame({"t": hours, "y": np.arange(40.0)})
    assert coef(lm("y ~ t", data)).iloc[1] * 3600 == approx(1)
    assert rstep.nobs(lm("y ~ 1", data, subset="t > '2024-04-01'")) == 13


def test_values_for_columns_pair_by_name(mtcars):
    x = mtcars[["wt", "hp"]]
    pd.testing.assert_frame_equal(rstep.scale(x, x.mean()[::-1], x.std()[::-1]), rstep.scale(x))
    assert rstep.prcomp(x, center=x.mean()[::-1]).sdev == approx(rstep.prcomp(x).sdev)
    fit = lm("mpg ~ wt + hp", mtcars)
    row = pd.Series({"hp": 1, "wt": 0, "(Intercept)": 0})
    assert repr(rstep.linearHypothesis(fit, row)) == repr(rstep.linearHypothesis(fit, "hp = 0"))
    forced = pd.Series({"hp": True, "wt": False})
    assert list(coef(rstep.regsubsets("mpg ~ wt + hp", mtcars, force_in=forced), 1).index)[1] == "hp"
    counts = pd.Series({"b": 30, "a": 10})
    assert rstep.chisq_test(counts, p=pd.Series({"a": 0.25, "b": 0.75})).p_value == approx(1)
    logistic = rstep.glm("am ~ wt", rstep.binomial, mtcars)
    assert update(logistic, start=coef(logistic)[::-1]).iter == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda d, other: rstep.density(d["mpg"], weights=other / other.sum()),
        lambda d, other: rstep.sample(d["mpg"], 2, prob=other),
        lambda d, other: rstep.boot(d, lambda d, i: 1, 2, strata=other > 3),
        lambda d, other: rstep.glm("carb ~ hp", rstep.poisson, d, mustart=other),
    ],
)
def test_values_for_rows_in_another_order_are_refused(use, mtcars):
    with pytest.raises(DataError, match="in another order"):
        use(mtcars, mtcars["wt"].sort_values())


def test_the_row_that_which_finds_is_the_one_that_goes(random_frame):
    data = random_frame(0)
    data.loc[17, "y"] = 50
    data.loc[3, "x"] = np.nan
    fit = lm("y ~ x", data)
    with pytest.warns(RStepWarning, match="its labels are used"):
        without = update(fit, subset="-which.max(resid(fit))")
    assert rstep.resid(without).index.equals(data.index.drop([3, 17]))


@pytest.mark.parametrize(
    "make",
    [
        lambda degree: rstep.terms("mpg ~ poly(wt, degree)"),
        lambda degree: update("mpg ~ 1", "~ poly(wt, degree)"),
        lambda degree: update(rstep.as_formula("mpg ~ poly(wt, degree)"), "log(.) ~ ."),
    ],
)
def test_a_derived_formula_keeps_its_functions_variables(make, mtcars):
    degree = 1
    assert len(coef(lm(make(degree + 2), mtcars))) == 4


@pytest.mark.parametrize("draw", [lambda x: rstep.halfnorm(x, 1), rstep.qqnorml])
def test_a_plot_numbers_a_point_by_its_label(draw):
    assert draw(pd.Series([1.0, 2.0, 9.0])).texts[-1].get_text() == "2"


@pytest.mark.parametrize("part", ["wt - mean(wt)", "wt / max(wt)", "cumsum(wt)"])
def test_a_nonlinear_fit_does_not_learn_from_new_rows(part, mtcars):
    fit = rstep.nls(f"mpg ~ a + b * ({part})", mtcars, {"a": 1, "b": 1})
    with pytest.raises(DataError, match="depends on all the rows"):
        rstep.predict(fit, mtcars.iloc[3:6])


def test_xlev_gives_new_rows_the_levels_of_a_fit():
    flowers = rstep.dataset("iris").astype({"Species": str})
    fit = lm("Sepal.Length ~ Species", flowers)
    new = flowers.iloc[[60]]
    for model in ("~ Species", rstep.delete_response(fit)):
        assert rstep.model_matrix(model, new, xlev=fit.xlevels).to_numpy().tolist() == [[1, 1, 0]]
    levels = rstep.r.lm("Sepal.Length ~ Species", flowers).xlevels
    in_r = rstep.r.model_matrix("~ Species", rstep.r.as_data_frame(new), xlev=levels)
    assert in_r.to_numpy().tolist() == [[1, 1, 0]]
    assert len(rstep.model_frame("~ Species", new, xlev=fit.xlevels)["Species"].cat.categories) == 3
    assert new["Species"].dtype != "category"
    with pytest.raises(DataError, match="versicolor"):
        rstep.model_matrix("~ Species", new, xlev={"Species": ["setosa", "virginica"]})
    with pytest.raises(RStepError, match="keeps its own levels"):
        rstep.model_matrix(fit, new, xlev={"Species": ["versicolor", "setosa"]})


def test_small_sample_criteria_warn_of_unlike_models(mtcars):
    with pytest.warns(RStepWarning, match="different responses"):
        rstep.AICc(lm("log(mpg) ~ wt", mtcars), lm("mpg ~ wt", mtcars))


@pytest.mark.parametrize("code", ["sapply('a', 'write.csv', path)", "do.call('lapply', list('a', 'cat'))"])
def test_a_name_in_quotes_reaches_only_what_the_code_could_call(code, mtcars, tmp_path, capsys):
    path = str(tmp_path / "written.csv")
    with pytest.raises(RStepError, match="there is no function"):
        lm("mpg ~ wt", mtcars, subset=code)
    assert not list(tmp_path.iterdir()), path
    assert not capsys.readouterr().out
    assert rstep.nobs(lm("mpg ~ wt", mtcars, subset="sapply(wt, 'floor') == 1")) == 4


@pytest.mark.parametrize("text", ["mpg ~ dist", "mpg ~ I(length^2)", "mpg ~ update"])
def test_a_missing_column_is_not_taken_for_a_function(text, mtcars):
    with pytest.raises(FormulaError, match="is not a column of the data"):
        lm(text, mtcars)


@pytest.mark.parametrize("needed", [["x"], ["x", "z"]])
def test_pairs_that_split_only_the_complete_rows_are_refused(needed, random_frame):
    d = random_frame(0)
    d.loc[:4, "x"] = np.nan
    d.loc[9, "z"] = np.nan
    fit = lm("y ~ x", d)

    def by_group(rows):
        return [(np.flatnonzero(rows["b"] != b), np.flatnonzero(rows["b"] == b)) for b in set(rows["b"])]

    assert rstep.cv(fit, folds=by_group(d)).value == approx(rstep.cv(fit, folds=d["b"]).value)
    assert len(rstep.cv(fit, folds=[(np.arange(30), np.arange(30, 40))]).predictions) == 10
    with pytest.raises(DataError, match="must count all 60 rows"):
        rstep.cv(fit, folds=by_group(d.dropna(subset=needed)))


@pytest.mark.parametrize("folds", [5, "b"])
def test_one_value_is_no_set_of_folds(folds, random_frame):
    with pytest.raises(RStepError, match="for a number of folds, give K"):
        rstep.cv(lm("y ~ x", random_frame(0)), folds=folds)
