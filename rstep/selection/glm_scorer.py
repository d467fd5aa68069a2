"""Scores generalized linear models from one design matrix, with warm starts."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from rstep.display.numbers import Cell, nan_as_na
from rstep.errors import ModelError, warn
from rstep.formula.design import Design
from rstep.formula.frame import ModelFrame
from rstep.models.call import Call
from rstep.models.generalized import GeneralizedFit, estimated_dispersion, problem_of, without_start
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.irls import Iterate, irls, score_statistic
from rstep.numerics.least_squares import column_norms
from rstep.numerics.neighbour_fits import fit_together
from rstep.numerics.slabs import SomeColumns
from rstep.numerics.updates import Neighbourhood
from rstep.selection.lm_scorer import f_tests
from rstep.selection.scope import Columns
from rstep.selection.scorer import Round, scorer_for


class GeneralizedScorer:
    """`current` is the fit of the model last scored, and `starts` holds coefficients for its neighbours."""

    tests: tuple[str, ...] = ("none", "Rao", "LRT", "Chisq", "F")

    def __init__(self, fit: GeneralizedFit, design: Design) -> None:
        self.fit, self.design, self.family = fit, design, fit.family
        same_rows = design.frame.rows is fit.frame.rows
        self.problem = fit.problem if same_rows else problem_of(fit.call, design.frame)
        self.count = int(np.count_nonzero(self.problem.weights))
        self.matrix = design.matrix()
        self.starts: dict[frozenset[int], np.ndarray] = {}
        # Where the user had to supply a start, a cold one may be invalid.
        self.first_eta = fit.iterate.eta if same_rows and fit.call.get("start") is not None else None
        self.warned_of_f_test = False
        self.current: Iterate

    def part(self, columns: Columns) -> SomeColumns:
        return SomeColumns(self.matrix, columns, self.design.has_intercept)

    def fit_columns(self, columns: Columns, start: np.ndarray | None = None) -> Iterate:
        """The fit from `start`, which has a value for every column of the design; or else from a cold start."""
        if start is None:
            return irls(self.problem, self.part(columns), self.first_eta)
        # Through the predictor, since an aliased column that has left may still carry a coefficient.
        return irls(self.problem, self.part(columns), self.matrix @ start + self.problem.offset)

    @one_blas_thread
    def score(self, columns: Columns, drops: Sequence[Columns], adds: Sequence[Columns]) -> Round:
        # R's estimate of a dispersion depends on where a cold start stops.
        self.current = self.fit_columns(
            columns, None if self.family.has_dispersion else self.starts.get(frozenset(columns))
        )
        used = list(dict.fromkeys([*columns, *(column for group in adds for column in group)]))
        place = {column: j for j, column in enumerate(used)}
        with np.errstate(all="ignore"):
            factor = (
                self.problem.working_triangle(self.part(used), self.current.eta)[0]
                if adds
                else self.current.solution.rotated
            )
        local_drops, local_adds = (
            [[place[column] for column in group] for group in groups] for groups in (drops, adds)
        )
        around = Neighbourhood(
            factor, self.problem.tolerance * column_norms(factor), range(len(columns)), local_adds
        )
        directions = around.directions(local_drops)
        found, deviance = fit_together(
            self.problem, self.part(used).matrix(), directions, self.current.deviance + 0.1
        )
        coefficients = np.zeros((len(found), self.design.width))
        coefficients[:, used] = found
        round = Round(columns, drops, adds, directions.uses.sum(axis=0).astype(np.intp), deviance)
        sets = round.column_sets()
        self.starts = {frozenset(sets[i]): coefficients[i] for i in np.flatnonzero(np.isfinite(deviance))}
        deviance[0] = self.current.deviance
        for i in np.flatnonzero(np.isnan(deviance)):
            deviance[i] = self._cold_deviance(sets[i])
        if self.family.has_dispersion:
            deviance[round.rank >= self.count] = 0.0
        return round

    def _cold_deviance(self, columns: Columns) -> float:
        try:
            iterate = self.fit_columns(columns)
        except ModelError:
            return np.nan
        return iterate.deviance if iterate.converged else np.nan

    def _scaled(self, deviance: np.ndarray, scale: float) -> np.ndarray:
        """Minus twice the log-likelihood, up to a constant, as R's tables take it."""
        if self.family.family == "gaussian" and not scale:
            with np.errstate(divide="ignore"):
                return self.count * np.log(deviance / self.count)
        return deviance / self._dispersion(scale)

    def _dispersion(self, scale: float) -> float:
        return scale or (
            estimated_dispersion(self.problem, self.current) if self.family.has_dispersion else 1.0
        )

    def aic(self, round: Round, k: float, scale: float) -> np.ndarray:
        if self.family.is_quasi:
            return np.full(len(round.rank), np.nan)
        own = 2 * (
            self.family.has_dispersion - self.problem.log_likelihood(self.current.eta, self.current.deviance)
        )
        scaled = self._scaled(round.deviance, scale)
        return own + scaled - scaled[0] + k * round.rank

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
            name, scaled = "LRT" if plain else "scaled dev.", self._scaled(round.deviance, scale)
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
        return GeneralizedFit.from_frame(call, frame)


scorer_for.register(GeneralizedFit, GeneralizedScorer)
