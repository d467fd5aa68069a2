"""R's graphical parameters in matplotlib's terms."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import choose, number, whole_number
from rstep.errors import ArgumentError, did_you_mean

PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
# R follows X11 where it and the web disagree.
X11 = {"green": "#00FF00", "gray": "#BEBEBE", "grey": "#BEBEBE", "purple": "#A020F0", "maroon": "#B03060"}
SHADES = (1.0, 0.932, 0.804, 0.548)
LINE_TYPES: dict[str, Any] = {
    "blank": "none",
    "solid": "-",
    "dashed": (0, (4, 4)),
    "dotted": (0, (1, 3)),
    "dotdash": (0, (1, 3, 4, 3)),
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
# The shapes that make up each of pch 0 to 25.
SYMBOLS: tuple[str, ...] = ("s", "o", "^", "+", "x", "D", "v", "sx", "+x", "D+", "o+", "^v", "s+", "ox", "s^")
SYMBOLS += ("s", "o", "^", "D", "o", ".", "o", "s", "D", "^", "v")
SYMBOL_POINTS = 5.5
LINE_POINTS = 0.9


def colour(value: Any) -> tuple[float, float, float, float]:
    """A palette number, an R colour name, or anything that matplotlib takes."""
    from matplotlib.colors import CSS4_COLORS, to_rgba

    if not isinstance(value, str | tuple) or (isinstance(value, str) and value.isdigit()):
        position = 0 if pd.isna(value) else int(number("col", float(value), 0))
        return to_rgba(PALETTE[(position - 1) % len(PALETTE)] if position else "none")
    if isinstance(value, str):
        name = value.lower().replace(" ", "").replace("transparent", "none")
        stem, level = name.rstrip("0123456789"), re.sub(r"^\D*", "", name)
        if stem in ("gray", "grey") and level and int(level) <= 100:
            return to_rgba(str(int(level) / 100))
        if stem in CSS4_COLORS and level in ("1", "2", "3", "4"):
            base = np.array(to_rgba(X11.get(stem, stem))[:3])
            return to_rgba(tuple(base / (base.max() or 1) * SHADES[int(level) - 1]))
        value = X11.get(name, name if name in CSS4_COLORS or name == "none" else value)
    try:
        return to_rgba(value)
    except ValueError:
        raise ArgumentError(
            f"{value!r:.40} is not a colour.{did_you_mean(str(value), CSS4_COLORS)}"
        ) from None


def distinct(name: str, values: Any, count: int) -> tuple[np.ndarray, list[Any]]:
    """A parameter recycled to `count` (or left as one), as codes into its distinct values."""
    if np.ndim(values) == 0:
        return np.zeros(1, dtype=np.intp), [values]
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        values = pd.Categorical(values).codes.astype(np.intp) + 1
    if not len(values):
        raise ArgumentError(f"{name} is empty")
    codes, found = pd.factorize(pd.Series(values), use_na_sentinel=False)
    return (codes if len(codes) == 1 else np.resize(codes, count)), found.tolist()


def colours(values: Any, count: int = 1) -> np.ndarray:
    """RGBA rows: one, or `count`. A tuple of three or four fractions is one colour."""
    if isinstance(values, tuple) and len(values) in (3, 4) and any(isinstance(v, float) for v in values):
        return np.array([colour(values)])
    codes, found = distinct("col", values, count)
    return np.array([colour(value) for value in found])[codes]


def line_type(value: Any) -> Any:
    if isinstance(value, str):
        return LINE_TYPES[choose("lty", value, list(LINE_TYPES))]
    position = whole_number("lty", value)
    return list(LINE_TYPES.values())[position and (position - 1) % 6 + 1]


def symbol(pch: Any) -> tuple[Any, str]:
    """The outline of a plotting symbol, of size 1, and what fills it: "none", "col" or "bg"."""
    from matplotlib.markers import MarkerStyle
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    if pch == ".":
        return Path.unit_circle().transformed(Affine2D().scale(0.05)), "col"
    if isinstance(pch, str) and pch.strip():
        letter = TextPath((0, 0), pch.strip()[0], size=1.6)
        return letter.transformed(Affine2D().translate(*-letter.get_extents().get_points().mean(0))), "col"
    pch = whole_number("pch", pch, 0, len(SYMBOLS) - 1)
    markers = [MarkerStyle(shape) for shape in SYMBOLS[pch]]
    outline = Path.make_compound_path(*(m.get_path().transformed(m.get_transform()) for m in markers))
    return outline, "none" if pch < 15 else "col" if pch < 21 else "bg"


@dataclass(frozen=True)
class Style:
    """How points and lines look. Each is one value, or a vector that is recycled."""

    col: Any = 1
    pch: Any = 1
    cex: Any = 1
    bg: Any = 0
    lty: Any = 1
    lwd: Any = 1

    def on_rows(self, count: int, rows: Any) -> "Style":
        """Vectors with a value for each of `count` rows are cut down to `rows`."""
        vectors = {name: value for name, value in vars(self).items() if np.shape(value) == (count,)}
        return replace(self, **{name: pd.Series(value).iloc[rows] for name, value in vectors.items()})

    def line(self, i: int = 0) -> dict[str, Any]:
        """matplotlib's settings for line number i."""

        def pick(name: str) -> Any:
            codes, found = distinct(name, getattr(self, name), i + 1)
            return found[codes[-1]]

        return {
            "color": tuple(colours(self.col, i + 1)[-1]),
            "linestyle": line_type(pick("lty")),
            "linewidth": LINE_POINTS * number("lwd", pick("lwd"), 0),
        }


@dataclass(frozen=True)
class Labels:
    """What surrounds a plot. None leaves the choice to the plot."""

    main: Any = None
    sub: Any = None
    xlab: Any = None
    ylab: Any = None
    xlim: Any = None
    ylim: Any = None
    log: str = ""
    asp: float | None = None
    las: int | None = None


def parameters(given: dict[str, Any], allowed: str | None = None, **defaults: Any) -> tuple[Style, Labels]:
    """Sort a plot's keyword arguments over its defaults. `allowed` lists the names that it can honour."""
    styles = [field.name for field in fields(Style)]
    known = [*styles, *(field.name for field in fields(Labels))] if allowed is None else allowed.split()
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known) or f" It takes {', '.join(known)}."
            raise ArgumentError(f"this plot has no parameter {name!r}.{hint}")
    merged = defaults | {name: value for name, value in given.items() if value is not None}
    style = Style(**{name: value for name, value in merged.items() if name in styles})
    return style, Labels(**{name: value for name, value in merged.items() if name not in styles})
