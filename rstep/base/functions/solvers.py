"""Minima, roots and integrals of a user's function, by SciPy."""

import sys
from collections.abc import Callable

import numpy as np

from rstep.arguments import choose
from rstep.base.calling import Dots, Function, builtin
from rstep.base.coercion import numeric_cells
from rstep.base.functions.common import NO_DOTS, names_attr
from rstep.base.operators import repeated
from rstep.base.values import (
    List,
    Value,
    Vector,
    described,
    doubles,
    integers,
    names_of,
    new_array,
    new_list,
    objects,
    texts,
    with_attrs,
)
from rstep.display.numbers import format_number
from rstep.errors import ArgumentError, DataError
from rstep.numerics.differences import central_differences

USUAL_TOLERANCE = sys.float_info.epsilon**0.25

METHODS = ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "Brent")
CONTROLS = ("fnscale", "maxit", "reltol", "parscale", "ndeps")


def _named(**parts: object) -> List:
    return new_list(parts.values(), (name.replace("_", ".") for name in parts))


def _scalar_function(
    f: Function, more: Dots, like: Value | None = None
) -> Callable[[float | np.ndarray], float]:
    extra = more.arguments()
    attrs = {} if like is None else names_attr(like)

    def call(x: float | np.ndarray) -> float:
        result = f(doubles(np.array(x), attrs), *extra)
        if len(numeric_cells(result)) != 1:
            raise DataError(f"the function must give one number, not {described(result)}")
        return result.cells.item()

    return call


def _avoiding_gaps(f: Callable[[np.ndarray], float], factor: float) -> Callable[[np.ndarray], float]:
    """Where the function is undefined, it counts as higher than anywhere else."""

    def call(x: np.ndarray) -> float:
        height = f(x) * factor
        return height if np.isfinite(height) else 1e35

    return call


def _ends(interval: Vector | None, lower: float | None, upper: float | None) -> tuple[float, float]:
    given = numeric_cells(interval)
    low = given.min(initial=np.inf) if lower is None else lower
    high = given.max(initial=-np.inf) if upper is None else upper
    if not -np.inf < low < high < np.inf:
        raise ArgumentError("the interval needs two finite ends, the lower one first")
    return low, high


@builtin("optimize", "optimise")
def optimize(
    f: Function,
    interval: Vector | None = None,
    more: Dots = NO_DOTS,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = USUAL_TOLERANCE,
) -> List:
    from scipy.optimize import fminbound

    height = _scalar_function(f, more)
    best = fminbound(
        _avoiding_gaps(height, -1 if maximum else 1), *_ends(interval, lower, upper), xtol=tol, disp=0
    )
    return new_list(
        [doubles(best), f(doubles(best), *more.arguments())],
        ["maximum" if maximum else "minimum", "objective"],
    )


@builtin("uniroot")
def uniroot(
    f: Function,
    interval: Vector | None = None,
    more: Dots = NO_DOTS,
    lower: float | None = None,
    upper: float | None = None,
    extendInt: str = "no",
    tol: float = USUAL_TOLERANCE,
    maxiter: int = 1000,
) -> List:
    """The root is found to full precision, so it is within any `tol` of the true one."""
    from scipy.optimize import brentq

    height = _scalar_function(f, more)
    low, high = _ends(interval, lower, upper)
    if choose("extendInt", extendInt, ["no", "yes", "upX", "downX"]) != "no":
        # The interval doubles each round, and would overflow after about a thousand.
        for _ in range(min(maxiter, 900)):
            if not height(low) * height(high) > 0:
                break
            low, high = (low + high) / 2 + np.array([low - high, high - low])
    if not height(low) * height(high) <= 0:
        raise DataError("uniroot() needs a function whose values at the two ends have opposite signs")
    precision = min(tol, 1e-12)
    try:
        root, report = brentq(height, low, high, xtol=precision, maxiter=maxiter, full_output=True)
    except (RuntimeError, ValueError) as error:
        raise DataError(f"uniroot() found no root: {error}") from None
    return _named(
        root=doubles(root),
        f_root=doubles(height(root)),
        iter=integers(report.iterations),
        init_it=integers(np.nan),
        estim_prec=doubles(precision),
    )


def _integral_text(x: Value) -> str:
    value, error = (float(cell) for cell in x.cells[:2])
    return f"{format_number(value)} with absolute error < {format_number(error, 2)}"


@builtin("integrate")
def integrate(
    f: Function,
    lower: float,
    upper: float,
    more: Dots = NO_DOTS,
    subdivisions: int = 100,
    rel_tol: float = USUAL_TOLERANCE,
    abs_tol: float | None = None,
) -> List:
    from scipy.integrate import quad

    absolute = rel_tol if abs_tol is None else abs_tol
    value, error, report, *trouble = quad(
        _scalar_function(f, more), lower, upper, (), True, absolute, rel_tol, subdivisions
    )
    if trouble or not np.isfinite(value):
        raise DataError(
            f"integrate() failed: {trouble[0].splitlines()[0] if trouble else 'the function is not finite'}"
        )
    result = _named(
        value=doubles(value),
        abs_error=doubles(error),
        subdivisions=integers(report["last"]),
        message=texts("OK"),
    )
    return with_attrs(result, {"class": ("integrate",), "printer": _integral_text})


@builtin("nlm")
def nlm(f: Function, p: Vector, more: Dots, hessian: bool = False, iterlim: int = 100) -> List:
    """`optim` by BFGS, under the names that `nlm` gives its results."""
    found = optim(p, f, None, more, texts("BFGS"), control=_named(maxit=doubles(iterlim)), hessian=hessian)
    best = found.par.cells
    parts = {"minimum": found.value, "estimate": doubles(best)}
    parts["gradient"] = doubles(
        central_differences(_scalar_function(f, more, p), best, 1e-6 * np.maximum(np.abs(best), 1))
    )
    if hessian:
        parts["hessian"] = found.hessian
    return _named(
        **parts, code=integers(4 if found.convergence else 1), iterations=integers(found.counts.cells[1])
    )


@builtin("optim")
def optim(
    par: Vector,
    fn: Function,
    gr: Function | None = None,
    more: Dots = NO_DOTS,
    method: Vector | None = None,
    lower: Vector | None = None,
    upper: Vector | None = None,
    control: List | None = None,
    hessian: bool = False,
) -> List:
    """SciPy's methods run closer to the minimum than R's do, so the last digits and the counts differ."""
    from scipy.optimize import minimize

    start = numeric_cells(par)
    labels = None if control is None else names_of(control)
    settings = (
        {}
        if control is None or labels is None
        else dict(zip(labels, map(numeric_cells, control.cells), strict=True))
    )
    for name in settings:
        choose("a name in control", name, CONTROLS)
    limits = [
        repeated(numeric_cells(doubles(far) if each is None else each), len(start))
        for each, far in ((lower, -np.inf), (upper, np.inf))
    ]
    is_bounded = np.isfinite(limits).any()
    chosen = choose("method", "Nelder-Mead" if method is None else method.cells.tolist(), METHODS)
    height = _scalar_function(fn, more, par)
    if not np.isfinite(height(start)):
        raise DataError("optim() needs a function that is finite at the starting values")
    factor = 1 / settings.get("fnscale", [1])[0]
    units = repeated(settings.get("parscale", np.ones(1)), len(start))
    objective = _avoiding_gaps(lambda scaled: height(scaled * units), factor)

    def gradient(x: np.ndarray) -> np.ndarray:
        if gr is None:
            return central_differences(
                height, x, repeated(settings.get("ndeps", np.array([1e-3])), len(x)) * units
            )
        return numeric_cells(gr(doubles(x, names_attr(par)), *more.arguments()))

    if chosen == "Brent":
        found = optimize(
            fn, doubles(np.ravel(limits)), more, maximum=factor < 0, tol=settings.get("reltol", [1e-8])[0]
        )
        best = found.cells[0].cells
        counts = [np.nan, np.nan]
        failure = 0
    else:
        chosen = "L-BFGS-B" if is_bounded else chosen
        options = {"maxiter": int(settings.get("maxit", [5000])[0])}
        slope = "3-point" if gr is None else lambda scaled: gradient(scaled * units) * units * factor
        result = minimize(
            objective,
            start / units,
            method=chosen,
            jac=None if chosen == "Nelder-Mead" else slope,
            bounds=(np.array(limits) / units).T if is_bounded else None,
            tol=min(settings.get("reltol", [1])[0], 1e-10),
            options=options,
        )
        best = result.x * units
        counts = [result.nfev, result.get("njev", np.nan)]
        failure = int(result.nit >= options["maxiter"])
    parts = {
        "par": doubles(best, names_attr(par)),
        "value": doubles(height(best)),
        "counts": integers(counts, {"names": objects(["function", "gradient"])}),
        "convergence": integers(failure),
        "message": None,
    }
    if hessian:
        curvature = central_differences(
            gradient, best, repeated(settings.get("ndeps", np.array([1e-3])), len(best)) * units
        )
        parts["hessian"] = new_array((curvature + curvature.T) / 2, "double", [names_of(par)] * 2)
    return _named(**parts)
