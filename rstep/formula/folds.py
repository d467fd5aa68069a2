"""Ways to split rows into training and held-out sets."""

import math
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from rstep.arguments import whole_number
from rstep.base.factors import Factor
from rstep.base.random import stream
from rstep.base.types import VectorLike
from rstep.errors import ArgumentError, DataError
from rstep.formula.frame import ModelFrame
from rstep.formula.rows import check_row_labels, is_among
from rstep.formula.values import from_python, is_logical, numbers

MAX_HELD_OUT = 20_000_000
DEFAULT_FOLDS = 10


@runtime_checkable
class Splitter(Protocol):
    """What scikit-learn's KFold, TimeSeriesSplit and their like offer."""

    def split(self, X: np.ndarray, y: np.ndarray) -> Iterable[tuple[np.ndarray, np.ndarray]]: ...

    def get_n_splits(self) -> int: ...


# A label for each row, a splitter, or the pairs of training and held-out positions that a splitter yields.
Folds = VectorLike | Splitter | Iterable[tuple[VectorLike, VectorLike]]


@dataclass(frozen=True, eq=False)
class Splits:
    """Each row of each array in `batches` holds the positions, in the model frame, of one held-out set.

    `training` has each set's training positions, where those are not all the other rows. `again` has the
    arguments of `make_splits` that split other rows in the same way.
    """

    name: str
    batches: list[np.ndarray]
    training: list[np.ndarray] | None = None
    again: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    @cached_property
    def rows(self) -> np.ndarray:
        """All the held-out positions, set after set."""
        return np.concatenate([batch.ravel() for batch in self.batches])

    def sets(self) -> Iterator[np.ndarray]:
        return chain.from_iterable(self.batches)

    def masks(self, count: int) -> Iterator[np.ndarray]:
        """For each set, the rows that a fit may not see."""
        return (self.mask(number, held_out, count) for number, held_out in enumerate(self.sets()))

    def mask(self, number: int, held_out: np.ndarray, count: int) -> np.ndarray:
        """One of the `masks`, for the set `held_out` at this place among the sets."""
        mask = np.full(count, self.training is not None)
        mask[held_out] = True
        if self.training is not None:
            mask[self.training[number]] = False
        return mask

    def redone(self, frame: ModelFrame) -> "Splits":
        """Folds of the same kind for a fold or a sample of the rows, without drawing from R's stream."""
        if "K" in self.again:
            return _random_folds(frame, keep_copies_together=True, **self.again)
        if "labels" in self.again:
            return _labelled_folds(frame, self.again["labels"][in_data(frame)])
        return make_splits(frame, **self.again)


def make_splits(
    frame: ModelFrame,
    K: int | None = None,
    repeats: int | None = None,
    m: int | None = None,
    folds: Folds | None = None,
    holdout: VectorLike | None = None,
    seed: int | None = None,
) -> Splits:
    """Leave-one-out unless one of K, m, folds and holdout is given. Rows of weight zero take no part."""
    ways = {"K": K, "m": m, "folds": folds, "holdout": holdout}
    given = [name for name, value in ways.items() if value is not None]
    if len(given) > 1:
        raise ArgumentError(f"give only one of K, m, folds and holdout, not {' and '.join(given)}")
    usable = _usable(frame)
    count = len(usable)
    if isinstance(holdout, float):
        if not 0 < holdout < 1:
            raise ArgumentError(f"as a share of the rows, holdout lies between 0 and 1, not {holdout}")
        m = min(max(1, round(holdout * count)), count)
        repeats = repeats or 1
    if K is None and (m is None or repeats is None) and (seed is not None or repeats is not None):
        raise ArgumentError("seed and repeats apply only to random splits: give K, or m with repeats")
    times = whole_number("repeats", 1 if repeats is None else repeats, 1, max(1, MAX_HELD_OUT // count))
    if K is not None:
        return _random_folds(frame, whole_number("K", K, 2, count), times, seed)
    if isinstance(folds, Splitter):
        return _splitter_folds(frame, folds)
    if isinstance(folds, Iterator) or (isinstance(folds, list | tuple) and folds and _is_pair(folds[0])):
        return _paired_folds(frame, list(folds))
    if np.isscalar(folds):
        raise ArgumentError(
            'folds takes a label for each row, such as data["group"]; for a number of folds, give K'
        )
    if folds is not None:
        return _labelled_folds(frame, _for_rows(frame, folds, "folds"))
    if m is None and holdout is not None:
        held = usable[_held_out_mask(frame, holdout)[usable]]
        if not 0 < len(held) < count:
            raise DataError(
                f"holdout leaves {len(held)} of {count} rows out; it must leave some, but not all"
            )
        return Splits(f"hold-out set of {len(held):,} rows", [held[None]])
    size = whole_number("m", 1 if m is None else m, 1, count - 1)
    name = "leave-one-out" if size == 1 else f"leave-{size}-out"
    if repeats is not None:
        draws = stream(seed)
        sets = np.array([draws.indices(count, size) for _ in range(times)])
        return Splits(f"{name}, {times} random {'sets' if times > 1 else 'set'}", [usable[sets]])
    if size == 1:
        return Splits(name, [usable[:, None]])
    if min(size, count - size) > 30 or math.comb(count, size) * size > MAX_HELD_OUT:
        raise ArgumentError(
            f"there are too many ways to leave {size} of {count:,} rows out; pass repeats= to sample them"
        )
    return Splits(name, [usable[np.fromiter(combinations(range(count), size), (np.intp, size))]])


def default_folds(frame: ModelFrame) -> int:
    return min(DEFAULT_FOLDS, len(_usable(frame)))


def _usable(frame: ModelFrame) -> np.ndarray:
    return np.arange(len(frame)) if frame.weights is None else np.flatnonzero(frame.weights)


def in_data(frame: ModelFrame) -> np.ndarray:
    """Each row's position in the data."""
    return np.arange(len(frame)) if frame.rows.positions is None else frame.rows.positions


def _random_folds(
    frame: ModelFrame, K: int, repeats: int, seed: int | None, keep_copies_together: bool = False
) -> Splits:
    """The folds of R's sample(rep(1:K, length.out = n)). A row must not be predicted from its own copy."""
    usable = _usable(frame)
    units = pd.factorize(in_data(frame)[usable])[0] if keep_copies_together else np.arange(len(usable))
    draws = stream(seed)
    orders = [draws.permutation(int(units.max()) + 1) for _ in range(repeats)]
    batches = [batch for order in orders for batch in _by_fold(usable, order[units] % K)]
    again = {
        "K": K,
        "repeats": repeats,
        "seed": zlib.crc32(orders[0].tobytes()) // 2 if seed is None else seed,
    }
    return Splits(f"{K}-fold, {repeats} repeats" if repeats > 1 else f"{K}-fold", batches, again=again)


def _labelled_folds(frame: ModelFrame, labels: np.ndarray) -> Splits:
    usable = _usable(frame)
    codes, names = pd.factorize(labels[usable], sort=True)
    if len(names) < 2 or codes.min() < 0:
        raise DataError("folds needs at least two different labels, and none missing")
    for_data = np.zeros(len(frame.rows.labels), dtype=np.intp)
    for_data[in_data(frame)[usable]] = codes
    return Splits(f"{len(names)} given folds", _by_fold(usable, codes), again={"labels": for_data})


def _is_pair(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and np.ndim(item[0]) == 1


def _splitter_folds(frame: ModelFrame, splitter: Splitter) -> Splits:
    usable = _usable(frame)
    response = frame.variables[frame.terms.response or ""]
    y = response.codes if isinstance(response, Factor) else numbers(response)
    try:
        pairs = [(usable[fit], usable[test]) for fit, test in splitter.split(usable[:, None], y[usable])]
    except ValueError as error:
        raise ArgumentError(
            f"{type(splitter).__name__} cannot split these rows: {error} "
            "If it needs groups, pass folds=splitter.split(data, groups=...)"
        ) from error
    return _from_pairs(frame, type(splitter).__name__, pairs, {"folds": splitter})


def _paired_folds(frame: ModelFrame, given: list[Any]) -> Splits:
    """Positions count the data's rows from 0, as a splitter's do; rows that the model does not use are ignored."""
    count = len(frame.rows.labels)
    if not all(map(_is_pair, given)):
        raise ArgumentError(
            "folds takes a label for each row, a splitter, or pairs of training and test rows"
        )
    usable = _usable(frame)
    places = in_data(frame)[usable]

    def own(positions: VectorLike) -> np.ndarray:
        values = np.asarray(positions)
        if values.dtype.kind not in "iu" or not ((values >= 0) & (values < count)).all():
            raise ArgumentError(f"the pairs in folds hold positions from 0 to {count - 1:,}")
        return usable[np.isin(places, values)]

    pairs = [(own(fit), own(test)) for fit, test in given]
    _refuse_pairs_of_fewer_rows(frame, given)
    return _from_pairs(frame, "given pairs", pairs, {"folds": given})


def _refuse_pairs_of_fewer_rows(frame: ModelFrame, given: list[Any]) -> None:
    """Pairs that end early were made on a shorter frame if they test all its rows, or it has the model's length."""
    span = 1 + max((int(np.max(part, initial=0)) for pair in given for part in pair), default=-1)
    if not 0 < span <= in_data(frame).max():
        return
    if span == len(frame) or len(np.unique(np.concatenate([test for _, test in given]))) == span:
        raise DataError(
            f"the pairs in folds split {span:,} rows, but their positions must count all {len(frame.rows.labels):,} "
            "rows of the data; split the data before dropna(), or fit the model on the frame that you split"
        )


def _from_pairs(
    frame: ModelFrame, name: str, pairs: list[tuple[np.ndarray, np.ndarray]], again: dict[str, Any]
) -> Splits:
    pairs = [(fit, test) for fit, test in pairs if len(fit) and len(test)]
    if not pairs:
        raise DataError("folds has no split with both training and test rows")
    if any(np.isin(test, fit).any() for fit, test in pairs):
        raise DataError("in folds, a row is both a training row and a test row of one split")
    count = len(_usable(frame))
    uses_all = all(len(np.unique(fit)) + len(test) == count for fit, test in pairs)
    training = None if uses_all else [fit for fit, _ in pairs]
    return Splits(f"{name}, {len(pairs)} splits", [test[None] for _, test in pairs], training, again)


def _by_fold(usable: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    sizes = np.bincount(codes)
    ordered = usable[np.argsort(codes, kind="stable")]
    starts = np.cumsum(sizes) - sizes
    return [ordered[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]


def _for_rows(frame: ModelFrame, values: object, name: str) -> np.ndarray:
    """`values`, given for the model's rows or for all of the data's, on the model's rows."""
    rows = frame.rows
    if isinstance(values, pd.Series) and values.index.is_unique and is_among(rows.index, values.index).all():
        return values.loc[rows.index].to_numpy()
    if isinstance(values, list | tuple) and any(np.ndim(each) for each in values[:1]):
        raise ArgumentError(f"{name} takes one value for each row, not lists of rows")
    array = np.asarray(values)
    if array.shape == (len(frame),):
        return array
    if array.shape != (len(rows.labels),):
        raise DataError(f"{name} needs one value for each of the {len(frame):,} rows, but has {array.size:,}")
    return array[rows.positions]


def _held_out_mask(frame: ModelFrame, holdout: VectorLike) -> np.ndarray:
    if isinstance(holdout, pd.Index):
        check_row_labels("holdout", holdout, frame.rows.labels)
        return is_among(frame.rows.index, holdout)
    if not is_logical(from_python(holdout)):
        raise ArgumentError(
            "holdout takes a mask, a pandas Index of row labels, a share of the rows or a data frame"
        )
    return numbers(from_python(_for_rows(frame, holdout, "holdout"))) == 1
