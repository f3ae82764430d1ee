"""Truncated SVD by subspace iteration (Halko, Martinsson and Tropp 2011).

A basis of context space is multiplied by WᵀW and made orthonormal, round after round. W is only
ever read in runs of rows, and each few basis vectors are multiplied on their own. A basis holds
one vector a row.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from vectors.weighting.weighter import Weighted

# A matrix with no more rows or columns than this is decomposed exactly.
EXACT_SIZE = 1024
_NOISE_FLOOR = 1e-5


def basis_size(dim: int, rows: int, columns: int) -> int:
    """Spare vectors make the wanted ones settle sooner."""
    full = min(rows, columns)
    return full if full <= EXACT_SIZE else min(full, dim + max(dim // 4, 32))


def first_basis(start: int, stop: int, width: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 2, start]).standard_normal((stop - start, width), "f4")


def gram_times(runs: Iterable["Weighted"], basis: np.ndarray) -> np.ndarray:
    """`basis @ WᵀW`, where W is the runs of rows."""
    from vectors.projection.kernels import add_rows_times, add_transposed_times, aligned_tile

    tile = aligned_tile(basis.T)
    total = aligned_tile(np.broadcast_to(0, tile.shape))
    for cells, row_terms, column_terms in runs:
        arrays = (cells.indptr, cells.indices, cells.data)
        image = np.zeros((cells.shape[0], len(basis)), np.float32)
        add_rows_times(*arrays, tile, image, 0)
        if len(column_terms):
            image -= row_terms @ (column_terms @ tile)
            total -= column_terms.T @ (row_terms.T @ image)
        add_transposed_times(*arrays, image, total)
    return total.T


def orthonormalised(vectors: np.ndarray) -> np.ndarray:
    """Overwrites its argument."""
    from scipy.linalg import qr

    return qr(vectors.T, overwrite_a=True, mode="economic", check_finite=False)[0].T


def projection_matrix(
    basis: np.ndarray, image: np.ndarray, dim: int, singular_power: float
) -> tuple[np.ndarray, np.ndarray]:
    """V·Σ^(power − 1), which takes a row of W to its row of U·Σ^power; and the singular values.

    `image` is `basis @ WᵀW`. Dimensions past the rank of W are zero.
    """
    small = np.zeros((len(basis), len(basis)))
    for start in range(0, basis.shape[1], 4096):
        columns = slice(start, start + 4096)
        small += basis[:, columns].astype(float) @ image[:, columns].T
    squares, rotation = np.linalg.eigh((small + small.T) / 2)
    values = np.sqrt(squares[::-1].clip(min=0))[:dim]
    values = values[values > _NOISE_FLOOR * values[0]]
    scaled = np.zeros((len(basis), dim), np.float32)
    scaled[:, : len(values)] = rotation[:, ::-1][:, : len(values)] * values ** (singular_power - 1)
    matrix = basis.T @ scaled
    # A singular vector's sign is arbitrary: make its largest entry positive.
    matrix *= np.where(matrix.max(axis=0) >= -matrix.min(axis=0), 1, -1)
    return matrix, values
