"""The search of `regsubsets`, on the columns of a design. Cross-validation repeats it inside each fold."""

from dataclasses import dataclass

import numpy as np

from rstep.errors import ModelError
from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.subsets.problem import Problem, Subsets, reduce_problem
from rstep.numerics.subsets.sequential import leading_models

METHODS = ("exhaustive", "backward", "forward", "seqrep")
# For each variable of a model, the exact search holds a square matrix of the columns on each thread.
MAX_WORKSPACE = 50_000_000


@dataclass(frozen=True, eq=False)
class Settings:
    """`always` and `never` (C,) mask the design's columns that every model, or none, holds.

    The intercept is among `always`. A model has from 1 to `most` of the other columns.
    """

    always: np.ndarray
    never: np.ndarray
    most: int
    nbest: int
    method: str
    nested: bool
    tolerance: float


def best_columns(triangle: np.ndarray, settings: Settings) -> Subsets:
    """The best models of each size, with `members` (M, C) over the design's columns.

    `triangle` is any matrix with the cross-products of the weighted [X | y].
    """
    allowed = ~settings.never
    free = allowed & ~settings.always
    count = int(np.count_nonzero(free))
    term_of = np.where(free, free.cumsum() - 1, -1)[allowed]
    with one_blas_thread.for_cells(triangle.shape[1] ** 2):
        problem = reduce_problem(
            triangle[:, [*allowed.tolist(), True]],
            term_of,
            np.zeros((count, count), dtype=bool),
            (1, min(settings.most, count)),
            settings.tolerance,
        )
        if settings.method == "exhaustive":
            found = search_exhaustively(problem, settings.nbest)
        else:
            found = leading_models(problem, settings.method, settings.nbest, settings.nested)
    members = settings.always[None].repeat(len(found.rss), axis=0)
    members[:, free] = found.members
    return Subsets(members, found.rss)


def search_exhaustively(problem: Problem, nbest: int) -> Subsets:
    count = len(problem.columns)
    if count**2 * problem.max_terms > MAX_WORKSPACE:
        raise ModelError(
            f"an exhaustive search for up to {problem.max_terms:,} of {count:,} columns is too large; "
            'ask for smaller models, or use regsubsets(..., method="forward")'
        )
    from rstep.numerics.subsets.exhaustive import best_subsets

    return best_subsets(problem, nbest)
