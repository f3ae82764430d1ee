"""What compiled loops are written with."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with numba, free of the GIL, and keep the machine code between runs.

    Use it bare, or with numba's options: `@kernel(fastmath=True)`. numba notices an edit only in
    the kernel's own file.
    """
    if function is None:
        return lambda decorated: kernel(decorated, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # No cache folder can be written, so every process compiles for itself.
        return numba.njit(**options)(function)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` asks the cache for an item. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, all_levels, of_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, reading, all_levels, of_data])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


prefetch: Any = intrinsic(_prefetch)
