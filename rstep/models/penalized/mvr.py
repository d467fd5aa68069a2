"""`pcr` and `plsr`: regression on the first few components of the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, whole_number
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.design import Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.rows import Rows
from rstep.formula.source import is_table
from rstep.formula.values import Matrix
from rstep.generics import coef, predict
from rstep.language.caller import Caller
from rstep.language.parse import parse
from rstep.models.call import Call, record_call
from rstep.models.fit import Fit, PathFit
from rstep.models.inputs import FormulaLike, NaAction
from rstep.models.penalized.matrices import is_coded, new_predictors, predictors_of, with_data, without_gaps
from rstep.models.penalized.mvr_validation import Validation, measured_rows, validated
from rstep.models.penalized.segments import SEGMENT_ARGUMENTS, Segments, segments_of
from rstep.models.penalized.settings import is_on
from rstep.models.penalized.shapes import Column, Loadings, Scores, by_response
from rstep.models.prediction import target_rows
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.penalized.components import Factors, condensed, factors

Counts: TypeAlias = int | Sequence[int] | np.ndarray
# For one response, the algorithms of partial least squares give the same fit, and these the same scores.
ALGORITHMS = {
    "svdpc": "singular value decomposition",
    "kernelpls": "kernel",
    "oscorespls": "orthogonal scores",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComponentFit(Fit):
    """The fit on a number of components."""

    parts: Factors
    method: str
    validation: Validation | None = None

    description: ClassVar[str] = "a fit on components"
    internals: ClassVar[tuple[str, ...]] = ("parts", "predictors", "component_names", "percentages")
    residual_types = ("response", "working")

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        return MvrFit.from_frame(call, frame).at(-1)  # type: ignore[return-value]

    @property
    def ncomp(self) -> int:
        return len(self.parts.variances)

    def __repr__(self) -> str:
        title = "Principal component" if self.method == "svdpc" else "Partial least squares"
        lines = [f"{title} regression, fitted with the {ALGORITHMS[self.method]} algorithm."]
        if self.validation is not None:
            lines.append(self.validation.remark)
        return "\n".join([*lines, "Call:", "pls::" + repr(self.call)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MvrFit(ComponentFit, PathFit):
    """The fits on 1 to `ncomp` components. As in R, the coefficients shown are those of the scaled predictors."""

    description: ClassVar[str] = "a pcr or plsr fit"
    r_class = ("mvr",)
    components = (
        *("coefficients", "scores", "loadings", "loading_weights", "Yloadings", "projection", "Xmeans"),
        *("Ymeans", "fitted_values", "residuals", "Xvar", "Xtotvar", "ncomp", "method", "center", "scale"),
        *("validation", "call", "terms", "model"),
    )

    @classmethod
    @one_blas_thread
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        if (
            isinstance(response := frame.variables.get(frame.terms.response or ""), Matrix)
            and len(response.names) > 1
        ):
            raise ModelError(f"{call.function}() takes one response; fit each by itself")
        if frame.offset is not None or not frame.terms.intercept:
            raise ModelError(f"{call.function}() takes no offset, and center=False in place of - 1")
        design = build_design(frame)
        if design.width == 1:
            raise ModelError(f"{call.function}() needs a predictor")
        methods = ["svdpc"] if call.function == "pcr" else list(ALGORITHMS)[1:]
        method = choose("method", call.get("method", methods[0]), methods)
        # A fold or a sample is validated by whoever made it.
        segments = segments_of(call, len(frame)) if frame.training is None else None
        count = _component_count(call, design, segments)
        settings = (count, method != "svdpc", _scale_of(call, design), is_on(call, "center"))
        rows, origin = measured_rows(design)
        parts = factors(condensed(rows), origin, *settings)
        if frame.training is None and np.isinf(parts.spreads).any():
            raise ModelError(
                f"{design.names[1 + parts.spreads.argmax()]} is constant, so it cannot be scaled"
            )
        if frame.training is None and not parts.total:
            raise ModelError("every predictor is constant")
        fit = cls(call=call, design=design, estimates=parts.estimates, parts=parts, method=method)
        if segments is None:
            return fit
        return replace(fit, validation=validated(fit, segments, rows, origin, settings))

    def refit(self, frame: ModelFrame) -> Self:
        return self.from_frame(_with_count(self.call, self.ncomp), frame)

    @cached_property
    def step_labels(self) -> list[str]:
        return [f"{count} comps" for count in range(1, self.ncomp + 1)]

    def at(self, step: int) -> ComponentFit:
        count = range(1, self.ncomp + 1)[step]
        own = {name: getattr(self.parts, name)[..., :count] for name in Factors._fields[3:-1]}
        kept: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        changes: dict[str, Any] = {
            "call": _with_count(self.call, count),
            "estimates": self.estimates[:, step],
            "parts": self.parts._replace(**own),
            "validation": None,
        }
        return ComponentFit(**kept | changes)

    @property
    def predictors(self) -> list[str]:
        """As in R, the columns of a matrix that is the only term go by their own names."""
        terms = self.terms.term_labels
        only = self.frame.variables.get(terms[0]) if len(terms) == 1 else None
        is_named = isinstance(only, Matrix) and not any(map(str.isdigit, only.names))
        return list(only.names if is_named else self.design.names[1:])  # type: ignore[union-attr]

    @property
    def component_names(self) -> list[str]:
        return [f"Comp {count}" for count in range(1, self.ncomp + 1)]

    @property
    def percentages(self) -> np.ndarray:
        """Of the predictors' variance, by component."""
        return 100 * self.parts.variances / self.parts.total

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame:
        return _coef(self, range(1, self.ncomp + 1))

    @property
    def scores(self) -> pd.DataFrame:
        centred = predictors_of(self.design) - self.parts.means
        values = centred @ (self.parts.projection / self.parts.spreads[:, None])
        table = Scores(self.frame.rows.labelled(values, self.component_names))
        table.attrs["explvar"] = dict(zip(self.component_names, self.percentages.tolist(), strict=True))
        return table

    @property
    def loadings(self) -> pd.DataFrame:
        return Loadings(self.parts.loadings, self.predictors, self.component_names, copy=True)

    @property
    def loading_weights(self) -> pd.DataFrame | None:
        if self.method == "svdpc":
            return None
        return Loadings(self.parts.directions, self.predictors, self.component_names, copy=True)

    @property
    def Yloadings(self) -> pd.DataFrame:
        return Loadings([self.parts.y_loadings], [self.response_text], self.component_names)

    @property
    def projection(self) -> pd.DataFrame:
        return pd.DataFrame(self.parts.projection, self.predictors, self.component_names, copy=True)

    @property
    def Xmeans(self) -> pd.Series:
        return pd.Series(self.parts.means / self.parts.spreads, self.predictors)

    @property
    def Ymeans(self) -> pd.Series:
        return pd.Series({self.response_text: self.parts.y_mean})

    @property
    def Xvar(self) -> pd.Series:
        return pd.Series(self.parts.variances, self.component_names, copy=True)

    @property
    def Xtotvar(self) -> float:
        return self.parts.total

    @property
    def center(self) -> bool:
        return is_on(self.call, "center")

    @property
    def scale(self) -> pd.Series | None:
        is_scaled = np.any(self.call.get("scale", False))
        return pd.Series(self.parts.spreads, self.predictors, copy=True) if is_scaled else None

    def by_step(self, values: np.ndarray, rows: Rows, padded: bool = True) -> pd.Series | pd.DataFrame:
        return by_response(rows.labelled(values, self.step_labels, padded), self.response_text)


def _with_count(call: Call, count: int) -> Call:
    """The call for this many components, without validation."""
    dropped = dict.fromkeys(("validation", *SEGMENT_ARGUMENTS))
    arguments = call.arguments | dropped | {"ncomp": count}
    return replace(call, arguments=arguments, shown=call.shown | dropped | {"ncomp": parse(str(count))})


def _component_count(call: Call, design: Design, segments: Segments | None) -> int:
    frame = design.frame
    rows = len(frame) if frame.weights is None else int(np.count_nonzero(frame.weights))
    most = min(rows - 1, design.width - 1)
    in_folds = most if segments is None else min(most, rows - 1 - max(map(len, segments.sets)))
    if in_folds < 1:
        raise ModelError(f"{call.function}() needs two rows to fit on")
    if call.get("ncomp") is None:
        return in_folds
    count = whole_number("ncomp", call.get("ncomp"), 1, most if frame.training is None else np.inf)
    if count > in_folds and segments is not None:
        warn(f"ncomp is reduced to {in_folds}, which is all that the training rows of a segment allow")
    return min(count, in_folds)


def _scale_of(call: Call, design: Design) -> bool | np.ndarray:
    given = call.get("scale", False)
    if isinstance(given, bool | np.bool_):
        return bool(given)
    spreads = np.array(given, ndmin=1)
    if spreads.shape != (design.width - 1,) or spreads.dtype.kind not in "fiu" or not (spreads > 0).all():
        raise ArgumentError(
            f"scale is True, False, or a positive number for each of {design.width - 1} columns"
        )
    return spreads.astype(float)


def counts_of(name: str, given: Counts, fit: MvrFit) -> np.ndarray:
    return np.array([whole_number(name, each, 1, fit.ncomp) for each in np.ravel(given).tolist()], dtype=int)


def chosen_estimates(fit: MvrFit, ncomp: Counts | None, comps: Counts | None) -> pd.DataFrame:
    """On the data's scale: those of each number `ncomp`, or of each of the components `comps` alone."""
    if comps is None:
        steps = np.arange(fit.ncomp) if ncomp is None else counts_of("ncomp", ncomp, fit) - 1
        return pd.DataFrame(fit.estimates[:, steps], columns=[fit.step_labels[step] for step in steps])
    if ncomp is not None:
        raise ArgumentError("give ncomp or comps, not both")
    steps = counts_of("comps", comps, fit) - 1
    slopes = np.diff(fit.estimates[1:], prepend=0)[:, steps]
    estimates = np.vstack([fit.parts.y_mean - fit.parts.means @ slopes, slopes])
    return pd.DataFrame(estimates, columns=[fit.component_names[step] for step in steps])


@coef.register
def _coef(
    object: MvrFit, ncomp: Counts | None = None, comps: Counts | None = None, intercept: bool = False
) -> pd.Series | pd.DataFrame:
    table = chosen_estimates(object, object.ncomp if ncomp is None and comps is None else ncomp, comps)
    table = table.mul(np.append(1, object.parts.spreads), axis=0).set_axis(
        ["(Intercept)", *object.predictors]
    )
    return by_response(table if intercept else table.iloc[1:], object.response_text)


@predict.register
def _predict(
    object: MvrFit,
    newdata: DataLike | MatrixLike | None = None,
    ncomp: Counts | None = None,
    comps: Counts | None = None,
    type: str = "response",
    na_action: NaAction | None = None,
    *,
    unseen: str = "error",
) -> pd.Series | pd.DataFrame:
    if choose("type", type, ["response", "scores"]) == "scores":
        wanted = ncomp if comps is None else comps
        steps = np.arange(object.ncomp) if wanted is None else counts_of("comps", wanted, object) - 1
        slopes = object.parts.projection[:, steps] / object.parts.spreads[:, None]
        names = [object.component_names[step] for step in steps]
        table = pd.DataFrame(np.vstack([-object.parts.means @ slopes, slopes]), columns=names)
        return _times(object, newdata, table, na_action, unseen)
    table = chosen_estimates(object, ncomp, comps)
    if comps is None:
        return by_response(_times(object, newdata, table, na_action, unseen), object.response_text)
    together = table.sum(axis=1).to_frame(object.response_text)
    together.iloc[0] -= (table.shape[1] - 1) * object.parts.y_mean
    return Column(_times(object, newdata, together, na_action, unseen).iloc[:, 0])


def _times(
    fit: MvrFit,
    newdata: DataLike | MatrixLike | None,
    table: pd.DataFrame,
    action: NaAction | None,
    unseen: str,
) -> pd.DataFrame:
    """New rows times columns of estimates."""
    estimates = table.to_numpy()
    if newdata is not None and is_coded(fit.design, newdata, fit.predictors):
        x, index = new_predictors("newdata", newdata, fit.predictors)
        return without_gaps(pd.DataFrame(estimates[0] + x @ estimates[1:], index, table.columns), action)
    target = target_rows(fit, newdata, na_action=action, unseen=unseen)
    return target.labelled(target.design.times(estimates), list(table))


def _fitted(function: str, arguments: dict[str, Any]) -> MvrFit:
    caller = Caller()
    if is_table(arguments["ncomp"]) and arguments["data"] is None:
        call = record_call(function, caller, **arguments | {"ncomp": None})
        call = with_data(call, "ncomp", arguments["ncomp"], caller)
    else:
        call = record_call(function, caller, **arguments)
    return MvrFit.from_frame(call, call.build_frame(caller))


@abbreviable
def pcr(
    formula: FormulaLike,
    ncomp: int | DataLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    method: str | None = None,
    scale: bool | VectorLike | None = None,
    center: bool | None = None,
    validation: str | None = None,
    *,
    segments: int | Sequence[VectorLike] | None = None,
    segment_type: str | None = None,
    length_seg: int | None = None,
    seed: int | None = None,
) -> MvrFit:
    """The pls package's `pcr`: regression on 1 to `ncomp` principal components of the predictors.

    `scale=True` divides each predictor by its standard deviation. `validation` is "CV", in `segments` (10) that
    are "random", "consecutive" or "interleaved", or "LOO". The data may also come second, as for `lm`.

    >>> from rstep import *
    >>> fit = pcr("mpg ~ .", data=dataset("mtcars"), scale=True, validation="LOO")
    >>> RMSEP(fit, "CV", ncomp=[1, 2, 3]).table.round(3)
        (Intercept)  1 comps  2 comps  3 comps
    CV        6.123    2.677    2.704    2.562
    """
    return _fitted("pcr", locals())


@abbreviable
def plsr(
    formula: FormulaLike,
    ncomp: int | DataLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    method: str | None = None,
    scale: bool | VectorLike | None = None,
    center: bool | None = None,
    validation: str | None = None,
    *,
    segments: int | Sequence[VectorLike] | None = None,
    segment_type: str | None = None,
    length_seg: int | None = None,
    seed: int | None = None,
) -> MvrFit:
    """The pls package's `plsr`: partial least squares with 1 to `ncomp` components. Its arguments are `pcr`'s.

    >>> from rstep import *
    >>> coef(plsr("mpg ~ wt + hp", data=dataset("mtcars"), scale=True), ncomp=1).round(3).to_dict()
    {'wt': -3.16, 'hp': -2.827}
    """
    return _fitted("plsr", locals())
