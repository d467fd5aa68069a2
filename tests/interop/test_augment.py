"""The rows of augment's table."""

import pandas as pd
import pytest

import rstep as r

approx = pytest.approx


def test_augment_puts_values_on_their_own_rows(airquality):
    fit, shuffled = r.lm("Ozone ~ Wind", airquality), airquality.sample(frac=1, random_state=1)
    before = shuffled.copy()
    table = r.augment(fit, shuffled)
    assert table[".resid"].dropna().sort_index().to_numpy() == approx(r.resid(fit).to_numpy())
    assert table[".resid"].isna().equals(shuffled["Ozone"].isna())
    pd.testing.assert_frame_equal(shuffled, before)
    assert len(r.augment(r.update(fit, na_action="na_exclude"))) == 116


def test_augment_refuses_rows_that_were_sorted_and_labelled_afresh(airquality):
    d = airquality.reset_index(drop=True)
    fit = r.lm("log(Ozone) ~ Wind + Month", d)
    for other in (d, d.dropna(subset="Ozone")):
        with pytest.raises(r.DataError, match="Ozone has other values"):
            r.augment(fit, other.sort_values("Wind", ignore_index=True))
    recoded = d.convert_dtypes().astype({"Month": "category"})
    assert r.augment(fit, recoded)[".resid"].dropna().equals(r.resid(fit))
