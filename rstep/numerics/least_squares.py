"""Least squares by Householder QR, with R's rule for aliased columns.

A *triangle* is the R factor of [X | y]. Any regression of y on columns of X can be solved from it alone.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from rstep.errors import DataError
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.slabs import SlabMatrix

TOLERANCE = 1e-7
PANEL = 32
# Extended precision is slow, so only problems up to this size are refined.
REFINED_CELLS = 20_000
# Sums of squares of larger numbers overflow.
LARGEST = 1e150
TINY = 1e-300


def triangle(
    slabs: Generator[tuple[slice, np.ndarray], None, None], weights: np.ndarray | None, intercept: bool
) -> np.ndarray:
    """The triangle, min(rows, columns) × columns, of a matrix given in slabs of rows, which are overwritten.

    Only the last slab may have fewer rows than columns. With `intercept`, the first column is all ones; the
    others are then centred, roughly, while they are factored, which gains digits on data such as Longley's.
    """
    factor = shift = None
    # Closing gives BLAS its threads back at once, even if a notebook keeps the traceback of a Ctrl-C.
    with closing(slabs), np.errstate(over="ignore", invalid="ignore"):
        for rows, slab in slabs:
            own = None if weights is None else weights[rows]
            if intercept:
                if shift is None:
                    shift = (
                        np.ones(len(slab)) @ slab / len(slab)
                        if own is None
                        else own @ slab / (own.sum() or 1.0)
                    )
                    shift[0] = 0.0
                slab -= shift
            if own is not None:
                slab *= np.sqrt(own)[:, None]
            width = slab.shape[1]
            if factor is None:
                factor = upper_part(lapack.dgeqrf(slab, lwork=PANEL * width, overwrite_a=True)[0][:width])
            else:
                block = min(width, 8 if width < 80 else 16 if width < 300 else PANEL)
                factor = lapack.dtpqrt(0, block, factor, slab, overwrite_a=True, overwrite_b=True)[0]
        assert factor is not None, "a model frame has rows"
        if shift is not None:
            factor[0] += factor[0, 0] * shift
    refuse_huge(factor)
    return np.asfortranarray(factor)


def upper_part(matrix: np.ndarray) -> np.ndarray:
    """`np.triu`, which on a small square takes as long as the factorization. Packing and unpacking is quick."""
    if len(matrix) != matrix.shape[1]:
        return np.triu(matrix)
    return lapack.dtpttr(len(matrix), lapack.dtrttp(matrix)[0])[0]


def refuse_huge(cells: np.ndarray) -> None:
    if not np.maximum.reduce(np.abs(cells), axis=None, initial=0) < LARGEST:
        raise DataError(f"the model holds numbers beyond {LARGEST:g}, whose squares overflow; rescale them")


def column_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", matrix, matrix))


def eliminate(matrix: np.ndarray, floors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Triangularizes the first len(floors) columns in order, overwriting `matrix` (column order is quickest).

    A column is aliased, and skipped, if what the earlier ones leave of it is no longer than its floor.
    Returns the positions of the other columns, and Q'matrix: upper triangular in those columns.
    """
    with one_blas_thread.for_cells(matrix.size):
        return _eliminated(matrix, floors), matrix


def _eliminated(matrix: np.ndarray, floors: np.ndarray) -> np.ndarray:
    count = len(floors)
    height = len(matrix)
    kept: list[int] = []
    start = 0
    panel = count
    while start < count and len(kept) < height:
        top = len(kept)
        stop = min(start + panel, count)
        reflectors, tau, _, _ = lapack.dgeqrf(matrix[top:, start:stop], lwork=PANEL * (stop - start))
        passes = np.abs(reflectors.diagonal()) > floors[start : start + len(tau)]
        good = len(tau) if passes.all() else int(passes.argmin())
        stop = start + good
        if good:
            rest = matrix[top:, stop:]
            if rest.size:
                room = PANEL * (rest.shape[1] + 130)
                rest[:] = lapack.dormqr(
                    "L", "T", reflectors[:, :good], tau[:good], rest, room, overwrite_c=True
                )[0]
            matrix[top : top + good, start:stop] = upper_part(reflectors[:good, :good])
            matrix[top + good :, start:stop] = 0.0
            kept += range(start, stop)
        start = stop
        if good < len(tau):
            # Narrow panels from here on bound the work that each further aliased column wastes.
            start = stop + 1
            panel = PANEL
    return np.array(kept, dtype=np.intp)


def invert(upper: np.ndarray) -> np.ndarray:
    with one_blas_thread.for_cells(upper.size):
        return lapack.dtrtri(upper)[0] if len(upper) else upper


def back_substitute(upper: np.ndarray, right: np.ndarray) -> np.ndarray:
    return lapack.dtrtrs(upper, right)[0] if right.size else np.zeros(right.shape)


@dataclass(frozen=True, eq=False)
class Solution:
    """`kept` (rank) lists the columns that are not aliased; `rotated` is Q'[X | y]."""

    kept: np.ndarray
    rotated: np.ndarray

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def upper(self) -> np.ndarray:
        rank = self.rank
        are_leading = not rank or self.kept[-1] == rank - 1
        return self.rotated[:rank, :rank] if are_leading else self.rotated[:rank, self.kept]

    @cached_property
    def clearance(self) -> float:
        """The least share of its length that the earlier columns leave of a kept one."""
        upper = self.upper
        return np.minimum.reduce(np.abs(upper.diagonal()) / (column_norms(upper) + TINY), initial=1.0)

    @property
    def effects(self) -> np.ndarray:
        """The squares of these are the sequential sums of squares of the kept columns."""
        return self.rotated[: self.rank, -1]

    @cached_property
    def rss(self) -> float:
        rest = self.rotated[self.rank :, -1]
        return float(rest @ rest)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """One for each column of X, NaN where aliased."""
        values = estimated = back_substitute(self.upper, self.effects)
        if self.rank < (count := self.rotated.shape[1] - 1):
            values = np.full(count, np.nan)
            values[self.kept] = estimated
        values.flags.writeable = False
        return values

    @cached_property
    def root(self) -> np.ndarray:
        """columns × rank, zero where aliased: X root is orthonormal, and root root' is the inverse of X'X."""
        root = np.zeros((self.rotated.shape[1] - 1, self.rank))
        root[self.kept] = invert(self.upper)
        return root

    @cached_property
    def null_space(self) -> np.ndarray:
        """columns × aliased: X times each of these is zero."""
        aliased = np.flatnonzero(np.isnan(self.coefficients))
        basis = np.zeros((len(self.coefficients), len(aliased)))
        basis[aliased, np.arange(len(aliased))] = 1.0
        basis[self.kept] = -back_substitute(self.upper, self.rotated[: self.rank, aliased])
        return basis

    def undetermined(self, rows: np.ndarray, count: int, tolerance: float = 1e-6) -> np.ndarray:
        """Masks the `rows` that break a linear relation among the columns of the `count` rows that were fitted."""
        null = self.null_space
        typical = column_norms(self.rotated[:, :-1]) @ np.abs(null) / count**0.5
        return np.any(np.abs(rows @ null) > tolerance * (np.abs(rows) @ np.abs(null) + typical), axis=1)


def solve(triangle: np.ndarray, tolerance: float = TOLERANCE) -> Solution:
    """The regression of the last column on the others. Any matrix with the right cross-products will do."""
    return Solution(*eliminate(np.array(triangle, order="F"), tolerance * column_norms(triangle[:, :-1])))


def solve_triangle(triangle: np.ndarray, tolerance: float) -> Solution:
    """`solve` for a true triangle, which leaves nothing to eliminate unless a column is aliased."""
    count = triangle.shape[1] - 1
    whole = Solution(np.arange(count), triangle)
    return whole if len(triangle) >= count and whole.clearance > tolerance else solve(triangle, tolerance)


def refined(solution: Solution, matrix: SlabMatrix, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The coefficients; on a small, ill-conditioned problem, corrected once from extended-precision residuals."""
    if matrix.height * matrix.width > REFINED_CELLS or solution.clearance > 0.01:
        return solution.coefficients
    upper = solution.upper
    kept = solution.kept
    x = matrix.matrix()[:, kept].astype(np.longdouble)
    values = solution.coefficients.copy()
    gradient = ((y - x @ values[kept]) * (1.0 if weights is None else weights)) @ x
    values[kept] += back_substitute(upper, lapack.dtrtrs(upper, gradient.astype(float), trans=1)[0])
    values.flags.writeable = False
    return values
