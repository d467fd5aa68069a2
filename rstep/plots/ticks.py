"""Round places for ticks. Import this module inside functions."""

import numpy as np
from matplotlib.ticker import AutoLocator


class RoundTicks(AutoLocator):
    """Only those in view: matplotlib would build a tick beyond each end, and a tick is slow to build."""

    def __init__(self) -> None:
        super().__init__()
        self.set_params(steps=[1, 2, 5, 10])

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        places = np.asarray(super().tick_values(vmin, vmax))
        return places[between(places, vmin, vmax)].tolist()


def between(places: np.ndarray, first: float, last: float) -> np.ndarray:
    """The positions of the places from one end of an axis to the other, but for rounding."""
    low, high = sorted([first, last])
    slack = 1e-9 * (high - low)
    return np.flatnonzero((places >= low - slack) & (places <= high + slack))
