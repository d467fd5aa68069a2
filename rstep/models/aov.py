"""R's `aov`: a linear model that prints as an analysis of variance."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import abbreviable, abbreviable_beside
from rstep.base.types import DataLike
from rstep.display.numbers import Cell, format_number, format_numbers, zap_small
from rstep.display.options import report_digits, settings
from rstep.display.report import AnovaTable
from rstep.display.statistics import Columns, statistics_text
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, FormulaError, did_you_mean
from rstep.formula.design import Block
from rstep.generics import coef, summary, vcov
from rstep.language.caller import Caller
from rstep.language.syntax import is_call
from rstep.models.accessors import require
from rstep.models.call import record_call
from rstep.models.coefficients import Chosen, chosen_places
from rstep.models.fit import missingness_text
from rstep.models.inputs import Contrasts, FormulaLike
from rstep.models.linear import LinearFit
from rstep.numerics.least_squares import TOLERANCE, column_norms

LM_ARGUMENTS = ("subset", "weights", "na_action", "method", "model", "x", "y", "singular_ok", "offset", "tol")
# For each term, the numbers of its columns that make up each part.
Split = Mapping[str, Mapping[str, Chosen] | Sequence[Chosen]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AovFit(LinearFit):
    """Every function of an `lm` fit applies; `summary_lm` gives the regression summary."""

    description: ClassVar[str] = "an aov fit"
    r_class = ("aov", "lm")

    def __repr__(self) -> str:
        rows, columns = _sums_of_squares(self)
        squares = format_numbers(zap_small(columns["Sum Sq"], settings.digits))
        cells = list(zip(squares, format_numbers(columns["Df"]), strict=True))
        lines = ["Call:", f"   {self.call!r}", "", "Terms:"]
        lines += [matrix_text(["Sum of Squares", "Deg. of Freedom"], rows, cells), ""]
        if self.df_residual:
            lines.append(f"Residual standard error: {format_number(math.sqrt(self.dispersion))}")
        if self.rank > self.terms.intercept:
            if aliased := self.design.width - self.rank:
                lines.append(f"{aliased} out of {self.design.width} effects not estimable")
            upper = self.solution.upper
            # The columns are orthogonal if each keeps its whole length after the earlier ones.
            orthogonal = (column_norms(np.triu(upper, 1)) <= TOLERANCE * column_norms(upper)).all()
            lines.append(f"Estimated effects {'are balanced' if orthogonal else 'may be unbalanced'}")
        return "\n".join([*lines, missingness_text(self).strip("()")]).rstrip("\n")


def sequential_table(fit: LinearFit) -> tuple[list[str], dict[str, list[Cell]]]:
    """Each term's sum of squares after those before it. A wholly aliased term has no row."""
    owners = fit.design.assign[fit.solution.kept]
    size = len(fit.terms.terms) + 1
    df = np.bincount(owners, minlength=size)[1:]
    squares = np.bincount(owners, fit.solution.effects**2, size)[1:]
    rows = [label for label, count in zip(fit.terms.term_labels, df, strict=True) if count]
    squares = squares[df > 0]
    df = df[df > 0]
    with np.errstate(all="ignore"):
        ratios = squares / df / fit.dispersion
    return [*rows, "Residuals"], {
        "Df": [*df.tolist(), fit.df_residual],
        "Sum Sq": [*squares.tolist(), fit.deviance],
        "Mean Sq": [*(squares / df).tolist(), fit.dispersion],
        "F value": [*ratios.tolist(), None],
        "Pr(>F)": [*special.fdtrc(df, fit.df_residual, ratios).tolist(), None],
    }


def _sums_of_squares(fit: LinearFit) -> tuple[list[str], Columns]:
    rows, columns = sequential_table(fit)
    if fit.df_residual:
        return rows, columns
    return rows[:-1], {name: columns[name][:-1] for name in ("Df", "Sum Sq", "Mean Sq")}


@abbreviable_beside(*LM_ARGUMENTS, closed=True)
def aov(
    formula: FormulaLike | LinearFit,
    data: DataLike | None = None,
    projections: bool = False,
    qr: bool | None = None,
    contrasts: Contrasts | None = None,
    **fitting: object,
) -> AovFit:
    """R's `aov`, for a formula or an `lm` fit. Further arguments, such as `subset` and `weights`, are `lm`'s.

    >>> from rstep import *
    >>> summary(aov("weight ~ group", dataset("PlantGrowth")))["F value"].round(3).tolist()
    [4.846, nan]
    """
    if projections:
        raise ArgumentError("projections=True is not offered; model_tables() gives the effects")
    caller = Caller()
    if isinstance(formula, LinearFit) and data is None and contrasts is None and not fitting:
        known = caller.arguments("aov", {"formula": formula})["formula"].node
        shown = dict.fromkeys(formula.call.shown) | {"formula": known} if known else formula.call.shown
        call = replace(formula.call, function="aov", shown=shown)
        return AovFit.from_triangle(call, formula.design, formula.triangle)
    absent = {name: None for name in LM_ARGUMENTS if name not in fitting}
    call = record_call("aov", caller, formula, data=data, qr=qr, contrasts=contrasts, **fitting, **absent)
    if any(is_call(node, "Error") for node in call.terms().variables.values()):
        raise FormulaError("aov() has one error term, so it does not take Error() strata")
    return AovFit.from_frame(call, call.build_frame(caller))


class AovSummary(AnovaTable):
    """R's `summary.aov`. R keeps the table in a list of one, so `[0]` gives it too."""

    def __init__(self, rows: list[str], columns: Columns, remark: str) -> None:
        super().__init__("", rows, columns)
        self._remark = remark

    def __getitem__(self, key: object) -> Any:
        return self.table if isinstance(key, int) and key == 0 else super().__getitem__(key)

    def only_part(self) -> AnovaTable:
        """R's `summary(fit)[[1]]`, which prints with the digits of `anova`."""
        return AnovaTable("", self._rows, self._columns)

    def __repr__(self) -> str:
        rows = [str(row).ljust(len("(Intercept)")) for row in self._rows]
        columns = dict(self._columns)
        body = statistics_text(
            rows, columns, report_digits(), tests=["F value"], zapped=["Df", "Sum Sq", "Mean Sq"], missing=""
        )
        return f"{body}\n{self._remark}".rstrip("\n")


def _parts(split: Split, label: str, size: int) -> dict[str, list[int]]:
    """The places, among its `size` columns, of each part that is asked of this term."""
    given = split[label]
    if not isinstance(given, Mapping | list | tuple):
        raise ArgumentError(
            f'the split of {label} must list its parts, as in {{"linear": 1, "rest": [2, 3]}}'
        )
    parts = (
        given.items() if isinstance(given, Mapping) else ((f"C{i}", each) for i, each in enumerate(given, 1))
    )
    names = [f"{label}{number}" for number in range(1, size + 1)]
    return {name: chosen_places(names, each, "contrast", f"the split of {label}") for name, each in parts}


def _pieces(block: Block, shape: list[int], split: Split, expand: bool) -> Iterator[tuple[str, np.ndarray]]:
    """The name and the places of each part of a term. An interaction crosses the parts of its factors."""
    places = np.arange(math.prod(shape))
    # A factor that another is nested in has no contrasts in their interaction.
    divided = set(block.term).intersection(split) - block.dummies
    if (label := ":".join(block.term)) in split:
        yield from ((name, places[each]) for name, each in _parts(split, label, len(places)).items())
    elif expand and divided:
        sides = [
            _parts(split, factor, size) if factor in divided else {"": list(range(size))}
            for factor, size in zip(block.term, shape, strict=True)
        ]
        for crossing in product(*(side.items() for side in reversed(sides))):
            names, picks = zip(*crossing, strict=True)
            yield ".".join(filter(None, names[::-1])), places.reshape(shape[::-1])[np.ix_(*picks)].ravel()


def _tested(fit: LinearFit, effects: np.ndarray) -> list[float]:
    """A row of the table, for the columns with these effects."""
    squares = effects @ effects
    with np.errstate(all="ignore"):
        mean = squares / len(effects)
        ratio = mean / fit.dispersion
    return [
        len(effects),
        *map(float, [squares, mean, ratio, special.fdtrc(len(effects), fit.df_residual, ratio)]),
    ]


def _split_rows(fit: LinearFit, split: Split, expand: bool) -> dict[str, list[tuple[str, list[float]]]]:
    """For each term, the rows that follow its own."""
    if not isinstance(split, Mapping):
        raise ArgumentError('split must name its terms, as in {"dose": {"linear": 1, "rest": [2, 3]}}')
    labels = fit.terms.term_labels
    for label in split:
        if label not in labels:
            raise ArgumentError(f"the model has no term {label!r} to split.{did_you_mean(label, labels)}")
    rows = {}
    for block, start in zip(fit.design.blocks, fit.design.starts, strict=False):
        label = ":".join(block.term)
        rows[label] = [
            (
                f"  {label}: {name}",
                _tested(fit, fit.solution.effects[np.isin(fit.solution.kept, start + places)]),
            )
            for name, places in _pieces(block, fit.design.shape_of(block), split, expand)
        ]
    return rows


@summary.register
@abbreviable
def summary_aov(
    object: AovFit, intercept: bool = False, split: Split | None = None, expand_split: bool = True
) -> AovSummary:
    """R's `summary.aov`: the sequential table of an `aov` or `lm` fit, with the intercept's row if asked.

    `split` gives rows to a factor's contrasts, by their numbers, and with `expand_split` to its interactions too.

    >>> from rstep import *
    >>> summary_aov(lm("weight ~ group", dataset("PlantGrowth")))["Df"].tolist()
    [2.0, 27.0]
    """
    fit = require("summary_aov", object, LinearFit)
    rows, columns = _sums_of_squares(fit)
    below = {} if split is None else _split_rows(fit, split, expand_split)
    lines: list[tuple[str, Sequence[Cell]]] = []
    if intercept and fit.terms.intercept:
        lines.append(("(Intercept)", _tested(fit, fit.solution.effects[:1])))
    for row, *cells in zip(rows, *columns.values(), strict=True):
        lines += [(row, cells), *below.get(row, ())]
    columns = {name: [cells[j] for _, cells in lines] for j, name in enumerate(columns)}
    return AovSummary([row for row, _ in lines], columns, missingness_text(fit).strip("()"))


@coef.register
def _coef(object: AovFit, complete: bool = False) -> pd.Series:
    return coef.dispatch(LinearFit)(object, complete)


@vcov.register
def _vcov(object: AovFit, complete: bool = False) -> pd.DataFrame:
    return vcov.dispatch(LinearFit)(object, complete)
