"""The cubic smoothing spline as a ridge regression on B-splines (Hastie and Tibshirani 1990, chapter 2)."""

import math
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from rstep.numerics.interpolation import Cubics

# R's results follow from this value for the integral of t² over (0, 1) in the penalty.
THIRD = 0.333
BANDS = 4
# The ten pairs among the four B-splines that are alive between two knots.
LATER, EARLIER = np.tril_indices(BANDS)
APART = LATER - EARLIER
# Cell (j + d, j) of an inverse needs the factor's cell (j + k, j) times its own cell (j + d, j + k).
DEPTHS, FACTORS = np.divmod(np.arange(12), 3) + np.array([[0], [1]])
REACHES = BANDS * np.minimum(DEPTHS, FACTORS) + abs(DEPTHS - FACTORS) - DEPTHS


def knot_count(distinct: int) -> int:
    """As R's: all of under 50 points, then geometrically up to 100 of 200, 140 of 800 and 200 of 3,200."""
    if distinct < 50:
        return distinct
    if distinct >= 3200:
        return int(200 + (distinct - 3200) ** 0.2)
    return int(2 ** np.interp(distinct, [50, 200, 800, 3200], [math.log2(k) for k in (50, 100, 140, 200)]))


def _basis(knots: np.ndarray, x: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """The four B-splines that are alive at each x, as rows, by de Boor's recurrence."""
    near = knots[pieces + np.arange(1, 7)[:, None]]
    behind = x - near[:3]
    ahead = near[3:] - x
    values = np.ones((1, len(x)))
    for degree in (1, 2, 3):
        shares = values / (ahead[:degree] + behind[-degree:])
        values = np.zeros((degree + 1, len(x)))
        values[:-1] = shares * ahead[:degree]
        values[1:] += shares * behind[-degree:]
    return values


def _bands(products: np.ndarray) -> np.ndarray:
    """From a value for each pair and piece, the lower diagonals of their sum, as LAPACK stores them."""
    size = products.shape[1] + 3
    cells = (APART * size + EARLIER)[:, None] + np.arange(size - 3)
    return np.bincount(cells.ravel(), products.ravel(), BANDS * size).reshape(BANDS, size)


def _end_bends(knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second derivatives of each piece's four B-splines, at its start and at its end."""
    first = 3 / (knots[4:-1] - knots[1:-4])
    second = 2 / (knots[4:-2] - knots[2:-4])
    at_knots = second * np.array([first[:-1], -first[:-1] - first[1:], first[1:]])
    start, end = np.zeros((2, BANDS, len(second) - 1))
    start[:-1] = at_knots[:, :-1]
    end[1:] = at_knots[:, 1:]
    return start, end


def _inverse_bands(root: np.ndarray) -> np.ndarray:
    """The same diagonals of the inverse, from a banded Cholesky factor (Hutchinson and de Hoog 1985).

    With the cells (j + d, j) numbered 4j + d, their recurrence is itself a banded triangular system.
    """
    size = root.shape[1]
    system = np.zeros((size, BANDS, 10))
    system[:, DEPTHS, REACHES] = (root[FACTORS] / root[0]).T
    pivots = np.zeros((size, BANDS))
    pivots[:, 0] = root[0] ** -2
    cells = lapack.dtbtrs(system.reshape(-1, 10).T, pivots.reshape(-1, 1), uplo="L", trans="T", diag="U")[0]
    return cells.reshape(size, BANDS).T


class Problem:
    """Distinct increasing x from 0 to 1, their responses and weights, and the rows that are knots, with both ends."""

    def __init__(self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, knot_rows: np.ndarray) -> None:
        self.knots = x[knot_rows]
        self.weights = weights
        self.knot_rows = knot_rows
        self.counts = knot_rows[1:] - knot_rows[:-1]
        self.counts[-1] += 1
        pieces = np.arange(len(self.counts))
        self.alive = pieces + np.arange(BANDS)[:, None]
        padded = np.concatenate([[0, 0, 0], self.knots, [1, 1, 1]])
        self.basis = _basis(padded, x, pieces.repeat(self.counts))
        weighted = self.basis * weights
        self.gram = _bands(np.add.reduceat(weighted[LATER] * self.basis[EARLIER], knot_rows[:-1], axis=1))
        moments = np.add.reduceat(weighted * y, knot_rows[:-1], axis=1)
        self.moments = np.bincount(self.alive.ravel(), moments.ravel())
        # The second derivative is linear between knots.
        start, end = self.bends = _end_bends(padded)
        rise = end - start
        mixed = start[LATER] * rise[EARLIER] + rise[LATER] * start[EARLIER]
        squares = start[LATER] * start[EARLIER] + mixed / 2 + THIRD * rise[LATER] * rise[EARLIER]
        self.roughness = _bands(squares * (self.knots[1:] - self.knots[:-1]))
        self.ratio = float(self.gram[0, 2:-3].sum() / self.roughness[0, 2:-3].sum())


class Smooth:
    """The fit under one penalty. What takes a pass over the rows is computed only if a criterion asks."""

    def __init__(self, problem: Problem, penalty: float) -> None:
        root, coefficients, failed = lapack.dpbsv(
            problem.gram + penalty * problem.roughness, problem.moments, lower=True
        )
        if failed:
            raise np.linalg.LinAlgError("the penalized matrix is singular")
        self.penalty = penalty
        self._problem = problem
        self._by_piece = coefficients[problem.alive]
        # Cells off the diagonal count twice in a symmetric sum.
        self._inverse = 2 * _inverse_bands(root)
        self._inverse[0] /= 2
        self.df = float(np.vdot(self._inverse, problem.gram))

    @cached_property
    def fitted(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self._problem.basis, self._by_piece.repeat(self._problem.counts, axis=1))

    @cached_property
    def leverages(self) -> np.ndarray:
        problem = self._problem
        inverse = self._inverse[APART[:, None], problem.alive[EARLIER]].repeat(problem.counts, axis=1)
        return problem.weights * np.einsum(
            "ij,ij,ij->j", inverse, problem.basis[LATER], problem.basis[EARLIER]
        )

    def curve(self) -> Cubics:
        problem = self._problem
        start, end = ((bends * self._by_piece).sum(axis=0) for bends in problem.bends)
        bends = np.append(start, end[-1])
        return Cubics.between(problem.knots, self.fitted[problem.knot_rows], bends).straight_beyond(1)
