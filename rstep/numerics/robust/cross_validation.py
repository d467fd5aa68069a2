"""Trimmed cross-validation of MM fits over many subsets of one design."""

from dataclasses import dataclass

import numpy as np

from rstep.numerics.robust.location import trimmed_mean
from rstep.numerics.robust.tuning import (
    DEFAULT_SEED,
    EXACT,
    UNCONVERGED,
    Tuning,
    damping,
    random_state,
    search_rounds,
)
from rstep.progress import run_threads

# Fixed, so that the result cannot depend on the number of threads.
SUBSETS_PER_TASK = 64
NEIGHBOURS = 4
TUNING = Tuning(s_tolerance=1e-4, m_tolerance=1e-5, m_steps=1000)
# (candidates, steps) for each round: for the models whose answers all subsets start from, and for a subset.
THOROUGH = ((500, 1), (50, 3), (10, 8), (2, 1000))
QUICK = ((48, 2), (16, 3), (6, 6), (2, 1000))


@dataclass(frozen=True)
class Fold:
    """One training set. Nothing here depends on the rows held out."""

    training: np.ndarray
    held_out: np.ndarray
    tuning: Tuning
    starts: np.ndarray  # (k, training rows): weights from which every subset starts


@dataclass(frozen=True)
class FoldFits:
    predictions: np.ndarray  # (subsets, held-out rows)
    scales: np.ndarray  # (subsets,)
    statuses: np.ndarray  # (subsets,)


@dataclass(frozen=True)
class Scores:
    """Each is (subsets,)."""

    error: np.ndarray
    standard_error: np.ndarray
    exact: np.ndarray  # how many of the subset's fits were exact
    unconverged: np.ndarray


def prepare_fold(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, stop: np.ndarray) -> Fold:
    """The fold that holds out the rows in the mask, with starts from thorough fits of nested models."""
    from rstep.numerics.robust.search_kernels import s_estimate, workspace

    training = np.random.default_rng(DEFAULT_SEED).permutation(np.flatnonzero(~held_out))
    x, y = x.take(training, axis=1), y[training]
    q, n = x.shape
    tuning, rounds = TUNING.for_response(y), search_rounds(n, q, *THOROUGH)
    space, state = workspace(q, n, n, rounds[0, 0]), random_state(DEFAULT_SEED)
    starts = [damping(x)]
    # Few columns make a clean subsample likely; all of them make the outliers stand out.
    for size in sorted({min(q, 3), q}):
        s_estimate(x, y, np.arange(q) < size, np.array(starts), rounds, tuning, state, space, stop)
        starts.append(space.weights.copy())
    return Fold(training, np.flatnonzero(held_out), tuning, np.array(starts))


def fit_fold(
    x: np.ndarray, y: np.ndarray, fold: Fold, subsets: np.ndarray, key: int, stop: np.ndarray
) -> FoldFits:
    """MM fits of `subsets` (m, q) on one fold. `key` picks the random starts."""
    from rstep.numerics.robust.search_kernels import predict_held_out, workspace

    m, q, n = len(subsets), len(x), len(fold.training)
    rounds = search_rounds(n, q, *QUICK)
    fits = FoldFits(np.zeros((m, len(fold.held_out))), np.zeros(m), np.zeros(m, dtype=np.int64))
    predict_held_out(
        x.take(np.concatenate([fold.training, fold.held_out]), axis=1),
        y[fold.training],
        subsets,
        np.vstack([fold.starts, *[fold.starts[-1]] * NEIGHBOURS]),
        len(fold.starts),
        rounds,
        fold.tuning,
        random_state(DEFAULT_SEED, key),
        workspace(q, len(y), n, rounds[0, 0]),
        stop,
        fits.predictions,
        fits.scales,
        fits.statuses,
    )
    return fits


def cross_validate(
    x: np.ndarray, y: np.ndarray, subsets: np.ndarray, splits: np.ndarray, trim: float
) -> Scores:
    """Score `subsets` (m, q) of the columns `x` (q, n). `splits` (repeats, n) gives each row's fold.

    Subsets that follow one another share starts, so they should be alike.
    """
    count = splits.max() + 1
    masks = [split == k for split in splits for k in range(count)]
    folds = run_threads(lambda mask, stop: prepare_fold(x, y, mask, stop), masks, "Preparing folds")

    def score(task: tuple[int, int], stop: np.ndarray) -> np.ndarray:
        repeat, first = task
        some = subsets[first : first + SUBSETS_PER_TASK]
        losses, statuses = np.empty((len(some), len(y))), []
        for fold in folds[repeat * count : (repeat + 1) * count]:
            fits = fit_fold(x, y, fold, some, first, stop)
            errors = y[fold.held_out] - fits.predictions
            losses[:, fold.held_out] = np.where(np.abs(errors) > fold.tuning.floor, errors**2, 0)
            statuses.append(fits.statuses)
        tallies = [np.equal(statuses, status).sum(axis=0) for status in (EXACT, UNCONVERGED)]
        return np.array([*trimmed_mean(losses, trim), *tallies])

    tasks = [
        (repeat, first) for repeat in range(len(splits)) for first in range(0, len(subsets), SUBSETS_PER_TASK)
    ]
    totals = np.hstack(run_threads(score, tasks, "Cross-validating")).reshape(4, len(splits), -1).sum(axis=1)
    return Scores(
        totals[0] / len(splits), totals[1] / len(splits), totals[2].astype(int), totals[3].astype(int)
    )
