"""Count any words and phrases, however rare, in one pass over the stored tokens."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from vectors.counting.index import Columns, index_chunk
from vectors.counting.tally import Tally
from vectors.counting.targets import Ngrams, Targets, Words
from vectors.store.tokens import Chunk


def count_phrases(
    phrases: Sequence[Sequence[str]], columns: Columns
) -> tuple[np.ndarray, sparse.csr_array]:
    """Each phrase's frequency and row of counts. One that never occurs gets zeros."""
    tokens, width = columns.tokens, columns.edges[-1]
    spelt = [_lemma_ids(phrase, columns) for phrase in phrases]
    words = Words(np.unique(np.array([ids[0] for ids in spelt if len(ids) == 1], np.int64)))
    ngrams = Ngrams.holding([ids for ids in spelt if len(ids) > 1])

    counts = [sparse.csr_array((size, width), dtype=np.int64) for size in (len(words), len(ngrams))]
    ngram_frequencies = np.zeros(len(ngrams), np.int64)
    for number in range(tokens.chunk_count if any(spelt) else 0):
        chunk = tokens.chunk(number)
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
    frequencies = np.concatenate([tokens.lemma_counts[words.ids], ngram_frequencies, [0]])
    unseen = sparse.csr_array((1, width), dtype=np.int64)
    return frequencies[wanted], sparse.vstack([*counts, unseen], format="csr")[wanted]


def _lemma_ids(phrase: Sequence[str], columns: Columns) -> list[int]:
    """Empty if the corpus lacks any of the words."""
    ids = [found for word in phrase if (found := columns.tokens.lemmas.find(word)) is not None]
    return ids if len(ids) == len(phrase) else []


def _count_chunk(
    chunk: Chunk, targets: Targets, columns: Columns
) -> tuple[np.ndarray, sparse.csr_array]:
    indexes = list(index_chunk(chunk, targets, columns))
    loads, frequencies = np.zeros((2, len(targets)), np.int64)
    for index in indexes:
        loads[index.rows] += index.loads
        frequencies[index.rows] = np.diff(index.starts)
    tally = Tally(columns, 0, loads)
    for number, index in enumerate(indexes):
        tally.add(number, index)
    rows = tally.finish(targets.spell(np.arange(len(targets))))
    return frequencies, rows.as_scipy(columns.edges[-1]).astype(np.int64)
