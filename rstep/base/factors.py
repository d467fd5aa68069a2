"""Factors as arrays of codes, with R's names and order for their levels."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeVar, cast

import numpy as np
import pandas as pd

from rstep.arguments import whole_number
from rstep.base.repeats import places_among
from rstep.display.numbers import number_label
from rstep.errors import ArgumentError, did_you_mean

Label = TypeVar("Label", str, str | None)

# The order of the Unicode collation that R uses in English locales; digits and letters follow.
PUNCTUATION = "\t\n\r _-–—,;:!?.'‘’\"“”()[]{}§@*/\\&#%`^°+±<=>|~≤≥$£¥€"
ROUND_NUMBER = re.compile(r"-?([1-9]\d*00000|[1-9](\.\d+)?e\+\d+)")
# These ranks are themselves ASCII, so other characters can keep their code points. Rank 0 ends a text.
IN_ORDER = dict.fromkeys(PUNCTUATION + bytes(range(128)).decode().lower())
RANKS = {ord(character): rank for rank, character in enumerate(IN_ORDER, 1)}
BYTE_RANKS = bytes(RANKS.get(byte, 0) for byte in range(256))
STROKED_LETTERS = str.maketrans(
    {"ø": "o\u0338", "ł": "l\u0338", "đ": "d\u0338", "æ": "a\u0338e", "œ": "o\u0338e"}
)


def collation_key(text: str) -> bytes:
    """Sorts as R does in English, whatever the locale: by letter, then by accent, then lower case first."""
    if text.isascii():
        written = text.encode()
        lower = written.lower()
        return b"\0".join((lower.translate(BYTE_RANKS), lower, written.swapcase()))
    accented = unicodedata.normalize("NFKD", text.casefold()).translate(STROKED_LETTERS)
    letters = "".join(itertools.filterfalse(unicodedata.combining, accented))
    # The acute sorts before the grave, against their code points.
    accents = accented.replace("\u0300", "\u0301\u0300")
    return f"{letters.translate(RANKS)}\0{accents}\0{text.swapcase()}".encode(errors="surrogatepass")


def level_label(value: Any) -> str:
    """The name that R gives to this value as a level."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, Real):
        return number_label(float(value))
    return str(value).removesuffix(" 00:00:00")


def composed(text: str) -> str:
    """One spelling for texts that print alike, such as é as one character and as e with an accent."""
    return unicodedata.normalize("NFC", text)


def all_composed(texts: list[Label]) -> list[Label]:
    """`composed` for each text. If that changes none, the list itself comes back."""
    if unicodedata.is_normalized("NFC", "\n".join(filter(None, texts))):
        return texts
    return [text and composed(text) for text in texts]


def level_names(levels: tuple[str | None, ...]) -> tuple[str, ...]:
    """Texts for the levels of a value, in which None is the level that stands for NA."""
    if None not in levels:
        return cast(tuple[str, ...], levels)
    stand_in = "<NA>" if "NA" in levels else "NA"
    return tuple(stand_in if level is None else level for level in levels)


def level_places(names: Sequence[str | None], levels: Sequence[str]) -> np.ndarray:
    """Each name's position, or -1. R calls the integer 100000 "100000" and the double "1e+05"; they match."""
    places = places_among(names, levels)
    if places.min(initial=0) < 0 and (rounds := _round_numbers(levels)):
        by_value = {number: place for place, number in rounds.items()}
        for i, number in _round_numbers(names).items():
            if places[i] < 0:
                places[i] = by_value.get(number, -1)
    return places


def _round_numbers(names: Sequence[str | None]) -> dict[int, float]:
    """By position, the numbers that have two spellings."""
    return {
        place: float(name)
        for place, name in enumerate(names)
        if name and ("00000" in name or "e+" in name) and ROUND_NUMBER.fullmatch(name)
    }


@dataclass(frozen=True, eq=False)
class Factor:
    """`codes[i]` is the position of row i's level, or -1 where it is missing.

    Text and logical vectors take this form too, since a model treats them as factors.
    """

    codes: np.ndarray
    levels: tuple[str, ...]
    ordered: bool = False
    kind: Literal["factor", "text", "logical"] = "factor"
    contrasts: Any = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | np.ndarray) -> "Factor":
        return replace(self, codes=self.codes[rows])

    def renamed(self, names: Sequence[str | None], levels: Iterable[str]) -> "Factor":
        """Level i becomes `names[i]` among `levels`, or missing if it is not among them."""
        distinct = tuple(dict.fromkeys(levels))
        return self._recoded(level_places(names, distinct), distinct)

    def _recoded(self, places: np.ndarray, levels: tuple[str, ...]) -> "Factor":
        codes = np.concatenate([places, [-1]])[self.codes]
        return Factor(codes, levels, self.ordered, self.kind, self.contrasts)

    def merged(self) -> "Factor":
        """Levels of one name become one."""
        return self if len(set(self.levels)) == len(self.levels) else self.renamed(self.levels, self.levels)

    def sorted_by(self, keys: Sequence[bytes] | Sequence[Real]) -> "Factor":
        """The levels in the order of their keys."""
        order = sorted(range(len(keys)), key=keys.__getitem__)
        places = np.empty(len(order), np.intp)
        places[order] = np.arange(len(order))
        return self._recoded(places, tuple(map(self.levels.__getitem__, order)))

    def collated(self) -> "Factor":
        return self.sorted_by(list(map(collation_key, self.levels)))

    def levels_beyond(self, known: Sequence[str]) -> list[str]:
        """The levels in use that are not among `known`."""
        used = self.used_levels()
        return list(itertools.compress(used, (level_places(used, known) < 0).tolist()))

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        return self if tuple(levels) == self.levels else self.renamed(self.levels, levels)

    def labelled(self, labels: Sequence[str]) -> "Factor":
        """R's `labels=`: a name for each level, or one stem to number. Levels of one name merge."""
        count = len(self.levels)
        names = [f"{labels[0]}{i + 1}" for i in range(count)] if len(labels) == 1 != count else labels
        if len(names) != count:
            raise ArgumentError(f"labels has {len(names)} names, but there are {count} levels")
        return self.renamed(names, names)

    def with_baseline(self, ref: Any) -> "Factor":
        """R's `relevel`: `ref` is a level's name, or its position from 1."""
        if isinstance(ref, Real) and not isinstance(ref, bool):
            position = whole_number(
                "ref, a level's name in quotes or its position,", ref, 1, len(self.levels)
            )
            ref = self.levels[position - 1]
        first = composed(level_label(ref))
        if first not in self.levels:
            raise ArgumentError(f"{first!r} is not a level of the factor.{did_you_mean(first, self.levels)}")
        return self.with_levels([first, *(level for level in self.levels if level != first)])

    def used_levels(self) -> list[str]:
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return list(itertools.compress(self.levels, counts.tolist()))

    def to_pandas(self) -> Any:
        if self.kind == "logical":
            return self.codes == 1 if self.codes.min(initial=0) >= 0 else self._labels([False, True])
        if self.kind == "text":
            return self._labels(self.levels)
        return pd.Categorical.from_codes(self.codes, pd.Index(self.levels), ordered=self.ordered)

    def _labels(self, labels: Sequence[Any]) -> np.ndarray:
        return np.array([*labels, None], dtype=object)[self.codes]


def text_factor(codes: np.ndarray, distinct: list[str]) -> Factor:
    """The factor of distinct texts, in their own order."""
    names = all_composed(distinct)
    factor = Factor(codes, tuple(names))
    return factor if names is distinct else factor.merged()


def as_factor(values: Any, sort_texts: bool = True) -> Factor:
    """Any one-dimensional array as a factor. A Categorical keeps its levels; other levels are sorted."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        categorical = values if isinstance(values, pd.Categorical) else values.array
        names = all_composed(list(map(level_label, categorical.categories.tolist())))
        return Factor(categorical.codes.astype(np.intp), tuple(names), bool(categorical.ordered)).merged()
    codes, found = pd.factorize(values if hasattr(values, "dtype") else np.array(values, dtype=object))
    distinct = found.tolist()
    kinds = set(map(type, distinct))
    if kinds == {str}:
        factor = text_factor(codes, distinct)
        return factor.collated() if sort_texts else factor
    factor = Factor(codes, tuple(all_composed(list(map(level_label, distinct)))))
    are_numbers = all(issubclass(kind, Real) for kind in kinds)
    return (factor.sorted_by(distinct) if are_numbers else factor.collated()).merged()
