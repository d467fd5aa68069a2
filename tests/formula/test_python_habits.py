"""Quoted code and data as people who write Python give them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

from rstep import (
    ArgumentError,
    DataError,
    FormulaError,
    RStepWarning,
    coef,
    contrasts,
    cv,
    dataset,
    deviance,
    drop1,
    fitted,
    glm,
    lm,
    model_matrix,
    nobs,
    predict,
    resid,
    terms,
    update,
)


@pytest.fixture
def d():
    rng = np.random.default_rng(3)
    x = rng.uniform(1, 9, 40)
    return pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=40), "g": np.tile(list("cabd"), 10)})


def test_unlabelled_rows_get_pandas_labels(d):
    x, y = d["x"].to_numpy(), d["y"].to_numpy()
    for fit in (lm("y ~ x"), lm("y ~ x", {"x": list(x), "y": y})):
        assert d.assign(r=resid(fit))["r"].to_numpy() == approx(y - np.polyval(np.polyfit(x, y, 1), x))
        assert (fitted(fit) - predict(fit, {"x": x})).abs().max(skipna=False) < 1e-12


def test_residuals_of_fits_keep_their_labels(mtcars):
    a, b = lm("mpg ~ wt", mtcars), lm("hp ~ wt", mtcars)
    assert resid(lm("resid(a) ~ resid(b)")).index.equals(resid(a).index.union(resid(b).index, sort=False))


def test_a_reported_row_is_dropped_by_its_label(d, mtcars):
    fit, bad = lm("y ~ x", d), 17
    for text in ("-17", "-c(3, 17)", "-bad", "-0"):
        with pytest.raises(DataError, match="To leave out the row with that label"):
            update(fit, subset=text)
    for text in ('-"17"', "rownames(d) != '17'", "-as.character(bad)", "seq_len(40) != 18"):
        assert resid(update(fit, subset=text)).index.equals(d.index.drop(bad))
    assert "Fiat 128" not in resid(lm("mpg ~ wt", mtcars, subset='-"Fiat 128"')).index
    assert resid(lm("y ~ x", d.set_axis(d.index + 1), subset="-17")).index.equals((d.index + 1).drop(17))
    assert resid(update(fit, subset="-which.max(x)")).index.equals(d.index.drop(d["x"].idxmax()))


def test_chained_comparisons_mean_between(mtcars):
    assert nobs(lm("mpg ~ wt", mtcars, subset="2 < wt < 3.2")) == 11
    column = model_matrix("~ I(2 < wt <= 3.15 < qsec)", mtcars).iloc[:, 1]
    assert column.tolist() == mtcars["wt"].between(2, 3.15, "right").tolist()


@pytest.mark.parametrize(
    ("subset", "message"),
    [
        ("cyl == [4, 6]", r"cyl %in% \[4, 6\]"),
        ("wanted != cyl", r"!\(cyl %in% wanted\)"),
        ("~(cyl == 8) & (am == 1)", "write !"),
        ("(vs == 1) & ~(cyl == 8) | (am == 1)", "write !"),
        ("wt <- 5", "nothing is assigned"),
        ("cyl == 4 or 6", "always true"),
        ("(cyl == 4) ^ (am == 1)", "xor"),
    ],
)
def test_what_python_and_r_read_differently_is_refused(mtcars, subset, message):
    wanted = [4, 6]  # noqa: F841
    with pytest.raises(FormulaError, match=message):
        lm("mpg ~ wt", mtcars, subset=subset)


def test_what_they_read_alike_is_taken(mtcars):
    assert nobs(lm("mpg ~ wt", mtcars, subset="cyl %in% [4, 6]")) == 18
    assert nobs(lm("mpg ~ wt", mtcars, subset="(am == 1) & ~(cyl == 8)")) == 11
    with pytest.warns(RStepWarning, match="%in%"):
        assert nobs(lm("mpg ~ wt", mtcars, subset="cyl == c(4, 6)")) == 10


@pytest.mark.parametrize("term", ["factor(sex, exclude = NULL)", "addNA(sex)"])
def test_na_can_be_a_level(term):
    penguins = dataset("penguins")
    fit = lm(f"body_mass ~ {term}", penguins)
    assert (nobs(fit), coef(fit).index[-1]) == (342, f"{term}NA")
    unknown = penguins[penguins["sex"].isna()]
    assert predict(fit, unknown).to_numpy() == approx(unknown["body_mass"].mean())


def test_short_contrasts_are_completed():
    plants = dataset("PlantGrowth")
    fits = [
        lm("weight ~ C(group, c(0, -1, 1))", plants),
        lm("weight ~ group", plants, contrasts={"group": [0, -1, 1]}),
    ]
    for fit in fits:
        assert coef(fit).tolist() == approx([5.073, 0.4325, 0.05021454])
    assert coef(lm("weight ~ C(group, poly, 1)", plants)).tolist() == approx([5.073, 0.3493107])


def test_labelled_things_pair_by_name(mtcars):
    X = mtcars[["wt", "hp"]]
    fit = lm("y ~ X", {"y": mtcars["mpg"], "X": X})
    assert predict(fit, {"X": X[["hp", "wt"]]}).to_numpy() == approx(fitted(fit).to_numpy())
    with pytest.raises(DataError, match="no column 'wt'"):
        predict(fit, {"X": mtcars[["qsec", "hp"]]})
    breaks = dataset("warpbreaks")
    coding = contrasts(breaks["tension"])
    shuffled = lm("breaks ~ tension", breaks, contrasts={"tension": coding.loc[["H", "L", "M"]]})
    assert coef(shuffled).to_numpy() == approx(coef(lm("breaks ~ tension", breaks)).to_numpy())
    with pytest.raises(ArgumentError, match="none is called 'M'"):
        lm("breaks ~ tension", breaks, contrasts={"tension": coding.rename({"M": "m"})})


@pytest.mark.parametrize("kind", ["str", "category"])
def test_weights_can_be_looked_up_by_group(d, kind):
    d = d.astype({"g": kind})
    v = d.groupby("g", observed=True)["y"].var().iloc[::-1]
    expected = 1 / v[d["g"]].to_numpy()
    table = v.to_dict()  # noqa: F841
    for text in ("1/v[g]", "1/table[g]"):
        assert lm("y ~ x", d, weights=text).weights.to_numpy() == approx(expected)


def test_date_times_are_seconds_and_keep_their_slope():
    t = pd.date_range("2024-03-31 00:59:30", periods=40, freq="2s", tz="UTC").tz_convert("Europe/Berlin")
    data = pd.DataFrame({"t": t, "y": np.arange(40.0) + np.tile([0.01, -0.01, -0.01, 0.01], 10)})
    assert model_matrix("~ as.numeric(t)", data).iloc[0, 1] == t[0].timestamp()
    for fit in (lm("y ~ t", data), lm("y ~ as.numeric(t)", data), glm("y ~ t", data=data)):
        assert coef(fit).iloc[1] == approx(0.5, rel=1e-6)
        assert predict(fit, data.iloc[[7]]).item() == approx(7, abs=1e-4)


def test_newdata_must_have_the_kind_of_the_fit():
    days = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=9), "y": np.arange(9.0) ** 1.01})
    hours = days.assign(t=pd.date_range("2020-01-01", periods=9, freq="12h"))
    years = days.assign(t=np.arange(2015, 2024))
    for text in ("y ~ t", "y ~ poly(as.numeric(t), 2)"):
        with pytest.raises(DataError, match="numbers in newdata, but held dates"):
            predict(lm(text, days), {"t": [2021]})
        with pytest.raises(DataError, match="dates or times in newdata, but held numbers"):
            predict(lm(text, years), days)
        fit = lm(text, hours)
        for midnight in (hours.iloc[[2]], {"t": ["2020-01-02"]}, {"t": datetime.date(2020, 1, 2)}):
            assert predict(fit, midnight).item() == approx(fitted(fit)[2])


def test_dates_in_quotes():
    day = pd.date_range("2023-12-28", periods=12)
    data = pd.DataFrame({"day": day, "s": day.strftime("%d/%m/%Y"), "y": np.arange(12.0) ** 1.1})
    assert coef(lm('y ~ as.Date(s, "%d/%m/%Y")', data)).tolist() == approx(coef(lm("y ~ day", data)).tolist())
    assert nobs(lm("y ~ day", data, subset='day > "2024/01/04"')) == 4
    by_year = lm('y ~ cut(day, "year")', data)
    assert predict(by_year, data.iloc[-1:]).item() == approx(data["y"][4:].mean())
    far = [datetime.date(year, 1, 1) for year in (1500, 1900, 2500)]
    assert coef(lm("y ~ far", {"far": far, "y": [each.toordinal() for each in far]})).iloc[1] == approx(1)


def test_stored_levels_keep_their_order(d, tmp_path):
    d = d.assign(g=pd.Categorical(d["g"], list("dcba")))
    d.to_parquet(tmp_path / "d.parquet")
    expected = coef(lm("y ~ g + factor(g):x", d))
    polars = pl.DataFrame(
        {"x": d["x"], "y": d["y"], "g": pl.Series(list(d["g"]), dtype=pl.Enum(list("dcba")))}
    )
    arrays = {name: pa.array(column) for name, column in d.items()}
    chunked = {name: pa.chunked_array([column]) for name, column in arrays.items()}
    for data in (pd.read_parquet(tmp_path / "d.parquet", dtype_backend="pyarrow"), arrays, chunked):
        pd.testing.assert_series_equal(coef(lm("y ~ g + factor(g):x", data)), expected)
    assert lm("y ~ g", polars).xlevels == {"g": list("dcba")}


def test_long_identifiers_stay_apart():
    data = pd.DataFrame({"id": 2**60 + np.repeat([1, 2, 3], 2), "y": [1.0, 2, 4, 5, 8, 9]})
    fit = lm("y ~ factor(id)", data)
    assert predict(fit, data.iloc[::2]).tolist() == approx([1.5, 4.5, 8.5])


@pytest.mark.parametrize("rows", [20, 60_000])
def test_no_edit_reaches_a_fit(rows):
    cells = np.random.default_rng(0).normal(size=(rows, 2))
    data = pd.DataFrame(cells, columns=["y", "x"], copy=False)
    y, x = data["y"], data["x"]
    fits = [lm("y ~ x", data), lm("y ~ x"), lm("y ~ x", {"y": y, "x": x})]
    before = coef(fits[0]).to_numpy()
    data["y"].array[0] = 1000
    cells[1, 1] = 1000
    del data, x, y
    for fit in fits:
        assert coef(update(fit)).to_numpy() == approx(before)
        assert resid(fit).abs().max() < 10


def test_levels_that_look_alike(d):
    accents = d.assign(g=np.tile(["caf\u00e9", "cafe\u0301", "tea", "tea"], 10))
    for text in ("y ~ g", "y ~ factor(g)", "y ~ I(g == 'cafe\u0301')"):
        fit = lm(text, accents)
        assert fitted(fit)[0] == approx(accents["y"][accents["g"] != "tea"].mean())
        assert predict(fit, accents.iloc[[1]]).item() == approx(fitted(fit)[0])
    regions = d.assign(g=["South", *["south"] * 19, *["north"] * 20])
    for text in ("y ~ g", "y ~ factor(g)"):
        with pytest.warns(RStepWarning, match=r"'south' \(19\) and 'South' \(1\)"):
            assert len(coef(lm(text, regions))) == 3
    assert len(coef(lm("y ~ g", d.assign(g=np.tile(["AA", "Aa", "aa", "aa"], 10))))) == 3


def test_a_subtracted_column_that_costs_rows_is_named(d):
    with pytest.warns(RStepWarning, match="junk is not in the model.*20 of 40 rows"):
        assert nobs(lm("y ~ . - junk", d.assign(junk=[np.nan, 1] * 20))) == 20


def test_needless_stops():
    cars = dataset("cars")
    assert coef(lm(cars)).tolist() == approx([8.2839056, 0.1655676])
    assert terms("dist ~ .", data=cars).term_labels == ["speed"]
    odd = cars.rename(columns={"speed": "a~b"})
    assert drop1(lm("dist ~ .", odd), ["`a~b`"]).index.tolist() == ["<none>", "`a~b`"]
    fit = lm("dist ~ log(speed)", cars, weights="1/speed")
    own = predict(fit, interval="prediction", weights="1/speed")
    pd.testing.assert_frame_equal(own, predict(fit, cars, interval="prediction", weights="1/speed"))
    gappy = {"speed": [10, np.nan, 20]}
    assert predict(fit, gappy, na_action="na.omit").index.tolist() == [0, 2]
    assert predict(fit, gappy).isna().tolist() == [False, True, False]
    with pytest.raises(DataError, match="na_fail"):
        predict(fit, gappy, na_action="na.fail")


def test_thousands_get_their_own_advice():
    with pytest.raises(DataError, match="mark thousands"):
        lm("y ~ x", {"y": ["17,010", "950", "1,200,000"], "x": [1, 2, 3]})


def test_a_fault_in_rsteps_own_code_is_not_blamed_on_the_formula(d, monkeypatch):
    def broken(*_):
        raise AttributeError("ours")

    with pytest.raises(FormulaError, match="broken.x. failed"):
        lm("y ~ broken(x)", d)
    monkeypatch.setattr("rstep.base.operators.binary", broken)
    with pytest.raises(AttributeError, match="ours"):
        lm("y ~ I(x + 1)", d)


def test_a_very_wide_frame_is_copied():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 1200))).add_prefix("x")
    expected = coef(lm("x0 ~ x1 + x2", wide.iloc[:, :3]))
    fit = lm("x0 ~ x1", wide)
    wide["x2"] = 0.0
    with pytest.warns(RStepWarning, match="own copy"):
        pd.testing.assert_series_equal(coef(update(fit, ". ~ . + x2")), expected)


def test_a_frame_in_very_many_blocks_is_read_a_column_at_a_time():
    columns = np.random.default_rng(0).normal(size=(1200, 20))
    wide = pd.DataFrame({f"x{j}": column.copy() for j, column in enumerate(columns)}, copy=False)
    expected = coef(lm("x0 ~ x1 + x2", wide.iloc[:, :3]))
    fit = lm("x0 ~ x1", wide)
    wide["x0"] = 0.0
    with pytest.warns(RStepWarning, match="own copy"):
        pd.testing.assert_series_equal(coef(update(fit, ". ~ . + x2")), expected)
    wide.sort_values("x3", inplace=True, ignore_index=True)
    with (
        pytest.raises(DataError, match="rows of the data have changed"),
        pytest.warns(RStepWarning, match="own copy"),
    ):
        update(fit, ". ~ . + x4")


@pytest.mark.parametrize(
    "labels",
    [
        pd.MultiIndex.from_product([range(4), list("abcdefgh")]),
        pd.date_range("2020-01-01", periods=32, freq="12h"),
    ],
)
def test_the_row_that_was_found_is_left_out_under_any_labels(mtcars, labels):
    d = mtcars.assign(wt=mtcars["wt"].where(mtcars["mpg"] != 21)).set_axis(labels)
    fit = lm("mpg ~ wt", d)
    with pytest.warns(RStepWarning, match="counts other rows"):
        without = update(fit, subset="-which.max(resid(fit))")
    assert resid(without).index.equals(resid(fit).index.drop(resid(fit).idxmax()))


def test_repeated_labels_never_pick_other_rows_than_were_meant(mtcars):
    d = mtcars.assign(wt=mtcars["wt"].where(mtcars["mpg"] != 21)).set_axis([*range(16)] * 2)
    fit = lm("mpg ~ wt", d)
    with pytest.raises(DataError, match="labels repeat"):
        update(fit, subset="-which.max(resid(fit))")
    with pytest.raises(DataError, match="subset has 20 labels, but 32 rows"):
        update(fit, subset=d.index[:20])
    with pytest.raises(DataError, match="holdout has 4 labels, but 8 rows"):
        cv(fit, holdout=d.index[4:8])
    assert nobs(update(fit, subset=d.index.drop(5))) == 28
    padded = update(fit, na_action="na_exclude")
    without = update(padded, subset="-which.max(resid(padded))")
    assert deviance(without) == pytest.approx(
        deviance(lm("mpg ~ wt", d[resid(padded) != resid(padded).max()]))
    )


def test_a_text_response_is_not_taken_for_a_missing_value():
    with pytest.raises(DataError, match="response of a binomial glm"):
        lm("y ~ x", {"y": ["yes", "no", "yes"], "x": [1, 2, 3]})


def test_a_list_of_one_reaches_python_as_a_list(mtcars):
    assert nobs(lm("mpg ~ wt", mtcars, subset="cyl.isin([4])")) == 11


@pytest.mark.parametrize(
    "new", [["b", "d"], pd.Categorical(["b", "d"]), pd.Categorical(["b", "d"], list("zdb"))]
)
def test_python_code_sees_new_rows_in_the_fits_categories(d, new):
    d["g"] = pd.Categorical(d["g"], list("dcba"))
    line = np.polyfit(d["g"].cat.codes, d["y"], 1)
    assert predict(lm("y ~ g.cat.codes", d), {"g": new}).to_numpy() == approx(np.polyval(line, [2, 0]))


def test_python_code_sees_new_rows_in_the_fits_time_zone(d):
    d["when"] = pd.date_range("2024-01-01", periods=40, freq="h", tz="Asia/Tokyo")
    fit = lm("y ~ when.dt.hour", d)
    new = d.assign(when=d["when"].dt.tz_convert("UTC")).head(5)
    assert predict(fit, new).to_numpy() == approx(fitted(fit).head(5).to_numpy())


def test_rows_lost_to_a_python_functions_domain_are_reported(d):
    def root(x):
        return np.sqrt(x - 3)

    def safe_root(x):
        return np.where(x > 3, np.sqrt(x - 3), 0)

    for text in ("y ~ np.log(x - 3)", "y ~ root(x)"):
        with pytest.warns(RStepWarning, match="NaNs produced"):
            assert nobs(lm(text, d)) == (d["x"] > 3).sum()
    assert nobs(lm("y ~ safe_root(x) + np.log(x.shift(1))", d)) == 39


def test_a_power_outside_a_call_is_reported(d):
    with pytest.warns(RStepWarning, match=r"x\^2 is just x; for the power, write I\(x\^2\)"):
        fit = lm("y ~ x + x**2", d)
    with pytest.warns(RStepWarning, match=r"log\(x\)\^2 is just log\(x\)"):
        update(fit, ". ~ . + g:log(x)^2")
    assert len(coef(update(lm("y ~ .^2", d[["x", "y"]]), ". ~ .^2 + I(x^2)"))) == 3


def test_empty_text_as_a_level_is_reported(d):
    d.loc[:2, "g"] = ""
    with pytest.warns(RStepWarning, match="g is empty text in 3 rows"):
        assert nobs(lm("y ~ g", d)) == 40
    assert nobs(lm("y ~ g", d, subset="g != ''")) == 37


@pytest.mark.parametrize(
    ("text", "subset", "message"),
    [
        ("y ~ np.where(g == 'a', 1, 0)", None, "ifelse"),
        ("y ~ (g == 'a').astype(int)", None, "as.numeric"),
        ("y ~ x", "g == 'A'", "subset selects no rows"),
        ("y ~ x", "g not in ['a']", "%in%"),
        ("y ~ year", None, "reset_index"),
    ],
)
def test_an_error_on_a_messy_frame_names_its_cause(d, text, subset, message):
    d.loc[0, "g"] = None
    with pytest.raises((DataError, FormulaError), match=message):
        lm(text, d.rename_axis("year"), subset=subset)
