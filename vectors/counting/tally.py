"""The second pass: add up a range of rows from the chunks' indexes.

A frequent target counts straight into a dense row, which stays in the cache while its sites are
read. A rare one only lists its contexts, to be counted at the end. So a row never takes more
memory than the smaller of the two.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from corpora.jit import kernel, prefetch
from vectors.counting.index import SPAN_BITS, ChunkIndex, Columns
from vectors.counting.streams import SENTENCE_END
from vectors.store.matrices import CountRows

# A listed context is `(weight - 1) << _COLUMN_BITS | column`.
_COLUMN_BITS = 24
_SPAN_MASK = (1 << SPAN_BITS) - 1
_SITES_AHEAD = 12
_NARROW_LIMIT = 1 << 31


def list_sizes(loads: np.ndarray, width: int) -> np.ndarray:
    """The memory that each row takes, in list entries. A dense row is worth up to two a cell."""
    return np.minimum(loads, 2 * width)


class _Bins(NamedTuple):
    """Row i is `dense[dense_row[i]]`, or if that is -1 a list that ends at `listed[cursors[i]]`."""

    dense_row: np.ndarray
    dense: np.ndarray
    cursors: np.ndarray
    listed: np.ndarray


class Tally:
    """The rows from `first_row` on, whose `loads` are summed over all that will be added."""

    def __init__(self, columns: Columns, first_row: int, loads: np.ndarray) -> None:
        self._columns, self._first_row, self._loads = columns, first_row, loads
        self._width = columns.edges[-1]
        is_dense = list_sizes(loads, self._width) < loads
        sizes = np.where(is_dense, 0, loads)
        self._list_starts = np.cumsum(sizes) - sizes
        cell = np.int32 if loads.max(initial=0) * columns.heaviest < _NARROW_LIMIT else np.int64
        self._bins = _Bins(
            np.where(is_dense, np.cumsum(is_dense) - 1, -1),
            np.zeros((is_dense.sum(), self._width), cell),
            self._list_starts.copy(),
            np.empty(sizes.sum(), np.uint32),
        )
        self._occurrences = np.zeros((len(columns.blocks), len(loads)), np.int64)

    def add(self, number: int, index: ChunkIndex) -> None:
        """Count one chunk's contexts of block `number`."""
        block, first_column = self._columns.blocks[number], self._columns.edges[number]
        start, stop = index.rows.searchsorted([self._first_row, self._first_row + len(self._loads)])
        rows, starts = index.rows[start:stop] - self._first_row, index.starts[start : stop + 1]
        self._occurrences[number, rows] += np.diff(starts)
        found = (rows, *map(_read_only, (starts, index.sites, index.contexts)))
        if not block.window:
            _add_sentences(*found, first_column, *self._bins)
            return
        weights = np.arange(block.window, 0, -1) ** int(block.distance_weights)
        right_column = first_column + len(self._columns.contexts) * block.directional
        _add_windows(*found, first_column, right_column, weights, *self._bins)

    def finish(self, words: np.ndarray) -> CountRows:
        """`words` spells each row, padded with -1: an occurrence is not its own context."""
        own = np.where(words < 0, -1, self._columns.context_of.take(words, mode="clip"))
        own_columns, occurrences = [own[:, :0]], self._occurrences[0]
        for number, block in enumerate(self._columns.blocks):
            if not block.window:
                own_columns.append(np.where(own < 0, -1, own + self._columns.edges[number]))
                occurrences = self._occurrences[number]
        most = int(np.minimum(self._loads, self._width).sum())
        # One spare cell lets the kernel write before it knows whether to keep.
        rows = CountRows(
            np.zeros(len(self._loads) + 1, np.int64),
            np.empty(most + 1, np.int32),
            np.empty(most + 1, self._bins.dense.dtype),
        )
        own = np.ascontiguousarray(np.hstack(own_columns), np.int64)
        _collect(*self._bins, self._list_starts, own, occurrences, *rows)
        return CountRows(rows.indptr, rows.indices[: rows.indptr[-1]], rows.data[: rows.indptr[-1]])


def _read_only(array: np.ndarray) -> np.ndarray:
    """As a mapped array is, so that one compilation serves both."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel(inline="always")
def _span(sites: np.ndarray, number: int, contexts: np.ndarray) -> tuple[np.uint64, np.uint64]:
    """A site's start and length. Sites lie far apart, so a later one is sent for meanwhile."""
    later = sites[np.uint64(min(number + _SITES_AHEAD, len(sites) - 1))]
    prefetch(contexts, later >> SPAN_BITS)
    prefetch(contexts, (later >> SPAN_BITS) + (later & _SPAN_MASK))
    site = sites[np.uint64(number)]
    return np.uint64(site >> SPAN_BITS), np.uint64(site & _SPAN_MASK)


@kernel
def _add_sentences(
    rows: np.ndarray,
    starts: np.ndarray,
    sites: np.ndarray,
    contexts: np.ndarray,
    first_column: int,
    dense_row: np.ndarray,
    dense: np.ndarray,
    cursors: np.ndarray,
    listed: np.ndarray,
) -> None:
    # Unsigned indices spare numba its test for negative ones.
    for entry in range(len(rows)):
        row = rows[entry]
        if dense_row[row] >= 0:
            cells = dense[dense_row[row], first_column:]
            # Reading the row in order is faster than missing the cache all over it.
            for column in range(0, min(len(cells), 256 * (starts[entry + 1] - starts[entry])), 16):
                prefetch(cells, column)
            for number in range(starts[entry], starts[entry + 1]):
                start, length = _span(sites, number, contexts)
                for place in range(start, start + length):
                    cells[np.uint32(contexts[place])] += 1
        else:
            cursor = np.uint64(cursors[row])
            for number in range(starts[entry], starts[entry + 1]):
                start, length = _span(sites, number, contexts)
                for step in range(length):
                    listed[cursor + step] = first_column + contexts[start + step]
                cursor += length
            cursors[row] = cursor


@kernel
def _add_windows(
    rows: np.ndarray,
    starts: np.ndarray,
    sites: np.ndarray,
    contexts: np.ndarray,
    left_column: int,
    right_column: int,
    weights: np.ndarray,
    dense_row: np.ndarray,
    dense: np.ndarray,
    cursors: np.ndarray,
    listed: np.ndarray,
) -> None:
    for entry in range(len(rows)):
        row = rows[entry]
        cells, cursor = dense_row[row], cursors[row]
        for number in range(starts[entry], starts[entry + 1]):
            span = _span(sites, number, contexts)
            start, stop = np.int64(span[0]), np.int64(span[0] + span[1])
            # Left of the stream's start, index -1 finds the last sentence's end.
            for place, step, first_column in (
                (start - 1, -1, left_column),
                (stop, 1, right_column),
            ):
                for distance in range(len(weights)):
                    context = contexts[place + step * distance]
                    if context == SENTENCE_END:
                        break
                    if context >= 0 and cells >= 0:
                        dense[cells, first_column + context] += weights[distance]
                    elif context >= 0:
                        listed[cursor] = weights[distance] - 1 << _COLUMN_BITS | (
                            first_column + context
                        )
                        cursor += 1
        cursors[row] = cursor


@kernel
def _collect(
    dense_row: np.ndarray,
    dense: np.ndarray,
    cursors: np.ndarray,
    listed: np.ndarray,
    list_starts: np.ndarray,
    own_columns: np.ndarray,
    occurrences: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    scratch = np.zeros(dense.shape[1], dense.dtype)
    touched = np.zeros(dense.shape[1] // 64 + 1, np.uint64)
    for row in range(len(dense_row)):
        cells = dense[dense_row[row]] if dense_row[row] >= 0 else scratch
        for column in own_columns[row]:
            if column >= 0:
                cells[column] -= occurrences[row]
        if dense_row[row] >= 0:
            indptr[row + 1] = _take_all(cells, indices, data, indptr[row])
        else:
            _count_list(listed[list_starts[row] : cursors[row]], cells, touched)
            indptr[row + 1] = _take_touched(cells, touched, indices, data, indptr[row])


@kernel
def _count_list(entries: np.ndarray, cells: np.ndarray, touched: np.ndarray) -> None:
    for entry in entries:
        column = np.uint64(entry & (1 << _COLUMN_BITS) - 1)
        cells[column] += np.int64(entry >> _COLUMN_BITS) + 1
        touched[column >> np.uint64(6)] |= np.uint64(1) << (column & np.uint64(63))


@kernel
def _take_all(cells: np.ndarray, indices: np.ndarray, data: np.ndarray, size: int) -> int:
    for column in range(len(cells)):
        indices[np.uint64(size)], data[np.uint64(size)] = column, cells[column]
        size += cells[column] != 0
    return size


@kernel
def _take_touched(
    cells: np.ndarray, touched: np.ndarray, indices: np.ndarray, data: np.ndarray, size: int
) -> int:
    """Move the touched cells out in order, and leave both arrays clear for the next row."""
    for word in range(len(touched)):
        bits = touched[word]
        while bits:
            column = np.uint64(64 * word) + trailing_zeros(bits)  # type: ignore[call-arg]
            indices[np.uint64(size)], data[np.uint64(size)] = column, cells[column]
            size += cells[column] != 0
            cells[column] = 0
            bits &= bits - np.uint64(1)
        touched[word] = 0
    return size
