"""What the comparisons of several fits share."""

from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np
import pandas as pd
from scipy import special

from rstep.display.numbers import Cell, nan_as_na
from rstep.display.report import AnovaTable
from rstep.display.statistics import Columns
from rstep.errors import ModelError
from rstep.formula.rows import is_among
from rstep.models.accessors import require
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit

Kind = TypeVar("Kind", bound=LikelihoodFit)

TESTS = ("F", "Chisq", "LRT", "Cp")


def comparable(first: Kind, others: Sequence[object]) -> list[Kind]:
    """Deviances can be compared only between models of one kind and family, on the same rows."""
    fits: list[LikelihoodFit] = [first, *(require("anova", each, LikelihoodFit) for each in others)]
    for position, fit in enumerate(fits, start=1):
        if fit.kind_text != first.kind_text:
            raise ModelError(
                f"model 1 is {first.kind_text}, but model {position} is {fit.kind_text}, "
                "so they cannot be compared"
            )
    check_same_rows(fits, same_order=False)
    return cast(list[Kind], fits)


def check_same_rows(fits: Sequence[Fit], same_order: bool) -> None:
    """The fits must have one response and one set of weights."""

    def agree(a: np.ndarray, b: np.ndarray) -> bool:
        a, b = (a, b) if same_order or np.array_equal(a, b) else (np.sort(a), np.sort(b))
        return np.allclose(a, b, rtol=1e-12, atol=0)

    first = fits[0]
    for position, fit in enumerate(fits[1:], start=2):
        if len(fit.frame) != len(first.frame):
            omitted = fit.frame.rows.omitted or first.frame.rows.omitted
            sizes = f"model 1 has {len(first.frame):,} and model {position} has {len(fit.frame):,}"
            remedy = "; missing values differ between them, so fit both on na_omit(data)" if omitted else ""
            raise ModelError(f"the models are fitted on different rows: {sizes}{remedy}")
        ours = first.frame.rows.index
        theirs = fit.frame.rows.index
        # Labels that merely count the rows, as after reset_index, say nothing about which rows these are.
        counted = any(
            each.equals(pd.RangeIndex(start, len(ours) + start))
            for each in (ours, theirs)
            for start in (0, 1)
        )
        one_frame = first.frame.rows.labels.equals(fit.frame.rows.labels)
        if (
            (one_frame or not counted)
            and not ours.equals(theirs)
            and len(lacking := ours[~is_among(ours, theirs)])
        ):
            raise ModelError(
                f"the models are fitted on different rows: model {position} lacks row {lacking[0]}"
            )
        if not agree(first.y.to_numpy(), fit.y.to_numpy()):
            if fit.terms.response == first.terms.response:
                raise ModelError(
                    f"models 1 and {position} are fitted on different rows: their responses differ"
                )
            raise ModelError(
                f"the responses differ: model 1 has {first.terms.response}, model {position} {fit.terms.response}"
            )
        ones = np.ones(len(fit.frame))
        if not agree(*(ones if each.weight_array is None else each.weight_array for each in (first, fit))):
            raise ModelError(f"models 1 and {position} have different weights, so they cannot be compared")


class ModelComparison(AnovaTable):
    """A row for each fit, whose `formulas` the heading lists."""

    def __init__(self, title: str, fits: Sequence[Fit], columns: Columns) -> None:
        self.formulas = [fit.terms.formula for fit in fits]
        width = len(str(len(fits)))
        lines = [f"Model {i:{width}}: {formula!r}" for i, formula in enumerate(self.formulas, start=1)]
        super().__init__("\n".join([title, "", *lines]), range(1, len(fits) + 1), columns)


def comparison_tests(
    test: str, residual_df: np.ndarray, deviances: np.ndarray, scale: float, scale_df: float, count: int
) -> dict[str, list[Cell]]:
    """The columns of `test` for a sequence of models, each against the one before."""
    if test == "Cp":
        return {"Cp": (deviances + 2 * scale * (count - residual_df)).tolist()}
    df = -np.diff(residual_df, prepend=np.nan)
    gain = -np.diff(deviances, prepend=np.nan)
    with np.errstate(all="ignore"):
        statistic = np.where((df == 0) | (gain * df < 0), np.nan, np.abs(gain) / scale)
        ratios = statistic / np.abs(df)
    if test != "F":
        return {"Pr(>Chi)": nan_as_na(special.chdtrc(np.abs(df), statistic))}
    tails = (
        special.fdtrc(np.abs(df), scale_df, ratios)
        if np.isfinite(scale_df)
        else special.chdtrc(np.abs(df), statistic)
    )
    return {"F": nan_as_na(ratios), "Pr(>F)": nan_as_na(tails)}


def differences(values: np.ndarray) -> list[Cell]:
    return [None, *(-np.diff(values)).tolist()]
