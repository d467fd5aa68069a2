"""Objects saved by R, read through the optional rdata package."""

import io
import warnings
from typing import Any

import numpy as np
import pandas as pd

from rstep.data.readers import read_bytes
from rstep.errors import DataError, caller_frame


def readRDS(file: Any) -> Any:
    """R's `readRDS`: the object in an .rds file, at a path or a URL. Needs the `rdata` extra.

    >>> from rstep import *
    >>> import rdata
    >>> levels(readRDS(rdata.TESTDATA_PATH / "test_dataframe.rds")["class"])
    ['a', 'b']
    """
    return _read(file, ".rds")


def load(file: Any, envir: dict[str, Any] | None = None) -> list[str]:
    """R's `load`: puts the objects of an .RData or .rda file among your variables, and returns their names.

    Dots in names become underscores. As in R, variables of those names are replaced; pass a dict as
    `envir` to receive the objects there instead. Needs the `rdata` extra.

    >>> from rstep import *
    >>> import rdata
    >>> load(rdata.TESTDATA_PATH / "test_dataframe.rda")
    ['test_dataframe']
    >>> test_dataframe.shape
    (3, 2)
    """
    saved = _read(file, ".rda")
    objects = {name.replace(".", "_"): value for name, value in saved.items() if not name.startswith(".")}
    if len(objects) < sum(not name.startswith(".") for name in saved):
        raise DataError("two names in the file differ only by a dot and an underscore")
    if hidden := [name for name in objects if name.startswith("__")]:
        raise DataError(f"the file holds an object named {hidden[0]!r}, a name that Python keeps for itself")
    (caller_frame().f_globals if envir is None else envir).update(objects)
    return list(objects)


def _read(file: Any, extension: str) -> Any:
    try:
        import rdata
    except ImportError:
        raise ImportError("reading R's files needs the rdata package: pip install rdata") from None
    content = io.BytesIO(read_bytes(file))
    try:
        # rdata warns of each class that it reads as the underlying type, such as a tibble.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            parsed = rdata.parser.parse_file(content, extension=extension)
            classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _times}
            value = rdata.conversion.convert(parsed, classes)
    except Exception as error:
        raise DataError(f"cannot read {str(file)!r:.200} as a file saved by R: {error!r:.200}") from error
    is_workspace = parsed.object.info.type.name in ("LIST", "NILVALUE")
    if is_workspace != (extension == ".rda"):
        raise DataError(f"{str(file)!r:.200} is for {'load' if is_workspace else 'readRDS'}()")
    return _plain(value)


def _dates(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(_plain(days), unit="D").to_numpy()


def _times(seconds: Any, attributes: Any) -> Any:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_plain(seconds), unit="s", utc=True).tz_convert(zone).array


def _plain(value: Any) -> Any:
    """rdata's nullable, masked and xarray types as the NumPy and pandas types that the readers give."""
    if isinstance(value, pd.DataFrame):
        frame = pd.DataFrame({j: _plain(value.iloc[:, j].array) for j in range(value.shape[1])})
        frame.columns = [str(name) for name in value.columns]
        frame.index = (
            value.index if isinstance(value.index, pd.RangeIndex) else value.index.to_numpy().tolist()
        )
        return frame
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, pd.Categorical):
        return value.rename_categories([str(level) for level in value.categories])
    if isinstance(value, pd.arrays.IntegerArray):
        return value.to_numpy(float, na_value=np.nan) if value.isna().any() else value.to_numpy(np.int64)
    if isinstance(value, pd.arrays.BooleanArray):
        return value if value.isna().any() else value.to_numpy(bool)
    if isinstance(getattr(value, "dtype", None), pd.StringDtype):
        return value.to_numpy(object, na_value=None)
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.filled(value.astype(float), np.nan)
    if hasattr(value, "to_pandas") and value.ndim <= 2:
        labelled = value.to_pandas().rename_axis(None)
        return labelled.rename_axis(columns=None) if value.ndim == 2 else labelled
    return value
