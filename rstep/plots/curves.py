"""The arithmetic behind the plots: smoother, round breaks, normal scores and box statistics."""

import math
from typing import Any

import numpy as np

MOST_GROUPS = 4000


def lowess(
    x: np.ndarray, y: np.ndarray, iterations: int = 3, span: float = 2 / 3
) -> tuple[np.ndarray, np.ndarray]:
    """Cleveland's (1979) smoother with R's defaults, as the corners of a polyline.

    In long input, neighbours along x share a kernel weight. statsmodels' version fails when x has many ties.
    """
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    order = finite[np.argsort(x[finite])]
    x, y = x[order], y[order]
    if len(x) < 2:
        return x, y
    extent = x[-1] - x[0]
    corners = _corners(x, extent / 100)
    starts = np.arange(0, len(x), -(-len(x) // MOST_GROUPS))
    offsets = np.add.reduceat(x, starts) / np.diff(starts, append=len(x)) - x[corners, None]
    distances = np.abs(offsets)
    nearest = max(2, int(span * len(starts) + 1e-7)) - 1
    radius = np.partition(distances, nearest, axis=1)[:, nearest, None]
    ratio = np.divide(distances, radius, out=(distances > 0) * 1.0, where=radius > 0)
    kernel = np.maximum(1 - ratio * ratio * ratio, 0) * (ratio <= 0.999)
    kernel *= kernel * kernel
    first = kernel * offsets
    second = first * offsets
    trust = np.ones(len(x))
    for _ in range(iterations + 1):
        mass, moment = np.add.reduceat(trust, starts), np.add.reduceat(trust * y, starts)
        with np.errstate(all="ignore"):
            total = kernel @ mass
            centre, level = first @ mass / total, kernel @ moment / total
            spread = second @ mass / total - centre**2
            slope = (first @ moment / total - centre * level) / spread
            heights = np.where(spread > (extent / 1000) ** 2, level - slope * centre, level)
        heights = np.where(total > 0, heights, y[corners])
        misses = np.abs(y - np.interp(x, x[corners], heights))
        scale = 6 * np.median(misses)
        if scale <= max(1e-7 * misses.mean(), 1e-13 * np.abs(y).max()):
            break
        trust = np.maximum(1 - (misses / scale) ** 2, 0) ** 2
    return x[corners], heights


def _corners(x: np.ndarray, gap: float) -> list[int]:
    """Positions in sorted x that are about `gap` apart; between them the smoother is a straight line."""
    corners = [0]
    while x[corners[-1]] < x[-1]:
        following, beyond = np.searchsorted(x, [x[corners[-1]], x[corners[-1]] + gap], "right")
        corners.append(int(max(following, beyond - 1)))
    return corners


def pretty(low: float, high: float, count: int = 5) -> np.ndarray:
    """R's `pretty`: about `count` intervals of 1, 2 or 5 times a power of ten that cover the range."""
    cell, size = (high - low) / count, max(abs(low), abs(high))
    if cell <= 1e-15 * size:
        cell = 0.75 * (9 + size / 10 if size > 10 else size or 1)
    unit = base = 10.0 ** math.floor(math.log10(cell))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * base - cell < bias * (cell - unit):
            unit = multiple * base
    first, last = math.floor(low / unit + 1e-10), math.ceil(high / unit - 1e-10)
    if first == last:
        first, last = (first - 1, last) if first >= 0 else (first, last + 1)
    return np.linspace(first * unit, last * unit, last - first + 1)


def plotting_positions(values: np.ndarray) -> np.ndarray:
    """R's `ppoints`, in the order of the values; NaN where they are missing."""
    present = np.flatnonzero(~np.isnan(values))
    count = len(present)
    offset = 3 / 8 if count <= 10 else 1 / 2
    # The order of ties cannot be seen among many points, and the stable sort is several times slower.
    order = np.argsort(values[present], kind="stable" if count <= MOST_GROUPS else None)
    positions = np.full(len(values), np.nan)
    positions[present[order]] = (np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset)
    return positions


def box_statistics(values: np.ndarray) -> dict[str, Any]:
    """Tukey's hinges, whiskers and outliers, under the names that matplotlib's `bxp` takes."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    if not count:
        return dict.fromkeys(("q1", "med", "q3", "whislo", "whishi"), np.nan) | {"fliers": ordered}
    depth = (count + 3) // 2 / 2
    places = np.array([depth, (count + 1) / 2, count + 1 - depth]) - 1
    low, median, high = (ordered[np.floor(places).astype(int)] + ordered[np.ceil(places).astype(int)]) / 2
    inside = (ordered >= low - 1.5 * (high - low)) & (ordered <= high + 1.5 * (high - low))
    whiskers = {"whislo": ordered[inside][0], "whishi": ordered[inside][-1]}
    return {"q1": low, "med": median, "q3": high, "fliers": ordered[~inside], **whiskers}


def extremes(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the `count` largest scores, largest first, leaving out NaN."""
    valid = np.flatnonzero(~np.isnan(scores))
    if 0 < count < len(valid):
        valid = valid[scores[valid] >= np.partition(scores[valid], -count)[-count]]
    return valid[np.argsort(-scores[valid], kind="stable")[:count]]
