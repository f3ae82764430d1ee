"""A space small enough to check by hand."""

import numpy as np

from corpora.text import TextRules
from corpora.text.analyser import Analyser
from vectors.formats.file_usage import FileUsage
from vectors.parts import Parts
from vectors.rows import Keys, Vectors
from vectors.store.manifest import METHODS_OF

STOP_WORDS = ["the", "a", "of", "is"]
CONTENT = ["dog", "cat", "runs", "sleeps", "new", "york", "city", "red", "house", "big"]
WORDS = STOP_WORDS + CONTENT + [f"w{number}" for number in range(80)]
NGRAMS = ["new york", "york city", "new york city", "of the", "the big red house", "big red"]


class SmallKeys(Keys):
    token_count, max_n = 1_000_000, 4

    def __init__(self, words, ngrams):
        self.all, self.word_count = [*words, *ngrams], len(words)
        self.row_count = len(self.all)
        self.frequencies = {key: 50_000 // (row + 1) for row, key in enumerate(self.all)}

    def key(self, row):
        return self.all[row]

    def tolist(self):
        return self.all

    def words(self, most):
        return self.all[: min(most, self.word_count)]

    def find(self, key):
        return self.all.index(key) if key in self.frequencies else None

    def frequency(self, key):
        return self.frequencies.get(key, None if " " in key else 0)

    def word_probabilities(self):
        return np.array([*self.frequencies.values()][: self.word_count]) / self.token_count


class SmallVectors(Vectors):
    def __init__(self, keys, width, seed):
        generator = np.random.default_rng(seed)
        self.keys, self.contexts, self.fetched = keys, [], []
        self.tables = {
            "weighted": generator.normal(0, 1e-3, (keys.row_count, 50)).astype(np.float32),
            "projected": generator.normal(0.1, 1, (keys.row_count, width)).astype(np.float32),
        }
        self.permutation = generator.permutation(width)

    def width(self, view):
        return self.tables[view].shape[1]

    def matrix(self, rows, view):
        self.fetched += rows.tolist()
        return self.tables[view][rows]

    def cosines(self, query, among):
        raise NotImplementedError

    def of(self, keys, view="projected"):
        return self.tables[view][[self.keys.find(key) for key in keys]].astype(np.float64)


def small_space(preset="paper", width=32, ngrams=NGRAMS, seed=0, words=WORDS):
    keys = SmallKeys(words, ngrams)
    analyser = Analyser(TextRules(lemmatiser="none"), FileUsage(keys.frequencies, None, "en"))
    analyser.stop_words = frozenset(STOP_WORDS)
    return Parts("small", analyser, SmallVectors(keys, width, seed), METHODS_OF[preset], None)


def random_texts(rows, count, longest=12, seed=0, extra=()):
    generator = np.random.default_rng(seed)
    words = [*rows.keys.words(30), *extra]
    lengths = generator.integers(1, longest + 1, count)
    return [" ".join(generator.choice(words, length)) for length in lengths]


def random_pairs(rows, count, extra=()):
    texts = random_texts(rows, 2 * count, extra=extra)
    return list(zip(texts[::2], texts[1::2], strict=True))


def cosine(first, second):
    return np.dot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)
