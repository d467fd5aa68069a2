"""The design of a scope that is too wide to make whole. A term's columns are made while it is a candidate."""

import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import numpy as np
import pandas as pd

from rstep.base.factors import Factor
from rstep.errors import DataError
from rstep.formula.design import Design
from rstep.formula.values import Matrix
from rstep.numerics.least_squares import refuse_huge
from rstep.numerics.partial_triangle import Basis, Group

SMALLEST = 1e-140

Columns = Sequence[int]


class WideDesign(Design):
    """Only numbers the columns; `part_of` makes them."""

    max_columns = 2_000_000
    max_cells = sys.maxsize

    def variable_cells(self) -> list[np.ndarray]:
        """What the columns are made from: rows that agree in these agree in the design."""
        values = (self.frame.variables[label] for label in set().union(*(b.term for b in self.blocks)))
        return [
            v.codes if isinstance(v, Factor) else v.values if isinstance(v, Matrix) else v for v in values
        ]


def part_of(design: Design, columns: Columns) -> Design:
    """The design of these columns, which are whole blocks."""
    blocks = []
    done = 0
    while done < len(columns):
        block = bisect_right(design.starts, columns[done]) - 1
        blocks.append(design.blocks[block])
        done += design.starts[block + 1] - design.starts[block]
    return Design(design.frame, blocks)


def cells_of(design: Design, rows: np.ndarray | None = None) -> np.ndarray:
    """The design's matrix, or some of its rows, if their squares can be summed."""
    cells = np.empty((design.width, design.height if rows is None else len(rows)))
    design.fill(cells, slice(None) if rows is None else rows)
    refuse_extremes(design, cells.T)
    return cells.T


def refuse_extremes(design: Design, columns: np.ndarray) -> None:
    """`columns` are those of the design or of its triangle, and perhaps the response."""
    sizes = np.maximum(columns.max(axis=0, initial=0), -columns.min(axis=0, initial=0))
    refuse_huge(sizes)
    if sizes.min(initial=1) < SMALLEST and len(tiny := np.flatnonzero((sizes > 0) & (sizes < SMALLEST))):
        name = (*design.names, design.frame.terms.response)[tiny[0]]
        raise DataError(f"{name} holds numbers below {SMALLEST:g}, whose squares vanish; rescale it")


class Residualizer:
    """Sets candidates beside one model, the regression of `target` on these `columns` of the design."""

    def __init__(
        self, design: Design, columns: Columns, target: np.ndarray, weights: np.ndarray | None
    ) -> None:
        self.design = design
        self.columns = list(columns)
        own = part_of(design, columns)
        cells = np.empty((own.width + 1, own.height))
        own.fill(cells, slice(None))
        cells[-1] = target
        refuse_extremes(own, cells.T)
        self.basis = Basis(cells.T, weights)

    def factor(self, adds: Sequence[Columns]) -> np.ndarray:
        """As `Scorer.factor`."""
        return self.basis.beside(self._parts(adds))

    def _parts(self, adds: Sequence[Columns]) -> Iterator[np.ndarray]:
        for are_single, run in groupby(filter(len, adds), lambda group: len(group) == 1):
            if are_single:
                yield self.basis.singles(cells_of(part_of(self.design, list(chain(*run)))))
            else:
                yield from (self.basis.group(_group(part_of(self.design, group))) for group in run)


def _group(design: Design) -> Group:
    """Columns that are made of factors alone have one pattern for each combination of levels that occurs."""
    codes = np.zeros(design.height, dtype=np.int64)
    for label in dict.fromkeys(chain(*(block.term for block in design.blocks))):
        value = design.frame.variables[label]
        if not isinstance(value, Factor):
            return Group(cells_of(design), np.arange(design.height))
        codes = codes * len(value.levels) + value.codes
    codes, combinations = pd.factorize(codes)
    examples = np.empty(len(combinations), dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    return Group(cells_of(design, examples), codes)
