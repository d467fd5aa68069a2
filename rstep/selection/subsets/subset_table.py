"""What `all_subsets` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rstep.arguments import choose, whole_number
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.options import report_digits
from rstep.display.report import Report
from rstep.display.tables import aligned
from rstep.errors import ModelError
from rstep.models.linear import LikelihoodFit
from rstep.selection.scorer import Scorer
from rstep.selection.subsets.search_result import best_row, merit_of
from rstep.selection.subsets.search_summary import model_ids

# Criteria that can compare models of different sizes.
MARKED = ("adjR2", "Cp", "AIC", "BIC", "PRESS")
# A longer table prints the best model of each size, and a few of the best under each criterion.
PRINTED_ROWS, RUNNERS_UP = 64, 3
# Half-made labels take several times the memory of the finished column.
LABELS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class SubsetTable(Report):
    """`fit` has every term. `members` (M, T) masks each model's terms, and `values` holds the columns (M,)."""

    fit: LikelihoodFit
    scorer: Scorer
    members: np.ndarray
    values: dict[str, np.ndarray]
    nbest: int | None

    description: ClassVar[str] = "a table of subsets"

    def __len__(self) -> int:
        return len(self.members)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model, numbered from 1."""
        pieces = [
            pd.Series(self._labels(some))
            for some in np.array_split(self.members, 1 + len(self) // LABELS_AT_ONCE)
        ]
        terms = (pd.concat(pieces) if pieces[1:] else pieces[0]).array
        return pd.DataFrame({"terms": terms} | self.values, model_ids(len(self)))

    @property
    def which(self) -> pd.DataFrame:
        """Each model's terms."""
        return pd.DataFrame(self.members, model_ids(len(self)), self.fit.terms.term_labels, copy=True)

    @property
    def winners(self) -> pd.Series:
        """The number of the best model under each criterion that has one."""
        return pd.Series({name: row + 1 for name, row in self._winning_rows.items()}, dtype=int)

    def best(self, criterion: str) -> LikelihoodFit:
        """The refitted model that is best under `criterion`, a column of the table."""
        criteria = [name for name in self.values if name != "p"]
        spellings = {name.lower(): name for name in criteria} | {"sbc": "BIC"}
        name = choose("criterion", spellings.get(str(criterion).lower(), criterion), criteria)
        self.check_comparable(name)
        return self.refit(best_row(self._merit(name), name) + 1)

    def check_comparable(self, criterion: str) -> None:
        if criterion == "PRESS" and self.nbest:
            raise ModelError(
                "with nbest, models are kept for their SSE, so the best PRESS may not be among them"
            )

    def refit(self, id: Any) -> LikelihoodFit:
        """Model number `id`, or the best under a criterion, fitted on the table's rows."""
        if isinstance(id, str):
            return self.best(id)
        model, fit = self.members[whole_number("id", id, 1, len(self)) - 1], self.fit
        terms = fit.terms.with_terms(term for term, held in zip(fit.terms.terms, model, strict=True) if held)
        return self.scorer.refit(fit.call.with_formula(terms.formula), fit.frame.with_terms(terms))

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
            parts = np.empty((2, 256), dtype=object)
            for code in np.flatnonzero(np.bincount(codes)).tolist():
                parts[0, code] = " + ".join(
                    t for i, t in enumerate(terms[start : start + 8]) if code & 128 >> i
                )
                parts[1, code] = " + " + parts[0, code]
            rows = np.flatnonzero(codes)
            texts[rows] += parts[texts[rows].astype(bool).astype(int), codes[rows]]
        texts[~members.any(axis=1)] = "1" if self.fit.terms.intercept else "0"
        return texts

    def _printed_rows(self) -> np.ndarray:
        if len(self) <= PRINTED_ROWS:
            return np.arange(len(self))
        sizes, losses = self.values["p"], self.values["SSE" if "SSE" in self.values else "deviance"]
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
        for name, values in self.values.items():
            shown = values[rows]
            if name in ("R2", "adjR2", "Cp", "AIC", "BIC"):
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
