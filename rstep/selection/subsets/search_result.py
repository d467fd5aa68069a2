"""What `regsubsets` returns: its models, and each one's coefficients, predictions and refit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from rstep.arguments import whole_number
from rstep.base.types import DataLike
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.errors import ModelError, warn
from rstep.formula.design import Block, Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Terms
from rstep.generics import coef, predict, vcov
from rstep.language.deparse import name_text, wrapped
from rstep.language.syntax import Name, Node
from rstep.models.fit import Fit
from rstep.models.linear import LinearFit, factor_design, lm
from rstep.models.prediction import Target
from rstep.numerics.least_squares import Solution, solve
from rstep.selection.contract import Selection
from rstep.selection.criteria import CRITERIA, Models, Yardstick, best_row, criterion_among, merit_of
from rstep.selection.lm_scorer import capacity_of, triangle_of
from rstep.selection.subsets.column_fits import ColumnsFit, SizePath, spread_estimates
from rstep.selection.subsets.columns import Settings, best_columns
from rstep.selection.subsets.new_rows import formula_rows, matrix_rows
from rstep.selection.subsets.picks import Place, joined, model_ids

# leaps' names for its statistics, and for those of them that can choose among sizes.
STATISTICS = ("rsq", "rss", "adjr2", "cp", "bic")
CHOOSING = ("bic", "cp", "adjr2")
NOTHING_TO_CHOOSE = "there are no variables to choose from: each is constant or depends on the forced ones"

# A model's row in the summary, from 1, or the criterion by which it is the best.
Id = int | str
Part = TypeVar("Part")


@dataclass(frozen=True, eq=False, repr=False)
class TypedCall(Report):
    node: Node

    def __repr__(self) -> str:
        return wrapped(self.node)


@dataclass(frozen=True, eq=False, repr=False)
class BestSubsets(Selection):
    """`fit` has every column; `labels` names those of a matrix. `members` (M, C) masks each model's columns.

    `pick` says which model is `.model`. Until `refit` sets it, that is the best by BIC, and `cv` scores every size.
    """

    fit: LinearFit
    labels: tuple[str, ...] | None
    settings: Settings
    members: np.ndarray
    model_rss: np.ndarray
    call: TypedCall | None = None
    pick: str | Place | None = None

    description: ClassVar[str] = "a regsubsets search"
    r_class: ClassVar[tuple[str, ...]] = ("regsubsets",)

    @property
    def frame(self) -> ModelFrame:
        return self.fit.frame

    @property
    def selected(self) -> list[str]:
        """The terms of which the model holds any column; of a matrix, the columns."""
        chosen = self.members[self.row(None)]
        if self.labels is not None:
            return [self.names[j] for j in np.flatnonzero(chosen)[self.intercept :]]
        return [label for label, columns in self.fit.design.term_columns().items() if chosen[columns].any()]

    @property
    def offered(self) -> list[str]:
        return super().offered if self.labels is None else list(self.labels)

    @property
    def table(self) -> pd.DataFrame:
        """Each model's variables, size and statistics."""
        own = self.order[self.intercept :]
        variables = joined([self.names[j] for j in own], self.members[:, own])
        return pd.DataFrame(
            {"variables": variables, "size": self.sizes, **self.criteria()}, model_ids(len(variables))
        )

    @cached_property
    def model(self) -> LinearFit:
        return self.refit(None)

    @property
    def largest(self) -> LinearFit:
        return self.fit

    @property
    def settled(self) -> Self:
        return self if self.pick else replace(self, pick="bic")

    @cached_property
    def scored(self) -> Fit:
        fit = self.fit
        if self.pick is None:
            estimates = spread_estimates(fit.triangle, self.members[self.firsts], fit.tolerance)
            sizes = self.sizes[self.firsts].tolist()
            return SizePath(
                call=fit.call, design=fit.design, estimates=estimates, sizes=sizes, fit_at=self._best_at
            )
        chosen = self.members[self.row(None)]
        design = self._design_holding(chosen)
        estimates = spread_estimates(fit.triangle, chosen[None], fit.tolerance)[
            fit.design.locate(design.blocks) or [], 0
        ]
        used = [fit.design.names[j] for j in np.flatnonzero(chosen)]
        return ColumnsFit(call=fit.call, design=design, estimates=estimates, used=used)

    def _best_at(self, step: int) -> LinearFit:
        return self.refit(int(self.firsts[step]) + 1)

    def redo(self, frame: ModelFrame) -> Self:
        design = Design(frame, self.fit.design.blocks)
        fit = LinearFit.from_triangle(self.fit.call, design, factor_design(design))
        settings = self.settings
        if design.width != self.fit.design.width:
            # A fold lacks a level.
            names = np.array(self.fit.design.names)
            always = np.isin(design.names, names[settings.always])
            settings = replace(settings, always=always, never=np.isin(design.names, names[settings.never]))
        found = best_columns(fit.triangle, settings)
        if not len(found.rss):
            raise ModelError(NOTHING_TO_CHOOSE)
        return replace(self, fit=fit, settings=settings, members=found.members, model_rss=found.rss)

    @property
    def terms(self) -> Terms:
        return self.fit.terms

    @property
    def intercept(self) -> int:
        return int(self.fit.terms.intercept)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the design's columns."""
        names = self.fit.design.names
        return names if self.labels is None else names[: self.intercept] + self.labels

    @cached_property
    def order(self) -> np.ndarray:
        """The columns as leaps lists them: those forced in first, and those forced out last."""
        return np.argsort(self.settings.never.astype(int) - self.settings.always, kind="stable")

    @property
    def xnames(self) -> list[str]:
        return [self.names[j] for j in self.order]

    @property
    def sizes(self) -> np.ndarray:
        """Each model's number of variables."""
        return self.members.sum(axis=1) - self.intercept

    @property
    def firsts(self) -> np.ndarray:
        """The rows of the best model of each size."""
        return np.unique(self.sizes, return_index=True)[1]

    @property
    def largest_size(self) -> int:
        return self.fit.rank - self.intercept

    @property
    def nvmax(self) -> int:
        """As in leaps, this counts the intercept."""
        return int(min(self.settings.most + self.settings.always.sum(), self.fit.rank))

    @property
    def nbest(self) -> int:
        return self.settings.nbest

    @property
    def method(self) -> str:
        return self.settings.method

    @property
    def force_in(self) -> pd.Series:
        return pd.Series(self.settings.always, list(self.names), copy=True)

    @property
    def force_out(self) -> pd.Series:
        return pd.Series(self.settings.never, list(self.names), copy=True)

    @property
    def lindep(self) -> pd.Series:
        return pd.Series(np.isnan(self.fit.estimates), list(self.names))

    @property
    def nn(self) -> int:
        return self.fit.nobs

    @property
    def sserr(self) -> float:
        return self.fit.deviance

    @property
    def nullrss(self) -> float:
        return self.fit.explained + self.fit.deviance

    @property
    def rss(self) -> pd.Series:
        """The least RSS found for 1, 2, ... coefficients; the intercept and the forced columns come first."""
        forced = np.flatnonzero(self.settings.always)
        first = [
            solve(self.fit.triangle[:, [*forced[: j + 1], -1]], self.fit.tolerance).rss
            for j in range(len(forced))
        ]
        values = [*first, *self.model_rss[self.firsts]]
        return pd.Series(values, pd.RangeIndex(1, len(values) + 1))

    def criteria(self, df: float | None = None) -> dict[str, np.ndarray]:
        """leaps' statistics for each model. `df` replaces the degrees of freedom about the mean."""
        fit = self.fit
        count = fit.nobs if df is None else df + self.intercept
        variance = fit.deviance / (count - fit.rank) if count > fit.rank and not self.fits_exactly else np.nan
        with np.errstate(divide="ignore", invalid="ignore"):
            # leaps measures the likelihood from that of the null model.
            misfit = count * np.log(self.model_rss / self.nullrss)
        models = Models(self.members.sum(axis=1), self.model_rss, misfit, count)
        yardstick = Yardstick(variance=variance, null_deviance=self.nullrss, null_rank=self.intercept)
        return {
            name: CRITERIA[criterion_among(CRITERIA, name)].values(models, yardstick) for name in STATISTICS
        }

    @cached_property
    def capacity(self) -> int:
        return capacity_of(self.fit.design, self.fit.triangle, self.fit.nobs)

    @property
    def fits_exactly(self) -> bool:
        return self.fit.rank >= self.capacity or self.fit.is_perfect

    def row(self, id: Id | None) -> int:
        """The position of the model that `id` numbers from 1, or of the best by "bic", "cp" or "adjr2"."""
        pick = self._pick_of(id)
        if isinstance(pick, Place):
            return pick.row(self.sizes, self.model_rss)
        # With as many coefficients as rows any model fits exactly, which says nothing for it.
        merit = np.where(
            self.members.sum(axis=1) < self.capacity, merit_of(pick, self.criteria()[pick]), np.nan
        )
        return best_row(merit, pick)

    def _pick_of(self, id: Id | None) -> str | Place:
        if id is None:
            return self.pick or "bic"
        if isinstance(id, str):
            return criterion_among(CHOOSING, id, "id")
        return Place.of(whole_number("id", id, 1, len(self.members)) - 1, self.sizes, self.model_rss)

    def solved(self, id: Id | None) -> tuple[np.ndarray, Solution]:
        """A model's columns in leaps' order, and its regression."""
        columns = self.order[self.members[self.row(id), self.order]]
        return columns, solve(self.fit.triangle[:, [*columns, -1]], self.fit.tolerance)

    def refit(self, id: Id | None = None) -> LinearFit:
        """The model as an `lm` fit on the same rows. Its `.selection` records the criterion, or else the size.

        It has the original terms if it holds each whole or not at all. Otherwise its variables are columns
        of the design matrix, such as `Speciesvirginica`.
        """
        picked = replace(self, pick=self._pick_of(id))
        chosen = self.members[picked.row(None)]
        holding = self._design_holding(chosen)
        if self.labels is None and holding.width == chosen.sum():
            design = build_design(holding.frame, quiet=True)
            if _coding(design.blocks) == _coding(holding.blocks):
                triangle = triangle_of(design, self.fit.design, self.fit.triangle)
                call = self.fit.call.with_formula(design.frame.terms.formula)
                return picked.signed(LinearFit.from_triangle(call, design, triangle))
        return picked.signed(self._refit_columns(np.flatnonzero(chosen)[self.intercept :]))

    def _design_holding(self, chosen: np.ndarray) -> Design:
        """The design of the terms that have a `chosen` column, coded as in the search."""
        whole = self.fit.design
        blocks = [block for i, block in enumerate(whole.blocks) if chosen[whole.columns_of(i)].any()]
        terms = self.fit.terms.with_terms([block.term for block in blocks if block.term])
        return Design(whole.frame.with_terms(terms), blocks)

    def _refit_columns(self, columns: np.ndarray) -> LinearFit:
        frame = self.fit.frame
        names = [self.names[j].replace("`", "") if self.labels is None else self.names[j] for j in columns]
        # Under na_exclude the omitted rows come back as NaN, to be excluded again.
        padded = frame.rows.labelled
        data = padded(self.fit.design.times(np.eye(len(self.names))[:, columns]), names)
        node = frame.terms.variables[frame.terms.response or ""]
        response = node.name if isinstance(node, Name) else str(frame.terms.response)
        while response in names:
            response += "."
        data.insert(0, response, padded(frame.response).to_numpy())
        right = " + ".join(map(name_text, names)) + ("" if self.intercept else " - 1")
        weights, offset = (v if v is None else padded(v).to_numpy() for v in (frame.weights, frame.offset))
        formula = f"{name_text(response)} ~ {right}"
        action = self.fit.call.get("na_action")
        return lm(formula, data, weights=weights, offset=offset, na_action=action)

    def __repr__(self) -> str:
        settings = self.settings
        aliased = np.isnan(self.fit.estimates)
        free = ~settings.always & ~settings.never
        # leaps lists dependent columns after the other free ones, and leaves out the first, intercept or not.
        listed = np.lexsort((aliased & free, settings.never, ~settings.always))[1:]
        flags = [
            np.where(mask[listed], "TRUE", "FALSE").tolist() for mask in (settings.always, settings.never)
        ]
        if any((mask[self.order] != mask).any() for mask in (settings.always, settings.never)):
            warn("R would print the forced variables' TRUE beside other variables' names")
        lines = [
            "Subset selection object",
            *([] if self.call is None else [f"Call: {self.call!r}"]),
            f"{len(self.names) - self.intercept} Variables {' (and intercept)' if self.intercept else ''}",
            matrix_text([self.names[j] for j in listed], ["Forced in", "Forced out"], flags),
            f"{settings.nbest} subsets of each size up to {self.nvmax - self.intercept}",
            "Selection Algorithm: " + settings.method.replace("seqrep", "'sequential replacement'"),
        ]
        return "\n".join(lines)


def _coding(blocks: Sequence[Block]) -> set[Block]:
    return {Block(tuple(sorted(block.term)), block.dummies) for block in blocks}


def _for_each(id: Id | Sequence[Id] | None, function: Callable[[Id | None], Part]) -> Part | list[Part]:
    """As in leaps, one id gives one result and several give a list."""
    results = [function(each) for each in np.array(id, dtype=object, ndmin=1).tolist()]
    return results[0] if len(results) == 1 else results


@coef.register
def _coef(
    object: BestSubsets, id: Id | Sequence[Id] | None = None, vcov: bool = False
) -> pd.Series | list[pd.Series]:
    def estimates(each: Id | None) -> pd.Series:
        columns, solution = object.solved(each)
        values = pd.Series(solution.coefficients, [object.names[j] for j in columns], copy=True)
        if vcov:
            values.attrs["vcov"] = _vcov(object, each)
        return values

    return _for_each(id, estimates)


@vcov.register
def _vcov(object: BestSubsets, id: Id | Sequence[Id] | None = None) -> pd.DataFrame | list[pd.DataFrame]:
    def covariances(each: Id | None) -> pd.DataFrame:
        columns, solution = object.solved(each)
        names = [object.names[j] for j in columns]
        spare = object.fit.nobs - solution.rank
        return pd.DataFrame(
            solution.root @ solution.root.T * (solution.rss / spare if spare else np.nan), names, names
        )

    return _for_each(id, covariances)


@predict.register
def _predict(
    object: BestSubsets, newdata: DataLike | None = None, id: Id | Sequence[Id] | None = None
) -> pd.Series | list[pd.Series]:
    fit = object.fit

    def predictions(each: Id | None) -> pd.Series:
        columns, solution = object.solved(each)
        estimates = np.zeros(fit.design.width)
        estimates[columns] = np.nan_to_num(solution.coefficients)
        if newdata is None:
            target = Target(fit.design, None)
        elif object.labels is None:
            target, kept = formula_rows(fit, newdata, columns)
            estimates = estimates[kept]
        else:
            target = matrix_rows(fit, object.labels, newdata, columns[object.intercept :] - object.intercept)
        values = target.design.times(estimates)
        offset = target.design.frame.offset
        return target.labelled(values if offset is None else values + offset)

    return _for_each(id, predictions)
