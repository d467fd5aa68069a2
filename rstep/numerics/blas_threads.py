"""Keeps BLAS on one thread while it gets many small jobs.

Its threads spin while they wait, and NumPy and SciPy each bring their own. Work on slabs and triangles that
takes milliseconds on one thread can take seconds on several.
"""

import threading
from contextlib import AbstractContextManager, ContextDecorator, nullcontext
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  SciPy's BLAS must be loaded to be found.
from threadpoolctl import ThreadpoolController

# BLAS starts no threads for so small a matrix, and setting them would take longer than the work.
FEW_CELLS = 1000
AS_IT_IS = nullcontext()


@cache
def _libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


class OneThread(ContextDecorator):
    """A context and a decorator. The setting is the process's, so the last user to leave restores it."""

    def __init__(self) -> None:
        # Reentrant, because an abandoned generator may be closed while the lock is held.
        self._lock = threading.RLock()
        self._users = 0
        self._saved: list[tuple[Any, int]] = []

    def for_cells(self, cells: int) -> AbstractContextManager[None]:
        """The context for work on a matrix of this size."""
        return self if cells > FEW_CELLS else AS_IT_IS

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._saved = [(library, library.get_num_threads()) for library in _libraries()]
                for library, _ in self._saved:
                    library.set_num_threads(1)
            self._users += 1

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for library, count in self._saved:
                    library.set_num_threads(count)


one_blas_thread = OneThread()
