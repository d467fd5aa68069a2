"""The decorator for numba kernels. Import modules that use it inside functions: numba is slow to load."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, without the GIL, and keep the machine code on disk."""

    def compile_lazily(function: Function) -> Function:
        settings: dict[str, Any] = {"nogil": True, "error_model": "numpy"} | options
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:
            # Neither the package's folder nor the user's cache folder is writable.
            return cast(Function, numba.njit(**settings)(function))

    return compile_lazily
