"""Tall matrices that are produced a slab of rows at a time, and so need never be held whole."""

from collections.abc import Generator, Sequence

import numpy as np

from rstep.numerics.blas_threads import one_blas_thread

# A slab of about this many cells stays in the processor's cache.
SLAB_CELLS = 65_536


def row_ranges(count: int, width: int) -> list[slice]:
    """Every range but the last has at least `width` rows."""
    height = max(SLAB_CELLS // max(1, width), 2048, width)
    return [slice(start, min(start + height, count)) for start in range(0, count, height)]


class SlabMatrix:
    """`height` × `width`. With `has_intercept`, the first column is all ones."""

    height: int
    width: int
    has_intercept: bool

    def fill(self, out: np.ndarray, rows: slice) -> None:
        """Writes the transpose of these rows into the first `width` rows of `out`."""
        raise NotImplementedError

    def slabs(self, last: np.ndarray | None = None) -> Generator[tuple[slice, np.ndarray], None, None]:
        """The matrix, with `last` as a further column, in slabs of rows. Each overwrites the one before."""
        width = self.width + (last is not None)
        ranges = row_ranges(self.height, width)
        buffer = np.empty(width * ranges[0].stop if ranges else 0)
        with one_blas_thread.for_cells(self.height * width):
            for rows in ranges:
                slab = buffer[: width * (rows.stop - rows.start)].reshape(width, rows.stop - rows.start)
                self.fill(slab, rows)
                if last is not None:
                    slab[-1] = last[rows]
                yield rows, slab.T

    def matrix(self) -> np.ndarray:
        """The whole matrix, in column order."""
        out = np.empty((self.width, self.height))
        self.fill(out, slice(None))
        return out.T

    def times(self, right: np.ndarray) -> np.ndarray:
        """The matrix times a vector or a matrix."""
        out = np.empty((self.height, *right.shape[1:]), order="F")
        for rows, slab in self.slabs():
            out[rows] = slab @ right
        return out

    def squared_norms(self, right: np.ndarray) -> np.ndarray:
        """The sum of squares of each row of the matrix times `right`."""
        out = np.empty(self.height)
        for rows, slab in self.slabs():
            rotated = right.T @ slab.T
            out[rows] = np.einsum("ij,ij->j", rotated, rotated)
        return out


class AllColumns(SlabMatrix):
    """A matrix held in column order. `intercept` says that its column 0 is all ones."""

    def __init__(self, whole: np.ndarray, intercept: bool) -> None:
        self.whole = whole
        self.height, self.width = whole.shape
        self.has_intercept = intercept

    def fill(self, out: np.ndarray, rows: slice) -> None:
        out[: self.width] = self.whole.T[:, rows]

    def matrix(self) -> np.ndarray:
        return self.whole

    def times(self, right: np.ndarray) -> np.ndarray:
        return self.whole @ right


class SomeColumns(SlabMatrix):
    """Chosen columns of a matrix held in column order. `intercept` says that its column 0 is all ones."""

    def __init__(self, whole: np.ndarray, columns: Sequence[int], intercept: bool) -> None:
        self.whole = whole
        self.columns = np.array(columns, dtype=np.intp)
        self.height = len(whole)
        self.width = len(self.columns)
        self.has_intercept = intercept and self.columns[:1].tolist() == [0]

    def fill(self, out: np.ndarray, rows: slice) -> None:
        out[: self.width] = self.whole.T[self.columns, rows]

    def times(self, right: np.ndarray) -> np.ndarray:
        if 4 * self.width < self.whole.shape[1]:
            return self.whole[:, self.columns] @ right
        spread = np.zeros((self.whole.shape[1], *right.shape[1:]))
        np.add.at(spread, self.columns, right)
        return self.whole @ spread
