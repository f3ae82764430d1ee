"""The second pass: add up a range of rows from the chunks' indexes.

A frequent target counts straight into a dense row, which stays in the cache while its sites are
read. A rare one only lists its contexts, to be counted at the end. So a row never takes more
memory than the smaller of the two.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from corpora.jit import awaits_compiling, kernel
from corpora.store.corpus import Corpus
from corpora.store.tokens import Chunk
from corpora.text.packed import read_only
from vectors.counting import ContextBlock
from vectors.counting.contexts import COLUMN_BITS, Bins, Columns
from vectors.counting.index import ChunkIndex, index_chunk, index_occurrences
from vectors.counting.occurrences import Occurrences, count_candidates, frequent_in_share
from vectors.counting.targets import Ngrams, Targets, Words
from vectors.store.matrices import CountRows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_Counted = tuple[np.ndarray, "csr_array"]  # frequencies, and rows of counts
_SEARCH_COST = 500  # of finding a phrase in the index, in occurrences


def list_sizes(loads: np.ndarray, width: int) -> np.ndarray:
    """The memory that each row takes, in list entries. A dense row is worth up to two a cell."""
    return np.minimum(loads, 2 * width)


class Tally:
    """The rows from `first_row` on, whose `loads` are summed over all that will be added."""

    def __init__(self, columns: Columns, first_row: int, loads: np.ndarray) -> None:
        self._columns, self._first_row, self._loads = columns, first_row, loads
        self._width = columns.edges[-1]
        is_dense = list_sizes(loads, self._width) < loads
        sizes = np.where(is_dense, 0, loads)
        self._list_starts = np.cumsum(sizes) - sizes
        largest = loads.max(initial=0) * max(kind.heaviest for kind in columns.kinds)
        self._cell = np.int32 if largest < 1 << 31 else np.int64
        self._bins = (
            np.where(is_dense, np.cumsum(is_dense) - 1, -1),
            np.zeros((is_dense.sum(), self._width), self._cell),
            self._list_starts.copy(),
            np.empty(sizes.sum(), np.uint32),
        )
        self._occurrences = np.zeros((len(columns.blocks), len(loads)), np.int64)

    def add(self, number: int, index: ChunkIndex) -> None:
        """Count one chunk's contexts of block `number`."""
        kind = self._columns.kinds[number]
        start, stop = index.rows.searchsorted([self._first_row, self._first_row + len(self._loads)])
        rows, starts = index.rows[start:stop] - self._first_row, index.starts[start : stop + 1]
        self._occurrences[number, rows] += np.diff(starts)
        starts, sites, contexts = map(read_only, (starts, index.sites, index.contexts))
        kind.add((rows, starts, sites, contexts), self._columns.edges[number], self._bins)

    def finish(self, words: np.ndarray) -> CountRows:
        """`words` spells each row, padded with -1: an occurrence is not its own context."""
        columns = self._columns
        own = np.where(words < 0, -1, columns.context_of.take(words, mode="clip")).astype(np.int64)
        holding = np.flatnonzero([kind.holds_target for kind in columns.kinds])
        itself = own, np.take(columns.edges, holding), self._occurrences[holding]
        most = int(np.minimum(self._loads, self._width).sum())
        indptr = np.zeros(len(self._loads) + 1, np.int64)
        # One spare cell lets the kernel write before it knows whether to keep.
        indices, data = np.empty(most + 1, np.int32), np.empty(most + 1, self._cell)
        _collect(self._bins, self._list_starts, itself, columns.worths, (indptr, indices, data))
        return CountRows(indptr, indices[: indptr[-1]], data[: indptr[-1]])


def count_phrases(phrases: Sequence[Sequence[str]], columns: Columns) -> _Counted:
    """Both passes at once, for any phrases however rare. One that never occurs gets zeros."""
    from scipy.sparse import csr_array, vstack

    corpus, width = columns.corpus, columns.edges[-1]
    spelt = [_lemma_ids(phrase, columns) for phrase in phrases]
    words = Words(np.unique(np.array([ids[0] for ids in spelt if len(ids) == 1], np.int64)))
    ngrams = Ngrams.holding([ids for ids in spelt if len(ids) > 1])

    counts = [csr_array((size, width), dtype=np.int64) for size in (len(words), len(ngrams))]
    ngram_frequencies = np.zeros(len(ngrams), np.int64)
    for chunk in _chunks_holding(list(filter(None, spelt)), corpus):
        if len(words):
            counts[0] += _count_chunk(chunk, words, columns)[1]
        if len(ngrams):
            found, rows = _count_chunk(chunk, ngrams, columns)
            ngram_frequencies += found
            counts[1] += rows

    def row_of(ids: list[int]) -> int:
        if len(ids) == 1:
            return int(words.ids.searchsorted(ids[0]))
        row = ngrams.find(ids)
        return len(words) + (len(ngrams) if row is None else row)

    wanted = np.array([row_of(ids) for ids in spelt], np.int64)
    frequencies = np.concatenate([corpus.lexicon.lemma_counts[words.ids], ngram_frequencies, [0]])
    unseen = csr_array((1, width), dtype=np.int64)
    return frequencies[wanted], vstack([*counts, unseen], format="csr")[wanted]


def _chunks_holding(phrases: list[list[int]], corpus: Corpus) -> Iterator[Chunk]:
    """The sentences that hold any of them, by the index; or all, where that is no more work."""
    rarest = sum(int(corpus.lexicon.lemma_counts[ids].min()) + _SEARCH_COST for ids in phrases)
    if phrases and not (corpus.has_index and rarest < corpus.statistics.tokens // 16 + 10**6):
        yield from map(corpus.chunk, range(corpus.chunk_count))
    elif found := [places for ids in phrases for places in corpus.matches(ids)]:
        for sites in corpus.tokens.sites(np.sort(np.concatenate(found))):
            yield corpus.tokens.read(sites.chunk, np.unique(sites.sentences))


def _lemma_ids(phrase: Sequence[str], columns: Columns) -> list[int]:
    """Empty if the corpus lacks any of the words."""
    ids = [
        found for word in phrase if (found := columns.corpus.lexicon.lemmas.find(word)) is not None
    ]
    return ids if len(ids) == len(phrase) else []


def count_apart(
    lemmas: Sequence[int], places: np.ndarray, rows: np.ndarray, size: int, columns: Columns
) -> "csr_array":
    """The counts of one word or phrase, where the occurrence at each place has its own row."""
    from scipy.sparse import csr_array

    tokens, done = columns.corpus.tokens, 0
    counts = csr_array((size, columns.edges[-1]), dtype=np.int64)
    for number, sentences, offsets in tokens.sites(places):
        only, inverse = np.unique(sentences, return_inverse=True)
        chunk = tokens.read(number, only)
        starting_at = np.full(len(chunk.tokens), -1, np.int32)
        starting_at[chunk.sentences[inverse] + offsets] = rows[done : (done := done + len(offsets))]
        indexes = index_occurrences(chunk, [Occurrences(starting_at, len(lemmas), size)], columns)
        counts += _added_up(list(indexes), np.tile(lemmas, (size, 1)), columns)[1]
    return counts


def _count_chunk(chunk: Chunk, targets: Targets, columns: Columns) -> _Counted:
    spelt = targets.spell(np.arange(len(targets)))
    return _added_up(list(index_chunk(chunk, targets, columns)), spelt, columns)


def _added_up(indexes: list[ChunkIndex], spelt: np.ndarray, columns: Columns) -> _Counted:
    loads, frequencies = np.zeros((2, len(spelt)), np.int64)
    for index in indexes:
        loads[index.rows] += index.loads
        frequencies[index.rows] = np.diff(index.starts)
    tally = Tally(columns, 0, loads)
    for number, index in enumerate(indexes):
        tally.add(number, index)
    rows = tally.finish(spelt)
    return frequencies, rows.as_scipy(columns.edges[-1]).astype(np.int64)


def compilations() -> list[Callable[[], object]]:
    """A call that compiles the loops of mining and of sentence contexts, unless that is done."""
    return [_count_two_words] if awaits_compiling(_collect) else []


def _count_two_words() -> None:
    chunk = Chunk(np.zeros(2, np.int32), np.array([0, 2]), 0)
    ids, bigram = np.arange(1), Ngrams.holding([[0, 0]])
    columns = Columns(cast(Corpus, None), ids, [ContextBlock()], [ids])
    frequent_in_share([count_candidates(chunk.tokens, chunk.sentences, 1, bigram)], 0, 1, 1)
    _count_chunk(chunk, Words(ids), columns)


@kernel
def _collect(
    bins: Bins,
    list_starts: np.ndarray,
    itself: tuple[np.ndarray, ...],
    worths: np.ndarray,
    out: tuple[np.ndarray, ...],
) -> None:
    """Write the bins, whose lists begin at `list_starts` (rows,), as the CSR arrays `out`.

    `itself` is what to take off: each row's words as contexts or -1 (rows, words), the first
    columns of the blocks that counted them (blocks,), and how often each did (blocks, rows).
    """
    dense_row, dense, cursors, listed = bins
    own, first_columns, occurrences = itself
    indptr, indices, data = out
    scratch = np.zeros(dense.shape[1], dense.dtype)
    touched = np.zeros(dense.shape[1] // 64 + 1, np.uint64)
    for row in range(len(dense_row)):
        cells = dense[dense_row[row]] if dense_row[row] >= 0 else scratch
        for block in range(len(first_columns)):
            for context in own[row]:
                if context >= 0:
                    cells[first_columns[block] + context] -= occurrences[block, row]
        if dense_row[row] >= 0:
            indptr[row + 1] = _take_all(cells, indices, data, indptr[row])
        else:
            _count_list(listed[list_starts[row] : cursors[row]], worths, cells, touched)
            indptr[row + 1] = _take_touched(cells, touched, indices, data, indptr[row])


@kernel
def _count_list(
    entries: np.ndarray, worths: np.ndarray, cells: np.ndarray, touched: np.ndarray
) -> None:
    """Add a list by `worths` (256,) to `cells` (width,), and mark `touched` (width / 64,)."""
    for entry in entries:
        column = np.uint64(entry & (1 << COLUMN_BITS) - 1)
        cells[column] += worths[np.uint64(entry >> COLUMN_BITS)]
        touched[column >> np.uint64(6)] |= np.uint64(1) << (column & np.uint64(63))


@kernel
def _take_all(cells: np.ndarray, indices: np.ndarray, data: np.ndarray, size: int) -> int:
    """Append the non-zero `cells` (width,) to `indices` and `data`. Returns their new size."""
    for column in range(len(cells)):
        indices[np.uint64(size)], data[np.uint64(size)] = column, cells[column]
        size += cells[column] != 0
    return size


@kernel
def _take_touched(
    cells: np.ndarray, touched: np.ndarray, indices: np.ndarray, data: np.ndarray, size: int
) -> int:
    """As `_take_all`, for the touched cells. It leaves both arrays clear for the next row."""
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
