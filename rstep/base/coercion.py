"""R's conversions between its own types."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.code import is_code
from rstep.base.factors import Factor, as_factor, level_names
from rstep.base.repeats import once_each
from rstep.base.times import is_instant, time_texts
from rstep.base.values import (
    NAN,
    SHAPE,
    Frame,
    Type,
    Value,
    Vector,
    described,
    given_row_names,
    height,
    highest,
    inherits,
    is_factor,
    is_labelled,
    label_texts,
    missing_cells,
    nan_cells,
    new_array,
    objects,
    only,
    shaped,
    texts,
    with_attrs,
)
from rstep.display.numbers import Cell, format_each, format_numbers
from rstep.errors import DataError, warn

NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)\s*", re.IGNORECASE | re.ASCII)
PLAIN_NUMBERS = re.compile(r"[-+.0-9eE ]*")
LOGICAL_TEXTS = objects(["FALSE", "TRUE", None])
TRUTHS = dict.fromkeys(["TRUE", "true", "True", "T"], 1.0) | dict.fromkeys(
    ["FALSE", "false", "False", "F"], 0.0
)


class NotNumeric(DataError):
    """`culprit` is the value, so that a caller who knows its name can say more."""

    def __init__(self, culprit: object) -> None:
        super().__init__(f"numbers are needed here, not {described(culprit)}")
        self.culprit = culprit


def numeric_cells(x: object) -> np.ndarray:
    """The floats of a logical, integer or double vector; NULL has none. Anything else is refused."""
    if isinstance(x, Vector) and x.typeof != "character" and not is_factor(x):
        return x.cells
    if x is None:
        return np.empty(0)
    raise NotNumeric(x)


def number_cells(cells: np.ndarray) -> list[Cell]:
    """Floats as the number formats take them: None for NA, and nan for NaN."""
    listed: list[Cell] = cells.tolist()
    missing = np.isnan(cells)
    if np.count_nonzero(missing):
        for place in np.flatnonzero(missing & ~nan_cells(cells)).tolist():
            listed[place] = None
    return listed


def text_cells(x: Value) -> np.ndarray:
    """R's `as.character`, with None for NA. A factor gives its labels."""
    if x.typeof == "character":
        return x.cells
    if x.typeof == "list":
        return objects(map(_element_text, x.cells))
    if is_factor(x):
        return objects([*x.attrs["levels"], None])[codes_of(x)]
    if is_instant(x):
        return time_texts(x)
    if x.typeof == "logical":
        return LOGICAL_TEXTS[np.fmin(x.cells, 2).astype(np.intp)]
    return once_each(_integer_texts, x.cells) if x.typeof == "integer" else number_texts(x.cells)


def _integer_texts(cells: np.ndarray) -> np.ndarray:
    return objects([f"{int(cell)}" if cell == cell else None for cell in cells.tolist()])


def number_texts(cells: np.ndarray, digits: int = 15, scipen: int = 0) -> np.ndarray:
    """Each float in a layout of its own, with None for NA."""

    def written(numbers: np.ndarray) -> np.ndarray:
        missing = np.isnan(numbers)
        if not np.count_nonzero(missing):
            return objects(format_each(numbers.tolist(), digits, scipen))
        result = np.where(nan_cells(numbers), objects(["NaN"]), objects([None]))
        result[~missing] = written(numbers[~missing])
        return result

    return once_each(written, cells)


def _element_text(element: object) -> str | None:
    if not isinstance(element, Value):
        return "NULL" if element is None else str(element)
    if is_code(element):
        return str(element._thing)
    cells = text_cells(element).tolist()
    if len(cells) == 1:
        return cells[0]
    if element.typeof == "integer" and len(cells) and (np.diff(element.cells) == 1).all():
        return f"{cells[0]}:{cells[-1]}"
    quote = '"' if element.typeof == "character" else ""
    return "c(" + ", ".join("NA" if cell is None else quote + cell + quote for cell in cells) + ")"


def cells_as(x: Value, typeof: Type) -> np.ndarray:
    """The cells in another type, as `as.numeric` and its like give them. A factor's numbers are its codes."""
    if x.typeof == typeof:
        return x.cells
    if typeof == "character":
        return text_cells(x)
    if typeof == "list":
        attrs = only(x.attrs, ("levels", "class", "tzone", "units")) if "dim" not in x.attrs else {}
        return objects(Vector(cell.copy(), x.typeof, attrs) for cell in x.cells.reshape(-1, 1))
    if x.typeof == "list":
        if not all(isinstance(cell, Vector) and len(cell) == 1 for cell in x.cells):
            raise DataError(
                f"{described(x)} cannot be made {typeof} unless each element is one value; use unlist"
            )
        return np.array([cells_as(cell, typeof)[0] for cell in x.cells], dtype=float)
    if typeof == "logical" and is_labelled(x):
        return np.array([TRUTHS.get(cell, np.nan) for cell in text_cells(x)], dtype=float)
    cells = once_each(_read_numbers, x.cells) if x.typeof == "character" else x.cells
    if typeof == "double":
        return cells
    if typeof == "logical":
        return np.where(np.isnan(cells), np.nan, cells != 0)
    return np.where(np.isfinite(cells), np.trunc(cells) + 0.0, np.nan)


def _read_numbers(cells: np.ndarray) -> np.ndarray:
    listed = cells.tolist()
    # Of texts with these characters alone, Python reads just those that R does.
    if PLAIN_NUMBERS.fullmatch("".join(filter(None, listed))):
        with contextlib.suppress(ValueError):
            return np.array([float(text) if text else np.nan for text in listed])
    numbers = [
        float(text) if text and NUMBER.fullmatch(text) else NAN if text == "NaN" else np.nan
        for text in listed
    ]
    for text, number in zip(listed, numbers, strict=True):
        if number != number and text and text.strip() not in ("NA", "NaN", ""):
            warn(f"NAs introduced by coercion: {text!r} is not a number")
            break
    return np.array(numbers)


def truth(x: Value) -> bool:
    """The value as the condition of R's `if`."""
    if len(x.cells) != 1:
        raise DataError(f"a condition needs one value, not {len(x.cells):,}; use any(), all() or ifelse()")
    cell = cells_as(x, "logical")[0]
    if cell != cell:
        raise DataError("a condition needs TRUE or FALSE, but this one is NA")
    return bool(cell)


def codes_of(x: Value) -> np.ndarray:
    """A factor's positions among its levels, from 0, with -1 for NA."""
    return np.fmax(x.cells, 0).astype(np.intp) - 1


def with_level_order(x: Value, order: Sequence[int] | np.ndarray) -> Vector:
    """The factor with just the levels at these positions, in this order."""
    numbers = np.full(len(x.attrs["levels"]) + 1, np.nan)
    numbers[np.asarray(order, np.intp)] = np.arange(1, len(order) + 1)
    levels = tuple(x.attrs["levels"][place] for place in order)
    return with_attrs(Vector(numbers[codes_of(x)], "integer", x.attrs), {"levels": levels, "contrasts": None})


def to_factor(x: Value, sort_texts: bool = True) -> Factor:
    """R's `as.factor`, in coded form."""
    if is_factor(x):
        return Factor(
            codes_of(x),
            level_names(x.attrs["levels"]),
            inherits(x, "ordered"),
            contrasts=x.attrs.get("contrasts"),
        )
    if x.typeof in ("character", "list"):
        return as_factor(text_cells(x), sort_texts)
    codes, distinct = pd.factorize(x.cells, sort=True)
    names = text_cells(Vector(distinct, x.typeof, only(x.attrs, ("class", "tzone", "units")))).tolist()
    return Factor(codes, tuple(names)).merged()


def from_factor(factor: Factor) -> Vector:
    cells = np.where(factor.codes < 0, np.nan, factor.codes + 1.0)
    if factor.kind == "logical":
        return Vector(cells - 1, "logical")
    if factor.kind == "text":
        return Vector(objects([*factor.levels, None])[factor.codes], "character")
    attrs: dict[str, Any] = {"levels": factor.levels}
    attrs["class"] = ("ordered", "factor") if factor.ordered else ("factor",)
    if factor.contrasts is not None:
        attrs["contrasts"] = factor.contrasts
    return Vector(cells, "integer", attrs)


def without_levels(x: Value) -> Value:
    """A factor as the text of its labels; anything else as it is."""
    return texts(text_cells(x), only(x.attrs, SHAPE)) if is_factor(x) else x


def flat_columns(frame: Frame) -> tuple[list[Value], list[str]]:
    """The columns and their names, with each matrix among them spread over several."""
    columns: list[Value] = []
    names: list[str] = []
    for name, column in zip(frame.attrs["names"], frame.cells, strict=True):
        if isinstance(column, Frame):
            parts, labels = flat_columns(column)
        elif len(column.attrs.get("dim", ())) == 2:
            parts = [Vector(cells, column.typeof) for cells in shaped(column).T]
            given = column.attrs.get("dimnames", (None, None))[1]
            labels = list(label_texts(np.arange(1, len(parts) + 1) if given is None else given))
        else:
            parts = [column]
            labels = []
        columns += parts
        names += [name] if len(parts) == 1 else [f"{name}.{label}" for label in labels]
    return columns, names


def frame_matrix(frame: Frame) -> Vector:
    """R's `as.matrix` of a data frame: text if any column is text, a factor or dates."""
    columns, names = flat_columns(frame)
    typeof = highest("character" if is_factor(each) or is_instant(each) else each.typeof for each in columns)
    parts = [_matrix_text(each) if typeof == "character" else cells_as(each, typeof) for each in columns]
    array = np.array(parts).T if parts else np.empty((height(frame), 0))
    return new_array(array, typeof, (given_row_names(frame), names))


def _matrix_text(column: Value) -> np.ndarray:
    if column.typeof in ("integer", "double") and "class" not in column.attrs:
        return np.where(
            missing_cells(column), np.array(None), objects(format_numbers(number_cells(column.cells)))
        )
    return text_cells(column)
