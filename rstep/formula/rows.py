"""Which of the data's rows a model uses, and their labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from rstep.errors import DataError

WEIGHTS = "(weights)"
OFFSET = "(offset)"
SUBSET = "(subset)"


def is_among(labels: pd.Index, others: pd.Index) -> np.ndarray:
    """`labels.isin(others)`, which on Arrow's texts would loop over `others` in Python."""
    return (labels.astype(object) if labels.inferred_type == "string" else labels).isin(others)


def check_row_labels(name: str, wanted: pd.Index, labels: pd.Index) -> None:
    """The argument `name` must say which rows it means: of rows that share a label, it takes all or none."""
    if not (known := is_among(wanted, labels)).all():
        raise DataError(f"{name} names the row {wanted[~known][0]}, which the data does not have")
    if not labels.is_unique and (count := is_among(labels, wanted).sum()) != len(wanted):
        raise DataError(
            f"{name} has {len(wanted):,} labels, but {count:,} rows have them, since the data's labels repeat; "
            "give a mask, or relabel the data with reset_index(drop=True)"
        )


@dataclass(frozen=True, eq=False)
class Rows:
    """Which of the data's rows a model uses.

    `chosen` holds the positions that `subset` picked (-1 for NA), and `complete` masks those of them that
    have no missing value; None means all. `gaps` masks, among the chosen, where each variable is missing.
    If the data `is_unlabelled`, the labels are pandas' own, from 0.
    """

    labels: pd.Index
    chosen: np.ndarray | None = None
    complete: np.ndarray | None = None
    gaps: Mapping[str, np.ndarray] = field(default_factory=dict)
    na_action: str = "na_omit"
    is_unlabelled: bool = False

    @cached_property
    def positions(self) -> np.ndarray | None:
        if self.complete is None:
            return self.chosen
        return np.flatnonzero(self.complete) if self.chosen is None else self.chosen[self.complete]

    @cached_property
    def index(self) -> pd.Index:
        return self.labels if self.positions is None else self.labels[self.positions]

    @property
    def numbered_as_in_r(self) -> pd.Index:
        """The labels for a listing in R's layout, where rows without labels count from 1."""
        return self.index + 1 if self.is_unlabelled else self.index

    @property
    def chosen_labels(self) -> pd.Index:
        return self.labels if self.chosen is None else self.labels[self.chosen]

    @property
    def omitted(self) -> int:
        return 0 if self.complete is None else int(len(self.complete) - self.complete.sum())

    def omitted_for(self, variables: Iterable[str]) -> int:
        """How many rows a model of these variables alone would have lost."""
        masks = [self.gaps[label] for label in (*variables, WEIGHTS, OFFSET, SUBSET) if label in self.gaps]
        return int(np.any(masks, axis=0).sum()) if masks else 0

    def labelled(
        self, values: np.ndarray, columns: Sequence[str] | None = None, padded: bool = True
    ) -> pd.Series | pd.DataFrame:
        """A copy of `values` under the rows' labels. With na_exclude, omitted rows come back as NaN."""
        index = self.index
        if padded and self.complete is not None and self.na_action == "na_exclude":
            index = self.chosen_labels
            kept = values
            values = np.full((len(index), *kept.shape[1:]), np.nan)
            values[self.complete] = kept
        if values.ndim == 1:
            return pd.Series(values, index.view(), copy=True)
        return pd.DataFrame(values, index.view(), None if columns is None else pd.Index(columns), copy=True)
