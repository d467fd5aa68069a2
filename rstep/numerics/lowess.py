"""Cleveland's (1979) robust locally weighted regression.

Every local line comes from five weighted sums, so a product of the kernel with those terms fits many
lines at once. statsmodels' version fails when x has many ties.
"""

from bisect import bisect_right

import numpy as np

from rstep.numerics.blas_threads import one_blas_thread

# In a neighbourhood of more points than this, runs of adjacent points share one kernel weight.
WEIGHTS_TO_DRAW = 2700
WEIGHTS_TO_REPORT = 50_000
# A block of weights this large stays in the processor's cache while it is computed.
KERNEL_CELLS = 2**15
# A product with fewer rows than this is slow.
FEWEST_CENTRES = 4
# Neighbours that spread over less than this share of the range of x give a level, and no slope.
LEAST_SPREAD = 1e-3
NEGLIGIBLE = 1e-7
ROUNDING = 1e-11


@one_blas_thread
def lowess(
    x: np.ndarray,
    y: np.ndarray,
    iterations: int = 3,
    span: float = 2 / 3,
    delta: float | None = None,
    most_weights: int = WEIGHTS_TO_DRAW,
) -> tuple[np.ndarray, np.ndarray]:
    """The smooth of the finite points, as the corners of a polyline. They are about `delta` apart."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    order = finite[np.argsort(x[finite], kind="stable" if len(x) <= most_weights else None)]
    x = x[order].astype(float, copy=False)
    y = y[order]
    if len(x) < 2:
        return x, y
    width = x[-1] - x[0]
    corners = _corners(x, width / 100 if delta is None else delta)
    neighbours = min(max(int(span * len(x) + NEGLIGIBLE), 2), len(x))
    run = -(-neighbours // most_weights)
    starts = np.arange(0, len(x), run)
    centres = x[corners]
    kernels = _kernels(x if run == 1 else _middles(x, starts), centres, _radii(x, centres, neighbours))
    across = (x - x[len(x) // 2]) / (width or 1)
    level = y[len(y) // 2]
    centred = y - level
    terms = trusted = np.array([np.ones(len(x)), across, across * across, centred, across * centred])
    for remaining in range(iterations, -1, -1):
        runs = trusted if run == 1 else np.add.reduceat(trusted, starts, axis=1)
        sums = np.concatenate([runs[:, near] @ kernel.T for near, kernel in kernels], axis=1)
        heights = _line_heights(sums, across[corners])
        heights = np.where(np.isnan(heights), centred[corners], heights)
        if not remaining:
            break
        misses = np.abs(centred - np.interp(x, centres, heights))
        ranked = np.sort(misses)
        cutoff = 3 * (ranked[len(x) // 2] + ranked[(len(x) - 1) // 2])
        # Where most points are fitted exactly, weights would follow the rounding errors.
        if cutoff <= max(NEGLIGIBLE * misses.sum() / len(x), ROUNDING * np.abs(heights).max()):
            break
        trusted = terms * (1 - np.minimum(misses / cutoff, 1) ** 2) ** 2
    return centres, heights + level


def _corners(x: np.ndarray, delta: float) -> np.ndarray:
    """Where lines are fitted: from each place on to the last within `delta`, or else to the next."""
    # A view gives plain floats, which are much quicker to search one at a time.
    cells = x.data
    places = [0]
    while (here := cells[places[-1]]) < cells[-1]:
        last = bisect_right(cells, here + delta, places[-1]) - 1
        places.append(last if cells[last] > here else last + 1)
    return np.array(places)


def _radii(x: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    """The distance from each centre to the farthest of its `count` nearest points."""
    first = np.searchsorted(x[: len(x) - count] + x[count:], 2 * centres)
    return np.maximum(centres - x[first], x[first + count - 1] - centres)


def _middles(x: np.ndarray, starts: np.ndarray) -> np.ndarray:
    ends = np.append(starts[1:], len(x))
    return np.clip(np.add.reduceat(x, starts) / (ends - starts), x[starts], x[ends - 1])


def _kernels(places: np.ndarray, centres: np.ndarray, radii: np.ndarray) -> list[tuple[slice, np.ndarray]]:
    """Tricube weights in blocks. Each has a row for some centres, and a column for a slice of the places."""
    firsts = places.searchsorted(centres - radii).tolist()
    lasts = places.searchsorted(centres + radii, "right").tolist()
    # A radius of 0 leaves weight only to the centre's own ties.
    radii = np.maximum(radii, np.finfo(float).tiny)
    blocks = []
    start = 0
    while start < len(centres):
        stop = min(start + FEWEST_CENTRES, len(centres))
        while stop < len(centres) and (stop + 1 - start) * (lasts[stop] - firsts[start]) <= KERNEL_CELLS:
            stop += 1
        near = slice(min(firsts[start:stop]), max(lasts[start:stop]))
        blocks.append((near, _tricube(places[near] - centres[start:stop, None], radii[start:stop, None])))
        start = stop
    return blocks


@np.errstate(over="ignore")
def _tricube(distances: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Overwrites the distances with their weights."""
    cells = np.abs(distances, out=distances)
    cells /= radii
    cells *= cells * cells
    np.subtract(1, cells, out=cells)
    cells[cells < 0] = 0
    cells *= cells * cells
    return cells


@np.errstate(all="ignore")
def _line_heights(sums: np.ndarray, at: np.ndarray) -> np.ndarray:
    """NaN where no neighbour has any weight."""
    x, xx, y, xy = sums[1:] / sums[0]
    variance = xx - x * x
    return y + np.where(variance > LEAST_SPREAD**2, (xy - x * y) / variance, 0) * (at - x)
