"""A variable as a model holds it: an array of floats, a matrix or a coded factor."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.coercion import codes_of
from rstep.base.convert import as_unlabelled
from rstep.base.factors import Factor, as_factor
from rstep.base.values import (
    MAX_CELLS,
    Frame,
    Value,
    Vector,
    described,
    dimnames_of,
    inherits,
    is_factor,
    label_texts,
    shaped,
)
from rstep.errors import DataError, FormulaError

MAX_LEVELS = 10_000
LOGICAL_LEVELS = ("FALSE", "TRUE")
NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
NUMBER_WITH_COMMA = re.compile(r"\s*[-+]?[\d.]*\d,\d[\d,.]*\s*")
NUMBER_WITH_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")
NUMBER_WITH_UNIT = re.compile(r"\s*[-+(]?\s?[$€£¥]?\s?-?\d[\d,.\s']*[%$€£¥)]?\s*")
MISSING_MARKER = re.compile(r"[\W_]*(n/?a|nan|null|none|nil|missing|n\.[ad]\.)?[\W_]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Matrix:
    """`values` is rows × columns. `names` are what a coefficient's name adds to the variable's label."""

    values: np.ndarray
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | np.ndarray) -> "Matrix":
        return Matrix(self.values[rows], self.names)


Variable = np.ndarray | Factor | Matrix


def numbered(values: np.ndarray) -> Matrix:
    return Matrix(values, tuple(str(j + 1) for j in range(values.shape[1])))


def is_logical(value: object) -> bool:
    return isinstance(value, Factor) and value.kind == "logical"


def is_categorical(value: object) -> bool:
    return isinstance(value, Factor) and value.kind != "logical"


def coded_column(column: object) -> Factor | None:
    """A column of text or categories, coded without a Python object for each cell. None for any other."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        return as_factor(column)
    is_text = isinstance(dtype, pd.StringDtype) or (isinstance(dtype, pd.ArrowDtype) and dtype.kind == "U")
    if isinstance(dtype, np.dtype) and dtype.kind == "O" and getattr(column, "ndim", 1) == 1:
        is_text = pd.api.types.infer_dtype(column) == "string"
    if is_text:
        return replace(as_factor(column), kind="text")
    return None


def from_python(thing: object) -> Any:
    """A vector or matrix as a Variable, which may share memory with it. Frames, functions and the like pass through."""
    if isinstance(thing, Factor | Matrix | pd.DataFrame | dict):
        return thing
    if (coded := coded_column(thing)) is not None:
        return coded
    value = as_unlabelled(thing)
    return variable(value) if isinstance(value, Value) and not isinstance(thing, Frame) else value


def variable(value: object) -> Variable:
    """One of R's values as a model holds it; a frame becomes a matrix."""
    if isinstance(value, Vector):
        return _matrix(value) if "dim" in value.attrs else _vector(value)
    if isinstance(value, np.ndarray | Factor | Matrix):
        return value
    if isinstance(value, pd.DataFrame):
        return variable(as_unlabelled(value))
    if isinstance(value, Frame):
        if len(value.cells) == 1:
            return variable(value.cells[0])
        if not len(value.cells):
            raise FormulaError("this has no columns")
        columns = [numbers(column) for column in value.cells]
        if any(column.ndim > 1 for column in columns):
            raise DataError("a data frame that holds a matrix cannot be one variable")
        return Matrix(np.array(columns).T, tuple(value.attrs["names"]))
    if isinstance(value, Value):
        raise DataError("a variable's cells must be single numbers or texts, but this is a list")
    raise FormulaError(f"this is {described(value)}, not data")


def _vector(value: Vector) -> np.ndarray | Factor:
    if value.typeof == "character":
        return replace(as_factor(value.cells), kind="text")
    if value.typeof == "logical":
        return Factor(np.fmax(value.cells, -1).astype(np.intp), LOGICAL_LEVELS, kind="logical")
    if value.attrs and is_factor(value):
        levels = tuple("NA" if level is None else level for level in value.attrs["levels"])
        return Factor(
            codes_of(value), levels, inherits(value, "ordered"), contrasts=value.attrs.get("contrasts")
        )
    return value.cells


def _matrix(value: Vector) -> Variable:
    array = shaped(value)
    if array.ndim > 2:
        raise DataError(f"a variable is a vector or a matrix, not an array of shape {array.shape}")
    if array.ndim == 1 or array.shape[1] == 1:
        return _vector(value)
    if not array.shape[1]:
        raise FormulaError("this has no columns")
    if value.typeof == "character":
        raise NotNumbers(replace(as_factor(value.cells), kind="text"))
    names = dimnames_of(value)[1]
    return (
        numbered(array) if names is None else Matrix(array, tuple(name or "" for name in label_texts(names)))
    )


def categories(value: object) -> Factor:
    """R's `as.factor` of a variable."""
    value = variable(value)
    if isinstance(value, Factor):
        return (
            value
            if value.kind == "factor"
            else replace(value.with_levels(value.used_levels()), kind="factor")
        )
    if isinstance(value, Matrix):
        raise DataError(f"a factor is made from one column, not from {len(value.names)}")
    check_levels(len(pd.unique(value[: 2 * MAX_LEVELS])))
    return as_factor(value)


def numbers(value: object) -> np.ndarray:
    """The value as floats: logical values are 0 and 1, and text and factors are refused."""
    value = variable(value)
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Matrix):
        return value.values[:, 0] if len(value.names) == 1 else value.values
    if value.kind == "logical":
        return np.where(value.codes < 0, np.nan, value.codes)
    raise NotNumbers(value)


class NotNumbers(DataError):
    """Whoever knows the variable's name and the rows' labels rewords this with `about`."""

    def __init__(self, factor: Factor) -> None:
        super().__init__("numbers are needed here, not text or a factor")
        self.factor = factor

    def about(self, label: str, row_labels: pd.Index | None = None) -> str:
        if self.factor.kind == "factor":
            return f"{label} is a factor, but numbers are needed here"
        bad = [not NUMBER.fullmatch(level) for level in self.factor.levels]
        rows = np.flatnonzero(np.array([*bad, False])[self.factor.codes])
        if not len(rows):
            return f"{label} holds numbers as text; use as.numeric({label}) or convert the column"
        cell = self.factor.levels[self.factor.codes[rows[0]]]
        row = rows[0] if row_labels is None or len(row_labels) != len(self.factor) else row_labels[rows[0]]
        return f"{label} holds text, not numbers: row {row} has {cell!r}. {self._remedy(cell)}"

    def _remedy(self, cell: str) -> str:
        if NUMBER_WITH_COMMA.fullmatch(cell):
            with_commas = filter(NUMBER_WITH_COMMA.fullmatch, self.factor.levels)
            if all(map(NUMBER_WITH_THOUSANDS.fullmatch, with_commas)):
                return 'If the commas mark thousands, convert the column with .str.replace(",", "").astype(float)'
            return 'Read the file with dec=","'
        if NUMBER_WITH_UNIT.fullmatch(cell):
            return "Take out the signs and separators, then convert the column with pd.to_numeric"
        if not any(map(NUMBER.fullmatch, self.factor.levels)):
            return "Text can be a predictor in a formula, or the response of a binomial glm"
        return f"If that marks a missing value, read the file with na_strings={cell!r}"


def is_spoiled_numbers(value: Variable) -> bool:
    """Whether this text is a numeric column that a stray cell or decimal commas kept from being read."""
    if not isinstance(value, Factor) or value.kind != "text":
        return False
    plain = [level for level in value.levels if NUMBER.fullmatch(level)]
    if len(plain) == len(value.levels):
        return False
    numeric = set(plain).union(filter(NUMBER_WITH_COMMA.fullmatch, value.levels))
    others = [level for level in value.levels if level not in numeric]
    if len(numeric) >= 3 and all(map(MISSING_MARKER.fullmatch, others)):
        return True
    # "10%", "20%", "30%" may be the treatments of an experiment; dozens of such values are not.
    if len(value.levels) > 12:
        numeric.update(filter(NUMBER_WITH_UNIT.fullmatch, others))
        others = [level for level in others if level not in numeric]
    # "1", "2", "3+" are categories; many different numbers beside a few words are measurements.
    return len(numeric) >= max(6, 4 * len(others))


def missing_rows(value: Variable) -> np.ndarray:
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value.values).any(axis=1) if isinstance(value, Matrix) else np.isnan(value)


def same_variable(first: Variable, second: Variable) -> bool:
    """Whether two variables have the same levels by name, or the same numbers but for rounding."""
    if isinstance(first, Factor) and isinstance(second, Factor):
        return not second.levels_beyond(first.levels) and np.array_equal(
            first.codes, second.with_levels(first.levels).codes
        )
    if isinstance(first, Factor) or isinstance(second, Factor):
        return False
    a = numbers(first)
    b = numbers(second)
    noise = 1e-12 * np.abs(a[np.isfinite(a)]).max(initial=0)
    return a.shape == b.shape and np.allclose(a, b, 1e-10, noise, equal_nan=True)


def check_levels(count: int) -> None:
    if count > MAX_LEVELS:
        raise DataError(f"this factor would have too many levels; the limit is {MAX_LEVELS:,}")


def check_cells(rows: int, columns: int, limit: int = MAX_CELLS) -> None:
    """The usual limit is for what a formula computes. A design matrix, never held whole, may be larger."""
    if rows * columns > limit:
        raise FormulaError(
            f"this would have {rows:,} rows × {columns:,} columns; the limit is {limit:,} cells"
        )
