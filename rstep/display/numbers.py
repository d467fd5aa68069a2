"""R's number formats. In a list of cells, None is R's NA and float nan is its NaN."""

import heapq
import math
import sys
from collections.abc import Iterable, Iterator, Sequence

from rstep.display.options import settings

Cell = float | None
EPSILON = sys.float_info.epsilon


def nan_as_na(values: Iterable[float]) -> list[Cell]:
    """Cells for values in which nan stands for a missing value."""
    return [None if value != value else float(value) for value in values]


def filled_in(layout: str, numbers: Sequence[float]) -> list[str]:
    """`layout % number` for each. One long format is quicker than many short ones."""
    return ((layout + "\n") * len(numbers) % tuple(numbers)).splitlines()


def _figures(size: float, digits: int) -> tuple[int, int]:
    """The significant digits that a size needs, up to `digits`, and its power of ten."""
    mantissa, _, power = f"{size:.{digits - 1}e}".partition("e")
    return len(mantissa.rstrip("0")) - 1 or 1, int(power)


def _rising(numbers: Sequence[float]) -> Iterator[float]:
    """The sizes from the smallest up. A few are usually enough, so the rest are sorted only on demand."""
    sizes = list(map(abs, numbers))
    if len(sizes) > 1000:
        yield from heapq.nsmallest(8, sizes)
    yield from sorted(set(sizes))


def _common_layout(finite: Sequence[float], digits: int, scipen: int) -> tuple[int, int, str]:
    """The width, the decimals and the code, "f" or "e", that suit all the numbers."""
    decimals = significant = whole = 0
    long_exponent = False
    least = min(finite)
    for value in {least, max(finite)}:
        exponent = _figures(abs(value), digits)[1] if abs(value) > 9 else 0
        before_point = exponent + 1 if exponent > 0 else 1
        if exponent >= digits and abs(value) < 10.0**exponent - 0.5:
            before_point -= 1  # 99999 rounds to 1e+05, but has five digits when written out.
        whole = max(whole, before_point + (value < 0))
        long_exponent |= exponent > 99
    are_whole = not least % 1 and not any(value % 1 for value in finite)
    # From the smallest up: once one needs all the digits, no larger one can need more decimals.
    for size in _rising(finite):
        needed, exponent = _figures(size, digits)
        if needed - exponent - 1 > decimals:
            decimals = needed - exponent - 1
        if needed > significant:
            significant = needed
        if exponent < -99:
            long_exponent = True
        is_surely_fixed = are_whole and whole <= significant + len("e+00") + scipen
        if (needed == digits and size) or is_surely_fixed:
            break
    fixed_width = whole + decimals + (decimals > 0)
    scientific_width = (least < 0) + significant + (significant > 1) + 4 + long_exponent
    if fixed_width <= scientific_width + scipen:
        return fixed_width, decimals, "f"
    return scientific_width, significant - 1, "e"


def format_numbers(
    values: Sequence[Cell], digits: int | None = None, scipen: int | None = None, nsmall: int = 0
) -> list[str]:
    """R's `format`: one layout for all, in which each value shows `digits` significant digits or is exact."""
    # Adding 0.0 turns -0.0 into 0.0.
    finite = [value + 0.0 for value in values if value is not None and value - value == 0]
    texts = []
    width = 0
    if finite:
        width, decimals, code = _common_layout(
            finite,
            settings.digits if digits is None else digits,
            settings.scipen if scipen is None else scipen,
        )
        if code == "f" and decimals < nsmall:
            width = 0
            decimals = nsmall
        texts = filled_in(f"%{width or ''}.{decimals}{code}", finite)
    if len(finite) < len(values):
        written = iter(texts)
        texts = [next(written) if v is not None and v - v == 0 else _special(v) for v in values]
    widths = set(map(len, texts))
    if len(widths) < 2:
        return texts
    width = max(widths)
    return [text.rjust(width) for text in texts]


def _special(value: Cell) -> str:
    if value is None:
        return "NA"
    return "NaN" if value != value else "Inf" if value > 0 else "-Inf"


def _corrected(text: str, value: float, digits: int, scipen: int) -> str:
    """R's text for a lone number, given C's `%g`. They differ only where R weighs one notation against the other."""
    if "e" not in text and "000" not in text and "n" not in text and scipen >= 0 and value:
        return text
    mantissa, is_large, power = text.partition("e+")
    # A mantissa of 1 may have been rounded up from a number with a digit less.
    if is_large and mantissa not in ("1", "-1"):
        return f"{value:.0f}" if (value < 0) + int(power) + 1 <= len(text) + scipen else text
    is_close = is_large or text.endswith("00000") or text[-6:-1] == "0.000"
    if is_close or "n" in text or scipen < 0 or (scipen and "e" in text):
        return format_numbers([value], digits, scipen)[0]
    return "0" if text == "-0" else text


def format_number(value: Cell, digits: int | None = None) -> str:
    """One number, as R's `format` or `cat` writes it."""
    digits = settings.digits if digits is None else digits
    return "NA" if value is None else _corrected(f"{value:.{digits}g}", value, digits, settings.scipen)


def format_each(values: Sequence[float], digits: int, scipen: int) -> list[str]:
    """Each number in a layout of its own."""
    plain_below = 0.9 * 10 ** min(digits, 5) if scipen >= 0 else 0
    return [
        text if 0.001 <= abs(value) < plain_below else _corrected(text, value, digits, scipen)
        for value, text in zip(values, filled_in(f"%.{digits}g", values), strict=True)
    ]


def number_label(value: float) -> str:
    """R's `as.character`: the name of a level, or a constant in a formula."""
    return _corrected(f"{value:.15g}", value, 15, scipen=0)


def format_general(value: float, digits: int) -> str:
    """R's `formatC(value, digits=digits)`."""
    return (f"{value:.{digits}g}" if math.isfinite(value) else _special(value)).rjust(digits + 1)


def signif(value: float, digits: int) -> float:
    return float(f"{value:.{digits - 1}e}")


def rounded(values: Sequence[Cell], decimals: int) -> list[Cell]:
    """R's `round` to 0 or more decimals: the nearer neighbour in double arithmetic, or else the even one."""
    scale = 10.0 ** min(decimals, 308)
    results = list(values)
    for place, value in enumerate(values):
        if value is not None and abs(value * scale) < 2**52 and decimals <= 308:
            steps = math.floor(value * scale)
            excess = (value - steps / scale) - ((steps + 1) / scale - value)
            results[place] = (steps + (excess > 0 if excess else steps % 2)) / scale
    return results


def zap_small(values: Sequence[Cell], digits: int) -> list[Cell]:
    """R's `zapsmall`: rounds to `digits` digits of the largest value."""
    largest = max([abs(value) for value in values if value is not None and value == value], default=0)
    if largest == 0:
        return list(values)
    return rounded(values, math.floor(max(0, digits - math.log10(largest)) + 0.5))
