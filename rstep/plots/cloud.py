"""A set of points that draws quickly however many there are. Import this module inside functions."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

THIN_ABOVE = 20_000
CELL_INCHES = 0.01
STAMP_ABOVE = 5000
MOST_STAMPS = 16
# Points are drawn in order from batch to batch, and by colour within one, so that no colour buries another.
BATCHES = 100


class Cloud(PathCollection):
    """Holds every point, but draws only the topmost in each dot of the current view."""

    def draw(self, renderer: RendererBase) -> None:
        offsets = np.asarray(self.get_offsets())
        if len(offsets) <= STAMP_ABOVE or len(self.get_sizes()) > 1 or not self.get_visible():
            super().draw(renderer)
            return
        self.update_scalarmappable()
        sides = [np.reshape(each, (-1, 4)) for each in (self.get_edgecolor(), self.get_facecolor())]
        if len(offsets) > THIN_ABOVE and all((each[:, 3] % 1 == 0).all() for each in sides):
            kept = self._topmost(offsets)
            offsets = offsets[kept]
            sides = [each[kept % len(each)] if len(each) > 1 else each for each in sides]
        if not self._stamped(renderer, offsets, sides):
            visible = PathCollection(
                self.get_paths(),
                self.get_sizes(),
                offsets=offsets,
                offset_transform=self.get_offset_transform(),
            )
            visible.update_from(self)
            visible.set(figure=self.figure, array=None, edgecolor=sides[0], facecolor=sides[1])
            visible.draw(renderer)
        self.stale = False

    def _stamped(self, renderer: RendererBase, offsets: np.ndarray, sides: list[np.ndarray]) -> bool:
        """Draws points of a few colours, if they are such. matplotlib itself stamps only points of one."""
        if max(map(len, sides)) <= 1:
            return False
        inks = np.hstack([np.resize(each, (len(offsets), 4)) for each in sides])
        _, firsts, kinds = np.unique(np.rint(255 * inks).astype(np.uint8).view(np.uint64).ravel(), True, True)
        if len(firsts) > MOST_STAMPS:
            return False
        figure: Any = self.figure
        scale = Affine2D().scale(np.sqrt(self.get_sizes()[0]) * figure.dpi / 72)
        screen = self.get_offset_transform().transform(offsets)
        pen = renderer.new_gc()
        pen.set_linewidth(np.ravel(self.get_linewidth())[0])
        pen.set_clip_rectangle(self.get_clip_box() if self.get_clip_on() else None)
        for rows in np.array_split(np.arange(len(offsets)), BATCHES):
            for kind, ink in enumerate(inks[firsts].tolist()):
                if len(places := screen[rows[kinds[rows] == kind]]):
                    pen.set_foreground(tuple(ink[:4]), isRGBA=True)
                    renderer.draw_markers(
                        pen, self.get_paths()[0], scale, Path(places), Affine2D(), tuple(ink[4:])
                    )
        pen.restore()
        return True

    def _topmost(self, offsets: np.ndarray) -> np.ndarray:
        axes: Any = self.axes
        box = axes.bbox.padded(0.1 * axes.figure.dpi)
        cell = CELL_INCHES * axes.figure.dpi
        screen = self.get_offset_transform().transform(offsets)
        width = int(box.width / cell) + 1
        height = int(box.height / cell) + 1
        # Points outside the view collapse onto its padded edge, where they are clipped.
        column = np.clip(np.nan_to_num((screen[:, 0] - box.x0) / cell), 0, width - 1).astype(np.intp)
        row = np.clip(np.nan_to_num((screen[:, 1] - box.y0) / cell), 0, height - 1).astype(np.intp)
        top = np.full(width * height, -1)
        top[row * width + column] = np.arange(len(offsets))
        return np.sort(top[top >= 0])
