"""The held-out errors of a least-squares fit, without a refit."""

import numpy as np

from rstep.arguments import abbreviable
from rstep.formula.folds import Splits, make_splits
from rstep.formula.frame import ModelFrame
from rstep.formula.resampling import refuse_unpredictable
from rstep.language.syntax import is_call
from rstep.models.accessors import require
from rstep.models.fit import Fit
from rstep.models.linear import LinearFit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.progress import progress
from rstep.selection.prediction_error import LEVERAGE_ONE

# However these are trained, they span the same columns, provided that the model has their margins.
AFFINE = ("poly", "scale", "center", "standardize")
BATCH_CELLS = 1 << 20


@abbreviable
def press(object: Fit) -> float:
    """The prediction sum of squares of an `lm` fit: R's `sum(rstandard(fit, type="predictive")^2)`.

    The design is held fixed; `cv` also learns a spline's knots, or redoes a selection, without the row left out.

    >>> from rstep import *
    >>> round(press(lm("log(Y) ~ X1 + X2 + X3", dataset("surgical"))), 3)
    3.914
    """
    fit = require("press", object, LinearFit)
    splits = make_splits(fit.frame)
    errors = deleted_residuals(fit, splits)
    if (stuck := np.isnan(errors)).any():
        refuse_unpredictable(fit.frame, splits.rows[stuck][:1])
    return float(np.sum(errors**2))


def closed_form_predictions(fit: Fit, splits: Splits) -> np.ndarray | None:
    """A prediction for each entry of `splits.rows`, or None if there is no closed form.

    A set is all NaN if the other rows leave any of its predictions undetermined.
    """
    if not isinstance(fit, LinearFit) or splits.training is not None or not _has_fixed_span(fit.frame):
        return None
    errors = deleted_residuals(fit, splits)
    weights = 1.0 if fit.frame.weights is None else fit.frame.weights[splits.rows]
    return fit.frame.response[splits.rows] - errors / np.sqrt(weights)


def _has_fixed_span(frame: ModelFrame) -> bool:
    """Whether learning the transforms on fewer rows leaves the model's predictions as they are."""
    terms = frame.terms
    present: set[frozenset[str]] = {frozenset(term) for term in terms.terms} | (
        {frozenset()} if terms.intercept else set()
    )
    for key in frame.learned:
        inside_another = sum(key in text for text in frame.expressions) > 1
        if inside_another or key == terms.response or not is_call(terms.variables.get(key), *AFFINE):
            return False
        if any(frozenset(term) - {key} not in present for term in terms.terms if key in term):
            return False
    return True


@one_blas_thread
def deleted_residuals(fit: LinearFit, splits: Splits) -> np.ndarray:
    """The weighted errors in closed form: (I - H)⁻¹ e, where H is the hat matrix's block for the held-out rows."""
    roots = np.ones(len(fit.frame)) if fit.frame.weights is None else np.sqrt(fit.frame.weights)
    if len(splits) == len(splits.rows):
        leverages = (fit.design.squared_norms(fit.solution.root) * roots**2)[splits.rows]
        return fit.weighted_residuals[splits.rows] / np.where(leverages > LEVERAGE_ONE, np.nan, 1 - leverages)
    basis = fit.design.times(fit.solution.root) * roots[:, None]
    residuals = fit.weighted_residuals
    parts = []
    done = 0
    with progress("cross-validation", len(splits)) as report:
        for batch in splits.batches:
            stride = max(1, BATCH_CELLS // (batch.shape[1] * max(1, fit.rank)))
            for start in range(0, len(batch), stride):
                sets = batch[start : start + stride]
                parts.append(_without_sets(basis[sets], residuals[sets][..., None]).ravel())
                done += len(sets)
                report(done)
    return np.concatenate(parts)


def _without_sets(rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The errors of sets of one size, from their `rows` (sets, size, rank) of an orthonormal basis."""
    _, size, rank = rows.shape
    # The block shares its nonzero eigenvalues with the product in the other order, which may be smaller.
    thin = rows if size > rank else rows.swapaxes(1, 2)
    shares, axes = np.linalg.eigh(thin.swapaxes(1, 2) @ thin)
    spans = rows @ axes if size > rank else axes * np.sqrt(np.maximum(shares, 0))[:, None]
    shares[shares > LEVERAGE_ONE] = np.nan
    return residuals + spans @ (spans.swapaxes(1, 2) @ residuals / (1 - shares)[..., None])
