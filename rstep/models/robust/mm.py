"""robustbase's `lmrob`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable_beside, choose, number, whole_number
from rstep.base.factors import Factor
from rstep.base.types import DataLike, InData
from rstep.display.numbers import number_label
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import build_design
from rstep.formula.frame import ModelFrame
from rstep.generics import vcov
from rstep.models.call import Call, record_model
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.robust.fit import CovarianceRoot, Regression, ReweightedFit, fittable, in_order_given
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.mm import MMEstimate, Search, mm_covariance, mm_regression, robustness_weights
from rstep.numerics.robust.tuning import CONVERGED, DEFAULT_SEED, EXACT, UNCONVERGED, Tuning

# Each setting's default, lowest and highest value. It is a whole number if its default is.
SETTINGS: dict[str, tuple[float, float, float]] = {
    "tuning_chi": (Tuning().chi, 0.01, 100),
    "bb": (Tuning().breakdown, 0.01, 0.99),
    "tuning_psi": (Tuning().psi, 0.01, 100),
    "refine_tol": (Tuning().s_tolerance, 0, 1),
    "rel_tol": (Tuning().m_tolerance, 0, 1),
    "nResample": (Search.starts, 1, 100_000),
    "max_it": (Tuning().m_steps, 1, 1e6),
    "best_r_s": (Search.finalists, 1, 1000),
    "k_fast_s": (Search.first_steps, 0, 1000),
    "k_max": (Search.last_steps, 1, 1e6),
    "seed": (DEFAULT_SEED, 0, 2**32),
}


@dataclass(frozen=True)
class Control:
    """What `lmrob_control` returns. Each setting is an attribute."""

    given: dict[str, float]

    def __getattr__(self, name: str) -> Any:
        if name not in SETTINGS:
            raise AttributeError(name)
        return self.given.get(name, SETTINGS[name][0])

    @property
    def r_spelling(self) -> str:
        settings = [f"{name.replace('_', '.')} = {number_label(value)}" for name, value in self.given.items()]
        return f"lmrob.control({', '.join(settings)})"


@abbreviable_beside(*SETTINGS, "psi", closed=True)
def lmrob_control(**settings: float | str) -> Control:
    """robustbase's `lmrob.control`, for the bisquare MM-estimator.

    It takes `tuning_chi`, `bb`, `tuning_psi`, `refine_tol`, `rel_tol`, `nResample`, `max_it`, `best_r_s`,
    `k_fast_s`, `k_max`, and a whole number as `seed`.

    >>> from rstep import *
    >>> lmrob_control(max_it=200).nResample
    500
    """
    checked = {}
    for name, value in settings.items():
        if name == "psi":
            choose("psi", value, ["bisquare"])
        else:
            default, low, high = SETTINGS[name]
            checked[name] = (whole_number if isinstance(default, int) else number)(name, value, low, high)
    return Control(checked)


def _control_of(call: Call) -> Control:
    choose("method", call.get("method", "MM"), ["MM", "SM"])
    given = call.given([*SETTINGS, "psi"])
    control = call.get("control")
    if control is not None and (given or not isinstance(control, Control)):
        raise ArgumentError("give settings either directly or as control=lmrob_control(...)")
    return control or lmrob_control(**given)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MMFit(ReweightedFit):
    """`s_estimates` holds the coefficients of the S-estimate that gave the scale and the start."""

    control: Control
    s_estimates: np.ndarray
    exact_rows: np.ndarray | None
    problems: tuple[str, ...]

    description: ClassVar[str] = "an lmrob fit"
    r_class = ("lmrob",)
    components = (*ReweightedFit.components, "scale", "converged", "iter", "rweights", "cov")
    internals = (
        *("s_estimates", "exact_rows", "problems", "warn_of_problems", "outlier_limit", "is_outlier"),
        *("heading", "status_text"),
    )

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        design = build_design(frame)
        control = _control_of(call)
        arrays = fittable(design)
        tuning = Tuning(
            control.tuning_chi,
            control.bb,
            control.tuning_psi,
            control.refine_tol,
            control.rel_tol,
            control.max_it,
        )
        search = Search(control.nResample, control.k_fast_s, control.best_r_s, control.k_max, control.seed)
        found = mm_regression(arrays.x, arrays.y, tuning, search)
        aliased = ~found.back.any(axis=0)
        if aliased.any() and not call.get("singular_ok", True):
            raise ModelError(
                f"{design.names[aliased.argmax()]} depends on earlier columns, and singular_ok is False"
            )
        root, covariance_problem = _covariance_root(arrays, found)
        robustness = arrays.spread(robustness_weights(found))
        fit = cls(
            call=call,
            design=design,
            estimates=np.where(aliased, np.nan, found.coefficients),
            scale=found.scale,
            converged=found.status == CONVERGED,
            iter=found.iterations,
            robustness=robustness,
            solution=CovarianceRoot(root),
            control=control,
            s_estimates=np.where(aliased, np.nan, found.s_coefficients),
            exact_rows=robustness > 0 if found.status == EXACT else None,
            problems=(_status_problem(found, control), covariance_problem),
        )
        fit.warn_of_problems()
        return fit

    def warn_of_problems(self) -> None:
        for problem in filter(None, self.problems):
            warn(problem)
        _warn_of_rejected_levels(self)

    @cached_property
    def residual_array(self) -> np.ndarray:
        values = self.frame.response - self.fitted_array
        return values if self.exact_rows is None else np.where(self.exact_rows, 0.0, values)

    @property
    def rweights(self) -> pd.Series:
        """The robustness weights."""
        return self.frame.rows.labelled(self.robustness, padded=False)

    @property
    def cov(self) -> pd.DataFrame:
        return vcov(self, complete=False)

    @property
    def outlier_limit(self) -> float:
        return 0.1 / self.nobs

    @property
    def is_outlier(self) -> np.ndarray:
        counted = True if self.frame.weights is None else self.frame.weights > 0
        return (self.robustness < self.outlier_limit) & counted

    @property
    def outliers(self) -> pd.Index:
        """The labels of the rows that the fit rejects: their robustness weight is below 0.1 / n."""
        return self.frame.rows.index[self.is_outlier]

    def heading(self) -> str:
        return f'\nCall:\n{self.call!r}\n \\--> method = "{"MM" if self.scale else "S"}"'

    def status_text(self) -> str:
        """The lines that lead to the coefficients of a fit that is exact or has not converged."""
        if self.scale == 0:
            return "Exact fit detected\n\nCoefficients:"
        return "Algorithm did not converge\n\nCoefficients of the MM-estimator:"

    def __repr__(self) -> str:
        status = "Coefficients:" if self.converged else self.status_text()
        return f"{self.heading()}\n{status}\n{self.coefficients_text()}\n"


def _status_problem(found: MMEstimate, control: Control) -> str:
    if found.status == EXACT:
        count = np.count_nonzero(found.residuals == 0)
        return f"the fit is exact in {count} of {len(found.residuals)} rows, so its scale is 0 and it has no tests"
    if found.status == UNCONVERGED:
        return f"the M step did not converge in {control.max_it} iterations; raise max_it"
    if found.s_status == UNCONVERGED:
        return f"the S-estimate did not converge in {control.k_max} steps; raise k_max. R would stop at that estimate"
    return ""


def _warn_of_rejected_levels(fit: MMFit) -> None:
    """The breakdown point holds for the whole sample, but not within one level of a factor."""
    rejected = fit.is_outlier
    if fit.scale == 0 or not rejected.any():
        return
    for label in fit.frame.contrasts:
        factor = fit.frame.variables.get(label)
        if not isinstance(factor, Factor):
            continue
        shares = np.bincount(factor.codes, rejected) / np.maximum(np.bincount(factor.codes), 1)
        if shares.max() >= 0.5:
            warn(
                f"half or more of the rows with {label} = {factor.levels[shares.argmax()]} are rejected as outliers, "
                "so that level's effect is unreliable"
            )


def _covariance_root(arrays: Regression, found: MMEstimate) -> tuple[np.ndarray, str]:
    """The root, and what is wrong with it, if anything."""
    if found.status != CONVERGED:
        return found.back.T * (0.0 if found.status == EXACT else np.nan), ""
    covariance = mm_covariance(arrays.x, arrays.y, found)
    if np.isnan(covariance).any():
        problem = (
            "the rows that the fit keeps do not determine every coefficient, so it has no standard errors"
        )
        return found.back.T * np.nan, problem
    values, vectors = np.linalg.eigh(covariance)
    root = found.back.T @ vectors * np.sqrt(np.maximum(values, 0)) / found.scale
    if values[0] < -1e-8 * values[-1]:
        return (
            root,
            "the estimated covariance has a negative eigenvalue, set to 0: some standard errors are too small",
        )
    return root, ""


@abbreviable_beside(*SETTINGS, "psi", closed=True)
def lmrob(
    formula: FormulaLike,
    data: DataLike | None = None,
    subset: InData | None = None,
    weights: InData | None = None,
    na_action: NaAction | None = None,
    method: str | None = None,
    model: bool | None = None,
    x: bool | None = None,
    y: bool | None = None,
    singular_ok: bool | None = None,
    contrasts: Contrasts | None = None,
    offset: InData | None = None,
    control: Control | None = None,
    **settings: float | str,
) -> MMFit:
    """robustbase's `lmrob`: MM regression, which up to half the rows cannot spoil, at 95% efficiency.

    `settings` are those of `lmrob_control`. The random starts have a fixed seed of their own, so a fit is
    repeatable and R's random stream is left alone. `.rweights` and `.outliers` show what was rejected.

    >>> from rstep import *
    >>> fit = lmrob("stack.loss ~ .", data=dataset("stackloss"))
    >>> coef(fit).round(2).tolist(), fit.outliers.tolist()
    ([-41.52, 0.94, 0.58, -0.11], [21])
    """
    arguments = dict(locals())
    lmrob_control(**arguments.pop("settings"))
    call, frame = record_model("lmrob", **arguments, **in_order_given(settings, (*SETTINGS, "psi")))
    return MMFit.from_frame(call, frame)
