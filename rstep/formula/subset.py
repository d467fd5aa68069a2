"""The rows that `subset=` picks."""

import numpy as np
import pandas as pd

from rstep.base.convert import index_labels
from rstep.base.positions import bounded, positions
from rstep.base.values import Vector, described, is_numbered, names_of, texts
from rstep.errors import DataError, warn
from rstep.formula.evaluate import Evaluator
from rstep.formula.guards import check_positions
from rstep.formula.rows import check_row_labels, is_among
from rstep.formula.terms import functions_in
from rstep.language.deparse import one_line
from rstep.language.syntax import Apply, Node, Unary, is_call, names_in

# A few numbers to leave out were probably read off a report. Many are a split of the rows by position.
FEW_ROWS = 10
# These give positions, whatever the rows' labels are.
FINDING = ("which", "which.max", "which.min")
COUNTING = {*FINDING, "order", "sample", "seq", "seq_len", "nrow", "length", "match"}


def chosen_rows(subset: Node | pd.Index, labels: pd.Index, evaluator: Evaluator) -> np.ndarray:
    """Positions from 0, with -1 for NA."""
    if isinstance(subset, pd.Index):
        check_row_labels("subset", subset, labels)
        return labels.get_indexer_for(subset if labels.is_unique else subset.unique())
    plain = Evaluator(evaluator.names, len(labels))
    plain.r_rules = evaluator.r_rules
    plain.index = evaluator.index
    with np.errstate(all="ignore"):
        return plain.located(subset, lambda node: _picked(node, labels, plain))


def _picked(subset: Node, labels: pd.Index, evaluator: Evaluator) -> np.ndarray:
    is_negative = isinstance(subset, Unary) and subset.operator == "-"
    picking = subset.operand if isinstance(subset, Unary) and is_negative else subset
    index = evaluator.value(picking)
    if not isinstance(index, Vector):
        raise DataError(f"subset must be logical values, positions or row labels, not {described(index)}")
    if (
        not evaluator.r_rules
        and isinstance(picking, Apply)
        and any(is_call(picking, name) for name in FINDING)
    ):
        index = _found_rows(picking, index, labels, evaluator)
    if index.typeof == "character":
        names = _names(labels)
        rows = bounded(index, len(labels), names, "row")
        return np.flatnonzero(~is_among(labels, labels[rows])) if is_negative else rows
    if is_negative:
        if index.typeof == "logical":
            raise DataError("- turns logical values into numbers; to leave these rows out, write ! instead")
        index = -index
    if not evaluator.r_rules:
        if index.typeof != "logical":
            _refuse_labels_as_positions(subset, index.cells, labels, evaluator)
        check_positions(index, len(labels), None)
    rows = positions(index, len(labels))
    return np.where(rows < len(labels), rows, -1)


def _found_rows(call: Apply, found: Vector, labels: pd.Index, evaluator: Evaluator) -> Vector:
    """The residuals of a fit that has lost rows have other positions than the data, but the same labels."""
    names = names_of(found)
    if names is None:
        return found
    known = pd.Index(_names(labels)).astype(str)
    if not known.is_unique:
        if len(evaluator.value(call.arguments[0])) == len(labels):
            return found
        raise DataError(
            f"{one_line(call)[:80]} counts other rows than the data's, whose labels repeat; "
            "fit with na_action=na_exclude, or relabel the data with reset_index(drop=True)"
        )
    rows = known.get_indexer(names)
    if (rows < 0).any() or np.array_equal(rows + 1, found.cells):
        return found
    warn(
        f"{one_line(call)[:80]} counts other rows than the data's, so its labels are used; R would take other rows"
    )
    return texts(names)


def _names(labels: pd.Index) -> np.ndarray:
    names = index_labels(labels)
    return np.arange(len(labels)) if names is None else names


def _refuse_labels_as_positions(
    subset: Node, cells: np.ndarray, labels: pd.Index, evaluator: Evaluator
) -> None:
    """Where the rows are labelled by other numbers than their positions, a number may mean either."""
    if labels.dtype.kind in "iu" and is_numbered(labels.to_numpy()):
        return
    for name in names_in(subset):
        if isinstance(evaluator.names.variables.get(name), pd.Index):
            raise DataError(
                f"{name} holds row labels, but inside quotes numbers are positions from 1; "
                f"pass subset={name} or subset=data.index.drop({name}) without quotes"
            )
    is_counted = ":" in one_line(subset) or not COUNTING.isdisjoint(functions_in(subset))
    if labels.dtype.kind not in "iu" or is_counted or not len(cells) or not (cells <= 0).all():
        return
    if len(cells) > FEW_ROWS and any(names_in(subset)):
        return
    for number in (-cells).astype(int).tolist():
        if number in labels and (not 0 < number <= len(labels) or labels[number - 1] != number):
            raise DataError(
                f"the row labelled {number} is not the one at position {number}. To leave out the row with that "
                f'label, write subset=\'-"{number}"\'; for the position, subset="seq_len({len(labels)}) != {number}"'
            )
