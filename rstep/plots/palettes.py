"""R's functions that make colours. They give "#RRGGBB" text, which matplotlib takes too."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rstep.arguments import abbreviable, choose, number, whole_number
from rstep.base.repeats import once_each
from rstep.base.values import objects
from rstep.display.numbers import filled_in
from rstep.errors import ArgumentError
from rstep.plots.colours import (
    DEFAULT_PALETTE,
    Colours,
    colour,
    colours,
    current_palette,
    is_one_colour,
    named_colours,
)

MOST_COLOURS = 1_000_000
# For red, green and blue in each sixth of the circle, and at its end: 0 is full, 1 least, 2 falling and 3 rising.
LEVEL_BY_SIXTH = np.array([[0, 2, 1, 1, 3, 0, 0], [3, 0, 0, 2, 1, 1, 3], [1, 1, 3, 0, 0, 2, 1]])
PALETTES = {
    "default": DEFAULT_PALETTE,
    "R4": DEFAULT_PALETTE,
    "R3": ("black", "red", "green3", "blue", "cyan", "magenta", "yellow", "gray62"),
    "Okabe-Ito": (
        *("black", "#E69F00", "#56B4E9", "#009E73", "#F0E442"),
        *("#0072B2", "#D55E00", "#CC79A7", "gray60"),
    ),
}


def _are_fractions(levels: np.ndarray) -> bool:
    return bool(levels.min(initial=0) >= 0 and levels.max(initial=0) <= 1)


def _codes(*channels: ArrayLike | None) -> list[str]:
    """Red, green, blue and perhaps alpha, from 0 to 1, recycled to one length."""
    given = [np.ravel(np.asarray(each, dtype=float)) for each in channels if each is not None]
    count = max(map(len, given)) if all(map(len, given)) else 0
    levels = np.empty((len(given), count))
    for row, each in zip(levels, given, strict=True):
        row[:] = each if len(each) in (1, count) else np.resize(each, count)
    if not _are_fractions(levels):
        raise ArgumentError("the intensities of a colour must lie between 0 and 1, or maxColorValue")
    packed = 256 ** np.arange(len(given) - 1, -1, -1, dtype=np.int64) @ (255 * levels + 0.5).astype(np.int64)
    layout = f"#%0{2 * len(given)}X"
    return once_each(lambda numbers: objects(filled_in(layout, numbers.tolist())), packed).tolist()


def _one_or_all(codes: list[str]) -> str | list[str]:
    return codes[0] if len(codes) == 1 else codes


def _rows(col: Colours) -> np.ndarray:
    return colours(col, 1 if is_one_colour(col) else np.size(np.array(col, dtype=object)))


def _from_hsv(h: ArrayLike, s: ArrayLike, v: ArrayLike, alpha: ArrayLike | None) -> list[str]:
    hue, saturation, value = shades = np.array(np.broadcast_arrays(*np.atleast_1d(h, s, v)), float)
    if not _are_fractions(shades):
        raise ArgumentError("hue, saturation and value must lie between 0 and 1")
    sixth = (6 * hue).astype(np.intp)
    part = 6 * hue - sixth
    # Within a sixth of the circle, one channel is full, one is least, and one falls or rises.
    levels = value * np.array(
        [np.ones(len(hue)), 1 - saturation, 1 - saturation * part, 1 - saturation * (1 - part)]
    )
    places = np.arange(len(hue))
    return _codes(*(levels.take(each.take(sixth) * len(hue) + places) for each in LEVEL_BY_SIXTH), alpha)


def _count(n: float) -> int:
    return whole_number("n", n, 0, MOST_COLOURS)


def _ordered(codes: list[str], rev: bool) -> list[str]:
    return codes[::-1] if rev else codes


@abbreviable
def rgb(
    red: ArrayLike,
    green: ArrayLike | None = None,
    blue: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    *,
    maxColorValue: float = 1,
) -> str | list[str]:
    """R's `rgb`: colours from their intensities, or from the three columns of a matrix.

    >>> rgb(1, 0, 0, alpha=0.5)
    '#FF000080'
    """
    if green is None or blue is None:
        if green is not blue or np.ndim(red) != 2 or np.shape(red)[1] < 3:
            raise ArgumentError("rgb takes red, green and blue, or a matrix with those three columns")
        red, green, blue = np.asarray(red).T[:3]
    top = number("maxColorValue", maxColorValue, 1e-9)
    channels = [np.asarray(each, dtype=float) for each in (red, green, blue, alpha) if each is not None]
    # On the scale of bytes, R drops any fraction.
    return _one_or_all(_codes(*((np.trunc(each) if top == 255 else each) / top for each in channels)))


@abbreviable
def hsv(
    h: ArrayLike = 1, s: ArrayLike = 1, v: ArrayLike = 1, alpha: ArrayLike | None = None
) -> str | list[str]:
    """R's `hsv`: colours from hue, saturation and value.

    >>> hsv(0.5)
    '#00FFFF'
    """
    return _one_or_all(_from_hsv(h, s, v, alpha))


@abbreviable
def gray(level: ArrayLike, alpha: ArrayLike | None = None) -> str | list[str]:
    """R's `gray` and `grey`: 0 is black, and 1 white.

    >>> gray([0, 0.75])
    ['#000000', '#BFBFBF']
    """
    return _one_or_all(_codes(level, level, level, alpha))


@abbreviable
def gray_colors(
    n: int,
    start: float = 0.3,
    end: float = 0.9,
    gamma: float = 2.2,
    alpha: float | None = None,
    rev: bool = False,
) -> list[str]:
    """R's `gray.colors`: grays that look evenly spaced.

    >>> gray_colors(3)
    ['#4D4D4D', '#AEAEAE', '#E6E6E6']
    """
    levels = np.linspace(start**gamma, end**gamma, _count(n)) ** (1 / gamma)
    return _ordered(_codes(levels, levels, levels, alpha), rev)


@abbreviable
def rainbow(
    n: int,
    s: float = 1,
    v: float = 1,
    start: float = 0,
    end: float | None = None,
    alpha: float | None = None,
    rev: bool = False,
) -> list[str]:
    """R's `rainbow`: evenly spaced hues.

    >>> rainbow(3)
    ['#FF0000', '#00FF00', '#0000FF']
    """
    count = _count(n)
    last = max(1, count - 1) / max(1, count) if end is None else end
    hues = np.linspace(start, last + 1 if start > last else last, count) % 1
    return _ordered(_from_hsv(hues, s, v, alpha), rev)


@abbreviable
def heat_colors(n: int, alpha: float | None = None, rev: bool = False) -> list[str]:
    """R's `heat.colors`: from red to yellow, and in the last quarter towards white.

    >>> heat_colors(4)
    ['#FF0000', '#FF8000', '#FFFF00', '#FFFF80']
    """
    pale = _count(n) // 4
    saturations = 1 - (np.arange(pale) + 0.5) / max(pale, 1)
    hot = _from_hsv(np.linspace(0, 1 / 6, _count(n) - pale), 1, 1, alpha)
    return _ordered(hot + _from_hsv(1 / 6, saturations, 1, alpha), rev)


@abbreviable
def terrain_colors(n: int, alpha: float | None = None, rev: bool = False) -> list[str]:
    """R's `terrain.colors`: from green through yellow to white.

    >>> terrain_colors(3)
    ['#00A600', '#ECB176', '#F2F2F2']
    """
    lower = _count(n) // 2
    green = (1 / 3, 1, 0.65)
    yellow = (1 / 6, 1, 0.9)
    white = (0, 0, 0.95)
    shades = np.vstack(
        [np.linspace(green, yellow, lower), np.linspace(yellow, white, _count(n) - lower + 1)[1:]]
    )
    return _ordered(_from_hsv(shades[:, 0], shades[:, 1], shades[:, 2], alpha), rev)


@abbreviable
def topo_colors(n: int, alpha: float | None = None, rev: bool = False) -> list[str]:
    """R's `topo.colors`: a third each of blues, greens and yellows.

    >>> topo_colors(3)
    ['#4C00FF', '#00FF4D', '#FFFF00']
    """
    third = _count(n) // 3
    blues = _from_hsv(np.linspace(43 / 60, 31 / 60, _count(n) - 2 * third), 1, 1, alpha)
    greens = _from_hsv(np.linspace(23 / 60, 11 / 60, third), 1, 1, alpha)
    yellows = _from_hsv(np.linspace(10 / 60, 6 / 60, third), np.linspace(1, 0.3, third), 1, alpha)
    return _ordered(blues + greens + yellows, rev)


@abbreviable
def colorRampPalette(colors: Sequence[str], alpha: bool = False) -> Callable[[int], list[str]]:
    """R's `colorRampPalette`: a function that gives n colours, on straight lines between these.

    >>> colorRampPalette(["red", "blue"])(4)
    ['#FF0000', '#AA0055', '#5500AA', '#0000FF']
    """
    channels = _rows(colors).T[: 4 if alpha else 3] * 255
    stops = np.linspace(0, 1, channels.shape[1])

    def ramp(n: int) -> list[str]:
        places = np.linspace(0, 1, _count(n))
        return _codes(*(np.trunc(np.interp(places, stops, each)) / 255 for each in channels))

    return ramp


@abbreviable
def adjustcolor(
    col: Colours, alpha_f: float = 1, red_f: float = 1, green_f: float = 1, blue_f: float = 1
) -> str | list[str]:
    """R's `adjustcolor`: multiplies the channels of colours, most often to make them translucent.

    >>> adjustcolor("red", 0.3)
    '#FF00004D'
    """
    return _one_or_all(_codes(*np.clip(_rows(col) * [red_f, green_f, blue_f, alpha_f], 0, 1).T))


@abbreviable
def col2rgb(col: Colours, alpha: bool = False) -> pd.DataFrame:
    """R's `col2rgb`: a column of intensities from 0 to 255 for each colour.

    >>> col2rgb("violetred")[0].tolist()
    [208, 32, 144]
    """
    channels = ["red", "green", "blue", "alpha"][: 4 if alpha else 3]
    return pd.DataFrame(np.rint(255 * _rows(col)).astype(int).T[: len(channels)], channels)


@abbreviable
def colors(distinct: bool = False) -> list[str]:
    """R's `colors`: the names of its 657 colours. With `distinct`, one name for each colour.

    >>> len(colors())
    657
    """
    named = named_colours()
    return pd.Series(named).drop_duplicates().index.tolist() if distinct else list(named)


@abbreviable
def palette(value: str | Sequence[str] | None = None) -> list[str]:
    """R's `palette`: sets the colours that numbers stand for, and returns the old ones.

    >>> old = palette(["navy", "orange"])
    >>> palette(old)
    ['navy', 'orange']
    """
    old = list(current_palette)
    if isinstance(value, str):
        current_palette[:] = PALETTES[choose("value", value, list(PALETTES))]
    elif value is not None:
        if not 2 <= len(value) <= 1024:
            raise ArgumentError(f"a palette holds from 2 to 1,024 colours, not {len(value):,}")
        current_palette[:] = [_palette_entry(each) for each in value]
    return old


def _palette_entry(value: str) -> str:
    if value in named_colours():
        return value
    red, green, blue, alpha = colour(value)
    return _codes(red, green, blue, None if math.isclose(alpha, 1) else alpha)[0]


grey = gray
grey_colors = gray_colors
