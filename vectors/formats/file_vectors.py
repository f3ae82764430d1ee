"""A vector file as a space."""

from functools import cached_property
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.text import stop_words
from corpora.text.analyser import Analyser
from vectors.formats.description import Description
from vectors.formats.file_usage import FileUsage
from vectors.formats.foreign_analyser import ForeignAnalyser
from vectors.parts import Parts
from vectors.rows import Keys, Vectors
from vectors.store.manifest import Methods
from vectors.store.migrate import current_methods


def file_parts(name: str, keys: list[str], table: np.ndarray, description: Description) -> Parts:
    own = FileKeys(keys, description)
    vectors = _FileVectors(name, own, table if own.order is None else table[own.order])
    methods = current_methods(description.methods or Methods("average", "average"))
    recipe, path = (file_parts, (name, keys, table, description)), Path(name).absolute()
    analyser, training = own.analyser(), description.training or {}
    return Parts(name, analyser, vectors, methods, recipe, path, training=training)


class FileKeys(Keys):
    """In the file's order, the first of any duplicates; in our own exports, n-grams come last.

    `order` lists the file's rows, unless that is their order already.
    """

    def __init__(self, keys: list[str], description: Description) -> None:
        self._description, self.token_count = description, description.token_count
        self.order: list[int] | None = None
        self._frequencies = np.array(description.frequencies or [], np.int64)
        first_rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        # In others' files a token with a space, such as ". . .", is no n-gram.
        ngrams = {key for key in keys if " " in key} if description.is_of_a_space else set()
        self.row_count = len(first_rows)
        self.word_count = self.row_count - len(ngrams)
        self._lemma_count = max(self.word_count - description.form_rows, 0)
        self.max_n = max((key.count(" ") + 1 for key in ngrams), default=1)
        if len(first_rows) < len(keys) or not ngrams.isdisjoint(keys[: self.word_count]):
            self.order = order = sorted(
                first_rows.values(), key=lambda row: (keys[row] in ngrams, row)
            )
            keys = [keys[row] for row in order]
            if description.frequencies:
                self._frequencies = self._frequencies[order]
            first_rows = {key: row for row, key in enumerate(keys)}
        self._keys = keys
        self._row_of = first_rows

    def tolist(self) -> list[str]:
        return self._keys

    def key(self, row: int) -> str:
        return self._keys[row]

    def words(self, most: int) -> list[str]:
        return self._keys[: min(most, self._lemma_count)]

    def find(self, key: str) -> int | None:
        row = self._row_of.get(key)
        if row is None and " " in key and not self._description.rules:
            # Other tools spell a phrase "new_york".
            return self._row_of.get(key.replace(" ", "_"))
        return row

    def frequency(self, key: str) -> int | None:
        row = self.find(key)
        return int(self._frequencies[row]) if row is not None and self.token_count else None

    def word_probabilities(self) -> np.ndarray:
        """In others' files by Zipf's law, as they list frequent words first."""
        if self.token_count:
            shares = self._frequencies[: self.word_count] / self.token_count
            shares[self._lemma_count :] = 0  # a form's tokens are counted under its word
            return shares
        shares = 1 / np.arange(1, self.word_count + 1)
        return shares / shares.sum()

    def analyser(self) -> Analyser:
        rules, words = self._description.rules, self._keys[: self.word_count]
        # Rows are by falling frequency.
        counts = self._frequencies.tolist() or range(self.row_count, 0, -1)
        if rules is None:
            analyser: Analyser = ForeignAnalyser(dict(zip(words, counts, strict=False)))
        else:
            frequencies = dict.fromkeys(" ".join(self._keys[self.word_count :]).split(), 1)
            frequencies.update(zip(words[: self._lemma_count], counts, strict=False))
            analyser = Analyser(
                rules, FileUsage(frequencies, self._description.usage, rules.language)
            )
        listed = self._description.stop_words
        if listed is None:
            listed = [spelt for word in stop_words("en") for spelt in (word, word.capitalize())]
        analyser.stop_words = frozenset(listed)
        return analyser


class _FileVectors(Vectors):
    def __init__(self, name: str, keys: Keys, table: np.ndarray) -> None:
        self._name, self.keys, self.contexts, self._vectors = name, keys, [], table
        # Unlike NumPy's newer generators, this one promises the same stream in every version.
        self.permutation = np.random.RandomState(0).permutation(table.shape[1])

    def width(self, view: str) -> int:
        return int(self._table(view).shape[1])

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._table(view)[np.asarray(rows, np.int64)]

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        first = self.keys.word_count if among == "ngrams" else 0
        rows = slice(first, self.keys.word_count if among == "words" else None)
        length = np.linalg.norm(np.asarray(query, np.float64)) or 1.0
        return self._vectors[rows] @ (query / length).astype(np.float32) / self._norms[rows]

    def _table(self, view: str) -> np.ndarray:
        if view not in ("weighted", "projected"):
            raise InputError(
                f"{self._name} is a vector file, which has no {view!r} view. "
                "Ask for 'projected', or use a built space."
            )
        return self._vectors

    @cached_property
    def _norms(self) -> np.ndarray:
        norms = np.sqrt(np.einsum("ij,ij->i", self._vectors, self._vectors))
        return np.where(norms > 0, norms, np.float32(1))
