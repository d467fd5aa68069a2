"""Cubic splines through given points."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack


@dataclass(frozen=True, eq=False)
class Cubics:
    """A curve in pieces. `powers` is 4 × pieces: the terms of degree 0 to 3 in the distance from a piece's origin.

    Piece i ends at `breaks[i]`, and the last has no end.
    """

    breaks: np.ndarray
    origins: np.ndarray
    powers: np.ndarray

    @classmethod
    def between(cls, x: np.ndarray, y: np.ndarray, bends: np.ndarray) -> "Cubics":
        """From the heights and the second derivatives at increasing x. The end pieces go on beyond x."""
        widths = x[1:] - x[:-1]
        slopes = (y[1:] - y[:-1]) / widths - widths * (2 * bends[:-1] + bends[1:]) / 6
        powers = np.array([y[:-1], slopes, bends[:-1] / 2, (bends[1:] - bends[:-1]) / (6 * widths)])
        return cls(x[1:-1], x[:-1], powers)

    def straight_beyond(self, end: float) -> "Cubics":
        """The same curve from its first origin to `end`, and its tangents outside."""
        height, slope, square, cube = self.powers[:, -1].tolist()
        width = end - self.origins[-1]
        powers = np.zeros((4, len(self.origins) + 2))
        powers[:, 1:-1] = self.powers
        powers[:2, 0] = self.powers[:2, 0]
        powers[0, -1] = height + width * (slope + width * (square + width * cube))
        powers[1, -1] = slope + width * (2 * square + 3 * width * cube)
        breaks = np.concatenate([self.origins, [np.nextafter(end, np.inf)]])
        return Cubics(breaks, np.concatenate([self.origins[:1], self.origins, [end]]), powers)

    @np.errstate(invalid="ignore", over="ignore")
    def __call__(self, x: np.ndarray, deriv: int = 0) -> np.ndarray:
        # A search is far quicker for places in order.
        order = x.argsort()
        places = x[order]
        pieces = self.breaks.searchsorted(places, "right")
        distances = places - self.origins[pieces]
        powers = self.powers.take(pieces, axis=1)
        for _ in range(deriv):
            powers = powers[1:] * np.arange(1, len(powers))[:, None]
        total = powers[-1] + 0 * distances
        for power in powers[-2::-1]:
            total *= distances
            total += power
        values = np.empty(len(x))
        values[order] = total
        return values


def _third_derivative(widths: np.ndarray, turns: np.ndarray) -> float:
    """Of the cubic through four points, from their three gaps and the two changes of slope."""
    a, b, c = widths.tolist()
    return 6 * (turns[1] / (b + c) - turns[0] / (a + b)) / (a + b + c)


def spline_through(x: np.ndarray, y: np.ndarray, natural: bool = False) -> Cubics:
    """The cubic spline through two or more points with increasing x. A natural one is straight beyond them.

    Otherwise, as in Forsythe, Malcolm and Moler, each end has the third derivative of the cubic through its four
    points.
    """
    widths = x[1:] - x[:-1]
    slopes = (y[1:] - y[:-1]) / widths
    turns = slopes[1:] - slopes[:-1]
    # The second derivatives solve a tridiagonal system, whose first and last rows are the end conditions.
    diagonal = np.concatenate([widths[:1], 2 * (widths[:-1] + widths[1:]), widths[-1:]])
    right = np.concatenate([[0], 6 * turns, [0]])
    above = widths.copy()
    below = widths.copy()
    if natural or len(x) == 2:
        above[0] = below[-1] = 0
    else:
        diagonal[0] *= -1
        diagonal[-1] *= -1
        if len(x) > 3:
            right[0] = widths[0] ** 2 * _third_derivative(widths[:3], turns[:2])
            right[-1] = -(widths[-1] ** 2) * _third_derivative(widths[-3:], turns[-2:])
    curve = Cubics.between(x, y, lapack.dgtsv(below, diagonal, above, right)[3])
    return curve.straight_beyond(x[-1]) if natural else curve


def resampled(x: np.ndarray, y: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """R's `spline`: `count` evenly spaced points on the cubic spline through increasing x."""
    unit = (x - x[0]) / (x[-1] - x[0])
    return np.linspace(x[0], x[-1], count), spline_through(unit, y)(np.linspace(0, 1, count))
