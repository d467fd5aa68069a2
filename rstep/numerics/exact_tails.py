"""Exact tests of one count: a binomial one, or the first cell of a 2 × 2 table with rows (a, b) and (c, d).

The probabilities come from the ratios of neighbours, over just the counts whose share can matter.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from rstep.numerics.fisher import TIE

MOST_ITERATIONS = 200
TERMS_AT_ONCE = 2**15


def _log_masses(ratios: np.ndarray) -> np.ndarray:
    """The log of each mass over the largest, from the falling ratios of each mass to the one before."""
    logs = np.log(ratios)
    mode = np.count_nonzero(logs > 0)
    return np.concatenate([-logs[:mode][::-1].cumsum()[::-1], [0.0], logs[mode:].cumsum()])


def _p_value(
    ratio: Callable[[np.ndarray], np.ndarray],
    ends: tuple[float, float],
    mean: float,
    variance: float,
    observed: float,
    side: str,
) -> float:
    """`ratio` is the mass of the next count over that of a count."""
    spread = math.sqrt(variance)
    # By Bernstein's inequality, all the mass beyond the second reach underflows.
    reach = min(2 * abs(observed - mean) + 10 * spread + 50, 40 * spread + 500)
    first = max(math.floor(mean - reach), ends[0])
    last = min(math.ceil(mean + reach), ends[1])
    if not first <= observed <= last:
        return float(side == ("less" if observed > last else "greater"))
    logs = _log_masses(ratio(np.arange(first, last, dtype=float)))
    masses = np.exp(logs)
    place = int(observed - first)
    if side == "two.sided":
        extreme = masses[logs <= logs[place] + TIE]
    else:
        extreme = masses[: place + 1] if side == "less" else masses[place:]
    return min(float(extreme.sum() / masses.sum()), 1.0)


def binomial_p_value(hits: int, trials: int, chance: float, side: str) -> float:
    """`side` is "less", "greater", or "two.sided" for the counts that are no likelier than `hits`."""
    mean = trials * chance
    ends = (0, trials) if 0 < chance < 1 else (mean, mean)
    return _p_value(
        lambda k: (trials - k) * chance / ((k + 1) * (1 - chance)),
        ends,
        mean,
        mean * (1 - chance),
        hits,
        side,
    )


def _table_ratios(shifts: np.ndarray, *cells: np.ndarray | float) -> np.ndarray:
    a, b, c, d = cells
    return (b - shifts) * (c - shifts) / ((a + 1 + shifts) * (d + 1 + shifts))


def _odds_of_more(cells: np.ndarray) -> np.ndarray:
    """The chance of a greater first cell over that of this one, for each column (a, b, c, d). It may be infinite."""
    odds = np.zeros(cells.shape[1])
    places = np.arange(len(odds))
    last = np.ones(len(odds))
    done = 0
    while len(places):
        shifts = np.arange(done, done + max(min(done + 64, TERMS_AT_ONCE // len(places)), 4), dtype=float)
        terms = last * _table_ratios(shifts[:, None], *cells[:, places]).cumprod(axis=0)
        # A term that has overflowed gives NaN at the end of the range.
        odds[places] = sums = np.fmin(odds[places] + terms.sum(axis=0), np.inf)
        is_open = terms[-1] > 1e-18 * sums
        places = places[is_open]
        last = terms[-1, is_open]
        done += len(shifts)
    return odds


def hypergeometric_tails(
    lower: bool, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray
) -> np.ndarray:
    """For each table, the chance of a first cell of at most a, or of a greater one, given the margins."""
    cells = np.fmax(np.rint(np.broadcast_arrays(a, b, c, d)), 0).reshape(4, -1)
    above, below = _odds_of_more(np.hstack([cells, cells[[1, 0, 3, 2]]])).reshape(2, -1)
    return 1 / (1 + (above / (1 + below) if lower else (1 + below) / above))


def hypergeometric_p_value(a: float, b: float, c: float, d: float, side: str) -> float:
    """Fisher's, among the tables with the same margins. Each is known by what it adds to a and d."""
    total = max(a + b + c + d, 2)
    variance = (a + b) * (c + d) * (a + c) * (b + d) / (total**2 * (total - 1))
    ends = (-min(a, d), min(b, c))
    return _p_value(lambda k: _table_ratios(k, a, b, c, d), ends, (b * c - a * d) / total, variance, 0, side)


class ConditionalOdds:
    """Inference on the odds ratio given the margins (Cornfield 1956)."""

    def __init__(self, a: float, b: float, c: float, d: float) -> None:
        self._centre = math.log((a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5)))
        self._error = math.sqrt(sum(1 / (cell + 0.5) for cell in (a, b, c, d)))
        reach = math.ceil(20 / self._error + 100)
        self._shifts = np.arange(-min(a, d, reach), min(b, c, reach) + 1, dtype=float)
        self._observed = int(-self._shifts[0])
        self._logs = _log_masses(_table_ratios(self._shifts[:-1], a, b, c, d) * math.exp(self._centre))

    def _solved(self, newton_step: Callable[[np.ndarray], float], tilt: float) -> float:
        """`newton_step` takes the tables' weights, when the log odds ratio is `tilt` above the sample's."""
        for _ in range(MOST_ITERATIONS):
            logs = self._logs + tilt * self._shifts
            step = newton_step(np.exp(logs - logs.max()))
            tilt += min(max(step, -2 * self._error), 2 * self._error)
            if abs(step) < 1e-7 * self._error:
                break
        return math.exp(self._centre + tilt)

    def estimate(self) -> float:
        """The odds ratio under which the observed table is the mean one."""
        shifts = self._shifts
        if not shifts[0] < 0 < shifts[-1]:
            return math.nan if len(shifts) == 1 else 0.0 if shifts[0] == 0 else math.inf

        def newton_step(weights: np.ndarray) -> float:
            total = weights.sum()
            mean = weights @ shifts / total
            return -mean / (weights @ shifts**2 / total - mean**2)

        return self._solved(newton_step, 0.0)

    def limit(self, tail: float, sign: int) -> float:
        """The lower (sign -1) or upper (1) odds ratio that leaves `tail` for the tables from the observed one on."""
        shifts = self._shifts
        if shifts[0 if sign < 0 else -1] == 0:
            return 0.0 if sign < 0 else math.inf
        beyond = slice(self._observed, None) if sign < 0 else slice(self._observed + 1)

        def newton_step(weights: np.ndarray) -> float:
            total = weights.sum()
            part = weights[beyond].sum()
            slope = weights[beyond] @ shifts[beyond] / part - weights @ shifts / total
            return math.log(tail * total / part) / slope

        return self._solved(newton_step, -sign * self._error * special.ndtri(tail))
