"""The tests and smoothers on pandas data labelled from 0, and on input that they must refuse."""

import pickle

import numpy as np
import pandas as pd
import pytest

import rstep as r


@pytest.fixture
def d():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.uniform(1, 5, 60), "z": rng.uniform(1, 2, 60), "g": list("abc") * 20})
    frame["y"] = np.exp(frame["x"] / 3 + rng.normal(0, 0.1, 60))
    frame.loc[7, "z"] = np.nan
    return frame


@pytest.mark.parametrize(
    "make",
    [
        lambda d: r.loess("y ~ x + z", d, na_action="na_exclude"),
        lambda d: r.nls("y ~ a * exp(b * x) + c * z", d, {"a": 1, "b": 0.3, "c": 0}, na_action="na_exclude"),
    ],
)
def test_a_curve_predicts_its_own_rows_under_their_labels(d, make):
    fit = pickle.loads(pickle.dumps(make(d)))
    shuffled = d.sample(frac=1, random_state=0)
    pd.testing.assert_series_equal(
        r.predict(fit, shuffled).sort_index(), r.fitted(fit), check_index_type=False
    )
    np.testing.assert_allclose((r.fitted(fit) + r.resid(fit)).dropna(), d["y"].drop(7))


def test_a_dropped_term_leaves_the_rows_as_they_were(d):
    larger = r.lm("y ~ x + z", d)
    expected = r.anova(r.lm("y ~ x", d.dropna()), larger)["F"].iloc[1]
    assert r.waldtest(larger, "z")["F"].iloc[1] == pytest.approx(expected)


def test_a_power_does_not_depend_on_the_unit(d):
    powers = [r.coef(r.powerTransform(f"I(y * {unit}) ~ x", d)).iloc[0] for unit in (1e-9, 1, 1e12)]
    assert np.ptp(powers) < 1e-6


def test_groups_may_be_given_in_any_form(d):
    by_formula = r.kruskal_test("y ~ g", d).p_value
    parts = {name: part["y"] for name, part in d.groupby("g")}
    assert r.kruskal_test(d["y"], d["g"]).p_value == pytest.approx(by_formula)
    assert r.kruskal_test(parts).p_value == pytest.approx(by_formula)
    assert r.kruskal_test(list(parts.values())).p_value == pytest.approx(by_formula)


def test_a_crosstab_keeps_its_labels(d):
    table = pd.crosstab(d["g"], d["x"] > 3)
    test = r.chisq_test(table)
    assert list(test.expected.index) == list("abc")
    assert test.p_value == pytest.approx(r.chisq_test(d["g"], d["x"] > 3).p_value)


def test_the_delta_method_is_exact_for_a_sum(d):
    fit = r.lm("y ~ x + z", d)
    error = np.sqrt(r.vcov(fit).iloc[1:, 1:].to_numpy().sum())
    assert r.deltaMethod(fit, "x + z")["SE"].iloc[0] == pytest.approx(error, rel=1e-9)


def test_a_logit_of_one_warns():
    with pytest.warns(r.RStepWarning, match="infinite logit"):
        assert r.logit(1) == np.inf


def test_a_correlogram_is_drawn_with_its_limits(d):
    assert len(r.plot(r.acf(d["y"], plot=False)).lines) >= 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: r.loess("y ~ g", d), "g"),
        (lambda d: r.loess("y ~ x", d, span=0.02), "raise span"),
        (lambda d: r.smooth_spline(d["z"], d["y"]), "missing"),
        (lambda d: r.smooth_spline(d["x"], d["y"], df=3, spar=1), "only one"),
        (lambda d: r.bartlett_test(d["y"], d["g"].iloc[::-1]), "another order"),
        (lambda d: r.kruskal_test(d["y"], d["g"].iloc[1:]), "lengths differ"),
        (lambda d: r.leveneTest("y ~ x", d), "numeric"),
        (lambda d: r.fisher_test(d["g"], d["x"] > 3, alternative="less"), "2 × 2"),
        (lambda d: r.chisq_test([[1, -1], [2, 3]]), "at least 0"),
        (lambda d: r.p_adjust([0.1, 2]), "from 0 to 1"),
        (lambda d: r.powerTransform(d["y"] - 2), "positive"),
        (lambda d: r.waldtest(r.lm("y ~ x", d), r.lm("y ~ g", d)), "nested"),
        (lambda d: r.nls("y ~ a * b * x", d, {"a": 1, "b": 1}), "singular"),
        (lambda d: r.nls("y ~ a * x", d), "start"),
        (lambda d: r.vif(d[["x"]].assign(twice=2 * d["x"])), "aliased"),
        (lambda d: r.power_t_test(n=10), "exactly one"),
    ],
)
def test_bad_input_is_refused_by_its_cause(d, call, message):
    with pytest.raises(r.RStepError, match=message):
        call(d)


def test_the_delta_method_takes_names_in_backticks(d):
    fit = r.lm("y ~ `floor area`", d.rename(columns={"x": "floor area"}))
    assert r.deltaMethod(fit, "2 * `floor area`")["Estimate"].iloc[0] == pytest.approx(
        2 * r.coef(fit).iloc[1]
    )


def test_columns_that_lost_different_rows_are_not_paired(mtcars):
    d = mtcars.reset_index(drop=True)
    with pytest.raises(r.DataError, match="lack different rows"):
        r.cor_test(d["mpg"].drop(3), d["wt"].drop(20))
    with pytest.raises(r.DataError, match="lack different rows"):
        r.lm("mpg ~ wt", d.drop(3), weights=d["hp"].drop(20))
    mpg = d["mpg"].drop(3)
    lagged = np.corrcoef(mpg.iloc[1:], mpg.iloc[:-1])[0, 1]
    assert r.cor(mpg.iloc[1:], mpg.iloc[:-1]) == pytest.approx(lagged)
    assert r.cor(mpg, mpg.reset_index(drop=True)) == pytest.approx(1)


def test_repeated_labels_in_another_order_are_refused(mtcars):
    d = mtcars.set_axis([*range(16)] * 2)
    with pytest.raises(r.DataError, match="another order"):
        r.lm("mpg ~ wt", d, weights=d["hp"].sort_values())


def test_a_second_formula_refuses_rows_that_were_sorted_and_labelled_afresh(mtcars):
    d = mtcars.reset_index(drop=True)
    with pytest.raises(r.DataError, match="mpg has other values"):
        r.bptest(r.lm("mpg ~ wt", d), "~ hp", data=d.sort_values("hp", ignore_index=True))


def test_the_totals_of_a_crosstab_are_not_counts(mtcars):
    with pytest.raises(r.DataError, match="hold totals"):
        r.chisq_test(pd.crosstab(mtcars["am"], mtcars["vs"], margins=True))


def test_the_delta_method_reads_a_covariance_by_its_names(d):
    fit = r.lm("y ~ x + z", d)
    error = r.deltaMethod(r.coef(fit), "z", r.vcov(fit).iloc[::-1, ::-1])["SE"].iloc[0]
    assert error == pytest.approx(np.sqrt(r.vcov(fit).loc["z", "z"]))


def test_a_nested_term_is_not_split_by_the_outer_contrasts():
    fit = r.aov("breaks ~ tension / wool", r.dataset("warpbreaks"))
    table = r.summary(fit, split={"tension": {"first": 1}}).table
    assert table.index.tolist() == ["tension", "  tension: first", "tension:wool", "Residuals"]


def test_an_exact_nonlinear_fit_has_an_infinite_likelihood():
    exact = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]})
    assert r.logLik(r.nls("y ~ a * x", exact, {"a": 2})) == np.inf
