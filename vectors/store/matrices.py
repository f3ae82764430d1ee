"""Matrices that are stored in blocks of rows, one block a work unit."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vectors.store.layout import map_array, save_arrays, unit_folder

if TYPE_CHECKING:
    from scipy import sparse

# So few cells stay in the processor's cache while they are weighted.
SLAB_CELLS = 1 << 18
# A mapped file stays open, and macOS allows a process 256.
_MOST_KEPT_MAPS = 40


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

    def __init__(self, stage_folder: Path) -> None:
        self._folder = stage_folder

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.array(map_array(unit_folder(self._folder, "plan"), "bounds"))

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @property
    def block_count(self) -> int:
        return len(self.bounds) - 1

    def _map(self, block: int, name: str) -> np.ndarray:
        return map_array(unit_folder(self._folder, "rows", block), name)

    def _by_block(self, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each block that holds some of the rows, their places in `rows`, and in the block."""
        blocks = self.bounds.searchsorted(rows, side="right") - 1
        for block in np.flatnonzero(np.bincount(blocks)).tolist():
            places = np.flatnonzero(blocks == block)
            yield block, places, rows[places] - self.bounds[block]


class CountMatrix(_Blocks):
    def __init__(self, stage_folder: Path, width: int) -> None:
        super().__init__(stage_folder)
        self.width = width

    def _block(self, block: int) -> CountRows:
        return CountRows(*(self._map(block, name) for name in CountRows._fields))

    def row_sizes(self) -> np.ndarray:
        sizes = [np.diff(self._map(block, "indptr")) for block in range(self.block_count)]
        return np.concatenate([np.zeros(0, np.int64), *sizes])

    def slabs(self, start: int, stop: int) -> Iterator["sparse.csr_array"]:
        """A range of rows, a few at a time, in the narrow types in which they are stored."""
        for block, (first, end) in enumerate(pairwise(self.bounds.tolist())):
            if max(start, first) < min(stop, end):
                rows = self._block(block).between(max(start, first) - first, min(stop, end) - first)
                for bounds in pairwise(split_rows(np.diff(rows.indptr) / SLAB_CELLS)):
                    yield rows.between(*bounds).as_scipy(self.width)

    def take(self, rows: np.ndarray) -> "sparse.csr_array":
        from scipy import sparse

        parts, order = [sparse.csr_array((0, self.width), dtype=np.int64)], [rows[:0]]
        for block, places, local in self._by_block(rows):
            parts.append(self._block(block).picked(local).as_scipy(self.width))
            order.append(places)
        if len(parts) <= 2:
            return parts[-1]
        return sparse.vstack(parts, format="csr")[np.concatenate(order).argsort()]


class DenseMatrix(_Blocks):
    """Each block holds `vectors` and their `norms`, or the norms alone."""

    def __init__(self, stage_folder: Path, width: int) -> None:
        super().__init__(stage_folder)
        self.width = width
        self._maps: dict[int, np.ndarray] = {}

    def _block(self, block: int) -> np.ndarray:
        vectors = self._maps.get(block)
        if vectors is None:
            vectors = self._map(block, "vectors")
            if len(self._maps) < _MOST_KEPT_MAPS:
                self._maps[block] = vectors
        return vectors

    @cached_property
    def norms(self) -> np.ndarray:
        norms = [np.array(self._map(block, "norms")) for block in range(self.block_count)]
        return np.concatenate([np.zeros(0, np.float32), *norms])

    def take(self, rows: np.ndarray) -> np.ndarray:
        taken = np.empty((len(rows), self.width), np.float32)
        for block, places, local in self._by_block(rows):
            taken[places] = self._block(block)[local]
        return taken

    def dots(self, query: np.ndarray) -> np.ndarray:
        query = query.astype(np.float32)
        dots = [self._block(block) @ query for block in range(self.block_count)]
        return np.concatenate([query[:0], *dots])
