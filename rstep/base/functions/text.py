"""Joining, cutting and measuring texts."""

import functools
import itertools
import operator
import sys
import textwrap
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from rstep.arguments import choose
from rstep.base.calling import Dots, builtin
from rstep.base.coercion import codes_of, numeric_cells, text_cells
from rstep.base.functions.common import all_recycled, data_in, or_empty, strings, whole_numbers
from rstep.base.names import make_names, unique_names, valid_name
from rstep.base.repeats import once_each
from rstep.base.values import (
    SHAPE,
    Type,
    Value,
    Vector,
    blank,
    check_size,
    integers,
    is_factor,
    objects,
    only,
    storage,
    texts,
    with_attrs,
)
from rstep.display.abbreviations import abbreviate
from rstep.display.options import settings
from rstep.display.tables import text_width
from rstep.errors import ArgumentError, DataError

Batch = Callable[..., Iterable[str | float | None]]


def _where_known(work: Batch, typeof: Type, cells: np.ndarray, *others: np.ndarray) -> np.ndarray:
    listed = cells.tolist()
    if others or not all(listed):
        missing = np.logical_or.reduce([pd.isna(each) for each in (cells, *others)])
        if missing.any():
            result = np.full(len(cells), blank(typeof))
            result[~missing] = _where_known(work, typeof, *(each[~missing] for each in (cells, *others)))
            return result
    return np.fromiter(work(listed, *(each.tolist() for each in others)), storage(typeof), len(listed))


def over_texts(work: Batch, x: Value | None, *others: np.ndarray, typeof: Type = "character") -> Vector:
    """`work` takes a list of texts and an iterable for each other argument, and gives a result for each text.

    NA stays NA, and `x` keeps its shape.
    """
    x = or_empty(x)
    if all(len(each) == 1 and not pd.isna(each.item()) for each in others):
        constants = [itertools.repeat(each.item()) for each in others]
        apply = functools.partial(_where_known, lambda listed: work(listed, *constants), typeof)
        if is_factor(x) and len(x.attrs["levels"]) < len(x):
            cells = apply(objects([*x.attrs["levels"], None]))[codes_of(x)]
        else:
            cells = once_each(apply, text_cells(x))
    else:
        cells = _where_known(work, typeof, *all_recycled([text_cells(x), *others]))
    return Vector(
        cells, typeof, only(x.attrs, SHAPE) if len(cells) == len(x) and x.typeof == "character" else {}
    )


def each_text(
    work: Callable[..., str | float | None], x: Value | None, *others: np.ndarray, typeof: Type = "character"
) -> Vector:
    """`over_texts` for work that takes one text and its share of the other arguments."""
    return over_texts(functools.partial(map, work), x, *others, typeof=typeof)


def _unnamed(x: Vector) -> Vector:
    return Vector(x.cells, x.typeof)


@builtin("paste")
def paste(values: Dots, sep: str = " ", collapse: str | None = None, recycle0: bool = False) -> Vector:
    data_in("paste", values)
    columns = [strings(each) for each in values]
    count = 0 if recycle0 and not all(columns) else max(map(len, columns), default=0)
    filled = [
        column if len(column) == count else itertools.islice(itertools.cycle(column or [""]), count)
        for column in columns
    ]
    joined = map(sep.join, zip(*filled, strict=True))
    return texts(joined if collapse is None else collapse.join(joined))


@builtin("paste0")
def paste0(values: Dots, collapse: str | None = None, recycle0: bool = False) -> Vector:
    return paste(values, "", collapse, recycle0)


@builtin("toString")
def to_string(x: Value | None, collapse: str = ", ") -> str:
    return collapse.join(strings(x))


@builtin("file.path")
def file_path(parts: Dots, fsep: str = "/") -> Vector:
    return paste(parts, fsep, recycle0=True)


@builtin("basename", rows="each")
def basename(path: Value) -> Vector:
    return _unnamed(each_text(lambda text: text.rstrip("/").rpartition("/")[2], path))


@builtin("dirname", rows="each")
def dirname(path: Value) -> Vector:
    def folder(text: str) -> str:
        if "/" not in text:
            return "."
        head = text[: (text.rstrip("/") or text).rfind("/") + 1]
        return head.rstrip("/") or head or "."

    return _unnamed(each_text(folder, path))


@builtin("nchar", rows="each")
def nchar(x: Value | None, type: str = "chars") -> Vector:
    if is_factor(x):
        raise DataError("nchar() does not take a factor; use as.character() first")
    measures = {"chars": len, "bytes": lambda text: len(text.encode()), "width": text_width}
    if x is not None and x.typeof != "character":
        x = texts(text_cells(x), only(x.attrs, SHAPE))
    return each_text(measures[choose("type", type, list(measures))], x, typeof="integer")


@builtin("nzchar", rows="each")
def nzchar(x: Value | None) -> np.ndarray:
    return text_cells(or_empty(x)) != ""


@builtin("toupper", rows="each")
def toupper(x: Value | None) -> Vector:
    return each_text(str.upper, x)


@builtin("tolower", rows="each")
def tolower(x: Value | None) -> Vector:
    return each_text(str.lower, x)


@builtin("casefold", rows="each")
def casefold(x: Value | None, upper: bool = False) -> Vector:
    return toupper(x) if upper else tolower(x)


@builtin("strtrim", rows="each")
def strtrim(x: Value | None, width: Vector) -> Vector:
    return _sliced(x, np.ones(1), whole_numbers("width", width))


@builtin("utf8ToInt")
def code_points(x: str) -> Vector:
    return integers(np.frombuffer(x.encode("utf-32-le", "surrogatepass"), "<u4"))


@builtin("intToUtf8")
def from_code_points(x: Vector, multiple: bool = False) -> Vector:
    points = whole_numbers("x", x)
    if points.max(initial=0) > sys.maxunicode:
        raise ArgumentError(f"there is no character {points.max()}")
    text = points.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return texts(iter(text) if multiple else text)


@builtin("chartr", rows="each")
def chartr(old: str, new: str, x: Value | None) -> Vector:
    if len(new) < len(old) or "-" in old[1:-1]:
        raise ArgumentError("in chartr(), list each character of old, with one in new for each")
    table = str.maketrans(old, new[: len(old)])

    def translated(listed: list[str]) -> list[str]:
        # `translate` is slow to start and quick to run, so it gets one long text.
        whole = "".join(listed).translate(table)
        edges = itertools.accumulate(map(len, listed), initial=0)
        return [whole[start:stop] for start, stop in itertools.pairwise(edges)]

    return over_texts(translated, x)


@builtin("trimws", rows="each")
def trimws(x: Value | None, which: str = "both") -> Vector:
    strips = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    strip = strips[choose("which", which, list(strips))]
    return each_text(strip, x, objects([" \t\r\n"]))


def _span(start: float, stop: float) -> slice:
    return slice(int(min(max(start, 1), sys.maxsize)) - 1, int(min(max(stop, 0), sys.maxsize)))


def _sliced(x: Value | None, starts: np.ndarray, stops: np.ndarray) -> Vector:
    if len(starts) == len(stops) == 1 and starts[0] == starts[0] and stops[0] == stops[0]:
        return each_text(operator.itemgetter(_span(starts.item(), stops.item())), x)
    edges = np.clip(starts, 1, sys.maxsize) - 1, np.clip(stops, 0, sys.maxsize)
    return each_text(lambda text, start, stop: text[int(start) : int(stop)], x, *edges)


@builtin("substring", rows="each")
def substring(text: Value | None, first: Vector, last: Vector | None = None) -> Vector:
    ends = np.array([np.inf]) if last is None else numeric_cells(last)
    return _sliced(text, numeric_cells(first), ends)


@builtin("substr", rows="each")
def substr(x: Value | None, start: Vector, stop: Vector) -> Vector:
    count = len(or_empty(x))
    return substring(x, Vector(numeric_cells(start)[:count]), Vector(numeric_cells(stop)[:count]))


@builtin("substr<-")
def with_substr(x: Vector, start: Vector, stop: Vector, value: Vector) -> Vector:
    def replaced(text: str, first: float, last: float, new: str) -> str:
        span = _span(first, last)
        new = new[: len(text[span])]
        return text[: span.start] + new + text[span.start + len(new) :]

    return each_text(replaced, x, numeric_cells(start), numeric_cells(stop), text_cells(value))


@builtin("startsWith", rows="each")
def starts_with(x: Vector, prefix: Vector) -> Vector:
    return _unnamed(each_text(str.startswith, x, text_cells(prefix), typeof="logical"))


@builtin("endsWith", rows="each")
def ends_with(x: Vector, suffix: Vector) -> Vector:
    return _unnamed(each_text(str.endswith, x, text_cells(suffix), typeof="logical"))


@builtin("strrep", rows="each")
def strrep(x: Vector, times: Vector) -> Vector:
    counts = whole_numbers("times", times)
    check_size(float(counts.max(initial=0)) * sum(map(len, strings(x))))
    return each_text(operator.mul, x, counts)


@builtin("strtoi", rows="each")
def strtoi(x: Vector, base: int = 10) -> Vector:
    def read(text: str) -> int | None:
        try:
            return int(text, base)
        except ValueError:
            return None

    return _unnamed(each_text(read, x, typeof="integer"))


@builtin("strwrap")
def strwrap(x: Value, width: int | None = None, indent: int = 0, exdent: int = 0, prefix: str = "") -> Vector:
    check_size(max(indent, exdent) * sum(map(len, strings(x))))
    room = max(1, int(0.9 * settings.width if width is None else width) - 1)
    wrapper = textwrap.TextWrapper(
        room, " " * indent, " " * exdent, break_long_words=False, break_on_hyphens=False
    )
    return texts(
        prefix + line for text in strings(x) for line in wrapper.wrap(" ".join(text.split())) or [""]
    )


@builtin("sQuote", rows="each")
def single_quoted(x: Value, q: bool = True) -> Vector:
    return texts(f"‘{text}’" if q else f"'{text}'" for text in strings(x))


@builtin("dQuote", rows="each")
def double_quoted(x: Value, q: bool = True) -> Vector:
    return texts(f"“{text}”" if q else f'"{text}"' for text in strings(x))


@builtin("noquote", rows="each")
def noquote(obj: Value) -> Value:
    return obj if "class" in obj.attrs else with_attrs(obj, {"class": ("noquote",)})


@builtin("make.names")
def valid_names(names: Value, unique: bool = False) -> Vector:
    return texts(make_names(strings(names)) if unique else map(valid_name, strings(names)))


@builtin("abbreviate")
def abbreviations(names_arg: Value, minlength: int = 4, named: bool = True) -> Vector:
    names = strings(names_arg)
    return texts(abbreviate(names, max(minlength, 1)), {"names": objects(names)} if named else {})


@builtin("make.unique")
def make_unique(names: Vector, sep: str = ".") -> Vector:
    return texts(unique_names(strings(names), sep))
