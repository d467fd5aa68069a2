"""The Bonferroni test of the largest studentized residuals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, number, whole_number
from rstep.diagnostics.influence import Influence
from rstep.display.numbers import format_number, format_numbers, nan_as_na, signif
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, ModelError
from rstep.models.linear import LikelihoodFit

P_DIGITS = 5


@dataclass(frozen=True, eq=False, repr=False)
class OutlierTest(Report):
    """`signif` says whether any row passes `cutoff`; if none does, the most extreme one is given."""

    rstudent: pd.Series
    p: pd.Series
    bonf_p: pd.Series
    signif: bool
    cutoff: float

    description = "a test"

    @property
    def table(self) -> pd.DataFrame:
        values = np.array([self.rstudent, self.p, self.bonf_p.where(self.bonf_p <= 1)]).T
        return pd.DataFrame(values, self.p.index, ["rstudent", "unadjusted p-value", "Bonferroni p"])

    def __repr__(self) -> str:
        table = self.table
        residuals, *tails = table.to_numpy().T.tolist()
        columns = [residuals, *(nan_as_na(signif(p, P_DIGITS) for p in each) for each in tails)]
        body = matrix_text(list(map(str, table.index)), list(table), list(map(format_numbers, columns)))
        if self.signif:
            return body
        limit = format_number(self.cutoff)
        return f"No Studentized residuals with Bonferroni p < {limit}\nLargest |rstudent|:\n{body}"


@abbreviable
def outlierTest(
    model: LikelihoodFit,
    cutoff: float = 0.05,
    n_max: float = 10,
    order: bool = True,
    labels: Sequence[object] | pd.Series | pd.Index | np.ndarray | None = None,
) -> OutlierTest:
    """car's `outlierTest`: up to `n_max` rows whose studentized residuals have a Bonferroni p within `cutoff`.

    >>> from rstep import *
    >>> outlierTest(lm("Ozone ~ Wind + Temp", dataset("airquality")))
        rstudent unadjusted p-value Bonferroni p
    117 5.203032         8.9544e-07   0.00010387
    """
    found = Influence("outlierTest", model)
    cutoff = cutoff if cutoff == math.inf else number("cutoff", cutoff, 0)
    most = None if n_max == math.inf else whole_number("n_max", n_max, 1)
    residuals = found.labelled(found.studentized)
    if labels is not None:
        if len(labels) != len(residuals):
            raise ArgumentError(
                f"labels has {len(labels):,} values, but there are {len(residuals):,} residuals"
            )
        residuals.index = pd.Index(labels)
    sizes = np.abs(residuals.to_numpy())
    count = np.count_nonzero(sizes == sizes)
    if not count:
        raise ModelError(
            "outlierTest() needs at least two residual degrees of freedom, and residuals that vary"
        )
    df = found.fit.df_residual - 1 if found.is_linear else math.inf
    # Tail areas are slow, so the cutoff is turned into a size.
    limit = -special.stdtrit(df, min(0.5, cutoff / count / 2)) if cutoff else math.inf
    chosen = np.flatnonzero(sizes >= limit)
    if order:
        chosen = chosen[np.argsort(-sizes[chosen], kind="stable")]
    shown = residuals.take(chosen[:most] if len(chosen) else [np.nanargmax(sizes)])
    p = 2 * special.stdtr(df, -abs(shown.to_numpy()))
    return OutlierTest(
        shown, pd.Series(p, shown.index), pd.Series(count * p, shown.index), bool(len(chosen)), cutoff
    )
