"""Sparse rows times a narrow dense tile, which stays in the cache."""

import numpy as np

from corpora.jit import kernel


@kernel(fastmath=True)
def rows_times_tile(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> None:
    """out = rows @ tile. Eight cells are taken at once, so the sums are stored less often."""
    width = tile.shape[1]
    sums = np.empty(width, np.float32)
    for row in range(len(indptr) - 1):
        sums[:] = 0
        start, stop = indptr[row], indptr[row + 1]
        grouped = stop - (stop - start) % 8
        for first in range(start, grouped, 8):
            for column in range(width):
                total = sums[column]
                for step in range(8):
                    cell = np.uint64(first + step)
                    total += data[cell] * tile[np.uint32(indices[cell]), column]
                sums[column] = total
        for cell in range(grouped, stop):
            for column in range(width):
                sums[column] += data[cell] * tile[indices[cell], column]
        for column in range(width):
            out[row, column] = sums[column]


@kernel(fastmath=True)
def add_transposed_times(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """out += rows.T @ dense."""
    for row in range(len(indptr) - 1):
        source = dense[row].copy()
        for cell in range(indptr[row], indptr[row + 1]):
            value, target = data[cell], np.uint32(indices[cell])
            for column in range(len(source)):
                out[target, column] += value * source[column]
