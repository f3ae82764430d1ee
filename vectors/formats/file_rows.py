"""A vector file's table, behind the interface that a built space has."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from corpora.errors import InputError
from corpora.text import stop_words
from corpora.text.analyser import Analyser
from vectors.formats.description import Description
from vectors.formats.file_usage import FileUsage
from vectors.formats.foreign_analyser import ForeignAnalyser
from vectors.store.records import Methods


class FileRows:
    """Keys in file order, the first of any duplicates; in our own exports, n-grams come last."""

    def __init__(
        self, name: str, keys: list[str], vectors: np.ndarray, description: Description
    ) -> None:
        self.name = name
        self.description = description
        self.settings: Mapping[str, Any] = {}
        self.methods = description.methods or Methods("average", "average")
        self.contexts: list[str] = []
        self.token_count = description.token_count
        self._frequencies = np.array(description.frequencies or [], np.int64)
        first_rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        # In others' files a token with a space, such as ". . .", is no n-gram.
        ngrams = {key for key in keys if " " in key} if description.is_of_a_space else set()
        self.row_count = len(first_rows)
        self.word_count = self.row_count - len(ngrams)
        self._lemma_count = max(self.word_count - description.form_rows, 0)
        self.max_n = max((key.count(" ") + 1 for key in ngrams), default=1)
        if len(first_rows) < len(keys) or not ngrams.isdisjoint(keys[: self.word_count]):
            order = sorted(first_rows.values(), key=lambda row: (keys[row] in ngrams, row))
            keys = [keys[row] for row in order]
            vectors = vectors[order]
            if description.frequencies:
                self._frequencies = self._frequencies[order]
            first_rows = {key: row for row, key in enumerate(keys)}
        self.keys = keys
        self._row_of = first_rows
        self._vectors = vectors

    @cached_property
    def stop_words(self) -> frozenset[str]:
        if self.description.stop_words is not None:
            return frozenset(self.description.stop_words)
        plain = stop_words("en")
        return plain | {word.capitalize() for word in plain}

    @cached_property
    def permutation(self) -> np.ndarray:
        # Unlike NumPy's newer generators, this one promises the same stream in every version.
        return np.random.RandomState(0).permutation(self._vectors.shape[1])

    def key(self, row: int) -> str:
        return self.keys[row]

    def words(self, most: int) -> list[str]:
        return self.keys[: min(most, self._lemma_count)]

    def find(self, key: str) -> int | None:
        row = self._row_of.get(key)
        if row is None and " " in key and not self.description.rules:
            # Other tools spell a phrase "new_york".
            return self._row_of.get(key.replace(" ", "_"))
        return row

    @cached_property
    def analyser(self) -> Analyser:
        rules, words = self.description.rules, self.keys[: self.word_count]
        # Rows are by falling frequency.
        counts = self._frequencies.tolist() or range(self.row_count, 0, -1)
        if rules is None:
            return ForeignAnalyser(dict(zip(words, counts, strict=False)))
        frequencies = dict.fromkeys(" ".join(self.keys[self.word_count :]).split(), 1)
        frequencies.update(zip(words[: self._lemma_count], counts, strict=False))
        return Analyser(rules, FileUsage(frequencies, self.description.usage, rules.language))

    def analyse(self, texts: Sequence[str]) -> list[list[str]]:
        found = self.analyser.analyse(texts)
        if (tagging := self.analyser.tagging) is None:
            return found
        return [
            tagging.with_row(words, lambda key: self.frequency(key) or 0)
            if len(words) <= self.max_n and "_" not in text
            else words
            for text, words in zip(texts, found, strict=True)
        ]

    def labels(self, keys: Sequence[str]) -> list[str]:
        return list(keys)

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

    def width(self, view: str) -> int:
        return int(self._table(view).shape[1])

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._table(view)[np.asarray(rows, np.int64)]

    def counted(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        shape = (len(phrases), self._vectors.shape[1])
        return np.zeros(len(phrases), np.int64), np.zeros(shape, np.float32)

    def fitted(self, name: str, shape: tuple[int, ...]) -> None:
        return None

    def _table(self, view: str) -> np.ndarray:
        if view not in ("weighted", "projected"):
            raise InputError(
                f"{self.name} is a vector file, which has no {view!r} view. "
                "Ask for 'projected', or use a built space."
            )
        return self._vectors

    def search_view(self, among: str) -> str:
        return "projected"

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        first = self.word_count if among == "ngrams" else 0
        rows = slice(first, self.word_count if among == "words" else None)
        length = np.linalg.norm(np.asarray(query, np.float64)) or 1.0
        return self._vectors[rows] @ (query / length).astype(np.float32) / self._norms[rows]

    @cached_property
    def _norms(self) -> np.ndarray:
        norms = np.sqrt(np.einsum("ij,ij->i", self._vectors, self._vectors))
        return np.where(norms > 0, norms, np.float32(1))


def is_of_a_file(rows: object) -> bool:
    """True of an aligned vector file too, which is no `FileRows`."""
    return hasattr(rows, "description")


def analyser_of(rows: Any) -> Analyser:
    return rows.analyser if is_of_a_file(rows) else rows.tokens.analyser
