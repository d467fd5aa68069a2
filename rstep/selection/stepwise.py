"""step and stepAIC: one search for every kind of model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rstep.arguments import choose, number, whole_number
from rstep.display.numbers import format_number, nan_as_na
from rstep.display.statistics import anova_text
from rstep.errors import ArgumentError, ModelError, warn
from rstep.formula.source import as_table, same_data
from rstep.formula.terms import Term
from rstep.models.call import warn_if_workspace_differs
from rstep.models.generalized import GeneralizedFit
from rstep.models.linear import LikelihoodFit, LinearFit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.progress import progress
from rstep.selection.criteria import Criterion, ranking, read_criterion
from rstep.selection.path import Path
from rstep.selection.scope import (
    Position,
    Scope,
    read_bounds,
    warn_of_common_rows,
    warn_of_zero_weights,
    widened_frame,
)
from rstep.selection.scorer import Round, Scorer, scorer_for, searchable
from rstep.selection.single_term import (
    changes_table,
    criterion_name,
    failure_message,
    recoding_message,
    respelling_message,
)

DIRECTIONS = ("both", "backward", "forward")
MASS_HEADERS = {"Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}


@dataclass(frozen=True)
class Trace:
    """How a search prints its progress."""

    test: str
    scale: float
    value_header: str
    headers: dict[str, str]

    def model(self, first: bool, criterion: Criterion, value: float, position: Position) -> None:
        shown = (
            format_number(value, 5)
            if criterion.decimals is None
            else format_number(round(value, criterion.decimals))
        )
        opening = "Start:" if first else "\nStep:"
        print(f"{opening}  {criterion.name}={shown}\n{position.terms().formula!r}\n", flush=True)

    def table(
        self, scorer: Scorer, round: Round, values: np.ndarray, labels: list[str], order: list[int]
    ) -> None:
        columns = changes_table(
            scorer, round, self.value_header, nan_as_na(values.tolist()), self.test, self.scale
        )
        ordered = {self.headers.get(name, name): [cells[i] for i in order] for name, cells in columns.items()}
        print(anova_text([labels[i] for i in order], ordered), flush=True)


class Search:
    """Moves one term at a time while that improves the criterion. `offered` spells the terms that may enter."""

    def __init__(
        self, fit: LikelihoodFit, space: Scope, scorer: Scorer, fixed: set[int], offered: dict[int, Term]
    ) -> None:
        self.fit, self.space, self.scorer = fit, space, scorer
        self.fixed, self.offered = fixed, offered
        self.position = Position(space, fit.terms)
        self.warnings: dict[str, str] = {}
        self.rows_differ = len(space.frame) < len(fit.frame)

    def current_fit(self) -> LikelihoodFit:
        terms = self.position.terms()
        return self.scorer.refit(
            self.fit.call.with_formula(terms.formula), self.space.frame.with_terms(terms)
        )

    def run(
        self, criterion: Criterion, steps: int, trace: Trace | None, keep: Callable[..., Any] | None
    ) -> Path:
        path = Path(criterion.name, kept=None if keep is None else [])
        position, step = self.position, ""
        visited: set[frozenset[int]] = set()
        with progress("step", None) as report:
            while True:
                visited.add(frozenset(position.model))
                drops, adds = self.candidates() if len(path.steps) < steps else ([], [])
                round = self.scorer.score(
                    self.space.columns(position.model), *self.space.changes(position.model, drops, adds)
                )
                values = criterion.values(round)
                value = float(values[0])
                if trace:
                    trace.model(not step, criterion, value, position)
                # A glm's table only approximates the AIC where the dispersion is estimated. R then stops here.
                if (
                    step
                    and criterion.name == "AIC"
                    and not criterion.test
                    and value >= path.values[-1] + 1e-7
                ):
                    return path
                path.record(step, self.scorer.count - int(round.rank[0]), float(round.deviance[0]), value)
                if keep is not None and path.kept is not None:
                    path.kept.append(keep(self.current_fit(), value))
                self.note_departures(drops, adds)
                choice = self.choose(criterion, round, values, drops, adds, trace) if drops or adds else 0
                if choice == 0 or frozenset(position.model) ^ {(drops + adds)[choice - 1]} in visited:
                    return path
                step = self.label(choice, drops, adds)
                if choice <= len(drops):
                    position.drop(drops[choice - 1])
                else:
                    t = adds[choice - 1 - len(drops)]
                    position.add(t, self.offered[t])
                report(len(path.steps))

    def candidates(self) -> tuple[list[int], list[int]]:
        model = self.position.model
        return self.space.droppable(model, self.fixed), self.space.addable(model, self.offered)

    def label(self, row: int, drops: list[int], adds: list[int]) -> str:
        if row > len(drops):
            return "+ " + ":".join(self.offered[adds[row - 1 - len(drops)]])
        return (
            "- " + ":".join(self.position.spelled[self.position.model.index(drops[row - 1])])
            if row
            else "<none>"
        )

    def choose(
        self,
        criterion: Criterion,
        round: Round,
        values: np.ndarray,
        drops: list[int],
        adds: list[int],
        trace: Trace | None,
    ) -> int:
        """The row of the round to move to; 0 is the model itself."""
        ranks = round.rank.tolist()
        idle = [row for row in range(1, len(ranks)) if ranks[row] == ranks[0]]
        if aliased := [row for row in idle if row <= len(drops)]:
            return aliased[-1]
        merit = np.array(criterion.merit(round, values))
        if max(ranks) >= self.scorer.count and -np.inf in merit:
            self.warnings["exact"] = (
                "models with as many coefficients as rows are passed over; R would choose them"
            )
            merit[round.rank >= self.scorer.count] = np.nan
        if (failed := np.isnan(round.deviance)).any():
            self.warnings.setdefault("failed", failure_message(self.label(int(failed.argmax()), drops, adds)))
        merit[idle] = np.nan
        order = ranking(merit, only_first=trace is None)
        if trace:
            labels = [self.label(row, drops, adds) for row in range(len(merit))]
            trace.table(self.scorer, round, values, labels, [row for row in order if row not in idle])
        return order[0]

    def note_departures(self, drops: list[int], adds: list[int]) -> None:
        frame = self.space.frame
        if "coding" not in self.warnings and (
            frame.contrasts or self.space.has_interactions or not frame.terms.intercept
        ):
            message = recoding_message(self.space, self.position.model, drops, adds)
            if message := message or respelling_message(self.position, [self.offered[t] for t in adds]):
                self.warnings["coding"] = message
        if frame.rows.gaps and not self.rows_differ and self.position.written is not None:
            used = {frame.terms.response or "", *frame.terms.offsets}.union(*self.position.spelled)
            self.rows_differ = frame.rows.omitted_for(used) < frame.rows.omitted


def _is_direction(value: Any) -> bool:
    words = value if isinstance(value, list | tuple) else [value]
    return bool(words) and all(
        isinstance(w, str) and w and any(d.startswith(w) for d in DIRECTIONS) for w in words
    )


@one_blas_thread
def _search(
    function: str,
    object: Any,
    scope: Any,
    scale: Any,
    direction: Any,
    trace: Any,
    keep: Any,
    steps: Any,
    test: Any,
    data: Any,
    criterion: Any,
    **settings: Any,
) -> Any:
    fit = searchable(function, object)
    if _is_direction(scope):
        if direction is not None or (scale != 0 and settings["k"] is not None):
            raise ArgumentError(
                f"in the short form {function}(fit, direction, k), give each of them only once"
            )
        scope, direction, scale, settings["k"] = None, scope, 0, scale or settings["k"]
    way = choose(
        "direction", ("backward" if scope is None else "both") if direction is None else direction, DIRECTIONS
    )
    if keep is not None and not callable(keep):
        raise ArgumentError(
            "keep is a function of a fit and its AIC; to keep terms in the model, use scope={'lower': ...}"
        )
    if data is not None and not same_data(fit.frame.source.data, as_table(data)):
        raise ArgumentError("data= is not the data of this fit; fit the model on that data first")
    if data is None:
        warn_if_workspace_differs(fit.call, fit.frame.source)
    lower, upper, owner = read_bounds(fit, scope)
    space = Scope(widened_frame(fit, None if way == "backward" else upper, owner))
    fixed = set(space.numbers_of(space.terms if way == "forward" else lower.terms if lower else ()))
    offered = (
        dict(zip(space.numbers_of(upper.terms), upper.terms, strict=True))
        if upper and way != "backward"
        else {}
    )
    if way == "forward" and len(space.terms) == len(fit.terms.terms):
        warn('there is nothing to add, so the model is unchanged; pass the candidates, as in scope="~ a + b"')

    scorer = scorer_for(fit, space.design)
    given = {name: value for name, value in settings.items() if value is not None} | (
        {"scale": scale} if scale != 0 else {}
    )
    rule = read_criterion(fit, scorer, criterion, given)
    _check_start(fit, scorer, scale)
    test = choose("test", rule.test or "none" if test is None else test, scorer.tests)
    header = criterion_name(fit, scale) if rule.name == "AIC" else rule.name
    headers = (
        MASS_HEADERS | ({"F value": "F Value"} if isinstance(fit, LinearFit) else {})
        if function == "stepAIC"
        else {}
    )
    printer = Trace(test, scale, header, headers) if number("trace", trace, 0) else None

    search = Search(fit, space, scorer, fixed, offered)
    path = search.run(rule, whole_number("steps", steps), printer, keep)
    for message in search.warnings.values():
        warn(message)
    if search.rows_differ:
        warn_of_common_rows(space.frame)
    chosen = search.current_fit()
    path.criterion = header
    if function == "stepAIC":
        path.heading = (
            "Stepwise Model Path \nAnalysis of Deviance Table\n\n"
            f"Initial Model:\n{fit.terms.formula!r}\n\nFinal Model:\n{chosen.terms.formula!r}"
        )
    return replace(chosen, search=path)


def _check_start(fit: LikelihoodFit, scorer: Scorer, scale: float) -> None:
    if isinstance(fit, GeneralizedFit):
        if fit.family.is_quasi:
            raise ModelError(
                f'the {fit.family.family} family has no likelihood, and so no AIC; use drop1(fit, test="F")'
            )
        if not fit.converged:
            raise ModelError(
                "the starting fit did not converge; raise maxit or, under separation, start from a smaller model"
            )
        if not np.isfinite(fit.aic):
            raise ModelError(
                "the AIC of this fit is infinite: its counts are not whole numbers, or it fits exactly"
            )
    if not isinstance(fit, LinearFit):
        return
    if not scale and fit.rank >= scorer.count:
        raise ModelError(
            f"the model has as many coefficients as rows ({scorer.count}), so it fits exactly and has no AIC; "
            'start from a smaller model, with direction="forward"'
        )
    if fit.is_perfect:
        warn("the fit is essentially perfect, so selection would compare rounding noise")
    warn_of_zero_weights(fit)


def step(
    object: Any,
    scope: Any = None,
    scale: float = 0,
    direction: Any = None,
    trace: float = 1,
    keep: Callable[[Any, float], Any] | None = None,
    steps: int = 1000,
    k: float | None = None,
    *,
    test: str | None = None,
    data: Any = None,
    criterion: str = "AIC",
    enter: float | None = None,
    remove: float | None = None,
    K: int | None = None,
    folds: Any = None,
    seed: int | None = None,
) -> Any:
    """R's `step`: stepwise selection by AIC (k=2, the default), or by BIC with k=log(n).

    `scope` is the largest model, as a formula or a fit, or {"lower": ..., "upper": ...}. The direction is
    "both" with a scope and "backward" without. `step(fit, "both", 2)` is short for direction and k.
    `criterion` may also be "BIC", "AICc", "Cp", "adjR2", "PRESS", "CV" (with `K`, `folds`, `seed`) or "F"
    (with the levels `enter`, 0.05, and `remove`, 0.10). The result's `.anova` holds the path.

    >>> from rstep import *
    >>> formula(step(lm("log(Y) ~ .", dataset("surgical")), trace=0))
    log(Y) ~ X1 + X2 + X3 + X5 + X6 + X8
    """
    return _search("step", **locals())


def stepAIC(
    object: Any,
    scope: Any = None,
    scale: float = 0,
    direction: Any = None,
    trace: float = 1,
    keep: Callable[[Any, float], Any] | None = None,
    steps: int = 1000,
    use_start: bool = False,
    k: float | None = None,
    *,
    test: str | None = None,
    data: Any = None,
) -> Any:
    """MASS's `stepAIC`: `step`, with MASS's column names and printed path.

    Candidates of a glm always start from the current fit, which is what `use_start` asks for.

    >>> from rstep import *
    >>> stepAIC(lm("stack.loss ~ .", dataset("stackloss")), trace=0).anova["Step"].tolist()
    ['', '- Acid.Conc.']
    """
    return _search("stepAIC", object, scope, scale, direction, trace, keep, steps, test, data, "AIC", k=k)
