"""Generalized linear models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, number, whole_number
from rstep.base.alignment import in_order_of, refuse_reordered
from rstep.base.coercion import numeric_cells
from rstep.base.convert import as_value
from rstep.base.random import Stream
from rstep.base.types import DataLike, InData, VectorLike
from rstep.display.numbers import format_number, signif
from rstep.display.options import report_digits
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import INTERCEPT, Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Formula
from rstep.generics import residuals
from rstep.models.call import Call, record_model
from rstep.models.families import Family, FamilyLike, gaussian, read_family
from rstep.models.fit import missingness_text
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.linear import LikelihoodFit, labelled_residuals, refuse_singular
from rstep.numerics.irls import Iterate, Problem, irls
from rstep.numerics.links import EPSILON
from rstep.numerics.slabs import SlabMatrix

Traced = TypeVar("Traced", bound="GeneralizedFit")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GeneralizedFit(LikelihoodFit):
    """As in R, `.residuals` and `.weights` are the working ones of the last iteration."""

    family: Family
    problem: Problem
    iterate: Iterate

    description: ClassVar[str] = "a glm fit"
    is_linear = False
    residual_types: ClassVar[tuple[str, ...]] = ("deviance", "pearson", "working", "response", "partial")
    r_class: ClassVar[tuple[str, ...]] = ("glm", "lm")
    components: ClassVar[tuple[str, ...]] = (
        *("coefficients", "residuals", "fitted_values", "effects", "R", "rank", "qr", "family"),
        *("linear_predictors", "deviance", "aic", "null_deviance", "iter", "weights", "prior_weights"),
        *("df_residual", "df_null", "y", "converged", "boundary", "model", "na_action", "call", "formula"),
        *("terms", "data", "offset", "control", "method", "contrasts", "xlevels"),
    )
    method: ClassVar[str] = "glm.fit"
    internals: ClassVar[tuple[str, ...]] = ("problem", "iterate", "problem_on", "from_iterate", "fit_columns")

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        choose("method", call.get("method", "glm.fit"), ["glm.fit"])
        family = read_family(call.get("family", gaussian))
        design = build_design(frame)
        problem = problem_of(call, frame, family)
        family.warn_of_fractions(problem)
        iterate = irls(problem, design, *starting_point(call, design, problem))
        return cls.from_iterate(call, design, family, problem, iterate)

    @classmethod
    def from_iterate(
        cls, call: Call, design: Design, family: Family, problem: Problem, iterate: Iterate, **fields: float
    ) -> Self:
        refuse_singular(call, design, iterate.solution)
        _warn_of_trouble(family, problem, iterate)
        return cls(
            call=call,
            design=design,
            estimates=iterate.coefficients,
            solution=iterate.solution,
            family=family,
            problem=problem,
            iterate=iterate,
            **fields,  # type: ignore[arg-type]
        )

    def problem_on(self, frame: ModelFrame) -> Problem:
        """The frame's response, weights and offset, under this fit's family and stopping rule."""
        return self.problem if frame is self.frame else problem_of(self.call, frame, self.family)

    def fit_columns(self, matrix: SlabMatrix) -> Iterate:
        """The same problem on other columns. It starts cold, as in R, unless the user had to supply a start."""
        return irls(self.problem, matrix, None if self.call.get("start") is None else self.iterate.eta)

    def observed(self, frame: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        problem = self.problem_on(frame)
        return problem.y, problem.weights

    @property
    def kind_text(self) -> str:
        return f"a {self.family.family} glm"

    @property
    def has_dispersion(self) -> bool:
        return self.family.has_dispersion

    @property
    def wald_df(self) -> float:
        return math.inf

    @property
    def working_weights(self) -> np.ndarray:
        return self.iterate.weights

    @property
    def working_response(self) -> np.ndarray:
        eta = self.iterate.former_eta
        with np.errstate(all="ignore"):
            return eta - self.problem.offset + self.problem.linearized(eta)[0]

    @property
    def tolerance(self) -> float:
        return self.problem.tolerance

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if self.family.is_quasi:
            raise ModelError(f"the {self.family.family} family has no distribution to draw from")
        if self.family.distribution.deviance_is_rss:
            return super().drawn(source, means, weights)
        return self.family.drawn(source, means, weights, self.dispersion)

    @property
    def R(self) -> pd.DataFrame:
        packed = self.qr.qr.iloc[: self.design.width]
        return pd.DataFrame(np.triu(packed), packed.columns[: len(packed)], packed.columns)

    @property
    def formula(self) -> Formula:
        return self.call.formula

    @property
    def data(self) -> pd.DataFrame | None:
        data = self.frame.source.data
        return None if data is None else pd.DataFrame(data, copy=True)

    @property
    def control(self) -> dict[str, float]:
        return glm_control(**control_of(self.call))

    def weight_kinds(self) -> dict[str, np.ndarray | None]:
        return {"prior": self.weight_array, "working": self.working_weights}

    def expected(self, design: Design) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.problem.link.mean(self.predictor(design))

    @cached_property
    def fitted_array(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.problem.link.mean(self.iterate.eta)

    @cached_property
    def residual_array(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.problem.linearized(self.iterate.eta)[0]

    @property
    def weight_array(self) -> np.ndarray:
        return self.problem.weights

    def residuals_of(self, kind: str) -> np.ndarray:
        problem = self.problem
        mu = self.fitted_array
        if kind == "pearson":
            return (problem.y - mu) * np.sqrt(problem.weights / problem.distribution.variance(mu))
        if kind == "deviance":
            squares = (
                problem.weights * problem.distribution.unit_deviance(problem.y, mu) * (self.df_residual > 0)
            )
            return np.copysign(np.sqrt(np.maximum(squares, 0)), problem.y - mu)
        return problem.y - mu if kind == "response" else self.residual_array

    @property
    def deviance(self) -> float:
        return self.iterate.deviance

    @cached_property
    def dispersion(self) -> float:
        return estimated_dispersion(self.problem, self.iterate) if self.family.has_dispersion else 1.0

    @cached_property
    def null_deviance(self) -> float:
        problem = self.problem
        if self.terms.intercept and problem.offset.any():
            return irls(problem, Design(self.frame, [INTERCEPT]), self.iterate.eta).deviance
        with np.errstate(all="ignore"):
            mean = np.average(problem.y, weights=problem.weights)
            mu = np.full(1, mean) if self.terms.intercept else problem.link.mean(problem.offset)
            # A response that is all 0 or all 1 has its mean on the edge, where the formula gives 0/0.
            terms = np.where(problem.y == mu, 0.0, problem.distribution.unit_deviance(problem.y, mu))
            return float(terms[problem.weights > 0] @ problem.weights[problem.weights > 0])

    @property
    def df_null(self) -> int:
        return self.nobs - self.terms.intercept

    def log_likelihood(self) -> tuple[float, int]:
        if self.family.is_quasi:
            return math.nan, self.rank
        value = self.problem.log_likelihood(self.iterate.eta, self.deviance)
        return value, self.rank + self.family.extra_parameters

    def step_aic(self, k: float, scale: float) -> float:
        if scale:
            raise ArgumentError("scale does not enter the AIC of a glm")
        return self.aic + (k - 2) * self.rank

    @property
    def aic(self) -> float:
        value, parameters = self.log_likelihood()
        return 2 * (parameters - value)

    @property
    def iter(self) -> int:
        return self.iterate.iterations

    @property
    def converged(self) -> bool:
        return self.iterate.converged

    @property
    def boundary(self) -> bool:
        return self.iterate.at_boundary

    @property
    def linear_predictors(self) -> pd.Series:
        return self.frame.rows.labelled(self.iterate.eta, padded=False)

    @property
    def weights(self) -> pd.Series:
        return self.frame.rows.labelled(self.iterate.weights, padded=False)

    @property
    def prior_weights(self) -> pd.Series:
        return self.frame.rows.labelled(self.problem.weights, padded=False)

    @property
    def y(self) -> pd.Series:
        return self.frame.rows.labelled(self.problem.y, padded=False)

    def __repr__(self) -> str:
        def short(value: float) -> str:
            return format_number(None if math.isnan(value) else signif(value, report_digits()))

        body = f"Coefficients:\n{self.coefficients_text()}" if self.design.width else "No coefficients\n"
        lines = ["", f"Call:  {self.call!r}", "", body, ""]
        lines.append(f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual")
        if omitted := missingness_text(self):
            lines.append("  " + omitted)
        lines.append(f"Null Deviance:\t    {short(self.null_deviance)} ")
        return "\n".join([*lines, f"Residual Deviance: {short(self.deviance)} \tAIC: {short(self.aic)}"])


def estimated_dispersion(problem: Problem, iterate: Iterate) -> float:
    used = iterate.weights > 0
    df = np.count_nonzero(problem.weights) - iterate.solution.rank
    with np.errstate(all="ignore"):
        return (
            float(iterate.weights[used] @ problem.linearized(iterate.eta)[0][used] ** 2 / df)
            if df
            else math.nan
        )


def problem_of(call: Call, frame: ModelFrame, family: Family) -> Problem:
    """The response, weights, offset and stopping rule that `call` asks for, on this frame."""
    control = glm_control(**control_of(call))
    return family.problem(frame, control["epsilon"], int(control["maxit"]))


def control_of(call: Call) -> dict[str, Any]:
    """The settings that the call gives alone or in `control`."""
    control = call.get("control", {})
    if not isinstance(control, Mapping):
        raise ArgumentError('control takes epsilon, maxit and trace, as in control={"maxit": 50}')
    alone = call.given(["epsilon", "maxit", "trace"])
    if repeated := alone.keys() & control.keys():
        raise ArgumentError(f"{min(repeated)} is given twice, alone and in control")
    return {**control, **alone}


@abbreviable
def glm_control(epsilon: float = 1e-8, maxit: int = 25, trace: bool = False) -> dict[str, float]:
    """R's `glm.control`: the stopping rule, for `control=`. `trace` prints the deviance after each iteration.

    >>> from rstep import *
    >>> glm("am ~ wt", binomial, dataset("mtcars"), control=glm_control(epsilon=1e-3)).iter
    5
    """
    return {
        "epsilon": number("epsilon", epsilon, 1e-300),
        "maxit": whole_number("maxit", maxit, 1),
        "trace": bool(trace),
    }


def traced(fit: Traced) -> Traced:
    """Prints the iterations of a fit that the user has just asked for, if its control says so."""
    if fit.control["trace"]:
        for count, deviance in enumerate(fit.iterate.history, start=1):
            print(f"Deviance = {format_number(deviance)} Iterations - {count}")
    return fit


def starting_point(
    call: Call, design: Design, problem: Problem
) -> tuple[np.ndarray | None, np.ndarray | None]:
    def given(name: str, size: int) -> np.ndarray | None:
        if call.get(name) is None:
            return None
        rows = design.frame.rows
        refuse_reordered(name, call.get(name), rows.labels)
        values = numeric_cells(as_value(in_order_of(design.names, call.get(name))))
        if name != "start" and len(values) == len(rows.labels) and rows.positions is not None:
            values = values[rows.positions]
        if values.shape != (size,) or not np.isfinite(values).all():
            raise ArgumentError(
                f"{name} needs {size} finite numbers, one for each {'coefficient' if name == 'start' else 'row'}"
            )
        return values

    start = given("start", design.width)
    eta = given("etastart", design.height)
    mu = given("mustart", design.height)
    if mu is not None and (eta is not None or start is not None):
        raise ArgumentError("give mustart, or else start or etastart")
    with np.errstate(all="ignore"):
        return eta if mu is None else problem.link.predictor(mu), start


def _warn_of_trouble(family: Family, problem: Problem, iterate: Iterate) -> None:
    remarks = []
    if not iterate.converged:
        remarks.append(f"the fit did not converge in {problem.maxit} iterations (see maxit)")
    if iterate.damped:
        remarks.append("the steps were shortened, because R would overshoot and end far from the best fit")
    if iterate.at_boundary:
        remarks.append("the fit met the boundary of the valid means")
    if family.at_the_edge:
        mu = problem.link.mean(iterate.eta[problem.weights > 0])
        edge = np.minimum(mu - problem.distribution.low, problem.distribution.high - mu)
        if edge.min() < 10 * EPSILON:
            remarks.append(
                f"fitted {family.at_the_edge} occurred; under such separation, estimates and tests are unreliable"
            )
        elif edge.min() < 1e-5 and iterate.converged and _still_running_off(problem, iterate):
            remarks.append(
                "the data show separation: some estimates grow without bound, so their tests are unreliable"
            )
    if remarks:
        warn("; ".join(remarks))


def _still_running_off(problem: Problem, iterate: Iterate) -> bool:
    """At a true maximum the weights have settled; under separation some shrink by e with every step."""
    used = iterate.weights > 0
    return bool((problem.linearized(iterate.eta)[1][used] < 0.6 * iterate.weights[used]).any())


@abbreviable
def glm(
    formula: FormulaLike,
    family: FamilyLike | None = None,
    data: DataLike | None = None,
    weights: InData | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    start: VectorLike | None = None,
    etastart: VectorLike | None = None,
    mustart: VectorLike | None = None,
    offset: InData | None = None,
    control: Mapping[str, float] | None = None,
    model: bool | None = None,
    method: str | None = None,
    x: bool | None = None,
    y: bool | None = None,
    singular_ok: bool | None = None,
    contrasts: Contrasts | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
) -> GeneralizedFit:
    """R's `glm`. `family` (gaussian by default) is written `binomial`, "binomial" or `binomial(link="probit")`.

    A binomial response is 0/1, logical, a factor, shares with `weights`, or `cbind(successes, failures)`.

    >>> from rstep import *
    >>> coef(glm("am ~ wt", family=binomial, data=dataset("mtcars"))).round(3).to_dict()
    {'(Intercept)': 12.04, 'wt': -4.024}
    """
    read_family(gaussian if family is None else family)
    call, frame = record_model("glm", **locals())
    return traced(GeneralizedFit.from_frame(call, frame))


def without_start(call: Call) -> Call:
    """The call for another formula, to which the given coefficients no longer belong."""
    return replace(call, arguments=call.arguments | {"start": None}, shown=call.shown | {"start": None})


@residuals.register
def _residuals(object: GeneralizedFit, type: str = "deviance") -> pd.Series | pd.DataFrame:
    return labelled_residuals(object, type)
