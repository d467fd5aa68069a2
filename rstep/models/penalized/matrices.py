"""Predictors that are given as a matrix, in place of a formula and its data."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.alignment import refuse_reordered, row_labels
from rstep.base.convert import to_python
from rstep.base.names import unique_names
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.base.values import described
from rstep.errors import ArgumentError, DataError
from rstep.formula.design import INTERCEPT, Block, Design
from rstep.formula.frame import ModelFrame
from rstep.formula.source import Source, as_table, is_table, owned
from rstep.formula.terms import Formula
from rstep.formula.values import Matrix, check_cells
from rstep.language.caller import NOWHERE, Caller
from rstep.language.parse import parse
from rstep.language.syntax import Name, Node
from rstep.models.call import Call, na_action_name
from rstep.models.inputs import NaAction


def numeric_table(name: str, given: MatrixLike) -> tuple[np.ndarray, pd.Index | None, list[str] | None]:
    """The cells, which may share memory with what was given, and the labels of the rows and columns, if any."""
    matrix = to_python(given)
    if is_table(matrix) and not isinstance(matrix, pd.DataFrame):
        matrix = pd.DataFrame(as_table(matrix, name))
    if isinstance(matrix, pd.DataFrame):
        if odd := [column for column, dtype in matrix.dtypes.items() if dtype.kind not in "fiub"]:
            raise DataError(
                f"column {odd[0]} of {name} does not hold numbers; give a formula and data, which codes factors"
            )
        names = None if isinstance(matrix.columns, pd.RangeIndex) else list(map(str, matrix.columns))
        return matrix.to_numpy(float, na_value=np.nan), matrix.index, names
    if hasattr(matrix, "toarray"):
        check_cells(matrix.shape[0], matrix.shape[1])
        matrix = matrix.toarray()
    try:
        return np.asarray(matrix, dtype=float), None, None
    except (TypeError, ValueError):
        raise DataError(f"{name} must be a matrix of numbers, not {described(given)}") from None


def matrix_call(function: str, x: MatrixLike, y: VectorLike | None, arguments: dict[str, Any]) -> Call:
    """The call of `function` on x and y. It stands for `y ~ .` on a frame of x's columns."""
    cells, index, names = numeric_table("x", x)
    if cells.ndim != 2 or not cells.size:
        raise DataError("x must be a matrix with a column for each predictor, or a formula")
    if y is None:
        raise ArgumentError(f"{function}() needs y beside a matrix x")
    if refused := [
        name for name in ("data", "subset", "na_action", "contrasts") if arguments[name] is not None
    ]:
        raise ArgumentError(f"{refused[0]} goes with a formula, not with x and y")
    names = unique_names([name or f"V{j + 1}" for j, name in enumerate(names or [""] * cells.shape[1])])
    caller = Caller()
    for name, value in {"y": y, "weights": arguments["weights"], "offset": arguments["offset"]}.items():
        refuse_reordered(name, value, index, "x")
    values = _response(y)
    if len(values) != len(cells):
        raise DataError(f"y has {len(values):,} values, but x has {len(cells):,} rows")
    index = row_labels(y) if index is None else index
    table = pd.DataFrame(np.array(cells, order="K"), index, names, copy=False)
    _refuse_gaps(table)
    response = unique_names([*names, "y"])[-1] if "y" in names else "y"
    source = Source(table, variables={response: values}, r_rules=caller.uses_r)
    written = caller.arguments(None, {"x": x, "y": y})
    shown = {name: written[name].node or Name(name) for name in written} | dict.fromkeys(arguments)
    kept = dict.fromkeys(arguments) | {"na_action": "na_fail"}
    blank = Call(function, Formula(Name(response), Name(".")), source, kept, shown)
    call = blank.with_arguments({name: each for name, each in arguments.items() if each is not None}, caller)
    if any(isinstance(each, Node) for each in call.arguments.values()):
        # Quoted weights may name the caller's variables, which the call must keep.
        return replace(call, source=call.build_frame(caller).source)
    return call


def _response(given: VectorLike) -> Sized:
    """Of two columns of counts, glmnet models the second, and a formula the first."""
    y = to_python(given)
    if np.ndim(y) == 0:
        raise DataError("y must have a value for each row of x; to name a column, give a formula and data")
    if np.ndim(y) != 2:
        return owned(y.array if isinstance(y, pd.Series) else y)
    if np.shape(y)[1] == 1:
        return owned(y.iloc[:, 0].array if isinstance(y, pd.DataFrame) else np.ravel(y))
    cells, _, names = numeric_table("y", y)
    return Matrix(cells[:, ::-1].copy(), tuple(names or "12")[::-1])


def _refuse_gaps(table: pd.DataFrame) -> None:
    cells = table.to_numpy()
    with np.errstate(all="ignore"):
        if np.isfinite(cells.sum()) or np.isfinite(cells).all():
            return
    row, column = np.argwhere(~np.isfinite(cells))[0]
    state = "missing" if np.isnan(cells[row, column]) else "infinite"
    raise DataError(
        f"column {table.columns[column]} of x is {state} in row {table.index[row]}; "
        "fill it in, or give a formula and data, which leaves incomplete rows out"
    )


def is_of_matrix(call: Call) -> bool:
    return "x" in call.shown and "formula" not in call.shown


class MatrixDesign(Design):
    """The design of a `matrix_call`. Its frame has a term for each column, and so is built only on demand."""

    def __init__(self, call: Call) -> None:
        assert isinstance(call.source.data, pd.DataFrame)
        self.call = call
        self.table = call.source.data
        self.height = len(self.table)
        self.width = self.table.shape[1] + 1
        self.starts = list(range(self.width + 1))
        self.has_intercept = True

    @cached_property
    def frame(self) -> ModelFrame:  # type: ignore[override]
        return self.call.build_frame(NOWHERE)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:  # type: ignore[override]
        return (INTERCEPT, *map(Block, self.frame.terms.terms))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return ("(Intercept)", *self.table.columns.tolist())

    @cached_property
    def responses(self) -> ModelFrame:
        """The frame without the predictors."""
        source = replace(self.call.source, data=pd.DataFrame(index=self.table.index), read={})
        return replace(
            self.call, formula=Formula(self.call.formula.response, parse("1")), source=source
        ).build_frame(NOWHERE)


def responses_of(design: Design) -> ModelFrame:
    """A frame with the design's rows, response, weights and offset."""
    return design.responses if isinstance(design, MatrixDesign) else design.frame


def predictors_of(design: Design) -> np.ndarray:
    """rows × the columns but the intercept."""
    if isinstance(design, MatrixDesign):
        return design.table.to_numpy()
    return design.matrix()[:, int(design.has_intercept) :]


def new_predictors(name: str, given: MatrixLike, wanted: Sequence[str]) -> tuple[np.ndarray, pd.Index]:
    """New rows of a design's columns: by name where it has all the names, and else by position."""
    if isinstance(given, pd.Series) and len(wanted) > 1:
        given = given.to_frame().T.infer_objects()
    if isinstance(given, pd.DataFrame) and given.columns.is_unique:
        places = given.columns.astype(str).get_indexer(wanted)
        given = given.iloc[:, places] if places.min() >= 0 else given
    cells, index, names = numeric_table(name, given)
    cells = cells.reshape(-1, 1) if cells.ndim < 2 and len(wanted) == 1 else np.atleast_2d(cells)
    if cells.ndim > 2 or cells.shape[1] != len(wanted):
        lacking = [each for each in wanted if each not in names] if names else []
        cause = f"; it lacks {lacking[0]}" if lacking else ""
        raise DataError(f"{name} has {cells.shape[1]:,} columns, but the fit has {len(wanted):,}{cause}")
    return cells, pd.RangeIndex(len(cells)) if index is None else index


def is_coded(design: Design, given: object, names: Sequence[str]) -> bool:
    """Whether new rows are a matrix of the design's columns, rather than data for its formula."""
    if not is_table(given) and not isinstance(given, pd.Series):
        return True
    return isinstance(given, pd.DataFrame) and list(given.columns) == names and design.frame.offset is None


def without_gaps(predictions: pd.DataFrame, na_action: NaAction | None) -> pd.DataFrame:
    """The predictions for the rows of a matrix that `na_action` keeps."""
    action = na_action_name(na_action or "na_pass")
    if action == "na_fail" and predictions.isna().any(axis=None):
        raise DataError("a new row has a missing value, and na_action is na_fail")
    return predictions if action == "na_pass" else predictions.dropna()


def with_data(call: Call, parameter: str, data: DataLike, caller: Caller) -> Call:
    """The call with data that came second, as for `lm`, and so in the place of `parameter`."""
    node = caller.arguments(None, {parameter: data})[parameter].node
    call = call.with_arguments({"data": data}, caller)
    return replace(call, shown=call.shown | {"data": node or Name("data")})
