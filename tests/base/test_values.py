"""R's values as Python code meets them: copies, chained assignment, and the way to and from NumPy and pandas."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rstep import DataError, r
from rstep.base.convert import as_value, to_python


def test_an_edit_reaches_neither_a_copy_nor_the_array_that_it_came_from():
    array = np.array([1.0, 2.0])
    a = as_value(array)
    b = r.copy(a)
    a[1] = 9
    b[2] = 8
    assert (array.tolist(), a.to_numpy().tolist(), b.to_numpy().tolist()) == ([1, 2], [9, 2], [1, 8])


def test_a_chained_assignment_reaches_the_frame_but_a_variable_is_a_copy():
    d = r.data_frame(x=r.c(1, 2, 3))
    d.x[2] = 20
    column = d.x
    column[1] = 10
    d[["x"]][d.x > 2][2] = 30
    assert d.x.to_numpy().tolist() == [1, 20, 30]


def test_a_list_keeps_its_own_copy():
    x = r.c(1, 2)
    held = r.list(x=x)
    x[1] = 9
    assert held.x.to_numpy().tolist() == [1, 2]


def test_filling_a_vector_does_not_copy_it_each_time():
    x = r.numeric(100)
    x[1] = 1
    address = x.cells.ctypes.data
    for i in r.seq(2, 100):
        x[i] = i
        assert x.cells.ctypes.data == address
    assert float(r.sum(x)) == 5050


def test_integers_do_not_wrap_around():
    assert float(as_value(np.array([200])) ** 12) == 200.0**12
    assert float(as_value(np.array([2**31 - 1])) + as_value(np.array([1]))) == 2**31


def test_arithmetic_with_numpy_and_pandas_goes_by_position():
    x = r.c(1, 2, 3)
    assert repr(np.array([10, 20, 30]) + x) == "[1] 11 22 33"
    assert (pd.Series([10, 20, 30], [2, 1, 0]) + x).to_numpy().tolist() == [11, 22, 33]


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pa.array, pl.Series])
@pytest.mark.parametrize(
    ("cells", "text"),
    [([1.5, None], "[1] 1.5  NA"), (["a", None], '[1] "a" NA '), ([True, None], "[1] TRUE   NA")],
)
def test_every_kind_of_column_gives_the_same_value(make, cells, text):
    assert repr(as_value(make(cells))) == text


def test_a_frame_goes_to_pandas_and_back():
    frame = pd.DataFrame(
        {
            "n": [1, 2],
            "x": [0.5, np.nan],
            "f": pd.Categorical(["b", "a"], ["b", "a"], ordered=True),
            "day": pd.to_datetime(["2024-01-01", "2024-02-29"]).as_unit("us"),
        }
    )
    pd.testing.assert_frame_equal(as_value(frame).to_pandas(), frame)
    assert to_python(as_value(frame)).index.tolist() == [1, 2]


@pytest.mark.parametrize("key", [slice(1, None), slice(None, None, -1)])
def test_pythons_open_slices_are_refused(key):
    with pytest.raises(DataError, match="both ends"):
        r.c(1, 2, 3)[key]


def test_a_condition_needs_one_known_value():
    with pytest.raises(DataError, match="one value, not 2"):
        bool(r.c(1, 2) > 0)
    with pytest.raises(DataError, match="NA"):
        bool(r.NA > 0)


def test_an_assignment_past_the_limit_is_refused():
    x = r.c(1)
    with pytest.raises(DataError, match="limit"):
        x[1e12] = 1


def test_values_and_fits_pickle():
    cars = r.dataset("cars")
    for value in (cars, r.lm("dist ~ speed", cars), r.c(a=0) / 0):
        assert repr(pickle.loads(pickle.dumps(value))) == repr(value)


def test_a_fit_takes_new_parts_but_refuses_a_change_that_predict_would_not_see():
    fit = r.lm("dist ~ speed", r.dataset("cars"))
    with pytest.raises(DataError, match="cannot be changed"):
        fit.coefficients[1] = 0
    for name in ("coefficients", "coef", "residuals"):
        with pytest.raises(DataError, match="cannot be changed"):
            fit[[name]] = r.c(0, 1)
    fit.rho = 0.5
    assert float(fit.rho) == 0.5
    assert float(r.predict(fit, r.data_frame(speed=0))) == pytest.approx(-17.579095)


def test_filling_rows_and_appending_reuse_the_cells():
    m = r.matrix(0, 3, 2)
    m[1, :] = r.c(1, 2)
    address = id(m.cells)
    m[2, :] = r.c(3, 4)
    assert id(m.cells) == address
    grown = r.edited(r.edited(None, 1, 5), 2, 6)
    address = id(grown.cells)
    assert id(r.edited(grown, 3, 7).cells) == address
    assert grown.to_numpy().tolist() == [5, 6, 7]


def test_an_interaction_of_many_levels_names_only_those_that_occur():
    ids = r.factor(r.seq_len(5000))
    assert int(r.nlevels(r.interaction(ids, ids, drop=True))) == 5000
