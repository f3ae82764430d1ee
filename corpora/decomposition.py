"""The dense steps of a truncated SVD by subspace iteration (Halko, Martinsson and Tropp 2011).

A basis is multiplied by WᵀW and made orthonormal, round after round. It holds one vector a row.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from corpora.workers import in_order

_ROWS_AT_ONCE = 128
_COLUMNS_AT_ONCE = 4096
_NOISE_FLOOR = 1e-5
# Cholesky's error is its square times 10⁻¹⁶.
_WORST_CONDITION = 1e4


def first_basis(start: int, stop: int, width: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 2, start]).standard_normal((stop - start, width), "f4")


def orthonormalised(vectors: np.ndarray, threads: int = 1) -> np.ndarray:
    """Overwrites its argument. Threads share Cholesky's way; nearly dependent vectors need QR."""
    from scipy.linalg import lapack, qr

    gram = _products(vectors, vectors, threads)
    lower, failed = lapack.dpotrf(gram, lower=True)
    inverse, _ = lapack.dtrtri(lower, lower=True)
    if failed or not np.linalg.norm(inverse * np.sqrt(gram.diagonal())) < _WORST_CONDITION:
        return qr(vectors.T, overwrite_a=True, mode="economic", check_finite=False)[0].T

    def multiply(columns: slice) -> None:
        part = vectors[:, columns].astype(float)
        for start in range(0, len(part), _ROWS_AT_ONCE):
            stop = start + _ROWS_AT_ONCE
            vectors[start:stop, columns] = inverse[start:stop, :stop] @ part[:stop]

    list(_by_columns(multiply, vectors.shape[1], threads))
    return vectors


def _products(first: np.ndarray, second: np.ndarray, threads: int) -> np.ndarray:
    """`first @ second.T`, in double precision."""

    def multiply(columns: slice) -> np.ndarray:
        part = first[:, columns].astype(float)
        return part @ (part if second is first else second[:, columns]).T

    zeros = np.zeros((len(first), len(second)))
    return sum(_by_columns(multiply, first.shape[1], threads), zeros)


def _by_columns(work: Callable[[slice], Any], width: int, threads: int) -> Iterator[Any]:
    """The same parts in the same order, so that the number of threads changes no result."""
    parts = [slice(at, at + _COLUMNS_AT_ONCE) for at in range(0, width, _COLUMNS_AT_ONCE)]
    return in_order(work, parts, threads)


def projection_matrix(
    basis: np.ndarray, image: np.ndarray, dim: int, singular_power: float, threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """V·Σ^(power − 1), which takes a row of W to its row of U·Σ^power; and the singular values.

    `image` is `basis @ WᵀW`. Dimensions past the rank of W are zero.
    """
    small = _products(basis, image, threads)
    squares, rotation = np.linalg.eigh((small + small.T) / 2)
    values = np.sqrt(squares[::-1].clip(min=0))[:dim]
    values = values[values > _NOISE_FLOOR * values[0]]
    scaled = np.zeros((len(basis), dim), np.float32)
    scaled[:, : len(values)] = rotation[:, ::-1][:, : len(values)] * values ** (singular_power - 1)
    matrix = basis.T @ scaled
    # A singular vector's sign is arbitrary: make its largest entry positive.
    matrix *= np.where(matrix.max(axis=0) >= -matrix.min(axis=0), 1, -1)
    return matrix, values
