"""The curve that R draws through a profile."""

import numpy as np


def resampled(x: np.ndarray, y: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """R's `spline`: `count` evenly spaced points on the cubic spline through increasing x.

    As in Forsythe, Malcolm and Moler, each end has the third derivative of the cubic through its four points.
    """
    from scipy.interpolate import make_interp_spline

    unit = (x - x[0]) / (x[-1] - x[0])
    if len(x) < 4:
        spline = make_interp_spline(unit, y, k=len(x) - 1)
    else:
        ends = [
            [(3, 6 * np.polyfit(unit[end] - unit[end][0], y[end], 3)[0])]
            for end in (slice(4), slice(-4, None))
        ]
        spline = make_interp_spline(unit, y, bc_type=tuple(ends))
    return np.linspace(x[0], x[-1], count), spline(np.linspace(0, 1, count))
