"""Tests of every pair of groups, and p-values adjusted for their number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, abbreviable_beside, choose, whole_number
from rstep.base.distributions.law import Shaped
from rstep.base.types import MatrixLike, VectorLike
from rstep.display.numbers import nan_as_na
from rstep.display.options import settings as options
from rstep.display.p_values import format_p_values
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, DataError
from rstep.inference.groups import (
    Groups,
    moments,
    several,
)
from rstep.inference.htest import (
    SIDES,
    number_columns,
    sample_of,
    sided,
)
from rstep.inference.ranks import wilcox_test
from rstep.inference.samples import t_test
from rstep.models.components import Components

METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def _adjusted_in_order(p: np.ndarray, method: str, count: int) -> np.ndarray:
    """`p` are the smallest of `count` p-values, in increasing order. The others count as 1."""
    places = np.arange(1, len(p) + 1)
    if method in ("none", "bonferroni"):
        return p if method == "none" else p * count
    if method == "hommel":
        from statsmodels.stats.multitest import multipletests

        return multipletests(np.pad(p, (0, count - len(p)), constant_values=1), method="hommel")[1][: len(p)]
    scaled = p * (count - places + 1 if method in ("holm", "hochberg") else count / places)
    if method == "holm":
        return np.maximum.accumulate(scaled)
    if method == "BY":
        scaled *= special.digamma(count + 1) + np.euler_gamma
    return np.minimum.accumulate(scaled[::-1])[::-1]


def _adjusted(p: np.ndarray, method: str, n: int | None = None) -> np.ndarray:
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    values = p.copy()
    if len(order):
        count = len(order) if n is None else whole_number("n", n, len(order))
        values[order] = np.minimum(_adjusted_in_order(p[order], method, count), 1)
    return values


@abbreviable
def p_adjust(p: MatrixLike, method: str = "holm", n: int | None = None) -> Shaped:
    """R's `p.adjust`: "holm", "hochberg", "hommel", "bonferroni", "BH" (or "fdr"), "BY" or "none".

    `n` is the number of tests, if there were more than `p` has.

    >>> from rstep import *
    >>> p_adjust([0.01, 0.02, 0.04]).tolist()
    [0.03, 0.04, 0.04]
    """
    cells = np.concatenate(number_columns("p", p))
    if ((cells < 0) | (cells > 1)).any():
        raise DataError("p-values must lie from 0 to 1")
    values = _adjusted(cells, choose("method", method, METHODS), n)
    if isinstance(p, pd.DataFrame):
        return pd.DataFrame(values.reshape(p.shape, order="F"), p.index, p.columns)
    return (
        pd.Series(values, p.index)
        if isinstance(p, pd.Series)
        else values.reshape(np.asarray(p).shape, order="F")[()]
    )


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseTests(Components):
    """`p_value` has the adjusted p-value of each group, in a row, against each earlier one."""

    method: str
    data_name: str
    p_value: pd.DataFrame
    p_adjust_method: str

    description = "a table of pairwise tests"
    components = ("method", "data_name", "p_value", "p_adjust_method")
    r_class = ("pairwise.htest",)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each pair, with broom's columns."""
        pairs = self.p_value.stack().dropna().rename_axis(["group1", "group2"])
        return pairs.rename("p.value").reset_index()

    def __repr__(self) -> str:
        cells = nan_as_na(self.p_value.to_numpy().ravel("F"))
        texts = format_p_values(cells, max(1, options.digits - 5))
        texts = ["-" if cell is None else text for cell, text in zip(cells, texts, strict=True)]
        size = len(self.p_value)
        columns = [texts[start : start + size] for start in range(0, size * size, size)]
        body = matrix_text(list(self.p_value.index), list(self.p_value), columns, left=range(size))
        return (
            f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n\n{body}\n\n"
            f"P value adjustment method: {self.p_adjust_method} "
        )


def _table(groups: Groups, compare: Callable[[int, int], float], adjustment: str) -> pd.DataFrame:
    size = len(groups.levels) - 1
    rows, columns = np.tril_indices(size)
    values = np.full((size, size), np.nan)
    found = np.array([compare(i + 1, j) for i, j in zip(rows.tolist(), columns.tolist(), strict=True)])
    values[rows, columns] = _adjusted(found, adjustment)
    return pd.DataFrame(values, pd.Index(groups.levels[1:]), pd.Index(groups.levels[:-1]))


def _groups(function: str, x: VectorLike, g: VectorLike, paired: bool) -> Groups:
    if paired and np.isnan(sample_of("x", x)).any():
        raise DataError("paired tests take the values of each group in order, so none may be missing")
    return several(function, x, g)


@abbreviable_beside("var_equal", "mu", closed=True)
def pairwise_t_test(
    x: VectorLike,
    g: VectorLike,
    p_adjust_method: str = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: str = "two.sided",
    **settings: Any,
) -> PairwiseTests:
    """R's `pairwise.t.test`: t tests of the values `x` between each two groups `g`, on one pooled SD by default.

    >>> from rstep import *
    >>> d = dataset("PlantGrowth")
    >>> pairwise_t_test(d["weight"], d["group"]).table["p.value"].round(3).tolist()
    [0.194, 0.175, 0.013]
    """
    adjustment = choose("p_adjust_method", p_adjust_method, METHODS)
    side = choose("alternative", alternative, list(SIDES))
    groups = _groups("pairwise.t.test", x, g, paired)
    samples = groups.samples
    is_pooled = not paired if pool_sd is None else pool_sd
    if is_pooled and (paired or settings):
        raise ArgumentError("paired, var_equal and mu go with pool_sd=False")
    sizes, means, squares = moments(samples)
    df = sizes.sum() - len(samples)
    within = squares.sum()
    if is_pooled and not within:
        raise DataError("the values do not vary within any group")

    def compare(i: int, j: int) -> float:
        if not is_pooled:
            return t_test(samples[i], samples[j], side, paired=paired, **settings).p_value
        ratio = (means[i] - means[j]) / math.sqrt(within / df * (1 / sizes[i] + 1 / sizes[j]))
        return sided(side, special.stdtr(df, ratio), special.stdtr(df, -ratio))

    method = "paired t tests" if paired else f"t tests with {'pooled' if is_pooled else 'non-pooled'} SD"
    return PairwiseTests(method, groups.named, _table(groups, compare, adjustment), adjustment)


@abbreviable_beside("alternative", "mu", "exact", "correct", closed=True)
def pairwise_wilcox_test(
    x: VectorLike, g: VectorLike, p_adjust_method: str = "holm", paired: bool = False, **settings: Any
) -> PairwiseTests:
    """R's `pairwise.wilcox.test`. Other arguments go to `wilcox_test`.

    >>> from rstep import *
    >>> d = dataset("PlantGrowth")
    >>> pairwise_wilcox_test(d["weight"], d["group"], exact=False).p_value.shape
    (2, 2)
    """
    adjustment = choose("p_adjust_method", p_adjust_method, METHODS)
    groups = _groups("pairwise.wilcox.test", x, g, paired)
    methods = []

    def compare(i: int, j: int) -> float:
        test = wilcox_test(groups.samples[i], groups.samples[j], paired=paired, **settings)
        methods.append(test.method)
        return test.p_value

    table = _table(groups, compare, adjustment)
    return PairwiseTests(methods[0], groups.named, table, adjustment)
