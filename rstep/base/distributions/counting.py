"""What the distributions of counts share: whole numbers, the ends of their range, and the search for a quantile."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from rstep.base.distributions.law import Array, Law, for_cells
from rstep.errors import warn

# A number this near a whole one counts as whole.
SLACK = 1e-7
# So that the quantile of a probability that was computed with rounding is the count that it came from.
FUZZ = 1e-14
FEWEST_TABULATED = 64


def _once_for_each(function: Callable[..., Array], counts: Array, parameters: tuple[Array, ...]) -> Array:
    """`function` of the counts and parameters. Many counts in a narrow range are looked up in a table of it."""
    if counts.size >= FEWEST_TABULATED and not any(each.ndim for each in parameters):
        least = np.fmin.reduce(counts)
        width = np.fmax.reduce(counts) - least
        if width < counts.size / 2:
            table = function(least + np.arange(width + 1), *parameters)
            return table.take((counts - least).astype(np.intp), mode="clip")
    return function(counts, *parameters)


@dataclass(frozen=True)
class Counts:
    """The parts of a `Law`, which need only hold for whole numbers within the `ends`."""

    log_mass: Callable[..., Array]
    tail: Callable[..., Array]
    ends: Callable[..., tuple[Array | float, Array | float]]
    is_valid: Callable[..., Array]
    log_small_tail: Callable[..., Array] | None = None

    def law(self, quantile: Callable[..., Array]) -> Law:
        small = self.log_small_tail and partial(self._anywhere, self.log_small_tail, -np.inf, 0)
        return Law(
            self._log_density, partial(self._anywhere, self.tail, 0, 1), quantile, small, self.is_valid
        )

    def searched_law(self, cumulants: Callable[..., tuple[Array, Array, Array]]) -> Law:
        """`cumulants` gives the mean, the variance, and the third cumulant over the variance."""
        return self.law(partial(self._quantile, cumulants))

    def _log_density(self, x: Array, *parameters: Array) -> Array:
        def of_whole(count: Array, *parameters: Array) -> Array:
            low, high = self.ends(*parameters)
            outside = (count < low) | (count > high) | (count == np.inf)
            return np.where(outside, -np.inf, self.log_mass(count, *parameters))

        count = np.rint(x)
        if np.count_nonzero(x != count):
            is_fraction = abs(x - count) > SLACK * np.maximum(1, abs(x))
            if is_fraction.any():
                warn(f"x = {x[is_fraction][0]:g} is not a whole number, so its probability is 0")
                count = np.where(is_fraction, -1.0, count)
        return _once_for_each(of_whole, count, parameters)

    def _anywhere(
        self,
        tail: Callable[..., Array],
        nothing: float,
        everything: float,
        lower: bool,
        x: Array,
        *parameters: Array,
    ) -> Array:
        def of_whole(count: Array, *parameters: Array) -> Array:
            low, high = self.ends(*parameters)
            values = np.where(count < low, nothing if lower else everything, tail(lower, count, *parameters))
            return np.where(count >= high, everything if lower else nothing, values)

        return _once_for_each(of_whole, np.floor(x + SLACK), parameters)

    def _quantile(
        self, cumulants: Callable[..., tuple[Array, Array, Array]], lower: bool, p: Array, *parameters: Array
    ) -> Array:
        """From Cornish and Fisher's guess, steps double until they pass the quantile, and then halve."""
        low, high = self.ends(*parameters)
        mean, variance, lean = cumulants(*parameters)
        z = special.ndtri(p) if lower else -special.ndtri(p)
        guess = np.ceil(mean - 0.5 + np.sqrt(variance) * z + lean / 6 * (z * z - 1))
        probe = np.atleast_1d(np.fmax(np.fmin(np.where(np.isfinite(guess), guess, low), high - 1), low))
        goal = p * (1 - FUZZ if lower else 1 + FUZZ)
        found = np.empty(len(probe))
        places = np.arange(len(probe))
        short = low - 1
        enough = high
        step = np.maximum(1, np.spacing(probe))
        while len(places):
            chance = _once_for_each(partial(self.tail, lower), probe, parameters)
            is_short = chance < goal if lower else chance > goal
            short = np.where(is_short, probe, short)
            # A tail that cannot be computed gives NaN.
            enough = np.where(is_short, enough, probe + 0 * chance)
            probe = np.minimum(np.maximum(np.floor(short / 2 + enough / 2), probe - step), probe + step)
            step *= 2
            (left,) = ((short < probe) & (probe < enough)).nonzero()
            if len(left) < len(places):
                found[places] = enough
                places, probe, step, short, enough, goal = for_cells(
                    left, places, probe, step, short, enough, goal
                )
                parameters = for_cells(left, *parameters)
        return np.where((p == lower) | (low == high), high, found)
