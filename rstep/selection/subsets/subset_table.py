"""What `all_subsets` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rstep.arguments import whole_number
from rstep.base.values import objects
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.tables import aligned
from rstep.errors import ModelError, warn
from rstep.formula.frame import ModelFrame
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit
from rstep.selection.criteria import best_row, criterion_among, merit_of
from rstep.selection.from_fit import SelectionFromFit
from rstep.selection.outcomes import Outcome
from rstep.selection.scope import Scope
from rstep.selection.scorer import Scorer
from rstep.selection.scorers import scorer_for
from rstep.selection.subsets.choices import Limits, read_choices
from rstep.selection.subsets.picks import Place, model_ids
from rstep.selection.subsets.scoring import scored_models

# Criteria that can compare models of different sizes.
MARKED = ("adjR2", "Cp", "AIC", "BIC", "PRESS", "QAIC")
# These are in `.ranking`, and not in `.table`.
CORRECTED = ("AICc", "QAICc")
WEIGHING = ("AICc", "AIC", "BIC", "QAICc", "QAIC")
# A longer table prints the best model of each size, and a few of the best under each criterion.
PRINTED_ROWS = 64
RUNNERS_UP = 3
# Half-made labels take several times the memory of the finished column.
LABELS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class SubsetTable(SelectionFromFit):
    """`fit` has every term. `members` (M, T) masks each model's terms, and `values` holds the columns (M,).

    `pick` says which model is `.model`: the best by a criterion, or one of a given size.
    """

    fit: LikelihoodFit
    limits: Limits
    scope: Scope
    scorer: Scorer
    members: np.ndarray
    values: dict[str, np.ndarray]
    pick: str | Place

    description: ClassVar[str] = "a table of subsets"

    @classmethod
    def of(cls, fit: LikelihoodFit, limits: Limits) -> Self:
        scope = Scope(fit.frame)
        choices = read_choices(fit, scope, limits)
        scorer = scorer_for(fit, scope.design)
        members, values = scored_models(scorer, fit, scope, choices, limits.nbest)
        return cls(fit, limits, scope, scorer, members, values, "BIC" if "BIC" in values else "QAIC")

    def __len__(self) -> int:
        return len(self.members)

    @property
    def start(self) -> LikelihoodFit:
        return self.fit

    @property
    def nbest(self) -> int | None:
        return self.limits.nbest

    @cached_property
    def frame(self) -> ModelFrame:
        return self.with_earlier_terms(self.fit.frame)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model, numbered from 1."""
        return pd.DataFrame({"terms": self._all_labels()} | self._shown, model_ids(len(self)))

    @property
    def ranking(self) -> pd.DataFrame:
        """The models from best to worst by AICc, with each one's distance from the best and its Akaike weight."""
        return self.ranked_by(None)

    def ranked_by(self, criterion: str | None) -> pd.DataFrame:
        name = self.weighing(criterion)
        delta, weight = self.weighed(name)
        columns = {"terms": self._all_labels(), "p": self.values["p"], name: self.values[name]}
        table = pd.DataFrame(columns | {"delta": delta, "weight": weight}, model_ids(len(self)))
        return table.sort_values("delta", kind="stable")

    @property
    def _shown(self) -> dict[str, np.ndarray]:
        return {name: column for name, column in self.values.items() if name not in CORRECTED}

    def _all_labels(self) -> ExtensionArray:
        pieces = [
            pd.Series(self._labels(some))
            for some in np.array_split(self.members, 1 + len(self) // LABELS_AT_ONCE)
        ]
        return (pd.concat(pieces) if pieces[1:] else pieces[0]).array

    @property
    def which(self) -> pd.DataFrame:
        """Each model's terms."""
        return pd.DataFrame(self.members, model_ids(len(self)), self.fit.terms.term_labels, copy=True)

    @property
    def winners(self) -> pd.Series:
        """The number of the best model under each criterion that has one."""
        return pd.Series({name: row + 1 for name, row in self._winning_rows.items()}, dtype=int)

    def weighing(self, criterion: str | None) -> str:
        """The column that Akaike weights come from."""
        names = [name for name in WEIGHING if name in self.values]
        return names[0] if criterion is None else criterion_among(names, criterion, "rank")

    def weighed(self, criterion: str) -> tuple[np.ndarray, np.ndarray]:
        """Each model's distance from the best, and its Akaike weight."""
        values = self.values[criterion]
        with np.errstate(invalid="ignore"):
            least = np.fmin.reduce(values)
            delta = np.where(values == least, 0.0, values - least)
            likelihoods = np.nan_to_num(np.exp(-delta / 2)) * (least < np.inf)
            return delta, likelihoods / likelihoods.sum()

    @property
    def importance(self) -> pd.Series:
        """For each term, the sum of the Akaike weights of the models that hold it."""
        self.warn_if_incomplete()
        return importance_of(self.fit.terms.term_labels, self.members, self.weighed(self.weighing(None))[1])

    def warn_if_incomplete(self) -> None:
        if self.nbest:
            warn(
                "with nbest, only the models in the table share the weight, so these figures overstate certainty"
            )

    @property
    def _row(self) -> int:
        if isinstance(self.pick, Place):
            return self.pick.row(self.values["p"], self._losses)
        return best_row(self._merit(self.pick), self.pick)

    @property
    def _losses(self) -> np.ndarray:
        return self.values["SSE" if "SSE" in self.values else "deviance"]

    @property
    def selected(self) -> list[str]:
        return list(compress(self.fit.terms.term_labels, self.members[self._row]))

    @cached_property
    def model(self) -> LikelihoodFit:
        fit = self.fit
        terms = fit.terms.with_terms(compress(fit.terms.terms, self.members[self._row]))
        return self.signed(
            self.scorer.refit(fit.call.with_formula(terms.formula), fit.frame.with_terms(terms))
        )

    def picking(self, criterion: str) -> Self:
        name = criterion_among([name for name in self.values if name != "p"], criterion)
        self.check_comparable(name)
        return replace(self, pick=name)

    def best(self, criterion: str | None = None) -> LikelihoodFit:
        """The refitted model that is best under `criterion`, a column of `.table` or `.ranking`."""
        return (self if criterion is None else self.picking(criterion)).model

    def check_comparable(self, criterion: str) -> None:
        if criterion == "PRESS" and self.nbest:
            raise ModelError(
                "with nbest, models are kept for their SSE, so the best PRESS may not be among them"
            )

    def refit(self, id: int | str) -> LikelihoodFit:
        """Model number `id`, or the best under a criterion. Its `.selection` records the size or the criterion."""
        if isinstance(id, str):
            return self.best(id)
        row = whole_number("id", id, 1, len(self)) - 1
        return replace(self, pick=Place.of(row, self.values["p"], self._losses)).model

    def redo_from(self, start: Fit, frame: ModelFrame) -> Self:
        assert isinstance(start, LikelihoodFit)
        limits = self.limits if self.earlier is None else self.limits.within(self.fit, start)
        return replace(self.of(start, limits), pick=self.pick)

    def outcomes(self, samples: np.ndarray) -> Iterator[Outcome | None]:
        if self.pick == "PRESS" or self.nbest:
            return super().outcomes(samples)
        # The other criteria follow the loss within each size, so the leaders of each size are enough.
        nbest = self.pick.place + 1 if isinstance(self.pick, Place) else 1
        return replace(self, limits=replace(self.limits, nbest=nbest)).outcomes(samples)

    def _merit(self, name: str) -> np.ndarray:
        return merit_of(name, self.values[name])

    @cached_property
    def _winning_rows(self) -> dict[str, int]:
        names = [name for name in MARKED if name in self.values and not (name == "PRESS" and self.nbest)]
        return {
            name: best_row(self._merit(name), name) for name in names if (self._merit(name) < np.inf).any()
        }

    def _labels(self, members: np.ndarray) -> np.ndarray:
        """Each model's terms as text, put together from the texts for eight terms at a time."""
        terms = self.fit.terms.term_labels
        texts = np.full(len(members), "", dtype=object)
        for start, codes in zip(range(0, len(terms), 8), np.packbits(members, axis=1).T, strict=True):
            some = terms[start : start + 8]
            tails = [""]
            for term in reversed(some):
                tails += [f" + {term}{tail}" for tail in tails]
            parts = objects([tail[3:] for tail in tails] + tails)
            rows = np.flatnonzero(codes)
            texts[rows] += parts[texts[rows].astype(bool) * len(tails) + (codes[rows] >> 8 - len(some))]
        texts[~members.any(axis=1)] = "1" if self.fit.terms.intercept else "0"
        return texts

    def _printed_rows(self) -> np.ndarray:
        if len(self) <= PRINTED_ROWS:
            return np.arange(len(self))
        sizes = self.values["p"]
        losses = self._losses
        least = np.full(sizes.max() + 1, np.inf)
        np.fmin.at(least, sizes, losses)
        tied = np.flatnonzero(losses == least[sizes])
        leaders = [np.argpartition(self._merit(name), RUNNERS_UP)[:RUNNERS_UP] for name in self._winning_rows]
        winners = np.array(list(self._winning_rows.values()), dtype=int)
        return np.unique(
            np.concatenate([tied[np.unique(sizes[tied], return_index=True)[1]], winners, *leaders])
        )

    def __repr__(self) -> str:
        rows = self._printed_rows()
        columns = [aligned(["", *map(str, (rows + 1).tolist())], left=True)]
        for name, values in self._shown.items():
            shown = values[rows]
            if name in ("R2", "adjR2", "Cp", *WEIGHING):
                decimals = report_digits() - (0 if name in ("R2", "adjR2") else 2)
                cells = format_numbers(nan_as_na(shown.round(decimals) + 0.0), 15, scipen=12)
            else:
                cells = format_numbers(nan_as_na(shown), report_digits())
            cells = [name, *cells]
            if name in self._winning_rows:
                marks = [" ", *np.where(rows == self._winning_rows[name], "*", " ").tolist()]
                cells = [cell + mark for cell, mark in zip(cells, marks, strict=True)]
            columns.append(aligned(cells))
        body = map(" ".join, zip(*columns, ["terms", *self._labels(self.members[rows])], strict=True))
        which = f"The best {self.nbest} of each size among the" if self.nbest else "All"
        heading = (
            f"{which} subsets of {self.fit.terms.formula!r}\n{len(self):,} models, {self.fit.nobs:,} rows\n"
        )
        return "\n".join([heading, *body, "---", *self._notes(len(rows))])

    def _notes(self, printed: int) -> list[str]:
        notes = ["* the best model under that criterion"]
        if printed < len(self):
            notes.append(f"These {printed} are the best of each size and by each criterion; .table has all.")
        if "PRESS" in self.values:
            if self.nbest:
                notes.append("Models were kept for their SSE, so the best PRESS may not be among them.")
            if np.isinf(self.values["PRESS"]).any():
                notes.append("PRESS is Inf where a row has leverage 1: no other row tells how to predict it.")
            if np.isnan(self.values["Cp"]).all():
                notes.append("Cp is NA because the model with every term fits exactly.")
        return notes


def importance_of(labels: list[str], members: np.ndarray, weights: np.ndarray) -> pd.Series:
    sums = pd.Series([weights[held].sum() for held in members.T], labels, dtype=float, name="importance")
    return sums.sort_values(ascending=False, kind="stable")
