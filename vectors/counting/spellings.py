"""The commonest forms of many phrases at once, from one pass over the tokens."""

from collections.abc import Sequence

import numpy as np

from corpora.store.corpus import Corpus
from corpora.text.rules import joined
from vectors.counting.occurrences import locate
from vectors.counting.targets import Ngrams

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def spell_all(phrases: Sequence[Sequence[int]], corpus: Corpus) -> list[str | None]:
    """Each has two lemma ids or more. None never occurs."""
    ngrams = Ngrams.holding(phrases)
    # A row is an n-gram and its form ids, padded with -1.
    seen = np.zeros((0, 1 + max(map(len, phrases))), np.int32)
    counts: np.ndarray = np.zeros(0)
    for index in range(corpus.chunk_count):
        words, sentences = corpus.chunk(index, as_words=True)[:2]
        forms, found = corpus.lexicon.word_forms[words], [seen]
        for each in locate(ngrams, corpus.lexicon.word_lemmas[words], sentences):
            starts = np.flatnonzero(each.starting_at >= 0)
            rows = np.full((len(starts), seen.shape[1]), -1, np.int32)
            rows[:, 0] = ngrams.first_rows[each.length - 2] + each.starting_at[starts]
            rows[:, 1 : 1 + each.length] = forms[starts[:, None] + np.arange(each.length)]
            found.append(rows)
        seen = np.concatenate(found)
        weights = np.append(counts, np.ones(len(seen) - len(counts)))
        _, firsts, kinds = np.unique(_hashes(seen), return_index=True, return_inverse=True)
        seen, counts = seen[firsts], np.bincount(kinds, weights)
    # The commonest comes last, and of equals the first by code point.
    ranked = seen[np.lexsort((*-seen.T[:0:-1], counts))]
    best = {row: ids for row, *ids in ranked.tolist()}
    spelt = (best.get(ngrams.find(phrase)) for phrase in phrases)
    return [
        joined((corpus.lexicon.forms[id] for id in ids if id >= 0), corpus.lexicon.rules)
        if ids
        else None
        for ids in spelt
    ]


def _hashes(rows: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes = (hashes ^ column.astype(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
