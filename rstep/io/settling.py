"""Settles how a text table is read: as the caller said, and otherwise as the file shows for certain."""

import re
from dataclasses import dataclass, field, replace

import pandas as pd

from rstep.errors import DataError, counted, warn
from rstep.io.body import Body
from rstep.io.detection import other_separator, title_lines
from rstep.io.layout import Dialect, find_layout
from rstep.io.numerals import STYLES, Numerals, fitting_styles, looks_numeric, shapes_of
from rstep.io.quoting import plain_text, without_empty_rows

MOST_COLUMNS = 100_000


@dataclass
class Reading:
    """The settings of one call. Those named in `open` were not given, so the file may change them."""

    sep: str
    skip: int
    numerals: Numerals
    quote: str
    comment: str
    na_strings: tuple[str, ...]
    header: bool | None
    fill: bool
    rows: int | None
    keep_blank_lines: bool
    open: set[str]
    notes: list[str] = field(default_factory=list)
    has_found_sep: bool = False

    def body(self, whole: str) -> Body:
        """Each finding settles one open setting, so there are three rounds at most."""
        while True:
            dialect = Dialect(str(self.sep), self.quote[:1], self.na_strings)
            text = plain_text(self._after_skip(whole), self.sep, self.quote, self.comment)
            empty_rows = 0
            if not self.keep_blank_lines:
                text, empty_rows = without_empty_rows(text, dialect.sep, dialect.quote)
            sample = dialect.sample(text, self.rows)
            if not sample:
                raise DataError("there are no lines to read")
            finding = (
                None if self.has_found_sep else other_separator(text, dialect, sample, self.numerals.dec)
            )
            finding = finding or title_lines(dialect, sample, bool(self.header))
            if finding is None:
                break
            if not finding.is_certain or finding.argument not in self.open:
                raise DataError(f"{finding.cause}: pass {finding.setting}")
            self.open.remove(finding.argument)
            self.notes.append(f"{finding.cause}, so {finding.setting} is taken")
            setattr(self, finding.argument, finding.value)
            self.has_found_sep |= finding.argument == "sep"
        if self.sep == self.numerals.dec and "dec" in self.open:
            self.numerals = replace(self.numerals, dec="." if self.sep == "," else ",")
        layout = find_layout(sample, dialect, self.header, self.fill, self.rows)
        if layout.width > MOST_COLUMNS:
            raise DataError(f"the table has {layout.width:,} columns; the limit is {MOST_COLUMNS:,}")
        if empty_rows:
            warn(f"left out {counted(empty_rows, 'row')} of empty cells, which R would keep as NA")
        self._warn_of_cut_cells(whole, has_rows=bool(layout.sample))
        return Body(text, layout, dialect, self.rows, self.keep_blank_lines)

    def _warn_of_cut_cells(self, whole: str, has_rows: bool) -> None:
        """A comment mark inside a word, as in "flat#5", is more likely data, and so are all of a table's rows."""
        if not self.comment or self.comment not in whole:
            return
        marks = re.escape(self.comment + self.quote)
        mark = re.escape(self.comment)
        inside = rf"^[^{marks}\n]*[^\s{marks}]{mark}[^\s{mark}]" if has_rows else rf"{mark}[^\s{mark}]"
        text = self._after_skip(whole)
        if found := re.search(inside, text, re.MULTILINE):
            line = text.count("\n", 0, found.end()) + 1
            warn(
                f'line {line} after {self.comment} is taken as a comment: pass comment_char="" if it is data'
            )

    def _after_skip(self, whole: str) -> str:
        *skipped, text = whole.split("\n", self.skip)
        if len(skipped) < self.skip:
            raise DataError(f"skip={self.skip} leaves no lines to read")
        if self.keep_blank_lines and not self.header:
            return text
        # Skipped lines stay as blank ones, so that messages give the file's own line numbers.
        return "\n" * len(skipped) + text

    def with_own_numerals(self, body: Body, frame: pd.DataFrame, labels: dict[int, str]) -> pd.DataFrame:
        """The frame, parsed again if the columns in `labels` show other marks in their numbers."""
        texts = [j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and j in labels]
        shapes = {j: self._shapes(frame[j]) for j in texts if self._starts_with_a_number(body, j)}
        strange = [j for j in shapes if self._has_other_marks(shapes[j])]
        # A file with semicolons may well write a thousand as 1.000.
        if not strange and not (self.has_found_sep and self.sep == ";"):
            return frame
        floats = [j for j in labels if frame[j].dtype.kind == "f"]
        raw = body.raw(floats) if floats else frame
        columns = {j: raw[j] if j in floats else frame[j] for j in sorted(strange + floats)}
        shapes |= {j: self._shapes(raw[j]) for j in floats}
        assumed = self.numerals
        fitting = fitting_styles(
            set().union(*(shapes[j] for j in columns)),
            sorted(STYLES, key=lambda style: (style != assumed, style.dec != assumed.dec)),
        )
        allowed = [style for style in fitting if self._allows(style)]
        if not fitting or allowed == [assumed]:
            return frame
        name, cell = self._example({labels[j]: column for j, column in columns.items()})
        cause = f"column {name!r} holds {cell!r:.40}"
        if len(allowed) != 1:
            choices = [
                f"{style.arguments_beyond(assumed) or f'dec={assumed.dec!r}'} to read it as {style.plain(cell)}"
                for style in allowed or fitting
            ]
            keep = f'colClasses={{"{name}": "character"}} keeps it as text'
            raise DataError(f"{cause}: pass {', or '.join(choices)}; {keep}".replace("dec='.'", 'dec="."'))
        self.numerals = allowed[0]
        self.notes.append(f"{cause}, so {self.numerals.arguments_beyond(assumed)} is taken")
        return frame if self.numerals.dec == assumed.dec else body.typed(self.numerals.dec)

    def _starts_with_a_number(self, body: Body, j: int) -> bool:
        """Whether a column may hold numbers, as far as its first cell in the sample tells."""
        cells = (record.fields[j].strip() for record in body.layout.sample if j < len(record.fields))
        return looks_numeric(next((cell for cell in cells if cell and cell not in self.na_strings), "0"))

    def _shapes(self, column: pd.Series) -> set[str]:
        return shapes_of(map(str, column.dropna().tolist()), self.na_strings)

    def _has_other_marks(self, shapes: set[str]) -> bool:
        """Whether a column holds only numbers, though not all in the style that is assumed."""
        return all(map(looks_numeric, shapes)) and not all(map(self.numerals.reads, shapes))

    def _example(self, columns: dict[str, pd.Series]) -> tuple[str, str]:
        """A column's name and its cell: the first that the assumed style cannot read, or else the first with a mark."""
        marked = None
        for name, column in columns.items():
            for cell in map(str.strip, map(str, column.dropna())):
                if cell and cell not in self.na_strings and not cell.lstrip("-").isdecimal():
                    if not self.numerals.reads(cell):
                        return name, cell
                    marked = marked or (name, cell)
        assert marked is not None
        return marked

    def _allows(self, style: Numerals) -> bool:
        return all(
            name in self.open or mark == getattr(self.numerals, name) for name, mark in vars(style).items()
        )
