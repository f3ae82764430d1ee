"""A built space as `Rows`."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpora.errors import DamagedError, InputError
from vectors.counting.blocks import column_names
from vectors.rows import VIEWS
from vectors.store.arrays import StageFiles
from vectors.store.layout import MANIFEST
from vectors.store.matrices import CountMatrix
from vectors.store.parts import Parts
from vectors.store.records import read_manifest, size_faults
from vectors.store.tokens import TokenStore

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SEARCH_THREADS = 4
_REMEMBERED_WORDS = 1 << 16


class StoredRows:
    def __init__(self, root: Path) -> None:
        self.name, self.root = str(root), root.absolute()
        while True:
            self.manifest = read_manifest(root)
            try:
                self._open()
                return
            except InputError:
                # A build that published just now has removed the files that were listed.
                if read_manifest(root) == self.manifest:
                    raise

    def _open(self) -> None:
        manifest, self.settings = self.manifest, self.manifest.settings
        if fault := next(size_faults(self.root, manifest.files), None):
            raise DamagedError(self.name, fault)
        self.methods, stated = manifest.default_methods, manifest.statistics
        self.word_count, self.row_count = stated.words, stated.words + stated.ngrams
        self.token_count: int = stated.tokens
        self.max_n: int = self.settings["max_n"]
        self.parts = parts = Parts(
            {
                stage: StageFiles(self.root / folder, manifest.files_of(stage))
                for stage, folder in manifest.stages.items()
            },
            manifest.blocks,
            manifest.weighting,
            self.max_n,
            self.settings["dim"],
            self.settings["projection"] == "svd",
        )
        found = parts.tokens.statistics.tokens, parts.vocabulary.word_count, len(parts.ngrams)
        if (stated.tokens, stated.words, stated.ngrams, stated.contexts) != (*found, parts.width):
            raise DamagedError(self.root / MANIFEST, "its statistics are not those of its files")

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return StoredRows, (self.root,)

    @property
    def tokens(self) -> TokenStore:
        return self.parts.tokens

    @property
    def stop_words(self) -> frozenset[str]:
        return self.parts.vocabulary.stop_words

    @property
    def permutation(self) -> np.ndarray:
        return self.parts.permutation

    @cached_property
    def keys(self) -> list[str]:
        spelt = self.parts.ngrams.spell(np.arange(self.row_count - self.word_count))
        needed = max(self.word_count, int(spelt.max(initial=0)) + 1)
        lemmas = self.tokens.lemmas.packed.between(0, needed).tolist()
        ngrams = (" ".join([lemmas[id] for id in ids if id >= 0]) for ids in spelt.tolist())
        return [*lemmas[: self.word_count], *ngrams]

    @cached_property
    def contexts(self) -> list[str]:
        words = self.tokens.lemmas.packed.take(self.parts.vocabulary.contexts).tolist()
        return column_names(self.parts.blocks, words)

    def key(self, row: int) -> str:
        if row < self.word_count:
            return self.tokens.lemmas[row]
        ids = self.parts.ngrams.spell(np.array([row - self.word_count]))[0]
        return " ".join(self.tokens.lemmas[id] for id in ids[ids >= 0])

    def find(self, key: str) -> int | None:
        words = key.split(" ", self.max_n)
        ids = [id for word in words if (id := self._lemma_id(word)) is not None]
        if len(ids) < len(words):
            return None
        if len(ids) == 1:
            return ids[0] if ids[0] < self.word_count else None
        ngram = self.parts.ngrams.find(ids)
        return None if ngram is None else self.word_count + ngram

    @cached_property
    def _lemma_id(self) -> Callable[[str], int | None]:
        return lru_cache(_REMEMBERED_WORDS)(self.tokens.lemmas.find)

    def analyse(self, texts: Sequence[str]) -> list[list[str]]:
        return self.tokens.analyse(texts)

    def frequency(self, key: str) -> int | None:
        if " " not in key:
            lemma = self._lemma_id(key)
            return 0 if lemma is None else int(self.tokens.lemma_counts[lemma])
        row = self.find(key)
        return None if row is None else int(self.parts.ngram_frequencies[row - self.word_count])

    def word_probabilities(self) -> np.ndarray:
        return self.tokens.lemma_counts[: self.word_count] / self.token_count

    def width(self, view: str) -> int:
        _check_view(view)
        return self.parts.dim if view == "projected" else self.parts.width

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        rows = np.asarray(rows, np.int64)
        if view != "projected":
            return self.transform(self.sparse(rows), view)
        matrix = np.empty((len(rows), self.parts.dim), np.float32)
        is_word = rows < self.word_count
        matrix[is_word] = self.parts.word_vectors.take(rows[is_word])
        ngrams = rows[~is_word] - self.word_count
        if self.parts.by_svd:
            matrix[~is_word] = self.parts.search_table.take(ngrams)
        elif len(ngrams):
            matrix[~is_word] = self.transform(self.parts.ngram_counts.take(ngrams), view)
        return matrix

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        """The counts, or the weights where a zero count has a zero weight."""
        from scipy.sparse import vstack

        rows = np.asarray(rows, np.int64)
        is_word = rows < self.word_count
        counts = self.parts.word_counts.take(rows[is_word])
        if not is_word.all():
            ngrams = self.parts.ngram_counts.take(rows[~is_word] - self.word_count)
            order = np.argsort(~is_word, kind="stable").argsort()
            counts = vstack([counts, ngrams], format="csr")[order]
        if view == "counts":
            return counts
        if view != "weighted" or len(self.parts.weighter.column_terms):
            raise InputError(f"The {view} view of {self.name} is dense. Ask for dense rows.")
        return self.parts.weighter.weigh(counts).cells

    def count_phrases(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, "csr_array"]:
        """The frequencies and the counts of any sequences of lemmas."""
        from vectors.counting.phrases import count_phrases

        return count_phrases(phrases, self.parts.columns)

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        """Rows of counts as dense rows of a view."""
        _check_view(view)
        if view == "counts":
            return counts.toarray()
        counts.sort_indices()
        weighted = self.parts.weighter.weigh(counts)
        return weighted.dense() if view == "weighted" else self.parts.project(weighted)

    def search_view(self, among: str) -> str:
        return "projected" if among == "words" or self.parts.by_svd else "weighted"

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        parts = self.parts
        wanted = slice(among == "ngrams", 1 + (among != "words"))
        if self.search_view(among) == "projected":
            tables = [parts.word_vectors, parts.search_table][wanted]
            dots = [table.dots(query) for table in tables]
            norms = np.concatenate([table.norms for table in tables])
        else:
            matrices = [parts.word_counts, parts.ngram_counts][wanted]
            dots = [self._weighted_dots(counts, query) for counts in matrices]
            norms = parts.search_table.norms[self.word_count if among == "ngrams" else 0 :]
        scale = norms * np.linalg.norm(query)
        cosines = np.divide(np.concatenate(dots), scale, out=np.zeros(len(scale)), where=scale > 0)
        return cosines.clip(-1, 1)

    def _weighted_dots(self, counts: CountMatrix, query: np.ndarray) -> np.ndarray:
        dots = self.parts.weighter.dotting(query.astype(float))

        def of_block(bounds: tuple[int, int]) -> np.ndarray:
            return np.concatenate([dots(slab) for slab in counts.slabs(*bounds)])

        with ThreadPoolExecutor(_SEARCH_THREADS) as pool:
            return np.concatenate([np.zeros(0), *pool.map(of_block, pairwise(counts.bounds))])


def _check_view(view: str) -> None:
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
