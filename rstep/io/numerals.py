"""How the numbers of a text table are written: their decimal mark, and any mark between thousands."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

# A no-break space, wide or narrow, counts as a space, and a typographic apostrophe as a plain one.
GROUP_MARKS = {",": ",", ".": ".", " ": " \xa0\u202f\u2009", "'": "'’"}
MINUS = "−"
ONES = str.maketrans("23456789", "1" * 8)


@dataclass(frozen=True)
class Numerals:
    """`thousands` is empty if there is no such mark."""

    dec: str = "."
    thousands: str = ""

    def reads(self, cell: str) -> bool:
        return bool(_pattern(self.dec, self.thousands).fullmatch(cell))

    def plain(self, cell: str) -> str:
        """The number as Python writes it."""
        for mark in GROUP_MARKS.get(self.thousands, ""):
            cell = cell.replace(mark, "")
        return cell.replace(self.dec, ".").replace(MINUS, "-")

    def arguments_beyond(self, assumed: "Numerals") -> str:
        """What a call must add to those `assumed`."""
        changed = {name: mark for name, mark in vars(self).items() if mark != getattr(assumed, name)}
        return ", ".join(f'{name}="{mark}"' for name, mark in changed.items())


STYLES = [Numerals(dec, group) for group in ("", *GROUP_MARKS) for dec in ".," if dec != group]


@cache
def _pattern(dec: str, thousands: str) -> re.Pattern[str]:
    point = re.escape(dec)
    whole = "[0-9]+"
    if thousands:
        group = f"[{GROUP_MARKS[thousands]}]"
        whole += rf"|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if thousands == ",":
        # As in India: 12,34,567.
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    digits = rf"(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:e[-+]?[0-9]+)?"
    return re.compile(rf"\s*[-+{MINUS}]?(?:{digits}|inf|infinity|nan)\s*", re.IGNORECASE)


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number in any of the styles."""
    return bool(_any_style().fullmatch(cell))


@cache
def _any_style() -> re.Pattern[str]:
    patterns = [_pattern(style.dec, style.thousands).pattern for style in STYLES if style.thousands]
    return re.compile("|".join(patterns), re.IGNORECASE)


def shapes_of(cells: Iterable[str], absent: Collection[str]) -> set[str]:
    """The filled cells with 1 for each digit but 0. They fit the same styles, and few of them differ."""
    filled = [cell for cell in map(str.strip, cells) if cell and cell not in absent]
    return set("\0".join(filled).translate(ONES).split("\0")) - {""}


def fitting_styles(shapes: Iterable[str], styles: Sequence[Numerals]) -> list[Numerals]:
    """Those of `styles` in which every cell is a number, one for each set of values that they give."""
    cells = [cell for cell in shapes if not cell.isdecimal()]
    fitting = [style for style in styles if all(map(style.reads, cells))]
    by_values = {style.plain("\0".join(cells)): style for style in reversed(fitting)}
    return [style for style in fitting if style in by_values.values()]
