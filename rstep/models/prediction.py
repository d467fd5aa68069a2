"""Predictions, with their standard errors and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, confidence, number, warn_unused
from rstep.base.alignment import refuse_reordered
from rstep.base.types import DataLike, InData, VectorLike
from rstep.errors import ArgumentError, DataError, warn
from rstep.formula.design import Design
from rstep.formula.newdata import new_frame
from rstep.formula.rows import WEIGHTS
from rstep.formula.terms import Formula, read_terms
from rstep.formula.values import missing_rows
from rstep.generics import predict
from rstep.language.caller import Caller
from rstep.language.parse import parse
from rstep.language.syntax import Apply, Name, Node
from rstep.models.accessors import require
from rstep.models.call import na_action_name
from rstep.models.coefficients import Chosen, chosen_places, critical_value
from rstep.models.components import Components
from rstep.models.decomposition import components_text
from rstep.models.fit import Fit, PathFit
from rstep.models.generalized import GeneralizedFit
from rstep.models.inputs import NaAction
from rstep.models.linear import LikelihoodFit, LinearFit
from rstep.numerics.least_squares import column_norms
from rstep.numerics.links import LINKS

RANK_DEFICIENT = ("warnif", "simple", "non-estim", "NA", "NAwarn")
Predicted: TypeAlias = "pd.Series | pd.DataFrame | Prediction"


@dataclass(frozen=True, repr=False)
class Prediction(Components):
    """What `predict(..., se_fit=True)` returns."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame | np.ndarray
    df: float | None
    residual_scale: float

    description = "a prediction"
    components = ("fit", "se_fit", "df", "residual_scale")

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name.replace(".", "_"))

    def __repr__(self) -> str:
        return components_text(self)


@dataclass(frozen=True)
class Target:
    """The rows to predict: their design, a mask of those that get NaN, and a mask of those that are left out."""

    design: Design
    missing: np.ndarray | None
    omitted: np.ndarray | None = None

    def labelled(self, values: np.ndarray, columns: Sequence[str] | None = None) -> pd.Series | pd.DataFrame:
        if self.missing is not None:
            values[self.missing] = np.nan
        table = self.design.frame.rows.labelled(values, columns)
        return table if self.omitted is None else table[~self.omitted]


def target_rows(
    fit: Fit,
    newdata: DataLike | None,
    weights: Node | None = None,
    na_action: NaAction | None = None,
    rankdeficient: str = "warnif",
    tol: float = 1e-6,
    unseen: str = "error",
) -> Target:
    """The fit's own rows, or those of `newdata`, on which `weights` is evaluated too."""
    action = na_action_name(na_action or "na_pass")
    lenient = choose("unseen", unseen, ["error", "nan"]) == "nan"
    rule = choose("rankdeficient", rankdeficient, RANK_DEFICIENT)
    if newdata is None:
        return Target(fit.design, None)
    if weights is None:
        frame, gaps = new_frame(fit.frame, newdata, lenient=lenient)
    else:
        frame, gaps = new_frame(
            fit.frame, newdata, extras={WEIGHTS: weights}, lenient=lenient, caller=Caller()
        )
    if action == "na_fail" and gaps.any():
        raise DataError(
            f"row {frame.rows.index[gaps.argmax()]} of newdata has a missing value, and na_action is na_fail"
        )
    design = Design(frame, fit.design.blocks)
    omitted = None if action in ("na_pass", "na_fail") else gaps
    if not np.isnan(fit.estimates).any():
        return Target(design, gaps, omitted)
    doubtful = fit.inestimable(design, number("tol", tol, 0)) & ~gaps
    if doubtful.any() and rule in ("warnif", "non-estim", "NAwarn"):
        warn(
            f"the fit has aliased coefficients, and the data do not determine the prediction for "
            f"{doubtful.sum()} of these rows, such as row {frame.rows.index[doubtful.argmax()]}"
        )
    elif rule == "simple":
        warn("the fit has aliased coefficients, so its predictions may mislead")
    design, missing = _without_idle_variables(fit, design) if gaps.any() else (design, gaps)
    return Target(design, missing | doubtful if rule in ("NA", "NAwarn") else missing, omitted)


def _without_idle_variables(fit: Fit, design: Design) -> tuple[Design, np.ndarray]:
    """As in R, a value is not missed if it only enters aliased columns. Gives the rows that still miss one."""
    frame = design.frame
    estimated = ~np.isnan(fit.estimates).reshape(design.width, -1).all(axis=1)
    kept = np.add.reduceat(estimated, design.starts[:-1])
    needed = set().union(*(block.term for block, count in zip(design.blocks, kept, strict=True) if count))
    idle = set().union(*fit.terms.terms) - needed
    gaps = [missing_rows(value) for label, value in frame.variables.items() if label not in idle]
    blanks = {label: fit.frame.variables[label][np.zeros(len(frame), dtype=np.intp)] for label in idle}
    missing = np.any([np.zeros(len(frame), dtype=bool), *gaps], axis=0)
    return Design(replace(frame, variables=frame.variables | blanks), design.blocks), missing


def _on_own_rows(fit: Fit, weights: Node) -> np.ndarray:
    """An expression in the fit's data, whose variables need not be in the model."""
    terms = read_terms(Formula(None, Apply(Name("I"), [weights], [None])))
    frame = fit.frame.with_terms(terms)
    if len(frame) < len(fit.frame):
        raise DataError("weights is missing in a row that the fit uses")
    return frame.numeric(terms.term_labels[0])


def term_predictions(
    fit: LikelihoodFit, target: Target, terms: Chosen | None, scale: float, se_fit: bool
) -> Predicted:
    """Each term's part of the linear predictor, centred if there is an intercept."""
    columns = fit.design.term_columns()
    labels = [list(columns)[place] for place in chosen_places(list(columns), terms, "term", "terms")]
    means = sum(slab.sum(axis=0) for _, slab in fit.design.slabs()) / len(fit.frame) * fit.terms.intercept
    matrix = target.design.matrix() - means
    estimates = np.nan_to_num(fit.estimates)
    parts, errors = np.empty((2, len(matrix), len(labels)))
    for j, label in enumerate(labels):
        own = slice(columns[label].start, columns[label].stop)
        parts[:, j] = matrix[:, own] @ estimates[own]
        if se_fit:
            errors[:, j] = scale * column_norms(
                np.linalg.qr(fit.solution.root[own].T, mode="r") @ matrix[:, own].T
            )
    table = target.labelled(parts, labels)
    table.attrs["constant"] = float(np.dot(means, estimates))
    return Prediction(table, target.labelled(errors, labels), fit.df_residual, scale) if se_fit else table


@predict.register_main
@abbreviable
def predict_lm(
    object: LinearFit,
    newdata: DataLike | None = None,
    se_fit: bool = False,
    scale: float | None = None,
    df: float = math.inf,
    interval: str = "none",
    level: float | None = None,
    type: str = "response",
    terms: Chosen | None = None,
    na_action: NaAction | None = None,
    pred_var: VectorLike | None = None,
    weights: InData | Formula | None = None,
    rankdeficient: str = "warnif",
    tol: float = 1e-6,
    unseen: str = "error",
) -> Any:
    """R's `predict.lm`, which is what `predict` calls for an `lm` fit.

    `interval` is "confidence" or "prediction", at a `level` of 0.95 unless one is given. A row with a missing value
    gives NaN, or with `na_action=na_omit` is left out.
    With `rankdeficient="NA"`, a row whose prediction the data do not determine gives NaN too.
    A level that the fit has not seen is an error, or with `unseen="nan"` gives NaN.

    >>> from rstep import *
    >>> predict_lm(lm("dist ~ speed", dataset("cars")), {"speed": [21]}).round(1).tolist()
    [65.0]
    """
    kind = choose("interval", interval, ["none", "confidence", "prediction"])
    if isinstance(se_fit, str):
        raise ArgumentError(f"the third argument is se_fit; write interval={se_fit!r}")
    if scale is None and df != math.inf:
        raise ArgumentError("df goes with scale, the residual standard deviation to use")
    if kind != "prediction" and (pred_var is not None or weights is not None):
        raise ArgumentError('pred_var and weights apply only to interval="prediction"')
    if kind == "none":
        warn_unused('without interval="confidence" or interval="prediction"', level=level)
        if not se_fit:
            warn_unused("without se_fit=True or an interval", scale=scale)
    spread = math.sqrt(object.dispersion) if scale is None else number("scale", scale, 0)
    df = object.df_residual if scale is None else df
    expression = parse(str(weights).strip().removeprefix("~")) if isinstance(weights, str | Formula) else None
    target = target_rows(object, newdata, expression, na_action, rankdeficient, tol, unseen)
    if expression is not None:
        weights = _on_own_rows(object, expression) if newdata is None else target.design.frame.weights
    if choose("type", type, ["response", "terms"]) == "terms":
        if kind != "none":
            raise ArgumentError('type="terms" gives no intervals; use se_fit=True')
        return term_predictions(object, target, terms, spread, se_fit)
    if terms is not None:
        raise ArgumentError('terms applies only to type="terms"')
    values = object.fitted_array.copy() if newdata is None else object.predictor(target.design)
    if kind == "none" and not se_fit:
        return target.labelled(values)
    variances = spread**2 * target.design.squared_norms(object.solution.root)
    if kind != "none":
        noise = _future_variance(object, target, spread, pred_var, weights) if kind == "prediction" else 0.0
        critical = critical_value(confidence("level", level), None if df == math.inf else df)
        reach = critical * np.sqrt(variances + noise)
        values = np.array([values, values - reach, values + reach]).T
    table = target.labelled(values, ["fit", "lwr", "upr"])
    if not se_fit:
        return table
    return Prediction(table, _as_in_r(object, target.labelled(np.sqrt(variances))), df, spread)


def _as_in_r(fit: Fit, errors: pd.Series) -> pd.Series | np.ndarray:
    """R gives the lone standard error of a linear predictor no name."""
    return errors.to_numpy() if len(errors) == 1 and fit.frame.source.r_rules else errors


@predict.register
@abbreviable
def predict_glm(
    object: GeneralizedFit,
    newdata: DataLike | None = None,
    type: str = "link",
    se_fit: bool = False,
    dispersion: float | None = None,
    terms: Chosen | None = None,
    na_action: NaAction | None = None,
    unseen: str = "error",
) -> Any:
    """R's `predict.glm`, which is what `predict` calls for a `glm` fit. `type` is "link", "response" or "terms".

    >>> from rstep import *
    >>> predict_glm(glm("am ~ wt", binomial, dataset("mtcars")), {"wt": [3]}, "response").round(3).tolist()
    [0.492]
    """
    object = require("predict_glm", object, GeneralizedFit)
    kind = choose("type", type, ["link", "response", "terms"])
    if not se_fit:
        warn_unused("without se_fit=True", dispersion=dispersion)
    spread = math.sqrt(object.dispersion if dispersion is None else number("dispersion", dispersion, 0))
    target = target_rows(object, newdata, na_action=na_action, unseen=unseen)
    if kind == "terms":
        return term_predictions(object, target, terms, spread, se_fit)
    if terms is not None:
        raise ArgumentError('terms applies only to type="terms"')
    eta = object.predictor(target.design)
    link = object.problem.link if kind == "response" else LINKS["identity"]
    with np.errstate(all="ignore"):
        values = target.labelled(link.mean(eta))
        if not se_fit:
            return values
        errors = spread * np.sqrt(target.design.squared_norms(object.solution.root)) * np.abs(link.slope(eta))
    labelled = target.labelled(errors)
    return Prediction(values, _as_in_r(object, labelled) if kind == "link" else labelled, None, spread)


@predict.register
def _predict_path(
    object: PathFit,
    newdata: DataLike | None = None,
    *,
    na_action: NaAction | None = None,
    unseen: str = "error",
) -> pd.Series | pd.DataFrame:
    target = target_rows(object, newdata, na_action=na_action, unseen=unseen)
    values = object.expected(target.design)
    return target.labelled(values[:, 0] if values.shape[1] == 1 else values, object.step_labels)


def _future_variance(
    fit: LinearFit, target: Target, spread: float, given: VectorLike | None, weights: object
) -> np.ndarray:
    if given is not None and weights is not None:
        raise ArgumentError("give pred_var or weights, not both")
    if weights is None and target.design is fit.design:
        weights = target.design.frame.weights
    elif weights is None and given is None and fit.frame.weights is not None:
        warn(
            "the fit is weighted, but these intervals assume weight 1 for new rows; pass weights= to change that"
        )
    for name, value in (("pred_var", given), ("weights", weights)):
        refuse_reordered(name, value, target.design.frame.rows.index, "the rows to predict")
    with np.errstate(divide="ignore"):
        variances = np.asarray(
            given
            if given is not None
            else spread**2 / np.asarray(1.0 if weights is None else weights, float),
            float,
        )
    if variances.size not in (1, len(target.design.frame)) or (variances < 0).any():
        raise DataError("pred_var and weights need one positive value, or one for each row to predict")
    return variances.reshape(-1)
