"""R's default random stream (Mersenne Twister, inversion, rejection sampling) on NumPy's MT19937."""

import os
import threading
from collections import Counter
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rstep.arguments import abbreviable, choose, whole_number
from rstep.base import draws, rejection
from rstep.errors import ArgumentError

Method = TypeVar("Method", bound=Callable[..., object])
Outcome = TypeVar("Outcome")

MOST_DRAWS = 2**31 - 1
# Above this population, R draws small samples by rejecting repeats.
REJECT_REPEATS_ABOVE = 10**7
# With more likely items than this, R draws with replacement from an alias table.
ALIAS_TABLE_ABOVE = 200
# Loops of fewer steps end in plain Python before numba could even be imported.
COMPILE_ABOVE = 20_000
BLOCK = 2**14
# Uniform numbers are made this many ahead, so that a loop of small draws seldom calls the generator.
AHEAD = 256
# A uniform number gives one digit, in this base, of a random whole number.
DIGIT = 2**16

# R fills the generator's key with terms 52 to 675 of s -> 69069 s + 1 (mod 2^32), started at the seed.
_POWERS = np.cumprod(np.full(675, 69069, dtype=np.uint32), dtype=np.uint32)
_SEED_FACTORS = _POWERS[51:]
_SEED_OFFSETS = np.cumsum(_POWERS, dtype=np.uint32)[50:-1] + np.uint32(1)


# One for each process, since a fork may leave the holder of a lock behind.
_locks: "dict[int, threading.RLock]" = {}
_steps_taken: Counter[Callable[..., Any]] = Counter()


@cache
def _kernel() -> Callable[..., Any]:
    from numba.extending import register_jitable

    from rstep.numerics.compiled import kernel, link_special

    link_special("ndtri")
    # Counting references to the arrays would take longer than a draw.
    for helper in (*draws.HELPERS, *rejection.HELPERS):
        register_jitable(_nrt=False, error_model="numpy", forceinline=True)(helper)
    return kernel(_nrt=False)


@cache
def _compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    return _kernel()(loop)


def _run(loop: Callable[..., Outcome], steps: int, *arguments: np.ndarray | float) -> Outcome:
    """Runs the loop, compiled once it is long or a simulation has called it often.

    The first to be compiled waits for numba to load, and the others need less to be worth it.
    """
    _steps_taken[loop] += steps
    patience = COMPILE_ABOVE / 10 if _kernel.cache_info().currsize else 5 * COMPILE_ABOVE
    if steps > COMPILE_ABOVE or _steps_taken[loop] > patience:
        return _compiled(loop)(*arguments)
    return loop(*[each.data if isinstance(each, np.ndarray) else each for each in arguments])


def _exclusive(method: Method) -> Method:
    """One thread draws at a time, so that no number is given out twice."""

    @wraps(method)
    def call(self: "Stream", *args: object, **named: object) -> object:
        process = os.getpid()
        with _locks.get(process) or _locks.setdefault(process, threading.RLock()):
            if self._process != process:
                self._after_fork()
            return method(self, *args, **named)

    return cast(Method, call)


def _span_and_width(n: int) -> tuple[int, int]:
    """The least power of two that is at least n, and the number of digits that it takes to write it."""
    span = 1 << max(int(n) - 1, 0).bit_length()
    return span, (span.bit_length() + 15) // 16


def _numerals(uniform: np.ndarray, width: int, stride: int) -> np.ndarray:
    """The whole numbers that `width` digits in a row spell, from every `stride`-th position."""
    digits = (uniform * float(DIGIT)).astype(np.int64)
    starts = len(digits) - width + 1
    numerals = digits[:starts:stride]
    for place in range(1, width):
        numerals = numerals * DIGIT + digits[place : starts + place : stride]
    return numerals


class Stream:
    """One stream of R's random numbers. Its methods trust their arguments and count from 0."""

    def __init__(self, seed: int | None = None) -> None:
        self._generator = np.random.MT19937()
        self._process = os.getpid()
        # R before 3.6 drew a whole number by rounding a uniform one down.
        self.rounds = False
        self.seed(seed)

    def _after_fork(self) -> None:
        """An unseeded worker would repeat the draws of its siblings."""
        self._process = os.getpid()
        if not self._is_seeded:
            self.seed(None)

    @_exclusive
    def seed(self, seed: int | None) -> None:
        if seed is None:
            self._generator = np.random.MT19937()
        else:
            start = np.uint32(whole_number("seed", seed, -MOST_DRAWS, MOST_DRAWS) % 2**32)
            key = (_SEED_FACTORS * start + _SEED_OFFSETS).tolist()
            self._generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
        self._unused = np.empty(0)
        self._is_seeded = seed is not None

    def _ahead(self, n: int) -> np.ndarray:
        """The next n uniform numbers, which stay unused."""
        if n > len(self._unused):
            fresh = self._generator.random_raw(n + AHEAD).view(np.int64) * 2.0**-32
            self._unused = np.concatenate([self._unused, np.maximum(fresh, 0.5 / (2**32 - 1), out=fresh)])
        return self._unused[:n]

    def _taken(self, n: int) -> np.ndarray:
        values = self._ahead(n)
        self._unused = self._unused[n:]
        return values

    @_exclusive
    def uniform(self, n: int) -> np.ndarray:
        """The next n numbers, strictly between 0 and 1."""
        values = np.empty(n)
        for start in range(0, n, BLOCK):
            values[start : start + BLOCK] = self._taken(min(n - start, BLOCK))
        return values

    @_exclusive
    def normal(self, n: int) -> np.ndarray:
        """n standard normal numbers; each inverts a probability put together from two uniform numbers."""
        values = np.empty(n)
        for start in range(0, n, BLOCK):
            block = values[start : start + BLOCK]
            pairs = self._taken(2 * len(block))
            ndtri((np.floor(pairs[::2] * 2.0**27) + pairs[1::2]) * 2.0**-27, block)
        return values

    @_exclusive
    def fill(
        self, loop: Callable[..., tuple[int, int]], out: np.ndarray, *arguments: np.ndarray | float
    ) -> np.ndarray:
        """Fill `out` by a loop of draws.py, which uses an unknown count of uniform numbers."""
        done = 0
        while done < len(out):
            left = len(out) - done
            self._ahead(min(3 * left, BLOCK) + rejection.MARGIN)
            done, used = _run(loop, 0 if done else left, self._unused, out, done, *arguments)
            self._taken(used)
        return out

    def variates(self, kind: int, n: int, a: np.ndarray | float = 0, b: np.ndarray | float = 0) -> np.ndarray:
        """n draws of one of the kinds in rejection.py."""
        return self.fill(
            rejection.variates, np.empty(n), kind, np.array(a, float, ndmin=1), np.array(b, float, ndmin=1)
        )

    def _supply(self, draws_wanted: int, width: int) -> np.ndarray:
        """Uniform numbers for a round of rejection sampling, in which half the candidates or more fit."""
        return self._ahead(width * (min(2 * draws_wanted, BLOCK // 2) + 8))

    def _rounded(self, sizes: np.ndarray) -> np.ndarray:
        """A place in an urn of each of these sizes."""
        if sizes.max(initial=0) > MOST_DRAWS:
            raise ArgumentError(f'with sample_kind="Rounding", the population is at most {MOST_DRAWS:,}')
        return (sizes * self.uniform(len(sizes))).astype(np.int64)

    def _with_replacement(self, n: int, size: int) -> np.ndarray:
        if self.rounds:
            return self._rounded(np.full(size, n))
        span, width = _span_and_width(n)
        out = np.empty(size, dtype=np.int64)
        done = 0
        while done < size:
            candidates = _numerals(self._supply(size - done, width), width, width) & (span - 1)
            fitting = (candidates < n).nonzero()[0][: size - done]
            out[done : done + len(fitting)] = candidates[fitting]
            done += len(fitting)
            self._taken(width * (int(fitting[-1]) + 1 if done == size else len(candidates)))
        return out

    def _without_replacement(self, n: int, size: int) -> np.ndarray:
        out = self._places_in_shrinking_urn(n, size)
        _run(draws.take_from_urn, size, out, np.arange(n))
        return out

    def _places_in_shrinking_urn(self, n: int, size: int) -> np.ndarray:
        if self.rounds:
            return self._rounded(n - np.arange(size))
        out = np.empty(size, dtype=np.int64)
        done = 0
        while done < size:
            span, width = _span_and_width(n - done)
            # A smaller urn takes narrower candidates, so a round ends where that begins.
            narrower = DIGIT ** (width - 1) // 2
            places = out[done : n - narrower]
            candidates = _numerals(self._supply(len(places), width), width, width)
            found, seen = _run(draws.shrinking_places, len(places), candidates, places, n - done, span)
            self._taken(seen * width)
            done += found
        return out

    def _from_alias_table(self, prob: np.ndarray, size: int) -> np.ndarray:
        cutoff = prob * len(prob)
        alias = np.arange(len(prob))
        light = np.flatnonzero(cutoff < 1)
        queue = np.concatenate([light, np.flatnonzero(cutoff >= 1)[::-1]])
        _run(draws.alias_table, len(prob), cutoff, alias, queue, len(light))
        if self.rounds:
            spots = len(prob) * self.uniform(size)
            items = spots.astype(np.int64)
            return np.where(spots - items < cutoff[items], items, alias[items])
        span, width = _span_and_width(len(prob))
        out = np.empty(size, dtype=np.int64)
        done = 0
        while done < size:
            uniform = self._supply(size - done, width + 1)
            candidates = _numerals(uniform, width, 1) & (span - 1)
            found, used = _run(
                draws.followed_by_coins, size - done, candidates < len(prob), width, out[done:]
            )
            starts = out[done : done + found]
            items = candidates[starts]
            starts[:] = np.where(uniform[starts + width] < cutoff[items], items, alias[items])
            self._taken(used)
            done += found
        return out

    @_exclusive
    def indices(self, n: int, size: int, replace: bool = False, prob: np.ndarray | None = None) -> np.ndarray:
        """R's `sample(n, size, replace, prob) - 1`; `prob` sums to 1."""
        if prob is not None:
            return self._weighted(prob, size, replace)
        if replace or size < 2:
            return self._with_replacement(n, size)
        if n > REJECT_REPEATS_ABOVE and size <= n / 2:
            out = np.empty(0, dtype=np.int64)
            while len(out) < size:
                out = pd.unique(np.concatenate([out, self._with_replacement(n, size - len(out))]))
            return out
        return self._without_replacement(n, size)

    def permutation(self, n: int) -> np.ndarray:
        """R's `sample(n) - 1`."""
        return self.indices(n, n)

    def _weighted(self, prob: np.ndarray, size: int, replace: bool) -> np.ndarray:
        n = len(prob)
        if replace and np.count_nonzero(n * prob > 0.1) > ALIAS_TABLE_ABOVE:
            return self._from_alias_table(prob, size)
        order = prob.argsort()[::-1]
        falling = prob[order]
        if np.count_nonzero(falling[1:] == falling[:-1]):
            # Only tied weights make the kind of sort matter.
            order = np.arange(n)
            _run(draws.heap_sort, 3 * n, prob.copy(), order)
        uniform = self.uniform(size)
        if replace:
            return order[falling.cumsum()[:-1].searchsorted(uniform)]
        leaves = _span_and_width(n)[0]
        mass = np.zeros(2 * leaves)
        mass[leaves : leaves + n] = falling
        places = np.empty(size, dtype=np.int64)
        _run(draws.weighted_urn, n + 3 * size, mass, uniform, places)
        return order[places]


_GLOBAL = Stream()


def stream(seed: int | None = None) -> Stream:
    """The stream behind a `seed=` argument: the global one for None, else a private one as after set_seed."""
    return _GLOBAL if seed is None else Stream(seed)


def set_kinds(kind: str | None, normal_kind: str | None, sample_kind: str | None) -> None:
    """Of R's generators only the default ones are offered, but both of its samplers are."""
    if kind is not None:
        choose("kind", kind, ["Mersenne-Twister", "default"])
    if normal_kind is not None:
        choose("normal_kind", normal_kind, ["Inversion", "default"])
    if sample_kind is not None:
        _GLOBAL.rounds = (
            choose("sample_kind", sample_kind, ["Rejection", "Rounding", "default"]) == "Rounding"
        )


@abbreviable
def set_seed(
    seed: float | None,
    kind: str | None = None,
    normal_kind: str | None = None,
    sample_kind: str | None = None,
) -> None:
    """Start R's random stream at `seed`, as R's `set.seed` does; None starts it at random.

    `sample_kind="Rounding"` samples as R did before 3.6, until `"Rejection"` is asked for.
    NumPy's own generators are not affected.

    >>> from rstep import *
    >>> set_seed(1)
    >>> runif(2)
    array([0.26550866, 0.3721239 ])
    """
    set_kinds(kind, normal_kind, sample_kind)
    # R drops a fraction, as in set.seed(pi).
    _GLOBAL.seed(int(seed) if isinstance(seed, float) and np.isfinite(seed) else seed)  # type: ignore[arg-type]
