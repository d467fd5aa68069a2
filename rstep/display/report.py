"""Results whose `repr` is R's printed text."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.display import export
from rstep.display.statistics import Columns, anova_text
from rstep.errors import did_you_mean


class Report:
    """Subclasses write `__repr__`, and offer their main table, if they have one, as `.table`."""

    to_markdown = export.to_markdown
    to_latex = export.to_latex
    to_html = export.to_html

    def _repr_html_(self) -> str:
        # Notebooks wrap plain text, which would break the columns; "$" must not start mathematics.
        text = html.escape(repr(self).strip("\n"))
        style = "white-space: pre; overflow-x: auto; tab-size: 8"
        return f'<pre class="tex2jax_ignore mathjax_ignore" style="{style}">{text}</pre>'


def frame_of(rows: Sequence[str | int], columns: Columns) -> pd.DataFrame:
    values = np.array(list(columns.values()), dtype=float).reshape(len(columns), len(rows))
    return pd.DataFrame(values.T, index=list(rows), columns=list(columns))


class AnovaTable(Report):
    """A table of tests under a heading. It is indexed like its DataFrame, `.table`."""

    description = "an analysis-of-variance table"

    def __init__(self, heading: str, rows: Sequence[str | int], columns: Columns) -> None:
        self.heading = heading
        self._rows = rows
        self._columns = columns

    @property
    def table(self) -> pd.DataFrame:
        return frame_of(self._rows, self._columns)

    def __repr__(self) -> str:
        body = anova_text([str(row) for row in self._rows], self._columns)
        return f"{self.heading}\n{body}" if self.heading else body

    def __getitem__(self, key: object) -> Any:
        return self.table[key]

    def __round__(self, decimals: int = 0) -> pd.DataFrame:
        return self.table.round(decimals)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getattr__(self, name: str) -> Any:
        """A column by the start of its name, as after R's `$`; or an attribute of the DataFrame."""
        if name.startswith("_") and name != "__array__":
            raise AttributeError(name)
        spelled = {re.sub(r"\W+", "_", column).strip("_"): column for column in self._columns}
        matches = [name] if name in spelled else [key for key in spelled if key.startswith(name)]
        if len(matches) == 1:
            return self.table[spelled[matches[0]]]
        if hasattr(pd.DataFrame, name):
            return getattr(self.table, name)
        raise AttributeError(f"the table has no column {name!r}.{did_you_mean(name, spelled)}")
