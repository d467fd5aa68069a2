"""R's colours in matplotlib's terms: names, palette numbers and vectors of either."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import number
from rstep.base.values import objects
from rstep.errors import ArgumentError, did_you_mean
from rstep.plots.colour_names import NAMED

Rgba = tuple[float, float, float, float]
Colour = str | float | tuple[float, ...] | None
Colours: TypeAlias = Colour | Sequence[Colour] | np.ndarray | pd.Series | pd.Categorical

DEFAULT_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "gray62")
current_palette = list(DEFAULT_PALETTE)
# The defaults of plots. They follow matplotlib's style, and so show on a dark ground too.
INK = "<ink>"
PAPER = "<paper>"
FAINT = "<faint>"
HEX_CODE = re.compile(r"#[0-9A-Fa-f]{6}(?:[0-9A-Fa-f]{2})?")
CLEAR = (1.0, 1.0, 1.0, 0.0)


@functools.cache
def named_colours() -> dict[str, str]:
    return dict(entry.replace("=", "=#").split("=") for entry in NAMED.split())


def is_dark() -> bool:
    """Whether matplotlib's style draws on a dark ground."""
    return sum(colour(PAPER)[:3]) < 1.5


def colour(value: Colour) -> Rgba:
    """A palette number, an R colour name, or anything that matplotlib takes."""
    from matplotlib import rcParams
    from matplotlib.colors import to_rgba

    if not isinstance(value, str | tuple) or (isinstance(value, str) and value.isdecimal()):
        position = 0 if value is None or pd.isna(value) else int(number("col", float(value), 0))
        if not position:
            return CLEAR
        value = current_palette[(position - 1) % len(current_palette)]
        if value == "black":
            value = INK
    if value == INK:
        return to_rgba(rcParams["text.color"])
    if value == PAPER:
        return to_rgba(rcParams["axes.facecolor"])
    if value == FAINT:
        value = "gray35" if is_dark() else "lightgray"
    if isinstance(value, str):
        name = value.lower().replace(" ", "")
        if name in ("transparent", "na"):
            return CLEAR
        value = named_colours().get(name, value)
    try:
        return to_rgba(value)  # type: ignore[arg-type]
    except ValueError:
        hint = did_you_mean(str(value), named_colours())
        raise ArgumentError(f"{value!r:.40} is not a colour.{hint}") from None


def is_colour(text: str) -> bool:
    try:
        colour(text)
    except ArgumentError:
        return False
    return True


def is_one_colour(value: object) -> bool:
    """A tuple of three or four fractions is matplotlib's way to write one colour."""
    return isinstance(value, tuple) and len(value) in (3, 4) and any(isinstance(v, float) for v in value)


def distinct(name: str, values: Any, count: int) -> tuple[np.ndarray, list[Any]]:
    """A parameter recycled to `count` (or left as one), as codes into its distinct values."""
    if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        return np.zeros(1, dtype=np.intp), [values]
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        values = pd.Categorical(values).codes.astype(np.intp) + 1
    if getattr(values, "ndim", 1) > 1:
        values = np.ravel(values, order="F")
    if not len(values):
        raise ArgumentError(f"{name} is empty")
    codes, found = pd.factorize(
        objects(values) if isinstance(values, list) else pd.Series(values), use_na_sentinel=False
    )
    return (codes if len(codes) in (1, count) else np.resize(codes, count)), found.tolist()


def colours(values: Colours, count: int = 1) -> np.ndarray:
    """RGBA rows: one, or `count`."""
    if isinstance(values, tuple) and is_one_colour(values):
        return np.array([colour(values)])
    codes, found = distinct("col", values, count)
    return _rgba_rows(found)[codes]


def _rgba_rows(values: list[Any]) -> np.ndarray:
    """Codes such as "#FF8000", of which there may be very many, are decoded together."""
    is_code = [type(value) is str and bool(HEX_CODE.fullmatch(value)) for value in values]
    digits = "".join([(code + "FF")[1:9] for code in itertools.compress(values, is_code)])
    rows = np.empty((len(values), 4))
    rows[is_code] = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4) / 255
    for place, is_done in enumerate(is_code):
        if not is_done:
            rows[place] = colour(values[place])
    return rows


def translucent(value: Colours, alpha: float) -> Rgba:
    red, green, blue, _ = colours(value)[0]
    return red, green, blue, alpha
