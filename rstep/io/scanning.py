"""R's `scan`: the fields of a text as a vector, or as a list of columns."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rstep.arguments import abbreviable, whole_number
from rstep.base.convert import as_value
from rstep.base.values import List, Value, Vector, doubles, names_of, new_list, objects
from rstep.errors import ArgumentError, DataError, counted
from rstep.io.body import Body
from rstep.io.columns import Converter
from rstep.io.files import File
from rstep.io.layout import Dialect, Layout
from rstep.io.native import native
from rstep.io.numerals import Numerals
from rstep.io.quoting import check_marks, plain_text, source_text
from rstep.io.readers import missing_marks
from rstep.progress import say

# Below this, starting pandas' parser takes longer than it saves.
FEW_FIELDS = 500
PYTHON_TYPES = {float: "double", int: "integer", str: "character", bool: "logical"}
CLASSES = {"double": "numeric", "integer": "integer", "character": "character", "logical": "logical"}


@abbreviable
def scan(
    file: File | None = None,
    what: object = float,
    nmax: int = -1,
    n: int = -1,
    sep: str = "",
    quote: str | None = "'\"",
    dec: str = ".",
    skip: int = 0,
    nlines: int = 0,
    na_strings: str | Sequence[str] | None = "NA",
    flush: bool = False,
    fill: bool = False,
    strip_white: bool = False,
    quiet: bool = False,
    blank_lines_skip: bool = True,
    multi_line: bool = True,
    comment_char: str = "",
    *,
    fileEncoding: str = "",
    encoding: str = "unknown",
    text: str | Sequence[str] | None = None,
    skipNul: bool = False,
) -> Any:
    r"""R's `scan`: every field of a file or of `text=`, as an array.

    `what` is a type or an example, such as "" for text. With a dict or a list of those, the fields make records,
    and the result has an array for each; None passes a field over.

    >>> from rstep import *
    >>> scan(text="1 2.5\n4", quiet=True).tolist()
    [1.0, 2.5, 4.0]
    """
    quote = "" if quote is None or sep == "\n" else quote
    check_marks(sep, quote, dec, comment_char)
    types, names, has_records = _types(what)
    whole = source_text(file or None, text, fileEncoding or encoding, skipNul).removesuffix("\n")
    if whole_number("skip", skip) or _limit("nlines", nlines):
        whole = "\n".join(whole.split("\n")[int(skip) :][: _limit("nlines", nlines)])
    missing = missing_marks(na_strings)
    dialect = Dialect(sep, quote[:1], missing)
    by_line = flush or fill or not multi_line
    rows = _rows(whole, dialect, quote, comment_char, blank_lines_skip, by_line)
    width = len(types)
    if flush:
        rows = (row[:width] for row in rows)
    if fill:
        rows = (row + [""] * (-len(row) % width) for row in rows)
    elif not multi_line:
        rows = (_whole_records(row, width) for row in rows)
    records = _limit("nmax", nmax)
    limits = [limit for limit in (_limit("n", n), records and records * width) if limit]
    fields = _whole_records(list(islice(chain.from_iterable(rows), min(limits, default=None))), width)
    converter = Converter(Numerals(dec), missing, strip_white, tries_logical=False, has_header=False)
    columns = [
        _column(names[j] if names else f"V{j + 1}", fields[j::width], typeof, converter) if typeof else None
        for j, typeof in enumerate(types)
    ]
    if not quiet:
        say(f"read {counted(len(fields) // width, 'record' if has_records else 'item')}")
    return native(new_list(columns, names) if has_records else columns[0], "what")


def _column(name: str, cells: list[str], typeof: str, converter: Converter) -> Value:
    """As in a table, plain numbers are taken as pandas parses them, and anything else gets R's rules."""
    if typeof == "double" and len(cells) > FEW_FIELDS:
        one_column = Body(
            "\n".join([*cells, ""]),
            Layout(None, 1, []),
            Dialect("\x1f", "", converter.na_strings),
            None,
            True,
        )
        numbers = one_column.typed(converter.numerals.dec)[0]
        if numbers.dtype.kind in "if" and len(numbers) == len(cells):
            return doubles(numbers)
    column = as_value(converter.convert(name, objects(cells), CLASSES[typeof], False))
    return column if cells else doubles([])


def _limit(name: str, count: int) -> int | None:
    """As in R, a limit that is not positive is none."""
    return max(whole_number(name, count, -1), 0) or None


def _types(what: object) -> tuple[list[str | None], list[str] | None, bool]:
    """The type of each field of a record, their names, and whether the result is a list."""
    if isinstance(what, List):
        labels = names_of(what)
        return list(map(_type, what.cells)), None if labels is None else labels.tolist(), True
    if what is None or (isinstance(what, dict | list | tuple) and not what):
        raise ArgumentError('what must give a type, such as 0 for numbers or "" for text')
    if isinstance(what, dict):
        return list(map(_type, what.values())), list(map(str, what)), True
    if isinstance(what, list | tuple):
        return list(map(_type, what)), None, True
    return [_type(what)], None, False


def _type(example: object) -> str | None:
    if example is None:
        return None
    if isinstance(example, type) and example in PYTHON_TYPES:
        return PYTHON_TYPES[example]
    value = as_value(example)
    if not isinstance(value, Vector):
        raise ArgumentError(
            f'what must give a type, such as 0 for numbers or "" for text, not {example!r:.60}'
        )
    return value.typeof


def _rows(
    text: str, dialect: Dialect, quote: str, comment: str, skips_blank: bool, by_line: bool
) -> Iterator[list[str]]:
    """The fields of each line. Unless they are wanted `by_line`, lines may run together."""
    if dialect.sep == "\n":
        return ([line] for line in plain_text(text, "", "", comment).split("\n") if line or not skips_blank)
    plain = plain_text(text, dialect.sep, quote, comment)
    is_bare = not dialect.sep and not (quote and quote[0] in plain) and plain.isascii()
    if is_bare and skips_blank and not by_line:
        return iter([plain.split()])
    return (record.fields for record in dialect.records(plain, with_blank=not skips_blank))


def _whole_records(fields: list[str], width: int) -> list[str]:
    if len(fields) % width:
        raise DataError(
            f"{counted(len(fields), 'field')} ending in {fields[-1]!r:.40} do not make whole records of {width}: "
            "pass fill=True to pad short lines"
        )
    return fields
