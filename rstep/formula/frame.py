"""The model frame: a formula's variables on the rows that the model uses."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.factors import Factor
from rstep.base.values import List
from rstep.errors import ArgumentError, DataError, did_you_mean, warn
from rstep.formula.codings import contrast_matrix
from rstep.formula.evaluate import Evaluator
from rstep.formula.learning import Learner, Memory
from rstep.formula.levels import check_factor, warn_of_blanks, warn_of_lookalikes, with_used_levels
from rstep.formula.names import Names
from rstep.formula.row_by_row import mixes_rows
from rstep.formula.rows import OFFSET, SUBSET, WEIGHTS, Rows
from rstep.formula.source import Source, as_table
from rstep.formula.subset import chosen_rows
from rstep.formula.terms import Terms
from rstep.formula.values import Matrix, NotNumbers, Variable, is_categorical, missing_rows, numbered, numbers
from rstep.language.caller import NOWHERE, Caller, Environment
from rstep.language.deparse import name_text, one_line
from rstep.language.syntax import Name, Node


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """`variables` maps labels to values on the rows in use. `extras` holds the expressions for WEIGHTS and
    OFFSET, `memory` what the transforms have learned, and `contrasts` each factor's coding. Within a fold,
    `training` masks the data's rows that transforms may learn from."""

    terms: Terms
    source: Source
    extras: dict[str, Node]
    rows: Rows
    variables: dict[str, Variable]
    memory: Memory
    chosen_contrasts: dict[str, Any]
    contrasts: dict[str, Matrix | None]
    training: np.ndarray | None = None
    keeps_levels: bool = False

    def __len__(self) -> int:
        return len(self.rows.labels if self.rows.positions is None else self.rows.positions)

    def numeric(self, label: str) -> np.ndarray:
        """The variable as one column of numbers."""
        try:
            values = numbers(self.variables[label])
        except NotNumbers as error:
            raise DataError(
                error.about(label.strip("()") if label in self.extras else label, self.rows.index)
            ) from None
        if values.ndim > 1:
            raise DataError(f"{label} has {values.shape[1]} columns, but only one can be used here")
        return values

    @cached_property
    def response(self) -> np.ndarray:
        if self.terms.response is None:
            raise ArgumentError('the formula needs a response before the ~, as in "y ~ x"')
        return self.numeric(self.terms.response)

    @cached_property
    def weights(self) -> np.ndarray | None:
        if WEIGHTS not in self.variables:
            return None
        weights = self.numeric(WEIGHTS)
        if weights.min() < 0:
            row = weights.argmin()
            raise DataError(
                f"weights cannot be negative, but row {self.rows.index[row]} has {weights[row]:g}"
            )
        if not weights.any():
            raise DataError("every weight is zero")
        return weights

    @cached_property
    def offset(self) -> np.ndarray | None:
        parts = [self.numeric(label) for label in (*self.terms.offsets, OFFSET) if label in self.variables]
        return np.sum(parts, axis=0) if parts else None

    @property
    def target(self) -> np.ndarray:
        """What least squares fits: the response less the offset."""
        return self.response if self.offset is None else self.response - self.offset

    @property
    def expressions(self) -> list[str]:
        return [*self.terms.variables, *map(one_line, self.extras.values())]

    @property
    def mixing(self) -> list[str]:
        """The variables in which a row's value depends on the other rows in a way that cannot be learned."""
        verdicts = self.memory.mixes
        nodes = (
            {one_line(node): node for node in (self.terms.variables | self.extras).values()}
            if verdicts
            else {}
        )
        for text, node in nodes.items():
            if text in verdicts and verdicts[text] is None:
                verdicts[text] = mixes_rows(node, self.source, self.memory, len(self.rows.labels))
        return [text for text in nodes if verdicts.get(text)]

    @property
    def learned(self) -> list[str]:
        """The parts of the formula whose values depend on the rows that they were trained on."""
        keys = [key for key in self.memory.learned if any(key in text for text in self.expressions)]
        return keys + self.mixing

    def with_terms(self, terms: Terms, variables: Mapping[str, Any] | None = None) -> "ModelFrame":
        """Other terms on the same rows, less those in which a new variable is missing.

        The new terms may need `variables`, and then those of the caller.
        """
        source = (
            replace(self.source, variables={**variables, **self.source.variables})
            if variables
            else self.source
        )
        nodes = {label: node for label, node in terms.variables.items() if label not in self.variables}
        names = Names(source, Caller() if nodes else NOWHERE)
        evaluator = Learner(names, self.memory.without(set()), len(self.rows.labels), self.training)
        new = _evaluated(evaluator, nodes, (terms.response or "the data", len(self.rows.labels)))
        kept = {
            label: self.variables[label]
            for label in (*terms.variables, WEIGHTS, OFFSET)
            if label in self.variables
        }
        frame = replace(self, terms=terms, variables=kept)
        return _completed(frame, new, evaluator) if new else _with_contrasts(frame)

    def with_contrasts(self, contrasts: Mapping[str, Any]) -> "ModelFrame":
        chosen = self.chosen_contrasts | _named_contrasts(contrasts, self.variables, self.source)
        return _with_contrasts(replace(self, chosen_contrasts=chosen, contrasts={}))

    def holding_out(self, held_out: np.ndarray) -> "ModelFrame":
        """These rows get weight zero, and the transforms learn again from the others."""
        training = np.zeros(len(self.rows.labels), dtype=bool)
        positions = slice(None) if self.rows.positions is None else self.rows.positions
        if self.training is not None:
            # Within a fold, the rows that it holds out stay out.
            held_out = held_out | ~self.training[positions]
        training[np.arange(len(training))[positions][~held_out]] = True
        if self.mixing:
            raise DataError(
                f"{self.mixing[0]} depends on all the rows together, so held-out rows would shape the fit. "
                "If that is meant, make it a column of the data first"
            )
        frame = replace(self, training=training, memory=self.memory.without(set(self.memory.learned)))
        if learned := self.learned:
            evaluator = Learner(self.source, frame.memory, len(training), training)
            nodes = {
                label: node
                for label, node in (self.terms.variables | self.extras).items()
                if (text := one_line(node)) not in self.memory.fixed and any(key in text for key in learned)
            }
            kept = {label: value for label, value in self.variables.items() if label not in nodes}
            frame = _completed(
                replace(frame, variables=kept, contrasts={}), _evaluated(evaluator, nodes), evaluator
            )
            if len(frame) < len(self):
                lost = self.rows.index.difference(frame.rows.index, sort=False)
                raise DataError(f"a transform learned without row {lost[0]} has no value for that row")
        weights = ~held_out * (1.0 if frame.weights is None else frame.weights)
        return replace(frame, variables=frame.variables | {WEIGHTS: weights})

    def to_pandas(self) -> pd.DataFrame:
        """R's model frame. A matrix variable is spread over columns."""
        columns: dict[str, Any] = {}
        response: list[str] = []
        for label, node in (self.terms.variables | self.extras).items():
            if (value := self.variables.get(label)) is None:
                continue
            name = node.name if isinstance(node, Name) and label not in self.extras else label
            if isinstance(value, Matrix):
                titles = [each or str(j) for j, each in enumerate(value.names, 1)]
                suffixes = titles if len(set(titles)) == len(titles) else range(1, len(titles) + 1)
                own = {f"{name}.{each}": value.values[:, j] for j, each in enumerate(suffixes)}
            else:
                own = {name: value.to_pandas() if isinstance(value, Factor) else value}
            columns |= own
            if label == self.terms.response:
                response = list(own)
        table = pd.DataFrame(columns, self.rows.index.view(), copy=True)
        table.attrs["response"] = response
        return table


def build_frame(
    terms: Terms,
    source: Source,
    caller: Environment,
    extras: dict[str, Node],
    subset: Node | pd.Index | None = None,
    na_action: str = "na_omit",
    contrasts: Mapping[str, Any] | None = None,
    keeps_levels: bool = False,
) -> ModelFrame:
    """Evaluates the variables on all of the data, as R does; then takes the subset and the complete rows."""
    nodes = terms.variables | extras
    evaluator = Learner(Names(source, caller), Memory())
    first = dict(islice(nodes.items(), 1))
    values = _evaluated(evaluator, first)
    count = len(next(iter(values.values()))) if values else evaluator.rows or 0
    if evaluator.rows not in (None, count):
        # The first variable, such as y[-1], has shown that the model's rows are not the data's.
        evaluator = Learner(evaluator.names, Memory(), count)
        values = {}
    evaluator.rows = count
    like = (next(iter(first)), count) if first else None
    values |= _evaluated(
        evaluator, {label: node for label, node in nodes.items() if label not in values}, like
    )
    response = values.get(terms.response or "")
    if isinstance(response, Matrix) and response.names == numbered(response.values).names:
        # Several responses without names are not numbered, as predictors are.
        values[terms.response or ""] = Matrix(response.values, ("",) * len(response.names))
    labels = evaluator.labels(count)
    chosen = None if subset is None else chosen_rows(subset, labels, evaluator)
    is_unlabelled = labels is not evaluator.index and not evaluator.r_rules
    rows = Rows(labels, chosen, na_action=na_action, is_unlabelled=is_unlabelled)
    coding = {} if contrasts is None else _named_contrasts(contrasts, values, source)
    blank = ModelFrame(terms, source, extras, rows, {}, evaluator.memory, coding, {}, None, keeps_levels)
    frame = _completed(blank, values, evaluator)
    if frame.rows.gaps:
        _warn_of_idle_gaps(frame)
    return frame


def _warn_of_idle_gaps(frame: ModelFrame) -> None:
    """As in R, a variable that the formula subtracts, as `y ~ . - junk` does, still costs its incomplete rows."""
    in_use = _in_use(frame)
    idle = [label for label in frame.rows.gaps if label != SUBSET and label not in in_use]
    lost = frame.rows.omitted - frame.rows.omitted_for(in_use)
    if idle and lost:
        warn(
            f"{', '.join(idle[:5])} is not in the model, but its missing values cost {lost:,} of "
            f"{len(frame) + lost:,} rows, as in R; take it out of the data to keep them"
        )


def _in_use(frame: ModelFrame) -> set[str]:
    terms = frame.terms
    return {terms.response or "", *terms.offsets, *frame.extras}.union(*terms.terms)


def _evaluated(
    evaluator: Evaluator, nodes: dict[str, Node], like: tuple[str, int] | None = None
) -> dict[str, Variable]:
    """The variables, all as long as the first, or as the variable whose label and length `like` gives."""
    values = {}
    for label, node in nodes.items():
        values[label] = value = evaluator.variable(node)
        like = like or (label, len(value))
        if len(value) != like[1]:
            name = label.strip("()") if label in (WEIGHTS, OFFSET) else label
            sizes = f"{name} has {len(value):,} values, but {like[0]} has {like[1]:,}"
            are_names = (
                isinstance(value, Factor) and set(value.levels) <= evaluator.names.table.columns.keys()
            )
            hint = "; to make terms from names, use reformulate()" if are_names else ""
            raise DataError(f"lengths differ: {sizes}{hint}")
    return values


def _named_contrasts(given: Any, values: dict[str, Variable], source: Source) -> dict[str, Any]:
    if isinstance(given, List):
        given = as_table(given, "contrasts")
    if not isinstance(given, Mapping):
        raise ArgumentError('contrasts is a dict by factor, such as {"wool": "contr.sum"}')
    named = {}
    for name, coding in given.items():
        label = name if name in values else name_text(str(name))
        if label not in values and name in source.columns:
            warn(f"{name} is not in the formula, so its contrasts are not used")
        elif not isinstance(values.get(label), Factor):
            raise ArgumentError(
                f"contrasts names {name!r}, not a factor of the formula.{did_you_mean(str(name), values)}"
            )
        named[label] = coding
    return named


def _completed(frame: ModelFrame, new: dict[str, Variable], evaluator: Learner) -> ModelFrame:
    """`frame` with `new` variables, given on all the data's rows, and without the rows that they miss."""
    old = frame.rows
    with np.errstate(all="ignore"):
        doubtful = [label for label, value in new.items() if not _is_plainly_finite(value)]
    rows = old
    if doubtful or old.chosen is not None:
        chosen = slice(None) if old.chosen is None else old.chosen
        gaps = {label: missing_rows(new[label])[chosen] for label in doubtful}
        if old.chosen is not None:
            gaps[SUBSET] = old.chosen < 0
        rows = without_gaps(old, {label: mask for label, mask in gaps.items() if mask.any()})
    variables = frame.variables
    if rows is not old and rows.omitted > old.omitted:
        assert rows.complete is not None
        still = rows.complete if old.complete is None else rows.complete[old.complete]
        variables = {label: value[still] for label, value in variables.items()}
    positions = rows.positions
    variables = variables | (
        new if positions is None else {label: each[positions] for label, each in new.items()}
    )
    frame = ModelFrame(
        frame.terms,
        evaluator.names.used_source(),
        frame.extras,
        rows,
        variables,
        evaluator.memory,
        frame.chosen_contrasts,
        frame.contrasts if rows is old else {},
        frame.training,
        frame.keeps_levels,
    )
    if not len(frame):
        raise DataError(_why_no_rows(rows))
    in_use = _in_use(frame) if doubtful else ()
    for label in doubtful:
        if label in in_use:
            _refuse_infinite(label, variables[label], rows)
    for label, value in variables.items():
        if isinstance(value, Factor) and is_categorical(value) and label != frame.terms.response:
            if not frame.keeps_levels or value.kind == "text":
                value = variables[label] = with_used_levels(value, label)
            if label in new and frame.training is None:
                warn_of_blanks(value, label)
                warn_of_lookalikes(value, label)
    return _with_contrasts(frame)


def _is_plainly_finite(value: Variable) -> bool:
    if isinstance(value, Factor):
        return value.codes.min(initial=0) >= 0
    return math.isfinite(np.add.reduce(value.values if isinstance(value, Matrix) else value, axis=None))


def without_gaps(rows: Rows, gaps: dict[str, np.ndarray]) -> Rows:
    if not gaps or rows.na_action == "na_pass":
        return rows
    if rows.na_action == "na_fail":
        label, mask = next(iter(gaps.items()))
        raise DataError(
            f"{label} is missing in row {rows.chosen_labels[mask.argmax()]}, and na_action is na_fail"
        )
    complete = ~np.any(list(gaps.values()), axis=0)
    return replace(
        rows,
        complete=complete if rows.complete is None else complete & rows.complete,
        gaps={**rows.gaps, **gaps},
    )


def _why_no_rows(rows: Rows) -> str:
    if rows.chosen is not None and (rows.chosen < 0).all():
        return "subset selects no rows"
    if not rows.gaps:
        return "the data has no rows"
    label, mask = max(rows.gaps.items(), key=lambda item: item[1].sum())
    return f"there are no complete rows: {label} is missing in {mask.sum():,} of {len(mask):,}"


def _refuse_infinite(label: str, value: Variable, rows: Rows) -> None:
    if not isinstance(value, Factor):
        cells = numbers(value).reshape(len(value), -1)
        if len(places := np.argwhere(np.isinf(cells))):
            row, column = places[0]
            raise DataError(
                f"{label} is {cells[row, column]} in row {rows.index[row]}; a model needs finite numbers"
            )


def _with_contrasts(frame: ModelFrame) -> ModelFrame:
    """Checks each factor of the terms that has no coding yet, and gives it one."""
    factors = {label: value for label, value in frame.variables.items() if isinstance(value, Factor)}
    if not factors:
        return frame
    contrasts = dict(frame.contrasts)
    in_terms = set().union(*frame.terms.terms)
    for label, value in factors.items():
        if label in contrasts or label not in in_terms:
            continue
        check_factor(value, label, isinstance(frame.terms.variables[label], Name), frame.rows.index)
        contrasts[label] = contrast_matrix(value, label, frame.chosen_contrasts.get(label))
    return frame if len(contrasts) == len(frame.contrasts) else replace(frame, contrasts=contrasts)
