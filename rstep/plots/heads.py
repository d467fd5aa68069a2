"""The heads of arrows, which keep their shape at any scale. Import this module inside functions."""

from typing import Any

import numpy as np
from matplotlib.collections import Collection, LineCollection
from matplotlib.transforms import IdentityTransform

from rstep.plots.marks import set_lines


class Heads(LineCollection):
    """`ends` is arrows × (tail, tip) × (x, y). Each barb is `inches` long, at `degrees` to the shaft."""

    def __init__(self, ends: np.ndarray, inches: float, degrees: float, shafts: Collection) -> None:
        super().__init__([])
        self.update_from(shafts)
        self.set(transform=IdentityTransform(), zorder=shafts.get_zorder(), in_layout=False)
        self.ends = ends
        self.inches = inches
        self.turn = np.exp(1j * np.radians(degrees))

    def draw(self, renderer: Any) -> None:
        axes: Any = self.axes
        tails, tips = (axes.transData.transform(self.ends[:, end]) @ [1, 1j] for end in (0, 1))
        with np.errstate(invalid="ignore"):
            back = (tails - tips) / np.abs(tails - tips) * self.inches * axes.figure.dpi
        barbs = np.column_stack([tips + back * self.turn, tips, tips + back / self.turn])
        set_lines(self, np.dstack([barbs.real, barbs.imag]))
        super().draw(renderer)
