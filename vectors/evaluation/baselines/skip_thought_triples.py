"""What skip-thought learns from: each sentence between its two neighbours, in a seeded order."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from corpora.errors import InputError
from corpora.store.corpus import Corpus

MOST_WORDS = 30  # of a sentence in training, as in the authors' code
PADDING = -1


class Triples:
    """Lemmas from `words` on all have the id `words`, and `words + 1` ends a sentence.

    The tokens are copied to the file `scratch`, where any sentence is one read away.
    """

    def __init__(self, corpus: Corpus, words: int, batch: int, scratch: Path) -> None:
        self._batch = batch
        self._end, kind, checksum = words + 1, np.min_scalar_type(words), xxh3_64()
        sizes, documents = [], []
        with open(scratch, "wb") as file:
            for chunk in map(corpus.chunk, range(corpus.chunk_count)):
                ids = np.minimum(chunk.tokens, words).astype(kind)
                file.write(ids.data)
                checksum.update(ids.data)
                sizes.append(np.diff(chunk.sentences).astype(np.int32))
                documents.append(np.asarray(chunk.documents))
        owners = np.concatenate(documents)
        self._middles = np.flatnonzero(owners[:-2] == owners[2:]) + 1
        if not len(self._middles):
            raise InputError(
                "Skip-thought learns from three sentences in a row, and no document of this space "
                "has three. Build it from whole documents."
            )
        self._starts = np.cumsum(np.concatenate([[0], *sizes]))
        self._ids = np.memmap(scratch, kind, "r")
        checksum.update(self._starts.data)
        checksum.update(self._middles.data)
        others = corpus.lexicon.lemma_counts[words:].sum()
        self.counts = np.append(corpus.lexicon.lemma_counts[:words], [others, len(owners)])
        self.checksum = checksum.hexdigest()
        self.steps_an_epoch = -(-len(self._middles) // self._batch)

    def seen_in(self, steps: int) -> int:
        """How many sentences so many batches encode, with repeats."""
        epochs, rest = divmod(steps, self.steps_an_epoch)
        return epochs * len(self._middles) + rest * self._batch

    def batches(self, seed: int, first: int = 0) -> Iterator[list[np.ndarray]]:
        """From the step `first` on, without end: the sentences before, between and after."""
        first_epoch, skipped = divmod(first, self.steps_an_epoch)
        for epoch in count(first_epoch):
            # Unlike NumPy's newer generators, this one promises the same stream in every version.
            order = np.random.RandomState([seed, epoch]).permutation(self._middles)
            for start in range(skipped * self._batch, len(order), self._batch):
                middles = order[start : start + self._batch]
                yield [self._padded(middles + side, ends=side != 0) for side in (-1, 0, 1)]
            skipped = 0

    def _padded(self, sentences: np.ndarray, ends: bool) -> np.ndarray:
        starts, stops = self._starts[sentences, None], self._starts[sentences + 1, None]
        at = starts + np.arange(MOST_WORDS)
        ids = np.where(at < stops, self._ids.take(at, mode="clip").astype(np.int64), PADDING)
        return np.where(ends & (at == stops), self._end, ids)
