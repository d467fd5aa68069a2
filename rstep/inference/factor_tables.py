"""R's `model.tables` and `dummy.coef`: a fit's effects for every level of its factors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose
from rstep.base.factors import Factor
from rstep.display.numbers import format_number, format_numbers, nan_as_na, zap_small
from rstep.display.report import Report
from rstep.display.tables import aligned, matrix_text, vector_text
from rstep.errors import ModelError, did_you_mean, warn
from rstep.formula.design import Design
from rstep.formula.rows import Rows
from rstep.formula.terms import Term
from rstep.formula.values import Matrix, Variable
from rstep.models.accessors import require
from rstep.models.coefficients import Chosen, chosen_places
from rstep.models.linear import LikelihoodFit, LinearFit

MOST_CELLS = 2000
TABLE_DIGITS = 4


def factors_of(fit: LikelihoodFit, term: Term) -> dict[str, Factor]:
    values = {label: fit.frame.variables[label] for label in term}
    return {label: value for label, value in values.items() if isinstance(value, Factor)}


def cell_labels(factors: dict[str, Factor]) -> list[str]:
    """The first factor varies fastest."""
    if (count := math.prod(len(each.levels) for each in factors.values())) > MOST_CELLS:
        raise ModelError(f"{':'.join(factors)} has {count:,} means to compare; the limit is {MOST_CELLS:,}")
    return [":".join(each[::-1]) for each in product(*(each.levels for each in reversed(factors.values())))]


def factor_terms(fit: LinearFit) -> dict[str, Term]:
    """The terms made of factors alone that are not wholly aliased."""
    estimated = set(fit.design.assign[fit.solution.kept].tolist())
    terms = {
        ":".join(term): term
        for number, term in enumerate(fit.terms.terms, start=1)
        if number in estimated and len(factors_of(fit, term)) == len(term)
    }
    if not terms:
        raise ModelError(
            "the model has no term made of factors; for groups coded as numbers, write factor(x)"
        )
    return terms


def cell_averages(fit: LinearFit, term: Term, whole: bool) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The labels, averages and total weights of a term's cells. An empty cell's average is NaN.

    Averaged is what the term adds to the sequential fit; if `whole`, with the intercept and the terms within it.
    """
    factors = factors_of(fit, term)
    labels = cell_labels(factors)
    shape = [len(each.levels) for each in factors.values()]
    cells = np.ravel_multi_index([each.codes for each in factors.values()], shape, order="F")
    inside = [set(other) <= set(term) if whole else other == term for other in fit.terms.terms]
    effects = fit.solution.effects * np.array([whole, *inside])[fit.design.assign[fit.solution.kept]]
    values = fit.design.times(fit.solution.root @ effects)
    weights = fit.frame.weights
    sizes = np.bincount(cells, weights, len(labels))
    totals = np.bincount(cells, values if weights is None else values * weights, len(labels))
    return labels, totals / np.where(sizes, sizes, np.nan), sizes


@dataclass(frozen=True)
class CellTable:
    """A value and a count for each cell of the factors, whose levels `levels` has."""

    levels: dict[str, list[str]]
    values: np.ndarray
    counts: np.ndarray

    @property
    def is_balanced(self) -> bool:
        return bool(np.ptp(self.counts) == 0)

    def labelled(self, values: np.ndarray) -> pd.Series | pd.DataFrame:
        """The first factor runs down the rows, and any others across."""
        first, *others = self.levels
        index = pd.Index(self.levels[first], name=first)
        if not others:
            return pd.Series(values, index, copy=True)
        columns = pd.MultiIndex.from_product([self.levels[name] for name in others[::-1]], names=others[::-1])
        across = columns.get_level_values(0) if len(others) == 1 else columns.reorder_levels(others)
        return pd.DataFrame(values.reshape(len(index), -1, order="F"), index, across, copy=True)

    def text(self, with_counts: bool) -> str:
        names = list(self.levels)
        rows = self.levels[names[0]]
        is_paired = len(names) == 1 and with_counts
        cells = self.values
        if with_counts and not is_paired:
            cells = np.column_stack([cells, self.counts]).ravel()
            rows = [label for row in rows for label in (row, "rep")]
        values = zap_small(nan_as_na(cells), 7 if is_paired else TABLE_DIGITS)
        if len(names) == 1 and not with_counts:
            return f"{names[0]}\n{vector_text(rows, format_numbers(values))}"
        if is_paired:
            columns = [
                format_numbers([*pair], TABLE_DIGITS)
                for pair in zip(values, self.counts.tolist(), strict=True)
            ]
            return matrix_text(["", "rep"], rows, columns)
        texts = format_numbers(values)
        headers = self.levels[names[1]]
        layers = np.array([text.replace("NA", "  ") for text in texts]).reshape(-1, len(headers), len(rows))
        indent = " " * max(2, len(names[0]) - max(map(len, rows)))
        rows = [indent + row for row in rows]
        margin = " " * len(aligned([names[0], *rows])[0])
        blocks = []
        for layer, place in zip(layers, product(*(self.levels[name] for name in names[:1:-1])), strict=True):
            if place:
                marks = [f"{name} = {level}" for name, level in zip(names[2:], place[::-1], strict=True)]
                blocks += [f", , {', '.join(marks)}", ""]
            body = matrix_text(rows, headers, layer.tolist(), left=range(len(headers)), corner=names[0])
            blocks += [margin + names[1], body, *([""] if place else [])]
        return "\n".join(blocks)


@dataclass(frozen=True, eq=False, repr=False)
class ModelTables(Report):
    """`tables` has the effects or means by term, `n` the sizes of the cells, and `se` the standard errors."""

    _cells: dict[str, CellTable]
    _grand_mean: float | None
    _of_means: bool
    se: dict[str, float] | None

    description = "a set of tables of effects"
    components = ("tables", "n", "se")

    @property
    def tables(self) -> dict[str, float | pd.Series | pd.DataFrame]:
        first = {} if self._grand_mean is None else {"Grand mean": self._grand_mean}
        return {**first, **{term: cells.labelled(cells.values) for term, cells in self._cells.items()}}

    @property
    def n(self) -> pd.Series | dict[str, float | pd.Series | pd.DataFrame]:
        sizes = {
            term: float(cells.counts[0]) if cells.is_balanced else cells.labelled(cells.counts)
            for term, cells in self._cells.items()
        }
        return pd.Series(sizes) if all(cells.is_balanced for cells in self._cells.values()) else sizes

    def __repr__(self) -> str:
        lines = [f"Tables of {'means' if self._of_means else 'effects'}"]
        if self._grand_mean is not None:
            lines += ["Grand mean", vector_text([""], [format_number(self._grand_mean)])]
        is_balanced = all(cells.is_balanced for cells in self._cells.values())
        for term, cells in self._cells.items():
            lines += ["", f" {term} ", cells.text(with_counts=not is_balanced)]
        if self.se is not None:
            lines += [
                "",
                "Standard errors " + ("for differences of means" if self._of_means else "of effects"),
            ]
            errors = format_numbers(list(self.se.values()), TABLE_DIGITS)
            counts = [format_number(float(cells.counts[0])) for cells in self._cells.values()]
            lines.append(matrix_text(["", "replic."], list(self.se), list(zip(errors, counts, strict=True))))
        return "\n".join(lines)


@abbreviable
def model_tables(
    x: LinearFit, type: str = "effects", se: bool = False, cterms: Chosen | None = None
) -> ModelTables:
    """R's `model.tables`: the "effects" or "means" of each term made of factors, or of those in `cterms`.

    In a balanced design, `se=True` adds the standard error of an effect, or of a difference of two means.

    >>> from rstep import *
    >>> model_tables(aov("weight ~ group", dataset("PlantGrowth")), "means").tables["group"].round(3).to_dict()
    {'ctrl': 5.032, 'trt1': 4.661, 'trt2': 5.526}
    """
    fit = require("model_tables", x, LinearFit)
    of_means = choose("type", type, ["effects", "means"]) == "means"
    terms = factor_terms(fit)
    labels = list(terms)
    cells = {}
    for place in chosen_places(labels, cterms, "factor term", "cterms"):
        term = terms[labels[place]]
        levels = {label: list(factor.levels) for label, factor in factors_of(fit, term).items()}
        cells[labels[place]] = CellTable(levels, *cell_averages(fit, term, of_means)[1:])
    errors = None
    if se and all(each.is_balanced for each in cells.values()):
        variance = fit.dispersion * (2 if of_means else 1)
        errors = {label: math.sqrt(variance / each.counts[0]) for label, each in cells.items()}
    elif se:
        warn(
            "the design is unbalanced, so a term has no one standard error; use linearHypothesis() or TukeyHSD()"
        )
    has_mean = of_means and fit.terms.intercept
    mean = float(np.average(fit.frame.target, weights=fit.frame.weights)) if has_mean else None
    return ModelTables(cells, mean, of_means, errors)


class ByTerm(Report):
    """A pandas object for each term, by `["term"]` or `.term`."""

    def __init__(self, parts: Mapping[str, pd.Series | pd.DataFrame]) -> None:
        self._parts = parts

    @property
    def components(self) -> list[str]:
        return self.keys()

    def keys(self) -> list[str]:
        return list(self._parts)

    def __getitem__(self, term: str) -> pd.Series | pd.DataFrame:
        return self._parts[term].copy()

    def __getattr__(self, name: str) -> pd.Series | pd.DataFrame:
        terms = {} if name.startswith("_") else {term.replace(".", "_"): term for term in self._parts}
        if name not in terms:
            raise AttributeError(f"there is no table for the term {name!r}.{did_you_mean(name, terms)}")
        return self[terms[name]]


class FullCoefficients(ByTerm):
    """What `dummy_coef` returns: a Series for each term."""

    description = "a list of full coefficients"

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat(self._parts, names=["term", "level"]).rename("estimate").reset_index()

    def __repr__(self) -> str:
        labels: list[str] = []
        lines: list[list[str]] = []
        for term, values in self._parts.items():
            labels.append(f"{term}:   ")
            if len(values) > 1:
                labels.append("")
                lines.append(list(values.index))
            lines.append(format_numbers(nan_as_na(values)))
        width = max(map(len, lines), default=0)
        cells = [cell for line in lines for cell in line + [""] * (width - len(line))]
        columns = [cells[j::width] for j in range(width)]
        return f"Full coefficients are \n{matrix_text(labels, [''] * width, columns)}"


def _term_values(fit: LikelihoodFit, block: int, estimates: np.ndarray) -> pd.Series:
    """A term's part of the prediction in each cell of its factors, where its other variables are 1."""
    term = fit.design.blocks[block].term
    columns = fit.design.columns_of(block)
    factors = factors_of(fit, term)
    if not factors or any(isinstance(fit.frame.variables[label], Matrix) for label in term):
        return pd.Series(estimates[columns], [fit.design.names[j] for j in columns])
    labels = cell_labels(factors)
    codes = np.unravel_index(
        np.arange(len(labels)), [len(each.levels) for each in factors.values()], order="F"
    )
    variables: dict[str, Variable] = {label: np.ones(len(labels)) for label in term}
    coded = {label: replace(factors[label], codes=own) for label, own in zip(factors, codes, strict=True)}
    grid = replace(fit.frame, rows=Rows(pd.Index(labels)), variables=variables | coded)
    matrix = Design(grid, [fit.design.blocks[block]]).matrix()
    return pd.Series(np.where(matrix == 0, 0.0, matrix * estimates[columns]).sum(axis=1), labels)


@abbreviable
def dummy_coef(object: LikelihoodFit, use_na: bool = False) -> FullCoefficients:
    """R's `dummy.coef`: the coefficients in terms of every level, whatever the contrasts.

    An aliased coefficient counts as 0, or with `use_na` as missing.

    >>> from rstep import *
    >>> dummy_coef(lm("weight ~ group", dataset("PlantGrowth"))).group.round(3).to_dict()
    {'ctrl': 0.0, 'trt1': -0.371, 'trt2': 0.494}
    """
    fit = require("dummy_coef", object, LikelihoodFit)
    estimates = fit.estimates if use_na else np.nan_to_num(fit.estimates)
    labels = [":".join(block.term) or "(Intercept)" for block in fit.design.blocks]
    return FullCoefficients({label: _term_values(fit, i, estimates) for i, label in enumerate(labels)})
