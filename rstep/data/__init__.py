"""Data sets, readers, factors and R's random stream."""

from rstep.data.datasets import dataset
from rstep.data.frames import as_factor, factor, levels, na_exclude, na_fail, na_omit, relevel
from rstep.data.random import rbinom, rexp, rnorm, runif, sample, set_seed
from rstep.data.readers import read_csv, read_csv2, read_delim, read_table
from rstep.data.saved import load, readRDS

__all__ = [
    "as_factor",
    "dataset",
    "factor",
    "levels",
    "load",
    "na_exclude",
    "na_fail",
    "na_omit",
    "rbinom",
    "readRDS",
    "read_csv",
    "read_csv2",
    "read_delim",
    "read_table",
    "relevel",
    "rexp",
    "rnorm",
    "runif",
    "sample",
    "set_seed",
]
