"""Tables of estimates and tests, with their p-values and stars, as R prints them."""

import math
import textwrap
from collections.abc import Collection, Mapping, Sequence

from rstep.display.numbers import EPSILON, Cell, format_numbers, format_p_values, rounded, zap_small
from rstep.display.options import report_digits, settings
from rstep.display.tables import matrix_text

Columns = Mapping[str, Sequence[Cell]]

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = "0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def statistics_text(
    rows: Sequence[str],
    columns: Columns,
    digits: int,
    estimates: Collection[str] = (),
    tests: Collection[str] = (),
    zapped: Collection[str] = (),
    missing: str = "NA",
    p_floor: float = EPSILON,
) -> str:
    """The layout of R's `printCoefmat`. A last column named "Pr(...)" holds p-values.

    The `estimates` columns share one layout, `tests` get a fixed number of decimals, and in `zapped`
    columns values that are negligible beside the largest become 0.
    """
    test_digits = max(1, min(5, digits - 1))
    names = list(columns)
    p_name = names.pop() if names[-1].startswith(("Pr(", "P(")) else None
    values = {name: zap_small(columns[name], digits) if name in zapped else columns[name] for name in names}
    texts = _estimate_texts({name: values[name] for name in estimates}, digits)
    for name in names:
        if name not in texts:
            cells = rounded(values[name], test_digits) if name in tests else values[name]
            texts[name] = format_numbers(cells, digits)
    # A value that is not zero must not be printed as zero.
    lost = [
        (name, i)
        for name in names
        if name not in tests
        for i, text in enumerate(texts[name])
        if not text.strip(" -0.e+") and values[name][i] != 0
    ]
    rescued = format_numbers([values[name][i] for name, i in lost], max(1, digits - 1))
    for (name, i), text in zip(lost, rescued, strict=True):
        texts[name][i] = text
    if p_name:
        texts[p_name] = format_p_values(columns[p_name], test_digits, p_floor)
    body = [
        [missing if cell is None else text for cell, text in zip(cells, texts[name], strict=True)]
        for name, cells in columns.items()
    ]
    stars = [_stars(p) for p in columns[p_name]] if p_name and settings.show_signif_stars else []
    if not any(stars):
        return matrix_text(rows, list(columns), body)
    return matrix_text(rows, [*columns, ""], [*body, stars], left=[len(body)]) + "\n" + _legend()


def _estimate_texts(columns: Columns, digits: int) -> dict[str, list[str]]:
    cells = [cell for column in columns.values() for cell in column]
    smallest = min([abs(cell) for cell in cells if cell and math.isfinite(cell)], default=1.0)
    texts = format_numbers(rounded(cells, max(1, digits - 1 - math.floor(math.log10(smallest)))), digits)
    count = len(cells) // max(1, len(columns))
    return {name: texts[j * count : (j + 1) * count] for j, name in enumerate(columns)}


def _stars(p: Cell) -> str:
    if p is not None:
        for level, stars in STARS:
            if p <= level:
                return stars
    return ""


def _legend() -> str:
    if settings.width >= len(LEGEND):
        gap = "" if settings.width >= len(LEGEND) + 16 else "\n"
        return f"---\nSignif. codes:  {gap}{LEGEND}"
    return "---\nSignif. codes:  \n" + textwrap.indent(textwrap.fill(LEGEND, settings.width - 5), "  ")


def coefficient_text(rows: Sequence[str], columns: Columns, digits: int | None = None) -> str:
    """A summary's table: estimate, standard error, test statistic and perhaps a p-value."""
    names = list(columns)
    return statistics_text(rows, columns, digits or report_digits(), estimates=names[:2], tests=names[2:3])


def anova_text(rows: Sequence[str], columns: Columns, digits: int | None = None) -> str:
    """An analysis of variance or deviance. As in R, a column's name decides its layout."""
    tests = [name for name in columns if name[1:7] == " value" or name in ("F", "Cp", "Chisq")]
    others = [name for name in columns if name not in tests]
    return statistics_text(rows, columns, digits or report_digits(2), tests=tests, zapped=others, missing="")
