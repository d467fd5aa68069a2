"""The responses of a model, and their likelihood after a transformation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from rstep.arguments import choose
from rstep.diagnostics.power_families import FAMILIES, PowerFamily
from rstep.errors import DataError, ModelError
from rstep.formula.design import build_design
from rstep.formula.terms import Formula
from rstep.formula.values import Matrix, numbers
from rstep.models.accessors import require, update
from rstep.models.call import record_model
from rstep.models.linear import LinearFit, MultipleFit
from rstep.numerics.least_squares import column_norms


@dataclass(frozen=True, eq=False)
class Responses:
    """Columns to transform, the roots of their weights, and an orthonormal basis of the weighted design."""

    values: np.ndarray
    names: list[str]
    roots: np.ndarray
    basis: np.ndarray

    def log_spread(self, transformed: np.ndarray) -> float:
        """The log determinant of the residuals' mean cross-products."""
        errors = transformed * self.roots
        errors -= self.basis @ (self.basis.T @ errors)
        return float(np.linalg.slogdet(errors.T @ errors / len(errors))[1])

    @np.errstate(all="ignore")
    def log_likelihood(self, family: PowerFamily, powers: np.ndarray) -> float:
        """Without its constant."""
        values = self.values
        mean_slopes = family.log_slope(values).mean(axis=0)
        if family.needs_positive and self.has_constant:
            # On the scale of the geometric mean, a negative power of large values keeps its digits.
            transformed = family.transform(values / np.exp(mean_slopes), powers)
            return -len(values) * (self.log_spread(transformed) / 2 + mean_slopes.sum())
        return len(values) * (
            (powers - 1) @ mean_slopes - self.log_spread(family.transform(values, powers)) / 2
        )

    @cached_property
    def has_constant(self) -> bool:
        return bool(np.allclose(self.basis @ (self.basis.T @ self.roots), self.roots))


def responses_of(
    values: np.ndarray, names: list[str], design: np.ndarray, weights: np.ndarray | None
) -> Responses:
    weights = np.ones(len(values)) if weights is None else weights
    kept = (weights > 0) & ~np.isnan(values).any(axis=1)
    roots = np.sqrt(weights[kept])[:, None]
    weighted = design[kept] * roots
    lengths = column_norms(weighted)
    basis = linalg.orth(weighted / np.where(lengths > 0, lengths, 1), 1e-10)
    values = values[kept]
    if (
        len(values) <= basis.shape[1] + len(names)
        or not np.isfinite(values).all()
        or not np.ptp(values, axis=0).all()
    ):
        raise DataError("a transformation needs finite values that vary, and more rows than parameters")
    return Responses(values, names, roots, basis)


def model_responses(function: str, model: object, fitting: Mapping[str, Any]) -> Responses:
    if isinstance(model, str | Formula):
        design = build_design(record_model(function, model, **({"data": None} | dict(fitting)))[1])
    else:
        fit = model if isinstance(model, MultipleFit) else require(function, model, LinearFit)
        design = (update(fit, **fitting) if fitting else fit).design
    frame = design.frame
    if frame.offset is not None or frame.terms.response is None:
        raise ModelError(
            f"{function}() needs a response, and cannot use an offset on its untransformed scale"
        )
    response = frame.variables[frame.terms.response]
    values = numbers(response).reshape(len(frame), -1)
    given = response.names if isinstance(response, Matrix) else [""]
    names = [
        name if name and not name.isdigit() else f"Y{place}" for place, name in enumerate(given, start=1)
    ]
    return responses_of(values, names, design.matrix(), frame.weights)


def checked_family(name: str, responses: Responses) -> PowerFamily:
    family = FAMILIES[choose("family", name, list(FAMILIES))]
    family.check(responses.values)
    return family
