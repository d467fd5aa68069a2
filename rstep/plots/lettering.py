"""Very many labels, drawn as one set of stamps for each letter. Import this module inside functions."""

import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, IdentityTransform

# Latin, Greek and Cyrillic letters stand side by side. Other scripts, and combining accents, need shaping.
SEPARATE_LETTERS = re.compile(r"[ -~\xa0-\u02ff\u0370-\u0482]*")


class Placed(NamedTuple):
    """A row for each label. From its place in the data it moves by `shifts` points, and `anchors` are the shares
    of its width and height that stand there."""

    places: np.ndarray
    shifts: np.ndarray
    anchors: np.ndarray
    sizes: np.ndarray
    tints: np.ndarray


class Letter(PathCollection):
    """Every occurrence of one letter. As with other text, a label whose place is out of view may be left out."""

    def __init__(self, outline: Path, at: Placed, within_view: bool) -> None:
        # matplotlib stamps one picture if it has just one size, face colour and edge colour.
        sizes, tints = (each[:1] if (each == each[0]).all() else each for each in (at.sizes, at.tints))
        super().__init__(
            [outline], sizes**2, facecolors=tints, edgecolors=[(0, 0, 0, 0)], linewidths=0, zorder=3
        )
        self.set(transform=IdentityTransform(), in_layout=False, clip_on=False, snap=False)
        self.places = at.places
        self.shifts = at.shifts
        self.within_view = within_view

    def draw(self, renderer: RendererBase) -> None:
        axes: Any = self.axes
        screen = axes.transData.transform(self.places)
        if self.within_view:
            view = axes.bbox.padded(1)
            screen[((screen < view.min) | (screen > view.max)).any(axis=1)] = np.nan
        self.set_offsets(screen + self.shifts * (axes.figure.dpi / 72))
        super().draw(renderer)


def write(
    ax: Axes, words: list[str], at: Placed, face: dict[str, Any], degrees: float, within_view: bool
) -> None:
    """Adds labels of one typeface, which consist of `SEPARATE_LETTERS`."""
    font = FontProperties(**face)
    font.set_size(1)

    def measured(sample: str) -> tuple[float, float, float]:
        return text_to_path.get_text_width_height_descent(sample, font, ismath=False)

    codes, kinds = np.unique(np.frombuffer("".join(words).encode("utf-32-le"), "<u4"), return_inverse=True)
    letters = list(map(chr, codes.tolist()))
    # Between two bars, a letter is measured with the room that it keeps beside it.
    advances = np.array([measured(f"|{letter}|")[0] for letter in letters]) - measured("||")[0]
    _, height, descent = measured("lp")
    lengths = np.array(list(map(len, words)))
    ends = lengths.cumsum()
    pen = np.append(0, advances[kinds].cumsum())
    starts = pen[ends - lengths] + at.anchors[:, 0] * (pen[ends] - pen[ends - lengths])
    owners = np.arange(len(words)).repeat(lengths)
    inside = np.column_stack([pen[:-1] - starts[owners], descent - height * at.anchors[owners, 1]])
    turn = Affine2D().rotate_deg(degrees)
    for kind, letter in enumerate(letters):
        if not letter.isspace():
            rows = np.flatnonzero(kinds == kind)
            own = Placed(*(each[owners[rows]] for each in at))
            own = own._replace(shifts=own.shifts + turn.transform(inside[rows]) * own.sizes[:, None])
            outline = TextPath((0, 0), letter, prop=font).transformed(turn)
            ax.add_collection(Letter(outline, own, within_view), autolim=False)
