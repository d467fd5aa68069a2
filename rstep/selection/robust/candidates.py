"""The terms that a robust selection chooses among, as arrays, and what a screening of them finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rstep.base.types import DataLike, InData
from rstep.display.options import settings
from rstep.errors import ArgumentError, DataError, ModelError, counted, did_you_mean
from rstep.formula.design import Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.resampling import resampled
from rstep.language.deparse import name_text
from rstep.models.call import Call, record_model
from rstep.models.fit import Fit
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.linear import tolerance_of
from rstep.models.robust.fit import Regression, regression_arrays
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import solve, triangle
from rstep.numerics.robust.cells import with_medians
from rstep.numerics.robust.elimination import Layout
from rstep.numerics.robust.screening import Screening, correlations_on, screen
from rstep.numerics.robust.tuning import DEFAULT_SEED, damping
from rstep.selection.departures import warn_of_lost_rows
from rstep.selection.scope import Scope

ROWS_FOR_A_SHARE = 5000
Labels = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class Columns:
    """The design's columns that vary and are not aliased, on the rows of positive weight."""

    names: list[str]
    x: np.ndarray  # (columns, rows)
    y: np.ndarray
    layout: Layout


@dataclass(frozen=True, eq=False)
class Candidates:
    """A formula's terms, on the rows that are complete for all of them. Every model has those in `forced`."""

    call: Call
    frame: ModelFrame
    forced: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> list[str]:
        return self.frame.terms.term_labels

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.frame)

    @cached_property
    def margins(self) -> np.ndarray:
        """[i, j] says that term i must be in any model that has term j."""
        matrix = np.zeros((len(self.labels),) * 2, dtype=bool)
        for j, needed in enumerate(self.scope.margins):
            matrix[list(needed), j] = True
        return matrix

    @cached_property
    def design(self) -> Design:
        return build_design(self.frame)

    @cached_property
    def arrays(self) -> Regression:
        return regression_arrays(self.design)

    def informative_columns(self, robust: bool) -> Columns:
        arrays = self.arrays
        keep = np.ptp(arrays.x, axis=1) > 0
        if len(arrays.y) > len(arrays.x):
            # Undamped, one wild row would make all the columns look alike.
            weights = arrays.spread(damping(arrays.x)) if robust else self.frame.weights
            factor = triangle(self.design.slabs(self.frame.response), weights, self.design.has_intercept)
            keep &= ~np.isnan(solve(factor, tolerance_of(self.call, self.frame)).coefficients)
        blocks = [np.array(columns) for columns in self.design.term_columns().values()]
        layout = Layout(blocks, self.margins, np.isin(self.labels, self.forced)).on_columns(keep)
        return Columns(np.array(self.design.names)[keep].tolist(), arrays.x[keep], arrays.y, layout)

    @cached_property
    def columns(self) -> Columns:
        return self.informative_columns(robust=True)

    @cached_property
    def screening(self) -> Screening:
        return screen(self.columns.x, self.columns.y, self.columns.layout)

    @cached_property
    def spoiled_share(self) -> float:
        """The share of rows that the screening sets aside or finds a wrong cell in. Of very many, a sample tells."""
        rows = len(self.arrays.y)
        if rows <= ROWS_FOR_A_SHARE:
            found = self.screening
        else:
            some = np.random.default_rng(DEFAULT_SEED).choice(rows, ROWS_FOR_A_SHARE, replace=False)
            found = self.on(resampled(self.frame, np.flatnonzero(self.arrays.used)[some])).screening
        return float(np.mean(~found.kept | found.cells.any(axis=0)))

    @cached_property
    @one_blas_thread
    def screened_correlations(self) -> np.ndarray:
        x = with_medians(self.columns.x, self.screening.cells)
        return correlations_on(x, self.columns.y, self.screening.informative)

    def cells_of(self, design: Design) -> np.ndarray:
        """Masks the cells of `design` that the screening sets aside, as (columns, rows of positive weight)."""
        found = dict(zip(self.columns.names, self.screening.cells, strict=True))
        none = np.zeros(len(self.columns.y), dtype=bool)
        return np.array([found.get(name, none) for name in design.names])

    def numbers_of(self, labels: Sequence[str]) -> list[int]:
        """A column's name may lack its backquotes, and an interaction's variables may come in any order."""
        known = {label: number for number, label in enumerate(self.labels)}
        numbers = []
        for label in map(str, labels):
            number = known.get(label, known.get(name_text(label)))
            if number is None:
                number = self.scope.numbers.get(frozenset(label.split(":")))
            if number is None:
                raise ArgumentError(f"the formula has no term {label!r}.{did_you_mean(label, self.labels)}")
            numbers.append(number)
        return numbers

    def frame_of(self, labels: Sequence[str]) -> ModelFrame:
        """These terms, in the formula's order, on the same rows."""
        terms = self.frame.terms
        return self.frame.with_terms(
            terms.with_terms([terms.terms[t] for t in sorted(self.numbers_of(labels))])
        )

    def on(self, frame: ModelFrame) -> "Candidates":
        return replace(self, frame=frame)

    def description(self) -> str:
        omitted = self.frame.rows.omitted
        remark = f" ({omitted:,} deleted due to missingness)" if omitted else ""
        size = f"{counted(len(self.labels), 'term')}, {len(self.arrays.y):,} rows"
        return f"Response: {self.frame.terms.response}; {size}{remark}"


def listed(title: str, labels: Sequence[object]) -> str:
    """One line, wrapped between labels."""
    lines = [title + ":"]
    for label in map(str, labels if len(labels) else ["none"]):
        if len(lines[-1]) + len(label) + 2 > settings.width:
            lines.append("   ")
        lines[-1] += f" {label},"
    return "\n".join(lines)[:-1]


def read_candidates(
    function: str,
    formula: FormulaLike,
    data: DataLike | None,
    subset: InData | None,
    na_action: NaAction | None,
    contrasts: Contrasts | None,
    force_in: Labels | None,
) -> Candidates:
    if isinstance(formula, Fit):
        raise ArgumentError(f"{function}() takes a formula and data, not a fit: pass formula(fit), data=...")
    call, frame = record_model(
        function, formula, data=data, subset=subset, na_action=na_action, contrasts=contrasts
    )
    if not frame.terms.terms:
        raise ModelError("the formula has no terms to select from")
    if np.ptp(frame.response) == 0:
        raise DataError(f"the response {frame.terms.response} is constant, so there is nothing to explain")
    warn_of_lost_rows(frame)
    candidates = Candidates(call, frame)
    if force_in is None:
        return candidates
    named = candidates.numbers_of(np.atleast_1d(np.asarray(force_in)).tolist())
    numbers = {*named, *np.flatnonzero(candidates.margins[:, named].any(axis=1)).tolist()}
    return replace(candidates, forced=tuple(candidates.labels[number] for number in sorted(numbers)))
