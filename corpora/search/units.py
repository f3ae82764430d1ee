"""What is sampled, wherever a figure has an interval or a test.

Words cluster in documents, so a test on tokens would find differences that are not there. The unit
is therefore the document, or a block of consecutive sentences where a group has too few.
"""

from typing import NamedTuple

import numpy as np

from corpora.derived import derived
from corpora.store.corpus import Corpus
from corpora.text.packed import ranges

_FEWEST_DOCUMENTS = 5
# Documents that differ in size count as fewer: (Σ size)² / Σ size² (Kish 1965).
_FEWEST_EFFECTIVE = 3
_BLOCKS = 40


class Units(NamedTuple):
    """In the corpus's order. Each has its first place, its first token, its tokens, its document's
    number, and its group or -1. `is_cut` says of each group whether its units are blocks."""

    places: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    documents: np.ndarray
    codes: np.ndarray
    is_cut: np.ndarray

    def at(self, places: np.ndarray) -> np.ndarray:
        return self.places.searchsorted(places, "right") - 1

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of the units' values in each group."""
        return np.bincount(self.codes + 1, values, len(self.is_cut) + 1)[1:]


def document_units(corpus: Corpus, codes: np.ndarray, groups: int) -> Units:
    """`codes` are the documents' groups."""
    places, starts, numbers = _documents(corpus)
    own, end = corpus.documents.numbers, corpus.index.statistics.tokens
    rows = own.searchsorted(numbers).clip(max=len(own) - 1)
    codes = np.where(own[rows] == numbers, codes[rows], -1)
    sizes = np.diff(starts, append=end)
    return Units(places, starts, sizes, numbers, codes, np.zeros(groups, bool))


def sampled_units(corpus: Corpus, codes: np.ndarray, groups: int) -> Units:
    """With blocks in place of the documents of each group that has too few."""
    places, starts, sizes, numbers, codes, _ = whole = document_units(corpus, codes, groups)
    tokens = whole.total(sizes)
    is_cut = tokens**2 < _FEWEST_EFFECTIVE * whole.total(sizes.astype(float) ** 2)
    is_cut |= (whole.total(sizes > 0) < _FEWEST_DOCUMENTS) & (tokens > 0)
    if not is_cut.any():
        return whole
    long = np.flatnonzero(np.append(is_cut, False)[codes])
    parts = np.ceil(_BLOCKS * sizes[long] / tokens[codes[long]]).astype(np.int64)
    spans = np.diff(places, append=corpus.index.places[-1])[long]
    steps = ranges(np.zeros_like(parts), parts) * spans.repeat(parts) // parts.repeat(parts)
    sites = corpus.tokens.sites(places[long].repeat(parts) + steps)
    cuts = [corpus.tokens.sentence_starts(each.chunk, each.sentences) for each in sites]
    firsts, starts = np.unique(np.hstack([(places, starts), *cuts]), axis=1)
    at, end = whole.at(firsts), corpus.index.statistics.tokens
    return Units(firsts, starts, np.diff(starts, append=end), numbers[at], codes[at], is_cut)


@derived
def _documents(corpus: Corpus) -> np.ndarray:
    """The first place, the first token and the number of each document that has a word."""
    found, last = [], -1
    for chunk in range(len(corpus.index.chunks)):
        numbers = corpus.tokens.sentence_documents(chunk)
        firsts = np.flatnonzero(np.diff(numbers, prepend=last))
        found.append([*corpus.tokens.sentence_starts(chunk, firsts), numbers[firsts]])
        last = numbers[-1]
    return np.hstack(found)
