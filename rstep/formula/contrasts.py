"""R's contrast matrices as pandas frames."""

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable
from rstep.base.convert import as_unlabelled
from rstep.base.functions.common import strings
from rstep.base.types import VectorLike
from rstep.base.values import dimnames_of, label_texts, shaped
from rstep.formula.library import FUNCTIONS


def contrast_frame(name: str, n: int | VectorLike, **settings: object) -> pd.DataFrame:
    """Rows are labelled by level, and columns without names are numbered from 1."""
    given = as_unlabelled(n)
    matrix = FUNCTIONS[name](given, **settings)
    cells = shaped(matrix)
    rows, columns = dimnames_of(matrix)
    if rows is None:
        rows = np.array(strings(given)) if len(given) > 1 else np.arange(1, len(cells) + 1)
    return pd.DataFrame(
        cells,
        pd.Index(list(map(str, rows))),
        range(1, cells.shape[1] + 1) if columns is None else pd.Index(label_texts(columns).tolist()),
    )


@abbreviable
def contr_treatment(n: int | VectorLike, base: int = 1, contrasts: bool = True) -> pd.DataFrame:
    """R's `contr.treatment`: each of `n` levels (a number, or their names) against level number `base`.

    >>> from rstep import *
    >>> contr_treatment(["a", "b", "c"], base=2).columns.tolist()
    ['a', 'c']
    """
    return contrast_frame("contr.treatment", **locals())


@abbreviable
def contr_SAS(n: int | VectorLike, contrasts: bool = True) -> pd.DataFrame:
    """R's `contr.SAS`: each level against the last.

    >>> from rstep import *
    >>> contr_SAS(["a", "b", "c"]).columns.tolist()
    ['a', 'b']
    """
    return contrast_frame("contr.SAS", **locals())


@abbreviable
def contr_sum(n: int | VectorLike, contrasts: bool = True) -> pd.DataFrame:
    """R's `contr.sum`: effects that sum to zero.

    >>> from rstep import *
    >>> contr_sum(3)[1].tolist()
    [1.0, 0.0, -1.0]
    """
    return contrast_frame("contr.sum", **locals())


@abbreviable
def contr_helmert(n: int | VectorLike, contrasts: bool = True) -> pd.DataFrame:
    """R's `contr.helmert`: each level against the mean of the earlier ones.

    >>> from rstep import *
    >>> contr_helmert(3)[2].tolist()
    [-1.0, -1.0, 2.0]
    """
    return contrast_frame("contr.helmert", **locals())


@abbreviable
def contr_poly(n: int | VectorLike, scores: VectorLike | None = None, contrasts: bool = True) -> pd.DataFrame:
    """R's `contr.poly`: orthogonal polynomials in equally spaced, or given, `scores`.

    >>> from rstep import *
    >>> contr_poly(5).columns.tolist()
    ['.L', '.Q', '.C', '^4']
    """
    return contrast_frame("contr.poly", **locals())
