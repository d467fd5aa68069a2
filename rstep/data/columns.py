"""R's rules for the names and types of columns read from text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rstep.data.frames import factor
from rstep.errors import DataError, warn

RESERVED = re.compile(
    "if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA"
    "|NA_(integer|real|character|complex)_"
)
LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
CLASSES = ("numeric", "integer", "character", "factor", "logical", "Date", "NULL")
PROBE = 1000


def make_names(names: Sequence[str]) -> list[str]:
    """R's `make.names(unique=TRUE)`. Names that are valid already have the first claim to their spelling."""
    valid = []
    for name in names:
        name = name if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X" + name
        valid.append(re.sub(r"[^\w.]", ".", name) + "." * bool(RESERVED.fullmatch(name)))
    taken, suffixes = set(valid), dict.fromkeys(valid, 0)
    for i in sorted(range(len(names)), key=lambda i: valid[i] != names[i]):
        stem = valid[i]
        if suffixes[stem]:
            while f"{stem}.{suffixes[stem]}" in taken:
                suffixes[stem] += 1
            valid[i] = f"{stem}.{suffixes[stem]}"
            taken.add(valid[i])
        else:
            suffixes[stem] = 1
    return valid


@dataclass(frozen=True)
class Converter:
    """Gives a column of text cells its type. Cells are judged once for each distinct value."""

    dec: str
    na_strings: tuple[str, ...]
    strip_white: bool
    as_factors: bool
    has_header: bool

    def convert(self, name: str, cells: pd.Series, kind: str | None) -> pd.Series:
        codes, found = pd.factorize(cells.fillna(""))
        texts = pd.Series(found).astype(str)
        bare = texts.str.strip()
        texts = bare if self.strip_white else texts
        missing = bare.isin(self.na_strings)
        absent = missing | (bare == "")
        if kind in (None, "logical") and (absent | bare.isin(LOGICALS)).all() and not absent.all():
            values = bare.map(LOGICALS).astype("boolean" if absent.any() else bool)
        elif (
            kind in (None, "numeric", "integer") and (numbers := self._all_numbers(bare[~absent])) is not None
        ):
            values = (
                numbers.reindex(bare.index).astype(float) if absent.any() or kind == "numeric" else numbers
            )
            if kind == "integer" and (values % 1 > 0).any():
                raise DataError(
                    f"column {name!r} is not of class integer: it holds {values[values % 1 > 0].iloc[0]}"
                )
        elif kind in ("numeric", "integer", "logical", "Date"):
            values = self._strictly(name, bare.mask(absent), kind)
        else:
            values = texts.mask(missing)
            if kind is None:
                self._check_text(name, texts, bare.mask(absent), codes)
            if kind == "factor" or (kind is None and self.as_factors):
                values = factor(values)
        return pd.Series(values.array.take(codes))

    def _numbers(self, bare: pd.Series, dec: str | None = None) -> pd.Series:
        """Whether each cell is a number."""
        point = re.escape(dec or self.dec)
        pattern = rf"[-+]?(([0-9]+({point}[0-9]*)?|{point}[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)"
        return bare.str.fullmatch(pattern, case=False, na=False)

    def _all_numbers(self, bare: pd.Series) -> pd.Series | None:
        if not (self._numbers(bare[:PROBE]).all() and self._numbers(bare).all()):
            return None
        if bare.str.fullmatch(r"[-+]?[0-9]{1,18}").all():
            return bare.astype(object).astype(np.int64)
        return bare.str.replace(self.dec, ".").astype(object).astype(float)

    def _strictly(self, name: str, bare: pd.Series, kind: str) -> pd.Series:
        if kind == "Date":
            values = pd.to_datetime(bare.str.replace("/", "-"), format="%Y-%m-%d", errors="coerce")
            good = values.notna()
        elif kind == "logical":
            values = bare.str.upper().map(LOGICALS).astype("boolean")
            good = values.notna()
        else:
            values, good = bare, self._numbers(bare)
        bad = bare[bare.notna() & ~good]
        if len(bad):
            raise DataError(f"column {name!r} is not of class {kind}: it holds {bad.iloc[0]!r:.40}")
        return values

    def _check_text(self, name: str, texts: pd.Series, bare: pd.Series, codes: np.ndarray) -> None:
        """Speak up when a column stays text that was surely meant otherwise."""
        counts = np.bincount(codes) * bare.notna().to_numpy()
        keep = f'colClasses={{"{name}": "character"}} keeps it as text'
        other = "," if self.dec == "." else "."
        head = bare[:PROBE].dropna()
        if self._numbers(head, other).any() or self._numbers(head).any():
            in_other = self._numbers(bare, other)
            numbers = self._numbers(bare)
            odd = bare[bare.notna() & ~numbers]
            if counts[in_other].sum() == counts.sum():
                grouped = odd.str.fullmatch(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}").all()
                raise DataError(
                    f'column {name!r} holds numbers such as {odd.iloc[0]!r}: pass dec="{other}"'
                    + " if that is a decimal mark, and not a mark of thousands" * bool(grouped)
                    + f"; {keep}"
                )
            if 2 * counts[numbers | in_other].sum() > counts.sum():
                odd = odd[~in_other] if (~in_other[odd.index]).any() else odd
                row = int(np.argmax(codes == odd.index[0])) + 1
                cell = f"{odd.iloc[0]!r:.40}"
                advice = f"pass na_strings={cell} if it means missing, or skip= or nrows= if it is not data"
                if row == 1 and not self.has_header:
                    advice = "pass header=True if that is its name"
                warn(f"column {name!r} is read as text because row {row} holds {cell}: {advice}; {keep}")
                return
        padded = bare.notna() & (texts != bare)
        if padded.any() and not self.strip_white and bare.dropna().duplicated().any():
            cell = f"{texts[padded].iloc[0]!r:.40}"
            warn(f"column {name!r} has values that differ only by spaces, as {cell}: pass strip_white=True")
