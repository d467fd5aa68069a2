"""R's `smooth.spline`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, number, warn_unused, whole_number
from rstep.base.alignment import refuse_reordered, row_labels
from rstep.base.types import MatrixLike, VectorLike
from rstep.display.numbers import format_number
from rstep.errors import ArgumentError, DataError, ModelError, warn
from rstep.generics import fitted, predict, residuals
from rstep.language.caller import Caller
from rstep.language.deparse import wrapped
from rstep.language.syntax import Apply, Name, Node
from rstep.models.call import shown_argument
from rstep.models.components import Components
from rstep.models.smoothers import Curve, coordinates_of, vector_of
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.interpolation import Cubics
from rstep.numerics.smoothing_spline import Problem, Smooth, knot_count

SPAR_RANGE = (-1.5, 1.5)
SPAR_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SmoothingSpline(Components):
    """`x` has the distinct values in order; `yin`, `w`, `y` and `lev` their mean responses, weights, fitted
    values and leverages. `data` has the points as they were given."""

    x: np.ndarray
    y: np.ndarray
    w: np.ndarray
    yin: np.ndarray
    data: pd.DataFrame
    lev: np.ndarray
    cv: bool
    cv_crit: float
    spar: float
    ratio: float
    lambda_: float
    iterations: int
    call: Node
    spline: Cubics

    description = "a smoothing spline"
    components = (
        "x",
        "y",
        "w",
        "yin",
        "data",
        "lev",
        "cv",
        "cv_crit",
        "pen_crit",
        "df",
        "spar",
        "ratio",
        "lambda_",
    )
    internals = ("spline", "at")
    r_class = ("smooth.spline",)

    @property
    def df(self) -> float:
        return float(self.lev.sum())

    @property
    def pen_crit(self) -> float:
        return float(self.w @ (self.yin - self.y) ** 2)

    def at(self, x: np.ndarray, deriv: int = 0) -> np.ndarray:
        """The curve or a derivative. It is straight beyond the data."""
        length = self.x[-1] - self.x[0]
        return self.spline((x - self.x[0]) / length, deriv) / length**deriv

    def __repr__(self) -> str:
        spar = format_number(None if math.isnan(self.spar) else self.spar)
        steps = f" ({self.iterations} iterations)" if self.iterations else ""
        squares = "RSS" if (self.data["w"] == 1).all() else "weighted RSS"
        return (
            f"Call:\n{wrapped(self.call)}\n\n"
            f"Smoothing Parameter  spar= {spar}  lambda= {format_number(self.lambda_)}{steps}\n"
            f"Equivalent Degrees of Freedom (Df): {format_number(self.df)}\n"
            f"Penalized Criterion ({squares}): {format_number(self.pen_crit)}\n"
            f"{'PRESS(l.o.o. CV)' if self.cv else 'GCV'}: {format_number(self.cv_crit)}"
        )


def _spline_weights(w: VectorLike | None, count: int) -> np.ndarray:
    if w is None:
        return np.ones(count)
    weights = vector_of("w", w)
    if len(weights) != count or not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise DataError(f"w must have {count:,} weights of at least 0, and some above it")
    return weights * (np.count_nonzero(weights) / weights.sum())


def _search(
    solve: Callable[[float], Smooth], criterion: Callable[[Smooth], float]
) -> tuple[float, Smooth, int]:
    """The best spar by Brent's method. As in R, the fit is the last one tried, which is within the tolerance."""
    from scipy.optimize import minimize_scalar

    latest: dict[str, Smooth] = {}

    def score(spar: float) -> float:
        latest["fit"] = solve(spar)
        return criterion(latest["fit"])

    found = minimize_scalar(score, bounds=SPAR_RANGE, method="bounded", options={"xatol": SPAR_TOLERANCE})
    return float(found.x), latest["fit"], found.nfev


@abbreviable
@one_blas_thread
def smooth_spline(
    x: MatrixLike,
    y: VectorLike | None = None,
    w: VectorLike | None = None,
    df: float | None = None,
    spar: float | None = None,
    lambda_: float | None = None,
    cv: bool | None = None,
    all_knots: bool | None = None,
    nknots: int | None = None,
    *,
    df_offset: float | None = None,
    penalty: float | None = None,
    tol: float | None = None,
) -> SmoothingSpline:
    """R's `smooth.spline`: a cubic smoothing spline, as smooth as `df`, `spar` or `lambda_` says.

    Without those, generalized cross-validation chooses, or with `cv=True` leave-one-out.

    >>> from rstep import *
    >>> round(smooth_spline(dataset("cars")).df, 3)
    2.635
    """
    given = {
        "x": x,
        "y": y,
        "w": w,
        "df": df,
        "spar": spar,
        "lambda_": lambda_,
        "cv": cv,
        "all_knots": all_knots,
    }
    given |= {"nknots": nknots, "df_offset": df_offset, "penalty": penalty, "tol": tol}
    given = {name: value for name, value in given.items() if value is not None}
    written = Caller().arguments(None, given)
    shown = [shown_argument(name, value, None, written[name]) or Name(name) for name, value in given.items()]
    call = Apply(Name("smooth.spline"), shown, [name.rstrip("_").replace("_", ".") for name in given])
    if len(given.keys() & {"df", "spar", "lambda_"}) > 1:
        raise ArgumentError("give only one of df, spar and lambda_")
    if all_knots:
        warn_unused("with all_knots=True", nknots=nknots)
    if cv:
        warn_unused("with cv=True", df_offset=df_offset, penalty=penalty)
    across, up = coordinates_of(x, y)
    if not (len(up) and np.isfinite(across).all() and np.isfinite(up).all()):
        raise DataError("smooth_spline() needs points without missing or infinite values")
    refuse_reordered("w", w, row_labels(x), "x")
    prior = _spline_weights(w, len(up))
    quartiles = np.quantile(across, [0.25, 0.75])
    bin_width = (
        1e-6 * (np.ptp(quartiles) or np.ptp(across) or 1) if tol is None else number("tol", tol, 1e-300)
    )
    _, first, owner = np.unique(np.round((across - across.mean()) / bin_width), True, True)
    distinct = across[first]
    weights = np.bincount(owner, prior)
    if np.count_nonzero(weights) < 4:
        raise DataError("smooth_spline() needs at least four distinct values of x")
    means = np.bincount(owner, prior * up) / np.where(weights > 0, weights, 1)
    count = len(distinct) if all_knots else knot_count(len(distinct)) if nknots is None else nknots
    places = (distinct - distinct[0]) / np.ptp(distinct)
    chosen = np.linspace(1, len(places), whole_number("nknots", count, 4, len(places))).astype(int) - 1
    problem = Problem(places, means, weights, chosen)
    within = prior @ (up - means[owner]) ** 2
    total = prior.sum()
    extra = number("df_offset", df_offset or 0)
    cost = 1 if penalty is None else number("penalty", penalty, 0)

    def generalized(smooth: Smooth) -> float:
        used = (extra + cost * smooth.df) / total
        return (within + weights @ (means - smooth.fitted) ** 2) / total / (1 - used) ** 2

    def left_out_together(smooth: Smooth) -> float:
        return (within + weights @ ((means - smooth.fitted) / (1 - smooth.leverages)) ** 2) / len(places)

    def at_spar(spar: float) -> Smooth:
        return Smooth(problem, problem.ratio * 256 ** (3 * spar - 1))

    steps = 0
    try:
        if lambda_ is not None:
            smooth = Smooth(problem, number("lambda_", lambda_, 0))
        elif spar is not None:
            smooth = at_spar(number("spar", spar, -3, 3))
        elif df is not None:
            target = number("df", df, 1, len(places))
            spar, smooth, steps = _search(at_spar, lambda each: 3 + (each.df - target) ** 2)
        else:
            if cv and len(places) < len(up):
                warn("x has ties, so cv=True leaves out equal values together; cv=False is safer")
            spar, smooth, steps = _search(at_spar, left_out_together if cv else generalized)
    except np.linalg.LinAlgError:
        raise ModelError("the spline cannot be computed with so extreme a smoothing parameter") from None
    shares = smooth.leverages[owner] * prior / np.where(weights > 0, weights, 1)[owner]
    press = np.average(((up - smooth.fitted[owner]) / (1 - shares)) ** 2, weights=prior)
    return SmoothingSpline(
        x=distinct,
        y=smooth.fitted,
        w=weights,
        yin=means,
        data=pd.DataFrame(np.array([across, up, prior]).T, row_labels(x), ["x", "y", "w"]),
        lev=smooth.leverages,
        cv=bool(cv),
        cv_crit=float(press if cv else generalized(smooth)),
        spar=math.nan if spar is None else spar,
        ratio=problem.ratio,
        lambda_=smooth.penalty,
        iterations=steps,
        call=call,
        spline=smooth.curve(),
    )


@predict.register
def _predict(object: SmoothingSpline, x: VectorLike | None = None, deriv: int = 0) -> Curve:
    points = object.x.copy() if x is None else vector_of("x", x)
    return Curve(points, object.at(points, whole_number("deriv", deriv, 0, 3)))


@fitted.register
def _fitted(object: SmoothingSpline) -> pd.Series:
    return pd.Series(object.at(object.data["x"].to_numpy()), object.data.index)


@residuals.register
def _residuals(object: SmoothingSpline) -> pd.Series:
    return (object.data["y"] - _fitted(object)).rename(None)
