"""MASS's `rlm` and its psi functions."""

import inspect
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, abbreviable_beside, choose, number, whole_number
from rstep.base.types import DataLike, InData, VectorLike
from rstep.display.numbers import format_number, format_numbers, nan_as_na, signif
from rstep.display.tables import vector_text
from rstep.errors import ArgumentError, DataError, warn
from rstep.formula.design import build_design
from rstep.formula.frame import ModelFrame
from rstep.models.call import Call, record_model
from rstep.models.fit import Fit, missingness_text
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.linear import factor_design, tolerance_of
from rstep.models.robust.fit import CovarianceRoot, Regression, ReweightedFit, fittable, in_order_given
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import solve
from rstep.numerics.robust.m_estimation import Iteration, Psi, huber_deviation, m_regression
from rstep.numerics.robust.mm import Search, closeness, mm_regression
from rstep.numerics.robust.resistant import coverage, resistant_regression
from rstep.numerics.robust.tuning import DEFAULT_SEED, Tuning, damping, independent_basis

PSI_CONSTANTS = ("k", "a", "b", "c")
SETTINGS = ("init", "psi", "scale_est", "k2", "maxit", "acc", "test_vec", *PSI_CONSTANTS)
S_CONSTANT = 1.548
# The damping of a row that lies thousands of MADs out.
SWAMPING = 1e-6


@abbreviable
def psi_huber(u: VectorLike, k: float = 1.345, deriv: int = 0) -> np.ndarray:
    """MASS's `psi.huber`: the weight psi(u) / u, or with `deriv=1` the derivative of psi.

    >>> from rstep import *
    >>> psi_huber([0, 4], k=2).tolist()
    [1.0, 0.5]
    """
    size = np.abs(np.asarray(u, dtype=float))
    return 1.0 * (size <= k) if deriv else k / np.maximum(size, k)


@abbreviable
def psi_hampel(u: VectorLike, a: float = 2, b: float = 4, c: float = 8, deriv: int = 0) -> np.ndarray:
    """MASS's `psi.hampel`: psi rises to `a`, is flat to `b` and falls to 0 at `c`.

    >>> from rstep import *
    >>> psi_hampel([1, 4, 9]).tolist()
    [1.0, 0.5, 0.0]
    """
    if not 0 < a <= b < c:
        raise ArgumentError(f"psi_hampel needs 0 < a <= b < c, not {a}, {b}, {c}")
    size = np.abs(np.asarray(u, dtype=float))
    if deriv:
        return np.select([size <= a, size <= b, size <= c], [1.0, 0.0, -a / (c - b)])
    return a / np.maximum(size, a) * np.clip((c - size) / (c - b), 0, 1)


@abbreviable
def psi_bisquare(u: VectorLike, c: float = 4.685, deriv: int = 0) -> np.ndarray:
    """MASS's `psi.bisquare`: Tukey's biweight, which is 0 beyond `c`.

    >>> from rstep import *
    >>> psi_bisquare([0, 1, 5], c=2).tolist()
    [1.0, 0.5625, 0.0]
    """
    near = closeness(np.asarray(u, dtype=float), c)
    return near * (5 * near - 4) if deriv else near**2


PSI_FUNCTIONS: dict[str, Psi] = {"huber": psi_huber, "hampel": psi_hampel, "bisquare": psi_bisquare}


def _psi_of(call: Call, default: Psi) -> partial[np.ndarray]:
    psi = call.get("psi", default)
    if not callable(psi):
        psi = PSI_FUNCTIONS[choose("psi", str(psi).removeprefix("psi").lstrip("._"), list(PSI_FUNCTIONS))]
    constants = {name: number(name, value, 1e-8) for name, value in call.given(PSI_CONSTANTS).items()}
    for name in constants.keys() - inspect.signature(psi).parameters.keys():
        raise ArgumentError(f"this psi function has no constant {name!r}")
    return partial(psi, **constants)


def _start(
    init: str | Fit | VectorLike, arrays: Regression, least_squares: np.ndarray, intercept: bool
) -> np.ndarray:
    q, n = arrays.x.shape
    if isinstance(init, str):
        if choose("init", init, ["ls", "lts"]) == "ls":
            return np.nan_to_num(least_squares)
        return resistant_regression(
            independent_basis(arrays.x), arrays.y, coverage("lts", n, q), True, intercept, 500, DEFAULT_SEED
        ).coefficients
    values = (
        init.estimates if isinstance(init, Fit) else pd.to_numeric(np.asarray(init).ravel(), errors="coerce")
    )
    if values.shape != (q,) or not np.isfinite(values[~np.isnan(least_squares)]).all():
        raise ArgumentError(f"init must be 'ls', 'lts', a fit, or {q} coefficients")
    return np.where(np.isnan(least_squares), 0.0, values)


def _refuse_swamping_row(frame: ModelFrame, arrays: Regression, rank: int) -> None:
    """One wild row can make independent columns look aliased to least squares."""
    if rank == len(arrays.x):
        return
    weights = damping(arrays.x)
    if weights.min() < SWAMPING * weights.max() and len(independent_basis(arrays.x).z) > rank:
        raise DataError(
            f"row {frame.rows.index[arrays.used][weights.argmin()]} is so far out that rlm cannot tell the "
            "columns apart; if its values stand for missing ones, make them NaN, or else use lmrob"
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MFit(ReweightedFit):
    """`stddev` is the sd behind the standard errors; `conv` has each iteration's relative change."""

    psi: Psi
    stddev: float
    conv: tuple[float, ...]
    counts_cases: bool

    description: ClassVar[str] = "an rlm fit"
    r_class = ("rlm", "lm")
    components = (*ReweightedFit.components, "wresid", "w", "s", "psi", "conv", "converged")
    internals = ("counts_cases",)

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        design = build_design(frame)
        is_mm = choose("method", call.get("method", "M"), ["M", "MM"]) == "MM"
        cases = choose("wt_method", call.get("wt_method", "inv.var"), ["inv.var", "case"]) == "case"
        counts = frame.weights if cases else None
        arrays = fittable(design, weighted=not cases)
        least_squares = solve(factor_design(design), tolerance_of(call, frame))
        _refuse_swamping_row(frame, arrays, least_squares.rank)
        if not arrays.used.all():
            warn(
                "rows of weight zero are left out; R would count them as perfect fits and understate the scale"
            )
        if is_mm:
            for name in ("init", "scale_est", "k2"):
                if call.get(name) is not None or counts is not None:
                    raise ArgumentError(f"method='MM' does not take {'case weights' if cases else name}")
            if _psi_of(call, psi_bisquare).func is not psi_bisquare:
                raise ArgumentError("method='MM' does not take psi, other than psi_bisquare")
            first = mm_regression(arrays.x, arrays.y, Tuning(chi=S_CONSTANT, m_steps=0), Search())
            start = first.s_coefficients
            scale = first.scale
        else:
            plain_intercept = design.has_intercept and (frame.weights is None or cases)
            start = _start(call.get("init", "ls"), arrays, least_squares.coefficients, plain_intercept)
            scale = None
        by_mad = choose("scale_est", call.get("scale_est", "MAD"), ["MAD", "Huber", "proposal 2"]) == "MAD"
        if by_mad and call.get("k2") is not None:
            raise ArgumentError("k2 applies only to scale_est='Huber'")
        how = Iteration(
            psi=_psi_of(call, psi_bisquare if is_mm else psi_huber),
            huber_k=None if by_mad else number("k2", call.get("k2", 1.345), 1e-3),
            fixed_scale=scale,
            steps=whole_number("maxit", call.get("maxit", 20), 1),
            tolerance=number("acc", call.get("acc", 1e-4), 0),
            watched=choose("test_vec", call.get("test_vec", "resid"), ["resid", "coef", "w"]),
            floor=Tuning().for_response(arrays.y).floor,
        )
        found = m_regression(arrays.x, arrays.y, least_squares.root, start, counts, how)
        if found.scale == 0:
            warn("the fit is exact in half of the rows or more, so its scale is 0 and it has no tests")
        elif not found.converged:
            warn(f"rlm did not converge in {how.steps} iterations; raise maxit")
        return cls(
            call=call,
            design=design,
            estimates=np.where(np.isnan(least_squares.coefficients), np.nan, found.coefficients),
            scale=found.scale,
            converged=found.converged,
            iter=len(found.changes),
            robustness=arrays.spread(found.weights),
            solution=CovarianceRoot(least_squares.root),
            psi=how.psi,
            stddev=huber_deviation(found, how.psi, counts, least_squares.rank),
            conv=tuple(found.changes),
            counts_cases=counts is not None,
        )

    @property
    def s(self) -> float:
        return self.scale

    @property
    def w(self) -> pd.Series:
        """The weights of the last iteration."""
        return self.frame.rows.labelled(self.robustness, padded=False)

    def residuals_of(self, kind: str) -> np.ndarray:
        return self.residual_array if self.counts_cases else super().residuals_of(kind)

    @property
    def wresid(self) -> pd.Series:
        return self.frame.rows.labelled(self.weighted_residuals, padded=False)

    def __repr__(self) -> str:
        status = (
            f"Converged in {self.iter} iterations"
            if self.converged
            else f"Ran {self.iter} iterations without convergence"
        )
        estimates = vector_text(self.design.names, format_numbers(nan_as_na(self.estimates.tolist())))
        lines = ["Call:", repr(self.call), status, "", "Coefficients:", estimates, ""]
        lines.append(f"Degrees of freedom: {self.nobs} total; {self.df_residual} residual")
        if omitted := missingness_text(self):
            lines.append("  " + omitted)
        return "\n".join([*lines, f"Scale estimate: {format_number(signif(self.scale, 3))} "])


@abbreviable_beside(*SETTINGS, closed=True)
def rlm(
    formula: FormulaLike,
    data: DataLike | None = None,
    weights: InData | None = None,
    *,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    method: str | None = None,
    wt_method: str | None = None,
    contrasts: Contrasts | None = None,
    **settings: str | Psi | Fit | VectorLike,
) -> MFit:
    """MASS's `rlm`: Huber's M-estimate, which resists outliers in y but not in x; or `method="MM"`.

    `settings` are `psi` with its constants `k`, `a`, `b`, `c`; `init`; `scale_est` with `k2`; and
    `maxit`, `acc` and `test_vec`, all with MASS's defaults.

    >>> from rstep import *
    >>> coef(rlm("stack.loss ~ .", data=dataset("stackloss"), psi=psi_bisquare)).round(2).tolist()
    [-42.29, 0.93, 0.65, -0.11]
    """
    named = {
        "subset": subset,
        "na_action": na_action,
        "method": method,
        "wt_method": wt_method,
        "contrasts": contrasts,
    }
    call, frame = record_model(
        "rlm", formula, data=data, weights=weights, **in_order_given(settings, SETTINGS), **named
    )
    return MFit.from_frame(call, frame)
