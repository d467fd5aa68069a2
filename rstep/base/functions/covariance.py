"""Variances, correlations, and distances in their units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rstep.arguments import choose
from rstep.base.calling import builtin
from rstep.base.coercion import NotNumeric, flat_columns, numeric_cells
from rstep.base.functions.algebra import solved
from rstep.base.functions.common import TRUE, number_grid, present, total
from rstep.base.functions.summaries import variance
from rstep.base.values import (
    Frame,
    List,
    Value,
    Vector,
    computed,
    dim_of,
    doubles,
    has_nan,
    integers,
    label_texts,
    new_array,
    new_list,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, warn
from rstep.numerics.ranks import ranked
from rstep.numerics.robust import correlation

USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


@dataclass(frozen=True)
class Columns:
    """An argument as columns of floats. `titles` are for messages."""

    cells: list[np.ndarray]
    titles: list[str]
    labels: np.ndarray | None
    is_vector: bool


def columns_of(name: str, x: Value) -> Columns:
    labels: np.ndarray | None = None
    if isinstance(x, Frame):
        parts, names = flat_columns(x)
        labels = np.array(names, dtype=object)
        titles = [f"column {each!r}" for each in names]
    else:
        parts = [x]
        titles = [name]
    cells = []
    for title, part in zip(titles, parts, strict=True):
        try:
            cells.append(numeric_cells(part))
        except NotNumeric as error:
            hint = "; pick a frame's numbers with select_dtypes('number')" if isinstance(x, Frame) else ""
            raise DataError(f"{title} must be numeric: {error}{hint}") from None
    if isinstance(x, Frame) or len(dim_of(x) or ()) < 2:
        return Columns(cells, titles, labels, not isinstance(x, Frame))
    if len(x.attrs["dim"]) > 2:
        raise ArgumentError(f"{name} must be a vector, a matrix or a data frame")
    matrix, (_, labels) = number_grid(x)
    return Columns(
        list(matrix.T), [f"column {j + 1} of {name}" for j in range(matrix.shape[1])], labels, False
    )


def check_lengths(columns: Sequence[np.ndarray], first: str, second: str) -> None:
    if len(columns[0]) != len(columns[-1]):
        raise DataError(f"{first} has {len(columns[0])} rows and {second} has {len(columns[-1])}")


def warn_of_constants(titles: Sequence[str], columns: Sequence[np.ndarray] | np.ndarray) -> None:
    pairs = zip(titles, columns, strict=True)
    constant = [title for title, c in pairs if len(c) > 1 and np.fmin.reduce(c) == np.fmax.reduce(c)]
    if constant:
        warn(f"the standard deviation is zero in {', '.join(constant)}, so the correlation is NaN")


def _covariances(columns: correlation.Columns, split: int | None) -> np.ndarray:
    centred = np.array(columns)
    centred -= (total(centred, 1) / centred.shape[1]).astype(float)[:, None]
    left = centred[:split]
    return left @ (left if split is None else centred[split:]).T / (centred.shape[1] - 1)


def _rank_covariances(columns: correlation.Columns, split: int | None) -> np.ndarray:
    return _covariances([ranked(column)[0] for column in columns], split)


def _sign_covariances(columns: correlation.Columns, split: int | None) -> np.ndarray:
    """Kendall's: the concordant less the discordant pairs, each counted both ways."""
    counts = [np.unique(column, return_counts=True)[1] for column in columns]
    spreads = np.sqrt([each.sum() ** 2 - each @ each for each in counts])
    return np.nan_to_num(correlation.kendall(columns, split)) * np.outer(spreads[:split], spreads[split:])


COVARIANCES = {"pearson": _covariances, "kendall": _sign_covariances, "spearman": _rank_covariances}


def _pair_by_pair(x: Value, y: Value | None, use: str, method: str, scaled: bool) -> Vector:
    use = choose("use", use, USES)
    methods = correlation.METHODS if scaled else COVARIANCES
    method = choose("method", method, list(methods))
    left = columns_of("x", x)
    if y is None and left.is_vector:
        raise ArgumentError("supply both x and y, or a matrix or data frame as x")
    right = left if y is None else columns_of("y", y)
    if not left.cells or not right.cells:
        raise DataError("there are no columns to correlate")
    split = None if y is None else len(left.cells)
    columns = left.cells if y is None else left.cells + right.cells
    titles = left.titles if y is None else left.titles + right.titles
    check_lengths(columns, "x", "y")
    if method in ("winsorized", "adjusted"):
        for title, column in zip(titles, columns, strict=True):
            if np.isinf(column).any():
                raise DataError(f"{title} is infinite at position {np.isinf(column).argmax() + 1}")
    matrix = _over_rows_used(methods[method], columns, titles, split, use, scaled)
    if left.is_vector and right.is_vector:
        return doubles(matrix)
    return new_array(matrix, "double", (left.labels, right.labels))


def _over_rows_used(
    method: correlation.Correlation,
    columns: list[np.ndarray],
    titles: list[str],
    split: int | None,
    use: str,
    scaled: bool,
) -> np.ndarray:
    gaps = np.array(list(map(has_nan, columns)))
    if use == "all.obs" and gaps.any():
        raise DataError(f"{titles[gaps.argmax()]} has missing values, which use='all.obs' does not allow")
    if use in ("complete.obs", "na.or.complete") and gaps.any():
        complete = ~np.any([np.isnan(columns[j]) for j in np.flatnonzero(gaps)], axis=0)
        columns = [column[complete] for column in columns]
        gaps[:] = False
    n = len(columns[0])
    is_pairwise = use == "pairwise.complete.obs"
    if n == 0 and use not in ("everything", "na.or.complete"):
        raise DataError("there are no complete rows to correlate")
    if n < 2:
        return np.full((len(columns[:split]), len(columns[split:])), np.nan)
    if is_pairwise and gaps.any():
        matrix = correlation.pairwise(method, columns, split)
    else:
        matrix = method(
            [np.zeros(n) if gap else column for column, gap in zip(columns, gaps, strict=True)], split
        )
        matrix[gaps[:split, None] | gaps[split:]] = np.nan
    if scaled and np.isnan(matrix).any():
        warn_of_constants(titles, columns)
    if scaled and split is None:
        np.fill_diagonal(matrix, np.where(is_pairwise & np.isnan(matrix.diagonal()), np.nan, 1))
    return matrix


@builtin("cor", rows="summary")
def cor(x: Value, y: Value | None = None, use: str = "everything", method: str = "pearson") -> Vector:
    return _pair_by_pair(x, y, use, method, scaled=True)


@builtin("cov", rows="summary")
def cov(x: Value, y: Value | None = None, use: str = "everything", method: str = "pearson") -> Vector:
    return _pair_by_pair(x, y, use, method, scaled=False)


@builtin("var", rows="summary")
def var(x: Value, y: Value | None = None, na_rm: bool = False, use: str | None = None) -> Vector:
    if y is None and len(dim_of(x) or ()) < 2:
        if use is None:
            return doubles(variance(present(numeric_cells(x), na_rm)))
        y = x
    return cov(x, y, use or ("na.or.complete" if na_rm else "everything"))


@builtin("cov.wt")
def weighted_covariance(
    x: Value, wt: Vector | None = None, cor: bool = False, center: Vector = TRUE, method: str = "unbiased"
) -> List:
    cells, (_, labels) = number_grid(x)
    weights = np.ones(len(cells)) if wt is None else numeric_cells(wt)
    if (
        not np.isfinite(cells).all()
        or len(weights) != len(cells)
        or not (weights >= 0).all()
        or not weights.any()
    ):
        raise DataError("cov.wt() needs finite values, and for each row a weight that is not negative")
    weights = weights / weights.sum()
    if center.typeof == "logical":
        center = (
            doubles(weights @ cells, {} if labels is None else {"names": labels}) if center else doubles(0)
        )
    elif len(center) != cells.shape[1]:
        raise ArgumentError(f"in cov.wt(), center needs a value for each of the {cells.shape[1]} columns")
    centred = (cells - numeric_cells(center)) * np.sqrt(weights)[:, None]
    share = 1 - weights @ weights if choose("method", method, ["unbiased", "ML"]) == "unbiased" else 1
    spread = new_array(centred.T @ centred / share, "double", (labels, labels))
    parts = {"cov": spread, "center": center, "n.obs": integers(len(cells))}
    if wt is not None:
        parts["wt"] = doubles(weights)
    if cor:
        parts["cor"] = cov2cor(spread)
    return new_list(parts.values(), parts)


@builtin("cov2cor")
def cov2cor(V: Vector) -> Vector:
    cells, labels = number_grid(V)
    if cells.shape[0] != cells.shape[1]:
        raise DataError("cov2cor() takes a square matrix")
    if not (cells.diagonal() > 0).all():
        warn("a variance is not positive, so some correlations are undefined")
    factors = np.sqrt(1 / cells.diagonal())
    result = factors[:, None] * cells * factors
    np.fill_diagonal(result, 1)
    return new_array(result, "double", labels)


@builtin("mahalanobis")
def mahalanobis(x: Value, center: Vector, cov: Value, inverted: bool = False) -> Vector:
    rows, labels = number_grid(x)
    if dim_of(x) is None:
        rows = rows.T
        labels = (None, None)
    spread = number_grid(cov)[0]
    if spread.shape != (rows.shape[1],) * 2 or len(center) not in (1, rows.shape[1]):
        raise DataError(f"in mahalanobis(), center and cov must match the {rows.shape[1]} columns of x")
    centred = rows - numeric_cells(center)
    weighted = centred @ (spread if inverted else solved(spread, np.eye(len(spread))))
    return doubles(
        np.einsum("ij,ij->i", weighted, centred), {} if labels[0] is None else {"names": labels[0]}
    )


@builtin("scale")
def scale(x: Value, center: Vector = TRUE, scale: Vector = TRUE) -> Vector:
    cells, labels = number_grid(x)
    missing = np.isnan(cells)
    has_gaps = missing.any()
    counts = len(cells) - missing.sum(axis=0) if has_gaps else len(cells)
    used: dict[str, Vector] = {}

    def sums(values: np.ndarray) -> np.ndarray:
        return total(np.where(missing, 0, values) if has_gaps else values, 0)

    def learned(estimates: np.ndarray) -> Vector:
        return doubles(estimates, {} if labels[1] is None else {"names": label_texts(labels[1])})

    for name, setting in (("center", center), ("scale", scale)):
        if setting.typeof != "logical":
            if len(numeric_cells(setting)) != cells.shape[1]:
                raise ArgumentError(
                    f"in scale(), {name} needs a value for each of the {cells.shape[1]} columns"
                )
        elif not setting:
            continue
        elif name == "center":
            setting = learned(sums(cells) / counts)
        else:
            setting = learned(np.sqrt(sums(cells * cells) / np.maximum(counts - 1, 1)))
        used[f"scaled:{name}"] = setting
        cells = computed(np.subtract if name == "center" else np.divide, cells, setting.cells)
    return with_attrs(new_array(cells, "double", labels), used)
