"""Derivatives by finite differences."""

from collections.abc import Callable

import numpy as np


def central_differences(
    f: Callable[[np.ndarray], float | np.ndarray], x: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """The slope along each coordinate, in its own step."""
    return np.array(
        [(f(x + move) - f(x - move)) / (2 * step) for move, step in zip(np.diag(steps), steps, strict=True)]
    )
