"""The ways in which pathlens compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's, but a kernel that cannot be saved, as on a full disk, still runs."""

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            # The index is written first, and may now point to the code of an older source.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def kernel(function: Function, **options: object) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Numba keeps it beside the source or, in a read-only install, in the user's cache folder. It
    notices changes to a kernel's own file only, so a kernel calls no kernel of another file.
    """
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # neither place can be written, so every process compiles
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """A `kernel` that makes no array, so it needs no reference counts, and is inlined where called.

    Counting and calling otherwise take over half the time of small kernels that share arrays.
    """
    return kernel(function, forceinline=True, _nrt=False)
