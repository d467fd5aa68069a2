"""How well a `pcr` or `plsr` fit predicts with each number of components, and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, warn_unused, whole_number
from rstep.base.types import DataLike
from rstep.base.values import Vector, new_array, with_attrs
from rstep.display.numbers import format_numbers
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import ArgumentError, DataError
from rstep.formula.design import Design
from rstep.formula.newdata import complete_rows, new_frame
from rstep.generics import summary
from rstep.models.accessors import require
from rstep.models.components import Components
from rstep.models.fit import missingness_text
from rstep.models.penalized.mvr import Counts, MvrFit, counts_of

Estimates = str | Sequence[str] | None


class ErrorRow(pd.Series):
    """One estimate. As in R, a number counts from 1, to go with `which_min`."""

    def __getitem__(self, key: object) -> object:
        return (
            self.iloc[key - 1] if isinstance(key, int | np.integer) and key > 0 else super().__getitem__(key)
        )

    def r_value(self) -> Vector:
        return _array(self.to_frame().T, self.attrs["response"])


class ErrorRows(pd.DataFrame):
    def r_value(self) -> Vector:
        return _array(self, self.attrs["response"])


def _array(table: pd.DataFrame, response: str) -> Vector:
    array = new_array(table.to_numpy()[:, None], "double", [list(table.index), [response], list(table)])
    return with_attrs(array, {"dimnames.names": ("estimate", "response", "model")})


def _table_text(table: pd.DataFrame, digits: int) -> str:
    columns = [format_numbers(column.tolist(), digits) for _, column in table.items()]
    return matrix_text(list(table.index), list(table), columns, gap=2)


@dataclass(frozen=True, eq=False, repr=False)
class Errors(Components):
    """`table` has a row for each way to estimate the measure `type`, and a column for each of `comps`."""

    type: str
    response: str
    comps: np.ndarray
    table: pd.DataFrame

    description = "the errors of a fit on components"
    r_class = ("mvrVal",)
    components = ("val", "type", "comps", "cumulative")
    cumulative = True

    @property
    def val(self) -> pd.Series | pd.DataFrame:
        table = self.table.copy()
        values = ErrorRow(table.iloc[0]) if len(table) == 1 else ErrorRows(table)
        values.attrs["response"] = self.response
        return values

    def text(self, digits: int) -> str:
        if len(self.table) > 1:
            return _table_text(self.table, digits)
        return vector_text(list(self.table), format_numbers(self.table.iloc[0].tolist(), digits), gap=2)

    def __repr__(self) -> str:
        return self.text(4)


def _column_mean_squares(errors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", errors, errors) / len(errors)


def _mean_squares(fit: MvrFit, estimate: str, newdata: DataLike | None) -> tuple[np.ndarray, float]:
    """The mean squared errors with 0 to `ncomp` components, and that of the responses about their own mean."""
    y = fit.frame.response
    if estimate in ("CV", "adjCV"):
        if fit.validation is None:
            raise ArgumentError(f'estimate="{estimate}" needs a fit with validation="CV" or "LOO"')
        errors = fit.validation.press / len(y)
        if estimate == "adjCV":
            errors[1:] += _column_mean_squares(fit.residual_array) - fit.validation.optimism
        return errors, float(y.var())
    design = fit.design
    if estimate == "test":
        if newdata is None:
            raise ArgumentError('estimate="test" needs newdata')
        frame = complete_rows(new_frame(fit.frame, newdata, with_response=True)[0], "na_omit")
        if not len(frame):
            raise DataError("newdata has no complete rows")
        design = Design(frame, design.blocks)
        y = frame.response
    predictions = np.column_stack([np.full(len(y), fit.parts.y_mean), fit.expected(design)])
    return _column_mean_squares(y[:, None] - predictions), float(y.var())


def errors_of(
    kind: str,
    object: MvrFit,
    estimate: Estimates,
    newdata: DataLike | None,
    ncomp: Counts | None,
    intercept: bool,
) -> Errors:
    fit = require(kind, object, MvrFit)
    validated = ["CV"] if kind == "R2" else ["CV", "adjCV"]
    usable = ["train", *(validated if fit.validation else []), *([] if newdata is None else ["test"])]
    if estimate is None:
        estimate = ["test"] if newdata is not None else usable[1:] or usable
    names = [
        choose("estimate", each, ["all", "train", *validated, "test"]) for each in np.ravel(estimate).tolist()
    ]
    names = usable if "all" in names else names
    if "test" not in names:
        warn_unused('without estimate="test"', newdata=newdata)
    counts = np.arange(1, fit.ncomp + 1) if ncomp is None else counts_of("ncomp", ncomp, fit)
    counts = np.append(0, counts) if intercept else counts
    rows = []
    for name in names:
        errors, spread = _mean_squares(fit, name, newdata)
        rows.append(
            {"MSEP": errors, "RMSEP": np.sqrt(errors), "R2": 1 - errors / (spread or np.nan)}[kind][counts]
        )
    labels = np.array(["(Intercept)", *fit.step_labels])[counts]
    return Errors(kind, fit.response_text, counts, pd.DataFrame(np.array(rows), names, labels))


@abbreviable
def MSEP(
    object: MvrFit,
    estimate: Estimates = None,
    newdata: DataLike | None = None,
    ncomp: Counts | None = None,
    intercept: bool = True,
) -> Errors:
    """The pls package's `MSEP`: the mean squared error of prediction for each number of components.

    `estimate` is any of "train", "CV", "adjCV" and "test", or "all". Unasked, it is the most honest at hand.

    >>> from rstep import *
    >>> MSEP(pcr("mpg ~ wt + hp", data=dataset("mtcars"))).val.round(3).tolist()
    [35.189, 13.987, 6.095]
    """
    return errors_of("MSEP", object, estimate, newdata, ncomp, intercept)


@abbreviable
def RMSEP(
    object: MvrFit,
    estimate: Estimates = None,
    newdata: DataLike | None = None,
    ncomp: Counts | None = None,
    intercept: bool = True,
) -> Errors:
    """The pls package's `RMSEP`: the square root of `MSEP`.

    >>> from rstep import *
    >>> RMSEP(pcr("mpg ~ wt + hp", data=dataset("mtcars"))).val.round(3).tolist()
    [5.932, 3.74, 2.469]
    """
    return errors_of("RMSEP", object, estimate, newdata, ncomp, intercept)


@abbreviable
def R2(
    object: MvrFit,
    estimate: Estimates = None,
    newdata: DataLike | None = None,
    ncomp: Counts | None = None,
    intercept: bool = True,
) -> Errors:
    """The pls package's `R2`: one less the ratio of `MSEP` to the variance of the responses.

    >>> from rstep import *
    >>> R2(pcr("mpg ~ wt + hp", data=dataset("mtcars")), intercept=False).val.round(4).tolist()
    [0.6025, 0.8268]
    """
    return errors_of("R2", object, estimate, newdata, ncomp, intercept)


@abbreviable
def explvar(object: MvrFit) -> pd.Series:
    """The pls package's `explvar`: the percentage of the predictors' variance that each component takes.

    >>> from rstep import *
    >>> explvar(pcr("mpg ~ wt + hp", data=dataset("mtcars"), scale=True)).round(1).tolist()
    [82.9, 17.1]
    """
    fit = require("explvar", object, MvrFit)
    return pd.Series(fit.percentages, fit.component_names)


@abbreviable
def scores(object: MvrFit) -> pd.DataFrame:
    """The pls package's `scores`: each row's value of each component.

    >>> from rstep import *
    >>> scores(plsr("mpg ~ wt + hp", data=dataset("mtcars"))).shape
    (32, 2)
    """
    return require("scores", object, MvrFit).scores


@abbreviable
def loadings(object: MvrFit) -> pd.DataFrame:
    """R's `loadings`: how much of each component each predictor has.

    >>> from rstep import *
    >>> loadings(plsr("mpg ~ wt + hp", data=dataset("mtcars"), scale=True))["Comp 1"].round(3).to_dict()
    {'wt': -0.716, 'hp': -0.7}
    """
    return require("loadings", object, MvrFit).loadings


@dataclass(frozen=True, eq=False, repr=False)
class MvrSummary(Components):
    """`table` has the percentages of the variance of the predictors and of the response that are explained."""

    fit: MvrFit
    validation: Errors | None
    table: pd.DataFrame
    shows_training: bool
    digits: int

    description = "the summary of a fit on components"
    components = ("validation", "table")

    def __repr__(self) -> str:
        fit = self.fit
        lines = [
            f"Data: \tX dimension: {fit.nobs} {fit.design.width - 1} ",
            f"\tY dimension: {fit.nobs} 1",
            f"Fit method: {fit.method}",
            f"Number of components considered: {fit.ncomp}",
        ]
        if self.validation is not None and fit.validation is not None:
            lines += ["", "VALIDATION: RMSEP", fit.validation.remark, self.validation.text(self.digits), ""]
        if self.shows_training:
            lines += ["TRAINING: % variance explained", _table_text(self.table, self.digits)]
        if omitted := missingness_text(fit):
            lines.append(omitted)
        return "\n".join(lines)


@summary.register
def _summary(object: MvrFit, what: str = "all", digits: int = 4) -> MvrSummary:
    what = choose("what", what, ["all", "validation", "training"])
    validation = RMSEP(object) if object.validation and what != "training" else None
    explained = [
        explvar(object).cumsum().to_numpy(),
        100 * R2(object, "train", intercept=False).val.to_numpy(),
    ]
    table = pd.DataFrame(explained, ["X", object.response_text], object.step_labels)
    return MvrSummary(object, validation, table, what != "validation", whole_number("digits", digits, 1, 22))
