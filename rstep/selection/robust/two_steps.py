"""Two-step model building (Rahman and Azad): a short list from `rbe`, then `robust_cv` on it."""

from typing import Any, cast

import pandas as pd

from rstep.arguments import abbreviable, whole_number
from rstep.models.robust.mm import MMFit
from rstep.selection.robust.candidates import Selection, listed, read_candidates
from rstep.selection.robust.one_step import Elimination
from rstep.selection.robust.segmentation import FOLDS, MOST_TERMS, RobustCV, plan_folds
from rstep.selection.robust.short_list import CURVE_LENGTH, LearningCurve

OUTLIERS_PRINTED = 30


class TwoStep(Selection):
    """What `two_step` returns. Its stages are `elimination`, `curve` and `cv`."""

    description = "a two_step result"

    def __init__(self, elimination: Elimination, curve: LearningCurve, cv: RobustCV) -> None:
        self.elimination, self.curve, self.cv = elimination, curve, cv
        self.candidates = cv.candidates
        self.sequence, self.short_list = elimination.sequence, curve.short_list
        self.selected, self.selected_1se = cv.selected, cv.selected_1se

    @property
    def table(self) -> pd.DataFrame:
        """The short list's subsets, by rank."""
        return self.cv.table

    @property
    def outliers(self) -> pd.Index:
        """The labels of the rows that the final fit rejects."""
        return cast(MMFit, self.model).outliers

    def __repr__(self) -> str:
        outliers = list(self.outliers)
        more = len(outliers) - OUTLIERS_PRINTED
        lines = [
            "",
            "Two-step robust model building",
            "",
            "Step 1: short list",
            *self.elimination.method_lines(),
        ]
        lines += [listed("Sequence", self.sequence), *self.curve.choice_lines(), "", "Step 2: segmentation"]
        lines += [
            *self.cv.ranking_lines(),
            "",
            "Coefficients of the final MM fit:",
            self.model.coefficients_text(),
            "",
        ]
        return "\n".join(
            [
                *lines,
                listed("Outlying rows", outliers[:OUTLIERS_PRINTED] + [f"and {more:,} more"] * (more > 0)),
            ]
        )


@abbreviable
def two_step(
    formula: Any,
    data: Any = None,
    cor: str = "winsorized",
    m: int | None = None,
    K: int = FOLDS,
    trim: float = 0.10,
    repeats: int | None = None,
    seed: int | None = None,
    *,
    method: str = "MM",
    direction: str = "backward",
    folds: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: dict[str, Any] | None = None,
) -> TwoStep:
    """Robust model selection among many terms, in one call. R has no counterpart.

    `rbe` orders the terms, `learning_curve` cuts the order to a short list of `m`, and `robust_cv` picks
    the best subset of that; each takes its own arguments from here. `.model` is the final `lmrob` fit.

    >>> from rstep import *
    >>> out = two_step("log(Y) ~ .", data=dataset("surgical"), m=4, seed=1)
    >>> out.selected
    ['X1', 'X2', 'X3', 'X8']
    """
    candidates = read_candidates("two_step", formula, data, subset, na_action, contrasts)
    m = None if m is None else whole_number("m", m, 1, min(MOST_TERMS, len(candidates.labels)))
    plan = plan_folds(candidates, K, trim, repeats, seed, folds)
    elimination = Elimination(candidates, cor, 0.9, direction)
    curve = LearningCurve(candidates, elimination.sequence, method, m, CURVE_LENGTH)
    return TwoStep(
        elimination, curve, RobustCV(candidates.only(candidates.numbers_of(curve.short_list)), plan)
    )
