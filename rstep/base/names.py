"""Names that are valid in R, unique or short."""

import re
from collections.abc import Sequence

RESERVED = {"if", "else", "repeat", "while", "function", "for", "next", "break", "in"}
RESERVED |= {
    "TRUE",
    "FALSE",
    "NULL",
    "Inf",
    "NaN",
    "NA",
    "NA_integer_",
    "NA_real_",
    "NA_character_",
    "NA_complex_",
}
VALID_START = re.compile(r"[^\W\d_]|\.(?!\d)")
INVALID = re.compile(r"[^\w.]")


def valid_name(name: str) -> str:
    if name in RESERVED:
        return name + "."
    start = "" if name[:1].isalpha() or VALID_START.match(name) else "X"
    dotted = name.replace(" ", ".")
    is_plain = dotted.isascii() and dotted.replace(".", "_").isidentifier()
    return start + (dotted if is_plain else INVALID.sub(".", dotted))


def unique_names(names: Sequence[str], separator: str = ".") -> list[str]:
    """R's `make.unique`: a repeated name gains the least number that makes it new."""
    result = list(names)
    taken = set(names)
    if len(taken) == len(result):
        return result
    suffixes: dict[str, int] = {}
    for i, stem in enumerate(names):
        suffix = suffixes.get(stem, 0)
        if suffix:
            while (name := f"{stem}{separator}{suffix}") in taken:
                suffix += 1
            result[i] = name
            taken.add(name)
        suffixes[stem] = suffix + 1
    return result


def make_names(names: Sequence[str]) -> list[str]:
    """R's `make.names(unique=TRUE)`. Names that are valid already have the first claim to their spelling."""
    valid = [valid_name(name) for name in names]
    claims = sorted(range(len(names)), key=lambda i: valid[i] != names[i])
    for i, name in zip(claims, unique_names([valid[i] for i in claims]), strict=True):
        valid[i] = name
    return valid
