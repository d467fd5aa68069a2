"""R's operators: by position, with recycling and NA."""

import math
from collections.abc import Callable
from operator import add, eq, floordiv, ge, gt, le, lt, mod, mul, ne, sub, truediv
from typing import Any

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.coercion import (
    NotNumeric,
    cells_as,
    flat_columns,
    frame_matrix,
    from_factor,
    numeric_cells,
    text_cells,
    to_factor,
)
from rstep.base.convert import as_value
from rstep.base.factors import Factor
from rstep.base.matching import comparable, match_positions
from rstep.base.values import (
    NAN,
    NO_ATTRIBUTES,
    SHAPE,
    Attributes,
    Frame,
    List,
    Type,
    Value,
    Vector,
    check_size,
    computed,
    described,
    dim_of,
    dimnames_of,
    greatest,
    has_nan,
    height,
    highest,
    inherits,
    is_factor,
    least,
    logicals,
    new_array,
    new_frame,
    objects,
    only,
    shaped,
    single,
    with_attrs,
)
from rstep.errors import DataError, warn

LARGEST_INTEGER = 2**31 - 1


def _power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    # NumPy squares quickly only when the exponent is a scalar.
    return base ** exponent.item() if exponent.size == 1 else np.power(base, exponent)


def _quotient(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.isinf(a), a / b, np.floor_divide(a, b))


ARITHMETIC: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
    "%/%": _quotient,
}
COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}
OF_NUMBERS: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv}
OF_NUMBERS |= {"^": math.pow, "%%": mod, "%/%": floordiv}
OF_NUMBERS |= {"==": eq, "!=": ne, "<": lt, ">": gt, "<=": le, ">=": ge}


def lone_number(x: object) -> float | None:
    """The number, if `x` is a single one without attributes."""
    if type(x) is Vector:
        return x.cells.item() if len(x.cells) == 1 and not x.attrs and x.typeof != "character" else None
    return float(x) if type(x) is int or type(x) is float else None


def _result_type(operator: str, a: object, b: object) -> Type:
    if operator in COMPARISONS:
        return "logical"
    if type(a) is not Vector or type(b) is not Vector or a.typeof == "double" or b.typeof == "double":
        return "double"
    return "double" if operator in ("/", "^") else "integer"


def unary(operator: str, operand: object) -> Any:
    """`-x`, `+x`, `!x`, or "abs"."""
    x = as_value(operand)
    if isinstance(x, Frame) and operator != "!":
        return new_frame(
            [unary(operator, column) for column in x.cells], x.attrs["names"], x.attrs["row.names"]
        )
    x = frame_matrix(x) if isinstance(x, Frame) else x
    if x is None:
        raise NotNumeric(x)
    cells = numeric_cells(x)
    if operator == "!":
        return logicals(np.where(np.isnan(cells), np.nan, cells == 0), only(x.attrs, SHAPE))
    cells = 0.0 - cells if operator == "-" else np.abs(cells) if operator == "abs" else cells
    return Vector(cells, highest([x.typeof, "integer"]), x.attrs)


def binary(operator: str, left: object, right: object) -> Any:
    """Arithmetic, comparisons, `&`, `|`, `%*%`, `%in%` and `:`. The operands are values, or anything convertible."""
    # A loop over single numbers would spend its time in NumPy's overhead. Any special value goes the long way.
    if (p := lone_number(left)) is not None and (q := lone_number(right)) is not None:
        try:
            number = OF_NUMBERS[operator](p, q)
        except (KeyError, ArithmeticError, ValueError):
            number = math.nan
        if -LARGEST_INTEGER <= number <= LARGEST_INTEGER and math.isfinite(p + q):
            return single(number, _result_type(operator, left, right))
    a = as_value(left)
    b = as_value(right)
    if operator in SPECIAL:
        return SPECIAL[operator](a, b)
    if type(a) is not Vector or type(b) is not Vector:
        if isinstance(a, Frame) or isinstance(b, Frame):
            return _by_column(operator, a, b)
        a = _atomic(operator, a)
        b = _atomic(operator, b)
    if operator in ARITHMETIC:
        return _arithmetic(operator, a, b)
    if operator in COMPARISONS:
        x, y = recycled(*comparable(a, b, ordering=operator not in ("==", "!=")))
        cells = COMPARISONS[operator](x, y).astype(float)
        if has_nan(x) or has_nan(y):
            cells[np.isnan(x) | np.isnan(y)] = np.nan
    elif operator in ("&", "|"):
        x, y = recycled(numeric_cells(a), numeric_cells(b))
        # One FALSE settles `&` and one TRUE settles `|`, whatever the other side is.
        settled = (x == 0) | (y == 0) if operator == "&" else (np.abs(x) > 0) | (np.abs(y) > 0)
        cells = (settled if operator == "|" else ~settled).astype(float)
        if has_nan(x) or has_nan(y):
            cells[(np.isnan(x) | np.isnan(y)) & ~settled] = np.nan
    else:
        raise DataError(f"there is no operator {operator}")
    return Vector(cells, "logical", only(joint_attrs(a, b, len(cells)), SHAPE))


def _atomic(operator: str, x: object) -> Vector:
    if isinstance(x, Vector):
        return x
    if x is None:
        return Vector(np.empty(0), "integer")
    if isinstance(x, List) and operator in COMPARISONS and all(isinstance(each, Vector) for each in x.cells):
        typeof = highest(each.typeof for each in x.cells)
        return Vector(cells_as(x, typeof), typeof, only(x.attrs, SHAPE))
    raise DataError(f"{operator} does not apply to {described(x)}")


def recycled(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat arrays that NumPy pairs off as R would: the shorter one repeats."""
    if len(a) == len(b) or len(a) == 1 or len(b) == 1:
        return a, b
    if not len(a) or not len(b):
        return a[:0], b[:0]
    longest = max(len(a), len(b))
    if longest % min(len(a), len(b)):
        warn(f"{len(a):,} values meet {len(b):,}: the longer length is not a multiple of the shorter")
    return repeated(a, longest), repeated(b, longest)


def repeated(cells: np.ndarray, length: int) -> np.ndarray:
    """The cells over and over, up to `length`."""
    if len(cells) == length:
        return cells
    return cells[None].repeat(-(-length // len(cells)), axis=0).ravel()[:length]


def joint_attrs(a: Value, b: Value, length: int) -> Attributes:
    """The attributes of an elementwise result: those of the operands that are as long as it, the first one first."""
    if not a.attrs and not b.attrs:
        return NO_ATTRIBUTES
    if "dim" in a.attrs and "dim" in b.attrs and a.attrs["dim"] != b.attrs["dim"]:
        shapes = (" × ".join(map(str, each.attrs["dim"])) for each in (a, b))
        raise DataError(
            f"the arrays do not conform: {' and '.join(shapes)}; the matrix product is %*% in R, @ here"
        )
    attrs: dict[str, Any] = {}
    for each in (b, a):
        if len(each.cells) == length:
            attrs.update(each.attrs)
        elif "dim" in each.attrs and len(each.cells) > 1 and length:
            raise DataError(
                f"a vector of {length:,} values is longer than the array of {len(each):,} that it meets"
            )
    if "dim" in attrs:
        attrs.pop("names", None)
    return attrs


def _arithmetic(operator: str, a: Vector, b: Vector) -> Vector:
    if ("class" in a.attrs or "class" in b.attrs) and (times.is_time(a) or times.is_time(b)):
        return _time_arithmetic(operator, a, b)
    cells = computed(ARITHMETIC[operator], *recycled(numeric_cells(a), numeric_cells(b)))
    typeof = _result_type(operator, a, b)
    if typeof == "integer":
        # A whole number has no negative zero.
        cells += 0.0
        if len(cells) and not -LARGEST_INTEGER <= least(cells) <= greatest(cells) <= LARGEST_INTEGER:
            cells = np.where(np.isfinite(cells), cells, np.nan)
            # R gives NA beyond its largest integer. The double is the right answer.
            typeof = "double" if (np.abs(cells) > LARGEST_INTEGER).any() else "integer"
    # An empty result has the attributes of the first operand alone.
    return Vector(cells, typeof, joint_attrs(a, b if len(cells) else a, len(cells)))


def _time_arithmetic(operator: str, a: Vector, b: Vector) -> Vector:
    if times.is_instant(b) and not times.is_instant(a) and operator == "+":
        a, b = b, a
    both = times.is_instant(a) and times.is_instant(b)
    if (times.is_instant(a) and operator not in ("+", "-")) or (
        times.is_instant(b) and not (both and operator == "-")
    ):
        raise DataError(f"{operator} does not apply to dates; use as.numeric() for their days or seconds")
    if b.typeof == "character" and times.is_instant(a):
        raise NotNumeric(b)
    scale = times.unit_seconds(b) / times.unit_seconds(a) if times.is_time(a) and times.is_time(b) else 1
    cells = computed(ARITHMETIC[operator], *recycled(numeric_cells(a), numeric_cells(b) * scale))
    shape = only(joint_attrs(a, b, len(cells)), SHAPE)
    if both and inherits(a, "Date") and inherits(b, "Date"):
        return with_attrs(times.durations(cells, "days"), shape)
    if both:
        return with_attrs(times.difference(cells * times.unit_seconds(a)), shape)
    if operator not in ("+", "-", "*", "/") or (operator == "/" and times.is_time(b)):
        return Vector(cells, "double", shape)
    return Vector(
        cells, "double", only((a if times.is_time(a) else b).attrs, ("class", "tzone", "units")) | shape
    )


def _by_column(operator: str, a: object, b: object) -> Value:
    frame = a if isinstance(a, Frame) else b
    assert isinstance(frame, Frame)
    rows = height(frame)
    columns, names = flat_columns(frame)

    def parts(x: object) -> list[Value]:
        if isinstance(x, Frame):
            if dim_of(x) != dim_of(frame):
                raise DataError(f"{operator} needs data frames of one size")
            return flat_columns(x)[0]
        if isinstance(x, List) and len(x) in (1, len(columns)):
            return list(repeated(x.cells, len(columns)))
        x = _atomic(operator, x)
        if len(x) <= 1:
            return [with_attrs(x, dict.fromkeys(SHAPE))] * len(columns)
        cells = text_cells(x) if is_factor(x) else x.cells
        typeof = "character" if is_factor(x) else x.typeof
        return [
            Vector(each, typeof) for each in repeated(cells, rows * len(columns)).reshape(len(columns), rows)
        ]

    results = [binary(operator, x, y) for x, y in zip(parts(a), parts(b), strict=True)]
    result = new_frame(results, names, frame.attrs["row.names"])
    return result if operator in ARITHMETIC else frame_matrix(result)


def matrix_product(a: object, b: object) -> Vector:
    """A vector counts as a row or as a column, whichever conforms."""
    if not isinstance(a, Vector) or not isinstance(b, Vector):
        raise DataError(f"%*% needs matrices or vectors, not {described(b if isinstance(a, Vector) else a)}")
    numeric_cells(a)
    numeric_cells(b)
    x = shaped(a)
    y = shaped(b)
    rows = dimnames_of(a)[0] if x.ndim == 2 else None
    columns = dimnames_of(b)[1] if y.ndim == 2 else None
    if x.ndim == 1:
        x = x[None] if len(x) == len(y) or (y.ndim == 1 and len(y) > 1) else x[:, None]
    if y.ndim == 1:
        y = y[:, None] if len(y) == x.shape[-1] else y[None]
    if x.ndim > 2 or y.ndim > 2 or x.shape[1] != len(y):
        shapes = (" × ".join(map(str, shaped(each).shape)) for each in (a, b))
        raise DataError(f"the matrices do not conform: {' times '.join(shapes)}")
    check_size(len(x) * y.shape[1])
    with np.errstate(all="ignore"):
        # Transposed, so that the product comes out in R's order of cells.
        product = (y.T @ x.T).T
    if has_nan(product.T):
        product[np.isnan(product) & ~np.isnan(x).any(axis=1)[:, None] & ~np.isnan(y).any(axis=0)] = NAN
    return new_array(product, "double", (rows, columns))


def crossed(factors: list[Factor], separator: str, first_fastest: bool, drop: bool = False) -> Factor:
    """The factor of all combinations of levels, or with `drop` of those that occur."""
    result, *others = factors
    for other in others:
        a, b = recycled(result.codes, other.codes)
        shape = (len(result.levels), len(other.levels))
        codes = np.where((a < 0) | (b < 0), -1, a + b * shape[0] if first_fastest else a * shape[1] + b)
        if drop:
            # The added -1 comes first, so NA keeps its code whether or not it occurs.
            numbers, kinds = pd.factorize(np.append(codes, -1), sort=True)
            codes = numbers[:-1] - 1
            kinds = kinds[1:]
        else:
            check_size(200 * math.prod(shape))
            kinds = np.arange(math.prod(shape))
        left, right = (
            np.unravel_index(kinds, shape, "F" if first_fastest else "C") if len(kinds) else (kinds, kinds)
        )
        levels = objects(result.levels)[left] + objects(separator + each for each in other.levels)[right]
        result = Factor(codes, tuple(levels))
    return result


def colon(a: object, b: object) -> Vector:
    """`a:b`: the numbers from one to the other in steps of 1, or the crossing of two factors."""
    if isinstance(a, Vector) and isinstance(b, Vector) and is_factor(a) and is_factor(b):
        return from_factor(crossed([to_factor(a), to_factor(b)], ":", first_fastest=False))
    ends = [numeric_cells(a), numeric_cells(b)]
    if not len(ends[0]) == len(ends[1]) == 1 or not math.isfinite(ends[0].item() - ends[1].item()):
        raise DataError("each side of : must be a single number")
    first = ends[0].item()
    last = ends[1].item()
    check_size(abs(last - first))
    cells = np.arange(int(abs(last - first) + 1e-10) + 1.0)
    (np.add if last >= first else np.subtract)(first, cells, out=cells)
    is_integer = first.is_integer() and max(abs(first), abs(last)) <= LARGEST_INTEGER
    return Vector(cells, "integer" if is_integer else "double")


SPECIAL: dict[str, Callable[[Any, Any], Vector]] = {
    "%*%": matrix_product,
    "%in%": lambda x, table: logicals(match_positions(x, table) >= 0),
    ":": colon,
}
