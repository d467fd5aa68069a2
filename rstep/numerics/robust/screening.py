"""Finds the rows and cells that a regression on few of many terms should set aside.

Neither the model nor the outliers can be found without the other. So from each of several starts the two are
found in turn: terms are ordered on the rows kept, and a high-breakdown fit of the best of them says which rows
to keep. The start that ends with the lowest penalized robust scale wins.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.cells import far_cells, remote_rows, with_medians
from rstep.numerics.robust.correlation import pearson
from rstep.numerics.robust.elimination import Layout, Move, backward, forward
from rstep.numerics.robust.evidence import Hurdles
from rstep.numerics.robust.groups import CHANCE, Groups
from rstep.numerics.robust.location import median, standardize
from rstep.numerics.robust.rejection import (
    LENIENT,
    STRICT,
    excess_squares,
    judge_rows,
    predictable,
    residuals_from,
)
from rstep.progress import progress

ROUNDS = 5
SPARE_TERMS = 2
# Random starts of the S-estimate: where the rows are a guess, and where they come from an earlier fit.
FIRST_STARTS = 60
LATER_STARTS = 10
FULL_MODEL_STARTS = 300
CLIP = 2.0
CENTRAL_SHARE = 0.6
# The charge for a column, and for setting aside a column's cells, in units of log n.
COLUMN_CHARGE = 1.5
CELLS_CHARGE = 1.5
AS_CLOSELY = 1.1
NEARLY_ALL = 0.98
LONG_TAIL = 1.2
# In error variances for each coefficient; by chance the shift is below 1.
UNMOVED = 2.0
FEWEST_ROWS = 20


def correlations_on(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Pearson's matrix of `x` (q, n) and `y` on the masked rows. A column that is constant there has zeros."""
    return np.nan_to_num(pearson(np.vstack([x, y])[:, rows]), copy=False)


def order_terms(
    matrix: np.ndarray, n: int, layout: Layout, direction: str | None = None
) -> tuple[str, list[Move]]:
    """The direction and its sequence. Without one given, it is "backward" unless there are few rows."""
    everything = range(len(layout.blocks))
    hurdles = Hurdles.of(layout, n)
    if direction == "forward":
        return direction, forward(matrix, n, layout, n)
    if direction == "backward" or not hurdles.wide:
        return "backward", backward(matrix, n, layout, everything)
    sequences = {"backward": backward(matrix, n, layout, everything)} if len(matrix) < 0.8 * n else {}
    entered = forward(matrix, n, layout, n // 2 + int(layout.sizes[layout.forced].sum()))
    sequences["forward"] = entered
    # Going back over a forward sequence removes the terms that only stood in for later ones.
    sequences["both"] = backward(matrix, n, layout, [move.term for move in entered])
    return max(sequences.items(), key=lambda item: round(hurdles.evidence(item[1]).max(), 6))


@dataclass(frozen=True)
class Screening:
    terms: tuple[int, ...]  # the model that judged the rows
    kept: np.ndarray  # (n,): masks the rows that the model fits
    informative: np.ndarray  # (n,): those of them that are not alone in a factor's level
    cells: np.ndarray  # (q, n): masks the cells that are set aside
    remote: np.ndarray  # (n,): masks the rows that are set aside for their predictors alone
    value: float  # the penalized log scale
    cutoff: float  # the largest residual that is kept
    df: int  # the rows that the model fits, less its coefficients


class _Search:
    def __init__(self, x: np.ndarray, y: np.ndarray, layout: Layout, groups: Groups, limit: float) -> None:
        self.limit = limit
        self.x = x
        self.y = y
        self.layout = layout
        self.groups = groups
        self.visited: dict[tuple[bytes, bytes, tuple[int, ...]], Screening] = {}
        self.models: dict[tuple[bytes, bytes], tuple[int, ...]] = {}

    def model(self, matrix: np.ndarray, n: int, spare: int = 0) -> tuple[int, ...]:
        _, moves = order_terms(matrix, n, self.layout)
        moves = moves[: Hurdles.of(self.layout, n).best_size(moves) + spare]
        # A high-breakdown fit needs about two rows for each coefficient.
        fitting = np.cumsum([move.df for move in moves]) + 1 <= max(len(self.y) // 2, 2)
        return tuple(sorted(move.term for move, fits in zip(moves, fitting, strict=True) if fits))

    def model_on(self, rows: np.ndarray, cells: np.ndarray, spare: int = 0) -> tuple[int, ...]:
        return self.model(correlations_on(with_medians(self.x, cells), self.y, rows), int(rows.sum()), spare)

    def judge(self, terms: tuple[int, ...], rows: np.ndarray, cells: np.ndarray, starts: int) -> Screening:
        """Fits `terms`, starting from `rows`."""
        key = rows.tobytes(), cells.any(axis=1).tobytes(), terms
        if key not in self.visited:
            columns = self.layout.columns(terms)
            verdict = judge_rows(
                _with_intercept(self.x[columns], cells[columns]), self.y, rows, starts, self.limit
            )
            kept = self.groups.readmitted(verdict)
            value = 2 * len(self.y) * verdict.log_scale + COLUMN_CHARGE * verdict.rank * math.log(len(self.y))
            self.visited[key] = Screening(
                terms,
                kept,
                self.groups.informative(kept),
                cells,
                np.zeros_like(kept),
                value,
                verdict.cutoff,
                int(verdict.kept.sum()) - verdict.rank,
            )
        return self.visited[key]

    def settle(self, found: Screening) -> Screening:
        for _ in range(ROUNDS):
            key = found.informative.tobytes(), found.cells.any(axis=1).tobytes()
            if key not in self.models:
                self.models[key] = self.model_on(found.informative, found.cells)
            if self.models[key] == found.terms:
                break
            found = self.judge(self.models[key], found.kept, found.cells, LATER_STARTS)
        return found

    def starts(self, cells: np.ndarray) -> Iterator[Screening]:
        n = len(self.y)
        x = with_medians(self.x, cells)
        scores = np.nan_to_num(standardize(np.vstack([x, self.y])).values)
        everything = np.ones(n, dtype=bool)
        ordinary = np.abs(scores[-1]) <= max(2.5, np.quantile(np.abs(scores[-1]), CENTRAL_SHARE))
        distances = np.sum(np.minimum(np.abs(scores), 10) ** 2, axis=0)
        central = distances <= np.quantile(distances, CENTRAL_SHARE)
        for rows in (central, ordinary, everything)[: 2 if ordinary.all() else 3]:
            yield self.judge(self.model_on(rows, cells, SPARE_TERMS), rows, cells, FIRST_STARTS)
        clipped = np.clip(scores, -CLIP, CLIP)
        terms = self.model(correlations_on(clipped[:-1], clipped[-1], everything), n, SPARE_TERMS)
        yield self.judge(terms, ordinary, cells, FIRST_STARTS)
        if 2 * (len(x) + 1) <= n:
            yield self.judge(tuple(range(len(self.layout.blocks))), central, cells, FULL_MODEL_STARTS)

    def with_true_cells(self, found: Screening) -> Screening:
        """Gives back each column's far cells, unless the response shows that they are wrong."""
        columns = self.layout.columns(found.terms)
        cells = np.zeros_like(found.cells)
        cells[columns] = found.cells[columns]
        found = self.judge(found.terms, found.kept, cells, 0)
        for column in np.flatnonzero(cells.any(axis=1)):
            cells = found.cells.copy()
            cells[column] = False
            restored = self.judge(found.terms, found.kept | found.cells[column], cells, 0)
            n = len(self.y)
            harm = 2 * n * math.log(restored.cutoff / found.cutoff) + self.limit**2 * (found.df - restored.df)
            if harm <= CELLS_CHARGE * math.log(n):
                found = restored
        return self.settle(found)


def _with_intercept(x: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Centred, so that a large common value cannot make a column look constant."""
    return np.vstack([np.ones(x.shape[1]), with_medians(x, cells) - median(x)[:, None]])


def _best(candidates: Iterable[Screening]) -> Screening:
    """The lowest penalized scale. That hardly minds lost rows, so a model that fits more as closely takes over."""
    lowest, *others = sorted(candidates, key=lambda each: each.value)
    rivals = [
        each for each in others if each.cutoff <= AS_CLOSELY * lowest.cutoff and each.df > lowest.df + 1
    ]
    return rivals[0] if rivals and (rivals[0].kept | ~lowest.kept).mean() > NEARLY_ALL else lowest


def _adds_only_noise(
    x: np.ndarray, y: np.ndarray, layout: Layout, strict: Screening, lenient: Screening
) -> bool:
    """Whether the rows that the lenient limit lets in raise the error and leave the fit as it was.

    Such rows are a long tail, which would only blur the tests. Rows that move the fit are part of the population.
    """
    if lenient.cutoff / LENIENT <= LONG_TAIL * strict.cutoff / STRICT:
        return False
    columns = layout.columns(sorted({*strict.terms, *lenient.terms}))
    design = _with_intercept(x[columns], strict.cells[columns])
    residuals = residuals_from(design, y, strict.kept)
    return excess_squares(design[:, lenient.kept], residuals[lenient.kept]) <= UNMOVED * len(design)


def _screen_rows_and_cells(x: np.ndarray, y: np.ndarray, layout: Layout) -> Screening:
    groups = Groups(x, layout)
    search = _Search(x, y, layout, groups, STRICT)
    suspects = far_cells(x) & ~groups.coded[:, None]
    views = [np.zeros_like(suspects), suspects] if suspects.any() else [suspects]
    best = []
    with progress("Screening", len(views)) as report:
        for cells in views:
            found = _best(map(search.settle, search.starts(cells)))
            best.append(search.with_true_cells(found) if cells.any() else found)
            report(len(best))
    found = min(best, key=lambda each: each.value)
    last = _Search(x, y, layout, groups, LENIENT)
    lenient = last.settle(last.judge(found.terms, found.kept, found.cells, 0))
    return found if _adds_only_noise(x, y, layout, found, lenient) else lenient


def _among(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A mask of some rows as a mask of all."""
    spread = np.zeros((*values.shape[:-1], len(rows)), dtype=bool)
    spread[..., rows] = values
    return spread


@one_blas_thread
def screen(x: np.ndarray, y: np.ndarray, layout: Layout) -> Screening:
    """For the columns `x` (q, n), which lack the intercept, and the response `y`.

    Remote rows can bend even a high-breakdown fit, so they are first held against a fit to the others. If too
    many of them miss it, those that happen to lie near it are not trusted either.
    """
    from scipy.special import bdtrc

    remote = remote_rows(x)
    near = ~remote
    if remote.sum() > 1 and near.sum() >= FEWEST_ROWS:
        found = _screen_rows_and_cells(x[:, near], y[near], layout)
        kept = _among(found.kept, near)
        cells = _among(found.cells, near)
        columns = layout.columns(found.terms)
        missed = np.count_nonzero(~predictable(_with_intercept(x[columns], cells[columns]), y, kept)[remote])
        elsewhere = (np.count_nonzero(~found.kept) + 1) / (near.sum() + 2)
        is_mostly_wrong = (
            missed > max(1, remote.sum() / 3) and bdtrc(missed - 1, remote.sum(), elsewhere) < CHANCE
        )
        if is_mostly_wrong:
            return replace(
                found, kept=kept, informative=_among(found.informative, near), cells=cells, remote=remote
            )
    return _screen_rows_and_cells(x, y, layout)
