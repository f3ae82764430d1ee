"""Matrices that are stored in blocks of rows, one block a work unit."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpora.store.arrays import LazyArray, StageFiles, are_below, are_offsets, save_arrays
from corpora.store.layout import unit_name

if TYPE_CHECKING:
    from scipy import sparse

# So few cells stay in the processor's cache while they are weighted.
SLAB_CELLS = 1 << 18
# A mapped file stays open, and macOS allows a process 256.
_MOST_KEPT_MAPS = 40
# Far past any product of two rows of raw counts.
_WILD = 1e30


def split_rows(shares: np.ndarray) -> np.ndarray:
    """Bounds of runs of rows whose shares sum to about 1 at most."""
    ends = np.cumsum(shares, dtype=float)
    total = ends[-1] if len(ends) else 0.0
    cuts = ends.searchsorted(np.linspace(0, total, int(np.ceil(total)) + 1)[1:-1], side="right")
    return np.unique(np.concatenate([[0], cuts, [len(shares)]]))


class CountRows(NamedTuple):
    """Compressed sparse rows, with sorted columns."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    def save(self, folder: Path, width: int) -> None:
        """In the narrowest types that hold the values."""
        largest = int(self.data.max(initial=0))
        save_arrays(
            folder,
            indptr=self.indptr,
            indices=self.indices.astype(np.uint16 if width <= 1 << 16 else np.int32, copy=False),
            data=self.data.astype(np.min_scalar_type(largest) if largest < 1 << 32 else np.int64),
        )

    def between(self, start: int, stop: int) -> "CountRows":
        cells = slice(self.indptr[start], self.indptr[stop])
        indptr = self.indptr[start : stop + 1] - cells.start
        return CountRows(indptr, self.indices[cells], self.data[cells])

    def picked(self, rows: np.ndarray) -> "CountRows":
        sizes = self.indptr[rows + 1] - self.indptr[rows]
        indptr = np.append(0, np.cumsum(sizes))
        cells = np.arange(indptr[-1]) + np.repeat(self.indptr[rows] - indptr[:-1], sizes)
        return CountRows(indptr, self.indices[cells], self.data[cells].astype(np.int64))

    def as_scipy(self, width: int) -> "sparse.csr_array":
        from scipy import sparse

        arrays = (
            self.data,
            self.indices.astype(np.int32, copy=False),
            self.indptr.astype(np.int32),
        )
        return sparse.csr_array(arrays, shape=(len(self.indptr) - 1, width))


class _Blocks:
    """A stage's step `plan` holds the bounds of the blocks, and its step `rows` the blocks."""

    def __init__(self, files: StageFiles, height: int, width: int) -> None:
        self._files, self._height, self.width = files, height, width

    @cached_property
    def bounds(self) -> np.ndarray:
        bounds = self._files.array("plan", "bounds", holds=lambda b: are_offsets(b, self._height))
        return bounds.astype(np.int64)

    def __len__(self) -> int:
        return self._height

    @property
    def block_count(self) -> int:
        return len(self.bounds) - 1

    def _size(self, block: int) -> int:
        return int(self.bounds[block + 1] - self.bounds[block])

    def _by_block(self, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each block that holds some of the rows, their places in `rows`, and in the block."""
        blocks = self.bounds.searchsorted(rows, side="right") - 1
        for block in np.flatnonzero(np.bincount(blocks)).tolist():
            places = np.flatnonzero(blocks == block)
            yield block, places, rows[places] - self.bounds[block]


class CountMatrix(_Blocks):
    def _indptr(self, block: int) -> np.ndarray:
        shape = (self._size(block) + 1,)
        return self._files.array(unit_name("rows", block), "indptr", shape, np.int64, are_offsets)

    def _block(self, block: int) -> CountRows:
        indptr, unit = self._indptr(block), unit_name("rows", block)
        cells = (self._files.array(unit, name, (indptr[-1],)) for name in ("indices", "data"))
        return CountRows(indptr, *cells)

    def _as_scipy(self, rows: CountRows, block: int) -> "sparse.csr_array":
        if not are_below(rows.indices, self.width):
            raise self._files.damage(unit_name("rows", block), "indices")
        return rows.as_scipy(self.width)

    def row_sizes(self) -> np.ndarray:
        sizes = [np.diff(self._indptr(block)) for block in range(self.block_count)]
        return np.concatenate([np.zeros(0, np.int64), *sizes])

    def slabs(self, start: int, stop: int) -> Iterator["sparse.csr_array"]:
        """A range of rows, a few at a time, in the narrow types in which they are stored."""
        for block, (first, end) in enumerate(pairwise(self.bounds.tolist())):
            if max(start, first) < min(stop, end):
                rows = self._block(block).between(max(start, first) - first, min(stop, end) - first)
                for bounds in pairwise(split_rows(np.diff(rows.indptr) / SLAB_CELLS)):
                    yield self._as_scipy(rows.between(*bounds), block)

    def take(self, rows: np.ndarray) -> "sparse.csr_array":
        from scipy import sparse

        parts, order = [sparse.csr_array((0, self.width), dtype=np.int64)], [rows[:0]]
        for block, places, local in self._by_block(rows):
            parts.append(self._as_scipy(self._block(block).picked(local), block))
            order.append(places)
        if len(parts) <= 2:
            return parts[-1]
        return sparse.vstack(parts, format="csr")[np.concatenate(order).argsort()]


class DenseMatrix(_Blocks):
    """Each block holds `vectors` and their `norms`, or the norms alone."""

    def __init__(self, files: StageFiles, height: int, width: int) -> None:
        super().__init__(files, height, width)
        self._maps: dict[int, LazyArray] = {}

    def _block(self, block: int) -> LazyArray:
        vectors = self._maps.get(block)
        if vectors is None:
            unit, shape = unit_name("rows", block), (self._size(block), self.width)
            vectors = self._files.lazy(unit, "vectors", shape, np.float32)
            if len(self._maps) < _MOST_KEPT_MAPS:
                self._maps[block] = vectors
        return vectors

    @cached_property
    def norms(self) -> np.ndarray:
        norms = [
            self._files.array(
                unit_name("rows", block), "norms", (self._size(block),), np.floating
            ).copy()
            for block in range(self.block_count)
        ]
        return np.concatenate([np.zeros(0, np.float32), *norms])

    def take(self, rows: np.ndarray) -> np.ndarray:
        taken = np.empty((len(rows), self.width), np.float32)
        for block, places, local in self._by_block(rows):
            taken[places] = self._sane(self._block(block)[local], block)
        return taken

    def dots(self, query: np.ndarray) -> np.ndarray:
        query = query.astype(np.float32)
        with np.errstate(all="ignore"):
            dots = [self._block(block)[:] @ query for block in range(self.block_count)]
        return np.concatenate([query[:0], *(self._sane(d, at) for at, d in enumerate(dots))])

    def _sane(self, values: np.ndarray, block: int) -> np.ndarray:
        """A checksum finds damage, but a forged value must go no further either."""
        if not (values.min(initial=0) > -_WILD and values.max(initial=0) < _WILD):
            raise self._files.damage(unit_name("rows", block), "vectors")
        return values
