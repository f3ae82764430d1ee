"""Matrices that are stored in blocks of rows, one block a work unit."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpora.derived import remembering
from corpora.store.arrays import LazyArray, StageFiles, are_below, are_offsets, save_arrays
from corpora.store.layout import unit_name
from corpora.store.packing import Numbers, open_numbers, save_numbers
from corpora.text.packed import offsets_of

if TYPE_CHECKING:
    from scipy import sparse

# So few cells stay in the processor's cache while they are weighted.
SLAB_CELLS = 1 << 18
# A mapped file stays open, and macOS allows a process 256.
_MOST_KEPT_MAPS = 40
_FRAME_CELLS = 1 << 15
_NARROWED_FROM, _STEPS, _TOLERANCE = 256, 32767, 0.99e-5
# So few stay in the cache while they are widened.
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 1 << 17, 64
_THREADED_FROM = 1 << 23  # cells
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
        indices = self.indices.astype(np.uint16 if width <= 1 << 16 else np.uint32)
        data = self.data.astype(np.min_scalar_type(int(self.data.max(initial=0))))
        save_arrays(folder, indptr=self.indptr)
        save_numbers(folder, "indices", indices, _FRAME_CELLS, rising=True)
        save_numbers(folder, "data", data, _FRAME_CELLS, rising=False)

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
    def __init__(self, files: StageFiles, height: int, width: int) -> None:
        super().__init__(files, height, width)
        self._block = remembering(self._open, _MOST_KEPT_MAPS // 4)

    def _indptr(self, block: int) -> np.ndarray:
        shape = (self._size(block) + 1,)
        return self._files.array(unit_name("rows", block), "indptr", shape, np.int64, are_offsets)

    def _open(self, block: int, in_bulk: bool) -> tuple[np.ndarray, Numbers, Numbers]:
        indptr, unit = self._indptr(block).copy(), unit_name("rows", block)
        indices, data = (
            open_numbers(self._files, unit, name, int(indptr[-1]), np.integer, in_bulk)
            for name in ("indices", "data")
        )
        return indptr, indices, data

    def _rows(self, block: int, rows: np.ndarray, in_bulk: bool = False) -> CountRows:
        """Of rising rows. Neighbours are read in one go."""
        indptr, *cells = self._block(block, in_bulk)
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        spans = [slice(int(indptr[run[0]]), int(indptr[run[-1] + 1])) for run in runs]
        indices, data = (
            np.concatenate([each[span] for span in spans]) if spans[1:] else each[spans[0]]
            for each in cells
        )
        if not are_below(indices, self.width):
            raise self._files.damage(unit_name("rows", block), "indices")
        data = data.view(np.int64) if data.itemsize == 8 else data
        return CountRows(offsets_of(indptr[rows + 1] - indptr[rows]), indices, data)

    def row_sizes(self) -> np.ndarray:
        sizes = [np.diff(self._indptr(block)) for block in range(self.block_count)]
        return np.concatenate([np.zeros(0, np.int64), *sizes])

    def slabs(self, start: int, stop: int) -> Iterator["sparse.csr_array"]:
        """A range of rows, a few at a time, in the narrow types in which they are stored."""
        for block, (first, end) in enumerate(pairwise(self.bounds.tolist())):
            if max(start, first) < min(stop, end):
                rows = np.arange(max(start, first), min(stop, end)) - first
                sizes = np.diff(self._block(block, True)[0])[rows]
                for some in starmap(slice, pairwise(split_rows(sizes / SLAB_CELLS))):
                    yield self._rows(block, rows[some], in_bulk=True).as_scipy(self.width)

    def take(self, rows: np.ndarray) -> "sparse.csr_array":
        from scipy import sparse

        distinct, places = np.unique(rows, return_inverse=True)
        parts = [
            self._rows(block, local).as_scipy(self.width)
            for block, _, local in self._by_block(distinct)
        ] or [sparse.csr_array((0, self.width))]
        found = sparse.vstack(parts, format="csr") if parts[1:] else parts[0]
        # Copies, which the caller may change.
        found = sparse.csr_array(
            (found.data.astype(np.int64), found.indices.copy(), found.indptr), found.shape
        )
        return found if np.array_equal(distinct, rows) else found[places]


def save_vectors(folder: Path, vectors: np.ndarray, norms: np.ndarray) -> None:
    """Long rows go in 16 bits, where that keeps each value within 10⁻⁵ of its row's norm."""
    scales = np.maximum(vectors.max(axis=1), -vectors.min(axis=1)) / np.float32(_STEPS)
    if vectors.shape[1] >= _NARROWED_FROM and (scales / 2 <= _TOLERANCE * norms).all():
        narrow = np.empty(vectors.shape, np.int16)
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            narrow[some] = np.rint(vectors[some] / scales[some, None].clip(np.float32(1e-36)))
        save_arrays(folder, vectors=narrow, scales=scales, norms=norms)
    else:
        save_arrays(folder, vectors=vectors, norms=norms)


class DenseMatrix(_Blocks):
    """Each block holds `vectors` and their `norms`, or the norms alone."""

    def __init__(self, files: StageFiles, height: int, width: int) -> None:
        super().__init__(files, height, width)
        self._maps: dict[int, tuple[LazyArray, np.ndarray | None]] = {}

    def _block(self, block: int) -> tuple[LazyArray, np.ndarray | None]:
        """Its vectors and, if those are whole numbers, their scales."""
        if block in self._maps:
            return self._maps[block]
        files, unit, size, scales = self._files, unit_name("rows", block), self._size(block), None
        if files.has(f"{unit}/scales.npy"):
            scales = files.array(unit, "scales", (size,), np.float32).copy()
        kind = np.float32 if scales is None else np.int16
        found = files.lazy(unit, "vectors", (size, self.width), kind), scales
        if len(self._maps) < _MOST_KEPT_MAPS:
            self._maps[block] = found
        return found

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
            vectors, scales = self._block(block)
            own = vectors[local] if scales is None else vectors[local] * scales[local, None]
            taken[places] = self._sane(own, block)
        return taken

    def dots(self, query: np.ndarray) -> np.ndarray:
        # The last blocks have the most rows, so they go first.
        query, blocks = query.astype(np.float32), range(self.block_count)[::-1]
        is_large = self._height * self.width > _THREADED_FROM
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            dots = (pool.map if is_large else map)(partial(self._dots, query), blocks)
            return np.concatenate([query[:0], *list(dots)[::-1]])

    def _dots(self, query: np.ndarray, block: int) -> np.ndarray:
        stored, scales = self._block(block)
        vectors, step = stored[:], max(_CELLS_AT_ONCE // self.width, 1)
        with np.errstate(all="ignore"):
            if scales is None:
                return self._sane(vectors @ query, block)
            dots, wide = (
                np.empty(len(vectors), np.float32),
                np.empty((step, self.width), np.float32),
            )
            for start in range(0, len(vectors), step):
                some = wide[: len(vectors) - start]
                some[:] = vectors[start : start + step]
                np.dot(some, query, dots[start : start + step])
            return self._sane(dots * scales, block)

    def _sane(self, values: np.ndarray, block: int) -> np.ndarray:
        """A checksum finds damage, but a forged value must go no further either."""
        if not (values.min(initial=0) > -_WILD and values.max(initial=0) < _WILD):
            raise self._files.damage(unit_name("rows", block), "vectors")
        return values
