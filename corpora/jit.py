"""What compiled loops are written with."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from xxhash import xxh32_hexdigest


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with numba, free of the GIL, and keep the machine code between runs.

    Use it bare, or with numba's options: `@kernel(fastmath=True)`.
    """
    if function is None:
        return lambda decorated: kernel(decorated, **options)
    # numba notices a change only in the kernel's own file, not in the helpers and constants beside
    # it. It names its cache by this attribute.
    function.__qualname__ += f"_{_sources_hash(Path(function.__code__.co_filename).parent)}"
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # No cache folder can be written, so every process compiles for itself.
        return numba.njit(**options)(function)


def threads() -> int:
    """How many should share the kernels of one question."""
    return min(numba.config.NUMBA_NUM_THREADS, 4)  # type: ignore[attr-defined]


def awaits_compiling(function: Any) -> bool:
    """Whether no process has yet left this kernel in the cache, though one could."""
    folder = function.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{function.py_func.__qualname__}-*.nbc"))


@cache
def _sources_hash(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return xxh32_hexdigest(b"".join(map(Path.read_bytes, sources)))


def item_address(builder: Any, data: Any, item: ir.Type, index: Any) -> Any:
    """An opaque pointer to an item, whether or not numba's own pointers have types."""
    address = builder.gep(data, [index], source_etype=item)
    address.type = ir.PointerType()  # llvmlite would skip a bitcast, as the types compare equal.
    return address


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` asks the cache for an item. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = item_address(builder, data, context.get_data_type(array.dtype), arguments[1])
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, all_levels, of_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, reading, all_levels, of_data])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


prefetch: Any = intrinsic(_prefetch)
