"""Tables of all subsets, and the best subsets of each size."""

from rstep.selection.subsets.all_subsets import all_subsets
from rstep.selection.subsets.extremes import which_max, which_min
from rstep.selection.subsets.leaps import leaps
from rstep.selection.subsets.regsubsets import regsubsets

__all__ = ["all_subsets", "leaps", "regsubsets", "which_max", "which_min"]
