"""One pass over some units' tokens, which sums up every lemma's counts in them."""

import operator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce

import numpy as np

from corpora.jit import kernel, prefetch, threads
from corpora.search.units import Units
from corpora.store.corpus import Corpus
from corpora.text.packed import read_only

_AHEAD = 16


def lemma_sums(corpus: Corpus, units: Units, chosen: np.ndarray) -> np.ndarray:
    """(4, lemmas): Σx, Σx² and Σxn over the `chosen` units, and the documents that hold each."""
    # A document's blocks stay with one thread.
    documents, ends = units.documents[chosen], units.sizes[chosen].cumsum()
    shares = np.arange(1, threads()) * ends[-1:].sum() // threads()
    cuts = documents.searchsorted(documents[ends.searchsorted(shares)]) if len(chosen) else []
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(partial(_sums, corpus, units), np.split(chosen, cuts))
    return np.ascontiguousarray(reduce(operator.iadd, others, first).T[:4])


def _sums(corpus: Corpus, units: Units, chosen: np.ndarray) -> np.ndarray:
    lemmas = len(corpus.lexicon.lemma_counts)
    sums, pending = np.zeros((lemmas, 5)), 0
    counts, met = np.zeros(lemmas, np.int32), np.zeros(lemmas + _AHEAD, np.int32)
    starts, sizes, documents = units.starts[chosen], units.sizes[chosen], units.documents[chosen]
    firsts = [first for _, _, first in corpus.index.chunks]
    for chunk, (first, end) in enumerate(zip(firsts, [*firsts[1:], np.inf], strict=True)):
        own = slice((starts + sizes).searchsorted(first, "right"), starts.searchsorted(end))
        if own.start < own.stop:
            words = read_only(corpus.tokens.words(chunk).astype(np.int32, copy=False))
            spans = starts[own] - first, sizes[own], documents[own] + 1
            pending = _add(words, corpus.lexicon.word_lemmas, spans, counts, met, pending, sums)
    return sums


@kernel
def _add(
    words: np.ndarray,
    word_lemmas: np.ndarray,
    spans: tuple[np.ndarray, np.ndarray, np.ndarray],
    counts: np.ndarray,
    met: np.ndarray,
    pending: int,
    sums: np.ndarray,
) -> int:
    """A unit may go on in the next chunk, so the first `pending` of `met` keep their `counts`.

    The last column of `sums` (lemmas, 5) is the last document that held the lemma.
    """
    starts, sizes, documents = spans
    for unit in range(len(starts)):
        stop = starts[unit] + sizes[unit]
        for at in range(max(starts[unit], 0), min(stop, len(words))):
            prefetch(word_lemmas, np.int64(words[min(at + _AHEAD, len(words) - 1)]))
            lemma = np.uint32(word_lemmas[np.uint32(words[np.uint32(at)])])
            met[np.uint32(pending)] = lemma
            pending += counts[lemma] == 0
            counts[lemma] += 1
        if stop > len(words):
            break
        for at in range(pending):
            prefetch(sums, 5 * np.int64(met[at + _AHEAD]))
            lemma = np.uint32(met[at])
            count, counts[lemma] = np.float64(counts[lemma]), 0
            sums[lemma, 0] += count
            sums[lemma, 1] += count * count
            sums[lemma, 2] += count * sizes[unit]
            sums[lemma, 3] += sums[lemma, 4] != documents[unit]
            sums[lemma, 4] = documents[unit]
        pending = 0
    return pending
