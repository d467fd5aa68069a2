"""A stand-in for the triangle of a model beside many groups of columns, of which only one will join it.

No regression then needs the products between two groups. So what the model leaves of each group is factored
alone, and all those factors share the same few rows. The work is linear in the groups.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from rstep.numerics.least_squares import back_substitute, column_norms

# Cross-products settle a column that has at least this share of its square to itself, to about 12 digits.
CLEAR = 1e-4


class Group(NamedTuple):
    """Columns whose row i is patterns[codes[i]]. Those made of factors have far fewer patterns than rows."""

    patterns: np.ndarray
    codes: np.ndarray


class Basis:
    """Orthonormal columns that span `cells`, the model's columns and then the response, under the `weights`."""

    def __init__(self, cells: np.ndarray, weights: np.ndarray | None) -> None:
        self.roots = np.ones(len(cells)) if weights is None else np.sqrt(weights)
        units, self.triangle = linalg.qr(
            cells * self.roots[:, None], overwrite_a=True, mode="economic", check_finite=False
        )
        self.units = np.ascontiguousarray(units)

    def singles(self, columns: np.ndarray) -> np.ndarray:
        """For columns that are each a group: their coordinates, over a row for the length of what is left."""
        rest = columns * self.roots[:, None]
        along = self.units.T @ rest
        rest -= (along.T @ self.units.T).T
        return np.vstack([along, column_norms(rest)])

    def group(self, group: Group) -> np.ndarray:
        """The group's coordinates, over a square factor of what is left of it."""
        from scipy import sparse

        count = len(self.roots)
        spread = sparse.csr_array(
            (self.roots, group.codes, np.arange(count + 1)), shape=(count, len(group.patterns))
        )
        weighted = np.sqrt(np.bincount(group.codes, self.roots**2))[:, None] * group.patterns
        lengths = column_norms(weighted)
        lengths[lengths == 0] = 1.0
        weighted /= lengths
        patterns = group.patterns / lengths
        along = (spread.T @ self.units).T @ patterns
        left, order, clear = _clear_part(weighted.T @ weighted - along.T @ along)
        if clear < len(order):
            # Cross-products cannot tell whether the others are aliased, so their residuals are formed.
            mixing = np.eye(len(order))[:, order[clear:]]
            mixing[order[:clear]] = -back_substitute(left[:clear, order[:clear]], left[:clear, order[clear:]])
            rest = np.linalg.qr(spread @ (patterns @ mixing) - self.units @ (along @ mixing), mode="r")
            left[clear : clear + len(rest), order[clear:]] = rest
        return np.vstack([along, left]) * lengths

    def beside(self, parts: Iterable[np.ndarray]) -> np.ndarray:
        """The model's columns, these results of `singles` and `group`, and the response."""
        parts = [self.triangle[:, :-1], *parts, self.triangle[:, -1:]]
        ends = np.cumsum([part.shape[1] for part in parts])
        factor = np.zeros((max(map(len, parts)), ends[-1]), order="F")
        for part, end in zip(parts, ends, strict=True):
            factor[: len(part), end - part.shape[1] : end] = part
        return factor


def _clear_part(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Pivoted Cholesky, as far as it is safe: the factor, the order of the columns, and how many it took."""
    upper, pivots, clear, _ = lapack.dpstrf(products, tol=CLEAR)
    # LAPACK takes the first pivot whatever its size.
    if products.diagonal().max() <= CLEAR:
        clear = 0
    factor = np.zeros(products.shape)
    factor[:clear, pivots - 1] = np.triu(upper[:clear])
    return factor, pivots - 1, clear
