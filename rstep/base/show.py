"""R's `print`."""

from contextlib import nullcontext

from rstep.arguments import abbreviable, whole_number
from rstep.base.calling import builtin
from rstep.base.printing import cell_texts, value_text
from rstep.base.results import Result, to_r
from rstep.base.values import Value, Vector, inherits, is_factor, missing_cells, objects, only, texts
from rstep.display.options import printing_with
from rstep.display.tables import aligned
from rstep.errors import ArgumentError


def _with_stand_ins(x: object, digits: int | None, quote: bool, na: str | None, zero: str | None) -> Vector:
    """The texts of the cells, with these in place of NA and of 0."""
    if not isinstance(x, Vector) or is_factor(x):
        raise ArgumentError("na.print and zero.print apply to a vector, a matrix or a table")
    sizes = x.attrs.get("dim", ())
    is_by_column = len(sizes) == 2 and len(x) > 0 and not inherits(x, "table")
    parts = x.cells.reshape(sizes[1], -1) if is_by_column else [x.cells]
    words = objects(
        word.strip() for part in parts for word in cell_texts(Vector(part, x.typeof), digits, quote)
    )
    if na is not None:
        words[missing_cells(x)] = na
    if zero is not None:
        words[x.cells == 0] = zero
    if not sizes and x.typeof != "character":
        words = objects(aligned(words.tolist()))
    return texts(words, only(x.attrs, ("names", "dim", "dimnames", "dimnames.names")))


@builtin("print", "print.default", visible=False)
def print_value(
    x: object,
    digits: int | None = None,
    quote: bool = True,
    right: bool | None = None,
    row_names: bool = True,
    signif_stars: bool | None = None,
    na_print: str | None = None,
    zero_print: str | None = None,
) -> object:
    """R's `print`. To print several values on a line, use `cat`."""
    digits = None if digits is None else whole_number("digits", digits, 1, 22)
    is_report = not isinstance(x, Value) or isinstance(x, Result) or "printer" in x.attrs
    has_settings = signif_stars is not None or (is_report and digits is not None)
    if na_print is not None or zero_print is not None:
        is_text = isinstance(x, Vector) and x.typeof == "character"
        words = _with_stand_ins(x, digits, quote, na_print, zero_print)
        print(value_text(words, quote=False, right=right if is_text else True))
        return x
    with printing_with(digits, signif_stars) if has_settings else nullcontext():
        print(value_text(x, digits, quote, right, row_names))
    return x


@abbreviable
def show(x: object, digits: int | None = None) -> None:
    """Prints a number, an array, a Series or a DataFrame in R's layout.

    >>> from rstep import *
    >>> show(coef(lm("dist ~ speed", dataset("cars"))))
    (Intercept)       speed
     -17.579095    3.932409
    """
    print_value(to_r(x, "table"), digits)
