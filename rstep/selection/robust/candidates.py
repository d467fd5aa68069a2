"""The terms that a robust selection chooses among, and the final fit of its choice."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rstep.display.options import settings
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, ModelError, did_you_mean
from rstep.formula.frame import ModelFrame
from rstep.formula.terms import Terms
from rstep.generics import coef, confint, fitted, predict, residuals, summary, vcov
from rstep.models.call import Call, record_call
from rstep.models.fit import Fit
from rstep.models.linear import LinearFit, lm
from rstep.models.robust.mm import SETTINGS, MMFit, lmrob
from rstep.selection.scope import Scope

FINAL_M_STEPS = 500


@dataclass(frozen=True, eq=False)
class Candidates:
    """A formula's terms, on the rows that are complete for all of them."""

    call: Call
    frame: ModelFrame

    @property
    def labels(self) -> list[str]:
        return self.frame.terms.term_labels

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.frame)

    @cached_property
    def margins(self) -> np.ndarray:
        """[i, j] says that term i must be in any model that has term j."""
        matrix = np.zeros((len(self.labels),) * 2, dtype=bool)
        for j, needed in enumerate(self.scope.margins):
            matrix[list(needed), j] = True
        return matrix

    def numbers_of(self, labels: Sequence[str]) -> list[int]:
        for label in labels:
            if label not in self.labels:
                raise ArgumentError(
                    f"the formula has no term {label!r}.{did_you_mean(str(label), self.labels)}"
                )
        return [self.labels.index(label) for label in labels]

    def only(self, numbers: Sequence[int]) -> "Candidates":
        """These terms, in the formula's order, on the same rows."""
        terms = self.frame.terms.with_terms([self.frame.terms.terms[t] for t in sorted(numbers)])
        return Candidates(self.call, self.frame.with_terms(terms))

    def fit(self, robust: bool) -> Fit:
        """The `lmrob` or `lm` fit of all the terms, with a call that `update` can run again."""
        function: Any = lmrob if robust else lm
        names = [name for name in inspect.signature(function).parameters if name != "settings"]
        blank = dict.fromkeys([*names, *(SETTINGS if robust else ())])
        call = replace(
            self.call,
            function=function.__name__,
            arguments=blank | self.call.arguments,
            shown=blank | self.call.shown,
        )
        call = call.with_formula(self.frame.terms.formula)
        if not robust:
            return LinearFit.from_frame(call, self.frame)
        return MMFit.from_frame(call.with_arguments({"max_it": FINAL_M_STEPS}), self.frame)

    def description(self) -> str:
        omitted = self.frame.rows.omitted
        remark = f" ({omitted:,} deleted due to missingness)" if omitted else ""
        size = f"{counted(len(self.labels), 'term')}, {len(self.frame):,} rows"
        return f"Response: {self.frame.terms.response}; {size}{remark}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(title: str, labels: Sequence[Any]) -> str:
    """One line, wrapped between labels."""
    lines = [title + ":"]
    for label in map(str, labels if len(labels) else ["none"]):
        if len(lines[-1]) + len(label) + 2 > settings.width:
            lines.append("   ")
        lines[-1] += f" {label},"
    return "\n".join(lines)[:-1]


def read_candidates(
    function: str, formula: Any, data: Any, subset: Any, na_action: Any, contrasts: Any
) -> Candidates:
    if isinstance(formula, Fit):
        raise ArgumentError(f"{function}() takes a formula and data, not a fit: pass formula(fit), data=...")
    call = record_call(function, formula, data=data, subset=subset, na_action=na_action, contrasts=contrasts)
    frame = call.build_frame()
    if not frame.terms.terms:
        raise ModelError("the formula has no terms to select from")
    if np.ptp(frame.response) == 0:
        raise DataError(f"the response {frame.terms.response} is constant, so there is nothing to explain")
    return Candidates(call, frame)


class Selection(Report):
    """A choice of terms. `summary`, `coef`, `predict` and the like apply to its final fit, `.model`."""

    candidates: Candidates
    selected: list[str]
    is_robust = True

    @cached_property
    def model(self) -> Fit:
        return self.candidates.only(self.candidates.numbers_of(self.selected)).fit(self.is_robust)

    @property
    def terms(self) -> Terms:
        return self.model.terms

    def predict(self, *args: Any, **kwargs: Any) -> Any:
        return predict(self.model, *args, **kwargs)


def _on_model(generic: Any) -> None:
    generic.register(Selection, lambda object, *args, **kwargs: generic(object.model, *args, **kwargs))


for _generic in (coef, confint, fitted, predict, residuals, summary, vcov):
    _on_model(_generic)
