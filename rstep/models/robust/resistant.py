"""MASS's `lqs`, `lmsreg` and `ltsreg`."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rstep.arguments import abbreviable_beside, choose, whole_number
from rstep.base.types import DataLike, InData
from rstep.display.numbers import format_numbers
from rstep.display.options import report_digits
from rstep.errors import ArgumentError, DataError, warn
from rstep.formula.design import build_design
from rstep.formula.frame import ModelFrame
from rstep.models.call import Call, record_model
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.robust.fit import RobustFit, fittable, in_order_given
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.resistant import coverage, default_samples, resistant_regression, resistant_scales
from rstep.numerics.robust.tuning import DEFAULT_SEED, independent_basis

SETTINGS = ("quantile", "nsamp", "adjust", "seed")
MOST_SAMPLES = 10**9


def samples_to_try(nsamp: str | int, n: int, p: int) -> int | None:
    """How many random sets of rows to try; None for all."""
    if not isinstance(nsamp, str):
        count = whole_number("nsamp", nsamp, 1, MOST_SAMPLES)
        return count if count < math.comb(n, p) else None
    kind = choose("nsamp", nsamp, ["best", "exact", "sample"])
    if kind == "exact" and math.comb(n, p) > MOST_SAMPLES:
        raise ArgumentError(
            f"nsamp='exact' would try more than {MOST_SAMPLES:,} sets of {p} rows; give a number"
        )
    return None if kind == "exact" else default_samples(n, p, all_if_few=kind == "best")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResistantFit(RobustFit):
    """`crit` is the criterion reached, `bestone` the rows (from 1) that the best trial went through."""

    crit: float
    scales: tuple[float, ...]
    bestone: tuple[int, ...]
    sing: str

    description: ClassVar[str] = "an lqs fit (least median or least trimmed squares)"
    r_class = ("lqs",)
    components = ("crit", "sing", "bestone", *RobustFit.components, "scale")
    internals = ("scales",)

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        design = build_design(frame)
        method = choose("method", call.get("method", "lts"), ["lts", "lqs", "lms"])
        arrays = fittable(design)
        basis = independent_basis(arrays.x)
        p, n = basis.z.shape
        if method == "lms" and call.get("quantile") is not None:
            raise ArgumentError("least median of squares has no quantile to choose; use lqs(method='lqs')")
        kept = whole_number("quantile", call.get("quantile", min(coverage(method, n, p), n - 1)), 1, n - 1)
        samples = samples_to_try(call.get("nsamp", "best"), n, p)
        seed = whole_number("seed", call.get("seed", DEFAULT_SEED))
        adjust = design.has_intercept and bool(call.get("adjust", True))
        found = resistant_regression(basis, arrays.y, kept, method == "lts", adjust, samples, seed)
        if found.criterion == math.inf:
            raise DataError("every set of rows that was tried is singular; raise nsamp")
        if found.criterion == 0:
            warn(f"the fit is exact in at least {kept} of {n} rows, so its scale is 0")
        residuals = arrays.y - found.coefficients @ arrays.x
        return cls(
            call=call,
            design=design,
            estimates=np.where(basis.back.any(axis=0), found.coefficients, np.nan),
            crit=found.criterion,
            scales=tuple(resistant_scales(residuals, found.criterion, kept, method == "lts", p).tolist()),
            bestone=tuple((found.rows + 1).tolist()),
            sing=f"{found.singular} singular samples of size {p} out of {samples or math.comb(n, p)}",
        )

    @property
    def scale(self) -> np.ndarray:
        """The error's sd from the criterion, and from the residuals within 2.5 times that."""
        return np.array(self.scales)

    def residual_scale(self) -> float:
        return self.scales[-1]

    def __repr__(self) -> str:
        scales = " ".join(format_numbers(self.scales, report_digits()))
        return f"Call:\n{self.call!r}\n\nCoefficients:\n{self.coefficients_text()}\n\nScale estimates {scales} \n"


@abbreviable_beside(*SETTINGS, closed=True)
def lqs(
    formula: FormulaLike,
    data: DataLike | None = None,
    *,
    method: str | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    **settings: str | int | bool,
) -> ResistantFit:
    """MASS's `lqs`: a fit to the best half of the rows, by `method` "lts", "lqs" or "lms".

    `settings` are `quantile`, `nsamp`, `adjust` and `seed`. Every set of p rows is tried if there are
    fewer than 5,000; otherwise random sets are, from a fixed seed of their own.

    >>> from rstep import *
    >>> coef(lqs("dist ~ speed", data=dataset("cars"), method="lms")).round(2).tolist()
    [-1.5, 2.25]
    """
    named = {"method": method, "subset": subset, "na_action": na_action, "contrasts": contrasts}
    call, frame = record_model(
        "lqs.formula", formula, data=data, **in_order_given(settings, SETTINGS), **named
    )
    return ResistantFit.from_frame(call, frame)


@abbreviable_beside("subset", "na_action", "contrasts", *SETTINGS, closed=True)
def lmsreg(
    formula: FormulaLike, data: DataLike | None = None, *, method: str = "lms", **arguments: Any
) -> ResistantFit:
    """MASS's `lmsreg`: least median of squares. It takes the arguments of `lqs`.

    >>> from rstep import *
    >>> lmsreg("dist ~ speed", data=dataset("cars")).scale.round(2).tolist()
    [9.27, 9.98]
    """
    return lqs(formula, data, method=choose("method", method, ["lms"]), **arguments)


@abbreviable_beside("subset", "na_action", "contrasts", *SETTINGS, closed=True)
def ltsreg(
    formula: FormulaLike, data: DataLike | None = None, *, method: str = "lts", **arguments: Any
) -> ResistantFit:
    """MASS's `ltsreg`: least trimmed squares. It takes the arguments of `lqs`.

    >>> from rstep import *
    >>> round(ltsreg("mpg ~ wt", data=dataset("mtcars")).crit, 2)
    16.87
    """
    return lqs(formula, data, method=choose("method", method, ["lts"]), **arguments)
