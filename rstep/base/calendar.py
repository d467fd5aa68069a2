"""Dates and date-times written in a format such as "%d/%m/%Y"."""

import re

import numpy as np
import pandas as pd

from rstep.base import times
from rstep.base.repeats import once_each
from rstep.base.values import Value, Vector, objects

WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
MONTHS = "January February March April May June July August September October November December"
TWO_DIGITS = objects(f"{number:02}" for number in range(100))
# Each code counts units since 1970, or since the start of a larger unit, and its texts go round and round.
CODES = {
    "%A": ("D", None, objects(WEEKDAYS)),
    "%a": ("D", None, objects(name[:3] for name in WEEKDAYS)),
    "%B": ("M", None, objects(MONTHS.split())),
    "%b": ("M", None, objects(name[:3] for name in MONTHS.split())),
    "%y": ("Y", None, np.roll(TWO_DIGITS, -70)),
    "%m": ("M", None, TWO_DIGITS[1:13]),
    "%d": ("D", "M", TWO_DIGITS[1:32]),
    "%e": ("D", "M", objects(f"{day:2}" for day in range(1, 32))),
    "%j": ("D", "Y", objects(f"{day:03}" for day in range(1, 367))),
    "%u": ("D", None, objects("4567123")),
    "%w": ("D", None, objects("4560123")),
    "%I": ("h", None, np.roll(TWO_DIGITS[1:13], 1)),
    "%p": ("h", None, objects(["AM", "PM"]).repeat(12)),
    "%H": ("h", None, TWO_DIGITS[:24]),
    "%M": ("m", None, TWO_DIGITS[:60]),
    "%S": ("s", None, TWO_DIGITS[:60]),
}
SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y"}
CODE = re.compile("(%.?)")


def _piece(piece: str, clock: np.ndarray) -> list[str]:
    """One code, or the text between two, for each of the instants."""
    if not piece.startswith("%"):
        return [piece] * len(clock)
    if piece == "%Y":
        return list(map(str, (clock.astype("M8[Y]").view(np.int64) + 1970).tolist()))
    unit, since, names = CODES[piece]
    counts = clock.astype(f"M8[{unit}]")
    if since:
        counts = counts - counts.astype(f"M8[{since}]")
    return names[counts.view(np.int64) % len(names)].tolist()


def calendar_texts(x: Value, layout: str) -> np.ndarray:
    """R's `strftime`, with None for NA. The layout is not empty."""
    pieces = list(filter(None, CODE.split(CODE.sub(lambda code: SHORTHANDS.get(code[0], code[0]), layout))))
    if any(piece.startswith("%") and piece not in ("%Y", *CODES) for piece in pieces):
        codes, distinct = pd.factorize(times.to_index(x))
        return objects([*distinct.strftime(layout), None])[codes]

    def written(cells: np.ndarray) -> np.ndarray:
        is_known = np.isfinite(cells)
        clock = times.clock_ticks(Vector(cells[is_known], x.typeof, x.attrs))
        columns = [_piece(piece, clock) for piece in pieces]
        result = np.full(len(cells), None)
        result[is_known] = objects(map("".join, zip(*columns, strict=True)) if columns[1:] else columns[0])
        return result

    return once_each(written, x.cells)
