"""Diagnostics, tests and reports on fits."""

from rstep.inference.boxcox import boxcox
from rstep.inference.diagnostics.measures import influence_measures
from rstep.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence,
    lm_influence,
    rstandard,
    rstudent,
)

__all__ = [
    "boxcox",
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "hatvalues",
    "influence",
    "influence_measures",
    "lm_influence",
    "rstandard",
    "rstudent",
]
