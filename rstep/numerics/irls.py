"""Generalized linear models by iteratively reweighted least squares."""

import math
from dataclasses import dataclass

import numpy as np

from rstep.errors import ModelError
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.exponential_families import Distribution, Sample
from rstep.numerics.least_squares import Solution, solve, solve_triangle, triangle
from rstep.numerics.links import Link
from rstep.numerics.slabs import SlabMatrix

HALVINGS = 50


class OutOfRange(ModelError):
    """No coefficients were found whose means the family allows."""


@dataclass(frozen=True, eq=False)
class Problem:
    """All of a GLM but its design. A binomial `y` is a share of `trials`, which are part of the `weights`."""

    distribution: Distribution
    link: Link
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    trials: np.ndarray | None = None
    epsilon: float = 1e-8
    maxit: int = 25

    @property
    def tolerance(self) -> float:
        return min(1e-7, self.epsilon / 1000)

    def usual_start(self) -> np.ndarray:
        """The means that a cold start begins from."""
        return self.distribution.first_means(Sample(self.y, self.weights, self.trials))

    def is_valid(self, eta: np.ndarray, mu: np.ndarray) -> np.ndarray:
        inside = (mu > self.distribution.low) & (mu < self.distribution.high)
        return inside & (eta > 0) if self.link.positive else inside

    def deviances(self, eta: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """The deviance over `rows` for each row of `eta`; NaN where a mean is out of range."""
        return self.deviances_at(eta, self.link.mean(eta), rows)

    def deviances_at(self, eta: np.ndarray, mu: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        terms = self.distribution.unit_deviance(self.y[rows], mu)
        valid = self.is_valid(eta, mu)
        if not valid.all():
            # Rows of weight zero are only predicted, so they cannot spoil a fit.
            terms = np.where(valid, terms, np.where(self.weights[rows] > 0, np.nan, 0.0))
        return terms @ self.weights[rows]

    def scores(self, eta: np.ndarray, rows: slice) -> np.ndarray:
        """The derivatives of minus half the deviance by `eta`."""
        mu = self.link.mean(eta)
        law = self.distribution
        if self.link.name != law.canonical_link:
            return (self.y[rows] - mu) * self.link.slope(eta) / law.variance(mu) * self.weights[rows]
        mu -= self.y[rows]
        mu *= -law.canonical_slope * self.weights[rows]
        return mu

    def linearized(self, eta: np.ndarray, mu: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The working residuals and the working weights. `mu` has the means, if they are at hand."""
        mu = self.link.mean(eta) if mu is None else mu
        slope = self.link.slope(eta)
        weights = self.weights * slope**2 / self.distribution.variance(mu)
        return (self.y - mu) / slope, np.where(self.weights > 0, weights, 0)

    def working_response(
        self, eta: np.ndarray, mu: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The response and the weights of the least-squares step from `eta`."""
        residuals, weights = self.linearized(eta, mu)
        return np.where(weights > 0, eta - self.offset + residuals, 0.0), weights

    def working_triangle(
        self, matrix: SlabMatrix, eta: np.ndarray, mu: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The triangle of that step, and its weights."""
        target, weights = self.working_response(eta, mu)
        return triangle(matrix.slabs(target), weights, matrix.has_intercept), weights

    def log_likelihood(self, eta: np.ndarray, deviance: float) -> float:
        """With the dispersion, where there is one, estimated as R's AIC estimates it."""
        used = self.weights > 0
        sample = Sample(self.y[used], self.weights[used], None if self.trials is None else self.trials[used])
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.distribution.log_likelihood(sample, self.link.mean(eta[used]), deviance)


@dataclass(frozen=True, eq=False)
class Iterate:
    """Where the iteration stopped. `solution` and `weights` are those of its last least-squares step.

    It `ran_away` if it ended far above a deviance that it had reached; if `damped`, no step could raise that.
    `history` has the deviance after each step, and `former_eta` the predictor from which the last was taken.
    """

    coefficients: np.ndarray
    eta: np.ndarray
    deviance: float
    solution: Solution
    weights: np.ndarray
    iterations: int
    converged: bool
    at_boundary: bool
    ran_away: bool
    damped: bool
    history: tuple[float, ...]
    former_eta: np.ndarray


def irls(
    problem: Problem, matrix: SlabMatrix, eta: np.ndarray | None = None, start: np.ndarray | None = None
) -> Iterate:
    """Iterates from the predictor `eta`, from the coefficients `start`, or else from the usual means.

    The full steps that R takes can overshoot for good. The iteration is then run again with shorter ones.
    """
    with one_blas_thread.for_cells(matrix.height * matrix.width), np.errstate(all="ignore"):
        if eta is None:
            eta = (
                problem.link.predictor(problem.usual_start())
                if start is None
                else matrix.times(start) + problem.offset
            )
        iterate = _iterate(problem, matrix, eta, start, damped=False)
        return _iterate(problem, matrix, eta, start, damped=True) if iterate.ran_away else iterate


def _iterate(
    problem: Problem, matrix: SlabMatrix, eta: np.ndarray, previous: np.ndarray | None, damped: bool
) -> Iterate:
    mu = problem.link.mean(eta)
    deviance = float(problem.deviances_at(eta, mu))
    at_boundary = False
    if not math.isfinite(deviance):
        raise OutOfRange("the starting values give means outside the family's range; pass others as start=")
    least = math.inf
    history = []
    for iteration in range(1, problem.maxit + 1):
        former_eta = eta
        factor, weights = problem.working_triangle(matrix, eta, mu)
        solution = solve_triangle(factor, problem.tolerance)
        coefficients = np.where(np.isnan(solution.coefficients), 0.0, solution.coefficients)
        old_deviance = deviance
        for _ in range(HALVINGS):
            eta = matrix.times(coefficients) + problem.offset
            mu = problem.link.mean(eta)
            deviance = float(problem.deviances_at(eta, mu))
            if previous is None or (math.isfinite(deviance) and not (damped and deviance > least)):
                break
            coefficients = (coefficients + previous) / 2
            at_boundary = at_boundary or not math.isfinite(deviance)
        if not math.isfinite(deviance):
            raise OutOfRange(
                f"the {problem.link.name} link led to means outside the family's range; "
                "pass coefficients that give valid means as start=, or use another link"
            )
        least = min(least, deviance)
        previous = coefficients
        history.append(deviance)
        converged = not matrix.width or abs(deviance - old_deviance) / (abs(deviance) + 0.1) < problem.epsilon
        if converged or iteration == problem.maxit:
            break
    coefficients[np.isnan(solution.coefficients)] = np.nan
    coefficients.flags.writeable = False
    steps = iteration if matrix.width else 0
    ran_away = deviance > 1.1 * least + 0.1
    return Iterate(
        coefficients=coefficients,
        eta=eta,
        deviance=deviance,
        solution=solution,
        weights=weights,
        iterations=steps,
        converged=converged,
        at_boundary=at_boundary,
        ran_away=ran_away,
        damped=damped,
        history=tuple(history),
        former_eta=former_eta,
    )


def score_statistic(problem: Problem, smaller: Iterate, larger: SlabMatrix, centred: bool = True) -> float:
    """Rao's statistic: what the `larger` design explains of the working residuals of the `smaller` fit.

    With `centred`, that fit has the intercept too, which therefore explains nothing.
    """
    residuals, _ = problem.linearized(smaller.eta)
    effects = solve(triangle(larger.slabs(residuals), smaller.weights, larger.has_intercept)).effects
    return float(np.sum(effects[int(centred and larger.has_intercept) :] ** 2))
