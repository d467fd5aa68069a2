"""The learning curve of a robust selection."""

from typing import TYPE_CHECKING, Any

from rstep.generics import plot
from rstep.plots.device import next_axes
from rstep.plots.marks import GUIDE, draw, frame, name_ticks
from rstep.plots.style import Style, parameters
from rstep.selection.robust.short_list import LearningCurve
from rstep.selection.robust.two_steps import TwoStep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHORT_LIST = Style(col=2, pch=19)


@plot.register(LearningCurve)
@plot.register(TwoStep)
def plot_learning(x: LearningCurve | TwoStep, *, ax: Any = None, **given: Any) -> "Axes":
    """Robust R² as each term enters. The short list's points are filled, and a line marks its end."""
    curve = x.curve if isinstance(x, TwoStep) else x
    style, labels = parameters(given, main="Learning curve", xlab="Size and term added", ylab="Robust R²")
    table = curve.table
    sizes, values = table.index.to_numpy(float), table["r_squared"].to_numpy()
    frame(ax := next_axes(ax), [0.7, len(table) + 0.3], values, labels)
    draw(ax, sizes, values, style, "o")
    draw(ax, sizes[: curve.m], values[: curve.m], SHORT_LIST, "p")
    ax.axvline(curve.m, **GUIDE.line())
    names = [f"{size}: {term}" for size, term in table["term"].items()]
    name_ticks(ax.xaxis, sizes, names, rotation=60, ha="right", rotation_mode="anchor")
    return ax
