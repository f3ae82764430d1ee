"""Sparse rows times a narrow dense tile, which stays in the cache.

The rows are in CSR form: `indptr` is (rows + 1,), and `indices` and `data` are (cells,).
"""

import numpy as np

from corpora.jit import kernel

_CACHE_LINE = 64


def aligned_tile(values: np.ndarray) -> np.ndarray:
    """A single-precision copy that starts a cache line, so that no vector load straddles two."""
    spare = np.empty(values.size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    tile = spare[start : start + values.size].reshape(values.shape)
    tile[:] = values
    return tile


@kernel(fastmath=True)
def add_rows_times(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    tile: np.ndarray,
    out: np.ndarray,
    first_column: int,
) -> None:
    """Add rows @ `tile` (columns, width) to `out` (rows, dim), from `first_column` on."""
    width = tile.shape[1]
    sums = np.empty(width, np.float32)
    for row in range(len(indptr) - 1):
        sums[:] = 0
        start, stop = indptr[row], indptr[row + 1]
        grouped = stop - (stop - start) % 4
        # Four cells at once, so that the sums are stored less often.
        for cell in range(start, grouped, 4):
            a, b, c, d = data[cell], data[cell + 1], data[cell + 2], data[cell + 3]
            i, j = np.uint32(indices[cell]), np.uint32(indices[cell + 1])
            k, m = np.uint32(indices[cell + 2]), np.uint32(indices[cell + 3])
            for at in range(width):
                sums[at] += a * tile[i, at] + b * tile[j, at] + c * tile[k, at] + d * tile[m, at]
        for cell in range(grouped, stop):
            a, i = data[cell], np.uint32(indices[cell])
            for at in range(width):
                sums[at] += a * tile[i, at]
        target = out[row, first_column:]
        for at in range(width):
            target[at] += sums[at]


@kernel(fastmath=True)
def add_transposed_times(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """Add rows.T @ `dense` (rows, width) to `out` (columns, width)."""
    for row in range(len(indptr) - 1):
        source = dense[row].copy()
        for cell in range(indptr[row], indptr[row + 1]):
            value, target = data[cell], np.uint32(indices[cell])
            for at in range(len(source)):
                out[target, at] += value * source[at]
