"""The samples that a test is given: as vectors, as values and their groups, or as a formula on data."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from rstep.base.alignment import refuse_reordered, row_labels, unlabelled
from rstep.base.coercion import to_factor
from rstep.base.factors import Factor
from rstep.base.functions.common import present
from rstep.base.types import DataLike, InData
from rstep.base.values import has_nan
from rstep.errors import ArgumentError, DataError, FormulaError
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Formula
from rstep.formula.values import categories
from rstep.inference.htest import sample_of
from rstep.language.caller import argument_texts
from rstep.models.call import record_model
from rstep.models.inputs import FormulaLike, NaAction


class Groups(NamedTuple):
    """Samples without missing values, their levels if they came from a factor, and the text of the `data:` line."""

    samples: list[np.ndarray]
    levels: list[str]
    named: str


def squares_about(centre: float, sample: np.ndarray) -> float:
    gaps = sample - centre
    gaps *= gaps
    return float(np.add.reduce(gaps))


def moments(samples: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's size, its mean, and the sum of squares about that."""
    means = [np.add.reduce(each) / len(each) for each in samples]
    squares = list(map(squares_about, means, samples))
    return np.array(list(map(len, samples)), float), np.array(means), np.array(squares)


def complete_pairs(x: object, y: object) -> tuple[np.ndarray, np.ndarray]:
    """The complete pairs, matched by position."""
    first = sample_of("x", x)
    second = sample_of("y", y)
    if len(first) != len(second):
        raise DataError(f"lengths differ: x has {len(first):,} values, but y has {len(second):,}")
    refuse_reordered("y", y, row_labels(x), "x")
    if not (has_nan(first) or has_nan(second)):
        return first, second
    complete = ~(np.isnan(first) | np.isnan(second))
    return first[complete], second[complete]


def formula_frame(
    function: str,
    x: object,
    y: object,
    formula: FormulaLike | None,
    data: DataLike | None,
    subset: InData | None,
    na_action: NaAction | None,
) -> ModelFrame | None:
    """The model frame if there is a formula, after which R takes the data."""
    if formula is None and not isinstance(x, str | Formula):
        if data is not None or subset is not None or na_action is not None:
            raise ArgumentError("data, subset and na_action go with a formula")
        return None
    tables = [each for each in (y, data, None if formula is None else x) if each is not None]
    if len(tables) > 1:
        raise ArgumentError("a formula takes data, and no y")
    table = tables[0] if tables else None
    return record_model(function, formula or x, data=table, subset=subset, na_action=na_action)[1]


def factor_beside(name: str, given: object, other: object, count: int) -> Factor:
    """A grouping variable, which pairs off with the `count` values of `other`."""
    refuse_reordered(name, given, row_labels(other), "the values")
    factor = to_factor(unlabelled(name, given))
    if len(factor.codes) != count:
        raise DataError(f"lengths differ: there are {count:,} values, but {name} has {len(factor.codes):,}")
    return factor


def split_by(values: np.ndarray, codes: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The known values of each code in use, and those codes. A negative code is missing."""
    kept = (codes >= 0) & ~np.isnan(values)
    if not kept.all():
        values = values[kept]
        codes = codes[kept]
    sizes = np.bincount(codes)
    # Narrow codes are sorted in linear time.
    ordered = values[codes.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")]
    used = sizes.nonzero()[0]
    return [ordered[start:end] for start, end in pairwise([0, *sizes[used].cumsum().tolist()])], used


def _by_factor(values: np.ndarray, factor: Factor, named: str) -> Groups:
    samples, used = split_by(values, factor.codes)
    return Groups(samples, [factor.levels[code] for code in used], named)


def _by_term(function: str, frame: ModelFrame, joint: str = " by ") -> Groups:
    terms = frame.terms.terms
    if len(terms) != 1 or len(terms[0]) > 1:
        name = function.replace(".", "_")
        raise FormulaError(f'{name}() takes one grouping variable, as in "y ~ group"')
    (label,) = terms[0]
    return _by_factor(
        frame.response, categories(frame.variables[label]), f"{frame.terms.response}{joint}{label}"
    )


def one_or_two(
    function: str,
    x: object,
    y: object,
    paired: bool,
    formula: FormulaLike | None,
    data: DataLike | None,
    subset: InData | None,
    na_action: NaAction | None,
) -> Groups:
    """One sample, two, or the differences of pairs."""
    frame = formula_frame(function, x, y, formula, data, subset, na_action)
    if paired and (y is None or frame is not None):
        raise ArgumentError("paired=True takes the two samples as x and y")
    if frame is None:
        given = {"x": x} if y is None else {"x": x, "y": y}
        samples = (
            [np.subtract(*complete_pairs(x, y))]
            if paired
            else [present(sample_of(*each)) for each in given.items()]
        )
        return Groups(samples, [], " and ".join(argument_texts(function.replace(".", "_"), **given).values()))
    if not frame.terms.terms:
        return Groups([frame.response], [], str(frame.terms.response))
    groups = _by_term(function, frame)
    if len(groups.levels) != 2:
        raise DataError(
            f"{frame.terms.term_labels[0]} must have exactly 2 levels, but has {len(groups.levels):,}"
        )
    return groups


def several(
    function: str,
    x: object,
    g: object,
    formula: FormulaLike | None = None,
    data: DataLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    joint: str = " by ",
) -> Groups:
    """Two or more samples: from a formula, from values `x` and groups `g`, or from a list or frame of samples."""
    frame = formula_frame(function, x, g, formula, data, subset, na_action)
    name = function.replace(".", "_")
    if frame is not None:
        groups = _by_term(function, frame, joint)
    elif g is not None:
        values = sample_of("x", x)
        named = " and ".join(argument_texts(name, x=x, g=g).values())
        groups = _by_factor(values, factor_beside("g", g, x, len(values)), named)
    elif isinstance(x, Mapping | pd.DataFrame) or (isinstance(x, Sequence) and all(map(np.ndim, x))):
        parts = dict(enumerate(x, start=1)) if isinstance(x, Sequence) else x
        samples = [present(sample_of("x", each)) for _, each in parts.items()]
        groups = Groups(samples, list(map(str, parts)), argument_texts(name, x=x)["x"])
    else:
        raise ArgumentError(f"{name}() takes a formula, values and their groups, or a list of samples")
    if len(groups.samples) < 2 or not all(map(len, groups.samples)):
        raise DataError(f"{name}() needs at least two groups, each with some values")
    return groups
