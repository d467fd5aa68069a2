"""Backward elimination from a correlation matrix (Rahman and Khan 2014)."""

from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, probability
from rstep.display.report import AnovaTable
from rstep.errors import DataError, ModelError, warn
from rstep.formula.design import Design, build_design
from rstep.models.robust.fit import regression_arrays
from rstep.numerics.least_squares import solve, triangle
from rstep.numerics.robust import correlation, elimination
from rstep.numerics.robust.tuning import damping
from rstep.selection.robust.candidates import Candidates, Selection, listed, read_candidates

CORRELATIONS = {
    "winsorized": "bivariate Winsorized",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "adjusted": "adjusted Winsorized",
}
# Pairwise estimates that are this much nearer to singular than the ranks' matrix are so by accident.
ACCIDENT = 0.25
SINGULAR = 1e-10


def _informative_columns(design: Design, x: np.ndarray, robust: bool) -> np.ndarray:
    """Masks the columns that are not constant and, where the rows can tell, not aliased."""
    keep = np.ptp(x, axis=1) > 0
    if x.shape[1] > len(x):
        # Undamped, one wild row would make all the columns look alike.
        factor = triangle(design.slabs(design.frame.response), damping(x) if robust else None, True)
        keep &= ~np.isnan(solve(factor).coefficients)
    return keep


def _needs_repair(smallest: float, columns: np.ndarray, method: str) -> bool:
    if method == "pearson" or smallest >= elimination.EIGENVALUE_FLOOR:
        return False
    if smallest < SINGULAR or method == "spearman":
        return smallest < SINGULAR
    return bool(smallest < ACCIDENT * np.linalg.eigvalsh(correlation.spearman(columns))[0])


class Elimination(Selection):
    """What `rbe` returns.

    `sequence` has every term, the most important first, and `selected` the start of it that is kept.
    `correlations` is the matrix used; `repaired` says whether its eigenvalues were floored.
    """

    description = "an rbe result"

    def __init__(self, candidates: Candidates, cor: str, level: float, direction: str) -> None:
        self.candidates, self.level = candidates, probability("level", level)
        self.cor = choose("cor", cor, list(CORRELATIONS))
        self.direction = choose("direction", direction, ["backward", "forward"])
        self.is_robust = self.cor != "pearson"
        if not candidates.frame.terms.intercept:
            raise ModelError("correlations are about means, so the formula must keep its intercept")
        design, labels = build_design(candidates.frame), candidates.labels
        arrays, n = regression_arrays(design), len(candidates.frame)
        keep = _informative_columns(design, arrays.x, self.is_robust)
        if n < keep.sum() + 2 and self.direction == "backward":
            raise DataError(
                f"the full model has {keep.sum() + 1} coefficients, too many for {n} rows, so there is nothing to "
                'eliminate from; direction="forward" builds the sequence from the empty model'
            )
        owners = design.assign[keep] - 1
        active = np.unique(owners)
        if not len(active):
            raise DataError("every term is constant in the rows used")
        self.redundant = [labels[t] for t in np.setdiff1d(range(len(labels)), active)]
        if self.redundant:
            warn(
                f"{', '.join(self.redundant)}: constant, or determined by earlier terms, and so dropped first"
            )
        names = [*np.array(design.names)[keep].tolist(), str(candidates.frame.terms.response)]
        matrix = self._correlate(np.vstack([arrays.x[keep], arrays.y]), names)
        self.correlations = pd.DataFrame(matrix, names, names)
        search = elimination.backward if self.direction == "backward" else elimination.forward
        blocks = [np.flatnonzero(owners == t) for t in active]
        self._moves = search(matrix, n, blocks, candidates.margins[np.ix_(active, active)])
        tested = [labels[active[move.term]] for move in self._moves]
        self.sequence = list(dict.fromkeys([*tested, *(labels[t] for t in active), *labels]))
        strong = [move.p <= 1 - self.level for move in self._moves]
        # Elimination stops at the first term that it keeps; forward selection at the first that it refuses.
        count = (
            len(strong) - [*strong[::-1], True].index(True)
            if self.direction == "backward"
            else [*strong, False].index(False)
        )
        self.selected = tested[:count]

    def _correlate(self, columns: np.ndarray, names: list[str]) -> np.ndarray:
        matrix = correlation.METHODS[self.cor](columns, None)
        if np.isnan(matrix).any():
            name = names[np.isnan(matrix).sum(axis=0).argmax()]
            raise DataError(f"{name} does not vary enough to have a {CORRELATIONS[self.cor]} correlation")
        np.fill_diagonal(matrix, 1)
        self.smallest_eigenvalue = float(np.linalg.eigvalsh(matrix)[0])
        self.repaired = _needs_repair(self.smallest_eigenvalue, columns, self.cor)
        return elimination.floor_eigenvalues(matrix) if self.repaired else matrix

    def _tests(self) -> AnovaTable:
        moves = self._moves
        columns: dict[str, list[float]] = {
            "Df": [m.df for m in moves],
            "F value": [m.f for m in moves],
            "Pr(>F)": [m.p for m in moves],
        }
        return AnovaTable("", self.sequence[: len(moves)], columns)

    @property
    def table(self) -> pd.DataFrame:
        """Each term's partial F test, given the terms before it in the sequence."""
        return self._tests().table

    def method_lines(self) -> list[str]:
        method = "Backward elimination" if self.direction == "backward" else "Forward selection"
        lines = [f"{method} on {CORRELATIONS[self.cor]} correlations", self.candidates.description()]
        if self.repaired:
            fault = "indefinite" if self.smallest_eigenvalue < -SINGULAR else "nearly singular"
            lines.append(
                f"The correlation matrix was {fault} (smallest eigenvalue {self.smallest_eigenvalue:.2g}):"
            )
            lines.append(
                f"it was repaired by raising its eigenvalues to a floor of {elimination.EIGENVALUE_FLOOR}"
            )
        return lines

    def __repr__(self) -> str:
        lines = [
            "",
            *self.method_lines(),
            "",
            "Partial F of each term, given those above it:",
            repr(self._tests()),
            "",
        ]
        if untested := self.sequence[len(self._moves) :]:
            lines.append(listed("Not tested (redundant, or no rows left)", untested))
        return "\n".join([*lines, listed(f"Selected at level {self.level:g}", self.selected)])


@abbreviable
def rbe(
    formula: Any,
    data: Any = None,
    cor: str = "winsorized",
    level: float = 0.90,
    *,
    direction: str = "backward",
    subset: Any = None,
    na_action: Any = None,
    contrasts: dict[str, Any] | None = None,
) -> Elimination:
    """Robust backward elimination, from a correlation matrix alone. R has no counterpart.

    The weakest term leaves while its partial F is below the `level` quantile. `cor` is "winsorized",
    "adjusted", "spearman", or "pearson" for classical elimination. `.model` is the `lmrob` fit of the
    selected terms (`lm` for "pearson"). With more columns than rows, use `direction="forward"`.

    >>> from rstep import *
    >>> out = rbe("mpg ~ .", data=dataset("mtcars"), cor="pearson")
    >>> out.selected, out.sequence[-2:]
    (['wt', 'qsec', 'am'], ['vs', 'cyl'])
    """
    return Elimination(
        read_candidates("rbe", formula, data, subset, na_action, contrasts), cor, level, direction
    )
