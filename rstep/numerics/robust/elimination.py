"""Ordering terms from a correlation matrix alone. The response is its last row and column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

EIGENVALUE_FLOOR = 0.05
ROUNDING = 1e-14


@dataclass(frozen=True)
class Move:
    """A term with its partial F test in the model that holds it and every term before it in the sequence."""

    term: int
    df: int
    f: float
    p: float


def floor_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """The correlation matrix whose eigenvalues are those of `matrix`, raised to the floor.

    A floor near zero would leave some variable almost a function of the others, and every partial F huge.
    """
    values, vectors = np.linalg.eigh(matrix)
    repaired = (vectors * np.maximum(values, EIGENVALUE_FLOOR)) @ vectors.T
    lengths = np.sqrt(np.diag(repaired))
    return repaired / np.outer(lengths, lengths)


def _gains(matrix: np.ndarray, slopes: np.ndarray, blocks: list[np.ndarray]) -> np.ndarray:
    """slopes' matrix⁻¹ slopes within each block."""
    firsts = [block[0] for block in blocks]
    gains = slopes[firsts] ** 2 / matrix[firsts, firsts]
    for k, block in enumerate(blocks):
        if len(block) > 1:
            gains[k] = slopes[block] @ np.linalg.solve(matrix[np.ix_(block, block)], slopes[block])
    return gains


def _partial_out(matrix: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The Schur complement: adds the block to a model in a correlation matrix, drops it in an inverse."""
    return matrix - matrix[:, block] @ np.linalg.solve(matrix[np.ix_(block, block)], matrix[block])


def _tests(
    gains: np.ndarray, df: np.ndarray, unexplained: np.ndarray, df_residual: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """F, p, and the candidates from weakest to strongest. F decides between p-values that underflow."""
    from scipy.special import fdtrc

    f = np.maximum(gains, 0) / df / (np.maximum(unexplained, ROUNDING) / df_residual)
    p = fdtrc(df, df_residual, f)
    return f, p, np.lexsort((f, -p))


def backward(matrix: np.ndarray, n: int, blocks: Sequence[np.ndarray], margins: np.ndarray) -> list[Move]:
    """Drop the weakest term until none is left; the last to go comes first in the result.

    `blocks` holds each term's columns. margins[i, j] says that term i must be there while term j is.
    """
    q = len(matrix) - 1
    inverse = np.linalg.inv(matrix[:q, :q])
    slopes = np.linalg.solve(matrix[:q, :q], matrix[:q, q])
    # Bordered so that one complement updates the inverse, the slopes and minus the unexplained share.
    state = np.block([[inverse, slopes[:, None]], [slopes, slopes @ matrix[:q, q] - 1]])
    sizes, active, moves = np.array([len(block) for block in blocks]), np.ones(len(blocks), dtype=bool), []
    while active.any():
        free = np.flatnonzero(active & ~margins[:, active].any(axis=1))
        gains = _gains(state, state[q], [blocks[term] for term in free.tolist()])
        f, p, order = _tests(gains, sizes[free], -state[q, q], n - 1 - sizes[active].sum())
        term = int(free[order[0]])
        moves.append(Move(term, sizes[term], f[order[0]], p[order[0]]))
        state, active[term] = _partial_out(state, blocks[term]), False
    return moves[::-1]


def forward(matrix: np.ndarray, n: int, blocks: Sequence[np.ndarray], margins: np.ndarray) -> list[Move]:
    """Add the strongest term while one brings something new and leaves a residual degree of freedom."""
    q = len(matrix) - 1
    sizes, active = np.array([len(block) for block in blocks]), np.zeros(len(blocks), dtype=bool)
    moves: list[Move] = []
    while True:
        df_residual = n - 1 - sizes[active].sum() - sizes
        new = np.diag(matrix)[[block[0] for block in blocks]] > 1e-10
        for term in np.flatnonzero(sizes > 1).tolist():
            new[term] = np.linalg.eigvalsh(matrix[np.ix_(blocks[term], blocks[term])])[0] > 1e-10
        free = np.flatnonzero(~active & new & (df_residual > 0) & ~margins[~active].any(axis=0))
        if not len(free):
            return moves
        gains = _gains(matrix, matrix[q], [blocks[term] for term in free.tolist()])
        f, p, order = _tests(gains, sizes[free], matrix[q, q] - gains, df_residual[free])
        term = int(free[order[-1]])
        moves.append(Move(term, sizes[term], f[order[-1]], p[order[-1]]))
        matrix, active[term] = _partial_out(matrix, blocks[term]), True
