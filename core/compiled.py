"""The ways in which pathlens compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import carray, njit, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable

from .arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, except that a kernel still runs when it cannot be saved."""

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
    """Compile a `kernel` that is inlined wherever another kernel calls it."""
    return kernel(function, forceinline=True)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(typing_context: Any, address: Any) -> Any:
    """Turn an address into the pointer that `carray` takes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), generate


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def borrowed(array: Array) -> Array:
    """Inside a kernel, view a contiguous array without counting references to it.

    Counting otherwise takes over half the time of small kernels that pass arrays to each other.
    The view does not keep the array alive: borrow only the kernel's arguments, and never return it.
    """
    assert array.flags.c_contiguous
    return carray(_pointer(array.ctypes.data), array.shape, array.dtype)  # type: ignore[no-any-return]
