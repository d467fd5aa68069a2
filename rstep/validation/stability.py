"""`stability`: a selection redone on resamples, after Heinze, Wallisch and Dunkler (2018)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from rstep.arguments import abbreviable_beside, choose, number, probability, whole_number
from rstep.base.random import Stream, stream
from rstep.errors import ArgumentError, ModelError, RStepError, quietly, warn
from rstep.formula.resampling import resampled
from rstep.generics import vcov
from rstep.models.fit import Fit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.progress import progress
from rstep.selection.contract import Selection
from rstep.selection.custom import FixedModel
from rstep.selection.outcomes import outcome_of, unordered
from rstep.validation.procedures import SEARCH_ARGUMENTS, Select, procedure_of
from rstep.validation.scores import Score, auc, brier, is_binary, r_squared
from rstep.validation.stability_result import Stability

MAX_SAMPLES = 1_000_000
# Row numbers that are drawn at a time.
BATCH_CELLS = 1 << 21

Labelled = tuple[tuple[str, ...], np.ndarray | float]


@abbreviable_beside(*SEARCH_ARGUMENTS)
def stability(
    object: Fit | Selection,
    B: int = 1000,
    seed: int | None = None,
    *,
    resampling: str = "bootstrap",
    fraction: float | None = None,
    level: float = 0.95,
    select: Select = None,
    **settings: Any,
) -> Stability:
    """Redoes a selection on `B` bootstrap samples, to show how much of its result is chance. R has abe for this.

    `object` is a selection or the fit that it chose. For any other fit, `select` is "step" or "all_subsets", with
    their arguments, or a function from a fit to the chosen fit. `resampling="subsample"` draws a `fraction` (0.5)
    of the rows without replacement. `level` is that of the percentile intervals.

    >>> from rstep import *
    >>> chosen = step(lm("mpg ~ wt + hp + qsec + drat", dataset("mtcars")), trace=0)
    >>> stability(chosen, B=200, seed=1).inclusion.to_dict()
    {'wt': 0.995, 'hp': 0.545, 'qsec': 0.535, 'drat': 0.485}
    """
    B = whole_number("B", B, 2, MAX_SAMPLES)
    level = probability("level", level)
    selection = procedure_of("stability", object, select, settings, seed).settled
    if isinstance(selection, FixedModel) and select is not False:
        raise ModelError(
            'this model was not chosen by a selection; pass the result of step(), or select="step"'
        )
    if selection.scored.estimates.ndim > 1:
        raise ModelError("stability() needs one model, not a path of them")
    frame = selection.frame
    y, weights = selection.scored.observed(frame)
    weights = np.ones(len(y)) if weights is None else weights
    usable = np.flatnonzero(weights)
    size = _subsample_size(resampling, fraction, len(usable))
    scores: dict[str, Score] = (
        {"AUC": auc, "Brier": brier} if is_binary(selection.scored) else {"R2": r_squared}
    )

    with quietly():
        own = outcome_of(selection.selected, selection.scored, frame)
    models: list[tuple[str, ...]] = []
    estimates: list[Labelled] = []
    gaps = []
    with progress("stability", B) as report:
        for samples in _samples(stream(seed), usable, size, B):
            for rows, outcome in zip(samples, selection.outcomes(samples), strict=True):
                if outcome is not None:
                    models.append(outcome.terms)
                    estimates.append((outcome.names, outcome.estimates))
                    copies = np.bincount(rows, minlength=len(y))
                    with one_blas_thread.for_cells(len(y)):
                        gaps.append(_tested(scores, y, outcome.predictions, weights, copies, size is None))
                report(len(gaps))
    _report_failures(selection, B - len(gaps), B, samples[-1])
    apparent = np.array(
        [score(y[usable], own.predictions[usable], weights[usable]) for score in scores.values()]
    )
    mean = np.ma.masked_invalid(gaps).mean(axis=0).filled(np.nan)
    optimism = mean if size is None else apparent - mean
    # Beside the samples, these have a last row for the data itself, and `values` two first ones for the global fit.
    terms, members = _aligned(selection.offered, [(each, 1.0) for each in (*models, own.terms)])
    names, values = _aligned([], [*_global_figures(selection), *estimates, (own.names, own.estimates)])
    values[:2, values[1] == 0] = np.nan
    return Stability(
        method="bootstrap samples" if size is None else f"subsamples of {size:,} rows",
        formula=str(selection.terms.formula),
        failed=B - len(gaps),
        level=level,
        terms=terms,
        members=members[:-1] > 0,
        chosen=members[-1] > 0,
        names=_as_offered(selection, names),
        draws=values[2:-1],
        selected_estimates=values[-1],
        global_estimates=values[0],
        global_errors=values[1],
        apparent=dict(zip(scores, apparent.tolist(), strict=True)),
        optimism=dict(zip(scores, optimism.tolist(), strict=True)),
    )


def _subsample_size(resampling: str, fraction: float | None, count: int) -> int | None:
    if choose("resampling", resampling, ["bootstrap", "subsample"]) != "bootstrap":
        return min(
            max(2, int(number("fraction", 0.5 if fraction is None else fraction, 0.01, 0.99) * count)),
            count - 1,
        )
    if fraction is not None:
        raise ArgumentError('fraction= goes with resampling="subsample"')
    return None


def _samples(draws: Stream, usable: np.ndarray, size: int | None, B: int) -> Iterator[np.ndarray]:
    """Batches of the samples of R's `sample(n, replace = TRUE)`, or `sample(n, size)`, called B times."""
    count = len(usable)
    stride = max(1, BATCH_CELLS // count)
    for start in range(0, B, stride):
        height = min(stride, B - start)
        if size is None:
            yield usable[draws.indices(count, height * count, replace=True).reshape(height, count)]
        else:
            yield usable[np.array([draws.indices(count, size) for _ in range(height)])]


def _tested(
    scores: dict[str, Score],
    y: np.ndarray,
    predictions: np.ndarray,
    weights: np.ndarray,
    copies: np.ndarray,
    is_bootstrap: bool,
) -> list[float]:
    """Each score on a bootstrap sample less that on the original rows; or its value outside a subsample."""
    unknown = np.isnan(predictions)
    if unknown.any():
        weights = np.where(unknown, 0.0, weights)
        predictions = np.where(unknown, 0.0, predictions)
    if is_bootstrap:
        return [
            score(y, predictions, weights * copies) - score(y, predictions, weights)
            for score in scores.values()
        ]
    outside = np.where(copies, 0.0, weights)
    return [score(y, predictions, outside) if outside.any() else np.nan for score in scores.values()]


def _report_failures(selection: Selection, failed: int, B: int, rows: np.ndarray) -> None:
    if failed == B:
        with quietly():
            # Its error names the cause.
            selection.redo(resampled(selection.frame, rows))
        raise ModelError("the selection fails on every sample")
    if failed:
        warn(
            f"the selection failed on {failed:,} of {B:,} samples, which are left out; small samples often separate"
        )


def _aligned(first: list[str], rows: Sequence[Labelled]) -> tuple[list[str], np.ndarray]:
    """The labels `first` and any others, and each row's values under them, with 0 for a label that it lacks."""
    distinct = dict.fromkeys(labels for labels, _ in rows)
    spelled: dict[tuple[str, ...], str] = {}
    for label in chain(first, *distinct):
        spelled.setdefault(unordered(label), label)
    column = {key: j for j, key in enumerate(spelled)}
    places = {labels: [column[unordered(label)] for label in labels] for labels in distinct}
    table = np.zeros((len(rows), len(spelled)))
    for i, (labels, values) in enumerate(rows):
        table[i, places[labels]] = values
    return list(spelled.values()), table


def _as_offered(selection: Selection, names: list[str]) -> list[str]:
    """A selection among the columns of a matrix has its own names for them."""
    design = selection.scored.design
    if selection.offered == selection.frame.terms.term_labels:
        return names
    own = dict(zip(design.names[design.has_intercept :], selection.offered, strict=False))
    return [own.get(name, name) for name in names]


def _global_figures(selection: Selection) -> list[Labelled]:
    """The estimates of the model with every candidate, and their standard errors; none if it has no such errors."""
    if len(selection.offered) < len(selection.frame):
        with quietly(), suppress(RStepError):
            fit = selection.largest
            errors = np.sqrt(np.diag(vcov(fit)))
            if fit.df_residual > 0 and len(errors) == fit.design.width:
                return [(fit.design.names, fit.estimates), (fit.design.names, errors)]
    return [((), 0.0), ((), 0.0)]
