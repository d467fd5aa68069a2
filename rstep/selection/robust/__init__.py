"""Robust model selection, with the robust fits and correlations that it stands on."""

from rstep.inference.robust import summary as _registers_methods  # noqa: F401
from rstep.inference.robust.correlation import cor, corHuber, tmspe
from rstep.models.robust.m import psi_bisquare, psi_hampel, psi_huber, rlm
from rstep.models.robust.mm import lmrob, lmrob_control
from rstep.models.robust.resistant import lmsreg, lqs, ltsreg
from rstep.selection.robust.one_step import rbe
from rstep.selection.robust.segmentation import robust_cv
from rstep.selection.robust.short_list import learning_curve
from rstep.selection.robust.two_steps import two_step

__all__ = [
    "cor",
    "corHuber",
    "learning_curve",
    "lmrob",
    "lmrob_control",
    "lmsreg",
    "lqs",
    "ltsreg",
    "psi_bisquare",
    "psi_hampel",
    "psi_huber",
    "rbe",
    "rlm",
    "robust_cv",
    "tmspe",
    "two_step",
]
