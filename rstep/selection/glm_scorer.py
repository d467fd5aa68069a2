"""Scores generalized linear models from one design matrix, with warm starts."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np
from scipy import special

from rstep.display.numbers import Cell, nan_as_na
from rstep.errors import ModelError, warn
from rstep.formula.design import Design
from rstep.formula.frame import ModelFrame
from rstep.models.call import Call
from rstep.models.generalized import GeneralizedFit, estimated_dispersion, without_start
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.irls import Iterate, irls, score_statistic
from rstep.numerics.least_squares import triangle
from rstep.numerics.neighbour_fits import fit_together
from rstep.numerics.slabs import AllColumns, SlabMatrix, SomeColumns
from rstep.numerics.updates import Neighbourhood, side_by_side
from rstep.selection.lm_scorer import f_tests
from rstep.selection.scorer import Round, distinct_rows, in_batches, same_cases
from rstep.selection.wide_design import Columns, Residualizer, WideDesign, cells_of, part_of

# Neighbours that are fitted together cost the square of their columns.
BATCH_COLUMNS = 48

# Columns of the design, and their coefficients.
Start = tuple[list[int], np.ndarray]


class GeneralizedScorer:
    """`current` is the fit of the model last scored, and `starts` has columns and coefficients for its neighbours."""

    tests: tuple[str, ...] = ("none", "Rao", "LRT", "Chisq", "F")

    def __init__(self, fit: GeneralizedFit, design: Design) -> None:
        self.fit = fit
        self.design = design
        self.family = fit.family
        is_fits_own = same_cases(design.frame, fit.frame)
        self.problem = fit.problem if is_fits_own else fit.problem_on(design.frame)
        self.tolerance = self.problem.tolerance
        self.count = int(np.count_nonzero(self.problem.weights))
        self.matrix = None if isinstance(design, WideDesign) else cells_of(design)
        is_wide = self.family.has_dispersion and 2 * design.width > self.count
        self.capacity = min(self.count, distinct_rows(design, self.problem.y)) if is_wide else self.count
        self.starts: dict[frozenset[int], Start] = {}
        # Where the user had to supply a start, a cold one may be invalid.
        has_start = design.frame.rows is fit.frame.rows and fit.call.get("start") is not None
        self.first_eta = fit.iterate.eta if has_start else None
        self.warned_of_f_test = False
        self.current: Iterate
        self.first: Iterate | None = None

    @property
    def has_exact_neighbours(self) -> bool:
        """Whether a neighbour's AIC is that of its own fit, and not one at the current model's dispersion."""
        return self.family.is_quasi or not self.family.has_dispersion

    def factor(self, columns: Columns, adds: Sequence[Columns]) -> np.ndarray:
        used = self.part(side_by_side(columns, adds))
        return triangle(used.slabs(self.problem.y), self.problem.weights, used.has_intercept)

    def part(self, columns: Columns) -> SlabMatrix:
        if self.matrix is not None:
            return SomeColumns(self.matrix, columns, self.design.has_intercept)
        design = part_of(self.design, columns)
        return AllColumns(cells_of(design), design.has_intercept)

    def start_for(self, columns: Columns) -> np.ndarray | None:
        """The predictor from which to fit these columns, if a neighbour's fit gives one."""
        known = self.starts.get(frozenset(columns))
        # Through the predictor, since an aliased column that has left may still carry a coefficient.
        return self.first_eta if known is None else self.part(known[0]).times(known[1]) + self.problem.offset

    def fit_columns(self, columns: Columns) -> Iterate:
        """From a cold start, which takes so many steps that it pays to gather the columns once."""
        part = self.part(columns)
        return irls(self.problem, AllColumns(part.matrix(), part.has_intercept), self.first_eta)

    def fit_current(self, columns: Columns) -> Iterate:
        # R's estimate of a dispersion depends on where a cold start stops.
        if self.family.has_dispersion:
            return self.fit_columns(columns)
        return irls(self.problem, self.part(columns), self.start_for(columns))

    @one_blas_thread
    def score(self, columns: Columns, drops: Sequence[Columns], adds: Sequence[Columns]) -> Round:
        self.current = self.fit_current(columns)
        self.first = self.first or self.current
        self.starts = {}
        working_factor = self._working_factors(columns)
        parts = [
            self._neighbours(working_factor(some), columns, leaving, some)
            for leaving, some in in_batches(drops, adds, max(BATCH_COLUMNS, 2 * len(columns)))
        ]
        round = Round.of_parts(parts, drops, adds)
        round.deviance[0] = self.current.deviance
        if self.family.has_dispersion:
            round.deviance[round.rank >= self.capacity] = 0.0
        self.remember(columns, self.current)
        return round

    def _working_factors(self, columns: Columns) -> Callable[[Sequence[Columns]], np.ndarray]:
        """Gives, for some adds, what `factor` would for the least-squares step from the current fit."""
        current = self.current

        @cache
        def wide() -> Residualizer:
            return Residualizer(self.design, columns, *self.problem.working_response(current.eta))

        @np.errstate(all="ignore")
        def factor(adds: Sequence[Columns]) -> np.ndarray:
            if not adds:
                return current.solution.rotated.copy(order="F")
            if self.matrix is None:
                return wide().factor(adds)
            return self.problem.working_triangle(self.part(side_by_side(columns, adds)), current.eta)[0]

        return factor

    def _neighbours(
        self, factor: np.ndarray, columns: Columns, drops: Sequence[Columns], adds: Sequence[Columns]
    ) -> Round:
        used = side_by_side(columns, adds)
        directions = Neighbourhood(factor, self.tolerance, columns, adds).directions(drops)
        if not drops and not adds:
            return Round(columns, drops, adds, directions.ranks, np.array([self.current.deviance]))
        found, deviance = fit_together(
            self.problem, self.part(used).matrix(), directions, self.current.deviance + 0.1
        )
        round = Round(columns, drops, adds, directions.ranks, deviance)
        for i, own in enumerate(round.column_sets()[1:], start=1):
            if np.isfinite(deviance[i]):
                self.starts[frozenset(own)] = (used, found[i])
            elif iterate := self._cold_fit(own):
                deviance[i] = iterate.deviance
                self.remember(own, iterate)
        return round

    def remember(self, columns: Columns, iterate: Iterate) -> None:
        self.starts[frozenset(columns)] = (list(columns), np.nan_to_num(iterate.coefficients))

    def _cold_fit(self, columns: Columns) -> Iterate | None:
        try:
            iterate = self.fit_columns(columns)
        except ModelError:
            return None
        return iterate if iterate.converged else None

    def coefficients(self, round: Round) -> tuple[np.ndarray, np.ndarray]:
        own = self.score(round.columns, round.drops, round.adds)
        place = {column: j for j, column in enumerate(round.used)}
        coefficients = np.zeros((len(own.rank), len(round.used)))
        for row, columns in zip(coefficients, own.column_sets(), strict=True):
            if (known := self.starts.get(frozenset(columns))) is None:
                row[:] = np.nan
            else:
                np.add.at(row, [place[column] for column in known[0]], known[1])
        return own.rank, coefficients

    def estimates(self, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        self.current = self.fit_current(columns)
        return self.current.coefficients, (self.current.solution.root**2).sum(axis=1) * self._dispersion(0)

    def response(self, predictor: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.problem.link.mean(predictor)

    def _scaled(self, deviance: np.ndarray, scale: float) -> np.ndarray:
        """Minus twice the log-likelihood, up to a constant, as R's tables take it."""
        if self.family.distribution.deviance_is_rss and not scale:
            with np.errstate(divide="ignore"):
                return self.count * np.log(deviance / self.count)
        return deviance / self._dispersion(scale)

    def _dispersion(self, scale: float) -> float:
        return scale or (
            estimated_dispersion(self.problem, self.current) if self.family.has_dispersion else 1.0
        )

    def _own_misfit(self, iterate: Iterate) -> float:
        return 2 * (
            self.family.distribution.has_scale - self.problem.log_likelihood(iterate.eta, iterate.deviance)
        )

    def misfit(self, round: Round, scale: float) -> np.ndarray:
        if round.misfit is not None:
            return round.misfit
        if self.family.is_quasi:
            return np.full(len(round.rank), np.nan)
        if scale and self.first:
            # Measured from the first model, so that the values of successive rounds can be compared.
            return self._own_misfit(self.first) + (round.deviance - self.first.deviance) / scale
        scaled = self._scaled(round.deviance, 0)
        return self._own_misfit(self.current) + scaled - scaled[0]

    @cached_property
    def overdispersion(self) -> float:
        """Pearson's estimate from the model with every column, and at least 1."""
        iterate = self._cold_fit(range(self.design.width))
        value = np.nan if iterate is None else estimated_dispersion(self.problem, iterate)
        if np.isnan(value):
            raise ModelError("the largest model gives no estimate of the overdispersion; pass one as scale=")
        return max(value, 1.0)

    def quasi_misfit(self, round: Round, overdispersion: float) -> np.ndarray:
        """The QAIC without its penalty. Counts that are not whole have only a deviance."""
        saturated = self._own_misfit(self.current) - self.current.deviance
        return (round.deviance + (saturated if np.isfinite(saturated) else 0.0)) / overdispersion

    def table(self, round: Round) -> dict[str, list[Cell]]:
        return {"Df": [None, *round.df[1:].tolist()], "Deviance": nan_as_na(round.deviance.tolist())}

    def test(self, round: Round, test: str, scale: float) -> dict[str, list[Cell]]:
        if test == "F":
            if not self.family.has_dispersion and not self.warned_of_f_test:
                self.warned_of_f_test = True
                warn(f"the F test assumes the quasi{self.family.family} family")
            return f_tests(round, self.count)
        plain = self._dispersion(scale) == 1
        if test == "Rao":
            name = "Rao score" if plain else "scaled Rao sc."
            statistic = self._score_statistics(round) / self._dispersion(scale)
        else:
            name = "LRT" if plain else "scaled dev."
            scaled = self._scaled(round.deviance, scale) if round.misfit is None else round.misfit
            statistic = np.maximum((scaled - scaled[0]) * np.sign(round.rank[0] - round.rank), 0)
        p_values = np.where(round.df > 0, special.chdtrc(round.df, statistic), np.nan)
        return {name: [None, *nan_as_na(statistic[1:])], "Pr(>Chi)": nan_as_na(p_values)}

    def _score_statistics(self, round: Round) -> np.ndarray:
        own, *others = round.column_sets()
        current = self.fit_columns(own)
        pairs = [
            (self.fit_columns(each), own) if i < len(round.drops) else (current, each)
            for i, each in enumerate(others)
        ]
        return np.array(
            [np.nan, *(score_statistic(self.problem, small, self.part(large)) for small, large in pairs)]
        )

    def refit(self, call: Call, frame: ModelFrame) -> GeneralizedFit:
        if call.get("start") is not None and frame.terms.terms != self.fit.terms.terms:
            call = without_start(call)
            if self.first_eta is not None:
                call = call.with_arguments({"etastart": self.first_eta})
        return type(self.fit).from_frame(call, frame)
