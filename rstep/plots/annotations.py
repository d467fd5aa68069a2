"""Text to add to a plot and its margins, and axes and boxes of one's own."""

from dataclasses import replace
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstep.arguments import choose, number, whole_number
from rstep.base.alignment import refuse_reordered
from rstep.base.convert import as_value
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.base.values import Vector
from rstep.errors import ArgumentError, warn
from rstep.formula.terms import Formula
from rstep.plots.colours import Colours, colours, distinct
from rstep.plots.device import current_axes, inner_edges
from rstep.plots.formulas import formula_variables, is_formula, one_pair, the_data
from rstep.plots.marks import POSITIONS, name_ticks, note, recycled, sizes_of
from rstep.plots.plotmath import Expression, Words, each_label, plain_wording, wording
from rstep.plots.state import font_points, line_points
from rstep.plots.style import ADDED, Numbers, Style, graphical, parameters, pick, typeface
from rstep.plots.surround import (
    SIDES,
    automatic_ticks,
    box_sides,
    has_ticks,
    in_view,
    restore_ticks,
    set_page_titles,
    set_titles,
    style_ticks,
)
from rstep.plots.variables import column

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Up to this many, each of text's labels is an artist of its own, which can be edited and searched for.
FEW_TEXTS = 200
MOST_TEXTS = 10_000
MOST_LETTERS = 10**7
ACROSS = ("left", "center", "right")
UP = ("bottom", "center", "top")
TITLES = " ".join(f"{kind}_{part}" for kind in ("cex", "col", "font") for part in ("main", "sub", "lab"))
SCALES = "cex_axis col_axis font_axis las tck tcl mgp xaxp yaxp fg xaxt yaxt"


def _aligned(share: float, words: tuple[str, str, str]) -> str:
    return words[int(np.clip(np.rint(2 * share), 0, 2))]


def _anchored(style: Style, pos: Numbers | None, offset: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each label, its shift in points, and the shares of its width and height that stand at its place."""
    if pos is None:
        shares = [*np.nan_to_num(np.ravel(0.5 if style.adj is None else style.adj), nan=0.5).tolist(), 0.5]
        return np.zeros((count, 2)), np.tile(shares[:2], (count, 1))
    codes, sides = distinct("pos", pos, count)
    directions = np.array([POSITIONS[whole_number("pos", side, 1, 4)][0] for side in sides])
    directions = directions[np.resize(codes, count)]
    return directions * number("offset", offset) * font_points(), (1 - directions) / 2


def _write(
    ax: "Axes", names: list[object], places: np.ndarray, style: Style, pos: Numbers | None, offset: float
) -> None:
    """A label at each of the places that is finite."""
    from rstep.plots.lettering import SEPARATE_LETTERS, Placed, write

    count = len(places)
    sizes = font_points() * np.resize(sizes_of("cex", style.cex, count), count)
    tints = colours(style.col, count)
    at = Placed(places, *_anchored(style, pos, offset, count), sizes, tints[np.arange(count) % len(tints)])
    codes, fonts = distinct("font", style.font, count)
    codes = np.resize(codes, count)
    faces = [typeface(font=font, family=style.family) for font in fonts]
    shown = np.isfinite(places).all(axis=1)
    if count > FEW_TEXTS:
        words = [plain_wording(name) for name in names]
        stamped = shown & [each is not None and bool(SEPARATE_LETTERS.fullmatch(each)) for each in words]
        whole_number("the number of letters", sum(len(each or "") for each in words), 0, MOST_LETTERS)
        shown &= ~stamped
        for code, face in enumerate(faces):
            if len(rows := np.flatnonzero(stamped & (codes == code))):
                own = [words[row] or "" for row in rows.tolist()]
                write(ax, own, Placed(*(each[rows] for each in at)), face, style.srt, style.clipped)
    whole_number("the number of labels that are not plain lines", int(shown.sum()), 0, MOST_TEXTS)
    # An `adj` may lie between the alignments that matplotlib has, or beyond them.
    halves = np.clip(np.rint(2 * at.anchors), 0, 2).astype(int)
    beyond = (halves / 2 - at.anchors) * sizes[:, None]
    for i in np.flatnonzero(shown).tolist():
        shift = at.shifts[i] + beyond[i] * [0.55 * len(str(names[i])), 1]
        look = faces[codes[i]] | {"size": sizes[i], "color": tuple(at.tints[i])}
        look |= {"ha": ACROSS[halves[i, 0]], "va": UP[halves[i, 1]], "rotation": style.srt}
        note(
            ax,
            [names[i]],
            tuple(places[i]),
            tuple(shift),
            rotation_mode="anchor",
            annotation_clip=style.clipped,
            **look,
        )


def _are_words(thing: object) -> bool:
    value = as_value(thing)
    if isinstance(value, Vector):
        return value.typeof == "character"
    return isinstance(thing, Expression | list)


@graphical
def text(
    x: Formula | MatrixLike,
    y: VectorLike | DataLike | None = None,
    labels: VectorLike | Expression | None = None,
    pos: Numbers | None = None,
    cex: Numbers | None = None,
    col: Colours = None,
    *,
    offset: float = 0.5,
    data: DataLike | None = None,
    subset: InData | None = None,
    ax: "Axes | None" = None,
    **given: Any,
) -> "Axes":
    """R's `text`: writes the labels, or 1 to n, at the points. `pos` 1 to 4 is below, left, above or right.

    >>> from rstep import *
    >>> ax = plot([1, 2], [3, 4])
    >>> [each.get_text() for each in text([1, 2], [3, 4], ["a", "b"], pos=3).texts]
    ['a', 'b']
    """
    style = parameters(given | {"cex": cex, "col": col}, ADDED)[0]
    if is_formula(x):
        data = the_data(y, data)
        found = formula_variables(x, data, subset, style)  # type: ignore[arg-type]
        if isinstance(labels, str) and labels in getattr(data, "columns", ()):
            labels = data[labels]  # type: ignore[index, call-overload]
        refuse_reordered("labels", labels, getattr(data, "index", None))
        if found.rows is not None and labels is not None and len(each_label(labels)) == found.count:
            labels = pd.Series(each_label(labels)).iloc[found.rows].tolist()
        across, up, style = one_pair("text", x, None, data, subset, style)
    else:
        if labels is None and _are_words(y):
            labels = y
            y = None  # type: ignore[assignment]
        if y is not None and len(column(x, "x")) != len(column(y, "y")):
            x, y = recycled(column(x, "x").values, column(y, "y").values)
        across, up, style = one_pair("text", x, y, data, subset, style)
        refuse_reordered("labels", labels, across.labels if across.labels is not None else up.labels, "x")
    names = list(range(1, len(across) + 1)) if labels is None else each_label(labels)
    ax = current_axes(ax)
    if names and len(across):
        count = max(len(across), len(names))
        places = np.column_stack([np.resize(each.values, count) for each in (across, up)])
        _write(ax, list(islice(cycle(names), count)), places, style, pos, offset)
    return ax


@graphical
def title(
    main: Words = None,
    sub: Words = None,
    xlab: Words = None,
    ylab: Words = None,
    line: float | None = None,
    outer: bool = False,
    *,
    ax: "Axes | None" = None,
    **given: Any,
) -> "Axes":
    """R's `title`: sets the plot's title or axis labels, or with `outer` those of the page.

    >>> from rstep import *
    >>> ax = plot([1, 2], [3, 4])
    >>> title("Two points").get_title()
    'Two points'
    """
    style, labels = parameters(given, f"{TITLES} {ADDED} mgp", main=main, sub=sub, xlab=xlab, ylab=ylab)
    ax = current_axes(ax)
    if outer:
        set_page_titles(ax, labels)
    elif line is None and style.adj is None:
        set_titles(ax, labels)
    else:
        for words, side, usual, part in (
            (main, 3, 0.5, "main"),
            (sub, 1, 3, "sub"),
            (xlab, 1, 2, "lab"),
            (ylab, 2, 2.5, "lab"),
        ):
            place = 0.5 if style.adj is None else float(np.ravel(style.adj)[0])
            _in_margin(
                ax, words, side, usual if line is None else line, None, place, False, labels.face(part)
            )
    return ax


def _in_margin(
    ax: "Axes",
    words: object,
    side: int,
    line: float,
    at: float | None,
    adj: float | None,
    outer: bool,
    face: dict[str, Any],
    upright: bool = False,
) -> None:
    """`at` is in the plot's units, or with `outer` a share of the page. `upright` text is square to the side."""
    written, reading = wording(words)
    if not written:
        return
    is_level = side % 2 == 1
    outwards = 1 if side > 2 else -1
    share = 0.5 if adj is None else adj
    point = np.array([share if at is None else at, float(side > 2)])[:: 1 if is_level else -1]
    shift = np.array([0, outwards * (number("line", line) + 0.2) * line_points()])[:: 1 if is_level else -1]
    system: Any = "axes fraction"
    if outer:
        edges = inner_edges(ax.figure)  # type: ignore[arg-type]
        point = edges[:, 0] + point * np.diff(edges)[:, 0]
        system = "figure fraction"
    elif at is not None:
        system = ax.get_xaxis_transform() if is_level else ax.get_yaxis_transform()
    align: dict[str, Any]
    if is_level:
        align = {"ha": _aligned(share, ACROSS), "va": "bottom" if side > 2 else "top"}
    else:
        align = {"va": _aligned(share, UP), "ha": "left" if side > 2 else "right"}
    placing: dict[str, Any] = {"xycoords": system, "textcoords": "offset points", "annotation_clip": False}
    rotation = 0 if is_level != upright else 90
    artist = ax.annotate(
        written, tuple(point), tuple(shift), rotation=rotation, **placing, **align, **reading, **face
    )
    artist.set_in_layout(not outer)


@graphical
def mtext(
    text: Words,
    side: Numbers = 3,
    line: Numbers = 0,
    outer: bool = False,
    at: VectorLike | None = None,
    adj: Numbers | None = None,
    padj: float | None = None,
    *,
    ax: "Axes | None" = None,
    **given: Any,
) -> "Axes":
    """R's `mtext`: writes in a margin, `line` lines out. The sides are 1 to 4, from the bottom clockwise.

    >>> from rstep import *
    >>> ax = plot([1, 2], [3, 4])
    >>> mtext("n = 2", side=3, adj=1).texts[0].get_text()
    'n = 2'
    """
    style, labels = parameters(given, f"{ADDED} las")
    ax = current_axes(ax)
    names = each_label(text)
    numbers = [np.nan if each is None else column(each, "at").values for each in (side, line, at, adj, padj)]
    order, *settings = recycled(range(len(names)), *numbers)
    for i, face in enumerate(style.texts(whole_number("the number of labels", len(order), 0, MOST_TEXTS))):
        edge, out, place, share, drop = (None if np.isnan(each[i]) else each[i] for each in settings)
        margin = whole_number("side", edge, 1, 4)
        upright = labels.las in ((2, 3) if margin % 2 else (1, 2))
        lines_out = (out or 0) + (drop or 0) * (1 if margin in (1, 4) else -1)
        _in_margin(ax, [names[int(order[i])]], margin, lines_out, place, share, outer, face, upright)
    return ax


@graphical
def axis(
    side: int,
    at: VectorLike | None = None,
    labels: bool | VectorLike | Expression = True,
    tick: bool = True,
    line: float | None = None,
    pos: float | None = None,
    *,
    lwd_ticks: float | None = None,
    col_ticks: Colours = None,
    hadj: float | None = None,
    padj: float | None = None,
    ax: "Axes | None" = None,
    **given: Any,
) -> np.ndarray:
    """R's `axis`: adds a scale on a side, 1 to 4 from the bottom clockwise. Returns the places of its ticks.

    >>> from rstep import *
    >>> ax = plot([1, 2], [3, 4], xaxt="n")
    >>> axis(1, at=[1, 2], labels=["before", "after"])
    array([1., 2.])
    """
    style, around = parameters(given, f"{ADDED} {SCALES}")
    side = whole_number("side", side, 1, 4)
    edge: Any = SIDES[side - 1]
    ax = current_axes(ax)
    scale: Any = ax.xaxis if side % 2 else ax.yaxis
    places = automatic_ticks(scale) if at is None else column(at, "at").values
    names = None if isinstance(labels, bool | np.bool_) else each_label(labels)
    if names is not None and (at is None or len(names) != len(places)):
        raise ArgumentError("labels need at=, with one place for each")
    shown = in_view(scale, places)
    if has_ticks(scale):
        extra = ax.secondary_xaxis(edge) if side % 2 else ax.secondary_yaxis(edge)
        scale = extra.xaxis if side % 2 else extra.yaxis
    restore_ticks(scale)
    scale.set_ticks_position(edge)
    if "font" in given:
        around = replace(around, font_axis=given["font"])
    style_ticks(scale, around)
    if names is None:
        scale.set_ticks(places[shown])
    else:
        name_ticks(scale, places[shown], [names[i] for i in shown])
    stroke = style.line()
    scale.set_tick_params(color=stroke["color"] if col_ticks is None else tuple(colours(col_ticks)[0]))
    scale.set_tick_params(width=0.8 * pick("lwd", style.lwd if lwd_ticks is None else lwd_ticks, 0))
    scale.set_tick_params(**{edge: bool(tick), f"label{edge}": names is not None or bool(labels)})
    if hadj is not None or padj is not None:
        warn("hadj and padj have no effect here")
    spine = scale.axes.spines[edge]
    if tick and not spine.get_visible() and len(shown):
        spine.set(visible=True, bounds=(places[shown].min(), places[shown].max()))
    if given.keys() & {"col", "lwd", "lty"}:
        spine.set(**stroke)
    spine.set_in_layout(True)
    if pos is not None:
        spine.set_position(("data", number("pos", pos)))
    elif line is not None:
        spine.set_position(("outward", number("line", line) * line_points()))
    return places


@graphical
def box(which: str = "plot", *, ax: "Axes | None" = None, **given: Any) -> "Axes":
    """R's `box`: draws the box around the plot, or with `which="outer"` around the page.

    >>> from rstep import *
    >>> ax = plot([1, 2], [3, 4], axes=False)
    >>> box(bty="l") is ax
    True
    """
    style, labels = parameters(given, f"{ADDED} bty")
    ax = current_axes(ax)
    line = style.line()
    if choose("which", which, ["plot", "figure", "inner", "outer"]) != "plot":
        if not "outer".startswith(which):
            warn(f"the {which} box is drawn around the page")
        ax.figure.patch.set(edgecolor=line.pop("color"), **line)
        return ax
    corners = [(0, 0), (1, 0)], [(0, 0), (0, 1)], [(0, 1), (1, 1)], [(1, 0), (1, 1)]
    for side in box_sides(labels.bty):
        x, y = np.transpose(corners[SIDES.index(side)])
        ax.plot(x, y, transform=ax.transAxes, clip_on=False, scalex=False, scaley=False, marker="", **line)
    return ax


@graphical
def identify(
    x: MatrixLike, y: VectorLike | None = None, labels: VectorLike | None = None, **given: Any
) -> np.ndarray:
    """R's `identify` as it is in a script: nobody clicks, so it warns and gives no points. Use `text`.

    >>> identify([1, 2], [3, 4])  # doctest: +SKIP
    array([], dtype=int64)
    """
    one_pair("identify", x, y if not _are_words(y) else None, None, None, Style())
    warn("identify takes no clicks; label points with text(x, y, labels)")
    return np.empty(0, dtype=int)
