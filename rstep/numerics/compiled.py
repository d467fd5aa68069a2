"""The decorator for numba kernels. Import modules that use it inside functions: numba is slow to load."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import add_symbol
from numba.core.caching import FunctionCache, NullCache
from numba.extending import get_cython_function_address, overload
from scipy.special import cython_special

from rstep.progress import say

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _announce(remark: str) -> None:
    """Says each remark once in a process, however many kernels a call compiles."""
    say(f"compiling, which takes some seconds; {remark}")


class _MendingCache(FunctionCache):
    """numba's cache on disk, for which a damaged file is a miss and a full disk is no error."""

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            compiled = super().load_overload(sig, target_context)
        except Exception:
            # Unpickling a damaged file can raise anything. A new index lets the fresh code be saved.
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _announce("the result is kept for later runs")
        return compiled

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: object, target_context: object) -> None:
        _announce("set NUMBA_CACHE_DIR to a writable folder to keep the result")


def kernel(**options: object) -> Callable[[Function], Function]:
    """Compile on first use, without the GIL, and keep the machine code on disk."""

    def compile_lazily(function: Function) -> Function:
        settings: dict[str, Any] = {"nogil": True, "error_model": "numpy"} | options
        dispatcher = numba.njit(**settings)(function)
        # This is what numba's cache=True does, with its own class.
        try:
            dispatcher._cache = _MendingCache(function)
        except RuntimeError:
            # Neither the package's folder nor the user's cache folder is writable.
            dispatcher._cache = _NoCache()
        return cast(Function, dispatcher)

    return compile_lazily


def link_special(name: str) -> None:
    """Lets kernels call this function of one float from `scipy.special.cython_special`.

    It is linked by name, since numba cannot keep machine code that holds an address.
    """
    symbol = f"rstep_{name}"
    add_symbol(symbol, get_cython_function_address(cython_special.__name__, name))
    # Cython adds a flag to the arguments, which only methods read.
    external: Any = numba.types.ExternalFunction(symbol, numba.float64(numba.float64, numba.intc))
    overload(getattr(cython_special, name))(lambda x: lambda x: external(x, 0))
