"""The decorator for compiled loops."""

from collections.abc import Callable
from typing import Any

import numba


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
