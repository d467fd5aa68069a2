"""Model averaging by Akaike weights, after Burnham and Anderson (2002, 2004), with MuMIn's names."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, choose, probability
from rstep.base.types import DataLike, InData
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.report import Report
from rstep.display.statistics import coefficient_text
from rstep.display.tables import matrix_text, vector_text
from rstep.errors import ModelError
from rstep.formula.design import Design
from rstep.generics import coef, confint, predict, refuse, summary
from rstep.models.call import record_model
from rstep.models.coefficients import Chosen, chosen_places, interval_columns
from rstep.models.prediction import Target, target_rows
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.slabs import row_ranges
from rstep.progress import progress
from rstep.selection.scorers import scorer_for
from rstep.selection.subsets.subset_table import SubsetTable, importance_of

PRINTED_MODELS = 10
# A model with less than this share of the weight of each of its terms cannot change any digit.
NEGLIGIBLE = 1e-18
MAX_CELLS = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ModelAverage(Report):
    """The models `rows` of `subsets`, from the best, with `weights` that sum to 1.

    `estimates` and `variances` are models × columns, NaN where a model lacks the column. A *full* average counts
    such a coefficient as 0, and a *conditional* one averages over the models that have it.
    """

    subsets: SubsetTable
    criterion: str
    rows: np.ndarray
    weights: np.ndarray
    estimates: np.ndarray
    variances: np.ndarray

    description: ClassVar[str] = "a model average"

    @cached_property
    def _columns(self) -> np.ndarray:
        """Those that some model has, in the order in which they first appear."""
        present = ~np.isnan(self.estimates)
        order = np.argsort(present.argmax(axis=0), kind="stable")
        return order[present.any(axis=0)[order]]

    @property
    def names(self) -> list[str]:
        return [self.subsets.scope.design.names[j] for j in self._columns]

    @property
    def models(self) -> pd.DataFrame:
        return self.subsets.ranked_by(self.criterion).loc[self.rows + 1].assign(weight=self.weights)

    @property
    def importance(self) -> pd.Series:
        return importance_of(
            self.subsets.fit.terms.term_labels, self.subsets.members[self.rows], self.weights
        )

    @property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame([self.averages(full)["Estimate"] for full in (True, False)], ["full", "subset"])

    @property
    def table(self) -> pd.DataFrame:
        return self.averages(full=True)

    coefmat_full = table

    @property
    def coefmat_subset(self) -> pd.DataFrame:
        return self.averages(full=False)

    def averages(self, full: bool, level: float = 0.95) -> pd.DataFrame:
        """The standard error includes the spread among models; the adjusted one widens each model's by t / z."""
        estimates = self.estimates[:, self._columns]
        weights = self.weights[:, None] * (np.ones_like(estimates) if full else ~np.isnan(estimates))
        weights /= weights.sum(axis=0)
        variances = np.where(np.isnan(estimates), 0.0, self.variances[:, self._columns])
        mean = (weights * np.nan_to_num(estimates)).sum(axis=0)
        spread = (np.nan_to_num(estimates) - mean) ** 2
        spare = self.subsets.scorer.count - self.subsets.values["p"][self.rows, None]
        widening = special.stdtrit(spare, (1 + level) / 2) / special.ndtri((1 + level) / 2)
        adjusted = np.sqrt((weights * (variances * widening**2 + spread)).sum(axis=0))
        z = np.abs(mean) / adjusted
        columns = {"Estimate": mean, "Std. Error": np.sqrt((weights * (variances + spread)).sum(axis=0))}
        columns |= {"Adjusted SE": adjusted, "z value": z, "Pr(>|z|)": 2 * special.ndtr(-z)}
        return pd.DataFrame(columns, self.names)

    def __repr__(self) -> str:
        shown = self.models.head(PRINTED_MODELS)
        numbers = [format_numbers(shown[name].round(2).tolist()) for name in ("p", self.criterion, "delta")]
        columns = [*numbers, [f"{weight:.3f}" for weight in shown["weight"]], shown["terms"].tolist()]
        headers = ["p", self.criterion, "delta", "weight", "terms"]
        lines = [f"Average of {len(self.rows):,} models by {self.criterion}", ""]
        lines.append(matrix_text(list(map(str, shown.index)), headers, columns, [4]))
        if len(self.rows) > len(shown):
            lines.append(f"... and {len(self.rows) - len(shown):,} more; .models has all")
        if len(importance := self.importance):
            lines += ["", "Importance (sum of weights):"]
            lines.append(vector_text(list(importance.index), [f"{share:.2f}" for share in importance]))
        for full, title in ((True, "Full average"), (False, "Conditional average")):
            table = self.averages(full)
            cells = {str(name): nan_as_na(column.tolist()) for name, column in table.items()}
            lines += ["", f"{title}:", coefficient_text(self.names, cells)]
        return "\n".join(lines)


@abbreviable
def model_avg(object: SubsetTable, subset: InData | None = None, rank: str | None = None) -> ModelAverage:
    """MuMIn's `model.avg`, for a table from `all_subsets`. Pass the result to `coef`, `confint` or `predict`.

    `subset` picks rows of the table's `.ranking`, as "delta < 4" and "cumsum(weight) <= 0.95" do. The weights
    come from `rank`: "AICc" (the default), "AIC" or "BIC"; for a quasi family, "QAICc" or "QAIC".

    >>> from rstep import *
    >>> average = model_avg(all_subsets("y ~ .", dataset("cement")), subset="delta < 4")
    >>> coef(average, full=True).round(3).to_dict()
    {'(Intercept)': 64.693, 'x1': 1.456, 'x2': 0.506, 'x4': -0.148, 'x3': -0.004}
    """
    if not isinstance(object, SubsetTable):
        refuse("model_avg", object)
    object.warn_if_incomplete()
    criterion = object.weighing(rank)
    delta, weights = object.weighed(criterion)
    rows = np.argsort(delta, kind="stable")
    if subset is not None:
        ranking = object.ranked_by(criterion).rename(columns={"terms": "model"})
        _, frame = record_model("model.avg", "~ p", data=ranking, subset=subset)
        rows = frame.rows.index.to_numpy() - 1
    rows = rows[np.isfinite(delta[rows])]
    if not len(rows):
        raise ModelError(f"no model has a value of {criterion}: there are too few rows")
    weights = np.exp((delta[rows].min() - delta[rows]) / 2)
    members = object.members[rows]
    rarest = np.ones(len(rows))
    for held in members.T:
        rarest[held] = np.minimum(rarest[held], weights[held].sum())
    matters = weights > NEGLIGIBLE * rarest if len(rows) > 4096 else weights > 0
    rows = rows[matters]
    return ModelAverage(object, criterion, rows, weights[matters] / weights.sum(), *_estimates(object, rows))


@one_blas_thread
def _estimates(subsets: SubsetTable, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scope = subsets.scope
    if len(rows) * scope.design.width > MAX_CELLS:
        raise ModelError(f'{len(rows):,} models are too many to average; pass subset="delta < 10"')
    scorer = scorer_for(subsets.fit, scope.design)
    estimates, variances = np.full((2, len(rows), scope.design.width), np.nan)
    with progress("model average", len(rows)) as report:
        for i, row in enumerate(rows):
            columns = scope.columns(np.flatnonzero(subsets.members[row]))
            estimates[i, columns], variances[i, columns] = scorer.estimates(columns)
            report(i + 1)
    return estimates, variances


@abbreviable
def sw(x: SubsetTable | ModelAverage) -> pd.Series:
    """MuMIn's `sw`: each term's importance, the sum of the Akaike weights of the models that hold it.

    >>> from rstep import *
    >>> sw(all_subsets("y ~ .", dataset("cement"))).round(2).to_dict()
    {'x1': 0.99, 'x2': 0.81, 'x4': 0.32, 'x3': 0.21}
    """
    if not isinstance(x, SubsetTable | ModelAverage):
        refuse("sw", x)
    return x.importance


@summary.register
def _summary(object: ModelAverage) -> ModelAverage:
    return object


@coef.register
def _coef(object: ModelAverage, full: bool = False) -> pd.Series:
    return object.averages(full)["Estimate"].rename(None)


@confint.register
def _confint(
    object: ModelAverage, parm: Chosen | None = None, level: float = 0.95, full: bool = False
) -> pd.DataFrame:
    level = probability("level", level)
    table = object.averages(full, level).iloc[chosen_places(object.names, parm, "coefficient", "parm")]
    margins = np.outer(table["Adjusted SE"], [-1, 1]) * special.ndtri((1 + level) / 2)
    return pd.DataFrame(table[["Estimate"]].to_numpy() + margins, table.index, interval_columns(level))


@predict.register
def _predict(object: ModelAverage, newdata: DataLike | None = None, type: str = "link") -> pd.Series:
    """The weighted mean of the models' predictions, on the scale that `type` names."""
    subsets = object.subsets
    target = target_rows(subsets.fit, newdata)
    design = Design(target.design.frame, subsets.scope.design.blocks)
    offset = np.zeros(design.height) if design.frame.offset is None else design.frame.offset
    estimates = np.nan_to_num(object.estimates)
    if choose("type", type, ["link", "response"]) == "link":
        values = design.times(object.weights @ estimates) + offset
    else:
        values = np.zeros(design.height)
        for rows, slab in design.slabs():
            for models in row_ranges(len(estimates), len(slab)):
                predictors = estimates[models] @ slab.T + offset[rows]
                values[rows] += object.weights[models] @ subsets.scorer.response(predictors)
    return Target(design, target.missing).labelled(values)
