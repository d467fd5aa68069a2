"""R's `str`: a line for each part of a value."""

import numpy as np

from rstep.base import times
from rstep.base.calling import builtin
from rstep.base.code import is_code
from rstep.base.coercion import number_cells
from rstep.base.functions.attributes import attr
from rstep.base.functions.common import strings
from rstep.base.functions.formatting import TRAILING_ZEROS
from rstep.base.printing import cell_texts
from rstep.base.subscripts import take
from rstep.base.values import Frame, List, Value, Vector, height, inherits, is_factor, names_of, texts
from rstep.display.numbers import format_numbers
from rstep.display.options import settings
from rstep.display.tables import aligned
from rstep.numerics.rounding import to_significant

ABBREVIATIONS = {"logical": "logi", "integer": "int", "double": "num", "character": "chr"}
UNLISTED = {"dim", "class", "levels", "printer", "dimnames.names", "row.names", "tzone"}
# The widths that the levels of a factor may take up.
LEVELS_WIDTH = 13
MOST_ELEMENTS = 99


def _listing(cells: list[str], total: int) -> str:
    return " ".join(cells + ["..."] if total > len(cells) else cells)


def _numbers(x: Value) -> str:
    first = x.cells[:10]
    sizes = np.abs(first[np.isfinite(first) & (first != 0)])
    is_exact = np.abs(to_significant(sizes, np.array(3)) - sizes) <= 1e-15 * sizes
    is_short = (is_exact & (sizes > 1e-10) & (sizes < 1e10)).all()
    shown = number_cells(first if is_short else first[:5])
    return _listing([TRAILING_ZEROS.sub(r"\1", text.strip()) for text in format_numbers(shown, 3)], len(x))


def _factor_line(x: Value) -> str:
    levels = cell_texts(texts(x.attrs["levels"]), quote=True)
    ends = np.cumsum([len(level) + 1 for level in levels])
    count = (
        len(levels)
        if len(levels) < 2 or ends[-1] <= LEVELS_WIDTH
        else int((ends > LEVELS_WIDTH).argmax()) + 1
    )
    is_ordered = inherits(x, "ordered")
    shown = ("<" if is_ordered else ",").join(levels[:count] + [".."] if count < len(levels) else levels)
    title = (
        f"{'Ord.factor' if is_ordered else 'Factor'} w/ {len(levels)} level{'' if len(levels) == 1 else 's'}"
    )
    return f" {title} {shown}: {_listing(strings(Vector(x.cells[:10], 'integer')), len(x))}"


def _vector_line(x: Value, in_frame: bool, is_top: bool) -> str:
    if is_factor(x):
        return _factor_line(x)
    dim = x.attrs.get("dim", (len(x),))
    extent = ", ".join(f"1:{size}" if size > 1 or "dim" not in x.attrs else str(size) for size in dim)
    if times.is_instant(x):
        shown = cell_texts(
            texts(times.time_texts(take(x, np.arange(min(len(x), 2 if in_frame else 5))))), quote=True
        )
        title = "Date" if inherits(x, "Date") else "POSIXct"
        title += "" if in_frame else f"[{extent}]"
        return f" {title}, format: {_listing(shown, len(x))}"
    kind = ABBREVIATIONS[x.typeof]
    kind = f"Named {kind}" if "names" in x.attrs else kind
    kind = f"'{x.attrs['class'][0]}' {kind}" if "class" in x.attrs else kind
    if not len(x):
        return f" {kind}(0) "
    if "dim" in x.attrs:
        head = f" {kind} [{extent}{'(1d)' if len(dim) == 1 else ''}] "
    else:
        head = f" {kind} " + (" " if in_frame else "" if len(x) == 1 else f"[{extent}] ")
    if x.typeof == "double":
        return head + _numbers(x)
    if x.typeof != "character":
        return head + _listing(
            strings(Vector(x.cells[: 6 if x.typeof == "logical" else 10], x.typeof)), len(x)
        )
    cells = cell_texts(Vector(x.cells[: settings.width], x.typeof), quote=True)
    fitting = np.count_nonzero(np.cumsum([len(cell) + 1 for cell in cells]) < settings.width - len(head) - 1)
    return head + _listing(cells[: max(1, int(fitting)) if is_top else 4], len(x))


def structure_lines(
    x: object,
    depth: float = np.inf,
    with_attributes: bool = True,
    most: int = MOST_ELEMENTS,
    indent: str = " ",
    in_frame: bool = False,
) -> list[str]:
    """The first line goes on after the value's name, and the others begin with `indent`."""
    if not isinstance(x, Value):
        return [" NULL" if x is None else "function (...)  "]
    if is_code(x) and inherits(x, "call"):
        return [f" language {x!r}"]
    inner = indent + " .."
    if not isinstance(x, List):
        lines = [_vector_line(x, in_frame, is_top=indent == " ")]
    else:
        if isinstance(x, Frame):
            ending = {0: "s", 1: ":"}.get(len(x), "s:")
            lines = [f"'data.frame':\t{height(x)} obs. of  {len(x)} variable{ending}"]
        else:
            lines = [f"List of {len(x)}" if len(x) else " list()"]
        labels = names_of(x)
        names = aligned([""] * len(x) if labels is None else strings(texts(labels)), left=True)
        for name, cell in zip(names[:most], x.cells, strict=False) if depth > 0 else ():
            first, *rest = structure_lines(
                cell, depth - 1, with_attributes, most, inner, isinstance(x, Frame) and indent == " "
            )
            lines += [f"{indent}$ {name}:{first}", *rest]
        if depth > 0 and len(x) > most:
            lines.append(f"{indent} [list output truncated]")
    hidden = UNLISTED | {"names"} if isinstance(x, List) else UNLISTED
    for name in x.attrs if with_attributes else ():
        if name not in hidden or (name == "class" and type(x) is not Frame and isinstance(x, List)):
            first, *rest = structure_lines(attr(x, name), depth, with_attributes, most, inner)
            lines += [f'{indent}- attr(*, "{name}")={first}', *rest]
    return lines


@builtin("str", visible=False)
def show_structure(
    object: object, max_level: float | None = None, give_attr: bool = True, list_len: int = MOST_ELEMENTS
) -> None:
    print(
        *structure_lines(object, np.inf if max_level is None else max_level, give_attr, max(list_len, 0)),
        sep="\n",
    )
