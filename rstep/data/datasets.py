"""The data sets that rstep ships."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rstep.errors import ArgumentError, did_you_mean

FOLDER = Path(__file__).with_name("sets")


def dataset(name: str) -> Any:
    """A fresh copy of a data set, with R's row names and level order. The counterpart of R's `data`.

    >>> from rstep import *
    >>> float(dataset("mtcars").loc["Valiant", "mpg"])
    18.1
    """
    if not isinstance(name, str):
        raise ArgumentError(f'name must be the name of a data set, such as "mtcars", not {name!r:.60}')
    shipped = {path.stem: path for path in FOLDER.glob("*.json")}
    path = shipped.get(name.replace("_", "."))
    if path is None:
        raise ArgumentError(f"rstep ships no data set {name!r}.{did_you_mean(name, shipped)}")
    stored = json.loads(path.read_text(encoding="utf-8"))
    if "vector" in stored:
        values = _column(stored["vector"])
        return pd.Series(values, stored["rows"], name=name) if "rows" in stored else values
    frame = pd.DataFrame({label: _column(column) for label, column in stored["columns"].items()})
    frame.index = stored.get("rows", pd.RangeIndex(1, len(frame) + 1))
    return frame


def _column(stored: dict[str, Any]) -> Any:
    kind, values = stored["kind"], stored["values"]
    if kind in ("factor", "ordered"):
        codes = [(code or 0) - 1 for code in values]
        return pd.Categorical.from_codes(codes, stored["levels"], ordered=kind == "ordered")
    if kind == "character":
        return np.array(values, dtype=object)
    return np.array(values, dtype=np.int64 if kind == "integer" and None not in values else float)
