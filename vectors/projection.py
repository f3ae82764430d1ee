"""From weighted rows to dense vectors. Random indexing and SVD differ only in the matrix.

For the SVD, W is only ever read in runs of rows, and each few basis vectors are multiplied on
their own.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from xxhash import xxh3_128_intdigest

from corpora.workers import in_order
from vectors.weighting import Weighted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROWS_AT_ONCE = 128
# BLAS does about three multiplications in the time that the sparse kernel takes for one.
_DENSE_SHARE = 0.35
_DENSE_CELLS = 1 << 23

# A matrix with no more rows or columns than this is decomposed exactly.
EXACT_SIZE = 1024
# With fewer, the axes of a narrow space owe much to the random start, and so move after an `add`.
_LEAST_SPARE = 100


def stacked(parts: Iterable[Weighted]) -> Weighted:
    """One or more runs of rows as one, in single precision."""
    from scipy.sparse import vstack

    parts = [part._replace(cells=_single(part.cells)) for part in parts]
    cells = vstack([part.cells for part in parts], format="csr")
    return Weighted(cells, np.vstack([part.row_terms for part in parts]), parts[0].column_terms)


def project(
    rows: Weighted, matrix: np.ndarray, offsets: np.ndarray, little_work: int = 1 << 29
) -> np.ndarray:
    """`rows @ matrix`, where `offsets` is `rows.column_terms @ matrix`.

    The first columns are the most frequent contexts, so they are nearly full: BLAS multiplies those
    as a dense block, and a sparse kernel the rest. Below `little_work` multiplications, scipy has
    finished before numba has loaded.
    """
    cells = _single(rows.cells)
    if cells.nnz * matrix.shape[1] < little_work:
        product = cells @ matrix
    else:
        from vectors.sparse_products import LANES, add_rows_times, aligned_tile, in_panels

        cut = _dense_columns(cells)
        product = _dense_product(cells, matrix[:cut])
        rest = in_panels(cells, cut)
        for start in range(0, matrix.shape[1], LANES):
            part = product[:, start : start + LANES]
            sums = aligned_tile(part)
            add_rows_times(*rest, aligned_tile(matrix[cut:, start : start + LANES]), sums)
            part[:] = sums[:, : part.shape[1]]
    for terms, offset in zip(rows.row_terms.T.astype(np.float32), offsets, strict=True):
        for start in range(0, len(product), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            product[some] -= np.outer(terms[some], offset)
    return product


def compilations() -> list[Callable[[], object]]:
    """A call that compiles what `project` needs, unless that is done."""
    from corpora.jit import awaits_compiling
    from vectors.sparse_products import add_rows_times

    return [_project_one_cell] if awaits_compiling(add_rows_times) else []


def _project_one_cell() -> None:
    from scipy.sparse import csr_array

    cell = np.ones((1, 1), np.float32)
    project(Weighted(csr_array(cell), cell, cell), cell, cell, little_work=0)


def _dense_columns(cells: "csr_array") -> int:
    filled = np.bincount(cells.indices, minlength=cells.shape[1])
    return int(np.append(0, np.cumsum(filled - _DENSE_SHARE * cells.shape[0])).argmax())


def row_work(cells: np.ndarray, width: int) -> np.ndarray:
    """What it costs to project rows with so many cells. One that is full enough goes to BLAS."""
    return np.minimum(cells, int(_DENSE_SHARE * width) + cells // 8)


def _single(cells: "csr_array") -> "csr_array":
    data = cells.data.astype(np.float32, copy=False)
    return type(cells)((data, cells.indices, cells.indptr), shape=cells.shape)


def _dense_product(cells: "csr_array", matrix: np.ndarray) -> np.ndarray:
    """The product of as many of the first columns as `matrix` has rows."""
    product = np.empty((cells.shape[0], matrix.shape[1]), np.float32)
    step = max(_DENSE_CELLS // max(len(matrix), 1), 1)
    for start in range(0, len(product), step):
        rows = slice(start, start + step)
        np.matmul(cells[rows, : len(matrix)].toarray(), matrix, out=product[rows])
    return product


def random_matrix(contexts: Sequence[str], dim: int, seed: int, threads: int = 1) -> np.ndarray:
    """Entries from N(0, 1/dim), so that a projected row keeps its length on average.

    A context's row follows from its name, so any two builds have the same coordinates. The matrix
    is stored, as the permutation is, since NumPy does not promise stable streams.
    """
    matrix = np.empty((len(contexts), dim), np.float32)

    def fill(rows: slice) -> None:
        for row, name in zip(matrix[rows], contexts[rows], strict=True):
            drawn = np.random.default_rng([seed, 0, xxh3_128_intdigest(name.encode())])
            drawn.standard_normal(dtype=np.float32, out=row)
        matrix[rows] *= dim**-0.5

    runs = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(matrix), _ROWS_AT_ONCE))
    list(in_order(fill, runs, threads))
    return matrix


def random_permutation(dim: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 1]).permutation(dim)


def basis_size(dim: int, rows: int, columns: int) -> int:
    """Spare vectors make the wanted ones settle sooner."""
    full = min(rows, columns)
    return full if full <= EXACT_SIZE else min(full, dim + max(dim // 4, _LEAST_SPARE))


class SplitRows(NamedTuple):
    """A run of weighted rows, ready for many products: dense first columns, then sparse panels."""

    head: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    terms: np.ndarray

    @classmethod
    def of(cls, rows: Weighted) -> "SplitRows":
        from vectors.sparse_products import in_panels

        cut = _dense_columns(cells := _single(rows.cells))
        indptr, indices, data = in_panels(cells, cut)
        return cls(cells[:, :cut].toarray(), indptr, indices, data, rows.row_terms)


def gram_times(
    runs: Iterable[SplitRows], column_terms: np.ndarray, basis: np.ndarray
) -> np.ndarray:
    """`basis @ WᵀW`, where W is the runs of rows, for up to `LANES` vectors."""
    from vectors.sparse_products import add_rows_times, add_transposed_times, aligned_tile

    tile = aligned_tile(basis.T)
    total = aligned_tile(np.broadcast_to(0, tile.shape))
    for head, indptr, indices, data, row_terms in runs:
        cut = head.shape[1]
        image = head @ tile[:cut]
        add_rows_times(indptr, indices, data, tile[cut:], image)
        if len(column_terms):
            image -= row_terms @ (column_terms @ tile)
            total -= column_terms.T @ (row_terms.T @ image)
        total[:cut] += head.T @ image
        add_transposed_times(indptr, indices, data, image, total[cut:])
    return total.T[: len(basis)]
