"""Linear models fitted by least squares."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NoReturn, Self, cast

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, number
from rstep.base.random import Stream
from rstep.base.types import DataLike, InData
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.tables import matrix_text
from rstep.errors import ModelError
from rstep.formula.design import Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Formula, read_terms
from rstep.formula.values import Matrix
from rstep.generics import predict, residuals, to_statsmodels
from rstep.language.deparse import one_line
from rstep.language.syntax import Apply, Name, is_call
from rstep.models.call import Call, record_model
from rstep.models.decomposition import Decomposition, WeightedDesign
from rstep.models.fit import Fit, PathFit
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.least_squares import (
    TOLERANCE,
    Solution,
    column_norms,
    refined,
    solve,
    solve_triangle,
    triangle,
)

CLOCK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LikelihoodFit(Fit):
    """What `lm` and `glm` share: a weighted least-squares `solution`, a deviance and a likelihood."""

    solution: Solution

    internals: ClassVar[tuple[str, ...]] = (
        *("is_linear", "has_dispersion", "wald_df", "working_weights"),
        *("log_likelihood", "step_aic", "kind_text", "working_response", "tolerance", "drawn"),
    )
    # Whether the fit is one exact least-squares problem, and not the last of a sequence.
    is_linear: ClassVar[bool]

    @property
    def kind_text(self) -> str:
        """Deviances can be compared between fits of one kind only."""
        raise NotImplementedError

    @property
    def has_dispersion(self) -> bool:
        """Whether tests estimate the dispersion."""
        return True

    @property
    def wald_df(self) -> float:
        """The degrees of freedom that car and lmtest give to Wald tests."""
        return self.df_residual

    @property
    def working_weights(self) -> np.ndarray | None:
        """The weights of `solution`."""
        return self.frame.weights

    @property
    def deviance(self) -> float:
        raise NotImplementedError

    @property
    def dispersion(self) -> float:
        """The factor that turns the inverse of X'WX into the coefficients' covariance."""
        raise NotImplementedError

    def log_likelihood(self) -> tuple[float, int]:
        """The maximum, and the number of parameters."""
        raise NotImplementedError

    @property
    def working_response(self) -> np.ndarray:
        """What `solution` fits."""
        return self.frame.target

    @property
    def tolerance(self) -> float:
        """The share of its length that a column must keep not to be aliased."""
        return tolerance_of(self.call, self.frame)

    @property
    def qr(self) -> Decomposition:
        return WeightedDesign(self.design, self.working_weights, self.solution.kept).decomposition(
            self.tolerance
        )

    @property
    def effects(self) -> pd.Series:
        weighted = WeightedDesign(self.design, self.working_weights, self.solution.kept)
        return weighted.effects(self.working_response)

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Random responses with these means and prior weights."""
        spread = self.residual_scale() / np.sqrt(np.where(weights > 0, weights, np.nan))
        return means + spread * source.normal(len(means))

    def step_aic(self, k: float, scale: float) -> float:
        """The criterion in the form that `step` prints."""
        raise NotImplementedError

    def residual_scale(self) -> float:
        return math.sqrt(self.deviance / self.df_residual) if self.df_residual else math.nan

    def inestimable(self, design: Design, tolerance: float = 1e-6) -> np.ndarray:
        """Masks the rows that break a linear relation among the columns of the fit."""
        broken = np.zeros(design.height, dtype=bool)
        if self.rank < design.width:
            for rows, slab in design.slabs():
                broken[rows] = self.solution.undetermined(slab, self.nobs, tolerance)
        return broken

    def to_statsmodels(self) -> Any:
        """The equivalent statsmodels results, on the same rows and columns."""
        return to_statsmodels(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearFit(LikelihoodFit):
    """`triangle` is the R factor of the weighted [X | y - offset], from which searches work."""

    triangle: np.ndarray

    description: ClassVar[str] = "an lm fit"
    r_class: ClassVar[tuple[str, ...]] = ("lm",)
    components: ClassVar[tuple[str, ...]] = (
        *("coefficients", "residuals", "effects", "rank", "fitted_values", "weights", "assign", "qr"),
        *("df_residual", "na_action", "offset", "contrasts", "xlevels", "call", "terms", "model"),
    )
    is_linear = True
    kind_text = "an lm fit"
    residual_types: ClassVar[tuple[str, ...]] = ("working", "response", "deviance", "pearson", "partial")
    internals: ClassVar[tuple[str, ...]] = (
        "triangle",
        "from_triangle",
        "weighted_residuals",
        "explained",
        "is_perfect",
    )

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        if cls is LinearFit and response_matrix(frame) is not None:
            return cast(Self, MultipleFit.from_frame(call, frame))
        design = build_design(frame)
        with one_blas_thread.for_cells(design.height * design.width):
            return cls.from_triangle(call, design, factor_design(design), solve_triangle)

    @classmethod
    def from_triangle(
        cls,
        call: Call,
        design: Design,
        factor: np.ndarray,
        solver: Callable[[np.ndarray, float], Solution] = solve,
    ) -> Self:
        """`factor` may be some columns of a wider triangle, unless the `solver` needs a true one."""
        choose("method", call.get("method", "qr"), ["qr"])
        solution = solver(factor, tolerance_of(call, design.frame))
        refuse_singular(call, design, solution)
        estimates = refined(solution, design, design.frame.target, design.frame.weights)
        return cls(call=call, design=design, estimates=estimates, solution=solution, triangle=factor)

    @cached_property
    def fitted_array(self) -> np.ndarray:
        values = self.predictor(self.design)
        if self.df_residual == 0:
            # The fit passes through every point, whatever rounding says.
            values = np.where(
                True if self.frame.weights is None else self.frame.weights > 0, self.frame.response, values
            )
        return values

    @property
    def weighted_residuals(self) -> np.ndarray:
        return self.residuals_of("pearson")

    @property
    def deviance(self) -> float:
        return self.solution.rss if self.df_residual else 0.0

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else math.nan

    @property
    def explained(self) -> float:
        """The sum of squares that the terms explain."""
        effects = self.solution.effects[int(self.frame.terms.intercept) :]
        return float(effects @ effects)

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding noise."""
        response = self.triangle[:, -1]
        return self.deviance <= 1e-29 * float(response @ response)

    def log_likelihood(self) -> tuple[float, int]:
        return normal_log_likelihood(self.deviance, self.nobs, self.frame.weights), self.rank + 1

    def step_aic(self, k: float, scale: float) -> float:
        return float(least_squares_aic(self.deviance, self.rank, self.nobs, k, scale))

    def __repr__(self) -> str:
        body = f"Coefficients:\n{self.coefficients_text()}" if self.design.width else "No coefficients"
        return f"\nCall:\n{self.call!r}\n\n{body}\n"


def response_matrix(frame: ModelFrame) -> Matrix | None:
    """The responses, if there are several."""
    value = frame.variables.get(frame.terms.response or "")
    if not isinstance(value, Matrix) or len(value.names) < 2:
        return None
    # A frame numbers the columns that have no names.
    is_numbered = list(value.names) == [str(j + 1) for j in range(len(value.names))]
    return replace(value, names=("",) * len(value.names)) if is_numbered else value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MultipleFit(PathFit):
    """Several responses on one design: a column of `estimates` for each. `first` is the first one's own fit."""

    responses: Matrix
    first: LinearFit

    description: ClassVar[str] = "an lm fit of several responses"
    r_class: ClassVar[tuple[str, ...]] = ("mlm", "lm")
    internals: ClassVar[tuple[str, ...]] = ("responses", "first", "parts", "cross_products")

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        responses = response_matrix(frame)
        if responses is None:
            return cast(Self, LinearFit.from_frame(call, frame))
        first = _fit_of_one(call, frame, responses, 0)
        root = first.solution.root
        targets = responses.values if frame.offset is None else responses.values - frame.offset[:, None]
        basis = first.design.times(root)
        weighted = basis if frame.weights is None else basis * frame.weights[:, None]
        estimates = root @ (weighted.T @ targets)
        # The basis is orthonormal only to rounding, which one correction from the residuals makes up for.
        estimates += root @ (weighted.T @ (targets - first.design.times(estimates)))
        estimates[np.isnan(first.estimates)] = np.nan
        design = Design(frame, first.design.blocks)
        return cls(call=call, design=design, estimates=estimates, responses=responses, first=first)

    @property
    def step_labels(self) -> list[str]:
        return [name or f"Y{j}" for j, name in enumerate(self.responses.names, start=1)]

    @property
    def rank(self) -> int:
        return self.first.rank

    def observed(self, frame: ModelFrame) -> tuple[np.ndarray, np.ndarray | None]:
        responses = response_matrix(frame)
        assert responses is not None, "the frame has this fit's terms"
        return responses.values, frame.weights

    @cached_property
    def residual_array(self) -> np.ndarray:
        return self.responses.values - self.fitted_array

    @property
    def y(self) -> pd.DataFrame:
        return self.by_step(self.responses.values, self.frame.rows, padded=False)

    @property
    def cross_products(self) -> np.ndarray:
        """Those of the weighted residuals."""
        weighted = self.residuals_of("pearson")
        return weighted.T @ weighted

    @property
    def deviance(self) -> pd.Series:
        return pd.Series(column_norms(self.residuals_of("pearson")) ** 2, self.step_labels)

    def residual_scale(self) -> pd.Series:
        return (self.deviance / (self.df_residual or math.nan)) ** 0.5

    def inestimable(self, design: Design, tolerance: float = 1e-6) -> np.ndarray:
        return self.first.inestimable(design, tolerance)

    def at(self, step: int) -> NoReturn:
        raise ModelError("the responses of this fit are not alternatives to compare; fit them one at a time")

    def parts(self) -> list[LinearFit]:
        """Each response's own fit, on the rows that all share."""
        others = range(1, len(self.responses.names))
        return [self.first, *(_fit_of_one(self.call, self.frame, self.responses, j) for j in others)]

    def __repr__(self) -> str:
        headers = list(self.responses.names)
        if not any(headers):
            headers = [f"[,{j + 1}]" for j in range(len(headers))]
        cells = format_numbers(nan_as_na(self.estimates.ravel("F")), report_digits())
        columns = [cells[j * self.design.width : (j + 1) * self.design.width] for j in range(len(headers))]
        body = matrix_text(self.design.names, headers, columns, left=range(len(headers)), gap=2)
        return f"\nCall:\n{self.call!r}\n\nCoefficients:\n{body}\n"


def _fit_of_one(call: Call, frame: ModelFrame, responses: Matrix, column: int) -> LinearFit:
    whole = frame.terms.formula.response
    name = responses.names[column]
    if isinstance(whole, Apply) and is_call(whole, "cbind") and len(whole.arguments) == len(responses.names):
        name = name or one_line(whole.arguments[column])
    node = Name(name or f"Y{column + 1}")
    terms = read_terms(Formula(node, frame.terms.formula.right))
    variables = frame.variables | {terms.response or "": np.ascontiguousarray(responses.values[:, column])}
    own = call.with_formula(Formula(node, call.formula.right))
    return LinearFit.from_frame(own, replace(frame, terms=terms, variables=variables))


def normal_log_likelihood(rss: float, count: int, weights: np.ndarray | None) -> float:
    """At the likeliest variance, for `count` rows of positive weight."""
    log_weights = 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())
    log_variance = math.log(rss / count) if rss else -math.inf
    return 0.5 * (log_weights - count * (math.log(2 * math.pi) + 1 + log_variance))


def least_squares_aic(
    rss: float | np.ndarray, rank: int | np.ndarray, count: int, k: float, scale: float = 0.0
) -> Any:
    """The AIC that `step` uses for `lm`, for one model or an array of them; Mallows' Cp if `scale` is given."""
    with np.errstate(divide="ignore"):
        return (rss / scale - count if scale > 0 else count * np.log(rss / count)) + k * rank


def tolerance_of(call: Call, frame: ModelFrame | None = None) -> float:
    """Date-times count seconds since 1970, so a minute of readings differs from a constant only in the eighth digit."""
    if (given := call.get("tol")) is not None:
        return number("tol", given, 0, 1)
    return CLOCK_TOLERANCE if frame is not None and frame.memory.clocks else TOLERANCE


def refuse_singular(call: Call, design: Design, solution: Solution) -> None:
    if solution.rank < design.width and not call.get("singular_ok", True):
        name = design.names[int(np.isnan(solution.coefficients).argmax())]
        raise ModelError(f"{name} depends on earlier columns, and singular_ok is False")


def factor_design(design: Design) -> np.ndarray:
    """The triangle of the design beside its frame's response, less the offset, under its weights."""
    return triangle(design.slabs(design.frame.target), design.frame.weights, design.has_intercept)


@abbreviable
def lm(
    formula: FormulaLike,
    data: DataLike | None = None,
    subset: InData | None = None,
    weights: InData | None = None,
    na_action: NaAction | None = None,
    method: str | None = None,
    model: bool | None = None,
    x: bool | None = None,
    y: bool | None = None,
    qr: bool | None = None,
    singular_ok: bool | None = None,
    contrasts: Contrasts | None = None,
    offset: InData | None = None,
    tol: float | None = None,
) -> LinearFit:
    """R's `lm`: a linear model fitted by least squares.

    `subset`, `weights` and `offset` are R expressions when given in quotes. A column is aliased, and its
    coefficient NaN, if the earlier ones leave less than `tol` (1e-7) of its length. A fit always has the
    components that `model`, `x`, `y` and `qr` ask for. `cbind(a, b) ~ x` fits several responses at once.

    >>> from rstep import *
    >>> cars = dataset("cars")
    >>> lm("dist ~ speed", data=cars, weights="1/speed")
    <BLANKLINE>
    Call:
    lm(formula = dist ~ speed, data = cars, weights = 1/speed)
    <BLANKLINE>
    Coefficients:
    (Intercept)        speed
        -12.967        3.633
    <BLANKLINE>
    """
    call, frame = record_model("lm", **locals())
    return LinearFit.from_frame(call, frame)


def labelled_residuals(fit: LikelihoodFit, type: str) -> pd.Series | pd.DataFrame:
    """Partial residuals have a column for each term: its part of the prediction, plus the working residual."""
    kind = choose("type", type, fit.residual_types)
    if kind == "partial":
        return predict(fit, type="terms") + labelled_residuals(fit, "working").to_numpy()[:, None]
    return fit.frame.rows.labelled(fit.residuals_of(kind))


@residuals.register_main
def _residuals(object: LinearFit, type: str = "working") -> pd.Series | pd.DataFrame:
    return labelled_residuals(object, type)
