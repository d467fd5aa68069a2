"""R's rules for the types of columns read from text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, filterfalse

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rstep.base.frames import factor
from rstep.errors import DataError, warn
from rstep.io.numerals import Numerals, looks_numeric

LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
CLASSES = ("numeric", "integer", "character", "factor", "logical", "Date", "POSIXct", "NULL")
WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
# An amount of money or a percentage.
AMOUNT = re.compile(r"[-(]?[$€£¥₹] ?-?[0-9][0-9.,]*\)?|-?[0-9][0-9.,]*\s?[%€]")
PROBE = 1000


@dataclass(frozen=True)
class Converter:
    """Gives a column of text cells its type. Cells are judged once for each distinct value."""

    numerals: Numerals
    na_strings: tuple[str, ...]
    strip_white: bool
    tries_logical: bool
    has_header: bool

    def convert(
        self, name: str, cells: np.ndarray | ExtensionArray, kind: str | None, as_factor: bool
    ) -> np.ndarray | ExtensionArray:
        """`kind` is one of CLASSES, or None for the simplest that fits; text is then a factor if `as_factor`."""
        codes, found = pd.factorize(cells)
        texts: list[str] = found.tolist()
        bare = list(map(str.strip, texts))
        absent = {"", *self.na_strings}
        filled = [cell for cell in bare if cell not in absent]
        is_logical = self.tries_logical and bool(filled) and all(cell in LOGICALS for cell in filled)
        if kind == "logical" or (kind is None and is_logical):
            _refuse(name, "logical", (cell for cell in filled if cell.upper() not in LOGICALS))
            truths = [None if cell in absent else LOGICALS[cell.upper()] for cell in bare]
            return (np.array(truths, bool) if len(filled) == len(bare) else pd.array(truths, "boolean"))[
                codes
            ]
        if kind in ("numeric", "integer") or (kind is None and all(map(self.numerals.reads, filled))):
            _refuse(name, kind, filterfalse(self.numerals.reads, filled))
            plain = ["nan" if cell in absent else self.numerals.plain(cell) for cell in bare]
            if kind == "integer":
                _refuse(name, kind, (cell for cell in plain if cell != "nan" and not WHOLE.fullmatch(cell)))
            if kind != "numeric" and all(map(WHOLE.fullmatch, plain)):
                return np.array(list(map(int, plain)), dtype=np.int64)[codes]
            return np.array(list(map(float, plain)))[codes]
        if kind in ("Date", "POSIXct"):
            written = ["" if cell in absent else cell.replace("/", "-") for cell in bare]
            layout = "%Y-%m-%d" if kind == "Date" else "ISO8601"
            dates = pd.to_datetime(written, format=layout, errors="coerce", utc=kind == "POSIXct")
            _refuse(name, kind, filter(None, compress(written, dates.isna())))
            return dates.array[codes]
        if kind is None:
            self._check_numbers(name, bare, absent, codes)
            if not self.strip_white and texts != bare and len(set(filled)) < len(filled):
                cell = next(text for text in texts if text != text.strip())
                warn(f"values of {name!r} differ only by spaces, as in {cell!r:.40}: pass strip_white=True")
        shown = bare if self.strip_white else texts
        wants_factor = kind == "factor" or (kind is None and as_factor)
        if not wants_factor and shown == texts and set(self.na_strings).isdisjoint(bare) and texts:
            return cells
        values = pd.Series([None if c in self.na_strings else t for c, t in zip(bare, shown, strict=True)])
        return (factor(values) if wants_factor else values).values[codes]

    def _check_numbers(self, name: str, bare: list[str], absent: set[str], codes: np.ndarray) -> None:
        """Speak up when a column stays text that was surely meant to hold numbers."""
        if not any(looks_numeric(cell) or AMOUNT.fullmatch(cell) for cell in bare[:PROBE]):
            return
        keep = f'colClasses={{"{name}": "character"}} keeps it as text'
        odd = [i for i, cell in enumerate(bare) if cell not in absent and not self.numerals.reads(cell)]
        words = [i for i in odd if not looks_numeric(bare[i]) and not AMOUNT.fullmatch(bare[i])]
        counts = np.bincount(codes) * [cell not in absent for cell in bare]
        if 2 * counts[words].sum() > counts.sum() or (words and counts.sum() == 2 * len(words) < 4):
            return
        culprit = (words or odd)[0]
        cell = f"{bare[culprit]!r:.40}"
        row = int(np.argmax(codes == culprit)) + 1
        if not words and AMOUNT.fullmatch(bare[culprit]):
            advice = "take the currency or percent sign out of the numbers"
        elif not words:
            advice = "the file's other numbers have another decimal or thousands mark"
        elif row == 1 and not self.has_header:
            advice = "pass header=True if that is its name"
        else:
            advice = f"pass na_strings={cell} if it means missing, or skip= or nrows= if it is not data"
        warn(f"column {name!r} is read as text because row {row} holds {cell}: {advice}; {keep}")


def _refuse(name: str, kind: str | None, misfits: Iterator[str]) -> None:
    for cell in misfits if kind else ():
        raise DataError(f"column {name!r} is not of class {kind}: it holds {cell!r:.40}")
