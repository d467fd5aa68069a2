"""The diagonal of the hat matrix of an `lm` or `glm` fit."""

from functools import cached_property

import numpy as np
import pandas as pd

from rstep.models.linear import LikelihoodFit
from rstep.numerics.least_squares import column_norms
from rstep.numerics.links import EPSILON


class Leverage:
    """The arrays have an entry for each row of positive weight: those that `used` picks from the model frame."""

    def __init__(self, fit: LikelihoodFit) -> None:
        self.fit = fit
        prior = fit.weight_array
        self.used = slice(None) if prior is None or prior.all() else prior > 0

    @cached_property
    def weights(self) -> np.ndarray | None:
        """The weights of the least-squares solution: for a glm, the working ones."""
        weights = self.fit.working_weights
        return None if weights is None else weights[self.used]

    @property
    def scores(self) -> np.ndarray:
        """Weights times working residuals: each row's part in the estimating equations, per unit of x."""
        values = self.fit.residual_array[self.used]
        return values if self.weights is None else values * self.weights

    def basis(self) -> np.ndarray:
        """rank × rows: an orthonormal basis of the weighted design."""
        basis = self.fit.design.times(self.fit.solution.root).T[:, self.used]
        if self.weights is not None:
            basis *= np.sqrt(self.weights)
        return basis

    @cached_property
    def hat(self) -> np.ndarray:
        solution = self.fit.solution
        values = self.fit.design.squared_norms(solution.root)[self.used]
        if self.weights is not None:
            values *= self.weights
        # Rounding grows with the design's condition, and must not hide that a row is fitted exactly.
        condition = np.linalg.norm(column_norms(solution.upper) @ np.abs(solution.root[solution.kept]))
        values[values > 1 - 10 * EPSILON * max(1.0, float(condition))] = 1.0
        return values

    @cached_property
    def inflation(self) -> np.ndarray:
        """1 / (1 - hat); NaN where the fit must pass through the row."""
        return 1 / np.where(self.hat < 1, 1 - self.hat, np.nan)

    @property
    def index(self) -> pd.Index:
        return self.fit.frame.rows.index[self.used]
