"""leaps' `leaps`, the older interface to the exhaustive search."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, flag, number, whole_number
from rstep.base.types import MatrixLike, VectorLike
from rstep.display.numbers import format_numbers
from rstep.display.report import Report
from rstep.display.tables import matrix_text, numbered_text
from rstep.errors import ArgumentError, ModelError, warn
from rstep.language.deparse import quote
from rstep.selection.criteria import criterion_among
from rstep.selection.subsets.columns import Settings
from rstep.selection.subsets.picks import joined, labelled_ids, model_ids
from rstep.selection.subsets.regsubsets import MAX_NBEST, matrix_fit, search_fit
from rstep.selection.subsets.search_result import STATISTICS
from rstep.selection.subsets.search_summary import warn_of_unweighted_total

METHODS = ("Cp", "adjr2", "r2")
# The names that S gave to columns; it took no more than these.
S_NAMES = (string.digits + string.ascii_uppercase)[1:32]


@dataclass(frozen=True, eq=False, repr=False)
class Leaps(Report):
    """R's list: `which`, `label`, `size`, and the statistic under its `method`'s name, such as `Cp`."""

    which: pd.DataFrame
    label: list[str]
    size: pd.Series
    method: str
    statistic: pd.Series

    description: ClassVar[str] = "the result of leaps"

    @property
    def table(self) -> pd.DataFrame:
        variables = joined(list(self.which), self.which.to_numpy())
        return pd.DataFrame({"variables": variables, "size": self.size, self.method: self.statistic})

    def __getattr__(self, name: str) -> pd.Series:
        if name in METHODS and name == self.method:
            return self.statistic
        hint = f'; pass method="{name}"' if name in METHODS else ""
        raise AttributeError(f"{self.description} has no component {name!r}{hint}")

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __repr__(self) -> str:
        cells = np.where(self.which.to_numpy().T, "TRUE", "FALSE").tolist()
        parts = {
            "which": matrix_text(list(map(str, self.which.index)), list(self.which.columns), cells),
            "label": numbered_text(list(map(quote, self.label)), left=True),
            "size": numbered_text(list(map(str, self.size))),
            self.method: numbered_text(format_numbers(self.statistic.tolist())),
        }
        return "\n".join(f"${name}\n{text}\n" for name, text in parts.items())


@abbreviable
def leaps(
    x: MatrixLike,
    y: VectorLike,
    wt: VectorLike | None = None,
    int: bool = True,
    method: str | Sequence[str] = "Cp",
    nbest: float = 10,
    names: Sequence[str] | None = None,
    df: float | None = None,
    strictly_compatible: bool = True,
) -> Leaps:
    """leaps' `leaps`: the `nbest` best models of every size, with "Cp", "adjr2" or "r2".

    `int` adds an intercept, which `size` counts. With `strictly_compatible`, x must have full rank and at
    most 31 columns, and its own column names are not used.

    >>> from rstep import *
    >>> cement = dataset("cement")
    >>> leaps(cement[["x1", "x2", "x3", "x4"]], cement["y"], nbest=1).Cp.round(2).tolist()
    [138.73, 2.68, 3.02, 5.0]
    """
    method = choose("method", method, METHODS)
    fit, labels = matrix_fit(x, y, flag("int", int), {"weights": wt})
    if strictly_compatible:
        if len(labels) > len(S_NAMES) or fit.rank < fit.design.width:
            raise ModelError(
                f"leaps needs x of full rank, with at most {len(S_NAMES)} columns; use regsubsets"
            )
        labels = tuple(S_NAMES[: len(labels)])
    if names is not None:
        if isinstance(names, str) or len(names) != len(labels):
            raise ArgumentError(f"names must be a list of {len(labels)} names, one for each column of x")
        labels = tuple(map(str, names))
    always = np.arange(fit.design.width) < fit.terms.intercept
    nbest = whole_number("nbest", nbest, 1, MAX_NBEST)
    search = search_fit(
        fit,
        labels,
        Settings(always, np.zeros_like(always), len(labels), nbest, "exhaustive", True, fit.tolerance),
    )
    if method != "Cp":
        warn_of_unweighted_total(search)
    if df is not None and df != fit.nobs and method != "r2":
        warn(f"{method} uses df in place of the number of rows, as leaps documents; R would ignore df")
    values = search.criteria(None if df is None else number("df", df, 2) - search.intercept)[
        criterion_among(STATISTICS, method)
    ]
    ids = model_ids(len(values))
    return Leaps(
        which=pd.DataFrame(search.members[:, search.intercept :], labelled_ids(search.sizes), list(labels)),
        label=list(search.names),
        size=pd.Series(search.sizes + search.intercept, ids),
        method=method,
        statistic=pd.Series(values, ids),
    )
