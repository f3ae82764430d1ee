"""A space small enough to check by hand."""

import re

import numpy as np

from vectors.store.records import METHODS_OF

STOP_WORDS = ["the", "a", "of", "is"]
CONTENT = ["dog", "cat", "runs", "sleeps", "new", "york", "city", "red", "house", "big"]
NGRAMS = ["new york", "york city", "new york city", "of the", "the big red house", "big red"]


class SmallRows:
    name = "small"
    token_count = 1_000_000
    stop_words = frozenset(STOP_WORDS)
    max_n = 4

    def __init__(self, preset="paper", width=32, ngrams=NGRAMS, seed=0):
        generator = np.random.default_rng(seed)
        self.settings, self.methods = {"preset": preset}, METHODS_OF[preset]
        self.vocabulary = STOP_WORDS + CONTENT + [f"w{number}" for number in range(80)]
        self.keys = self.vocabulary + list(ngrams)
        self.word_count, self.row_count = len(self.vocabulary), len(self.keys)
        self.frequencies = {key: 50_000 // (row + 1) for row, key in enumerate(self.keys)}
        self.tables = {
            "weighted": generator.normal(0, 1e-3, (self.row_count, 50)).astype(np.float32),
            "projected": generator.normal(0.1, 1, (self.row_count, width)).astype(np.float32),
        }
        self.permutation = generator.permutation(width)
        self.fetched = []

    def key(self, row):
        return self.keys[row]

    def words(self, most):
        return self.vocabulary[:most]

    def counted(self, phrases):
        return np.zeros(len(phrases), int), np.zeros((len(phrases), self.width("projected")))

    def fitted(self, name, shape):
        return None

    def find(self, key):
        return self.keys.index(key) if key in self.frequencies else None

    def analyse(self, texts):
        return [re.findall(r"\w+", text.lower()) for text in texts]

    def frequency(self, key):
        return self.frequencies.get(key, None if " " in key else 0)

    def word_probabilities(self):
        return np.array([self.frequencies[word] for word in self.vocabulary]) / self.token_count

    def width(self, view):
        return self.tables[view].shape[1]

    def matrix(self, rows, view):
        self.fetched += rows.tolist()
        return self.tables[view][rows]

    def vectors(self, keys, view="projected"):
        return self.tables[view][[self.find(key) for key in keys]].astype(np.float64)


def random_texts(rows, count, longest=12, seed=0, extra=()):
    generator = np.random.default_rng(seed)
    words = [*rows.words(30), *extra]
    lengths = generator.integers(1, longest + 1, count)
    return [" ".join(generator.choice(words, length)) for length in lengths]


def random_pairs(rows, count, extra=()):
    texts = random_texts(rows, 2 * count, extra=extra)
    return list(zip(texts[::2], texts[1::2], strict=True))


def cosine(first, second):
    return np.dot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)
