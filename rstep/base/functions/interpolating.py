"""Functions through given points, and small random moves of points."""

from collections.abc import Callable

import numpy as np

from rstep.arguments import choose, warn_unused, whole_number
from rstep.base.calling import Builtin, builtin
from rstep.base.coercion import numeric_cells
from rstep.base.functions.common import ONE, length_given, number_grid
from rstep.base.random import stream
from rstep.base.values import List, Value, Vector, doubles, new_list
from rstep.errors import DataError
from rstep.numerics.interpolation import Cubics, spline_through
from rstep.numerics.rounding import to_decimals

Points = tuple[np.ndarray, np.ndarray]


def _points(x: Value, y: Vector | None) -> Points:
    """The complete points in order, with the mean height where several share an x."""
    if y is not None:
        columns = [numeric_cells(x), numeric_cells(y)]
    elif isinstance(x, List):
        columns = [numeric_cells(cell) for cell in x.cells[:2]]
    else:
        columns = list(number_grid(x)[0].T[:2])
    if len(columns) == 1:
        columns.insert(0, np.arange(1.0, len(columns[0]) + 1))
    if len(set(map(len, columns))) != 1:
        raise DataError("x and y must have one length")
    known = ~(np.isnan(columns[0]) | np.isnan(columns[1]))
    places, heights = (column[known].astype(float, copy=False) for column in columns)
    order = places.argsort()
    places = places[order]
    heights = heights[order]
    if len(places) < 2 or places[0] == places[-1]:
        raise DataError("interpolation needs at least two points")
    is_new = places[1:] != places[:-1]
    if is_new.all():
        return places, heights
    starts = np.flatnonzero(np.append(True, is_new))
    return places[starts], np.add.reduceat(heights, starts) / np.diff(starts, append=len(places))


def _evenly(points: Points, n: float) -> Vector:
    return doubles(np.linspace(points[0][0], points[0][-1], length_given("n", n)))


def _lines_or_steps(
    points: Points, method: str, yleft: float | None, yright: float | None, rule: Vector, f: float
) -> Callable[[Vector], np.ndarray]:
    places, heights = points
    is_linear = choose("method", method, ["linear", "constant"]) == "linear"
    if is_linear:
        warn_unused('without method="constant"', f=f != 0)
    rules = numeric_cells(rule)
    left = yleft if yleft is not None else heights[0] if rules[0] == 2 else np.nan
    right = yright if yright is not None else heights[-1] if rules[-1] == 2 else np.nan

    def steps(wanted: np.ndarray) -> np.ndarray:
        before = heights.take(places.searchsorted(wanted, "right") - 1, mode="clip")
        if f:
            before = before + f * (heights.take(places.searchsorted(wanted), mode="clip") - before)
        outside = [wanted < places[0], wanted > places[-1], np.isnan(wanted)]
        return np.select(outside, [left, right, wanted], before)

    def at(v: Vector) -> np.ndarray:
        wanted = numeric_cells(v)
        # A search is far quicker for places in order.
        order = wanted.argsort()
        wanted = wanted[order]
        values = np.empty(len(wanted))
        values[order] = np.interp(wanted, places, heights, left, right) if is_linear else steps(wanted)
        return values

    return at


@builtin("approxfun")
def approxfun(
    x: Value,
    y: Vector | None = None,
    method: str = "linear",
    yleft: float | None = None,
    yright: float | None = None,
    rule: Vector = ONE,
    f: float = 0,
) -> Builtin:
    return Builtin("approxfun", _lines_or_steps(_points(x, y), method, yleft, yright, rule, f), rows="each")


@builtin("approx")
def approx(
    x: Value,
    y: Vector | None = None,
    xout: Vector | None = None,
    method: str = "linear",
    n: float = 50,
    yleft: float | None = None,
    yright: float | None = None,
    rule: Vector = ONE,
    f: float = 0,
) -> List:
    points = _points(x, y)
    if xout is not None:
        warn_unused("beside xout", n=n != 50)
    xout = _evenly(points, n) if xout is None else xout
    return new_list(
        [xout, doubles(_lines_or_steps(points, method, yleft, yright, rule, f)(xout))], ["x", "y"]
    )


def _spline(points: Points, method: str) -> Cubics:
    if not (np.isfinite(points[0]).all() and np.isfinite(points[1]).all()):
        raise DataError("a spline cannot pass through infinite values")
    return spline_through(*points, natural=choose("method", method, ["fmm", "natural"]) == "natural")


@builtin("splinefun")
def splinefun(x: Value, y: Vector | None = None, method: str = "fmm") -> Builtin:
    curve = _spline(_points(x, y), method)

    def at(x: Vector, deriv: int = 0) -> np.ndarray:
        return curve(numeric_cells(x), whole_number("deriv", deriv, 0, 3))

    return Builtin("splinefun", at, rows="each")


@builtin("spline")
def spline(
    x: Value, y: Vector | None = None, n: float | None = None, method: str = "fmm", xout: Vector | None = None
) -> List:
    points = _points(x, y)
    if xout is None:
        xout = _evenly(points, 3 * len(points[0]) if n is None else n)
    else:
        warn_unused("beside xout", n=n)
    return new_list([xout, doubles(_spline(points, method)(numeric_cells(xout)))], ["x", "y"])


@builtin("jitter")
def jitter(x: Vector, factor: float = 1, amount: float | None = None) -> Vector:
    """By default a point moves by up to a fifth of the least gap between different values."""
    cells = numeric_cells(x)
    finite = cells[np.isfinite(cells)]
    if not len(finite):
        return x
    extent = np.ptp(finite) or abs(finite[0]) or 1
    if amount is None:
        # Values that differ only beyond the fourth digit of the range count as one.
        distinct = np.unique(to_decimals(finite, np.array([3 - np.floor(np.log10(extent))])))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (distinct[0] or extent) / 10
        amount = factor * abs(gap) / 5
    amount = amount or factor * extent / 50
    return doubles(cells + (stream().uniform(len(cells)) * 2 * amount - amount), x.attrs)
