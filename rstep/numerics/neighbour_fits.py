"""Fits all the neighbours of a GLM together, from the current fit and with its curvature.

A reweighted least-squares step costs n p² for each model. Here a step is two matrix products for all models
at once: quasi-Newton (L-BFGS), preconditioned by each model's information matrix at the current weights.
"""

import numpy as np

from rstep.numerics.irls import Problem
from rstep.numerics.slabs import row_ranges
from rstep.numerics.updates import Directions

MOST_STEPS = 14
# A model has converged when a further step would gain less than this share of the deviance.
GAIN = 1e-11
# In units of the linear predictor.
LONG_STEP = 2.0


def fit_together(
    problem: Problem, matrix: np.ndarray, directions: Directions, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients (models × columns of `matrix`) and deviances, which are NaN for models that did not settle.

    `scale` is the size of a deviance.
    """
    loadings = directions.loadings
    uses = directions.uses.T
    coefficients = directions.coefficients
    ranges = row_ranges(len(matrix), 2 * len(uses))

    def predictors(models: np.ndarray, rows: slice) -> np.ndarray:
        eta = coefficients[models] @ matrix[rows].T
        eta += problem.offset[rows]
        return eta

    def precondition(gradient: np.ndarray, models: np.ndarray) -> np.ndarray:
        return (gradient @ loadings * uses[models]) @ loadings.T

    active = np.arange(len(uses))
    settled = np.zeros(len(uses), dtype=bool)
    last_step = np.zeros(coefficients.shape)
    # These have a row for each active model. `plain` is the step by the given curvature alone.
    gradient, plain, step = np.zeros((3, *coefficients.shape))
    history: list[tuple[np.ndarray, ...]] = []
    with np.errstate(all="ignore"):
        for count in range(MOST_STEPS):
            former_gradient = gradient
            former_plain = plain
            gradient = np.zeros(step.shape)
            for rows in ranges:
                gradient += problem.scores(predictors(active, rows), rows) @ matrix[rows]
            plain = precondition(gradient, active)
            if count:
                change = former_gradient - gradient
                history.append((step, change, _dots(step, change)))
                stretch = history[-1][2] / _dots(change, former_plain - plain)
                step = gradient.copy()
                shares = []
                for moved, change, curvature in reversed(history):
                    shares.append(_dots(moved, step) / curvature)
                    step -= shares[-1] * change
                step = stretch * precondition(step, active)
                for (moved, change, curvature), share in zip(history, reversed(shares), strict=True):
                    step += (share - _dots(change, step) / curvature) * moved
            else:
                step = plain
            coefficients[active] += step
            gain = _dots(step, gradient)[:, 0]
            # After an overshoot the learned curvature can be far too large, so the given one must agree.
            is_settled = (np.abs(gain) < GAIN * scale) & (_dots(plain, gradient)[:, 0] < 100 * GAIN * scale)
            settled[active] = is_settled
            last_step[active[is_settled]] = step[is_settled]
            goes_on = ~is_settled & (gain > 0)
            if not goes_on.any():
                break
            if not goes_on.all():
                active, gradient, plain, step = (each[goes_on] for each in (active, gradient, plain, step))
                history = [tuple(each[goes_on] for each in entry) for entry in history]
        deviances = np.full(len(uses), np.nan)
        done = np.flatnonzero(settled)
        # Under separation the curvature vanishes, and a step that promises nothing can be long enough to do harm.
        is_long = np.abs(last_step[done] @ matrix[ranges[0]].T).max(axis=1) > LONG_STEP
        coefficients[done[is_long]] -= last_step[done[is_long]]
        deviances[done] = sum(problem.deviances(predictors(done, rows), rows) for rows in ranges)
    return coefficients, deviances


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)[:, None]
