"""The learning curve: robust R² along a sequence of terms, and where it levels off."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, whole_number
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, DataError, warn
from rstep.models.robust.fit import regression_arrays
from rstep.numerics.robust.location import median, median_deviation
from rstep.numerics.robust.mm import Search, mm_until
from rstep.numerics.robust.resistant import coverage, default_samples, resistant_regression
from rstep.numerics.robust.tuning import DEFAULT_SEED, EXACT, UNCONVERGED, Tuning, independent_basis
from rstep.progress import run_threads
from rstep.selection.robust.candidates import Candidates, counted, listed, read_candidates
from rstep.selection.robust.one_step import Elimination

CURVE_LENGTH = 30
# The rule, chosen on simulations (benchmarks/robust_rule.py): a term must add this share of the curve's height.
GAIN = 0.025
SPARE_TERMS = 2
LONGEST_SUGGESTION = 12


def levelling_off(r_squared: np.ndarray) -> int:
    """The size after which no stretch of the curve gains GAIN of its height for each term. NaN is passed over."""
    heights = np.concatenate([[0.0], r_squared])
    return int(np.nanargmax(heights - GAIN * np.nanmax(heights) * np.arange(len(heights))))


def _residuals(
    stop: np.ndarray, x: np.ndarray, y: np.ndarray, method: str, intercept: bool
) -> tuple[np.ndarray, str]:
    """A robust fit's residuals, and a remark if it is exact or has not converged."""
    if method == "MM":
        fit = mm_until(stop, x, y, Tuning(s_tolerance=1e-5, m_tolerance=1e-6, m_steps=1000), Search())
        return fit.residuals, {EXACT: "exact fit", UNCONVERGED: "not converged"}.get(fit.status, "")
    basis, n = independent_basis(x), len(y)
    found = resistant_regression(
        basis,
        y,
        coverage("lms", n, len(basis.z)),
        False,
        intercept,
        default_samples(n, len(basis.z)),
        DEFAULT_SEED,
    )
    return y - found.coefficients @ x, "" if found.criterion else "exact fit"


class LearningCurve(Report):
    """What `learning_curve` returns. `short_list` is the first `m` terms of `sequence`."""

    description = "a learning curve"

    def __init__(
        self, candidates: Candidates, sequence: Sequence[str], method: str, m: int | None, most: int
    ) -> None:
        self.sequence = list(sequence)
        self.method = choose("method", method.upper() if isinstance(method, str) else method, ["MM", "LMS"])
        m = None if m is None else whole_number("m", m, 1, len(sequence))
        scope, numbers = candidates.scope, candidates.numbers_of(sequence)
        arrays, frame = regression_arrays(scope.design), candidates.frame
        y = arrays.y
        mad = median_deviation(y)
        if mad == 0:
            raise DataError(
                f"more than half the values of {frame.terms.response} are equal: "
                "its MAD is 0, and a robust fit is that constant"
            )
        models = [
            scope.columns(numbers[: size + 1])
            for size in range(min(len(numbers), whole_number("most", most, 1)))
        ]
        # With half as many coefficients as rows, any fit can make the median residual 0.
        models = [columns for columns in models if 2 * len(columns) < len(y)]
        if not models:
            raise DataError(
                f"{len(y)} rows are too few: a robust R² needs more than two for each coefficient"
            )
        fits = run_threads(
            lambda columns, stop: _residuals(stop, arrays.x[columns], y, self.method, frame.terms.intercept),
            models,
            "Learning curve",
        )
        self._r_squared = np.array([1 - median(errors**2) / mad**2 for errors, _ in fits])
        self._remarks = [remark for _, remark in fits]
        for remark in sorted(set(self._remarks) - {""}):
            warn(f"learning curve, at {counted(self._remarks.index(remark) + 1, 'term')}: {remark}")
        self.knee = levelling_off(
            np.where(np.array(self._remarks) == "not converged", np.nan, self._r_squared)
        )
        self.suggested = min(self.knee + SPARE_TERMS, LONGEST_SUGGESTION, len(models))
        self.m = self.suggested if m is None else m
        self.short_list = self.sequence[: self.m]

    @property
    def r_squared(self) -> pd.Series:
        """1 - median(e²) / mad(y)², by the number of terms."""
        return pd.Series(self._r_squared, pd.RangeIndex(1, len(self._r_squared) + 1, name="size"), copy=True)

    @property
    def table(self) -> pd.DataFrame:
        values = self.r_squared
        return pd.DataFrame({"term": self.sequence[: len(values)], "r_squared": values})

    def choice_lines(self) -> list[str]:
        lines = [f"The curve levels off after {counted(self.knee, 'term')}; suggested size {self.suggested}"]
        if self.m < self.knee:
            lines.append(f"The short list stops before that; m={self.knee} would reach it")
        return [*lines, listed(f"Short list (m = {self.m})", self.short_list)]

    def __repr__(self) -> str:
        count = len(self._r_squared)
        columns = [self.sequence[:count], [f"{value:.4f}" for value in self._r_squared], self._remarks]
        body = matrix_text(
            [str(size + 1) for size in range(count)], ["Term added", "Robust R2", ""], columns, left=[0, 2]
        )
        return "\n".join(["", f"Learning curve from {self.method} fits", "", body, "", *self.choice_lines()])


@abbreviable
def learning_curve(
    formula: Any,
    data: Any = None,
    cor: str | None = None,
    method: str = "MM",
    m: int | None = None,
    *,
    direction: str | None = None,
    sequence: Sequence[str] | None = None,
    most: int = CURVE_LENGTH,
    subset: Any = None,
    na_action: Any = None,
    contrasts: dict[str, Any] | None = None,
) -> LearningCurve:
    """Robust R² as terms enter one by one, from "MM" or "LMS" fits, and a short list. R has no counterpart.

    The order is that of `rbe` with `cor` and `direction`, or of an `rbe` result given as `formula`, or the
    labels in `sequence`; the first `most` terms are fitted.

    The curve levels off where no further stretch gains 2.5%
    of its height for each term. The suggested size is two terms more, and at most 12; `m` overrides it.

    >>> from rstep import *
    >>> learning_curve("log(Y) ~ .", data=dataset("surgical"), m=3).short_list
    ['X3', 'X2', 'X1']
    """
    if isinstance(formula, Elimination):
        if any(given is not None for given in (data, cor, direction, sequence, subset, na_action, contrasts)):
            raise ArgumentError("an rbe result brings its own data and sequence")
        return LearningCurve(formula.candidates, formula.sequence, method, m, most)
    candidates = read_candidates("learning_curve", formula, data, subset, na_action, contrasts)
    if sequence is None:
        sequence = Elimination(candidates, cor or "winsorized", 0.9, direction or "backward").sequence
    elif cor is not None or direction is not None:
        raise ArgumentError(f"give {'direction' if cor is None else 'cor'} or sequence, not both")
    elif isinstance(sequence, str) or not 0 < len(sequence) == len(set(sequence)):
        raise ArgumentError("sequence must be a list of different term labels")
    return LearningCurve(candidates, list(sequence), method, m, most)
