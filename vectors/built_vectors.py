"""The keys and the vectors of a built space."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from corpora.errors import InputError
from vectors.built import FIT_STEP, Built
from vectors.rows import VIEWS, Keys, Vectors
from vectors.store.matrices import CountMatrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SEARCH_THREADS = 4
_REMEMBERED_WORDS = 1 << 16


class BuiltKeys(Keys):
    token_count: int

    def __init__(self, built: Built) -> None:
        self._built, self._lexicon = built, built.corpus.lexicon
        self.word_count, self.max_n = built.vocabulary.word_count, built.max_n
        self.row_count = self.word_count + len(built.ngrams)
        self.token_count = built.corpus.statistics.tokens

    def tolist(self) -> list[str]:
        return self._all

    @cached_property
    def _all(self) -> list[str]:
        spelt = self._built.ngrams.spell(np.arange(self.row_count - self.word_count))
        needed = max(self.word_count, int(spelt.max(initial=0)) + 1)
        lemmas = self._lexicon.lemmas.packed.between(0, needed).tolist()
        ngrams = (" ".join([lemmas[id] for id in ids if id >= 0]) for ids in spelt.tolist())
        return [*lemmas[: self.word_count], *ngrams]

    def key(self, row: int) -> str:
        if row < self.word_count:
            return self._lexicon.lemmas[row]
        ids = self._built.ngrams.spell(np.array([row - self.word_count]))[0]
        return " ".join(self._lexicon.lemmas[id] for id in ids[ids >= 0])

    def words(self, most: int) -> list[str]:
        return self._lexicon.lemmas.packed.between(0, min(most, self.word_count)).tolist()

    def find(self, key: str) -> int | None:
        words = key.split(" ", self.max_n)
        ids = [id for word in words if (id := self._lemma_id(word)) is not None]
        if len(ids) < len(words):
            return None
        if len(ids) == 1:
            return ids[0] if ids[0] < self.word_count else None
        ngram = self._built.ngrams.find(ids)
        return None if ngram is None else self.word_count + ngram

    @cached_property
    def _lemma_id(self) -> Callable[[str], int | None]:
        return lru_cache(_REMEMBERED_WORDS)(self._lexicon.lemmas.find)

    def frequency(self, key: str) -> int | None:
        if " " not in key:
            lemma = self._lemma_id(key)
            return 0 if lemma is None else int(self._lexicon.lemma_counts[lemma])
        row = self.find(key)
        return None if row is None else int(self._built.ngram_frequencies[row - self.word_count])

    def word_probabilities(self) -> np.ndarray:
        return self._lexicon.lemma_counts[: self.word_count] / self.token_count


class BuiltVectors(Vectors):
    def __init__(self, built: Built) -> None:
        self._built, self.keys = built, BuiltKeys(built)

    @cached_property
    def permutation(self) -> np.ndarray:  # type: ignore[override]
        return self._built.permutation

    @cached_property
    def contexts(self) -> list[str]:  # type: ignore[override]
        return self._built.context_names()

    def width(self, view: str) -> int:
        _check_view(view)
        return self._built.dim if view == "projected" else self._built.width

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        rows = np.asarray(rows, np.int64)
        if view != "projected":
            return self.transform(self.sparse(rows), view)
        matrix = np.empty((len(rows), self._built.dim), np.float32)
        is_word = rows < self.keys.word_count
        matrix[is_word] = self._built.word_vectors.take(rows[is_word])
        ngrams = rows[~is_word] - self.keys.word_count
        if self._built.by_svd:
            matrix[~is_word] = self._built.search_table.take(ngrams)
        elif len(ngrams):
            matrix[~is_word] = self.transform(self._built.ngram_counts.take(ngrams), view)
        return matrix

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        from scipy.sparse import vstack

        rows = np.asarray(rows, np.int64)
        is_word = rows < self.keys.word_count
        counts = self._built.word_counts.take(rows[is_word])
        if not is_word.all():
            ngrams = self._built.ngram_counts.take(rows[~is_word] - self.keys.word_count)
            order = np.argsort(~is_word, kind="stable").argsort()
            counts = vstack([counts, ngrams], format="csr")[order]
        if view == "counts":
            return counts
        if view != "weighted" or len(self._built.weighter.column_terms):
            raise InputError(f"The {view} view is dense. Ask for dense rows.")
        return self._built.weighter.weigh(counts).cells

    def fitted(self, name: str, shape: tuple[int, ...]) -> np.ndarray | None:
        files = self._built.stages["export"]
        if f"{FIT_STEP}/{name}.npy" not in (files.listed or ()):
            return None
        return files.array(FIT_STEP, name, shape, np.float32, lambda held: np.isfinite(held).all())

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        _check_view(view)
        if view == "counts":
            return counts.toarray()
        counts.sort_indices()
        weighted = self._built.weighter.weigh(counts)
        return weighted.dense() if view == "weighted" else self._built.project(weighted)

    def search_view(self, among: str) -> str:
        return "projected" if among == "words" or self._built.by_svd else "weighted"

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        built = self._built
        wanted = slice(among == "ngrams", 1 + (among != "words"))
        if self.search_view(among) == "projected":
            tables = [built.word_vectors, built.search_table][wanted]
            dots = [table.dots(query) for table in tables]
            norms = np.concatenate([table.norms for table in tables])
        else:
            matrices = [built.word_counts, built.ngram_counts][wanted]
            dots = [self._weighted_dots(counts, query) for counts in matrices]
            norms = built.search_table.norms[self.keys.word_count if among == "ngrams" else 0 :]
        scale = norms * np.linalg.norm(query)
        cosines = np.divide(np.concatenate(dots), scale, out=np.zeros(len(scale)), where=scale > 0)
        return cosines.clip(-1, 1)

    def _weighted_dots(self, counts: CountMatrix, query: np.ndarray) -> np.ndarray:
        dots = self._built.weighter.dotting(query.astype(float))

        def of_block(bounds: tuple[int, int]) -> np.ndarray:
            return np.concatenate([dots(slab) for slab in counts.slabs(*bounds)])

        with ThreadPoolExecutor(_SEARCH_THREADS) as pool:
            return np.concatenate([np.zeros(0), *pool.map(of_block, pairwise(counts.bounds))])


def _check_view(view: str) -> None:
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
