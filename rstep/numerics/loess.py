"""Local regression (Cleveland, Grosse and Shyu 1992), by their own library as scikit-misc wraps it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from skmisc.loess import loess

FEW_ROWS = 200
# The library keeps a weight for every pair of a point to predict and an observation.
MOST_PAIRS = 2**24
# Without standard errors it only reserves that memory, and ends the process if the size overflows.
MOST_RESERVED_PAIRS = 2**27
# The start of the messages that come with a usable result, for which a pseudoinverse was used.
NEARLY_SINGULAR = ("There are other near", "reciprocal condition", "pseudoinverse", "neighborhood radius")


@dataclass(frozen=True)
class Settings:
    """`iterations` counts the first fit too, so 1 gives least squares."""

    span: float = 0.75
    degree: int = 2
    iterations: int = 1
    parametric: tuple[bool, ...] = (False,)
    drop_square: tuple[bool, ...] = (False,)
    surface: str = "interpolate"
    statistics: str = "approximate"
    trace_hat: str = "exact"
    cell: float = 0.2


class Unfittable(Exception):
    """The library gave up, for the reason that this holds."""


def trimmed_spreads(x: np.ndarray) -> np.ndarray:
    """Each column's standard deviation without its lowest and highest tenth."""
    cut = math.ceil(len(x) / 10)
    return np.sort(x, axis=0)[cut:-cut].std(axis=0, ddof=1)


def _by_columns(x: np.ndarray) -> np.ndarray:
    """The wrapper hands a C-ordered buffer to code that reads it column after column."""
    return np.array(x.T, dtype=float, order="C").reshape(x.shape)


def _reason(error: ValueError) -> str:
    message = error.args[0]
    return message.decode() if isinstance(message, bytes) else str(message)


def _run(x: np.ndarray, y: np.ndarray, weights: np.ndarray, settings: Settings) -> tuple["loess", str]:
    """The library's fit, and its remark if some local fits were singular."""
    from skmisc.loess import loess

    model = loess(
        _by_columns(x),
        np.array(y, dtype=float),
        np.array(weights, dtype=float),
        span=settings.span,
        degree=settings.degree,
        normalize=False,
        parametric=list(settings.parametric),
        drop_square=list(settings.drop_square),
        family="symmetric" if settings.iterations > 1 else "gaussian",
        iterations=max(settings.iterations - 1, 1),
        surface=settings.surface,
        statistics=settings.statistics,
        trace_hat=settings.trace_hat,
        cell=settings.cell,
    )
    try:
        model.fit()
    except ValueError as error:
        trouble = _reason(error)
        if not (trouble.startswith(NEARLY_SINGULAR) and np.isfinite(model.outputs.fitted_values).all()):
            raise Unfittable(trouble) from None
        return model, trouble
    return model, ""


class Surface:
    """The fit of y on the columns of x. `trouble` is the library's remark if some local fits were singular."""

    def __init__(self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, settings: Settings) -> None:
        self._inputs = (x, y, weights, settings)
        quick = replace(settings, statistics="approximate", trace_hat="approximate")
        # An exact trace takes time for every pair of rows and leaves the curve as it is, so it waits for a reader.
        self._waits = quick != settings and settings.surface == "interpolate" and len(y) > FEW_ROWS
        self._model, self.trouble = _run(x, y, weights, quick if self._waits else settings)
        found = self._model.outputs
        self.fitted = np.array(found.fitted_values)
        self.robustness = np.array(found.robust) if settings.iterations > 1 else np.ones(len(y))

    @cached_property
    def _with_statistics(self) -> "loess":
        return _run(*self._inputs)[0] if self._waits else self._model

    def statistic(self, name: str) -> float:
        """One of "enp", "residual_scale", "trace_hat", "one_delta" and "two_delta"."""
        return float(getattr(self._with_statistics.outputs, name))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Surface, self._inputs

    def covers(self, points: np.ndarray) -> np.ndarray:
        """Masks the rows at which there is a value. An interpolated surface ends where the data do."""
        x, _, _, settings = self._inputs
        if settings.surface == "direct":
            return np.isfinite(points).all(axis=1)
        return ((points >= x.min(axis=0)) & (points <= x.max(axis=0))).all(axis=1)

    def at(self, points: np.ndarray, errors: bool = False) -> np.ndarray:
        """The values, or else their standard errors; NaN where there are none."""
        if not errors and np.array_equal(points, self._inputs[0]):
            return self.fitted.copy()
        model = self._with_statistics if errors else self._model
        values = np.full(len(points), np.nan)
        inside = np.flatnonzero(self.covers(points))
        step = max(1, (MOST_PAIRS if errors else MOST_RESERVED_PAIRS) // len(self.fitted))
        for start in range(0, len(inside), step):
            rows = inside[start : start + step]
            try:
                found = model.predict(_by_columns(points[rows]), errors)
            except ValueError as error:
                raise Unfittable(_reason(error)) from None
            values[rows] = found.stderr if errors else found.values
        return values
