"""The kernel that follows an elastic-net path, by Newton steps on a growing set of columns.

`z` is columns × rows. The members are the columns that have ever broken their optimality condition; only they
have a Hessian, which is kept for as long as it serves. The strong rule of Tibshirani et al. (2012) names the other
columns to watch, and all are checked before a step of the path is accepted.
"""

import numpy as np

from rstep.numerics.compiled import kernel
from rstep.numerics.penalized.losses import BINOMIAL, GAUSSIAN, POISSON
from rstep.numerics.penalized.matrix_free import minimize_on_rows
from rstep.numerics.penalized.quadratic import (
    HIGH,
    L1,
    L2,
    LOW,
    SUMS_IN_ANY_ORDER,
    add_multiple,
    dot,
    minimize,
    penalty_at,
    pull,
    sweep,
)
from rstep.numerics.penalized.series import exp, log1p

# The Hessian is made anew when a step leaves more than this share of the error.
SLOWEST_RATE = 0.1
LEAST_VARIANCE = 1e-12
# A default path ends as glmnet.control documents: mnlam, devmax and fdev.
FEWEST_STEPS = 5
MOST_EXPLAINED = 0.999


@kernel(fastmath=SUMS_IN_ANY_ORDER)
def standardize(
    x: np.ndarray, rows: np.ndarray, weights: np.ndarray, centres: bool, out: np.ndarray
) -> np.ndarray:
    """Writes these rows of x, which is columns × rows, to `out` with mean square 1, or as 0 where constant.

    Gives each column's mean and variance.
    """
    moments = np.zeros((2, len(x)))
    for j in range(len(x)):
        column = out[j]
        # Measured from its first value, a constant column is exactly 0.
        first = x[j, rows[0]]
        for i in range(len(rows)):
            column[i] = x[j, rows[i]] - first
        mean = dot(column, weights, len(rows))
        variance = 0.0
        for i in range(len(rows)):
            variance += weights[i] * (column[i] - mean) ** 2
        moments[0, j] = first + mean
        moments[1, j] = variance
        shift = mean if centres else -first
        factor = 0.0 if variance == 0 else 1 / np.sqrt(variance + (mean - shift) ** 2)
        for i in range(len(rows)):
            column[i] = (column[i] - shift) * factor
    return moments


@kernel(fastmath={"contract"})
def _linearize(
    family: int, y: np.ndarray, weights: np.ndarray, eta: np.ndarray, residuals: np.ndarray, curve: np.ndarray
) -> None:
    """Writes minus the first derivative of each row's loss, and the second."""
    # Each family has its own loop, which the compiler can then run on several rows at once.
    if family == GAUSSIAN:
        for i in range(len(y)):
            residuals[i] = weights[i] * (y[i] - eta[i])
            curve[i] = weights[i]
    elif family == BINOMIAL:
        for i in range(len(y)):
            mean = 1 / (1 + exp(-eta[i]))
            residuals[i] = weights[i] * (y[i] - mean)
            curve[i] = weights[i] * max(mean * (1 - mean), LEAST_VARIANCE)
    else:
        for i in range(len(y)):
            mean = exp(eta[i])
            residuals[i] = weights[i] * (y[i] - mean)
            curve[i] = weights[i] * max(mean, LEAST_VARIANCE)


@kernel(fastmath={"contract"})
def _loss(family: int, y: np.ndarray, weights: np.ndarray, eta: np.ndarray) -> float:
    """Half the deviance, but for a constant."""
    losses = np.empty(len(y))
    if family == GAUSSIAN:
        for i in range(len(y)):
            losses[i] = (y[i] - eta[i]) ** 2 / 2
    elif family == BINOMIAL:
        for i in range(len(y)):
            losses[i] = max(eta[i], 0.0) + log1p(exp(-abs(eta[i]))) - y[i] * eta[i]
    else:
        for i in range(len(y)):
            losses[i] = exp(eta[i]) - y[i] * eta[i]
    return dot(weights, losses, len(y))


@kernel()
def _enlarged(matrix: np.ndarray, height: int, width: int) -> np.ndarray:
    larger = np.empty((height, width))
    for i in range(len(matrix)):
        for j in range(matrix.shape[1]):
            larger[i, j] = matrix[i, j]
    return larger


@kernel()
def _extend_hessian(
    z: np.ndarray,
    members: np.ndarray,
    roots: np.ndarray,
    weighted: np.ndarray,
    hessian: np.ndarray,
    known: int,
    count: int,
) -> None:
    """Adds the members from `known` to `count`. `roots` are the square roots of the rows' curvatures."""
    for k in range(known, count):
        column = z[members[k]]
        for i in range(len(roots)):
            weighted[k, i] = column[i] * roots[i]
    # Bands of rows leave out most of the upper triangle.
    for start in range(known, count, 32):
        stop = min(start + 32, count)
        band = np.dot(weighted[start:stop], weighted[:stop].T)
        for k in range(start, stop):
            for j in range(k + 1):
                hessian[k, j] = hessian[j, k] = band[k - start, j]


@kernel()
def _move(
    family: int,
    z: np.ndarray,
    members: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    eta: np.ndarray,
    values: np.ndarray,
    proposed: np.ndarray,
    box: np.ndarray,
) -> None:
    """Takes `values` and `eta` to the proposal, or by halves as far as lowers the objective."""
    count = len(members)
    change = np.zeros(len(eta))
    for k in range(count):
        if proposed[k] != values[k]:
            add_multiple(change, proposed[k] - values[k], z[members[k]], len(eta))
    # A count, unlike a maximum, runs on several rows at once.
    far = 0
    for i in range(len(eta)):
        far += abs(change[i]) > 1
    # Over a shorter step the curvature changes too little for Newton's step to overshoot.
    is_long = family != GAUSSIAN and far > 0
    reach = 0.0
    for i in range(len(eta) if is_long else 0):
        reach = max(reach, abs(change[i]))
    before = _loss(family, y, weights, eta) + penalty_at(values, box, count) if is_long else 0.0
    while is_long and 1 < reach < np.inf:
        trial = eta.copy()
        add_multiple(trial, 1.0, change, len(eta))
        if _loss(family, y, weights, trial) + penalty_at(proposed, box, count) <= before:
            break
        reach /= 2
        for i in range(len(eta)):
            change[i] /= 2
        for k in range(count):
            proposed[k] = (proposed[k] + values[k]) / 2
    add_multiple(eta, 1.0, change, len(eta))
    for k in range(count):
        values[k] = proposed[k]


@kernel()
def _has_levelled(family: int, explained: np.ndarray, step: int, least_gain: float) -> bool:
    if step + 1 < FEWEST_STEPS:
        return False
    now = explained[step]
    if now > MOST_EXPLAINED:
        return True
    if family == POISSON:
        return now - explained[step + 1 - FEWEST_STEPS] < 10 * least_gain * now
    return least_gain > 0 and now - explained[step - 1] < least_gain * (now if family == GAUSSIAN else 1.0)


@kernel()
def _describe(box: np.ndarray, k: int, terms: np.ndarray, j: int, penalty: float) -> None:
    box[k, L1] = penalty * terms[j, L1]
    box[k, L2] = penalty * terms[j, L2]
    box[k, LOW] = terms[j, LOW]
    box[k, HIGH] = terms[j, HIGH]


@kernel()
def _bar(forces: np.ndarray, count: int, strongest: float, room: int) -> float:
    """A level below the strongest force that about `room` of the forces pass, found by bisection."""
    low = 0.0
    high = strongest
    for _ in range(12):
        middle = (low + high) / 2
        passing = 0
        for at in range(count):
            passing += forces[at] > middle
        if passing > room:
            low = middle
        else:
            high = middle
    return low


@kernel()
def follow(
    family: int,
    z: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    eta: np.ndarray,
    terms: np.ndarray,
    penalties: np.ndarray,
    tolerance: float,
    most_iterations: int,
    perfect_loss: float,
    null_loss: float,
    least_gain: float,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, int]:
    """Solves for each penalty in turn. `terms` is the box of each column at the penalty 1, and `eta` the offset,
    which is overwritten. A `least_gain` below 0 never ends the path early.

    Gives the members, their coefficients as members × steps, each step's loss, the last residuals, the number
    of iterations and the number of steps that did not converge.
    """
    width, height = z.shape
    members = np.empty(width, np.int64)
    free = np.empty(width, np.int64)
    watched = np.empty(width, np.int64)
    is_member = np.zeros(width, np.bool_)
    gradient = np.zeros(width)
    values = np.zeros(width)
    proposed = np.zeros(width)
    slopes = np.zeros(width)
    forces = np.zeros(width)
    box = np.empty((width + 1, 4))
    residuals = np.empty(height)
    curve = np.empty(height)
    roots = np.empty(height)
    hessian = np.empty((0, 0))
    root = np.empty((0, 0))
    weighted = np.empty((0, 0))
    path = np.empty((0, len(penalties)))
    losses = np.empty(len(penalties))
    explained = np.empty(len(penalties))
    has_lasso = has_ridge = False
    for j in range(width):
        has_lasso |= terms[j, L1] > 0
        has_ridge |= terms[j, L2] > 0
    # A literal 0 would make numba compile each helper a second time.
    count = known = size = iterations = failures = steps = len(path)
    _linearize(family, y, weights, eta, residuals, curve)
    for step in range(len(penalties)):
        penalty = penalties[step]
        strong = 2 * penalty - penalties[max(step - 1, 0)]
        watching = 0
        for j in range(width):
            if not is_member[j] and abs(gradient[j]) > strong * terms[j, L1]:
                watched[watching] = j
                watching += 1
        for k in range(count):
            _describe(box, k, terms, members[k], penalty)
        if has_ridge:
            size = 0
        former = np.inf
        is_solved = False
        for _ in range(most_iterations):
            if stop[0]:
                break
            error = 0.0
            for k in range(count):
                slopes[k] = dot(z[members[k]], residuals, height)
                error = max(error, abs(pull(values[k], slopes[k], box, k)))
            is_slow = error > SLOWEST_RATE * former and error > tolerance
            strongest = 0.0
            for at in range(watching):
                j = watched[at]
                forces[at] = 0.0
                if not is_member[j]:
                    gradient[j] = dot(z[j], residuals, height)
                    _describe(box, width, terms, j, penalty)
                    forces[at] = abs(pull(0.0, gradient[j], box, width))
                    strongest = max(strongest, forces[at])
            if max(error, strongest) <= tolerance:
                watching = 0
                for j in range(width):
                    if not is_member[j]:
                        gradient[j] = dot(z[j], residuals, height)
                        if abs(gradient[j]) > penalty * terms[j, L1]:
                            _describe(box, width, terms, j, penalty)
                            watched[watching] = j
                            forces[watching] = abs(pull(0.0, gradient[j], box, width))
                            strongest = max(strongest, forces[watching])
                            watching += 1
                if strongest <= tolerance:
                    is_solved = True
                    break
            # After a long jump in the penalty, most of the columns that pull will not be needed.
            bar = tolerance
            room = 16 + count // 2
            if watching > room and has_lasso:
                bar = max(bar, _bar(forces, watching, strongest, room))
            for at in range(watching):
                if forces[at] > bar:
                    members[count] = j = watched[at]
                    is_member[j] = True
                    slopes[count] = gradient[j]
                    _describe(box, count, terms, j, penalty)
                    count += 1
            former = max(error, strongest)
            iterations += 1
            in_use = 0
            for k in range(count):
                proposed[k] = values[k]
                in_use += values[k] != 0 or not has_lasso
            enough = max(tolerance / 4, 0.0 if family == GAUSSIAN else former / 100)
            if has_ridge and (in_use > 2 * height + 100 or count > 4 * height + 1000):
                minimize_on_rows(z, members[:count], curve, residuals, proposed, box, enough)
            else:
                if known == 0 or (is_slow and family != GAUSSIAN):
                    known = size = 0
                    for i in range(height):
                        roots[i] = np.sqrt(curve[i])
                if count > len(hessian):
                    capacity = min(width, 2 * count + 64)
                    hessian = _enlarged(hessian, capacity, capacity)
                    root = _enlarged(root, capacity, capacity)
                    weighted = _enlarged(weighted, capacity, height)
                _extend_hessian(z, members, roots, weighted, hessian, known, count)
                known = count
                if size or not has_ridge or not sweep(hessian, proposed, slopes, box, count, enough):
                    size = minimize(hessian, root, free, size, proposed, slopes, box, count, tolerance / 2)
            _move(family, z, members[:count], y, weights, eta, values, proposed, box)
            _linearize(family, y, weights, eta, residuals, curve)
        failures += not is_solved
        if count > len(path):
            earlier = len(path)
            path = _enlarged(path, min(width, 2 * count), len(penalties))
            path[earlier:] = 0.0
        for k in range(count):
            path[k, step] = values[k]
        losses[step] = _loss(family, y, weights, eta)
        explained[step] = (null_loss - losses[step]) / (null_loss - perfect_loss)
        steps += 1
        if least_gain >= 0 and _has_levelled(family, explained, step, least_gain):
            break
    return members[:count], path[:count, :steps], losses[:steps], residuals, iterations, failures
