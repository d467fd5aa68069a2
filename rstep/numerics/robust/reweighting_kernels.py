"""One step of iteratively reweighted least squares with Tukey's bisquare, and the scale that goes with it.

A design is stored by columns, as `z` (columns, rows), so that every inner loop runs along rows.
The kernels here allocate nothing and are compiled without reference counting, which would cost
more than their arithmetic on a hundred rows.
"""

import math
from typing import NamedTuple

import numpy as np

from rstep.numerics.compiled import kernel

arithmetic = kernel(fastmath=True, _nrt=False, no_cpython_wrapper=True)

TILE = 4
ROWS_IN_CACHE = 1024
ALIAS_TOLERANCE = 1e-7
# Against the first column, as a rule the intercept, so that a large common value such as a date's costs no column.
CONSTANT_TOLERANCE = 1e-11
PIVOT_TOLERANCE = 1e-13


class Problem(NamedTuple):
    """A regression on p columns, with its scratch space. P is p + 1 rounded up to whole tiles."""

    z: np.ndarray  # (P, n or more): the columns, then the current residuals in z[p]
    y: np.ndarray  # (n or more,)
    p: int
    weights: np.ndarray  # (n,)
    gram: np.ndarray  # (P, P)
    step: np.ndarray  # (P,)


@arithmetic
def set_residuals(problem: Problem, beta: np.ndarray, n: int) -> None:
    z = problem.z
    y = problem.y
    p = problem.p
    residuals = z[p]
    for i in range(n):
        residuals[i] = y[i]
    j = 0
    while j + 3 <= p:
        u = z[j]
        v = z[j + 1]
        w = z[j + 2]
        a = beta[j]
        b = beta[j + 1]
        c = beta[j + 2]
        for i in range(n):
            residuals[i] -= a * u[i] + b * v[i] + c * w[i]
        j += 3
    while j < p:
        u = z[j]
        a = beta[j]
        for i in range(n):
            residuals[i] -= a * u[i]
        j += 1


@arithmetic
def set_bisquare_weights(problem: Problem, cutoff: float, n: int) -> None:
    residuals = problem.z[problem.p]
    weights = problem.weights
    inverse = 1 / cutoff
    for i in range(n):
        u = residuals[i] * inverse
        t = 1 - u * u if u * u < 1 else 0.0
        weights[i] = t * t


@arithmetic
def solve_cutoff(
    residuals: np.ndarray, n: int, target: float, start: float, floor: float, tol: float
) -> float:
    """The c at which the bisquare losses of residuals / c sum to `target`; `floor` for an exact fit.

    This is the M-scale times its tuning constant. Newton's method, kept inside a bracket.
    """
    missed = 0
    for i in range(n):
        missed += abs(residuals[i]) > floor
    if missed <= target:
        return floor
    low = 0.0
    high = 1e300
    cutoff = start
    for _ in range(1000):
        inverse = 1 / cutoff
        kept = 0.0
        slope = 0.0
        for i in range(n):
            u = residuals[i] * inverse
            t = 1 - u * u if u * u < 1 else 0.0
            kept += t * t * t
            slope += t * t * (1 - t)
        excess = n - kept - target
        if excess > 0:
            low = cutoff
        else:
            high = cutoff
        change = excess / (6 * slope) if slope > 1e-9 else 3.0 if excess > 1e-9 else -3.0
        if abs(change) < tol or high - low < tol * tol * cutoff:
            return cutoff * (1 + change) if abs(change) < tol else cutoff
        cutoff = cutoff * (1 + min(change, 3.0)) if change > 0 else cutoff / (1 + min(-change, 3.0))
        if not low < cutoff < high:
            cutoff = (low + high) / 2
    return cutoff


@arithmetic
def _add_tile(
    z: np.ndarray, weights: np.ndarray, first: int, last: int, j: int, k: int, gram: np.ndarray
) -> None:
    """Add rows first..last to a 4 × 4 tile of Z'WZ. The sixteen sums stay in registers."""
    w = weights[first:last]
    a0, a1, a2, a3 = z[j][first:], z[j + 1][first:], z[j + 2][first:], z[j + 3][first:]
    b0, b1, b2, b3 = z[k][first:], z[k + 1][first:], z[k + 2][first:], z[k + 3][first:]
    s00 = s01 = s02 = s03 = s10 = s11 = s12 = s13 = s20 = s21 = s22 = s23 = s30 = s31 = s32 = s33 = 0.0
    for i in range(len(w)):
        u0, u1, u2, u3 = w[i] * a0[i], w[i] * a1[i], w[i] * a2[i], w[i] * a3[i]
        v0, v1, v2, v3 = b0[i], b1[i], b2[i], b3[i]
        s00, s01, s02, s03 = s00 + u0 * v0, s01 + u0 * v1, s02 + u0 * v2, s03 + u0 * v3
        s10, s11, s12, s13 = s10 + u1 * v0, s11 + u1 * v1, s12 + u1 * v2, s13 + u1 * v3
        s20, s21, s22, s23 = s20 + u2 * v0, s21 + u2 * v1, s22 + u2 * v2, s23 + u2 * v3
        s30, s31, s32, s33 = s30 + u3 * v0, s31 + u3 * v1, s32 + u3 * v2, s33 + u3 * v3
    sums = (s00, s01, s02, s03, s10, s11, s12, s13, s20, s21, s22, s23, s30, s31, s32, s33)
    for t in range(TILE * TILE):
        row = j + t // TILE
        column = k + t % TILE
        gram[row, column] = sums[t] + (gram[row, column] if first else 0.0)


@arithmetic
def _add_corner(z: np.ndarray, weights: np.ndarray, first: int, last: int, j: int, gram: np.ndarray) -> None:
    """The same for a tile on the diagonal, of which only the lower triangle is read."""
    w = weights[first:last]
    a0, a1, a2, a3 = z[j][first:], z[j + 1][first:], z[j + 2][first:], z[j + 3][first:]
    s00 = s10 = s11 = s20 = s21 = s22 = s30 = s31 = s32 = s33 = 0.0
    for i in range(len(w)):
        v0, v1, v2, v3 = a0[i], a1[i], a2[i], a3[i]
        u0, u1, u2, u3 = w[i] * v0, w[i] * v1, w[i] * v2, w[i] * v3
        s00 += u0 * v0
        s10, s11 = s10 + u1 * v0, s11 + u1 * v1
        s20, s21, s22 = s20 + u2 * v0, s21 + u2 * v1, s22 + u2 * v2
        s30, s31, s32, s33 = s30 + u3 * v0, s31 + u3 * v1, s32 + u3 * v2, s33 + u3 * v3
    sums = (s00, s10, s11, s20, s21, s22, s30, s31, s32, s33)
    t = 0
    for row in range(TILE):
        for column in range(row + 1):
            gram[j + row, j + column] = sums[t] + (gram[j + row, j + column] if first else 0.0)
            t += 1


@arithmetic
def take_step(problem: Problem, beta: np.ndarray, n: int, stretch: float) -> float:
    """Move `beta` by `stretch` times the weighted fit to its residuals; returns that fit's length.

    Fitting residuals makes each step refine the last, so that Z'WZ only needs to be roughly right.
    A direction in which no row has weight, such as a level whose rows are all rejected, stays put.
    """
    p = problem.p
    gram = problem.gram
    step = problem.step
    for first in range(0, n, ROWS_IN_CACHE):
        last = min(first + ROWS_IN_CACHE, n)
        for j in range(0, p + 1, TILE):
            for k in range(0, j, TILE):
                _add_tile(problem.z, problem.weights, first, last, j, k, gram)
            _add_corner(problem.z, problem.weights, first, last, j, gram)
    # LDL': L goes below the diagonal, LD above it. Row p of L is then the half-solved right side.
    for j in range(p):
        pivot = gram[j, j]
        for k in range(j):
            pivot -= gram[j, k] * gram[k, j]
        inverse = 1 / pivot if pivot > PIVOT_TOLERANCE * gram[j, j] else 0.0
        for i in range(j + 1, p + 1):
            value = gram[i, j]
            for k in range(j):
                value -= gram[i, k] * gram[k, j]
            gram[j, i] = value
            gram[i, j] = value * inverse
    length = 0.0
    for back in range(p):
        j = p - 1 - back
        value = gram[p, j]
        for i in range(j + 1, p):
            value -= gram[i, j] * step[i]
        step[j] = value
        beta[j] += stretch * value
        length += value * value
    return math.sqrt(length)


@kernel(fastmath=True, _nrt=False)
def orthonormalize(
    x: np.ndarray, used: np.ndarray, weights: np.ndarray, z: np.ndarray, back: np.ndarray
) -> int:
    """Fill `z` with a basis of the `used` columns of `x` (q, rows), and return its size.

    The basis is orthonormal under `weights`, which cover the first rows only; the others are carried along.
    A column that depends on earlier ones is left out. z[j] = back[j] @ x.
    """
    p = 0
    for column in range(len(used)):
        if not used[column]:
            continue
        new = z[p]
        before = 0.0
        after = 0.0
        for i in range(len(new)):
            new[i] = x[column, i]
        for k in range(len(used)):
            back[p, k] = k == column
        for i in range(len(weights)):
            before += weights[i] * new[i] * new[i]
        least = CONSTANT_TOLERANCE**2 * before
        for j in range(p):
            old = z[j]
            overlap = 0.0
            for i in range(len(weights)):
                overlap += weights[i] * old[i] * new[i]
            for i in range(len(new)):
                new[i] -= overlap * old[i]
            for k in range(len(used)):
                back[p, k] -= overlap * back[j, k]
            if j == 0:
                before = 0.0
                for i in range(len(weights)):
                    before += weights[i] * new[i] * new[i]
        for i in range(len(weights)):
            after += weights[i] * new[i] * new[i]
        if after > max(ALIAS_TOLERANCE**2 * before, least):
            inverse = 1 / math.sqrt(after)
            for i in range(len(new)):
                new[i] *= inverse
            for k in range(len(used)):
                back[p, k] *= inverse
            p += 1
    return p
