"""`glmnet`: the lasso, ridge regression and the elastic net between them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, warn_unused, whole_number
from rstep.base.factors import Factor
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.display.numbers import number_label, rounded, signif
from rstep.display.statistics import anova_text
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Formula
from rstep.formula.values import Matrix
from rstep.language.caller import Caller
from rstep.language.parse import parse
from rstep.models.call import Call, record_call
from rstep.models.families import Family
from rstep.models.fit import Fit, PathFit
from rstep.models.inputs import Contrasts, FormulaLike, NaAction
from rstep.models.penalized.matrices import MatrixDesign, matrix_call, predictors_of, responses_of, with_data
from rstep.models.penalized.settings import control_of, family_of, penalty_of
from rstep.models.penalized.shapes import SparseColumns
from rstep.models.ridge import Penalties
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.links import LINKS
from rstep.numerics.penalized.elastic_net import Path, Regression
from rstep.numerics.penalized.losses import LOSSES, Loss
from rstep.progress import run_threads

ByColumn = VectorLike | Mapping[str, float] | float


def regression_of(design: Design, family: Family) -> Regression:
    if design.width == design.has_intercept:
        raise ModelError("glmnet() needs a predictor")
    loss = LOSSES[family.distribution]
    frame = responses_of(design)
    response = frame.variables.get(frame.terms.response or "")
    if loss.has_classes and isinstance(response, Factor) and len(np.unique(response.codes)) > 2:
        raise ModelError("the response has more than two classes; make it one class against the others")
    problem = family.problem(frame)
    columns = (np.array(each, dtype=float) for each in (problem.y, problem.weights, problem.offset))
    return Regression(loss, predictors_of(design), *columns)


def within_size(path: Path, call: Call) -> Path:
    """The path up to the first step with more than `dfmax` coefficients, or before `pmax` have ever entered."""
    control = control_of(call)
    steps = len(path.lambdas)
    if "dfmax" in control:
        is_over = np.count_nonzero(path.slopes, axis=0) > whole_number("dfmax", control["dfmax"])
        steps = int(is_over.argmax()) + 1 if is_over.any() else steps
    if "pmax" in control:
        entered = np.logical_or.accumulate(path.slopes != 0, axis=1).sum(axis=0)
        steps = min(steps, int(np.sum(entered <= whole_number("pmax", control["pmax"]))))
    if not steps:
        raise ModelError("even the largest penalty keeps more than pmax coefficients")
    by_step = ("lambdas", "intercepts", "slopes", "explained")
    return path._replace(**{name: getattr(path, name)[..., :steps] for name in by_step})


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PenalizedFit(Fit):
    """The fit at one penalty. `penalties` and `explained`, the share of the deviance, have a value for each step."""

    family: Family
    penalties: np.ndarray
    explained: np.ndarray
    nulldev: float
    npasses: int
    converged: bool

    description: ClassVar[str] = "a penalized fit"
    components = (
        *("a0", "beta", "df", "dim", "lambda_", "dev_ratio", "nulldev", "npasses", "jerr", "offset"),
        *("classnames", "call", "nobs"),
    )
    internals: ClassVar[tuple[str, ...]] = (
        "penalties",
        "explained",
        "by_penalty",
        "loss",
        "slopes",
        "predictors",
        "classes",
        "step_labels",
        "from_design",
    )
    residual_types = ("response", "working")

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        path = GlmnetFit.from_frame(call, frame)
        return path.at(0) if len(path.penalties) == 1 else path  # type: ignore[return-value]

    def observed(self, frame: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        problem = self.family.problem(frame)
        return problem.y, problem.weights

    def expected(self, design: Design) -> np.ndarray:
        return self.family.linkinv(self.predictor(design))

    def residuals_of(self, kind: str) -> np.ndarray:
        if kind == "response":
            return self.residual_array
        return self.residual_array / LINKS[self.family.link].slope(self.predictor(self.design))

    @cached_property
    def fitted_array(self) -> np.ndarray:
        return self.expected(self.design)

    @cached_property
    def residual_array(self) -> np.ndarray:
        return (self.observed(self.frame)[0] - self.fitted_array.T).T

    @cached_property
    def nobs(self) -> int:
        return int(np.count_nonzero(self.observed(responses_of(self.design))[1]))

    @cached_property
    def rank(self) -> int:
        return int(np.count_nonzero(self.estimates, axis=0).max())

    @cached_property
    def step_labels(self) -> list[str]:
        return [f"s{step}" for step in range(len(self.penalties))]

    @property
    def r_class(self) -> tuple[str, str]:
        return self.loss.r_class, "glmnet"

    @property
    def loss(self) -> Loss:
        return LOSSES[self.family.distribution]

    def by_penalty(self, values: np.ndarray) -> pd.Series:
        return Penalties(values, self.step_labels, copy=True)

    @property
    def predictors(self) -> list[str]:
        return list(self.design.names[self.design.has_intercept :])

    @property
    def slopes(self) -> np.ndarray:
        """predictors × steps."""
        return self.estimates.reshape(self.design.width, -1)[int(self.design.has_intercept) :]

    @property
    def a0(self) -> pd.Series:
        values = self.estimates[0] if self.design.has_intercept else 0.0
        return pd.Series(values, self.step_labels, copy=True)

    @property
    def beta(self) -> pd.DataFrame:
        return SparseColumns(self.slopes, self.predictors, self.step_labels, copy=True)

    @property
    def df(self) -> pd.Series:
        return self.by_penalty(np.count_nonzero(self.slopes, axis=0))

    @property
    def dim(self) -> np.ndarray:
        return np.array(self.slopes.shape)

    @property
    def lambda_(self) -> pd.Series:
        return self.by_penalty(self.penalties)

    @property
    def dev_ratio(self) -> pd.Series:
        return self.by_penalty(self.explained)

    @property
    def deviance(self) -> pd.Series:
        return self.by_penalty((1 - self.explained) * self.nulldev)

    @property
    def jerr(self) -> int:
        return 0 if self.converged else -1

    @property
    def offset(self) -> bool:  # type: ignore[override]
        """As in R, whether there is one."""
        return responses_of(self.design).offset is not None

    @property
    def classes(self) -> list[Any]:
        """The two outcomes of a binomial fit, as the response has them."""
        frame = responses_of(self.design)
        response = frame.variables[frame.terms.response or ""]
        if isinstance(response, Matrix) and all(response.names):
            return list(response.names[::-1])
        if not isinstance(response, Factor):
            return [0, 1]
        if response.kind == "logical":
            return [False, True]
        return [response.levels[code] for code in np.unique(response.codes)]

    @property
    def classnames(self) -> list[str] | None:
        if not self.loss.has_classes:
            return None
        return [each if isinstance(each, str) else str(each).upper() for each in self.classes]

    @property
    def table(self) -> pd.DataFrame:
        columns = {"Df": self.df.to_numpy(), "%Dev": 100 * self.explained, "Lambda": self.penalties}
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.penalties) + 1))

    def __repr__(self) -> str:
        table = self.table
        columns = {
            "Df": table["Df"].tolist(),
            "%Dev": rounded(table["%Dev"].tolist(), 2),
            "Lambda": [signif(each, 4) for each in table["Lambda"]],
        }
        return f"{call_text(self.call)}\n{anova_text(list(map(str, table.index)), columns)}"


def call_text(call: Call) -> str:
    return "\nCall:  " + repr(call).replace("\n", " ") + " \n"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GlmnetFit(PenalizedFit, PathFit):
    """The fits along a falling sequence of penalties."""

    description: ClassVar[str] = "a glmnet fit"

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        if call.get("x") is not None or call.get("y") is not None:
            raise ArgumentError("for another x or y, call glmnet() again")
        return cls.from_design(call, build_design(frame))

    @classmethod
    @one_blas_thread
    def from_design(cls, call: Call, design: Design, regression: Regression | None = None) -> Self:
        """`regression` is the design's, if the caller has it already."""
        family = family_of(call)
        data = regression or regression_of(design, family)
        penalty = penalty_of(call, design)
        (path,) = run_threads(data.path, [penalty], "glmnet")
        path = within_size(path, call)
        if path.failures:
            warn(f"the fit did not converge at {path.failures} of its penalties, probably the smallest")
        start = int(design.has_intercept)
        estimates = np.zeros((design.width, len(path.lambdas)))
        estimates[:start] = path.intercepts
        estimates[start + path.columns] = path.slopes
        return cls(
            call=call,
            design=design,
            estimates=estimates,
            family=family,
            penalties=path.lambdas,
            explained=path.explained,
            nulldev=path.null_deviance,
            npasses=path.iterations,
            converged=not path.failures,
        )

    def refit(self, frame: ModelFrame) -> Self:
        return self.from_frame(with_penalties(self.call, self.penalties), frame)

    def at(self, step: int) -> PenalizedFit:
        parts: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        own: dict[str, Any] = {
            "call": with_penalties(self.call, self.penalties[[step]]),
            "estimates": self.estimates[:, step],
            "penalties": self.penalties[[step]],
            "explained": self.explained[[step]],
        }
        return PenalizedFit(**parts | own)


def with_penalties(call: Call, penalties: np.ndarray) -> Call:
    """The call for just these penalties, whatever size they lead to."""
    settings = {"lambda_": penalties, "control": None, "dfmax": None, "pmax": None}
    shown = parse(number_label(penalties[0])) if len(penalties) == 1 else call.shown["lambda_"]
    return replace(call, arguments=call.arguments | settings, shown=call.shown | {"lambda_": shown})


def call_and_design(
    function: str, x: MatrixLike | FormulaLike, y: VectorLike | DataLike | None, arguments: dict[str, Any]
) -> tuple[Call, Design]:
    """For a matrix and a response, or for a formula and its data, which may stand in the place of y."""
    if arguments["lambda_"] is not None:
        warn_unused("beside lambda_", **{name: arguments[name] for name in ("nlambda", "lambda_min_ratio")})
    if not isinstance(x, str | Formula):
        call = matrix_call(function, x, y, arguments)
        return call, MatrixDesign(call)
    if y is not None and arguments["data"] is not None:
        raise ArgumentError("a formula names its own response, so it takes no y")
    caller = Caller()
    call = record_call(function, caller, x, **{"data": None} | arguments)
    call = call if y is None else with_data(call, "y", y, caller)
    return call, build_design(call.build_frame(caller))


@abbreviable
def glmnet(
    x: MatrixLike | FormulaLike,
    y: VectorLike | DataLike | None = None,
    family: str | Family | None = None,
    weights: InData | None = None,
    offset: InData | None = None,
    alpha: float | None = None,
    nlambda: int | None = None,
    lambda_min_ratio: float | None = None,
    lambda_: VectorLike | float | None = None,
    standardize: bool | None = None,
    intercept: bool | None = None,
    thresh: float | None = None,
    dfmax: int | None = None,
    pmax: int | None = None,
    exclude: VectorLike | None = None,
    penalty_factor: ByColumn | None = None,
    lower_limits: ByColumn | None = None,
    upper_limits: ByColumn | None = None,
    maxit: int | None = None,
    *,
    control: Mapping[str, float] | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
) -> GlmnetFit:
    """R's `glmnet`: a path of lasso (`alpha=1`, the default), ridge (`alpha=0`) or elastic-net fits.

    It takes a matrix and a response, or a formula and its data. `family` is "gaussian", "binomial" or "poisson".
    `penalty_factor` and the limits have a number for each column, or are a dict by column or term. `exclude` has
    names, or numbers from 1. `coef` and `predict` read the path at the penalties `s`.

    >>> from rstep import *
    >>> fit = glmnet("mpg ~ wt + hp + qsec + drat", dataset("mtcars"))
    >>> coef(fit, s=2).round(3).to_dict()
    {'(Intercept)': 30.578, 'wt': -2.626, 'hp': -0.014, 'qsec': 0.0, 'drat': 0.0}
    """
    arguments = {name: value for name, value in locals().items() if name not in ("x", "y")}
    return GlmnetFit.from_design(*call_and_design("glmnet", x, y, arguments))
