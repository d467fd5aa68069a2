"""The minimum volume ellipsoid (Rousseeuw 1985) and minimum covariance determinant (and Van Driessen 1999)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.location import standardize
from rstep.numerics.robust.tuning import DEFAULT_SEED, SEARCH_ROWS

CELLS_PER_BATCH = 2**20
SINGULAR = 1e-12
FIRST_STEPS = 2
FINALISTS = 10
LAST_STEPS = 100
GOOD_SHARE = 0.975
DISTANCE_SAMPLES = 500


@dataclass(frozen=True)
class Core:
    """The rows that a search finds most concentrated."""

    rows: np.ndarray
    criterion: float  # on the log scale; inf if every sample was singular, -inf if the rows lie in a plane
    singular: int
    tried: int


def _ellipsoids(x: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `sets` (m, k) of the rows of `x` (n, p), its log determinant and all squared distances (m, n).

    A singular set has -inf, and distances that are 0 within its plane and huge off it.
    """
    chosen = x[sets]
    centres = chosen.mean(axis=1, keepdims=True)
    chosen -= centres
    values, vectors = np.linalg.eigh(chosen.swapaxes(1, 2) @ chosen / (sets.shape[1] - 1))
    least = SINGULAR * np.maximum(values[:, -1:], 1)
    roots = vectors / np.sqrt(np.maximum(values, least))[:, None]
    whitened = x @ roots - centres @ roots
    logs = np.where((values > least).all(axis=1), np.log(np.maximum(values, least)).sum(axis=1), -np.inf)
    return logs, np.einsum("mnp,mnp->mn", whitened, whitened)


def _nearest(distances: np.ndarray, count: int) -> np.ndarray:
    """The last of each row is its farthest."""
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def _samples(n: int, p: int, count: int | None, rng: np.random.Generator) -> Iterator[np.ndarray]:
    batch = max(CELLS_PER_BATCH // (n * p), 1)
    if count is None:
        every = itertools.combinations(range(n), p + 1)
        while sets := list(itertools.islice(every, batch)):
            yield np.array(sets)
    else:
        for done in range(0, count, batch):
            yield _nearest(rng.random((min(batch, count - done), n)), p + 1)


@one_blas_thread
def find_core(x: np.ndarray, kept: int, by_volume: bool, samples: int | None, seed: int) -> Core:
    """The `kept` rows of `x` (n, p) with the least enclosing volume or, unless `by_volume`, determinant.

    The search starts from `samples` random sets of p + 1 rows, or from all for None.
    """
    n, p = x.shape
    rng = np.random.default_rng(seed)
    z = standardize(np.ascontiguousarray(x.T)).values.T
    pool = np.arange(n) if samples is None or n <= SEARCH_ROWS else rng.choice(n, SEARCH_ROWS, replace=False)
    covered = max(kept * len(pool) // n, p + 1)
    finalists = np.empty((0, p + 1 if by_volume else covered), dtype=int)
    criteria = np.empty(0)
    singular = tried = 0
    for sets in _samples(len(pool), p, samples, rng):
        logs, distances = _ellipsoids(z[pool], sets)
        regular = logs > -np.inf
        tried += len(sets)
        singular += int(np.count_nonzero(~regular))
        sets = sets[regular]
        distances = distances[regular]
        if by_volume:
            logs = _log_volumes(logs[regular], distances, covered, p)
        for _ in range(0 if by_volume else FIRST_STEPS):
            sets = _nearest(distances, covered)
            logs, distances = _ellipsoids(z[pool], sets)
        criteria, places = np.unique(np.append(criteria, logs).round(10), return_index=True)
        finalists = np.vstack([finalists, pool[sets]])[places[:FINALISTS]]
        criteria = criteria[:FINALISTS]
    if not len(finalists):
        return Core(np.empty(0, dtype=int), np.inf, singular, tried)
    rows, criterion = _polished(z, finalists, kept, by_volume)
    units = 2 * np.log(np.ptp(x, axis=0) / np.ptp(z, axis=0)).sum()
    return Core(np.sort(rows), float(criterion + units), singular, tried)


def _log_volumes(logs: np.ndarray, distances: np.ndarray, count: int, p: int) -> np.ndarray:
    """Twice the log volume, up to a constant, of each ellipsoid when it is blown up to hold `count` rows."""
    with np.errstate(divide="ignore"):
        return logs + p * np.log(p * np.partition(distances, count - 1, axis=1)[:, count - 1])


def _polished(z: np.ndarray, finalists: np.ndarray, kept: int, by_volume: bool) -> tuple[np.ndarray, float]:
    logs, distances = _ellipsoids(z, finalists)
    sets = _nearest(distances, kept)
    if by_volume:
        logs = _log_volumes(logs, distances, kept, z.shape[1])
    for step in range(0 if by_volume else LAST_STEPS):
        before = logs
        sets = _nearest(distances, kept)
        logs, distances = _ellipsoids(z, sets)
        if step and np.allclose(logs, before, rtol=0, atol=1e-12):
            break
    return sets[logs.argmin()], float(logs.min())


def squared_distances(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Mahalanobis's, of all of `x` (n, p) from the mean and covariance of its `rows`."""
    return _ellipsoids(standardize(np.ascontiguousarray(x.T)).values.T, rows[None])[1][0]


def good_rows(x: np.ndarray, core: np.ndarray) -> np.ndarray:
    """The rows within the normal's 97.5% ellipsoid, when the core's is scaled to hold its share of the rows."""
    from scipy.special import chdtri

    n, p = x.shape
    distances = squared_distances(x, core)
    share = len(core) / n
    scale = np.quantile(distances, share) / chdtri(p, 1 - share)
    return np.flatnonzero(distances < scale * chdtri(p, 1 - GOOD_SHARE))


def robust_distances(x: np.ndarray) -> tuple[np.ndarray, int]:
    """Each row's distance by the reweighted MCD of the columns of `x` (n, p) that have one, and their number.

    Where the best half lies in a plane, or the rows are too few, the distances are the classical ones.
    """
    x = x[:, np.ptp(np.quantile(x, [0.25, 0.75], axis=0), axis=0) > 0]
    n, p = x.shape
    if not p:
        return np.zeros(n), 0
    rows = np.arange(n)
    if n > 2 * p:
        core = find_core(x, (n + p + 1) // 2, False, DISTANCE_SAMPLES, DEFAULT_SEED)
        rows = good_rows(x, core.rows) if np.isfinite(core.criterion) else rows
    return np.sqrt(squared_distances(x, rows)), p
