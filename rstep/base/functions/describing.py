"""R's `summary` of a vector, a matrix, a list or a data frame."""

import math

import numpy as np
from scipy import special

from rstep.arguments import whole_number
from rstep.base import times
from rstep.base.calling import builtin
from rstep.base.coercion import codes_of, flat_columns, number_cells, text_cells
from rstep.base.factors import level_names
from rstep.base.functions.common import like, present, strings
from rstep.base.functions.frames import matrix_frame
from rstep.base.functions.kinds import classes_of, length_of, mode_of
from rstep.base.functions.summaries import QUARTILES
from rstep.base.values import (
    NAN,
    Frame,
    List,
    Value,
    Vector,
    doubles,
    inherits,
    integers,
    is_factor,
    logicals,
    names_of,
    new_array,
    new_list,
    objects,
    only,
    shaped,
    texts,
    with_attrs,
)
from rstep.display.numbers import format_number, format_numbers, signif, zap_small
from rstep.display.options import report_digits
from rstep.display.p_values import format_p_values
from rstep.display.tables import aligned, matrix_text, text_width, vector_text
from rstep.numerics.quantiles import quantiles

STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
MISSING = "NA's"
CLASSES = ("summaryDefault", "table")


def _words(words: dict[str, object]) -> Vector:
    return texts(
        map(str, words.values()), {"names": objects(words), "class": CLASSES, "printer": _summary_text}
    )


def _counts(x: Value, maxsum: int) -> Vector:
    levels = level_names(x.attrs["levels"])
    missing, *counts = np.bincount(codes_of(x) + 1, minlength=len(levels) + 1).tolist()
    room = maxsum - (missing > 0)
    pairs = list(zip(levels, counts, strict=True))
    if len(pairs) > room:
        pairs.sort(key=lambda pair: -pair[1])
        pairs[room - 1 :] = [("(Other)", sum(count for _, count in pairs[room - 1 :]))]
    if missing:
        pairs.append((MISSING, missing))
    return integers([count for _, count in pairs], {"names": objects(name for name, _ in pairs)})


def of_vector(x: Value, maxsum: int, digits: int | None, quantile_type: int = 7) -> Vector:
    if is_factor(x):
        return _counts(x, maxsum)
    if x.typeof in ("character", "list"):
        return _words({"Length": len(x), "Class": classes_of(x)[0], "Mode": x.typeof})
    cells = present(x.cells)
    missing = {MISSING: len(x) - len(cells)} if len(cells) < len(x) else {}
    if x.typeof == "logical":
        true = int(cells.sum())
        counts = {name: count for name, count in (("FALSE", len(cells) - true), ("TRUE", true)) if count}
        return _words({"Mode": "logical", **counts, **missing})
    # R sums in extended precision, which decides how a mean such as 2.4375 is rounded.
    mean = float(cells.mean(dtype=np.longdouble)) if len(cells) else NAN
    quartiles = quantiles(cells, QUARTILES.cells, quantile_type).tolist()
    numbers = [*quartiles[:3], mean, *quartiles[3:]]
    if digits is not None and not times.is_instant(x) and len(cells):
        numbers = [signif(number, digits) for number in numbers]
    cells = np.array([*numbers, *missing.values()])
    result = like(x, cells) if times.is_instant(x) else Vector(cells)
    classes = (*CLASSES, *result.attrs.get("class", ()))
    return with_attrs(
        result, {"names": objects([*STATISTICS, *missing]), "class": classes, "printer": _summary_text}
    )


def _cell_texts(x: Value, digits: int) -> list[str]:
    if x.typeof == "character":
        return strings(x)
    if "class" not in x.attrs:
        return aligned(strings(x))
    count = len(STATISTICS)
    missing = [f"{cell:.0f}" for cell in x.cells[count:].tolist()]
    if times.is_instant(x):
        return strings(Vector(x.cells[:count], "double", only(x.attrs, ("class", "tzone")))) + missing
    cells = number_cells(x.cells[:count])
    zapped = iter(zap_small([v for v in cells if v is not None and math.isfinite(v)], digits + 4))
    return (
        format_numbers([next(zapped) if v is not None and math.isfinite(v) else v for v in cells], digits)
        + missing
    )


def _summary_text(x: Value) -> str:
    cells = _cell_texts(x, report_digits())
    names = x.attrs.get("names", [""] * len(x))
    return vector_text(list(names), [f'"{cell}"' for cell in cells] if times.is_instant(x) else cells)


def of_columns(x: Frame, maxsum: int, quantile_type: int = 7) -> list[tuple[str, Vector]]:
    """A matrix among the columns gives a summary for each of its own."""
    columns, names = flat_columns(x)
    return [
        (name, of_vector(column, maxsum, 12, quantile_type))
        for name, column in zip(names, columns, strict=True)
    ]


def side_by_side(parts: list[tuple[str, Vector]], digits: int) -> Vector:
    """The table of texts that R makes of the summaries of a frame's columns."""
    cells = np.full((max((len(part) for _, part in parts), default=0), len(parts)), None)
    headers = []
    for j, (name, part) in enumerate(parts):
        labels = aligned(list(part.attrs["names"]), left=True)
        lines = [f"{label}:{cell}  " for label, cell in zip(labels, _cell_texts(part, digits), strict=True)]
        cells[: len(lines), j] = aligned(lines, left=True)
        # Each name is centred on its column's colon.
        headers.append(
            " " * math.floor(max(map(text_width, labels), default=0) - text_width(name) / 2) + name
        )
    table = new_array(cells, "character", ([""] * len(cells), headers))
    return with_attrs(table, {"class": ("table",), "printer": _table_text})


def _table_text(x: Value) -> str:
    if not x.attrs["dim"][1]:
        return "< table of extent 0 x 0 >"
    rows, headers = x.attrs["dimnames"]
    columns = [[cell or "" for cell in column] for column in shaped(x).T]
    return matrix_text(list(rows), list(headers), columns, left=range(len(columns)))


def _of_list(x: List) -> Vector:
    sizes = aligned([text_cells(length_of(cell))[0] for cell in x.cells])
    classes = [classes_of(cell)[0] if "class" in getattr(cell, "attrs", ()) else "-none-" for cell in x.cells]
    cells = objects([*sizes, *classes, *map(mode_of, x.cells)]).reshape(3, len(x)).T
    names = names_of(x)
    table = new_array(
        cells, "character", ([""] * len(x) if names is None else names, ["Length", "Class", "Mode"])
    )
    return with_attrs(table, {"class": CLASSES, "printer": _table_text})


def _independence_text(x: Value) -> str:
    parts = dict(zip(x.attrs["names"], x.cells, strict=True))
    lines = [f"Call: {parts['call']!r}"] if "call" in parts else []
    lines.append(f"Number of cases in table: {format_number(float(parts['n.cases']))} ")
    lines.append(f"Number of factors: {int(parts['n.vars'])} ")
    if "statistic" in parts:
        digits = report_digits()
        size = float(parts["statistic"])
        statistic = format_number(round(size, max(0, round(digits - math.log10(size)))) if size > 0 else size)
        p_value = format_p_values([float(parts["p.value"])], digits, 0)[0]
        lines.append("Test for independence of all factors:")
        lines.append(f"\tChisq = {statistic}, df = {int(parts['parameter'])}, p-value = {p_value}")
        if not parts["approx.ok"]:
            lines.append("\tChi-squared approximation may be incorrect")
    return "\n".join(lines)


def _of_table(x: Value) -> List:
    """The chi-squared test that all the factors of a table are independent."""
    counts = shaped(x)
    cases = counts.sum()
    parts = {"n.vars": integers(counts.ndim), "n.cases": Vector(np.array([cases]), x.typeof)}
    if counts.ndim > 1:
        axes = set(range(counts.ndim))
        expected = cases * math.prod(counts.sum(tuple(axes - {axis}), keepdims=True) / cases for axis in axes)
        statistic = ((counts - expected) ** 2 / expected).sum()
        freedom = counts.size - 1 - sum(size - 1 for size in counts.shape)
        parts["statistic"] = doubles(statistic)
        parts["parameter"] = doubles(freedom)
        parts["approx.ok"] = logicals((expected >= 5).all())
        parts["p.value"] = doubles(special.chdtrc(freedom, statistic))
        parts |= only(x.attrs, ("call",))
    return with_attrs(
        new_list(parts.values(), parts), {"class": ("summary.table",), "printer": _independence_text}
    )


def checked(maxsum: int | None, digits: int | None, is_frame: bool) -> tuple[int, int | None]:
    """`summary`'s arguments, with the defaults of a frame or of a vector."""
    usual = 7 if is_frame else 100
    maxsum = usual if maxsum is None else whole_number("maxsum", maxsum, 2)
    return maxsum, None if digits is None else whole_number("digits", digits, 1, 22)


@builtin("summary", rows="summary")
def summary(
    object: Value | None, maxsum: int | None = None, digits: int | None = None, quantile_type: int = 7
) -> Value:
    if object is None:
        return _words({"Length": 0, "Class": "NULL", "Mode": "NULL"})
    if inherits(object, "table") and "dim" in object.attrs and object.typeof != "character":
        return _of_table(object)
    if type(object) is List:
        return _of_list(object)
    x = matrix_frame(object) if len(object.attrs.get("dim", ())) == 2 else object
    maxsum, digits = checked(maxsum, digits, isinstance(x, Frame))
    kind = whole_number("quantile.type", quantile_type, 1, 9)
    if isinstance(x, Frame):
        return side_by_side(of_columns(x, maxsum, kind), digits or report_digits())
    return of_vector(x, maxsum, digits, kind)
