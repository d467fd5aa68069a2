"""R's layouts for vectors and matrices of text."""

import unicodedata
from collections.abc import Collection, Sequence

from rstep.display.options import settings


def text_width(text: str) -> int:
    """Columns taken on a terminal: East Asian characters take two, combining accents none."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def padded(texts: Sequence[str], width: int, left: bool = False) -> list[str]:
    """Each text padded to at least `width` columns."""
    pad = str.ljust if left else str.rjust
    if "".join(texts).isascii():
        return [pad(text, width) for text in texts]
    return [pad(text, width + len(text) - text_width(text)) for text in texts]


def widest(texts: Sequence[str]) -> int:
    return max(map(len if "".join(texts).isascii() else text_width, texts)) if texts else 0


def aligned(texts: Sequence[str], left: bool = False) -> list[str]:
    """The texts padded to one width."""
    return padded(texts, widest(texts), left)


def numbered_text(cells: Sequence[str], left: bool = False) -> str:
    """A vector without names: each line starts with the position of its first cell."""
    even = aligned(cells, left)
    margin = len(f"[{len(even)}]")
    per_line = max(1, (settings.width - margin) // (text_width(even[0]) + 1)) if even else 1
    starts = range(0, len(even), per_line)
    return "\n".join(" ".join([f"[{i + 1}]".rjust(margin), *even[i : i + per_line]]) for i in starts)


def vector_text(names: Sequence[str], cells: Sequence[str], gap: int = 1) -> str:
    """A named vector: names above values, wrapped at the `width` option."""
    even = [text + " " * gap for text in aligned([*names, *cells])]
    count = len(names)
    per_line = max(1, settings.width // text_width(even[0])) if count else 1
    lines = []
    for start in range(0, count, per_line):
        stop = min(start + per_line, count)
        lines += ["".join(even[start:stop]), "".join(even[count + start : count + stop])]
    return "\n".join(lines)


def matrix_text(
    rows: Sequence[str],
    headers: Sequence[str],
    columns: Sequence[Sequence[str]],
    left: Collection[int] = (),
    gap: int = 1,
    corner: str = "",
) -> str:
    """A matrix given by columns, right-aligned but for those in `left`. Columns past the width wrap below."""
    labels = aligned([corner, *rows], left=True)
    margin = text_width(labels[0])
    blocks = [[labels]]
    used = margin
    for j, (header, column) in enumerate(zip(headers, columns, strict=True)):
        even = aligned([header, *column], left=j in left)
        width = text_width(even[0]) + gap
        if used + width >= settings.width and len(blocks[-1]) > 1:
            blocks.append([labels])
            used = margin
        blocks[-1].append(even)
        used += width
    return "\n".join([line for block in blocks for line in map((" " * gap).join, zip(*block, strict=True))])
