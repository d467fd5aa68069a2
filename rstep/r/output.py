"""Writing plain text: `cat` and `writeLines`. They can write files, so formulas do not have them."""

import itertools
import sys

from rstep.base.calling import Dots, builtin
from rstep.base.coercion import number_texts
from rstep.base.functions.common import strings
from rstep.base.values import List, Value, Vector, described, texts
from rstep.display.options import settings
from rstep.display.tables import text_width
from rstep.errors import ArgumentError, DataError

SPACE = texts(" ")


def _words(x: object) -> list[str]:
    """Of a factor or a date, `cat` writes the number."""
    if x is None:
        return []
    if isinstance(x, List) and all(isinstance(cell, Vector) and len(cell) == 1 for cell in x.cells):
        return [word for cell in x.cells for word in _words(cell)]
    if not isinstance(x, Vector):
        raise ArgumentError(f"cat() cannot write {described(x)}; use print()")
    if x.typeof == "double":
        return strings(Vector(number_texts(x.cells, settings.digits, settings.scipen), "character"))
    return strings(Vector(x.cells, x.typeof))


def _write(text: str, file: str, append: bool = False) -> None:
    if not file:
        sys.stdout.write(text)
        return
    try:
        with open(file, "a" if append else "w", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise DataError(f"cannot write to {file!r}: {error.strerror}") from None


@builtin("cat", visible=False)
def cat(
    values: Dots,
    file: str = "",
    sep: Vector = SPACE,
    fill: bool | float = False,
    labels: Vector | None = None,
    append: bool = False,
) -> None:
    if labels is not None:
        raise ArgumentError("cat() has no labels for its lines; paste them on")
    # An empty vector still takes a separator, and so does a NULL that comes first.
    given = [each for place, each in enumerate(values) if each is not None or not place]
    words = list(itertools.chain.from_iterable(_words(each) or [""] for each in given))
    separators = strings(sep) or [""]
    room = settings.width if fill is True else fill
    parts = [""] * (2 * len(words) - 1)
    parts[::2] = words
    parts[1::2] = itertools.islice(itertools.cycle(separators), len(parts) // 2)
    if room:
        _break_lines(parts, room)
    if room or "\n" in "".join(separators):
        parts.append("\n")
    _write("".join(parts), file, append)


def _break_lines(parts: list[str], room: float) -> None:
    """Words and separators alternate. A line break follows a separator where the next word would not fit."""
    used = sum(map(text_width, parts[:1]))
    for place in range(1, len(parts), 2):
        gap = len(parts[place])
        width = text_width(parts[place + 1])
        used += gap + width
        if used + gap > room:
            parts[place] += "\n"
            used = width


@builtin("writeLines", visible=False)
def write_lines(text: Value, con: str = "", sep: str = "\n") -> None:
    if text.typeof != "character":
        raise ArgumentError(f"writeLines() takes text, not {described(text)}; use format() or as.character()")
    _write(sep.join([*strings(text), ""]), con)
