"""scikit-learn estimators that wrap a formula and any selection. Importing this module needs scikit-learn."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rstep.base.types import DataLike, VectorLike
from rstep.errors import ArgumentError, DataError, ModelError
from rstep.formula.design import Design
from rstep.formula.newdata import new_frame
from rstep.formula.terms import Formula, read_formula
from rstep.language.caller import is_rsteps
from rstep.language.syntax import Name
from rstep.models.families import Family
from rstep.models.fit import Fit
from rstep.models.generalized import glm
from rstep.models.linear import lm
from rstep.selection.penalized import cv_glmnet
from rstep.selection.robust.one_step import rbe
from rstep.selection.robust.segmentation import robust_cv
from rstep.selection.robust.two_steps import two_step
from rstep.selection.scope import Bounds
from rstep.selection.subsets.regsubsets import regsubsets
from rstep.validation.procedures import SEARCHES, procedure_of

# These take a formula and data, where the `SEARCHES` take a fit.
FROM_FORMULA = {each.__name__: each for each in (regsubsets, rbe, robust_cv, two_step, cv_glmnet)}


class FormulaEstimator(BaseEstimator):
    """What the regressor and the classifier share."""

    def __init__(
        self,
        formula: str = "~ .",
        select: str | Callable[..., Any] | None = None,
        *,
        family: Family | str | None = None,
        fitter: Callable[..., Fit] | None = None,
        criterion: str | None = None,
        k: float | None = None,
        direction: str | None = None,
        scope: Bounds | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.formula = formula
        self.select = select
        self.family = family
        self.fitter = fitter
        self.criterion = criterion
        self.k = k
        self.direction = direction
        self.scope = scope
        self.options = options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: DataLike, reset: bool) -> pd.DataFrame:
        """Columns without names are x0, x1, ..., as elsewhere in scikit-learn."""
        table = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X) if type(X) is dict else X
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(check_array(table, ensure_all_finite="allow-nan", estimator=self))
        if not reset and hasattr(self, "feature_names_in_") and all(isinstance(name, str) for name in table):
            # The formula finds its variables by name.
            return table
        validate_data(self, table, reset=reset, skip_check_array=True)
        return table.set_axis(
            getattr(self, "feature_names_in_", [f"x{j}" for j in range(table.shape[1])]), axis=1
        )

    def _response(self, table: pd.DataFrame) -> str:
        node = read_formula(self.formula).response
        if node is not None and not isinstance(node, Name):
            raise ArgumentError(
                "scikit-learn scores predictions against y as it is, so the formula may not transform it; "
                "transform y first, or use TransformedTargetRegressor"
            )
        name = "y" if node is None else node.name
        while node is None and name in table:
            name += "_"
        return name

    def _target(self, table: pd.DataFrame, y: VectorLike | None) -> np.ndarray:
        if y is None and self._response(table) not in table:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        values = column_or_1d(table[self._response(table)] if y is None else y, warn=True)
        check_consistent_length(table, values)
        return values

    def _fit(
        self, table: pd.DataFrame, y: np.ndarray, weights: VectorLike | None, family: Family | str | None
    ) -> Self:
        response = self._response(table)
        data = table.assign(**{response: y})
        formula = Formula(Name(response), read_formula(self.formula).right)
        given: dict[str, Any] = {
            "family": family,
            "weights": None if weights is None else np.asarray(weights, dtype=float),
        }
        model_options = {name: value for name, value in given.items() if value is not None}
        given = {"criterion": self.criterion, "k": self.k, "direction": self.direction, "scope": self.scope}
        options = {name: value for name, value in given.items() if value is not None} | dict(
            self.options or {}
        )
        select: Any = (
            FROM_FORMULA.get(self.select, self.select) if isinstance(self.select, str) else self.select
        )
        fitter: Callable[..., Fit] = self.fitter or (lm if family is None else glm)
        if select is None:
            procedure = procedure_of("fit", fitter(formula, data=data, **model_options, **options), None, {})
        elif is_rsteps(select) and select not in SEARCHES.values():
            if self.fitter is not None:
                raise ArgumentError(f"{select.__name__}() makes its own fits, so it takes no fitter")
            procedure = procedure_of("fit", select(formula, data=data, **model_options, **options), None, {})
        else:
            procedure = procedure_of("fit", fitter(formula, data=data, **model_options), select, options)
        procedure = procedure.settled
        self._scored = procedure.scored
        if self._scored.estimates.size > self._scored.design.width:
            raise ModelError("this gives a path of fits; give one penalty, or a selection that chooses it")
        self.model_ = procedure.model
        self.selection_ = self.model_.selection
        self.selected_ = procedure.selected
        estimates = pd.Series(self._scored.estimates.ravel(), self._scored.design.names, copy=True)
        self.intercept_ = float(estimates.get("(Intercept)", 0.0))
        self.coef_ = estimates.drop("(Intercept)", errors="ignore")
        return self

    def _predictions(self, X: DataLike, on_link_scale: bool = False) -> np.ndarray:
        check_is_fitted(self)
        fit = self._scored
        frame, missing = new_frame(fit.frame, self._table(X, reset=False))
        design = Design(frame, fit.design.blocks)
        return np.where(missing, np.nan, (fit.predictor if on_link_scale else fit.expected)(design).ravel())


class FormulaRegressor(RegressorMixin, FormulaEstimator):
    """A scikit-learn regressor: `formula`, fitted by `lm`, by `glm` with a `family`, or by `fitter`.

    `select` is a selection or its name, such as "step", "all_subsets", "regsubsets" or "two_step", or a function
    from a fit to the chosen fit. `criterion`, `k`, `direction`, `scope` and the dict `options` are passed to it,
    or without one to the fitter. After `fit`, `model_` is the rstep fit and `selected_` lists its terms.

    >>> from rstep import FormulaRegressor, dataset
    >>> mtcars = dataset("mtcars")
    >>> FormulaRegressor(select="step").fit(mtcars.drop(columns="mpg"), mtcars["mpg"]).selected_
    ['wt', 'qsec', 'am']
    """

    def fit(self, X: DataLike, y: VectorLike | None = None, sample_weight: VectorLike | None = None) -> Self:
        table = self._table(X, reset=True)
        values = check_array(
            self._target(table, y), ensure_2d=False, ensure_all_finite="allow-nan", input_name="y"
        )
        return self._fit(table, values, sample_weight, self.family)

    def predict(self, X: DataLike) -> np.ndarray:
        """The expected response; NaN for a row in which a variable of the model is missing."""
        return self._predictions(X)


class FormulaClassifier(ClassifierMixin, FormulaEstimator):
    """A scikit-learn classifier of two classes, by logistic regression. Its arguments are `FormulaRegressor`'s.

    >>> from rstep import FormulaClassifier, dataset
    >>> mtcars = dataset("mtcars")
    >>> FormulaClassifier("~ wt").fit(mtcars, mtcars["am"]).predict_proba(mtcars.head(1)).round(2).tolist()
    [[0.18, 0.82]]
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: DataLike, y: VectorLike | None = None, sample_weight: VectorLike | None = None) -> Self:
        table = self._table(X, reset=True)
        labels = self._target(table, y)
        if pd.isna(labels).any():
            raise DataError("y has missing values; a classifier needs a class for every row")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise DataError(
                f"Only binary classification is supported. y has {len(self.classes_)} class(es), not 2"
            )
        return self._fit(table, codes, sample_weight, self.family or "binomial")

    def decision_function(self, X: DataLike) -> np.ndarray:
        """The linear predictor: for the logit link, the log odds of the second class."""
        return self._predictions(X, on_link_scale=True)

    def predict_proba(self, X: DataLike) -> np.ndarray:
        chances = self._predictions(X)
        return np.column_stack([1 - chances, chances])

    def predict(self, X: DataLike) -> np.ndarray:
        """The likelier class; NaN for a row in which a variable of the model is missing."""
        chances = self._predictions(X)
        labels = self.classes_[(chances > 0.5).astype(int)]
        if (missing := np.isnan(chances)).any():
            return pd.Series(labels).mask(missing).to_numpy(copy=True)
        return labels
