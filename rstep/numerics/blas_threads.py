"""Keeps BLAS on one thread while it gets many small jobs."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  SciPy has its own BLAS, which must be loaded to be found.
from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS threads spin while they wait, so on a busy machine small jobs take many times longer."""
    return _libraries().limit(limits=1)
