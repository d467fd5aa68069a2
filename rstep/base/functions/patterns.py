"""Regular expressions: R's dialects, run by Python's `re`."""

import functools
import itertools
import re
import string
from collections.abc import Callable, Iterable

import numpy as np

from rstep.base.calling import Builtin, builtin
from rstep.base.coercion import text_cells
from rstep.base.functions.common import or_empty
from rstep.base.functions.text import each_text, over_texts
from rstep.base.repeats import once_each
from rstep.base.subscripts import take
from rstep.base.values import (
    SHAPE,
    Attributes,
    List,
    Value,
    Vector,
    integers,
    logicals,
    names_of,
    objects,
    only,
    texts,
)
from rstep.errors import ArgumentError
from rstep.loading import collector_paused

# Python has no class of letters for use inside brackets, so the Latin, Greek and Cyrillic ones are listed.
UPPER = "A-ZÀ-ÖØ-ÞΑ-ΩЀ-Я"
LOWER = "a-zß-öø-ÿα-ωа-џ"
LETTERS = UPPER + LOWER + "Ā-ɏ"
CLASSES = {
    "alpha": LETTERS,
    "alnum": LETTERS + "0-9",
    "upper": UPPER,
    "lower": LOWER,
    "digit": "0-9",
    "xdigit": "0-9A-Fa-f",
    "space": r"\s",
    "blank": r" \t",
    "punct": re.escape(string.punctuation),
    "cntrl": r"\x00-\x1f\x7f",
    "print": r"\x20-\x7e\xa0-\U0010ffff",
    "graph": r"\x21-\x7e\xa1-\U0010ffff",
}
WORD_EDGES = {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)"}
# An escape, or a set in brackets. Only in Perl's dialect does a backslash protect a closing bracket.
PIECES = {
    False: re.compile(r"\\.|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*+)\]", re.DOTALL),
    True: re.compile(r"\\.|\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^\]])*+)\]", re.DOTALL),
}
IN_SET = re.compile(r"\[:(\w+):\]|\\.|[\\\[\]&~|]", re.DOTALL)
SPECIAL = re.compile(r"[.\\|()\[\]{}^$*+?]")
LOOKING = re.compile(r"\\[bB]|\(\?[^:]")
NO_SPAN = (-1, -1)
UNKNOWN_SPAN = (np.nan, np.nan)
OF_ASCII = {"index.type": texts("chars"), "useBytes": logicals(True)}


def _member(piece: re.Match[str]) -> str:
    if piece[1] is None:
        return piece[0] if len(piece[0]) == 2 else "\\" + piece[0]
    if piece[1] not in CLASSES:
        raise ArgumentError(f"there is no class of characters {piece[0]}")
    return CLASSES[piece[1]]


def _translated(piece: re.Match[str]) -> str:
    if piece[2] is None:
        return WORD_EDGES.get(piece[0], piece[0])
    return f"[{piece[1]}{IN_SET.sub(_member, piece[2])}]"


def _compiled(pattern: str, ignore_case: bool, perl: bool, fixed: bool) -> re.Pattern[str]:
    flags = (re.IGNORECASE if ignore_case else re.NOFLAG) | (re.NOFLAG if perl else re.DOTALL)
    try:
        return re.compile(re.escape(pattern) if fixed else PIECES[perl].sub(_translated, pattern), flags)
    except re.error as error:
        raise ArgumentError(
            f"{pattern!r} is not a regular expression: {error.msg}; for plain text, add fixed = TRUE"
        ) from None


def _is_literal(pattern: str, ignore_case: bool, fixed: bool) -> bool:
    return not ignore_case and (fixed or not SPECIAL.search(pattern))


def _may_be_empty(compiled: re.Pattern[str]) -> bool:
    """Whether a match may have no characters. If it is not sure that none can, the answer is yes."""
    return bool(compiled.match("") or LOOKING.search(compiled.pattern))


@builtin("grepl", rows="each")
def grepl(
    pattern: str, x: Value | None, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Vector:
    search = _compiled(pattern, ignore_case, perl, fixed).search

    def found(listed: list[str]) -> bytes:
        if _is_literal(pattern, ignore_case, fixed):
            return bytes([pattern in text for text in listed])
        return bytes(map(bool, map(search, listed)))

    return logicals(over_texts(found, x, typeof="logical").cells == 1)


@builtin("grep")
def grep(
    pattern: str,
    x: Value | None,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    invert: bool = False,
) -> Vector:
    places = np.flatnonzero(grepl(pattern, x, ignore_case, perl, fixed).cells != invert)
    if not value:
        return integers(places + 1)
    x = or_empty(x)
    return take(
        Vector(text_cells(x), "character", only(x.attrs, SHAPE) if x.typeof == "character" else {}), places
    )


def _filler(replacement: str, perl: bool) -> Callable[[re.Match[str]], str]:
    """In R's replacements, \\1 is a group, Perl's \\U, \\L and \\E set its case, and other escapes are plain."""
    pieces = re.findall(r"\\(.)|([^\\]+)", replacement, re.DOTALL)
    cases: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str} if perl else {}

    def fill(match: re.Match[str]) -> str:
        parts = []
        recase: Callable[[str], str] = str
        for escaped, plain in pieces:
            if escaped.isdecimal():
                parts.append(recase(match[int(escaped)] or "") if int(escaped) <= match.re.groups else "")
            elif escaped in cases:
                recase = cases[escaped]
            else:
                parts.append(escaped or plain)
        return "".join(parts)

    return fill


def _substitution(name: str, count: int) -> Builtin:
    def apply(
        pattern: str,
        replacement: Vector,
        x: Value | None,
        ignore_case: bool = False,
        perl: bool = False,
        fixed: bool = False,
    ) -> Vector:
        compiled = _compiled(pattern, ignore_case, perl, fixed)
        if len(replacement) != 1:
            raise ArgumentError(f"in {name}(), replacement must be one text")
        new = text_cells(replacement)[0]
        if new is None:
            return each_text(lambda text: None if compiled.search(text) else text, x)
        is_plain = fixed or "\\" not in new
        if is_plain and pattern and _is_literal(pattern, ignore_case, fixed):
            return over_texts(lambda listed: [text.replace(pattern, new, count or -1) for text in listed], x)
        fill = (lambda _: new) if fixed else _filler(new, perl)
        if count or not _may_be_empty(compiled):
            template = new.replace("\\", "\\\\") if is_plain else fill
            return over_texts(lambda listed: [compiled.sub(template, text, count) for text in listed], x)

        def replaced(text: str) -> str:
            last_end = -1

            def once(match: re.Match[str]) -> str:
                # Unlike Python, R finds no empty match right after another match.
                nonlocal last_end
                follows = match.end() == last_end
                last_end = match.end()
                return "" if follows else fill(match)

            return compiled.sub(once, text, count)

        return each_text(replaced, x)

    return Builtin(name, apply, rows="each")


def _pieces(text: str, separator: re.Pattern[str]) -> list[str]:
    pieces: list[str] = []
    start = 0
    while start < len(text):
        found = separator.search(text, start)
        if found is None:
            return [*pieces, text[start:]]
        is_empty = found.end() == start
        pieces.append(text[start] if is_empty else text[start : found.start()])
        start = start + 1 if is_empty else found.end()
    return pieces


def _splitter(pattern: str, perl: bool, fixed: bool) -> Callable[[str], list[str]]:
    if not pattern:
        return list
    compiled = _compiled(pattern, False, perl, fixed)
    if compiled.groups or _may_be_empty(compiled):
        return functools.partial(_pieces, separator=compiled)
    is_literal = _is_literal(pattern, False, fixed)

    def split(text: str) -> list[str]:
        pieces = text.split(pattern) if is_literal else compiled.split(text)
        return pieces if pieces[-1] else pieces[:-1]

    return split


def _named_like(x: Value, cells: np.ndarray) -> List:
    names = names_of(x)
    return List(cells, "list", {} if names is None else {"names": names})


@builtin("strsplit", rows="each")
def strsplit(x: Vector, split: Vector | None, fixed: bool = False, perl: bool = False) -> List:
    if x.typeof != "character":
        raise ArgumentError("strsplit() takes text; use as.character() first")
    written = text_cells(split) if split is not None and len(split) else [""]
    splitters = [_splitter(each or "", perl, fixed) for each in written]

    def parts(cells: np.ndarray) -> np.ndarray:
        pieces: list[str | None] = []
        edges = [0]
        for text, cut in zip(cells.tolist(), itertools.cycle(splitters)):
            pieces += [None] if text is None else cut(text)
            edges.append(len(pieces))
        flat = objects(pieces)
        with collector_paused():
            return objects(Vector(flat[start:stop], "character") for start, stop in itertools.pairwise(edges))

    return _named_like(x, once_each(parts, x.cells) if len(splitters) == 1 else parts(x.cells))


def _search_attrs(pattern: str, cells: np.ndarray) -> Attributes:
    """R notes that it searched bytes if all is ASCII, and otherwise notes nothing."""
    return OF_ASCII if pattern.isascii() and "".join(filter(None, cells.tolist())).isascii() else {}


def _located(spans: np.ndarray, attrs: Attributes) -> Vector:
    """`spans` has a row for each match, with the edges that Python gives it: -1 for none, and NaN for NA."""
    is_found = spans[:, 0] >= 0
    lengths = np.where(is_found, spans[:, 1] - spans[:, 0], spans[:, 0])
    return Vector(spans[:, 0] + is_found, "integer", {"match.length": Vector(lengths, "integer"), **attrs})


@builtin("regexpr", rows="each")
def regexpr(
    pattern: str, text: Value, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Vector:
    search = _compiled(pattern, ignore_case, perl, fixed).search

    def spans(cells: np.ndarray) -> np.ndarray:
        edges = (
            UNKNOWN_SPAN if each is None else match.span() if (match := search(each)) else NO_SPAN
            for each in cells.tolist()
        )
        return np.fromiter(itertools.chain.from_iterable(edges), float).reshape(-1, 2)

    written = text_cells(text)
    return _located(once_each(spans, written), _search_attrs(pattern, written))


@builtin("gregexpr", rows="each")
def gregexpr(
    pattern: str, text: Value, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> List:
    search = _compiled(pattern, ignore_case, perl, fixed).finditer
    written = text_cells(text)
    attrs = _search_attrs(pattern, written)
    # Texts that match at the same places share one value.
    located = functools.cache(lambda spans: _located(np.array(spans or [NO_SPAN], float), attrs))
    unknown = _located(np.array([UNKNOWN_SPAN]), {})

    def matches(cells: np.ndarray) -> np.ndarray:
        return objects(
            unknown if each is None else located(tuple(map(re.Match.span, search(each))))
            for each in cells.tolist()
        )

    return List(once_each(matches, written), "list")


@builtin("regmatches")
def regmatches(x: Value, m: Value) -> Value:
    def found(listed: Iterable[str], places: object) -> Vector:
        if not isinstance(places, Vector) or "match.length" not in places.attrs:
            raise ArgumentError("in regmatches(), m must come from regexpr() or gregexpr()")
        spans = zip(listed, places.cells.tolist(), places.attrs["match.length"].cells.tolist(), strict=False)
        return texts([text[int(at) - 1 : int(at + length) - 1] for text, at, length in spans if at > 0])

    cells = text_cells(x).tolist()
    if len(m) != len(cells):
        raise ArgumentError("in regmatches(), x and m must have one length")
    if isinstance(m, List):
        return _named_like(x, objects(map(found, map(itertools.repeat, cells), m.cells)))
    return found(cells, m)


BUILTINS = [_substitution("sub", count=1), _substitution("gsub", count=0)]
