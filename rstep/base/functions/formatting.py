"""Writing values as text: `format`, `formatC` and `sprintf`."""

import collections
import itertools
import math
import re

import numpy as np

from rstep.arguments import choose, whole_number
from rstep.base import times
from rstep.base.calling import Dots, builtin
from rstep.base.code import is_code
from rstep.base.coercion import flat_columns, number_cells, number_texts, numeric_cells, without_levels
from rstep.base.functions.combining import unlist
from rstep.base.functions.common import data_in, or_empty, strings
from rstep.base.functions.dates import written_times
from rstep.base.operators import repeated
from rstep.base.repeats import once_each
from rstep.base.subscripts import take
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Value,
    Vector,
    described,
    is_labelled,
    new_frame,
    objects,
    only,
    texts,
)
from rstep.display.numbers import filled_in, format_number, format_numbers
from rstep.display.options import settings
from rstep.display.tables import padded, text_width, widest
from rstep.errors import ArgumentError

MAX_WIDTH = 8192
WHOLE_PART = re.compile(r"(?<![\d.e])(?<!e[-+])\d{4,}")
TRAILING_ZEROS = re.compile(r"(\.\d*?[1-9])0+$|\.0+$|e\+00$")
FIELD = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\*|\d*)(?:\.(\d*))?(.?)", re.DOTALL)


def _grouped(digits: str, mark: str) -> str:
    head = len(digits) % 3 or 3
    return mark.join([digits[:head], *(digits[i : i + 3] for i in range(head, len(digits), 3))])


def _marked(written: list[str], big_mark: str, decimal_mark: str, drop_zeros: bool) -> list[str]:
    if drop_zeros:
        written = [TRAILING_ZEROS.sub(lambda match: match[1] or "", text) for text in written]
    if not big_mark and decimal_mark == ".":
        return written

    def marked(text: str) -> str:
        whole, point, fraction = text.partition(".")
        if big_mark and len(whole) > 3:
            whole = WHOLE_PART.sub(lambda digits: _grouped(digits[0], big_mark), whole)
        return whole + (decimal_mark if point else "") + fraction

    return list(map(marked, written))


def _justified(written: list[str], width: int, side: str) -> list[str]:
    if side == "centre":
        written = [" " * ((width - text_width(text)) // 2) + text for text in written]
    return padded(written, width, left=side != "right") if width else written


def _checked_digits(digits: int | None) -> int:
    return settings.digits if digits is None else whole_number("digits", max(digits, 1), 1, 22)


def _penalty(scientific: bool | float | None) -> int:
    if isinstance(scientific, bool):
        return -400 if scientific else 400
    return settings.scipen if scientific is None else int(scientific)


def _is_counted(x: Value, scientific: bool | float | None) -> bool:
    """Whether the cells are written as `as.character` writes them."""
    return x.typeof == "logical" or (x.typeof == "integer" and scientific is not True)


def _number_texts(x: Value, digits: int | None, nsmall: int, scientific: bool | float | None) -> list[str]:
    if _is_counted(x, scientific):
        return strings(x)
    written = format_numbers(number_cells(x.cells), _checked_digits(digits), _penalty(scientific), nsmall)
    return list(map(str.lstrip, written))


@builtin("format", "format.default", "format.Date")
def format_value(
    x: Value | None,
    trim: bool | str = False,
    digits: int | None = None,
    nsmall: int = 0,
    justify: str = "left",
    width: int | None = None,
    scientific: bool | float | None = None,
    big_mark: str = "",
    decimal_mark: str = ".",
    drop0trailing: bool = False,
    format: str | None = None,
) -> Value:
    """For dates, the second argument is their format."""
    nsmall = whole_number("nsmall", nsmall, 0, 20)
    least_width = whole_number("width", width or 0, 0, MAX_WIDTH)
    side = choose("justify", justify, ["left", "right", "centre", "none"])

    def numbers(v: Value) -> list[str]:
        return _marked(_number_texts(v, digits, nsmall, scientific), big_mark, decimal_mark, drop0trailing)

    def element(v: object) -> str:
        flat = unlist(v)
        if not isinstance(flat, Vector):
            return "NULL" if flat is None else "?"
        return ", ".join(
            strings(flat) if flat.typeof == "character" or "class" in flat.attrs else numbers(flat)
        )

    def formatted(v: Value) -> Value:
        shape = only(v.attrs, SHAPE)
        if isinstance(v, Vector) and times.is_instant(v):
            return written_times(v, trim if isinstance(trim, str) else format)
        if isinstance(trim, str) or format is not None:
            raise ArgumentError(
                f"a format applies to dates, not to {described(v)}; use as.Date() or sprintf()"
            )
        if is_code(v):
            return texts(repr(v).split("\n"))
        if isinstance(v, List):
            return texts(map(element, v.cells), shape)
        if times.is_time(v):
            return texts(times.time_texts(v), shape)
        is_text = is_labelled(v)
        is_ragged = side == "none" if is_text else trim or drop0trailing

        def laid_out(cells: np.ndarray) -> np.ndarray:
            part = Vector(cells, v.typeof, v.attrs)
            written = strings(part) if is_text else numbers(part)
            common = least_width if is_ragged else max(least_width, widest(written))
            return objects(_justified(written, common, side if is_text and side != "none" else "right"))

        return Vector(once_each(laid_out, v.cells), "character", shape)

    if isinstance(x, Frame):
        columns, names = flat_columns(x)
        parts = (
            column if column.typeof == "character" else formatted(column)
            for column in map(without_levels, columns)
        )
        return new_frame(parts, names, x.attrs["row.names"])
    return formatted(or_empty(x))


@builtin("prettyNum")
def pretty_num(
    x: Vector,
    big_mark: str = "",
    decimal_mark: str = ".",
    digits: int | None = None,
    scientific: bool | None = None,
    drop0trailing: bool = False,
) -> Vector:
    def written(cells: np.ndarray) -> np.ndarray:
        part = Vector(cells, x.typeof, x.attrs)
        if x.typeof != "character" and not _is_counted(x, scientific):
            part = Vector(number_texts(cells, _checked_digits(digits), _penalty(scientific)), "character")
        return objects(_marked(strings(part), big_mark, decimal_mark, drop0trailing))

    return Vector(once_each(written, x.cells), "character", only(x.attrs, SHAPE))


def _fields(cells: np.ndarray, flags: str, width: int, precision: int | None, code: str) -> list[str]:
    """Numbers by C's rules, which Python's `%` follows."""
    if max(width, precision or 0) > MAX_WIDTH:
        raise ArgumentError(f"a field is at most {MAX_WIDTH} characters wide")
    layout = f"%{flags}{width or ''}{'' if precision is None else f'.{max(precision, 0)}'}{code}"
    finite = np.isfinite(cells)
    numbers = np.where(finite, cells, 0).tolist()
    written = filled_in(layout, list(map(int, numbers)) if code in "dioxX" else numbers)
    places = (~finite).nonzero()[0]
    for place, cell in zip(places.tolist(), number_cells(cells[places]), strict=True):
        text = ("+" if "+" in flags and cell == math.inf else "") + format_number(cell)
        written[place] = text.ljust(width) if "-" in flags else text.rjust(width)
    return written


@builtin("formatC")
def format_c(
    x: Vector,
    width: int | None = None,
    digits: int | None = None,
    format: str | None = None,
    flag: str = "",
    big_mark: str = "",
    decimal_mark: str = ".",
    drop0trailing: bool = False,
) -> Vector:
    if not set(flag) <= set("-+ #0"):
        raise ArgumentError(f"in formatC(), flag may hold -, +, 0, # and a space, not {flag!r}")
    if not width:
        width = 0 if digits is None or x.typeof == "character" else max(digits, 0) + (width is None)
    flag += "-" if width < 0 else ""
    width = whole_number("width", abs(width), 0, MAX_WIDTH)
    if x.typeof in ("character", "logical"):
        words = strings(x)
        return texts(padded(words, max(width, widest(words)), "-" in flag), only(x.attrs, SHAPE))
    usual = "d" if x.typeof == "integer" else "g"
    code = choose("format", format or usual, ["d", "f", "e", "E", "g", "G", "fg"])
    zeros = width if "0" in flag and "-" not in flag else 0
    precision = 4 if digits is None else digits

    def written(cells: np.ndarray) -> np.ndarray:
        if code == "fg":
            fields = _significant_fields(cells, flag, zeros, precision)
        elif code == "d":
            fields = _fields(np.rint(cells), flag, zeros, None, code)
        else:
            fields = _fields(cells, flag, zeros, precision, code)
        return objects(padded(_marked(fields, big_mark, decimal_mark, drop0trailing), width, "-" in flag))

    return Vector(once_each(written, numeric_cells(x)), "character", only(x.attrs, SHAPE))


def _significant_fields(cells: np.ndarray, flag: str, width: int, digits: int) -> list[str]:
    """The format "fg": fixed notation, in which `digits` counts significant digits."""
    significant = max(digits, 1)
    is_plain = np.isfinite(cells) & (cells != 0)
    sizes = filled_in(f"%.{min(significant, 17) - 1}e", cells[is_plain].tolist())
    decimals = np.full(len(cells), -1)
    decimals[is_plain] = [max(0, significant - 1 - int(size.partition("e")[2])) for size in sizes]
    written = np.full(len(cells), None)
    written[~is_plain] = _fields(cells[~is_plain], flag, width, digits, "g")
    for count in set(decimals[is_plain].tolist()):
        fields = _fields(cells[decimals == count], flag.replace("#", ""), width, count, "f")
        written[decimals == count] = _marked(fields, "", ".", "#" not in flag)
    return written.tolist()


@builtin("sprintf", "gettextf", rows="each")
def sprintf(fmt: Vector, values: Dots) -> Vector:
    if fmt.typeof != "character":
        raise ArgumentError(f"in sprintf(), fmt must be text, not {described(fmt)}")
    given = data_in("sprintf", values)
    if len(given) < len(values) or not all(map(len, [fmt, *given])):
        return texts([])
    count = max(map(len, [fmt, *given]))
    columns = [each if len(each) == count else take(each, np.arange(count) % len(each)) for each in given]
    if len(fmt) == 1 and fmt.cells[0] is not None:
        return texts(_filled(fmt.cells[0], columns, count))
    rows_by_layout = collections.defaultdict(list)
    for row, layout in enumerate(repeated(fmt.cells, count).tolist()):
        rows_by_layout[layout].append(row)
    cells = np.full(count, None)
    for layout, rows in rows_by_layout.items():
        if layout is not None:
            cells[rows] = _filled(layout, [take(each, np.array(rows)) for each in columns], len(rows))
    return Vector(cells, "character")


def _filled(layout: str, given: list[Value], count: int) -> list[str]:
    """The layout, filled in with each of the `count` rows of the values."""
    following = itertools.count()

    def argument(place: int) -> Value:
        if not 0 <= place < len(given):
            raise ArgumentError("sprintf() has too few values for its format")
        return given[place]

    columns = []
    done = 0
    for match in FIELD.finditer(layout):
        number, flags, digits, precision, code = match.groups()
        if between := layout[done : match.start()] + ("%" if code == "%" else ""):
            columns.append([between] * count)
        done = match.end()
        if code == "%":
            continue
        width = int(digits[:9] or 0) if digits != "*" else _one_width(argument(next(following)))
        source = argument(int(number[:9]) - 1 if number else next(following))
        decimals = None if precision is None else int(precision[:9] or 0)
        columns.append(
            _sprintf_fields(source, flags + "-" if width < 0 else flags, abs(width), decimals, code)
        )
    if done < len(layout) or not columns:
        columns.append([layout[done:]] * count)
    return columns[0] if len(columns) == 1 else list(map("".join, zip(*columns, strict=True)))


def _one_width(x: Value) -> int:
    widths = np.unique(numeric_cells(x))
    if len(widths) != 1:
        raise ArgumentError("in sprintf(), * takes one width")
    return whole_number("the width", widths.item(), -MAX_WIDTH, MAX_WIDTH)


def _sprintf_fields(x: Value, flags: str, width: int, precision: int | None, code: str) -> list[str]:
    if code == "s":
        width = whole_number("the width", width, 0, MAX_WIDTH)
        words = strings(x) if precision is None else [text[:precision] for text in strings(x)]
        return _justified(words, width, "left" if "-" in flags else "right")
    if not code or code not in "dioxXfeEgG":
        raise ArgumentError(f"sprintf() has no format %{code}; write %% for a percent sign")
    if x.typeof in ("character", "list"):
        raise ArgumentError(f"%{code} is a format for numbers; use %s for text")
    if code in "dioxX" and x.typeof == "double" and (np.floor(x.cells) < x.cells).any():
        raise ArgumentError(f"%{code} is a format for whole numbers; use %f, %g or %s for fractions")
    return once_each(lambda cells: objects(_fields(cells, flags, width, precision, code)), x.cells).tolist()
