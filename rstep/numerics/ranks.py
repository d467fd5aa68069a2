"""Ranks with ties."""

import numpy as np


def ranked(values: np.ndarray, ties: str = "average") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ranks from 1, the sorting order, and the lengths of the runs of equal values, or none without ties.

    Equal values share the "average", "min" or "max" of their ranks.
    """
    order = values.argsort()
    ordered = values[order]
    is_new = ordered[1:] != ordered[:-1]
    ranks = np.empty(len(values))
    if is_new.all():
        ranks[order] = np.arange(1.0, len(values) + 1)
        return ranks, order, order[:0]
    edges = np.concatenate([[0], is_new.nonzero()[0] + 1, [len(values)]])
    sizes = edges[1:] - edges[:-1]
    shared = edges[1:] - (sizes - 1) * {"average": 0.5, "min": 1.0, "max": 0.0}[ties]
    ranks[order] = shared.repeat(sizes)
    return ranks, order, sizes
