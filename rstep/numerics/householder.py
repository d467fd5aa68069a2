"""The QR decomposition in the compact form that LINPACK documents and R's `qr` shows, computed by LAPACK."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from rstep.numerics.least_squares import PANEL, column_norms, eliminate


@dataclass(frozen=True, eq=False)
class Householder:
    """R is the upper triangle of `compact`. Reflection j is I - v v' / v[0], where v is `heads[j]` followed
    by column j below the diagonal. `pivot` lists the columns in their order here, the aliased ones last."""

    compact: np.ndarray
    heads: np.ndarray
    pivot: np.ndarray
    rank: int

    def multiply(self, right: np.ndarray, transposed: bool) -> np.ndarray:
        """Q right, or Q' right."""
        count = min(self.rank, len(self.compact) - 1)
        if count < 1 or not right.size:
            return right.copy()
        heads = self.heads[:count]
        room = PANEL * (right.shape[1] + 130)
        return lapack.dormqr(
            "L", "T" if transposed else "N", self.compact[:, :count] / heads, heads, right, room
        )[0]


def decompose(x: np.ndarray, tolerance: float) -> Householder:
    """A column is aliased if the earlier ones leave less than `tolerance` of its length."""
    return reflect(x, eliminate(np.array(x, order="F"), tolerance * column_norms(x))[0])


def reflect(x: np.ndarray, kept: np.ndarray) -> Householder:
    """The decomposition in which all but the `kept` columns are aliased."""
    height, width = x.shape
    pivot = np.concatenate([kept, np.delete(np.arange(width), kept)])
    compact, scales, _, _ = lapack.dgeqrf(x[:, pivot], lwork=PANEL * max(1, width), overwrite_a=True)
    heads = np.zeros(width)
    for j, scale in enumerate(scales[: height - 1]):
        if scale == 0 and compact[j, j] != 0:
            # LAPACK skips a column that is triangular already. LINPACK reflects it, which turns the row's sign.
            scale = 2.0
            compact[j, j:] *= -1
        heads[j] = scale
        compact[j + 1 :, j] *= scale
    if height <= width:
        heads[height - 1] = abs(compact[-1, height - 1])
    return Householder(compact, heads, pivot, len(kept))
