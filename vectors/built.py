"""The outputs of a build's finished stages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpora.store.arrays import StageFiles, are_below
from corpora.store.corpus import Corpus
from vectors.counting import COLUMNS_OF, ContextBlock, column_edges, column_names
from vectors.counting.targets import WORD_BITS, WORD_MASK, Ngrams
from vectors.store.matrices import CountMatrix, DenseMatrix
from vectors.store.migrate import open_corpus
from vectors.store.vocabulary import Vocabulary
from vectors.weighting import WeightingRule

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from vectors.counting.contexts import Columns
    from vectors.weighting import Weighted, Weighter

TOTALS_STEP = "totals"
MATRIX_STEP = "matrix"
FIT_STEP = "fit"


def table_step(length: int) -> str:
    """The step of the `ngrams` stage that holds the n-grams of one length."""
    return f"table{length}"


@dataclass(frozen=True)
class Built:
    """Stages read the earlier stages through this, as a finished space does."""

    stages: Mapping[str, StageFiles]
    blocks: Sequence[ContextBlock]
    weighting: WeightingRule
    max_n: int
    dim: int
    by_svd: bool

    @cached_property
    def corpus(self) -> Corpus:
        return open_corpus(self.stages["tokenise"], self.stages["vocabulary"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.stages["vocabulary"], self.corpus)

    @cached_property
    def context_ids(self) -> list[np.ndarray]:
        """Of each block: lemma ids, document numbers or the codes of dependencies."""
        return [_CONTEXTS[COLUMNS_OF[block.kind]].ids(self) for block in self.blocks]

    def context_names(self) -> list[str]:
        names = (_CONTEXTS[COLUMNS_OF[block.kind]].names(self) for block in self.blocks)
        return column_names(self.blocks, names)

    @property
    def reach(self) -> int | None:
        """How far a counted context can stand, if not anywhere in the sentence."""
        # Subsampling takes words out before the window is laid, so any word may have been inside.
        is_exact = all(block.window and not block.subsample for block in self.blocks)
        return max(block.window for block in self.blocks) if is_exact else None

    @cached_property
    def edges(self) -> list[int]:
        return column_edges(self.blocks, map(len, self.context_ids))

    @property
    def width(self) -> int:
        return self.edges[-1]

    @cached_property
    def columns(self) -> "Columns":
        from vectors.counting.contexts import Columns

        return Columns(self.corpus, self.vocabulary.contexts, self.blocks, self.context_ids)

    @cached_property
    def word_counts(self) -> CountMatrix:
        return CountMatrix(self.stages["count"], self.vocabulary.word_count, self.width)

    @cached_property
    def context_totals(self) -> np.ndarray:
        return self.stages["reweight"].array(TOTALS_STEP, "columns", (self.width,))

    @cached_property
    def weighter(self) -> "Weighter":
        from vectors.weighting import Weighter

        return Weighter(self.weighting, self.context_totals, self.edges)

    @cached_property
    def projection(self) -> np.ndarray:
        return self.stages["project"].array(
            MATRIX_STEP, "matrix", (self.width, self.dim), np.float32
        )

    @cached_property
    def permutation(self) -> np.ndarray:
        files, dim = self.stages["project"], self.dim
        return files.array(
            MATRIX_STEP, "permutation", (dim,), holds=lambda at: are_below(at, dim)
        ).copy()

    @cached_property
    def word_vectors(self) -> DenseMatrix:
        return DenseMatrix(self.stages["project"], self.vocabulary.word_count, self.dim)

    def ngrams_up_to(self, length: int) -> Ngrams:
        files, lemmas = self.stages["ngrams"], len(self.corpus.lexicon.lemmas)
        levels: list[np.ndarray] = []
        for step in map(table_step, range(2, length + 1)):
            codes = files.array(step, "codes", dtype=np.int64)
            prefixes, words = codes >> WORD_BITS, codes & WORD_MASK
            if not are_below(words, lemmas) or not are_below(
                prefixes, len(levels[-1]) if levels else lemmas
            ):
                raise files.damage(step, "codes")
            levels.append(codes)
        return Ngrams(levels)

    @cached_property
    def ngrams(self) -> Ngrams:
        return self.ngrams_up_to(self.max_n)

    @cached_property
    def ngram_frequencies(self) -> np.ndarray:
        frequencies = [
            self.stages["ngrams"].array(table_step(length), "frequencies", codes.shape)
            for length, codes in enumerate(self.ngrams.codes, start=2)
        ]
        return np.concatenate([np.zeros(0, np.int64), *frequencies])

    @cached_property
    def ngram_counts(self) -> CountMatrix:
        return CountMatrix(self.stages["ngrams"], len(self.ngrams), self.width)

    @cached_property
    def search_table(self) -> DenseMatrix:
        """Under SVD, the n-grams' vectors. Under random indexing, all weighted rows' norms."""
        words = 0 if self.by_svd else self.vocabulary.word_count
        return DenseMatrix(self.stages["export"], words + len(self.ngrams), self.dim)

    def count_phrases(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, "csr_array"]:
        """The frequencies and the counts of any sequences of lemmas."""
        from vectors.counting.tally import count_phrases

        return count_phrases(phrases, self.columns)

    def project(self, rows: "Weighted") -> np.ndarray:
        from vectors.projection import project

        return project(rows, self.projection, self._term_offsets)

    @cached_property
    def _term_offsets(self) -> np.ndarray:
        shape = (len(self.weighter.column_terms), self.dim)
        return self.stages["project"].array(MATRIX_STEP, "offsets", shape, np.float32).copy()


class _Contexts(NamedTuple):
    ids: Callable[[Built], np.ndarray]
    names: Callable[[Built], list[str]]


_CONTEXTS = {
    "words": _Contexts(
        lambda built: built.vocabulary.contexts, lambda built: built.vocabulary.context_names()
    ),
    "documents": _Contexts(
        lambda built: built.corpus.documents.numbers,
        lambda built: [f"document:{number}" for number in built.corpus.documents.numbers.tolist()],
    ),
    "dependencies": _Contexts(
        lambda built: built.vocabulary.dependencies,
        lambda built: built.vocabulary.dependency_names(),
    ),
}
