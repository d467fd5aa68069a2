"""all_subsets, regsubsets and leaps as users call them."""

import itertools
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rstep
from rstep import (
    AIC,
    ArgumentError,
    DataError,
    ModelError,
    RStepWarning,
    all_subsets,
    coef,
    dataset,
    deviance,
    extractAIC,
    formula,
    glm,
    leaps,
    lm,
    nobs,
    predict,
    regsubsets,
    summary,
    update,
    vcov,
    which_max,
    which_min,
)
from rstep.selection.subsets.columns import best_columns

mtcars, iris, surgical = dataset("mtcars"), dataset("iris"), dataset("surgical")
quietly = pytest.mark.filterwarnings("ignore::rstep.errors.RStepWarning")


def sample_frame(seed, rows=60):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(rng.standard_normal((rows, 4)), columns=list("xzuv"))
    d["a"], d["b"] = rng.choice(list("pqr"), rows), rng.choice(list("klmn"), rows)
    d["near"] = d.x + d.z + 1e-5 * rng.standard_normal(rows)
    d["twin"], d["is_p"], d["w"] = 2 * d.x, (d.a == "p") * 1.0, rng.uniform(0.5, 2, rows)
    d["y"] = d.x + d.is_p * d.z + (d.b == "k") + rng.standard_normal(rows)
    return d


FORMULAS = [
    "y ~ a * x + b + poly(z, 3) + u",
    "y ~ x + z + near + a + u + offset(v)",
    "y ~ x + twin + a + is_p + z",
    "y ~ 0 + a + b + x + x:a",
    "y ~ x:a + x:b + z + a:b",
    "y ~ (a + x + z)^3",
]


def press_by_leverage(fit):
    x = fit.x.to_numpy()[:, fit.coefficients.notna()] * np.sqrt(fit.weights.to_numpy())[:, None]
    leverage = (np.linalg.qr(x)[0] ** 2).sum(axis=1)
    return (
        np.inf if leverage.max() > 1 - 1e-9 else np.sum(fit.weights * (fit.residuals / (1 - leverage)) ** 2)
    )


@quietly
@pytest.mark.parametrize("text", FORMULAS)
def test_table_lists_each_hierarchical_model_and_equals_its_refit(text):
    d = sample_frame(len(text))
    full = lm(text, d, weights="w")
    subsets = all_subsets(full)
    parts = [set(term) for term in full.terms.terms]
    expected = {
        held
        for held in itertools.product([False, True], repeat=len(parts))
        if all(
            held[i] for i, small in enumerate(parts) for j, big in enumerate(parts) if held[j] and small < big
        )
    }
    assert sorted(map(tuple, subsets.which.to_numpy().tolist())) == sorted(expected)
    for id, row in subsets.table.iterrows():
        extras = " - 1" * (not full.terms.intercept) + " + offset(v)" * ("offset" in text)
        fit = lm(f"y ~ {row.terms}{extras}", d, weights="w")
        values = [fit.rank, deviance(fit), extractAIC(fit)[1], extractAIC(fit, k=np.log(60))[1]]
        values += [deviance(fit) / full.dispersion + 2 * fit.rank - 60, press_by_leverage(fit)]
        assert row[["p", "SSE", "AIC", "BIC", "Cp", "PRESS"]].tolist() == pytest.approx(values, rel=1e-7)
        assert deviance(subsets.refit(id)) == pytest.approx(row.SSE, rel=1e-8)


@pytest.mark.parametrize(
    "options", [{}, {"force_in": "z"}, {"min_terms": 2, "max_terms": 3}, {"force_out": "z"}]
)
@pytest.mark.parametrize("text", FORMULAS)
@quietly
def test_nbest_keeps_the_best_of_the_full_table(text, options):
    text += " + z" * ("poly" in text or "z" not in text)
    for seed in range(3):
        d = sample_frame(seed)
        full, best = (all_subsets(text, d, weights="w", nbest=n, **options) for n in (None, 2))
        expected = full.table.sort_values(["p", "SSE"]).groupby("p").head(2)
        assert best.table.p.tolist() == expected.p.tolist()
        np.testing.assert_allclose(best.table.SSE, expected.SSE, rtol=1e-8)
        for criterion in "adjR2", "Cp", "AIC", "BIC":
            assert deviance(best.best(criterion)) == pytest.approx(deviance(full.best(criterion)))


def test_forced_terms_and_the_size_range():
    text = "mpg ~ wt * hp + qsec + am"
    table = all_subsets(text, mtcars, force_in="wt:hp", max_terms=4).table
    assert table.terms.tolist() == ["wt + hp + wt:hp", "wt + hp + qsec + wt:hp", "wt + hp + am + wt:hp"]
    table = all_subsets(text, mtcars, force_out=["hp", "am"], min_terms=1).table
    assert table.terms.tolist() == ["wt", "qsec", "wt + qsec"]


def test_a_table_from_the_search_never_claims_the_best_press():
    subsets = all_subsets("log(Y) ~ .", surgical, nbest=1)
    assert subsets.winners.to_dict() == {"adjR2": 7, "Cp": 6, "AIC": 7, "BIC": 5}
    with pytest.raises(ModelError, match="best PRESS may not be among them"):
        subsets.best("PRESS")
    assert formula(all_subsets("log(Y) ~ .", surgical).best("press")) == "log(Y) ~ X1 + X2 + X3 + X8"


def test_sixty_terms_need_nbest():
    rng = np.random.default_rng(0)
    d = pd.DataFrame(rng.standard_normal((2000, 58))).add_prefix("x")
    d["a"], d["b"] = rng.choice(list("pqr"), 2000), rng.choice(list("klmn"), 2000)
    graded = d.iloc[:, :58] @ 0.8 ** rng.permutation(58) / 10
    d["y"] = d.x3 + d.x40 + (d.a == "q") + graded + 1e-7 * rng.standard_normal(2000)
    with pytest.raises(ModelError, match="more than 4,194,304 models; pass nbest=1"):
        all_subsets("y ~ .", d)
    assert all_subsets("y ~ .", d, nbest=1).table.terms[5] == "x3 + x40 + a"
    assert len(all_subsets("y ~ .", d, min_terms=59)) == 61


def test_a_long_table_prints_its_best_rows():
    subsets = all_subsets("mpg ~ .", mtcars)
    lines = repr(subsets).splitlines()
    assert len(subsets) == 1024 and len(lines) < 35
    for criterion, id in subsets.winners.items():
        (line,) = [line for line in lines if line.startswith(f"{id} ")]
        assert "*" in line and line.endswith(str(formula(subsets.best(criterion))).removeprefix("mpg ~"))
    assert sum(line.count("*") for line in lines[3:-2]) == 5


def test_every_model_is_fitted_on_the_same_rows():
    with pytest.warns(
        RStepWarning, match="5 of 116 rows are left out of every model: Solar.R is missing in 5"
    ):
        subsets = all_subsets("Ozone ~ Solar.R + Wind", dataset("airquality"))
    assert [nobs(subsets.refit(id)) for id in subsets.table.index] == [111] * 4


def test_saturated_models_and_leverage_one_never_win():
    subsets = all_subsets("mpg ~ wt + hp + qsec + drat + disp", mtcars.iloc[2:7])
    table = subsets.table
    assert table.Cp.isna().all() and table.AIC[table.p == 5].isna().all()
    assert np.isinf(table.PRESS[table.p == 5]).all() and "leverage 1" in repr(subsets)
    assert subsets.best("AIC").df_residual > 0
    with pytest.raises(ModelError, match="largest model fits exactly"):
        subsets.best("Cp")


def test_glm_table():
    fit = glm("am ~ wt + factor(cyl) + drat", "binomial", mtcars.assign(am=mtcars.am.to_numpy()[::-1]))
    subsets, best = all_subsets(fit), all_subsets(fit, nbest=1)
    assert subsets.table.AIC.tolist() == pytest.approx([AIC(subsets.refit(id)) for id in range(1, 9)])
    assert best.table.deviance.tolist() == subsets.table.groupby("p").deviance.min().tolist()
    assert AIC(best.best("AIC")) == pytest.approx(subsets.table.AIC.min())
    with pytest.raises(ArgumentError, match="criterion must be one of"):
        subsets.best("Cp")


def test_regsubsets_honours_an_offset():
    d = sample_frame(0)
    with pytest.warns(RStepWarning, match="R would ignore it"):
        best = regsubsets("y ~ x + u + offset(z)", d)
    fit = lm("y ~ x + offset(z)", d)
    assert summary(best).rss[1] == pytest.approx(deviance(fit))
    pd.testing.assert_series_equal(predict(best, d.head(), 1), predict(fit, d.head()))


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward", "seqrep"])
@pytest.mark.parametrize("forced", [None, "u", "twin"])
def test_coef_equals_a_refit_with_dependent_columns(method, forced):
    d = sample_frame(1)
    with pytest.warns(RStepWarning, match="1 linear dependencies found, the first at twin"):
        best = regsubsets("y ~ x + twin + z + u", d, method=method, force_in=forced, nbest=3)
    report = summary(best)
    for id, (_, held) in enumerate(report.which.iterrows(), 1):
        fit = lm("y ~ " + " + ".join(held.index[held][1:]), d)
        assert forced is None or held[forced]
        pd.testing.assert_series_equal(coef(best, id), coef(fit))
        pd.testing.assert_frame_equal(vcov(best, id), vcov(fit))
        assert report.rss[id] == pytest.approx(deviance(fit))
    assert report.cp.iloc[-1] == pytest.approx(4)


def test_warns_when_a_criterion_still_falls_at_the_default_nvmax():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((100, 12))
    y = x[:, :10].sum(axis=1) + rng.standard_normal(100)
    with pytest.warns(RStepWarning, match="Cp and BIC are still falling at nvmax=8"):
        regsubsets(x, y)
    assert len(coef(regsubsets(x, y, nvmax=None), "bic")) >= 11
    assert len(coef(regsubsets(x, y, nvmax=3), "bic")) == 4
    assert len(coef(regsubsets(x[:, :8], y), "bic")) == 9


def test_a_formula_without_intercept_keeps_its_first_variable():
    with pytest.warns(RStepWarning, match="R would lose wt"):
        best = regsubsets("mpg ~ wt + hp + qsec - 1", mtcars)
    pd.testing.assert_series_equal(coef(best, 3), coef(lm("mpg ~ wt + hp + qsec - 1", mtcars)))


def test_zero_weights_do_not_count_as_rows():
    with pytest.warns(RStepWarning, match="weight zero"):
        best = regsubsets("mpg ~ wt + hp + qsec", mtcars, weights="as.numeric(cyl > 4)")
    expected = regsubsets("mpg ~ wt + hp + qsec", mtcars, subset="cyl > 4")
    pd.testing.assert_frame_equal(summary(best).table, summary(expected).table)


def test_forced_variables_are_printed_beside_their_own_names():
    best = regsubsets("mpg ~ wt + hp + qsec + drat", mtcars, force_in="qsec", force_out="wt")
    with pytest.warns(RStepWarning, match="beside other variables"):
        lines = [line.split() for line in repr(best).splitlines()]
    assert ["qsec", "TRUE", "FALSE"] in lines and ["wt", "FALSE", "TRUE"] in lines
    with pytest.warns(RStepWarning, match="Cp uses the error variance of the model with every column"):
        cp = summary(best).cp[2]
    assert cp == pytest.approx(deviance(best.refit(2)) / best.fit.dispersion + 2 * 4 - 32)


def test_weighted_r_squared_without_intercept_is_that_of_lm():
    best = regsubsets("mpg ~ wt + hp", mtcars, weights="carb", intercept=False)
    with pytest.warns(RStepWarning, match="leave the weights out"):
        rsq = summary(best).rsq[2]
    assert rsq == pytest.approx(summary(lm("mpg ~ wt + hp - 1", mtcars, weights="carb")).r_squared)


def test_cp_is_missing_with_more_columns_than_rows():
    best = regsubsets("mpg ~ .", mtcars.iloc[:7])
    with pytest.warns(RStepWarning, match="Cp has no error variance"):
        assert summary(best).cp.isna().all()
    assert best.refit("bic").df_residual > 0


def test_leaps_honours_df():
    x, y = mtcars[["wt", "hp"]], mtcars.mpg
    with pytest.warns(RStepWarning, match="R would ignore df"):
        adjusted = leaps(x, y, method="adjr2", df=20).adjr2
    assert adjusted[3] == pytest.approx(1 - (1 - leaps(x, y, method="r2").r2[3]) * 19 / 17)


@pytest.mark.parametrize("intercept", [True, False])
def test_refit_and_predict_agree_with_coef(intercept):
    d = sample_frame(2).rename(columns={"u": "u 2"})
    text = "exp(y / 3) ~ a * x + poly(z, 2) + `u 2`"
    best = regsubsets(text, d, weights=d.w, nbest=3, nvmax=None, intercept=intercept)
    for id in range(1, len(best.members) + 1):
        fit = best.refit(id)
        np.testing.assert_allclose(np.sort(coef(fit)), np.sort(coef(best, id)))
        assert deviance(fit) == pytest.approx(best.model_rss[id - 1])
        pd.testing.assert_series_equal(predict(best, id=id), fit.fitted_values)
        pd.testing.assert_series_equal(predict(best, d.tail(3), id), fit.fitted_values.tail(3))


def test_refit_is_an_ordinary_fit():
    best = regsubsets("log(Y) ~ .", data=surgical)
    assert repr(best.refit("bic")) == repr(lm("log(Y) ~ X1 + X2 + X3 + X8", data=surgical))
    assert formula(update(best.refit("cp"), ". ~ . - X6")) == "log(Y) ~ X1 + X2 + X3 + X8"
    assert coef(best, "adjr2").equals(coef(best, which_max(summary(best).adjr2)))
    partial = regsubsets("breaks ~ .", dataset("warpbreaks")).refit(1)
    assert formula(partial) == "breaks ~ tensionH"


def test_predict_needs_only_the_chosen_variables():
    new = pd.DataFrame({"cyl": [4, np.nan], "wt": [2.5, 3], "hp": np.nan}, index=["a", "b"])
    expected = predict(lm("mpg ~ cyl + wt", mtcars), new)
    x = mtcars.drop(columns="mpg")
    for best in regsubsets("mpg ~ .", mtcars), regsubsets(x, mtcars.mpg):
        pd.testing.assert_series_equal(predict(best, new, 2), expected)
        with pytest.raises(rstep.RStepError, match="qsec"):
            predict(best, new, 3)
    best = regsubsets(x.to_numpy(), mtcars.mpg.to_numpy())
    np.testing.assert_allclose(predict(best, x.to_numpy(), 2), best.refit(2).fitted_values)
    with pytest.raises(DataError, match="newdata has 3 columns, but x had 10"):
        predict(best, np.ones((2, 3)), 2)


def test_a_single_variable():
    assert coef(regsubsets("mpg ~ wt", mtcars), 1).equals(coef(regsubsets(mtcars.wt, mtcars.mpg), 1))
    assert all_subsets("mpg ~ 1", mtcars).table.terms.tolist() == ["1"]
    assert all_subsets("mpg ~ 1", mtcars, nbest=1).table.terms.tolist() == ["1"]


def test_the_search_can_be_repeated_on_other_rows():
    best = regsubsets("mpg ~ .", mtcars, nvmax=4, force_in="am", method="backward")
    rows = np.column_stack([best.fit.x, best.fit.y])[:20]
    expected = regsubsets("mpg ~ .", mtcars.iloc[:20], nvmax=4, force_in="am", method="backward")
    assert (best_columns(rows, best.settings).members == expected.members).all()


def test_results_pickle_and_own_their_numbers():
    x, y = mtcars[["wt", "hp"]], mtcars.mpg
    for result in (
        all_subsets("mpg ~ wt + hp", mtcars),
        summary(regsubsets("mpg ~ wt + hp", mtcars)),
        leaps(x, y),
    ):
        before, table = repr(result), result.table
        expected = table.copy()
        table.iloc[:, -1] = 0
        assert result.table.equals(expected) and repr(pickle.loads(pickle.dumps(result))) == before


def test_which_min_counts_from_one():
    assert (which_min([3, 1, 1]), which_max(np.array([np.nan, 2, np.inf]))) == (2, 3)
    heaviest = which_max(mtcars.wt)
    assert mtcars.index[heaviest - 1] == heaviest.index[0] == "Lincoln Continental" and f"{heaviest}" == "16"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: regsubsets("mpg ~ .", mtcars, force_in="wtt"), "Did you mean 'wt'"),
        (lambda: regsubsets("mpg ~ .", mtcars, force_in=0), "from 1 to 10"),
        (lambda: regsubsets("mpg ~ .", mtcars, force_in=[True]), "needs 10 values"),
        (lambda: regsubsets("mpg ~ .", mtcars, force_in=1, force_out="cyl"), "cyl is in both"),
        (lambda: regsubsets("mpg ~ .", mtcars, force_in=[1, 2], nvmax=2), "nvmax counts the 2 forced"),
        (lambda: regsubsets("mpg ~ .", mtcars, nbest=0), "nbest must be"),
        (lambda: regsubsets("mpg ~ .", mtcars, method="best"), "method must be"),
        (lambda: regsubsets("mpg ~ .", mtcars, intercept="no"), "intercept must be"),
        (lambda: regsubsets("mpg ~ .^2", mtcars), "really_big=True"),
        (lambda: regsubsets("mpg ~ 1", mtcars), "no variables"),
        (lambda: regsubsets("mpg ~ I(0 * wt)", mtcars), "no variables"),
        (lambda: regsubsets(mtcars), "a matrix x and a response y"),
        (lambda: regsubsets(iris, iris["Sepal.Width"]), "Species is a factor"),
        (lambda: regsubsets(mtcars, [1, 2]), "lengths differ"),
        (
            lambda: regsubsets(np.tile(np.eye(3), 1001), [1, 2, 4], really_big=True),
            "8 of 3,003 columns is too large",
        ),
        (lambda: coef(regsubsets("mpg ~ .", mtcars), 0), "from 1 to 8"),
        (lambda: coef(regsubsets("mpg ~ .", mtcars), "aic"), "'bic', 'cp', 'adjr2'"),
        (lambda: leaps(mtcars.assign(twin=mtcars.wt), mtcars.mpg), "full rank"),
        (lambda: leaps(mtcars, mtcars.mpg, names=["a"]), "11 names"),
        (lambda: all_subsets(lm("mpg ~ wt", mtcars), mtcars), "data= goes with a formula"),
        (lambda: all_subsets(mtcars), "does not apply"),
        (lambda: all_subsets("mpg ~ wt", mtcars, force_in="hp"), "not in the model"),
        (lambda: all_subsets("mpg ~ wt * hp", mtcars, force_in="wt:hp", force_out="hp"), "force_out bars"),
        (lambda: all_subsets("mpg ~ wt + hp", mtcars, min_terms=2, max_terms=1), "max_terms must be"),
        (lambda: which_min([np.nan]), "all of it is missing"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(rstep.RStepError, match=message):
        call()


def test_works_where_no_cache_can_be_written(tmp_path):
    """A file stands where each cache folder would go, which stops even a superuser."""
    package = shutil.copytree(
        Path(rstep.__file__).parent, tmp_path / "rstep", ignore=lambda *_: ["__pycache__"]
    )
    for blocked in package / "numerics" / "subsets" / "__pycache__", tmp_path / "home":
        blocked.touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home")) | {
        "PYTHONPATH": str(tmp_path)
    }
    code = "from rstep import *; print(*coef(regsubsets('mpg ~ .', dataset('mtcars')), 3).index)"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.stdout == "(Intercept) wt qsec am\n", run.stderr
    assert not list(tmp_path.rglob("*.nbi"))


def test_the_labels_name_the_terms_of_each_model(mtcars):
    subsets = all_subsets("mpg ~ .", mtcars)
    which = subsets.which
    assert subsets.table.terms.tolist() == [" + ".join(which.columns[row]) or "1" for row in which.to_numpy()]
