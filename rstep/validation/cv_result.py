"""What `cv` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.models.fit import Fit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.location import trimmed_mean
from rstep.validation.scores import BINARY, NUMERIC


@dataclass(frozen=True, eq=False)
class HeldOut:
    """An entry for each time that a row was held out and scored: its position in `index`, its response and
    weight, and each model's prediction and loss (entries × models)."""

    index: pd.Index
    rows: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    predictions: np.ndarray
    losses: np.ndarray

    def by_row(self, values: np.ndarray, names: list[str]) -> pd.DataFrame:
        """Averages over the times that a row was held out."""
        times = np.bincount(self.rows, minlength=len(self.index))
        sums = np.array([np.bincount(self.rows, column, len(times)) for column in values.T]).T
        return pd.DataFrame(sums[times > 0] / times[times > 0, None], self.index[times > 0], names)


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Report):
    """`skipped` labels the rows that some model could not predict, and that no model is scored on.

    `chosen` is the share of folds in which a single selection kept each term.
    """

    method: str
    loss: str
    held_out: HeldOut
    names: list[str]
    models: list[Fit]
    descriptions: list[str]
    skipped: pd.Index
    is_binary: bool
    trim: float
    chosen: pd.Series | None

    description = "a cross-validation"

    @property
    def losses(self) -> pd.DataFrame:
        """A column for each model, and a row for each row of data that was scored."""
        return self._losses.copy()

    @cached_property
    def _losses(self) -> pd.DataFrame:
        return self.held_out.by_row(self.held_out.losses, self.names)

    @property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold predictions, laid out as `losses`."""
        return self.held_out.by_row(self.held_out.predictions, self.names)

    @property
    @one_blas_thread
    def scores(self) -> pd.DataFrame:
        """AUC and Brier score, or R² and RMSE, and the calibration slope, of all held-out predictions together."""
        held = self.held_out
        columns = {
            name: [score(held.y, predicted, held.weights) for predicted in held.predictions.T]
            for name, score in (BINARY if self.is_binary else NUMERIC).items()
        }
        return pd.DataFrame(columns, self.names)

    @cached_property
    def _means(self) -> tuple[np.ndarray, np.ndarray]:
        return trimmed_mean(self._losses.to_numpy().T, self.trim)

    @property
    def table(self) -> pd.DataFrame:
        """CV is the mean loss. SE is its standard error over rows; "SE diff" is that of the gap to the best."""
        means, errors = self._means
        table = pd.DataFrame({"CV": means, "SE": errors}, self.names)
        if len(self.names) > 1:
            losses = self._losses.to_numpy()
            # The error of a trimmed mean is that of the Winsorized losses.
            kept = len(losses) - int(self.trim * len(losses) + 1e-9)
            capped = np.minimum(losses, np.partition(losses, kept - 1, axis=0)[kept - 1])
            gaps = pd.DataFrame(capped - capped[:, [self.best_position]])
            table["diff"] = means - means[self.best_position]
            table["SE diff"] = gaps.sem().to_numpy() / (1 - self.trim)
        return table.assign(model=self.descriptions)

    @property
    def best_position(self) -> int:
        return int(self._means[0].argmin())

    @property
    def value(self) -> float:
        """The CV value of the best, or the only, model."""
        return float(self._means[0][self.best_position])

    @property
    def best(self) -> Fit:
        """The model with the least CV value, fitted to all rows."""
        return self.models[self.best_position]

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        table = self.table.drop(columns="model")
        if self.is_binary:
            table = table.join(self.scores.rename(columns={"calibration slope": "slope"}))
        columns = [
            format_numbers(nan_as_na(values.tolist()), report_digits(2 if name == "CV" else 3))
            for name, values in table.items()
        ]
        marks = ["*" if i == self.best_position and len(table) > 1 else "" for i in range(len(table))]
        trimmed = f", without the largest {100 * self.trim:g}%" if self.trim else ""
        lines = [f"Cross-validation: {self.method}", f"Loss: {self.loss}{trimmed}", ""]
        if len(set(self.descriptions)) == 1 < len(table):
            lines.append(f"Each line: {self.descriptions[0]}")
        else:
            lines += [f"{name}: {text}" for name, text in zip(self.names, self.descriptions, strict=True)]
        lines += ["", matrix_text(list(map(str, self.names)), [*table.columns, ""], [*columns, marks])]
        if self.chosen is not None:
            shares = ", ".join(f"{term} {share:.0%}" for term, share in self.chosen.items())
            lines += ["", f"Chosen in the folds: {shares or 'no terms'}"]
        if count := len(self.skipped):
            rows = "1 row is" if count == 1 else f"{count:,} rows are"
            lines += ["", f"{rows} not scored, for want of a prediction; see .skipped"]
        return "\n".join(lines)
