"""`Space`: what a program does with vectors. The work is done in the packages beside it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora.errors import InputError
from vectors import composition, exploring, formats
from vectors.built_rows import StoredRows
from vectors.opening import open_rows
from vectors.rows import Rows, resolve

if TYPE_CHECKING:
    from scipy.sparse import csr_array

AnyPath = str | os.PathLike[str]


class Space:
    """Vectors for words and n-grams.

    A key is tried as it is, then as the corpus was normalised, so "New York" and "houses" work.
    A `view` is "counts", "weighted" or "projected". `among` is "words", "ngrams" or "all".
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    @classmethod
    def load(cls, path: AnyPath) -> "Space":
        """Open a built directory, which is memory-mapped; or read a file of vectors."""
        return cls(open_rows(path))

    def __repr__(self) -> str:
        words, dim = self.rows.word_count, self.rows.width("projected")
        counts = f"{words:,} words, {len(self) - words:,} n-grams, {dim:,} dimensions"
        return f"<Space {self.rows.name}: {counts}>"

    def __len__(self) -> int:
        return self.rows.row_count

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and resolve(self.rows, key) is not None

    @property
    def keys(self) -> list[str]:
        """The words by falling frequency, then the n-grams, whose words are joined by spaces."""
        return self.rows.keys

    @property
    def contexts(self) -> list[str]:
        """The columns of the counts and weighted views."""
        return self.rows.contexts

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.rows.settings

    def frequency(self, key: str) -> int:
        """How often a key, or any word of the corpus, occurs. `phrase_vectors` counts others."""
        rows = self._built("frequencies")
        if key not in self and (rare := rows.frequency(" ".join(rows.analyse([key])[0]))):
            return rare
        return rows.frequency(rows.key(self._row(key))) or 0

    def vector(self, key: str, view: str = "projected") -> np.ndarray:
        return self.vectors([key], view)[0]

    def vectors(self, keys: Iterable[str], view: str = "projected") -> np.ndarray:
        return self.rows.matrix(self._rows(keys), view)

    def counts(self, keys: Iterable[str] | None = None) -> "csr_array":
        """The counts as a scipy matrix: of the given keys, or else of every word."""
        rows = np.arange(self.rows.word_count) if keys is None else self._rows(keys)
        return self._built("counts").sparse(rows)

    def phrase_vectors(
        self, phrases: Sequence[str], view: str = "projected"
    ) -> tuple[np.ndarray, np.ndarray]:
        """The vectors and frequencies of any phrases, however rare, in one pass over the tokens.

        A phrase that never occurs has a frequency of 0 and a vector of zeros.
        """
        rows = self._built("tokens")
        frequencies, counts = rows.count_phrases(rows.analyse(_several(phrases)))
        return rows.transform(counts, view), frequencies

    def neighbours(
        self, text: str, k: int = 10, among: str = "words", **options: Any
    ) -> list[tuple[str, float]]:
        """The keys nearest to a word, an n-gram or a composed text, with their cosines."""
        return exploring.neighbours(self.rows, text, k, among, **options)

    def top_contexts(self, key: str, k: int = 10) -> list[tuple[str, float]]:
        return exploring.top_contexts(self.rows, key, k)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what?"""
        return exploring.analogy(self.rows, a, b, c, k)

    def draw_map(self, keys: Sequence[str], path: AnyPath, force: bool = False) -> None:
        exploring.draw_map(self.rows, keys, path, force)

    def similarity(self, left: str, right: str, method: str | None = None, **options: Any) -> float:
        """By the preset's own method, unless one is named. A text with no known word scores 0."""
        return float(self.similarities([(left, right)], method, **options)[0])

    def similarities(
        self, pairs: Iterable[tuple[str, str]], method: str | None = None, **options: Any
    ) -> np.ndarray:
        return composition.similarities(self.rows, pairs, method, **options)

    def compose(
        self, texts: str | Iterable[str], method: str | None = None, **options: Any
    ) -> np.ndarray:
        """A text's vector, or for `subspace` its basis; for several texts, a stack of those."""
        if isinstance(texts, str):
            return composition.compose(self.rows, [texts], method, **options)[0]
        return composition.compose(self.rows, texts, method, **options)

    def segment(self, text: str, max_n: int | None = None) -> list[str]:
        """The text's best split into words and n-grams."""
        return composition.segment(self.rows, text, max_n)

    def search(
        self,
        query: str,
        texts: Iterable[str],
        k: int = 10,
        method: str | None = None,
        **options: Any,
    ) -> list[composition.Match]:
        """The texts of your own collection that are nearest to the query."""
        return composition.nearest_texts(self.rows, [query], texts, k, method, **options)[0]

    def export(self, path: AnyPath, format: str | None = None, **options: Any) -> list[Path]:
        """Write another tool's format. The options are `view`, `among`, `keys` and `force`."""
        return formats.export(self.rows, path, format, **options)

    def to_gensim(self, **options: Any) -> Any:
        """gensim's `KeyedVectors`. The options are `view`, `among` and `keys`."""
        return formats.to_gensim(self.rows, **options)

    def _row(self, key: str) -> int:
        return exploring.require_row(self.rows, key)

    def _rows(self, keys: Iterable[str]) -> np.ndarray:
        return np.array([self._row(key) for key in _several(keys)], np.int64)

    def _built(self, wanted: str) -> StoredRows:
        if not isinstance(self.rows, StoredRows):
            raise InputError(f"{self.rows.name} is a vector file, with no {wanted}. Build a space.")
        return self.rows


def _several(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError(
            f"Expected a list, but got the one string {texts!r:.60}. Put it in a list."
        )
    return list(texts)
