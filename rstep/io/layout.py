"""The records of a text table and its shape, with the line at fault when it has none."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from rstep.errors import DataError, counted, warn
from rstep.io.numerals import looks_numeric

SAMPLE = 60
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", "": "spaces"}


class Record(NamedTuple):
    """The fields that start on `line`, counted from 1, and stop before character `end`."""

    line: int
    end: int
    fields: list[str]


@dataclass(frozen=True)
class Dialect:
    """`sep` is empty for any run of white space; `quote` is one character or empty."""

    sep: str
    quote: str
    na_strings: tuple[str, ...]

    def records(self, text: str, with_blank: bool = False) -> Iterator[Record]:
        """Every record. A blank line is one only `with_blank`."""
        end = 0

        def lines() -> Iterator[str]:
            nonlocal end
            while end < len(text):
                start = end
                end = text.find("\n", end) + 1 or len(text)
                yield text[start:end] if self.sep else text[start:end].replace("\t", " ").strip(" \n")

        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        reader = csv.reader(
            lines(), delimiter=self.sep or " ", quotechar=self.quote or None, quoting=quoting,
            skipinitialspace=not self.sep,
        )  # fmt: skip
        line = 1
        try:
            for fields in reader:
                if with_blank or len(fields) > 1 or (fields and fields[0].strip()):
                    yield Record(line, end, fields or [""])
                line = reader.line_num + 1
        except csv.Error:
            raise DataError(
                f'line {line} has an enormous cell or an unclosed quote; pass quote="" if a quote is text'
            ) from None

    def sample(self, text: str, rows: int | None = None) -> list[Record]:
        """The first records, of which the shape of the table is judged."""
        return list(islice(self.records(text), min(SAMPLE, (rows or SAMPLE) + 1)))


@dataclass(frozen=True)
class Layout:
    """`width` counts the fields of a data row; `header` may have one fewer."""

    header: Record | None
    width: int
    sample: list[Record]

    @property
    def is_full(self) -> bool:
        """Whether some row is known to have every field."""
        return any(len(record.fields) == self.width for record in self.sample)


def usual_width(sample: Sequence[Record]) -> int:
    return Counter([len(record.fields) for record in sample[1:] or sample]).most_common(1)[0][0]


def find_layout(
    sample: list[Record], dialect: Dialect, header: bool | None, fill: bool, rows: int | None
) -> Layout:
    """`header=None` is R's rule: there is a header if the first line is one field short."""
    first = len(sample[0].fields)
    usual = usual_width(sample)
    if header is None:
        header = usual == first + 1 and not any(map(looks_numeric, sample[0].fields))
    if header:
        layout = Layout(sample[0], first + (usual == first + 1), sample[1:])
    else:
        layout = Layout(None, max(len(record.fields) for record in sample) if fill else usual, sample)
    check_widths(layout.sample[:rows], layout.width, fill, dialect)
    return layout


def check_widths(records: Iterable[Record], width: int, fill: bool, dialect: Dialect) -> None:
    """Refuse a line with too many fields and, unless short lines are to be filled, one with too few."""
    for record in records:
        count = len(record.fields)
        if count > width:
            advice = (
                f"quote any text that holds {SEPARATORS.get(dialect.sep, 'the separator')}, and check sep="
            )
        elif count < width and not fill:
            advice = "pass fill=True to pad short lines, or skip= or nrows= to leave out a title or a footer"
        else:
            continue
        raise DataError(f"line {record.line} has {counted(count, 'field')}, not {width}: {advice}")


def check_line_breaks(text: str, dialect: Dialect, width: int, most: int | None) -> None:
    """Two stray quotes make one cell of all the rows between them. Looks at the first `most` records."""
    mark = re.escape(dialect.quote)
    edge = re.escape(dialect.sep or " \t")
    cell = rf"(?:{mark}(?:[^{mark}]|{mark}{mark})*+{mark} *?|(?!{mark})[^{edge}\n]*+)"
    well_quoted = re.compile(rf"{cell}(?:[{edge}]{cell})*+")
    advice = 'pass quote="" if quotes are text'
    start = 0
    for record in islice(dialect.records(text), most):
        written = text[start : record.end].strip(" \n")
        start = record.end
        if "\n" not in written:
            continue
        last = record.line + written.count("\n")
        if not well_quoted.fullmatch(written):
            raise DataError(f"line {record.line} has a quote that runs on into line {last}; {advice}")
        widths = [len(row.fields) for row in replace(dialect, quote="").records(written)]
        if width > 1 and len(widths) > 2 and set(widths) == {width}:
            warn(f"lines {record.line} to {last} look like rows, but quotes join them into one; {advice}")
            return
