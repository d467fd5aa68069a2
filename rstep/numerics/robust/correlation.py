"""Correlation matrices. Each function takes columns without NaN, and `split`.

With split = None the result is (q, q); otherwise (split, q - split), the first columns against the rest.
A constant column gives NaN, on the diagonal too.
"""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rstep.numerics.ranks import ranked
from rstep.numerics.robust.location import standardize
from rstep.progress import run_threads

Columns = Sequence[np.ndarray] | np.ndarray
Correlation = Callable[[Columns, int | None], np.ndarray]

FORMS = ("univariate", "adjusted", "bivariate")
CELLS_IN_CACHE = 2**16
CELLS_WORTH_THREADS = 2_000_000


@dataclass(frozen=True)
class Winsorizing:
    form: str = "bivariate"
    const: float = 2.0
    prob: float = 0.95
    tol: float = math.sqrt(sys.float_info.epsilon)


def _sides(split: int | None) -> tuple[slice, slice]:
    return slice(split), slice(split, None)


def _normalized(products: np.ndarray, squares: np.ndarray, split: int | None) -> np.ndarray:
    left, right = _sides(split)
    lengths = np.sqrt(np.where(squares > 0, squares, np.nan))
    return np.clip(products / (lengths[left, None] * lengths[right]), -1, 1)


def pearson(columns: Columns, split: int | None = None) -> np.ndarray:
    """Centres a block of rows at a time, so that long columns are not copied."""
    q = len(columns)
    n = len(columns[0])
    left, right = _sides(split)
    size = max(CELLS_IN_CACHE // q, 2048)
    products: np.ndarray = np.zeros(())
    squares = np.zeros(q)
    sums = np.zeros(q)
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, n, size):
            block = np.array([column[start : start + size] for column in columns], dtype=float)
            if not start:
                # Any centre near the mean will do, and this one is exact for a constant column.
                centres = block[:, :1] + (block - block[:, :1]).mean(axis=1, keepdims=True)
            block -= centres
            products = products + block[left] @ block[right].T
            squares += np.einsum("ij,ij->i", block, block)
            sums += block.sum(axis=1)
        return _normalized(products - np.outer(sums[left], sums[right] / n), squares - sums**2 / n, split)


def _each(work: Callable[[int], object], count: int, cells: int) -> list:
    if cells < CELLS_WORTH_THREADS:
        return [work(j) for j in range(count)]
    return run_threads(lambda j, _: work(j), range(count), "Correlations")


def _ranked(columns: Columns) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    return _each(lambda j: ranked(columns[j]), len(columns), 10 * len(columns) * len(columns[0]))


def spearman(columns: Columns, split: int | None = None) -> np.ndarray:
    return pearson([ranks for ranks, _, _ in _ranked(columns)], split)


def _by_rows(
    fill: Callable[[int, np.ndarray, np.ndarray], None], values: np.ndarray, split: int | None
) -> np.ndarray:
    """`fill(j, others, out)` writes column j's results with `others`; a symmetric matrix is half filled."""
    q, n = values.shape
    out = np.zeros((q, q) if split is None else (split, q - split))
    if split is not None:
        _each(lambda j: fill(j, values[split:], out[j]), split, out.size * n)
        return out
    _each(lambda j: fill(j, values[j:], out[j, j:]), q, out.size * n // 2)
    return out + np.triu(out, 1).T


def kendall(columns: Columns, split: int | None = None) -> np.ndarray:
    """Kendall's tau-b."""
    from rstep.numerics.robust.correlation_kernels import kendall_row

    ranks, orders, runs = zip(*_ranked(columns), strict=True)
    # Twice a mean rank is a whole number.
    doubled = np.array([(2 * each).astype(np.int64) for each in ranks])
    balances = _by_rows(
        lambda j, others, out: kendall_row(orders[j], doubled[j], others, out), doubled, split
    )
    n = len(columns[0])
    untied = [(n * (n - 1) - int(sizes @ (sizes - 1))) / 2 for sizes in runs]
    return _normalized(balances, np.array(untied), split)


def winsorized_standardized(values: np.ndarray, split: int | None, how: Winsorizing) -> np.ndarray:
    from rstep.numerics.robust.correlation_kernels import winsorized_row

    # The last but one is the `prob` quantile of chi-squared on two degrees of freedom.
    constants = FORMS.index(how.form), how.const, -2 * math.log1p(-how.prob), how.tol
    return _by_rows(lambda j, others, out: winsorized_row(values[j], others, *constants, out), values, split)


def winsorized(columns: Columns, split: int | None = None, form: str = "bivariate") -> np.ndarray:
    values = standardize(np.ascontiguousarray(columns, dtype=float)).values
    return winsorized_standardized(values, split, Winsorizing(form))


def adjusted(columns: Columns, split: int | None = None) -> np.ndarray:
    return winsorized(columns, split, "adjusted")


METHODS: dict[str, Correlation] = {
    "pearson": pearson,
    "kendall": kendall,
    "spearman": spearman,
    "winsorized": winsorized,
    "adjusted": adjusted,
}


def pairwise(method: Correlation, columns: Columns, split: int | None) -> np.ndarray:
    """`method` on the rows complete for each pair. Here the columns may hold NaN."""
    left, right = (range(len(columns))[side] for side in _sides(split))
    present = ~np.isnan(columns)
    if method is pearson:
        out, unsure = _pairwise_pearson(np.asarray(columns), present, split)
    else:
        gaps = np.array([not row.all() for row in present])
        out = method([np.zeros(len(c)) if gap else c for c, gap in zip(columns, gaps, strict=True)], split)
        unsure = gaps[left, None] | gaps[right]
    for j, k in np.argwhere(unsure if split is not None else np.triu(unsure)):
        both = present[left[j]] & present[right[k]]
        out[j, k] = (
            method([columns[left[j]][both], columns[right[k]][both]], 1)[0, 0] if both.any() else np.nan
        )
        if split is None:
            out[k, j] = out[j, k]
    return out


def _pairwise_pearson(
    values: np.ndarray, present: np.ndarray, split: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """All pairs from matrix products, and a mask of those that lose too many digits that way."""
    left, right = _sides(split)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mask = present.astype(float)
        values = np.where(present, values, 0)
        values -= (values.sum(axis=1) / np.maximum(mask.sum(axis=1), 1))[:, None]
        values *= mask
        u = values[left]
        v = values[right]
        has_u = mask[left]
        has_v = mask[right]
        squares = values**2
        n = has_u @ has_v.T
        su = u @ has_v.T
        sv = has_u @ v.T
        suu = squares[left] @ has_v.T
        svv = has_u @ squares[right].T
        uu = suu - su**2 / n
        vv = svv - sv**2 / n
        r = np.clip((u @ v.T - su * sv / n) / np.sqrt(uu * vv), -1, 1)
    return r, ~((uu > 1e-3 * suu) & (vv > 1e-3 * svv))
