"""Backward elimination from a correlation matrix (Rahman and Khan 2014)."""

import math
from typing import Self

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, probability
from rstep.base.types import DataLike, InData
from rstep.display.report import AnovaTable
from rstep.errors import DataError, ModelError, counted, warn
from rstep.formula.frame import ModelFrame
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust import correlation
from rstep.numerics.robust.elimination import EIGENVALUE_FLOOR, floor_eigenvalues
from rstep.numerics.robust.screening import order_terms
from rstep.selection.robust.candidates import Candidates, Columns, Labels, listed, read_candidates
from rstep.selection.robust.final_fit import RobustSelection

CORRELATIONS = {
    "winsorized": "bivariate Winsorized",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "adjusted": "adjusted Winsorized",
    "screened": "screened",
}
SEARCHES = {
    "backward": "Backward elimination",
    "forward": "Forward selection",
    "both": "Forward selection, then backward elimination,",
}
REPAIRS = {
    False: f"it was repaired by raising its eigenvalues to a floor of {EIGENVALUE_FLOOR}",
    True: "the terms are too collinear for Winsorizing pair by pair, so it was repaired by screening whole rows",
}
LEVEL = 0.90
SINGULAR = 1e-10
# Pairwise estimates that are this much nearer to singular than the ranks' matrix are so by accident.
ACCIDENT = 0.25


def _are_collinear(columns: np.ndarray) -> bool:
    """Whether the ranks of the columns (q, n) are nearer to singular than the floor, and not for want of rows."""
    q, n = columns.shape
    by_chance = (1 - math.sqrt(min(q / n, 1))) ** 2
    least = np.linalg.eigvalsh(correlation.spearman(columns))[0]
    return bool(q < n and least < min(EIGENVALUE_FLOOR, ACCIDENT * by_chance))


def _needs_floor(smallest: float, columns: np.ndarray, method: str) -> bool:
    if method == "pearson" or smallest >= EIGENVALUE_FLOOR:
        return False
    if smallest < SINGULAR or method == "spearman":
        return smallest < SINGULAR
    by_accident = smallest < ACCIDENT * np.linalg.eigvalsh(correlation.spearman(columns))[0]
    return bool(by_accident) or _are_collinear(columns[:-1])


class Elimination(RobustSelection):
    """What `rbe` returns.

    `sequence` has every term, the most important first, and `selected` the start of it that is kept.
    `correlations` is the matrix used; `repaired` says whether the pairwise one had to be mended.
    """

    description = "an rbe result"

    @one_blas_thread
    def __init__(self, candidates: Candidates, cor: str | None, level: float, direction: str | None) -> None:
        self.candidates = candidates
        self.level = probability("level", level)
        self._asked_cor = cor
        self.cor = choose("cor", "winsorized" if cor is None else cor, list(CORRELATIONS))
        self._asked = None if direction is None else choose("direction", direction, ["backward", "forward"])
        self.estimator = "lm" if self.cor == "pearson" else "lmrob"
        if not candidates.frame.terms.intercept:
            raise ModelError("correlations are about means, so the formula must keep its intercept")
        columns = (
            candidates.informative_columns(robust=False) if self.cor == "pearson" else candidates.columns
        )
        labels = candidates.labels
        has_room = self._check(columns)
        self.repaired = False
        if self.cor != "screened":
            matrix = self._pairwise(columns)
            rows = len(columns.y)
            direction = self._asked or ("backward" if has_room else "forward")
            # Pulling each pair in by itself breaks the near-linear relations on which the partial tests then rest.
            if cor is None and self.repaired and _are_collinear(columns.x):
                self.cor = "screened"
        self.is_screened = self.cor == "screened"
        if self.is_screened:
            matrix = candidates.screened_correlations
            rows = int(candidates.screening.informative.sum())
            direction = self._asked
        self._matrix = matrix
        self._names = [*columns.names, str(candidates.frame.terms.response)]
        self.direction, self._moves = order_terms(matrix, rows, columns.layout, direction)
        self._tested = [labels[move.term] for move in self._moves]
        # An interaction cannot come before a margin that had nothing to be tested on.
        led = [
            labels[term]
            for move in self._moves
            for term in (*sorted(candidates.scope.margins[move.term]), move.term)
        ]
        untested = sorted(labels, key=set(self.redundant).__contains__)
        self.sequence = list(dict.fromkeys([*candidates.forced, *led, *untested]))
        self.chosen = self.sequence[: self._count_kept()]

    def _check(self, columns: Columns) -> bool:
        """Refuses what cannot be ordered, and says whether the rows suffice for the full model."""
        rows = len(columns.y)
        has_room = rows >= len(columns.x) + 2
        if not has_room and self._asked == "backward":
            raise DataError(
                f"the full model has {len(columns.x) + 1} coefficients, too many for {rows} rows, so there is nothing "
                'to eliminate from; direction="forward" builds the sequence from the empty model'
            )
        if not len(columns.x):
            raise DataError("every term is constant in the rows used")
        sizes = columns.layout.sizes
        self.redundant = [
            label for label, size in zip(self.candidates.labels, sizes, strict=True) if not size
        ]
        if self.redundant:
            warn(
                f"{', '.join(self.redundant)}: constant, or determined by earlier terms, and so dropped first"
            )
        return has_room

    def _pairwise(self, columns: Columns) -> np.ndarray:
        values = np.vstack([columns.x, columns.y])
        matrix = correlation.METHODS[self.cor](values, None)
        if np.isnan(matrix).any():
            name = [*columns.names, self.frame.terms.response][np.isnan(matrix).sum(axis=0).argmax()]
            raise DataError(f"{name} does not vary enough to have a {CORRELATIONS[self.cor]} correlation")
        np.fill_diagonal(matrix, 1)
        self.smallest_eigenvalue = float(np.linalg.eigvalsh(matrix)[0])
        self.repaired = _needs_floor(self.smallest_eigenvalue, values, self.cor)
        return floor_eigenvalues(matrix) if self.repaired else matrix

    def _count_kept(self) -> int:
        """Elimination stops at the first term that it keeps; forward selection at the first that it refuses."""
        forced = self.candidates.forced
        count = len(forced)
        for label, move in zip(self._tested, self._moves, strict=True):
            if move.p <= 1 - self.level:
                count = max(count, self.sequence.index(label) + 1)
            elif self.direction == "forward" and label not in forced:
                break
        return count

    def redo(self, frame: ModelFrame) -> Self:
        return type(self)(self.candidates.on(frame), self._asked_cor, self.level, self._asked)

    @property
    def correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self._matrix, self._names, self._names, copy=True)

    def _tests(self) -> AnovaTable:
        columns: dict[str, list[float]] = {
            "Df": [move.df for move in self._moves],
            "F value": [move.f for move in self._moves],
            "Pr(>F)": [move.p for move in self._moves],
        }
        return AnovaTable("", self._tested, columns)

    @property
    def table(self) -> pd.DataFrame:
        """Each term's partial F test, given the terms before it in the sequence."""
        return self._tests().table

    def method_lines(self) -> list[str]:
        lines = [f"{SEARCHES[self.direction]} on {CORRELATIONS[self.cor]} correlations"]
        lines.append(self.candidates.description())
        if self._asked is None and self.direction != "backward":
            lines.append("The rows are too few to start from the full model")
        if self.repaired:
            fault = "indefinite" if self.smallest_eigenvalue < -SINGULAR else "nearly singular"
            lines.append(
                f"The correlation matrix was {fault} (smallest eigenvalue {self.smallest_eigenvalue:.2g}):"
            )
            lines.append(REPAIRS[self.is_screened])
        if self.is_screened:
            lines += screening_lines(self.candidates)
        if self.candidates.forced:
            lines.append(listed("Forced in", self.candidates.forced))
        return lines

    def __repr__(self) -> str:
        lines = ["", *self.method_lines(), "", "Partial F of each term, given those above it:"]
        lines += [repr(self._tests()), ""]
        tested = set(self._tested)
        if untested := [label for label in self.sequence if label not in tested]:
            lines.append(listed("Not tested (redundant, or no rows left)", untested))
        return "\n".join([*lines, listed(f"Selected at level {self.level:g}", self.chosen)])


def screening_lines(candidates: Candidates) -> list[str]:
    screening = candidates.screening
    lost = int(np.count_nonzero(~screening.kept))
    lines = [f"Screening sets aside {counted(lost, 'row')} ({lost / len(screening.kept):.0%})"]
    if screening.remote.any():
        lines[0] += f", {screening.remote.sum():,} of them far out in the predictors"
    counts = zip(candidates.columns.names, screening.cells.sum(axis=1), strict=True)
    if cells := [f"{count:,} in {name}" for name, count in counts if count]:
        lines.append(listed("Far cells that the response contradicts", cells))
    return lines


@abbreviable
def rbe(
    formula: FormulaLike,
    data: DataLike | None = None,
    cor: str | None = None,
    level: float = LEVEL,
    *,
    direction: str | None = None,
    force_in: Labels | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
) -> Elimination:
    """Robust backward elimination, from a correlation matrix alone. R has no counterpart.

    The weakest term leaves while its partial F is below the `level` quantile; those in `force_in` stay.
    `cor` is "winsorized", "adjusted", "spearman", "screened" (Pearson's, on the rows that a high-breakdown fit
    keeps), or "pearson" for classical elimination. `.model` is the `lmrob` fit of the selected terms (`lm` for
    "pearson"). Unless given, `cor` is "winsorized", or "screened" where the terms are too collinear for that,
    and `direction` is "backward", or "forward" where the rows are too few for the full model.

    >>> from rstep import *
    >>> out = rbe("mpg ~ .", data=dataset("mtcars"), cor="pearson")
    >>> out.selected, out.sequence[-2:]
    (['wt', 'qsec', 'am'], ['vs', 'cyl'])
    """
    candidates = read_candidates("rbe", formula, data, subset, na_action, contrasts, force_in)
    return Elimination(candidates, cor, level, direction)
