"""The ways in which pathlens compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from inspect import isfunction
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache: quicker to load, safe across files, and no failure if it cannot save."""

    def load_overload(self, signature: object, context: object) -> object:
        # Numba would first import all that it needs to compile, which takes a third of a second.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
        return None

    def _index_key(self, signature: object, codegen: object) -> object:
        """Numba notices changes to a kernel's own file only, not to those of what it calls."""
        files = sorted({function.__code__.co_filename for function in _called_by(self._py_func)})
        sums = (crc32(Path(file).read_bytes()) for file in files)
        return super()._index_key(signature, codegen), *sums

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            # The index is written first, and may now point to the code of an older source.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def _called_by(function: Any) -> set[Any]:
    """A kernel's Python function, and those of all the kernels that it leads to."""
    found, unread = {function}, [function]
    while unread:
        caller = unread.pop()
        named = map(caller.__globals__.get, caller.__code__.co_names)
        called = set(filter(isfunction, (getattr(one, "py_func", one) for one in named))) - found
        found |= called
        unread += called
    return found


def kernel(function: Function, **options: object) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Numba keeps it beside the source or, in a read-only install, in the user's cache folder.
    """
    # No kernel is called through a C pointer, and that wrapper takes a tenth of the compiling.
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # neither place can be written, so every process compiles
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """Compile a `kernel` that is inlined wherever another kernel calls it."""
    return kernel(function, forceinline=True)


def inner_kernel(function: Function) -> Function:
    """A `bare_kernel` that compiles sooner, for other kernels to call. Python runs it as it is."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True)(function))


@intrinsic  # type: ignore[untyped-decorator]
def borrowed(typing_context: Any, array: Any) -> Any:
    """Inside a kernel, view an array without counting references to it.

    Counting otherwise takes over half the time of small kernels that pass arrays to each other.
    The view does not keep the array alive: borrow only the kernel's arguments, and never return it.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo, view.parent = view.meminfo.type(None), view.parent.type(None)
        return view._getvalue()

    return array(array), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Inside a kernel, start to load an item of a flat array. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        item = builder.bitcast(builder.gep(data, arguments[1:]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [item.type] + [cgutils.int32_t] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [item, *map(cgutils.int32_t, (0, 3, 1))])  # to read, soon, as data

    return types.void(array, types.int64), generate
