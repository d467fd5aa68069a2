"""What every fitted model has."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from rstep.arguments import choose
from rstep.base.factors import Factor
from rstep.base.values import Vector, integers, objects
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.report import AnovaTable
from rstep.display.tables import vector_text
from rstep.formula.design import Design
from rstep.formula.frame import ModelFrame
from rstep.formula.rows import Rows
from rstep.formula.terms import Terms
from rstep.generics import coef, fitted, refuse, residuals
from rstep.language.deparse import wrapped
from rstep.language.syntax import Name
from rstep.models.call import Call
from rstep.models.components import Components


class Choice(Protocol):
    """What a fit may ask of the selection that chose it. selection/contract.py has the whole contract."""

    @property
    def frame(self) -> ModelFrame: ...

    @property
    def selected(self) -> list[str]: ...

    @property
    def table(self) -> pd.DataFrame: ...

    @property
    def model(self) -> "Fit": ...

    def redo(self, frame: ModelFrame) -> "Choice": ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Components):
    """`estimates` has a coefficient for each column of the design, NaN where aliased.

    The attributes named as in R give fresh pandas objects, so nothing that a user does can change a fit.
    """

    call: Call
    design: Design
    estimates: np.ndarray
    selection: Choice | None = None

    description: ClassVar[str] = "a fit"
    components: ClassVar[tuple[str, ...]] = (
        *("coefficients", "residuals", "fitted_values", "weights", "rank", "df_residual", "na_action"),
        *("offset", "contrasts", "xlevels", "call", "terms", "model"),
    )
    favoured = ("coefficients", "residuals", "fitted_values", "df_residual", "weights")
    internals: ClassVar[tuple[str, ...]] = (
        *(
            "design",
            "estimates",
            "solution",
            "frame",
            "from_frame",
            "refit",
            "observed",
            "expected",
            "predictor",
        ),
        *("fitted_array", "residual_array", "weight_array", "residuals_of", "residual_types", "weight_kinds"),
        *("residual_scale", "inestimable", "coefficients_text", "response_text"),
    )
    # The first is what `resid` gives unasked.
    residual_types: ClassVar[tuple[str, ...]] = ("working", "response", "deviance", "pearson")

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        """Fits the frame's terms with the settings in `call`. Every fit and refit passes through here."""
        raise NotImplementedError

    def refit(self, frame: ModelFrame) -> Self:
        """The same kind of model, with the same settings, on another frame: other rows, weights or terms."""
        return type(self).from_frame(self.call, frame)

    def observed(self, frame: ModelFrame) -> tuple[np.ndarray, np.ndarray | None]:
        """The frame's response on the scale of `expected`, and its prior weights."""
        return frame.response, frame.weights

    def expected(self, design: Design) -> np.ndarray:
        """The predicted response for the rows of `design`. A path of fits gives a column for each step."""
        return self.predictor(design)

    def inestimable(self, design: Design, tolerance: float = 1e-6) -> np.ndarray:
        """Masks the rows of `design` whose prediction is known to hang on which columns were aliased."""
        return np.zeros(design.height, dtype=bool)

    def residuals_of(self, kind: str) -> np.ndarray:
        """One of the `residual_types`."""
        if kind in ("working", "response") or self.frame.weights is None:
            return self.residual_array
        return (self.residual_array.T * np.sqrt(self.frame.weights)).T

    def weight_kinds(self) -> dict[str, np.ndarray | None]:
        """What `weights(fit, type=)` offers."""
        return {"prior": self.weight_array}

    def residual_scale(self) -> float:
        """What `sigma(fit)` gives."""
        refuse("sigma", self)

    @property
    def frame(self) -> ModelFrame:
        return self.design.frame

    @cached_property
    def terms(self) -> Terms:
        return replace(self.frame.terms, origin=self.frame)

    @property
    def response_text(self) -> str:
        """The response as R's headings write it."""
        node = self.terms.formula.response
        assert node is not None, "a fit has a response"
        return node.name if isinstance(node, Name) else wrapped(node)

    def predictor(self, design: Design) -> np.ndarray:
        """The linear predictor, offset included, for the rows of `design`."""
        values = design.times(np.where(np.isnan(self.estimates), 0.0, self.estimates))
        return values if design.frame.offset is None else (values.T + design.frame.offset).T

    @cached_property
    def fitted_array(self) -> np.ndarray:
        return self.predictor(self.design)

    @cached_property
    def residual_array(self) -> np.ndarray:
        return self.frame.response - self.fitted_array

    @property
    def weight_array(self) -> np.ndarray | None:
        """The prior weights."""
        return self.frame.weights

    @cached_property
    def nobs(self) -> int:
        """Rows of weight zero do not count."""
        return len(self.frame) if self.weight_array is None else int(np.count_nonzero(self.weight_array))

    @cached_property
    def rank(self) -> int:
        return int(np.count_nonzero(self.estimates == self.estimates))

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.estimates.copy(), self.design.index, copy=False)

    @property
    def fitted_values(self) -> pd.Series:
        return self.frame.rows.labelled(self.fitted_array, padded=False)

    @property
    def residuals(self) -> pd.Series:
        return self.frame.rows.labelled(self.residual_array, padded=False)

    @property
    def weights(self) -> pd.Series | None:
        return (
            None if self.frame.weights is None else self.frame.rows.labelled(self.frame.weights, padded=False)
        )

    @property
    def offset(self) -> pd.Series | None:
        return (
            None if self.frame.offset is None else self.frame.rows.labelled(self.frame.offset, padded=False)
        )

    @property
    def model(self) -> pd.DataFrame:
        return self.frame.to_pandas()

    @property
    def x(self) -> pd.DataFrame:
        return pd.DataFrame(self.design.matrix(), self.frame.rows.index.view(), self.design.index, copy=False)

    @property
    def y(self) -> pd.Series:
        return self.frame.rows.labelled(self.frame.response, padded=False)

    @property
    def assign(self) -> np.ndarray:
        return self.design.assign.copy()

    @property
    def xlevels(self) -> dict[str, list[str]]:
        factors = {label: self.frame.variables.get(label) for label in self.frame.contrasts}
        return {
            k: list(v.levels) for k, v in factors.items() if isinstance(v, Factor) and v.kind != "logical"
        }

    @property
    def contrasts(self) -> dict[str, object] | None:
        """Each factor's coding: its name or, if it was given as numbers, its matrix."""
        codings: dict[str, object] = {}
        for label, matrix in self.frame.contrasts.items():
            factor = self.frame.variables.get(label)
            if not isinstance(factor, Factor):
                continue
            given = self.frame.chosen_contrasts.get(label)
            if isinstance(given, str) or matrix is None:
                codings[label] = given if isinstance(given, str) else "contr.treatment"
            else:
                codings[label] = pd.DataFrame(
                    matrix.values, list(factor.levels), list(matrix.names), copy=True
                )
        return codings or None

    @property
    def na_action(self) -> pd.Index | Vector | None:
        """The labels of the rows left out for missing values. Under `rstep.r` they name their positions."""
        rows = self.frame.rows
        if rows.complete is None:
            return None
        labels = rows.chosen_labels[~rows.complete]
        if not self.frame.source.r_rules:
            return labels
        names = objects(map(str, labels + 1 if rows.is_unlabelled else labels))
        kind = rows.na_action.removeprefix("na_")
        return integers(np.flatnonzero(~rows.complete) + 1, {"names": names, "class": (kind,)})

    @property
    def anova(self) -> AnovaTable | None:
        """The path that `step` took to this model."""
        return getattr(self.selection, "anova", None)

    @property
    def keep(self) -> list[Any] | None:
        """What the `keep` function of `step` returned for each model on the path."""
        return getattr(self.selection, "keep", None)

    def coefficients_text(self) -> str:
        cells = format_numbers(nan_as_na(self.estimates.tolist()), report_digits())
        return vector_text(self.design.names, cells, gap=2)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PathFit(Fit):
    """Fits of one design along a path, such as of penalties. `estimates` is columns × steps.

    `refit` keeps the steps, so that folds can be compared step by step.
    """

    internals: ClassVar[tuple[str, ...]] = ("step_labels", "by_step", "at")

    @property
    def step_labels(self) -> list[str]:
        raise NotImplementedError

    def at(self, step: int) -> Fit:
        """The fit at one step, counted from 0."""
        raise NotImplementedError

    def by_step(self, values: np.ndarray, rows: Rows, padded: bool = True) -> pd.Series | pd.DataFrame:
        """rows × steps under their labels. A path of one step gives a Series, as a single fit does."""
        return rows.labelled(values[:, 0] if values.shape[1] == 1 else values, self.step_labels, padded)

    @cached_property
    def residual_array(self) -> np.ndarray:
        return self.observed(self.frame)[0][:, None] - self.fitted_array

    @cached_property
    def rank(self) -> int:
        """The most coefficients that any step estimates."""
        return int(np.count_nonzero(np.nan_to_num(self.estimates), axis=0).max())

    @property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(self.estimates, list(self.design.names), self.step_labels, copy=True)

    @property
    def fitted_values(self) -> pd.Series | pd.DataFrame:
        return self.by_step(self.fitted_array, self.frame.rows, padded=False)

    @property
    def residuals(self) -> pd.Series | pd.DataFrame:
        return self.by_step(self.residual_array, self.frame.rows, padded=False)


def missingness_text(fit: Fit) -> str:
    """R's remark on rows left out, or nothing."""
    count = fit.frame.rows.omitted
    noun = "observation" if count == 1 else "observations"
    return f"({count} {noun} deleted due to missingness)" if count else ""


@coef.register_main
def _coef(object: Fit, complete: bool = True) -> pd.Series:
    return object.coefficients if complete else object.coefficients.dropna()


@fitted.register_main
def _fitted(object: Fit) -> pd.Series:
    return object.frame.rows.labelled(object.fitted_array)


@fitted.register
def _fitted_path(object: PathFit) -> pd.Series | pd.DataFrame:
    return object.by_step(object.fitted_array, object.frame.rows)


@residuals.register
def _residuals(object: Fit, type: str = "working") -> pd.Series:
    return object.frame.rows.labelled(object.residuals_of(choose("type", type, object.residual_types)))


@residuals.register
def _residuals_path(object: PathFit, type: str = "working") -> pd.Series | pd.DataFrame:
    return object.by_step(object.residuals_of(choose("type", type, object.residual_types)), object.frame.rows)
