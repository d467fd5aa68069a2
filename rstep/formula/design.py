"""The design matrix: how each term is coded, and its columns, made a slab of rows at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from rstep.base.factors import Factor
from rstep.errors import FormulaError, warn
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Term
from rstep.formula.values import Matrix, check_cells
from rstep.numerics.slabs import SlabMatrix

MAX_COLUMNS = 10_000
MAX_DESIGN_CELLS = 2_000_000_000


class Block(NamedTuple):
    """A term's columns. Its factors have contrasts, except those in `dummies`, which get every level."""

    term: Term
    dummies: frozenset[str] = frozenset()


INTERCEPT = Block(())


def code_terms(
    terms: Sequence[Term], intercept: bool, factors: Collection[str], as_r: bool = False
) -> list[Block]:
    """A factor gets contrasts where the rest of its term is spanned by an earlier term.

    R takes any earlier term that holds the rest; that spans it only if the extra variables are factors.
    """
    blocks = [INTERCEPT] if intercept else []
    if not factors:
        return [*blocks, *map(Block, terms)]
    earlier: dict[str, list[frozenset[str]]] = defaultdict(list)
    needs_constant = not intercept

    def is_spanned(margin: frozenset[str]) -> bool:
        return not margin or any(
            margin <= other and (as_r or all(label in factors for label in other - margin))
            for other in earlier[min(margin)]
        )

    for term in terms:
        members = frozenset(term)
        own = [label for label in term if label in factors]
        dummies = {label for label in own if not is_spanned(members - {label})}
        if own and needs_constant:
            dummies.add(own[0])
            needs_constant = False
        blocks.append(Block(term, frozenset(dummies)))
        for label in term:
            earlier[label].append(members)
    return blocks


class Design(SlabMatrix):
    """Block i has the columns from `starts[i]` to `starts[i + 1]`."""

    max_columns = MAX_COLUMNS
    max_cells = MAX_DESIGN_CELLS

    def __init__(self, frame: ModelFrame, blocks: Sequence[Block]) -> None:
        self.frame = frame
        self.blocks = tuple(blocks)
        widths = list(map(self._width, blocks))
        self.starts = [0, *accumulate(widths)]
        self.height = len(frame)
        self.width = self.starts[-1]
        self.has_intercept = self.blocks[:1] == (INTERCEPT,)
        if self.width > self.max_columns:
            widest = ":".join(blocks[widths.index(max(widths))].term)
            cause = f", {max(widths):,} of them for {widest}" if max(widths) > 1 else ""
            raise FormulaError(
                f"the model would have {self.width:,} columns{cause}; the limit is {self.max_columns:,}"
            )
        check_cells(self.height, self.width, self.max_cells)

    def _suffixes(self, label: str, block: Block) -> Sequence[str]:
        value = self.frame.variables[label]
        if isinstance(value, Factor):
            contrasts = self.frame.contrasts[label]
            return (
                value.levels if label in block.dummies else contrasts.names if contrasts else value.levels[1:]
            )
        return value.names if isinstance(value, Matrix) and len(value.names) > 1 else ("",)

    def _width(self, block: Block) -> int:
        width = 1
        for label in block.term:
            if type(self.frame.variables[label]) is not np.ndarray:
                width *= len(self._suffixes(label, block))
        return width

    def shape_of(self, block: Block) -> list[int]:
        """How many columns each variable of the term has. The first varies fastest."""
        return [len(self._suffixes(label, block)) for label in block.term]

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = []
        for block, start, stop in zip(self.blocks, self.starts, self.starts[1:], strict=False):
            if stop - start == 1 and self.frame.contrasts.keys().isdisjoint(block.term):
                names.append(":".join(block.term) or "(Intercept)")
                continue
            parts = [[label + suffix for suffix in self._suffixes(label, block)] for label in block.term]
            # The first variable varies fastest.
            names += [":".join(each[::-1]) for each in product(*parts[::-1])]
        return tuple(names)

    @property
    def index(self) -> pd.Index:
        """The columns' names as pandas' labels."""
        return pd.Index(self.names)

    @cached_property
    def assign(self) -> np.ndarray:
        """For each column, its term's number from 1; the intercept has 0."""
        return np.repeat(np.arange(len(self.blocks)) + (not self.has_intercept), np.diff(self.starts))

    def columns_of(self, block: int) -> range:
        return range(self.starts[block], self.starts[block + 1])

    def term_columns(self) -> dict[str, range]:
        """The columns of each term but the intercept, by its label."""
        return {":".join(b.term): self.columns_of(i) for i, b in enumerate(self.blocks) if b.term}

    def locate(self, blocks: Iterable[Block]) -> list[int] | None:
        """The columns of `blocks`, if this design has them all."""
        known = {block: i for i, block in enumerate(self.blocks)}
        places = [known.get(block, -1) for block in blocks]
        return None if -1 in places else [column for i in places for column in self.columns_of(i)]

    def _coded(self, label: str, block: Block, rows: slice | np.ndarray) -> np.ndarray:
        value = self.frame.variables[label]
        if isinstance(value, np.ndarray):
            return value[None, rows]
        if isinstance(value, Matrix):
            return value.values[rows].T
        contrasts = self.frame.contrasts[label]
        if contrasts is None or label in block.dummies:
            return value.codes[rows] == np.arange(label not in block.dummies, len(value.levels))[:, None]
        return contrasts.values.T[:, value.codes[rows]]

    def fill(self, out: np.ndarray, rows: slice | np.ndarray) -> None:
        for block, start, stop in zip(self.blocks, self.starts, self.starts[1:], strict=False):
            columns = self._coded(block.term[0], block, rows) if block.term else 1.0
            for label in block.term[1:]:
                columns = (self._coded(label, block, rows)[:, None, :] * columns).reshape(-1, out.shape[1])
            out[start:stop] = columns


def build_design(frame: ModelFrame, quiet: bool = False) -> Design:
    """The design of the frame's terms."""
    terms = frame.terms
    blocks = code_terms(terms.terms, terms.intercept, frame.contrasts)
    if frame.contrasts and not quiet and any(block.dummies for block in blocks):
        for ours, theirs in zip(
            blocks, code_terms(terms.terms, terms.intercept, frame.contrasts, as_r=True), strict=True
        ):
            if ours != theirs:
                warn(
                    f"{':'.join(ours.term)} gets a column for every level of {min(ours.dummies - theirs.dummies)}. "
                    "R would leave one out although no other term covers it, and so fit a smaller model"
                )
                break
    return Design(frame, blocks)
