"""Whether a frame that is given beside a fit holds the fit's rows."""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rstep.errors import DataError
from rstep.formula.frame import ModelFrame
from rstep.language.syntax import names_in


def _numbers_at(column: np.ndarray | ExtensionArray, places: np.ndarray | None) -> np.ndarray | None:
    if column.dtype.kind not in "biuf":
        return None
    numbers = pd.Series(column, copy=False).to_numpy(float, na_value=np.nan)
    return numbers if places is None else numbers[places]


def check_same_numbers(data: pd.DataFrame, places: np.ndarray | None, frame: ModelFrame) -> None:
    """At `places`, or in all rows, `data` must agree with the frame in the numeric variables that both have.

    Labels alone would accept a frame that was sorted and then labelled afresh.
    """
    source = frame.source
    if not isinstance(source.data, pd.DataFrame) or not data.columns.is_unique:
        return
    for name in dict.fromkeys(names_in(frame.terms.formula.node)):
        if name not in data or name not in source.columns:
            continue
        given = _numbers_at(data[name].array, places)
        own = _numbers_at(source.column(name), frame.rows.positions)
        if given is not None and own is not None and not np.allclose(given, own, atol=0, equal_nan=True):
            raise DataError(
                f"{name} has other values in data than in the fit's rows; "
                "if you sort the data, keep the row labels that the fit saw"
            )
