"""matplotlib figures from results. matplotlib itself is loaded by the first plot."""

from rstep.plots import diagnostics, learning  # noqa: F401
from rstep.plots.added import avPlot, avPlots
from rstep.plots.device import par
from rstep.plots.scatter import abline, legend, lines, pairs, points
from rstep.plots.searches import plot_step
from rstep.plots.spread import boxplot, hist, qqline, qqnorm

__all__ = [
    "abline",
    "avPlot",
    "avPlots",
    "boxplot",
    "hist",
    "legend",
    "lines",
    "pairs",
    "par",
    "plot_step",
    "points",
    "qqline",
    "qqnorm",
]
