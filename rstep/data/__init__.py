"""Data sets, readers, factors and R's random stream."""

from rstep.data.datasets import dataset
from rstep.data.random import rnorm, runif, sample, set_seed

__all__ = ["dataset", "rnorm", "runif", "sample", "set_seed"]
