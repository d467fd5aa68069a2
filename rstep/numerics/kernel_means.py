"""Local means under a box or a normal kernel, in a time that does not grow with the bandwidth.

Within its reach the normal curve is a short sum of cosines. A cosine of a distance is the product of a wave at
each end, so each harmonic needs only sums over windows of the data.
"""

import numpy as np

# All in standard deviations. The period and the count of harmonics each leave an error under 1e-14.
REACH = 4
PERIOD = 12.25
HARMONICS = np.arange(16)
AMPLITUDES = np.exp(-((2 * np.pi * HARMONICS / PERIOD) ** 2) / 2) * np.where(HARMONICS, 2, 1)
SLAB_CELLS = 2**13


def _windows(x: np.ndarray, centres: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    return x.searchsorted(centres - reach), x.searchsorted(centres + reach, "right")


def _window_sums(terms: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Along the last axis. What the running sum rounds away is summed too, lest an outlier spoil later windows."""
    running, lost = np.zeros((2, *terms.shape[:-1], terms.shape[-1] + 1), terms.dtype)
    terms.cumsum(-1, out=running[..., 1:])
    (terms - (running[..., 1:] - running[..., :-1])).cumsum(-1, out=lost[..., 1:])
    return (running.take(stops, -1) - running.take(starts, -1)) + (
        lost.take(stops, -1) - lost.take(starts, -1)
    )


@np.errstate(invalid="ignore")
def box_means(x: np.ndarray, y: np.ndarray, centres: np.ndarray, reach: float) -> np.ndarray:
    """The mean of y within `reach` of each centre, or NaN. x is sorted."""
    starts, stops = _windows(x, centres, reach)
    return _window_sums(y, starts, stops) / (stops - starts)


def _waves(x: np.ndarray, period: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `count` harmonics at x, and the factor that turns them into the next `count`."""
    # The remainder is exact, so the phase is as good far from 0 as near it.
    first = np.exp(np.fmod(x, period) / period * (2j * np.pi))
    waves = np.vander(first, count, increasing=True).T.copy()
    return waves, waves[-1] * first


@np.errstate(invalid="ignore")
def normal_means(x: np.ndarray, y: np.ndarray, centres: np.ndarray, spread: float) -> np.ndarray:
    """The mean of y under a normal curve around each centre, or NaN. x is sorted."""
    starts, stops = _windows(x, centres, REACH * spread)
    count = len(HARMONICS) if len(HARMONICS) * max(len(x), len(centres)) <= SLAB_CELLS else 1
    waves, onwards = _waves(x, PERIOD * spread, count)
    returning, back = _waves(-centres, PERIOD * spread, count)
    terms = np.array([waves, waves * y])
    sums = np.zeros((2, len(centres)))
    for amplitudes in AMPLITUDES.reshape(-1, count, 1):
        sums += (_window_sums(terms, starts, stops) * (amplitudes * returning)).real.sum(axis=1)
        terms *= onwards
        returning *= back
    return sums[1] / sums[0]
