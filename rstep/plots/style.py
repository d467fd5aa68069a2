"""R's graphical parameters in matplotlib's terms."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import Function, Matcher, abbreviable_beside, choose, number, whole_number
from rstep.base.alignment import refuse_reordered
from rstep.errors import warn
from rstep.plots.colours import Colours, colours, distinct, is_one_colour
from rstep.plots.plotmath import Words
from rstep.plots.state import devices, font_points

if TYPE_CHECKING:
    from matplotlib.path import Path

Numbers: TypeAlias = float | Sequence[float] | np.ndarray | pd.Series
Codes: TypeAlias = str | Numbers | Sequence[str | float | None]
Limits: TypeAlias = Sequence[float] | np.ndarray | pd.Series | None

LINE_TYPES: dict[str, Any] = {
    "blank": "none",
    "solid": "-",
    "dashed": (0, (4, 4)),
    "dotted": (0, (1, 3)),
    "dotdash": (0, (1, 3, 4, 3)),
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
LINE_ENDS = {"round": "round", "butt": "butt", "square": "projecting"}
# The shapes that make up each of pch 0 to 25.
SYMBOLS: tuple[str, ...] = ("s", "o", "^", "+", "x", "D", "v", "sx", "+x", "D+", "o+", "^v", "s+", "ox", "s^")
SYMBOLS += ("s", "o", "^", "D", "o", "o", "o", "s", "D", "^", "v")
SYMBOL_POINTS = 5.5
LINE_POINTS = 0.9
FAMILIES = {"sans": "sans-serif", "mono": "monospace"}
# The parameters that R has and that change nothing here.
UNHONOURED = ("crt", "err", "lheight", "ljoin", "lmitre", "mkh", "smo", "ylbias", "xgap_axis", "ygap_axis")
# The parameters of what is added to a plot.
ADDED = "col pch cex bg lty lwd lend xpd font family adj srt"


def line_type(value: str | float) -> Any:
    """A number, a name, or the lengths of dashes and gaps as hexadecimal digits."""
    if isinstance(value, str) and re.fullmatch(r"([1-9a-fA-F]{2}){1,4}", value):
        return (0, tuple(int(digit, 16) for digit in value))
    if isinstance(value, str) and not value.isdecimal():
        return LINE_TYPES[choose("lty", value, list(LINE_TYPES))]
    position = 0 if pd.isna(value) else whole_number("lty", float(value))
    return list(LINE_TYPES.values())[position and (position - 1) % 6 + 1]


def symbol(pch: str | float) -> tuple["Path", str]:
    """The outline of a plotting symbol, of size 1, and what fills it: "none", "col" or "bg"."""
    from matplotlib.markers import MarkerStyle
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    if not isinstance(pch, str):
        pch = int(number("pch", float(pch), 0, 255))
        if pch >= len(SYMBOLS):
            pch = chr(pch) if pch > 32 else ""
    if isinstance(pch, str):
        if not pch[:1].strip():
            return Path(np.zeros((1, 2))), "none"
        if pch == ".":
            return Path.unit_circle().transformed(Affine2D().scale(0.05)), "col"
        letter = TextPath((0, 0), pch[0], size=1.6)
        return letter.transformed(Affine2D().translate(*-letter.get_extents().get_points().mean(0))), "col"
    markers = [MarkerStyle(shape) for shape in SYMBOLS[pch]]
    outline = Path.make_compound_path(*(m.get_path().transformed(m.get_transform()) for m in markers))
    if pch == 20:
        outline = outline.transformed(Affine2D().scale(2 / 3))
    return outline, "none" if pch < 15 else "col" if pch < 21 else "bg"


def pick(name: str, values: object, i: int) -> Any:
    """Value number i of a parameter, which is recycled."""
    if is_one_colour(values) and name in ("col", "bg"):
        return values
    if isinstance(values, list | range) and values and (value := values[i % len(values)]) is not None:
        return value
    codes, found = distinct(name, values, i + 1)
    return found[codes[-1]]


def typeface(cex: float = 1, col: Colours = None, font: float = 1, family: str = "") -> dict[str, Any]:
    """matplotlib's settings for text. Fonts 1 to 4 are plain, bold, italic and both."""
    settings: dict[str, Any] = {"size": font_points(number("cex", cex, 0))}
    if col is not None:
        settings["color"] = tuple(colours(col)[0])
    if whole_number("font", font, 1, 5) in (2, 4):
        settings["weight"] = "bold"
    if font in (3, 4):
        settings["style"] = "italic"
    if family:
        settings["family"] = FAMILIES.get(family, family)
    return settings


@dataclass(frozen=True)
class Style:
    """How points, lines and text look. The first six are each one value, or a vector that is recycled."""

    col: Colours = 1
    pch: Codes = 1
    cex: Numbers = 1
    bg: Colours = 0
    lty: Codes = 1
    lwd: Numbers = 1
    lend: str | int | None = None
    xpd: bool | float = False
    font: Numbers = 1
    family: str = ""
    adj: Numbers | None = None
    srt: float = 0

    def vectors(self) -> dict[str, Any]:
        names = ("col", "pch", "cex", "bg", "lty", "lwd", "font")
        values = {name: getattr(self, name) for name in names}
        sized = {k: v for k, v in values.items() if hasattr(v, "__len__") and getattr(v, "ndim", 1) == 1}
        return {k: v for k, v in sized.items() if not isinstance(v, str) and not is_one_colour(v)}

    def paired_with(self, labels: pd.Index | None) -> "Style":
        """Refuses a Series that has these row labels in another order."""
        for name, value in self.vectors().items():
            refuse_reordered(name, value, labels)
        return self

    def on_rows(self, count: int, rows: np.ndarray | slice) -> "Style":
        """Vectors with a value for each of `count` rows are cut down to `rows`."""
        whole = {name: value for name, value in self.vectors().items() if len(value) == count}
        return replace(self, **{name: pd.Series(value).iloc[rows] for name, value in whole.items()})

    def of_group(self, i: int) -> "Style":
        """Value number i of each vector, where these go with groups and not with points."""
        return replace(self, **{name: pick(name, value, i) for name, value in self.vectors().items()})

    def line(self, i: int = 0) -> dict[str, Any]:
        """matplotlib's settings for line number i."""
        width = pick("lwd", self.lwd, i)
        return {
            "color": tuple(colours(self.col, i + 1)[-1]),
            "linestyle": line_type(pick("lty", self.lty, i)),
            "linewidth": 0 if pd.isna(width) else LINE_POINTS * number("lwd", width, 0),
        }

    def text(self, i: int = 0) -> dict[str, Any]:
        """matplotlib's settings for text number i."""
        return self.texts(i + 1)[i]

    def texts(self, count: int) -> list[dict[str, Any]]:
        tints = np.resize(colours(self.col, count), (count, 4))
        sizes = np.resize(np.nan_to_num(np.asarray(self.cex, dtype=float)), count).tolist()
        fonts = np.resize(np.asarray(self.font), count).tolist()
        return [
            typeface(size, None, font, self.family) | {"color": tuple(tint)}
            for tint, size, font in zip(tints, sizes, fonts, strict=True)
        ]

    @property
    def cap(self) -> str | None:
        if self.lend is None or isinstance(self.lend, str):
            return self.lend and LINE_ENDS[choose("lend", self.lend, list(LINE_ENDS))]
        return list(LINE_ENDS.values())[whole_number("lend", self.lend, 0, 2)]

    @property
    def clipped(self) -> bool:
        return not self.xpd


@dataclass(frozen=True)
class Labels:
    """What surrounds a plot. None leaves the choice to the plot, or to matplotlib's style."""

    main: Words = None
    sub: Words = None
    xlab: Words = None
    ylab: Words = None
    xlim: Limits = None
    ylim: Limits = None
    log: str = ""
    asp: float | None = None
    las: int | None = None
    ann: bool = True
    axes: bool = True
    frame_plot: bool | None = None
    bty: str = "o"
    pty: str = "m"
    fg: Colours = None
    xaxs: str = "r"
    yaxs: str = "r"
    xaxt: str = "s"
    yaxt: str = "s"
    xaxp: Limits = None
    yaxp: Limits = None
    lab: Limits = None
    mgp: Limits = None
    tck: float | None = None
    tcl: float | None = None
    cex_axis: float = 1
    cex_lab: float = 1
    cex_main: float = 1.2
    cex_sub: float = 1
    col_axis: Colours = None
    col_lab: Colours = None
    col_main: Colours = None
    col_sub: Colours = None
    font_axis: int = 1
    font_lab: int = 1
    font_main: int = 2
    font_sub: int = 1
    family: str = ""
    panel_first: Callable[[], object] | None = None
    panel_last: Callable[[], object] | None = None

    def face(self, part: str) -> dict[str, Any]:
        """matplotlib's settings for the text of "main", "sub", "lab" or "axis"."""
        cex, col, font = (getattr(self, f"{name}_{part}") for name in ("cex", "col", "font"))
        return typeface(cex, col, font, self.family)

    def unless_given(self, **defaults: Any) -> "Labels":
        return replace(
            self, **{name: value for name, value in defaults.items() if getattr(self, name) is None}
        )


STYLES = tuple(field.name for field in fields(Style))
SURROUNDS = tuple(field.name for field in fields(Labels))
GRAPHICAL = tuple(dict.fromkeys((*STYLES, *SURROUNDS, *UNHONOURED)))


MATCHER = Matcher("this plot", (), GRAPHICAL)


def graphical(function: Function) -> Function:
    """R's matching of arguments, for a function that takes graphical parameters as `**given`."""
    # As in R, `lab` is short for a function's own `labels`.
    has_labels = {"labels", "labs"} & set(inspect.signature(function).parameters)
    return abbreviable_beside(*(name for name in GRAPHICAL if name != "lab" or not has_labels))(function)


def parameters(given: Mapping[str, Any], allowed: str | None = None, **defaults: Any) -> tuple[Style, Labels]:
    """A plot's graphical parameters, over its defaults, over those of `par`.

    `allowed` lists the names that the plot can honour, if not all; the others warn.
    """
    values = list(given.values())
    chosen = {name: values[i] for name, i in MATCHER.match(list(given))[0].items() if values[i] is not None}
    for name in list(chosen):
        if name in UNHONOURED or (allowed is not None and name not in allowed.split()):
            warn(f"the graphical parameter {name} has no effect here")
            del chosen[name]
    # To `par`, cex magnifies everything and bg is the page's colour.
    standing = {name: value for name, value in devices[-1].changed.items() if name not in ("cex", "bg")}
    merged = standing | defaults | chosen
    style = Style(**{name: value for name, value in merged.items() if name in STYLES})
    return style, Labels(**{name: value for name, value in merged.items() if name in SURROUNDS})
