"""A model frame on new rows, with the levels and the learned transforms of the fit."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rstep.data.factors import Factor
from rstep.errors import DataError
from rstep.formula.evaluate import Evaluator
from rstep.formula.factor_functions import unseen_level
from rstep.formula.frame import ModelFrame
from rstep.formula.operators import categories
from rstep.formula.rows import OFFSET, Rows
from rstep.formula.source import as_table
from rstep.formula.syntax import Node
from rstep.formula.values import Matrix, NotNumbers, Variable, missing_rows, numbers


def new_frame(
    frame: ModelFrame, newdata: Any, with_response: bool = False, extras: dict[str, Node] | None = None
) -> tuple[ModelFrame, np.ndarray]:
    """The frame on every row of `newdata`, and a mask of the rows in which something is missing."""
    if isinstance(newdata, pd.Series):
        newdata = newdata.to_frame().T.infer_objects()
    evaluator = Evaluator(
        frame.source, frame.states, newdata=as_table(newdata, "newdata"), fitted_rows=len(frame.rows.labels)
    )
    terms = frame.terms
    needed = {*terms.offsets, terms.response if with_response else None}.union(*terms.terms)
    nodes = {label: node for label, node in terms.variables.items() if label in needed}
    nodes |= {label: node for label, node in frame.extras.items() if label == OFFSET} | (extras or {})
    values = {label: evaluator.variable(node) for label, node in nodes.items()}
    index = evaluator.index
    if index is None:
        columns = values.values() or [evaluator.lookup(name) for name in evaluator.table.columns]
        index = pd.RangeIndex(1, max(map(len, columns), default=0) + 1)
    missing = np.zeros(len(index), dtype=bool)
    for label, value in values.items():
        if len(value) not in (1, len(index)):
            raise DataError(f"{label} has {len(value):,} values, but newdata has {len(index):,} rows")
        value = value if len(value) == len(index) else value[np.zeros(len(index), dtype=np.intp)]
        values[label] = _conformed(label, value, frame.variables.get(label), index)
        missing |= missing_rows(values[label])
    return replace(frame, rows=Rows(index), variables=values), missing


def _conformed(label: str, value: Variable, fitted: Variable | None, index: pd.Index) -> Variable:
    if isinstance(fitted, Factor):
        if fitted.kind == "logical" and isinstance(value, np.ndarray) and np.isin(value, (0, 1)).all():
            return replace(fitted, codes=value.astype(np.intp))
        found = categories(value)
        known = set(fitted.levels)
        if unseen := [level for level in found.used_levels() if level not in known]:
            raise unseen_level(label, unseen[0], fitted.levels)
        return replace(fitted, codes=found.with_levels(fitted.levels).codes)
    try:
        cells = numbers(value)
    except NotNumbers as error:
        raise DataError(f"in newdata, {error.about(label, index)}") from None
    width, wanted = cells.shape[1] if cells.ndim > 1 else 1, len(getattr(fitted, "names", "1"))
    if width != wanted:
        raise DataError(f"{label} has {width} columns in newdata, but had {wanted} in the fit")
    return Matrix(cells.reshape(-1, width), fitted.names) if isinstance(fitted, Matrix) else cells
