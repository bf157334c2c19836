"""The ways in which pathlens compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: object) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Numba keeps it beside the source or, in a read-only install, in the user's cache folder. It
    notices changes to a kernel's own file only, so a kernel calls no kernel of another file.
    """
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # neither place can be written, so every process compiles
        compiled.enable_caching()
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """A `kernel` that makes no array, so it needs no reference counts, and is inlined where called.

    Counting and calling otherwise take over half the time of small kernels that share arrays.
    """
    return kernel(function, forceinline=True, _nrt=False)
