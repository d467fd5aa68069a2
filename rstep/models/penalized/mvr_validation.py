"""The cross-validation that `pcr` and `plsr` do as they fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from rstep.formula.design import Design
from rstep.formula.folds import Splits
from rstep.formula.resampling import training_frames
from rstep.models.components import Components
from rstep.models.decomposition import components_text
from rstep.models.fit import PathFit
from rstep.models.penalized.segments import Segments
from rstep.models.penalized.shapes import by_response
from rstep.numerics.penalized.components import condensed, factors

# The number of components, whether they follow the response, the scaling and the centring.
Settings: TypeAlias = tuple[int, bool, bool | np.ndarray, bool]


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Components):
    """`predictions` is rows × steps. `optimism` is the error of the training fits on their own rows, as Mevik and
    Cederkvist (2004) weigh it to adjust the cross-validated error. `press` sums the squared errors with 0 to `ncomp`
    components; with none, it is that of the mean by leave-one-out."""

    held_out: Segments
    predictions: pd.DataFrame
    y: pd.Series
    optimism: np.ndarray
    press: np.ndarray

    description = "a validation"
    components = ("method", "pred", "PRESS0", "PRESS", "adj", "segments", "ncomp")
    method = "CV"

    def _row(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values[None], [self.y.name], self.predictions.columns, copy=True)

    @property
    def pred(self) -> pd.Series | pd.DataFrame:
        return by_response(self.predictions.copy(), str(self.y.name))

    @property
    def PRESS0(self) -> pd.Series:
        return pd.Series({self.y.name: self.press[0]})

    @property
    def PRESS(self) -> pd.DataFrame:
        return self._row(self.press[1:])

    @property
    def adj(self) -> pd.DataFrame:
        return self._row(self.optimism)

    @property
    def segments(self) -> dict[str, np.ndarray]:
        return {f"V{number}": rows + 1 for number, rows in enumerate(self.held_out.sets, 1)}

    @property
    def ncomp(self) -> int:
        return len(self.optimism)

    @property
    def remark(self) -> str:
        return f"Cross-validated using {len(self.held_out.sets)} {self.held_out.kind} segments."

    def __repr__(self) -> str:
        return components_text(self)


def measured_rows(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """1, x and y, with 0 for rows that a fold holds out; and the row that x and y are measured from."""
    weights = design.frame.weights
    rows = np.empty((design.height, design.width + 1), order="F")
    design.fill(rows.T, slice(None))
    rows[:, -1] = design.frame.response
    origin = rows[0 if weights is None else weights.argmax(), 1:].copy()
    rows[:, 1:] -= origin
    return (rows if weights is None else rows * np.sqrt(weights)[:, None]), origin


def _without_each(blocks: list[np.ndarray], others: np.ndarray) -> Iterator[np.ndarray]:
    """For each block, the condensed rows of `others` and of all the other blocks. Halves share their work."""
    if len(blocks) == 1:
        yield others
        return
    half = len(blocks) // 2
    yield from _without_each(blocks[:half], condensed(np.vstack([others, *blocks[half:]])))
    yield from _without_each(blocks[half:], condensed(np.vstack([others, *blocks[:half]])))


def validated(
    fit: PathFit, segments: Segments, rows: np.ndarray, origin: np.ndarray, settings: Settings
) -> Validation:
    frame = fit.frame

    def trainings() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each segment's condensed training rows, their origin, and the segment's own rows as they are."""
        if not frame.learned:
            blocks = [rows[each] for each in segments.sets]
            triangles = _without_each([condensed(block) for block in blocks], rows[:0])
            for block, triangle in zip(blocks, triangles, strict=True):
                yield triangle, origin, block[:, :-1] + np.append(0, origin[:-1])
            return
        # Transforms such as ns(x, 3) learn again without each segment.
        for held_out, training in training_frames(frame, Splits("", [each[None] for each in segments.sets])):
            design = Design(training, fit.design.blocks)
            own, start = measured_rows(design)
            yield condensed(own), start, design.matrix()[held_out]

    predictions = np.empty((len(frame), len(fit.step_labels)))
    optimism, press = np.zeros((2, len(fit.step_labels)))
    for held_out, (triangle, start, x) in zip(segments.sets, trainings(), strict=True):
        estimates = factors(triangle, start, *settings).estimates
        predictions[held_out] = x @ estimates
        estimates[0] += start[:-1] @ estimates[1:] - start[-1]
        inside = np.sum((triangle[:, -1:] - triangle[:, :-1] @ estimates) ** 2, axis=0)
        outside = np.sum((frame.response[held_out, None] - predictions[held_out]) ** 2, axis=0)
        press += outside
        optimism += len(held_out) * (inside + outside) / len(frame) ** 2
    table = frame.rows.labelled(predictions, fit.step_labels, padded=False)
    of_mean = frame.response.var(ddof=1) * len(frame) ** 2 / (len(frame) - 1)
    return Validation(segments, table, fit.y.rename(fit.response_text), optimism, np.append(of_mean, press))
