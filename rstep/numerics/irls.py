"""Generalized linear models by iteratively reweighted least squares."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from rstep.errors import ModelError
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import Solution, solve, triangle
from rstep.numerics.links import LINKS, Link
from rstep.numerics.slabs import SlabMatrix

TINY = 1e-300
HALVINGS = 50


class Distribution(NamedTuple):
    """A mean lies strictly between `low` and `high`. Under the canonical link, the slope of the mean is
    `canonical_slope` times the variance."""

    variance: Callable[[np.ndarray], np.ndarray]
    unit_deviance: Callable[[np.ndarray, np.ndarray], np.ndarray]
    low: float
    high: float
    canonical_link: str
    canonical_slope: float = 1.0


def _y_log_ratio(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    return y * np.log(np.maximum(y, TINY) / mu)


DISTRIBUTIONS = {
    "gaussian": Distribution(np.ones_like, lambda y, mu: (y - mu) ** 2, -math.inf, math.inf, "identity"),
    "binomial": Distribution(
        lambda mu: mu * (1 - mu),
        lambda y, mu: 2 * (_y_log_ratio(y, mu) + _y_log_ratio(1 - y, 1 - mu)),
        0,
        1,
        "logit",
    ),
    "poisson": Distribution(
        np.asarray, lambda y, mu: 2 * (_y_log_ratio(y, mu) - (y - mu)), 0, math.inf, "log"
    ),
    "Gamma": Distribution(
        np.square, lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)), 0, math.inf, "inverse", -1
    ),
    "inverse.gaussian": Distribution(
        lambda mu: mu**3, lambda y, mu: (y - mu) ** 2 / (y * mu**2), 0, math.inf, "1/mu^2", -0.5
    ),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """All of a GLM but its design. A binomial `y` is a share of `trials`, which are part of the `weights`."""

    distribution_name: str
    link_name: str
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    trials: np.ndarray | None = None
    epsilon: float = 1e-8
    maxit: int = 25

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS[self.distribution_name]

    @property
    def link(self) -> Link:
        return LINKS[self.link_name]

    @property
    def tolerance(self) -> float:
        return min(1e-7, self.epsilon / 1000)

    def usual_start(self) -> np.ndarray:
        """The means that a cold start begins from."""
        if self.distribution_name == "binomial":
            size = self.weights if self.trials is None else self.trials
            return (size * self.y + 0.5) / (size + 1)
        return self.y + 0.1 * (self.distribution_name == "poisson")

    def is_valid(self, eta: np.ndarray, mu: np.ndarray) -> np.ndarray:
        inside = (mu > self.distribution.low) & (mu < self.distribution.high)
        return inside & (eta > 0) if self.link.positive else inside

    def deviances(self, eta: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """The deviance over `rows` for each row of `eta`; NaN where a mean is out of range."""
        mu = self.link.mean(eta)
        terms, valid = self.distribution.unit_deviance(self.y[rows], mu), self.is_valid(eta, mu)
        if not valid.all():
            # Rows of weight zero are only predicted, so they cannot spoil a fit.
            terms = np.where(valid, terms, np.where(self.weights[rows] > 0, np.nan, 0.0))
        return terms @ self.weights[rows]

    def scores(self, eta: np.ndarray, rows: slice) -> np.ndarray:
        """The derivatives of minus half the deviance by `eta`."""
        mu, law = self.link.mean(eta), self.distribution
        if self.link_name != law.canonical_link:
            return (self.y[rows] - mu) * self.link.slope(eta) / law.variance(mu) * self.weights[rows]
        mu -= self.y[rows]
        mu *= -law.canonical_slope * self.weights[rows]
        return mu

    def linearized(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The working residuals and the working weights."""
        mu, slope = self.link.mean(eta), self.link.slope(eta)
        return (self.y - mu) / slope, np.where(
            self.weights > 0, self.weights * slope**2 / self.distribution.variance(mu), 0
        )

    def working_triangle(self, matrix: SlabMatrix, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The triangle of the least-squares step from `eta`, and its weights."""
        residuals, weights = self.linearized(eta)
        target = np.where(weights > 0, eta - self.offset + residuals, 0.0)
        return triangle(matrix.slabs(target), weights, matrix.has_intercept), weights

    def log_likelihood(self, eta: np.ndarray, deviance: float) -> float:
        """With the dispersion, where there is one, estimated as R's AIC estimates it."""
        used = self.weights > 0
        y, mu, weights = self.y[used], self.link.mean(eta[used]), self.weights[used]
        total = weights.sum()
        with np.errstate(divide="ignore", invalid="ignore"):
            match self.distribution_name:
                case "gaussian":
                    spread = np.log(2 * np.pi * deviance / len(y))
                    return float(np.log(weights).sum() - len(y) * (spread + 1)) / 2
                case "binomial":
                    size = (
                        self.trials[used] if self.trials is not None and (self.trials > 1).any() else weights
                    )
                    n, hits = np.round(size), np.round(size * y)
                    terms = hits * np.log(mu) + (n - hits) * np.log1p(-mu)
                    if (n > 1).any():
                        terms -= np.log(n + 1) + special.betaln(hits + 1, n - hits + 1)
                    return float(terms @ (weights / size))
                case "poisson":
                    if np.abs(y - np.round(y)).max() > 1e-7:
                        return -math.inf
                    return float((y * np.log(mu) - mu - special.gammaln(y + 1)) @ weights)
                case "Gamma":
                    shape = total / np.float64(deviance)
                    return float(
                        (shape * (np.log(shape * y / mu) - y / mu) - np.log(y) - special.gammaln(shape))
                        @ weights
                    )
            return -float(total * (1 + np.log(2 * np.pi * deviance / total)) + 3 * np.log(y) @ weights) / 2


@dataclass(frozen=True, eq=False)
class Iterate:
    """Where the iteration stopped. `solution` and `weights` are those of its last least-squares step.

    It `ran_away` if it ended far above a deviance that it had reached; if `damped`, no step could raise that.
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


@one_blas_thread
def irls(
    problem: Problem, matrix: SlabMatrix, eta: np.ndarray | None = None, start: np.ndarray | None = None
) -> Iterate:
    """Iterates from the predictor `eta`, from the coefficients `start`, or else from the usual means.

    The full steps that R takes can overshoot for good. The iteration is then run again with shorter ones.
    """
    with np.errstate(all="ignore"):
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
    deviance, at_boundary = float(problem.deviances(eta)), False
    if not math.isfinite(deviance):
        raise ModelError("the starting values give means outside the family's range; pass others as start=")
    least = math.inf
    for iteration in range(1, problem.maxit + 1):
        factor, weights = problem.working_triangle(matrix, eta)
        solution = solve(factor, problem.tolerance)
        coefficients, old_deviance = (
            np.where(np.isnan(solution.coefficients), 0.0, solution.coefficients),
            deviance,
        )
        for _ in range(HALVINGS):
            eta = matrix.times(coefficients) + problem.offset
            deviance = float(problem.deviances(eta))
            if previous is None or (math.isfinite(deviance) and not (damped and deviance > least)):
                break
            coefficients, at_boundary = (
                (coefficients + previous) / 2,
                at_boundary or not math.isfinite(deviance),
            )
        if not math.isfinite(deviance):
            raise ModelError(
                f"the {problem.link_name} link led to means outside the family's range; "
                "pass coefficients that give valid means as start=, or use another link"
            )
        least, previous = min(least, deviance), coefficients
        converged = not matrix.width or abs(deviance - old_deviance) / (abs(deviance) + 0.1) < problem.epsilon
        if converged or iteration == problem.maxit:
            break
    coefficients[np.isnan(solution.coefficients)] = np.nan
    coefficients.flags.writeable = False
    steps, ran_away = iteration * bool(matrix.width), deviance > 1.1 * least + 0.1
    return Iterate(
        coefficients, eta, deviance, solution, weights, steps, converged, at_boundary, ran_away, damped
    )


def score_statistic(problem: Problem, smaller: Iterate, larger: SlabMatrix) -> float:
    """Rao's statistic: what the `larger` design explains of the working residuals of the `smaller` fit."""
    residuals, _ = problem.linearized(smaller.eta)
    effects = solve(triangle(larger.slabs(residuals), smaller.weights, larger.has_intercept)).effects
    return float(np.sum(effects[int(larger.has_intercept) :] ** 2))
