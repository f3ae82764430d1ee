"""Weighted rows times a dense matrix.

The first columns are the most frequent contexts, so they are nearly full: BLAS multiplies those as
a dense block, and a sparse kernel the rest.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from vectors.weighting.weighter import Weighted

_TILE = 128
# BLAS does about four multiplications in the time that the sparse kernel takes for one.
_DENSE_SHARE = 0.25
_DENSE_CELLS = 1 << 23
# Below so many multiplications, scipy has finished before numba has loaded.
_LITTLE_WORK = 1 << 29


def stacked(parts: Iterable[Weighted]) -> Weighted:
    """One or more runs of rows as one, in single precision."""
    parts = [part._replace(cells=_single(part.cells)) for part in parts]
    cells = sparse.vstack([part.cells for part in parts], format="csr")
    return Weighted(cells, np.vstack([part.row_terms for part in parts]), parts[0].column_terms)


def project(rows: Weighted, matrix: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """`rows @ matrix`, where `offsets` is `rows.column_terms @ matrix`."""
    cells = _single(rows.cells)
    if cells.nnz * matrix.shape[1] < _LITTLE_WORK:
        product = cells @ matrix
    else:
        filled = np.bincount(cells.indices, minlength=cells.shape[1])
        cut = int(np.append(0, np.cumsum(filled - _DENSE_SHARE * cells.shape[0])).argmax())
        product = _dense_product(cells, matrix[:cut])
        _add_sparse_product(cells[:, cut:], matrix[cut:], product)
    for terms, offset in zip(rows.row_terms.T.astype(np.float32), offsets, strict=True):
        for start in range(0, len(product), _TILE):
            product[start : start + _TILE] -= np.outer(terms[start : start + _TILE], offset)
    return product


def _single(cells: sparse.csr_array) -> sparse.csr_array:
    data = cells.data.astype(np.float32, copy=False)
    return sparse.csr_array((data, cells.indices, cells.indptr), shape=cells.shape)


def _dense_product(cells: sparse.csr_array, matrix: np.ndarray) -> np.ndarray:
    """The product of as many of the first columns as `matrix` has rows."""
    product = np.empty((cells.shape[0], matrix.shape[1]), np.float32)
    step = max(_DENSE_CELLS // max(len(matrix), 1), 1)
    for start in range(0, len(product), step):
        rows = slice(start, start + step)
        np.matmul(cells[rows, : len(matrix)].toarray(), matrix, out=product[rows])
    return product


def _add_sparse_product(cells: sparse.csr_array, matrix: np.ndarray, product: np.ndarray) -> None:
    from vectors.projection.kernels import add_rows_times, aligned_tile

    for start in range(0, matrix.shape[1], _TILE):
        tile = aligned_tile(matrix[:, start : start + _TILE])
        add_rows_times(cells.indptr, cells.indices, cells.data, tile, product, start)
