"""Weighted rows times a dense matrix, by whichever way is fastest for them."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from vectors.weighting.weighter import Weighted

_TILE = 128
# Above this share of filled cells, BLAS on the dense rows beats the sparse kernel.
_DENSE_SHARE = 0.4
_DENSE_CELLS = 1 << 22
# Below so many multiplications, scipy has finished before numba has loaded.
_LITTLE_WORK = 1 << 29


def stacked(parts: Iterable[Weighted]) -> Weighted:
    """One or more runs of rows as one, in single precision."""
    parts = [part._replace(cells=part.cells.astype(np.float32)) for part in parts]
    cells = sparse.vstack([part.cells for part in parts], format="csr")
    return Weighted(cells, np.vstack([part.row_terms for part in parts]), parts[0].column_terms)


def project(rows: Weighted, matrix: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """`rows @ matrix`, where `offsets` is `rows.column_terms @ matrix`."""
    cells = rows.cells.astype(np.float32, copy=False)
    if cells.nnz * matrix.shape[1] < _LITTLE_WORK:
        product = cells @ matrix
    elif cells.nnz > _DENSE_SHARE * cells.shape[0] * cells.shape[1]:
        product = _by_blas(cells, matrix)
    else:
        product = _by_tiles(cells, matrix)
    for terms, offset in zip(rows.row_terms.T.astype(np.float32), offsets, strict=True):
        for start in range(0, len(product), _TILE):
            product[start : start + _TILE] -= np.outer(terms[start : start + _TILE], offset)
    return product


def _by_blas(cells: sparse.csr_array, matrix: np.ndarray) -> np.ndarray:
    product = np.empty((cells.shape[0], matrix.shape[1]), np.float32)
    step = max(_DENSE_CELLS // cells.shape[1], 64)
    for start in range(0, len(product), step):
        np.matmul(cells[start : start + step].toarray(), matrix, out=product[start : start + step])
    return product


def _by_tiles(cells: sparse.csr_array, matrix: np.ndarray) -> np.ndarray:
    from vectors.projection.kernels import rows_times_tile

    product = np.empty((cells.shape[0], matrix.shape[1]), np.float32)
    for start in range(0, matrix.shape[1], _TILE):
        tile = matrix[:, start : start + _TILE].copy()
        part = np.empty((len(product), tile.shape[1]), np.float32)
        rows_times_tile(cells.indptr, cells.indices, cells.data, tile, part)
        product[:, start : start + _TILE] = part
    return product
